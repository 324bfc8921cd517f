"""Turns a model's Markdown and LaTeX into plain sentences."""

import re

from agentguard.language.sentences import split_sentences

# In order: each is a pattern, and what takes its place.
_REWRITES = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"’", "'"),
        (r"−", "-"),
        (r"^ *```.*$", ""),
        (r"\\(?:text\w*|math\w+)\{([^{}]*)\}", r" \1 "),
        (r"\\boxed\{([^{}]*)\}", r" the answer is \1"),
        (r"\\d?frac\{([^{}]*)\}\{([^{}]*)\}", r"\1 / \2"),
        (r"\\(?:times|cdot)\b|(?<=\d) ?[x×] ?(?=\d)", " * "),
        (r"\\div\b|÷", " / "),
        (r"\\(?:[()\[\],;! ]|left|right)", " "),
        (r"\*\*|__|[`$\"“”\\]", ""),
        (r"(?<![\w*])[*_'](\w[^*_'\n]{0,80})(?<=\S)[*_'](?!\w)", r"\1"),
        (r"^[ \t]*(?:[-*•>#]+|\d+[.)]|Step \d+[.:]) +(?=\S)", ""),
        (r"\[[^\[\]\n]*\]", " list "),
        (r"[^\S\n]+", " "),
        # "The output is:" goes on in the next line.
        (r"(:|\bis|=) ?\n\s*", r"\1 "),
    )
]
# "(or 15)" is a second answer, where other brackets hold working or a remark.
_BRACKETS = re.compile(r"\((?!or\b)[^()\n]*\)")
_DEEPEST_BRACKETS = 3
# A model caught in a loop never ends its sentence, and reading takes time with the square of the length.
_LONGEST_SENTENCE = 1000


def plain_sentences(reply: str) -> list[str]:
    """The reply's sentences, without its thinking, its markup and what it says in brackets."""
    text = reply.rpartition("</think>")[2].partition("<think>")[0]
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    for _ in range(_DEEPEST_BRACKETS):
        text = _BRACKETS.sub("", text)
    lines = (" ".join(line.replace("(or ", "or ").split()) for line in text.splitlines())
    return [sentence[-_LONGEST_SENTENCE:] for line in lines for sentence in split_sentences(line) if sentence]
