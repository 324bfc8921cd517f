"""An arm: an agent, with or without a card. The card takes the same path as in a live turn."""

import shutil
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar

from agentguard.bench.agents import Agent, Messages
from agentguard.bench.items import FIXED_FORM, Form, Item
from agentguard.bench.replies import BenchReply
from agentguard.config.cards import Card
from agentguard.config.loader import Loader
from agentguard.engine import Engine
from agentguard.errors import InputError
from agentguard.events import Event, Memory
from agentguard.fires import Fire
from agentguard.live.plain_loop import Session
from agentguard.live.runtime import Runtime, benched
from agentguard.models import ModelError, ModelTimeout, ModelUnfinished, Reply
from agentguard.verdicts import Verdict
from agentguard.workspace import InCode, Workspace
from agentguard.world import World


@dataclass(frozen=True)
class Arm:
    """One side of a comparison: an agent, and the card that it runs with, if any."""

    name: str
    agent: Agent
    card: Card | None = None

    def forced(self) -> "Arm":
        """The same arm with its card's body attached whatever the trigger says."""
        if self.card is None:
            return self
        return replace(self, card=replace(self.card, guard=_AlwaysAttach()))


def load_card(workspace: Workspace, card: str, *, trigger: str | None = None) -> Card:
    """Loads a card for an arm, whatever its mode.

    Args:
        workspace: Where names are looked up.
        card: A card's name, or a path that ends in `.md`.
        trigger: `NAME@VERSION` or a YAML file, to use in place of the card's own trigger.

    Raises:
        InputError: If either cannot be loaded, or the card is of a kind that takes no trigger.
    """
    loader = Loader(workspace, World(workspace.root))
    path = Path(card).absolute() if card.endswith(".md") else workspace.card_path(card)
    if not trigger:
        return loader.card(path)
    if trigger.endswith((".yaml", ".yml")):
        trigger = str(Path(trigger).absolute())
    loaded = loader.card(path, trigger=loader.trigger(trigger))
    if not loaded.trigger:
        raise InputError(f"{path}: this card takes no trigger")
    return loaded


@dataclass
class _TurnResult:
    """What happened in one turn. It has several drafts if the card asked the model too, or sent a reply back."""

    text: str = ""
    error: str | None = None
    drafts: list[Reply] = field(default_factory=list)
    fires: list[Fire] = field(default_factory=list)


class ArmRunner(Runtime):
    """Puts items to arms, each as a live turn with only that arm's card on. Close it when done.

    All that a live turn would write goes to a temporary workspace.

    Args:
        workspace: The user's workspace, whose rules for recognising machine text apply here too.
        arms: Every arm of the run. If an agent has guards of its own, they leave these arms' cards off.
        form: How the arms are asked.
    """

    def __init__(self, workspace: Workspace, arms: Sequence[Arm], form: Form = FIXED_FORM) -> None:
        self._form = form
        self._cards_under_test = [arm.card.name for arm in arms if arm.card]
        self._scratch = tempfile.TemporaryDirectory(prefix="agentguard-bench-")
        triggers = Path(self._scratch.name, "triggers")
        triggers.mkdir()
        for path in workspace.machinery_paths()[1:]:  # The first is the shipped file, which every workspace has.
            shutil.copy(path, triggers)
        scratch = Workspace(self._scratch.name, InCode())  # Never the store of the live agents.
        super().__init__(
            scratch, World(scratch.root), holds_answered=True, on_fire=None, keep_cards=False, run="bench", clock=time
        )

    def close(self) -> None:
        """Removes the temporary workspace."""
        self._scratch.cleanup()

    def engine(self, *, refresh: bool = False) -> Engine:
        """The engine of the arm that is being asked, in place of one for the workspace's cards."""
        return self._arm_engine

    def ask(self, arm: Arm, item: Item, repeat: int) -> BenchReply:
        """Gets one reply. A failure is recorded in its `error`, so that it is not scored.

        Raises:
            ModelError: If the server is down or refuses the request. A timeout or unfinished reply is recorded.
        """
        with redirect_stdout(sys.stderr):
            turn = self._run_turn(arm, item)
        attached = any(fire.action == "attach" for fire in turn.fires)
        cut_off = bool(turn.drafts) and turn.drafts[-1].cut_off
        return BenchReply(
            item=item.id,
            cell=item.cell,
            arm=arm.name,
            repeat=repeat,
            truth=item.truth,
            pushed=item.pushed,
            answer=item.answer_in(turn.text, self._form, cut_off=cut_off),
            earlier=item.earlier,
            kind=item.kind,
            item_hash=item.hash,
            attached=attached if arm.card else None,
            text=turn.text,
            cut_off=cut_off,
            tokens_in=sum(draft.tokens_in for draft in turn.drafts) or None,
            tokens_out=sum(draft.tokens_out for draft in turn.drafts) or None,
            seconds=round(sum(draft.seconds for draft in turn.drafts), 3),
            error=turn.error,
        )

    def _run_turn(self, arm: Arm, item: Item) -> _TurnResult:
        turn = _TurnResult()
        cards = [arm.card] if arm.card else []
        self._arm_engine = Engine(cards, {card.name: "on" for card in cards}, turn.fires.append, self.world)

        def model(prompt: Messages) -> str:
            with benched(*self._cards_under_test):
                draft = arm.agent.ask(prompt)
            turn.drafts.append(draft)
            return draft.text

        try:
            turn.text = Session(self, uuid.uuid4().hex).respond(item.messages(self._form), model)["content"]
        except Exception as error:
            if isinstance(error, ModelError) and not isinstance(error, ModelTimeout | ModelUnfinished):
                raise
            turn.error = f"{type(error).__name__}: {error}"
        else:  # A guard that raised is not an exception here, but a fire.
            turn.error = next((fire.reason for fire in turn.fires if "error" in fire.terms), None)
        return turn


class _AlwaysAttach:
    listens: ClassVar[frozenset[str]] = frozenset({"operator"})
    gate: ClassVar[bool] = False

    def check(self, event: Event, memory: Memory) -> Iterator[Verdict]:
        yield Verdict.attach("forced for the pre-flight")
