"""`show`: a session in order, around a fire or a search hit."""

import shlex
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agentguard.cli import sources
from agentguard.cli.common import JsonOption, StoreOption, WorkspaceOption, print_json, say, warn
from agentguard.errors import InputError
from agentguard.events import Message, ToolCall, to_iso
from agentguard.support.prefixes import complete_id
from agentguard.workspace import Workspace

if TYPE_CHECKING:
    from agentguard.archives import ReadOptions
    from agentguard.fires import Fire

_SHORTEST_FIRE_ID = 4
_ROWS = {"operator": 12, "assistant": 6, "call": 3, "tool": 2, "machine": 2}
_ROWS_IN_FOCUS = 40
_CHARS_A_ROW = 200


def show(
    what: Annotated[
        str,
        typer.Argument(
            metavar="SESSION[#MESSAGE]|FIRE",
            help="A session, a message as replay and search print it, or a fire's id. The start of an id is enough.",
        ),
    ],
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="PATH", help="The archives that have the session. Default: the search index."),
    ] = None,
    around: Annotated[
        int,
        typer.Option("--around", "-n", metavar="N", min=0, help="How many messages and calls to show on each side."),
    ] = 8,
    full: Annotated[bool, typer.Option("--full", help="Show long messages in full.")] = False,
    card: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME|FILE", help="Mark what this card would have done, in place of the live fires."),
    ] = None,
    speaker: sources.SpeakerOption = None,
    format: sources.FormatOption = None,
    reader: sources.ReaderOption = None,
    column: sources.ColumnOption = None,
    dates: sources.DatesOption = None,
    workspace: WorkspaceOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a past session, whole or around one message or fire.

    Example: agentguard show 'day26-2#m1118' sessions/
    """
    from agentguard.archives.index.session_ids import complete_session
    from agentguard.cli.search import INDEX_FILE
    from agentguard.cli.shown import note_set_aside_shown
    from agentguard.replay.labels.store import event_key

    space = Workspace(workspace, store=store).with_speaker(speaker)
    if not (paths or (space.root / INDEX_FILE).exists()):
        raise InputError(f"name the archives, as in: agentguard show {shlex.quote(what)} sessions/")
    archives = paths or [str(space.root / INDEX_FILE)]
    if not paths:  # The index lists its sessions, which spares reading them all to complete an id.
        start, mark, rest = what.partition("#")
        what = complete_session(space.root / INDEX_FILE, start) + mark + rest
    options = sources.read_options(format, reader, column, dates)
    fires = _replayed_fires(space, archives, card, options) if card else _live_fires(space)
    session, events, message, call = _find(what, fires, space, archives, options)
    if message:
        message = complete_id(message, (_ids(event)[0] for event in events), "message") or message
    focus = _position(events, message, call)
    if message is not None and focus is None:
        warn(f"session {session} has no message {message!r} in these archives, so all of it is shown")
    shown = range(len(events))
    if focus is not None:
        shown = shown[max(focus - around, 0) : focus + around + 1]
    fires = [fire for fire in fires if fire.session == session]
    note_set_aside_shown(space, (event_key(events[index]) for index in shown))
    if as_json:
        rows = [_event_json(events[index], fires) | {"focus": index == focus} for index in shown]
        print_json({"session": session, "total": len(events), "first": shown.start, "events": rows})
        return
    say(f"Session {session}: events {shown.start + 1:,} to {shown.stop:,} of {len(events):,}", "bold")
    for index in shown:
        _print_event(events[index], fires, in_focus=index == focus, full=full)


def _live_fires(workspace: Workspace) -> "list[Fire]":
    from agentguard.fires import logged_cards, read_fires

    return [fire for card in logged_cards(workspace) for fire in read_fires(workspace, card)]


def _replayed_fires(
    workspace: Workspace, archives: list[str], cards: list[str], options: "ReadOptions"
) -> "list[Fire]":
    from agentguard.replay import replay

    with sources.progress_bar() as progress:
        result = replay(
            archives, sources.subjects(cards, None), workspace=workspace, options=options, progress=progress
        )
    return [fire for outcome in result.outcomes for fire in outcome.fires]


def _find(
    what: str, fires: "Sequence[Fire]", workspace: Workspace, archives: list[str], options: "ReadOptions"
) -> tuple[str, list[Message | ToolCall], str | None, str | None]:
    """The session that `what` names and its events, with the ids of any message and call that it names too."""
    from agentguard.replay import sessions
    from agentguard.replay.labels.store import split_key

    def read(only: Iterable[str] | None, start: str) -> dict[str, list[Message | ToolCall]]:
        found = sessions(archives, workspace=workspace, options=options, only=only)
        return {session: list(events) for session, events in found if session.startswith(start)}

    start, message, call = split_key(what) if what.count("#") in (1, 2) else (what, None, None)
    fire_id = complete_id(what, (fire.id for fire in fires), "fire") if len(what) >= _SHORTEST_FIRE_ID else None
    fire = next((fire for fire in fires if fire.id == fire_id), None)
    # Reading only the sessions with a whole id is far quicker than reading all.
    exact = read({what, start, fire.session if fire else what}, "")
    if what in exact:
        return what, exact[what], None, None
    if fire and fire.session not in exact:
        raise InputError(f"fire {fire.id} is in session {fire.session}, which is not in these archives")
    if fire:
        return fire.session, exact[fire.session], fire.message, fire.call
    found = exact or read(None, start)
    session = complete_id(start, found)
    if session is None:
        raise InputError(f"no session or logged fire starts with {start!r}. For a replay's fire, add --card NAME.")
    return session, found[session], message, call


def _ids(event: Message | ToolCall) -> tuple[str, str | None]:
    if isinstance(event, ToolCall):
        return event.message, event.id
    return event.id, None


def _position(events: Sequence[Message | ToolCall], message: str | None, call: str | None) -> int | None:
    """A host's log may number its messages in its own way, so a call is also found by its id alone."""
    ids: list[tuple[str | None, str | None]] = list(map(_ids, events))
    if (message, call) in ids:
        return ids.index((message, call))
    return next((index for index, (_, its_call) in enumerate(ids) if call and its_call == call), None)


