"""What one process keeps for a workspace: the engine in force, its logs, and the store of sessions."""

import fnmatch
import logging
import os
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Protocol

from agentguard.config.cards import Card
from agentguard.config.catalog import Catalog
from agentguard.config.code_record import record_cards_in_code
from agentguard.config.switches import Mode, log_noticed_mode
from agentguard.engine import Engine
from agentguard.errors import InputError, Problems, suggest
from agentguard.events import Memory
from agentguard.fires import Fire, log_fire
from agentguard.live.inbox import Inbox
from agentguard.live.snapshots import Snapshots
from agentguard.live.spans import add_to_span
from agentguard.live.state import SessionState, StoredState
from agentguard.live.store import SessionStore
from agentguard.receipts import Receipts, record_consume
from agentguard.support.backends import StoreDown
from agentguard.support.forking import ForkSafeLock
from agentguard.support.recent import RecentlyUsed
from agentguard.workspace import Workspace
from agentguard.world import World, in_the_past

_under_test: ContextVar[tuple[str, ...] | None] = ContextVar("agentguard_under_test", default=None)


@contextmanager
def benched(*cards: str) -> Iterator[None]:
    """Inside, an agent's own guards leave these cards off and write nothing: a bench run is not a live run."""
    token = _under_test.set(cards)
    try:
        yield
    finally:
        _under_test.reset(token)


class Clock(Protocol):
    """The `time` module, or a stand-in for it."""

    def time(self) -> float:
        """The present, in epoch seconds."""

    def sleep(self, seconds: float, /) -> None:
        """Returns once that much time has passed."""


