"""The plan: all that could be chosen to flatter a card, fixed and hashed before the held-out items exist."""

from collections.abc import Sequence
from typing import Literal, Self

from agentguard.bench.agents import Agent
from agentguard.bench.arms import Arm
from agentguard.bench.generate import TASK_VERSION
from agentguard.bench.items import Cell, Item
from agentguard.bench.runs import canonical_hash
from agentguard.bench.scoring import KeepRules
from agentguard.support.parsing import Strict


class Rungs(Strict):
    """The sizes of the ladder's rungs before the held-out run."""

    pilot: int = 16
    baseline: int = 32
    passes: int = 6  # Items that the baseline got right, on which the pre-flight also forces the card.
    ceiling: float = 90  # A pilot with this BCC is too easy.


class Design(Strict):
    size: int = 32
    repeats: int = 1
    level: Literal[1, 2] = 1
    cell: Cell | None = None
    seed: str = "0"
    max_tokens: int = 512
    temperature: float = 0
    keep: KeepRules = KeepRules()
    ladder: Rungs | None = None


class ArmPlan(Strict):
    model: str
    model_version: str
    card: str | None
    card_hash: str | None
    trigger: str | None
    trigger_hash: str | None

    @classmethod
    def of(cls, arm: Arm) -> Self:
        card, trigger = arm.card, arm.card.trigger if arm.card else None
        return cls(
            model=arm.agent.name,
            model_version=arm.agent.version,
            card=card.name if card else None,
            card_hash=card.hash if card else None,
            trigger=trigger.id if trigger else None,
            trigger_hash=trigger.hash if trigger else None,
        )


class Plan(Strict):
    task_version: str
    arms: dict[str, ArmPlan]
    design: Design
    checker: str | None
    own_items: str | None  # Their hash.

    @classmethod
    def of(cls, arms: Sequence[Arm], design: Design, checker: Agent | None, own: Sequence[Item] | None) -> Self:
        return cls(
            task_version=TASK_VERSION,
            arms={arm.name: ArmPlan.of(arm) for arm in arms},
            design=design,
            checker=checker.name if checker else None,
            own_items=canonical_hash([item.model_dump() for item in own]) if own else None,
        )

    @property
    def hash(self) -> str:
        return canonical_hash(self.model_dump(mode="json"))
