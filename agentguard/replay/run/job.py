"""What to replay, in a form that can be sent to a worker, and the cards that the worker loads from it."""

from dataclasses import dataclass
from typing import NamedTuple

from agentguard.config.cards import Card
from agentguard.config.loader import Loader
from agentguard.config.machinery import Machinery
from agentguard.errors import InputError
from agentguard.replay.period import Period
from agentguard.replay.subjects import Subject, load_subject
from agentguard.semantic.cache import VectorCache
from agentguard.support.recent import RecentlyUsed
from agentguard.workspace import Workspace
from agentguard.world import World


@dataclass(frozen=True)
class Job:
    """One replay's settings.

    Attributes:
        id: Random, so that a worker loads the cards once for each replay and no more.
        workspace: Where the cards are.
        subjects: The cards to run.
        period: The messages to report on. Earlier ones still build the guards' memory.
        ask_models: Whether a trigger's second stage may call its model.
        look_for: Pairs of session and message id whose presence is to be reported.
        keep_all: Whether to set aside every message, whatever the cards need, in order to give sessions back.
        only_sessions: If given, the only sessions whose messages are set aside.
        scratch: A folder that the workers share with the caller, if they do.
        hashes: The hashes of the files that the caller loaded, which every worker must find too.
        has_contexts: Whether any message has turned out to give a context.
    """

    id: str
    workspace: Workspace
    subjects: tuple[Subject, ...] = ()
    period: Period = Period()  # noqa: RUF009
    ask_models: bool = False
    look_for: frozenset[tuple[str, str]] = frozenset()
    keep_all: bool = False
    only_sessions: frozenset[str] | None = None
    scratch: str | None = None
    hashes: tuple[str, ...] = ()
    has_contexts: bool = False


class CardGroups(NamedTuple):
    """The cards of one pass. The cards in a group share an engine, and are keyed by their subjects' positions."""

    groups: list[dict[int, Card]]

    @property
    def cards(self) -> list[Card]:
        """The cards of all the groups."""
        return [card for group in self.groups for card in group.values()]

    @property
    def listens(self) -> frozenset[str]:
        """The authors, and "call", that any of them listens to."""
        return frozenset(kind for card in self.cards for kind in card.listens)


class LoadedJob(NamedTuple):
    """A job's files, loaded.

    Attributes:
        cards: One for each subject.
        without_memory: The cards that can be shown messages in any order.
        with_memory: The cards that must be shown each session in order, and any that share an engine with one.
        machinery: The rules that say who wrote user-role text.
        world: The look-ups that the cards were built with. It is not live.
    """

    cards: list[Card]
    without_memory: CardGroups
    with_memory: CardGroups
    machinery: Machinery
    world: World

    @property
    def hashes(self) -> tuple[str, ...]:
        """Changes when any file that decides a fire does."""
        triggers = [card.trigger.hash for card in self.cards if card.trigger]
        return self.machinery.hash, *(card.hash for card in self.cards), *triggers


_loaded: RecentlyUsed[LoadedJob] = RecentlyUsed(2)


def load_job(job: Job) -> LoadedJob:
    """The job's cards and rules. Raises `InputError` if they are at fault, or are not those that the caller loaded."""
    loaded = _loaded.get(job.id, lambda: _load(job.workspace, job.subjects, job.ask_models))
    if job.hashes and job.hashes != loaded.hashes:
        raise InputError(f"a worker found other cards or triggers in {job.workspace.root}. All must see the same.")
    return loaded


def _load(workspace: Workspace, subjects: tuple[Subject, ...], ask_models: bool) -> LoadedJob:
    world = World(workspace.root, live=False, ask_models=ask_models)
    loader = Loader(workspace, world)
    cards = [load_subject(loader, subject) for subject in subjects]
    for card in cards:
        if card.trigger and card.trigger.meaning:
            card.trigger.meaning.cache = VectorCache(workspace.root)
    without_memory, with_memory = CardGroups([]), CardGroups([])
    for group in _grouped(subjects, cards):
        remembers = any(card.remembers for card in group.values())
        (with_memory if remembers else without_memory).groups.append(group)
    return LoadedJob(cards, without_memory, with_memory, loader.machinery(), world)


def _grouped(subjects: tuple[Subject, ...], cards: list[Card]) -> list[dict[int, Card]]:
    """The workspace's gates go together, so that each checks what another rewrote, as it does live.

    Any other subject runs alone: it may be a second version of a card, which one engine could not tell from the first.
    """
    gates: dict[int, Card] = {}
    alone: list[dict[int, Card]] = []
    for position, (subject, card) in enumerate(zip(subjects, cards, strict=True)):
        if "call" in card.listens and subject == Subject(card.name) and subject not in subjects[:position]:
            gates[position] = card
        else:
            alone.append({position: card})
    return [gates, *alone] if gates else alone
