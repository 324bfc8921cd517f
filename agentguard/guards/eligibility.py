"""Stops a publishing tool from sending out what is private."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from agentguard.events import Event, Memory, ToolCall
from agentguard.guards.calls import matches_any
from agentguard.language.lists import join_first
from agentguard.privacy import Screen
from agentguard.verdicts import Verdict

_FINDINGS_SHOWN = 12


@dataclass(frozen=True)
class LedgerEligibility:
    """Blocks a call to a publishing tool if its arguments hold a secret, personal details or a private term.

    Attributes:
        tools: Globs for the tools that publish.
        approved: What may be published although it looks private.
        private: Further terms that must not be published.
    """

    tools: tuple[str, ...] = ()
    approved: tuple[str, ...] = ()
    private: tuple[str, ...] = ()

    remembers: ClassVar[bool] = False

    def __post_init__(self) -> None:
        _ = self.screen  # A bad term is an error when the card loads.

    @cached_property
    def screen(self) -> Screen:
        """Finds what is private, by this card's terms."""
        return Screen(self.approved, self.private)

    @property
    def listens(self) -> frozenset[str]:
        """Calls, once the card names a tool."""
        return frozenset({"call"} if self.tools else ())

    def check(self, event: Event, memory: Memory) -> Iterator[Verdict]:
        """Gives `block`, with the findings, for a call that would publish something private."""
        if not isinstance(event, ToolCall) or not matches_any(event.name, self.tools):
            return
        if findings := self.screen.findings(event.args):
            kinds = sorted({finding.kind for finding in findings})
            yield Verdict.block(f"Not fit to publish. {join_first(findings, _FINDINGS_SHOWN, '; ')}.", kinds)
