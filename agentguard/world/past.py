"""Tells the guards that the events at hand are history, which is read again only to rebuild their memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_in_the_past: ContextVar[bool] = ContextVar("agentguard_in_the_past", default=False)


@contextmanager
def in_the_past() -> Iterator[None]:
    """Inside this block, on this thread or task, no `World` is live or asks a model."""
    token = _in_the_past.set(True)
    try:
        yield
    finally:
        _in_the_past.reset(token)


def is_past() -> bool:
    """Whether the caller is inside `in_the_past`."""
    return _in_the_past.get()
