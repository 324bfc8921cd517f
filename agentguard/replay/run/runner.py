"""Shares a replay among workers, and puts their results together in an order that none of them decides."""

import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter
from typing import Any, TypeAlias

from agentguard.archives import ReadOptions, Source, find
from agentguard.archives.formats import index_table
from agentguard.archives.reading import DAMAGE_KEPT
from agentguard.errors import InputError
from agentguard.events import AUTHORS, Message, ToolCall, to_iso
from agentguard.messages import author_of, to_calls, to_message
from agentguard.privacy import mask
from agentguard.replay.result import Outcome, Result
from agentguard.replay.run.job import Job, Setup, Subject, set_up
from agentguard.replay.run.ordering import ordered
from agentguard.replay.run.playing import Played, Thread, decode_record, play
from agentguard.replay.run.repeats import find_repeats
from agentguard.replay.run.scanning import NO_DAY, Piece, Scanned, Tally, count_lines, scan
from agentguard.replay.run.workers import Promise, Workers, cores, hire
from agentguard.workspace import Workspace

Paths: TypeAlias = Iterable[str | os.PathLike[str]]
Progress: TypeAlias = Callable[[str, int, int], None]

# Work is cut by these sizes, never by the number of workers.
PIECE_BYTES = 16 * 2**20
PIECE_ROWS = 50_000
PLAY_BYTES = 2 * 2**20


