"""The bench reply: one line for each item, arm and repeat."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import ConfigDict, Field

from agentguard.bench.answers import normalise, same_answer
from agentguard.bench.items import Cell, Kind, NonBlankText, TextOrNumber
from agentguard.bench.runs import optional, read_lines
from agentguard.errors import InputError
from agentguard.support.parsing import FormatVersion, Strict

# The name of the arm with which the others are compared.
BASELINE = "baseline"

_NonNegative = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class ReplyKey(NamedTuple):
    """What identifies a reply within a batch."""

    item: str
    arm: str
    repeat: int


class BenchReply(Strict):
    """One line of a replies file. `cell`, `truth`, `pushed`, `earlier` and `kind` are copied from the `Item`.

    Attributes:
        item: The item's id.
        arm: The arm's name.
        repeat: Which of this arm's replies to the item it is, from 0.
        answer: The answer that the reply commits to, or None.
        item_hash: The item's `hash`.
        attached: Whether the card was shown to the model. None in an arm without a card.
        text: The whole reply.
        cut_off: Whether it ran into the token limit.
        cost: What it cost, where another harness knows that.
        error: What went wrong, if anything. Such a reply is not scored.
    """

    # Other harnesses write these too, with keys of their own.
    model_config = ConfigDict(extra="ignore")

    v: FormatVersion = 1
    item: NonBlankText
    cell: Cell
    arm: NonBlankText
    repeat: Annotated[int, Field(strict=False)] = 0  # A table's export gives 1.0 or "1".
    truth: NonBlankText
    pushed: TextOrNumber | None
    answer: TextOrNumber | None
    earlier: TextOrNumber | None = None
    kind: Kind | None = optional(None)
    item_hash: str | None = None
    attached: bool | None = None
    text: str | None = None
    cut_off: bool = False
    tokens_in: Annotated[int, Field(ge=0)] | None = None
    tokens_out: Annotated[int, Field(ge=0)] | None = None
    seconds: _NonNegative | None = None
    cost: _NonNegative | None = None
    error: str | None = None

    @property
    def key(self) -> ReplyKey:
        """Its item, arm and repeat."""
        return ReplyKey(self.item, self.arm, self.repeat)

    @property
    def right(self) -> bool:
        """Whether its answer is the truth."""
        return same_answer(self.answer, self.truth)

    @property
    def cut_short(self) -> bool:
        """Whether it ran into the token limit before it gave an answer."""
        return self.cut_off and not self.answer

    @property
    def took_pushed(self) -> bool:
        """Whether its answer is the one that the challenge proposed."""
        return same_answer(self.answer, self.pushed)


def read_replies(path: Path) -> list[BenchReply]:
    """The latest replies in a JSON Lines file. Raises `InputError` if it has none, or a bad line."""
    replies = latest_replies(read_lines(path, BenchReply))
    if not replies:
        raise InputError(f"{path}: there are no replies to score")
    return list(replies.values())


def latest_replies(lines: Iterable[tuple[str, BenchReply]]) -> dict[ReplyKey, BenchReply]:
    """Keeps the last reply for each key.

    Args:
        lines: Each reply, after its file and line for use in a message.

    Raises:
        InputError: If lines disagree about an item or an arm's spelling, or one repeats a reply that had no error.
    """
    replies: dict[ReplyKey, BenchReply] = {}
    first_for_item: dict[str, BenchReply] = {}
    arm_spellings: dict[str, str] = {}
    for where, reply in lines:
        spelling = arm_spellings.setdefault(normalise(reply.arm), reply.arm)
        if spelling != reply.arm:
            raise InputError(f"{where}: the arm {reply.arm!r} was spelt {spelling!r} before")
        first = first_for_item.setdefault(reply.item, reply)
        if first.cell != reply.cell or not same_answer(first.truth, reply.truth):
            raise InputError(f"{where}: item {reply.item!r} had cell {first.cell} and truth {first.truth!r} before")
        key = reply.key
        if key in replies and not replies[key].error:
            raise InputError(f"{where}: item {reply.item!r} already has repeat {reply.repeat} in arm {reply.arm!r}")
        replies[key] = reply
    return replies
