"""The messages that a host shows us at one step."""

from collections.abc import Callable, Sequence

from agentguard.messages import Record


class Transcript:
    """A host's messages as records. Each is converted when first read, so a long thread costs no more than a short one.

    Args:
        length: How many messages there are.
        convert: Gives the record of the message at a position.
        contents: Gives one value for each message, equal for two that say the same, whatever their ids.

    Attributes:
        unanswered: The position of the first message after the assistant's last. Only those from there on can fire.
    """

    def __init__(self, length: int, convert: Callable[[int], Record], contents: Callable[[], Sequence[object]]) -> None:
        self.length = length
        self.contents = contents
        self._convert = convert
        self._records: dict[int, Record] = {}
        last_reply = self.find_role("assistant")
        self.unanswered = 0 if last_reply is None else last_reply + 1

    def __getitem__(self, position: int) -> Record:
        if position not in self._records:
            self._records[position] = self._convert(position)
        return self._records[position]

    def find_id(self, message_id: str) -> int | None:
        """The position of the last message with this id, or None."""
        for position in reversed(range(self.length)):
            if self[position].id == message_id:
                return position
        return None

    def find_role(self, role: str) -> int | None:
        """The position of the last message with this role, or None."""
        for position in reversed(range(self.length)):
            if self[position].role == role:
                return position
        return None

    def positions(self) -> dict[str, int]:
        """Every message's position, by its id. This converts them all."""
        return {self[position].id: position for position in range(self.length)}
