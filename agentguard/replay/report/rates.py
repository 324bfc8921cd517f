"""How often a card fired: by day, author and action, and as a rate."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

from agentguard.events import AUTHORS
from agentguard.replay import Outcome, Result
from agentguard.replay.report.wording import format_rate


class DateRange(NamedTuple):
    """Calendar days in UTC, from the first to the last."""

    first: date
    last: date

    @property
    def days(self) -> int:
        """The number of days, with both ends included."""
        return (self.last - self.first).days + 1


def replayed_period(result: Result) -> DateRange | None:
    """From the day of a replay's first message to that of its last. None if no message has a timestamp."""
    if not result.by_day:
        return None
    return DateRange(date.fromisoformat(min(result.by_day)), date.fromisoformat(max(result.by_day)))


def message_count(result: Result) -> int:
    """How many messages a replay read, by any author."""
    return sum(result.messages.values())


@dataclass(frozen=True, eq=False)
class FireRates:
    """Counts and rates of one outcome's fires. Each is worked out when it is first read.

    As a string it is the headline rate, as in "16.3 a day", or per 1,000 messages if there are no timestamps.
    """

    result: Result
    outcome: Outcome

    @cached_property
    def by_day(self) -> Counter[str]:
        """Fires on each UTC date, written YYYY-MM-DD. Those with no timestamp are left out."""
        return Counter(fire.time[:10] for fire in self.outcome.fires if fire.time)

    @cached_property
    def by_author(self) -> dict[str, int]:
        """Fires on each author's events, zeros included."""
        return dict[str, int].fromkeys(AUTHORS, 0) | Counter(fire.author for fire in self.outcome.fires)

    @cached_property
    def by_action(self) -> dict[str, int]:
        """Fires with each action, the commonest first."""
        return dict(Counter(fire.action for fire in self.outcome.fires).most_common())

    @cached_property
    def by_terms(self) -> Counter[tuple[str, ...]]:
        """Fires with each combination of terms."""
        return Counter(fire.terms for fire in self.outcome.fires)

    @cached_property
    def per_day(self) -> float | None:
        """Fires that have a timestamp, over the days of the replayed period. None with no timestamps."""
        period = replayed_period(self.result)
        return self.by_day.total() / period.days if period else None

    @property
    def per_1000(self) -> float | None:
        """Fires for every 1,000 messages. None if there was no message."""
        messages = message_count(self.result)
        return 1000 * len(self.outcome.fires) / messages if messages else None

    def __str__(self) -> str:
        if self.per_day is None:
            return f"{self.per_1000 or 0:,.1f} per 1,000 messages"
        return f"{format_rate(self.per_day)} a day"
