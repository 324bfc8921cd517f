"""A backtest as one HTML page. This prepares the charts and the examples, and pages/report.html lays them out."""

import filecmp
import math
import os
from collections import Counter
from datetime import timedelta
from typing import NamedTuple

from agentguard.fires import Fire
from agentguard.pages import render
from agentguard.privacy import mask
from agentguard.replay.excerpts import Excerpt
from agentguard.replay.labels.stop_context import read_contexts
from agentguard.replay.labels.stops import is_stop
from agentguard.replay.labels.store import fire_key
from agentguard.replay.report.backtest import SAMPLE, Backtest
from agentguard.replay.report.card import CardReport
from agentguard.replay.report.comparison import CardComparison
from agentguard.replay.report.rates import DateRange
from agentguard.replay.report.wording import format_rate, own_reason, plural
from agentguard.support.printable import printable

_MAX_EXAMPLES = 150  # For each card, and for each side of a comparison.
_EXAMPLE_CHARS = 500
_CALL_CHARS = 600
_MAX_REPEATS = 10
_MAX_BARS = 120


class _ChartBar(NamedTuple):
    """One day or several. The heights are in fires a day."""

    title: str
    on_machinery: float
    on_others: float


class _Chart(NamedTuple):
    bars: list[_ChartBar]
    axis_top: float
    days_per_bar: int


class _PageExample(NamedTuple):
    fire: Fire
    excerpt: Excerpt
    label: str
    badge: str  # The card's name, or in a comparison "kept", "gained" or "lost".
    tags: list[str]  # What the page's filter buttons match.


def report_page(backtest: Backtest) -> str:
    """The HTML of a page that needs no other file. Raises InputError if the policy file is faulty."""
    page = render(
        "report.html",
        backtest=backtest,
        charts=_charts(backtest),
        examples=_examples(backtest),
        stops={
            report: read_contexts(backtest.archives, report.stop_examples(_MAX_EXAMPLES)) for report in backtest.reports
        },
        advice=_advice,
        own_reason=own_reason,
        call_chars=_CALL_CHARS,
        max_repeats=_MAX_REPEATS,
        max_examples=_MAX_EXAMPLES,
        is_sample=any(_is_sample(path) for path in backtest.archives.paths),
        plural=plural,
        format_rate=format_rate,
        mask=mask,
        number="{:,}".format,
    )
    return printable(page.replace("\r\n", "\n"))


def _advice(report: CardReport) -> str:
    """What the policy check of a card that stops calls means for someone deciding whether to turn it on."""
    if report.gate.verdict == "pass":
        return "It is fit to turn on."
    if report.gate.verdict == "fail":
        return "Do not turn it on as it is."
    if not report.stop_groups:
        return "It would not have got in the way here, and nothing here shows that it helps."
    unlabelled = sum(key not in report.labels for key in report.to_sample)
    if unlabelled:
        return f"{plural(unlabelled, 'stop')} to judge. If you would have wanted most of them, turn it on."
    return "Every stop is labelled, and that is too little to be sure. Keep it in shadow for more."


def _charts(backtest: Backtest) -> dict[CardReport, _Chart]:
    """A chart of fires per day for each card, or none if there are no timestamps."""
    if not backtest.period:
        return {}
    days_per_bar = math.ceil(backtest.period.days / _MAX_BARS)
    bars = {report: _bars(report, backtest.period, days_per_bar) for report in backtest.reports}
    peaks = {report: max(bar.on_others + bar.on_machinery for bar in bars[report]) for report in bars}
    if backtest.comparison:  # Two charts that are compared share a scale.
        peaks = dict.fromkeys(peaks, max(peaks.values()))
    return {report: _Chart(bars[report], _axis_top(peaks[report]), days_per_bar) for report in bars}


def _bars(report: CardReport, period: DateRange, days_per_bar: int) -> list[_ChartBar]:
    machinery_by_day = Counter(
        fire.time[:10] for fire in report.outcome.fires if fire.time and fire.author == "machine"
    )
    all_days = [str(period.first + timedelta(offset)) for offset in range(period.days)]
    bars = []
    for start in range(0, period.days, days_per_bar):
        days = all_days[start : start + days_per_bar]
        fires = sum(report.rates.by_day[day] for day in days)
        on_machinery = sum(machinery_by_day[day] for day in days)
        when = days[0] if len(days) == 1 else f"{days[0]} to {days[-1]}"
        title = f"{when}: {plural(fires, 'fire')}, {on_machinery:,} on machine text"
        bars.append(_ChartBar(title, on_machinery / len(days), (fires - on_machinery) / len(days)))
    return bars


def _axis_top(peak: float) -> float:
    """A round number, at least `peak`, that halves neatly."""
    unit = 10.0 ** math.floor(math.log10(peak or 1))
    return next(unit * multiple for multiple in (2, 4, 6, 8, 10) if unit * multiple >= peak)


def _examples(backtest: Backtest) -> list[_PageExample]:
    """The examples by time, with those on machinery last."""
    comparison = backtest.comparison
    examples = _compared_examples(comparison) if comparison else _separate_examples(backtest.reports)
    return sorted(examples, key=lambda example: (example.fire.author == "machine", example.fire.time or ""))


def _separate_examples(reports: list[CardReport]) -> list[_PageExample]:
    """Each card's own examples. A card that was named twice has them once."""
    examples = {}
    for index, report in reversed(list(enumerate(reports))):
        # Stops have a section of their own.
        for fire in report.examples([fire for fire in report.outcome.fires if not is_stop(fire)], _MAX_EXAMPLES):
            if (report.name, fire.id) not in examples:
                examples[report.name, fire.id] = _example(report, fire, report.name, [f"card{index}"])
    return list(examples.values())


def _compared_examples(comparison: CardComparison) -> list[_PageExample]:
    """Examples of both cards' fires and of what was gained and lost, with each message or call shown once."""
    before, after = comparison.before, comparison.after
    old, new = before.compared_fires, after.compared_fires
    groups = [
        (after, after.examples(list(new.values()), _MAX_EXAMPLES)),
        (before, before.examples(list(old.values()), _MAX_EXAMPLES)),
        (after, comparison.gained.examples(_MAX_EXAMPLES)),
        (before, comparison.lost.examples(_MAX_EXAMPLES)),
    ]
    examples = {}
    for report, fires in groups:
        for fire in fires:
            key = fire_key(fire)
            if key in examples:
                continue
            if key not in old:
                examples[key] = _example(report, fire, "gained", ["card1", "gained"])
            elif key not in new:
                examples[key] = _example(report, fire, "lost", ["card0", "lost"])
            else:
                examples[key] = _example(report, fire, "kept", ["card0", "card1", "kept"])
    return list(examples.values())


def _example(report: CardReport, fire: Fire, badge: str, tags: list[str]) -> _PageExample:
    excerpt = report.excerpt(fire, _EXAMPLE_CHARS)
    return _PageExample(fire, excerpt, report.label_of(fire), badge, [fire.author, *tags])


def _is_sample(path: str) -> bool:
    return os.path.basename(path) == SAMPLE.name and os.path.isfile(path) and filecmp.cmp(path, SAMPLE)
