"""The record of the cards that a program set up in code, by which commands know of them without importing it."""

import json
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec

from agentguard.errors import InputError
from agentguard.events import to_iso
from agentguard.support.versions import FORMAT, check_format
from agentguard.verdicts import Mode, Part
from agentguard.workspace import Workspace

if TYPE_CHECKING:
    from agentguard.config.cards import Card


class CardSummary(msgspec.Struct, frozen=True):
    """What `status` and the switches need to know of a card. `Card` describes all fields but `in_code`."""

    version: str
    default_mode: Mode
    configured: bool
    trigger: str | None
    parts: tuple[Part, ...]
    in_code: bool = True

    @classmethod
    def of(cls, card: "Card", *, in_code: bool = True) -> "CardSummary":
        """The summary of a loaded card."""
        trigger = card.trigger.id if card.trigger else None
        return cls(card.version, card.default_mode, card.configured, trigger, card.parts, in_code)


def record_cards_in_code(workspace: Workspace, cards: Iterable["Card"]) -> None:
    """Notes the cards that the program gave, or gave a mode or options for. An unchanged record is left alone.

    In a store it notes every card, since a command on another machine lacks the program's files too.
    """
    in_code = workspace.in_code.card_names
    named = in_code if workspace.backend.is_local else workspace.card_names()
    summaries = {card.name: CardSummary.of(card, in_code=card.name in in_code) for card in cards if card.name in named}
    with suppress(InputError):  # A damaged record is replaced.
        if summaries == _read_record(workspace):
            return
    record = {"v": FORMAT, "time": to_iso(time.time()), "cards": msgspec.to_builtins(summaries)}
    workspace.backend.write("records", "code", json.dumps(record) + "\n")


def recorded_cards(workspace: Workspace) -> dict[str, CardSummary]:
    """What the last program to run in this workspace set up in code. Empty where a program's own code is at hand."""
    return {} if workspace.in_code.card_names else _read_record(workspace)


def _read_record(workspace: Workspace) -> dict[str, CardSummary]:
    if (written := workspace.backend.read("records", "code")) is None:
        return {}
    path = workspace.backend.where("records", "code")
    try:
        record = json.loads(written)
        check_format(record["v"], path)
        return msgspec.convert(record["cards"], dict[str, CardSummary])
    except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError, msgspec.ValidationError):
        raise InputError(f"{path}: this record is damaged. Delete it: the agent writes it when it starts.") from None
