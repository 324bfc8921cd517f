"""The model's reply: shown to the cards, and sent back if one of them says so."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from agentguard.engine import Ruling
from agentguard.live.conversation import Conversation
from agentguard.live.notes import tagged
from agentguard.live.steps import HostCall, Step
from agentguard.live.unread import mark_read
from agentguard.messages import Record
from agentguard.privacy import mask

REVISIONS = 2


class Draft(NamedTuple):
    """A response that was sent back, in the host's own form, and what the model is told about it."""

    response: Any
    feedback: str


class CheckedReply(NamedTuple):
    """The response to deliver, in the host's own form. If it never passed, `warning` is to be added to it."""

    response: Any
    warning: str = ""


def checked_reply(
    conversation: Conversation, ask: Callable[[list[Draft]], HostCall], reply_in: Callable[[Any], Record | None]
) -> Step[CheckedReply]:
    """Asks the model until its reply passes, or has been sent back `REVISIONS` times.

    Args:
        conversation: The session.
        ask: Gives the call to the model, with the earlier drafts and their feedback after the prompt.
        reply_in: Finds the assistant's message in a response, if it has one.
    """
    conversation.state.calls = {}
    drafts: list[Draft] = []
    while True:
        response = yield ask(drafts)
        if (reply := reply_in(response)) is None:
            return CheckedReply(response)
        message = conversation.message_event(reply)
        verdicts = conversation.show(message)
        objections = conversation.engine.rulings(verdicts, "revise") if message.final else []
        if not objections or len(drafts) == REVISIONS:
            mark_read(conversation, message.id)
            return CheckedReply(response, _warning(objections))
        drafts.append(Draft(response, _feedback(objections)))


def _feedback(objections: Sequence[Ruling]) -> str:
    notes = (tagged(card.name, f"{verdict.reason}\n{card.body}") for card, verdict in objections)
    return "The operator has not seen that reply. Write it again.\n" + "\n".join(notes)


def _warning(objections: Sequence[Ruling]) -> str:
    return "\n".join(f"[agentguard] {card.name}: {mask(verdict.reason)}" for card, verdict in objections)
