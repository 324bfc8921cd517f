"""`agentguard change` and `rollback`: from a failure to a change that the next run has read."""

from pathlib import Path
from typing import Annotated

import typer

from agentguard.cli import sources
from agentguard.cli.bench import ThreadsOption
from agentguard.cli.bench_output import batch_progress
from agentguard.cli.common import JsonOption, StoreOption, WorkspaceOption, print_json, say
from agentguard.cli.receipts import (
    TimeoutOption,
    exit_if_refused,
    option_in,
    read_input,
    require_labels_file,
    warn_of_damage,
)
from agentguard.errors import InputError
from agentguard.workspace import Workspace

change = typer.Typer(
    no_args_is_help=True,
    help="Test an edit to a card, trigger or prompt file, one step at a time.\n\n"
    "Propose the edit, evaluate it, then install it. For most cards, `agentguard install` does all three.",
    epilog="Example: agentguard change show",
)

ChangeArgument = Annotated[
    str, typer.Argument(metavar="CHANGE", help="The change's id, or the card, trigger or file that it edits.")
]


@change.command(epilog="Example: agentguard change propose SKILL.md --new 'Cite the source.' --failure bad-run.txt")
def propose(
    target: Annotated[
        str, typer.Argument(help="What to edit: a card's name, a trigger as NAME@VERSION, or any text file.")
    ],
    candidate: Annotated[
        Path | None,
        typer.Argument(help="An edited copy. With no edit at all, the card is compared with having no card."),
    ] = None,
    old: Annotated[
        str, option_in("The edit", "TEXT", "The text to replace, which must occur once. Without --new, it is deleted.")
    ] = "",
    new: Annotated[
        str, option_in("The edit", "TEXT", "The text to put in its place. Without --old, it is added at the end.")
    ] = "",
    identifier: Annotated[
        str | None, option_in("The edit", "NAME", "The name that your code gives the file in guards.consume().")
    ] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Propose it even though it was rejected before.", rich_help_panel="The edit")
    ] = False,
    failure: Annotated[Path | None, option_in("The failure", "FILE", "A file with the input that went wrong.")] = None,
    text: Annotated[str | None, option_in("The failure", "TEXT", "That input as text, in place of --failure.")] = None,
    fire: Annotated[
        str | None, option_in("The failure", "ID", "The fire that was wrong, by its id in `agentguard fires --json`.")
    ] = None,
    output: Annotated[
        Path | None, option_in("The failure", "FILE", "A file with what the agent gave for that input.")
    ] = None,
    category: Annotated[
        str, option_in("The failure", "NAME", "Your name for this kind of failure, such as false_fire.", "--class")
    ] = "unclassified",
    run: Annotated[
        str | None, option_in("The failure", "ID", "The run that went wrong. Default: the fire's session.")
    ] = None,
    item: Annotated[
        list[str] | None,
        option_in(
            "The failure", "ID", "A test item that you looked at while editing, which then cannot prove the edit."
        ),
    ] = None,
    task_version: Annotated[
        str | None, option_in("The failure", "NAME", "Accept only an evaluation that reports this task_version.")
    ] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Record what went wrong and one edit to mend it, or a new card. Nothing live changes yet."""
    from agentguard.cli import change_output
    from agentguard.ledger import proposals
    from agentguard.ledger.targets import find_target

    if failure and text:
        raise InputError("give the failure either with --failure or with --text")
    space = Workspace(workspace)
    file = find_target(space, target, identifier)
    edited = proposals.read_candidate(space, file, candidate, old, new)
    what_failed = proposals.Failure(
        input=read_input(failure, text),
        output=read_input(output),
        category=category,
        run=run,
        items=item or (),
        task_version=task_version,
    )
    if fire:
        what_failed = what_failed.with_fire(space, fire)
    with exit_if_refused(as_json):
        proposed = proposals.propose(space, file, edited, what_failed, again=again)
    if not as_json:
        change_output.print_proposal(proposed)
    change_output.print_ending(space, proposed.id, as_json)


@change.command(epilog="Example: agentguard change evaluate change-001 --command 'python score.py {}'")
def evaluate(
    name: ChangeArgument,
    replay: Annotated[
        list[str] | None,
        option_in(
            "On past sessions", "PATH", "Replay both versions over these archives. On a terminal, it asks for labels."
        ),
    ] = None,
    labels: sources.LabelsOption = None,
    ask_models: sources.AskModelsOption = False,
    speaker: sources.SpeakerOption = None,
    format: sources.FormatOption = None,
    reader: sources.ReaderOption = None,
    column: sources.ColumnOption = None,
    dates: sources.DatesOption = None,
    bench: Annotated[
        bool,
        typer.Option(
            "--bench", help="Compare both versions on a model, as `bench run` does.", rich_help_panel="On the bench"
        ),
    ] = False,
    model: Annotated[
        str | None, option_in("On the bench", "MODEL", "The model, as for `bench run`. Default: AGENTGUARD_MODEL.")
    ] = None,
    size: Annotated[int | None, option_in("On the bench", "N", "How many fresh items to test on.", min=1)] = None,
    repeats: Annotated[int, option_in("On the bench", "N", "How many replies to get for each item.", min=1)] = 1,
    items: Annotated[Path | None, option_in("On the bench", "FILE", "Your own items, as JSON Lines.")] = None,
    threads: ThreadsOption = None,
    command: Annotated[
        str | None,
        option_in(
            "With your own command",
            "COMMAND",
            "Run once for each version, with {} as its file. "
            'It must print a line like {"item": "a1", "score": 1} for each item.',
        ),
    ] = None,
    timeout: TimeoutOption = 3600,
    card: Annotated[str | None, typer.Option(help="The card to score, where several share the trigger.")] = None,
    skip_overlap: Annotated[
        bool,
        typer.Option(
            "--skip-overlap", help="Leave out the items that led to the edit. With them, the decision is unknown."
        ),
    ] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare the edit with the live version, and decide: accept, reject or unknown.

    Choose one of --replay, --bench and --command. Only items that played no part in the edit count. It exits with 0
    only on accept.
    """
    from agentguard.cli import change_output
    from agentguard.ledger import decisions
    from agentguard.ledger.changes import find_change, load_changes
    from agentguard.ledger.evaluators import Bench, OwnCommand

    if [bool(replay), bench, command is not None].count(True) != 1:
        raise InputError("choose one way to evaluate: --replay ARCHIVE, --bench or --command COMMAND")
    if not replay and any([labels, ask_models, speaker, format, reader, column, dates]):
        raise InputError("--labels, --ask-models and the options for reading archives go with --replay")
    if not bench and any([model, size, items, threads, repeats > 1]):
        raise InputError("--model, --size, --repeats, --items and --threads go with --bench")
    require_labels_file(labels)
    space = Workspace(workspace)
    proposed = find_change(load_changes(space, consumes=False), name)
    with exit_if_refused(as_json):
        if replay:
            from agentguard.cli.proving import Prover
            from agentguard.ledger.replay_settings import ReplaySettings

            options = sources.read_options(format, reader, column, dates)
            settings = ReplaySettings(replay, labels, None, ask_models, options, speaker)
            decided = Prover(space, proposed, settings, card, as_json=as_json).decide(skip_overlap=skip_overlap)
        elif bench:
            with batch_progress() as progress:
                evaluator = Bench(model, size, repeats, items, card, threads, progress)
                decided = decisions.evaluate(space, proposed, evaluator, skip_overlap=skip_overlap)
        else:
            decided = decisions.evaluate(space, proposed, OwnCommand(command or "", timeout), skip_overlap=skip_overlap)
    if not as_json:
        change_output.print_evaluation(decided)
    change_output.print_ending(space, decided.id, as_json)
    raise typer.Exit(decided.decision != "accept")


