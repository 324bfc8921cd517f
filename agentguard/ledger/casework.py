"""Opens, corrects and validates cases. Nothing is overwritten: a correction supersedes the record before it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from agentguard.errors import InputError, suggest
from agentguard.ledger import commands
from agentguard.ledger.cases import Case, find_case, from_record, load_cases
from agentguard.ledger.changes import find_change, load_changes, standing
from agentguard.ledger.edits import Refused
from agentguard.privacy import case_findings, mask
from agentguard.receipts import Receipts
from agentguard.support.files import sha256
from agentguard.workspace import SHIPPED, Workspace

_NOT_VALIDATED = "Not validated yet."
NO_REPAIR = "No repair yet."


def new_case(workspace: Workspace, problem: str) -> Case:
    """An unsaved case under the next free id. Hold the ledger's lock until it is saved."""
    public = {
        "case_id": free_id(load_cases(workspace)),
        "status": "review_pending",
        "problem_class": problem,
        "observer_decision": "review_pending",
        "repair": NO_REPAIR,
        "human_role": "Not recorded.",
        "validation": [_NOT_VALIDATED],
        "anti_signals": [],
        "private_boundary": "The evidence and the receipts stay private.",
        "next_experiment": "None planned.",
    }
    return Case(public)


def free_id(taken: Mapping[str, Any]) -> str:
    ids = (f"case-{number:03}" for number in range(1, 1000))
    if (id := next((id for id in ids if id not in taken), None)) is None:
        raise InputError("the public format has room for 999 cases, and all are taken")
    return id


def save(workspace: Workspace, case: Case, evidence: Mapping[str, bytes] | None = None) -> Case:
    """Supersedes the record that `case` was read from, unless another already has."""
    receipts = Receipts(workspace)
    case = replace(case, evidence=case.evidence | {name: sha256(data) for name, data in (evidence or {}).items()})
    with receipts.writing():
        latest = load_cases(workspace).get(case.id)
        if latest and latest.record and latest.record != case.record:
            raise Refused(f"{case.id} has since been superseded by {latest.record.id}. Read it, and try again.")
        if case.record and case == from_record(case.record):
            return case
        data = {"case": case.data(), "supersedes": case.record and case.record.hash}
        return from_record(receipts.append("case", data, evidence))


def settle(workspace: Workspace) -> dict[str, Case]:
    """The cases, with each return to review written down, so that it outlives the fire log."""
    cases = load_cases(workspace)
    if any(case.record and case != from_record(case.record) for case in cases.values()):
        with Receipts(workspace).writing():
            cases = {id: save(workspace, case) for id, case in load_cases(workspace).items()}
    return cases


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
    """The case with new public fields and links. `watch` ties the anti-signals given, or else all of them."""

    def listed(old: list[str], new: Sequence[str]) -> list[str]:
        return _joined(() if replace_lists else [each for each in old if each != _NOT_VALIDATED], new) if new else old

    for name, value in public.items():
        if not all(text.strip() for text in (value if isinstance(value, list) else [value])):
            raise InputError(f"{name} cannot be blank")
    if public.get("status") == "validated":
        raise Refused(f"a case is validated only by a receipt. Next: agentguard ledger validate {case.id}")
    known = load_changes(workspace, consumes=False) if changes else {}
    signals = public.get("anti_signals", case.public["anti_signals"])
    if watch and not signals:
        raise InputError("there is no anti-signal to tie. Give one with --anti-signal.")
    ties = case.watch | (dict.fromkeys(signals, _source(workspace, watch)) if watch else {})
    lists = {name: listed(case.public[name], public.get(name, ())) for name in ("validation", "anti_signals")}
    new = replace(
        case.stating(**{**public, **lists}),
        changes=listed(case.changes, [find_change(known, name).id for name in changes]),
        scope=listed(case.scope, scope),
        files=listed(case.files, files),
        watch={signal: source for signal, source in ties.items() if signal in lists["anti_signals"]},
        sent_back="" if "status" in public else case.sent_back,
    )
    if new.watch and not new.validated_at and new.record:  # An imported case counts from when it came.
        new = replace(new, validated_at=new.record.time)
    if new.status == "validated" and not _has_anti_signal(new):
        raise Refused(f"{case.id} is validated, so it needs an anti-signal that could be observed")
    other_work = (new.changes, new.files) != (case.changes, case.files)
    if not case.imported and (other_work or new.public["repair"] != case.public["repair"]):
        # Neither a review nor a validation of the former repair says anything about this one.
        new = new.in_review("the repair changed after it was validated")
        if new.public["observer_decision"] in ("pass", "handled_with_receipt"):
            new = replace(new.stating(observer_decision="review_pending"), reviewed="")
    return new


