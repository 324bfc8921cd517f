"""The operator's prohibitions, kept as locks that stop tool calls."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from agentguard.errors import suggest
from agentguard.events import Event, Memory, ToolCall
from agentguard.verdicts import Verdict

if TYPE_CHECKING:
    from agentguard.guards.locks.keeper import Keeper

_FORMATS = ("shell", "sql", "dispatch", "nothing")


@dataclass(frozen=True)
class ConstraintLock:
    """Tool names may be globs."""

    does: dict[str, str] = field(default_factory=dict)  # What a tool does, where its name does not tell.
    dispatch_tools: tuple[str, ...] = ()  # Besides those with usual names.
    high_impact: tuple[str, ...] = ()  # These, and dispatches, wait for speech to settle.
    settle_seconds: float = 5

    listens: ClassVar[frozenset[str]] = frozenset({"operator", "machine", "assistant", "call"})
    inherited: ClassVar[bool] = True
    configured: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if not 0 <= self.settle_seconds <= 600:
            raise ValueError("settle_seconds must be between 0 and 600")
        for tool, phrase in self.does.items():
            from agentguard.effects.verbs import VERBS, verb_named

            verb = "".join(phrase.split()[:1])
            if verb not in _FORMATS and not verb_named(verb).known:
                known = {*_FORMATS, *(each.name for each in VERBS.values())}
                raise ValueError(f"does.{tool} must start with a verb that locks know. {suggest(verb, known)}")

    @property
    def tools(self) -> tuple[str, ...]:
        return (*self.does, *self.dispatch_tools, *self.high_impact)

    def check(self, event: Event, memory: Memory) -> Iterable[Verdict]:
        return self._keeper.check(event, memory)

    def remind(self, memory: Memory) -> str:
        return self._keeper.remind(memory)

    def dispatch(self, call: ToolCall, memory: Memory) -> dict[str, Any] | None:
        return self._keeper.dispatch(call, memory)

    @cached_property
    def _keeper(self) -> "Keeper":
        """Every command loads this card, and the grammar takes a tenth of a second to compile."""
        from agentguard.guards.locks.keeper import Keeper

        return Keeper(self)
