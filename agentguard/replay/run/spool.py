"""A task's bulky output, on its way from a worker to the caller."""

import io
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO


class Spool:
    """Bytes that are written once and read once. After `close`, it can be sent to another process.

    Args:
        folder: A folder that the reader can see too. The bytes then go into a file there, and only its path is sent.
            With None, as on a cluster, the bytes themselves are sent.

    Attributes:
        size: How many bytes have been written.
    """

    def __init__(self, folder: str | None) -> None:
        self.size = 0
        self._folder = folder
        self._writer: IO[bytes] | None = None
        self._path: str | None = None
        self._data = b""

    def write(self, data: bytes) -> None:
        """Adds bytes at the end."""
        if self._writer is None:
            self._writer = self._open_writer()
        self.size += self._writer.write(data)

    def close(self) -> None:
        """Ends the writing."""
        if self._writer is None:
            return
        if isinstance(self._writer, io.BytesIO):
            self._data = self._writer.getvalue()
        self._writer.close()
        self._writer = None

    def move_to_disk(self, folder: str) -> None:
        """If the bytes themselves were sent, frees their memory by writing them to a file in this folder."""
        if not self._data:
            return
        descriptor, self._path = tempfile.mkstemp(dir=folder)
        with os.fdopen(descriptor, "wb") as file:
            file.write(self._data)
        self._data = b""

    @contextmanager
    def read(self) -> Iterator[IO[bytes]]:
        """The bytes as an open file. Afterwards they are deleted."""
        if self._path is None:
            yield io.BytesIO(self._data)
            return
        with open(self._path, "rb") as file:
            yield file
        os.unlink(self._path)

    def _open_writer(self) -> IO[bytes]:
        if self._folder is None:
            return io.BytesIO()
        descriptor, self._path = tempfile.mkstemp(dir=self._folder)
        return os.fdopen(descriptor, "wb")
