"""`agentguard change`, `install` and `rollback`: from a failure to a change that the next run has read."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agentguard.cli import receipts, sources
from agentguard.cli.bench import ThreadsOption, batch_progress
from agentguard.cli.common import JsonOption, WorkspaceOption, print_json, say
from agentguard.cli.receipts import TimeoutOption, panel, refusals, warn_of_damage
from agentguard.errors import InputError
from agentguard.workspace import Workspace

if TYPE_CHECKING:
    from agentguard.ledger.evaluators import Evaluator

change = typer.Typer(
    no_args_is_help=True,
    help="Prove an edit to a card, trigger or prompt file, with five linked receipts.",
    epilog="Example: agentguard change show",
)

ChangeArgument = Annotated[str, typer.Argument(metavar="CHANGE", help="Its id, or the card, trigger or file it edits.")]


@change.command(epilog="Example: agentguard change propose SKILL.md --new 'Cite the source.' --failure bad-run.txt")
def propose(
    target: Annotated[str, typer.Argument(help="A card's name, a trigger as NAME@VERSION, or any file.")],
    candidate: Annotated[
        Path | None, typer.Argument(help="An edited copy. With no edit, a card is tried as it is.")
    ] = None,
    old: Annotated[str, panel("The edit", "TEXT", "Text that occurs once. Alone, it is deleted.")] = "",
    new: Annotated[str, panel("The edit", "TEXT", "What replaces it. Alone, it is added at the end.")] = "",
    identifier: Annotated[str | None, panel("The edit", "NAME", "What guards.consume calls the file.")] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Propose a rejected edit.", rich_help_panel="The edit")
    ] = False,
    failure: Annotated[Path | None, panel("The failure", "FILE", "The input that failed, as it was.")] = None,
    text: Annotated[str | None, panel("The failure", "TEXT", "The same, given here.")] = None,
    fire: Annotated[str | None, panel("The failure", "ID", "A logged fire, from `agentguard fires --json`.")] = None,
    output: Annotated[Path | None, panel("The failure", "FILE", "What came out.")] = None,
    category: Annotated[str, panel("The failure", "NAME", "Its kind, such as false_fire.", "--class")] = "unclassified",
    run: Annotated[str | None, panel("The failure", "ID", "The run that failed. Else the fire's session.")] = None,
    item: Annotated[list[str] | None, panel("The failure", "ID", "An item that motivated the edit.")] = None,
    task_version: Annotated[str | None, panel("The failure", "NAME", "The evaluation must be on this one.")] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Record a failure and one edit. The live file stays as it is."""
    from agentguard.ledger import proposals
    from agentguard.ledger.targets import find_target
    from agentguard.support.files import read_bytes

    if failure and text:
        raise InputError("give the failure either with --failure or with --text")
    space = Workspace(workspace)
    file = find_target(space, target, identifier)
    edited = proposals.edited_bytes(space, file, candidate, old, new)
    given = read_bytes(failure) if failure else text.encode(errors="replace") if text else None
    failed = proposals.Failure(given, read_bytes(output) if output else None, category, run, item or (), task_version)
    with refusals(as_json):
        made = proposals.propose(space, file, edited, failed.with_fire(space, fire) if fire else failed, again=again)
    if not as_json:
        receipts.print_proposal(made)
    receipts.finish(space, made, as_json)


