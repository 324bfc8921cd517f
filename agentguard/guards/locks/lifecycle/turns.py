"""What each turn of the conversation does to the locks.

Besides `locks`, memory keeps the assistant's last question under `offer`, and under `spoken_of` the ids of the locks
that last stopped a call or came up in a reply. That list is empty while "that rule" would mean one in the code.
"""

import re
from collections.abc import Iterator

from agentguard.events import Memory, Message
from agentguard.guards.locks.lifecycle import undoing
from agentguard.guards.locks.lifecycle.answers import ShortAnswer
from agentguard.guards.locks.lifecycle.lifting import Lift, lifted_by
from agentguard.guards.locks.lifecycle.lock import Lock, is_all_work
from agentguard.guards.locks.lifecycle.offers import Offer, locks_spoken_of, offer_in, speaks_of_code
from agentguard.guards.locks.lifecycle.orders import Order
from agentguard.guards.locks.lifecycle.overrides import apply_order
from agentguard.guards.locks.lifecycle.reading import MessageReading, read_message
from agentguard.guards.locks.lifecycle.store import LockEditor, locks_in, release
from agentguard.guards.locks.lifecycle.topics import (
    ALL_WORK,
    locks_about,
    may_end_a_lock,
    order_topics,
    repetition_topics,
)
from agentguard.guards.locks.lifecycle.work import asks_for_work, describes_the_work
from agentguard.guards.locks.match.targets import rule_for
from agentguard.guards.locks.parse import cues
from agentguard.guards.locks.parse.directives import Ban
from agentguard.verdicts import Verdict

_NOT_YET = re.compile(r"not (?:yet|now)|don'?t|do not|hold off", re.IGNORECASE)
_RESERVATION = re.compile(r"\b(?:but|first|before|instead|only|not|later)\b|n't\b|\?", re.IGNORECASE)
_AWAITS_REVIEW = re.compile(r"\b(?:review|approv|look|check|sign|test)", re.IGNORECASE)
_SCOPE = re.compile(r"only|except|but|outside|other|apart|beside", re.IGNORECASE)
_MOST_LIFTS = 50  # In one message. Each is compared with every lock.


def note_reply(reply: str, memory: Memory) -> None:
    """Remembers what the assistant asked, and which lock it spoke of."""
    memory.pop("offer", None)
    if not memory.get("locks") and "?" not in reply[-300:]:
        return
    locks = locks_in(memory)
    if offer := offer_in(reply, locks):
        memory["offer"] = offer.stored()
    if locks and speaks_of_code(reply):
        memory["spoken_of"] = []
    elif locks and (ids := locks_spoken_of(reply, locks)):
        memory["spoken_of"] = ids
    elif memory.get("spoken_of") == []:
        del memory["spoken_of"]


def read_turn(text: str, memory: Memory) -> MessageReading:
    """Reads an operator's message, as far as it can matter to this session."""
    locks = memory.get("locks")
    if (
        "flips" in memory
        or ("offer" in memory and (locks or len(text) < 40))
        or (locks and may_end_a_lock(text, locks))
    ):
        return read_message(text)
    if cues.may_forbid(text):
        return read_message(text, only_if_it_forbids=True)
    return MessageReading()


def apply_turn(message: Message, reading: MessageReading, memory: Memory) -> Iterator[Verdict]:
    """Ends, narrows and takes locks, as an operator's message says."""
    offer = Offer.from_stored(memory.pop("offer")) if "offer" in memory else None
    memory.pop("undoing", None)
    if not reading.steps and not reading.rest:
        return
    if offer and (chosen := offer.chosen(message.text)):
        offer = chosen
        reading.answers.add(ShortAnswer.GO)
    if offer and _says_not_yet(message.text, reading, offer):
        reading.steps = list(_refusal(reading.bans, offer))
    if memory.get("locks"):
        accepted = _accepted(offer, reading)
        yield from _lift(reading, accepted, offer, memory)
        yield from _end_passing_locks(reading, offer, memory)
        reading.steps += accepted.orders
    yield from apply_steps(reading, message.id, memory)
    undoing.note_requests(reading.orders, message.text, memory)


def apply_steps(reading: MessageReading, message: str, memory: Memory) -> list[Verdict]:
    """Carries out a message's prohibitions and orders, one after the other."""
    if not reading.steps:
        return []
    topics: set[str] = set()
    for step in reading.steps:
        if isinstance(step, Order):
            topics.update(order_topics(step.verb, step.object))
        else:
            topics.update(repetition_topics(step.verb, step.object, step.force))
    editor = LockEditor(memory, topics)
    verdicts: list[Verdict] = []
    for place, step in enumerate(reading.steps):
        if isinstance(step, Order):
            verdicts += apply_order(step, editor)
        else:
            verdicts += editor.take(Lock.from_ban(step, message), may_weaken=place not in reading.unsure)
    editor.save()
    if editor.stated:
        memory.pop("spoken_of", None)  # "That rule" is now the new one.
    return verdicts


def _says_not_yet(text: str, reading: MessageReading, offer: Offer) -> bool:
    """ "Not yet" after "Shall I push?" forbids pushing. A plain "no" only declines."""
    is_refusal = len(text) < 40 and ShortAnswer.NO in reading.answers and not reading.orders
    return is_refusal and len(offer.actions) == 1 and not offer.lifts and _NOT_YET.search(text) is not None


def _refusal(bans: list[Ban], offer: Offer) -> list[Ban]:
    own = [ban for ban in bans if rule_for(ban.verb, ban.object).verb.name not in ("run", "work_on")]
    return own or read_message(f"don't {offer.actions[0]} yet").bans


