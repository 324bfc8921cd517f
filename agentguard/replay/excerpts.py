"""Short views of messages and calls, with secrets masked. Text is masked before it is cut, so no half secret shows."""

import json
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from agentguard.config.cards import Card
from agentguard.errors import InputError
from agentguard.events import Message, ToolCall, leaves
from agentguard.privacy import mask
from agentguard.support import limits


class ExcerptPart(NamedTuple):
    """A run of text, and whether a trigger matched it."""

    text: str
    matched: bool = False


Excerpt: TypeAlias = list[ExcerptPart]


def masked_text(event: Message | ToolCall) -> str:
    """A message's text, or a call written as `tool(argument=value, ...)`, with secrets masked."""
    if isinstance(event, Message):
        return mask(event.text)
    try:
        limits.check_nested(event.args)
    except InputError as error:
        return f"{event.name}({error})"
    arguments = ", ".join(_masked_argument(field, value) for field, value in leaves(event.args))
    return mask(f"{event.name}({arguments})")


def make_excerpt(event: Message | ToolCall, card: Card, size: int) -> Excerpt:
    """About `size` characters around what the card's trigger matched, or else from the start of the event."""
    if not (card.trigger and isinstance(event, Message)):
        return _cut(masked_text(event), [], size)
    text = mask(card.trigger.text(event))
    spans = card.trigger.spans(replace(event, text=text, raw=None))
    return _cut(text, [(start, end) for start, end, _ in spans], size)


def plain_text(excerpt: Excerpt) -> str:
    """The excerpt without its highlighting."""
    return "".join(part.text for part in excerpt)


def _masked_argument(field: str, value: object) -> str:
    # A string is masked as the tool got it: inside JSON, escapes would hide a secret's shape.
    text = value if isinstance(value, str) else json.dumps(value)
    return mask(f"{field}={mask(text)}")


def _cut(text: str, matches: Sequence[tuple[int, int]], size: int) -> Excerpt:
    """Takes `size` characters, with the first match a third of the way in, and splits them at the matches."""
    start = 0
    if matches:
        first_match, _ = matches[0]
        start = max(0, min(first_match - size // 3, len(text) - size))
    end = min(start + size, len(text))

    parts = [ExcerptPart("…")] if start > 0 else []
    position = start
    for match_start, match_end in matches:
        low, high = max(match_start, position), _end_of_word(text, match_end, end)
        if low < high:
            parts += [ExcerptPart(text[position:low]), ExcerptPart(text[low:high], matched=True)]
            position = high
    rest = text[position:end]
    if end < len(text):
        rest += "…"
    parts.append(ExcerptPart(rest))
    return [part for part in parts if part.text]


def _end_of_word(text: str, position: int, limit: int) -> int:
    """A pattern may stop in the middle of a word, and the highlight should not."""
    while position < limit and text[position - 1 : position + 1].isalnum() and text[position].isascii():
        position += 1
    return min(position, limit)
