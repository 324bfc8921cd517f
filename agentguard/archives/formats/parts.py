"""For formats in which one stored message becomes several records, such as a reply with its tools' results."""

from agentguard.messages import Record


def part_id(message_id: str, number: int) -> str:
    """The id of a message's record, counted from 0. The first keeps the message's own id."""
    if number == 0:
        return message_id
    return f"{message_id}.{number}"


def open_reply(records: list[Record]) -> Record:
    """The reply to which the next text or call belongs. At the start, or after a tool's result, one is appended."""
    if not records or records[-1].role == "tool":
        records.append(Record("assistant", ""))
    return records[-1]
