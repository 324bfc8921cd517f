"""Keeps an index in step with archives that are still being written."""

import os
import time
from collections.abc import Callable, Iterator

from agentguard.archives.base import Damage
from agentguard.archives.finding import files, find
from agentguard.archives.formats import checkpoints
from agentguard.archives.index.updating import CannotWrite, Index, Roots, Update
from agentguard.archives.sources import ReadOptions, Source
from agentguard.config.machinery import Machinery
from agentguard.errors import InputError
from agentguard.support.files import stamp

POLL_SECONDS = 0.5
_DATABASE_SECONDS = 3  # A server has no stamp to watch, so it is read whole.


def follow(
    index: Index,
    roots: Roots,
    options: ReadOptions,
    machinery: Callable[[], Machinery],
    sleep: Callable[[float], object] = time.sleep,
) -> Iterator[Update]:
    """Yields once a round, for ever. An archive that cannot be read is reported once, and tried when it changes."""
    stamps: dict[str, object] = {}
    reported: set[Damage] = set()
    rules = ""
    while True:
        update = Update()
        try:
            if (current := machinery()).hash != rules:
                index.use(current)
                rules = current.hash
        except InputError as error:  # The last good rules stay in force.
            update.damaged.append(Damage("", 0, str(error)))
        index.release()
        for path, now in list(_stamps(roots, options, update)):
            if stamps.get(path) != now:
                stamps[path] = now
                _take(index, path, roots, options, update)
        update.damaged = [damage for damage in update.damaged if damage not in reported]
        reported.update(update.damaged)
        yield update
        sleep(POLL_SECONDS)


def _stamps(roots: Roots, options: ReadOptions, update: Update) -> Iterator[tuple[str, object]]:
    for root in roots:
        if checkpoints.is_url(root):
            yield root, time.monotonic() // _DATABASE_SECONDS
            continue
        try:
            paths = dict.fromkeys(each.path for each in files(root, options) if isinstance(each, Source))
        except InputError as error:  # A log that is being rotated comes back.
            update.damaged.append(Damage("", 0, str(error)))
        else:
            yield from ((path, (stamp(path), stamp(f"{path}-wal"))) for path in paths)


def _take(index: Index, path: str, roots: Roots, options: ReadOptions, update: Update) -> None:
    if os.path.realpath(path) == os.path.realpath(index.path):
        return
    try:
        for source in find([path], options).sources:
            for _ in index.take(source, roots, update, growing=True):
                pass
    except CannotWrite:
        raise
    except (InputError, OSError) as error:
        if (stamp(path) or (0, 0, 1))[2]:  # A file is empty for a moment after it is made.
            update.damaged.append(Damage("", 0, str(error).splitlines()[0]))
