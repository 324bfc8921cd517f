"""Keeps an index in step with archives that are still being written."""

import os
import time
from collections.abc import Callable, Iterator

from agentguard.archives.base import Damage
from agentguard.archives.finding import files, find
from agentguard.archives.formats import checkpoints
from agentguard.archives.index.agents import Roots
from agentguard.archives.index.database import CannotWrite
from agentguard.archives.index.updating import Index, IndexUpdate
from agentguard.archives.sources import ReadOptions, Source
from agentguard.config.machinery import Machinery
from agentguard.errors import InputError
from agentguard.support.files import stamp

POLL_SECONDS = 0.5
_SERVER_SECONDS = 3  # A database server has no file to watch, so it is read whole this often.


def follow(
    index: Index,
    roots: Roots,
    options: ReadOptions,
    machinery: Callable[[], Machinery],
    sleep: Callable[[float], object] = time.sleep,
) -> Iterator[IndexUpdate]:
    """Looks for new and changed archives and indexes them, round after round, for ever.

    Args:
        index: The index to add to.
        roots: Each file, folder or URL, with the name of its agent or None.
        options: How to read the archives.
        machinery: Gives the current machinery rules. It is called every round.
        sleep: Waits between rounds.

    Yields:
        What each round did. An archive that cannot be read is reported once, and tried again when it changes.

    Raises:
        CannotWrite: If the index itself cannot be updated.
    """
    stamps: dict[str, object] = {}
    reported: set[Damage] = set()
    machinery_hash = ""
    while True:
        update = IndexUpdate()
        try:
            current = machinery()
            if current.hash != machinery_hash:
                index.use_machinery(current)
                machinery_hash = current.hash
        except InputError as error:  # The last good rules stay in force.
            update.damaged.append(Damage("", 0, str(error)))
        index.disconnect()
        for path, new_stamp in _current_stamps(roots, options, update).items():
            if stamps.get(path) != new_stamp:
                stamps[path] = new_stamp
                _update_from_path(index, path, roots, options, update)
        update.damaged = [damage for damage in update.damaged if damage not in reported]
        reported.update(update.damaged)
        yield update
        sleep(POLL_SECONDS)


def _current_stamps(roots: Roots, options: ReadOptions, update: IndexUpdate) -> dict[str, object]:
    """For each file and URL under the roots, a value that changes when it should be read again."""
    stamps: dict[str, object] = {}
    for root in roots:
        if checkpoints.is_url(root):
            stamps[root] = time.monotonic() // _SERVER_SECONDS
            continue
        try:
            paths = dict.fromkeys(found.path for found in files(root, options) if isinstance(found, Source))
        except InputError as error:  # A log that is being rotated comes back.
            update.damaged.append(Damage("", 0, str(error)))
            continue
        for path in paths:
            stamps[path] = stamp(path), stamp(f"{path}-wal")
    return stamps


def _update_from_path(index: Index, path: str, roots: Roots, options: ReadOptions, update: IndexUpdate) -> None:
    if os.path.realpath(path) == os.path.realpath(index.path):
        return
    try:
        for source in find([path], options).sources:
            for _ in index.update_from(source, roots, update, growing=True):
                pass
    except CannotWrite:
        raise
    except (InputError, OSError) as error:
        if not _is_empty_file(path):  # Every file is empty for a moment after it is made.
            update.damaged.append(Damage("", 0, str(error).splitlines()[0]))


def _is_empty_file(path: str) -> bool:
    try:
        return os.path.getsize(path) == 0
    except OSError:
        return False
