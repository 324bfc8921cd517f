"""A message from any host or archive, and its only conversion to the events that guards see.

    a dictionary --to_record--> Record --author_of, to_message, to_calls--> Message, ToolCall

Live agents and replay both come this way, which is why they give the same fires.
"""

from agentguard.messages.content import text_by_role, text_of, with_text
from agentguard.messages.conversion import author_of, parse_arguments, to_calls, to_message
from agentguard.messages.records import Call, Record
from agentguard.messages.shapes import live_record, to_record

__all__ = [
    "Call",
    "Record",
    "author_of",
    "live_record",
    "parse_arguments",
    "text_by_role",
    "text_of",
    "to_calls",
    "to_message",
    "to_record",
    "with_text",
]
