"""Finds what needs repair in fire logs, receipts and task lists, and gives a short plan.

It repairs nothing itself. All that it writes is its own log of scans, by which it tells new findings from old ones.
"""

import json
import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from agentguard.errors import InputError
from agentguard.events import to_iso
from agentguard.fires import Fire, logged_cards, read_fires
from agentguard.ledger.cases import load_cases
from agentguard.ledger.changes import load_changes
from agentguard.ledger.integrity import verify
from agentguard.ledger.progress import change_progress, receipt_name
from agentguard.ledger.tasks import read_tasks
from agentguard.privacy import mask
from agentguard.receipts import Receipts
from agentguard.support.files import append_line, digest, locked, read_records
from agentguard.support.versions import FORMAT, check_format
from agentguard.workspace import Workspace

MAX_STEPS = 5

# The repair classes, most urgent first, and the step that each calls for.
STEPS = {
    "damaged_record": "Restore the damaged records from a backup: agentguard ledger verify",
    "guard_error": "Mend the guard that raises: agentguard fires {subject}",
    "anti_signal_fired": "Review the repair again: agentguard ledger cases {subject}",
    "unreadable_file": "Mend or restore {subject}, which a run could not load.",
    "missing_receipt": "Finish the change, or drop it: agentguard change show {subject}",
    "overdue_task": "Find out why tasks are overdue, starting with {subject}.",
    "repeated_stop": "Find out why the agent keeps being stopped: agentguard fires {subject}",
}

# How many fires of one card make a finding. One stop is a guard doing its job, but several point at a prompt or tool
# that keeps leading the agent there.
_MIN_FIRES = {"guard_error": 1, "repeated_stop": 3}


class JanitorFinding(NamedTuple):
    """One thing that needs repair. The field names are keys of `ledger janitor --json`.

    Attributes:
        repair_class: One of the keys of `STEPS`.
        subject: The card, file, case, change or task that it is about.
        detail: What was found.
        occasion: Tells a new problem with this subject from one that was reported before.
    """

    repair_class: str
    subject: str
    detail: str
    occasion: str = ""

    @property
    def id(self) -> str:
        """The same in every scan that finds this problem."""
        return digest(self.repair_class, self.subject, self.occasion)


@dataclass(frozen=True)
class JanitorReport:
    """Everything that a scan found, and those of the findings that are `new` since the last scan."""

    findings: list[JanitorFinding]
    new: list[JanitorFinding]

    @property
    def groups(self) -> dict[str, list[JanitorFinding]]:
        """The findings by repair class, most urgent first."""
        groups = {name: [finding for finding in self.findings if finding.repair_class == name] for name in STEPS}
        return {name: group for name, group in groups.items() if group}

    @property
    def plan(self) -> list[dict[str, Any]]:
        """One step for each repair class, however many findings it has, and at most `MAX_STEPS`."""
        return [
            {"repair_class": name, "step": STEPS[name].format(subject=group[0].subject), "needs_receipt": True}
            for name, group in list(self.groups.items())[:MAX_STEPS]
        ]

    def as_json(self) -> dict[str, Any]:
        """The report as `--json` prints it and the log of scans keeps it."""
        new = set(self.new)
        return {
            "new": len(self.new),
            "digest": {name: len(group) for name, group in self.groups.items()},
            "plan": self.plan,
            "findings": [{"id": finding.id, **finding._asdict(), "new": finding in new} for finding in self.findings],
        }


def scan(workspace: Workspace, tasks: Sequence[Path] = (), *, days: float = 7, dry_run: bool = False) -> JanitorReport:
    """Looks for what needs repair, and logs the scan if its findings differ from the last one's.

    Args:
        workspace: The workspace.
        tasks: Task lists in the workspace. By default its tasks.jsonl, if there is one.
        days: How far back to read fires and failed loads.
        dry_run: Writes nothing at all.

    Raises:
        InputError: If a file to read lies outside the workspace, or a task cannot be read.
    """
    now = time.time()
    log = workspace.state / "janitor" / "scans.jsonl"
    default_tasks = workspace.root / "tasks.jsonl"
    if not tasks and os.path.lexists(default_tasks):
        tasks = [default_tasks]
    for source in (*tasks, *_state_files(workspace), log):
        require_inside(workspace, source)
    since = to_iso(max(now - days * 86400, 0))
    found = (*_fires(workspace, since), *_receipts(workspace, since), *_tasks(tasks, now))
    findings = {finding.id: finding for finding in found}
    if dry_run or not (findings or log.exists()):
        return _report(findings, _last_scan_ids(log))
    with locked(log.parent):
        known_ids = _last_scan_ids(log)
        report = _report(findings, known_ids)
        if known_ids != set(findings):
            append_line(log, json.dumps({"v": FORMAT, "time": to_iso(now), **report.as_json()}), durable=True)
    return report


