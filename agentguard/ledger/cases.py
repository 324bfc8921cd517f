"""Reads cases from their receipts. A case is one problem, its repair, and the proof that the repair worked."""

from dataclasses import dataclass, field, replace
from typing import Any

from agentguard.errors import InputError, suggest
from agentguard.receipts import Receipt, Receipts
from agentguard.workspace import Workspace

STATUSES = ("validated", "bounded_repair_plan", "blocked", "review_pending", "superseded")
OBSERVER_DECISIONS = ("pass", "prompt_adjust", "pause_or_confirm", "missing_receipt", "scope_creep")
# After one of these, a case cannot be validated until it has been reviewed again.
BLOCKING_DECISIONS = ("pause_or_confirm", "scope_creep")


@dataclass(frozen=True)
class Case:
    """One version of a case. To change it, make a copy and give that to `casework.save`.

    Attributes:
        public: The ten fields of the public format. Nothing else is ever published. Among them are the
            `anti_signals`, which are the signs that would show the repair to have failed.
        imported: Whether it came from another casebook and has not been validated here.
        noticed_by: Who or what found the problem.
        changes: The ids of the changes that make up the repair.
        scope: Globs of the files that the repair may touch.
        files: The files that the repair touched other than through a change.
        evidence: The hash of each file that is kept with the case, by name.
        watch: By warning sign, the card or trigger whose fire means that it has occurred.
        proof: The hashes of the validation receipts behind its status.
        validated_at: When it was last validated. Only later fires count as warning signs.
        reviewed: The reason that the observer gave.
        sent_back: Why it is in review again after it was validated, or else empty.
        record: The receipt that this version was read from, or None if the case was never saved.
    """

    public: dict[str, Any]
    imported: bool = False
    noticed_by: str = ""
    changes: list[str] = field(default_factory=list)
    scope: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    evidence: dict[str, str] = field(default_factory=dict)
    watch: dict[str, str] = field(default_factory=dict)
    proof: list[str] = field(default_factory=list)
    validated_at: str | None = None
    reviewed: str = ""
    sent_back: str = ""
    record: Receipt | None = field(default=None, compare=False)

    @classmethod
    def from_receipt(cls, receipt: Receipt) -> "Case":
        """The version of a case that a receipt of kind "case" holds."""
        return cls(**receipt.data["case"], record=receipt)

    @property
    def id(self) -> str:
        """Such as "case-001"."""
        return str(self.public["case_id"])

    @property
    def status(self) -> str:
        """One of `STATUSES`."""
        return str(self.public["status"])

    @property
    def is_saved(self) -> bool:
        """Whether it is exactly as its receipt has it."""
        return self.record is not None and self == Case.from_receipt(self.record)

    def stating(self, **public: Any) -> "Case":
        """A copy with these public fields replaced, as in `case.stating(status="blocked")`."""
        return replace(self, public=self.public | public)

    def in_review(self, reason: str) -> "Case":
        """A copy of a validated case that is back in review, without its proof. Any other case is returned as it is."""
        if self.status != "validated":
            return self
        return replace(self.stating(status="review_pending"), proof=[], sent_back=reason)

    def data(self) -> dict[str, Any]:
        """The fields that a receipt stores, which are all but `record`."""
        return {name: value for name, value in vars(self).items() if name != "record"}


def load_cases(workspace: Workspace) -> dict[str, Case]:
    """Reads the latest version of every case. Nothing is written.

    Args:
        workspace: Whose receipts and fire logs to read.

    Returns:
        The cases by id, in order. A validated case shows as back in review if one of its changes has since been
        rolled back, or a card or trigger that it watches has fired.
    """
    cases: dict[str, Case] = {}
    for receipt in Receipts(workspace).read("case", "rollback"):
        if receipt.kind == "case":
            case = Case.from_receipt(receipt)
            cases[case.id] = case
        else:
            _apply_rollback(cases, receipt)
    _apply_anti_signals(cases, workspace)
    return dict(sorted(cases.items()))


def find_case(cases: dict[str, Case], id: str) -> Case:
    """The case with this id. If there is none, raises an InputError that suggests one."""
    if id not in cases:
        hint = suggest(id, cases) if cases else "Open one with: agentguard ledger record --problem TEXT"
        raise InputError(f"there is no case {id!r}. {hint}")
    return cases[id]


def case_history(workspace: Workspace, id: str) -> list[Case]:
    """Every version of a case, oldest first."""
    versions = map(Case.from_receipt, Receipts(workspace).read("case"))
    return [case for case in versions if case.id == id]


def _apply_rollback(cases: dict[str, Case], rollback: Receipt) -> None:
    change_id = rollback.data["change"]
    for case in list(cases.values()):
        if change_id in case.changes:
            cases[case.id] = case.in_review(f"{change_id} was rolled back at {rollback.time}")


def _apply_anti_signals(cases: dict[str, Case], workspace: Workspace) -> None:
    watching = [case for case in cases.values() if case.status == "validated" and case.watch]
    if not watching:
        return
    last_fired = _last_fire_times(workspace)
    for case in watching:
        for signal, source in case.watch.items():
            if last_fired.get(source, "") > (case.validated_at or ""):
                reason = f"{source} fired at {last_fired[source]}, which is the warning sign: {signal}"
                cases[case.id] = case.in_review(reason)


def _last_fire_times(workspace: Workspace) -> dict[str, str]:
    """When each card, each trigger and each version of a trigger last fired."""
    from agentguard.fires import logged_cards, read_fires

    times: dict[str, str] = {}
    for card in logged_cards(workspace):
        for fire in read_fires(workspace, card):
            sources = [card]
            if fire.trigger:
                sources += [fire.trigger, fire.trigger.rpartition("@")[0]]
            for source in sources:
                times[source] = max(times.get(source, ""), fire.time or "")
    return times
