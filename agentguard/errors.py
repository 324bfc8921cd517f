"""The errors that users see, and the one channel for faults that must not stop a turn."""

import difflib
import logging
from collections.abc import Callable, Iterable


class InputError(ValueError):
    """Bad input or usage. The message names the file, the line or field, and the cause, and is fit to show a user."""


class Unavailable(Exception):
    """A look-up cannot be made here. If a guard lets it through, replay counts the event as not evaluated."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else all of them."""
    names = sorted(known)
    if near := difflib.get_close_matches(name, names, n=1):
        return f"Did you mean {near[0]!r}?"
    return f"Choose from: {', '.join(names)}." if names else "There are none."


class Problems:
    """Reports a fault once, and again only if it changes or comes back.

    Args:
        tell: Called with each message. By default they go to the `agentguard` logger.
    """

    def __init__(self, tell: Callable[[str], None] | None = None) -> None:
        self._tell = tell
        self._open: dict[str, str] = {}

    def report(self, subject: str, message: str, level: int = logging.ERROR) -> None:
        """Reports the message, unless it is the last that was reported about this subject."""
        if self._open.get(subject) == message:
            return
        self._open[subject] = message
        if self._tell:
            self._tell(message)
        else:
            logging.getLogger("agentguard").log(level, "agentguard: %s", message)

    def clear(self, subject: str) -> None:
        """Notes that the subject's fault is mended, so that it is reported if it comes back."""
        self._open.pop(subject, None)
