"""What a replay found."""

import shutil
import weakref
from dataclasses import dataclass, field
from tempfile import SpooledTemporaryFile
from typing import IO

import msgspec

from agentguard.archives import Damage
from agentguard.config.cards import Card
from agentguard.events import Message, ToolCall
from agentguard.fires import Fire
from agentguard.replay.subjects import Subject


@dataclass
class SubjectOutcome:
    """What one card would have done. Its public name is `agentguard.replay.Outcome`.

    Attributes:
        subject: The card and the trigger as they were asked for.
        card: The card as it was loaded.
        fires: Its fires, in order of time.
        unevaluated: How many events it could not check for want of a live look-up, by cause.
    """

    subject: Subject
    card: Card
    fires: list[Fire] = field(default_factory=list)
    unevaluated: dict[str, int] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """The trigger's `NAME@VERSION` if the subject named one, or else the card's name."""
        if self.subject.trigger and self.card.trigger:
            return self.card.trigger.id
        return self.card.name


class FiredEvents:
    """The events on which cards fired. They may outgrow memory, so they are kept in a nameless temporary file."""

    def __init__(self) -> None:
        self._file: IO[bytes] = SpooledTemporaryFile(8 * 2**20)  # noqa: SIM115
        self._offsets: dict[str, int] = {}
        weakref.finalize(self, self._file.close)

    def add(self, lines: IO[bytes], offsets: dict[str, int]) -> None:
        """Takes a file with one event a line, as JSON, and by each fire's id the offset of its event in that file."""
        start = self._file.tell()
        shutil.copyfileobj(lines, self._file)
        self._offsets.update((fire_id, start + offset) for fire_id, offset in offsets.items())

    def event(self, fire: Fire) -> Message | ToolCall:
        """The event of this fire."""
        self._file.seek(self._offsets[fire.id])
        line = self._file.readline()
        if fire.call is None:
            return msgspec.json.decode(line, type=Message)
        return msgspec.json.decode(line, type=ToolCall)


@dataclass
class Result:
    """What `replay` returns. The counts cover the period that was asked for, without duplicates.

    Attributes:
        outcomes: One for each subject, in the order given.
        messages: How many messages there are, by author.
        by_day: The same by UTC date, and then by author.
        untimed: How many of them have no time.
        tool_calls: How many tool calls there are.
        sessions: How many sessions there are.
        duplicates: How many messages were left out because an earlier file or line had them.
        first: The time of the first message, in epoch seconds.
        last: The time of the last.
        formats: How many files there are in each format.
        skipped: How many lines or values could not be read.
        damaged: The first thousand of those, each with its file, line and cause.
        ignored: The files in a folder or a ZIP that are in no known format.
        warnings: Sentences for the user about anything that makes the figures doubtful.
        found: Those pairs of `look_for` that are in the archives.
        evidence: Where `event` looks.
    """

    outcomes: list[SubjectOutcome]
    messages: dict[str, int] = field(default_factory=dict)
    by_day: dict[str, dict[str, int]] = field(default_factory=dict)
    untimed: int = 0
    tool_calls: int = 0
    sessions: int = 0
    duplicates: int = 0
    first: float | None = None
    last: float | None = None
    formats: dict[str, int] = field(default_factory=dict)
    skipped: int = 0
    damaged: list[Damage] = field(default_factory=list)
    ignored: list[Damage] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    found: set[tuple[str, str]] = field(default_factory=set)
    evidence: FiredEvents = field(default_factory=FiredEvents, repr=False, compare=False)

    def event(self, fire: Fire) -> Message | ToolCall:
        """The message or call on which one of this replay's fires was raised. Its text is not masked."""
        return self.evidence.event(fire)
