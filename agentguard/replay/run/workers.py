"""Where the work runs: in this process, in a pool of others, or on a Dask cluster."""

import gc
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, Protocol, TypeVar

from agentguard.errors import InputError

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


class Pending(Protocol[T_co]):
    """A task that has been handed to a worker: a future of the standard library's, or of Dask's."""

    def result(self) -> T_co:
        """Waits for the task, and returns what it returned."""


@dataclass
class _AlreadyRun(Generic[T]):
    value: T

    def result(self) -> T:
        return self.value


def _run_here(function: Callable[..., T], *args: Any) -> Pending[T]:
    return _AlreadyRun(function(*args))


@dataclass
class Workers:
    """Whatever runs tasks. By default, this process.

    Attributes:
        submit: Takes a function and its arguments, and starts it.
        ahead: How many more tasks may be under way while the first is awaited.
        share_disk: Whether the workers can see the caller's temporary folder.
    """

    submit: Callable[..., Pending[Any]] = _run_here
    ahead: int = 0
    share_disk: bool = True

    def in_order(self, tasks: Iterable[Pending[T]]) -> Iterator[T]:
        """The results in the order of the tasks, whichever finishes first. Give a generator that submits each."""
        waiting: deque[Pending[T]] = deque()
        for task in tasks:
            waiting.append(task)
            if len(waiting) > self.ahead:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def count_cores() -> int:
    """How many cores this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def start_workers(processes: int, cluster: str | None) -> AbstractContextManager[Workers]:
    """The workers of the Dask scheduler at the address `cluster`, or else that many processes on this machine."""
    if cluster:
        return _cluster(cluster)
    if processes > 1:
        return _pool(processes)
    return nullcontext(Workers())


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
        yield Workers(partial(client.submit, pure=False), 4 * sum(client.nthreads().values()), share_disk=False)
