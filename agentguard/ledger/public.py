"""The public format, self-iteration-ledger/v0: reading it, checking it and importing it."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError

from agentguard.errors import InputError, suggest
from agentguard.ledger.cases import Case, load_cases
from agentguard.ledger.casework import free_id, save
from agentguard.privacy import CASE_FIELDS
from agentguard.receipts import Receipts
from agentguard.support.files import read_text
from agentguard.support.parsing import Strict, parse_json
from agentguard.workspace import Workspace

SCHEMA = "self-iteration-ledger/v0"

_BOUNDARY = (
    "Generated from private records. Only the ten public fields of a case are here, redacted and screened for "
    "secrets, local paths, transcripts, contact details and listed private terms. Evidence and receipts stay private."
)
# The format has no field for this, so the boundary says it in words that the board can read back.
_IMPORTED = "Imported from another ledger, and not proven here:"

_Text = Annotated[str, Field(min_length=1)]
_Texts = Annotated[list[_Text], Field(min_length=1)]


class _Case(Strict):
    case_id: Annotated[str, Field(pattern=r"^case-[0-9]{3}$")]
    status: Literal["validated", "bounded_repair_plan", "blocked", "review_pending", "superseded"]
    problem_class: _Text
    observer_decision: Literal[
        "pass",
        "prompt_adjust",
        "pause_or_confirm",
        "missing_receipt",
        "scope_creep",
        "repair_plan",
        "handled_with_receipt",
        "review_pending",
    ]
    repair: _Text
    human_role: _Text
    validation: _Texts
    anti_signals: _Texts
    private_boundary: _Text
    next_experiment: _Text


class _Ledger(Strict):
    format: Annotated[Literal["self-iteration-ledger/v0"], Field(alias="schema")]
    generated_at: Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:?\d\d)?$")]
    privacy_boundary: _Text
    cases: list[_Case]


def boundary(imported: list[str]) -> str:
    return f"{_BOUNDARY} {_IMPORTED} {', '.join(imported)}." if imported else _BOUNDARY


def imported_ids(ledger: dict[str, Any]) -> list[str]:
    return re.findall(r"case-\d{3}", ledger["privacy_boundary"].partition(_IMPORTED)[2])


def read_ledger(path: Path) -> dict[str, Any]:
    """A file that meets the schema, and whose ids are distinct."""
    data = parse_json(read_text(path), path)
    try:
        ledger = _Ledger.model_validate(data).model_dump(by_alias=True)
    except ValidationError as error:
        raise InputError("\n".join(f"{path}: {_fault(each)}" for each in error.errors()[:5])) from None
    for id, times in Counter(case["case_id"] for case in ledger["cases"]).items():
        if times > 1:
            raise InputError(f"{path}: {times} cases have the id {id}")
    return ledger


def case_faults(case: dict[str, Any]) -> list[str]:
    """What the schema forbids, and what it misses. No fault quotes the case."""
    faults: list[str] = []
    try:
        _Case.model_validate(case)
    except ValidationError as error:
        faults += (_fault(each) for each in error.errors() if case.get(str(each["loc"][0])))
    for name in CASE_FIELDS:
        texts = case[name] if isinstance(case[name], list) else [case[name]]
        if not texts or not all(any(map(str.isalnum, text)) for text in texts):
            faults.append(f"{name}: blank")
    if (case["status"], case["observer_decision"]) == ("validated", "missing_receipt"):
        faults.append("status: validated, though the observer found a receipt missing")
    return faults


def import_ledger(workspace: Workspace, path: Path, *, renumber: bool = False) -> dict[str, list[Case]]:
    """Reads the cases in as they are, marked as imported. Returns them as `added`, `updated` and `unchanged`."""
    incoming = read_ledger(path)["cases"]
    result: dict[str, list[Case]] = {"added": [], "updated": [], "unchanged": []}
    with Receipts(workspace).writing():
        known = load_cases(workspace)
        ours = [each["case_id"] for each in incoming if _clashes(known.get(each["case_id"]), each)]
        if ours and not renumber:
            raise InputError(
                f"{path}: this ledger has its own {', '.join(ours)}. To give them new ids, add --renumber."
            )
        taken = dict.fromkeys([*known, *(each["case_id"] for each in incoming)])
        for public in incoming:
            old = known.get(public["case_id"])
            if renumber and old and old.public != public:
                twins = (case for case in known.values() if case.public == public | {"case_id": case.id})
                old = next(twins, None)
                public = public | {"case_id": old.id if old else free_id(taken)}
                taken[public["case_id"]] = None
            if old and old.public == public:
                result["unchanged"].append(old)
            else:
                case = replace(old, public=public) if old else Case(public, imported=True)
                result["updated" if old else "added"].append(save(workspace, case))
    return result


def _fault(error: Any) -> str:
    """Quotes no value and no unknown key, since private text may stand in any place."""
    place, cause = error["loc"], error["msg"]
    if error["type"] == "extra_forbidden":
        known = CASE_FIELDS if len(place) > 1 else ("schema", "generated_at", "privacy_boundary", "cases")
        place, cause = place[:-1], f"unknown key. {suggest(str(place[-1]), known)}"
    elif error["type"] == "model_type":
        cause = "expected a JSON object"
    return f"{'.'.join(map(str, place))}: {cause}" if place else str(cause)


def _clashes(known: Case | None, public: dict[str, Any]) -> bool:
    return known is not None and not known.imported and known.public != public
