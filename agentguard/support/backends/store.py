"""The backend for more than one machine: any LangGraph store. docs/replicas.md lists the namespaces.

Values hold their JSON as text, because Postgres would reorder its keys and refuses some characters. A store cannot
append, so each line of a log is an item, whose key begins with its time.
"""

import json
import secrets
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from types import SimpleNamespace
from typing import Any

from agentguard.support.backends import DocumentKind, LogKind, SavedDocument, Watch
from agentguard.support.backends.connection import StoreConnection, running_loop
from agentguard.support.files import KeptLine
from agentguard.support.versions import FORMAT

POLL_SECONDS = 1

_ROOT = "agentguard"
# Lies among the switches, so that one query gives both. No card can have this name.
_LAST_CHANGE = "$last_change"
_PAGE = 10_000
_BULK_SECONDS = 120
_CLOCK_SKEW_NS = 60 * 10**9


class StoreBackend:
    """A `Backend` in a store. `Backend` describes the methods.

    Args:
        store: A LangGraph `BaseStore`, or a Postgres URL. Nothing is asked of it yet.

    Raises:
        InputError: If it is neither.
    """

    is_local = False

    def __init__(self, store: object) -> None:
        self._connection = StoreConnection(store)
        self.label = self._connection.label
        self._polled: dict[str, bytes] = {}
        self._polled_at = self._watched_at = float("-inf")
        self._last_key_time = 0

    def where(self, kind: DocumentKind | LogKind, name: str) -> str:
        """The store, the namespace and the key."""
        return f"{self.label} ({_ROOT}.{kind}, {name})"

    def read(self, kind: DocumentKind, name: str) -> bytes | None:
        """Gets the item. A switch comes from a poll of all of them."""
        if kind == "switches":
            return self._poll(POLL_SECONDS).get(name)
        item = self._connection.ask(lambda store: store.get((_ROOT, kind), name, refresh_ttl=False))
        return None if item is None else _data(item)

    def write(self, kind: DocumentKind, name: str, text: str) -> None:
        """Puts the item."""
        self._put((_ROOT, kind), name, {"text": text})
        if kind == "switches":
            self._polled_at = float("-inf")

    def delete(self, kind: DocumentKind, name: str) -> None:
        """Deletes the item."""
        self._connection.ask(lambda store: store.delete((_ROOT, kind), name), writes=True)

    def documents(self, kind: DocumentKind) -> Iterator[SavedDocument]:
        """Searches the kind's namespace."""
        for item in self._search((_ROOT, kind), seconds=_BULK_SECONDS):
            if item.key != _LAST_CHANGE:
                yield SavedDocument(item.key, _data(item), item.updated_at.timestamp())

    def append(self, kind: LogKind, name: str, line: str) -> None:
        """Puts an item under a new key."""
        now = self._last_key_time = max(time.time_ns(), self._last_key_time + 1)
        self._put((_ROOT, kind, name), f"{now:020}-{secrets.token_hex(4)}", {"text": line, "at": f"{now:020}"})

    def lines(self, kind: LogKind, name: str) -> Iterator[KeptLine]:
        """Searches the log's namespace."""
        return map(self._line, self._log_items(kind, name))

    def follow(self, kind: LogKind, name: str) -> Callable[[], Iterator[KeptLine]]:
        """Searches for recent items. It looks a little further back, since the writers' clocks differ."""
        seen: set[str] = set()
        recent: dict[str, Any] | None = None

        def new_lines() -> Iterator[KeptLine]:
            nonlocal seen, recent
            since = time.time_ns() - _CLOCK_SKEW_NS
            items = self._log_items(kind, name, recent)
            new = [item for item in items if item.key not in seen]
            # Digits of one length compare alike as text, which Postgres does, and as numbers, which others do.
            seen, recent = {item.key for item in items}, {"at": {"$gt": f"{since:020}"}}
            return map(self._line, new)

        return new_lines

    def remove_lines(self, kind: LogKind, name: str, unwanted: Callable[[bytes], bool]) -> int:
        """Deletes their items."""
        keys = [item.key for item in self._log_items(kind, name) if unwanted(_data(item))]

        def delete(store: Any) -> None:
            for key in keys:
                store.delete((_ROOT, kind, name), key)

        self._connection.ask(delete, writes=True, seconds=_BULK_SECONDS + len(keys))
        return len(keys)

    def logs(self, kind: LogKind) -> list[str]:
        """Lists the namespaces under the kind's."""
        found = self._connection.ask(
            lambda store: _all_pages(store.list_namespaces, prefix=(_ROOT, kind), max_depth=3), seconds=_BULK_SECONDS
        )
        return sorted({namespace[2] for namespace in found if len(namespace) == 3})

    def inboxes(self) -> dict[str, list[KeptLine]]:
        """Searches all their namespaces at once."""
        found: dict[str, list[KeptLine]] = {}
        for item in sorted(self._search((_ROOT, "inboxes"), seconds=_BULK_SECONDS), key=lambda item: item.key):
            found.setdefault(item.namespace[-1], []).append(self._line(item))
        return found

    def exclusive(self) -> AbstractContextManager[None]:
        """A store has no locks. At worst, a change of mode is logged twice."""
        return nullcontext()

    def watch_switches(self, names: Iterable[str]) -> Watch:
        """Polls at each asking, and leaves the comparing to the caller, who then reads from that poll."""

        def changed() -> bool:
            self._watched_at = time.monotonic()
            self._poll(0)
            return True

        return SimpleNamespace(changed=changed)

    def is_poll_due(self) -> bool:
        """Once a second, but not on an event loop, which must not wait for a query."""
        return time.monotonic() - self._watched_at >= POLL_SECONDS and running_loop() is None

    def stamp(self, kind: DocumentKind | LogKind, name: str) -> object:
        """What the last `announce` of any process wrote. Sessions share it, so it takes no query of their own."""
        return self._poll(POLL_SECONDS).get(_LAST_CHANGE, b"")

    def announce(self) -> None:
        """Writes a new stamp."""
        self.write("switches", _LAST_CHANGE, secrets.token_hex(8))

    def _poll(self, max_age: float) -> dict[str, bytes]:
        """The switches and the stamp. They are asked for unless the last answer is younger than `max_age` seconds."""
        if (now := time.monotonic()) - self._polled_at >= max_age:
            self._polled = {item.key: _data(item) for item in self._search((_ROOT, "switches"))}
            self._polled_at = now
        return self._polled

    def _log_items(self, kind: LogKind, name: str, filter: dict[str, Any] | None = None) -> list[Any]:
        seconds = _BULK_SECONDS if kind == "fires" else None  # The others are read during a turn.
        return sorted(self._search((_ROOT, kind, name), filter, seconds), key=lambda item: item.key)

    def _search(
        self, namespace: tuple[str, ...], filter: dict[str, Any] | None = None, seconds: float | None = None
    ) -> list[Any]:
        found = self._connection.ask(
            lambda store: _all_pages(store.search, namespace, filter=filter, refresh_ttl=False), seconds=seconds
        )
        # A write between two pages repeats an item, and some stores match a prefix of the namespace's last part.
        return list({item.key: item for item in found if item.namespace[: len(namespace)] == namespace}.values())

    def _put(self, namespace: tuple[str, ...], key: str, value: dict[str, str]) -> None:
        # The store's own defaults would send the operator's words to an embedding model, and let a switch expire.
        self._connection.ask(
            lambda store: store.put(namespace, key, {"v": FORMAT, **value}, index=False, ttl=None), writes=True
        )

    def _line(self, item: Any) -> KeptLine:
        return KeptLine(_data(item), f"{self.label} ({'.'.join(item.namespace)}, {item.key})")


def _data(item: Any) -> bytes:
    """An item in another format is given as a record in that format, so that its reader refuses this one alone."""
    if item.value.get("v") != FORMAT:
        return json.dumps({"v": item.value.get("v")}).encode()
    return str(item.value.get("text", "")).encode(errors="backslashreplace")


def _all_pages(fetch: Callable[..., list[Any]], *args: Any, **options: Any) -> list[Any]:
    found: list[Any] = []
    while len(page := fetch(*args, **options, limit=_PAGE, offset=len(found))) == _PAGE:
        found += page
    return found + page
