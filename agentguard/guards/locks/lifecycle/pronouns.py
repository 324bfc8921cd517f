"""Finds what "it", "them" or "there" stands for in a prohibition, from the words before it."""

from agentguard.effects.verbs import verb_named
from agentguard.guards.locks.lifecycle.lock import Lock, is_all_work
from agentguard.guards.locks.lifecycle.orders import clauses_of, orders_in_clause
from agentguard.guards.locks.lifecycle.topics import names_in
from agentguard.guards.locks.match.lexicon import words_for_path
from agentguard.guards.locks.match.phrases import is_literal
from agentguard.guards.locks.parse.bans import Ban
from agentguard.guards.locks.parse.cues import without_fillers
from agentguard.guards.locks.parse.predicates import read_clause
from agentguard.guards.locks.parse.words import grammar, is_lasting, noun_phrase
from agentguard.language.sentences import split_sentences
from agentguard.language.stems import stem, wordset

_PRONOUN = grammar(
    r"""it(?: (?:on|against|with) them)?|(?:any of )?them|him|her|either|both|one|th(?:is|at|ese|ose)
    |th(?:e|is|at|ose|ese) (?:file|folder|directory|table|one)s?"""
)
_NOUN_PHRASE = grammar(
    r"\b(?:the|my|our|an?) (?:[\w-]+ ){0,2}?[\w-]+(?= (?:is|are|was|has|looks?|but|and|for|to|in)\b|[,.;:!]|$)"
)
# The words before a verb with a tense. "I" and "it" name nothing that could be locked.
_SUBJECT = grammar(
    r"""(?!(?:I|we|you|u|it|they|there|here|this is|that is|th(?:at|ere)'?s|its|im|wh\w+|how|if|not?|nobody)\b)
    (?P<subject>(?:\S+ ){0,4}?(?!(?:the|my|our|an?|th\w+) )\S+)[ ]
    (?:is|are|was|were|has|have|must|should|will|\w+n't|(?:stay|take|cost|look|come|hold|keep|belong|contain|need)s?)\b"""
)
_SHORT_SUBJECT = grammar(r"(?P<subject>(?:the|my|our) \S+) \w+s (?:for|about|on|when|an?|the)\b")
_ANOTHER = grammar(r"a new one|another(?: one)?|new ones")
_FIRST_NOUN = grammar(
    r"\b(?:the|this|that|my|our|an?) (?:(?:same|existing|current) )?(\w+(?: (?!(?:is|already|and|for|in|on|so)\b)\w+)?)"
)
_ASKS_FIRST = grammar(r"\b(?:without|unless|before)\b")
_THERE = grammar(r"\b(?:there|to it|in it)\W*$")
_DEED = grammar(r"\b(?:you|u)(?:'ve| have| just| to| keep)* (?=\w)")
_WIDE_VERBS = wordset("change rework run read use")
_NEEDS_AN_OBJECT = _WIDE_VERBS | wordset("delete drop access move restart stop write cancel stage bypass")
# After these "it" is the work in hand, unless a statement has just been made about something else.
_OF_THE_WORK = wordset("commit upgrade create increase decrease lower rotate revoke")


def resolve_pronoun(ban: Ban, earlier: str) -> None:
    """In "config.yaml is generated, so don't edit it", finds what "it" is among the `earlier` words."""
    earlier = earlier.strip()
    if ban.verb in ("do", "doing") and _PRONOUN.fullmatch(ban.object):
        _resolve_deed(ban, earlier)
    elif thing := _antecedent(ban, earlier):
        _fill_in(ban, thing)
        return
    verb = verb_named(ban.verb).name
    if verb == "apply" and _PRONOUN.fullmatch(ban.object):  # It is the change that was just proposed.
        ban.verb, ban.object, ban.force, ban.ends = "change", "anything", "ask", "request"
        return
    if not _needs_resolving(ban):
        return
    if thing := _thing_in_focus(earlier):
        _fill_in(ban, thing)
    elif ban.force == "block":
        ban.force = "ask"
        if ban.ends == "order" and verb in _WIDE_VERBS:
            ban.ends = "request"  # It would hold most calls, and what it points at belongs to this request.


