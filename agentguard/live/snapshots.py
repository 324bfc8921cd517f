"""A session's recent states, kept in the process so that a host without a checkpointer need not rebuild them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from agentguard.engine import Engine
from agentguard.live.state import SessionState


class Snapshot(NamedTuple):
    """The state that this engine reached on these messages, given as `Transcript.contents` gives them."""

    engine: Engine
    messages: Sequence[object]
    state: SessionState


@dataclass
class Snapshots:
    """The states after and before a session's last turn. Both are kept, as a host may drop or change that turn."""

    after_turn: Snapshot | None = None
    before_turn: Snapshot | None = None

    def matching(self, engine: Engine, history: Sequence[object]) -> Snapshot | None:
        """The latest snapshot from this engine whose messages the history begins with, or None."""
        for snapshot in (self.after_turn, self.before_turn):
            if snapshot and snapshot.engine is engine and history[: len(snapshot.messages)] == snapshot.messages:
                return snapshot
        return None
