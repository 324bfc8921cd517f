"""Finds what the words before a prohibition are about, which is what its "it" or "there" may stand for."""

import re

from agentguard.guards.locks.lifecycle.orders import clauses_of, orders_in_clause
from agentguard.guards.locks.match.phrases import is_literal
from agentguard.guards.locks.parse.cues import without_fillers
from agentguard.guards.locks.parse.words import grammar, noun_phrase
from agentguard.language.sentences import split_sentences

_NOUN_PHRASE = grammar(
    r"""\b(?:the|my|our|an?) (?!same|whole|very|moment)(?:[\w-]+ ){0,2}?[\w-]+
    (?= (?:is|are|was|has|looks?|but|and|for|to|in|on|at|myself|running|already)\b|[,.;:!]|$)"""
)
# The words before a verb with a tense. "I" and "it" name nothing that could be locked.
_SUBJECT = grammar(
    r"""(?!(?:I|we|you|u|it|they|there|here|this is|that is|th(?:at|ere)'?s|its|im|wh\w+|how|if|not?|nobody)\b)
    (?P<subject>(?:\S+ ){0,6}?(?!(?:the|my|our|an?|th\w+|I|we|you) )\S+)[ ]
    (?:is|are|was|were|has|have|must|should|will|can|may|took|\w+n't|remains?
    |(?:stay|take|cost|look|come|hold|keep|belong|contain|need|work|fail|complain)s?)\b"""
)
_SHORT_SUBJECT = grammar(r"(?P<subject>(?:the|my|our) \S+) \w+s (?:for|about|on|when|an?|the)\b")
_SPEAKER = grammar(r"(?:I|we)\b")
_OTHERS = grammar(r"\bother\b")
_DEMONSTRATIVE = grammar(r"th(?:is|at|ese|ose)(?: \w+)?")
_NO_THING = grammar(r"\W?https?:|v?\d[\d.]*$|@\"")  # An address, a version, or an agent that is mentioned.


def thing_in_focus(earlier: str) -> str:
    """What the nearest clause is about: the subject of a statement, or the object of an order.

    A clause whose own subject is "it" leads further back. A path or the like says more than any words.
    """
    for clause in reversed(_clauses(earlier)):
        if subject := _subject_of(clause):
            if _OTHERS.search(subject):  # "The other files in src/" are not all of src/.
                return subject
            return name_in(subject) or name_in(earlier if _is_only_pointed_at(subject) else clause) or subject
        if name := name_in(clause):
            return name
        objects = [noun_phrase(order.object) for order in orders_in_clause(clause) if not order.guessed]
        if objects and _NOUN_PHRASE.fullmatch(objects[-1]):
            return objects[-1]
        if _SPEAKER.match(without_fillers(clause)) and (thing := _NOUN_PHRASE.search(clause)):
            return thing[0]
    return "".join(_NOUN_PHRASE.findall(earlier)[-1:])


def last_subject(earlier: str) -> str:
    """The subject of the nearest clause, if that is a statement."""
    return _subject_of("".join(_clauses(earlier)[-1:]))


def listed_with(thing: str, earlier: str) -> list[str]:
    """The names that stand in one list with a thing, as a.py does in "a.py and b.py are fine"."""
    found = re.search(rf"((?:\S+, ){{0,5}}\S+),? and {re.escape(thing)}", earlier)
    return [name for name in _bare_words(found[1]) if is_literal(name)] if found else []


def name_in(text: str) -> str:
    """The last path, identifier or quotation."""
    return next((word for word in reversed(_bare_words(text)) if is_literal(word) and not _NO_THING.match(word)), "")


def _is_only_pointed_at(subject: str) -> bool:
    return _DEMONSTRATIVE.fullmatch(subject) is not None or subject.lower() in ("the file", "the files", "the folder")


def _clauses(text: str) -> list[str]:
    sentences = split_sentences(text, endings=".!?;", lone_dot_is_word=True)
    # The text stops just before the prohibition, and a last "so" or "but" is a break only with a space after it.
    clauses = (clause for sentence in sentences for clause in clauses_of(f"{sentence} "))
    return [clause for clause in clauses if without_fillers(clause)]


def _subject_of(clause: str) -> str:
    clause = without_fillers(re.sub("^[Ii]f ", "", without_fillers(clause)))
    found = _SUBJECT.match(clause) or _SHORT_SUBJECT.match(clause)
    if found is None or any(not order.guessed for order in orders_in_clause(clause)):
        return ""
    return found["subject"]


def _bare_words(text: str) -> list[str]:
    return [word.lstrip("(").rstrip(",.;:!?)") for word in text.split()]