@change.command(epilog="Example: agentguard change evaluate change-001 --command 'python score.py {}'")
def evaluate(
    name: ChangeArgument,
    replay: Annotated[
        list[str] | None, panel("On labels", "PATH", "Replay these archives against your labels.")
    ] = None,
    labels: sources.LabelsOption = None,
    ask_models: sources.AskModelsOption = False,
    format: sources.FormatOption = None,
    reader: sources.ReaderOption = None,
    column: sources.ColumnOption = None,
    dates: sources.DatesOption = None,
    bench: Annotated[bool, typer.Option("--bench", help="Run the bench.", rich_help_panel="On the bench")] = False,
    model: Annotated[str | None, panel("On the bench", "NAME", "As for `bench run`. Else AGENTGUARD_MODEL.")] = None,
    size: Annotated[int | None, panel("On the bench", "N", "Held-out items.", min=1)] = None,
    repeats: Annotated[int, panel("On the bench", "N", "Replies to each item.", min=1)] = 1,
    items: Annotated[Path | None, panel("On the bench", "FILE", "Your own items.")] = None,
    threads: ThreadsOption = None,
    command: Annotated[
        str | None,
        panel(
            "With your own command",
            "COMMAND",
            'Run for each version, with {} as its file. It prints lines like {"item": "a1", "score": 1}.',
        ),
    ] = None,
    timeout: TimeoutOption = 3600,
    card: Annotated[str | None, typer.Option(help="The card to score, where several share the trigger.")] = None,
    skip_overlap: Annotated[bool, typer.Option("--skip-overlap", help="Leave out what motivated the edit.")] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score the edit on held-out work, and decide: accept, reject or unknown. Exits with 0 only on accept."""
    from agentguard.ledger import decisions
    from agentguard.ledger.changes import find_change, load_changes
    from agentguard.ledger.evaluators import Bench, Labels, OwnCommand

    if [bool(replay), bench, command is not None].count(True) != 1:
        raise InputError("choose one way to evaluate: --replay ARCHIVE, --bench or --command COMMAND")
    if not replay and (labels or ask_models or format or reader or column or dates):
        raise InputError("--labels, --ask-models and the options for reading archives go with --replay")
    if not bench and (model or size or items or threads or repeats > 1):
        raise InputError("--model, --size, --repeats, --items and --threads go with --bench")
    receipts.require_labels(labels)
    space = Workspace(workspace)
    found = find_change(load_changes(space, consumes=False), name)
    with refusals(as_json), batch_progress() if bench else sources.progress_bar() as progress:
        evaluator: Evaluator
        if bench:
            evaluator = Bench(model, size, repeats, items, card, threads, progress)
        elif replay:
            options = sources.read_options(format, reader, column, dates)
            evaluator = Labels(replay, labels, card, ask_models, options, progress)
        else:
            evaluator = OwnCommand(command or "", timeout)
        decided = decisions.evaluate(space, found, evaluator, skip_overlap=skip_overlap)
    if not as_json:
        receipts.print_evaluation(decided)
    receipts.finish(space, decided, as_json)
    raise typer.Exit(decided.decision != "accept")


@change.command(epilog="Example: agentguard change show change-001")
def show(
    name: Annotated[str | None, typer.Argument(metavar="[CHANGE]", help="One change, in full. Else all.")] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show each change as a rewrite, a current pass or auditable learning, and name the missing receipt."""
    from agentguard.ledger.changes import describe, find_change, load_changes

    space = Workspace(workspace)
    warn_of_damage(space)
    changes = load_changes(space)
    chosen = [find_change(changes, name)] if name else list(changes.values())
    described = [describe(space, each) for each in chosen]
    if as_json:
        print_json(described[0] if name else described)
    elif name:
        receipts.print_change(space, chosen[0])
    elif described:
        receipts.print_changes(described)
    else:
        say("No changes yet.\nNext: agentguard change propose --help")


def install(
    name: ChangeArgument,
    replay: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="Archives for the gate. Else those of the evaluation.")
    ] = None,
    labels: sources.LabelsOption = None,
    policy: Annotated[Path | None, typer.Option(metavar="FILE", help="Else replay/policy.yaml.")] = None,
    ask_models: sources.AskModelsOption = False,
    format: sources.FormatOption = None,
    reader: sources.ReaderOption = None,
    column: sources.ColumnOption = None,
    dates: sources.DatesOption = None,
    keep_mode: Annotated[bool, typer.Option("--keep-mode", help="Do not switch the card on.")] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Put an accepted change in force, if the replay gate passes too.

    Example: agentguard install change-001
    """
    from agentguard.ledger import installs

    space = Workspace(workspace)
    receipts.require_labels(labels)
    options = sources.read_options(format, reader, column, dates)
    with refusals(as_json), sources.progress_bar() as progress:
        gate = {"labels": labels, "policy": policy, "ask_models": ask_models, "options": options, "progress": progress}
        done = installs.install(space, name, archives=replay or (), switch_on=not keep_mode, **gate)
    if not as_json:
        receipts.print_install(done)
    receipts.finish(space, done, as_json)


def rollback(
    name: ChangeArgument,
    force: Annotated[bool, typer.Option("--force", help="Overwrite edits by hand. The ledger keeps them.")] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Restore the bytes and the mode from before an install.

    Example: agentguard rollback change-001
    """
    from agentguard.ledger import installs

    space = Workspace(workspace)
    with refusals(as_json):
        undone = installs.rollback(space, name, force=force)
    if not as_json:
        say(f"Rolled back {undone.id}: {undone.target.path} is as it was before.\nNext: agentguard status")
    receipts.finish(space, undone, as_json)
