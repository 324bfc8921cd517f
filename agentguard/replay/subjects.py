"""What a replay is asked to try: a card, perhaps with another trigger."""

import os
from pathlib import Path
from typing import NamedTuple

from agentguard.config.cards import Card
from agentguard.config.catalog import Catalog
from agentguard.config.loader import Loader
from agentguard.errors import InputError, Problems
from agentguard.workspace import SELF_PROTECTION, Workspace
from agentguard.world import World


class Subject(NamedTuple):
    """One card to replay.

    Attributes:
        card: A card's name, or the path of a `.md` file.
        trigger: A trigger to try in place of the card's own, as `NAME@VERSION` or the path of a file.

    Example:
        >>> replay(["sessions/"], [Subject("challenge_card", "challenge@1.1.0")])
    """

    card: str
    trigger: str | None = None

    def absolute(self) -> "Subject":
        """The same subject with its paths made absolute, so that a worker in another folder finds the files."""
        card = os.fspath(self.card)
        if card.endswith(".md"):
            card = os.path.abspath(card)
        trigger = self.trigger and os.fspath(self.trigger)
        if trigger and trigger.endswith((".yaml", ".yml")) and os.path.exists(trigger):
            trigger = os.path.abspath(trigger)
        return Subject(card, trigger)


def load_subject(loader: Loader, subject: Subject) -> Card:
    """The card that a subject names, built with its trigger. Raises `InputError` if either is missing or at fault."""
    if subject == Subject(SELF_PROTECTION):
        return loader.self_protection()
    trigger = loader.trigger(subject.trigger) if subject.trigger else None
    if subject.card.endswith(".md"):
        card = loader.card(Path(subject.card), trigger=trigger)
    else:
        card = loader.named(subject.card, trigger)
    if trigger and not card.trigger:
        raise InputError(f"{card.name} takes no trigger, so {subject.trigger} cannot be tried on it")
    return card


def subjects_in_force(workspace: Workspace) -> list[Subject]:
    """The configured cards that an agent with this workspace runs or gives in code."""
    catalog = Catalog(workspace, World(workspace.root, live=False, ask_models=False), Problems())
    wanted = [name for name in catalog.cards if catalog.modes[name] != "off" or name in workspace.in_code.cards]
    return [Subject(name) for name in wanted if name != SELF_PROTECTION and catalog.cards[name].configured]
