"""Asks a store for things so that its failure can neither hang a turn nor show a password."""

import asyncio
import os
import queue
import re
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import unquote

from agentguard.errors import InputError
from agentguard.support.backends import OnEventLoop, StoreDown

T = TypeVar("T")

ANSWER_SECONDS = 5.0

# Strict about "@": in a password it would make the rest of that pass for the host, which errors then quote.
_POSTGRES_URL = re.compile(r"(postgres(?:ql)?://)(?:[^:@/]*(?::([^@/]*))?@)?([^@?]*)(?:\?([^@]*))?")
_SLOW_SECONDS = 1


def running_loop() -> asyncio.AbstractEventLoop | None:
    """The event loop that is running on this thread, if any."""
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


class StoreConnection:
    """A LangGraph store, or a Postgres URL, which is connected to when it is first needed.

    Attributes:
        label: The store's class, or the URL without its user, password and options.

    Raises:
        InputError: If `store` is neither.
    """

    def __init__(self, store: object) -> None:
        self._passwords: list[str] = []
        self._open: Callable[[], Any] = lambda: store
        if isinstance(store, str):
            self._use_url(store)
        elif all(callable(getattr(store, name, None)) for name in ("get", "put", "search", "list_namespaces")):
            self.label = f"the {type(store).__name__}"
        else:
            raise InputError(f"store: expected a LangGraph store or a Postgres URL, and not {type(store).__name__}")
        self._loop = getattr(store, "_loop", None)  # LangGraph's asynchronous stores send every call to this.
        self._opened: tuple[int, Any] | None = None
        self._outage, self._outages = "", 0
        self._failing: set[bool] = set()  # True for writes, False for reads. A full database still reads.
        self._stalled_in: int | None = None  # The process in which a thread is waiting for the store to come back.

    def ask(self, question: Callable[[Any], T], *, writes: bool = False, seconds: float | None = None) -> T:
        """Calls a function with the store, and returns its result.

        Raises:
            StoreDown: If it fails twice, takes over `seconds`, or was slow to fail and has not answered since.
        """
        if self._loop is not None and self._loop is running_loop():
            raise OnEventLoop(f"{self.label} cannot be asked from its own event loop. Use asyncio.to_thread.")
        if self._stalled_in == os.getpid():
            raise StoreDown(self._outage, self._outages)
        start = time.monotonic()
        answer = self._within(seconds or ANSWER_SECONDS, question)
        if not isinstance(answer, Exception):
            self._failing.discard(writes)
            return answer
        if not self._failing:
            self._outage, self._outages = f"{self.label} is failing: {self._cause(answer)}", self._outages + 1
        self._failing.add(writes)
        if time.monotonic() - start >= min(_SLOW_SECONDS, ANSWER_SECONDS) and self._stalled_in != os.getpid():
            self._stalled_in = os.getpid()
            threading.Thread(target=self._wait_for_recovery, daemon=True).start()
        raise StoreDown(self._outage, self._outages)

    def _wait_for_recovery(self) -> None:
        """Waits in the place of the turns, which meanwhile go by what they last knew."""
        while isinstance(self._within(ANSWER_SECONDS, lambda store: store.get(("agentguard",), "any")), Exception):
            time.sleep(_SLOW_SECONDS)
        self._stalled_in = None

    def _within(self, seconds: float, question: Callable[[Any], T]) -> T | Exception:
        """A store's methods take no time limit, so they run on a thread that can be left behind."""
        answers: queue.SimpleQueue[T | Exception] = queue.SimpleQueue()
        threading.Thread(target=lambda: answers.put(self._attempt(question)), daemon=True).start()
        try:
            return answers.get(timeout=seconds)
        except queue.Empty:
            self._opened = None
            return TimeoutError(f"no answer in {seconds:g} seconds")

    def _attempt(self, question: Callable[[Any], T]) -> T | Exception:
        """The second try has a new connection, as is needed after the server has restarted."""
        for _ in range(2):
            try:
                opened = self._opened
                if opened is None or opened[0] != os.getpid():  # A forked worker must not share its parent's socket.
                    opened = self._opened = os.getpid(), self._open()
                return question(opened[1])
            except Exception as error:
                self._opened, failure = None, error
        return failure

    def _use_url(self, url: str) -> None:
        parts = _POSTGRES_URL.fullmatch(url)
        if parts is None:
            raise InputError(
                "store: expected a URL such as postgresql://USER:PASSWORD@HOST/DATABASE. "
                "In a user's name or a password, write @ as %40 and / as %2F."
            )
        scheme, password, address, options = parts.groups("")
        self.label = scheme + address
        written = [password, *re.findall("password=([^&]+)", options)]
        self._passwords = [form for each in written if each for form in (each, unquote(each))]
        try:
            from agentguard.support.backends.postgres import UrlStore
        except ImportError:
            raise InputError("a Postgres store needs its driver: pip install 'agentguard[postgres]'") from None
        self._open = lambda: UrlStore(url)

    def _cause(self, error: Exception) -> str:
        cause = str(error) or type(error).__name__
        for password in self._passwords:
            cause = cause.replace(password, "[secret]")
        # A store of the user's own may quote a URL whose password we were never given.
        cause = re.sub(r"(?<=://)\S*@|(?<=password=)\S+", "", cause)
        return cause.strip().partition("\n")[0].rstrip(".")
