"""The stretch of time that a replay reports on."""

from typing import NamedTuple


class Period(NamedTuple):
    """From `since` up to but not including `until`, in epoch seconds. None leaves that end open."""

    since: float | None = None
    until: float | None = None

    @property
    def is_all_time(self) -> bool:
        """Whether both ends are open."""
        return self.since is None and self.until is None

    def covers(self, time: float | None) -> bool:
        """Whether a message of this time is in the period. One without a time is only in all time."""
        if time is None:
            return self.is_all_time
        return (self.since is None or time >= self.since) and (self.until is None or time < self.until)
