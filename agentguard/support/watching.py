"""Tells cheaply whether files have changed since they were read."""

import os
import time
from collections.abc import Iterable
from pathlib import Path

from agentguard.support.files import stamp

# Two writes this close together can leave a file with the same time and size.
_RECENT_NS = 50_000_000


class FileWatch:
    """Some files and folders as they are now. Make it before you read them.

    Args:
        paths: What to watch. A path that does not exist yet is watched for its creation.
        trust_recent: By default, a file that was written just now counts as changed, since it may be written again
            without a trace. With True it does not.
    """

    def __init__(self, paths: Iterable[Path], *, trust_recent: bool = False) -> None:
        self._stamps: dict[str, tuple[int, int, int]] = {}
        self._absent: list[str] = []
        self.add(paths)
        now = time.time_ns()
        self._unsure = not trust_recent and any(0 <= now - each[1] < _RECENT_NS for each in self._stamps.values())

    def add(self, paths: Iterable[Path]) -> None:
        """Watches these too, unless it does already."""
        for path in map(str, paths):
            if path in self._stamps or path in self._absent:
                continue
            if now := stamp(path):
                self._stamps[path] = now
            else:
                self._absent.append(path)

    def changed(self) -> bool:
        """Whether any of them may have changed. This is asked on every turn, and costs one system call each."""
        if self._unsure:
            return True
        for path in self._absent:
            if os.access(path, os.F_OK):  # Cheaper than a failing stat, which raises.
                return True
        return any(stamp(path) != known for path, known in self._stamps.items())
