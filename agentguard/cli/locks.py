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
    all_locks: Annotated[bool, typer.Option("--all", help="Release all of the session's locks.")] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """End one of a session's locks, or all of them. A running agent learns of it at its next step.

    Example: agentguard release thread-1 --all
    """
    if all_locks == (lock is not None):
        raise InputError(f"name one lock or give --all. To list them: agentguard locks {session}")
    released = _open(workspace, session).release(session, lock)
    if as_json:
        print_json([{"id": lock["id"], "text": lock["text"]} for lock in released])
    elif released:
        say("\n".join(f"Released {lock['id']}: {lock['text']}" for lock in released))
    else:
        say(f"Session {session} holds no lock.")


def _open(workspace: Path | None, session: str | None) -> "Guards":
    """The workspace's guards. An unknown session is an error, or a misspelt one would seem to have no locks."""
    from agentguard.live.guards import Guards
    from agentguard.live.store import FileStore

    guards = Guards(workspace)
    store = FileStore(guards.workspace)
    if session is not None and store.load(session) is None:
        known = store.sessions()[-20:]
        raise InputError(
            f"no session {session!r} has taken a lock in {guards.workspace.root}. {suggest(session, known)}"
        )
    return guards
