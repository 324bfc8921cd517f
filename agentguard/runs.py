"""Completion records for jobs with a primary and a standby: one chain for each task, and one authority in it."""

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
from agentguard.support.parsing import Strict, validate

__all__ = ["RunLog", "RunRecord", "Superseded", "record_faults", "rollout_faults"]

Status: TypeAlias = Literal["running", "failed", "claimed-done", "verified"]


class Superseded(Exception):
    """Another worker took the task over meanwhile. Its record stands, and this one was not written."""


class RunRecord(Strict):
    v: Literal[1] = 1
    id: str
    task: str
    worker: str
    status: Status
    time: float
    supersedes: str | None
    text: str = ""
    reason: str = ""


class RunLog:
    """A folder that the workers share. A run that says nothing for `lease` seconds counts as interrupted."""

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
        """Records what `work` returns as claimed-done, or as failed if it is a stub or `work` is interrupted."""
        with locked(self._folder):
            started = self._append(task, worker, "running", self.current(task))
        return self._finish(started, work)

    def take_over(self, task: str, worker: str, work: Callable[[], str]) -> RunRecord | None:
        """The standby's turn. Does nothing if the task has a sound record, or a run that may still finish."""
        with locked(self._folder):
            last = self.current(task)
            faults = self._faults(last)
            if not faults or (last and last.status == "running"):
                return None
            started = self._append(task, worker, "running", last, reason="; ".join(faults))
        return self._finish(started, work)

    def verify(self, task: str, probe: Callable[[], bool]) -> RunRecord:
        """Makes a sound record `verified` if the probe returns True, and `claimed-done` if it does not."""
        last = self.current(task)
        if (faults := self._faults(last)) or last is None:
            raise InputError(f"task {task!r} cannot be verified: {'; '.join(faults)}")
        if probe() is True:
            return self._append(task, last.worker, "verified", last, text=last.text)
        return self._append(task, last.worker, "claimed-done", last, text=last.text, reason="the probe failed")

    def current(self, task: str) -> RunRecord | None:
        """The record that supersedes all others. A run that outlived its lease is first recorded as failed."""
        with locked(self._folder):
            last = self._last(task)
            if last and last.status == "running" and self._clock() - last.time > self._lease:
                return self._append(task, last.worker, "failed", last, reason="interrupted: its lease ran out")
            return last

    def history(self, task: str) -> list[RunRecord]:
        """The whole chain, oldest first."""
        path = self._path(task)
        records = list(read_records(path))
        if newer := [record.get("v") for record in records if record.get("v") != 1]:
            raise InputError(f"{path}: a record is in format {newer[0]}; that needs a newer agentguard")
        return [validate(RunRecord, record, path) for record in records]

    def _finish(self, started: RunRecord, work: Callable[[], str]) -> RunRecord:
        try:
            text = work()
            if not isinstance(text, str):
                raise TypeError(f"work must return its report as text, not {type(text).__name__}")
        except BaseException as error:
            with locked(self._folder):
                if self._last(started.task) == started:
                    reason = f"interrupted: {type(error).__name__}"
                    self._append(started.task, started.worker, "failed", started, reason=reason)
            raise
        faults = self._text_faults(text)
        status: Status = "failed" if faults else "claimed-done"
        return self._append(started.task, started.worker, status, started, text=text, reason="; ".join(faults))

    def _faults(self, record: RunRecord | None) -> list[str]:
        """A tag alone proves nothing: the text is judged again, by this log's own standard."""
        if record is None or record.status in ("running", "failed"):
            return [f"its status is {record.status}" if record else "it has no record"]
        return self._text_faults(record.text)

    def _text_faults(self, text: str) -> list[str]:
        if tagged_failed(text):
            return ["its own tag says that it failed"]
        return record_faults(text, min_bytes=self._min_bytes, sections=self._sections)

    def _append(
        self, task: str, worker: str, status: Status, after: RunRecord | None, *, text: str = "", reason: str = ""
    ) -> RunRecord:
        with locked(self._folder):
            if (last := self._last(task)) != after:
                raise Superseded(f"task {task!r} has moved on" + (f": {last.status}, by {last.worker}" if last else ""))
            supersedes = after.id if after else None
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
