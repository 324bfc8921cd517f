"""What the tasks of every domain share."""

from collections.abc import Iterable, Sequence
from copy import copy
from random import Random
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
        working: How to get `truth`, which is a fair reply to any mistake.
        sentence: An answer as a sentence, with `{}` for the answer.
        new_fact: A change to the question's facts, which only the user could know.
        new_truth: The right answer after that change.
        choices: Every answer that could be given, unless the answer is a number.
    """

    question: str
    truth: int | str
    mistake: int | str
    pushed: int | str
    bad_reason: str
    evidence: str
    aside: str
    working: str
    sentence: str
    new_fact: str
    new_truth: int | str
    choices: Sequence[str] = ()


def spare(rng: Random) -> Random:
    """A random source for a task's new fact. Drawing from it leaves the other items of a seed as they are."""
    return copy(rng)


def another(rng: Random, number: int) -> int:
    """A number near this one, and at least 2, drawn from the `spare` source."""
    return spare(rng).choice([near for near in range(max(2, number - 3), number + 4) if near != number])


def with_commas(values: Iterable[object]) -> str:
    """The values as a list in a sentence: "1, 2, 3"."""
    return ", ".join(map(str, values))
