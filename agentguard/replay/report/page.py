"""The replay report as one HTML page."""

import filecmp
import math
import os
from collections import Counter
from datetime import timedelta
from typing import Any, NamedTuple

from agentguard.fires import Fire
from agentguard.pages import render
from agentguard.privacy import mask
from agentguard.replay.report.backtest import SAMPLE, Report
from agentguard.replay.report.excerpts import Pieces
from agentguard.replay.report.results import Result, count, figure, fire_key

EXAMPLES = 150  # For each card, and for each side of a comparison.
_BARS = 120


class Bar(NamedTuple):
    title: str
    people: float  # Fires a day on anything but machinery.
    machine: float


class Example(NamedTuple):
    fire: Fire
    pieces: Pieces
    cards: list[str]
    tags: list[str]
    label: str


def report_page(report: Report) -> str:
    charts = [_bars(result) for result in report.results]
    peaks = [max((bar.people + bar.machine for bar in bars), default=0) for bars in charts]
    return render(
        "report.html",
        report=report,
        # Two charts that are compared share a scale.
        charts=[
            (bars, _round_up(max(peaks) if report.comparison else peak))
            for bars, peak in zip(charts, peaks, strict=True)
        ],
        step=_step(report),
        examples=_examples(report),
        limit=EXAMPLES,
        made_up=any(_is_sample(source) for source in report.sources),
        count=count,
        figure=figure,
        mask=mask,
        number="{:,}".format,
    )


def _step(report: Report) -> int:
    """Days in one bar."""
    return math.ceil((report.days or 1) / _BARS)


def _bars(result: Result) -> list[Bar]:
    report, step = result.report, _step(result.report)
    if not report.period or not report.days:
        return []
    machine = Counter(fire.time[:10] for fire in result.fires if fire.time and fire.author == "machine")
    bars = []
    for start in range(0, report.days, step):
        days = [str(report.period[0] + timedelta(day)) for day in range(start, min(start + step, report.days))]
        fires, on_machinery = sum(result.by_day[day] for day in days), sum(machine[day] for day in days)
        when = days[0] if len(days) == 1 else f"{days[0]} to {days[-1]}"
        title = f"{when}: {count(fires, 'fire')}, {on_machinery:,} on machinery"
        bars.append(Bar(title, (fires - on_machinery) / len(days), on_machinery / len(days)))
    return bars


def _round_up(peak: float) -> float:
    """A top for the axis that halves neatly."""
    unit = 10.0 ** math.floor(math.log10(peak or 1))
    return next(unit * multiple for multiple in (2, 4, 6, 8, 10) if unit * multiple >= peak)


def _examples(report: Report) -> list[Example]:
    chosen: dict[Any, tuple[Result, Fire]] = {}
    comparison = report.comparison
    groups = [(result, result.fires) for result in reversed(report.results)]
    if comparison:
        groups += [(change.result, change.fires) for change in (comparison.gained, comparison.lost)]
    for result, fires in groups:
        for fire in result.examples(EXAMPLES, fires):
            chosen.setdefault(fire_key(fire) if comparison else (result.name, fire.id), (result, fire))
    examples = []
    for result, fire in chosen.values():
        key = fire_key(fire)
        fired = [each for each in report.results if each is result or (comparison and key in each.keys)]
        tags = [fire.author, *(f"card{report.results.index(each)}" for each in fired)]
        if comparison:
            tags.append("kept" if len(fired) == 2 else "gained" if result is comparison.after else "lost")
        label = result.labels[key].label if key in result.labels else ""
        examples.append(Example(fire, result.excerpt(fire, 500), [each.name for each in fired], tags, label))
    return sorted(examples, key=lambda example: (example.fire.author == "machine", example.fire.time or ""))


def _is_sample(source: str) -> bool:
    return os.path.basename(source) == SAMPLE.name and os.path.isfile(source) and filecmp.cmp(source, SAMPLE)
