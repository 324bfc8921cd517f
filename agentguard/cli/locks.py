"""Lists and releases a session's locks."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agentguard.cli.common import JsonOption, WorkspaceOption, print_json, print_table, say
from agentguard.errors import InputError, suggest

if TYPE_CHECKING:
    from agentguard.live.guards import Guards


def locks(
    session: Annotated[str | None, typer.Argument(help="A thread id. Without it, the sessions are listed.")] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the sessions that hold locks, or one session's locks.

    Example: agentguard locks thread-1
    """
    from agentguard.live.store import FileStore

    guards = _open(workspace, session)
    if session is None:
        counts = {name: len(guards.locks(name)) for name in FileStore(guards.workspace).sessions()}
        listed = [{"session": name, "locks": count} for name, count in counts.items() if count]
        empty = "No session holds a lock."
    else:
        listed = [{"id": lock["id"], "text": lock["text"]} for lock in guards.locks(session)]
        empty = f"Session {session} holds no lock."
    if as_json:
        print_json(listed)
    elif listed:
        print_table(list(listed[0]), [list(row.values()) for row in listed])
    else:
        say(empty)


def release(
    session: Annotated[str, typer.Argument(help="A thread id.")],
    lock: Annotated[str | None, typer.Argument(help="A lock's id, as `agentguard locks SESSION` shows it.")] = None,
    every: Annotated[bool, typer.Option("--all", help="Release all of the session's locks.")] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """End one of a session's locks, or all of them. A running agent hears of it at its next step.

    Example: agentguard release thread-1 --all
    """
    if every == (lock is not None):
        raise InputError(f"name one lock or give --all. To list them: agentguard locks {session}")
    ended = _open(workspace, session).release(session, lock)
    if as_json:
        print_json([{"id": each["id"], "text": each["text"]} for each in ended])
    else:
        lines = [f"Released {each['id']}: {each['text']}" for each in ended]
        say("\n".join(lines) or f"Session {session} holds no lock.")


def _open(workspace: Path | None, session: str | None) -> "Guards":
    """A misspelt session must not look like one without locks."""
    from agentguard.live.guards import Guards
    from agentguard.live.store import FileStore

    guards = Guards(workspace)
    if session is not None and FileStore(guards.workspace).load(session) is None:
        known = FileStore(guards.workspace).sessions()[-20:]
        raise InputError(
            f"no session {session!r} has taken a lock in {guards.workspace.root}. {suggest(session, known)}"
        )
    return guards
