"""Where sessions are kept outside the host's checkpoint: each one's inbox, and a copy of its state."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from agentguard.errors import InputError
from agentguard.live.inbox import Inbox, InboxEntry, dump_entry, load_entry
from agentguard.live.state import StoredState, session_of
from agentguard.support.files import append_line, digest, read_records, read_text, stamp, write_atomic
from agentguard.support.recent import RecentlyUsed
from agentguard.workspace import Workspace

_EMPTY_INBOX = Inbox.of([])  # Most sessions never get an item.


class SessionStore(Protocol):
    """All that a live session needs from storage. Every method is safe on any thread and in any process."""

    def has_state(self, session: str) -> bool:
        """Whether a state was ever saved for the session."""

    def load(self, session: str) -> StoredState | None:
        """The session's state as it was last saved, or None if it never was."""

    def save(self, session: str, state: StoredState) -> None:
        """Replaces the session's state. If that raises `OSError`, this process still loads the new one."""

    def sessions(self) -> list[str]:
        """The ids of the sessions that have a saved state, the latest last."""

    def inbox(self, session: str) -> Inbox:
        """The session's inbox as it is now. It is asked for at every step, so it must be cheap."""

    def post(self, session: str, entry: InboxEntry, *, keep_unsaved: bool = False) -> None:
        """Adds an entry to the inbox. If that raises `OSError`, `keep_unsaved` keeps it in force in this process."""


@dataclass
class _SessionFiles:
    """One session's two files, and what this process knows of them."""

    state_path: str
    inbox_path: str
    inbox_stamp: object = None
    entries: list[InboxEntry] = field(default_factory=list)
    unsaved_entries: list[InboxEntry] = field(default_factory=list)
    unsaved_state: str | None = None


class FileStore:
    """A `SessionStore` in the workspace's `state/sessions/` folder."""

    def __init__(self, workspace: Workspace) -> None:
        self._folder = workspace.state / "sessions"
        self._known: RecentlyUsed[_SessionFiles] = RecentlyUsed(10_000)

    def has_state(self, session: str) -> bool:
        """Whether the session has a state file."""
        return os.path.exists(self._files(session).state_path)

    def load(self, session: str) -> StoredState | None:
        """Reads the session's state file."""
        files = self._files(session)
        if unsaved := files.unsaved_state:
            return dict(json.loads(unsaved))
        if not self.has_state(session):
            return None
        return _read_state(Path(files.state_path))

    def save(self, session: str, state: StoredState) -> None:
        """Replaces the session's state file."""
        files = self._files(session)
        text = files.unsaved_state = json.dumps(state)
        write_atomic(Path(files.state_path), text, durable=False)
        files.unsaved_state = None

    def sessions(self) -> list[str]:
        """Reads the id from each state file, since a file's name is only a hash of it."""
        paths = sorted(self._folder.glob("*.json"), key=os.path.getmtime)
        return [str(session_of(_read_state(path))) for path in paths]

    def inbox(self, session: str) -> Inbox:
        """Reads the session's inbox file, if it has changed."""
        files = self._files(session)
        if not files.unsaved_entries and not os.access(files.inbox_path, os.F_OK):
            return _EMPTY_INBOX
        if (now := stamp(files.inbox_path)) != files.inbox_stamp:
            path = Path(files.inbox_path)
            files.entries = [load_entry(record, path) for record in read_records(path)]
            files.inbox_stamp = now
        return Inbox.of(files.entries + files.unsaved_entries)

    def post(self, session: str, entry: InboxEntry, *, keep_unsaved: bool = False) -> None:
        """Appends to the session's inbox file, and waits for the disk."""
        files = self._files(session)
        try:
            append_line(Path(files.inbox_path), json.dumps(dump_entry(entry)), durable=True)
        except OSError:
            if keep_unsaved:
                files.unsaved_entries.append(entry)
            raise

    def _files(self, session: str) -> _SessionFiles:
        def named() -> _SessionFiles:
            stem = os.path.join(self._folder, digest(session))  # A session's id can be any text.
            return _SessionFiles(f"{stem}.json", f"{stem}.inbox.jsonl")

        return self._known.get(session, named)


def _read_state(path: Path) -> StoredState:
    try:
        state = json.loads(read_text(path))
    except json.JSONDecodeError:
        state = None
    if not isinstance(state, dict) or session_of(state) is None:
        raise InputError(f"{path}: this session's memory is damaged. Delete it to rebuild it from messages.")
    return state
