"""Sends back a reply that blames the network before the local checks have cleared everything nearer."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar

from agentguard.events import Event, Memory, Message, ToolCall
from agentguard.guards.calls import among, answered, expect
from agentguard.guards.diagnosis.blame import blames_network
from agentguard.guards.diagnosis.checks import ADVICE, STEPS, Step, did_not_run, shows_local_fault, steps_of
from agentguard.verdicts import Verdict


@dataclass(frozen=True)
class Diagnosis:
    checks: dict[Step, tuple[str, ...]] = field(default_factory=dict)  # The user's own tools for each check.

    listens: ClassVar = frozenset({"call", "tool", "assistant"})
    revises: ClassVar = True
    inherited: ClassVar = True
    configured: ClassVar = True

    @property
    def tools(self) -> list[str]:
        return [tool for tools in self.checks.values() for tool in tools]

    def check(self, event: Event, memory: Memory) -> Iterator[Verdict]:
        if isinstance(event, ToolCall):
            own = [step for step in STEPS if among(event.name, self.checks.get(step, ()))]
            if steps := own or steps_of(event):
                expect(memory, event, steps)
        elif isinstance(event, Message) and event.author == "tool":
            _weigh(answered(memory, event) or [], event, memory)
        elif isinstance(event, Message) and event.final:
            passed = memory.get("passed", 0)
            if passed < len(STEPS) and blames_network(event.text):
                yield Verdict.revise(_reason(passed, memory.get("fault", False)), [STEPS[passed]])


def _weigh(steps: list[Step], result: Message, memory: Memory) -> None:
    """`passed` counts the checks that came out clear, in order. A local fault takes it back to that check."""
    for step in steps if steps and not did_not_run(result) else ():
        index, passed = STEPS.index(step), memory.get("passed", 0)
        if index <= passed and shows_local_fault(step, result, alone=len(steps) == 1):
            memory.update(passed=index, fault=True)
        elif index == passed:
            memory.update(passed=index + 1, fault=False)


def _reason(passed: int, fault: bool) -> str:
    step = STEPS[passed]
    if fault:
        return (
            f"The reply blames the network, but the {step} check points to a fault on this machine. "
            f"Report or repair that. Then check {ADVICE[step]}."
        )
    return f"The reply blames the network, and no tool result supports that yet. Next, check {ADVICE[step]}."
