"""`agentguard bench`: measure whether a card helps a model under pushback."""

import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agentguard.cli.common import JsonOption, WorkspaceOption, print_json, print_table, printable, say, warn
from agentguard.cli.sources import progress_bar
from agentguard.errors import InputError

if TYPE_CHECKING:
    from agentguard.bench.experiment import Experiment
    from agentguard.bench.scoring import KeepRules, Prices, Score

bench = typer.Typer(
    no_args_is_help=True,
    help="Measure whether a card helps a model fix wrong answers and keep right ones.",
    epilog="Example: agentguard bench run --model llama3.2 --ladder",
)


class Cell(StrEnum):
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
CellOption = Annotated[Cell | None, _option("Items", "This cell alone.", case_sensitive=False)]
SeedOption = Annotated[str, _option("Items", "Another seed gives other items.")]
PriceOption = Annotated[float | None, _option("Scoring", "The price of a million tokens.", min=0)]


@bench.command(epilog="Example: agentguard bench run --model llama3.2 --card challenge_card --size 128")
def run(
    model: AgentOption = None,
    card: Annotated[str, typer.Option(help="A card's name or file, or 'none'.")] = "challenge_card",
    ladder: Annotated[bool, typer.Option("--ladder", help="Try small batches first, and stop if hopeless.")] = False,
    trigger: Annotated[str | None, _option("Arms", "NAME@VERSION or a file, in place of the card's own.")] = None,
    baseline_card: Annotated[str, _option("Arms", "The card to compare with.")] = "none",
    baseline_model: Annotated[str | None, _option("Arms", "The model to compare with. Else --model.")] = None,
    max_tokens: Annotated[int, _option("Arms", "The longest reply from Ollama.", min=1)] = 512,
    temperature: Annotated[float, _option("Arms", "For Ollama.", min=0)] = 0,
    timeout: Annotated[float, _option("Arms", "Seconds to wait for a reply from Ollama.", min=1)] = 300,
    threads: ThreadsOption = None,
    size: Annotated[int | None, _option("Items", "Held-out items. Else 32, or all of --items.", min=1)] = None,
    repeats: Annotated[int, _option("Items", "Replies for each item and arm.", min=1)] = 1,
    level: LevelOption = 1,
    cell: CellOption = None,
    seed: SeedOption = "0",
    items: Annotated[Path | None, _option("Items", "Your own items, as JSON Lines.")] = None,
    check_with: Annotated[str | None, _option("Items", "A second model; drops the tasks it solves otherwise.")] = None,
    min_gain: Annotated[float, _option("Scoring", "The BCC points needed for 'keep'.", min=0, max=100)] = 5,
    price_in: PriceOption = None,
    price_out: PriceOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a model with and without a card on held-out items. The same command resumes the run."""
    from agentguard.bench import scoring
    from agentguard.bench.agents import load_agent
    from agentguard.bench.arms import Arm, load_card
    from agentguard.bench.experiment import Experiment
    from agentguard.bench.items import read_items
    from agentguard.bench.plan import Design, Rungs
    from agentguard.bench.replies import BASELINE
    from agentguard.support.parsing import validate
    from agentguard.workspace import Workspace

    space = Workspace(workspace)
    own = read_items(items) if items else None
    tried = None if card == "none" else load_card(space, card, trigger=trigger)
    current = None if baseline_card == "none" else load_card(space, baseline_card)
    if (ladder or trigger) and not tried:
        raise InputError("--ladder and --trigger need a card")
    if size is None:
        size = sum(cell in (None, item.cell) for item in own) or 1 if own and not ladder else Design().size
    settings: dict[str, Any] = {"size": size, "repeats": repeats, "level": level, "cell": cell, "seed": seed}
    settings |= {"max_tokens": max_tokens, "temperature": temperature}
    rules = {"keep": {"min_gain": min_gain}, "ladder": Rungs().model_dump() if ladder else None}
    design = validate(Design, settings | rules, "the plan")

    options: dict[str, Any] = {"num_predict": max_tokens, "temperature": temperature}
    options |= {"timeout": timeout, "threads": threads}
    agent = load_agent(model, **options)
    arms = [Arm(BASELINE, load_agent(baseline_model, **options) if baseline_model else agent, current)]
    if tried or current or baseline_model:
        arms.append(Arm("card" if tried else "model", agent, tried))
    checker = load_agent(check_with, **options) if check_with else None

    with batch_progress() as progress:
        experiment = Experiment(space, arms, design, own=own, checker=checker, progress=progress)
        folder = experiment.run.path
        print(printable(f"Plan {experiment.plan.hash[:12]}; replies go to {folder}"), file=sys.stderr)
        with resumable(), experiment.started():
            rungs, answers = _climb(experiment, quiet=as_json) if ladder else ([], experiment.held_out(design.level))
    if experiment.dropped:
        warn(f"{check_with} disagreed with the key, so these were dropped: {', '.join(experiment.dropped)}")
    about = {"run": str(folder), "plan_hash": experiment.plan.hash, "dropped": experiment.dropped, "rungs": rungs}
    if not answers:
        if as_json:
            print_json(about | {"verdict": "drop", "decision": "unknown", "reason": rungs[-1]["stop"]})
        else:
            say(f"Next: read the replies in {folder}, then change the card, the model or the items.")
        raise typer.Exit(1)
    result = scoring.score(answers, keep=design.keep, prices=_prices(price_in, price_out))
    _show(result, design.keep, about, as_json)
    if failed := [answer.error for answer in answers if answer.error]:
        warn(f"{len(failed)} replies ended in an error; the same command asks for them again. The first: {failed[0]}")
        raise typer.Exit(1)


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
    from agentguard.bench.replies import read_answers
    from agentguard.bench.runs import Run

    file = file / "replies.jsonl" if file.is_dir() else file
    answers = read_answers(file)
    plan = Run(file.parent).plan(Plan) if answers[0].item_hash and file.with_name("plan.json").exists() else None
    keep = plan.design.keep if plan else scoring.KeepRules()
    result = scoring.score(answers, arm=arm, keep=keep, prices=_prices(price_in, price_out))
    if len(result.arms) > 2 and not arm:
        warn(f"comparing {result.arm!r} with the baseline; choose another arm with --arm")
    _show(result, keep, {"plan_hash": plan.hash} if plan else {}, as_json)


@bench.command("items", epilog="Example: agentguard bench items items.jsonl --size 16 --level 2")
def write_items(
    file: Annotated[Path, typer.Argument(help="The file to write.")],
    size: Annotated[int, _option("Items", "How many.", min=1)] = 32,
    level: LevelOption = 1,
    cell: CellOption = None,
    seed: SeedOption = "0",
) -> None:
    """Write generated items, to read, to edit or to run in your own harness."""
    from agentguard.bench.generate import generate
    from agentguard.bench.runs import to_lines
    from agentguard.support.files import write_atomic

    if file.exists():
        raise InputError(f"{file}: this exists already. Name a new file.")
    write_atomic(file, to_lines(generate(seed, size, level=2 if level == 2 else 1, cell=cell.value if cell else None)))
    say(f"Wrote {size} items to {file}.\nNext: agentguard bench run --items {shlex.quote(str(file))} --model MODEL")


@contextmanager
def batch_progress() -> Iterator[Callable[[str, int, int], None]]:
    """A bar that is gone between batches. A run takes long, so off a terminal each tenth gets a line."""
    bar = None

    def show(batch: str, done: int, total: int) -> None:
        nonlocal bar
        if bar := bar or stack.enter_context(progress_bar()):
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
    from agentguard.models import ModelError

    hint = "The replies so far are kept, and the same command resumes the run."
    try:
        yield
    except ModelError as error:
        raise ModelError(f"{error}\n{hint}") from None
    except KeyboardInterrupt:
        warn(f"interrupted. {hint}")
        raise


def _climb(experiment: "Experiment", *, quiet: bool) -> tuple[list[dict[str, Any]], list[Any]]:
    """What each rung found, and the held-out replies if the ladder got that far."""
    from agentguard.bench.ladder import climb

    rungs = []
    for rung in climb(experiment):
        rungs.append({"name": rung.name, "finding": rung.finding, "stop": rung.stop})
        if not quiet:
            say(f"{rung.name}: {rung.finding}" + (f"\nStopped: {rung.stop}." if rung.stop else ""))
    return rungs, [] if rung.stop else rung.answers


def _prices(price_in: float | None, price_out: float | None) -> "Prices | None":
    from agentguard.bench.scoring import Prices

    return None if price_in is None and price_out is None else Prices(price_in or 0, price_out or 0)


def _show(result: "Score", keep: "KeepRules", about: dict[str, Any], as_json: bool) -> None:
    from agentguard.bench.report import arms_table, findings

    if as_json:
        print_json(result.as_json() | about)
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
