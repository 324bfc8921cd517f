"""The key of a graph's state that holds the session's state, and that only the guards can change."""

from collections.abc import Sequence
from typing import Any

from langgraph.channels import BinaryOperatorAggregate

from agentguard.live.state import StoredState

KEY = "agentguard"
# In the session's state, until the next step. From each tool: its sub-agents' `memories`, and its `calls` if changed.
HANDED_BACK = "handed_back"

# A checkpointer keeps a key that is a number. JSON has none, so no request that a server passes on can carry this.
_MARK, _OURS = "written_by", {0: KEY}


def writing(stored: StoredState) -> dict[str, Any]:
    """The update of the graph's state that stores this."""
    return {KEY: {**stored, _MARK: _OURS}}


class StateChannel(BinaryOperatorAggregate[StoredState]):
    """Takes only what `writing` gives, since a caller's `Command(update=...)` may name any key.

    While it is empty it takes anything, so that a thread can be copied with `update_state`.
    """

    def __init__(self, typ: Any = dict, operator: Any = None) -> None:
        super().__init__(dict, _latest)

    def update(self, values: Sequence[Any]) -> bool:
        """Applies one step's writes. True if any was taken."""
        if not values:  # LangGraph calls this at every step.
            return False
        given = [value for value in values if isinstance(value, dict)]
        return super().update([value for value in given if value.get(_MARK) == _OURS or not self.value])


def _latest(old: StoredState, written: StoredState) -> StoredState:
    """The newer state wins. Tools run side by side, so each only adds what it hands back."""
    new = {key: value for key, value in written.items() if key != _MARK}
    if new.keys() == {HANDED_BACK}:
        return {**old, HANDED_BACK: [*old.get(HANDED_BACK, ()), *new[HANDED_BACK]]}
    return new or old
