"""The messages that a host shows us at one step."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from agentguard.messages import Record


class Transcript(ABC):
    """A host's messages, by position. None is converted unless it is read, which keeps a long thread cheap.

    Attributes:
        ids: Each message's id.
        length: How many messages there are.
        unanswered: The position of the first message after the assistant's last. Only those from there on can fire.
    """

    def __init__(self, ids: list[str]) -> None:
        self.ids = ids
        self.length = len(ids)
        last_reply = self.find_role("assistant")
        self.unanswered = 0 if last_reply is None else last_reply + 1

    @abstractmethod
    def record(self, position: int) -> Record:
        """The whole message at this position."""

    @abstractmethod
    def role(self, position: int) -> str:
        """The same as `record(position).role`, at less cost."""

    @abstractmethod
    def contents(self) -> Sequence[object]:
        """One value for each message, equal for two that say the same, whatever their ids."""

    def user_contents(self) -> dict[int, object]:
        """By position, what each user message holds. It is asked for at every step, so a host should do it faster."""
        return {at: self.record(at).content for at in range(self.length) if self.role(at) == "user"}

    def find_id(self, message_id: str) -> int | None:
        """The position of the last message with this id, or None."""
        for position in range(self.length - 1, -1, -1):
            if self.ids[position] == message_id:
                return position
        return None

    def find_role(self, role: str) -> int | None:
        """The position of the last message with this role, or None."""
        for position in range(self.length - 1, -1, -1):
            if self.role(position) == role:
                return position
        return None

    def positions(self) -> dict[str, int]:
        """Every message's position, by its id."""
        return dict(zip(self.ids, range(self.length), strict=True))