def validate(
    workspace: Workspace, id: str, command: str | None = None, *, says: str = "", timeout: float = commands.TIMEOUT
) -> Case:
    """Marks a case validated, on a command that passes or on its installed changes. A failed check is kept too."""
    receipts, case = Receipts(workspace), find_case(settle(workspace), id)
    decision = case.public["observer_decision"]
    if not _has_anti_signal(case):
        raise Refused(
            f"{id} needs an anti-signal that could be observed. Next: agentguard ledger record {id} --anti-signal TEXT"
        )
    if case.public["repair"] == NO_REPAIR:
        raise Refused(f"{id} has no repair to validate. Next: agentguard ledger record {id} --repair TEXT")
    if decision in ("pause_or_confirm", "scope_creep"):
        raise Refused(
            f"the observer said {decision}, so {id} needs another review. Next: agentguard ledger observe {id}"
        )

    lines, changes = [], load_changes(workspace)
    linked = [(changes[each], standing(workspace, changes[each])) for each in case.changes if each in changes]
    in_force = [change for change, now in linked if now.state == "installed"]
    for change, now in linked:
        if now.state not in ("installed", "replaced", "rejected", "rolled back", "unknown", "stale"):
            raise Refused(f"{change.id} is not in force. {now.note} Next: {now.next}")
    if case.sent_back and case.validated_at:  # The same proof cannot answer what went wrong after it.
        in_force = [change for change in in_force if change.need("decision").time > case.validated_at]
    for change in in_force:
        result = change.need("evaluation").data["result"]
        lines.append(
            f"On {result['items']} held-out items, the score went from {result['before']:.2f} to {result['after']:.2f}."
        )
    record: dict[str, Any] = {"case": id, "decisions": [change.need("decision").hash for change in in_force]}
    if command:
        outcome = commands.run(commands.split(command), timeout)
        record |= {"command": mask(command), "passed": not outcome.fault}
        receipt = receipts.append("validation", record, {"output": outcome.output, "errors": outcome.errors})
        if outcome.fault:
            save(workspace, case.in_review(f"its check failed at {receipt.time}"))
            raise Refused(f"the check failed: {mask(outcome.fault)}. It is kept as receipt {receipt.id}.")
        lines.append("The recorded check passes.")
    elif in_force:
        receipt = receipts.append("validation", record | {"passed": True})
    else:
        raise Refused(f"{id} has no new validation receipt. Give a check with --command, or link an installed change.")

    earlier = [line for line in case.public["validation"] if line != _NOT_VALIDATED]
    case = case.stating(
        status="validated",
        validation=_joined(earlier, [says] if says.strip() else lines),
        observer_decision="handled_with_receipt" if decision in ("review_pending", "missing_receipt") else decision,
    )
    proof = [*case.proof, receipt.hash]
    return save(workspace, replace(case, imported=False, proof=proof, validated_at=receipt.time, sent_back=""))


def _has_anti_signal(case: Case) -> bool:
    return all(finding.kind != "no_anti_signal" for finding in case_findings(case.public))


def _source(workspace: Workspace, name: str) -> str:
    """A tie to something that can never fire would be a silent all-clear."""
    from agentguard.triggers import Trigger

    ids = [Trigger(path).id for path in (*workspace.trigger_paths(), *(SHIPPED / "triggers").glob("*@*.yaml"))]
    known = {*workspace.card_paths(), *ids, *(id.rpartition("@")[0] for id in ids)}
    if name not in known:
        raise InputError(f"there is no card or trigger named {name!r}. {suggest(name, known)}")
    return name


def _joined(old: Sequence[str], new: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*old, *new]))
