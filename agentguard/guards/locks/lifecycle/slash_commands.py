"""A slash command's name as an order. `/commit` has no words of the operator's, but they did type it."""

import re

from agentguard.events import Message
from agentguard.guards.locks.parse.words import hands_over

_NAME = re.compile(r"(?:<command-message>[^<]*</command-message>\s*)?<command-name>/(?:[\w-]+:)?([\w-]{1,60})<")


def typed_command(message: Message) -> str:
    """The command as it was typed, such as `/commit-push-pr`, if it hands work over. Otherwise an empty string."""
    if message.subagent or message.source == "machine" or not (found := _NAME.match(message.raw or message.text)):
        return ""
    words = re.split("[-_]", found[1])
    return f"/{found[1]}" if hands_over(words[0]) or "pr" in words else ""
