"""Seeded samples to label, each message with what the assistant said around it."""

import heapq
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from agentguard.events import Message, ToolCall
from agentguard.replay.labels.store import Label, event_key, split_key
from agentguard.replay.report.excerpts import Pieces, excerpt, masked_text, plain
from agentguard.replay.report.results import Result
from agentguard.support.files import sha256

_TEXT_CHARS = 1200
_TURN_CHARS = 600
_TURN_EVENTS = 6


class Item(NamedTuple):
    label: Label  # With no label yet.
    pieces: Pieces
    author: str  # Or "call".


def pick(keys: Iterable[str], size: int, seed: int) -> list[str]:
    """A uniform sample. A message's rank depends on nothing else, so a larger sample extends a smaller one,
    and two triggers' samples overlap as far as their fires allow."""
    return heapq.nsmallest(size, keys, key=lambda key: sha256(f"{seed}:{key}".encode(errors="replace")))


def sample_fires(result: Result, size: int, seed: int) -> list[Item]:
    return _items(pick(result.judged, size, seed), result, fired=True)


def sample_misses(result: Result, size: int, seed: int) -> list[Item]:
    """Messages and calls that the card was shown and passed over."""
    keys = (
        event_key(event)
        for _, events in result.report.sessions(None)
        for event in events
        if _kind(event) in result.watches and result.report.covers(event)
    )
    return _items(pick((key for key in keys if key not in result.keys), size, seed), result, fired=False)


def adopt_labels(items: list[Item], result: Result) -> None:
    """Counts labels made earlier towards this sample of misses, as far as its labelling has got."""
    labels = result.labels
    own = labels.quiet.get(result.version, set())
    if not all(item.label.key in labels for item in items):
        items = items[: max((index for index, item in enumerate(items) if item.label.key in own), default=0)]
    earlier = (labels[key] for item in items if (key := item.label.key) in labels and key not in own)
    labels.add(replace(label, drawn_for=result.version, fired=False) for label in earlier)


def _items(keys: list[str], result: Result, *, fired: bool) -> list[Item]:
    items, wanted = {}, set(keys)
    for _, stream in result.report.sessions({split_key(key)[0] for key in keys}) if keys else ():
        events = list(stream)
        for index, event in enumerate(events):
            if (key := event_key(event)) in wanted:
                pieces = excerpt(event, result.card, _TEXT_CHARS)
                # A call or a reply is judged against what the operator asked for.
                own = _kind(event) in ("assistant", "call")
                before = list(_turn(reversed(events[:index]), "operator" if own else "assistant"))[::-1]
                after = _turn(_until_operator(events[index + 1 :]), "assistant")
                label = Label(
                    key=key,
                    label="",
                    drawn_for=result.version,
                    fired=fired,
                    text=_lines(plain(pieces)),
                    before=_clip("\n".join(before)[::-1])[::-1],
                    after=_clip("\n".join(after)),
                )
                items[key] = Item(label, pieces, _kind(event))
    return [items[key] for key in keys if key in items]


def _kind(event: Message | ToolCall) -> str:
    return event.author if isinstance(event, Message) else "call"


def _turn(events: Iterable[Message | ToolCall], author: str) -> Iterator[str]:
    """What `author` said and did in their nearest turn."""
    taken = 0
    for event in events:
        speaker = event.author if isinstance(event, Message) else "assistant"
        if taken and (taken == _TURN_EVENTS or speaker not in (author, "tool")):
            return
        if speaker == author and (text := _lines(masked_text(event)).strip()):
            taken += 1
            yield text if isinstance(event, Message) else f"[calls {_clip(text, 120)}]"


def _until_operator(events: list[Message | ToolCall]) -> Iterator[Message | ToolCall]:
    for event in events:
        if isinstance(event, Message) and event.author == "operator":
            return
        yield event


def _clip(text: str, size: int = _TURN_CHARS) -> str:
    return text if len(text) <= size else text[:size] + "…"


def _lines(text: str) -> str:
    """With the one line ending that survives a spreadsheet."""
    return text.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace").decode()
