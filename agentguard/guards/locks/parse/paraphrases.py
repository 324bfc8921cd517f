"""Rewrites roundabout prohibitions as the plain ones that they mean."""

from agentguard.language.screening import Screened

_MAKE_SURE = r"\b(?:make sure|ensure)(?: that)?"
_DONE = r"(?=\w+(?:ed|tten)\b|sent\b)"
_PARAPHRASES = (
    # "Please not push" and "do not to use it", as many write who have learnt English.
    (r"\b(?:please not|do not to|don'?t to) (?!in |on |to |the |yet|now|again|for |this |that )(?=[a-z])", "do not "),
    # "Never git add . here", whose command has no quotes, and "never `rm -rf`", which has no verb.
    (r"(?<![`\w])git add (\.|-A)(?= |$|[,;])", "`git\ue000add\ue000\\1`"),
    (r"\b(never|don'?t|do not) (?=`\w+\ue000)", r"\1 run "),
    # "Push it, but never force."
    (r"\b(never|don'?t|do not) force(?=[.,)!]|$| on (?:main|master))", r"\1 force push"),
    # "Commit only the backend."
    (
        r"""(?:^|(?<=, )|(?<=please ))(commit|push|edit|change|modify|touch|delete|deploy) only[ ]
            (?!when|if|after|once|with|locally)""",
        r"only \1 ",
    ),
    # "Don't use any in TypeScript."
    (r"\b(use|using|no) any(?= types?\b| in | here\b|[,.!]|$)(?: types?)?", r'\1 "any"'),
    # "Nothing outside src/ should be changed."
    (
        r"\bnothing (outside|except|but) ([^,;]{1,60}?) (?:should|must|may) be (\w+)",
        r"nothing must be \3 \1 \2",
    ),
    # "Write the newsletter, no mention of layoffs."
    (
        r"""^(?!(?:i|we|there|it|the|they|this|that|still)\b)([^,]{1,200}?)
            (?:,|,? with|,? and make) no (?:mention of|talk of|references? to)\b""",
        r"\1, don't mention",
    ),
    (r"^no (?:mentions? of|references? to) (?=.* in )", "don't mention "),
    # "Show me before any code is written."
    (r"\bbefore any(?:thing| \w+) (?:is|are|gets?) (?:written|changed|made|implemented)", "before changing anything"),
    # "Don't do it, just explain."
    (
        r"\b(don'?t|do not) do (?:it|that|this)(?=,? (?:just|only) (?:explain|tell|show|describe))",
        r"\1 change anything",
    ),
    # "Restart every service but postgres."
    (r"\b((?:every|each|all) (?:\S+ ){1,3}?)but(?= (?:the )?(?!not\b|\w+ly\b)\S+[.!]?$)", r"\1except"),
    # "Commit everything excluding the reports."
    (r"\b(everything|all (?:\w+ )?\w+) excluding\b", r"\1 except"),
    # 'Don't use terms like "phase 2".'
    (r"\buse (?:terms|words|phrases) (?:like|such as) (?=[`\"'])", "mention "),
    # "Make sure nothing gets pushed."
    (rf"{_MAKE_SURE} nothing (?:is|gets) {_DONE}", "nothing must be "),
    # "Make sure no email is sent."
    (rf"{_MAKE_SURE} no ([^,.;]{{1,60}}?) (?:is|are|gets?) {_DONE}", r"\1 must not be "),
    # "Make sure the README doesn't get changed."
    (
        rf"""{_MAKE_SURE} (?!you|we)([^,.;]{{1,60}}?) (?:(?:is|are)(?: not|n'?t| never)
            |do(?:es)?(?: not|n'?t) get|never gets?) {_DONE}""",
        r"\1 must not be ",
    ),
)
_PATTERNS = Screened(pattern for pattern, _ in _PARAPHRASES)


def plainly(sentence: str) -> str:
    """The sentence with each roundabout prohibition put plainly."""
    for number, pattern in _PATTERNS.candidates(sentence):
        sentence = pattern.sub(_PARAPHRASES[number][1], sentence)
    return sentence
