"""`agentguard change`, `install` and `rollback`: from a failure to a change that the next run has read."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agentguard.cli.common import JsonOption, WorkspaceOption, print_json, print_table, printable, say, warn
from agentguard.cli.sources import AskModelsOption, LabelsOption, progress_bar
from agentguard.errors import InputError
from agentguard.workspace import Workspace

if TYPE_CHECKING:
    from agentguard.ledger.changes import Change
    from agentguard.ledger.evaluators import Evaluator

change = typer.Typer(
    no_args_is_help=True,
    help="Prove an edit to a card, trigger or prompt file, with five linked receipts.",
    epilog="Example: agentguard change show",
)

_SHOWN = 10
_COLOURS = {"accept": "green", "reject": "red", "auditable learning": "green"}

ChangeArgument = Annotated[str, typer.Argument(metavar="CHANGE", help="Its id, or the card, trigger or file it edits.")]
TimeoutOption = Annotated[float, typer.Option(min=0.1, metavar="SECONDS", help="The time limit for the command.")]


def panel(title: str, metavar: str, help: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, rich_help_panel=title, **more)


@contextmanager
def refusals(as_json: bool) -> Iterator[None]:
    """A check that says no ends the command with status 1."""
    from agentguard.ledger.edits import Refused

    try:
        yield
    except Refused as refusal:
        if as_json:
            print_json({"refused": str(refusal)})
        print(printable(f"refused: {refusal}".replace(" Next: ", "\nNext: ")), file=sys.stderr)
        raise typer.Exit(1) from None


def warn_of_damage(space: Workspace) -> None:
    from agentguard.ledger.integrity import verify

    if verify(space).faults:
        warn("the ledger does not verify, so records may be missing here. Run: agentguard ledger verify")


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
    from agentguard.ledger.edits import substitute
    from agentguard.ledger.targets import find_target
    from agentguard.storage import read_bytes

    if candidate and (old or new):
        raise InputError("give the edit either as a file or with --old and --new")
    if failure and text:
        raise InputError("give the failure either with --failure or with --text")
    space = Workspace(workspace)
    file = find_target(space, target, identifier)
    if candidate and candidate.resolve() == file.file(space).resolve():
        raise InputError(
            f"{candidate}: this is the live file. Edit a copy, so that nothing changes before the install."
        )
    edited = read_bytes(candidate) if candidate else None
    if old or new:
        if (live := file.live(space)) is None:
            raise proposals.no_such_target(space, file)
        edited = substitute(live, old, new, file.path)
    given = read_bytes(failure) if failure else text.encode(errors="replace") if text else None
    failed = proposals.Failure(given, read_bytes(output) if output else None, category, run, item or (), task_version)
    with refusals(as_json):
        made = proposals.propose(space, file, edited, failed.with_fire(space, fire) if fire else failed, again=again)
    if not as_json:
        what = "as it is, against having no card" if made.before == made.after else f"at line {made.edit.line}"
        say(f"{made.id}: one {made.edit.operation}, {file.path} {what}. Nothing live has changed.", "bold")
        if not made.adopts:
            _print_diff(made)
    _finish(space, made, as_json)


@change.command(epilog="Example: agentguard change evaluate change-001 --command 'python score.py {}'")
def evaluate(
    name: ChangeArgument,
    replay: Annotated[
        list[str] | None, panel("On labels", "PATH", "Replay these archives against your labels.")
    ] = None,
    labels: LabelsOption = None,
    ask_models: AskModelsOption = False,
    bench: Annotated[bool, typer.Option("--bench", help="Run the bench.", rich_help_panel="On the bench")] = False,
    model: Annotated[str | None, panel("On the bench", "NAME", "As for `bench run`. Else AGENTGUARD_MODEL.")] = None,
    size: Annotated[int | None, panel("On the bench", "N", "Held-out items.", min=1)] = None,
    repeats: Annotated[int, panel("On the bench", "N", "Replies to each item.", min=1)] = 1,
    items: Annotated[Path | None, panel("On the bench", "FILE", "Your own items.")] = None,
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
    space = Workspace(workspace)
    found = find_change(load_changes(space, consumes=False), name)
    with refusals(as_json), progress_bar() as show:
        evaluator: Evaluator
        if bench:
            progress = (lambda done, total: show("held-out", done, total)) if show else None
            evaluator = Bench(model, size, repeats, items, card, progress)
        else:
            evaluator = Labels(replay, labels, card, ask_models) if replay else OwnCommand(command or "", timeout)
        decided = decisions.evaluate(space, found, evaluator, skip_overlap=skip_overlap)
    if not as_json:
        _print_evaluation(decided)
    _finish(space, decided, as_json)
    raise typer.Exit(decided.decision != "accept")


@change.command(epilog="Example: agentguard change show change-001")
def show(
    name: Annotated[str | None, typer.Argument(metavar="[CHANGE]", help="One change, in full. Else all.")] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show each change as a rewrite, a current pass or auditable learning, and name the missing receipt."""
    from agentguard.ledger.changes import FIVE, describe, find_change, load_changes, standing

    space = Workspace(workspace)
    warn_of_damage(space)
    changes = load_changes(space)
    chosen = [find_change(changes, name)] if name else list(changes.values())
    described = [describe(space, each) for each in chosen]
    if as_json:
        print_json(described[0] if name else described)
    elif name:
        one, now = chosen[0], standing(space, chosen[0])
        say(f"{one.id}: {now.stage}", _COLOURS.get(now.stage, "bold"))
        print_table(["Receipt", "Id", "Says"], ([kind, *_receipt(one, kind, now.missing)] for kind in FIVE))
        if one.last("edit") and one.before != one.after:
            _print_diff(one)
        if one.decision:
            _print_worse(one)
        say(now.note)
        if now.next:
            say(f"Next: {now.next}")
    elif described:
        rows = (
            [each[key] for key in ("change", "target", "stage", "state")] + [", ".join(each["missing"]) or "-"]
            for each in described
        )
        print_table(["Change", "File", "Stage", "State", "Missing"], rows)
        for each in described:
            if each["state"] in ("wrong path", "unread", "edited since", "interrupted"):
                say(f"{each['change']}: {each['note']}", "yellow")
        say(f"Next: agentguard change show {described[-1]['change']}")
    else:
        say("No changes yet.\nNext: agentguard change propose --help")


