"""The first pass: count a share of the archives, run the cards that need no memory, and set the rest aside."""

import pickle
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from agentguard.archives import Damage, Reading, Record, Source, store
from agentguard.archives.base import author_of, identities
from agentguard.archives.reading import DAMAGE_KEPT
from agentguard.events import Author
from agentguard.replay.job import Job, set_up
from agentguard.replay.playing import Played, Player, to_calls, to_message
from agentguard.replay.workers import Parcel

NO_DAY = -1
_encode = msgspec.json.Encoder(enc_hook=str).encode


class Piece(NamedTuple):
    source: Source
    start: int = 0
    end: int | None = None
    first_line: int | None = 1  # None if it has not been counted.
    operator_only: bool = False  # From an index whose totals are known.


class Repeats(NamedTuple):
    """The messages to leave out of a task: those that an earlier one had, and those that it has twice."""

    earlier: set[int]
    twice: set[int]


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
    keys: "array[int]"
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
            for batch in store.read(piece.source, piece.start, piece.end, operator_only=True):
                scanner.show(batch)
            continue
        reading = Reading(piece.source, piece.start, piece.end, piece.first_line)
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
        held += batch
        if len(held) >= 32:
            yield held
            held = []
    yield held


class _Scanner:
    def __init__(self, job: Job, repeats: Repeats | None) -> None:
        setup = set_up(job)
        forgetful = setup.select(remembering=False)
        self.tally = Tally()
        self.keys = array("Q")
        self.player = Player(job, setup, forgetful)
        self.kept = Parcel(job.scratch)
        self._job = job
        self._machinery = setup.machinery
        self._repeats = repeats and Repeats(set(repeats.earlier), repeats.twice)
        self._now = setup.listens(forgetful)
        self._later = setup.listens(setup.select(remembering=True))
        if {"call", "machine"} <= self._later:
            self._later |= {"tool"}  # A result shows that its call's wait is over.

    def take(self, batch: list[Record]) -> None:
        job, tally = self._job, self.tally
        keys = identities(batch)
        if self._repeats:
            count = len(batch)
            batch = [record for record, key in zip(batch, keys, strict=True) if self._is_first(key, self._repeats)]
            tally.duplicates += count - len(batch)
        else:
            self.keys.fromlist(keys)
        if job.since is None and job.until is None:
            self._count(batch, self.show(batch))
            return
        inside = [record for record in batch if job.covers(record.time)]
        tally.unplaced += sum(record.time is None for record in batch)
        tally.outside += len(batch) - len(inside)
        self._count(inside, self._show_now(inside))
        if self._later:
            batch = [record for record in batch if job.until is None or (record.time or 0) < job.until]
            self._keep(batch, [author_of(record, self._machinery)[0] for record in batch])

    def show(self, batch: list[Record]) -> list[Author]:
        authors = self._show_now(batch)
        if self._later or self._job.collect:
            self._keep(batch, authors)
        return authors

    def _show_now(self, batch: list[Record]) -> list[Author]:
        """Runs the cards that need no memory, and returns each message's author."""
        machinery, wanted, player = self._machinery, self._now, self.player
        calls = "call" in wanted
        plain = {"assistant", "tool"} - wanted - ({"assistant"} if calls else set())
        authors: list[Author] = [record.role for record in batch]  # type: ignore[misc]
        for index, role in enumerate(authors):
            if role in plain:
                continue
            record = batch[index]
            author, text = author_of(record, machinery)
            authors[index] = author
            if author in wanted and record.role != "system":
                message = to_message(record, author, text)
                for engine in player.engines:
                    player.hear(engine, message, {})
            if calls and record.tool_calls:
                for call in to_calls(record):
                    for engine in player.engines:
                        player.weigh(engine, call, {}, [])
        return authors

    def _keep(self, batch: list[Record], authors: list[Author]) -> None:
        job, later = self._job, self._later
        rows = [
            (record.session, record.time, _encode(record))
            for record, author in zip(batch, authors, strict=True)
            if record.role != "system"
            and (job.only is None or record.session in job.only)
            and (job.collect or author in later or (record.tool_calls and "call" in later))
        ]
        if rows:
            self.kept.write(pickle.dumps(rows))

    def _count(self, batch: list[Record], authors: list[Author]) -> None:
        tally = self.tally
        times = [record.time for record in batch if record.time is not None]
        first, last = (min(times), max(times)) if times else (0, 0)
        if len(times) == len(batch) and first // 86_400 == last // 86_400:
            for author, count in Counter(authors).items():
                tally.days[int(first // 86_400), author] += count
        else:
            days = [NO_DAY if record.time is None else int(record.time // 86_400) for record in batch]
            tally.days.update(zip(days, authors, strict=True))
        tally.stretch((first, last) if times else ())
        tally.sessions.update([record.session for record in batch])
        tally.calls += sum([len(record.tool_calls) for record in batch if record.tool_calls])
        if self._job.look_for:
            tally.found |= self._job.look_for.intersection([(record.session, record.id) for record in batch])

    @staticmethod
    def _is_first(key: int, repeats: Repeats) -> bool:
        if key in repeats.earlier:
            return False
        if key in repeats.twice:
            repeats.earlier.add(key)
        return True


def find_repeats(keys: list["array[int]"]) -> Iterator[Repeats | None]:
    """For each task, what it must leave out so that every message counts once."""
    repeated: set[int] = set()
    for share in _shares(keys):
        seen: set[int] = set()
        for each in share:
            size = len(seen)
            seen.update(each)
            if len(seen) - size < len(each):
                seen.clear()
                repeated.update(_seen_before(share, seen))
                break
    given: set[int] = set()
    for each in keys:
        mine = Counter(filter(repeated.__contains__, each)) if repeated else Counter()
        repeats = Repeats(given.intersection(mine), {key for key, count in mine.items() if count > 1})
        given.update(mine)
        yield repeats if any(repeats) else None


def _seen_before(share: list["array[int]"], seen: set[int]) -> Iterator[int]:
    for each in share:
        for key in each:
            if key in seen:
                yield key
            seen.add(key)


def _shares(keys: list["array[int]"]) -> list[list["array[int]"]]:
    """Splits the keys so that no set of them grows past about 100 MB."""
    count = sum(map(len, keys)) // 1_200_000 + 1
    if count == 1:
        return [keys]
    shares = [array("Q") for _ in range(count)]
    for each in keys:
        for key in each:
            shares[key % count].append(key)
    return [[share] for share in shares]
