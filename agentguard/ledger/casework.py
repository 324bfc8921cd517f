"""Opens, corrects and saves cases. Nothing is overwritten: each version supersedes the receipt before it."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from typing import Any

from agentguard.errors import InputError, suggest
from agentguard.ledger.cases import Case, load_cases
from agentguard.ledger.changes import find_change, load_changes
from agentguard.ledger.refusal import Refused
from agentguard.privacy import case_findings
from agentguard.receipts import Receipts
from agentguard.support.files import sha256
from agentguard.workspace import SHIPPED, Workspace

# What a new case says until it has a repair and a validation.
NO_REPAIR = "No repair yet."
NOT_VALIDATED = "Not validated yet."


def new_case(workspace: Workspace, problem: str) -> Case:
    """Starts a case. Hold `Receipts.writing()` until it is saved, so that nobody else takes its id.

    Args:
        workspace: The workspace.
        problem: What broke, in words that may be published.

    Returns:
        An unsaved case with the next free id.

    Example:
        >>> with Receipts(workspace).writing():
        ...     case = save(workspace, new_case(workspace, "Replies gave no source."))
    """
    public = {
        "case_id": free_id(load_cases(workspace)),
        "status": "review_pending",
        "problem_class": problem,
        "observer_decision": "review_pending",
        "repair": NO_REPAIR,
        "human_role": "Not recorded.",
        "validation": [NOT_VALIDATED],
        "anti_signals": [],
        "private_boundary": "The evidence and the receipts stay private.",
        "next_experiment": "None planned.",
    }
    return Case(public)


def free_id(taken: Container[str]) -> str:
    """The lowest case id that is not taken."""
    for number in range(1, 1000):
        case_id = f"case-{number:03}"
        if case_id not in taken:
            return case_id
    raise InputError("the public casebook has room for 999 cases, and all are taken")


def save(workspace: Workspace, case: Case, evidence: Mapping[str, bytes] | None = None) -> Case:
    """Writes a version of a case, unless nothing in it is new.

    Args:
        workspace: The workspace.
        case: A new case, or a changed copy of the latest version.
        evidence: The contents of any files to keep with it, by name. They stay private.

    Returns:
        The case as it was saved. Make further changes to this one.

    Raises:
        InputError: If another version was saved after this one was read.
    """
    receipts = Receipts(workspace)
    hashes = {name: sha256(content) for name, content in (evidence or {}).items()}
    case = replace(case, evidence=case.evidence | hashes)
    with receipts.writing():
        latest = load_cases(workspace).get(case.id)
        if latest and latest.record and latest.record != case.record:
            raise Refused(f"{case.id} has since been superseded by {latest.record.id}. Read it, and try again.")
        if case.is_saved:
            return case
        data = {"case": case.data(), "supersedes": case.record.hash if case.record else None}
        return Case.from_receipt(receipts.append("case", data, evidence))


def refresh_cases(workspace: Workspace) -> dict[str, Case]:
    """Like `load_cases`, but saves each case that has gone back to review, so that this outlives the fire log."""
    cases = load_cases(workspace)
    if all(case.is_saved for case in cases.values()):
        return cases
    with Receipts(workspace).writing():
        return {case.id: save(workspace, case) for case in load_cases(workspace).values()}


def correct(
    workspace: Workspace,
    case: Case,
    public: Mapping[str, Any],
    *,
    changes: Sequence[str] = (),
    scope: Sequence[str] = (),
    files: Sequence[str] = (),
    watch: str | None = None,
    replace_lists: bool = False,
) -> Case:
    """Makes a corrected copy of a case. If the repair changes, its review and its validation no longer count.

    Args:
        workspace: The workspace.
        case: The case as it is.
        public: New values for public fields, such as `{"repair": "Ask for a source."}`.
        changes: Changes that are part of the repair, each by its id or by the file that it edits.
        scope: Globs of the files that the repair may touch.
        files: Other files that the repair touched.
        watch: A card or trigger whose fire means that an anti-signal has occurred. It applies to the anti-signals in
            `public`, or else to all that the case has.
        replace_lists: Each list that is given replaces the case's own. By default it is added to it.

    Returns:
        The copy, not yet saved.

    Raises:
        InputError: For a blank field, an unknown change, card or trigger, or the status "validated", which only
            `validation.validate` gives.
    """
    _check_public_fields(case, public)
    watched = case.watch | _new_watches(workspace, public.get("anti_signals", case.public["anti_signals"]), watch)
    fields = dict(public)
    for name in ("validation", "anti_signals"):
        fields[name] = _merge(case.public[name], public.get(name, ()), replace_lists)
    corrected = replace(
        case.stating(**fields),
        changes=_merge(case.changes, _change_ids(workspace, changes), replace_lists),
        scope=_merge(case.scope, scope, replace_lists),
        files=_merge(case.files, files, replace_lists),
        watch={signal: source for signal, source in watched.items() if signal in fields["anti_signals"]},
    )
    if "status" in public:
        corrected = replace(corrected, sent_back="")
    if corrected.watch and not corrected.validated_at and corrected.record:
        # An imported case has no time of validation, so its anti-signals count from when it was recorded here.
        corrected = replace(corrected, validated_at=corrected.record.time)
    if corrected.status == "validated" and not has_anti_signal(corrected):
        raise Refused(f"{case.id} is validated, so it needs a warning sign that could be observed (--anti-signal)")
    if not case.imported and _repair_differs(case, corrected):
        return _without_approval(corrected)
    return corrected


def has_anti_signal(case: Case) -> bool:
    """Whether the case names something observable that would show its repair to have failed."""
    return all(finding.kind != "no_anti_signal" for finding in case_findings(case.public))


def extended(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """One of a case's lists with more entries, and without repeats or the `NOT_VALIDATED` placeholder."""
    kept = [entry for entry in old if entry != NOT_VALIDATED]
    return list(dict.fromkeys([*kept, *new]))


