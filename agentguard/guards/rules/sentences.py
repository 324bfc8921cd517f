"""Reads a rule that is written as a sentence, as a lock is read, and says how it was understood."""

import re

from agentguard.errors import InputError
from agentguard.guards.locks.lifecycle.lock import Lock
from agentguard.guards.locks.lifecycle.reading import read_message
from agentguard.guards.locks.parse.prose import GLUE, own_sentences

_USE_WHEN = 'Name an action, as in "Never issue refunds", or write the rule as `tools` and an expression in `when`.'
# A lock with such a word waits for the operator's go-ahead, which a rule never gets.
_PASSING = re.compile(r"\b(?:until|till|yet|for now)\b", re.IGNORECASE)


def read_sentence(text: str) -> list[Lock]:
    """All that the text forbids. Raises `InputError` if any part of it could stop no call."""
    locks = [Lock.from_ban(ban, "") for ban in read_message(text).bans]
    if not locks or all(lock.only_reminds for lock in locks):
        raise InputError(f"this sentence could stop no call. {_USE_WHEN}")
    for lock in locks:
        if lock.only_reminds:
            raise InputError(f"the part {lock.text!r} could stop no call. {_USE_WHEN}")
        if lock.force == "block" and (word := _PASSING.search(lock.text)):
            raise InputError(f"a sentence cannot tell when {word[0]!r} is over. Write that condition in `when`.")
    for sentence in own_sentences(text):
        if not read_message(said := sentence.text.replace(GLUE, " ")).bans:
            raise InputError(f"{said!r} could stop no call. If it explains the rule, give it as `reason`.")
    return locks


def prohibitions_in(text: str) -> list[str]:
    """The parts of a text that would stop calls if they were rules."""
    return [ban.text for ban in read_message(text).bans if not Lock.from_ban(ban, "").only_reminds]


def describe(lock: Lock) -> str:
    """What a call does that breaks the lock, as in: that would push "to main" (branch)."""
    rule = lock.rule
    words = [f"that would {rule.verb.name}" if rule.verb.known else f"that is named for {lock.verb!r}"]
    if rule.targets:
        kinds = dict.fromkeys(_in_words(type(target).__name__) for target in rule.targets)
        words.append(f'"{lock.object.replace(GLUE, " ")}" ({", ".join(kinds)})')
    if lock.allowed:
        words.append("but for " + " and ".join(f'"{phrase.replace(GLUE, " ")}"' for phrase in lock.allowed))
    return " ".join(words)


def _in_words(class_name: str) -> str:
    """`NewDependencyTarget` gives "new dependency"."""
    return " ".join(re.findall("[A-Z][a-z]*", class_name.removesuffix("Target"))).lower()
