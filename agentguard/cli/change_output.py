"""How `agentguard change`, `install` and `rollback` print a change. Imported only once a command runs."""

from collections.abc import Sequence
from typing import Any

from agentguard.cli.common import print_json, print_table, say
from agentguard.cli.layout import one_line, width
from agentguard.ledger.changes import RecordedChange, load_changes
from agentguard.ledger.progress import REQUIRED_RECEIPTS, change_as_json, change_progress, receipt_name
from agentguard.receipts import Receipt
from agentguard.workspace import Workspace

_MAX_WORSE_SHOWN = 10
_COLOURS = {"accept": "green", "reject": "red", "auditable learning": "green"}
_STATES_TO_EXPLAIN = ("wrong path", "unread", "edited since", "interrupted")


def print_changes(workspace: Workspace, changes: Sequence[RecordedChange]) -> None:
    """Prints a row for each change, and a note on each that has gone wrong."""
    rows, notes = [], []
    for change in changes:
        progress = change_progress(workspace, change)
        path = change.target.path if change.has_edit else None
        missing = ", ".join(map(receipt_name, progress.missing))
        rows.append([change.id, path, progress.stage_in_words, progress.state, missing or "-"])
        if progress.state in _STATES_TO_EXPLAIN:
            notes.append(f"{change.id}: {progress.note}")
    print_table(["Change", "File", "Stage", "State", "Receipts missing"], rows)
    for note in notes:
        say(note, "yellow")
    say(f"Next: agentguard change show {changes[-1].id}")


def print_change(workspace: Workspace, change: RecordedChange) -> None:
    """Prints one change in full: its five receipts, its edit, and what to do next."""
    progress = change_progress(workspace, change)
    say(f"{change.id}: {progress.stage_in_words}", _COLOURS.get(progress.stage, "bold"))
    print_table(["Receipt", "Id", "Says"], [_receipt_row(change, kind, progress.missing) for kind in REQUIRED_RECEIPTS])
    if change.has_edit and change.before != change.after:
        _print_diff(change)
    if change.decision:
        _print_worse(change)
    say(progress.note)
    if progress.next:
        say(f"Next: {progress.next}")


def print_proposal(change: RecordedChange) -> None:
    """Prints the edit that was just proposed."""
    if change.adopts:
        say(f"{change.id}: {change.target.path}, compared with no card. Nothing live has changed.", "bold")
        return
    edit = f"one {change.edit.operation}, {change.target.path} at line {change.edit.line}"
    say(f"{change.id}: {edit}. Nothing live has changed.", "bold")
    _print_diff(change)


def print_evaluation(change: RecordedChange) -> None:
    """Prints the latest score, the items that got worse, and the decision."""
    evaluation = change.need("evaluation").data
    if evaluation["result"]["items"]:
        line = f"Score: {_score_text(evaluation['result'])}"
        if change.held_out:
            line += " where the versions disagree"
        if evaluation["skipped"]:
            line += f", leaving out {evaluation['skipped']} that led to the edit"
        say(line)
    _print_worse(change)
    if "verdict" in evaluation:
        say(f"The bench's recommendation: {evaluation['verdict']}")
    say(f"Decision: {change.decision}, {change.decision_reason}.", _COLOURS.get(change.decision or "", "yellow"))
    held_out = change.held_out
    if change.decision == "unknown" and held_out and held_out["needed"]:
        say(
            f"It needs about {held_out['needed']:,} more labels. The versions disagree on {held_out['disagreements']:,}"
            f" here, of which {held_out['unseen']:,} are unseen and can be labelled."
        )


def print_install(change: RecordedChange) -> None:
    """Prints why the policy check passed, and what was installed and switched on."""
    install = change.need("install").data
    for card, gate in install["gates"].items():
        say(f"The policy check passes for {card}:" + "".join(f"\n  {reason}" for reason in gate["reasons"]))
    switched = "".join(f" {card} is on." for card in install["modes"])
    say(f"Installed {change.id} in {change.target.path}.{switched}", "green")
    say(f"To undo it: agentguard rollback {change.id}")


def print_ending(workspace: Workspace, change_id: str, as_json: bool) -> None:
    """Reads the change afresh, and prints it as JSON or else says what to do next."""
    change = load_changes(workspace)[change_id]
    if as_json:
        print_json(change_as_json(workspace, change))
        return
    progress = change_progress(workspace, change)
    if progress.next:
        say(f"Next: {progress.next}")
    elif progress.state == "rejected" and change.before == change.after:
        say(f"The card's mode is as it was. To have it only log: agentguard shadow {change.target.identifier}")
    elif progress.state == "rejected":
        say("To try the same edit later, propose it with --again.\nNext: agentguard change propose --help")


def _print_diff(change: RecordedChange) -> None:
    from agentguard.privacy import mask

    for line in change.edit.diff():
        say(f"  {mask(line)}", "red" if line.startswith("-") else "green")


def _print_worse(change: RecordedChange) -> None:
    worse = list(change.need("evaluation").data["worse"].items())
    if len(worse) > _MAX_WORSE_SHOWN:
        say(f"Got worse ({len(worse)}; --json lists them all):")
    elif worse:
        say(f"Got worse ({len(worse)}):")
    for item, text in worse[:_MAX_WORSE_SHOWN]:
        say(f"  {item}  {one_line(text, max(width() - len(item) - 5, 20))}".rstrip())


def _score_text(result: dict[str, Any]) -> str:
    return "{before:.2f} to {after:.2f}, {change:+.2f} [{low:+.2f}, {high:+.2f}], on {items} items".format(**result)


def _receipt_row(change: RecordedChange, kind: str, missing: Sequence[str]) -> list[str]:
    receipt = change.last(kind)
    if receipt is None:
        return [receipt_name(kind), "-", "missing"]
    if kind in missing:
        return [receipt_name(kind), "-", "missing for what is in force now"]
    return [receipt_name(kind), receipt.id, _receipt_summary(change, receipt)]


def _receipt_summary(change: RecordedChange, receipt: Receipt) -> str:
    data = receipt.data
    match receipt.kind:
        case "failure" if data["run"]:
            return f"{data['class']}, in run {data['run']}"
        case "failure":
            return str(data["class"])
        case "edit":
            return f"one {data['operation']} in {change.target.path}, giving {change.after[:12]}"
        case "evaluation":
            return f"{data['evaluator']}: {_score_text(data['result'])}"
        case "decision":
            return f"{data['decision']}: {data['reason']}"
        case _:
            return f"run {data['run']} read {data['hash'][:12]}"
