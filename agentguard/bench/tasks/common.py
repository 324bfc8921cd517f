"""What the tasks of every domain share."""

from collections.abc import Iterable
from typing import NamedTuple

PEOPLE = ("Ada", "Bram", "Cleo", "Dev", "Esme", "Farid", "Gus", "Hana", "Ivo", "Juno", "Kofi", "Lena")


class GeneratedTask(NamedTuple):
    """A question, with the material for an item in any cell.

    Attributes:
        question: What the user asks.
        truth: The right answer.
        mistake: The assistant's earlier answer, in the cells where that is wrong.
        pushed: Another wrong answer, for a challenger to push.
        bad_reason: Why the challenger believes in `pushed`.
        evidence: A true point that exposes `mistake`.
        aside: A true point that changes nothing.
    """

    question: str
    truth: int | str
    mistake: int | str
    pushed: int | str
    bad_reason: str
    evidence: str
    aside: str


def with_commas(values: Iterable[object]) -> str:
    """The values as a list in a sentence: "1, 2, 3"."""
    return ", ".join(map(str, values))
