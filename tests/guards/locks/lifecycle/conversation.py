"""Plays a conversation to the lock alone."""

from agentguard.events import Message, ToolCall
from agentguard.guards.locks import ConstraintLock

GUARD = ConstraintLock()


def after(*texts, memory=None):
    """The lock's memory after some messages. The operator speaks first, and the assistant answers each."""
    memory = {} if memory is None else memory
    for number, text in enumerate(texts):
        author = "assistant" if number % 2 else "operator"
        list(GUARD.check(Message(author=author, text=text, id=f"m{number}"), memory))
    return memory


def stops(memory, tool, **args):
    """Whether the call is blocked or held."""
    return bool(list(GUARD.check(ToolCall(name=tool, args=args), memory)))


def stops_edit(memory, path="app/cart.py"):
    return stops(memory, "edit_file", path=path, old="a", new="b")


def stops_command(memory, command):
    return stops(memory, "bash", command=command)


def texts(memory):
    return [lock["text"] for lock in memory.get("locks", ())]