def require_inside(workspace: Workspace, source: Path) -> None:
    """Raises InputError if the file, with symbolic links resolved, lies outside the workspace."""
    if not Path(os.path.realpath(source)).is_relative_to(os.path.realpath(workspace.root)):
        raise InputError(f"{source}: this lies outside the workspace {workspace.root}, so nothing was scanned")


def _state_files(workspace: Workspace) -> list[Path]:
    receipts = Receipts(workspace)
    fire_logs = [workspace.fire_log_path(card) for card in logged_cards(workspace)]
    return [*fire_logs, receipts.path, receipts.head_path, receipts.folder / "payloads"]


def _last_scan_ids(log: Path) -> set[str]:
    ids: set[str] = set()
    for record in read_records(log):
        check_format(record.get("v"), log)
        ids = {finding["id"] for finding in record["findings"]}
    return ids


def _report(findings: dict[str, JanitorFinding], known_ids: set[str]) -> JanitorReport:
    new = [finding for finding_id, finding in findings.items() if finding_id not in known_ids]
    return JanitorReport(list(findings.values()), new)


def _fires(workspace: Workspace, since: str) -> Iterator[JanitorFinding]:
    """Guards that raise errors or keep stopping the agent, and damaged lines in their logs."""
    for card in logged_cards(workspace):
        damaged: list[str] = []
        counts: Counter[str] = Counter()
        latest: dict[str, Fire] = {}
        for fire in read_fires(workspace, card, damaged.append):
            repair_class = _repair_class(fire)
            if repair_class and fire.time and fire.time >= since:
                counts[repair_class] += 1
                latest[repair_class] = fire
        for repair_class, minimum in _MIN_FIRES.items():
            if counts[repair_class] >= minimum:
                last = latest[repair_class]
                detail = f"{counts[repair_class]} in all. The last: {last.reason}"
                yield JanitorFinding(repair_class, card, detail, last.card_hash)
        if damaged:
            yield JanitorFinding("damaged_record", f"{card}.jsonl", f"{len(damaged)} in all, from {damaged[0]}")


def _repair_class(fire: Fire) -> str | None:
    if fire.terms == ("error",):
        return "guard_error"
    if fire.mode == "on" and fire.action in ("block", "hold", "revise"):
        return "repeated_stop"
    return None


def _receipts(workspace: Workspace, since: str) -> Iterator[JanitorFinding]:
    """A broken chain, or else the cases, changes and loads that need attention."""
    if faults := verify(workspace).faults:
        yield JanitorFinding("damaged_record", "receipts.jsonl", faults[0], faults[0])
        return  # What a broken chain says cannot be trusted.
    for case in load_cases(workspace).values():
        if case.sent_back:
            yield JanitorFinding("anti_signal_fired", case.id, case.sent_back, case.validated_at or "")
    yield from _unfinished_changes(workspace)
    yield from _failed_loads(workspace, since)


def _unfinished_changes(workspace: Workspace) -> Iterator[JanitorFinding]:
    for change in load_changes(workspace).values():
        progress = change_progress(workspace, change)
        if progress.missing and progress.next and progress.state not in ("stale", "incomplete"):
            detail = f"No {receipt_name(progress.missing[0])} receipt. {progress.note}"
            yield JanitorFinding("missing_receipt", change.id, detail, progress.state)


def _failed_loads(workspace: Workspace, since: str) -> Iterator[JanitorFinding]:
    latest_loads = {receipt.data["path"]: receipt for receipt in Receipts(workspace).read("consume")}
    for path, load in latest_loads.items():
        if load.data["status"] != "read" and load.time >= since:
            detail = f"Run {load.data['run']} found it {load.data['status']}."
            yield JanitorFinding("unreadable_file", path, detail, load.data["hash"] or "")


def _tasks(paths: Sequence[Path], now: float) -> Iterator[JanitorFinding]:
    """The overdue tasks, longest overdue first."""
    overdue = (task for path in paths for task in read_tasks(path) if task.due is not None and task.due < now)
    for task in sorted(overdue, key=lambda task: task.due or 0):
        due = to_iso(task.due or 0)
        yield JanitorFinding("overdue_task", mask(task.id), f"{mask(task.next_event)} was due at {due}.", due)
