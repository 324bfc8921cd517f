"""What a session keeps under state/sessions/: its inbox, and a copy of its memory."""

import json
import os
from pathlib import Path
from typing import Any

from agentguard.errors import InputError
from agentguard.support.files import append_line, digest, read_records, read_text, stamp, write_atomic
from agentguard.workspace import Workspace


class SessionFiles:
    """The inbox holds commands and later transcriptions, from any thread or process.

    The first delivery of an item to a card is recorded with the message that it followed.
    A rebuild delivers it at the same place, so it can neither undo a release nor end a later lock with it.
    """

    def __init__(self, workspace: Workspace, session: str) -> None:
        stem = os.path.join(workspace.state, "sessions", digest(session))  # A session's id can be any text.
        self._path = stem + ".inbox.jsonl"
        self._copy = stem + ".json"
        self._unsaved_copy: str | None = None
        self._stamp: object = None
        self._stored: list[dict[str, Any]] = []
        self._unsaved: list[dict[str, Any]] = []

    def post(self, item: dict[str, Any], *, keep_unsaved: bool = False) -> None:
        """Stores an item. If the disk refuses, `keep_unsaved` keeps it in force in this process."""
        try:
            append_line(Path(self._path), json.dumps({"v": 1} | item), durable=True)
        except OSError:
            if keep_unsaved:
                self._unsaved.append(item)
            raise

    def inbox(self) -> tuple[list[dict[str, Any]], dict[tuple[str, str], dict[str, Any]]]:
        """The items in order, and the record of each one's first delivery to each card."""
        if (now := stamp(self._path)) != self._stamp:
            self._stored, self._stamp = list(read_records(Path(self._path))), now
        records = self._stored + self._unsaved
        deliveries = {(record["card"], record["delivered"]): record for record in records if "delivered" in record}
        return [record for record in records if "id" in record], deliveries

    def has_copy(self) -> bool:
        return os.path.exists(self._copy)

    def save(self, state: dict[str, Any]) -> None:
        """Stores a copy of the session's state. If the disk refuses, this process keeps it."""
        self._unsaved_copy = json.dumps(state)
        write_atomic(Path(self._copy), self._unsaved_copy, durable=False)
        self._unsaved_copy = None

    def load(self) -> dict[str, Any] | None:
        if unsaved := self._unsaved_copy:
            return dict(json.loads(unsaved))
        return _read_state(Path(self._copy)) if self.has_copy() else None


def saved_sessions(workspace: Workspace) -> list[str]:
    """The sessions with a copy of their memory, the latest last."""
    paths = sorted((workspace.state / "sessions").glob("*.json"), key=os.path.getmtime)
    return [_read_state(path)["session"] for path in paths]


def _read_state(path: Path) -> dict[str, Any]:
    try:
        state: dict[str, Any] = json.loads(read_text(path))
        state["session"], state["cards"]
    except (json.JSONDecodeError, KeyError, TypeError):
        raise InputError(f"{path}: this session's memory is damaged. Delete it to rebuild it from messages.") from None
    return state
