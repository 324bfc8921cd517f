"""Groups a card's stops by their cause. A stop is a block or a hold.

In a replay nothing is really stopped, so the agent goes on to make the same call again. Live, it would have been told
once. A cause therefore counts once in its session, in samples and in precision.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from agentguard.fires import Fire
from agentguard.replay.labels.store import fire_key

STOP_ACTIONS = frozenset({"block", "hold"})

_QUOTED = re.compile(r'"(.+)"', re.DOTALL)
_AMOUNT = re.compile(r"(?<![\w-])\d[\d,.]*")


@dataclass(frozen=True, eq=False)
class StopGroup:
    """The calls that one rule or lock stopped in one session.

    Attributes:
        lock: The fire that took the lock, if the cause is one.
        stops: By each call's key, its block or hold, in order.
    """

    lock: Fire | None
    stops: dict[str, Fire] = field(default_factory=dict)

    @property
    def first(self) -> Fire:
        """The stop that stands for the group."""
        return next(iter(self.stops.values()))

    @property
    def rule(self) -> str:
        """The name of the rule, or of the kind of lock."""
        return _rule_of(self.first)

    @property
    def lock_words(self) -> str:
        """The operator's words that took the lock. Empty if the cause is no lock."""
        return _quoted(self.lock) if self.lock else ""

    @property
    def cause(self) -> str:
        """The lock or the rule in words, as in `lock "never push"` or `rule large_refund`."""
        if self.lock:
            return f'lock "{self.lock_words}"'
        return f"rule {self.rule}"


def is_stop(fire: Fire) -> bool:
    """Whether the fire kept a call from running."""
    return fire.action in STOP_ACTIONS and fire.call is not None


def group_stops(fires: Iterable[Fire], all_fires: Iterable[Fire]) -> list[StopGroup]:
    """Groups the stops among `fires`, in order of their first. Locks are looked up in `all_fires`.

    A call that goes against two rules is in two groups.
    """
    locks = defaultdict(list)
    for fire in all_fires:
        if fire.action == "lock":
            locks[fire.session].append(fire)
    groups: dict[tuple[str, ...], StopGroup] = {}
    for stop in filter(is_stop, fires):
        lock = _lock_behind(stop, locks[stop.session])
        # One rule may stop calls for different things, such as two unknown names. A different amount is no new cause.
        detail = _quoted(lock) if lock else _AMOUNT.sub("", stop.reason)
        group = groups.setdefault((stop.session, _rule_of(stop), detail), StopGroup(lock))
        group.stops.setdefault(fire_key(stop), stop)
    return list(groups.values())


def _rule_of(stop: Fire) -> str:
    return stop.terms[0] if stop.terms else stop.card


def _lock_behind(stop: Fire, locks: Sequence[Fire]) -> Fire | None:
    """The lock whose words the stop quotes. If they were said twice, the last time that is known to be earlier."""
    quoted = [lock for lock in locks if _quoted(lock) and f'"{_quoted(lock)}"' in stop.reason]
    earlier = [lock for lock in quoted if lock.time and stop.time and lock.time < stop.time]
    if earlier:
        return earlier[-1]
    return next(iter(quoted), None)


def _quoted(fire: Fire) -> str:
    found = _QUOTED.search(fire.reason)
    return found[1] if found else ""
