"""Groups what needs repair, and plans it. It reads its sources and writes only its own log of scans."""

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
from agentguard.fires import read_fires
from agentguard.ledger.cases import load_cases, logged_cards
from agentguard.ledger.changes import load_changes, standing
from agentguard.ledger.integrity import verify
from agentguard.ledger.tasks import read_tasks
from agentguard.privacy import mask
from agentguard.receipts import Receipts
from agentguard.support.files import append_line, digest, locked, read_records
from agentguard.workspace import Workspace

MAX_STEPS = 5
# One stop is a guard doing its job. Several point at a prompt or tool that keeps leading there.
REPEATS = 3

# The repair classes, most urgent first, and the step that each calls for.
STEPS = {
    "damaged_record": "Restore the damaged records from a backup: agentguard ledger verify",
    "guard_error": "Mend the guard that raises: agentguard fires {subject}",
    "anti_signal_fired": "Review the repair again: agentguard ledger cases {subject}",
    "unreadable_file": "Mend or restore {subject}, which a run could not load.",
    "missing_receipt": "Complete the chain: agentguard change show {subject}",
    "overdue_task": "Find out why the next event did not come, starting with {subject}.",
    "repeated_stop": "Find what keeps leading the agent there: agentguard fires {subject}",
}


class Finding(NamedTuple):
    repair_class: str
    subject: str
    detail: str
    occasion: str = ""  # Tells a new problem with this subject from one that was reported before.

    @property
    def id(self) -> str:
        return digest(self.repair_class, self.subject, self.occasion)


@dataclass(frozen=True)
class Scan:
    findings: list[Finding]
    new: list[Finding]

    @property
    def groups(self) -> dict[str, list[Finding]]:
        groups = {name: [each for each in self.findings if each.repair_class == name] for name in STEPS}
        return {name: group for name, group in groups.items() if group}

    @property
    def plan(self) -> list[dict[str, Any]]:
        """One step for each class, however many findings it has. Carrying one out takes a receipt of its own."""
        return [
            {"repair_class": name, "step": STEPS[name].format(subject=group[0].subject), "needs_receipt": True}
            for name, group in list(self.groups.items())[:MAX_STEPS]
        ]

    def as_json(self) -> dict[str, Any]:
        findings = [
            {"id": each.id, **each._asdict(), "new": each in new} for new in [set(self.new)] for each in self.findings
        ]
        counts = {name: len(group) for name, group in self.groups.items()}
        return {"new": len(self.new), "digest": counts, "plan": self.plan, "findings": findings}


def scan(workspace: Workspace, tasks: Sequence[Path] = (), *, days: float = 7, dry_run: bool = False) -> Scan:
    """Looks at the last `days` of fires, at the receipts, and at `tasks` (else the workspace's tasks.jsonl)."""
    tasks = tasks or [path for path in [workspace.root / "tasks.jsonl"] if os.path.lexists(path)]
    log, store, now = workspace.state / "janitor" / "scans.jsonl", Receipts(workspace), time.time()
    logs = [workspace.fire_log_path(card) for card in logged_cards(workspace)]
    for source in (*tasks, *logs, store.path, store.head_path, store.folder / "payloads", log):
        require_inside(workspace, source)
    since = to_iso(max(now - days * 86400, 0))
    found = (*_fires(workspace, since), *_receipts(workspace, since), *_tasks(tasks, now))
    findings = list({each.id: each for each in found}.values())
    if dry_run or not (findings or log.exists()):
        return _against(log, findings)[0]
    with locked(log.parent):
        result, changed = _against(log, findings)
        if changed:
            append_line(log, json.dumps({"v": 1, "time": to_iso(now), **result.as_json()}), durable=True)
    return result


def require_inside(workspace: Workspace, source: Path) -> None:
    if not Path(os.path.realpath(source)).is_relative_to(os.path.realpath(workspace.root)):
        raise InputError(f"{source}: this lies outside the workspace {workspace.root}, so nothing was scanned")


def _against(log: Path, findings: list[Finding]) -> tuple[Scan, bool]:
    """The scan, and whether it differs from the last one."""
    known: set[str] = set()
    for record in read_records(log):
        if record.get("v") != 1:
            raise InputError(f"{log}: format {record.get('v')} needs a newer agentguard")
        known = {each["id"] for each in record["findings"]}
    return Scan(findings, [each for each in findings if each.id not in known]), known != {each.id for each in findings}


def _fires(workspace: Workspace, since: str) -> Iterator[Finding]:
    for card in logged_cards(workspace):
        damaged: list[str] = []
        counts: Counter[str] = Counter()
        latest = {}
        for fire in read_fires(workspace, card, damaged.append):
            if fire.time and fire.time >= since:
                stopped = fire.mode == "on" and fire.action in ("block", "hold", "revise")
                kind = "guard_error" if fire.terms == ("error",) else "repeated_stop" if stopped else ""
                counts[kind] += 1
                latest[kind] = fire
        for kind, least in (("guard_error", 1), ("repeated_stop", REPEATS)):
            if counts[kind] >= least:
                yield Finding(
                    kind, card, f"{counts[kind]} in all. The last: {latest[kind].reason}", latest[kind].card_hash
                )
        if damaged:
            yield Finding("damaged_record", f"{card}.jsonl", f"{len(damaged)} in all, from {damaged[0]}")


def _receipts(workspace: Workspace, since: str) -> Iterator[Finding]:
    if faults := verify(workspace).faults:
        yield Finding("damaged_record", "receipts.jsonl", faults[0], faults[0])
        return  # What a broken chain says cannot be trusted.
    for case in load_cases(workspace).values():
        if case.sent_back:
            yield Finding("anti_signal_fired", case.id, case.sent_back, case.validated_at or "")
    for change in load_changes(workspace).values():
        now = standing(workspace, change)
        if now.missing and now.next and now.state not in ("stale", "incomplete"):
            yield Finding("missing_receipt", change.id, f"No {now.missing[0]} receipt. {now.note}", now.state)
    loads = {each.data["path"]: each for each in Receipts(workspace).read("consume")}
    for path, load in loads.items():
        if load.data["status"] != "read" and load.time >= since:
            detail = f"Run {load.data['run']} found it {load.data['status']}."
            yield Finding("unreadable_file", path, detail, load.data["hash"] or "")


def _tasks(paths: Sequence[Path], now: float) -> Iterator[Finding]:
    overdue = (task for path in paths for task in read_tasks(path) if task.due is not None and task.due < now)
    for task in sorted(overdue, key=lambda task: task.due or 0):
        due = to_iso(task.due or 0)
        yield Finding("overdue_task", mask(task.id), f"{mask(task.next_event)} was due at {due}.", due)
