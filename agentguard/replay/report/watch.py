"""Checks a live card: sets a replay of recent days against its fire log, and against the rate that it used to have."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from agentguard.config.switches import mode_changes
from agentguard.events import from_iso, to_iso
from agentguard.fires import Fire, read_fires
from agentguard.replay.report.card import CardReport
from agentguard.replay.report.wording import format_rate
from agentguard.workspace import Workspace

DAY = 86_400
# For a card that was switched on without an install, the baseline is its rate over this many earlier days,
BASELINE_DAYS = 28
# provided that the archives hold this many of them.
_MIN_BASELINE_DAYS = 7

HealthStatus: TypeAlias = Literal["ok", "drift", "silent", "mismatch", "no_data", "off"]
BaselineSource: TypeAlias = Literal["install", "earlier"]


@dataclass(frozen=True)
class CardHealth:
    """What `watch` found for one card. The fields are the keys of its entry in `watch --json`.

    Attributes:
        card: The card's name.
        status: "ok", or what is wrong. docs/tuning.md defines each value.
        reason: What is wrong, in a sentence. Empty if nothing is.
        replayed: The number of fires that replay finds in the period.
        live: The number in the live log.
        per_day: The replayed rate.
        baseline: The rate to expect, if one is known.
        baseline_from: Whether that was measured at the install, or over the weeks before the period.
        installed: When the card was installed, if that was after the period began. Earlier days are not judged.
    """

    card: str
    status: HealthStatus
    reason: str
    replayed: int
    live: int
    per_day: float
    baseline: float | None
    baseline_from: BaselineSource | None
    installed: str | None

    @property
    def healthy(self) -> bool:
        """Whether nothing is wrong."""
        return self.status == "ok"

    @property
    def summary(self) -> str:
        """The counts and the rates, in one line."""
        line = f"{self.replayed:,} replayed, {self.live:,} live; {format_rate(self.per_day)} a day"
        if self.baseline is not None:
            when = "at install" if self.baseline_from == "install" else "in the weeks before"
            line += f", against {format_rate(self.baseline)} {when}"
        if self.installed:
            line += f"; judged from its install on {self.installed[:10]}"
        return line


class _Baseline(NamedTuple):
    per_day: float | None
    source: BaselineSource | None


class _FireCounts(NamedTuple):
    replayed: int
    live: int


def counts_differ(first: float, second: float) -> bool:
    """Whether two counts are a factor of two apart, and further than chance takes them about once in 100."""
    low, high = sorted((first, second))
    # The square root of a Poisson count has a standard deviation of about a half, whatever its mean.
    return high >= 2 * low and 2 * (math.sqrt(high + 0.375) - math.sqrt(low + 0.375)) > 2.6


def check_health(
    report: CardReport, mode: str, start: float, end: float, at_install: float | None, installed_at: float | None
) -> CardHealth:
    """Says whether a card fired live as it should have between two times.

    Args:
        report: From a replay that ends at `end` and reaches `BASELINE_DAYS` further back than `start`.
        mode: The card's present mode.
        start: The start of the period, in epoch seconds.
        end: Its end.
        at_install: The fires a day that were measured when the card was installed, if it was.
        installed_at: When that was. The replay is of the present version, which did not run before then.
    """
    workspace, result = report.archives.workspace, report.result
    replayed = _between(report.outcome.fires, start, end)
    live = _between(read_fires(workspace, report.name), start, end)
    baseline = _baseline(report, start, at_install)
    # Archives that begin within the period cover less of it, but count for at least a day.
    covered_from = max(start, min(result.first or start, end - DAY))
    days = (end - covered_from) / DAY

    status: HealthStatus
    if mode == "off":
        status, reason = "off", "It is switched off."
    elif result.last is None or result.last < start:
        status, reason = "no_data", "The archives have no dated message in this period."
    else:
        judged_from = min(max(covered_from, installed_at or 0), end)
        judged = _FireCounts(len(_between(replayed, judged_from, end)), len(_between(live, judged_from, end)))
        # The log cannot hold what happened before the card was last switched on.
        switched_on = max(start, installed_at or 0, _last_switched_on(workspace, report.name, end))
        while_on = _FireCounts(len(_between(replayed, switched_on, end)), len(_between(live, switched_on, end)))
        expected = None if baseline.per_day is None else baseline.per_day * (end - judged_from) / DAY
        status, reason = _diagnose(judged, while_on, expected)
    installed = to_iso(installed_at) if installed_at and installed_at > start else None
    return CardHealth(report.name, status, reason, len(replayed), len(live), len(replayed) / days, *baseline, installed)


def _diagnose(in_period: _FireCounts, while_on: _FireCounts, expected: float | None) -> tuple[HealthStatus, str]:
    """The status and its reason. `expected` is the number of fires that the baseline predicts for the period."""
    if while_on.replayed and not while_on.live:
        return "silent", "Replay finds fires, and the live log has none. Is the agent using this workspace?"
    if expected is not None and counts_differ(in_period.replayed, expected):
        if not (in_period.replayed or in_period.live):
            return "silent", "It has stopped firing. Has the traffic or its format changed?"
        direction = "more" if in_period.replayed > expected else "less"
        return "drift", f"It fires {direction} than it did."
    if counts_differ(while_on.replayed, while_on.live):
        return "mismatch", "Replay and the live log disagree. Was the card edited, or is an archive missing?"
    return "ok", ""


def _between(fires: Iterable[Fire], start: float, end: float) -> list[Fire]:
    low, high = to_iso(start), to_iso(end)
    return [fire for fire in fires if fire.time and low <= fire.time < high]


def _baseline(report: CardReport, start: float, at_install: float | None) -> _Baseline:
    if at_install is not None:
        return _Baseline(at_install, "install")
    first = report.result.first
    if first is None or start - first < _MIN_BASELINE_DAYS * DAY:
        return _Baseline(None, None)
    earlier_fires = _between(report.outcome.fires, first - 1, start)
    return _Baseline(len(earlier_fires) * DAY / (start - first), "earlier")


def _last_switched_on(workspace: Workspace, card: str, before: float) -> float:
    """When the card last went from off to on or shadow, in epoch seconds. 0 if that was never recorded."""
    times = [
        from_iso(switch["time"])
        for switch in mode_changes(workspace)
        if switch.get("card") == card and switch.get("was") in ("off", None)
    ]
    return max((time for time in times if time < before), default=0)
