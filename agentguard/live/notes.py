"""What the model is shown and the operator is not: attached cards, and reminders such as the locks."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

from agentguard.config.cards import Card
from agentguard.engine import Engine, Found
from agentguard.events import Memory
from agentguard.live.runtime import Runtime
from agentguard.live.transcript import Transcript

LATEST = ""  # In place of a message id: whichever message the operator sent last.


@dataclass(frozen=True)
class Notes:
    # By message id: [kind, card, text]. Empty text means the card's body, which history must not keep.
    saved: dict[str, list[list[str]]]
    memories: dict[str, Memory]
    engine: Engine
    runtime: Runtime

    def begin_turn(self, transcript: Transcript) -> None:
        for message_id in self.saved.keys() - (transcript.positions() if self.runtime.keep_cards else ()):
            del self.saved[message_id]

    def attach(self, message_id: str, found: Found) -> None:
        for card, verdict in self.engine.rulings(found, "attach"):
            self._add(message_id, ["attach", card.name, verdict.text])

    def pin_reminders(self, message_id: str, names: Collection[str]) -> None:
        """Keeps the reminders as they are now on this message, so that later prompts begin the same."""
        for card in self.engine.on:
            if card.name in names and (text := self._reminder(card)):
                self._add(message_id, ["remind", card.name, text])

    def render(self, transcript: Transcript) -> dict[int, str]:
        """The hidden text for this model call, by the position of the message that carries it."""
        latest = transcript.last("role", "user")
        latest = transcript.length if latest is None else latest
        find = transcript.positions().get if self.runtime.keep_cards else partial(transcript.last, "id")
        placed: list[tuple[int, str, str]] = []
        for message_id, notes in self.saved.items():
            index = None if message_id == LATEST else find(message_id)
            index = latest if index is None else index
            placed += [(index, name, text) for kind, name, text in notes if kind != "remind" or index != latest]
        placed += [(latest, card.name, text) for card in self.engine.on if (text := self._reminder(card))]
        shown: dict[int, str] = {}
        for index, name, text in placed:
            if self.engine.modes.get(name) == "on":
                note = tagged(name, text or self.engine.cards[name].body)
                shown[index] = f"{shown[index]}\n{note}" if index in shown else note
        return shown

    def _add(self, message_id: str, note: list[str]) -> None:
        if note not in self.saved.setdefault(message_id, []):
            self.saved[message_id].append(note)

    def _reminder(self, card: Card) -> str:
        if remind := getattr(card.guard, "remind", None):
            try:
                if text := remind(self.memories.get(card.name, {})):
                    return f"{card.body}\n{text}".strip()
            except Exception as error:
                self.runtime.problems.report(f"remind {card.name}", f"{card.name} could not remind: {error!r}")
        return ""


def tagged(card: str, text: str) -> str:
    return f'<guard card="{card}">\n{text}\n</guard>'
