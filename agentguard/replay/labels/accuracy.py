"""Matches one card's fires with the labels, to tell how often it fires wrongly and how much it misses."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from agentguard.config.cards import Card
from agentguard.fires import Fire
from agentguard.replay import Outcome, Result
from agentguard.replay.labels.counts import LabelCounts
from agentguard.replay.labels.rereading import ReplayedArchives
from agentguard.replay.labels.store import Label, Labels, fire_key


class MissEstimate(NamedTuple):
    """How many more times a card should have fired, with the ends of the 95% interval."""

    missed: int
    low: int
    high: int


def version_name(card: Card) -> str:
    """NAME@VERSION of what decides a card's fires: its trigger, or else the card itself."""
    if card.trigger:
        return card.trigger.id
    return f"{card.name}@{card.version}"


@dataclass(frozen=True, eq=False)
class CardAccuracy:
    """What the labels say about one card's outcome in a replay.

    Each figure is worked out when it is first read, and then kept. Add any new labels before that.

    Attributes:
        result: The whole replay.
        outcome: The card's part of it.
        labels: The card's label file.
        archives: What was replayed.
    """

    result: Result
    outcome: Outcome
    labels: Labels
    archives: ReplayedArchives

    @property
    def version(self) -> str:
        """NAME@VERSION of the card's trigger, or else of the card. Samples are drawn for a version."""
        return version_name(self.outcome.card)

    @cached_property
    def fired_on(self) -> dict[str, Fire]:
        """The key of each message or call on which the card fired, with the first fire there."""
        first_fires: dict[str, Fire] = {}
        for fire in self.outcome.fires:
            first_fires.setdefault(fire_key(fire), fire)
        return first_fires

    @cached_property
    def judged_kinds(self) -> frozenset[str]:
        """The authors, and "call", on whose events the card can be right or wrong.

        A fire on machinery needs no label. Without a trigger, a card is taken to read tool results only for its
        memory, and likewise replies unless it revises them. A card that listens to nothing else is judged on those.
        """
        card = self.outcome.card
        if card.trigger:
            return frozenset(card.trigger.authors - {"machine"} or card.trigger.authors)
        ignored = {"machine", "tool"} if card.revises else {"machine", "tool", "assistant"}
        return frozenset(card.listens - ignored or card.listens)

    @cached_property
    def judged_fires(self) -> dict[str, Fire]:
        """The part of `fired_on` that samples are drawn from and precision is about: as a rule, all but machinery."""
        if "machine" in self.judged_kinds:
            return self.fired_on
        return {key: fire for key, fire in self.fired_on.items() if fire.author != "machine"}

    @cached_property
    def fire_labels(self) -> list[Label]:
        """The labels that `judged_fires` have."""
        return [label for key, label in self.labels.items() if key in self.judged_fires]

    @property
    def has_unlabelled_fires(self) -> bool:
        """Whether any of `judged_fires` has no label yet."""
        return len(self.fire_labels) < len(self.judged_fires)

    @cached_property
    def precision(self) -> LabelCounts:
        """The counts of `fire_labels`."""
        return LabelCounts.of(self.fire_labels)

    @property
    def passed_over(self) -> int:
        """How many events of `judged_kinds` did not fire."""
        events = {**self.result.messages, "call": self.result.tool_calls}
        return max(sum(events[kind] for kind in self.judged_kinds) - len(self.judged_fires), 0)

    @cached_property
    def miss_sample(self) -> LabelCounts:
        """The labels in this version's sample of what did not fire, and in any such sample that names no version.

        Another version's sample would not be fair, because that version passed over other things.
        """
        samples = self.labels.miss_samples
        keys = samples.get(self.version, set()) | samples.get("", set())
        labels = [self.labels[key] for key in keys if key not in self.fired_on]
        return LabelCounts.of(self.archives.labels_present(labels, self.result))

    @property
    def miss_estimate(self) -> MissEstimate | None:
        """`miss_sample` scaled up to all that was passed over. None if it has no clear label."""
        share, passed_over = self.miss_sample.share, self.passed_over
        if share is None:
            return None
        low, high = self.miss_sample.interval
        return MissEstimate(round(share * passed_over), int(low * passed_over), round(high * passed_over))

    def clear_labels(self) -> list[Label]:
        """Every label but `unclear` whose message or call was in the replay, whether the card fired there or not."""
        clear = [label for label in self.labels.values() if label.should_fire is not None]
        return self.archives.labels_present(clear, self.result)
