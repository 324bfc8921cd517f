"""A call to the model, as the middleware and the nodes both make it."""

import json
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage

from agentguard.events import leaves
from agentguard.graph import messages as lc
from agentguard.graph import run
from agentguard.graph.toolset import warn_of_provider_calls
from agentguard.live.calls import SENT_BACK, count_refusals
from agentguard.live.conversation import Conversation
from agentguard.live.notes import render_notes
from agentguard.live.recheck import Aside, recheck
from agentguard.live.replies import Draft, checked_reply
from agentguard.live.steps import HostCall, Step
from agentguard.live.turns import end_turn
from agentguard.live.unread import catch_up
from agentguard.messages import Record


@dataclass
class GraphAside(Aside):
    """Asks a graph's model outside the turn.

    Attributes:
        messages: What the model may be shown. An outer middleware may have trimmed or redacted the history.
        model: Calls the model on a whole prompt.
        messages_in: Gives a response's list of messages.
    """

    messages: Sequence[AnyMessage]
    model: Callable[[list[AnyMessage]], Any]
    messages_in: Callable[[Any], list[Any]]

    def __post_init__(self) -> None:
        self.transcript = lc.GraphTranscript(self.messages)
        self._watcher = run.AsideWatcher()

    def ask(self, positions: Sequence[int], notes: dict[int, str]) -> Any:
        """Calls the model on some of the messages."""
        prompt = lc.with_notes([self.messages[position] for position in positions], notes)
        return self.model(lc.with_every_result(prompt))

    def reply_in(self, response: Any) -> Record | None:
        """The model's new message. A node may return the history too, and may add no reply to it."""
        if self._watcher.error:
            raise self._watcher.error
        reply = lc.last_reply(self.messages_in(response))
        return None if reply is None or reply in self.messages else lc.record_of(reply)

    def hidden(self) -> AbstractContextManager[None]:
        """Keeps the call out of the graph's streams and checkpoints."""
        return run.off_the_record(self._watcher)


def prompt_for(conversation: Conversation, messages: Sequence[AnyMessage]) -> list[AnyMessage]:
    """A copy of the messages that carries the hidden cards and the locks."""
    return lc.with_notes(messages, render_notes(conversation, lc.GraphTranscript(messages)))


def call_model(
    conversation: Conversation,
    history: Sequence[AnyMessage],
    model: Callable[[list[AnyMessage]], Any],
    messages_in: Callable[[Any], list[Any]],
    aside: Callable[[], Aside],
) -> Step[Any]:
    """The model's checked response, or an `AIMessage` of ours if the turn must stop.

    Args:
        conversation: The session.
        history: The graph's messages.
        model: Calls the model, with some messages added after its prompt.
        messages_in: Gives a response's own list of messages, which may be changed in place.
        aside: Gives the way to the model for a re-check.
    """
    transcript = lc.GraphTranscript(history)
    catch_up(conversation, transcript)
    _count_late_refusals(conversation, history)
    if conversation.state.stop:
        return AIMessage(conversation.state.stop)
    yield from recheck(conversation, transcript, aside)
    earlier = lc.last_reply(history)

    def reply_at(written: list[Any]) -> int | None:
        """A node may return the history too, and may add no reply to it."""
        reply = lc.last_reply(written)
        if reply is None or (len(written) > 1 and earlier and reply.id == earlier.id and reply == earlier):
            return None
        return next(position for position, message in enumerate(written) if message is reply)

    def ask(drafts: list[Draft]) -> HostCall:
        added: list[AnyMessage] = []
        for draft in drafts:
            written = messages_in(draft.response)
            added += [*lc.with_every_result(written[reply_at(written) :], _sent_back), HumanMessage(draft.feedback)]
        return HostCall(partial(model, added), run.unstreamed if conversation.engine.revises else nullcontext)

    def reply_in(response: Any) -> Record | None:
        written = messages_in(response)
        position = reply_at(written)
        return None if position is None else _as_delivered(written[position:], response)

    response, warning = yield from checked_reply(conversation, ask, reply_in)
    written = messages_in(response)
    if (position := reply_at(written)) is None:
        return response
    reply = written[position] = lc.with_distinct_ids(written[position])
    warn_of_provider_calls(conversation.runtime, reply)
    if warning:
        written[position] = lc.with_note(reply, warning)
    if not reply.tool_calls and run.checkpointer() is None:
        end_turn(conversation, lc.GraphTranscript([*history, written[position]]))
    return response


def _as_delivered(written: Sequence[AnyMessage], response: Any) -> Record:
    """The reply's record. A structured answer comes as a call or as JSON, and its texts are the final reply."""
    record = lc.record_of(written[0])
    if getattr(response, "structured_response", None) is None:
        return record
    answered = lc.latest_results(written)
    answers: list[Any] = [call.args for call in record.tool_calls if call.id in answered]
    if answers:
        answers.insert(0, record.content)
    elif not record.tool_calls:
        with suppress(ValueError):
            answers = [json.loads(record.content)]
    if answers:
        texts = (value for _, value in leaves(answers) if value and isinstance(value, str))
        record.content, record.tool_calls = "\n".join(texts), ()
    return record


def _count_late_refusals(conversation: Conversation, history: Sequence[AnyMessage]) -> None:
    """A call that was refused only as it was about to run left its result, and nothing in our state."""
    late = []
    for call_id, result in lc.latest_results(history).items():
        decision = conversation.state.calls.get(call_id)
        if decision and decision.refusal is None and "agentguard" in result.response_metadata:
            decision.refusal = str(result.text)
            late.append(decision)
    count_refusals(conversation, late)


def _sent_back(call: lc.CallDict) -> Any:
    return lc.error_result(call["id"] or "", call["name"], SENT_BACK)
