"""The messages that wait for the second pass: chosen as they are read, then sorted on disk by session and time."""

import os
import pickle
import sqlite3
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from typing import IO, TypeAlias

import msgspec

from agentguard.errors import InputError
from agentguard.events import AUTHORS, Author
from agentguard.messages import Record, to_message
from agentguard.replay.run.job import CardGroups, Job
from agentguard.replay.run.prefilter import FirstReplies, prefilter
from agentguard.replay.run.spool import Spool

_encode_record = msgspec.json.Encoder(enc_hook=str).encode
decode_record = msgspec.json.Decoder(Record).decode

# A record, with the author and the text that `author_of` gave for it.
Authored: TypeAlias = tuple[Record, Author, str]


class _SortingPlaces:
    """Sessions are numbered as they are first read. A message without a time follows the one that came before it."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self._latest: dict[str, float] = {}

    def next(self, session: str, time: float | None) -> tuple[int, float]:
        if time is None:
            time = self._latest.get(session, -1)
        self._latest[session] = time
        return self.numbers.setdefault(session, len(self.numbers)), time


class SetAside:
    """Keeps those of one task's messages that the cards with memory need: on disk, or `in_memory`.

    Attributes:
        kinds: The authors, and "call", whose messages it may keep.
        takes_contexts: Whether it also keeps the context that any other message gives.
    """

    def __init__(self, job: Job, cards: CardGroups, *, in_memory: bool) -> None:
        self.kinds: frozenset[str] = frozenset(AUTHORS) if job.keep_all else cards.listens
        if {"call", "machine"} <= self.kinds:
            self.kinds |= {"tool"}  # A result shows that its call no longer waits for a later transcription.
        if "tool" in self.kinds:
            self.kinds |= {"call"}  # A result may leave it to its call to name the tool.
        self.takes_contexts = job.keep_all or any(card.kind != "advice" for card in cards.cards)
        self._only_sessions = job.only_sessions
        self._may_fire = prefilter(cards.cards)
        self._first_replies = FirstReplies()
        self._spool = Spool(job.scratch)
        self._in_memory = in_memory
        self._kept: list[Authored] = []

    def offer(self, record: Record, author: Author, text: str) -> None:
        """Keeps the message if it is needed. `author` and `text` are what `author_of` gave for it."""
        is_listened_to = author in self.kinds or (record.tool_calls and "call" in self.kinds)
        if is_listened_to and self._is_needed(record, author, text):
            self._kept.append((record, author, text))
        else:
            self.keep_context(record)

    def keep_context(self, record: Record) -> None:
        """Keeps only the message's context, if it gives one, as a system message, which no guard is shown."""
        if record.context is None or not self.takes_contexts:
            return
        if self._only_sessions is None or record.session in self._only_sessions:
            bare = Record("system", "", session=record.session, time=record.time, context=record.context)
            self._kept.append((bare, "machine", ""))

    def flush(self) -> None:
        """Writes out what has been kept so far, unless it is to stay in memory."""
        if self._kept and not self._in_memory:
            rows = [(record.session, record.time, _encode_record(record)) for record, _, _ in self._kept]
            self._spool.write(pickle.dumps(rows))
            self._kept = []

    def finish(self) -> Spool:
        """All that was written out, for `in_session_order`."""
        self.flush()
        self._spool.close()
        return self._spool

    def sorted_in_memory(self) -> list[Authored]:
        """All that stayed in memory, in the order that `in_session_order` would give."""
        places = _SortingPlaces()
        return sorted(self._kept, key=lambda kept: places.next(kept[0].session, kept[0].time))

    def _is_needed(self, record: Record, author: Author, text: str) -> bool:
        if self._may_fire is None:
            return self._only_sessions is None or record.session in self._only_sessions
        if author == "assistant":
            return self._first_replies.is_earliest_yet(record)
        return self._may_fire(to_message(record, author, text))


def in_session_order(spools: Iterable[Spool], folder: str) -> Generator[tuple[str, bytes], None, None]:
    """Every task's messages, by session and then by time, each as its session's id and the input of `decode_record`.

    Sessions come in the order in which they were first read. The records go into one file in `folder`, and SQLite,
    which sorts in temporary files, is given only where each lies.
    """
    places = _SortingPlaces()
    with open(os.path.join(folder, "records"), "w+b") as records, closing(sqlite3.connect("")) as database:
        try:
            database.execute("CREATE TABLE records (session, time, offset, size)")
            database.executemany("INSERT INTO records VALUES (?, ?, ?, ?)", _copy_records(spools, records, places))
            records.flush()
            sessions = list(places.numbers)
            for number, _, offset, size in database.execute("SELECT * FROM records ORDER BY session, time, offset"):
                records.seek(offset)
                yield sessions[number], records.read(size)
        except sqlite3.OperationalError as error:
            raise InputError(f"cannot sort the messages in the temporary folder: {error}") from None


def _copy_records(
    spools: Iterable[Spool], records: IO[bytes], places: _SortingPlaces
) -> Iterator[tuple[int, float, int, int]]:
    """Writes each record to the file, and yields its session's number, its time, its offset and its size."""
    offset = 0
    for spool in spools:
        with spool.read() as file:
            while file.tell() < spool.size:
                for session, time, data in pickle.load(file):
                    yield *places.next(session, time), offset, records.write(data)
                    offset += len(data)
