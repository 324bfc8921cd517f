"""How the `agentguard ledger` commands print a case. Imported only once a command runs."""

from collections.abc import Sequence
from typing import Any

from agentguard.cli.common import print_json, print_table, say
from agentguard.ledger.cases import BLOCKING_DECISIONS, Case
from agentguard.ledger.casework import NO_REPAIR
from agentguard.ledger.changes import load_changes
from agentguard.ledger.progress import ChangeProgress, change_progress
from agentguard.receipts import Receipts
from agentguard.workspace import Workspace


def case_as_json(case: Case) -> dict[str, Any]:
    """A case as `--json` prints it: the public fields, and then `private` and `record`."""
    private = {name: value for name, value in case.data().items() if name != "public"}
    record = None
    if case.record:
        record = {"id": case.record.id, "time": case.record.time, "supersedes": case.record.data["supersedes"]}
    return {**case.public, "private": private, "record": record}


def print_ending(case: Case, summary: str, as_json: bool, **more_json: Any) -> None:
    """Prints the case as JSON, or else the summary of what was done and what to do next."""
    if as_json:
        print_json(case_as_json(case) | more_json)
    else:
        say(f"{summary}\nNext: {_next_step(case)}")


def print_cases(cases: Sequence[Case]) -> None:
    """Prints a row for each case. There must be at least one."""
    rows = ([case.id, _status_text(case), _record_id(case), case.public["problem_class"]] for case in cases)
    print_table(["Case", "Status", "Record", "What broke"], rows)
    most_urgent = next((case for case in cases if case.sent_back), cases[-1])
    say(f"Next: agentguard ledger cases {most_urgent.id}")


def print_case(workspace: Workspace, case: Case) -> None:
    """Prints one case in full, as answers to the questions that an operator would ask."""
    public, linked = case.public, _linked_changes(workspace, case)
    changes = [f"{change_id}: {progress.stage_in_words} ({progress.state})" for change_id, progress in linked.items()]
    review = public["observer_decision"]
    if case.reviewed:
        review += f": {case.reviewed}"
    answers = {
        "What broke": [public["problem_class"]],
        "Who noticed": [case.noticed_by or "Not recorded.", f"Human role: {public['human_role']}"],
        "What changed": [public["repair"], *changes, *case.files],
        "Review": [review],
        "What passed": [*public["validation"], *(f"receipt {receipt[:12]}" for receipt in case.proof)],
        "Still to do": _obstacles(case, linked),
        "Next time": [*_anti_signal_lines(case), f"Next experiment: {public['next_experiment']}"],
        "Evidence": _evidence_lines(workspace, case),
    }
    rows = ([question, "\n".join(filter(None, lines))] for question, lines in answers.items() if lines)
    print_table([case.id, f"{_status_text(case)}, record {_record_id(case)}"], rows)
    say(f"Next: {_next_step(case)}")


def _record_id(case: Case) -> str:
    return case.record.id if case.record else ""


def _status_text(case: Case) -> str:
    if case.imported:
        return f"{case.status} (imported)"
    if case.sent_back:
        return f"{case.status} (sent back)"
    return case.status


def _linked_changes(workspace: Workspace, case: Case) -> dict[str, ChangeProgress]:
    if not case.changes:
        return {}
    known = load_changes(workspace)
    return {change_id: change_progress(workspace, known[change_id]) for change_id in case.changes if change_id in known}


def _obstacles(case: Case, linked: dict[str, ChangeProgress]) -> list[str]:
    unfinished = [f"{change_id}: {progress.note}" for change_id, progress in linked.items() if progress.next]
    if case.sent_back:
        return [case.sent_back, *unfinished]
    if unfinished:
        return unfinished
    if case.status in ("validated", "superseded"):
        return ["Nothing."]
    return [f"Its status is {case.status}."]


def _anti_signal_lines(case: Case) -> list[str]:
    lines = []
    for signal in case.public["anti_signals"]:
        line = f"Watch for: {signal}"
        if signal in case.watch:
            line += f" (when {case.watch[signal]} fires)"
        lines.append(line)
    return lines


def _evidence_lines(workspace: Workspace, case: Case) -> list[str]:
    paths = {name: Receipts(workspace).payload_path(payload) for name, payload in case.evidence.items()}
    return [f"{name}: {path if path.exists() else 'pruned'}" for name, path in paths.items()]


def _next_step(case: Case) -> str:
    publish = "agentguard ledger publish public"
    if case.status == "validated":
        return f"{publish}, or draft a card: agentguard ledger consolidate {case.id} --when PHRASE"
    if case.status == "superseded" or (case.imported and not case.sent_back):
        return publish
    if case.public["repair"] == NO_REPAIR:
        return f"agentguard ledger record {case.id} --repair TEXT --anti-signal TEXT"
    if not case.public["anti_signals"]:
        return f"agentguard ledger record {case.id} --anti-signal TEXT"
    return _step_towards_validation(case)


def _step_towards_validation(case: Case) -> str:
    observe = f"agentguard ledger observe {case.id}"
    if case.public["observer_decision"] in BLOCKING_DECISIONS:
        return f"{observe} --decision pass --reason TEXT, once a person agrees"
    for change_id in case.changes:
        if case.reviewed.startswith(f"{change_id} has no"):  # The observer found one of its receipts missing.
            return f"agentguard change show {change_id}, and once that is complete: {observe}"
    if case.changes and case.public["observer_decision"] == "review_pending":
        return observe
    if case.changes and not case.sent_back:
        return f"agentguard ledger validate {case.id}"
    return f"agentguard ledger validate {case.id} --command CHECK"