def _merge(old: list[str], new: Sequence[str], replace_old: bool) -> list[str]:
    if not new:
        return old
    if replace_old:
        return extended([], new)
    return extended(old, new)


def _check_public_fields(case: Case, public: Mapping[str, Any]) -> None:
    for name, value in public.items():
        texts = value if isinstance(value, list) else [value]
        if not all(text.strip() for text in texts):
            raise InputError(f"{name} cannot be blank")
    if public.get("status") == "validated":
        raise Refused(f"a case is validated only by a receipt. Next: agentguard ledger validate {case.id}")


def _change_ids(workspace: Workspace, names: Sequence[str]) -> list[str]:
    if not names:
        return []
    changes = load_changes(workspace, consumes=False)
    return [find_change(changes, name).id for name in names]


def _new_watches(workspace: Workspace, anti_signals: Sequence[str], source: str | None) -> dict[str, str]:
    if not source:
        return {}
    if not anti_signals:
        raise InputError("--watch needs a warning sign to watch for. Give one with --anti-signal.")
    known = _watchable_names(workspace)
    if source not in known:  # It could never fire, which would look as if all were well.
        raise InputError(f"there is no card or trigger named {source!r}. {suggest(source, known)}")
    return dict.fromkeys(anti_signals, source)


def _watchable_names(workspace: Workspace) -> set[str]:
    """Every card, and every trigger with and without its version."""
    from agentguard.triggers import Trigger

    names = set(workspace.card_names())
    for path in (*workspace.trigger_paths(), *(SHIPPED / "triggers").glob("*@*.yaml")):
        trigger_id = Trigger(path).id
        names |= {trigger_id, trigger_id.rpartition("@")[0]}
    return names


def _repair_differs(old: Case, new: Case) -> bool:
    return old.public["repair"] != new.public["repair"] or old.changes != new.changes or old.files != new.files


def _without_approval(case: Case) -> Case:
    """Neither a review nor a validation of a former repair says anything about the present one."""
    case = case.in_review("the repair changed after it was validated")
    if case.public["observer_decision"] in ("pass", "handled_with_receipt"):
        return replace(case.stating(observer_decision="review_pending"), reviewed="")
    return case
