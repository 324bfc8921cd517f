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

_PRIVACY_BOUNDARY = (
    "Generated from private records. Only the ten public fields of a case are here, redacted and screened for "
    "secrets, local paths, transcripts, contact details and listed private terms. Evidence and receipts stay private."
)
# The format has no field for imported cases, so `privacy_boundary` lists them after these words.
_IMPORTED = "Imported from another ledger, and not proven here:"

_PublicText = Annotated[str, Field(min_length=1)]
_PublicTexts = Annotated[list[_PublicText], Field(min_length=1)]


class _PublicCase(Strict):
    case_id: Annotated[str, Field(pattern=r"^case-[0-9]{3}$")]
    status: Literal["validated", "bounded_repair_plan", "blocked", "review_pending", "superseded"]
    problem_class: _PublicText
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
    repair: _PublicText
    human_role: _PublicText
    validation: _PublicTexts
    anti_signals: _PublicTexts
    private_boundary: _PublicText
    next_experiment: _PublicText


class _PublicLedger(Strict):
    format: Annotated[Literal["self-iteration-ledger/v0"], Field(alias="schema")]
    generated_at: Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:?\d\d)?$")]
    privacy_boundary: _PublicText
    cases: list[_PublicCase]


def privacy_boundary(imported: list[str]) -> str:
    """The text of a public ledger's `privacy_boundary`, given the ids of its imported cases."""
    if not imported:
        return _PRIVACY_BOUNDARY
    return f"{_PRIVACY_BOUNDARY} {_IMPORTED} {', '.join(imported)}."


def imported_ids(ledger: dict[str, Any]) -> list[str]:
    """The ids that a public ledger's `privacy_boundary` lists as imported."""
    return re.findall(r"case-\d{3}", ledger["privacy_boundary"].partition(_IMPORTED)[2])


def read_ledger(path: Path) -> dict[str, Any]:
    """Reads a public casebook.

    Raises:
        InputError: If it does not follow the format, or two of its cases have the same id.
    """
    data = parse_json(read_text(path), path)
    try:
        ledger = _PublicLedger.model_validate(data).model_dump(by_alias=True)
    except ValidationError as error:
        raise InputError("\n".join(f"{path}: {_describe(detail)}" for detail in error.errors()[:5])) from None
    for case_id, count in Counter(case["case_id"] for case in ledger["cases"]).items():
        if count > 1:
            raise InputError(f"{path}: {count} cases have the id {case_id}")
    return ledger


def case_faults(case: dict[str, Any]) -> list[str]:
    """Why a case's public fields are not fit to publish, privacy apart. No fault quotes the case."""
    faults: list[str] = []
    try:
        _PublicCase.model_validate(case)
    except ValidationError as error:  # An empty field is reported below, as blank.
        faults += (_describe(detail) for detail in error.errors() if case.get(str(detail["loc"][0])))
    faults += (f"{name}: blank" for name in CASE_FIELDS if _is_blank(case[name]))
    if case["status"] == "validated" and case["observer_decision"] == "missing_receipt":
        faults.append("status: validated, though the observer found a receipt missing")
    return faults


def import_ledger(workspace: Workspace, path: Path, *, renumber: bool = False) -> dict[str, list[Case]]:
    """Saves a public casebook's cases in the private one, as they are, marked as imported.

    Args:
        workspace: The workspace.
        path: A file in the public format.
        renumber: Gives a new id to a case whose id is taken by a different one. Otherwise it updates a case that was
            imported before, and a clash with one of the workspace's own is an error.

    Returns:
        The cases, under "added", "updated" and "unchanged".
    """
    incoming = read_ledger(path)["cases"]
    result: dict[str, list[Case]] = {"added": [], "updated": [], "unchanged": []}
    with Receipts(workspace).writing():
        known = load_cases(workspace)
        if renumber:
            incoming = _renumbered(incoming, known)
        else:
            _refuse_clashes(incoming, known, path)
        for public in incoming:
            existing = known.get(public["case_id"])
            if existing is None:
                result["added"].append(save(workspace, Case(public, imported=True)))
            elif existing.public == public:
                result["unchanged"].append(existing)
            else:
                result["updated"].append(save(workspace, replace(existing, public=public)))
    return result


def _refuse_clashes(incoming: list[dict[str, Any]], known: dict[str, Case], path: Path) -> None:
    clashes = []
    for public in incoming:
        existing = known.get(public["case_id"])
        if existing and not existing.imported and existing.public != public:
            clashes.append(existing.id)
    if clashes:
        raise InputError(
            f"{path}: your casebook already has {', '.join(clashes)}. To give them new ids, add --renumber."
        )


def _renumbered(incoming: list[dict[str, Any]], known: dict[str, Case]) -> list[dict[str, Any]]:
    """Moves each case whose id is taken to a free id, or to the id under which it was imported before."""
    taken = {*known, *(public["case_id"] for public in incoming)}
    renumbered = []
    for public in incoming:
        existing = known.get(public["case_id"])
        if existing and existing.public != public:
            copies = (case.id for case in known.values() if case.public == public | {"case_id": case.id})
            new_id = next(copies, None) or free_id(taken)
            taken.add(new_id)
            public = public | {"case_id": new_id}
        renumbered.append(public)
    return renumbered


def _is_blank(value: str | list[str]) -> bool:
    texts = value if isinstance(value, list) else [value]
    return not texts or not all(any(map(str.isalnum, text)) for text in texts)


def _describe(error: Any) -> str:
    """One of pydantic's errors. It quotes no value and no unknown key, since private text could be anywhere."""
    location, cause = error["loc"], str(error["msg"])
    if error["type"] == "extra_forbidden":
        known = CASE_FIELDS if len(location) > 1 else ("schema", "generated_at", "privacy_boundary", "cases")
        cause = f"unknown key. {suggest(str(location[-1]), known)}"
        location = location[:-1]
    elif error["type"] == "model_type":
        cause = "expected a JSON object"
    if not location:
        return cause
    return f"{'.'.join(map(str, location))}: {cause}"