def install(
    name: ChangeArgument,
    replay: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="Archives for the gate. Else those of the evaluation.")
    ] = None,
    labels: LabelsOption = None,
    policy: Annotated[Path | None, typer.Option(metavar="FILE", help="Else replay/policy.yaml.")] = None,
    ask_models: AskModelsOption = False,
    keep_mode: Annotated[bool, typer.Option("--keep-mode", help="Do not switch the card on.")] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Put an accepted change in force, if the replay gate passes too.

    Example: agentguard install change-001
    """
    from agentguard.ledger import installs

    space = Workspace(workspace)
    with refusals(as_json), progress_bar() as progress:
        options = {"labels": labels, "policy": policy, "ask_models": ask_models, "progress": progress}
        done = installs.install(space, name, archives=replay or (), switch_on=not keep_mode, **options)
    if not as_json:
        record = done.need("install").data
        for card, gate in record["gates"].items():
            say(f"The replay gate passes for {card}:" + "".join(f"\n  {reason}" for reason in gate["reasons"]))
        switched = "".join(f" {card} is on." for card in record["modes"])
        say(f"Installed {done.id} in {done.target.path}.{switched}", "green")
        say(f"To undo it: agentguard rollback {done.id}")
    _finish(space, done, as_json)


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
    _finish(space, undone, as_json)


def _finish(space: Workspace, done: "Change", as_json: bool) -> None:
    from agentguard.ledger.changes import describe, load_changes

    described = describe(space, load_changes(space)[done.id])
    if as_json:
        print_json(described)
    elif described["next"]:
        say(f"Next: {described['next']}")
    elif described["state"] == "rejected":
        say("The edit is kept, and proposing it again will say so.\nNext: agentguard change propose --help")


def _print_diff(shown: "Change") -> None:
    from agentguard.privacy import mask

    for line in shown.edit.diff():
        say(f"  {mask(line)}", "red" if line[0] == "-" else "green")


def _print_evaluation(decided: "Change") -> None:
    evaluation = decided.need("evaluation").data
    if evaluation["result"]["items"]:
        skipped = f", leaving out {evaluation['skipped']} that motivated the edit" if evaluation["skipped"] else ""
        say(f"Score: {_scores(evaluation['result'])}{skipped}")
    _print_worse(decided)
    if "verdict" in evaluation:
        say(f"Verdict of the bench's keep rules: {evaluation['verdict']}")
    say(
        f"Decision: {decided.decision}, {decided.need('decision').data['reason']}.",
        _COLOURS.get(decided.decision or "", "yellow"),
    )


def _print_worse(decided: "Change") -> None:
    worse = list(decided.need("evaluation").data["worse"].items())
    if worse:
        say(f"Got worse ({len(worse)}{'; --json lists them all' if len(worse) > _SHOWN else ''}):")
    for item, text in worse[:_SHOWN]:
        say(f"  {item}  {' '.join(text.split())[:100]}".rstrip())


def _scores(result: dict[str, Any]) -> str:
    return "{before:.2f} to {after:.2f}, {change:+.2f} [{low:+.2f}, {high:+.2f}], on {items} items".format(**result)


def _receipt(shown: "Change", kind: str, missing: tuple[str, ...]) -> tuple[str, str]:
    receipt = shown.consumed if kind == "consume" else shown.last(kind)
    if receipt is None or kind in missing:
        return "-", "missing" if receipt is None else "missing for what is in force now"
    data = receipt.data
    match kind:
        case "failure":
            return receipt.id, data["class"] + (f", in run {data['run']}" if data["run"] else "")
        case "edit":
            return receipt.id, f"one {data['operation']} in {shown.target.path}, giving {shown.after[:12]}"
        case "evaluation":
            return receipt.id, f"{data['evaluator']}: {_scores(data['result'])}"
        case "decision":
            return receipt.id, f"{data['decision']}: {data['reason']}"
    return receipt.id, f"run {data['run']} read {data['hash'][:12]}"
