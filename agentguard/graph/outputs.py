"""What a user's node or tool takes and returns: a state, a dictionary of updates, a `Command`, or a list of them."""

import copy
import dataclasses
import uuid
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from langchain_core.messages import BaseMessage, convert_to_messages
from langgraph.types import Command, Overwrite, Send

from agentguard.messages.shapes import live_role


def value_in(state: Any, key: str) -> Any:
    """The value of a key of a dictionary, a dataclass or a Pydantic model. None if it has none."""
    return state.get(key) if isinstance(state, Mapping) else getattr(state, key, None)


def with_values(state: Any, values: Mapping[str, Any]) -> Any:
    """A shallow copy of a dictionary, a dataclass or a Pydantic model, with these values."""
    changed = copy.copy(state)
    for key, value in values.items():
        _set(changed, key, value)
    return changed


def messages_in(output: Any, key: str = "messages") -> list[Any]:
    """The messages in an output, made into a list that can be changed in place. Of several lists, the last."""
    lists = list(message_lists(output, key))
    return lists[-1] if lists else []


def all_messages_in(output: Any, key: str = "messages") -> list[Any]:
    """Every message in an output, which may itself be a message."""
    messages = []
    for part in _parts(output):
        if isinstance(part, BaseMessage):
            messages.append(part)
        elif isinstance(part, Command):
            messages += messages_in(part, key)
    return messages


def message_lists(output: Any, key: str) -> Iterator[list[Any]]:
    """Each list of messages in an output, so that it can be changed in place."""
    for part in _parts(output):
        holder, name = part.update if isinstance(part, Command) else part, key
        if isinstance(value_in(holder, name), Overwrite):
            holder, name = value_in(holder, name), "value"
        if (given := value_in(holder, name)) is None:
            continue
        is_several = isinstance(given, list) or (isinstance(given, tuple) and not isinstance(next(iter(given), 0), str))
        messages = list(convert_to_messages(given if is_several else [given]))
        _set(holder, name, messages)
        yield messages


def with_update(output: Any, update: dict[str, Any]) -> Any:
    """A node's or a tool's output with our update added. Some middleware takes no list, so one is a last resort."""
    if not update or is_for_parent(output):
        return output
    if output is None:
        return update
    if isinstance(output, dict):
        return output | update
    if isinstance(output, BaseMessage):
        return Command(update={"messages": [output], **update})
    if isinstance(output, Command) and isinstance(own := output.update or {}, dict):
        return dataclasses.replace(output, update=own | update)
    return [*_parts(output), Command(update=update)]


def is_for_parent(output: Any) -> bool:
    """Whether it is a handoff, which ends this graph's run and updates the state of the graph around it."""
    return isinstance(output, Command) and output.graph == Command.PARENT


def mark_as_machine_text(output: Any, history: Sequence[BaseMessage], key: str = "messages") -> bool:
    """Marks each user-role message that a tool adds, so that neither a later turn nor a replay takes it for a person's.

    A handoff passes the whole history on. The messages that are in `history` already stay as they are.

    Returns:
        Whether it hands messages to other nodes with `Send`.
    """
    if isinstance(output, BaseMessage):
        return False
    sent = [messages for send in _sends(output) for messages in message_lists([send.arg], key)]
    for messages in [*message_lists(output, key), *sent]:
        for position, message in enumerate(messages):
            if _is_users(message) and not any(_is_same(message, earlier) for earlier in history):
                marked = {**message.additional_kwargs, "source": "machine"}
                id = message.id or str(uuid.uuid4())
                messages[position] = message.model_copy(update={"additional_kwargs": marked, "id": id})
    return bool(sent)


def _is_users(message: BaseMessage) -> bool:
    return live_role(vars(message)) == "user"


def _is_same(message: BaseMessage, earlier: BaseMessage) -> bool:
    return message.id == earlier.id and message.content == earlier.content


def _sends(output: Any) -> Iterator[Send]:
    for part in _parts(output):
        if isinstance(part, Command):
            yield from (target for target in _parts(part.goto) if isinstance(target, Send))


def _parts(output: Any) -> Sequence[Any]:
    return output if isinstance(output, list | tuple) else [output]


def _set(state: Any, key: str, value: Any) -> None:
    if isinstance(state, dict):
        state[key] = value
    else:
        object.__setattr__(state, key, value)  # It may be frozen.
