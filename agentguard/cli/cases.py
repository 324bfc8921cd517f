"""The `agentguard ledger` commands that work on one case."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agentguard.cli.common import JsonOption, ModelOption, WorkspaceOption, print_json, say
from agentguard.cli.receipts import TimeoutOption, exit_if_refused, option_in, warn_of_damage
from agentguard.errors import InputError, suggest
from agentguard.ledger.refusal import Refused
from agentguard.workspace import Workspace

if TYPE_CHECKING:
    from agentguard.ledger.cases import Case

_PUBLIC, _PRIVATE = "Published with the case", "Kept private"

CaseArgument = Annotated[str, typer.Argument(metavar="CASE", help="The case's id, such as case-001.")]


def record(
    id: Annotated[
        str | None, typer.Argument(metavar="CASE", help="The case to update. Without it, a new one is opened.")
    ] = None,
    problem: Annotated[str | None, option_in(_PUBLIC, "TEXT", "What broke.")] = None,
    repair: Annotated[str | None, option_in(_PUBLIC, "TEXT", "What changed.")] = None,
    status: Annotated[
        str | None,
        option_in(
            _PUBLIC,
            "NAME",
            "blocked (stalled), bounded_repair_plan (a repair is planned), review_pending or superseded.",
        ),
    ] = None,
    anti_signal: Annotated[
        list[str] | None, option_in(_PUBLIC, "TEXT", "A warning sign: what would show that the repair has failed.")
    ] = None,
    validation: Annotated[
        list[str] | None, option_in(_PUBLIC, "TEXT", "Which check passed, in words that are fit to publish.")
    ] = None,
    human_role: Annotated[str | None, option_in(_PUBLIC, "TEXT", "What a person did.")] = None,
    private_boundary: Annotated[
        str | None, option_in(_PUBLIC, "TEXT", "What kind of detail you have kept private.")
    ] = None,
    next_experiment: Annotated[str | None, option_in(_PUBLIC, "TEXT", "What to try next.")] = None,
    noticed_by: Annotated[str | None, option_in(_PRIVATE, "WHO", "Who or what found it.")] = None,
    evidence: Annotated[list[Path] | None, option_in(_PRIVATE, "FILE", "A file to keep with the case.")] = None,
    change: Annotated[list[str] | None, option_in(_PRIVATE, "CHANGE", "A change that is part of the repair.")] = None,
    file: Annotated[list[Path] | None, option_in(_PRIVATE, "FILE", "Another file that the repair touched.")] = None,
    scope: Annotated[
        list[str] | None,
        option_in(_PRIVATE, "GLOB", "The files that the repair may touch. `observe` fails it for any other."),
    ] = None,
    watch: Annotated[
        str | None,
        option_in(_PRIVATE, "NAME", "A card or trigger. If it fires after validation, the case goes back to review."),
    ] = None,
    replace_lists: Annotated[
        bool, typer.Option("--replace", help="Have repeatable options replace the earlier values, not add to them.")
    ] = False,
    supersedes: Annotated[
        str | None,
        typer.Option(metavar="RECORD", help="For scripts: refuse unless this is still the case's latest record."),
    ] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Open a case about something that broke, or update one. Earlier versions are kept."""
    from agentguard.cli import case_output
    from agentguard.ledger import casework
    from agentguard.receipts import Receipts, locate
    from agentguard.support.files import read_bytes

    if not id and problem is None:
        raise InputError("a new case needs --problem TEXT. To correct a case, give its id.")
    _check_status(status)
    public = {
        "status": status,
        "problem_class": problem,
        "repair": repair,
        "human_role": human_role,
        "validation": validation or None,
        "anti_signals": anti_signal or None,
        "private_boundary": private_boundary,
        "next_experiment": next_experiment,
    }
    space = Workspace(workspace)
    contents = {locate(space, path): read_bytes(path) for path in evidence or ()}
    with exit_if_refused(as_json), Receipts(space).writing():
        old = _case_to_edit(space, id, problem, supersedes)
        case = casework.correct(
            space,
            replace(old, noticed_by=noticed_by or old.noticed_by),
            {name: value for name, value in public.items() if value is not None},
            changes=change or (),
            scope=scope or (),
            files=[locate(space, path) for path in file or ()],
            watch=watch,
            replace_lists=replace_lists,
        )
        case = casework.save(space, case, contents)
    case_output.print_ending(case, _describe_save(old, case), as_json)


