"""What a guard is, and the card that sets one up."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from agentguard.config.recheck import Recheck
from agentguard.events import AUTHORS, Event, Memory, ToolCall
from agentguard.triggers import Trigger
from agentguard.verdicts import Mode, Part, Verdict

# What a guard can listen to: each author's messages, and tool calls.
EVENT_KINDS = frozenset({*AUTHORS, "call"})


class Guard(Protocol):
    """A class whose constructor takes the card's options. Only `check` is required.

    These optional members are read once, when the card is loaded:

    Attributes:
        listens: The authors, and "call", whose events it needs. By default, all.
        gate: True by default: if `check` raises, the call is blocked. With False the error is only logged.
        remembers: False if it never uses `memory`, so that history need not be shown to it.
        revises: True if it sends replies back, so that they must not stream.
        inherited: True if a sub-agent starts with a copy of its memory.
        take_back: A method `take_back(memory, sub_agent_memory)` that keeps what a sub-agent has learnt.
        obeys: The names of its commands, so that `Guards.command` can refuse any other.
        tools: The tools that its card names. If empty, the card shows as unconfigured.
        configured: Overrides that.
        named_arguments: By tool or glob, the arguments that its card names. One that no such tool has gives a warning.
        remind: A method `remind(memory)` that returns text to show the model on every call.
        dispatch: A method `dispatch(call, memory)` that returns other arguments for an allowed call, or None.

    Example:
        >>> @dataclass(frozen=True)
        ... class RefundLimit:
        ...     most: float = 100
        ...
        ...     def check(self, event, memory):
        ...         if isinstance(event, ToolCall) and event.args.get("amount", 0) > self.most:
        ...             yield Verdict.hold(f"That is over the limit of {self.most}.")
    """

    def check(self, event: Event, memory: Memory) -> Iterable[Verdict]:
        """Gives this guard's verdicts on one event, often none.

        Args:
            event: A message, a tool call that has not run yet, or the operator's command.
            memory: This card's own record of the session, to change in place. Keep it plain JSON.
        """


@dataclass(eq=False)
class Card:
    """A guard as its card file sets it up.

    Attributes:
        name: The file's name without `.md`. Switches and fire logs go by it.
        guard: The guard, built with the card's options.
        kind: Which guard the front matter asked for.
        version: The version that the front matter gives.
        default_mode: Its mode while it has no state file.
        body: The text that the model is shown.
        path: The file, or None for a card that is built in or given in code.
        hash: The SHA-256 of the file, or of what the code gave.
        trigger: The trigger that its options name, if any.
        recheck: What the host's model is asked first when the card attaches to the operator's message, if anything.
        speaker: Who is chatting.
        log_context: The keys of the run's context that its fires carry.
        parts: Its rules, each of which has a switch of its own.

    The other attributes are the guard's optional members, with their defaults filled in. `Guard` describes them.
    """

    name: str
    guard: Guard
    kind: str = ""
    version: str = ""
    default_mode: Mode = "off"
    body: str = ""
    path: Path | None = None
    hash: str = ""
    trigger: Trigger | None = None
    recheck: Recheck | None = None
    speaker: str = "operator"
    log_context: tuple[str, ...] = ()

    listens: frozenset[str] = field(init=False)
    gate: bool = field(init=False)
    remembers: bool = field(init=False)
    revises: bool = field(init=False)
    inherited: bool = field(init=False)
    take_back: Callable[[Memory, Memory], None] | None = field(init=False)
    obeys: Collection[str] | None = field(init=False)
    parts: tuple[Part, ...] = field(init=False)
    tools: tuple[str, ...] = field(init=False)
    configured: bool = field(init=False)
    named_arguments: Mapping[str, Sequence[str]] = field(init=False)
    remind: Callable[[Memory], str] | None = field(init=False)
    dispatch: Callable[[ToolCall, Memory], Mapping[str, Any] | None] | None = field(init=False)

    def __post_init__(self) -> None:
        guard = self.guard
        self.listens = frozenset(getattr(guard, "listens", EVENT_KINDS))
        self.gate = bool(getattr(guard, "gate", True))
        self.remembers = bool(getattr(guard, "remembers", True))
        self.revises = bool(getattr(guard, "revises", False))
        self.inherited = bool(getattr(guard, "inherited", False))
        self.take_back = getattr(guard, "take_back", None)
        self.obeys = getattr(guard, "obeys", None)
        self.parts = tuple(getattr(guard, "switchable_parts", ()))
        self.tools = tuple(getattr(guard, "tools", None) or ())
        needs_tools = hasattr(guard, "tools") and not self.tools
        self.configured = bool(getattr(guard, "configured", not needs_tools))
        self.named_arguments = getattr(guard, "named_arguments", {})
        self.remind = getattr(guard, "remind", None)
        self.dispatch = getattr(guard, "dispatch", None)

    @property
    def hands_back(self) -> bool:
        """Whether what it learns in a sub-agent's run belongs in the parent's memory too."""
        return self.take_back is not None

    @property
    def where(self) -> str:
        """Where it is set up, for a message."""
        return str(self.path or f"cards[{self.name!r}]")

    @property
    def default_modes(self) -> dict[str, Mode]:
        """Each of its switches, with its mode while it has no state file. A rule's is named `CARD.RULE`."""
        return {self.name: self.default_mode} | {f"{self.name}.{part.name}": part.default_mode for part in self.parts}