def _fires_on(event: Message | ToolCall, fires: "Sequence[Fire]") -> "list[Fire]":
    return [fire for fire in fires if (fire.message, fire.call) == _ids(event)]


def _event_json(event: Message | ToolCall, fires: "Sequence[Fire]") -> dict[str, Any]:
    import msgspec

    from agentguard.replay.excerpts import masked_text

    message, call = _ids(event)
    return {
        "message": message,
        "call": call,
        "time": None if event.time is None else to_iso(event.time),
        "author": event.author if isinstance(event, Message) else "assistant",
        "text": masked_text(event),
        "fires": msgspec.to_builtins(_fires_on(event, fires)),
    }


def _print_event(event: Message | ToolCall, fires: "Sequence[Fire]", *, in_focus: bool, full: bool) -> None:
    from agentguard.cli.fires import show_fire
    from agentguard.cli.layout import say_wrapped
    from agentguard.replay.excerpts import masked_text, own_words, shorten

    kind = event.author if isinstance(event, Message) else "call"
    text, its_fires = masked_text(event).strip(), _fires_on(event, fires)
    if not (text or in_focus or its_fires):  # A reply that only makes calls.
        return
    when = "" if event.time is None else to_iso(event.time)[:19].replace("T", " ")
    say(f"\n{'>>' if in_focus else '  '} {kind}", "yellow" if in_focus else "cyan", end="")
    say("  ".join(filter(None, [" (sub-agent)" if event.subagent else " ", when, event.id])), "dim")
    rows = _ROWS_IN_FOCUS if in_focus else _ROWS[kind]
    if not full:
        text = (own_words if kind == "operator" else shorten)(text, rows * _CHARS_A_ROW)
    say_wrapped(text, "   ", "bold" if kind == "operator" else "", rows=None if full else rows)
    for fire in its_fires:
        show_fire(fire, "   ")
