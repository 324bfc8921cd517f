"""`agentguard reopening`: exclusion records, their audit and their pilot."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from agentguard.cli.common import JsonOption, WorkspaceOption, open_guards, print_json, print_table, say, warn
from agentguard.cli.pilot import pilot
from agentguard.errors import InputError, suggest
from agentguard.workspace import Workspace

if TYPE_CHECKING:
    from agentguard.config.cards import Card
    from agentguard.guards.reopening.book import Book
    from agentguard.live.guards import Guards

_RESEARCH = "Optional: research tools"  # A heading in --help.
_CONCLUSIONS = {
    "excluded_under_recorded_grounds": "still ruled out",
    "reconsider": "may be reconsidered",
    "insufficient_record": "too little recorded to say",
}

SessionArgument = Annotated[str, typer.Argument(help="The session's id (LangGraph's thread id).")]
CardOption = Annotated[
    str, typer.Option("--card", metavar="NAME", help="The reopening card, if you gave it another name.")
]

reopening = typer.Typer(
    no_args_is_help=True,
    help="Record why an approach was ruled out, and see whether the reasons still hold.\n\n"
    'A route is an approach, such as "use redis". It stays ruled out while any one reason holds. A reason is made of '
    "premises, and holds while all of them do. The reopening card, once it is on, blocks calls that take such a route.",
    epilog="Example: agentguard reopening records thread-1",
)
reopening.add_typer(pilot, name="pilot", rich_help_panel=_RESEARCH)


@reopening.command(epilog="Example: agentguard reopening assess records.jsonl --json", rich_help_panel=_RESEARCH)
def assess(
    file: Annotated[
        Path, typer.Argument(help="Records as JSON Lines, each with `premises`, `grounds` and `coverage`.")
    ],
    as_json: JsonOption = False,
) -> None:
    """Read records from a file, and say of each whether its route is still ruled out."""
    from agentguard.guards.reopening.prose import either
    from agentguard.reopening.files import read_records

    assessed = [(record, record.assess()) for record in read_records(file)]
    if as_json:
        print_json([result.as_json() for _, result in assessed])
        return
    rows = []
    for number, (record, result) in enumerate(assessed, 1):
        grounds = either(result.remaining_support_sets)
        row = [number, record.candidate, _CONCLUSIONS[result.disposition], grounds, result.claim_disposition]
        rows.append([value or "-" for value in row])
    print_table(["#", "route", "conclusion", "reasons that hold", "claim"], rows)
    say("A route that may be reconsidered is worth another look, and is not thereby approved.", "dim")


@reopening.command(epilog="Example: agentguard reopening audit --premises 4", rich_help_panel=_RESEARCH)
def audit(
    premises: Annotated[int, typer.Option(metavar="N", help="How many premises a record may have, from 1 to 5.")] = 3,
    as_json: JsonOption = False,
) -> None:
    """Count the mistakes that come from summarising a record.

    The summary says that the route is ruled out and names the premises, but not how they combine. This tries every
    possible record with every way of withdrawing premises. No model is called.
    """
    from agentguard.reopening.audit import audit as enumerate_rules

    result = enumerate_rules(premises)
    if as_json:
        print_json(asdict(result))
        return
    noun = "premise" if premises == 1 else "premises"
    for count, what in (
        (result.rules, f"possible records with {premises} {noun}"),
        (result.pairs, "pairs of a record and the premises that still hold"),
        (result.compressed_inputs, "different summaries of those pairs"),
        (result.ambiguous_inputs, "of those summaries fit both conclusions"),
        (result.minimum_errors, "pairs, at least, are judged wrongly from the summary alone"),
    ):
        say(f"{count:>7,}  {what}")
    say(f"\n{result.example.in_words()}" if result.example else "\nNo summary fits both conclusions.")


@reopening.command(epilog='Example: agentguard reopening exclude thread-1 "use redis" --ground cost --ground old,slow')
def exclude(
    session: SessionArgument,
    candidate: Annotated[str, typer.Argument(metavar="ROUTE", help="The route, in a few words.")],
    ground: Annotated[
        list[str], typer.Option(metavar="NAME,...", help="One reason: the names of the premises that must all hold.")
    ],
    premise: Annotated[
        list[str] | None, typer.Option(metavar="NAME=TEXT", help="What a premise says. If you give one, give them all.")
    ] = None,
    complete: Annotated[
        bool,
        typer.Option(
            "--complete", help="There are no other reasons, so the route may be reconsidered once these are gone."
        ),
    ] = False,
    tool: Annotated[
        str | None, typer.Option(help="The tool that would take the route. A * matches any letters.")
    ] = None,
    keywords: Annotated[
        str | None,
        typer.Option(metavar="WORDS", help="Words that show a call to take the route. Default: the route's own."),
    ] = None,
    card: CardOption = "reopening",
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Record why a route is ruled out in a session. Give --ground once for each reason."""
    grounds = [_premise_names(text) for text in ground]
    args = {
        "candidate": candidate,
        "grounds": grounds,
        "premises": _premise_meanings(premise or [name for names in grounds for name in names]),
        "complete": complete,
        "tool": tool,
        "keywords": keywords,
    }
    _send(workspace, session, card, "record_exclusion", args, as_json)