class Runtime:
    """The inside of `Guards`, which the adapters share. Safe on any thread. `Guards` describes the arguments.

    Attributes:
        catalog: The cards and modes in force.
        store: Where sessions are kept outside the host's checkpoint.
        problems: Reports the faults that must not stop a turn.
        holds_answered: Whether somebody who may decide a hold is there to ask. A customer may not.
        logs_fires: Whether fires go to the live log, and receipts to the ledger. A test's do not.
        observers: The adapters' own functions to call with each fire, in the context of the step that gave it.
    """

    def __init__(
        self,
        workspace: Workspace,
        world: World,
        *,
        holds_answered: bool,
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
        self.holds_answered = holds_answered
        self.logs_fires = True
        self.observers: list[Callable[[Fire], None]] = [add_to_span]
        self.catalog = Catalog(workspace, world, self.problems)
        self.store = SessionStore(workspace.backend, self._report_failure)
        self._on_fire = on_fire
        self._lock = ForkSafeLock()
        self._engine: Engine | None = None
        self._consumed: set[tuple[object, ...]] = set()
        self._cards_recorded: object = None
        self._logged: RecentlyUsed[object] = RecentlyUsed(10_000)
        self._unlogged: deque[Fire] = deque(maxlen=10_000)
        self._snapshots: RecentlyUsed[Snapshots] = RecentlyUsed(256)

    @property
    def recording(self) -> bool:
        """False inside `benched`, where nothing may be written."""
        return _under_test.get() is None

    def engine(self, *, refresh: bool = False) -> Engine:
        """The engine for the cards and switches as they were last read. With `refresh`, they are read again first."""
        if (under_test := _under_test.get()) is not None:
            modes: dict[str, Mode] = self.catalog.modes | dict.fromkeys(under_test, "off")
            return Engine(self.catalog.cards.values(), modes, lambda fire: None, self.world)
        if self._engine is not None and not refresh and not self.workspace.backend.is_poll_due():
            return self._engine
        with self._lock:
            self.catalog.refresh()
            if self._engine is None or self._engine.modes is not self.catalog.modes:
                modes_before = self._engine.modes if self._engine else {}
                self._engine = Engine(self.catalog.cards.values(), self.catalog.modes, self._log, self.world)
                self._record_loading(self._engine, modes_before)
            self._write_backlog()
            return self._engine

    def card(self, name: str) -> Card:
        """The card as its file is now, whatever its mode. Raises `InputError` if there is none of that name."""
        self.workspace.check_card(name)
        with self._lock:
            self.catalog.refresh()
        if name not in self.catalog.cards:
            raise InputError(f"the card {name!r} does not load. See why with: agentguard status")
        return self.catalog.cards[name]

    def memory_after(self, inbox: Inbox, card: str, session: str, saved: StoredState | None) -> Memory:
        """What a card will remember once it has had the inbox's items. This changes and logs nothing."""
        state = SessionState.load(session, saved)
        if unread := inbox.unread_by(card, state.bookmark(card)):
            engine = Engine([self.catalog.cards[card]], {card: "on"}, lambda fire: None, self.world)
            with in_the_past():
                for item in unread:
                    engine.check_message(item.event(session), state.memories)
        return state.memories.get(card, {})

    def snapshots(self, session: str) -> Snapshots:
        """The session's recent states in this process."""
        return self._snapshots.get(session, Snapshots)

    def drop(self, session: str) -> None:
        """Forgets what this process holds of a session."""
        self.store.drop(session)
        self._snapshots.drop(session)
        with self._lock:
            for fire in [fire for fire in self._unlogged.copy() if fire.session == session]:
                self._unlogged.remove(fire)

    def consume(self, identifier: str, path: Path, hash: str | None, status: str) -> None:
        """Writes a receipt that this run loaded a file, once for each version of it. See `record_consume`."""
        with self._lock, self.writing():
            if (key := (identifier, path, hash, status)) not in self._consumed and self._keeps_receipts():
                record_consume(self.workspace, run=self.run, identifier=identifier, path=path, hash=hash, status=status)
                self._consumed.add(key)

    def warn_of_missing_tools(self, names: Collection[str]) -> None:
        """Warns of each tool that a card names and that is not among the agent's: that card could never fire on it."""
        for card in self.engine().cards.values():
            for tool in card.tools:
                if tool not in names and not fnmatch.filter(names, tool):
                    message = f"{card.where}: the agent has no tool named {tool!r}. {suggest(tool, names)}"
                    self.problems.report(f"tool {card.name} {tool}", message, logging.WARNING)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Reports a write that fails inside the block, and goes on. A full disk must not stop the guards."""
        try:
            yield
        except (OSError, InputError) as error:
            self._report_failure(error)

    def _report_failure(self, error: OSError | InputError) -> None:
        if isinstance(error, StoreDown):
            error.report(self.problems)
            return
        cause = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
        message = f"cannot write under {self.workspace.state}: {cause}. The guards still apply, unrecorded."
        self.problems.report(f"disk {cause}", message)

    def _keeps_receipts(self) -> bool:
        """A chain needs a lock, which a store lacks. So with one, only a workspace with a ledger gets receipts."""
        if not (self.recording and self.logs_fires):
            return False
        return self.workspace.backend.is_local or os.access(Receipts(self.workspace).folder, os.W_OK)

    def _write_backlog(self) -> None:
        """Writes what is due, or could not be written earlier. The caller holds the lock."""
        self.store.write_unsaved()
        if self._cards_recorded is self.catalog.cards and not self._unlogged:
            return
        with self.writing():
            while self._unlogged:
                log_fire(self.workspace, self._unlogged[0])
                self._unlogged.popleft()
            if self._cards_recorded is not self.catalog.cards:
                # A test must not replace the record of the agent that really runs here.
                if self.logs_fires or self.workspace.backend.read("records", "code") is None:
                    record_cards_in_code(self.workspace, self.catalog.cards.values())
                self._cards_recorded = self.catalog.cards

    def _record_loading(self, engine: Engine, modes_before: Mapping[str, Mode]) -> None:
        """Logs the modes that have changed, and writes a receipt for each file that the new engine was built from."""
        for name, default in self.catalog.default_modes().items():
            if engine.modes[name] != modes_before.get(name):
                with self.writing():
                    log_noticed_mode(self.workspace, name, engine.modes[name], default)
        for card in engine.cards.values():
            if card.path:
                self.consume(card.name, card.path, card.hash, "read")
            if card.trigger:
                self.consume(card.trigger.id, card.trigger.path, card.trigger.hash, "read")
        for name, (path, hash) in self.catalog.invalid.items():
            self.consume(name, path, hash, "invalid")

    def _log(self, fire: Fire) -> None:
        this_time = object()
        if self._logged.get(fire.id, lambda: this_time) is not this_time:  # A host may run a step twice.
            return
        try:
            if self.logs_fires:
                log_fire(self.workspace, fire)
        except (OSError, InputError) as error:
            self._unlogged.append(fire)
            self._report_failure(error)
        if "error" in fire.terms:
            self.problems.report(f"guard {fire.card}", fire.reason)
        for observe in self.observers:
            observe(fire)
        if self._on_fire is None:
            return
        try:
            self._on_fire(fire)
        except Exception as error:
            self.problems.report("on_fire", f"on_fire raised {type(error).__name__}: {error}")
