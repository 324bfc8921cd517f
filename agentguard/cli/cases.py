"""The `agentguard ledger` commands that work on one case."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agentguard.cli.common import JsonOption, ModelOption, WorkspaceOption, print_json, print_table, say
from agentguard.cli.receipts import TimeoutOption, panel, refusals, warn_of_damage
from agentguard.errors import InputError, suggest
from agentguard.workspace import Workspace

if TYPE_CHECKING:
    from agentguard.ledger.cases import Case

_PUBLIC, _PRIVATE = "Public fields", "Private"

CaseArgument = Annotated[str, typer.Argument(metavar="CASE", help="Its id, such as case-001.")]


def record(
    id: Annotated[str | None, typer.Argument(metavar="[CASE]", help="The case to correct. Else a new one.")] = None,
    problem: Annotated[str | None, panel(_PUBLIC, "TEXT", "What broke.")] = None,
    repair: Annotated[str | None, panel(_PUBLIC, "TEXT", "What changed.")] = None,
    status: Annotated[
        str | None, panel(_PUBLIC, "NAME", "blocked, bounded_repair_plan, review_pending or superseded.")
    ] = None,
    anti_signal: Annotated[list[str] | None, panel(_PUBLIC, "TEXT", "What would show that the repair failed.")] = None,
    validation: Annotated[list[str] | None, panel(_PUBLIC, "TEXT", "What passed, in public words.")] = None,
    human_role: Annotated[str | None, panel(_PUBLIC, "TEXT", "What a person did.")] = None,
    private_boundary: Annotated[str | None, panel(_PUBLIC, "TEXT", "What is left out.")] = None,
    next_experiment: Annotated[str | None, panel(_PUBLIC, "TEXT", "What to try next.")] = None,
    noticed_by: Annotated[str | None, panel(_PRIVATE, "WHO", "Who or what found it.")] = None,
    evidence: Annotated[list[Path] | None, panel(_PRIVATE, "FILE", "A file to keep with the case.")] = None,
    change: Annotated[list[str] | None, panel(_PRIVATE, "CHANGE", "A change that is part of the repair.")] = None,
    file: Annotated[list[Path] | None, panel(_PRIVATE, "FILE", "Another file that the repair touched.")] = None,
    scope: Annotated[list[str] | None, panel(_PRIVATE, "GLOB", "The files that the repair may touch.")] = None,
    watch: Annotated[str | None, panel(_PRIVATE, "NAME", "The card or trigger whose fire is the anti-signal.")] = None,
    replace_lists: Annotated[
        bool, typer.Option("--replace", help="Replace the lists given. Else add to them.")
    ] = False,
    supersedes: Annotated[str | None, typer.Option(metavar="RECORD", help="Refuse unless this is the latest.")] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Open a case, or correct one. A correction supersedes the record before it."""
    from dataclasses import replace

    from agentguard.ledger import casework
    from agentguard.ledger.cases import find_case
    from agentguard.ledger.edits import Refused
    from agentguard.receipts import Receipts, locate
    from agentguard.support.files import read_bytes

    if not id and problem is None:
        raise InputError("a new case needs --problem TEXT. To correct a case, give its id.")
    given = {
        "status": _status(status),
        "problem_class": problem,
        "repair": repair,
        "human_role": human_role,
        "validation": validation or None,
        "anti_signals": anti_signal or None,
        "private_boundary": private_boundary,
        "next_experiment": next_experiment,
    }
    space = Workspace(workspace)
    kept = {locate(space, path): read_bytes(path) for path in evidence or ()}
    with refusals(as_json), Receipts(space).writing():
        old = find_case(casework.settle(space), id) if id else casework.new_case(space, problem or "")
        if supersedes and not (old.record and old.record.hash.startswith(supersedes)):
            raise Refused(f"{supersedes} is not the latest record of {old.id}. Next: agentguard ledger cases {old.id}")
        case = casework.correct(
            space,
            replace(old, noticed_by=noticed_by or old.noticed_by),
            {name: value for name, value in given.items() if value is not None},
            changes=change or (),
            scope=scope or (),
            files=[locate(space, path) for path in file or ()],
            watch=watch,
            replace_lists=replace_lists,
        )
        case = casework.save(space, case, kept)
    verb = "Opened" if not old.record else "Nothing is new in" if case.record == old.record else "Corrected"
    _finish(case, f"{verb} {case.id}, which is {case.status}.", as_json)


