"""Keeps sessions outside the host's checkpoint: each one's inbox, and a copy of its state.

The copy is what `locks` and `release` go by, so every step compares it with the state that the gate goes by.
"""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from agentguard.errors import InputError
from agentguard.live.inbox import Inbox, InboxEntry, dump_entry, load_inbox
from agentguard.live.saved import StoredState, add_locks, held_locks, parse_state, saved_at, session_name
from agentguard.support.backends import Backend, StoreDown
from agentguard.support.forking import ForkSafeLock
from agentguard.support.recent import RecentlyUsed

_EMPTY_INBOX = Inbox.of([])  # Most sessions never get an item.
_UNREAD = object()


@dataclass
class _KnownSession:
    """What this process knows of one session. A stamp is the backend's, from before the reading."""

    name: str
    copy: StoredState | None = None
    copy_stamp: object = _UNREAD
    entries: list[InboxEntry] = field(default_factory=list)
    inbox_stamp: object = _UNREAD
    unsaved_entries: list[InboxEntry] = field(default_factory=list)
    # While `copy` is not in the backend yet: when the copy that it grew from was saved.
    unsaved_since: float | None = None


class SessionStore:
    """The sessions in a backend, as a turn needs them: cheap to ask for, and as last known while it fails.

    Args:
        backend: Where they are kept.
        report: Told of each failure that a turn goes on after.
    """

    def __init__(self, backend: Backend, report: Callable[[OSError | InputError], None]) -> None:
        self._backend = backend
        self._report = report
        self._known: RecentlyUsed[_KnownSession] = RecentlyUsed(10_000)
        self._unsaved: WeakValueDictionary[str, _KnownSession] = WeakValueDictionary()
        self._writing_backlog = ForkSafeLock()

    def load(self, session: str, *, fresh: bool = False) -> StoredState | None:
        """The session's state as it was last saved, or None if it never was. Do not change it.

        Args:
            session: The session's id.
            fresh: Also notice a save that was not announced.

        Raises:
            InputError: If it is damaged, or from a newer release.
        """
        known = self._session(session)
        if known.unsaved_since is not None:
            return known.copy
        try:
            stamp = self._backend.stamp("sessions", known.name)
            if fresh or stamp != known.copy_stamp:
                known.copy = None if stamp is None else self._read_copy(known.name)
                known.copy_stamp = stamp
        except StoreDown as error:
            self._report(error)
        return known.copy

    def save(self, session: str, state: StoredState, *, grew_from: float, announce: bool) -> None:
        """Replaces the session's state. If that fails, this process goes by the new one, and writes it when it can.

        Args:
            session: The session's id.
            state: The new state.
            grew_from: When the copy that it was last compared with was saved.
            announce: Whether other processes must notice it in the middle of a turn.
        """
        known, text = self._session(session), json.dumps(state)
        known.copy = json.loads(text)
        try:
            if known.unsaved_since is not None:
                self._write_backlog(known)
                return
            self._backend.write("sessions", known.name, text)
            known.copy_stamp = _UNREAD
            if announce:
                self._backend.announce()
        except (OSError, InputError) as error:
            if known.unsaved_since is None:
                known.unsaved_since = grew_from
            self._unsaved[session] = known
            self._report(error)

    def inbox(self, session: str) -> Inbox:
        """The session's inbox. Raises `InputError` if an entry is damaged."""
        known = self._session(session)
        try:
            if (stamp := self._backend.stamp("inboxes", known.name)) != known.inbox_stamp:
                known.entries = [] if stamp is None else load_inbox(self._backend.lines("inboxes", known.name))
                known.inbox_stamp = stamp
        except StoreDown as error:
            self._report(error)
        if not known.entries and not known.unsaved_entries:
            return _EMPTY_INBOX
        return Inbox.of(known.entries + known.unsaved_entries)

    def read(self, session: str) -> tuple[StoredState | None, Inbox]:
        """The session's state and inbox as they are this moment, for the operator. Raises where `load` would go on."""
        known = self._session(session)
        state = known.copy if known.unsaved_since is not None else self._read_copy(known.name)
        return state, Inbox.of(load_inbox(self._backend.lines("inboxes", known.name)) + known.unsaved_entries)

    def post(self, session: str, entry: InboxEntry, *, keep_unsaved: bool = False) -> None:
        """Adds an entry to the inbox. If that fails it raises, unless `keep_unsaved` has this process keep it."""
        known = self._session(session)
        try:
            self._append(known, entry)
        except (OSError, InputError) as error:
            if not keep_unsaved:
                raise
            known.unsaved_entries.append(entry)
            self._unsaved[session] = known
            self._report(error)

    def write_unsaved(self) -> None:
        """Tries again to write what could not be written."""
        if not self._unsaved:
            return
        try:
            for reference in self._unsaved.valuerefs():
                if known := reference():
                    self._write_backlog(known)
        except (OSError, InputError) as error:
            self._report(error)

    def drop(self, session: str) -> None:
        """Forgets what this process knows of the session."""
        self._known.drop(session)
        self._unsaved.pop(session, None)

    def _write_backlog(self, known: _KnownSession) -> None:
        with self._writing_backlog:
            while known.unsaved_entries:
                self._append(known, known.unsaved_entries[0])
                known.entries.append(known.unsaved_entries.pop(0))
            if known.copy is not None and known.unsaved_since is not None:
                self._write_late(known.name, known.copy, known.unsaved_since)
                known.unsaved_since, known.copy_stamp = None, _UNREAD
            for session in [session for session, each in self._unsaved.items() if each is known]:
                del self._unsaved[session]

    def _write_late(self, name: str, state: StoredState, grew_from: float) -> None:
        """Another process may have gone on with the session, or left locks that this one could not read."""
        written, theirs = self._backend.read("sessions", name), {}
        with suppress(InputError):  # A copy that is missing or damaged has nothing to add.
            theirs = parse_state(written or b"", name)
        if saved_at(theirs) > saved_at(state):
            return
        if saved_at(theirs) > grew_from and add_locks(state["cards"], held_locks(theirs.get("cards", {}))):
            state["saved"] = time.time()  # It is news to a turn that is still running.
        self._backend.write("sessions", name, json.dumps(state))
        self._backend.announce()

    def _append(self, known: _KnownSession, entry: InboxEntry) -> None:
        self._backend.append("inboxes", known.name, json.dumps(dump_entry(entry)))
        known.inbox_stamp = _UNREAD
        self._backend.announce()

    def _read_copy(self, name: str) -> StoredState | None:
        data = self._backend.read("sessions", name)
        return None if data is None else parse_state(data, self._backend.where("sessions", name))

    def _session(self, session: str) -> _KnownSession:
        return self._known.get(session, lambda: _KnownSession(session_name(session)))
