"""What an order does to a lock with a limit, such as "no refunds over $200"."""

import re
from collections.abc import Iterator, Sequence

from agentguard.guards.locks.lifecycle.lock import Lock
from agentguard.guards.locks.lifecycle.orders import Order
from agentguard.guards.locks.lifecycle.store import LockEditor
from agentguard.guards.locks.parse.bans import Ban
from agentguard.verdicts import Verdict

_NUMBER = r"\d[\d,]{0,15}(?:\.\d{1,4})?"
_SUM = re.compile(rf"[$€£]{_NUMBER}|\b{_NUMBER} (?:dollars|euros|pounds|usd|eur|gbp)\b", re.IGNORECASE)
_UP_TO = re.compile(rf"(?:\bup |^)to (?P<sum>[$€£]?{_NUMBER})", re.IGNORECASE)
_ANY_AMOUNT = re.compile(r"\b(?:any amount|as much|whatever)\b", re.IGNORECASE)


def apply_to_limit(order: Order, lock: Lock, editor: LockEditor) -> Iterator[Verdict]:
    """Ends the limit, raises it, or allows the one sum that the order names."""
    limit, ordered = lock.rule.over or 0, order.rule
    if lock.rule.forbids.isdisjoint(ordered.verb.does) or not lock.rule.keywords <= ordered.keywords:
        return
    if ordered.over is not None or (order.permits and _ANY_AMOUNT.search(order.object)):
        if ordered.keywords <= lock.rule.keywords or order.permits:
            yield editor.end(lock)
    elif ceiling := _UP_TO.search(order.object):
        if _value(ceiling["sum"]) > limit:
            yield editor.end(lock)
            yield from editor.take(_with_limit(lock, ceiling["sum"]))
    else:
        yield from editor.allow(lock, order.verb, [each for each in _SUM.findall(order.object) if _value(each) > limit])


def is_allowed_sum(amount: float | None, allowed: Sequence[str]) -> bool:
    """Whether a call's amount is one of a lock's exceptions."""
    return any(_SUM.fullmatch(phrase) and _value(phrase) == amount for phrase in allowed)


def _with_limit(lock: Lock, limit: str) -> Lock:
    old = re.compile(rf"(?:(?<=over )|(?<=above )|(?<=than )|(?<=exceeding ))[$€£]?{_NUMBER}k?", re.IGNORECASE)
    ban = Ban(old.sub(limit, lock.text), lock.verb, old.sub(limit, lock.object), [], lock.ends, lock.force)
    return Lock.from_ban(ban, lock.message)


def _value(text: str) -> float:
    return float(re.sub(r"[^\d.]", "", text))