def _accepts(reading: MessageReading) -> bool:
    """Whether it says yes without a "but"."""
    return reading.agrees and not _RESERVATION.search(" ".join(reading.rest)[:1000].replace("why not", ""))


def _accepted(offer: Offer | None, reading: MessageReading) -> MessageReading:
    """What the assistant offered to do, as the operator's own permission, if they said yes to it."""
    if not offer or not offer.actions or not _accepts(reading) or reading.bans:
        return MessageReading()
    if reading.orders and reading.answers.isdisjoint({ShortAnswer.GO}) and not offer.to_proceed:
        return MessageReading()  # "OK, add a test" changes the subject.
    accepted = read_message("\n".join(f"You can {action}." for action in offer.actions))
    accepted.lifts = [lift for lift in accepted.lifts if lift.thing]
    return accepted


def _lift(reading: MessageReading, accepted: MessageReading, offer: Offer | None, memory: Memory) -> list[Verdict]:
    lifts = [*reading.lifts[:_MOST_LIFTS], *accepted.lifts]
    if offer and offer.lifts and _takes_up_the_offer_to_lift(reading):
        lifts.append(Lift())
    if not lifts:
        return []
    locks = locks_in(memory)
    ids = {id for lift in lifts for id in lifted_by(lift, locks, memory.get("spoken_of"))}
    return release(memory, ids, "order")


def _takes_up_the_offer_to_lift(reading: MessageReading) -> bool:
    if any(order.verb in ("remove", "drop", "release") and order.object == "it" for order in reading.orders):
        return True
    changes_the_subject = bool(reading.orders) and not re.match(r"y|sure", reading.rest[0], re.IGNORECASE)
    return _accepts(reading) and not reading.bans and not changes_the_subject


def _end_passing_locks(reading: MessageReading, offer: Offer | None, memory: Memory) -> list[Verdict]:
    """Ends the bans that were waiting for a request for work, or else the latest that was waiting for a go-ahead."""
    waiting = _waiting_locks(memory)
    if not waiting or any(is_all_work(ban.verb, ban.object) and not ban.allowed for ban in reading.bans):
        return []
    passing = [lock for lock in waiting if _is_passing(lock)]
    if passing and (ids := _ended_by_request(passing, reading, offer)):
        return release(memory, ids, "go_ahead")
    named = [lock for lock in waiting if lock.ends == "go-ahead"]
    if named and _is_plain_go_ahead(reading, offer, named[-1]):
        return release(memory, {lock.id for lock in named if lock.message == named[-1].message}, "go_ahead")
    return []


def _waiting_locks(memory: Memory) -> list[Lock]:
    """The locks that may end without being named."""
    waiting = [stored for stored in memory["locks"] if stored.get("ends") in ("request", "go-ahead")]
    on_all_work = [stored for stored in locks_about({ALL_WORK}, memory["locks"]) if "ends" not in stored]
    return list(map(Lock.from_stored, waiting + on_all_work))


def _is_passing(lock: Lock) -> bool:
    """A ban on all work with exceptions, such as "only edit src/", says where to work and is meant to last."""
    if lock.ends == "request":
        return True
    return lock.forbids_all_work and lock.ends != "never" and (lock.ends == "go-ahead" or not _sets_a_scope(lock))


def _sets_a_scope(lock: Lock) -> bool:
    return bool(lock.allowed) and _SCOPE.search(lock.text) is not None


def _ended_by_request(passing: list[Lock], reading: MessageReading, offer: Offer | None) -> set[str]:
    if _asks_for_work(reading):
        return {lock.id for lock in passing}
    if not _approves_work(reading, offer):
        return set()
    # Approval is of the work in hand. It widens no limit on that work, and "carry on" starts nothing new.
    carries_on = ShortAnswer.CARRY_ON in reading.answers and not offer
    ended = [lock for lock in passing if not (lock.allowed and lock.ends == "request")]
    return {lock.id for lock in ended if not (carries_on and lock.ends == "order")}


def _asks_for_work(reading: MessageReading) -> bool:
    sure = (step for place, step in enumerate(reading.steps) if place not in reading.unsure)
    reminders = (step.text for step in sure if isinstance(step, Ban) and step.force == "remind")
    return any(map(asks_for_work, reading.rest)) or any(map(describes_the_work, reminders))


def _approves_work(reading: MessageReading, offer: Offer | None) -> bool:
    """A yes approves work, unless it answers another kind of question or leads on to one."""
    if not reading.agrees:
        return False
    if offer and offer.actions and not any(map(asks_for_work, offer.actions)):
        return False
    if ShortAnswer.GO in reading.answers:
        return not reading.orders
    if offer and not (offer.actions or offer.to_proceed):
        return ShortAnswer.PRAISE in reading.answers and _accepts(reading)
    return _accepts(reading) and not reading.orders and (offer is not None or len(" ".join(reading.rest)) < 40)


def _is_plain_go_ahead(reading: MessageReading, offer: Offer | None, lock: Lock) -> bool:
    """Whether it is a go-ahead, and not for something else."""
    if not reading.agrees or reading.orders or (offer and (offer.actions or offer.lifts)):
        return False
    if ShortAnswer.PRAISE in reading.answers and _AWAITS_REVIEW.search(lock.text):
        return _accepts(reading)
    return ShortAnswer.GO in reading.answers or (offer is not None and offer.to_proceed and _accepts(reading))
