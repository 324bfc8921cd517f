"""The first pass: count a share of the archives, run the cards that need no memory, and set the rest aside."""

import math
import pickle
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec

from agentguard.archives import Damage, Reading, Record, Source
from agentguard.archives.base import identities
from agentguard.archives.formats import index_table
from agentguard.archives.formats.native_lines import Skimmed
from agentguard.archives.reading import DAMAGE_KEPT
from agentguard.events import AUTHORS, Author, Message
from agentguard.messages import author_of, to_calls, to_message
from agentguard.replay.run.job import Job, set_up
from agentguard.replay.run.playing import Played, Player
from agentguard.replay.run.repeats import Keys, Repeats
from agentguard.replay.run.workers import Parcel

NO_DAY = -1
_encode = msgspec.json.Encoder(enc_hook=str).encode


class Piece(NamedTuple):
    source: Source
    start: int = 0
    end: int | None = None
    first_line: int | None = 1  # None if it has not been counted.
    operator_only: bool = False  # From an index whose totals are known.


@dataclass
class Tally:
    days: Counter[tuple[int, str]] = field(default_factory=Counter)  # By day since 1970 and author.
    sessions: set[str] = field(default_factory=set)
    found: set[tuple[str, str]] = field(default_factory=set)
    span: list[float] = field(default_factory=list)  # The first and last time.
    calls: int = 0
    duplicates: int = 0
    unplaced: int = 0  # Without a time, so outside any period.
    outside: int = 0

    def stretch(self, times: Iterable[float]) -> None:
        if known := [*self.span, *times]:
            self.span = [min(known), max(known)]

    def add(self, other: "Tally") -> None:
        self.days.update(other.days)
        self.sessions |= other.sessions
        self.found |= other.found
        self.stretch(other.span)
        self.calls += other.calls
        self.duplicates += other.duplicates
        self.unplaced += other.unplaced
        self.outside += other.outside


@dataclass
class Scanned:
    tally: Tally
    keys: Keys
    played: Played
    kept: Parcel  # Pickled lists of session, time and record.
    skipped: int = 0
    damaged: list[Damage] = field(default_factory=list)
    lines: int = 0


def count_lines(piece: Piece) -> int:
    return Reading(piece.source, piece.start, piece.end).count_lines()


def scan(job: Job, pieces: list[Piece], repeats: Repeats | None) -> Scanned:
    scanner = _Scanner(job, repeats)
    skipped, damaged, lines = 0, [], 0
    for piece in pieces:
        if piece.operator_only:
            for rows in index_table.read_operator(piece.source, piece.start, piece.end, scanner.sieve):
                for record, author, text in rows:
                    scanner.route(record, author, text)
                scanner.flush()
            continue
        reading = Reading(piece.source, piece.start, piece.end, piece.first_line, skim=job.covers(None) and not repeats)
        for batch in _merged(reading):
            scanner.take(batch)
        skipped += reading.skipped
        damaged += reading.damaged
        lines = reading.next_line - (piece.first_line or 1)
    played, kept = scanner.player.finish(), scanner.kept.seal()
    return Scanned(scanner.tally, scanner.keys, played, kept, skipped, damaged[:DAMAGE_KEPT], lines)


def _merged(batches: Iterable[list[Record]]) -> Iterator[list[Record]]:
    """Counting costs little for each message but something for each batch."""
    held: list[Record] = []
    for batch in batches:
        if isinstance(batch, Skimmed):
            yield from (held, batch) if held else (batch,)
            held = []
            continue
        held += batch
        if len(held) >= 32:
            yield held
            held = []
    yield held


