"""Lets a step be written once and run with or without an event loop.

A step is a generator. It yields each call into the host, such as its model or a tool, and is sent the result.
`drive` makes those calls directly; `adrive` awaits them, and keeps the guards' own work off the event loop.
"""

import asyncio
import inspect
import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from contextvars import copy_context
from functools import cache, partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

from agentguard.support.forking import after_fork

T = TypeVar("T")


@cache
def _threads() -> ThreadPoolExecutor:
    """The default pool has a handful of threads, and a few waits for speech would stall every other session."""
    return ThreadPoolExecutor(1024, "agentguard")


after_fork(_threads.cache_clear)  # A child has none of the pool's threads, and would wait for them for ever.


class HostCall(NamedTuple):
    """A piece of the host's own code to run.

    Attributes:
        run: Takes no arguments. It may return an awaitable.
        context: Gives a context manager that stays open until the result is there.
        seconds: A time limit, for a call that the step can do without. The step is then sent any exception as the
            result, and a `TimeoutError` once the time is up.
    """

    run: Callable[[], Any]
    context: Callable[[], AbstractContextManager[Any]] = nullcontext
    seconds: float | None = None


Step: TypeAlias = Generator[HostCall, Any, T]


class _Returned(NamedTuple):
    """A step's result. `StopIteration`, which carries it, cannot pass through a future."""

    value: Any


def drive(step: Step[T]) -> T:
    """Runs a step to its end, and returns its result."""
    result: Any = None
    while isinstance(asked := _advance(step, result), HostCall):
        with asked.context():
            result = asked.run() if asked.seconds is None else _within_limit(asked)
    value: T = asked.value
    return value


async def adrive(step: Step[T]) -> T:
    """Runs a step to its end under an event loop, and returns its result."""
    result: Any = None
    while isinstance(asked := await off_loop(_advance, step, result), HostCall):
        with asked.context():
            result = await (_awaited(asked.run()) if asked.seconds is None else _awaited_within_limit(asked))
    value: T = asked.value
    return value


async def off_loop(function: Callable[..., T], *args: Any) -> T:
    """Calls a function on another thread. The guards read files and may wait, so they never run on the event loop."""
    return await asyncio.get_running_loop().run_in_executor(_threads(), partial(copy_context().run, function, *args))


async def _awaited(result: Any) -> Any:
    return await result if inspect.isawaitable(result) else result


def _within_limit(call: HostCall) -> Any:
    try:
        return _in_background(call.run).result(call.seconds)
    except Exception as error:
        return error


async def _awaited_within_limit(call: HostCall) -> Any:
    try:
        async with asyncio.timeout(call.seconds):
            return await _awaited(await asyncio.wrap_future(_in_background(call.run)))
    except Exception as error:
        return error


def _in_background(run: Callable[[], Any]) -> Future[Any]:
    """A blocking call cannot be stopped, only left. On a pool's thread, it would keep the process from exiting."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(run())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=copy_context().run, args=[work], name="agentguard", daemon=True).start()
    return future


def _advance(step: Step[Any], result: Any) -> HostCall | _Returned:
    try:
        return step.send(result)
    except StopIteration as stop:
        return _Returned(stop.value)
