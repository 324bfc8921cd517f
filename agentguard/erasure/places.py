"""The places that keep a session's words under its id: saved sessions, fire logs and labels."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Protocol

import msgspec

from agentguard.erasure.quotes import sessions_named
from agentguard.errors import InputError
from agentguard.events import from_iso, leaves
from agentguard.fires import Fire, fires_in
from agentguard.live.saved import held_locks, parse_state, saved_sessions, session_name
from agentguard.replay.labels.store import Label, Labels, labels_folder
from agentguard.support.backends import Backend
from agentguard.support.files import KeptLine, locked, records_in, write_atomic
from agentguard.workspace import Workspace


class Place(Protocol):
    """Somewhere that sessions leave words. `name` is what the report calls it."""

    name: str

    def times(self) -> Iterable[tuple[str, float]]:
        """The session and the time, in epoch seconds, of each dated trace."""

    def words(self, sessions: frozenset[str]) -> Iterable[str]:
        """What the speaker said in these sessions, as far as it is kept here."""

    def erase(self, sessions: frozenset[str]) -> int:
        """Erases these sessions' words, and returns how many records held them."""


class SavedSessions:
    """The `Place` of sessions' states and inboxes."""

    name = "sessions"

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def times(self) -> Iterator[tuple[str, float]]:
        """When each was last saved or sent a command. A file that was copied or restored looks newer than it is."""
        for session in saved_sessions(self._backend):
            used = session.state.get("used")
            saved = min(session.time, used) if isinstance(used, int | float) else session.time
            yield session.id, max(saved, _last_posted(session.inbox))

    def words(self, sessions: frozenset[str]) -> Iterator[str]:
        """Their locks, the last message that a `rules` card keeps, and later transcriptions."""
        for name in map(session_name, sessions):
            yield from (str(entry.get("content", "")) for entry in records_in(self._backend.lines("inboxes", name)))
            written = self._backend.read("sessions", name)
            with suppress(InputError):  # One that is damaged or missing is erased unread.
                memories = parse_state(written or b"", name)["cards"]
                yield from (lock["text"] for lock in held_locks(memories))
                for memory in memories.values():
                    yield from (str(value) for _, value in leaves(memory.get("said") or ""))

    def erase(self, sessions: frozenset[str]) -> int:
        """Deletes them."""
        return self._delete(map(session_name, sessions))

    def erase_nameless(self, known: Iterable[str], cutoff: float) -> int:
        """Deletes the old inboxes and damaged states whose session's id nothing tells."""
        times = {name: _last_posted(lines) for name, lines in self._backend.inboxes().items()}
        for name, _, time in self._backend.documents("sessions"):
            times[name] = max(time, times.get(name, 0))
        return self._delete(name for name in times.keys() - map(session_name, known) if times[name] < cutoff)

    def _delete(self, names: Iterable[str]) -> int:
        count = 0
        for name in names:
            if self._backend.read("sessions", name) is not None:
                self._backend.delete("sessions", name)
                count += 1
            count += self._backend.remove_lines("inboxes", name, lambda line: True)
        if count:
            self._backend.announce()
        return count


class LoggedFires:
    """The `Place` of fires."""

    name = "fires"

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def times(self) -> Iterator[tuple[str, float]]:
        """Each fire's."""
        return ((fire.session, from_iso(fire.time)) for fire in self._fires() if fire.time)

    def words(self, sessions: frozenset[str]) -> Iterator[str]:
        """What the reasons quote. The rest of a reason is the card's own words."""
        return (quoted for reason in self.reasons(sessions) for quoted in re.findall('"([^"]+)"', reason))

    def reasons(self, sessions: frozenset[str]) -> set[str]:
        """The reasons of their fires."""
        return {fire.reason for fire in self._fires() if fire.session in sessions}

    def erase(self, sessions: frozenset[str]) -> int:
        """Takes their lines out, also one that a crash cut short."""

        def is_theirs(line: bytes) -> bool:
            return next(sessions_named(line.decode(errors="replace")), None) in sessions

        return sum(self._backend.remove_lines("fires", card, is_theirs) for card in self._backend.logs("fires"))

    def _fires(self) -> Iterator[Fire]:
        for card in self._backend.logs("fires"):
            yield from fires_in(self._backend.lines("fires", card), lambda where: None)


class LabelFiles:
    """The `Place` of labels. A label keeps its judgement, and loses the text that the labeller saw."""

    name = "labels"

    def __init__(self, workspace: Workspace) -> None:
        self._paths = sorted(labels_folder(workspace).rglob("*.jsonl"))

    def times(self) -> Iterator[tuple[str, float]]:
        """When each was given, which is no earlier than its message."""
        for label in self._with_words():
            with suppress(ValueError):  # A spreadsheet may have left it blank.
                yield label.session, from_iso(label.at)

    def words(self, sessions: frozenset[str]) -> Iterator[str]:
        """The labelled messages."""
        return (label.text for label in self._with_words() if label.session in sessions)

    def erase(self, sessions: frozenset[str]) -> int:
        """Writes each file that has their text again without it."""
        count = 0
        for path in self._paths:
            if not any(_has_words(label) and label.session in sessions for label in Labels(path).history):
                continue
            with locked(path.parent):
                old = Labels(path).history
                new = [_without_words(label) if label.session in sessions else label for label in old]
                write_atomic(path, msgspec.json.Encoder().encode_lines(new))
            count += sum(before != after for before, after in zip(old, new, strict=True))
        return count

    def _with_words(self) -> Iterator[Label]:
        return (label for path in self._paths for label in Labels(path).history if _has_words(label))


def _has_words(label: Label) -> bool:
    return label != _without_words(label)


def _without_words(label: Label) -> Label:
    return msgspec.structs.replace(label, text="", before="", after="")


def _last_posted(inbox: Iterable[KeptLine]) -> float:
    times = (entry.get("time") for entry in records_in(inbox))
    return max((time for time in times if isinstance(time, int | float)), default=0)