def cases(
    id: Annotated[str | None, typer.Argument(metavar="[CASE]", help="One case, in full. Else all.")] = None,
    status: Annotated[str | None, typer.Option(metavar="NAME", help="Only those with this status.")] = None,
    history: Annotated[bool, typer.Option("--history", help="Every record, superseded ones too.")] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Ask what broke, who noticed, what changed, what passed, what is blocked and what happens next time."""
    from agentguard.ledger import cases as ledger
    from agentguard.ledger.casework import settle

    space, status = Workspace(workspace), _status(status)
    warn_of_damage(space)
    try:
        known = settle(space)
    except OSError:  # A read-only ledger can still be asked.
        known = ledger.load_cases(space)
    chosen = [ledger.find_case(known, id)] if id else list(known.values())
    if id and not history:
        return print_json(_as_json(chosen[0])) if as_json else _print_case(space, chosen[0])
    if history:
        chosen = [version for case in chosen for version in ledger.history(space, case.id)]
    chosen = [case for case in chosen if status in (None, case.status)]
    if as_json:
        return print_json([_as_json(case) for case in chosen])
    if not chosen:
        return say("No such cases." if known else "No cases yet.\nNext: agentguard ledger record --problem TEXT")
    rows = (
        [case.id, _standing(case), case.record.id if case.record else "", case.public["problem_class"]]
        for case in chosen
    )
    print_table(["Case", "Status", "Record", "What broke"], rows)
    return say(f"Next: agentguard ledger cases {next((case for case in chosen if case.sent_back), chosen[-1]).id}")


def validate(
    id: CaseArgument,
    command: Annotated[str | None, typer.Option(help="A check that must exit with 0. Else the case's changes.")] = None,
    says: Annotated[str, typer.Option(metavar="TEXT", help="What passed, in public words.")] = "",
    timeout: TimeoutOption = 3600,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Mark a case validated. That takes a validation receipt and an anti-signal."""
    from agentguard.ledger import casework

    with refusals(as_json):
        case = casework.validate(Workspace(workspace), id, command, says=says, timeout=timeout)
    _finish(case, f"{case.id} is validated, on receipt {case.proof[-1][:12]}.", as_json)


def observe(
    id: CaseArgument,
    model: ModelOption = None,
    decision: Annotated[
        str | None,
        panel("As a person", "NAME", "pass, prompt_adjust, pause_or_confirm, missing_receipt or scope_creep."),
    ] = None,
    reason: Annotated[str, panel("As a person", "TEXT", "Why.")] = "",
    by: Annotated[str, panel("As a person", "WHO", "Who decided.")] = "operator",
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Have a model with a clean context, or a person, review a repair. Exits with 0 only on pass."""
    from agentguard.ledger import observer
    from agentguard.models import Ollama

    if model and decision:
        raise InputError("the observer is either a --model or a person with a --decision")
    asked = observer.Review(decision, reason, by) if decision else Ollama(model) if model else None
    with refusals(as_json):
        review, case = observer.observe(Workspace(workspace), id, asked)
    _finish(case, f"{review.decision} (by {review.by}): {review.reason}", as_json, review=vars(review))
    raise typer.Exit(review.decision != "pass")


def consolidate(
    id: CaseArgument,
    when: Annotated[
        list[str] | None, typer.Option(metavar="PHRASE", help="The operator's words that bring it up.")
    ] = None,
    trigger: Annotated[str | None, typer.Option(metavar="NAME@VERSION", help="Or a trigger that exists.")] = None,
    name: Annotated[str | None, typer.Option(help="The card's name. Else the case's.")] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Turn a validated case into a draft card, in shadow."""
    from agentguard.ledger import consolidation

    with refusals(as_json):
        files = consolidation.consolidate(Workspace(workspace), id, phrases=when or (), trigger=trigger, name=name)
    card = files[-1].stem
    if as_json:
        return print_json({"card": card, "mode": "shadow", "files": list(map(str, files))})
    say(f"Wrote {' and '.join(f'{file.parent.name}/{file.name}' for file in files)}. {card} is in shadow.")
    return say(f"Next: edit the draft, then: agentguard replay ARCHIVE --card {card}")


def _status(status: str | None) -> str | None:
    from agentguard.ledger.cases import STATUSES

    if status is not None and status not in STATUSES:
        raise InputError(f"--status: {status!r} is not a status. {suggest(status, STATUSES)}")
    return status


def _finish(case: "Case", summary: str, as_json: bool, **more: Any) -> None:
    if as_json:
        print_json(_as_json(case) | more)
    else:
        say(f"{summary}\nNext: {_next(case)}")


def _as_json(case: "Case") -> dict[str, Any]:
    private = {name: value for name, value in case.data().items() if name != "public"}
    record = case.record and {
        "id": case.record.id,
        "time": case.record.time,
        "supersedes": case.record.data["supersedes"],
    }
    return {**case.public, "private": private, "record": record}


def _standing(case: "Case") -> str:
    return case.status + (" (imported)" if case.imported else " (sent back)" if case.sent_back else "")


def _next(case: "Case") -> str:
    from agentguard.ledger.casework import NO_REPAIR

    if case.status in ("validated", "superseded") or (case.imported and not case.sent_back):
        card = f", or draft a card: agentguard ledger consolidate {case.id} --when PHRASE"
        return "agentguard ledger publish public" + (card if case.status == "validated" else "")
    if case.public["repair"] == NO_REPAIR:
        return f"agentguard ledger record {case.id} --repair TEXT --anti-signal TEXT"
    if not case.public["anti_signals"]:
        return f"agentguard ledger record {case.id} --anti-signal TEXT"
    if case.public["observer_decision"] in ("pause_or_confirm", "scope_creep"):
        return f"agentguard ledger observe {case.id} --decision pass --reason TEXT, once a person agrees"
    if unproven := next((id for id in case.changes if case.reviewed.startswith(f"{id} has no")), None):
        return f"agentguard change show {unproven}, and once that is complete: agentguard ledger observe {case.id}"
    if case.changes and case.public["observer_decision"] == "review_pending":
        return f"agentguard ledger observe {case.id}"
    return f"agentguard ledger validate {case.id}" + ("" if case.changes and not case.sent_back else " --command CHECK")


def _print_case(space: Workspace, case: "Case") -> None:
    from agentguard.ledger.changes import load_changes, standing
    from agentguard.receipts import Receipts

    public, changes = case.public, load_changes(space) if case.changes else {}
    linked = {id: standing(space, changes[id]) for id in case.changes if id in changes}
    blocked = [case.sent_back, *(f"{id}: {now.note}" for id, now in linked.items() if now.next)]
    if not any(blocked) and case.status not in ("validated", "superseded"):
        blocked = [f"The case is {case.status}."]
    ties = {signal: f" (when {source} fires)" for signal, source in case.watch.items()}
    kept = {name: Receipts(space).payload_path(hash) for name, hash in case.evidence.items()}
    answers = {
        "What broke": [public["problem_class"]],
        "Who noticed": [case.noticed_by or "Not recorded.", f"Human role: {public['human_role']}"],
        "What changed": [
            public["repair"],
            *(f"{id}: {now.stage}, {now.state}" for id, now in linked.items()),
            *case.files,
        ],
        "The observer": [public["observer_decision"] + (f": {case.reviewed}" if case.reviewed else "")],
        "What passed": [*public["validation"], *(f"receipt {hash[:12]}" for hash in case.proof)],
        "Still blocked": blocked if any(blocked) else ["Nothing."],
        "Next time": [
            *(f"Watch for: {each}{ties.get(each, '')}" for each in public["anti_signals"]),
            f"Next experiment: {public['next_experiment']}",
        ],
        "Evidence": [f"{name}: {path if path.exists() else 'pruned'}" for name, path in kept.items()],
    }
    rows = ([question, "\n".join(filter(None, lines))] for question, lines in answers.items() if lines)
    print_table([case.id, f"{_standing(case)}, record {case.record and case.record.id}"], rows)
    say(f"Next: {_next(case)}")
