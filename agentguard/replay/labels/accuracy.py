"""Matches one card's fires with the labels, to tell how often it fires wrongly and how much it misses."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from agentguard.config.cards import Card
from agentguard.fires import Fire
from agentguard.replay import Outcome, Result
from agentguard.replay.labels.counts import LabelCounts
from agentguard.replay.labels.rereading import ReplayedArchives
from agentguard.replay.labels.shown import set_aside_keys
from agentguard.replay.labels.stops import StopGroup, group_stops, is_stop
from agentguard.replay.labels.store import Label, Labels, fire_key, labels_name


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

    A card that stops calls is judged on its stops alone. Any other is judged on all its fires.
    Each figure is worked out when it is first read, and then kept. After adding labels, make a copy with `replace`.

    Attributes:
        result: The whole replay.
        outcome: The card's part of it, with only the fires that were asked for.
        all_fires: The card's fires, before any filter by action or term.
        labels: The card's label file.
        archives: What was replayed.
    """

    result: Result
    outcome: Outcome
    all_fires: list[Fire]
    labels: Labels
    archives: ReplayedArchives

    @property
    def version(self) -> str:
        """NAME@VERSION of the card's trigger, or else of the card. Samples are drawn for a version."""
        return version_name(self.outcome.card)

    @property
    def choices(self) -> tuple[str, ...]:
        """The labels to offer for this card."""
        return self.labels.choices(labels_name(self.outcome.card))

    @property
    def is_filtered(self) -> bool:
        """Whether a filter has left out some of the card's fires."""
        return len(self.outcome.fires) < len(self.all_fires)

    @cached_property
    def fired_on(self) -> dict[str, Fire]:
        """The key of each message or call on which the card fired, with the first fire there."""
        return _first_on_each(self.outcome.fires)

    @cached_property
    def stop_groups(self) -> list[StopGroup]:
        """The card's blocks and holds, by cause and session."""
        return group_stops(self.outcome.fires, self.all_fires)

    @cached_property
    def blocking(self) -> bool:
        """Whether the card is judged on its stops: it made some, or stopping calls is all that it is there for."""
        card = self.outcome.card
        if "call" not in card.listens:
            return False
        if self.stop_groups:
            return True
        if card.trigger or card.revises or (self.is_filtered and self.outcome.fires):
            return False
        return not any(fire.action in ("attach", "revise") for fire in self.all_fires)

    @cached_property
    def judged_kinds(self) -> frozenset[str]:
        """The authors, and "call", on whose events the card can be right or wrong.

        A fire on machinery needs no label. Without a trigger, a card is taken to read tool results only for its
        memory, and likewise replies unless it revises them. A card that listens to nothing else is judged on those.
        """
        card = self.outcome.card
        if self.blocking:
            return frozenset({"call"})
        if card.trigger:
            return frozenset(card.trigger.authors - {"machine"} or card.trigger.authors)
        ignored = {"machine", "tool"} if card.revises else {"machine", "tool", "assistant"}
        return frozenset(card.listens - ignored or card.listens)

    @cached_property
    def judged_fires(self) -> dict[str, Fire]:
        """The fires that precision is about, by key: a blocking card's stops, or else all but those on machinery."""
        if self.blocking:
            return _first_on_each(filter(is_stop, self.outcome.fires))
        if "machine" in self.judged_kinds:
            return self.fired_on
        return {key: fire for key, fire in self.fired_on.items() if fire.author != "machine"}

    @property
    def compared_fires(self) -> dict[str, Fire]:
        """What another version is compared with, by key: a blocking card's stops, or else all its fires."""
        return self.judged_fires if self.blocking else self.fired_on

    @cached_property
    def judgements(self) -> list[Collection[str]]:
        """The keys of `judged_fires`, in groups that need one label each. Only stops have repeats."""
        if self.blocking:
            return [group.stops for group in self.stop_groups]
        return [(key,) for key in self.judged_fires]

    @cached_property
    def hidden(self) -> set[str]:
        """The keys that stay out of samples and examples. What is set aside for one card is hidden from every card."""
        return set_aside_keys(self.archives.workspace).union(self.labels.set_aside).difference(self.labels)

    @cached_property
    def to_sample(self) -> list[str]:
        """A key for each of `judgements` that may be shown: the first that has a label, or else the first."""
        keys = (min(group, key=lambda key: key not in self.labels) for group in self.judgements)
        return [key for key in dict.fromkeys(keys) if key not in self.hidden]

    @cached_property
    def fire_labels(self) -> list[Label]:
        """The labels that `judged_fires` have, without those that only repeat another in their group."""
        return self.labels_of(self.judgements) if self.labels else []

    @property
    def has_unlabelled_fires(self) -> bool:
        """Whether any of `to_sample` has no label yet."""
        return any(key not in self.labels for key in self.to_sample)

    @cached_property
    def precision(self) -> LabelCounts:
        """The counts of `fire_labels`."""
        return LabelCounts.of(self.fire_labels)

    @cached_property
    def other_labels(self) -> LabelCounts:
        """For a blocking card, the labels of its other fires, such as locks taken. They are no part of `precision`."""
        if not self.blocking:
            return LabelCounts.of([])
        others = self.fired_on.keys() - self.judged_fires.keys()
        return LabelCounts.of(label for key, label in self.labels.items() if key in others)

    def labels_of(self, groups: Iterable[Collection[str]]) -> list[Label]:
        """The labels of these groups of keys. One that says the same as an earlier one in its group is left out."""
        counted: dict[str, Label] = {}
        for group in groups:
            labels = [self.labels[key] for key in group if key in self.labels]
            first_of_each = {label.label: label for label in reversed(labels)}
            counted.update((label.key, label) for label in first_of_each.values())
        return list(counted.values())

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
        labels = [self.labels[key] for key in keys if key not in self.judged_fires]
        if self.blocking:
            labels = [label for label in labels if label.call]
        return LabelCounts.of(self.archives.labels_present(labels, self.result))

    @property
    def miss_estimate(self) -> MissEstimate | None:
        """`miss_sample` scaled up to all that was passed over. None if it has no clear label, or with a filter."""
        share, passed_over = self.miss_sample.share, self.passed_over
        if share is None or self.is_filtered:
            return None
        low, high = self.miss_sample.interval
        return MissEstimate(round(share * passed_over), int(low * passed_over), round(high * passed_over))


def _first_on_each(fires: Iterable[Fire]) -> dict[str, Fire]:
    first_fires: dict[str, Fire] = {}
    for fire in fires:
        first_fires.setdefault(fire_key(fire), fire)
    return first_fires
