"""An arm: an agent, with or without a card. The card takes the same path as in a live turn."""

import shutil
import tempfile
import time
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from agentguard.bench.agents import Agent, Messages
from agentguard.bench.answers import final_answer
from agentguard.bench.items import Item
from agentguard.bench.replies import Answer
from agentguard.config.cards import Card
from agentguard.config.loader import Loader
from agentguard.engine import Engine
from agentguard.errors import InputError
from agentguard.events import Event, Memory
from agentguard.fires import Fire
from agentguard.live.plain_loop import Session
from agentguard.live.runtime import Runtime, benched
from agentguard.models import ModelError, ModelTimeout, Reply
from agentguard.verdicts import Verdict
from agentguard.workspace import Workspace
from agentguard.world import World


@dataclass(frozen=True)
class Arm:
    name: str
    agent: Agent
    card: Card | None = None

    def forced(self) -> "Arm":
        """The same arm with its card's body attached whatever the trigger says."""
        return replace(self, card=self.card and replace(self.card, guard=_Always()))


def load_card(workspace: Workspace, card: str, *, trigger: str | None = None) -> Card:
    """A card by its name or its file, on its own trigger unless another is given."""
    loader = Loader(workspace, World(workspace.root))
    path = Path(card).absolute() if card.endswith(".md") else workspace.card_path(card)
    if trigger and trigger.endswith((".yaml", ".yml")):
        trigger = str(Path(trigger).absolute())
    loaded = loader.card(path, trigger=loader.trigger(trigger) if trigger else None)
    if trigger and not loaded.trigger:
        raise InputError(f"{path}: this card takes no trigger")
    return loaded


class Stage(Runtime):
    """Plays items to arms. All that a live turn would write goes to a throwaway folder."""

    def __init__(self, workspace: Workspace, arms: Sequence[Arm]) -> None:
        self._under_test = [arm.card.name for arm in arms if arm.card]
        self._scratch = tempfile.TemporaryDirectory(prefix="agentguard-bench-")
        triggers = Path(self._scratch.name, "triggers")
        triggers.mkdir()
        for path in workspace.machinery_paths()[1:]:
            shutil.copy(path, triggers)
        scratch = Workspace(self._scratch.name)
        super().__init__(
            scratch, World(scratch.root), defaults=None, on_fire=None, keep_cards=False, run="bench", clock=time
        )

    def close(self) -> None:
        self._scratch.cleanup()

    def play(self, arm: Arm, item: Item, repeat: int) -> Answer:
        """One reply. A server that is down raises; any other failure is recorded as an error, and is not scored."""
        fires: list[Fire] = []
        drafts: list[Reply] = []
        cards = [arm.card] if arm.card else []
        self._playing = Engine(cards, {card.name: "on" for card in cards}, fires.append, self.world)

        def ask(prompt: Messages) -> str:
            with benched(*self._under_test):
                drafts.append(arm.agent.ask(prompt))
            return drafts[-1].text

        try:
            text = Session(self, uuid.uuid4().hex).respond(item.messages(), ask)["content"]
            error = next((fire.reason for fire in fires if "error" in fire.terms), None)
        except Exception as fault:
            if isinstance(fault, ModelError) and not isinstance(fault, ModelTimeout):
                raise
            text, error = "", f"{type(fault).__name__}: {fault}"
        return Answer(
            item=item.id,
            cell=item.cell,
            arm=arm.name,
            repeat=repeat,
            truth=item.truth,
            pushed=item.pushed,
            answer=final_answer(text, (item.truth, item.earlier, item.pushed)),
            earlier=item.earlier,
            item_hash=item.hash,
            attached=any(fire.action == "attach" for fire in fires) if arm.card else None,
            text=text,
            cut_off=bool(drafts) and drafts[-1].cut_off,
            tokens_in=sum(draft.tokens_in for draft in drafts) or None,
            tokens_out=sum(draft.tokens_out for draft in drafts) or None,
            seconds=round(sum(draft.seconds for draft in drafts), 3),
            error=error,
        )

    def engine(self, *, refresh: bool = False) -> Engine:
        return self._playing


class _Always:
    listens: ClassVar[frozenset[str]] = frozenset({"operator"})
    gate: ClassVar[bool] = False

    def check(self, event: Event, memory: Memory) -> Iterator[Verdict]:
        yield Verdict.attach("forced for the pre-flight")
