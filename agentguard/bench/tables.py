"""Figures and tables as people read them. The bench and the reopening pilot share these."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from typing import Any, NamedTuple, Self


def percent(share: float) -> float:
    """A share in percent, to one decimal, with halves rounded away from zero: 0.0625 is 6.3."""
    rounded = Decimal(f"{100 * share:.9f}").quantize(Decimal("0.1"), ROUND_HALF_UP)
    return float(rounded) + 0.0  # Adding zero turns -0.0 into 0.0.


@dataclass(frozen=True)
class Ratio:
    """A count out of a total, which may be zero. As text it reads "3/4 75%"."""

    numerator: int
    denominator: int

    @classmethod
    def of(cls, outcomes: Iterable[bool]) -> Self:
        """How many of the outcomes are true, out of all."""
        outcomes = list(outcomes)
        return cls(sum(outcomes), len(outcomes))

    def as_json(self) -> dict[str, Any]:
        """Both counts and `percent`, which is "undefined" where the total is zero."""
        value = percent(self.numerator / self.denominator) if self.denominator else "undefined"
        return {"numerator": self.numerator, "denominator": self.denominator, "percent": value}

    def __str__(self) -> str:
        if not self.denominator:
            return f"{self.numerator}/0 undefined"
        return f"{self.numerator}/{self.denominator} {percent(self.numerator / self.denominator):g}%"


class FigureTable(NamedTuple):
    """A table that is ready to print."""

    headings: list[str]
    rows: list[list[str]]


def side_by_side(title: str, columns: Mapping[str, Mapping[str, object]]) -> FigureTable:
    """A table with a column for each arm or condition, and a row for each figure that at least one of them has.

    Args:
        title: The heading over the rows' labels.
        columns: Under each column's heading, its figures by label. One that is missing or None shows as a dash.
    """
    labels = dict.fromkeys(label for column in columns.values() for label in column)
    rows = []
    for label in labels:
        values = [column.get(label) for column in columns.values()]
        if any(value is not None for value in values):
            rows.append([label, *("-" if value is None else str(value) for value in values)])
    return FigureTable([title, *columns], rows)