def replay(
    paths: Paths,
    subjects: Iterable[Subject | str] = (),
    *,
    workspace: Workspace | str | os.PathLike[str] | None = None,
    since: float | None = None,
    until: float | None = None,
    options: ReadOptions | None = None,
    ask_models: bool = False,
    look_for: Iterable[tuple[str, str]] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Result:
    """Runs cards over archives, each as if it were on. Nothing is written to the workspace.

    since, until  epoch seconds; messages before `since` still build the guards' memory
    look_for      pairs of session and message id; `Result.found` holds those that are there
    progress      called with a stage, and the bytes done of its total
    """
    if since is not None and until is not None and since >= until:
        raise InputError(f"the period starts at {to_iso(since)}, which is not before its end, {to_iso(until)}")
    given = [Subject(each) if isinstance(each, str) else each for each in subjects]
    job = _job(workspace, subjects=tuple(each.absolute() for each in given), since=since, until=until)
    job = replace(job, ask_models=ask_models, look_for=frozenset(look_for))
    setup = set_up(job)
    found = find(paths, options)
    result = Result([Outcome(*pair) for pair in zip(given, setup.cards, strict=True)], ignored=found.ignored)
    result.formats = dict(Counter(source.format for source in found.sources))
    totals = _known_totals(job, setup, found.sources)
    tasks = _tasks(found.sources, totals)
    with _started(job, tasks, jobs, scheduler, progress) as run:
        scans = run.scan(tasks)
        for each in scans:
            _add_fires(result, each.played)
        if any(each.kept.size for each in scans):
            for played in run.play(scans):
                _add_fires(result, played)
    _add_damage(result, tasks, scans)
    _conclude(result, run.tally, totals)
    return result


def sessions(
    paths: Paths,
    *,
    workspace: Workspace | str | os.PathLike[str] | None = None,
    options: ReadOptions | None = None,
    only: Iterable[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Iterator[tuple[str, Iterator[Message | ToolCall]]]:
    """Each session, or `only` some, with its events as guards are shown them. Read one before asking for the next."""
    job = _job(workspace, collect=True, only=None if only is None else frozenset(only))
    machinery = set_up(job).machinery
    tasks = _tasks(find(paths, options).sources, None)

    def events(rows: Iterable[tuple[str, bytes]]) -> Iterator[Message | ToolCall]:
        for _, data in rows:
            record = decode_record(data)
            yield to_message(record, *author_of(record, machinery))
            yield from to_calls(record)

    with _started(job, tasks, jobs, scheduler, progress) as run:
        scans = run.scan(tasks)
        with closing(ordered((each.kept for each in scans), run.scratch)) as rows:
            for session, its_rows in groupby(rows, itemgetter(0)):
                yield session, events(its_rows)


def _job(workspace: Workspace | str | os.PathLike[str] | None, **fields: Any) -> Job:
    root = (workspace if isinstance(workspace, Workspace) else Workspace(workspace)).root
    return Job(os.urandom(8).hex(), str(root), **fields)


def _known_totals(job: Job, setup: Setup, sources: list[Source]) -> index_table.Summary | None:
    """An index has counted its messages already. If the cards need only the operator's, the rest can stay unread."""
    if len(sources) != 1 or sources[0].layout != "index" or not job.covers(None) or job.look_for:
        return None
    summary = index_table.summary(sources[0])
    remembering = setup.select(remembering=True)
    needed = setup.listens(setup.select(remembering=False))
    needed |= setup.listens(remembering) - ({"assistant"} if setup.sieve(remembering) else set())
    return summary if summary.rules == [setup.machinery.hash] and needed <= {"operator"} else None


def _tasks(sources: list[Source], totals: index_table.Summary | None) -> list[list[Piece]]:
    """A big file is cut up, and small ones go together."""
    tasks: list[list[Piece]] = []
    room = 0
    for source in sources:
        if source.layout == "index":
            end = (totals or index_table.summary(source)).end
            starts = range(0, end, PIECE_ROWS)
            tasks += [[Piece(source, start, min(start + PIECE_ROWS, end), 1, bool(totals))] for start in starts]
            room = 0
        elif source.resumable and source.size > PIECE_BYTES:
            for start in range(0, source.size, PIECE_BYTES):
                tasks.append([Piece(source, start, min(start + PIECE_BYTES, source.size), None if start else 1)])
            room = 0
        else:
            size = source.size * (5 if source.packed else 1)
            if size >= room:
                tasks.append([])
                room = PIECE_BYTES // 2
            tasks[-1].append(Piece(source))
            room -= size
    return tasks


def _weight(task: list[Piece]) -> int:
    return sum(piece.source.size if piece.end is None else piece.end - piece.start for piece in task) or 1


@dataclass
class _Run:
    job: Job
    workers: Workers
    scratch: str
    progress: Progress
    tally: Tally

    def scan(self, tasks: list[list[Piece]]) -> list[Scanned]:
        """Most archives repeat nothing, so all is read first, and only the tasks with repeats are done again."""
        self._number_lines(tasks)
        scans = list(self._scans("Reading", [(task, None) for task in tasks]))
        again = find_repeats([each.keys for each in scans])
        redone = self._scans("Leaving out repeats", [(tasks[index], repeats) for index, repeats in again.items()])
        for index, scanned in zip(again, redone, strict=True):
            scans[index] = scanned
        for each in scans:
            self.tally.add(each.tally)
            del each.tally, each.keys
        return scans

    def play(self, scans: list[Scanned]) -> Iterator[Played]:
        total, done = sum(each.kept.size for each in scans), 0

        def promises() -> Iterator[Promise[tuple[Played, list[Thread]]]]:
            nonlocal done
            rows: list[bytes] = []
            carried: list[Thread] = []
            size, last = 0, None
            for session, data in ordered((each.kept for each in scans), self.scratch):
                more = session == last
                if size > PLAY_BYTES * (4 if more else 1):
                    promise = self.workers.submit(play, self.job, rows, carried, more)
                    carried = promise.result()[1] if more else []  # A huge session goes on from where it was.
                    yield promise
                    rows, size, done = [], 0, done + size
                rows.append(data)
                size, last = size + len(data), session
            yield self.workers.submit(play, self.job, rows, carried, False)

        for played, _ in self.workers.in_order(promises()):
            self.progress("Running sessions", done, total)
            yield played
        self.progress("Running sessions", total, total)

    def _scans(self, stage: str, work: list[tuple[list[Piece], Any]]) -> Iterator[Scanned]:
        total, done = sum(_weight(task) for task, _ in work), 0
        promises = (self.workers.submit(scan, self.job, *each) for each in work)
        for (task, _), scanned in zip(work, self.workers.in_order(promises), strict=True):
            scanned.kept.shelve(self.scratch)
            scanned.played.events.shelve(self.scratch)
            done += _weight(task)
            self.progress(stage, done, total)
            yield scanned

    def _number_lines(self, tasks: list[list[Piece]]) -> None:
        """Messages without ids are named by their lines, so a piece of such a file must know where it starts."""
        cut = [task for task in tasks if task[0].source.positional and task[0].end is not None]
        counts = self.workers.in_order(self.workers.submit(count_lines, task[0]) for task in cut)
        line = 1
        for task, count in zip(cut, list(counts), strict=True):
            line = line if task[0].start else 1
            task[0] = task[0]._replace(first_line=line)
            line += count


@contextmanager
def _started(
    job: Job, tasks: list[list[Piece]], jobs: int | None, scheduler: str | None, progress: Progress | None
) -> Iterator[_Run]:
    if jobs is not None and jobs < 1:
        raise InputError(f"the number of jobs must be at least 1, not {jobs}")
    setup = set_up(job)
    if not setup.select(remembering=True) or sum(map(_weight, tasks)) < PLAY_BYTES:
        jobs = min(jobs or cores(), len(tasks))
    if setup.cards and jobs != 1:
        mask("")  # Its rules are compiled once here, not again in each forked worker.
    with tempfile.TemporaryDirectory(prefix="agentguard-") as scratch, hire(jobs or cores(), scheduler) as workers:
        job = replace(job, scratch=scratch if workers.local else None, hashes=setup.hashes)
        yield _Run(job, workers, scratch, progress or (lambda stage, done, total: None), Tally())


def _add_fires(result: Result, played: Played) -> None:
    evidence = result.evidence
    start = evidence.file.tell()
    with played.events.unpack() as file:
        shutil.copyfileobj(file, evidence.file)
    for subject, fire, offset in played.fires:
        result.outcomes[subject].fires.append(fire)
        evidence.offsets[fire.id] = start + offset
    played.fires.clear()
    for (subject, cause), count in played.unevaluated.items():
        counts = result.outcomes[subject].unevaluated
        counts[cause] = counts.get(cause, 0) + count


def _add_damage(result: Result, tasks: list[list[Piece]], scans: list[Scanned]) -> None:
    before = 0
    for task, scanned in zip(tasks, scans, strict=True):
        before = before if task[0].start else 0
        shift = before if task[0].first_line is None else 0
        result.skipped += scanned.skipped
        kept = scanned.damaged[: DAMAGE_KEPT - len(result.damaged)]
        result.damaged += [damage._replace(line=damage.line + shift) for damage in kept]
        before += scanned.lines


def _conclude(result: Result, tally: Tally, totals: index_table.Summary | None) -> None:
    for day, author, messages, calls, *span in totals.totals if totals else ():
        tally.days[day, author] += messages
        tally.calls += calls
        tally.stretch(time for time in span if time is not None)
    result.messages = dict.fromkeys(AUTHORS, 0)
    for (day, author), count in sorted(tally.days.items()):
        result.messages[author] += count
        if day == NO_DAY:
            result.untimed += count
        else:
            result.by_day.setdefault(to_iso(day * 86_400)[:10], dict.fromkeys(AUTHORS, 0))[author] = count
    result.sessions = totals.sessions if totals else len(tally.sessions)
    result.tool_calls, result.duplicates, result.found = tally.calls, tally.duplicates, tally.found
    result.first, result.last = tally.span or (None, None)
    for outcome in result.outcomes:
        outcome.fires.sort(key=lambda fire: fire.time or "")
    result.warnings = list(_warnings(result, tally))


def _warnings(result: Result, tally: Tally) -> Iterator[str]:
    if not any(result.messages.values()):
        yield f"None of the {tally.outside:,} messages is in that period." if tally.outside else "There is no message."
    elif not result.messages["operator"]:
        yield (
            "There is no operator message. This may be a sub-agent's run, a format that has changed, "
            "or a machinery rule that matches too much."
        )
    elif not result.messages["assistant"] and not tally.outside:
        triggers = (outcome.card.trigger for outcome in result.outcomes)
        for name in dict.fromkeys(trigger.id for trigger in triggers if trigger and trigger.after_assistant):
            yield f"{name} fires only after the assistant has spoken, and there is no assistant message."
    if tally.unplaced:
        yield f"{tally.unplaced:,} messages have no time, so they are left out of the period."
    if result.ignored:
        first, count = result.ignored[0], len(result.ignored)
        others = f" Nor were {count - 1:,} more, such as {result.ignored[-1].file}." if count > 1 else ""
        yield f"{first.file} was not read: {first.cause.rstrip('.')}.{others}"
    for name in dict.fromkeys(outcome.card.name for outcome in result.outcomes if not outcome.card.configured):
        yield f"{name} is unconfigured: its card names no tools, so it cannot fire."
