"""Accuracy figures. Each module here has `figures(data)`, which benchmarks/accuracy.py prints."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal, Self

from agentguard.support.statistics import bootstrap, wilson


@dataclass(frozen=True)
class Figure:
    """One measurement with its 95% interval. Figures that share a name and differ in `column` print side by side."""

    name: str
    value: float
    low: float
    high: float
    unit: Literal["share", "per 1,000", "ms"]
    total: int
    hits: int | None = None
    at_least: float | None = None
    at_most: float | None = None
    note: str = ""
    column: str = ""

    @classmethod
    def share(
        cls,
        name: str,
        hits: int,
        total: int,
        *,
        at_least: float | None = None,
        at_most: float | None = None,
        note: str = "",
        column: str = "",
    ) -> Self:
        """`hits` of `total`, with a Wilson interval. Targets are fractions."""
        value = hits / total if total else 0
        return cls(name, value, *wilson(hits, total), "share", total, hits, at_least, at_most, note, column)

    @classmethod
    def timing(
        cls, name: str, samples: Sequence[float], *, at_most: float | None = None, note: str = "", column: str = ""
    ) -> Self:
        """The mean of `samples`, in milliseconds, with a bootstrap interval."""
        low, high = bootstrap([list(samples)], seed=0)
        return cls(name, fmean(samples), low, high, "ms", len(samples), at_most=at_most, note=note, column=column)

    def per_thousand(self) -> Self:
        """The same share, to be printed as a count in 1,000."""
        return replace(self, unit="per 1,000")

    @property
    def met(self) -> bool | None:
        """None if it has no target. Nothing measured meets no target."""
        if self.at_least is None and self.at_most is None:
            return None
        high_enough = self.at_least is None or self.value >= self.at_least
        return self.total > 0 and high_enough and (self.at_most is None or self.value <= self.at_most)
