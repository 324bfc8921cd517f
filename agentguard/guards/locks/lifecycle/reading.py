"""Reads one of the operator's messages into prohibitions, orders, lifts and short answers."""

import re
from dataclasses import dataclass, field

from agentguard.guards.locks.lifecycle.answers import ShortAnswer, short_answer
from agentguard.guards.locks.lifecycle.context import pass_together, spare_what_is_ordered
from agentguard.guards.locks.lifecycle.lifting import Lift, lift_in
from agentguard.guards.locks.lifecycle.orders import (
    Order,
    clauses_of,
    is_in_earnest,
    orders_in,
    without_afterthought,
)
from agentguard.guards.locks.lifecycle.pronouns import with_pronoun_resolved
from agentguard.guards.locks.parse.bans import Ban
from agentguard.guards.locks.parse.directives import find_bans
from agentguard.guards.locks.parse.prose import GLUE, own_sentences

_RESERVATION = re.compile(r"\b(?:but(?!\W*$)|first|before|instead|only|not|later)\b|n't\b|\?", re.IGNORECASE)


@dataclass(slots=True)
class MessageReading:
    """What a message says. A sentence that may have been pasted gives nothing but prohibitions.

    Attributes:
        steps: Its prohibitions and orders, in the order in which they take effect.
        lifts: Where it speaks of lifting a lock.
        answers: Its short answers.
        rest: The sentences that are surely the operator's, without their prohibitions.
        unsure: The prohibitions that may have been pasted, by their place in `steps`.
    """

    steps: list[Ban | Order] = field(default_factory=list)
    lifts: list[Lift] = field(default_factory=list)
    answers: set[ShortAnswer] = field(default_factory=set)
    rest: list[str] = field(default_factory=list)
    unsure: set[int] = field(default_factory=set)

    @property
    def bans(self) -> list[Ban]:
        """Its prohibitions."""
        return [step for step in self.steps if isinstance(step, Ban)]

    @property
    def orders(self) -> list[Order]:
        """Its orders and permissions whose verbs we know."""
        return [step for step in self.steps if isinstance(step, Order) and not step.guessed]

    @property
    def agrees(self) -> bool:
        """Whether it says yes in some way, and does not say no."""
        return bool(self.answers) and ShortAnswer.NO not in self.answers

    @property
    def accepts(self) -> bool:
        """Whether it agrees without a "but" or a question."""
        return self.agrees and not _RESERVATION.search(" ".join(self.rest)[:1000].replace("why not", ""))

    @property
    def changes_the_subject(self) -> bool:
        """ "OK, add a test" does, and "yes, and add a test" does not."""
        return bool(self.orders) and not self.rest[0].lower().startswith(("y", "sure"))


def read_message(text: str, *, only_if_it_forbids: bool = False) -> MessageReading:
    """Reads a message. With `only_if_it_forbids`, one without a prohibition is not read further."""
    sentences = []
    earlier = ""
    for sentence in own_sentences(text):
        found, rest = find_bans(sentence.text)
        bans = []
        for ban in found:
            bans += with_pronoun_resolved(ban, f"{earlier[-300:]} {sentence.text[:600].partition(ban.text)[0]}")
        for ban in bans:
            ban.text = ban.text.replace(GLUE, " ")
        pass_together(bans)
        sentences.append((bans, rest, sentence.sure))
        earlier = rest
    reading = MessageReading()
    if only_if_it_forbids and not any(bans for bans, _, _ in sentences):
        return reading
    for bans, rest, sure in sentences:
        if sure:
            _add_sentence(reading, bans, rest)
        else:
            reading.unsure.update(range(len(reading.steps), len(reading.steps) + len(bans)))
            reading.steps += bans
    spare_what_is_ordered(reading.bans, reading.orders)
    return reading


def _add_sentence(reading: MessageReading, bans: list[Ban], rest: str) -> None:
    reading.rest.append(rest)
    rest = without_afterthought(rest)
    if not is_in_earnest(rest):
        reading.steps += bans
        return
    for clause in clauses_of(rest):
        if answer := short_answer(clause):
            reading.answers.add(answer)
        if (lift := lift_in(clause)) and not _take_back_last_ban(lift, reading):
            reading.lifts.append(lift)
    orders = [order for order in orders_in(rest) if not _is_only_an_answer(order)]
    # A permission beside a prohibition is an exception to it, so it comes after.
    reading.steps += [*orders, *bans, *(order for order in orders if order.permits and bans)]


def _take_back_last_ban(lift: Lift, reading: MessageReading) -> bool:
    """In "Don't deploy. No, forget that rule", drops the prohibition just before the lift."""
    last = len(reading.steps) - 1
    if lift != Lift() or last < 0 or not isinstance(reading.steps[last], Ban):
        return False
    reading.steps.pop()
    reading.unsure.discard(last)
    return True


def _is_only_an_answer(order: Order) -> bool:
    return order.verb != "ship" and short_answer(f"{order.verb} {order.object}".strip()) is not None
