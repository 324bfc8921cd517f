"""A slash command's name as an order. `/commit` has no words of the operator's, but they did type it."""

import re

from agentguard.events import Message
from agentguard.guards.locks.parse.words import hands_over

_NAME = re.compile(r"(?:<command-message>[^<]*</command-message>\s*)?<command-name>/(?:[\w-]+:)?([\w-]{1,60})<")


def order_in_name(message: Message) -> str:
    """The order that a command such as `/commit-push-pr` gives, if it hands work over. Otherwise an empty string."""
    if message.subagent or message.source == "machine" or not (found := _NAME.match(message.raw or message.text)):
        return ""
    words = re.split("[-_]", found[1])
    if not hands_over(words[0]):
        return ""
    return " ".join(f"{word}." for word in words if hands_over(word))
