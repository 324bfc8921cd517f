"""Writes a change's third and fourth receipts: an evaluation on unseen items, and the decision that follows."""

import json
from dataclasses import asdict
from typing import Any

from agentguard.ledger.changes import RecordedChange, changes_with_edit, load_changes
from agentguard.ledger.evaluators import Evaluator, EvaluatorFailed, Scores
from agentguard.ledger.overlap import overlapping_items
from agentguard.ledger.refusal import Refused
from agentguard.ledger.targets import try_candidate
from agentguard.privacy import mask
from agentguard.receipts import Receipts
from agentguard.support import statistics
from agentguard.workspace import Workspace


def evaluate(
    workspace: Workspace, change: RecordedChange, evaluator: Evaluator, *, skip_overlap: bool = False
) -> RecordedChange:
    """Scores a proposed edit against the live file, and records the decision. The live file is left alone.

    Args:
        workspace: The workspace.
        change: What `proposals.propose` gave.
        evaluator: How to score it, such as `OwnCommand("python score.py {}")`.
        skip_overlap: Leaves out the items that motivated the edit. Otherwise they make the decision "unknown".

    Returns:
        The change with its two new receipts. Its `decision` is "accept", "reject" or "unknown". An evaluator that
        fails gives "unknown".

    Raises:
        InputError: If the change was rejected or is installed, or the file has changed since it was proposed.
    """
    require_open(workspace, change)
    receipts = Receipts(workspace)
    with try_candidate(workspace, change.target, receipts.payload(change.after)) as trial:
        try:
            scores = evaluator.score(workspace, change, trial)
        except EvaluatorFailed as error:
            scores = Scores({}, "", doubt=f"the evaluator failed: {mask(str(error)).rstrip('.')}")

    overlap = overlapping_items(receipts, change, scores)
    skipped: set[str] = set()
    if skip_overlap and not scores.comparison:  # An evaluator's own comparison already includes every item.
        skipped = set(overlap)
    pairs = {item: pair for item, pair in scores.pairs.items() if item not in skipped}
    comparison = scores.comparison or statistics.compare(pairs)
    doubt = _doubt(change, scores, [item for item in overlap if item not in skipped])
    evaluation_data = {
        "change": change.id,
        "follows": change.need("edit").hash,
        "evaluator": evaluator.name,
        "candidate": change.after,
        "alongside": trial.alongside,
        "cards": list(scores.cards),
        "task_version": scores.task_version,
        "overlap": overlap,
        "skipped": len(skipped),
        "result": _figures(comparison),
        "worse": {item: mask(scores.texts.get(item, ""))[:200] for item in comparison.worse},
        **scores.details,
    }
    scores_payload = json.dumps({"v": 1, "scores": pairs}).encode()

    with receipts.writing():
        decision_data = _decide(comparison, doubt, _failed_tries(workspace, change, scores.task_version))
        evaluation = receipts.append("evaluation", evaluation_data, {"scores": scores_payload})
        decision = receipts.append("decision", {"change": change.id, "follows": evaluation.hash, **decision_data})
    return RecordedChange(change.id, [*change.receipts, evaluation, decision])


def require_open(workspace: Workspace, change: RecordedChange) -> None:
    """Raises `Refused` if the change is rejected, dropped or installed, or its file has changed since."""
    target = change.target
    if change.dropped:
        raise Refused(f"{change.id} was dropped. Propose the edit again.")
    if change.decision == "reject":
        raise Refused(f"{change.id} was rejected: {change.decision_reason}. Propose another edit.")
    if change.install:
        raise Refused(f"{change.id} is installed already. To undo that: agentguard rollback {change.id}")
    if target.live_hash(workspace) != change.before:
        raise Refused(f"{target.path} has changed since {change.id} was proposed. Propose the edit again.")


def needed_p(workspace: Workspace, change: RecordedChange, task_version: str = "") -> float:
    """The p-value that the change's next comparison, on this version of the task, must reach to be accepted."""
    return _limit(_failed_tries(workspace, change, task_version))


def _limit(failed_tries: int) -> float:
    """Enough tries would let any edit through by luck, so the p-value that is needed halves after each one.

    That keeps the chance over all tries under twice that of the first.
    """
    return statistics.TAIL * 0.5**failed_tries


def _doubt(change: RecordedChange, scores: Scores, overlap: list[str]) -> str | None:
    """Why these scores cannot be trusted, if there is a reason."""
    required_version = change.need("failure").data["task_version"]
    if scores.doubt:
        return scores.doubt
    if required_version and required_version != scores.task_version:
        return f"the task version changed from {required_version!r} at the failure to {scores.task_version!r}"
    if overlap:
        return f"items that led to the edit cannot also test it ({len(overlap)} of them, such as {overlap[0]})"
    return None


def _figures(comparison: statistics.Comparison) -> dict[str, Any]:
    """The comparison's numbers, without its lists of items and its conclusion."""
    left_out = ("better", "worse", "decision", "reason")
    return {key: value for key, value in asdict(comparison).items() if key not in left_out}


def _decide(comparison: statistics.Comparison, doubt: str | None, failed_tries: int) -> dict[str, Any]:
    """The facts of the decision receipt."""
    if doubt:
        return {"decision": "unknown", "reason": doubt, "compared": False}
    limit = _limit(failed_tries)
    if comparison.decision == "accept" and comparison.p > limit:
        reason = (
            f"the gain could be luck, since this is try {failed_tries + 1} of the same edit and each try needs "
            f"stronger evidence: p = {comparison.p:.3g}, and it must be at most {limit:.3g}"
        )
        return {"decision": "unknown", "reason": reason, "compared": True}
    return {"decision": comparison.decision, "reason": comparison.reason, "compared": True}


def _failed_tries(workspace: Workspace, change: RecordedChange, task_version: str) -> int:
    """How often this edit has been compared and not accepted, under any change's id.

    A replay has no luck in it, so all those on the same labels are one try, and `task_version` is the present one's.
    """
    tries = set()
    for attempt in changes_with_edit(load_changes(workspace, consumes=False), change.target, change.edit):
        evaluations = {receipt.hash: receipt.data for receipt in attempt.receipts if receipt.kind == "evaluation"}
        for receipt in attempt.receipts:
            if receipt.kind == "decision" and receipt.data["compared"] and receipt.data["decision"] != "accept":
                evaluation = evaluations.get(receipt.data["follows"], {})
                tries.add(evaluation["task_version"] if "held_out" in evaluation else receipt.hash)
    return len(tries - {task_version})
