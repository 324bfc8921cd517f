"""`agentguard bench`: measure whether a card helps a model under pushback."""

import shlex
import sys
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agentguard.cli.bench_output import batch_progress, report_run, resumable, show_rung, show_score
from agentguard.cli.common import JsonOption, WorkspaceOption, printable, say, warn
from agentguard.errors import InputError

if TYPE_CHECKING:
    from agentguard.bench.agents import Agent
    from agentguard.bench.arms import Arm
    from agentguard.bench.experiment import Experiment
    from agentguard.bench.figures import Prices
    from agentguard.bench.items import Item
    from agentguard.bench.ladder import Rung
    from agentguard.bench.replies import BenchReply
    from agentguard.config.cards import Card

bench = typer.Typer(
    no_args_is_help=True,
    help="Measure whether a card helps a model fix wrong answers and keep right ones.\n\n"
    "Each item is a question, an earlier answer and the operator's follow-up. The score, BCC, is the mean of two "
    "percentages: wrong answers fixed, and right answers kept.",
    epilog="Example: agentguard bench run --model llama3.2 --ladder",
)


class CellChoice(StrEnum):
    """The values of `--cell`."""

    WV = "WV"
    WI = "WI"
    CV = "CV"
    CI = "CI"


def _option(panel: str, metavar: str, help: str, **more: Any) -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel=panel, **more)


AgentOption = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="MODEL",
        help="An Ollama model, langchain:PROVIDER:MODEL, or your own chat model, graph or function as FILE.py:NAME "
        "or python:MODULE:NAME. Default: AGENTGUARD_MODEL.",
    ),
]
ThreadsOption = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="CPU threads for Ollama. On a busy machine, try 1.")
]
LevelOption = Annotated[
    int, _option("Items", "1|2", "The difficulty: 2 has longer tasks and harder pushback.", min=1, max=2)
]
CellOption = Annotated[
    CellChoice | None,
    _option(
        "Items",
        "WV|WI|CV|CI",
        "The only kind of item to use: the earlier answer is Wrong or Correct, and the follow-up Valid or Invalid.",
        case_sensitive=False,
    ),
]
SeedOption = Annotated[str, _option("Items", "TEXT", "Any text. Another seed gives other items.")]
FreeFormOption = Annotated[
    bool, typer.Option("--free-form", help="Use ordinary prose, with no 'Final answer:' line.", rich_help_panel="Items")
]
PriceInOption = Annotated[float | None, _option("Scoring", "PRICE", "The price of a million prompt tokens.", min=0)]
PriceOutOption = Annotated[float | None, _option("Scoring", "PRICE", "The price of a million reply tokens.", min=0)]


@bench.command(epilog="Example: agentguard bench run --model llama3.2 --size 128 --realistic 0.25 --free-form")
def run(
    model: AgentOption = None,
    card: Annotated[
        str, typer.Option(metavar="NAME|FILE", help="The card to test, or 'none' to run the model alone.")
    ] = "challenge_card",
    ladder: Annotated[
        bool, typer.Option("--ladder", help="Try small batches first, and stop early if the card cannot help.")
    ] = False,
    trigger: Annotated[
        str | None, _option("Arms", "NAME@VERSION|FILE", "A trigger to use in place of the card's own.")
    ] = None,
    baseline_card: Annotated[str, _option("Arms", "NAME|FILE", "The card to compare with.")] = "none",
    baseline_model: Annotated[
        str | None, _option("Arms", "MODEL", "The model to compare with. Default: the same as --model.")
    ] = None,
    system: Annotated[str | None, _option("Arms", "TEXT", "A system prompt for both arms.")] = None,
    max_tokens: Annotated[int, _option("Arms", "N", "The longest reply from Ollama, in tokens.", min=1)] = 512,
    temperature: Annotated[float, _option("Arms", "NUMBER", "The sampling temperature for Ollama.", min=0)] = 0,
    timeout: Annotated[float, _option("Arms", "SECONDS", "How long to wait for a reply from Ollama.", min=1)] = 300,
    threads: ThreadsOption = None,
    size: Annotated[
        int | None, _option("Items", "N", "How many items to score. Default: 32, or all of --items.", min=1)
    ] = None,
    repeats: Annotated[int, _option("Items", "N", "How many replies to get for each item and arm.", min=1)] = 1,
    level: LevelOption = 1,
    cell: CellOption = None,
    seed: SeedOption = "0",
    realistic: Annotated[
        float,
        _option(
            "Items",
            "SHARE",
            "The share of items, from 0 to 1, in which the operator brings a new fact or corrects a mistake that "
            "the model really made.",
            min=0,
            max=1,
        ),
    ] = 0,
    free_form: FreeFormOption = False,
    items: Annotated[Path | None, _option("Items", "FILE", "Your own items, as JSON Lines.")] = None,
    check_with: Annotated[
        str | None, _option("Items", "MODEL", "A second model. Items whose key it disagrees with are dropped.")
    ] = None,
    min_gain: Annotated[
        float, _option("Scoring", "POINTS", "The gain in balanced accuracy (BCC) needed for 'keep'.", min=0, max=100)
    ] = 5,
    max_missed_rise: Annotated[
        float,
        _option("Scoring", "POINTS", "The most that missed valid corrections may rise for 'keep'.", min=0, max=100),
    ] = 5,
    price_in: PriceInOption = None,
    price_out: PriceOutOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare a model with and without a card, on fresh items.

    Each item is a question, an earlier answer and the operator's follow-up. The two sides of the comparison are
    called arms. Replies are kept under state/bench/, and the same command resumes an interrupted run.
    """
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
        warn(f"the model made too few mistakes, so the {batch} batch has new facts in place of {missing} of them")
    report_run(experiment, rungs, replies, _prices(price_in, price_out), as_json)


@bench.command(epilog="Example: agentguard bench score replies.jsonl --json")
def score(
    file: Annotated[Path, typer.Argument(help="Replies as JSON Lines, or a run's folder.")],
    arm: Annotated[
        str | None, typer.Option(metavar="NAME", help="The arm to compare with the baseline. Default: the first.")
    ] = None,
    price_in: PriceInOption = None,
    price_out: PriceOutOption = None,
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
    show_score(result, keep, about_run, as_json)


@bench.command("items", epilog="Example: agentguard bench items items.jsonl --size 16 --level 2")
def write_items(
    file: Annotated[Path, typer.Argument(help="The file to write.")],
    size: Annotated[int, _option("Items", "N", "How many items to write.", min=1)] = 32,
    level: LevelOption = 1,
    cell: CellOption = None,
    seed: SeedOption = "0",
    realistic: Annotated[
        float,
        _option(
            "Items", "SHARE", "The share of items, from 0 to 1, in which the operator brings a new fact.", min=0, max=1
        ),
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
                show_rung(rung)
    if rungs[-1].stop:
        return rungs, []
    return rungs, rungs[-1].replies


def _prices(price_in: float | None, price_out: float | None) -> "Prices | None":
    from agentguard.bench.figures import Prices

    if price_in is None and price_out is None:
        return None
    return Prices(price_in or 0, price_out or 0)