def is_unresolved(lock: Lock) -> bool:
    """Whether it is about an "it" that nothing in its message names, so that any call may or may not be meant."""
    if lock.force != "ask" or _ASKS_FIRST.search(lock.text):
        return False
    return lock.rule.verb.name in _NEEDS_AN_OBJECT and _PRONOUN.fullmatch(lock.object) is not None


def _fill_in(ban: Ban, thing: str) -> None:
    ban.object = thing
    ban.text += f" ({thing})"


def _needs_resolving(ban: Ban) -> bool:
    verb = verb_named(ban.verb)
    if not ban.object:
        return verb.name in ("access", "read") and _THERE.search(ban.text) is not None
    if not _PRONOUN.fullmatch(ban.object) or (ban.ends == "go-ahead" and verb.name == "rework"):
        return False  # "Don't fix it yet" is about all work.
    is_redone = not verb.known and ban.verb.startswith("re")  # "Never regenerate them."
    return verb.name in _NEEDS_AN_OBJECT or is_redone


def _antecedent(ban: Ban, earlier: str) -> str:
    """The object that "a new one", "that one" or "no edits there" stands for, or an empty string."""
    if _ANOTHER.fullmatch(ban.object) and (noun := _FIRST_NOUN.search(earlier.rpartition(". ")[2])):
        return f"a new {noun[1]}"
    names = names_in(_without_punctuation(earlier))
    if names and ban.object.lower() in ("that one", "this one"):
        return names[-1]
    if names and _THERE.search(ban.text) and ban.object.lower() in ("anything", "anything in"):
        return f"anything in {names[-1]}"
    if names and _THERE.search(ban.text) and is_all_work(ban.verb, ban.object):
        return f"{ban.object} to {names[-1]}".strip()
    verb = verb_named(ban.verb).name
    if verb not in _OF_THE_WORK or not _PRONOUN.fullmatch(ban.object):
        return ""
    subject = _subject_of("".join(_clauses(earlier)[-1:]))
    name = _name_in(subject)
    if verb != "commit":
        return name or subject
    # Notes and data are kept out of a commit. A file of code, or a "not yet", stands for the whole work.
    return "" if ban.ends == "go-ahead" or stem("code") in words_for_path(name) else name


def _thing_in_focus(earlier: str) -> str:
    """What the nearest clause is about: the subject of a statement, or the object of an order.

    A clause whose own subject is "it" leads further back. A path or the like says more than any words.
    """
    for clause in reversed(_clauses(earlier)):
        if subject := _subject_of(clause):
            return _name_in(subject) or _name_in(earlier if _PRONOUN.fullmatch(subject) else clause) or subject
        if name := _name_in(clause):
            return name
        objects = [noun_phrase(order.object) for order in orders_in_clause(clause) if not order.guessed]
        if objects and _NOUN_PHRASE.fullmatch(objects[-1]):
            return objects[-1]
    return "".join(_NOUN_PHRASE.findall(earlier)[-1:])


def _clauses(text: str) -> list[str]:
    sentences = split_sentences(text, endings=".!?;", lone_dot_is_word=True)
    # The text stops just before the prohibition, and a last "so" or "but" is a break only with a space after it.
    clauses = (clause for sentence in sentences for clause in clauses_of(f"{sentence} "))
    return [clause for clause in clauses if without_fillers(clause)]


def _subject_of(clause: str) -> str:
    clause = without_fillers(clause)
    found = _SUBJECT.match(clause) or _SHORT_SUBJECT.match(clause)
    if found is None or any(not order.guessed for order in orders_in_clause(clause)):
        return ""
    return found["subject"]


def _name_in(text: str) -> str:
    """The last path, identifier or quotation. An agent that is mentioned with @ is none."""
    words = _without_punctuation(text).split()
    return next((word for word in reversed(words) if is_literal(word) and not word.startswith('@"')), "")


def _without_punctuation(text: str) -> str:
    return " ".join(word.lstrip("(").rstrip(",.;:!?)") for word in text.split())


def _resolve_deed(ban: Ban, earlier: str) -> None:
    """In "why did you push? Never do that", "that" is what the listener did."""
    for found in reversed(list(_DEED.finditer(earlier))):
        verb, phrase = read_clause(earlier[found.end() :].split("?")[0]).first
        if is_lasting(verb) or (phrase and verb_named(verb).name == "change"):
            ban.verb, ban.object = verb, phrase
            ban.text += f" ({f'{verb} {phrase}'.strip()})"
            return
