"""Shows a card to the model when its trigger fires."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from agentguard.events import Event, Memory, Message
from agentguard.triggers import Trigger
from agentguard.verdicts import Verdict


@dataclass(frozen=True)
class Advice:
    trigger: Trigger

    gate: ClassVar[bool] = False

    @property
    def listens(self) -> frozenset[str]:
        return self.trigger.authors

    def check(self, event: Event, memory: Memory) -> Iterator[Verdict]:
        if isinstance(event, Message) and (terms := self.trigger.match(event)):
            yield Verdict.attach(f"{self.trigger.id} matched {', '.join(terms)}", terms)
