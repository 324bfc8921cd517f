"""Where the work runs: in this process, in a pool of others, or on a Dask cluster."""

import gc
import io
import os
import signal
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO, Any, Generic, Protocol, TypeVar

from agentguard.errors import InputError

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


class Promise(Protocol[T_co]):
    def result(self) -> T_co: ...


@dataclass
class _Done(Generic[T]):
    value: T

    def result(self) -> T:
        return self.value


@dataclass
class Workers:
    submit: Callable[..., Promise[Any]] = lambda function, *args: _Done(function(*args))
    ahead: int = 0  # How many tasks may be under way while the first is awaited.
    local: bool = True

    def in_order(self, promises: Iterable[Promise[T]]) -> Iterator[T]:
        """Results in the order asked, whichever worker finishes first."""
        waiting: deque[Promise[T]] = deque()
        for promise in promises:
            waiting.append(promise)
            if len(waiting) > self.ahead:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def hire(jobs: int, scheduler: str | None) -> Iterator[Workers]:
    if scheduler:
        with _cluster(scheduler) as workers:
            yield workers
    elif jobs > 1:
        with _pool(jobs) as workers:
            yield workers
    else:
        yield Workers()


@contextmanager
def _pool(jobs: int) -> Iterator[Workers]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    # A fork starts at once with the cards loaded, but it is safe only from a single thread.
    method = "fork" if sys.platform == "linux" and threading.active_count() == 1 else "spawn"
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context(method), _prepare_worker)
    try:
        yield Workers(pool.submit, 4 * jobs)
    except BrokenProcessPool:
        raise InputError(
            "a worker process died. Try again with --jobs 1. "
            "A script that calls replay() needs to do so under `if __name__ == '__main__':`."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it without a traceback.
    gc.freeze()  # A collection would touch, and so copy, every page that it shares with its parent.
    gc.set_threshold(20_000)


@contextmanager
def _cluster(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("to use a scheduler, run: pip install 'agentguard[dask]'") from None
    try:
        client: Any = Client(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"{address}: no Dask scheduler answers there ({error})") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError:
            raise InputError(f"{address}: the scheduler has no workers") from None
        yield Workers(partial(client.submit, pure=False), 4 * sum(client.nthreads().values()), local=False)


class Parcel:
    """A task's bulky output. It stays on disk where the worker and the caller share one, and travels otherwise."""

    def __init__(self, folder: str | None) -> None:
        self._folder = folder
        self._file: IO[bytes] | None = None
        self._path: str | None = None
        self._data = b""
        self.size = 0

    def write(self, data: bytes) -> None:
        if self._file is None and self._folder:
            descriptor, self._path = tempfile.mkstemp(dir=self._folder)
            self._file = os.fdopen(descriptor, "wb")
        elif self._file is None:
            self._file = io.BytesIO()
        self.size += self._file.write(data)

    def seal(self) -> "Parcel":
        if self._file is not None:
            self._data = self._file.getvalue() if isinstance(self._file, io.BytesIO) else b""
            self._file.close()
            self._file = None
        return self

    def shelve(self, folder: str) -> None:
        """Moves what travelled out of memory."""
        if data := self._data:
            self._folder, self.size = folder, 0
            self.write(data)
            self.seal()

    @contextmanager
    def unpack(self) -> Iterator[IO[bytes]]:
        with open(self._path, "rb") if self._path else io.BytesIO(self._data) as file:
            yield file
        if self._path:
            os.unlink(self._path)