def cases(
    id: Annotated[
        str | None, typer.Argument(metavar="CASE", help="Show this case in full. Default: list them all.")
    ] = None,
    status: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Only this status: validated, review_pending, bounded_repair_plan, blocked or superseded.",
        ),
    ] = None,
    history: Annotated[bool, typer.Option("--history", help="List the earlier versions too.")] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the cases, or show one: what broke, what changed and what is left to do."""
    from agentguard.cli import case_output
    from agentguard.ledger.cases import find_case

    space = Workspace(workspace)
    _check_status(status)
    warn_of_damage(space)
    known = _current_cases(space)
    if id and not history:
        case = find_case(known, id)
        if as_json:
            print_json(case_output.case_as_json(case))
        else:
            case_output.print_case(space, case)
        return
    listed = _cases_to_list(space, known, id, status, history)
    if as_json:
        print_json([case_output.case_as_json(case) for case in listed])
    elif listed:
        case_output.print_cases(listed)
    elif known:
        say("No such cases.")
    else:
        say("No cases yet.\nNext: agentguard ledger record --problem TEXT")


def validate(
    id: CaseArgument,
    command: Annotated[
        str | None,
        typer.Option(help="A check that must exit with 0. Without it, the case's installed changes are the proof."),
    ] = None,
    says: Annotated[
        str, typer.Option(metavar="TEXT", help="Which check passed, in words that are fit to publish.")
    ] = "",
    timeout: TimeoutOption = 3600,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check that a repair works, and mark its case as validated.

    First use `ledger record` to give the case a repair and a warning sign (--repair, --anti-signal).
    """
    from agentguard.cli import case_output
    from agentguard.ledger import validation

    with exit_if_refused(as_json):
        case = validation.validate(Workspace(workspace), id, command, says=says, timeout=timeout)
    case_output.print_ending(case, f"{case.id} is validated, on receipt {case.proof[-1][:12]}.", as_json)


def observe(
    id: CaseArgument,
    model: ModelOption = None,
    decision: Annotated[
        str | None,
        option_in(
            "As a person",
            "NAME",
            "Your review: pass, prompt_adjust (reword it), pause_or_confirm (too risky), "
            "missing_receipt (not proven) or scope_creep (it does too much).",
        ),
    ] = None,
    reason: Annotated[str, option_in("As a person", "TEXT", "Why. It is needed with --decision.")] = "",
    by: Annotated[str, option_in("As a person", "WHO", "Who decided.")] = "operator",
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Have a model or a person review a repair. Exits with 0 only if it passes."""
    from agentguard.cli import case_output
    from agentguard.ledger import observer
    from agentguard.models import Ollama

    if model and decision:
        raise InputError("the observer is either a --model or a person with a --decision")
    reviewer: observer.Model | observer.CaseReview | None = None
    if decision:
        reviewer = observer.CaseReview(decision, reason, by)
    elif model:
        reviewer = Ollama(model)
    with exit_if_refused(as_json):
        review, case = observer.observe(Workspace(workspace), id, reviewer)
    summary = f"{review.decision} (by {review.by}): {review.reason}"
    case_output.print_ending(case, summary, as_json, review=asdict(review))
    raise typer.Exit(review.decision != "pass")


def consolidate(
    id: CaseArgument,
    when: Annotated[
        list[str] | None, typer.Option(metavar="PHRASE", help="Show the card when the operator says this.")
    ] = None,
    trigger: Annotated[
        str | None, typer.Option(metavar="NAME@VERSION", help="Use this trigger, in place of --when.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="The card's name. Default: made from the case's id.")] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Draft a card that reminds the model of a validated case. It starts in shadow."""
    from agentguard.ledger import consolidation

    with exit_if_refused(as_json):
        files = consolidation.consolidate(Workspace(workspace), id, phrases=when or (), trigger=trigger, name=name)
    card = files[-1].stem
    if as_json:
        print_json({"card": card, "mode": "shadow", "files": list(map(str, files))})
        return
    names = " and ".join(f"{file.parent.name}/{file.name}" for file in files)
    say(f"Wrote {names}. {card} is in shadow.")
    say(f"Next: edit the draft, then: agentguard replay ARCHIVE --card {card}")


def _check_status(status: str | None) -> None:
    from agentguard.ledger.cases import STATUSES

    if status is not None and status not in STATUSES:
        raise InputError(f"--status: {status!r} is not a status. {suggest(status, STATUSES)}")


def _case_to_edit(workspace: Workspace, id: str | None, problem: str | None, supersedes: str | None) -> "Case":
    """The latest version of the case with this id, or a new case if there is no id."""
    from agentguard.ledger.cases import find_case
    from agentguard.ledger.casework import new_case, refresh_cases

    case = find_case(refresh_cases(workspace), id) if id else new_case(workspace, problem or "")
    if supersedes and not (case.record and case.record.hash.startswith(supersedes)):
        raise Refused(f"{supersedes} is not the latest record of {case.id}. Next: agentguard ledger cases {case.id}")
    return case


def _describe_save(old: "Case", saved: "Case") -> str:
    if old.record is None:
        return f"Opened {saved.id}, with the status {saved.status}."
    if saved.record == old.record:
        return f"Nothing is new in {saved.id}, with the status {saved.status}."
    return f"Corrected {saved.id}, with the status {saved.status}."


def _current_cases(workspace: Workspace) -> dict[str, "Case"]:
    from agentguard.ledger.cases import load_cases
    from agentguard.ledger.casework import refresh_cases

    try:
        return refresh_cases(workspace)
    except OSError:  # A read-only ledger can still be queried.
        return load_cases(workspace)


def _cases_to_list(
    workspace: Workspace, known: dict[str, "Case"], id: str | None, status: str | None, history: bool
) -> list["Case"]:
    from agentguard.ledger.cases import case_history, find_case

    listed = [find_case(known, id)] if id else list(known.values())
    if history:
        listed = [version for case in listed for version in case_history(workspace, case.id)]
    if status:
        listed = [case for case in listed if case.status == status]
    return listed
