"""What a user's node or tool returns: a message, a dictionary of updates, a `Command`, or a list of them."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import BaseMessage, convert_to_messages
from langgraph.types import Command

from agentguard.messages.shapes import live_role


def messages_in(output: Any) -> list[Any]:
    """The messages in a dictionary or a `Command`, made into a list that can be changed in place."""
    update = output.update if isinstance(output, Command) else output
    if not isinstance(update, dict) or "messages" not in update:
        return []
    given = update["messages"]
    messages = update["messages"] = list(convert_to_messages(given if isinstance(given, list) else [given]))
    return messages


def with_update(output: Any, update: dict[str, Any]) -> Any:
    """A node's output with our update added."""
    if output is None:
        return update
    if isinstance(output, dict):
        return output | update
    if isinstance(output, list):
        return [*output, Command(update=update)]
    return [output, Command(update=update)]


def mark_as_machine_text(output: Any, history: Sequence[BaseMessage]) -> None:
    """Marks each user-role message that a tool adds, so that neither a later turn nor a replay takes it for a person's.

    A handoff passes the whole history on. The messages that are in `history` already stay as they are.
    """
    for part in output if isinstance(output, list) else [output]:
        messages = messages_in(part)
        for position, message in enumerate(messages):
            if live_role(vars(message)) == "user" and all(message.id != earlier.id for earlier in history):
                marked = {**message.additional_kwargs, "source": "machine"}
                messages[position] = message.model_copy(update={"additional_kwargs": marked})