@reopening.command(epilog="Example: agentguard reopening update thread-1 cost withdrawn")
def update(
    session: SessionArgument,
    premise: Annotated[str, typer.Argument(help="A premise's name.")],
    state: Annotated[
        Literal["supported", "withdrawn", "refuted"],
        typer.Argument(help="supported (it holds), withdrawn (no longer relied on) or refuted (shown false)."),
    ],
    card: CardOption = "reopening",
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Withdraw, refute or restore a premise. A running agent learns of it at its next step."""
    _send(workspace, session, card, "update_premise", {"premise": premise, "state": state}, as_json)


@reopening.command(epilog='Example: agentguard reopening forget thread-1 "use redis"')
def forget(
    session: SessionArgument,
    candidate: Annotated[str, typer.Argument(metavar="ROUTE", help="The route, as `records` lists it.")],
    card: CardOption = "reopening",
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Remove a record that was made by mistake."""
    _send(workspace, session, card, "forget", {"candidate": candidate}, as_json)


@reopening.command(epilog="Example: agentguard reopening records thread-1")
def records(
    session: SessionArgument,
    card: CardOption = "reopening",
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """List a session's recorded routes, and whether each is still ruled out."""
    _show_records(_read_book(open_guards(Workspace(workspace)), session, card), as_json)


def _premise_names(ground: str) -> list[str]:
    return [name.strip() for name in ground.split(",") if name.strip()]


def _premise_meanings(declarations: list[str]) -> dict[str, str]:
    """Reads each `NAME=TEXT`. A bare name gets an empty text."""
    meanings = {}
    for declaration in declarations:
        name, _, text = declaration.partition("=")
        meanings[name.strip()] = text.strip()
    return meanings


def _read_book(guards: "Guards", session: str, card: str, *, may_be_new: bool = False) -> "Book":
    """A copy of the session's records. An unknown session is refused, unless it `may_be_new`."""
    from agentguard.guards.reopening.book import Book

    kind = _load_card(guards, card).kind
    if kind != "reopening":
        raise InputError(f"--card {card} is a card of kind {kind}, which keeps no exclusion records")
    memory = guards.memory(session, card)
    if not memory:
        _check_session_is_known(guards, session, may_be_new)
    return Book(memory)


def _check_session_is_known(guards: "Guards", session: str, may_be_new: bool) -> None:
    """A misspelt session must not look like one without records."""
    from agentguard.live.saved import saved_sessions

    known = [each.id for each in saved_sessions(guards.workspace.backend, warn)]
    if session in known:
        return
    if not may_be_new:
        hint = suggest(session, known[-20:]) if known else ""
        raise InputError(f"no session {session!r} has records in {guards.workspace.place}. {hint}".strip())
    warn(f"session {session!r} has no records yet, so check that this is its thread id")


def _load_card(guards: "Guards", name: str) -> "Card":
    from agentguard.config.loader import Loader
    from agentguard.world import World

    return Loader(guards.workspace, World(guards.workspace.root)).named(name)


def _send(workspace: Path | None, session: str, card: str, command: str, args: dict[str, Any], as_json: bool) -> None:
    """Stores an operator's command for the session's guard, and shows the records as they will then be."""
    from agentguard.config.switches import read_mode
    from agentguard.guards.reopening import RECORD, change

    guards = open_guards(Workspace(workspace))
    book = _read_book(guards, session, card, may_be_new=command == RECORD)
    change(book, command, args, operator=True)  # On a copy, so that a mistake is refused here and not in the agent.
    mode = read_mode(guards.workspace, card) or _load_card(guards, card).default_mode
    guards.command(session, card, command, **args)
    if mode != "on":
        warn(f"{card} is not on, so nothing is blocked. Turn it on with: agentguard on {card}")
    _show_records(book, as_json)


def _show_records(book: "Book", as_json: bool) -> None:
    from agentguard.guards.reopening.prose import to_prose

    if as_json:
        print_json([record.model_dump() | {"assessment": record.assess().as_json()} for record in book.records()])
        return
    for record in book.records():
        say(f"{record.candidate}: {_CONCLUSIONS[record.assess().disposition]}", "bold")
        for line in to_prose(record).splitlines()[1:]:
            say(f"  {line}")
    for name, premise in book.premises.items():
        if premise["meaning"]:
            say(f"{name}: {premise['meaning']}", "dim")
    if not book.routes:
        say("The session has no records.")
