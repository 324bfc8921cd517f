"""Puts messages in order of session and time, on disk, however the archives interleave them."""

import os
import pickle
import sqlite3
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing

from agentguard.errors import InputError
from agentguard.replay.run.workers import Parcel


def ordered(parcels: Iterable[Parcel], folder: str) -> Generator[tuple[str, bytes], None, None]:
    """Each record with its session. One without a time follows the one that came before it."""
    numbers: dict[str, int] = {}
    latest: dict[str, float] = {}

    def rows() -> Iterator[tuple[int, float, int, int]]:
        for parcel in parcels:
            with parcel.unpack() as file:
                while file.tell() < parcel.size:
                    for session, time, data in pickle.load(file):
                        latest[session] = latest.get(session, -1) if time is None else time
                        yield numbers.setdefault(session, len(numbers)), latest[session], heap.tell(), heap.write(data)

    # SQLite sorts in temporary files. It is given only where each record lies.
    with open(os.path.join(folder, "records"), "w+b") as heap, closing(sqlite3.connect("")) as database:
        try:
            database.execute("CREATE TABLE places (session, time, offset, size)")
            database.executemany("INSERT INTO places VALUES (?, ?, ?, ?)", rows())
            heap.flush()
            sessions = list(numbers)
            for number, _, offset, size in database.execute("SELECT * FROM places ORDER BY session, time, offset"):
                heap.seek(offset)
                yield sessions[number], heap.read(size)
        except sqlite3.OperationalError as error:
            raise InputError(f"cannot sort the messages in the temporary folder: {error}") from None
