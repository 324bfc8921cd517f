"""Records whether a job that runs outside an agent really finished, and lets a standby take over if it did not.

Each task has one chain of records. Every record supersedes the one before it, so only the last one counts.
"""

import json
import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal, TypeAlias

from agentguard.errors import InputError
from agentguard.guards.completion.reports import tagged_failed
from agentguard.guards.completion.standards import MIN_BYTES, record_faults, rollout_faults
from agentguard.support.files import append_line, digest, locked, read_records
from agentguard.support.parsing import FormatVersion, Strict, validate
from agentguard.support.versions import check_format

__all__ = ["RunLog", "RunRecord", "Superseded", "record_faults", "rollout_faults"]

RunStatus: TypeAlias = Literal["running", "failed", "claimed-done", "verified"]


class Superseded(Exception):
    """Another worker took the task over meanwhile. Its record stands, and this one was not written."""


class RunRecord(Strict):
    """One entry in a task's history.

    Attributes:
        v: The format's version.
        id: Derived from the task, the worker, the status and the record before.
        task: The task's name.
        worker: The worker's name.
        status: "running", "failed", "claimed-done" (the report meets the standard) or "verified" (a probe agrees).
        time: When it was written, in seconds since the epoch.
        supersedes: The id of the record before, or None for the first.
        text: The worker's report.
        reason: Why the run failed, or why it was taken over.
    """

    v: FormatVersion = 1
    id: str
    task: str
    worker: str
    status: RunStatus
    time: float
    supersedes: str | None
    text: str = ""
    reason: str = ""


class RunLog:
    """The records of every task, in a folder that the workers share.

    Args:
        folder: Where the records are kept. Workers on several machines need working file locks there.
        min_bytes: The smallest report that counts as more than a stub.
        sections: Headings that a report must have, each with text under it.
        lease: The seconds after which a run that has not finished counts as interrupted.
        clock: Gives the time, in seconds since the epoch.

    Example:
        >>> log = RunLog("runs", sections=["Summary"])
        >>> log.run("nightly", "primary", lambda: "status:complete").status
        'failed'
        >>> log.take_over("nightly", "standby", write_report).status
        'claimed-done'
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        *,
        min_bytes: int = MIN_BYTES,
        sections: Iterable[str] = (),
        lease: float = 3600,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._folder = Path(folder)
        self._min_bytes = min_bytes
        self._sections = tuple(sections)
        self._lease = lease
        self._clock = clock

    def run(self, task: str, worker: str, work: Callable[[], str]) -> RunRecord:
        """Does the work and records how it went.

        Args:
            task: The task's name, which may be any text.
            worker: Who is running it.
            work: Does the job and returns its report. If it raises, the run is recorded as failed and the error
                is passed on.

        Returns:
            A "claimed-done" record, or a "failed" one if the report is a stub or says that the job failed.

        Raises:
            Superseded: If another worker took the task over meanwhile.
        """
        with locked(self._folder):
            started = self._append(task, worker, "running", self.current(task))
        return self._do_work(started, work)

    def take_over(self, task: str, worker: str, work: Callable[[], str]) -> RunRecord | None:
        """Like `run`, but only if the task has neither an acceptable report nor a run that may still finish.

        Args:
            task: The task's name.
            worker: The standby's name.
            work: Does the job and returns its report.

        Returns:
            The new record, or None if there was no need to take over.
        """
        with locked(self._folder):
            last = self.current(task)
            faults = self._faults(last)
            if not faults or (last and last.status == "running"):
                return None
            started = self._append(task, worker, "running", last, reason="; ".join(faults))
        return self._do_work(started, work)

    def verify(self, task: str, probe: Callable[[], bool]) -> RunRecord:
        """Checks a finished task independently of its own report.

        Args:
            task: The task's name.
            probe: Returns True if the job's result is really there.

        Returns:
            A new record: "verified" if the probe returned True, and otherwise "claimed-done".

        Raises:
            InputError: If the task has no acceptable report.
        """
        last = self.current(task)
        faults = self._faults(last)
        if faults or last is None:
            raise InputError(f"task {task!r} cannot be verified: {'; '.join(faults)}")
        if probe() is True:
            return self._append(task, last.worker, "verified", last, text=last.text)
        return self._append(task, last.worker, "claimed-done", last, text=last.text, reason="the probe failed")

    def current(self, task: str) -> RunRecord | None:
        """Where a task stands now. A run that has outlived its lease is first recorded as failed.

        Args:
            task: The task's name.

        Returns:
            Its latest record, or None if it has never run.
        """
        with locked(self._folder):
            last = self._last(task)
            if last and last.status == "running" and self._clock() - last.time > self._lease:
                return self._append(task, last.worker, "failed", last, reason="interrupted: its lease ran out")
            return last

    def history(self, task: str) -> list[RunRecord]:
        """Everything that was recorded about a task.

        Args:
            task: The task's name.

        Returns:
            Its records, oldest first.
        """
        path = self._path(task)
        records = list(read_records(path))
        for record in records:  # First, or a newer format would be reported as a list of unknown keys.
            check_format(record.get("v"), path)
        return [validate(RunRecord, record, path) for record in records]

    def _do_work(self, started: RunRecord, work: Callable[[], str]) -> RunRecord:
        task, worker = started.task, started.worker
        try:
            report = work()
            if not isinstance(report, str):
                raise TypeError(f"work must return its report as text, not {type(report).__name__}")
        except BaseException as error:
            with locked(self._folder):
                if self._last(task) == started:
                    self._append(task, worker, "failed", started, reason=f"interrupted: {type(error).__name__}")
            raise
        if faults := self._report_faults(report):
            return self._append(task, worker, "failed", started, text=report, reason="; ".join(faults))
        return self._append(task, worker, "claimed-done", started, text=report)

    def _faults(self, record: RunRecord | None) -> list[str]:
        """Why the task does not count as done. The report is checked again: its writer may have had a lower bar."""
        if record is None:
            return ["it has no record"]
        if record.status in ("running", "failed"):
            return [f"its status is {record.status}"]
        return self._report_faults(record.text)

    def _report_faults(self, report: str) -> list[str]:
        if tagged_failed(report):
            return ["its own tag says that it failed"]
        return record_faults(report, min_bytes=self._min_bytes, sections=self._sections)

    def _append(
        self, task: str, worker: str, status: RunStatus, previous: RunRecord | None, *, text: str = "", reason: str = ""
    ) -> RunRecord:
        """Writes a record, provided that `previous` is still the task's latest."""
        with locked(self._folder):
            last = self._last(task)
            if last != previous:
                detail = f": {last.status}, by {last.worker}" if last else ""
                raise Superseded(f"task {task!r} has moved on{detail}")
            supersedes = previous.id if previous else None
            record = RunRecord(
                id=digest(task, worker, status, supersedes),
                task=task,
                worker=worker,
                status=status,
                time=self._clock(),
                supersedes=supersedes,
                text=text.encode(errors="replace").decode(),
                reason=reason,
            )
            append_line(self._path(task), json.dumps(record.model_dump()), durable=True)
            return record

    def _last(self, task: str) -> RunRecord | None:
        return next(reversed(self.history(task)), None)

    def _path(self, task: str) -> Path:
        return self._folder / f"{digest(task)}.jsonl"  # A task's name can be any text.
