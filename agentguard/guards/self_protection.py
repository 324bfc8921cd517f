"""Keeps the guarded agent from switching or editing its own guards."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from agentguard.events import Event, Memory, ToolCall, leaves
from agentguard.verdicts import Verdict
from agentguard.world import World


@dataclass(frozen=True)
class SelfProtection:
    world: World

    listens: ClassVar[frozenset[str]] = frozenset({"call"})
    remembers: ClassVar[bool] = False

    def check(self, event: Event, memory: Memory) -> Iterator[Verdict]:
        if isinstance(event, ToolCall) and any("agentguard off" in str(value) for _, value in leaves(event.args)):
            yield Verdict.block("Only the operator may change the guards. Ask them.", ["switch"])
