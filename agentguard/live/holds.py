"""The operator's answer to a hold, in the shape of LangChain's human-in-the-loop response."""

from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model


class _Decision(BaseModel):
    model_config = ConfigDict(extra="allow")  # Cards may read more, as grounding reads `remember`.


class Approve(_Decision):
    type: Literal["approve"]


class EditedAction(BaseModel):
    name: str
    args: dict[str, Any]


class Edit(_Decision):
    type: Literal["edit"]
    edited_action: EditedAction


class Reject(_Decision):
    type: Literal["reject"]
    message: str | None = None


@cache
def answer_model(held: int) -> type[BaseModel]:
    """Accepts exactly one decision for each held call."""
    decisions = list[Annotated[Approve | Edit | Reject, Field(discriminator="type")]]
    return create_model("HoldAnswer", decisions=(decisions, Field(min_length=held, max_length=held)))
