"""Stops a publishing tool from sending out what is private."""

from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import ClassVar

from agentguard.cards import Loader
from agentguard.events import Event, Memory, ToolCall
from agentguard.privacy import Screen
from agentguard.verdicts import Verdict
from agentguard.workspace import Workspace
from agentguard.world import World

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
        if not isinstance(event, ToolCall) or not any(fnmatchcase(event.name, tool) for tool in self.tools):
            return
        if findings := self.screen.findings(event.args):
            more = f"; and {len(findings) - _SHOWN} more" if len(findings) > _SHOWN else ""
            listed = "; ".join(map(str, findings[:_SHOWN]))
            yield Verdict.block(f"Not fit to publish. {listed}{more}.", sorted({each.kind for each in findings}))


def workspace_screen(workspace: Workspace, card: str = "ledger_eligibility") -> Screen:
    """A screen with the terms of the workspace's card, whatever its mode."""
    guard = Loader(workspace, World(workspace.root)).card(workspace.card_path(card)).guard
    return guard.screen if isinstance(guard, LedgerEligibility) else Screen()
