"""Targets that are measured: amounts, hours and days."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from agentguard.guards.locks.match.evidence import Evidence, Match

_WEEK = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DAYS = frozenset({*_WEEK, "weekend"})
_DATE = re.compile(r"\b(\d{4}-\d\d-\d\d)")
_HOUR = re.compile(r"(?<![\d:+-])(\d\d?)(?::(\d\d)(?: ?([ap]m))?| ?([ap]m))", re.IGNORECASE)


@dataclass(frozen=True)
class AmountTarget:
    """Any amount above a limit."""

    limit: float

    def match(self, evidence: Evidence) -> Match:
        """Whether the call's amount is above it. A payment that gives no amount is doubtful."""
        if evidence.effect.amount is None:
            return Match.doubtful_if(evidence.does("spend"))
        return Match.clear_if(evidence.effect.amount > self.limit)


@dataclass(frozen=True)
class HourTarget:
    """Any time of day before an hour, or from that hour on."""

    hour: float
    after: bool

    def match(self, evidence: Evidence) -> Match:
        """Whether the first time in the call is on that side. A call that gives none is doubtful."""
        time = _HOUR.search(" ".join(evidence.effect.names))
        if not time:
            return Match.DOUBTFUL
        hour = int(time[1]) + int(time[2] or 0) / 60
        if half := time[3] or time[4]:
            hour = hour % 12 + (12 if half.lower() == "pm" else 0)
        return Match.clear_if((hour >= self.hour) == self.after)


@dataclass(frozen=True)
class DayTarget:
    """Some days of the week, or the weekend."""

    days: frozenset[str]

    def match(self, evidence: Evidence) -> Match:
        """Whether the call names such a day, or a date that falls on one. A call that gives none is doubtful."""
        days = set(DAYS & evidence.name_words)
        for written in _DATE.findall(" ".join(evidence.effect.names)):
            with suppress(ValueError):
                days.add(_WEEK[date.fromisoformat(written).weekday()])
        if not days:
            return Match.DOUBTFUL
        if days & {"saturday", "sunday"}:
            days.add("weekend")
        return Match.clear_if(days & self.days)
