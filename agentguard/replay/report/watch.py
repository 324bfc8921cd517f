"""Sets a week's replay against the live fire log and the rate at install."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from agentguard.events import from_iso, to_iso
from agentguard.fires import Fire, read_fires
from agentguard.replay.report.results import Result, figure
from agentguard.support.files import read_records
from agentguard.workspace import Workspace

DAY = 86_400
EARLIER_DAYS = 28  # The baseline, for a card that was switched on without an install.

Status = Literal["ok", "drift", "silent", "mismatch", "no_data", "off"]


@dataclass(frozen=True)
class Finding:
    card: str
    status: Status
    reason: str
    replayed: int
    live: int
    per_day: float
    baseline: float | None
    baseline_from: Literal["install", "earlier"] | None

    @property
    def healthy(self) -> bool:
        return self.status == "ok"

    @property
    def figures(self) -> str:
        when = "at install" if self.baseline_from == "install" else "in the weeks before"
        against = "" if self.baseline is None else f", against {figure(self.baseline)} {when}"
        return f"{self.replayed:,} replayed, {self.live:,} live; {figure(self.per_day)} a day{against}"


def differ(first: float, second: float) -> bool:
    """Whether two counts are a factor of two apart, and further than chance takes them about once in 100."""
    low, high = sorted((first, second))
    # The square root of a Poisson count has a standard deviation of about a half, whatever its mean.
    return high >= 2 * low and 2 * (math.sqrt(high + 0.375) - math.sqrt(low + 0.375)) > 2.6


def examine(result: Result, mode: str, start: float, end: float, at_install: float | None) -> Finding:
    """`result` must be a replay that reaches EARLIER_DAYS further back than `start`."""
    workspace, traffic = result.report.workspace, result.report.run
    replayed = _between(result.fires, start, end)
    live = _between(read_fires(workspace, result.name), start, end)
    days = (end - max(start, min(traffic.first or start, end - DAY))) / DAY
    baseline = at_install if at_install is not None else _earlier_rate(result, start)
    source: Literal["install", "earlier"] | None = None
    if baseline is not None:
        source = "earlier" if at_install is None else "install"

    # The log cannot hold what happened before the card was last switched on.
    since = max(start, _running_since(workspace, result.name, end))
    expected, logged = len(_between(replayed, since, end)), len(_between(live, since, end))
    rate = len(replayed) / days
    status: Status = "ok"
    reason = ""
    if mode == "off":
        status, reason = "off", "It is switched off."
    elif traffic.last is None or traffic.last < start:
        status, reason = "no_data", "The archives have no dated message in this period."
    elif expected and not logged:
        status, reason = "silent", "Replay finds fires, and the live log has none. Is the agent using this workspace?"
    elif baseline is not None and differ(len(replayed), baseline * days):
        status, reason = "drift", f"It fires {'more' if rate > baseline else 'less'} than it did."
        if not (replayed or live):
            status, reason = "silent", "It has stopped firing. Has the traffic or its format changed?"
    elif differ(expected, logged):
        status, reason = "mismatch", "Replay and the live log disagree. Was the card edited, or is an archive missing?"
    return Finding(result.name, status, reason, len(replayed), len(live), rate, baseline, source)


def _between(fires: Iterable[Fire], start: float, end: float) -> list[Fire]:
    low, high = to_iso(start), to_iso(end)
    return [fire for fire in fires if fire.time and low <= fire.time < high]


def _earlier_rate(result: Result, start: float) -> float | None:
    first = result.report.run.first
    if first is None or start - first < 7 * DAY:
        return None
    return len(_between(result.fires, first - 1, start)) * DAY / (start - first)


def _running_since(workspace: Workspace, card: str, end: float) -> float:
    changes = read_records(workspace.state / "history" / "modes.jsonl")
    starts = (change for change in changes if change.get("card") == card and change.get("was") in ("off", None))
    return max((time for change in starts if (time := from_iso(change["time"])) < end), default=0)
