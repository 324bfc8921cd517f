"""Stops a publishing tool from sending out what is private."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from agentguard.events import Event, Memory, ToolCall
from agentguard.guards.calls import among
from agentguard.privacy import Screen
from agentguard.verdicts import Verdict

_SHOWN = 12


@dataclass(frozen=True)
class LedgerEligibility:
    tools: tuple[str, ...] = ()
    approved: tuple[str, ...] = ()
    private: tuple[str, ...] = ()

    remembers: ClassVar[bool] = False

    def __post_init__(self) -> None:
        _ = self.screen  # A bad term is an error when the card loads.

    @cached_property
    def screen(self) -> Screen:
        return Screen(self.approved, self.private)

    @property
    def listens(self) -> frozenset[str]:
        return frozenset({"call"} if self.tools else ())

    def check(self, event: Event, memory: Memory) -> Iterator[Verdict]:
        if not isinstance(event, ToolCall) or not among(event.name, self.tools):
            return
        if findings := self.screen.findings(event.args):
            more = f"; and {len(findings) - _SHOWN} more" if len(findings) > _SHOWN else ""
            listed = "; ".join(map(str, findings[:_SHOWN]))
            yield Verdict.block(f"Not fit to publish. {listed}{more}.", sorted({each.kind for each in findings}))
