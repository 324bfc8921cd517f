"""The fire record, the same in live logs and in replay, and the log that keeps it."""

from collections.abc import Callable, Iterator
from functools import partial
from types import SimpleNamespace
from typing import TYPE_CHECKING

import msgspec

from agentguard.events import Command, Event, ToolCall, to_iso
from agentguard.privacy import mask
from agentguard.support.files import append_line, digest, read_records
from agentguard.verdicts import Verdict
from agentguard.workspace import Workspace

if TYPE_CHECKING:
    from agentguard.config.cards import Card


class Fire(msgspec.Struct, frozen=True, kw_only=True):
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


def make_fire(card: "Card", mode: str, event: Event, verdict: Verdict) -> Fire:
    message, call, tool = event.id, None, None
    if isinstance(event, ToolCall):
        message, call, tool, author = event.message, event.id, event.name, "assistant"
    else:
        author = "operator" if isinstance(event, Command) else event.author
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
        author=author,
        action=verdict.action,
        reason=reason,
        terms=terms,
    )


def log_fire(workspace: Workspace, fire: Fire) -> None:
    import structlog

    file = SimpleNamespace(msg=partial(append_line, workspace.fire_log_path(fire.card)))
    # Built directly: wrap_logger would inherit the host's level filter, which can drop a fire.
    structlog.BoundLogger(file, [structlog.processors.JSONRenderer()], {}).msg(**msgspec.structs.asdict(fire))


def read_fires(workspace: Workspace, card: str, damaged: Callable[[str], None] = lambda place: None) -> Iterator[Fire]:
    """A card's live fires, oldest first. `damaged` is told the place of anything else in its log."""
    path = workspace.fire_log_path(card)
    for record in read_records(path, damaged):
        try:
            yield msgspec.convert(record, Fire)
        except msgspec.ValidationError as error:
            damaged(f"{path} ({error})")
