"""How `agentguard bench` and the other commands that run a model show progress and results."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import typer

from agentguard.cli.common import print_json, print_table, say, warn
from agentguard.cli.sources import progress_bar

if TYPE_CHECKING:
    from agentguard.bench.experiment import Experiment
    from agentguard.bench.figures import Prices
    from agentguard.bench.ladder import Rung
    from agentguard.bench.replies import BenchReply
    from agentguard.bench.scoring import KeepRules, Score


@contextmanager
def batch_progress() -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function that shows progress, and takes a batch's name, its calls done and its calls in all.

    On a terminal each batch has a bar, which is gone afterwards. Elsewhere each tenth of a batch gets a line.
    """
    bar = None

    def show(batch: str, done: int, total: int) -> None:
        nonlocal bar
        if bar is None:
            bar = stack.enter_context(progress_bar())
        if bar is not None:
            bar(f"{batch} {done}/{total}", done, total)
        elif done == total or done % max(1, total // 10) == 0:
            print(f"{batch}: {done}/{total}", file=sys.stderr)
        if done == total:
            bar = None
            stack.close()

    with ExitStack() as stack:
        yield show


@contextmanager
def resumable() -> Iterator[None]:
    """If the model fails or the user interrupts inside the block, says that the run can be resumed."""
    from agentguard.models import ModelError

    hint = "The replies so far are kept, and the same command resumes the run."
    try:
        yield
    except ModelError as error:
        raise ModelError(f"{error}\n{hint}") from None
    except KeyboardInterrupt:
        warn(f"interrupted. {hint}")
        raise


def show_rung(rung: "Rung") -> None:
    """Prints what one batch of `--ladder` found."""
    say(f"{rung.name}: {rung.finding}")
    if rung.stop:
        say(f"Stopped: {rung.stop}.")


def report_run(
    experiment: "Experiment", rungs: "list[Rung]", replies: "list[BenchReply]", prices: "Prices | None", as_json: bool
) -> None:
    """Prints the result. Exits with 1 if the ladder stopped or a reply ended in an error."""
    from agentguard.bench import scoring

    about_run = {
        "run": str(experiment.run.path),
        "plan_hash": experiment.plan.hash,
        "dropped": experiment.dropped,
        "missing_mistakes": experiment.missing_mistakes,
        "rungs": [{"name": rung.name, "finding": rung.finding, "stop": rung.stop} for rung in rungs],
    }
    if not replies:
        if as_json:
            print_json(about_run | {"verdict": "drop", "decision": "unknown", "reason": rungs[-1].stop})
        else:
            say(f"Next: read the replies in {experiment.run.path}, then change the card, the model or the items.")
        raise typer.Exit(1)
    keep = experiment.design.keep
    show_score(scoring.score(replies, keep=keep, prices=prices), keep, about_run, as_json)
    errors = [reply.error for reply in replies if reply.error]
    if errors:
        warn(f"{len(errors)} replies ended in an error; the same command asks for them again. The first: {errors[0]}")
        raise typer.Exit(1)


def show_score(result: "Score", keep: "KeepRules", about_run: dict[str, Any], as_json: bool) -> None:
    """Prints the scores and what to do next. `about_run` is added to the JSON."""
    from agentguard.bench.report import arms_table, findings

    if as_json:
        print_json(result.as_json() | about_run)
        return
    print_table(*arms_table(result))
    say()
    for line in findings(result, keep):
        say(line)
    if result.decision == "accept":
        say("Next: to prove and install a change, use agentguard change propose, then change evaluate --bench.")
    elif result.verdict == "keep":
        say(f"Next: the gain is not proven. Run the bench on more items, such as --size {4 * len(result.scores)}.")
    elif result.scores:
        say("Next: read the replies, change the card or its trigger, and run the bench again.")
