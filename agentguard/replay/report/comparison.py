"""Where two cards or triggers fire alike, and where only one of them does."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from agentguard.fires import Fire
from agentguard.replay.labels.counts import LabelCounts
from agentguard.replay.labels.store import CHOICES, fire_key
from agentguard.replay.report.card import CardReport


@dataclass(frozen=True)
class UnsharedFires:
    """One card's fires where the other card did not fire: the first fire on each such message or call."""

    report: CardReport
    fires: list[Fire]

    @cached_property
    def by_author(self) -> dict[str, int]:
        """How many are on each author's events, the commonest first."""
        return dict(Counter(fire.author for fire in self.fires).most_common())

    @cached_property
    def labels(self) -> LabelCounts:
        """The labels that they have."""
        labels = self.report.labels
        if not labels:  # Spares making a key for every fire.
            return LabelCounts.of([])
        return LabelCounts.of(labels[key] for key in map(fire_key, self.fires) if key in labels)

    def examples(self, size: int) -> list[Fire]:
        """Up to `size` of the fires. Those that are labelled right come first, since they are the ones that matter."""
        right = [fire for fire in self.fires if (label := self.report.label_of(fire)) and CHOICES[label].should_fire]
        picked = self.report.examples(right, size)
        return picked + self.report.examples([fire for fire in self.fires if fire not in picked], size - len(picked))


@dataclass(frozen=True)
class CardComparison:
    """What would change if `after` took the place of `before`. Blocking cards are compared by their stops."""

    before: CardReport
    after: CardReport

    @cached_property
    def gained(self) -> UnsharedFires:
        """Where only `after` fires."""
        return _unshared(self.after, self.before)

    @cached_property
    def lost(self) -> UnsharedFires:
        """Where only `before` fires."""
        return _unshared(self.before, self.after)

    @property
    def kept(self) -> int:
        """The number of messages and calls on which both fire."""
        return len(self.after.compared_fires) - len(self.gained.fires)


def _unshared(report: CardReport, other: CardReport) -> UnsharedFires:
    return UnsharedFires(
        report, [fire for key, fire in report.compared_fires.items() if key not in other.compared_fires]
    )


def are_versions(first: CardReport, second: CardReport) -> bool:
    """Whether one card could take the other's place, so that a comparison means something.

    They share a name or a trigger's name, or one is a draft of the other's kind that was given as a file.
    """
    old, new = first.outcome.card, second.outcome.card
    if old.name == new.name:
        return True
    if old.trigger or new.trigger:
        return bool(old.trigger and new.trigger and old.trigger.name == new.trigger.name)
    return old.kind == new.kind and any(str(report.outcome.subject.card).endswith(".md") for report in (first, second))
