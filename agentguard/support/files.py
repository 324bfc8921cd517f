"""Files that many processes share and that a crash must not spoil."""

import codecs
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


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest(*parts: Any) -> str:
    """A short id that the same JSON values always give."""
    return sha256(json.dumps(parts, default=str).encode())[:16]


def stamp(path: str | Path) -> tuple[int, int, int] | None:
    """Changes when the file does. None if there is no such file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ctime_ns ^ status.st_ino, status.st_mtime_ns, status.st_size


def read_bytes(path: Path) -> bytes:
    """A whole settings file: a card, trigger, registry, policy or the like."""
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size > limits.SETTINGS_BYTES:
                raise InputError(f"{path}: the file is over the limit of {limits.SETTINGS_BYTES:,} bytes")
            return file.read()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def decode(data: bytes, path: str | Path) -> str:
    """Text as editors save it: UTF-8, or UTF-16 with its mark, and any line ending."""
    try:
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: this is not UTF-8 text. Save the file as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    return decode(read_bytes(path), path)


def write_atomic(path: Path, data: bytes | str, *, durable: bool = True) -> None:
    """Readers see the old bytes or the new. `durable` waits for the disk."""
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
    """One writer at a time in this folder, across threads and processes. A thread may nest it."""
    from filelock import FileLock

    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock", is_singleton=True).acquire(timeout=30, poll_interval=0.002):
        yield


def append_line(path: Path, line: str, *, durable: bool = False) -> None:
    """Adds one whole line. A line that a crash left unfinished is closed first, so it spoils no other."""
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


def read_records(path: Path, damaged: Callable[[str], None] = lambda place: None) -> Iterator[dict[str, Any]]:
    """The objects in one of our JSON Lines logs. `damaged` is told the place of every other line."""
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
