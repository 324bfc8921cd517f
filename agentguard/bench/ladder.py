"""The ladder: small batches before the costly held-out run, each with a rule that stops a hopeless card early."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from agentguard.bench.arms import Arm
from agentguard.bench.experiment import HELD_OUT, Experiment
from agentguard.bench.figures import arm_figures, item_scores, scores_by_half
from agentguard.bench.items import Item, Level
from agentguard.bench.plan import LadderSettings
from agentguard.bench.replies import BenchReply
from agentguard.bench.tables import percent
from agentguard.models import ModelError

# In points. Even where the keep rules ask for no gain, a baseline of 100 has nothing to show.
_LEAST_ROOM = 0.1


class Rung(NamedTuple):
    """One finished batch of the ladder.

    Attributes:
        name: The batch's name.
        replies: Its replies.
        finding: What it showed, in a few words.
        stop: Why the ladder ends here, or None if it goes on.
    """

    name: str
    replies: list[BenchReply]
    finding: str
    stop: str | None = None


def climb(experiment: Experiment) -> Iterator[Rung]:
    """Runs a started experiment of two arms, and yields each rung as it ends.

    The last is the held-out run, unless a stop rule applied.
    """
    for rung in _all_rungs(experiment):
        yield rung
        if rung.stop:
            return


def _all_rungs(experiment: Experiment) -> Iterator[Rung]:
    """A rung runs only when it is asked for, so none runs after a stop."""
    settings = experiment.design.ladder or LadderSettings()
    level = experiment.design.level

    # A pilot that is too easy at level 1 is no reason to stop, since level 2 is still to be tried.
    items = experiment.draw("pilot", settings.pilot, level)
    pilot = _try_baseline(experiment, "pilot", items, level, needs_room=level == 2)
    yield pilot
    if level == 1 and _accuracy(pilot.replies) >= settings.ceiling:
        level = 2
        yield _try_baseline(experiment, "harder", experiment.draw("harder", settings.pilot, level), level)

    items = experiment.draw("baseline", settings.baseline, level)
    baseline = _try_baseline(experiment, "baseline", items, level)
    yield baseline
    yield _try_forced_card(experiment, items, baseline.replies, settings.passes)

    replies = experiment.held_out(level)
    yield Rung(HELD_OUT, replies, f"{len({reply.item for reply in replies})} fresh items of level {level}, paired")


def _try_baseline(
    experiment: Experiment, name: str, items: Sequence[Item], level: Level, *, needs_room: bool = True
) -> Rung:
    """Runs the baseline alone, to see that it follows the format and, with `needs_room`, that it can improve."""
    replies = _collect_without_errors(experiment, name, items, experiment.arms[0])
    figures, accuracy = arm_figures(replies), _accuracy(replies)
    stop = None
    if 2 * figures.non_answers > len(replies):
        stop = "most replies give no final answer that can be read, so the scores would mean little"
    elif needs_room and 100 - accuracy < max(experiment.design.keep.min_gain, _LEAST_ROOM):
        stop = "the baseline leaves no room for the gain that the keep rules ask for"
    measure = "right" if figures.bcc is None else "BCC"
    return Rung(name, replies, f"{measure} {accuracy} on {figures.items} items of level {level}", stop)


def _try_forced_card(
    experiment: Experiment, items: Sequence[Item], baseline_replies: Sequence[BenchReply], most_passes: int
) -> Rung:
    """The pre-flight: attaches the card to every item that the baseline failed, and to a few that it passed."""
    before = item_scores(baseline_replies)
    failures = [item for item in items if before[item.id] < 1]
    passes = [item for item in items if before[item.id] == 1][:most_passes]
    replies = _collect_without_errors(experiment, "pre-flight", failures + passes, experiment.arms[1].forced())
    after = item_scores(replies)
    fixed = sum(after[item.id] > before[item.id] for item in failures)
    broken = sum(after[item.id] < 1 for item in passes)
    finding = f"the forced card fixed {fixed} of {len(failures)} failures and broke {broken} of {len(passes)} passes"
    stop = None if fixed > broken else "the card fixes no more than it breaks"
    return Rung("pre-flight", replies, finding, stop)


def _collect_without_errors(experiment: Experiment, name: str, items: Sequence[Item], arm: Arm) -> list[BenchReply]:
    replies = experiment.collect(name, items, [arm])
    errors = [reply.error for reply in replies if reply.error]
    if errors:
        raise ModelError(f"a reply in the {name} ended in an error: {errors[0]}")
    return replies


def _accuracy(replies: Sequence[BenchReply]) -> float:
    """BCC, or the percentage of right answers where a cell is run alone."""
    return percent(fmean(fmean(half) for half in scores_by_half(replies) if half))
