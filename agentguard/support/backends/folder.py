"""The default backend: files under a workspace's `state/`."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from agentguard.support import files
from agentguard.support.backends import DocumentKind, LogKind, SavedDocument, Watch
from agentguard.support.files import KeptLine
from agentguard.support.watching import FileWatch

# Each kind's folder, and the end of its files' names.
_LAYOUT = {
    "switches": ("", ".json"),
    "fires": ("", ".jsonl"),
    "sessions": ("sessions", ".json"),
    "inboxes": ("sessions", ".inbox.jsonl"),
    "records": ("history", ".json"),
    "history": ("history", ".jsonl"),
}


class FolderBackend:
    """A `Backend` in a folder, which need not exist yet. `Backend` describes the methods."""

    is_local = True

    def __init__(self, folder: Path) -> None:
        self.label = str(folder)
        self._folder = folder
        self._places = {kind: (os.path.join(folder, inner, ""), end) for kind, (inner, end) in _LAYOUT.items()}

    def where(self, kind: DocumentKind | LogKind, name: str) -> str:
        """The file's path."""
        folder, end = self._places[kind]
        return folder + name + end

    def read(self, kind: DocumentKind, name: str) -> bytes | None:
        """Reads the file. A broken link is an error, and not an absent file."""
        path = self.where(kind, name)
        return files.read_bytes(Path(path)) if os.path.lexists(path) else None

    def write(self, kind: DocumentKind, name: str, text: str) -> None:
        """Replaces the file. Only a switch waits for the disk: the others are written again by the agent."""
        files.write_atomic(Path(self.where(kind, name)), text, durable=kind == "switches")

    def delete(self, kind: DocumentKind, name: str) -> None:
        """Removes the file."""
        Path(self.where(kind, name)).unlink(missing_ok=True)

    def documents(self, kind: DocumentKind) -> Iterator[SavedDocument]:
        """Reads every file of the kind."""
        for name in self._names(kind):
            try:
                yield _read_document(name, self.where(kind, name))
            except FileNotFoundError:
                continue  # Removed since the folder was listed.
            except OSError:
                yield SavedDocument(name, b"", 0)

    def append(self, kind: LogKind, name: str, line: str) -> None:
        """Appends to the file. An operator's command waits for the disk."""
        files.append_line(Path(self.where(kind, name)), line, durable=kind == "inboxes")

    def lines(self, kind: LogKind, name: str) -> Iterator[KeptLine]:
        """Reads the file, with any line that a crash left unfinished."""
        return files.read_lines(Path(self.where(kind, name)))

    def follow(self, kind: LogKind, name: str) -> Callable[[], Iterator[KeptLine]]:
        """Reads on from where the last call stopped."""
        path = self.where(kind, name)
        position = number = 0

        def new_lines() -> Iterator[KeptLine]:
            nonlocal position, number
            with suppress(FileNotFoundError, NotADirectoryError), open(path, "rb") as file:
                if position > os.fstat(file.fileno()).st_size:  # It has been rotated.
                    position = number = 0
                file.seek(position)
                while (line := file.readline()).endswith(b"\n"):  # Any other line is still being written.
                    position, number = file.tell(), number + 1
                    yield KeptLine(line, f"{path}:{number}")

        return new_lines

    def remove_lines(self, kind: LogKind, name: str, unwanted: Callable[[bytes], bool]) -> int:
        """Writes the file again without them."""
        return files.rewrite_lines(Path(self.where(kind, name)), lambda line: b"" if unwanted(line) else line)

    def logs(self, kind: LogKind) -> list[str]:
        """Lists the folder."""
        return sorted(self._names(kind))

    def inboxes(self) -> dict[str, list[KeptLine]]:
        """Reads every inbox's file. One that cannot be read has an entry that says nothing, which is damage."""
        found = {}
        for name in self._names("inboxes"):
            try:
                found[name] = list(self.lines("inboxes", name))
            except OSError:
                found[name] = [KeptLine(b"{}", self.where("inboxes", name))]
        return found

    def exclusive(self) -> AbstractContextManager[None]:
        """Takes the folder's lock."""
        return files.locked(self._folder)

    def watch_switches(self, names: Iterable[str]) -> Watch:
        """Watches their files."""
        return FileWatch(Path(self.where("switches", name)) for name in names)

    def is_poll_due(self) -> bool:
        """Never: files are read as each turn begins."""
        return False

    def stamp(self, kind: DocumentKind | LogKind, name: str) -> object:
        """The file's times and size."""
        path = self.where(kind, name)
        if kind == "inboxes" and not os.access(path, os.F_OK):  # Few have one, and a failing stat costs more.
            return None
        return files.stamp(path)

    def announce(self) -> None:
        """Does nothing, since a file's own stamp changes."""

    def _names(self, kind: DocumentKind | LogKind) -> list[str]:
        folder, end = self._places[kind]
        try:
            return [name.removesuffix(end) for name in os.listdir(folder) if name.endswith(end)]
        except (FileNotFoundError, NotADirectoryError):
            return []


def _read_document(name: str, path: str) -> SavedDocument:
    """With half the system calls of `open`, which are most of the time of a long listing."""
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    try:
        status = os.fstat(descriptor)
        return SavedDocument(name, os.read(descriptor, status.st_size), status.st_mtime)
    finally:
        os.close(descriptor)
