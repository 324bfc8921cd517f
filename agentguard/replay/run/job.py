"""What to replay, in a form that any worker can rebuild."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from agentguard.config.cards import Card
from agentguard.config.loader import Loader
from agentguard.config.machinery import Machinery
from agentguard.errors import InputError
from agentguard.events import Message
from agentguard.support import limits
from agentguard.workspace import SELF_PROTECTION, Workspace
from agentguard.world import World


class Subject(NamedTuple):
    """A card, by name or as a .md file, and perhaps a trigger (NAME@VERSION or a file) in place of its own."""

    card: str
    trigger: str | None = None

    def absolute(self) -> "Subject":
        card, trigger = os.fspath(self.card), self.trigger and os.fspath(self.trigger)
        if trigger and trigger.endswith((".yaml", ".yml")) and os.path.exists(trigger):
            trigger = os.path.abspath(trigger)
        return Subject(os.path.abspath(card) if card.endswith(".md") else card, trigger)


@dataclass(frozen=True)
class Job:
    run: str  # Workers load the cards once for each run.
    workspace: str
    subjects: tuple[Subject, ...] = ()
    since: float | None = None
    until: float | None = None
    ask_models: bool = False
    look_for: frozenset[tuple[str, str]] = frozenset()
    collect: bool = False  # Keep every message, to give sessions back,
    only: frozenset[str] | None = None  # or just those of these sessions.
    scratch: str | None = None  # A folder that workers share with the caller.
    hashes: tuple[str, ...] = ()  # Of the files that the caller loaded.

    def covers(self, time: float | None) -> bool:
        if time is None:
            return self.since is None and self.until is None
        return (self.since is None or time >= self.since) and (self.until is None or time < self.until)


class Setup(NamedTuple):
    cards: list[Card]  # One for each subject.
    lanes: list[list[int]]  # The subjects that share an engine.
    machinery: Machinery
    world: World

    @property
    def hashes(self) -> tuple[str, ...]:
        return self.machinery.hash, *(card.hash + (card.trigger.hash if card.trigger else "") for card in self.cards)

    def select(self, *, remembering: bool) -> list[list[int]]:
        """The lanes that must see each session in order, or those that need not."""
        return [lane for lane in self.lanes if any(self.cards[each].remembers for each in lane) == remembering]

    def listens(self, lanes: list[list[int]]) -> frozenset[str]:
        return frozenset(kind for lane in lanes for each in lane for kind in self.cards[each].listens)

    def sieve(self, lanes: list[list[int]]) -> Callable[[Message], bool] | None:
        """If these are all plain advice cards: a quick test that every message on which one could fire passes."""
        cards = [self.cards[each] for lane in lanes for each in lane]
        triggers = [card.trigger for card in cards if card.kind == "advice" and card.trigger]
        if not cards or len(triggers) < len(cards) or any(t.confirm or "assistant" in t.authors for t in triggers):
            return None

        def may_fire(message: Message) -> bool:
            for trigger in triggers:
                if trigger.match(message):
                    return True
            return len(message.text) > limits.MESSAGE_CHARS  # The engine reports it.

        return may_fire


def set_up(job: Job) -> Setup:
    setup = _load(job.run, job.workspace, job.subjects, job.ask_models)
    if job.hashes and job.hashes != setup.hashes:
        raise InputError(f"a worker found other cards or triggers in {job.workspace}. All must see the same files.")
    return setup


@lru_cache(maxsize=2)
def _load(run: str, root: str, subjects: tuple[Subject, ...], ask_models: bool) -> Setup:
    workspace = Workspace(root)
    world = World(workspace.root, live=False, ask_models=ask_models)
    loader = Loader(workspace, world)
    cards = [_card(loader, subject) for subject in subjects]
    # As in a live run, the gates judge what another of them rewrote. Nothing else passes between cards.
    together = [
        index
        for index, subject in enumerate(subjects)
        if subject == (cards[index].name, None) and subject not in subjects[:index] and "call" in cards[index].listens
    ]
    lanes = [together] * bool(together) + [[index] for index in range(len(cards)) if index not in together]
    return Setup(cards, lanes, loader.machinery(), world)


def _card(loader: Loader, subject: Subject) -> Card:
    if subject == (SELF_PROTECTION, None):
        from agentguard.guards.self_protection import SelfProtection

        return Card(SELF_PROTECTION, SelfProtection(loader.world), default_mode="on")
    path = Path(subject.card) if subject.card.endswith(".md") else loader.workspace.card_path(subject.card)
    card = loader.card(path, trigger=loader.trigger(subject.trigger) if subject.trigger else None)
    if subject.trigger and not card.trigger:
        raise InputError(f"{card.name} takes no trigger, so {subject.trigger} cannot be tried on it")
    return card
