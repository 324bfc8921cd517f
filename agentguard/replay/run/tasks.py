"""Cuts archives into tasks. They are cut by size alone, so the result is the same for any number of workers."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from agentguard.archives import Reading, Source
from agentguard.archives.formats import index_table

TASK_BYTES = 16 * 2**20
TASK_ROWS = 50_000
_PACKING = 5  # About how much a compressed file grows.


class SourcePart(NamedTuple):
    """A whole archive, or a stretch of one.

    Attributes:
        source: The archive.
        start: Where the part begins: an offset in bytes, or a row of an index.
        end: Where it ends, or None for a whole archive.
        first_line: The number of its first line, or None if the lines before it have not been counted.
        operator_only: Whether to read only the operator's messages, from an index whose totals are known.
    """

    source: Source
    start: int = 0
    end: int | None = None
    first_line: int | None = 1
    operator_only: bool = False


# What one worker reads at a time: one part of a big archive, or several small archives.
ReadTask: TypeAlias = list[SourcePart]


def split_into_tasks(sources: Sequence[Source], totals: index_table.Summary | None = None) -> list[ReadTask]:
    """The tasks that read these archives, in order. A big one is cut up, and small ones go together.

    With the `totals` of an index, only the operator's messages are to be read from it.
    """
    tasks: list[ReadTask] = []
    room = 0  # Left in the last task.
    for source in sources:
        parts = _cut(source, totals)
        if parts is not None:
            tasks += [[part] for part in parts]
            room = 0
            continue
        size = source.size * _PACKING if source.packed else source.size
        if size >= room:
            tasks.append([])
            room = TASK_BYTES // 2
        tasks[-1].append(SourcePart(source))
        room -= size
    return tasks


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
