"""Marks a case validated. That takes a receipt: of a check that passed, or of a change that is installed."""

from dataclasses import replace
from typing import Any

from agentguard.ledger import commands
from agentguard.ledger.cases import BLOCKING_DECISIONS, Case, find_case
from agentguard.ledger.casework import NO_REPAIR, extended, has_anti_signal, refresh_cases, save
from agentguard.ledger.changes import RecordedChange, load_changes
from agentguard.ledger.progress import change_progress
from agentguard.ledger.refusal import Refused
from agentguard.privacy import mask
from agentguard.receipts import Receipt, Receipts
from agentguard.workspace import Workspace

# A change in one of these states is an earlier attempt. It neither supports the case nor stands in its way.
_ABANDONED_STATES = ("replaced", "rejected", "rolled back", "unknown", "stale", "dropped")


def validate(
    workspace: Workspace, id: str, command: str | None = None, *, says: str = "", timeout: float = commands.TIMEOUT
) -> Case:
    """Validates a case, and saves it.

    Args:
        workspace: The workspace.
        id: The case's id.
        command: A check that must exit with 0. Without one, the case needs an installed change.
        says: What passed, in words that may be published. By default, a line for each score and for the check.
        timeout: The seconds that the check may take.

    Raises:
        Refused: If the case is not ready or has no proof, or if the check fails. A failed check gets a receipt too.
    """
    case = find_case(refresh_cases(workspace), id)
    _require_ready(case)
    changes = _supporting_changes(workspace, case)
    passed = [_score_line(change) for change in changes]
    data = {"case": id, "decisions": [change.need("decision").hash for change in changes]}
    if command:
        receipt = _run_check(workspace, case, command, timeout, data)
        passed.append("The recorded check passes.")
    elif changes:
        receipt = Receipts(workspace).append("validation", data | {"passed": True})
    else:
        raise Refused(f"{id} has no new validation receipt. Give a check with --command, or link an installed change.")

    if says.strip():
        passed = [says]
    case = case.stating(status="validated", validation=extended(case.public["validation"], passed))
    if case.public["observer_decision"] in ("review_pending", "missing_receipt"):
        case = case.stating(observer_decision="handled_with_receipt")
    proof = [*case.proof, receipt.hash]
    return save(workspace, replace(case, imported=False, proof=proof, validated_at=receipt.time, sent_back=""))


def _require_ready(case: Case) -> None:
    if not has_anti_signal(case):
        raise Refused(
            f"{case.id} needs a warning sign that could be observed. "
            f"Next: agentguard ledger record {case.id} --anti-signal TEXT"
        )
    if case.public["repair"] == NO_REPAIR:
        raise Refused(f"{case.id} has no repair to validate. Next: agentguard ledger record {case.id} --repair TEXT")
    decision = case.public["observer_decision"]
    if decision in BLOCKING_DECISIONS:
        raise Refused(
            f"the observer said {decision}, so {case.id} needs another review. "
            f"Next: agentguard ledger observe {case.id}"
        )


def _supporting_changes(workspace: Workspace, case: Case) -> list[RecordedChange]:
    """The case's installed changes. Raises `Refused` if another of its changes is still under way."""
    known = load_changes(workspace)
    linked = [known[change_id] for change_id in case.changes if change_id in known]
    installed = []
    for change in linked:
        progress = change_progress(workspace, change)
        if progress.state == "installed":
            installed.append(change)
        elif progress.state not in _ABANDONED_STATES:
            raise Refused(f"{change.id} is not in force. {progress.note} Next: {progress.next}")
    if case.sent_back and case.validated_at:  # The same proof cannot answer what went wrong after it.
        return [change for change in installed if change.need("decision").time > case.validated_at]
    return installed


def _score_line(change: RecordedChange) -> str:
    evaluation = change.need("evaluation").data
    result, items = evaluation["result"], "held-out items"
    if change.held_out:
        items = "held-out items on which the two versions disagree"
    elif (
        evaluation["evaluator"] == "replay"
    ):  # An earlier release used any label, also one that the edit was fitted to.
        items = "labelled items"
    return f"On {result['items']} {items}, the score went from {result['before']:.2f} to {result['after']:.2f}."


def _run_check(workspace: Workspace, case: Case, command: str, timeout: float, data: dict[str, Any]) -> Receipt:
    """Runs the check and records it. If it fails, a validated case goes back to review."""
    result = commands.run(commands.split(command), timeout)
    data = data | {"command": mask(command), "passed": not result.fault}
    receipt = Receipts(workspace).append("validation", data, {"output": result.output, "errors": result.errors})
    if result.fault:
        save(workspace, case.in_review(f"its check failed at {receipt.time}"))
        raise Refused(f"the check failed: {mask(result.fault)}. It is kept as receipt {receipt.id}.")
    return receipt
