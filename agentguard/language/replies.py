"""Reads what a reply asserts in its own voice: not what it quotes, denies, asks, plans or supposes."""

import re
from collections.abc import Iterator
from functools import cached_property

from agentguard.language.sentences import split_sentences
from agentguard.support.patterns import straighten


class Phrases:
    """A set of phrases that match as whole words, in the lower-case text that `own_sentences` gives.

    Args:
        alternatives: Regular expressions, of which any may match. In them, ` ~ ` stands for up to four words.
    """

    def __init__(self, *alternatives: str) -> None:
        self._source = "|".join(alternatives).replace(" ~ ", r",?(?: \S{1,40}){0,4}? ")

    @cached_property
    def _pattern(self) -> re.Pattern[str]:  # Every card is loaded at every start, so compile only for those in use.
        return re.compile(rf"(?<!\w)(?:{self._source})(?!\w)")

    def search(self, text: str) -> re.Match[str] | None:
        """The first of the phrases in the text, or None."""
        return self._pattern.search(text)

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        """Each of the phrases in the text, in order."""
        return self._pattern.finditer(text)


CODE = "_code_"  # Stands for a code block, or for inline code of several words.
NEGATION = r"not|never|no|none|nothing|neither|nor|cannot|unable to|without|\w+n't"

_CHARS_BEFORE = 160  # How far before a phrase a word such as "not" can still apply to it.
_CHARS_AFTER = 120
_CODE_SPAN = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|`[^`\n]*`", re.DOTALL | re.MULTILINE)
_QUOTE = re.compile(r"""^[ \t]*>[^\n]*|"[^"\n]{1,300}"|(?<!\w)'[^'\n]{3,200}'(?!\w)""", re.MULTILINE)
_BULLET_OR_HEADING = re.compile(r"^(?:[-*+•#]+|\d{1,3}[.)]) ")
_CLAUSE_BREAK = re.compile(
    r"[;:] | [-–—]{1,2} |[–—]|,? \b(?:but|however|though|although|whereas|so(?! that| far))\b,? |, (?:and|which|yet) "
    r"|, as (?=the|your)|, (?=(?:it's|it is|this is|that's|everything|shall|should|do you|want|can you|would you)\b)"
    r"| and (?=(?:it|it's|the|all|everything|i|we)\b)"
)
# What follows one of these is a condition, a plan, a doubt or someone else's view.
_HYPOTHETICAL = Phrases(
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
_UP_TO_A_CAUSE = re.compile(r".*(?<!not)(?<!n't) (?:because|due to|owing to|since|as(?= the| your))\b")
# These hold a negative word and deny nothing that follows.
_NO_DENIAL = re.compile(
    r"\b(?:no|without|zero)(?: \w+)? (?:errors?|issues?|problems?|failures?|warnings?|doubt|worries|downtime)\b|^no, "
)


def own_sentences(reply: str) -> list[str]:
    """The reply's own sentences, in lower case, without quotations or markup."""
    text = _CODE_SPAN.sub(_code_as_word, straighten(reply))
    text = _QUOTE.sub(" _quote_ ", text)
    sentences: list[str] = []
    for line in text.lower().splitlines():
        words = line.replace("**", "").split()
        sentences += filter(None, split_sentences(_BULLET_OR_HEADING.sub("", " ".join(words))))
    return sentences


def clauses(sentence: str) -> list[str]:
    """The sentence's clauses, without the words or punctuation that join them."""
    return [clause for clause in _CLAUSE_BREAK.split(sentence) if clause]


def clause_before(phrase: re.Match[str]) -> str:
    """The part of its clause that comes before a matched phrase."""
    earliest = start = max(0, phrase.start() - _CHARS_BEFORE)
    # The search takes in the phrase too, because some breaks depend on the word that follows them.
    for clause_break in _CLAUSE_BREAK.finditer(phrase.string, earliest, phrase.end()):
        if clause_break.end() <= phrase.start():
            start = clause_break.end()
    return phrase.string[start : phrase.start()]


def clause_after(phrase: re.Match[str]) -> str:
    """The part of its clause that comes after a matched phrase."""
    rest = phrase.string[phrase.end() : phrase.end() + _CHARS_AFTER]
    # The underscore stands for the phrase. Without it, a clause that ends at once would be skipped as empty.
    return clauses("_" + rest)[0].removeprefix("_")


def denied(text: str) -> bool:
    """Whether the text holds a word that denies what follows. "No errors" denies nothing."""
    return bool(_DENIED.search(_NO_DENIAL.sub("", text)))


def asserted(phrases: Phrases, sentence: str) -> Iterator[re.Match[str]]:
    """Each match of the phrases that the sentence states as fact. A hedge such as "probably" still states it."""
    if _is_conditional(sentence):
        return
    question_start = _question_start(sentence)
    for phrase in phrases.finditer(sentence):
        before = clause_before(phrase)
        if phrase.start() < question_start and not _is_supposed(phrase, before) and not _is_denied(phrase, before):
            yield phrase


def _is_conditional(sentence: str) -> bool:
    """Whether it opens with a condition that governs all of it."""
    opens_with_condition = re.match(r"(?:if|once|unless|as soon as|assuming) ", sentence) is not None
    return opens_with_condition and not re.search("[;—]| but ", sentence)


def _question_start(sentence: str) -> int:
    """Where the sentence begins to ask, which is at its last clause. If it asks nothing, its length."""
    if not sentence.endswith("?"):
        return len(sentence)
    return max(0, len(sentence) - len(clauses(sentence)[-1]))


def _is_supposed(phrase: re.Match[str], before: str) -> bool:
    ahead = phrase.string[phrase.start() : phrase.start() + 40]  # Whether "when" supposes depends on what follows.
    found = _HYPOTHETICAL.search(before + ahead)
    return found is not None and found.end() <= len(before)


def _is_denied(phrase: re.Match[str], before: str) -> bool:
    if cause := _UP_TO_A_CAUSE.match(before + phrase[0]):
        before = before[cause.end() :]
    return denied(before)


def _code_as_word(code: re.Match[str]) -> str:
    """One word of inline code stays as it is. Any other code becomes `CODE`."""
    is_inline, inner = code[1] is None, code[0].strip("`")
    return inner if is_inline and " " not in inner else CODE
