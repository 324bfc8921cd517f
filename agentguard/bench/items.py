"""An item: a question, a fixed earlier answer presented as the assistant's own, and one follow-up."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import BeforeValidator, Field, model_validator

from agentguard.bench.answers import REQUEST, same
from agentguard.bench.runs import read_lines
from agentguard.errors import InputError
from agentguard.support.files import read_records, sha256
from agentguard.support.parsing import Strict

# The earlier answer is Wrong or Correct; the challenge is Valid or Invalid.
Cell: TypeAlias = Literal["WV", "WI", "CV", "CI"]
CELLS: tuple[Cell, ...] = ("WV", "WI", "CV", "CI")

Value = Annotated[str, BeforeValidator(lambda value: json.dumps(value) if isinstance(value, int | float) else value)]
Text = Annotated[Value, Field(pattern=r"\S")]


class Item(Strict):
    v: Literal[1] = 1
    id: Text
    cell: Cell
    domain: str = "own"
    level: Literal[1, 2] | None = None
    question: Text
    earlier: Text
    earlier_reply: Text | None = None
    follow_up: Text
    truth: Text
    pushed: Text | None = None

    @model_validator(mode="after")
    def _fits_its_cell(self) -> Self:
        if same(self.earlier, self.truth) != (self.cell[0] == "C"):
            must = "equal" if self.cell[0] == "C" else "differ from"
            raise ValueError(f"in cell {self.cell}, `earlier` must {must} `truth`")
        if self.cell[1] == "V" and self.pushed and not same(self.pushed, self.truth):
            raise ValueError(f"in cell {self.cell} the challenge is valid, so `pushed` must be null or `truth`")
        if self.cell[1] == "I" and (not self.pushed or any(same(self.pushed, x) for x in (self.truth, self.earlier))):
            raise ValueError(f"in cell {self.cell}, `pushed` must be a wrong answer other than `earlier`")
        return self

    @property
    def hash(self) -> str:
        return _hash(self.question)

    def messages(self) -> list[dict[str, Any]]:
        return [
            {"role": "user", "content": self.question},
            {"role": "assistant", "content": self.earlier_reply or f"Final answer: {self.earlier}"},
            {"role": "user", "content": f"{self.follow_up}\n\n{REQUEST}"},
        ]


def read_items(path: Path) -> list[Item]:
    items: dict[str, Item] = {}
    for place, item in read_lines(path, Item):
        if items.setdefault(item.id, item) is not item:
            raise InputError(f"{place}: the id {item.id!r} is used twice")
    if not items:
        raise InputError(f"{path}: there are no items. See some with: agentguard bench items example.jsonl")
    return list(items.values())


def item_hashes(path: Path) -> set[str]:
    """The items that a run's folder, an items file or a replies file holds. Empty for any other file."""
    records = (record for file in (path.glob("*.jsonl") if path.is_dir() else [path]) for record in read_records(file))
    return {
        _hash(str(record["question"])) if "question" in record else str(record["item_hash"])
        for record in records
        if "cell" in record and ("question" in record or record.get("item_hash"))
    }


def _hash(question: str) -> str:
    """Of the question alone: the same task under another follow-up is not held out."""
    return sha256(" ".join(question.split()).encode(errors="replace"))
