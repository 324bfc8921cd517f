"""Cuts archives into tasks. They are cut by size alone, so the result is the same for any number of workers."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from agentguard.archives import Reading, Source
from agentguard.archives.formats import index_table

TASK_BYTES = 16 * 2**20
TASK_ROWS = 50_000
WHOLE_SESSION_BYTES = 64 * 2**20  # A worker holds this much of one session's files in memory, and no more.
_PACKING = 5  # About how much a compressed file grows.


class SourcePart(NamedTuple):
    """A whole archive, or a stretch of one.

    Attributes:
        source: The archive.
        start: Where the part begins: an offset in bytes, or a row of an index.
        end: Where it ends, or None for a whole archive.
        first_line: The number of its first line, or None if the lines before it have not been counted.
        operator_only: Whether to read only the operator's messages, from an index whose totals are known.
        whole_sessions: Whether its task should hold all of each of its sessions, and so can run both passes itself.
    """

    source: Source
    start: int = 0
    end: int | None = None
    first_line: int | None = 1
    operator_only: bool = False
    whole_sessions: bool = False


# What one worker reads at a time: one part of a big archive, or several small archives.
ReadTask: TypeAlias = list[SourcePart]


def split_into_tasks(sources: Sequence[Source], totals: index_table.Summary | None = None) -> list[ReadTask]:
    """The tasks that read these archives, in order. A big one is cut up, and small ones go together.

    With the `totals` of an index, only the operator's messages are to be read from it.
    """
    tasks: list[ReadTask] = []
    room = 0  # Left in the last task.
    for files in _by_session(sources):
        parts = _cut(files[0], totals)
        if parts is not None:
            tasks += [[part] for part in parts]
            room = 0
            continue
        size = sum(source.size * _PACKING if source.packed else source.size for source in files)
        whole = bool(files[0].session) and size <= WHOLE_SESSION_BYTES
        if size >= room or whole != tasks[-1][0].whole_sessions:
            tasks.append([])
            room = TASK_BYTES // 2
        tasks[-1] += [SourcePart(source, whole_sessions=whole) for source in files]
        room -= size
    return tasks


def _by_session(sources: Sequence[Source]) -> list[list[Source]]:
    """Puts together the files that are known to be of one session, such as its sub-agents'. Any other is alone."""
    groups: dict[str | int, list[Source]] = {}
    for position, source in enumerate(sources):
        groups.setdefault(source.session or position, []).append(source)
    return list(groups.values())


def task_size(task: ReadTask) -> int:
    """How much there is to read, for showing progress. It is never 0."""
    return sum(part.source.size if part.end is None else part.end - part.start for part in task) or 1


def count_lines(part: SourcePart) -> int:
    """How many lines the part has."""
    return Reading(part.source, part.start, part.end).count_lines()


def _cut(source: Source, totals: index_table.Summary | None) -> list[SourcePart] | None:
    """The parts of an archive that workers can share, or None if it is to be read whole."""
    if source.layout == "index":
        rows = (totals or index_table.summary(source)).end
        starts = range(0, rows, TASK_ROWS)
        return [SourcePart(source, start, min(start + TASK_ROWS, rows), 1, totals is not None) for start in starts]
    if not source.resumable or source.size <= TASK_BYTES:
        return None
    starts = range(0, source.size, TASK_BYTES)
    return [SourcePart(source, start, min(start + TASK_BYTES, source.size), None if start else 1) for start in starts]
