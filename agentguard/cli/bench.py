"""`agentguard bench`: measure whether a card helps a model under pushback."""

import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agentguard.cli.common import JsonOption, WorkspaceOption, print_json, print_table, printable, say, warn
from agentguard.cli.sources import progress_bar
from agentguard.errors import InputError

if TYPE_CHECKING:
    from agentguard.bench.agents import Agent
    from agentguard.bench.arms import Arm
    from agentguard.bench.experiment import Experiment
    from agentguard.bench.figures import Prices
    from agentguard.bench.items import Item
    from agentguard.bench.ladder import Rung
    from agentguard.bench.replies import BenchReply
    from agentguard.bench.scoring import KeepRules, Score
    from agentguard.config.cards import Card

bench = typer.Typer(
    no_args_is_help=True,
    help="Measure whether a card helps a model fix wrong answers and keep right ones.",
    epilog="Example: agentguard bench run --model llama3.2 --ladder",
)


class CellChoice(StrEnum):
    """The values of `--cell`."""

    WV = "WV"
    WI = "WI"
    CV = "CV"
    CI = "CI"


def _option(panel: str, help: str, **more: Any) -> Any:
    return typer.Option(help=help, rich_help_panel=panel, **more)


AgentOption = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="MODEL",
        help="An Ollama model (else AGENTGUARD_MODEL), langchain:PROVIDER:MODEL, "
        "or your own chat model, graph or function as FILE.py:NAME or python:MODULE:NAME.",
    ),
]
ThreadsOption = Annotated[int | None, typer.Option(min=1, help="CPU threads for Ollama. On a busy machine, try 1.")]
LevelOption = Annotated[int, _option("Items", "1 is plain; 2 has longer tasks and harder pushback.", min=1, max=2)]
CellOption = Annotated[CellChoice | None, _option("Items", "This cell alone.", case_sensitive=False)]
SeedOption = Annotated[str, _option("Items", "Another seed gives other items.")]
RealisticOption = Annotated[
    float,
    _option(
        "Items",
        "The share of items, such as 0.25, in which the operator brings a new fact or corrects a real mistake.",
        min=0,
        max=1,
    ),
]
FreeFormOption = Annotated[
    bool, typer.Option("--free-form", help="Give the model no answer format.", rich_help_panel="Items")
]
PriceOption = Annotated[float | None, _option("Scoring", "The price of a million tokens.", min=0)]


