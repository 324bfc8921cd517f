"""Erases sessions' words from every place in which agentguard stores them. docs/operating.md lists the places."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from agentguard.erasure.databases import CachedVectors, ChatThreads, IndexedMessages
from agentguard.erasure.ledger import erase_from_ledger, erase_from_scans
from agentguard.erasure.places import LabelFiles, LoggedFires, Place, SavedSessions
from agentguard.erasure.quotes import Quotes
from agentguard.errors import InputError
from agentguard.semantic.cache import VectorCache
from agentguard.support.backends.folder import FolderBackend
from agentguard.workspace import Workspace


class Eraser:
    """Finds and erases what a workspace and its store hold of sessions.

    Args:
        workspace: The workspace.
        index: The search index, if it is not the workspace's `index.db`.
    """

    def __init__(self, workspace: Workspace, index: Path | None = None) -> None:
        self._workspace = workspace
        backends = [workspace.backend]
        if not workspace.backend.is_local:
            backends.append(FolderBackend(workspace.state))  # From before the store was used.
        self._saved = [SavedSessions(backend) for backend in backends]
        self._fires = [LoggedFires(backend) for backend in backends]
        self._places: list[Place] = [
            LabelFiles(workspace),
            IndexedMessages(index or workspace.root / "index.db"),
            CachedVectors(VectorCache(workspace.root).path),
            ChatThreads(workspace.state / "chat.sqlite"),
            *self._fires,
            *self._saved,
        ]

    def sessions_before(self, cutoff: float) -> list[str]:
        """The sessions whose last trace anywhere is before this time, in epoch seconds."""
        return _before(self._last_traces(), cutoff)

    def erase_before(self, cutoff: float) -> tuple[list[str], dict[str, int]]:
        """Erases the `sessions_before` this time. Returns their ids, and what `erase` does."""
        known = self._last_traces()
        old = _before(known, cutoff)
        erased = Counter(self.erase(old))
        for saved in self._saved:
            erased[saved.name] += saved.erase_nameless(known, cutoff)
        return old, dict(+erased)

    def erase(self, sessions: Collection[str]) -> dict[str, int]:
        """Erases these sessions. Returns how many records went from each place that had any.

        Raises:
            InputError: If a place cannot be read or written. The others have been erased all the same.
        """
        if not sessions:
            return {}
        wanted, faults = frozenset(sessions), dict[str, None]()
        quotes, erased = Quotes(wanted), Counter[str]()
        for place in self._places:
            with _noting(faults):
                quotes.add(place.words(wanted))
        with _noting(faults):  # First, since only the other places can tell what it quotes.
            erased["ledger"] = erase_from_ledger(self._workspace, quotes)
        with _noting(faults):  # A scan repeats a fire's whole reason, which may hold a call's arguments.
            quotes.add_whole(reason for fires in self._fires for reason in fires.reasons(wanted))
            erased["ledger"] += erase_from_scans(self._workspace, quotes)
        for place in self._places:
            with _noting(faults):
                erased[place.name] += place.erase(wanted)
        if faults:
            raise InputError("\n".join(["not everything could be erased. Mend this, and forget again:", *faults]))
        return dict(+erased)

    def _last_traces(self) -> dict[str, float]:
        latest: dict[str, float] = {}
        for place in self._places:
            for session, time in place.times():
                latest[session] = max(time, latest.get(session, time))
        return latest


def _before(times: dict[str, float], cutoff: float) -> list[str]:
    return sorted(session for session, time in times.items() if time < cutoff)


@contextmanager
def _noting(faults: dict[str, None]) -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        faults[str(error)] = None
