"""Lists and releases a session's locks."""

from functools import cache
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agentguard.cli.common import (
    JsonOption,
    StoreOption,
    WorkspaceOption,
    open_guards,
    print_json,
    print_table,
    say,
    warn,
)
from agentguard.config.code_record import recorded_cards
from agentguard.config.switches import read_mode
from agentguard.errors import InputError, suggest
from agentguard.live.saved import LOCK_CARD, SavedSession, saved_sessions, session_name
from agentguard.support.prefixes import complete_id
from agentguard.workspace import Workspace

if TYPE_CHECKING:
    from agentguard.live.runtime import Runtime

_SESSION_HELP = "A session's id (LangGraph's thread id), or the start of it."


def locks(
    session: Annotated[str | None, typer.Argument(help=f"{_SESSION_HELP} Without it, sessions are listed.")] = None,
    workspace: WorkspaceOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the sessions that have locks, or one session's locks.

    A lock is a prohibition from the operator, such as "Never push to main", which stops calls until it is lifted.

    Example: agentguard locks thread-1
    """
    space = Workspace(workspace, store=store)
    if session is None:
        listed = _sessions_with_locks(space)
        empty = "No session has a lock."
    else:
        session = _known_session(space, session)
        listed = [{"id": lock["id"], "text": lock["text"]} for lock in open_guards(space).locks(session)]
        empty = f"Session {session} has no lock."
    if as_json:
        print_json(listed)
    elif listed:
        print_table(list(listed[0]), [list(row.values()) for row in listed])
    else:
        say(empty)
    if listed:
        _warn_unless_enforced(space)


def release(
    session: Annotated[str, typer.Argument(help=_SESSION_HELP)],
    lock: Annotated[str | None, typer.Argument(help="A lock's id, as `agentguard locks SESSION` shows it.")] = None,
    all_locks: Annotated[bool, typer.Option("--all", help="Release all of the session's locks.")] = False,
    workspace: WorkspaceOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """End one of a session's locks, or all of them.

    A running agent learns of it at its next step.

    Example: agentguard release thread-1 --all
    """
    if all_locks == (lock is not None):
        raise InputError(f"name one lock or give --all. To list them: agentguard locks {session}")
    space = Workspace(workspace, store=store)
    given, session = session, _known_session(space, session)
    released = open_guards(space).release(session, lock)
    if given != session:
        warn(f"{given} was taken for the session {session}")
    if as_json:
        print_json([{"id": lock["id"], "text": lock["text"]} for lock in released])
    elif released:
        say("\n".join(f"Released {lock['id']}: {lock['text']}" for lock in released))
    else:
        say(f"Session {session} has no lock.")


def _sessions_with_locks(workspace: Workspace) -> list[dict[str, Any]]:
    """The latest is last."""
    listed = []
    for session in saved_sessions(workspace.backend, warn):
        try:
            held = session.locks()
            if held is None:
                held = _locks_after_inbox(workspace, session)
        except InputError as error:
            warn(error)
            continue
        if held:
            listed.append((session.time, session.id, len(held)))
    return [{"session": id, "locks": count} for _, id, count in sorted(listed)]


def _locks_after_inbox(workspace: Workspace, session: SavedSession) -> list[dict[str, Any]]:
    """Only this loads the guards, which takes as long as reading ten thousand sessions."""
    from agentguard.live.inbox import Inbox, load_inbox

    inbox = Inbox.of(load_inbox(session.inbox))
    runtime = _runtime(workspace)
    return list(runtime.memory_after(inbox, LOCK_CARD, session.id, session.state).get("locks", ()))


@cache
def _runtime(workspace: Workspace) -> "Runtime":
    from agentguard.live.guards import runtime_of

    return runtime_of(open_guards(workspace))


def _known_session(workspace: Workspace, given: str) -> str:
    """The whole id. An unknown session is an error, or a misspelt one would seem to have no locks."""
    if workspace.backend.read("sessions", session_name(given)) is not None:
        return given
    known = [id for _, id in sorted((each.time, each.id) for each in saved_sessions(workspace.backend, warn))]
    if given and (session := complete_id(given, known)) is not None:
        return session
    raise InputError(f"no session {given!r} has taken a lock in {workspace.place}. {suggest(given, known[-20:])}")


def _warn_unless_enforced(workspace: Workspace) -> None:
    try:
        mode = read_mode(workspace, LOCK_CARD) or workspace.in_code.modes.get(LOCK_CARD)
        if mode is None and (recorded := recorded_cards(workspace).get(LOCK_CARD)):
            mode = recorded.default_mode
    except InputError as error:
        warn(error)
        return
    if mode in ("off", "shadow"):
        warn(f"{LOCK_CARD} is switched to {mode}, so no lock stops a call. To turn it on: agentguard on {LOCK_CARD}")
