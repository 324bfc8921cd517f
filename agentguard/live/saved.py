"""Reads saved sessions without the guards, so that listing thousands of them loads and runs none."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

import msgspec

from agentguard.errors import InputError
from agentguard.support.backends import Backend
from agentguard.support.files import KeptLine, digest, records_in
from agentguard.support.versions import check_format

LOCK_CARD = "constraint_lock"

# A `SessionState` as plain JSON, for a host's checkpoint or our own store.
StoredState: TypeAlias = dict[str, Any]


class SavedSession(NamedTuple):
    """A session as it is kept.

    Attributes:
        id: The session's id.
        time: When it was saved, in epoch seconds.
        state: Its state then.
        inbox: The lines of its inbox, which may have changed its locks since.
    """

    id: str
    time: float
    state: StoredState
    inbox: list[KeptLine]

    def locks(self) -> list[dict[str, Any]] | None:
        """Its locks, less those that a waiting release names. None if only the guards can tell what its inbox does."""
        held = held_locks(self.state["cards"])
        bookmark = self.state["places"].get(LOCK_CARD, {})
        if self.inbox and bookmark.get("inbox") and "had" not in bookmark:
            return None
        for entry in records_in(self.inbox):
            if "delivered" in entry or entry.get("id") in bookmark.get("had", ()):
                continue
            match entry:
                case {"v": 1, "card": card, "name": "release", "args": {"lock": wanted, "among": [*among]}}:
                    ended = [id for id in among if wanted in (None, id) and card == LOCK_CARD]
                    held = [lock for lock in held if lock["id"] not in ended]
                case _:
                    return None
        return held


def session_name(session: str) -> str:
    """What a session's state and inbox are kept under. Its id can be any text."""
    return digest(session)


def saved_sessions(backend: Backend, damaged: Callable[[str], None] = lambda message: None) -> Iterator[SavedSession]:
    """Every saved session, in no order. `damaged` is told of each that cannot be read."""
    inboxes = backend.inboxes()
    for name, data, time in backend.documents("sessions"):
        try:
            state = parse_state(data, backend.where("sessions", name))
        except InputError as error:
            damaged(str(error))
        else:
            yield SavedSession(state["session"], time, state, inboxes.get(name, []))


def parse_state(data: bytes, where: str) -> StoredState:
    """A saved state. Raises `InputError`, naming `where`, if it is damaged or from a newer release."""
    try:
        state: StoredState = _loads(data)
        check_format(state["v"], where)
        has_locks = all(isinstance(lock["id"], str) and "text" in lock for lock in held_locks(state["cards"]))
        has_places = all(isinstance(place, dict) for place in state["places"].values())
        if has_locks and has_places and isinstance(state["session"], str) and saved_at(state) >= 0:
            return state
    except InputError:
        raise
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError):
        pass
    raise InputError(f"{where}: this session's memory is damaged. Delete it to rebuild it from messages.")


def _loads(data: bytes) -> Any:
    try:
        return msgspec.json.decode(data)
    except msgspec.DecodeError:  # The slower reader also takes half a surrogate pair, which a message may hold.
        return json.loads(data)


def saved_at(state: StoredState) -> float:
    """When this copy was saved, in epoch seconds. 0 for one from a release that did not say."""
    return float(state.get("saved", 0))


def held_locks(memories: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The locks in a session's memories, oldest first."""
    locks: list[dict[str, Any]] = memories.get(LOCK_CARD, {}).get("locks", [])
    return locks


def add_locks(memories: dict[str, Any], locks: Iterable[dict[str, Any]]) -> bool:
    """Gives the memories a copy of each of these locks that they lack. True if there was any."""
    held = held_locks(memories)
    ids = {lock["id"] for lock in held}
    if added := [dict(lock) for lock in locks if lock["id"] not in ids]:
        memories.setdefault(LOCK_CARD, {})["locks"] = held + added
    return bool(added)
