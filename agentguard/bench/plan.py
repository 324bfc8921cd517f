"""The plan: all that could be chosen to flatter a card, fixed and hashed before the held-out items exist."""

import math
from collections.abc import Sequence
from typing import Self

from pydantic import Field, model_validator

from agentguard.bench.agents import Agent
from agentguard.bench.arms import Arm
from agentguard.bench.generate import REALISTIC_VERSION, TASK_VERSION
from agentguard.bench.items import Cell, Form, Item, Level
from agentguard.bench.prose import READER_VERSION
from agentguard.bench.runs import canonical_hash, optional
from agentguard.bench.scoring import DEFAULT_KEEP, KeepRules
from agentguard.support.parsing import Strict

# Some versions of Ollama penalise repeated tokens unasked, which spoils sums: they must repeat their digits.
_NO_PENALTY = 1.0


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


class RealisticSettings(Strict):
    """The items in which the operator brings a new fact, or corrects a mistake that the model really made.

    Attributes:
        share: Their share of each batch. Half of them are of each kind.
        tries: How many questions the baseline may be asked for each mistake that is wanted.
        version: The version of their wording.
    """

    share: float = Field(gt=0, le=1)
    tries: int = 4
    version: str = REALISTIC_VERSION

    def counts(self, size: int) -> tuple[int, int]:
        """How many of a batch's items are realistic, and how many of those should be own mistakes."""
        realistic = math.ceil(round(size * self.share, 9))
        return realistic, realistic // 2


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
        free_form: Give the model no answer format.
        system: The system prompt of every arm.
        realistic: None for no new facts or own mistakes.
    """

    size: int = 32
    repeats: int = 1
    level: Level = 1
    cell: Cell | None = None
    seed: str = "0"
    max_tokens: int = 512
    temperature: float = 0
    keep: KeepRules = DEFAULT_KEEP
    ladder: LadderSettings | None = None
    free_form: bool = optional(False)
    system: str | None = optional(None)
    realistic: RealisticSettings | None = optional(None)

    @model_validator(mode="after")
    def _realistic_fits_the_cell(self) -> Self:
        if self.realistic and self.cell not in (None, "WV"):
            raise ValueError(f"--realistic items are in cell WV, so they do not go with --cell {self.cell}")
        return self

    @property
    def form(self) -> Form:
        """How the arms are asked."""
        return Form(self.free_form, self.system)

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
        reader_version: The version of the script that reads free-form replies, if the run has those.
        repeat_penalty: What Ollama is sent, if an arm uses it. None leaves it to the server.
    """

    task_version: str
    arms: dict[str, ArmPlan]
    design: Design
    checker: str | None
    own_items: str | None
    reader_version: str | None = optional(None)
    repeat_penalty: float | None = optional(None)

    @classmethod
    def of(cls, arms: Sequence[Arm], design: Design, checker: Agent | None, own: Sequence[Item] | None) -> Self:
        """The plan of an `Experiment` with these arguments."""
        return cls(
            task_version=TASK_VERSION,
            arms={arm.name: ArmPlan.of(arm) for arm in arms},
            design=design,
            checker=checker.name if checker else None,
            own_items=canonical_hash([item.model_dump() for item in own]) if own else None,
            reader_version=READER_VERSION if design.free_form else None,
            repeat_penalty=_NO_PENALTY if any(arm.agent.provider == "ollama" for arm in arms) else None,
        )

    @property
    def hash(self) -> str:
        """Names the run's folder, so any change to the plan starts a new run."""
        return canonical_hash(self.model_dump(mode="json"))

    def in_older_form(self) -> Self:
        """The plan that the same command gave before `max_missed_valid_rise` and `repeat_penalty` existed.

        Its hash seeds the items, so a command gives the items that it always gave. A limit other than the default
        stays in the plan, so choosing one gives other items.
        """
        if self.design.keep.max_missed_valid_rise != DEFAULT_KEEP.max_missed_valid_rise:
            return self
        keep = self.design.keep.model_copy(update={"max_missed_valid_rise": None})
        design = self.design.model_copy(update={"keep": keep})
        return self.model_copy(update={"design": design, "repeat_penalty": None})
