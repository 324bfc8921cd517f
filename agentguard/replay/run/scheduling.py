"""Hands the two passes' tasks to workers, and takes the results in the order of the tasks."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from typing import TypeAlias

from agentguard.errors import InputError
from agentguard.privacy import mask
from agentguard.replay.run.collecting import TaskFires
from agentguard.replay.run.duplicates import Duplicates, find_duplicates
from agentguard.replay.run.first_pass import TaskResult, run_first_pass
from agentguard.replay.run.job import Job, LoadedJob, load_job
from agentguard.replay.run.passes import cards_by_pass
from agentguard.replay.run.second_pass import SecondPassResult, UnfinishedSession, run_second_pass
from agentguard.replay.run.set_aside import in_session_order
from agentguard.replay.run.spool import Spool
from agentguard.replay.run.tasks import ReadTask, count_lines, task_size
from agentguard.replay.run.workers import Pending, Workers, count_cores, start_workers

# Called with the name of a stage, how much of it is done, and how much there is.
OnProgress: TypeAlias = Callable[[str, int, int], None]

SESSION_BYTES = 2 * 2**20  # Of messages in one task of the second pass.
_LONG_SESSION = 4  # A session is cut in two only once its task is this many times that size.


@dataclass
class Scheduler:
    """One replay under way. `scratch` is a temporary folder on the caller's machine."""

    job: Job
    workers: Workers
    scratch: str
    progress: OnProgress

    def first_pass(self, tasks: list[ReadTask]) -> list[TaskResult]:
        """Reads every task, and again those for which a hope was wrong: no contexts, no duplicates, whole sessions."""
        self._number_lines(tasks)
        results = self._read("Reading", tasks, dict.fromkeys(range(len(tasks))))
        if any(result.has_contexts for result in results.values()):
            before, self.job = self.job, replace(self.job, has_contexts=True)
            if cards_by_pass(self.job) != cards_by_pass(before):
                results = self._read("Reading contexts", tasks, dict.fromkeys(results))
        again: dict[int, Duplicates | None] = {**find_duplicates([result.identities for result in results.values()])}
        for position in _with_shared_sessions(results):
            tasks[position] = [part._replace(whole_sessions=False) for part in tasks[position]]
            again.setdefault(position, None)
        results |= self._read("Leaving out repeats", tasks, again)
        return list(results.values())

    def second_pass(self, spools: list[Spool]) -> Iterator[TaskFires]:
        """Runs the messages that the first pass set aside, and yields each task's fires."""
        total, done = sum(spool.size for spool in spools), 0
        if not total:
            return

        def submitted() -> Iterator[Pending[SecondPassResult]]:
            nonlocal done
            resumed: UnfinishedSession | None = None
            for rows, goes_on in _session_tasks(in_session_order(spools, self.scratch)):
                pending = self.workers.submit(run_second_pass, self.job, rows, resumed, goes_on)
                resumed = pending.result().unfinished if goes_on else None
                yield pending
                done += sum(map(len, rows))

        for result in self.workers.in_order(submitted()):
            self.progress("Running sessions", done, total)
            yield result.fires
        self.progress("Running sessions", total, total)

    def _read(self, stage: str, tasks: list[ReadTask], todo: Mapping[int, Duplicates | None]) -> dict[int, TaskResult]:
        """Runs the first pass over the tasks at some positions, each with the duplicates to leave out, if known."""
        total, done = sum(task_size(tasks[position]) for position in todo), 0
        pending = (self.workers.submit(run_first_pass, self.job, tasks[at], leave) for at, leave in todo.items())
        results = {}
        for position, result in zip(todo, self.workers.in_order(pending), strict=True):
            result.set_aside.move_to_disk(self.scratch)
            for fires in result.fires:
                fires.events.move_to_disk(self.scratch)
            results[position] = result
            done += task_size(tasks[position])
            self.progress(stage, done, total)
        return results

    def _number_lines(self, tasks: list[ReadTask]) -> None:
        """Messages without ids are named by their lines, so each part of such a file must know its first."""
        cut = [task for task in tasks if task[0].source.positional and task[0].end is not None]
        counts = list(self.workers.in_order(self.workers.submit(count_lines, task[0]) for task in cut))
        line = 1
        for task, count in zip(cut, counts, strict=True):
            if task[0].start == 0:
                line = 1
            task[0] = task[0]._replace(first_line=line)
            line += count


@contextmanager
def schedule(
    job: Job, tasks: list[ReadTask], jobs: int | None, cluster: str | None, progress: OnProgress | None
) -> Iterator[Scheduler]:
    """Starts the workers and the temporary folder for a replay, and ends both afterwards.

    Args:
        job: The replay.
        tasks: Its first pass, by which the useful number of processes is judged.
        jobs: The most processes to use. By default, one for each core.
        cluster: The address of a Dask scheduler to use instead.
        progress: Told how far each stage has come.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"the number of jobs must be at least 1, not {jobs}")
    loaded = load_job(job)
    processes = jobs or count_cores()
    if not loaded.with_memory.groups or sum(map(task_size, tasks)) < SESSION_BYTES:
        processes = min(processes, len(tasks))  # The second pass has no use for more either.
    if loaded.cards and processes > 1:
        _compile_rules(loaded)
    with tempfile.TemporaryDirectory(prefix="agentguard-") as scratch, start_workers(processes, cluster) as workers:
        job = replace(job, scratch=scratch if workers.share_disk else None, hashes=loaded.hashes)
        yield Scheduler(job, workers, scratch, progress or (lambda stage, done, total: None))


def _compile_rules(loaded: LoadedJob) -> None:
    """What is compiled on first use is compiled once here, and not again in each forked worker."""
    mask("")
    if any(card.kind == "constraint_lock" for card in loaded.cards):
        import_module("agentguard.guards.locks.keeper")


def _with_shared_sessions(results: Mapping[int, TaskResult]) -> list[int]:
    """The positions of the tasks that ran a session themselves, of which another task turns out to have a part."""
    if not any(result.ran_sessions for result in results.values()):
        return []
    tasks_with = Counter(session for result in results.values() for session in result.sessions)
    return [
        position
        for position, result in results.items()
        if result.ran_sessions and any(tasks_with[session] > 1 for session in result.sessions)
    ]


def _session_tasks(messages: Iterator[tuple[str, bytes]]) -> Iterator[tuple[list[bytes], bool]]:
    """Cuts sorted messages into tasks. Yields each one's messages, and whether its last session goes on in the next."""
    rows: list[bytes] = []
    size, last_session = 0, None
    for session, data in messages:
        same_session = session == last_session
        if size > SESSION_BYTES * (_LONG_SESSION if same_session else 1):
            yield rows, same_session
            rows, size = [], 0
        rows.append(data)
        size, last_session = size + len(data), session
    yield rows, False
