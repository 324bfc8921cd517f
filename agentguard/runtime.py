"""`Guards`: a workspace's cards and switches, kept current inside a running process."""

import fnmatch
import json
import logging
import os
import threading
import time
import uuid
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from agentguard.cards import Defaults
from agentguard.catalog import Catalog
from agentguard.engine import Engine
from agentguard.errors import InputError, Problems, suggest
from agentguard.events import Memory
from agentguard.fires import Fire, log_fire
from agentguard.privacy import mask
from agentguard.receipts import record_consume
from agentguard.session_files import SessionFiles
from agentguard.storage import sha256
from agentguard.switches import Mode, note_mode
from agentguard.workspace import SELF_PROTECTION, Workspace
from agentguard.world import World

if TYPE_CHECKING:
    from agentguard.session import Ask, Session

T = TypeVar("T")

_benched: ContextVar[tuple[str, ...] | None] = ContextVar("agentguard_benched", default=None)


@contextmanager
def benched(*cards: str) -> Iterator[None]:
    """Inside, an agent's own guards leave these cards off and write nothing: a bench run is not a live run."""
    token = _benched.set(cards)
    try:
        yield
    finally:
        _benched.reset(token)


class Clock(Protocol):
    """The `time` module, or a stand-in for it."""

    def time(self) -> float: ...
    def sleep(self, seconds: float, /) -> None: ...


