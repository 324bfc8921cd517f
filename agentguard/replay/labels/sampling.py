"""Draws seeded samples to label, and gathers the turns around each message for the labeller to read."""

import heapq
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from msgspec.structs import replace

from agentguard.events import Message, ToolCall
from agentguard.fires import Fire
from agentguard.replay.excerpts import (
    Excerpt,
    call_excerpt,
    excerpt_to_judge,
    masked_text,
    own_words,
    plain_text,
    shorten,
)
from agentguard.replay.labels.accuracy import CardAccuracy
from agentguard.replay.labels.stop_context import StopContext, stop_context
from agentguard.replay.labels.stops import StopGroup
from agentguard.replay.labels.store import Label, event_key
from agentguard.support.files import sha256

# The most that is shown of the sampled event, of a turn next to it, and of a call in such a turn.
_TEXT_CHARS = 1200
_TURN_CHARS = 600
_TURN_EVENTS = 6
_CALL_CHARS = 120

# The assistant's replies and calls are judged against what the operator asked for before them.
ASSISTANT_KINDS = ("assistant", "call")


class SampledEvent(NamedTuple):
    """A message or call to be labelled.

    Attributes:
        label: The record to save. Its `label`, `by` and `at` are still empty.
        excerpt: Its text, with the trigger's matches highlighted.
        kind: The message's author, or "call".
        fire: The card's fire on it, if there is one.
        stop: If that is a stop, its group and what the operator had said.
    """

    label: Label
    excerpt: Excerpt
    kind: str
    fire: Fire | None
    stop: tuple[StopGroup, StopContext] | None


def pick(keys: Iterable[str], size: int, seed: int) -> list[str]:
    """A uniform sample of up to `size` keys.

    A key's rank depends only on the key and the seed. So a larger sample extends a smaller one, and two triggers'
    samples overlap as far as their fires allow.
    """
    return heapq.nsmallest(size, keys, key=lambda key: rank(key, seed))


def rank(key: str, seed: int) -> str:
    """Where a key comes in a seed's random order, as hexadecimal digits."""
    return sha256(f"{seed}:{key}".encode(errors="replace"))


def sample_fires(accuracy: CardAccuracy, size: int, seed: int) -> list[SampledEvent]:
    """Up to `size` of the fires that a card is judged on. The same seed gives the same sample."""
    return read_sample([accuracy], pick(accuracy.to_sample, size, seed))


def sample_misses(accuracy: CardAccuracy, size: int, seed: int) -> list[SampledEvent]:
    """Up to `size` of the messages and calls that a card was shown and did not fire on."""
    shown = (event_key(event) for event in accuracy.archives.events() if _kind(event) in accuracy.judged_kinds)
    passed_over = (key for key in shown if key not in accuracy.judged_fires and key not in accuracy.hidden)
    return read_sample([accuracy], pick(passed_over, size, seed))


def reuse_labels(accuracy: CardAccuracy, sample: list[SampledEvent]) -> None:
    """Saves labels that were given for another sample as part of this sample of misses too.

    While the sample is unfinished, this goes only as far as its labelling has got. Taking just the labelled ones
    from the rest would bias the estimate.
    """
    labels = accuracy.labels
    counted = labels.miss_samples.get(accuracy.version, set())
    keys = [sampled.label.key for sampled in sample]
    if not all(key in labels for key in keys):
        reached = max((index for index, key in enumerate(keys) if key in counted), default=0)
        keys = keys[:reached]
    earlier = [labels[key] for key in keys if key in labels and key not in counted]
    labels.add(replace(label, drawn_for=accuracy.version, fired=False) for label in earlier)


def read_sample(versions: Sequence[CardAccuracy], keys: Sequence[str]) -> list[SampledEvent]:
    """Finds the events with these keys in the archives, and returns them in the order of `keys`.

    Each is shown as the first of a card's `versions` that fired on it sees it.
    """
    found = {}
    for key, events, index in versions[0].archives.locate(keys):
        accuracy = next((version for version in versions if key in version.judged_fires), versions[0])
        found[key] = _in_context(accuracy, events, index)
    return [found[key] for key in keys if key in found]


def _in_context(accuracy: CardAccuracy, events: Sequence[Message | ToolCall], index: int) -> SampledEvent:
    """The event at `index` of a session, with what was said before and after it."""
    event, key = events[index], event_key(events[index])
    fire = accuracy.judged_fires.get(key)
    if group := next((group for group in accuracy.stop_groups if key in group.stops), None):
        context = stop_context(group, events[:index])
        fire, stop = group.stops[key], (group, context)
        excerpt = call_excerpt(event, group.lock_words, _TEXT_CHARS)
        before = list(filter(None, [plain_text(context.lock_message), *context.said]))
        after = [f"[{fire.action} by {group.cause}] {fire.reason}"]
    else:
        stop = None
        excerpt = excerpt_to_judge(event, accuracy.outcome.card, _TEXT_CHARS)
        other_party = "operator" if _kind(event) in ASSISTANT_KINDS else "assistant"
        before = _nearest_turn(reversed(events[:index]), other_party)[::-1]
        after = _nearest_turn(takewhile(lambda later: _kind(later) != "operator", events[index + 1 :]), "assistant")
    label = Label(
        key=key,
        label="",
        drawn_for=accuracy.version,
        fired=fire is not None,
        text=_spreadsheet_safe(plain_text(excerpt)),
        before=_spreadsheet_safe(shorten("\n".join(before), _TURN_CHARS)),
        after=_spreadsheet_safe(shorten("\n".join(after), _TURN_CHARS)),
    )
    return SampledEvent(label, excerpt, _kind(event), fire, stop)


def _kind(event: Message | ToolCall) -> str:
    return event.author if isinstance(event, Message) else "call"


def _nearest_turn(events: Iterable[Message | ToolCall], author: str) -> list[str]:
    """What `author` said and did in their first turn among `events`. A tool's result does not end a turn."""
    lines: list[str] = []
    for event in events:
        speaker = event.author if isinstance(event, Message) else "assistant"
        if lines and (len(lines) == _TURN_EVENTS or speaker not in (author, "tool")):
            break
        if speaker != author:
            continue
        text = masked_text(event).strip()
        if isinstance(event, ToolCall):
            lines.append(f"[calls {shorten(text, _CALL_CHARS)}]")
        elif text and author == "operator":
            lines.append(own_words(text, _TURN_CHARS))
        elif text:
            lines.append(text)
    return lines


def _spreadsheet_safe(text: str) -> str:
    """With the one line ending that survives a spreadsheet, and no lone surrogate."""
    return text.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace").decode()
