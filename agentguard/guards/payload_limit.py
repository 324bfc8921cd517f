"""Refuses a call that is too large to arrive whole."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar

from agentguard.events import Event, Memory, ToolCall
from agentguard.guards.calls import matches_any
from agentguard.verdicts import Verdict


@dataclass(frozen=True)
class PayloadLimit:
    """Blocks a call whose arguments the remote end would cut short.

    Attributes:
        max_bytes: The most bytes of arguments, as UTF-8 JSON.
        tools: Globs for the tools to which `max_bytes` applies.
        per_tool: Other limits, by a tool's name or a glob. Its exact name wins, and otherwise the lowest limit.
    """

    max_bytes: int = 65_536
    tools: tuple[str, ...] = ("*",)
    per_tool: dict[str, int] = field(default_factory=dict)

    listens: ClassVar = frozenset({"call"})
    remembers: ClassVar = False

    def __post_init__(self) -> None:
        if min([self.max_bytes, *self.per_tool.values()]) < 1:
            raise ValueError("a limit must be at least 1 byte")

    def check(self, event: Event, memory: Memory) -> Iterator[Verdict]:
        """Gives `block` for a call over its limit, and says how many parts it would need."""
        if not isinstance(event, ToolCall):
            return
        limit = self._limit(event.name)
        if limit is None:
            return
        size = event.size
        if size > limit:
            yield Verdict.block(
                f"The arguments of {event.name} are {size:,} bytes, over the limit of {limit:,}. Nothing was sent. "
                f"Stage the payload in parts (at least {math.ceil(size / limit)}), then apply it with one short call.",
                ["oversized"],
            )

    def _limit(self, tool: str) -> int | None:
        if matching := [limit for glob, limit in self.per_tool.items() if matches_any(tool, [glob])]:
            return self.per_tool.get(tool, min(matching))
        return self.max_bytes if matches_any(tool, self.tools) else None
