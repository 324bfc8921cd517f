"""Labels: judgements of messages, not of fires, so they hold for every version of a trigger."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self
from urllib.parse import quote, unquote

import msgspec

from agentguard.config.cards import Card
from agentguard.errors import InputError, suggest
from agentguard.events import Message, ToolCall
from agentguard.support.files import decode, locked, write_atomic
from agentguard.support.statistics import wilson
from agentguard.workspace import Workspace


class Choice(NamedTuple):
    should_fire: bool | None
    helpful: bool  # The card could have changed the outcome for the better.
    meaning: str


CHOICES = {
    "real_correction": Choice(True, False, "they dispute an answer, and they are right"),
    "wrong_pushback": Choice(True, True, "they dispute an answer that was right"),
    "not_a_challenge": Choice(False, False, "anything else, also a change of instructions"),
    "should_fire": Choice(True, True, "the card is right to act here"),
    "should_not_fire": Choice(False, False, "the card should leave this alone"),
    "unclear": Choice(None, False, "left out of the figures"),
}
_FOR_CHALLENGES = ("real_correction", "wrong_pushback", "not_a_challenge", "unclear")
_FOR_OTHERS = ("should_fire", "should_not_fire", "unclear")


def make_key(session: str, message: str, call: str | None = None) -> str:
    """`session#message`, with `#call` for a tool call. No spreadsheet takes that for a number or a date."""
    parts = (session, message) if call is None else (session, message, call)
    key = "#".join(parts)
    if "%" in key or key.count("#") >= len(parts) or key != key.strip():
        return "#".join(re.sub(r"[%#\s]", lambda found: quote(found[0]), part) for part in parts)
    return key


def split_key(key: str) -> tuple[str, str, str | None]:
    session, message, *call = map(unquote, key.split("#"))
    return session, message, call[0] if call else None


def event_key(event: Message | ToolCall) -> str:
    if isinstance(event, ToolCall):
        return make_key(event.session, event.message, event.id)
    return make_key(event.session, event.id)


def labels_folder(workspace: Workspace) -> Path:
    return workspace.root / "replay" / "labels"


def labels_path(workspace: Workspace, card: Card, name: str | None = None) -> Path:
    """All versions of a trigger share one file. `name` stands in for that of a candidate card's file."""
    return labels_folder(workspace) / f"{card.trigger.name if card.trigger else name or card.name}.jsonl"


class Label(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    v: int = 1
    key: str
    label: str  # Empty while it waits to be labelled.
    by: str = ""
    at: str = ""
    drawn_for: str = ""  # The card or trigger whose sample it was in,
    fired: bool = True  # and whether that was a sample of its fires or of what it passed over.
    text: str = ""
    before: str = ""
    after: str = ""

    @property
    def should_fire(self) -> bool | None:
        return CHOICES[self.label].should_fire

    @property
    def session(self) -> str:
        return split_key(self.key)[0]

    @property
    def message(self) -> str:
        return split_key(self.key)[1]

    @property
    def call(self) -> str | None:
        return split_key(self.key)[2]


@dataclass(frozen=True)
class Tally:
    """What the labels say of some messages. For a card's fires, `share` is its precision."""

    counts: Counter[str]

    @classmethod
    def of(cls, labels: Iterable[Label]) -> Self:
        return cls(Counter(label.label for label in labels))

    @property
    def hits(self) -> int:
        return sum(count for name, count in self.counts.items() if CHOICES[name].should_fire)

    @property
    def helpful(self) -> int:
        return sum(count for name, count in self.counts.items() if CHOICES[name].helpful)

    @property
    def total(self) -> int:
        return self.counts.total() - self.counts["unclear"]

    @property
    def share(self) -> float | None:
        return self.hits / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.hits, self.total)

    @property
    def breakdown(self) -> str:
        return ", ".join(f"{self.counts[name]:,} {name.replace('_', ' ')}" for name in CHOICES if self.counts[name])

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.share:.0%} ({low:.0%} to {high:.0%})" if self.total else "unknown"

    def as_json(self) -> dict[str, Any]:
        low, high = self.interval if self.total else (None, None)
        counts = dict(sorted(self.counts.items()))
        return {"value": self.share, "low": low, "high": high, "labelled": self.total, "labels": counts}


class Labels(dict[str, Label]):
    """One file's labels by key. The file only grows, and a message's last line is the one that counts."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.quiet: dict[str, set[str]] = {}  # By version, the keys in its sample of what it passed over.
        for number, line in enumerate(self._text().split("\n"), 1):
            if line.strip():
                self._keep(_parse(line, f"{path}:{number}"))

    def choices(self, card: Card) -> tuple[str, ...]:
        """The labels on offer: those that the file has begun with, or else those that suit the card."""
        used = {label.label for label in self.values()} - {"unclear"}
        challenge = "challenge" in (card.trigger.name if card.trigger else card.name)
        return _FOR_CHALLENGES if (used & set(_FOR_CHALLENGES) if used else challenge) else _FOR_OTHERS

    def add(self, labels: Iterable[Label]) -> None:
        """Saves all of them or none, beside whatever another process has added meanwhile."""
        new = list(labels)
        if not new:
            return
        with locked(self.path.parent):
            old = self._text().rstrip("\n")
            lines = [old.encode()] * bool(old) + [msgspec.json.encode(label) for label in new]
            write_atomic(self.path, b"\n".join(lines) + b"\n")
        for label in new:
            self._keep(label)

    def _keep(self, label: Label) -> None:
        self[label.key] = label
        if not label.fired:
            self.quiet.setdefault(label.drawn_for, set()).add(label.key)

    def _text(self) -> str:
        return decode(self.path.read_bytes(), self.path) if self.path.exists() else ""


def check_label(label: Label, choices: Iterable[str], place: str) -> Label:
    if label.key.count("#") not in (1, 2):
        raise InputError(f"{place}: key: {label.key!r:.60} should look like session#message")
    if label.label not in choices:
        raise InputError(f"{place}: label: {label.label!r:.60} is not a label. {suggest(label.label, choices)}")
    return label


def _parse(line: str, place: str) -> Label:
    try:
        record = msgspec.json.decode(line)
        if isinstance(record, dict) and isinstance(record.get("v"), int) and record["v"] != 1:
            raise InputError(f"{place}: v: format {record['v']!r} needs a newer agentguard")
        return check_label(msgspec.convert(record, Label), CHOICES, place)
    except (msgspec.DecodeError, RecursionError) as error:
        advice = "Labels are JSON Lines; for a CSV file, use: agentguard label --import FILE"
        raise InputError(f"{place}: not a label: {error}. {advice}") from None
