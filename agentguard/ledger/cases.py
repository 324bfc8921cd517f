"""Cases as their latest records tell them."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from agentguard.errors import InputError, suggest
from agentguard.receipts import Receipt, Receipts
from agentguard.workspace import Workspace

STATUSES = ("validated", "bounded_repair_plan", "blocked", "review_pending", "superseded")
OBSERVER_DECISIONS = ("pass", "prompt_adjust", "pause_or_confirm", "missing_receipt", "scope_creep")


@dataclass(frozen=True)
class Case:
    """Only `public` can ever be published."""

    public: dict[str, Any]
    imported: bool = False
    noticed_by: str = ""
    changes: list[str] = field(default_factory=list)
    scope: list[str] = field(default_factory=list)  # Globs of the files that the repair may touch.
    files: list[str] = field(default_factory=list)  # Files that it touched other than through a change.
    evidence: dict[str, str] = field(default_factory=dict)  # Payloads by name.
    watch: dict[str, str] = field(default_factory=dict)  # The card or trigger that each anti-signal is tied to.
    proof: list[str] = field(default_factory=list)  # The validation receipts behind the status.
    validated_at: str | None = None
    reviewed: str = ""  # The observer's reason.
    sent_back: str = ""  # Why it is in review again.
    record: Receipt | None = field(default=None, compare=False)

    @property
    def id(self) -> str:
        return str(self.public["case_id"])

    @property
    def status(self) -> str:
        return str(self.public["status"])

    def stating(self, **public: Any) -> "Case":
        return replace(self, public=self.public | public)

    def in_review(self, reason: str) -> "Case":
        """A validated case goes back to review, where its old proof no longer counts."""
        if self.status != "validated":
            return self
        return replace(self.stating(status="review_pending"), proof=[], sent_back=reason)

    def data(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "record"}


def from_record(record: Receipt) -> Case:
    return Case(**record.data["case"], record=record)


def load_cases(workspace: Workspace) -> dict[str, Case]:
    """The latest version of each case. One whose anti-signal has fired since shows as back in review."""
    cases: dict[str, Case] = {}
    for receipt in Receipts(workspace).read("case", "rollback"):
        if receipt.kind == "case":
            case = from_record(receipt)
            cases[case.id] = case
        else:
            change = receipt.data["change"]
            undone = (case for case in cases.values() if change in case.changes)
            cases |= {case.id: case.in_review(f"{change} was rolled back at {receipt.time}") for case in undone}
    watching = [case for case in cases.values() if case.status == "validated" and case.watch]
    fired = _last_fires(workspace) if watching else {}
    for case in watching:
        for signal, source in case.watch.items():
            if fired.get(source, "") > (case.validated_at or ""):
                cases[case.id] = case.in_review(
                    f"{source} fired at {fired[source]}, which is the anti-signal: {signal}"
                )
    return dict(sorted(cases.items()))


def find_case(cases: dict[str, Case], id: str) -> Case:
    if id not in cases:
        hint = suggest(id, cases) if cases else "Open one with: agentguard ledger record --problem TEXT"
        raise InputError(f"there is no case {id!r}. {hint}")
    return cases[id]


def history(workspace: Workspace, id: str) -> list[Case]:
    """Every version of a case, oldest first."""
    return [case for case in map(from_record, Receipts(workspace).read("case")) if case.id == id]


def logged_cards(workspace: Workspace) -> list[str]:
    """Everything with a fire log, which includes self-protection and cards that have since been removed."""
    return sorted(
        path.stem for path in workspace.state.glob("*.jsonl") if re.fullmatch(r"[A-Za-z0-9][\w-]*", path.stem, re.ASCII)
    )


def _last_fires(workspace: Workspace) -> dict[str, str]:
    """When each card, each trigger and each version of a trigger last fired."""
    from agentguard.fires import read_fires

    last: dict[str, str] = {}
    for card in logged_cards(workspace):
        for fire in read_fires(workspace, card):
            for source in (card, *((fire.trigger, fire.trigger.rpartition("@")[0]) if fire.trigger else ())):
                last[source] = max(last.get(source, ""), fire.time or "")
    return last
