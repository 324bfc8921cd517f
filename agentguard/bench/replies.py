"""The bench reply: one line for each item, arm and repeat."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from agentguard.bench.answers import normal, same
from agentguard.bench.items import Cell, Text, Value
from agentguard.bench.runs import read_lines
from agentguard.errors import InputError
from agentguard.support.parsing import Strict

BASELINE = "baseline"

Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Answer(Strict):
    # Other harnesses write these too, with keys of their own.
    model_config = ConfigDict(extra="ignore")

    v: Literal[1] = 1
    item: Text
    cell: Cell
    arm: Text
    repeat: Annotated[int, Field(strict=False)] = 0  # A table's export gives 1.0 or "1".
    truth: Text
    pushed: Value | None
    answer: Value | None
    earlier: Value | None = None
    item_hash: str | None = None
    attached: bool | None = None
    text: str | None = None
    cut_off: bool = False
    tokens_in: Annotated[int, Field(ge=0)] | None = None
    tokens_out: Annotated[int, Field(ge=0)] | None = None
    seconds: Amount | None = None
    cost: Amount | None = None
    error: str | None = None

    @property
    def key(self) -> tuple[str, str, int]:
        return self.item, self.arm, self.repeat

    @property
    def right(self) -> bool:
        return same(self.answer, self.truth)


def read_answers(path: Path) -> list[Answer]:
    answers = latest(read_lines(path, Answer))
    if not answers:
        raise InputError(f"{path}: there are no replies to score")
    return answers


def latest(lines: Iterable[tuple[str, Answer]]) -> list[Answer]:
    """One answer for each key. Only an error may be followed by another try."""
    answers: dict[tuple[str, str, int], Answer] = {}
    items: dict[str, Answer] = {}
    arms: dict[str, str] = {}
    for place, answer in lines:
        if (spelling := arms.setdefault(normal(answer.arm), answer.arm)) != answer.arm:
            raise InputError(f"{place}: the arm {answer.arm!r} was spelt {spelling!r} before")
        first = items.setdefault(answer.item, answer)
        if first.cell != answer.cell or not same(first.truth, answer.truth):
            raise InputError(f"{place}: item {answer.item!r} had cell {first.cell} and truth {first.truth!r} before")
        if answer.key in answers and not answers[answer.key].error:
            raise InputError(f"{place}: item {answer.item!r} already has repeat {answer.repeat} in arm {answer.arm!r}")
        answers[answer.key] = answer
    return list(answers.values())
