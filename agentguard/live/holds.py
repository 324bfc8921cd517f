"""Asks the operator about held calls and applies the answer, in the shapes of LangChain's human-in-the-loop."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any, Literal

from msgspec.structs import replace
from pydantic import BaseModel, ConfigDict, Field, create_model

from agentguard.events import Command, ToolCall
from agentguard.live.calls import count_refusals, decision_on, rewritten
from agentguard.live.conversation import Conversation
from agentguard.messages import author_of, live_record, to_message
from agentguard.verdicts import REJECTED


class _HoldDecision(BaseModel):
    model_config = ConfigDict(extra="allow")  # Cards may read more, as grounding reads `remember`.


class Approve(_HoldDecision):
    """Run the call as it is."""

    type: Literal["approve"]


class EditedAction(BaseModel):
    """The call to run instead."""

    name: str
    args: dict[str, Any]


class Edit(_HoldDecision):
    """Run another call in its place. The guards check that one too."""

    type: Literal["edit"]
    edited_action: EditedAction


class Reject(_HoldDecision):
    """Do not run the call. The model is told the message, and the guards read it as the operator's words."""

    type: Literal["reject"]
    message: str | None = None


@cache
def answer_model(held: int) -> type[BaseModel]:
    """The model of an answer about this many held calls: exactly one decision for each."""
    decisions = list[Annotated[Approve | Edit | Reject, Field(discriminator="type")]]
    return create_model("HoldAnswer", decisions=(decisions, Field(min_length=held, max_length=held)))


def hold_question(conversation: Conversation, held: Sequence[ToolCall]) -> dict[str, Any]:
    """The request that shows the operator each held call, with the reasons."""
    requests, configs = [], []
    for call in held:
        decision = decision_on(conversation, call)
        description = "\n".join(f"{card}: {reason}" for card, reason in decision.holds)
        requests.append({"name": call.name, "args": dict(rewritten(call, decision).args), "description": description})
        configs.append({"action_name": call.name, "allowed_decisions": ["approve", "edit", "reject"]})
    return {"action_requests": requests, "review_configs": configs}


def apply_answer(conversation: Conversation, held: Sequence[ToolCall], answer: BaseModel) -> dict[str, ToolCall]:
    """Applies an answer that `answer_model` has accepted. Returns the calls that the operator edited, by id."""
    edited = {}
    for call, choice in zip(held, answer.model_dump()["decisions"], strict=True):
        _apply_choice(conversation, call, choice)
        if choice["type"] == "edit":
            edited[call.id] = replace(call, name=choice["edited_action"]["name"], args=choice["edited_action"]["args"])
            conversation.engine.remember_call(edited[call.id], conversation.state.memories)
    count_refusals(conversation, [decision_on(conversation, call) for call in held])
    for decision in conversation.state.calls.values():
        decision.stale = True  # Cards and locks may have changed while the operator was away.
    return edited


def _apply_choice(conversation: Conversation, call: ToolCall, choice: dict[str, Any]) -> None:
    """Ends the call's holds, and tells the cards that raised them what the operator chose."""
    decision = decision_on(conversation, call)
    holds, decision.holds = decision.holds, []
    if choice["type"] == "reject":
        decision.refusal = f"{REJECTED}. {choice.get('message') or 'Do not retry it.'}"
        decision.rejected = True
        decision.cause = decision.cause or {"card": holds[0][0], "action": "hold", "reason": holds[0][1], "terms": []}
    else:
        decision.approved = holds
    args = {**choice, "tool": call.name, "args": dict(rewritten(call, decision).args)}
    for card in dict.fromkeys(card for card, _ in holds):
        answer = Command(card=card, name="answer", args=args, id=call.id, session=call.session, time=call.time)
        conversation.show(answer)
    if choice["type"] == "reject" and choice.get("message"):  # The operator typed it, so it can take a lock.
        reason = live_record({"role": "user", "content": choice["message"], "id": f"{call.id}.reason"})
        reason.session, reason.time = call.session, call.time
        message = to_message(reason, *author_of(reason, conversation.runtime.catalog.machinery))
        conversation.show(replace(message, speaker="staff", context=call.context))
