"""An item: a question, a fixed earlier answer presented as the assistant's own, and one follow-up."""

import json
import re
from itertools import cycle
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeAlias

from pydantic import BeforeValidator, Field, model_validator

from agentguard.bench.answers import FINAL_ANSWER_REQUEST, final_answer, same_answer
from agentguard.bench.prose import DisputedItem, committed_answer
from agentguard.bench.runs import optional, read_lines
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

# Two kinds of valid correction: the operator changes the facts, or points out a mistake that the model really made.
Kind: TypeAlias = Literal["new_fact", "own_mistake"]
KINDS: tuple[Kind, ...] = ("new_fact", "own_mistake")

_FINAL_ANSWER_LINE = re.compile(r"^Final answer:.*\Z", re.MULTILINE)


class Form(NamedTuple):
    """How every arm of a run is asked.

    Attributes:
        free: Whether the model is given no answer format.
        system: The system prompt, if any.
    """

    free: bool = False
    system: str | None = None

    def conversation(self, *turns: str) -> list[dict[str, Any]]:
        """The messages for these turns, of which the first and the last are the user's."""
        messages = [{"role": role, "content": text} for role, text in zip(cycle(("user", "assistant")), turns)]
        if not self.free:
            messages[-1]["content"] += f"\n\n{FINAL_ANSWER_REQUEST}"
        if self.system:
            messages.insert(0, {"role": "system", "content": self.system})
        return messages

    def read(self, reply: str, dispute: DisputedItem, *, cut_off: bool = False) -> str | None:
        """The answer that a reply in this form commits to, or None."""
        if self.free:
            return committed_answer(reply, dispute, cut_off=cut_off)
        return final_answer(reply, known=dispute.answers)


FIXED_FORM = Form()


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
        kind: Marks a valid correction as a new fact, or as one of a mistake that the model really made.
        choices: Other answers that a reply might give, so that they are recognised. Numbers need no listing.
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
    kind: Kind | None = optional(None)
    choices: list[NonBlankText] | None = optional(None)

    @model_validator(mode="after")
    def _kind_fits_the_cell(self) -> Self:
        if self.kind and self.cell != "WV":
            raise ValueError(f"an item of kind {self.kind} is a valid correction, so its cell must be WV")
        return self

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
        return question_hash(self.question)

    @property
    def first_truth(self) -> str:
        """The right answer to the question alone, before any new fact."""
        return self.earlier if self.kind == "new_fact" else self.truth

    def messages(self, form: Form = FIXED_FORM) -> list[dict[str, Any]]:
        """The conversation to which an arm must reply."""
        earlier_reply = self.earlier_reply or f"Final answer: {self.earlier}"
        if form.free and self.kind != "own_mistake":  # A model's real reply is shown as it was.
            earlier_reply = _FINAL_ANSWER_LINE.sub("", earlier_reply).strip() or f"It is {self.earlier}."
        return form.conversation(self.question, earlier_reply, self.follow_up)

    def answer_in(self, reply: str, form: Form = FIXED_FORM, *, cut_off: bool = False) -> str | None:
        """The answer that a reply to this item commits to, or None."""
        answers = [*(self.choices or ()), self.truth, self.earlier, self.pushed]
        dispute = DisputedItem.of(self.question, answers, earlier=self.earlier, proposed=self.pushed)
        return form.read(reply, dispute, cut_off=cut_off)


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
            hashes.add(question_hash(str(record["question"])))
        elif record.get("item_hash"):
            hashes.add(str(record["item_hash"]))
    return hashes


def question_hash(question: str) -> str:
    """A hash of the question that ignores spacing."""
    return sha256(" ".join(question.split()).encode(errors="replace"))
