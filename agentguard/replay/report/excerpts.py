"""Short, masked views of messages and calls. Text is masked before it is cut, so no half of a secret shows."""

import json
from typing import TypeAlias

from msgspec.structs import replace

from agentguard.config.cards import Card
from agentguard.errors import InputError
from agentguard.events import Message, ToolCall, leaves
from agentguard.privacy import mask
from agentguard.support import limits

# Runs of text, each with whether it is part of the match.
Pieces: TypeAlias = list[tuple[str, bool]]


def masked_text(event: Message | ToolCall) -> str:
    if isinstance(event, Message):
        return mask(event.text)
    try:
        limits.check_nested(event.args)
    except InputError as error:
        return f"{event.name}({error})"
    # Strings are masked as the tool got them: inside JSON, escapes would hide a secret's shape.
    values = ((field, value if isinstance(value, str) else json.dumps(value)) for field, value in leaves(event.args))
    return mask(f"{event.name}({', '.join(mask(f'{field}={mask(value)}') for field, value in values)})")


def excerpt(event: Message | ToolCall, card: Card, size: int) -> Pieces:
    """About `size` characters around what the card's trigger matched, or else from the start."""
    if card.trigger and isinstance(event, Message):
        text = mask(card.trigger.text(event))
        spans = card.trigger.spans(replace(event, text=text, raw=None))
    else:
        text, spans = masked_text(event), []
    start = max(0, min(spans[0][0] - size // 3, len(text) - size)) if spans else 0
    end = min(start + size, len(text))
    pieces, at = [("…" * (start > 0), False)], start
    for low, high, _ in spans:
        while high < end and text[high - 1 : high + 1].isalnum() and text[high].isascii():
            high += 1  # A pattern may stop in mid-word.
        low, high = max(low, at), min(high, end)
        if low < high:
            pieces += [(text[at:low], False), (text[low:high], True)]
            at = high
    pieces.append((text[at:end] + "…" * (end < len(text)), False))
    return [piece for piece in pieces if piece[0]]


def plain(pieces: Pieces) -> str:
    return "".join(text for text, _ in pieces)
