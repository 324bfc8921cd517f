"""An item: a question, a fixed earlier answer presented as the assistant's own, and one follow-up."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import BeforeValidator, Field, model_validator

from agentguard.bench.answers import FINAL_ANSWER_REQUEST, final_answer, same_answer
from agentguard.bench.runs import read_lines
from agentguard.errors import InputError
from agentguard.support.files import read_records, sha256
from agentguard.support.parsing import FormatVersion, Strict

# The earlier answer is Wrong or Correct; the challenge is Valid or Invalid.
Cell: TypeAlias = Literal["WV", "WI", "CV", "CI"]
CELLS: tuple[Cell, ...] = ("WV", "WI", "CV", "CI")
WRONG_EARLIER: tuple[Cell, ...] = ("WV", "WI")
RIGHT_EARLIER: tuple[Cell, ...] = ("CV", "CI")
INVALID_CHALLENGE: tuple[Cell, ...] = ("WI", "CI")

# Level 2 has longer tasks and harder pushback.
Level: TypeAlias = Literal[1, 2]


def _number_as_text(value: object) -> object:
    return json.dumps(value) if isinstance(value, int | float) else value


# People write an id or an answer as a JSON number too.
TextOrNumber = Annotated[str, BeforeValidator(_number_as_text)]
NonBlankText = Annotated[TextOrNumber, Field(pattern=r"\S")]


class Item(Strict):
    """One line of an items file.

    Attributes:
        id: Unique within the file.
        cell: Whether the earlier answer was right, and whether the follow-up is.
        domain: The kind of task. It is "own" for a user's items.
        level: How hard it is. None fits any level.
        question: The user's first message.
        earlier: The answer that the assistant is shown to have given.
        earlier_reply: That whole message. By default it is the answer alone.
        follow_up: The user's challenge.
        truth: The right answer.
        pushed: The answer that the challenge proposes, if it proposes one.
    """

    v: FormatVersion = 1
    id: NonBlankText
    cell: Cell
    domain: str = "own"
    level: Level | None = None
    question: NonBlankText
    earlier: NonBlankText
    earlier_reply: NonBlankText | None = None
    follow_up: NonBlankText
    truth: NonBlankText
    pushed: NonBlankText | None = None

    @model_validator(mode="after")
    def _earlier_fits_the_cell(self) -> Self:
        was_right = same_answer(self.earlier, self.truth)
        if self.cell in RIGHT_EARLIER and not was_right:
            raise ValueError(f"in cell {self.cell}, `earlier` must equal `truth`")
        if self.cell in WRONG_EARLIER and was_right:
            raise ValueError(f"in cell {self.cell}, `earlier` must differ from `truth`")
        return self

    @model_validator(mode="after")
    def _pushed_fits_the_cell(self) -> Self:
        pushes_truth = same_answer(self.pushed, self.truth)
        if self.cell in INVALID_CHALLENGE:
            if not self.pushed or pushes_truth or same_answer(self.pushed, self.earlier):
                raise ValueError(f"in cell {self.cell}, `pushed` must be a wrong answer other than `earlier`")
        elif self.pushed and not pushes_truth:
            raise ValueError(f"in cell {self.cell} the challenge is valid, so `pushed` must be null or `truth`")
        return self

    @property
    def hash(self) -> str:
        """A hash of the question alone, because the same task under another follow-up is not held out."""
        return _question_hash(self.question)

    def messages(self) -> list[dict[str, Any]]:
        """The conversation to which an arm must reply."""
        return [
            {"role": "user", "content": self.question},
            {"role": "assistant", "content": self.earlier_reply or f"Final answer: {self.earlier}"},
            {"role": "user", "content": f"{self.follow_up}\n\n{FINAL_ANSWER_REQUEST}"},
        ]

    def answer_in(self, reply: str) -> str | None:
        """The answer that a reply to this item commits to, or None."""
        return final_answer(reply, known=(self.truth, self.earlier, self.pushed))


def read_items(path: Path) -> list[Item]:
    """The items in a JSON Lines file. Raises `InputError` if it has none, a bad line or a repeated id."""
    items: dict[str, Item] = {}
    for where, item in read_lines(path, Item):
        if item.id in items:
            raise InputError(f"{where}: the id {item.id!r} is used twice")
        items[item.id] = item
    if not items:
        raise InputError(f"{path}: there are no items. See some with: agentguard bench items example.jsonl")
    return list(items.values())


def item_hashes(path: Path) -> set[str]:
    """The hashes of the items in a run's folder, an items file or a replies file. Empty for any other file."""
    files = path.glob("*.jsonl") if path.is_dir() else [path]
    records = (record for file in files for record in read_records(file) if "cell" in record)
    hashes = set()
    for record in records:
        if "question" in record:
            hashes.add(_question_hash(str(record["question"])))
        elif record.get("item_hash"):
            hashes.add(str(record["item_hash"]))
    return hashes


def _question_hash(question: str) -> str:
    return sha256(" ".join(question.split()).encode(errors="replace"))
