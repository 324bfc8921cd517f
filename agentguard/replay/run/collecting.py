"""One task's engines, and the fires that they log."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import msgspec

from agentguard.config.cards import Card
from agentguard.engine import Engine, Verdicts
from agentguard.events import Message, ToolCall
from agentguard.fires import Fire
from agentguard.replay.run.job import CardGroups
from agentguard.replay.run.spool import Spool
from agentguard.world import World

_encode = msgspec.json.Encoder(enc_hook=str).encode


class CollectedFire(NamedTuple):
    """A fire, with the position of its subject and the offset of its event in `TaskFires.events`."""

    subject: int
    fire: Fire
    offset: int


@dataclass
class TaskFires:
    """What the cards did in one task.

    Attributes:
        events: The events on which they fired, one a line, as JSON.
        fires: The fires.
        unevaluated: How many events they could not check, by the subject's position and the cause.
    """

    events: Spool
    fires: list[CollectedFire] = field(default_factory=list)
    unevaluated: Counter[tuple[int, str]] = field(default_factory=Counter)


class FireCollector:
    """Makes an engine for each group of cards, with every card on, and keeps their fires instead of writing a log."""

    def __init__(self, cards: CardGroups, world: World, scratch: str | None) -> None:
        self._groups = cards.groups
        self._collected = TaskFires(Spool(scratch))
        self._event_offset = 0
        self.engines = [self._engine(group, world) for group in self._groups]

    def log(
        self, engine: Engine, event: Message | ToolCall, verdicts: Verdicts, logged: list[str] | None = None
    ) -> None:
        """Does as `Engine.log_fires`, and keeps the event too if there is any verdict."""
        if any(verdicts.values()):
            self._event_offset = self._collected.events.size
            self._collected.events.write(_encode(event) + b"\n")
            engine.log_fires(event, verdicts, logged)

    def finish(self) -> TaskFires:
        """All that was collected, ready to be sent to the caller."""
        for engine, group in zip(self.engines, self._groups, strict=True):
            subjects = _subjects_by_card(group)
            for (card, cause), count in engine.unevaluated.items():
                self._collected.unevaluated[subjects[card], cause] += count
        self._collected.events.close()
        return self._collected

    def _engine(self, group: dict[int, Card], world: World) -> Engine:
        subjects = _subjects_by_card(group)
        return Engine(group.values(), dict.fromkeys(subjects, "on"), partial(self._keep, subjects), world)

    def _keep(self, subjects: dict[str, int], fire: Fire) -> None:
        self._collected.fires.append(CollectedFire(subjects[fire.card], fire, self._event_offset))


def _subjects_by_card(group: dict[int, Card]) -> dict[str, int]:
    return {card.name: position for position, card in group.items()}
