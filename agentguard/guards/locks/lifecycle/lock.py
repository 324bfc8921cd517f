"""A lock, and the form in which a session's memory keeps it."""

import re
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

from agentguard.guards.locks.match.targets import Rule, rule_for
from agentguard.guards.locks.parse.bans import Ban, Ends, Force
from agentguard.guards.locks.parse.prose import GLUE
from agentguard.language.stems import split
from agentguard.language.vocabulary import SHIPPED_WORDS, cached_by_vocabulary
from agentguard.privacy import mask
from agentguard.support.files import digest

StoredLock: TypeAlias = dict[str, Any]
"""A lock's fields as plain JSON, without those that have their default."""
verb_and_object = itemgetter("verb", "object")

_ALL_WORK_OBJECTS = SHIPPED_WORDS.stems("all_work.objects")
_ALL_WORK_VERBS = SHIPPED_WORDS.words("all_work.verbs")
_FILLERS = SHIPPED_WORDS.stems("restating.fillers")
_REMINDER_FILLERS = _FILLERS | SHIPPED_WORDS.stems("restating.negations")
_NOT_JUST = re.compile(r"(?:do not|don'?t) (?:just|only|simply|merely) (?!yet)", re.IGNORECASE)
_CHANGING_VERBS = ("change", "rework", "write", "work_on")


class Lock(NamedTuple):
    """A prohibition in force.

    Attributes:
        id: Made from its meaning, so that the same words always give the same id.
        text: The operator's words.
        message: The id of the message that took it.
        verb: The forbidden action, as it was said.
        object: What the action may not be done to.
        ends: The least that ends it.
        force: Whether a breach is blocked or held, or the lock is only restated.
        allowed: Its exceptions.
    """

    id: str
    text: str
    message: str
    verb: str
    object: str
    ends: Ends = "order"
    force: Force = "block"
    allowed: tuple[str, ...] = ()

    @classmethod
    def from_ban(cls, ban: Ban, message: str) -> "Lock":
        """The lock that a prohibition takes, with any secret in it masked."""
        text, phrase = mask(ban.text), mask(ban.object)
        rule = rule_for(ban.verb, phrase)
        # The first release only restated these, and made their ids from their text.
        was_restated = ban.force == "remind" or ban.verb == "want" or _NOT_JUST.match(text)
        meaning = text.lower() if rule.is_known_by_text or was_restated else rule.meaning
        allowed = tuple(map(mask, ban.allowed))
        return cls(digest(meaning)[:8], text, message, mask(ban.verb), phrase, ban.ends, ban.force, allowed)

    @classmethod
    def from_stored(cls, stored: StoredLock) -> "Lock":
        """The lock that `stored` wrote."""
        said = (stored["id"], stored["text"], stored["message"], stored["verb"], stored["object"])
        return cls(*said, stored.get("ends", "order"), stored.get("force", "block"), tuple(stored.get("allowed", ())))

    def stored(self) -> StoredLock:
        """The lock as memory keeps it."""
        stored = {key: value for key, value in self._asdict().items() if value != self._field_defaults.get(key)}
        if self.allowed:
            stored["allowed"] = list(self.allowed)
        return stored

    @property
    def rule(self) -> Rule:
        """What a call must do to break it."""
        return rule_for(self.verb, self.object)

    @property
    def only_reminds(self) -> bool:
        """Whether no call can break it."""
        return self.force == "remind" or not self.rule.forbids

    @property
    def forbids_changes(self) -> bool:
        """Whether it keeps something as it is, rather than forbid one action."""
        return self.rule.verb.name in _CHANGING_VERBS

    @property
    def forbids_all_work(self) -> bool:
        """Whether it names no particular thing, as in "don't change anything"."""
        return is_all_work(self.verb, self.object)

    @property
    def gist(self) -> tuple[str, ...]:
        """Equal for two locks that say the same in other words."""
        if self.only_reminds:
            return ("", *(word for word in split(self.text) if word not in _REMINDER_FILLERS))
        return (self.rule.verb.name, *(word for word in split(self.object) if word not in _FILLERS))

    @property
    def term(self) -> str:
        """The kind of lock, for the fire log."""
        if self.only_reminds:
            return "style"
        return self.rule.verb.name if self.rule.verb.known else "other"


@cached_by_vocabulary(4096)
def is_all_work(verb: str, phrase: str) -> bool:
    """Whether a verb and its object stand for any change at all."""
    if not _ALL_WORK_OBJECTS.issuperset(split(phrase)):
        return False
    rule = rule_for(verb, phrase)
    changes = rule.verb.name in _CHANGING_VERBS and not rule.forbids.isdisjoint(("change", "edit"))
    return changes or verb in _ALL_WORK_VERBS


def restated(stored: StoredLock) -> str:
    """The line that shows a lock to a model."""
    text = stored["text"]
    if "allowed" in stored and (unsaid := [each for each in stored["allowed"] if each not in text]):
        return f"- {text} (allowed: {', '.join(unsaid).replace(GLUE, ' ')})"
    return f"- {text}"
