"""The fire record, the same in live logs and in replay, and the log that keeps it."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import msgspec

from agentguard.events import Author, Command, Event, ToolCall, to_iso
from agentguard.privacy import mask
from agentguard.support.files import KeptLine, digest, records_in
from agentguard.verdicts import Verdict
from agentguard.workspace import Workspace, checked_name

if TYPE_CHECKING:
    from agentguard.config.cards import Card


class Fire(msgspec.Struct, frozen=True, kw_only=True):
    """One card's verdict on one event, as it is logged.

    Attributes:
        v: The format's version.
        id: Derived from the card, the event and the verdict, so that a second run gives the same one.
        time: The event's time as ISO text in UTC, or None if it has none.
        card: The card's name.
        card_hash: The SHA-256 of the card's file.
        trigger: The card's trigger as `NAME@VERSION`, if it has one.
        mode: `on` or `shadow`.
        session: The session's id.
        message: The id of the message, or of the message that made the call.
        call: The call's id, or None for a message.
        tool: The call's tool.
        author: Who wrote the message. A call is the assistant's, and a command the operator's.
        action: The verdict's action, or `error` for a card that could not do its job where there was nothing to stop.
        reason: The verdict's reason, with secrets masked.
        terms: The names of the rules behind it.
        context: Those keys of the run's context that the application chose to log, or None.
    """

    v: int = 1
    id: str
    time: str | None
    card: str
    card_hash: str
    trigger: str | None = None
    mode: str
    session: str
    message: str
    call: str | None
    tool: str | None = None
    author: str
    action: str
    reason: str
    terms: tuple[str, ...]
    context: dict[str, Any] | None = None


def make_fire(card: "Card", mode: str, event: Event, verdict: Verdict) -> Fire:
    """The fire for a card's verdict on an event. Labels refer to fires, so what goes into the id must not change."""
    message, call, tool = event.id, None, None
    if isinstance(event, ToolCall):
        message, call, tool = event.message, event.id, event.name
    trigger = card.trigger.id if card.trigger else None
    reason, terms = mask(verdict.reason), tuple(mask(str(term)) for term in verdict.terms)
    return Fire(
        id=digest(card.name, card.hash, trigger, event.session, message, call, verdict.action, reason, terms),
        time=None if event.time is None else to_iso(event.time),
        card=card.name,
        card_hash=card.hash,
        trigger=trigger,
        mode=mode,
        session=event.session,
        message=message,
        call=call,
        tool=tool,
        author=_author(event),
        action=verdict.action,
        reason=reason,
        terms=terms,
        context=_logged_context(event, card.log_context) if card.log_context else None,
    )


def log_fire(workspace: Workspace, fire: Fire) -> None:
    """Appends the fire to its card's log in the workspace."""
    import structlog

    file = SimpleNamespace(msg=partial(workspace.backend.append, "fires", checked_name(fire.card)))
    # Built directly: wrap_logger would inherit the host's level filter, which can drop a fire.
    structlog.BoundLogger(file, [structlog.processors.JSONRenderer()], {}).msg(**msgspec.structs.asdict(fire))


def read_fires(workspace: Workspace, card: str, damaged: Callable[[str], None] = lambda where: None) -> Iterator[Fire]:
    """A card's live fires, oldest first. `damaged` is told where anything else in its log is."""
    return fires_in(workspace.backend.lines("fires", checked_name(card)), damaged)


def fires_in(lines: Iterable[KeptLine], damaged: Callable[[str], None]) -> Iterator[Fire]:
    """The fires on some lines of a log. `damaged` is told where anything else is."""
    for line in lines:
        for record in records_in([line], damaged):
            try:
                yield msgspec.convert(record, Fire)
            except msgspec.ValidationError as error:
                damaged(f"{line.where} ({error})")


def logged_cards(workspace: Workspace) -> list[str]:
    """The name of everything with a fire log, which includes self-protection and cards that have been removed."""
    return [name for name in workspace.backend.logs("fires") if re.fullmatch(r"[A-Za-z0-9][\w-]{0,99}", name, re.ASCII)]


def _logged_context(event: Event, keys: tuple[str, ...]) -> dict[str, Any]:
    """Numbers and booleans stay as they are. Anything else is logged as text, with secrets masked."""
    context = {} if isinstance(event, Command) else event.context
    chosen = {key: context[key] for key in keys if key in context}
    return {key: value if isinstance(value, int | float | None) else mask(str(value)) for key, value in chosen.items()}


def _author(event: Event) -> Author:
    if isinstance(event, ToolCall):
        return "assistant"
    if isinstance(event, Command):
        return "operator"
    return event.author
