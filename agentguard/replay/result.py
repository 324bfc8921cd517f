"""What a replay found."""

import weakref
from dataclasses import dataclass, field
from tempfile import SpooledTemporaryFile
from typing import IO

import msgspec

from agentguard.archives import Damage
from agentguard.config.cards import Card
from agentguard.events import Message, ToolCall
from agentguard.fires import Fire
from agentguard.replay.run.job import Subject


@dataclass
class Outcome:
    """What one card would have done."""

    subject: Subject
    card: Card
    fires: list[Fire] = field(default_factory=list)  # By time.
    unevaluated: dict[str, int] = field(default_factory=dict)  # Events that needed a live look-up, by cause.

    @property
    def name(self) -> str:
        return self.card.trigger.id if self.subject.trigger and self.card.trigger else self.card.name


class Evidence:
    """The events that fired. They may outgrow memory, so they wait in a nameless temporary file."""

    def __init__(self) -> None:
        self.file: IO[bytes] = SpooledTemporaryFile(8 * 2**20)  # noqa: SIM115
        self.offsets: dict[str, int] = {}
        weakref.finalize(self, self.file.close)

    def event(self, fire: Fire) -> Message | ToolCall:
        self.file.seek(self.offsets[fire.id])
        line = self.file.readline()
        return (
            msgspec.json.decode(line, type=Message) if fire.call is None else msgspec.json.decode(line, type=ToolCall)
        )


@dataclass
class Result:
    outcomes: list[Outcome]
    messages: dict[str, int] = field(default_factory=dict)  # By author.
    by_day: dict[str, dict[str, int]] = field(default_factory=dict)  # By UTC date, then author.
    untimed: int = 0
    tool_calls: int = 0
    sessions: int = 0
    duplicates: int = 0
    first: float | None = None
    last: float | None = None
    formats: dict[str, int] = field(default_factory=dict)  # Files in each.
    skipped: int = 0
    damaged: list[Damage] = field(default_factory=list)  # The first thousand of the skipped.
    ignored: list[Damage] = field(default_factory=list)  # Files in no known format.
    warnings: list[str] = field(default_factory=list)
    found: set[tuple[str, str]] = field(default_factory=set)  # Those of `look_for` that were there.
    evidence: Evidence = field(default_factory=Evidence, repr=False, compare=False)

    def event(self, fire: Fire) -> Message | ToolCall:
        """The message or call on which a fire was raised. Its text is not masked."""
        return self.evidence.event(fire)
