"""The third and fourth receipts: a held-out evaluation, and the decision that follows from it."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from agentguard.ledger.changes import Change, load_changes
from agentguard.ledger.edits import Refused
from agentguard.ledger.evaluators import Evaluator, EvaluatorFailed, Scores, text_hash
from agentguard.ledger.proposals import item_id, same_edit
from agentguard.ledger.targets import trial
from agentguard.privacy import mask
from agentguard.receipts import Receipts
from agentguard.support import statistics as stats
from agentguard.workspace import Workspace


def evaluate(workspace: Workspace, change: Change, evaluator: Evaluator, *, skip_overlap: bool = False) -> Change:
    """Scores the candidate against the live bytes, and records accept, reject or unknown."""
    receipts, target = Receipts(workspace), change.target
    if change.decision == "reject":
        raise Refused(f"{change.id} was rejected: {change.need('decision').data['reason']}. Propose another edit.")
    if change.install:
        raise Refused(f"{change.id} is installed already. To undo that: agentguard rollback {change.id}")
    if target.live_hash(workspace) != change.before:
        raise Refused(f"{target.path} has changed since {change.id} was proposed. Propose the edit again.")
    with trial(workspace, target, receipts.payload(change.after)) as tried:
        try:
            scores = evaluator.score(workspace, change, tried)
        except EvaluatorFailed as error:
            scores = Scores({}, "", doubt=f"the evaluator failed: {mask(str(error)).rstrip('.')}")

    overlap = _overlap(receipts, change, scores)
    skipped = set(overlap if skip_overlap and not scores.comparison else ())
    pairs = {item: pair for item, pair in scores.pairs.items() if item not in skipped}
    comparison = scores.comparison or stats.compare(pairs)
    pinned = change.need("failure").data["task_version"]
    doubt = scores.doubt
    if not doubt and pinned and pinned != scores.task_version:
        doubt = f"the task version changed from {pinned!r} at the failure to {scores.task_version!r}"
    if not doubt and overlap and not skipped:
        doubt = (
            f"the held-out work overlaps what motivated the edit ({len(overlap)} of its items, such as {overlap[0]})"
        )

    with receipts.writing():
        changes = load_changes(workspace, consumes=False)
        decision, reason = ("unknown", doubt) if doubt else _decide(comparison, _looks(changes, change))
        evaluation = receipts.append(
            "evaluation",
            {
                "change": change.id,
                "follows": change.need("edit").hash,
                "evaluator": evaluator.name,
                "candidate": change.after,
                "alongside": tried.alongside,
                "cards": list(scores.cards),
                "task_version": scores.task_version,
                "overlap": overlap,
                "skipped": len(skipped),
                "result": {key: value for key, value in asdict(comparison).items() if key not in _DECIDED},
                "worse": {item: mask(scores.texts.get(item, ""))[:200] for item in comparison.worse},
                **scores.details,
            },
            {"scores": json.dumps({"v": 1, "scores": pairs}).encode()},
        )
        outcome = {"decision": decision, "reason": reason, "compared": not doubt}
        decided = receipts.append("decision", {"change": change.id, "follows": evaluation.hash, **outcome})
    return Change(change.id, [*change.receipts, evaluation, decided])


_DECIDED = ("better", "worse", "decision", "reason")


def _decide(comparison: stats.Comparison, looks: int) -> tuple[str, str]:
    """Halving the bar after each try keeps the sum of all tries' chances under twice the first one's."""
    bar = stats.TAIL / 2**looks
    if comparison.decision == "accept" and comparison.p > bar:
        return "unknown", f"the difference is within noise for try {looks + 1}: p = {comparison.p:.3g}, over {bar:.3g}"
    return comparison.decision, comparison.reason


def _looks(changes: dict[str, Change], change: Change) -> int:
    """How often this edit was compared and not accepted. Enough tries would let any edit through by luck."""
    receipts = (receipt for each in same_edit(changes, change.target, change.edit) for receipt in each.receipts)
    return sum(
        each.kind == "decision" and each.data["compared"] and each.data["decision"] != "accept" for each in receipts
    )


def _overlap(receipts: Receipts, change: Change, scores: Scores) -> list[str]:
    """The items that were in the failure, by id or by their words."""
    failure = change.need("failure")
    ids, hashes = set(failure.data["items"]), set()
    for payload in (failure.payloads[name] for name in ("input", "output") if name in failure.payloads):
        text = receipts.payload(payload).decode("utf-8-sig", errors="replace")
        for part in (text, *text.split("\n")):
            hashes.add(text_hash(part))
            with suppress(ValueError, RecursionError):
                for record in _records(json.loads(part)):
                    hashes.update(text_hash(value) for value in record.values() if isinstance(value, str))
                    ids.add(str(record.get("item", "")))
                    ids.add(item_id(str(record.get("session") or ""), str(record.get("message", record.get("id", "")))))
        if scores.hashes:
            from agentguard.bench.items import item_hashes

            hashes |= item_hashes(receipts.payload_path(payload))
    hashes.discard(text_hash(""))
    return [
        item
        for item in scores.pairs
        if item in ids or (scores.hashes.get(item) or text_hash(scores.texts.get(item, ""))) in hashes
    ]


def _records(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _records(item)
