"""Small steps before the costly one, each with a rule that stops a hopeless card early."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Literal, NamedTuple

from agentguard.bench.arms import Arm
from agentguard.bench.experiment import HELD_OUT, Experiment
from agentguard.bench.items import Item
from agentguard.bench.plan import Rungs
from agentguard.bench.replies import Answer
from agentguard.bench.scoring import figures, item_scores
from agentguard.bench.tables import percent
from agentguard.models import ModelError


class Rung(NamedTuple):
    name: str
    answers: list[Answer]
    finding: str
    stop: str | None = None  # Why the ladder ends here.


def climb(experiment: Experiment) -> Iterator[Rung]:
    """Yields each rung as it ends. The last is the held-out run, unless a stop rule applied."""
    for rung in _rungs(experiment, experiment.design.ladder or Rungs()):
        yield rung
        if rung.stop:
            return


def _rungs(experiment: Experiment, rungs: Rungs) -> Iterator[Rung]:
    baseline, carded = experiment.arms
    level: Literal[1, 2] = experiment.design.level

    def ask(name: str, items: Sequence[Item], arm: Arm) -> list[Answer]:
        answers = experiment.collect(name, items, [arm])
        if error := next((each.error for each in answers if each.error), None):
            raise ModelError(f"a reply in the {name} ended in an error: {error}")
        return answers

    def judge(name: str, answers: list[Answer], *, needs_room: bool = True) -> Rung:
        found, stop = figures(answers), None
        if 2 * found["non_answers"] > len(answers):
            stop = "most replies give no final answer, so the scores would measure the format"
        elif needs_room and 100 - _level_of(answers) < max(experiment.design.keep.min_gain, 0.1):
            stop = "the baseline leaves no room for the gain that the keep rules ask for"
        measure = "right" if found["bcc"] is None else "BCC"
        return Rung(name, answers, f"{measure} {_level_of(answers)} on {found['items']} items of level {level}", stop)

    pilot = ask("pilot", experiment.draw("pilot", rungs.pilot, level), baseline)
    yield judge("pilot", pilot, needs_room=level == 2)
    if level == 1 and _level_of(pilot) >= rungs.ceiling:
        level = 2
        yield judge("harder", ask("harder", experiment.draw("harder", rungs.pilot, level), baseline))

    items = experiment.draw("baseline", rungs.baseline, level)
    answers = ask("baseline", items, baseline)
    yield judge("baseline", answers)

    before = item_scores(answers)
    failures = [item for item in items if before[item.id] < 1]
    passes = [item for item in items if before[item.id] == 1][: rungs.passes]
    answers = ask("pre-flight", failures + passes, carded.forced())
    after = item_scores(answers)
    fixed, broken = sum(after[x.id] > before[x.id] for x in failures), sum(after[x.id] < 1 for x in passes)
    finding = f"the forced card fixed {fixed} of {len(failures)} failures and broke {broken} of {len(passes)} passes"
    yield Rung("pre-flight", answers, finding, None if fixed > broken else "the card fixes no more than it breaks")

    answers = experiment.held_out(level)
    yield Rung(HELD_OUT, answers, f"{len({each.item for each in answers})} fresh items of level {level}, paired")


def _level_of(answers: Sequence[Answer]) -> float:
    """BCC, or the share of right answers where a cell is run alone."""
    halves = [item_scores(each for each in answers if each.cell[0] == half) for half in "WC"]
    return percent(fmean(fmean(half.values()) for half in halves if half))
