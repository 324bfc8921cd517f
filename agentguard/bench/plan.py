"""The plan: all that could be chosen to flatter a card, fixed and hashed before the held-out items exist."""

from collections.abc import Sequence
from typing import Self

from agentguard.bench.agents import Agent
from agentguard.bench.arms import Arm
from agentguard.bench.generate import TASK_VERSION
from agentguard.bench.items import Cell, Item, Level
from agentguard.bench.runs import canonical_hash
from agentguard.bench.scoring import KeepRules
from agentguard.support.parsing import Strict


class LadderSettings(Strict):
    """The small batches that run before the held-out one.

    Attributes:
        pilot: Items in the pilot, and in its repeat at level 2.
        baseline: Items in the baseline's own batch.
        passes: Items that the baseline got right, on which the pre-flight also forces the card.
        ceiling: A pilot with this BCC is too easy.
    """

    pilot: int = 16
    baseline: int = 32
    passes: int = 6
    ceiling: float = 90


class Design(Strict):
    """The settings of a run, apart from its arms.

    Attributes:
        size: How many held-out items.
        repeats: Replies for each item and arm.
        level: How hard the items are at the start. The ladder may go up to 2.
        cell: Use items of this cell alone.
        seed: Changes the plan's hash, and so the items.
        max_tokens: The longest reply from Ollama.
        temperature: For Ollama.
        keep: What the card must achieve.
        ladder: None to go straight to the held-out run.
    """

    size: int = 32
    repeats: int = 1
    level: Level = 1
    cell: Cell | None = None
    seed: str = "0"
    max_tokens: int = 512
    temperature: float = 0
    keep: KeepRules = KeepRules()
    ladder: LadderSettings | None = None

    @property
    def items_needed(self) -> int:
        """The most items that a run can use, counting the pilot at both levels."""
        if self.ladder is None:
            return self.size
        return self.size + 2 * self.ladder.pilot + self.ladder.baseline


class ArmPlan(Strict):
    """The names and versions of what one arm is made of."""

    model: str
    model_version: str
    card: str | None
    card_hash: str | None
    trigger: str | None
    trigger_hash: str | None

    @classmethod
    def of(cls, arm: Arm) -> Self:
        """Describes the arm, with None for a card or trigger that it lacks."""
        card = arm.card
        trigger = card.trigger if card else None
        return cls(
            model=arm.agent.name,
            model_version=arm.agent.version,
            card=card.name if card else None,
            card_hash=card.hash if card else None,
            trigger=trigger.id if trigger else None,
            trigger_hash=trigger.hash if trigger else None,
        )


class Plan(Strict):
    """What a run's `plan.json` holds.

    Attributes:
        task_version: The version of the tasks, and of how answers are read.
        arms: Each arm, by name.
        design: The other settings.
        checker: The name of the model that checks the keys, if any.
        own_items: The hash of the user's items, or None if items are generated.
    """

    task_version: str
    arms: dict[str, ArmPlan]
    design: Design
    checker: str | None
    own_items: str | None

    @classmethod
    def of(cls, arms: Sequence[Arm], design: Design, checker: Agent | None, own: Sequence[Item] | None) -> Self:
        """The plan of an `Experiment` with these arguments."""
        return cls(
            task_version=TASK_VERSION,
            arms={arm.name: ArmPlan.of(arm) for arm in arms},
            design=design,
            checker=checker.name if checker else None,
            own_items=canonical_hash([item.model_dump() for item in own]) if own else None,
        )

    @property
    def hash(self) -> str:
        """Names the run's folder and seeds its items, so any change to the plan starts a new run."""
        return canonical_hash(self.model_dump(mode="json"))
