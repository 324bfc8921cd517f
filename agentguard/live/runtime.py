"""What one process keeps for a workspace: the engine in force, its logs, and its sessions' files."""

import fnmatch
import logging
import threading
import uuid
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Protocol, TypeVar

from agentguard.config.cards import Card, Defaults
from agentguard.config.catalog import Catalog
from agentguard.config.switches import Mode, note_mode
from agentguard.engine import Engine
from agentguard.errors import InputError, Problems, suggest
from agentguard.fires import Fire, log_fire
from agentguard.live.store import SessionFiles
from agentguard.receipts import record_consume
from agentguard.workspace import SELF_PROTECTION, Workspace
from agentguard.world import World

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


class Runtime:
    """The inside of `Guards`, which the adapters share. Safe on any thread."""

    def __init__(
        self,
        workspace: Workspace,
        world: World,
        *,
        defaults: Defaults | None,
        on_fire: Callable[[Fire], None] | None,
        keep_cards: bool,
        run: str,
        clock: Clock,
    ) -> None:
        self.workspace = workspace
        self.world = world
        self.keep_cards = keep_cards
        self.run = run
        self.clock = clock
        self.problems = Problems()
        self.catalog = Catalog(workspace, world, self.problems, defaults)
        self._on_fire = on_fire
        self._lock = threading.RLock()
        self._engine: Engine | None = None
        self._consumed: set[tuple[object, ...]] = set()
        self._recent: dict[str, OrderedDict[Any, Any]] = {}

    @property
    def recording(self) -> bool:
        return _benched.get() is None

    def engine(self, *, refresh: bool = False) -> Engine:
        """The engine for the files as they were last read. A turn's start reads them again."""
        if (off := _benched.get()) is not None:
            modes: dict[str, Mode] = self.catalog.modes | dict.fromkeys(off, "off")
            return Engine(self.catalog.cards.values(), modes, lambda fire: None, self.world)
        if self._engine is not None and not refresh:
            return self._engine
        with self._lock:
            self.catalog.refresh()
            if self._engine is None or self._engine.modes is not self.catalog.modes:
                before = self._engine.modes if self._engine else {}
                self._engine = Engine(self.catalog.cards.values(), self.catalog.modes, self._log, self.world)
                self._note_changes(self._engine, before)
            return self._engine

    def card(self, name: str) -> Card:
        """The card as its file is now, whatever its mode."""
        self.workspace.card_path(name)
        with self._lock:
            self.catalog.refresh()
        return self.catalog.cards[name]

    def _note_changes(self, engine: Engine, before: Mapping[str, str]) -> None:
        for name, card in self.catalog.cards.items():
            if name != SELF_PROTECTION and engine.modes[name] != before.get(name):
                with self.writing():
                    note_mode(self.workspace, name, engine.modes[name], card.default_mode)
        for card in engine.cards.values():
            if card.path:
                self.consume(card.name, card.path, card.hash, "read")
            if card.trigger:
                self.consume(card.trigger.id, card.trigger.path, card.trigger.hash, "read")
        for name, (path, hash) in self.catalog.invalid.items():
            self.consume(name, path, hash, "invalid")

    def consume(self, identifier: str, path: Path, hash: str | None, status: str) -> None:
        with self._lock, self.writing():
            if (key := (identifier, path, hash, status)) not in self._consumed and self.recording:
                record_consume(self.workspace, run=self.run, identifier=identifier, path=path, hash=hash, status=status)
                self._consumed.add(key)

    def check_tools(self, names: Collection[str]) -> None:
        """Warns of a tool that a card names and the agent lacks: that rule could never fire."""
        for card in self.engine().cards.values():
            for tool in getattr(card.guard, "tools", ()):
                if tool not in names and not fnmatch.filter(names, tool):
                    message = f"{card.path}: the agent has no tool named {tool!r}. {suggest(tool, names)}"
                    self.problems.report(f"tool {card.name} {tool}", message, logging.WARNING)

    def _log(self, fire: Fire) -> None:
        # A host may run a step twice, as after an interrupt.
        if self.cached("fires", fire.id, lambda: fire, size=10_000) is not fire:
            return
        with self.writing():
            log_fire(self.workspace, fire)
        if "error" in fire.terms:
            self.problems.report(f"guard {fire.card}", fire.reason)
        if self._on_fire:
            try:
                self._on_fire(fire)
            except Exception as error:
                self.problems.report("on_fire", f"on_fire raised {type(error).__name__}: {error}")

    def files(self, session: str) -> SessionFiles:
        session = str(session)  # A thread's id may be a number or a UUID.
        return self.cached("files", session, lambda: SessionFiles(self.workspace, session), size=10_000)

    def post(self, session: str, item: dict[str, Any], *, keep_unsaved: bool = False) -> None:
        item = {"id": uuid.uuid4().hex[:16], "time": self.clock.time()} | item
        self.files(session).post(item, keep_unsaved=keep_unsaved)

    def cached(self, cache: str, key: object, make: Callable[[], T], *, size: int) -> T:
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
    def writing(self) -> Iterator[None]:
        """A disk that refuses a record must not stop the guards."""
        try:
            yield
        except (OSError, InputError) as error:
            cause = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
            message = f"cannot write under {self.workspace.state}: {cause}. The guards still apply, unrecorded."
            self.problems.report(f"disk {cause}", message)