class _Scanner:
    def __init__(self, job: Job, repeats: Repeats | None) -> None:
        setup = set_up(job)
        forgetful, remembering = setup.select(remembering=False), setup.select(remembering=True)
        self.tally = Tally()
        self.keys = Keys()
        self.player = Player(job, setup, forgetful)
        self.kept = Parcel(job.scratch)
        self._job = job
        self._machinery = setup.machinery
        self._admit = repeats.sieve() if repeats else None
        self._now = setup.listens(forgetful)
        self._later = frozenset(AUTHORS) if job.collect else setup.listens(remembering)
        if {"call", "machine"} <= self._later:
            self._later |= {"tool"}  # A result shows that its call's wait is over.
        self._sieve_later = setup.sieve(remembering)
        self.sieve = setup.sieve(setup.lanes)
        self._replied: dict[str, float] = {}
        self._rows: list[tuple[str, float | None, bytes]] = []

    def take(self, batch: list[Record]) -> None:
        job, tally = self._job, self.tally
        keys = identities(batch)
        if self._admit:
            count = len(batch)
            batch = [record for record, key in zip(batch, keys, strict=True) if self._admit(key)]
            tally.duplicates += count - len(batch)
        else:
            self.keys.add(keys)
        if job.covers(None):
            self._count(batch, self._route_all(batch))
            return
        tally.unplaced += sum(record.time is None for record in batch)
        tally.outside += sum(not job.covers(record.time) for record in batch)
        until = math.inf if job.until is None else job.until
        batch = [each for each in batch if job.covers(each.time) or (self._later and (each.time or 0) < until)]
        pairs = [pair for pair in zip(batch, self._route_all(batch), strict=True) if job.covers(pair[0].time)]
        self._count([record for record, _ in pairs], [author for _, author in pairs])

    def _route_all(self, batch: list[Record]) -> list[Author]:
        """Returns each message's author. This loop sees every message, so it does as little as it can."""
        machinery, sieve, wanted = self._machinery, self.sieve, self._now | self._later
        fetch = batch.open if isinstance(batch, Skimmed) else batch.__getitem__
        roles = wanted | {"assistant"} if "call" in wanted else wanted
        authors: list[Any] = [record.role for record in batch]
        for index, role in enumerate(authors):
            if role == "user":
                record = batch[index]
                author, text = author_of(record, machinery)
                authors[index] = author
                if author in wanted and (not sieve or sieve(Message(author=author, text=text, raw=record.content))):
                    self.route(fetch(index), author, text)
            elif role in roles:
                self.route(record := fetch(index), role, record.content)
            elif role == "system":
                authors[index] = "machine"
        self.flush()
        return authors

    def route(self, record: Record, author: Author, text: str) -> None:
        """Shows a message to the cards that need no memory, and keeps it for those that do."""
        player = self.player
        if author in self._now and self._job.covers(record.time):
            message = to_message(record, author, text)
            for engine in player.engines:
                player.hear(engine, message, {})
        if record.tool_calls and "call" in self._now and self._job.covers(record.time):
            for call in to_calls(record):
                for engine in player.engines:
                    player.weigh(engine, call, {}, [])
        later = self._later
        if (author in later or (record.tool_calls and "call" in later)) and self._matters(record, author, text):
            self._rows.append((record.session, record.time, _encode(record)))

    def flush(self) -> None:
        if self._rows:
            self.kept.write(pickle.dumps(self._rows))
            self._rows = []

    def _matters(self, record: Record, author: Author, text: str) -> bool:
        if self._sieve_later is None:
            return self._job.only is None or record.session in self._job.only
        if author != "assistant":
            return self._sieve_later(to_message(record, author, text))
        # All that such cards remember is whether the assistant has spoken yet.
        earliest = self._replied.get(record.session, math.inf)
        time = -1 if record.time is None and earliest == math.inf else record.time
        if record.subagent or time is None or time >= earliest:
            return False
        self._replied[record.session] = time
        return True

    def _count(self, batch: list[Record], authors: list[Author]) -> None:
        tally = self.tally
        if isinstance(batch, Skimmed) and batch.first // 86_400 == batch.last // 86_400:
            tally.stretch((batch.first, batch.last))
            for author in AUTHORS:
                tally.days[int(batch.first // 86_400), author] += authors.count(author)
        else:
            times = batch.times() if isinstance(batch, Skimmed) else [record.time for record in batch]
            tally.stretch([time for time in times if time is not None])
            tally.days.update(
                zip([NO_DAY if time is None else int(time // 86_400) for time in times], authors, strict=True)
            )
        tally.sessions.update([record.session for record in batch])
        tally.calls += sum([len(record.tool_calls) for record in batch if record.tool_calls])
        if self._job.look_for:
            tally.found |= self._job.look_for.intersection([(record.session, record.id) for record in batch])