@change.command(epilog="Example: agentguard change show change-001")
def show(
    name: Annotated[
        str | None, typer.Argument(metavar="CHANGE", help="Show this change in full. Default: list them all.")
    ] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show how far each change has come, and what to do next.

    A change is edited, then proven, then loaded by a running agent. In --json, these stages are `rewrite`,
    `current pass` and `auditable learning`.
    """
    from agentguard.cli import change_output
    from agentguard.ledger.changes import find_change, load_changes
    from agentguard.ledger.progress import change_as_json

    space = Workspace(workspace)
    warn_of_damage(space)
    changes = load_changes(space)
    if name and as_json:
        print_json(change_as_json(space, find_change(changes, name)))
    elif name:
        change_output.print_change(space, find_change(changes, name))
    elif as_json:
        print_json([change_as_json(space, recorded) for recorded in changes.values()])
    elif changes:
        change_output.print_changes(space, list(changes.values()))
    else:
        say("No changes yet.\nNext: agentguard change propose --help")


@change.command(epilog="Example: agentguard change drop change-001")
def drop(name: ChangeArgument, workspace: WorkspaceOption = None, as_json: JsonOption = False) -> None:
    """Withdraw a change that has not been installed. Its receipts stay."""
    from agentguard.cli import change_output
    from agentguard.ledger import proposals

    space = Workspace(workspace)
    with exit_if_refused(as_json):
        dropped = proposals.drop(space, name)
    if not as_json:
        say(f"Dropped {dropped.id}. Nothing live has changed.")
    change_output.print_ending(space, dropped.id, as_json)


def rollback(
    name: ChangeArgument,
    force: Annotated[
        bool, typer.Option("--force", help="Go ahead even if the file was edited since. The receipt log keeps a copy.")
    ] = False,
    workspace: WorkspaceOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Undo an install: put the file and the card's mode back as they were.

    Example: agentguard rollback change-001
    """
    from agentguard.cli import change_output
    from agentguard.ledger import installs

    space = Workspace(workspace, store=store)
    with exit_if_refused(as_json):
        undone = installs.rollback(space, name, force=force)
    if not as_json:
        say(f"Rolled back {undone.id}: {undone.target.path} is as it was before.\nNext: agentguard status")
    change_output.print_ending(space, undone.id, as_json)
