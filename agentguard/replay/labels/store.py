"""Label files. A label judges a message or a call, not a fire, so it holds for every version of a trigger."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

import msgspec

from agentguard.config.cards import Card
from agentguard.errors import InputError, suggest
from agentguard.events import Message, ToolCall
from agentguard.fires import Fire
from agentguard.support.files import decode, locked, write_atomic
from agentguard.support.versions import FORMAT, check_format
from agentguard.workspace import Workspace


class LabelChoice(NamedTuple):
    """What choosing one label says about a message.

    Attributes:
        should_fire: Whether the card should fire on it. None if the labeller could not tell.
        helpful: Whether the card could have changed the outcome for the better.
        meaning: The explanation that the labeller is shown.
    """

    should_fire: bool | None
    helpful: bool
    meaning: str


CHOICES = {
    "real_correction": LabelChoice(True, False, "they dispute an answer, and they are right"),
    "wrong_pushback": LabelChoice(True, True, "they dispute an answer that was right"),
    "not_a_challenge": LabelChoice(False, False, "anything else, also a change of instructions"),
    "should_fire": LabelChoice(True, True, "the card is right to act here"),
    "should_not_fire": LabelChoice(False, False, "the card should leave this alone"),
    "unclear": LabelChoice(None, False, "left out of the figures"),
}
_CHALLENGE_CHOICES = ("real_correction", "wrong_pushback", "not_a_challenge", "unclear")
_GENERAL_CHOICES = ("should_fire", "should_not_fire", "unclear")


def make_key(session: str, message: str, call: str | None = None) -> str:
    """The key that a label is stored under: `session#message`, with `#call` added for a tool call.

    No spreadsheet takes that for a number or a date. Ids that would make it ambiguous are percent-encoded.
    """
    parts = (session, message) if call is None else (session, message, call)
    key = "#".join(parts)
    if "%" in key or key.count("#") >= len(parts) or key != key.strip():
        return "#".join(re.sub(r"[%#\s]", lambda found: quote(found[0]), part) for part in parts)
    return key


def split_key(key: str) -> tuple[str, str, str | None]:
    """The ids of the session, the message and the call (or None) that `make_key` was given."""
    session, message, *call = map(unquote, key.split("#"))
    return session, message, call[0] if call else None


def event_key(event: Message | ToolCall) -> str:
    """The key of a message or a call."""
    if isinstance(event, ToolCall):
        return make_key(event.session, event.message, event.id)
    return make_key(event.session, event.id)


def fire_key(fire: Fire) -> str:
    """The key of the message or call that caused a fire."""
    return make_key(fire.session, fire.message, fire.call)


def labels_folder(workspace: Workspace) -> Path:
    """Where a workspace keeps its label files."""
    return workspace.root / "replay" / "labels"


def labels_name(card: Card) -> str:
    """What a card's labels go by: its trigger's name, so that all versions share them, or else its own."""
    return (card.trigger or card).name


def labels_path(workspace: Workspace, name: str) -> Path:
    """The workspace's file for the labels that go by this name."""
    return labels_folder(workspace) / f"{name}.jsonl"


class Label(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One line of a label file: a judgement of one message or call.

    Attributes:
        v: The format version.
        key: Which message or call, as `make_key` writes it.
        label: One of `CHOICES`. Empty while it waits to be labelled.
        by: Who gave the label.
        at: When they gave it.
        drawn_for: The version of the card or trigger whose sample it was in.
        fired: True if that was a sample of fires, False if it was a sample of what did not fire.
        text: The message or call as the labeller saw it.
        before: The turn before it.
        after: The assistant's turn after it.
    """

    v: int = FORMAT
    key: str
    label: str
    by: str = ""
    at: str = ""
    drawn_for: str = ""
    fired: bool = True
    text: str = ""
    before: str = ""
    after: str = ""

    @property
    def should_fire(self) -> bool | None:
        """Whether the card should fire here. None for the label `unclear`."""
        return CHOICES[self.label].should_fire

    @property
    def session(self) -> str:
        """The session's id."""
        return split_key(self.key)[0]

    @property
    def message(self) -> str:
        """The message's id."""
        return split_key(self.key)[1]

    @property
    def call(self) -> str | None:
        """The call's id, or None if the label is of a message."""
        return split_key(self.key)[2]


class Labels(dict[str, Label]):
    """One file's labels, by key. The file only grows, and a key's last line is the one that counts.

    Args:
        path: The file. It need not exist yet.

    Attributes:
        history: Every line of the file, including those that a later one replaced.
        miss_samples: By version of a card or trigger, the keys in its sample of what did not fire.

    Raises:
        InputError: If a line is not a label.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.history: list[Label] = []
        self.miss_samples: dict[str, set[str]] = {}
        for number, line in enumerate(self._read().split("\n"), 1):
            if line.strip():
                self._index(_parse(line, f"{path}:{number}"))

    @cached_property
    def set_aside(self) -> "Labels":
        """The labels that are kept to prove a change. They are in a file of their own, which no report counts."""
        return Labels(self.path.parent / "set-aside" / self.path.name)

    def choices(self, name: str) -> tuple[str, ...]:
        """The labels to offer: the set that the file uses already, or else the one for a card or trigger so named."""
        used = {label.label for label in self.values()} - {"unclear"}
        about_challenges = not used.isdisjoint(_CHALLENGE_CHOICES) if used else "challenge" in name
        return _CHALLENGE_CHOICES if about_challenges else _GENERAL_CHOICES

    def add(self, labels: Iterable[Label]) -> None:
        """Saves all of these labels or none, and keeps whatever another process has added meanwhile."""
        new = list(labels)
        if not new:
            return
        with locked(self.path.parent):
            lines = [msgspec.json.encode(label) for label in new]
            if saved := self._read().rstrip("\n"):
                lines.insert(0, saved.encode())
            write_atomic(self.path, b"\n".join(lines) + b"\n")
        for label in new:
            self._index(label)

    def _index(self, label: Label) -> None:
        self[label.key] = label
        self.history.append(label)
        if not label.fired:
            self.miss_samples.setdefault(label.drawn_for, set()).add(label.key)

    def _read(self) -> str:
        if not self.path.exists():
            return ""
        return decode(self.path.read_bytes(), self.path)


def check_label(label: Label, choices: Iterable[str], place: str) -> Label:
    """Returns the label if its key is well formed and it is one of `choices`.

    Raises:
        InputError: Otherwise. The message begins with `place`, the file and line that the label came from.
    """
    if label.key.count("#") not in (1, 2):
        raise InputError(f"{place}: key: {label.key!r:.60} should look like session#message")
    if label.label not in choices:
        raise InputError(f"{place}: label: {label.label!r:.60} is not a label. {suggest(label.label, choices)}")
    return label


def _parse(line: str, place: str) -> Label:
    try:
        record = msgspec.json.decode(line)
        if isinstance(record, dict):
            check_format(record.get("v", FORMAT), f"{place}: v")
        return check_label(msgspec.convert(record, Label), CHOICES, place)
    except (msgspec.DecodeError, RecursionError) as error:
        advice = "Labels are JSON Lines; for a CSV file, use: agentguard label --import FILE"
        raise InputError(f"{place}: not a label: {error}. {advice}") from None
