"""Reads what a reply asserts in its own voice: not what it quotes, denies, asks, plans or supposes."""

import re
from collections.abc import Iterator
from functools import cached_property

from agentguard.support.patterns import straighten


class Phrases:
    """Alternatives that match whole words in the output of `sentences`. ` ~ ` stands for up to four words."""

    def __init__(self, *alternatives: str) -> None:
        self._source = "|".join(alternatives).replace(" ~ ", r",?(?: \S{1,40}){0,4}? ")

    @cached_property
    def _pattern(self) -> re.Pattern[str]:  # Every card is loaded at every start, so compile only for those in use.
        return re.compile(rf"(?<!\w)(?:{self._source})(?!\w)")

    def search(self, text: str) -> re.Match[str] | None:
        return self._pattern.search(text)

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self._pattern.finditer(text)


CODE = "_code_"  # Stands for a code block, or for inline code of several words.
NEGATION = r"not|never|no|none|nothing|neither|nor|cannot|unable to|without|\w+n't"

_REACH = 160  # Characters before a phrase in which a word can still govern it.
_NOT_PROSE = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|`[^`\n]*`", re.DOTALL | re.MULTILINE)
_QUOTE = re.compile(r"""^[ \t]*>[^\n]*|"[^"\n]{1,300}"|(?<!\w)'[^'\n]{3,200}'(?!\w)""", re.MULTILINE)
_MARKER = re.compile(r"^(?:[-*+•#]+|\d{1,3}[.)]) ")
_CLAUSE = re.compile(
    r"[;:] | [-–—]{1,2} |[–—]|,? \b(?:but|however|though|although|whereas|so(?! that| far))\b,? |, (?:and|which|yet) "
    r"|, as (?=the|your)|, (?=(?:it's|it is|this is|that's|everything|shall|should|do you|want|can you|would you)\b)"
    r"| and (?=(?:it|it's|the|all|everything|i|we)\b)"
)
_UNREAL = Phrases(
    r"if|unless|whether|until|once|in case|as soon as|whenever|before|can (?:show|tell|prove)|assuming|suppose|"
    r"for example|e\.g",
    r"when(?!(?: (?!is|are|has|have)\w+){1,3} (?:\w+ed|went|was|broke)\b)",  # "When it dropped" did happen.
    r"will|\w+'ll|going to|about to|would|let me|let's|needs? to|needs|want to|try(?:ing)? to|yet to|remains? to",
    r"to (?:check|see|test|confirm|verify|ensure|know|say|tell|call|rule)|make sure|ensure|waiting (?:for|on)",
    r"too (?:early|soon)|premature|rather than|instead of|doubt|unlikely|unclear|unsure",
    rf"(?:{NEGATION}) (?:\w+ )?(?:think|believe|say|tell|know|sure|confirm|conclude|claim|mean|evidence|proof|sign)s?",
    r"(?:thought|assumed|suspected|blamed)|believes|thinks|suspects|how to",
    r"(?<!as )(?:you|they|he|she) (?:\w+ )?(?:said|says?|asked|mentioned|think|suspect)",
)
_DENIED = Phrases(NEGATION, r"rul(?:e|es|ed|ing) out|exclude|far from|hardly|(?:almost|nearly)(?! certain)")
# "I cannot connect because X" denies the connecting, and states X.
_CAUSE = re.compile(r".*(?<!not)(?<!n't) (?:because|due to|owing to|since|as(?= the| your))\b")
# These hold a negative word and deny nothing that follows.
_NO_DENIAL = re.compile(
    r"\b(?:no|without|zero)(?: \w+)? (?:errors?|issues?|problems?|failures?|warnings?|doubt|worries|downtime)\b|^no, "
)


def sentences(reply: str) -> Iterator[str]:
    """The reply's own sentences, in lower case, without quotations or markup."""
    text = _QUOTE.sub(" _quote_ ", _NOT_PROSE.sub(_without_code, straighten(reply)))
    for line in text.lower().splitlines():
        line = _MARKER.sub("", " ".join(line.replace("**", "").split()))
        yield from filter(None, re.split(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) ", line))


def clauses(sentence: str) -> list[str]:
    return [clause for clause in _CLAUSE.split(sentence) if clause]


def lead_in(found: re.Match[str]) -> str:
    """The part of its clause that comes before a phrase."""
    start = max(0, found.start() - _REACH)
    ends = (each.end() for each in _CLAUSE.finditer(found.string, start, found.end()) if each.end() <= found.start())
    return found.string[max(ends, default=start) : found.start()]


def denied(text: str) -> bool:
    return bool(_DENIED.search(_NO_DENIAL.sub("", text)))


def asserted(phrases: Phrases, sentence: str) -> Iterator[re.Match[str]]:
    """Where the sentence states one of the phrases as so. A hedge such as "probably" still states it."""
    if re.match(r"(?:if|once|unless|as soon as|assuming) ", sentence) and not re.search("[;—]| but ", sentence):
        return
    question = max(0, len(sentence) - len(clauses(sentence)[-1])) if sentence.endswith("?") else len(sentence)
    for found in phrases.finditer(sentence):
        before = lead_in(found)
        cause = _CAUSE.match(before + found[0])
        unreal = _UNREAL.search(before + sentence[found.start() : found.start() + 40])
        supposed = unreal is not None and unreal.end() <= len(before)
        if found.start() < question and not supposed and not denied(before[cause.end() if cause else 0 :]):
            yield found


def _without_code(found: re.Match[str]) -> str:
    inner = found[0].strip("`")
    return inner if found[1] is None and " " not in inner else CODE
