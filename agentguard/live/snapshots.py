"""A session's recent states, kept in the process so that a host without a checkpointer need not rebuild them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from agentguard.engine import Engine
from agentguard.live.state import SessionState


class Snapshot(NamedTuple):
    """The state that an engine reached on some messages, given as a `Transcript`'s `contents` and `ids`."""

    engine: Engine
    messages: Sequence[object]
    ids: list[str]
    state: SessionState

    def state_for(self, ids: list[str]) -> SessionState:
        """A copy of the state, for the same messages under the ids that they have now."""
        state = self.state.copy()
        if ids[: len(self.ids)] != self.ids:
            renamed = dict(zip(self.ids, ids, strict=False))
            state.notes = {renamed[old]: notes for old, notes in state.notes.items() if old in renamed}
        return state


@dataclass
class Snapshots:
    """The states after and before a session's last turn. Both are kept, as a host may drop or change that turn.

    Attributes:
        marked: The locks' `Bookmark.words`, and the user messages that they last covered, which need no new hashing.
        findings: What its re-checks found, by the key in each one's note. Empty for one that failed or is running.
    """

    after_turn: Snapshot | None = None
    before_turn: Snapshot | None = None
    marked: tuple[str, Sequence[object]] = ("", ())
    findings: dict[str, str] = field(default_factory=dict)

    def matching(self, engine: Engine, history: Sequence[object]) -> Snapshot | None:
        """The latest snapshot from this engine whose messages the history begins with, or None."""
        for snapshot in (self.after_turn, self.before_turn):
            if snapshot and snapshot.engine is engine and history[: len(snapshot.messages)] == snapshot.messages:
                return snapshot
        return None
