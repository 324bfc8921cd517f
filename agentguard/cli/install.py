"""`install`: from a card or an accepted change to a card in force, with every receipt."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agentguard.cli import sources
from agentguard.cli.common import JsonOption, StoreOption, WorkspaceOption
from agentguard.cli.receipts import exit_if_refused, print_refusal, read_input, require_labels_file
from agentguard.errors import InputError
from agentguard.workspace import Workspace

if TYPE_CHECKING:
    from agentguard.cli.proving import Prover
    from agentguard.ledger.changes import RecordedChange
    from agentguard.ledger.replay_settings import ReplaySettings


def install(
    name: Annotated[
        str,
        typer.Argument(
            metavar="CARD|FILE|CHANGE",
            help="A card's name, a new or edited card or trigger file, or the id of a proposed change.",
        ),
    ],
    # The shell turns `--replay logs/*.jsonl` into one value and further arguments.
    more_archives: Annotated[
        list[str] | None,
        typer.Argument(metavar="PATH", help="More archives for --replay, as when the shell expands *.jsonl."),
    ] = None,
    replay: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH", help="The archives to test it on. Default: those that the change was evaluated on."
        ),
    ] = None,
    text: Annotated[
        str | None,
        typer.Option(
            "--text", metavar="TEXT", help="For the record: the input that went wrong, if one led to the change."
        ),
    ] = None,
    labels: sources.LabelsOption = None,
    policy: sources.PolicyOption = None,
    speaker: sources.SpeakerOption = None,
    ask_models: sources.AskModelsOption = False,
    format: sources.FormatOption = None,
    reader: sources.ReaderOption = None,
    column: sources.ColumnOption = None,
    dates: sources.DatesOption = None,
    keep_mode: Annotated[bool, typer.Option("--keep-mode", help="Do not switch the card on.")] = False,
    workspace: WorkspaceOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Test a new or edited card on past sessions, and switch it on if it passes.

    It must do better than what is in force, on labels that were not used to tune it, and keep within the limits in
    the replay policy. On a terminal it asks for the labels that it needs. Each step leaves a receipt, and `rollback`
    undoes the install. To switch a card on without a test, use `on`.

    Example: agentguard install my_card.md --replay sessions/
    """
    from agentguard.cli import change_output
    from agentguard.ledger import installs

    space = Workspace(workspace, store=store)
    require_labels_file(labels)
    if more_archives and not replay:
        raise InputError(f"archives go after --replay, as in: --replay {shlex.quote(more_archives[0])}")
    replay = [*(replay or ()), *(more_archives or ())]
    options = sources.read_options(format, reader, column, dates)
    with exit_if_refused(as_json):
        if replay:
            from agentguard.ledger.replay_settings import ReplaySettings

            settings = ReplaySettings(replay, labels, policy, ask_models, options, speaker)
            name = _prove(space, _proposal(space, name, text, settings, as_json), settings, as_json)
        else:
            _require_change(space, name)
        with sources.progress_bar() as progress:
            installed = installs.install(
                space,
                name,
                archives=replay,
                switch_on=not keep_mode,
                labels=labels,
                policy=policy,
                ask_models=ask_models,
                options=options,
                speaker=speaker,
                progress=progress,
            )
    if not as_json:
        change_output.print_install(installed)
    change_output.print_ending(space, installed.id, as_json)


def _require_change(workspace: Workspace, name: str) -> None:
    from agentguard.ledger.changes import load_changes

    is_proposed = any(change.edits_file(name) for change in load_changes(workspace, consumes=False).values())
    if not is_proposed and (name in workspace.card_names() or Path(name).is_file()):
        raise InputError(f"there is no change {name!r}. To prove and install it in one step, add --replay ARCHIVE")


def _proposal(
    workspace: Workspace, name: str, text: str | None, settings: "ReplaySettings", as_json: bool
) -> "RecordedChange":
    from agentguard.archives import find
    from agentguard.cli import change_output
    from agentguard.ledger.candidates import find_or_propose
    from agentguard.ledger.integrity import require_intact
    from agentguard.ledger.proposals import Failure

    require_intact(workspace)
    find(settings.archives, settings.options)  # A mistyped path must not leave a proposal behind.
    change, is_new = find_or_propose(workspace, name, Failure(read_input(None, text)))
    if is_new and not as_json:
        change_output.print_proposal(change)
    return change


def _prove(workspace: Workspace, change: "RecordedChange", settings: "ReplaySettings", as_json: bool) -> str:
    """Evaluates the change if a replay can still decide it, and returns its id. Exits if it may not go on."""
    from agentguard.cli.proving import Prover, can_ask

    evaluation = change.last("evaluation")
    other_evaluator = evaluation and evaluation.data["evaluator"] != "replay"
    if other_evaluator or change.target.kind == "file" or change.decision == "reject" or change.install:
        return change.id
    if change.decision == "accept" and not can_ask(as_json):
        return change.id
    prover = Prover(workspace, change, settings.or_as_evaluated(change), as_json=as_json)
    if change.decision != "accept":
        change = _decide(workspace, change, prover, as_json)
    prover.label_for_gate()
    return change.id


def _decide(workspace: Workspace, change: "RecordedChange", prover: "Prover", as_json: bool) -> "RecordedChange":
    """Returns the change once it is accepted, or else says why not and exits."""
    from agentguard.cli import change_output
    from agentguard.ledger.installs import gate_refusal, needs_gate

    candidate, gate = prover.replay.candidate, prover.replay.gate(change)
    # If no label could get it past the policy check, none is asked for, and the sessions stay unseen.
    cannot_pass = needs_gate(candidate.outcome.card) and gate.verdict != "pass" and not gate.needs_only_labels
    prover.may_ask &= not cannot_pass
    change = prover.decide(skip_overlap=True)
    if not as_json:
        change_output.print_evaluation(change)
    if change.decision == "accept":
        return change
    if as_json or not cannot_pass:
        change_output.print_ending(workspace, change.id, as_json)
    if cannot_pass:
        print_refusal(gate_refusal(change, candidate.name, gate))
    raise typer.Exit(1)
