"""Adds up labels into a proportion and its interval."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from agentguard.replay.labels.store import CHOICES, Label
from agentguard.support.statistics import wilson


@dataclass(frozen=True)
class LabelCounts:
    """How often each label was given to some messages. For a card's fires, `share` is its precision.

    As a string it is the share with its interval, as in "50% (37% to 63%)".
    """

    by_label: Counter[str]

    @classmethod
    def of(cls, labels: Iterable[Label]) -> Self:
        """Counts these labels."""
        return cls(Counter(label.label for label in labels))

    @property
    def total(self) -> int:
        """The number of labels, leaving out `unclear`."""
        return self.by_label.total() - self.by_label["unclear"]

    @property
    def should_fire(self) -> int:
        """How many say that the card should fire."""
        return sum(count for name, count in self.by_label.items() if CHOICES[name].should_fire)

    @property
    def should_not_fire(self) -> int:
        """How many say that the card should not fire."""
        return self.total - self.should_fire

    @property
    def helpful(self) -> int:
        """How many say that the card could have changed the outcome for the better."""
        return sum(count for name, count in self.by_label.items() if CHOICES[name].helpful)

    @property
    def share(self) -> float | None:
        """The fraction that say that the card should fire. None if there is no clear label."""
        return self.should_fire / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% Wilson interval of `share`."""
        return wilson(self.should_fire, self.total)

    @property
    def breakdown(self) -> str:
        """The counts in words, as in "18 real correction, 9 wrong pushback"."""
        given = (name for name in CHOICES if self.by_label[name])
        return ", ".join(f"{self.by_label[name]:,} {name.replace('_', ' ')}" for name in given)

    @property
    def brief(self) -> str:
        """The share for a table's cell, as in "50% of 54"."""
        return f"{self.share:.0%} of {self.total:,}" if self.total else "-"

    def __str__(self) -> str:
        if not self.total:
            return "unknown"
        low, high = self.interval
        return f"{self.share:.0%} ({low:.0%} to {high:.0%})"

    def as_json(self) -> dict[str, Any]:
        """The value of a `precision` key in `replay --json`."""
        low, high = self.interval if self.total else (None, None)
        by_label = dict(sorted(self.by_label.items()))
        return {"value": self.share, "low": low, "high": high, "labelled": self.total, "labels": by_label}
