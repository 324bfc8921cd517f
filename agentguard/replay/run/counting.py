"""Counts the messages that a replay reads."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from agentguard.archives.formats.native_lines import Skimmed
from agentguard.events import AUTHORS, Author
from agentguard.messages import Record

NO_DAY = -1
DAY_SECONDS = 86_400


@dataclass
class Counts:
    """The counts of one task, or of several added up.

    Attributes:
        messages: The messages in the period, by day since 1970 and author. Those without a time are on `NO_DAY`.
        calls: Their tool calls.
        sessions: The ids of their sessions.
        sessions_without_ids: Further sessions, which an index has counted.
        found: Those of the job's `look_for` that are among them.
        first: The earliest of their times.
        last: The latest.
        duplicates: The messages that were left out because they had come before.
        outside_period: The messages that were left out because of the period.
        untimed_outside_period: Those of them that have no time.
    """

    messages: Counter[tuple[int, str]] = field(default_factory=Counter)
    calls: int = 0
    sessions: set[str] = field(default_factory=set)
    sessions_without_ids: int = 0
    found: set[tuple[str, str]] = field(default_factory=set)
    first: float | None = None
    last: float | None = None
    duplicates: int = 0
    outside_period: int = 0
    untimed_outside_period: int = 0

    def count(self, batch: list[Record], authors: list[Author], look_for: frozenset[tuple[str, str]]) -> None:
        """Counts some messages, given each one's author. This sees every message, so it works on whole lists."""
        if isinstance(batch, Skimmed):
            self._count_skimmed(batch, authors)
        else:
            self._count_by_day([record.time for record in batch], authors)
        self.sessions.update([record.session for record in batch])
        self.calls += sum([len(record.tool_calls) for record in batch if record.tool_calls])
        if look_for:
            self.found |= look_for.intersection([(record.session, record.id) for record in batch])

    def add(self, other: "Counts") -> None:
        """Adds another task's counts to these."""
        self.messages.update(other.messages)
        self.calls += other.calls
        self.sessions |= other.sessions
        self.found |= other.found
        self.cover_times([time for time in (other.first, other.last) if time is not None])
        self.duplicates += other.duplicates
        self.outside_period += other.outside_period
        self.untimed_outside_period += other.untimed_outside_period

    def cover_times(self, times: list[float]) -> None:
        """Moves `first` and `last` out far enough to include these times."""
        if self.first is not None and self.last is not None:
            times = [self.first, self.last, *times]
        if times:
            self.first, self.last = min(times), max(times)

    def _count_skimmed(self, batch: Skimmed, authors: list[Author]) -> None:
        """Most batches lie within one day, and then no message's own time need be worked out."""
        day = int(batch.first // DAY_SECONDS)
        if day != batch.last // DAY_SECONDS:
            self._count_by_day(batch.times(), authors)
            return
        self.cover_times([batch.first, batch.last])
        for author in AUTHORS:
            self.messages[day, author] += authors.count(author)

    def _count_by_day(self, times: Sequence[float | None], authors: list[Author]) -> None:
        self.cover_times([time for time in times if time is not None])
        days = [NO_DAY if time is None else int(time // DAY_SECONDS) for time in times]
        self.messages.update(zip(days, authors, strict=True))
