"""Shows a card to the model when its trigger fires."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from agentguard.events import Event, Memory, Message
from agentguard.privacy import mask
from agentguard.triggers import SecondStage, Trigger
from agentguard.verdicts import Verdict
from agentguard.world import World
from agentguard.world.opinions import NoOpinion, opinion

_CONTEXT_CHARS = 1_000  # Of the assistant's last words, for a second stage.


@dataclass(frozen=True)
class Advice:
    trigger: Trigger
    world: World

    gate: ClassVar[bool] = False

    @property
    def remembers(self) -> bool:
        return self.trigger.after_assistant or self.trigger.confirm is not None

    @property
    def listens(self) -> frozenset[str]:
        return self.trigger.authors | {"assistant"} if self.remembers else self.trigger.authors

    def check(self, event: Event, memory: Memory) -> Sequence[Verdict]:
        if not isinstance(event, Message):
            return ()
        trigger = self.trigger
        said = memory.get("said")
        if event.author == "assistant" and not event.subagent and self.remembers:
            words = mask(event.text)[-_CONTEXT_CHARS:] if trigger.confirm else ""
            memory["said"] = words or said or ""
        if (said is None and trigger.after_assistant) or not (terms := trigger.match(event)):
            return ()
        reason = f"{trigger.id} matched {', '.join(terms)}"
        if trigger.confirm:
            return self._second_stage(trigger.confirm, said or "", event, reason, terms)
        return [Verdict.attach(reason, terms)]

    def _second_stage(
        self, stage: SecondStage, said: str, message: Message, reason: str, terms: list[str]
    ) -> list[Verdict]:
        try:
            agreed = opinion(self.world, stage, said, mask(self.trigger.text(message)))
        except NoOpinion as cause:
            reason = f"{reason}; unconfirmed, so the fallback is to {stage.fallback}: {cause}"
            return [Verdict.attach(reason, terms) if stage.fallback == "fire" else Verdict("error", reason, ("error",))]
        return [Verdict.attach(f"{reason}; {stage.model} confirmed it", terms)] if agreed else []
