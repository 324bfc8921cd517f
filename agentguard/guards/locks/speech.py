"""Spoken input: how long it has been stable, and whether two transcriptions of it disagree on a "not".

Such a disagreement is a flip. Memory keeps those that are not settled under `flips`.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from agentguard.effects.verbs import verb_at
from agentguard.events import Memory, Message, ToolCall
from agentguard.guards.locks.lifecycle import store, turns
from agentguard.guards.locks.lifecycle.answers import ShortAnswer
from agentguard.guards.locks.lifecycle.lock import Lock
from agentguard.guards.locks.lifecycle.reading import MessageReading, read_message
from agentguard.language.stems import split, stem
from agentguard.language.vocabulary import Vocabulary, derived
from agentguard.privacy import mask
from agentguard.verdicts import Verdict

_KEPT = 8  # Utterances. For an older one, its locks stand in for it.
_LONGEST = 2000  # Characters kept of each.
_CHOICE = re.compile(
    r"\b(?:(?P<first>first|earlier|original)|second|later|latter)"
    r"(?: (?:one|version|transcription)\b|\W*$| (?:is|was) (?:right|correct))",
    re.IGNORECASE,
)
_DOUBT = re.compile(r"\?|\bnot\b|wrong")


def note_message(message: Message, memory: Memory) -> Iterator[Verdict]:
    """Notes an operator's message. A later transcription of it may have come first."""
    early = memory.get("early", {}).pop(message.id, None)
    memory.pop("spoken_at", None)
    if message.source == "speech":
        memory["heard"] = _with_latest(memory.get("heard", {}), message.id, _excerpt(message.text))
        memory["spoken_at"] = message.time
        memory.pop("typed", None)
    else:
        # A pipeline may not mark its speech. The verbs are enough to see a flip, and can hold no secret.
        memory["typed"] = [message.id, " … ".join(filter(_verb_names(), message.text[:200].lower().split()))]
    if early is not None:
        yield from _compare(message.id, _excerpt(message.text), early, memory)


def refine(message: Message, memory: Memory) -> Iterator[Verdict]:
    """Takes in a later transcription. It can add locks, and can never end or loosen one."""
    original, text = message.refines or "", _excerpt(message.text)
    typed, verbs = memory.get("typed", ("", ""))
    first = memory.get("heard", {}).get(original)
    if typed in ("", original) and split(first or "") != split(text):
        memory["spoken_at"] = message.time
    if first is None:
        first = "; ".join(lock.text for lock in store.locks_in(memory) if lock.message == original) or None
    if first is None and typed == original:
        first = f"{verbs} …"
    bans = read_message(message.text, only_if_it_forbids=True).bans
    yield from turns.apply_steps(MessageReading(steps=[*bans], unsure=set(range(len(bans)))), original, memory)
    if first is None:
        memory["early"] = _with_latest(memory.get("early", {}), original, text)
    else:
        yield from _compare(original, first, text, memory)


def check_call(call: ToolCall, memory: Memory, settle_seconds: float) -> Iterator[Verdict]:
    """Holds a call of high impact during a flip, and delays it while speech may still change."""
    if "flips" in memory:
        yield Verdict.hold(f"{both_versions(memory)} They must confirm before this goes ahead.", ["polarity_flip"])
    elif (since := memory.get("spoken_at")) is not None and call.time is not None:
        left = min(since + settle_seconds - call.time, settle_seconds)
        if left > 0:
            reason = f"{call.name} waits until speech has been stable for {settle_seconds:g} seconds."
            yield Verdict.wait(reason, ["speech"], seconds=left)


def both_versions(memory: Memory) -> str:
    """Both versions of everything that was heard both ways."""
    return " ".join(
        f'The operator was first heard as "{flip["first"]}", and later as "{flip["later"]}".'
        for flip in memory.get("flips", ())
    )


def disputed_locks(memory: Memory) -> set[str]:
    """The ids of the locks that only one version of a flip takes."""
    return {id for flip in memory.get("flips", ()) for id in flip["only_first"] + flip["only_later"]}


def settle(memory: Memory, how: str) -> Iterator[Verdict]:
    """Ends the flips. `how` is the term for the fire log."""
    if memory.pop("flips", None):
        yield Verdict.release("The operator settled what was said. Dispatch may go on.", ["polarity_flip", how])


def settle_in_words(reading: MessageReading, memory: Memory, *, ended_a_lock: bool) -> Iterator[Verdict]:
    """Ends the flips if the operator picks a version, confirms, repeats the prohibition or has just lifted it."""
    disputed, text = disputed_locks(memory), " ".join(reading.rest)
    choice = None if _DOUBT.search(text) else _CHOICE.search(text)
    if choice:
        misheard = "only_later" if choice["first"] else "only_first"
        yield from store.release(memory, memory["flips"][-1][misheard], "order")
    lifted = ended_a_lock and not disputed <= {lock.id for lock in store.locks_in(memory)}
    repeated = any(Lock.from_ban(ban, "").id in disputed for ban in reading.bans)
    if choice or lifted or repeated or reading.answers & {ShortAnswer.YES, ShortAnswer.GO}:
        yield from settle(memory, "words")


def _compare(message: str, first: str, later: str, memory: Memory) -> Iterator[Verdict]:
    one, other = read_message(first), read_message(later)
    only_first, only_later = _reversed_locks(one, other), _reversed_locks(other, one)
    flip = {"first": first, "later": later, "only_first": only_first, "only_later": only_later}
    if (only_first or only_later) and flip not in memory.get("flips", ()):
        memory["flips"] = [*memory.get("flips", ())[-_KEPT:], flip]
        reason = f'Two transcriptions of {message} disagree: "{first}" and "{later}". Dispatch is halted.'
        yield Verdict.lock(reason, ["polarity_flip"])


def _reversed_locks(forbidding: MessageReading, other: MessageReading) -> list[str]:
    """The ids of the locks that one version takes on something that the other says without a "not"."""
    theirs = [Lock.from_ban(ban, "") for ban in other.bans]
    affirmed = split(" ".join(other.rest))
    locks = (Lock.from_ban(ban, "") for ban in forbidding.bans)
    return [lock.id for lock in locks if _is_reversed(lock, theirs, affirmed)]


def _is_reversed(lock: Lock, theirs: list[Lock], affirmed: tuple[str, ...]) -> bool:
    rule = lock.rule
    if any(each.id == lock.id for each in theirs):
        return False
    if rule.keywords and rule.keywords.issubset(affirmed):
        return True
    if any(each.rule.verb == rule.verb for each in theirs):
        return False  # Both forbid it, and one misheard the object.
    return stem(lock.verb) in affirmed or rule.verb.name in map(_verb_name, affirmed)


@derived
def _verb_names(_: Vocabulary) -> Callable[[str], str]:
    return lru_cache(maxsize=4096)(_verb_name)


def _verb_name(word: str) -> str:
    verb = verb_at([stem(word)])[0]
    return verb.name if verb else ""


def _excerpt(text: str) -> str:
    text = mask(text)
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]} …"


def _with_latest(texts: dict[str, str], key: str, text: str) -> dict[str, str]:
    return dict([*texts.items(), (key, text)][-_KEPT:])
