"""What the sub-agents of one reply share as they run, so that a limit on calls holds across them all."""

from msgspec.structs import replace

from agentguard.engine import Engine, Memories
from agentguard.events import Message, ToolCall
from agentguard.support.forking import ForkSafeLock


class Learnt:
    """The memory that sub-agents hand back, and their calls that have no result yet. Hold `lock` to use it.

    Attributes:
        lock: Keeps two sub-agents from both taking the last call that a rule allows.
        memories: By card, what it has learnt in them.
    """

    def __init__(self) -> None:
        self.lock = ForkSafeLock()
        self.memories: Memories = {}
        self._running: dict[tuple[str, str], ToolCall] = {}

    def note_call(self, call: ToolCall) -> None:
        """Notes a call that is about to run."""
        self._running[call.message, call.id] = call

    def note_result(self, result: Message) -> None:
        """Notes that a call has ended."""
        for key, call in self._running.items():
            if call.id == result.call and result.tool in (None, call.name):
                del self._running[key]
                return

    def show_running(self, engine: Engine, memories: Memories, reply_id: str) -> None:
        """Shows the cards the other agents' running calls, as if they came first in this reply."""
        names = [name for name, card in engine.cards.items() if card.hands_back]
        for call in self._running.values() if names else ():
            if call.message != reply_id:
                engine.remember_call(replace(call, id=f"{call.message}.{call.id}", message=reply_id), memories, names)
