"""Spoken input: how long it has been stable, and whether two transcriptions of it disagree on a "not"."""

import re
from collections.abc import Iterator
from typing import Any

from agentguard.effects.verbs import VERBS
from agentguard.events import Memory, Message
from agentguard.guards.locks.lifecycle import store
from agentguard.guards.locks.lifecycle.reading import MessageReading, read
from agentguard.guards.locks.lifecycle.store import Lock, as_lock, rule_of
from agentguard.language.stems import split, stem
from agentguard.privacy import mask
from agentguard.verdicts import Verdict

_KEPT = 8  # Utterances. For an older one, its locks stand in for it.
_LONGEST = 2000  # Characters kept of each.
_CHOICE = re.compile(
    r"\b(?:(first|earlier|original)|second|later|latter)(?: (?:one|version|transcription)\b|\W*$| (?:is|"
    r"was) (?:right|correct))",
    re.IGNORECASE,
)


def hear(message: Message, memory: Memory) -> Iterator[Verdict]:
    """Notes an operator's message. A later transcription of it may have come first."""
    heard: dict[str, str] = memory.get("heard", {})
    early = memory.get("early", {}).pop(message.id, None)
    memory.pop("spoken_at", None)
    if message.source == "speech":
        memory["heard"] = _recent(heard, message.id, _kept(message.text))
        memory["spoken_at"] = message.time
        memory.pop("typed", None)
    else:
        # A pipeline may not mark its speech. The verbs are enough to see a flip, and can hold no secret.
        words = message.text[:200].lower().split()
        memory["typed"] = [message.id, " … ".join(word for word in words if stem(word) in VERBS)]
    if early is not None:
        yield from _compare(message.id, _kept(message.text), early, memory)


def refine(message: Message, memory: Memory) -> Iterator[Verdict]:
    """A later transcription can add locks, and can never end or loosen one."""
    original, text = message.refines or "", _kept(message.text)
    typed, verbs = memory.get("typed", ("", ""))
    first = memory.get("heard", {}).get(original)
    if typed in ("", original) and split(first or "") != split(text):
        memory["spoken_at"] = message.time
    if first is None:
        locked = "; ".join(lock["text"] for lock in memory.get("locks", ()) if lock["message"] == original)
        first = locked or (f"{verbs} …" if typed == original else None)
    yield from store.take(read(message.text, orders=False).bans, original, memory, may_weaken=False)
    if first is None:
        memory["early"] = _recent(memory.get("early", {}), original, text)
    else:
        yield from _compare(original, first, text, memory)


def unsettled(memory: Memory) -> str:
    """Both versions of everything that was heard both ways."""
    return " ".join(
        f'The operator was first heard as "{flip["first"]}", and later as "{flip["later"]}".'
        for flip in memory.get("flips", ())
    )


def settle(memory: Memory, how: str) -> Iterator[Verdict]:
    if memory.pop("flips", None):
        yield Verdict.release("The operator settled what was said. Dispatch may go on.", ["polarity_flip", how])


def settle_in_words(text: str, reading: MessageReading, ended: bool, memory: Memory) -> Iterator[Verdict]:
    """The operator picks a version, confirms, says the prohibition again, or has just overridden it (`ended`)."""
    flips = memory["flips"]
    disputed = {id for flip in flips for id in flip["only_first"] + flip["only_later"]}
    choice = None if "?" in text or re.search(r"\bnot\b|wrong", text) else _CHOICE.search(text)
    if choice:
        wrong = set(flips[-1]["only_later" if choice[1] else "only_first"])
        yield from store.release(memory, lambda lock: lock["id"] in wrong, "order")
    gone = ended and not disputed <= {lock["id"] for lock in memory.get("locks", ())}
    repeated = any(as_lock(ban, "")["id"] in disputed for ban in reading.bans)
    if choice or gone or repeated or reading.replies & {"yes", "go"}:
        yield from settle(memory, "words")


def _compare(message: str, first: str, later: str, memory: Memory) -> Iterator[Verdict]:
    one, other = read(first), read(later)
    only_first, only_later = _reversed(one, other), _reversed(other, one)
    flip: dict[str, Any] = {"first": first, "later": later, "only_first": only_first, "only_later": only_later}
    if (only_first or only_later) and flip not in memory.get("flips", ()):
        memory["flips"] = [*memory.get("flips", ())[-_KEPT:], flip]
        reason = f'Two transcriptions of {message} disagree: "{first}" and "{later}". Dispatch is halted.'
        yield Verdict.lock(reason, ["polarity_flip"])


def _reversed(forbidding: MessageReading, other: MessageReading) -> list[str]:
    """The ids of the locks that one version takes on something that the other says without a "not"."""
    theirs = [as_lock(ban, "") for ban in other.bans]
    affirmed = split(" ".join(other.rest))
    verbs = {VERBS[word].name for word in affirmed if word in VERBS}

    def is_reversed(lock: Lock) -> bool:
        rule = rule_of(lock)
        if any(each["id"] == lock["id"] for each in theirs):
            return False
        misheard = any(rule_of(each).verb == rule.verb for each in theirs)
        said = rule.verb.name in verbs or stem(lock["verb"]) in affirmed
        return bool(rule.keywords and rule.keywords.issubset(affirmed)) or (said and not misheard)

    return [lock["id"] for ban in forbidding.bans if is_reversed(lock := as_lock(ban, ""))]


def _kept(text: str) -> str:
    text = mask(text)
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]} …"


def _recent(texts: dict[str, str], key: str, text: str) -> dict[str, str]:
    return dict([*texts.items(), (key, text)][-_KEPT:])
