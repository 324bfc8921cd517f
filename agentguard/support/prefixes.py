"""Lets the start of a long id stand for it."""

from collections.abc import Iterable

from agentguard.errors import InputError

_MOST_LISTED = 5


def complete_id(given: str, known: Iterable[str], noun: str = "session") -> str | None:
    """The known id that is `given`, or else the only one that starts with it. None if none does.

    Raises:
        InputError: If several start with it. `noun` says in the message what they are the ids of.
    """
    matches = sorted({id for id in known if id.startswith(given)})
    if not matches:
        return None
    if matches[0] == given or len(matches) == 1:
        return matches[0]
    listed = ", ".join(matches[:_MOST_LISTED])
    raise InputError(f"{len(matches):,} {noun}s start with {given!r}, such as {listed}. Give more of the id.")
