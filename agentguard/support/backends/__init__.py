"""Where switches, sessions, commands and fires are kept: in files under `state/`, or in a LangGraph store."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Literal, NamedTuple, Protocol, TypeAlias

from agentguard.errors import InputError, Problems
from agentguard.support.files import KeptLine

# A document is replaced whole. A log gains a line at a time.
DocumentKind: TypeAlias = Literal["switches", "sessions", "records"]
LogKind: TypeAlias = Literal["fires", "inboxes", "history"]


class StoreDown(InputError):
    """The store does not answer. Every failure in one outage has the same message and the same number."""

    def __init__(self, message: str, outage: int = 0) -> None:
        super().__init__(message)
        self.outage = outage

    def report(self, problems: Problems) -> None:
        """Says, once for each outage, that a running agent goes on without the store."""
        message = f"{self}. Until it answers, the guards go by the switches and commands that they last read."
        problems.report(f"store {self.outage}", message)


class OnEventLoop(StoreDown):
    """An asynchronous store was asked on its own event loop, where it could never answer."""


class SavedDocument(NamedTuple):
    """A document with its name, and when it was last written, in epoch seconds."""

    name: str
    data: bytes
    time: float


class Watch(Protocol):
    """Some documents as they were when this was made."""

    def changed(self) -> bool:
        """Whether any of them may have changed."""


class Backend(Protocol):
    """Named documents and logs. Safe on any thread and in any process.

    A name is fit to name a file. A method that cannot do its job raises `OSError` or `InputError`.

    Attributes:
        label: What messages call the place. It holds no password.
        is_local: Whether it is the workspace's own `state/` folder.
    """

    label: str
    is_local: bool

    def where(self, kind: DocumentKind | LogKind, name: str) -> str:
        """What messages call one document or log."""

    def read(self, kind: DocumentKind, name: str) -> bytes | None:
        """A document, or None if there is none."""

    def write(self, kind: DocumentKind, name: str, text: str) -> None:
        """Replaces a document."""

    def delete(self, kind: DocumentKind, name: str) -> None:
        """Removes a document, if there is one."""

    def documents(self, kind: DocumentKind) -> Iterator[SavedDocument]:
        """Every document of a kind. One that cannot be read is given as empty."""

    def append(self, kind: LogKind, name: str, line: str) -> None:
        """Adds a line to a log."""

    def lines(self, kind: LogKind, name: str) -> Iterator[KeptLine]:
        """A log's lines, oldest first."""

    def follow(self, kind: LogKind, name: str) -> Callable[[], Iterator[KeptLine]]:
        """A function that gives the log's lines, and at each later call those that are new."""

    def remove_lines(self, kind: LogKind, name: str, unwanted: Callable[[bytes], bool]) -> int:
        """Takes lines out of a log, and loses none that is added meanwhile. Returns how many went."""

    def logs(self, kind: LogKind) -> list[str]:
        """The names of the logs of a kind."""

    def inboxes(self) -> dict[str, list[KeptLine]]:
        """The lines of every inbox, by its name."""

    def exclusive(self) -> AbstractContextManager[None]:
        """Keeps other writers of switches out, where the backend can."""

    def watch_switches(self, names: Iterable[str]) -> Watch:
        """Watches these switches. It is asked at the start of each turn, which is when a store is polled."""

    def is_poll_due(self) -> bool:
        """Whether a turn that is running should have the switches read again."""

    def stamp(self, kind: Literal["sessions", "inboxes"], name: str) -> object:
        """A value that changes with a session or inbox, found cheaply enough for every step. None if it is absent."""

    def announce(self) -> None:
        """Makes sure that every process's `stamp` shows what has been written."""
