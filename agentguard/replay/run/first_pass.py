"""The first pass, over one task: count its messages, run the cards without memory, and set aside what the rest need."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from agentguard.archives import Damage, Reading
from agentguard.archives.base import identities
from agentguard.archives.formats import index_table
from agentguard.archives.formats.native_lines import Skimmed
from agentguard.archives.reading import DAMAGE_KEPT
from agentguard.engine import Verdicts
from agentguard.events import AUTHORS, Author, Message
from agentguard.messages import Record, author_of, to_calls, to_message
from agentguard.replay.run.collecting import FireCollector, TaskFires
from agentguard.replay.run.counting import Counts
from agentguard.replay.run.duplicates import Duplicates, Identities
from agentguard.replay.run.job import Job, load_job
from agentguard.replay.run.passes import cards_by_pass
from agentguard.replay.run.prefilter import prefilter
from agentguard.replay.run.second_pass import run_sessions
from agentguard.replay.run.set_aside import SetAside
from agentguard.replay.run.spool import Spool
from agentguard.replay.run.tasks import ReadTask, SourcePart

_SMALLEST_BATCH = 32


@dataclass
class TaskDamage:
    """What one task could not read.

    Attributes:
        skipped: How many lines or values.
        damaged: The first of them.
        lines: How many lines its last part has, by which the next part's damage is given its true line.
    """

    skipped: int = 0
    damaged: list[Damage] = field(default_factory=list)
    lines: int = 0


@dataclass
class TaskResult:
    """What the first pass over one task gives back.

    Attributes:
        counts: What it read.
        identities: Those of its messages, by which repeats are found.
        fires: What the cards did in each pass that it ran.
        set_aside: The messages for the second pass.
        damage: What it could not read.
        has_contexts: Whether any message gives a context.
        ran_sessions: Whether it took its sessions to be whole, and ran the second pass on them itself.
        sessions: The ids of its sessions, even those that end before the period.
    """

    counts: Counts
    identities: Identities
    fires: list[TaskFires]
    set_aside: Spool
    damage: TaskDamage
    has_contexts: bool
    ran_sessions: bool
    sessions: set[str]


def run_first_pass(job: Job, task: ReadTask, duplicates: Duplicates | None) -> TaskResult:
    """Reads one task. This runs in a worker. With `duplicates`, it is a second run, which leaves those out."""
    first_pass = _FirstPass(job, duplicates, task[0])
    for part in task:
        if part.operator_only:
            first_pass.read_operator_messages(part)
        else:
            first_pass.read(part)
    return first_pass.finish()


class _FirstPass:
    def __init__(self, job: Job, duplicates: Duplicates | None, first_part: SourcePart) -> None:
        loaded, passes = load_job(job), cards_by_pass(job)
        self._job = job
        self._machinery = loaded.machinery
        self._is_first_copy = duplicates.first_copies() if duplicates else None
        self._may_fire = prefilter(loaded.cards)
        self._run_now = passes.first.listens
        self._collector = FireCollector(passes.first, loaded.world, job.scratch)
        self._runs_sessions = first_part.whole_sessions and bool(passes.second.groups)
        self._set_aside = SetAside(job, passes.second, in_memory=self._runs_sessions)
        # One session's files often repeat each other, which is not worth a second run to find out.
        self._seen: set[int] | None = set() if first_part.source.session else None
        self._earlier_sessions: set[str] = set()
        self._counts = Counts()
        self._identities = Identities()
        self._damage = TaskDamage()
        self._has_contexts = False

    def read(self, part: SourcePart) -> None:
        # Skimmed records have no times yet, and only their batch can complete them, so no message may be dropped.
        skim = self._job.period.is_all_time and self._is_first_copy is None and self._seen is None
        reading = Reading(part.source, part.start, part.end, part.first_line, skim=skim)
        for batch in _joined(reading):
            self._take(self._without_duplicates(batch))
        self._damage.skipped += reading.skipped
        self._damage.damaged = (self._damage.damaged + reading.damaged)[:DAMAGE_KEPT]
        self._damage.lines = reading.next_line - (part.first_line or 1)

    def read_operator_messages(self, part: SourcePart) -> None:
        """For an index that has its own counts, knows the authors, and holds no duplicates."""
        for rows in index_table.read_operator(part.source, part.start, part.end, self._may_fire):
            for record, author, text in rows:
                self._pass_on(record, author, text)
            self._set_aside.flush()

    def finish(self) -> TaskResult:
        fires = [self._collector.finish()]
        if self._runs_sessions:
            fires.append(run_sessions(self._job, self._set_aside.sorted_in_memory()).fires)
        sessions = self._counts.sessions | self._earlier_sessions if self._earlier_sessions else self._counts.sessions
        return TaskResult(
            self._counts,
            self._identities,
            fires,
            self._set_aside.finish(),
            self._damage,
            self._has_contexts,
            self._runs_sessions,
            sessions,
        )

    def _without_duplicates(self, batch: list[Record]) -> list[Record]:
        keys, size = identities(batch), len(batch)
        if self._seen is not None:
            firsts: dict[int, Record] = {}
            for key, record in zip(keys, batch, strict=True):
                if key not in self._seen:
                    self._seen.add(key)
                    firsts[key] = record
            keys, batch = list(firsts), list(firsts.values())
        if self._is_first_copy is None:
            self._identities.add(keys)
        else:
            batch = [record for record, key in zip(batch, keys, strict=True) if self._is_first_copy(key, record)]
        self._counts.duplicates += size - len(batch)
        return batch

    def _take(self, batch: list[Record]) -> None:
        self._has_contexts = self._has_contexts or _gives_a_context(batch)
        period = self._job.period
        if period.is_all_time:
            self._counts.count(batch, self._pass_on_wanted(batch), self._job.look_for)
            return
        self._counts.untimed_outside_period += sum(record.time is None for record in batch)
        self._counts.outside_period += sum(not period.covers(record.time) for record in batch)
        batch = [record for record in batch if period.covers(record.time) or self._builds_memory(record)]
        self._earlier_sessions.update([record.session for record in batch])
        authors = self._pass_on_wanted(batch)
        inside = [position for position, record in enumerate(batch) if period.covers(record.time)]
        self._counts.count([batch[at] for at in inside], [authors[at] for at in inside], self._job.look_for)

    def _builds_memory(self, record: Record) -> bool:
        """Whether a message outside the period may matter to one inside it."""
        until = math.inf if self._job.period.until is None else self._job.period.until
        return bool(self._set_aside.kinds) and (record.time or 0) < until

    def _pass_on_wanted(self, batch: list[Record]) -> list[Author]:
        """Passes on the messages that any card wants, and returns every message's author.

        This loop sees every message, so it completes a skimmed record only when it must.
        """
        wanted = self._run_now | self._set_aside.kinds
        if "call" in wanted:
            wanted |= {"assistant"}
        complete: Callable[[int], Record] = batch.open if isinstance(batch, Skimmed) else batch.__getitem__
        machinery, may_fire = self._machinery, self._may_fire
        authors: list[Any] = [record.role for record in batch]  # For an assistant or a tool, the role is the author.
        if self._has_contexts and self._set_aside.takes_contexts:
            wanted, may_fire = frozenset({*AUTHORS, "system"}), None  # Any message may give one.
        for position, role in enumerate(authors):
            if role == "user":
                record = batch[position]
                author, text = author_of(record, machinery)
                authors[position] = author
                if author not in wanted:
                    continue
                if may_fire is None or may_fire(Message(author=author, text=text, raw=record.content)):
                    self._pass_on(complete(position), author, text)
            elif role == "system":  # Counted, but no guard is shown a system prompt, live or in replay.
                authors[position] = "machine"
                if role in wanted:
                    self._set_aside.keep_context(complete(position))
            elif role in wanted:
                record = complete(position)
                self._pass_on(record, role, record.content)
        self._set_aside.flush()
        return authors

    def _pass_on(self, record: Record, author: Author, text: str) -> None:
        """Shows a message to the cards without memory, and offers it for the second pass."""
        if self._run_now and self._job.period.covers(record.time):
            self._run_cards(record, author, text)
        self._set_aside.offer(record, author, text)

    def _run_cards(self, record: Record, author: Author, text: str) -> None:
        collector = self._collector
        if author in self._run_now:
            message = to_message(record, author, text)
            for engine in collector.engines:
                collector.log(engine, message, engine.check_message(message, {}))
        if record.tool_calls and "call" in self._run_now:
            for call in to_calls(record):
                for engine in collector.engines:
                    verdicts: Verdicts = {}
                    engine.check_call(call, {}, verdicts)
                    collector.log(engine, call, verdicts)


def _gives_a_context(batch: list[Record]) -> bool:
    if isinstance(batch, Skimmed):
        return batch.has_contexts
    return any(record.context is not None for record in batch)


def _joined(batches: Iterable[list[Record]]) -> Iterator[list[Record]]:
    """Joins small batches, since each batch has a fixed cost. A skimmed one is big already, and must stay as it is."""
    joined: list[Record] = []
    for batch in batches:
        if isinstance(batch, Skimmed):
            if joined:
                yield joined
                joined = []
            yield batch
            continue
        joined += batch
        if len(joined) >= _SMALLEST_BATCH:
            yield joined
            joined = []
    yield joined
