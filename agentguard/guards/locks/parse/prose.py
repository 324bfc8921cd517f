"""Finds the operator's own sentences among quotations, code and pasted output."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agentguard.language.sentences import split_sentences
from agentguard.support.patterns import straighten

# Stands for a space inside a quotation, which makes the quotation one word that no rule can see into.
GLUE = "\ue000"

_FENCE = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|```[^`]*```", re.DOTALL | re.MULTILINE)
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]{0,40})(?: [^<>\n]{0,200})?>")
_OWN_TAGS = re.compile(r"rule|constraint|instruction|important|task|request|user|requirement", re.IGNORECASE)
_QUOTE = re.compile(r"""`[^`\n]{1,400}`|(?<!\w)"[^"]{1,2000}"|(?<![\w'])'(?:[^'\n]|(?<=\w)'(?=\w)){1,200}?'(?![\w'])""")
_PASTED = re.compile(
    r"""(?:[ ]{4}|\t)(?![ \t]*(?:[-*•]|\d+[.)])[ ])
    |[ \t]{0,8}(?:[>$|+]|//|/\*|<!--|\#(?!\#)[ ]?(?![A-Z][a-z])|@@|\[?\d{2,4}[-:/]\d\d[-:/]\d|\[\w+\][ :]|E[ ]{3}
      |at[ ]\S+[ ]\(|(?:npm[ ])?(?:WARN(?:ING)?|ERR(?:OR)?|INFO|DEBUG|FATAL|FAIL(?:ED)?|Traceback)\b
      |(?:[\w.]{0,60}(?:Error|Exception|Warning)|error|warning|hint|fatal|remote)(?:\[\w+\])?:
      |\S{1,200}:\d+:)""",
    re.VERBOSE,
)
# What follows is someone else's text, or text to work on.
_INTRODUCES = re.compile(
    r"""\b(?:(?<!\bI[ ])(?:says?|said|saying|reads|wrote|writes|prints?|printed|shows?|states?|replied|warns?|warning
      |told[ ]me|complains?|output|errors?|logs?|message|e-?mail|banner|comment|got|getting|quote|header|response
      |excerpt|transcript|snippet|paragraph|sentence|slogan|tagline|caption|text|lyrics)
      |(?:translate|summari[sz]e|proofread|rephrase|reword|here(?:'s|[ ]is)[ ](?:what|the|an?|his|her|their)
      (?![ ](?:I|you|we|task|plan|deal|thing|rules?)\b))\b[^:.\n]{0,60}
      |(?:e-?mail|message|note|text|reply)[ ](?:from|to)[ ][^:.\n]{1,30}
    )(?:[ ](?:is|was|this|the[ ]following|below))?:(?=\s|$)""",
    re.IGNORECASE | re.VERBOSE,
)
_ASKS_AGAIN = re.compile(r"(?:please|can you|could you|now|also|but|anyway|so)\b", re.IGNORECASE)
_BULLET = re.compile(r"[ \t]*(?:[-*•]|\d{1,3}[.)])[ \t]+(?:\[[ x]\] )?")
_OPENS_LIST = re.compile(
    r"(?:\b(?:do not|don'?t|never|must not|avoid|exclude|leave|skip|pause|hold off)\b[^.:!?]{0,60}|"
    r"\b(?:off.limits|out of scope|forbidden|not allowed|not to do|don'?ts)):$",
    re.IGNORECASE,
)
_NEGATIVE = re.compile(r"(?:do not|don'?t|never|no)\b", re.IGNORECASE)
_EMPHASIS = re.compile(
    r"\*\*(?=\w)|(?<=[\w.:!'])\*\*(?![/*])|(?<!\S)[*_]((?:not|never|don't|do not))[*_]", re.IGNORECASE
)
_MISSPELT = re.compile(
    r"(?<![\w/.-])(?:(dnt|don[;`\"]t|do'nt|dont'|donot|don t|do n't)|(w/o)|id(?= (?:rather|prefer) ))(?![\w/])",
    re.IGNORECASE,
)


def compile_lines(pattern: str) -> re.Pattern[str]:
    """A pattern may run over several lines. Spaces inside a line count."""
    return re.compile(re.sub(r"\n\s*", "", pattern), re.IGNORECASE)


class OwnSentence(NamedTuple):
    """A sentence that the operator typed. One that is not `sure` may have been pasted, so it ends no lock."""

    text: str
    sure: bool = True


def own_sentences(text: str) -> Iterator[OwnSentence]:
    """The operator's sentences in one of their messages."""
    return map(OwnSentence, sentences(text))


def sentences(text: str, *, pasted: bool = False) -> Iterator[str]:
    """With `pasted`, indented, tagged and introduced passages count as well."""
    text = _MISSPELT.sub(lambda found: "don't" if found[1] else "without" if found[2] else "I'd", straighten(text))
    if "```" in text or "~~~" in text:
        text = _FENCE.sub("\n", text)
    if "</" in text:
        text = _TAG.sub("\n", text) if pasted else _without_tagged(text)
    if "*" in text or "_" in text:
        text = _EMPHASIS.sub(r"\1", text)
    text = _QUOTE.sub(lambda found: GLUE.join(found[0].split()), text)
    for line in _with_lists_joined(iter(text.splitlines()) if pasted else _own_lines(text)):
        yield from _split(" ".join(line.split()))


def _split(line: str) -> list[str]:
    """An operator puts separate rules either side of a semicolon, and types commands such as `git add .`."""
    return split_sentences(line, endings=".!?;…。", lone_dot_is_word=True)


def _without_tagged(text: str) -> str:
    opened: dict[str, int] = {}
    kept, start = [], 0
    for tag in _TAG.finditer(text):
        if _OWN_TAGS.search(tag[2]):
            kept.append(text[start : tag.start()])
            start = tag.end()
        elif not tag[1]:
            opened.setdefault(tag[2], tag.start())
        elif tag[2] in opened:
            kept.append(text[start : max(start, opened.pop(tag[2]))])
            start = tag.end()
    return "\n".join([*kept, text[start:]])


def _own_lines(text: str) -> Iterator[str]:
    pasted = None  # How many lines of an introduced passage have gone by. It ends with its paragraph.
    for line in text.splitlines():
        if not line.strip():
            pasted = None if pasted else pasted
        elif pasted is not None and not (pasted and _ASKS_AGAIN.match(line)):
            pasted += 1
        elif not _PASTED.match(line) and not line.rstrip().endswith(("{", "}", ");")):
            pasted = None
            if ":" in line and (found := _INTRODUCES.search(line)) and not _OPENS_LIST.search(line[-90:]):
                passage = line[found.end() :].strip()
                pasted = None if passage else 0
                line = " ".join([line[: found.end() - 1] + ".", *_split(passage)[1:]])
            yield line


def _with_lists_joined(lines: Iterator[str]) -> Iterator[str]:
    """Puts the words that open a list, such as "Do not:", before each of its items."""
    opening = ""
    for line in lines:
        bullet = _BULLET.match(line)
        line = line[bullet.end() :] if bullet else line.strip("# ")
        if found := _OPENS_LIST.search(line.rstrip()[-90:]):
            opening = found[0]
            yield line.rstrip()[: -len(opening)]
        elif opening and bullet and not _NEGATIVE.match(line):
            yield f"{opening} {line}"
        else:
            opening = opening if bullet else ""
            yield line
