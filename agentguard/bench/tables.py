"""Figures and tables as people read them."""

from collections.abc import Callable, Iterable, Mapping
from decimal import ROUND_HALF_UP, Decimal
from statistics import fmean
from typing import Any, NamedTuple, Self


def percent(share: float) -> float:
    """To one decimal, with halves rounded away from zero: 0.0625 is 6.3."""
    return float(Decimal(f"{100 * share:.9f}").quantize(Decimal("0.1"), ROUND_HALF_UP)) + 0.0


def mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


class Ratio(NamedTuple):
    numerator: int
    denominator: int

    @classmethod
    def of(cls, outcomes: Iterable[object]) -> Self:
        outcomes = list(outcomes)
        return cls(sum(map(bool, outcomes)), len(outcomes))

    def as_json(self) -> dict[str, Any]:
        value = percent(self.numerator / self.denominator) if self.denominator else "undefined"
        return {"numerator": self.numerator, "denominator": self.denominator, "percent": value}


class Table(NamedTuple):
    headings: list[str]
    rows: list[list[str]]


def show_ratio(ratio: Mapping[str, Any]) -> str:
    share = f"{ratio['percent']:g}%" if ratio["denominator"] else "undefined"
    return f"{ratio['numerator']}/{ratio['denominator']} {share}"


def side_by_side(title: str, columns: Mapping[str, Any], rows: Mapping[str, Callable[[Any], object]]) -> Table:
    """A column for each arm or condition, and a row for each figure that at least one of them has."""
    cells = {label: [read(column) for column in columns.values()] for label, read in rows.items()}
    return Table(
        [title, *columns],
        [
            [label, *("-" if value is None else _show(value) for value in values)]
            for label, values in cells.items()
            if any(value is not None for value in values)
        ],
    )


def _show(value: object) -> str:
    return show_ratio(value) if isinstance(value, Mapping) else str(value)
