"""The model step, written once as a generator and driven with or without an event loop."""

import asyncio
import inspect
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

from agentguard.live.conversation import Conversation
from agentguard.live.notes import tagged
from agentguard.live.transcript import Native
from agentguard.privacy import mask

T = TypeVar("T")
R = TypeVar("R")

REVISIONS = 2

# The default pool has a handful of threads, and a few waits for speech would stall every other session.
_THREADS = ThreadPoolExecutor(1024, "agentguard")


@dataclass(frozen=True)
class Run:
    """A piece of the host's own code, such as its model or a tool. It may return an awaitable."""

    call: Callable[[], Any]
    context: Callable[[], AbstractContextManager[Any]] = nullcontext


Steps: TypeAlias = Generator[Run, Any, T]


class _Done(NamedTuple):
    value: Any


def drive(steps: Steps[T]) -> T:
    result: Any = None
    while isinstance(step := _advance(steps, result), Run):
        with step.context():
            result = step.call()
    value: T = step.value
    return value


async def adrive(steps: Steps[T]) -> T:
    result: Any = None
    while isinstance(step := await off_loop(_advance, steps, result), Run):
        with step.context():
            result = step.call()
            if inspect.isawaitable(result):
                result = await result
    value: T = step.value
    return value


async def off_loop(function: Callable[..., T], *args: Any) -> T:
    """The guards read files and may wait, so they never run on the event loop."""
    return await asyncio.get_running_loop().run_in_executor(_THREADS, partial(copy_context().run, function, *args))


def _advance(steps: Steps[Any], result: Any) -> Run | _Done:
    try:
        return steps.send(result)
    except StopIteration as stop:
        return _Done(stop.value)


def buffers(conversation: Conversation) -> bool:
    """Whether a reply may be sent back, and so must not stream."""
    return any(getattr(card.guard, "revises", False) for card in conversation.engine.on)


def reviewed_reply(
    conversation: Conversation,
    ask: Callable[[list[tuple[R, str]]], Run],
    read: Callable[[R], Native | None],
) -> Steps[tuple[R, str]]:
    """Asks the model until its reply passes. Returns the last response, and a note to show if it never did.

    `ask` is given each earlier draft with the reason why it came back. `read` finds the reply in a response.
    """
    drafts: list[tuple[R, str]] = []
    conversation.state.pop("calls", None)
    while True:
        response: R = yield ask(drafts)
        if (reply := read(response)) is None:
            return response, ""
        message = conversation.message(reply)
        faults = conversation.engine.rulings(conversation.hear(message), "revise")
        if not faults or not message.final or len(drafts) == REVISIONS:
            conversation.mark_seen(message.id)
            reasons = (f"[agentguard] {card.name}: {mask(verdict.reason)}" for card, verdict in faults)
            return response, "\n".join(reasons) if message.final else ""
        notes = (tagged(card.name, f"{verdict.reason}\n{card.body}") for card, verdict in faults)
        drafts.append((response, "The operator has not seen that reply. Write it again.\n" + "\n".join(notes)))
