"""Generates the public ledger from the private records, and its board from that alone."""

import json
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agentguard.errors import InputError
from agentguard.events import to_iso
from agentguard.ledger.cases import STATUSES, Case, load_cases
from agentguard.ledger.casework import settle
from agentguard.ledger.integrity import require_intact
from agentguard.ledger.public import SCHEMA, boundary, case_faults, imported_ids, read_ledger
from agentguard.ledger.screening import workspace_screen
from agentguard.pages import render
from agentguard.privacy import CASE_FIELDS, Screen
from agentguard.receipts import Receipts
from agentguard.support.files import read_text, write_atomic
from agentguard.workspace import Workspace

LEDGER, BOARD = "ledger.json", "index.html"


@dataclass
class Projection:
    cases: list[dict[str, Any]] = field(default_factory=list)
    imported: list[str] = field(default_factory=list)
    redacted: dict[str, list[str]] = field(default_factory=dict)
    blocked: dict[str, list[str]] = field(default_factory=dict)

    def ledger(self, generated_at: str) -> dict[str, Any]:
        head = {"schema": SCHEMA, "generated_at": generated_at, "privacy_boundary": boundary(self.imported)}
        return head | {"cases": self.cases}


def publish(workspace: Workspace, folder: Path) -> Projection:
    """Writes both files, without the cases that are blocked."""
    require_intact(workspace)
    projection = project(workspace, settle(workspace))
    ledger = projection.ledger(to_iso(time.time())[:19] + "Z")
    with Receipts(workspace).writing():  # Or two publishers could leave one file each.
        with suppress(InputError):  # A ledger that has not changed keeps its date, and so makes no diff.
            former = read_ledger(folder / LEDGER)
            ledger = former if former == projection.ledger(former["generated_at"]) else ledger
        page = board(ledger)
        write_atomic(
            folder / LEDGER, (json.dumps(ledger, indent=2, ensure_ascii=False) + "\n").encode(errors="replace")
        )
        write_atomic(folder / BOARD, page)
    return projection


def project(workspace: Workspace, cases: dict[str, Case]) -> Projection:
    """Redaction runs first, and the gate judges what is left."""
    screen, projection = workspace_screen(workspace), Projection()
    passed = {each.hash for each in Receipts(workspace).read("validation") if each.data["passed"]}
    for case in cases.values():
        public = {name: case.public[name] for name in CASE_FIELDS}
        found, clean = screen.findings(public), screen.redact(public)
        # Where a pasted conversation ends cannot be told, so cutting it out is not safe enough.
        faults = _transcripts(screen, public) or _faults(screen, clean)
        if case.status == "validated" and not case.imported and passed.isdisjoint(case.proof):
            faults.append("status: validated, with no validation receipt")
        if faults:
            projection.blocked[case.id] = faults
            continue
        projection.cases.append(clean)
        projection.imported += [case.id] if case.imported else []
        if clean != public:
            projection.redacted[case.id] = list(map(str, found))
    return projection


def board(ledger: dict[str, Any]) -> str:
    counts = Counter(case["status"] for case in ledger["cases"])
    statuses = {status: counts[status] for status in STATUSES if counts[status]}
    return render("board.html", ledger=ledger, statuses=statuses, imported=imported_ids(ledger))


def check(workspace: Workspace, folder: Path) -> tuple[list[str], bool]:
    """The faults of a published folder, and whether the private ledger has moved on from it. Writes nothing."""
    try:
        ledger, page = read_ledger(folder / LEDGER), read_text(folder / BOARD)
    except InputError as error:
        return [str(error)], False
    screen = workspace_screen(workspace)
    faults = [
        f"{folder / LEDGER}: {case['case_id']}: {each}" for case in ledger["cases"] for each in _faults(screen, case)
    ]
    faults += (f"{folder / LEDGER}: privacy_boundary: {each}" for each in screen.findings(ledger["privacy_boundary"]))
    if page != board(ledger).replace("\r\n", "\n").replace("\r", "\n"):
        faults.append(f"{folder / BOARD} has drifted: it is not the board that {LEDGER} gives")
    cases = load_cases(workspace)
    return faults, bool(cases) and project(workspace, cases).ledger(ledger["generated_at"]) != ledger


def _transcripts(screen: Screen, case: dict[str, Any]) -> list[str]:
    """A list is read as one text, since each turn may be an item of its own."""
    texts = {name: "\n".join(value) for name, value in case.items() if isinstance(value, list)}
    found = [*screen.findings(case), *screen.findings(texts)]
    return [str(each) for each in found if each.kind == "transcript"][:1]


def _faults(screen: Screen, case: dict[str, Any]) -> list[str]:
    return [*case_faults(case), *map(str, screen.findings(case))]
