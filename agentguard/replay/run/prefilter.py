"""A short cut for advice cards: a message that no trigger matches need not be sorted or shown to the engine.

It holds because such a card fires only where its trigger matches, and remembers only whether the assistant has spoken.
"""

import math
from collections.abc import Callable, Sequence
from typing import TypeAlias

from agentguard.config.cards import Card
from agentguard.events import Message
from agentguard.messages import Record
from agentguard.support import limits

MayFire: TypeAlias = Callable[[Message], bool]


def prefilter(cards: Sequence[Card]) -> MayFire | None:
    """A test that passes every message on which one of the cards could fire. None if any card needs more than that."""
    if not cards or not all(map(_is_plain_advice, cards)):
        return None
    triggers = [card.trigger for card in cards if card.trigger]

    def may_fire(message: Message) -> bool:
        for trigger in triggers:
            if trigger.meaning or trigger.match(message):  # Encoding costs more than the short cut saves.
                return True
        return len(message.text) > limits.MESSAGE_CHARS  # The engine reports that as an error.

    return may_fire


class FirstReplies:
    """Picks the assistant's messages that such cards need: in each session, the first."""

    def __init__(self) -> None:
        self._earliest: dict[str, float] = {}

    def is_earliest_yet(self, reply: Record) -> bool:
        """Whether the reply comes before all of its session's that were asked about so far."""
        if reply.subagent:
            return False
        earliest = self._earliest.get(reply.session, math.inf)
        if reply.time is None and earliest < math.inf:  # It is sorted after the message before it in its file.
            return False
        time = -1 if reply.time is None else reply.time
        if time >= earliest:
            return False
        self._earliest[reply.session] = time
        return True


def _is_plain_advice(card: Card) -> bool:
    if card.kind != "advice" or card.trigger is None:
        return False
    return card.trigger.confirm is None and "assistant" not in card.trigger.authors