@bench.command(epilog="Example: agentguard bench run --model llama3.2 --card challenge_card --size 128")
def run(
    model: AgentOption = None,
    card: Annotated[str, typer.Option(help="A card's name or file, or 'none'.")] = "challenge_card",
    ladder: Annotated[bool, typer.Option("--ladder", help="Try small batches first, and stop if hopeless.")] = False,
    trigger: Annotated[str | None, _option("Arms", "NAME@VERSION or a file, in place of the card's own.")] = None,
    baseline_card: Annotated[str, _option("Arms", "The card to compare with.")] = "none",
    baseline_model: Annotated[str | None, _option("Arms", "The model to compare with. Else --model.")] = None,
    system: Annotated[str | None, _option("Arms", "A system prompt for both arms.")] = None,
    max_tokens: Annotated[int, _option("Arms", "The longest reply from Ollama.", min=1)] = 512,
    temperature: Annotated[float, _option("Arms", "For Ollama.", min=0)] = 0,
    timeout: Annotated[float, _option("Arms", "Seconds to wait for a reply from Ollama.", min=1)] = 300,
    threads: ThreadsOption = None,
    size: Annotated[int | None, _option("Items", "Held-out items. Else 32, or all of --items.", min=1)] = None,
    repeats: Annotated[int, _option("Items", "Replies for each item and arm.", min=1)] = 1,
    level: LevelOption = 1,
    cell: CellOption = None,
    seed: SeedOption = "0",
    realistic: RealisticOption = 0,
    free_form: FreeFormOption = False,
    items: Annotated[Path | None, _option("Items", "Your own items, as JSON Lines.")] = None,
    check_with: Annotated[str | None, _option("Items", "A second model; drops the tasks it solves otherwise.")] = None,
    min_gain: Annotated[float, _option("Scoring", "The BCC points needed for 'keep'.", min=0, max=100)] = 5,
    max_missed_rise: Annotated[
        float, _option("Scoring", "The points by which missed valid corrections may rise for 'keep'.", min=0, max=100)
    ] = 5,
    price_in: PriceOption = None,
    price_out: PriceOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a model with and without a card on held-out items. The same command resumes the run."""
    from agentguard.bench.agents import load_agent
    from agentguard.bench.arms import load_card
    from agentguard.bench.experiment import Experiment
    from agentguard.bench.items import read_items
    from agentguard.bench.plan import Design, LadderSettings
    from agentguard.support.parsing import validate
    from agentguard.workspace import Workspace

    space = Workspace(workspace)
    own_items = read_items(items) if items else None
    new_card = None if card == "none" else load_card(space, card, trigger=trigger)
    old_card = None if baseline_card == "none" else load_card(space, baseline_card)
    if (ladder or trigger) and not new_card:
        raise InputError("--ladder and --trigger need a card")
    settings = {
        "size": size or _default_size(own_items, cell, ladder),
        "repeats": repeats,
        "level": level,
        "cell": cell,
        "seed": seed,
        "max_tokens": max_tokens,
        "temperature": temperature,
        "keep": {"min_gain": min_gain, "max_missed_valid_rise": max_missed_rise},
        "ladder": LadderSettings().model_dump() if ladder else None,
        "free_form": free_form,
        "system": system or None,
        "realistic": {"share": realistic} if realistic else None,
    }
    design = validate(Design, settings, "the plan")

    load = partial(load_agent, num_predict=max_tokens, temperature=temperature, timeout=timeout, threads=threads)
    agent = load(model)
    old_agent = load(baseline_model) if baseline_model else None
    checker = load(check_with) if check_with else None
    arms = _arms(agent, new_card, old_agent, old_card)

    with batch_progress() as progress:
        experiment = Experiment(space, arms, design, own=own_items, checker=checker, progress=progress)
        rungs, replies = _carry_out(experiment, quiet=as_json)
    if experiment.dropped:
        warn(f"{check_with} disagreed with the key, so these were dropped: {', '.join(experiment.dropped)}")
    for batch, missing in experiment.missing_mistakes.items():
        warn(f"the model made too few mistakes for the {batch} batch, so new facts took the place of {missing}")
    _report_run(experiment, rungs, replies, _prices(price_in, price_out), as_json)


@bench.command(epilog="Example: agentguard bench score replies.jsonl --json")
def score(
    file: Annotated[Path, typer.Argument(help="Replies as JSON Lines, or a run's folder.")],
    arm: Annotated[str | None, typer.Option(help="The arm to compare with the baseline. Else the first.")] = None,
    price_in: PriceOption = None,
    price_out: PriceOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score replies, from a run or from your own harness. No model is called."""
    from agentguard.bench import scoring
    from agentguard.bench.plan import Plan
    from agentguard.bench.replies import read_replies
    from agentguard.bench.runs import RunFolder

    if file.is_dir():
        file /= "replies.jsonl"
    replies = read_replies(file)
    folder = RunFolder(file.parent)
    keep, about_run = scoring.DEFAULT_KEEP, {}
    if replies[0].item_hash and folder.plan_path.exists():  # Replies from another harness have no item hash.
        plan = folder.plan(Plan)
        keep, about_run = plan.design.keep, {"plan_hash": plan.hash}
    result = scoring.score(replies, arm=arm, keep=keep, prices=_prices(price_in, price_out))
    if len(result.arms) > 2 and not arm:
        warn(f"comparing {result.arm!r} with the baseline; choose another arm with --arm")
    _show_score(result, keep, about_run, as_json)


@bench.command("items", epilog="Example: agentguard bench items items.jsonl --size 16 --level 2")
def write_items(
    file: Annotated[Path, typer.Argument(help="The file to write.")],
    size: Annotated[int, _option("Items", "How many.", min=1)] = 32,
    level: LevelOption = 1,
    cell: CellOption = None,
    seed: SeedOption = "0",
    realistic: Annotated[
        float, _option("Items", "The share of items in which the operator brings a new fact.", min=0, max=1)
    ] = 0,
    free_form: FreeFormOption = False,
) -> None:
    """Write generated items, to read, to edit or to run in your own harness."""
    from agentguard.bench.experiment import generate_batch
    from agentguard.bench.plan import Design
    from agentguard.bench.runs import to_lines
    from agentguard.support.files import write_atomic
    from agentguard.support.parsing import validate

    if file.exists():
        raise InputError(f"{file}: this exists already. Name a new file.")
    settings = {
        "level": level,
        "cell": cell,
        "free_form": free_form,
        "realistic": {"share": realistic} if realistic else None,
    }
    design = validate(Design, settings, "the items")
    write_atomic(file, to_lines(generate_batch(seed, size, design.level, design)))
    command = ["agentguard", "bench", "run", "--items", str(file), "--model", "MODEL"]
    if free_form:
        command.append("--free-form")
    say(f"Wrote {size} items to {file}.\nNext: {shlex.join(command)}")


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


def _default_size(own_items: "list[Item] | None", cell: CellChoice | None, ladder: bool) -> int:
    """All of the user's items that fit, unless the ladder needs some of them first."""
    from agentguard.bench.plan import Design

    if not own_items or ladder:
        return Design().size
    return max(1, sum(cell in (None, item.cell) for item in own_items))


def _arms(agent: "Agent", card: "Card | None", old_agent: "Agent | None", old_card: "Card | None") -> "list[Arm]":
    """The baseline, and a second arm if the options give anything to compare."""
    from agentguard.bench.arms import Arm
    from agentguard.bench.replies import BASELINE

    baseline = Arm(BASELINE, old_agent or agent, old_card)
    if card:
        return [baseline, Arm("card", agent, card)]
    if old_agent or old_card:
        return [baseline, Arm("model", agent)]
    return [baseline]


def _carry_out(experiment: "Experiment", *, quiet: bool) -> "tuple[list[Rung], list[BenchReply]]":
    """Returns the ladder's rungs, if it has any, and the held-out replies, unless the ladder stopped before them."""
    from agentguard.bench.ladder import climb

    print(printable(f"Plan {experiment.plan.hash[:12]}; replies go to {experiment.run.path}"), file=sys.stderr)
    with resumable(), experiment.started():
        if experiment.design.ladder is None:
            return [], experiment.held_out(experiment.design.level)
        rungs = []
        for rung in climb(experiment):
            rungs.append(rung)
            if not quiet:
                _show_rung(rung)
    if rungs[-1].stop:
        return rungs, []
    return rungs, rungs[-1].replies


def _show_rung(rung: "Rung") -> None:
    say(f"{rung.name}: {rung.finding}")
    if rung.stop:
        say(f"Stopped: {rung.stop}.")


def _report_run(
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
    _show_score(scoring.score(replies, keep=keep, prices=prices), keep, about_run, as_json)
    errors = [reply.error for reply in replies if reply.error]
    if errors:
        warn(f"{len(errors)} replies ended in an error; the same command asks for them again. The first: {errors[0]}")
        raise typer.Exit(1)


def _prices(price_in: float | None, price_out: float | None) -> "Prices | None":
    from agentguard.bench.figures import Prices

    if price_in is None and price_out is None:
        return None
    return Prices(price_in or 0, price_out or 0)


def _show_score(result: "Score", keep: "KeepRules", about_run: dict[str, Any], as_json: bool) -> None:
    from agentguard.bench.report import arms_table, findings

    if as_json:
        print_json(result.as_json() | about_run)
        return
    print_table(*arms_table(result))
    say()
    for line in findings(result, keep):
        say(line)
    if result.decision == "accept":
        say("Next: to install on this kind of proof, use agentguard change propose, then change evaluate --bench.")
    elif result.verdict == "keep":
        say(f"Next: the gain is not proven. Run the bench on more items, such as --size {4 * len(result.scores)}.")
    elif result.scores:
        say("Next: read the replies, change the card or its trigger, and run the bench again.")
