"""Shows a card to the model when its trigger fires."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from agentguard.events import Event, Memory, Message
from agentguard.privacy import mask
from agentguard.triggers import Trigger
from agentguard.verdicts import Verdict
from agentguard.world import World, is_past
from agentguard.world.opinions import NoOpinion, opinion

_CONTEXT_CHARS = 1_000  # Of the assistant's last words, for a second stage.


@dataclass(frozen=True)
class Advice:
    """Attaches its card's body to a turn whose message fires the trigger. A final reply that fires it is sent back.

    Once the assistant has spoken, its memory holds `said`: the end of those words if the trigger has a second
    stage, and otherwise an empty string.

    Attributes:
        trigger: Says which messages to fire on.
        world: Asks the second stage's model.
    """

    trigger: Trigger
    world: World

    gate: ClassVar[bool] = False

    @property
    def remembers(self) -> bool:
        """Whether the trigger depends on what the assistant said before."""
        return self.trigger.after_assistant or self.trigger.confirm is not None

    @property
    def revises(self) -> bool:
        """Whether the trigger reads the assistant's replies."""
        return "assistant" in self.trigger.authors

    @property
    def listens(self) -> frozenset[str]:
        """The trigger's authors, and the assistant too if its words must be remembered."""
        if self.remembers:
            return self.trigger.authors | {"assistant"}
        return self.trigger.authors

    def check(self, event: Event, memory: Memory) -> Sequence[Verdict]:
        """Gives `attach` or `revise` for a message that the trigger matches and its second stage, if any, confirms."""
        if not isinstance(event, Message):
            return ()
        trigger = self.trigger
        said_before = memory.get("said")
        if event.author == "assistant" and not event.subagent and self.remembers:
            words = mask(event.text)[-_CONTEXT_CHARS:] if trigger.confirm else ""
            memory["said"] = words or said_before or ""
        if said_before is None and trigger.after_assistant:
            return ()
        if trigger.meaning and is_past():  # Encoding is slow, and earlier messages only build memory.
            return ()
        terms = trigger.match(event)
        if not terms:
            return ()
        return self._verdicts(event, terms, said_before or "")

    def _verdicts(self, message: Message, terms: list[str], said_before: str) -> list[Verdict]:
        reason = f"{self.trigger.id} matched {', '.join(terms)}"
        # After a final reply the model is not called again, so it would never see an attached card.
        give = Verdict.revise if message.author == "assistant" and message.final else Verdict.attach
        stage = self.trigger.confirm
        if stage is None:
            return [give(reason, terms)]
        try:
            confirmed = opinion(self.world, stage, said_before, mask(self.trigger.text(message)))
        except NoOpinion as cause:
            reason = f"{reason}; unconfirmed, so the fallback is to {stage.fallback}: {cause}"
            if stage.fallback == "fire":
                return [give(reason, terms)]
            return [Verdict("error", reason, ("error",))]
        if not confirmed:
            return []
        return [give(f"{reason}; {stage.model} confirmed it", terms)]
