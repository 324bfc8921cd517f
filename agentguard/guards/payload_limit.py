"""Refuses a call that is too large to arrive whole."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar

from agentguard.events import Event, Memory, ToolCall
from agentguard.guards.calls import among
from agentguard.verdicts import Verdict


@dataclass(frozen=True)
class PayloadLimit:
    max_bytes: int = 65_536
    tools: tuple[str, ...] = ("*",)
    per_tool: dict[str, int] = field(default_factory=dict)

    listens: ClassVar = frozenset({"call"})
    remembers: ClassVar = False

    def __post_init__(self) -> None:
        if min([self.max_bytes, *self.per_tool.values()]) < 1:
            raise ValueError("a limit must be at least 1 byte")

    def check(self, event: Event, memory: Memory) -> Iterator[Verdict]:
        if isinstance(event, ToolCall) and (limit := self._limit(event.name)) and (size := event.size) > limit:
            yield Verdict.block(
                f"The arguments of {event.name} are {size:,} bytes, over the limit of {limit:,}. Nothing was sent. "
                f"Stage the payload in parts (at least {-(-size // limit)}), then apply it with one short call.",
                ["oversized"],
            )

    def _limit(self, tool: str) -> int | None:
        if own := [limit for pattern, limit in self.per_tool.items() if among(tool, [pattern])]:
            return self.per_tool.get(tool, min(own))
        return self.max_bytes if among(tool, self.tools) else None
