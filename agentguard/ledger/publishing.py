"""Writes the public casebook: ledger.json from the private records, and a web page from ledger.json alone."""

import json
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from agentguard.errors import InputError
from agentguard.events import to_iso
from agentguard.ledger.cases import STATUSES, Case, load_cases
from agentguard.ledger.casework import refresh_cases
from agentguard.ledger.integrity import require_intact
from agentguard.ledger.public import SCHEMA, case_faults, imported_ids, privacy_boundary, read_ledger
from agentguard.ledger.screening import workspace_screen
from agentguard.pages import render
from agentguard.privacy import CASE_FIELDS, Screen
from agentguard.receipts import Receipts
from agentguard.support.files import read_text, write_atomic
from agentguard.workspace import Workspace

LEDGER_FILE = "ledger.json"
BOARD_FILE = "index.html"


@dataclass
class Publication:
    """What may be published, and what was held back.

    Attributes:
        cases: The public fields of each case that may be published, after redaction.
        imported: The ids of those among them that came from another ledger.
        redacted: By id, what was cut out of a published case.
        blocked: By id, why a case is left out.
    """

    cases: list[dict[str, Any]] = field(default_factory=list)
    imported: list[str] = field(default_factory=list)
    redacted: dict[str, list[str]] = field(default_factory=dict)
    blocked: dict[str, list[str]] = field(default_factory=dict)

    def ledger(self, generated_at: str) -> dict[str, Any]:
        """The contents of ledger.json, with this date."""
        return {
            "schema": SCHEMA,
            "generated_at": generated_at,
            "privacy_boundary": privacy_boundary(self.imported),
            "cases": self.cases,
        }


class PublishedState(NamedTuple):
    """What is wrong with a published folder, and whether it is `behind` the private ledger."""

    faults: list[str]
    behind: bool


def publish(workspace: Workspace, folder: Path) -> Publication:
    """Writes ledger.json and index.html to the folder, without the cases that are withheld.

    Raises:
        Refused: If the receipt log does not verify.
    """
    require_intact(workspace)
    publication = _screen_cases(workspace, refresh_cases(workspace))
    ledger = publication.ledger(to_iso(time.time())[:19] + "Z")
    with Receipts(workspace).writing():  # Otherwise two publishers could leave one file each.
        with suppress(InputError):
            former = read_ledger(folder / LEDGER_FILE)
            if former == publication.ledger(former["generated_at"]):
                ledger = former  # It keeps its date, and so makes no diff.
        page = board(ledger)
        text = json.dumps(ledger, indent=2, ensure_ascii=False) + "\n"
        write_atomic(folder / LEDGER_FILE, text.encode(errors="replace"))
        write_atomic(folder / BOARD_FILE, page)
    return publication


def board(ledger: dict[str, Any]) -> str:
    """The web page for a public casebook. `--check` compares it byte for byte, so new wording fails old pages."""
    counts = Counter(case["status"] for case in ledger["cases"])
    statuses = {status: counts[status] for status in STATUSES if counts[status]}
    return render("board.html", ledger=ledger, statuses=statuses, imported=imported_ids(ledger))


def check_published(workspace: Workspace, folder: Path) -> PublishedState:
    """Checks that a published ledger is still fit to publish, and that its board matches it. Writes nothing."""
    ledger_path, board_path = folder / LEDGER_FILE, folder / BOARD_FILE
    try:
        ledger, page = read_ledger(ledger_path), read_text(board_path)
    except InputError as error:
        return PublishedState([str(error)], behind=False)
    screen = workspace_screen(workspace)
    faults: list[str] = []
    for case in ledger["cases"]:
        faults += (f"{ledger_path}: {case['case_id']}: {fault}" for fault in _faults(screen, case))
    faults += (f"{ledger_path}: privacy_boundary: {finding}" for finding in screen.findings(ledger["privacy_boundary"]))
    if page != board(ledger).replace("\r\n", "\n").replace("\r", "\n"):
        faults.append(f"{board_path} does not match {LEDGER_FILE}")
    cases = load_cases(workspace)
    behind = bool(cases) and _screen_cases(workspace, cases).ledger(ledger["generated_at"]) != ledger
    return PublishedState(faults, behind)


def _screen_cases(workspace: Workspace, cases: dict[str, Case]) -> Publication:
    """Redacts each case, and withholds it if what is left still has a fault."""
    screen = workspace_screen(workspace)
    passed_checks = {receipt.hash for receipt in Receipts(workspace).read("validation") if receipt.data["passed"]}
    publication = Publication()
    for case in cases.values():
        public = {name: case.public[name] for name in CASE_FIELDS}
        redacted = screen.redact(public)
        # Where a pasted conversation ends cannot be told, so cutting it out is not safe enough.
        faults = _transcript_faults(screen, public) or _faults(screen, redacted)
        if case.status == "validated" and not case.imported and passed_checks.isdisjoint(case.proof):
            faults.append("status: validated, with no validation receipt")
        if faults:
            publication.blocked[case.id] = faults
            continue
        publication.cases.append(redacted)
        if case.imported:
            publication.imported.append(case.id)
        if redacted != public:
            publication.redacted[case.id] = list(map(str, screen.findings(public)))
    return publication


def _transcript_faults(screen: Screen, case: dict[str, Any]) -> list[str]:
    """The first pasted conversation in the case. A list is also read as one text, since each turn may be an item."""
    joined_lists = {name: "\n".join(value) for name, value in case.items() if isinstance(value, list)}
    findings = [*screen.findings(case), *screen.findings(joined_lists)]
    return [str(finding) for finding in findings if finding.kind == "transcript"][:1]


def _faults(screen: Screen, case: dict[str, Any]) -> list[str]:
    return [*case_faults(case), *map(str, screen.findings(case))]
