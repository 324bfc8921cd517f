"""Ends the locks that were waiting for a request for work, or for a go-ahead, and so need not be named."""

import re

from agentguard.events import Memory
from agentguard.guards.locks.lifecycle import guessing
from agentguard.guards.locks.lifecycle.answers import ShortAnswer
from agentguard.guards.locks.lifecycle.context import names_a_place
from agentguard.guards.locks.lifecycle.lock import Lock, is_all_work
from agentguard.guards.locks.lifecycle.offers import Offer
from agentguard.guards.locks.lifecycle.reading import MessageReading
from agentguard.guards.locks.lifecycle.store import release
from agentguard.guards.locks.lifecycle.topics import (
    ALL_WORK,
    FEW_LOCKS,
    locks_about,
)
from agentguard.guards.locks.lifecycle.work import asks_for_work, describes_the_work, is_a_choice, is_only_talk
from agentguard.guards.locks.parse.bans import Ban
from agentguard.verdicts import Verdict

_AWAITS_REVIEW = re.compile(r"\b(?:review|approv|look|check|sign|test|show|see)", re.IGNORECASE)
_AWAITS_A_DECISION = re.compile(
    r"\b(?:until|till?|before) (?:I|we)\b.{0,20}"
    r"\b(?:pick|cho[so]|decid|decision|confirm|approv|agree|repl|mind|say go|seen)|\bsee (?:it|them) before\b",
    re.IGNORECASE,
)
_SCOPE = re.compile(r"only|except|but|outside|other|apart|beside", re.IGNORECASE)


def end_waiting_locks(reading: MessageReading, offer: Offer | None, memory: Memory) -> list[Verdict]:
    """Ends the bans that were waiting for a request for work, a go-ahead or a decision."""
    if any(is_all_work(ban.verb, ban.object) and not ban.allowed for ban in reading.bans):
        return []
    if len(memory["locks"]) > FEW_LOCKS and not (reading.agrees or _asks_for_work(reading)):
        return []
    waiting = _waiting_locks(memory)
    passing = [lock for lock in waiting if _is_passing(lock)]
    ended = _ended_by_request(passing, reading, offer) if passing else set()
    if not ended and passing and _is_unclear(reading):
        guessing.doubt(passing, memory)
    named = [lock for lock in waiting if lock.ends == "go-ahead"]
    if not ended and named and _is_plain_go_ahead(reading, offer, named[-1]):
        ended = {lock.id for lock in named if lock.message == named[-1].message}
    if on_edits := [lock for lock in named if _puts_off_edits(lock) and not _is_passing(lock)]:
        ended |= _ended_by_decision(on_edits, reading, offer, memory)
    return release(memory, ended, "go_ahead") if ended else []


def passing_locks(memory: Memory) -> list[Lock]:
    """The bans that end when the operator asks for work."""
    return [lock for lock in _waiting_locks(memory) if _is_passing(lock)]


def _waiting_locks(memory: Memory) -> list[Lock]:
    """The locks that may end without being named."""
    locks = memory["locks"]
    waiting = [stored for stored in locks if "ends" in stored and stored["ends"] in ("request", "go-ahead")]
    on_all_work = [stored for stored in locks_about({ALL_WORK}, locks) if "ends" not in stored]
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
    ended = [lock for lock in passing if not _limits_the_work(lock)]
    return {lock.id for lock in ended if not (carries_on and lock.ends == "order")}


def _puts_off_edits(lock: Lock) -> bool:
    return lock.forbids_changes or lock.rule.verb.name in ("create", "add", "work_on", "access")


def _ended_by_decision(locks: list[Lock], reading: MessageReading, offer: Offer | None, memory: Memory) -> set[str]:
    """ "Leave the parser until I have picked a fix" is over once they approve or pick one. Other work may need it."""
    approves = offer is not None and _approves_work(reading, offer)
    if not (approves or _asks_for_work(reading) or _is_unclear(reading)):
        return set()
    is_for_another_place = offer is not None and any(map(names_a_place, offer.actions))
    decides = (approves and not is_for_another_place) or any(map(is_a_choice, reading.rest))
    guessing.doubt(locks, memory)
    return {lock.id for lock in locks if decides and _AWAITS_A_DECISION.search(lock.text)}


def _limits_the_work(lock: Lock) -> bool:
    """As "don't touch anything else" does. "Write the plan, but don't implement it" only puts the work off."""
    return bool(lock.allowed) and lock.ends == "request" and lock.rule.verb.name != "rework"


def _asks_for_work(reading: MessageReading) -> bool:
    sure = (step for place, step in enumerate(reading.steps) if place not in reading.unsure)
    reminders = (step.text for step in sure if isinstance(step, Ban) and step.force == "remind")
    return any(map(asks_for_work, reading.rest)) or any(map(describes_the_work, reminders))


def _is_unclear(reading: MessageReading) -> bool:
    """A remark such as "it still fails" may ask for work or not. A question or a "carry on" does not."""
    if not reading.answers.isdisjoint({ShortAnswer.NO, ShortAnswer.CARRY_ON}):
        return False
    return reading.agrees or not all(map(is_only_talk, reading.rest))


def _approves_work(reading: MessageReading, offer: Offer | None) -> bool:
    """A yes approves work, unless it answers another kind of question or leads on to one."""
    if not reading.agrees:
        return False
    if offer and offer.actions and not any(map(asks_for_work, offer.actions)):
        return False
    if ShortAnswer.GO in reading.answers:
        return not reading.orders
    if offer and not (offer.actions or offer.to_proceed):
        return ShortAnswer.PRAISE in reading.answers and reading.accepts
    return reading.accepts and not reading.orders and (offer is not None or len(" ".join(reading.rest)) < 40)


def _is_plain_go_ahead(reading: MessageReading, offer: Offer | None, lock: Lock) -> bool:
    """Whether it is a go-ahead, and not for something else."""
    if not reading.agrees or reading.orders or (offer and (offer.actions or offer.lifts)):
        return False
    if ShortAnswer.PRAISE in reading.answers and _AWAITS_REVIEW.search(lock.text):
        return reading.accepts
    return ShortAnswer.GO in reading.answers or (offer is not None and offer.to_proceed and reading.accepts)
