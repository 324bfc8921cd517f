"""Short ways to write a call, and to ask what a prohibition makes of it."""

from agentguard.events import Message, ToolCall
from agentguard.guards.locks import ConstraintLock


def shell(command):
    return ToolCall(name="bash", args={"command": command})


def tool(name, /, **args):
    return ToolCall(name=name, args=args)


def edit(path, old="a", new="b"):
    return tool("Edit", file_path=path, old_string=old, new_string=new)


def write(path, content="x"):
    return tool("Write", file_path=path, content=content)


def outcome(said, call, **options):
    """One of "block", "hold" and "allow"."""
    guard, memory = ConstraintLock(**options), {}
    list(guard.check(Message(author="operator", text=said, id="m1"), memory))
    actions = {verdict.action for verdict in guard.check(call, memory)}
    return next((action for action in ("block", "hold") if action in actions), "allow")
