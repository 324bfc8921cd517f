"""Reads and writes files that many processes share and that a crash must not damage."""

import hashlib
import json
import os
import secrets
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from agentguard.errors import InputError
from agentguard.support import limits
from agentguard.support.text import decode as decode  # Users import it from here, as agentguard.storage.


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
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with temporary.open("xb") as file:
            file.write(data.encode() if isinstance(data, str) else data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            temporary.chmod(stat.S_IMODE(path.stat().st_mode))
        os.replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Lets one writer at a time into this folder, across threads and processes. A thread may nest it."""
    from filelock import FileLock

    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock", is_singleton=True).acquire(timeout=30, poll_interval=0.002):
        yield


def append_line(path: Path, line: str, *, durable: bool = False) -> None:
    """Adds one whole line. A line that a crash left unfinished is closed first, so it damages no other."""
    data = line.encode(errors="backslashreplace") + b"\n"
    with locked(path.parent), path.open("a+b") as file:
        if file.tell():
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":
                data = b"\n" + data
        file.write(data)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def read_records(path: Path, damaged: Callable[[str], None] = lambda where: None) -> Iterator[dict[str, Any]]:
    """The objects in one of our JSON Lines logs. `damaged` is given the `file:line` of every other line."""
    with suppress(FileNotFoundError, NotADirectoryError), path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            if isinstance(record, dict):
                yield record
            elif line.strip():
                damaged(f"{path}:{number}")
