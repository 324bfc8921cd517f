"""Reads and writes files that many processes share and that a crash must not damage."""

import hashlib
import json
import os
import secrets
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from agentguard.errors import InputError
from agentguard.support import limits
from agentguard.support.private_files import create, hand_over, prepare_folder
from agentguard.support.text import decode as decode  # Users import it from here, as agentguard.storage.


class KeptLine(NamedTuple):
    """One line of a log, and where it is, for a message about damage."""

    data: bytes
    where: str


def sha256(data: bytes) -> str:
    """The SHA-256 hash of the bytes, in hexadecimal."""
    return hashlib.sha256(data).hexdigest()


def digest(*parts: Any) -> str:
    """A short id that the same JSON values always give."""
    return sha256(json.dumps(parts, default=str).encode())[:16]


def stamp(path: str | Path) -> tuple[int, int, int] | None:
    """A value that changes whenever the file does, found without reading it. None if there is no such file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ctime_ns ^ status.st_ino, status.st_mtime_ns, status.st_size


def read_bytes(path: Path) -> bytes:
    """The whole of a settings file: a card, trigger, registry, policy or the like.

    Raises:
        InputError: If it cannot be read, or is over the size limit for settings.
    """
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size > limits.SETTINGS_BYTES:
                raise InputError(f"{path}: the file is over the limit of {limits.SETTINGS_BYTES:,} bytes")
            return file.read()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def read_text(path: Path) -> str:
    """Reads a settings file as text.

    Args:
        path: A file in UTF-8, or in UTF-16 with its byte-order mark.

    Returns:
        The text, with every line ending as a newline.

    Raises:
        InputError: If it cannot be read, is too large, or is in another encoding.
    """
    return decode(read_bytes(path), path)


def write_atomic(path: Path, data: bytes | str, *, durable: bool = True) -> None:
    """Replaces a file so that a reader sees all the old bytes or all the new. `durable` waits for the disk."""
    temporary = path.with_name(f".{secrets.token_hex(8)}.tmp")
    create(temporary, prepare_folder(path.parent))
    try:
        with temporary.open("wb") as file:
            with suppress(FileNotFoundError):
                temporary.chmod(stat.S_IMODE(path.stat().st_mode))
            file.write(data.encode() if isinstance(data, str) else data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(temporary, path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Lets one writer at a time into this folder, across threads and processes. A thread may nest it."""
    from filelock import FileLock

    mode = prepare_folder(folder)
    if not os.access(path := folder / ".lock", os.F_OK):
        create(path, mode)
    options: dict[str, Any] = {"mode": mode} if mode else {}
    with FileLock(path, is_singleton=True, **options).acquire(timeout=30, poll_interval=0.002):
        yield


def append_line(path: Path, line: str, *, durable: bool = False) -> None:
    """Adds one whole line. A line that a crash left unfinished is closed first, so it damages no other."""
    data = line.encode(errors="backslashreplace") + b"\n"
    with locked(path.parent):
        if not os.access(path, os.F_OK):
            create(path, prepare_folder(path.parent))
        with path.open("a+b") as file:
            if file.tell():
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":
                    data = b"\n" + data
            elif mode := prepare_folder(path.parent):  # Whoever made it, it is new until it has a line.
                with suppress(PermissionError):
                    path.chmod(mode)
                hand_over(path)
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())


def rewrite_lines(path: Path, rewrite: Callable[[bytes], bytes]) -> int:
    """Replaces each line of a log, with its ending, by what `rewrite` gives. Returns how many changed.

    No line that another process appends is lost. A log that is left empty is removed.
    """
    if not path.is_file():
        return 0
    with locked(path.parent):
        with path.open("rb") as file:
            old = file.readlines()
        new = list(map(rewrite, old))
        changed = sum(before != after for before, after in zip(old, new, strict=True))
        if not any(new) and changed:
            path.unlink()
        elif changed:
            write_atomic(path, b"".join(new))
    return changed


def read_lines(path: Path) -> Iterator[KeptLine]:
    """The lines of one of our logs, but for blank ones. A log that is missing has none."""
    with suppress(FileNotFoundError, NotADirectoryError), path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if line.strip():
                yield KeptLine(line, f"{path}:{number}")


def records_in(
    lines: Iterable[KeptLine], damaged: Callable[[str], None] = lambda where: None
) -> Iterator[dict[str, Any]]:
    """The JSON objects on these lines. `damaged` is told where every other line is."""
    for line in lines:
        try:
            record = json.loads(line.data)
        except (ValueError, RecursionError):
            record = None
        if isinstance(record, dict):
            yield record
        else:
            damaged(line.where)


def read_records(path: Path, damaged: Callable[[str], None] = lambda where: None) -> Iterator[dict[str, Any]]:
    """The objects in one of our JSON Lines logs. `damaged` is given the `file:line` of every other line."""
    return records_in(read_lines(path), damaged)
