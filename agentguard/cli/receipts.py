"""What the commands over the ledger share: their options, their refusals, and how a change is printed."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agentguard.cli.common import print_json, print_table, printable, say, warn
from agentguard.errors import InputError
from agentguard.workspace import Workspace

if TYPE_CHECKING:
    from agentguard.ledger.changes import Change

_SHOWN = 10
_COLOURS = {"accept": "green", "reject": "red", "auditable learning": "green"}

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


def require_labels(path: Path | None) -> None:
    """A mistyped name would be read as a file with no labels yet."""
    if path and not path.is_file():
        raise InputError(f"{path}: no such file")


def warn_of_damage(space: Workspace) -> None:
    from agentguard.ledger.integrity import verify

    if verify(space).faults:
        warn("the ledger does not verify, so records may be missing here. Run: agentguard ledger verify")


def print_changes(described: list[dict[str, Any]]) -> None:
    rows = (
        [each[key] for key in ("change", "target", "stage", "state")] + [", ".join(each["missing"]) or "-"]
        for each in described
    )
    print_table(["Change", "File", "Stage", "State", "Missing"], rows)
    for each in described:
        if each["state"] in ("wrong path", "unread", "edited since", "interrupted"):
            say(f"{each['change']}: {each['note']}", "yellow")
    say(f"Next: agentguard change show {described[-1]['change']}")


def print_change(space: Workspace, one: "Change") -> None:
    from agentguard.ledger.changes import FIVE, standing

    now = standing(space, one)
    say(f"{one.id}: {now.stage}", _COLOURS.get(now.stage, "bold"))
    print_table(["Receipt", "Id", "Says"], ([kind, *_receipt(one, kind, now.missing)] for kind in FIVE))
    if one.last("edit") and one.before != one.after:
        _print_diff(one)
    if one.decision:
        _print_worse(one)
    say(now.note)
    if now.next:
        say(f"Next: {now.next}")


def print_proposal(made: "Change") -> None:
    what = "as it is, against having no card" if made.before == made.after else f"at line {made.edit.line}"
    say(f"{made.id}: one {made.edit.operation}, {made.target.path} {what}. Nothing live has changed.", "bold")
    if not made.adopts:
        _print_diff(made)


def print_install(done: "Change") -> None:
    record = done.need("install").data
    for card, gate in record["gates"].items():
        say(f"The replay gate passes for {card}:" + "".join(f"\n  {reason}" for reason in gate["reasons"]))
    switched = "".join(f" {card} is on." for card in record["modes"])
    say(f"Installed {done.id} in {done.target.path}.{switched}", "green")
    say(f"To undo it: agentguard rollback {done.id}")


def finish(space: Workspace, done: "Change", as_json: bool) -> None:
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


def print_evaluation(decided: "Change") -> None:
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
