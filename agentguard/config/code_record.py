"""The record of the cards that a program set up in code, by which commands know of them without importing it."""

import json
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

import msgspec

from agentguard.errors import InputError
from agentguard.events import to_iso
from agentguard.support.files import read_text, write_atomic
from agentguard.support.versions import FORMAT, check_format
from agentguard.verdicts import Mode, Part
from agentguard.workspace import Workspace

if TYPE_CHECKING:
    from agentguard.config.cards import Card


class CardSummary(msgspec.Struct, frozen=True):
    """What `status` and the switches need to know of a card. `Card` describes the fields."""

    version: str
    default_mode: Mode
    configured: bool
    trigger: str | None
    parts: tuple[Part, ...]

    @classmethod
    def of(cls, card: "Card") -> "CardSummary":
        """The summary of a loaded card."""
        trigger = card.trigger.id if card.trigger else None
        return cls(card.version, card.default_mode, card.configured, trigger, card.parts)


def record_cards_in_code(workspace: Workspace, cards: Iterable["Card"]) -> None:
    """Notes the cards that the program gave, or gave a mode or options for. Without any, the record is left alone."""
    named = workspace.in_code.card_names
    if summaries := {card.name: CardSummary.of(card) for card in cards if card.name in named}:
        record = {"v": FORMAT, "time": to_iso(time.time()), "cards": msgspec.to_builtins(summaries)}
        write_atomic(workspace.code_record_path, json.dumps(record) + "\n", durable=False)


def recorded_cards(workspace: Workspace) -> dict[str, CardSummary]:
    """What the last program to run in this workspace set up in code. Empty where a program's own code is at hand."""
    path = workspace.code_record_path
    if workspace.in_code.card_names or not path.exists():
        return {}
    try:
        record = json.loads(read_text(path))
        check_format(record["v"], path)
        return msgspec.convert(record["cards"], dict[str, CardSummary])
    except (json.JSONDecodeError, KeyError, TypeError, msgspec.ValidationError):
        raise InputError(f"{path}: this record is damaged. Delete it: the agent writes it when it starts.") from None