class Guards:
    """The guards of one workspace. Share one among all threads and sessions.

    workspace   a folder; else AGENTGUARD_WORKSPACE, else the current folder
    lookups     functions that cards may name, such as a live registry
    defaults    by card, the options to use while its file names no tools
    on_fire     called with each fire as it is logged
    keep_cards  go on showing a hidden card on later turns, so the prompt's prefix never changes
    run         names this run in consume receipts
    """

    def __init__(
        self,
        workspace: str | os.PathLike[str] | None = None,
        *,
        lookups: Mapping[str, Callable[..., Any]] | None = None,
        defaults: Defaults | None = None,
        on_fire: Callable[[Fire], None] | None = None,
        keep_cards: bool = False,
        run: str | None = None,
        clock: Clock = time,
    ) -> None:
        self.workspace = Workspace(workspace)
        self.run = run or uuid.uuid4().hex[:12]
        self._keep_cards = keep_cards
        self._clock = clock
        self._on_fire = on_fire
        self._problems = Problems()
        self._world = World(self.workspace.root, lookups=lookups)
        self._catalog = Catalog(self.workspace, self._world, self._problems, defaults)
        self._lock = threading.RLock()
        self._engine: Engine | None = None
        self._consumed: set[tuple[object, ...]] = set()
        self._recent: dict[str, OrderedDict[Any, Any]] = {}

    def session(self, id: str, *, ask: "Ask | None" = None) -> "Session":
        """Guards for a turn loop of your own. `ask` answers holds; without it they block."""
        from agentguard.session import Session

        return Session(self, str(id), ask=ask)

    def refine(self, session: str, message_id: str, text: str) -> None:
        """Passes on a later transcription of a spoken message. Safe on any thread, also during a turn."""
        with self._writing():
            self._post(session, {"refines": str(message_id), "content": mask(text)}, keep_unsaved=True)

    def command(self, session: str, card: str, name: str, /, **args: Any) -> None:
        """Stores the operator's command. The card gets it at the session's next step."""
        self.workspace.card_path(card)
        self._post(session, {"card": card, "name": name, "args": json.loads(json.dumps(args))})

    def memory(self, session: str, card: str) -> Memory:
        """What a card remembered at the session's last lock or release, with later commands applied."""
        from agentguard.conversation import Conversation

        self.workspace.card_path(card)
        with self._lock:
            self._catalog.refresh()
        return Conversation.preview(self, session, self._catalog.cards[card])

    def locks(self, session: str) -> list[dict[str, Any]]:
        """The session's locks. Each has an `id` and the `text` that made it."""
        return list(self.memory(session, "constraint_lock").get("locks", ()))

    def release(self, session: str, lock: str | None = None) -> list[dict[str, Any]]:
        """Ends the lock with this id, or all of the session's. Returns those that ended."""
        held = self.locks(session)
        ended = [each for each in held if lock in (None, each["id"])]
        if lock is not None and not ended:
            raise InputError(f"session {session!r} has no lock {lock!r}. {suggest(lock, (h['id'] for h in held))}")
        self.command(session, "constraint_lock", "release", lock=lock, among=[each["id"] for each in ended])
        return ended

    def consume(self, path: str | os.PathLike[str], identifier: str | None = None) -> bytes:
        """Reads a prompt or skill file of your own, and records that this run loaded those bytes."""
        file = Path(path).absolute()
        identifier = identifier or file.name
        try:
            data = file.read_bytes()
        except OSError:
            self._consume(identifier, file, None, "missing")
            raise
        self._consume(identifier, file, sha256(data), "read")
        return data

    @property
    def _recording(self) -> bool:
        return _benched.get() is None

    def _current(self, *, refresh: bool = False) -> Engine:
        """The engine for the files as they were last read. A turn's start reads them again."""
        if (off := _benched.get()) is not None:
            modes: dict[str, Mode] = self._catalog.modes | dict.fromkeys(off, "off")
            return Engine(self._catalog.cards.values(), modes, lambda fire: None, self._world)
        if self._engine is not None and not refresh:
            return self._engine
        with self._lock:
            self._catalog.refresh()
            if self._engine is None or self._engine.modes is not self._catalog.modes:
                before = self._engine.modes if self._engine else {}
                self._engine = Engine(self._catalog.cards.values(), self._catalog.modes, self._log, self._world)
                self._note_changes(self._engine, before)
            return self._engine

    def _note_changes(self, engine: Engine, before: Mapping[str, str]) -> None:
        for name, card in self._catalog.cards.items():
            if name != SELF_PROTECTION and engine.modes[name] != before.get(name):
                with self._writing():
                    note_mode(self.workspace, name, engine.modes[name], card.default_mode)
        for card in engine.cards.values():
            if card.path:
                self._consume(card.name, card.path, card.hash, "read")
            if card.trigger:
                self._consume(card.trigger.id, card.trigger.path, card.trigger.hash, "read")
        for name, (path, hash) in self._catalog.invalid.items():
            self._consume(name, path, hash, "invalid")

    def _consume(self, identifier: str, path: Path, hash: str | None, status: str) -> None:
        with self._lock, self._writing():
            if (key := (identifier, path, hash, status)) not in self._consumed and self._recording:
                record_consume(self.workspace, run=self.run, identifier=identifier, path=path, hash=hash, status=status)
                self._consumed.add(key)

    def _check_tools(self, names: Collection[str]) -> None:
        """Warns of a tool that a card names and the agent lacks: that rule could never fire."""
        for card in self._current().cards.values():
            for tool in getattr(card.guard, "tools", ()):
                if tool not in names and not fnmatch.filter(names, tool):
                    message = f"{card.path}: the agent has no tool named {tool!r}. {suggest(tool, names)}"
                    self._problems.report(f"tool {card.name} {tool}", message, logging.WARNING)

    def _log(self, fire: Fire) -> None:
        # A host may run a step twice, as after an interrupt.
        if self._cached("fires", fire.id, lambda: fire, size=10_000) is not fire:
            return
        with self._writing():
            log_fire(self.workspace, fire)
        if "error" in fire.terms:
            self._problems.report(f"guard {fire.card}", fire.reason)
        if self._on_fire:
            try:
                self._on_fire(fire)
            except Exception as error:
                self._problems.report("on_fire", f"on_fire raised {type(error).__name__}: {error}")

    def _files(self, session: str) -> SessionFiles:
        session = str(session)  # A thread's id may be a number or a UUID.
        return self._cached("files", session, lambda: SessionFiles(self.workspace, session), size=10_000)

    def _post(self, session: str, item: dict[str, Any], *, keep_unsaved: bool = False) -> None:
        item = {"id": uuid.uuid4().hex[:16], "time": self._clock.time()} | item
        self._files(session).post(item, keep_unsaved=keep_unsaved)

    def _cached(self, cache: str, key: object, make: Callable[[], T], *, size: int) -> T:
        with self._lock:
            recent = self._recent.setdefault(cache, OrderedDict())
            if key not in recent:
                recent[key] = make()
                if len(recent) > size:
                    recent.popitem(last=False)
            recent.move_to_end(key)
            value: T = recent[key]
            return value

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """A disk that refuses a record must not stop the guards."""
        try:
            yield
        except (OSError, InputError) as error:
            cause = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
            message = f"cannot write under {self.workspace.state}: {cause}. The guards still apply, unrecorded."
            self._problems.report(f"disk {cause}", message)
