"""What each turn of the conversation does to the locks.

Besides `locks`, memory keeps the assistant's last question under `offer`, and under `spoken_of` the ids of the locks
that last stopped a call or came up in a reply. That list is empty while "that rule" would mean one in the code.
"""

import re
from collections.abc import Iterator

from agentguard.events import Memory, Message
from agentguard.guards.locks.lifecycle import guessing, undoing, waivers
from agentguard.guards.locks.lifecycle.answers import ANY_ANSWER, ShortAnswer
from agentguard.guards.locks.lifecycle.go_aheads import end_waiting_locks
from agentguard.guards.locks.lifecycle.lifting import Lift, lifted_by
from agentguard.guards.locks.lifecycle.lock import Lock
from agentguard.guards.locks.lifecycle.offers import Offer, locks_spoken_of, offer_in, speaks_of_code
from agentguard.guards.locks.lifecycle.orders import Order
from agentguard.guards.locks.lifecycle.overrides import apply_order
from agentguard.guards.locks.lifecycle.reading import MessageReading, read_message
from agentguard.guards.locks.lifecycle.slips import SHORT
from agentguard.guards.locks.lifecycle.store import LockEditor, locks_in, release
from agentguard.guards.locks.lifecycle.topics import (
    may_end_a_lock,
    order_topics,
    repetition_topics,
)
from agentguard.guards.locks.match.targets import rule_for
from agentguard.guards.locks.parse import cues
from agentguard.guards.locks.parse.bans import Ban
from agentguard.language.screening import Screened
from agentguard.verdicts import Verdict

_NOT_YET = re.compile(r"not (?:yet|now)|don'?t|do not|hold off", re.IGNORECASE)
# Any short answer, choice from a list, or "remove it" has one of these.
_MAY_ANSWER = Screened([rf"(?:^|\W)(?:{ANY_ANSWER}|[1-6a-f]|it)(?:$|\W)"])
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
        memory.setdefault("in_the_way", list(ids))
    elif memory.get("spoken_of") == []:
        del memory["spoken_of"]


def read_turn(text: str, memory: Memory) -> MessageReading:
    """Reads an operator's message, as far as it can matter to this session."""
    locks = memory.get("locks")
    may_answer = "offer" in memory and (locks or len(text) < 40) and _MAY_ANSWER.search(text.rstrip())
    if "flips" in memory or may_answer or (locks and (len(text) < SHORT or may_end_a_lock(text, locks))):
        return read_message(text)
    if cues.may_forbid(text):
        return read_message(text, only_if_it_forbids=True)
    return MessageReading()


def apply_turn(message: Message, reading: MessageReading, memory: Memory) -> Iterator[Verdict]:
    """Ends, narrows and takes locks, as an operator's message says."""
    offer = Offer.from_stored(memory.pop("offer")) if "offer" in memory else None
    in_the_way = memory.pop("in_the_way", ())
    for key in ("undoing", "waived", "doubted"):
        memory.pop(key, None)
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
        yield from end_waiting_locks(reading, offer, memory)
        reading.steps += accepted.orders
        if offer and offer.actions and reading.agrees and not (accepted.orders or reading.bans):
            guessing.doubt(_in_the_way_of(offer, memory), memory)
    yield from apply_steps(reading, message.id, memory)
    if memory.get("locks") and not reading.bans:
        yield from waivers.take_waivers(reading.rest, in_the_way, memory)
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


def _accepted(offer: Offer | None, reading: MessageReading) -> MessageReading:
    """What the assistant offered to do, as the operator's own permission, if they said yes to it."""
    if not offer or not offer.actions or not reading.accepts:
        return MessageReading()
    if any(ban.force != "remind" for ban in reading.bans):
        return MessageReading()
    if reading.changes_the_subject and ShortAnswer.GO not in reading.answers and not offer.to_proceed:
        return MessageReading()
    return _as_permission(offer)


def _as_permission(offer: Offer) -> MessageReading:
    permission = read_message("\n".join(f"You can {action}." for action in offer.actions))
    permission.lifts = [lift for lift in permission.lifts if lift.thing]
    return permission


def _in_the_way_of(offer: Offer, memory: Memory) -> list[Lock]:
    """The locks that a plain yes would have ended. A yes with a question after it may or may not."""
    after_a_yes: Memory = {"locks": list(memory["locks"])}
    apply_steps(MessageReading([*_as_permission(offer).orders]), "", after_a_yes)
    left = {stored["id"] for stored in after_a_yes["locks"]}
    return [lock for lock in locks_in(memory) if lock.id not in left]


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
    return reading.accepts and not reading.bans and not reading.changes_the_subject
