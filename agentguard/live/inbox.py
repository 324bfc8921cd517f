"""A session's inbox: the operator's commands and later transcriptions, which come from any thread or process.

They cannot be written to the host's checkpoint, so they are stored beside it. When a card first gets one, that is
recorded with the message that it followed. If the card's memory is rebuilt, the item is delivered at the same point,
so a rebuild can neither undo a release nor use it to end a later lock.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self, TypeAlias

import msgspec
from msgspec import Struct, field

from agentguard.errors import InputError
from agentguard.events import Command, Message
from agentguard.messages import live_record, to_message
from agentguard.support.versions import FORMAT, check_format


class PostedCommand(Struct, frozen=True):
    """The operator's command to one card."""

    id: str
    time: float
    card: str
    name: str
    args: dict[str, Any]

    def event(self, session: str) -> Command:
        """The command as the card is shown it."""
        return Command(card=self.card, name=self.name, args=self.args, id=self.id, session=session, time=self.time)


class PostedRefinement(Struct, frozen=True):
    """A later transcription of the spoken message whose id is `refines`."""

    id: str
    time: float
    refines: str
    content: str

    def event(self, session: str) -> Message:
        """The transcription as the cards are shown it."""
        record = live_record({"role": "user", "source": "speech", **msgspec.structs.asdict(self)})
        record.session, record.time = session, self.time
        return to_message(record, "machine", record.content)


class Delivery(Struct, frozen=True):
    """Where in the session a card first got an item.

    Attributes:
        item: The item's id.
        card: The card.
        turn: How many user messages the card had read.
        after: A hash of the last of those.
    """

    item: str = field(name="delivered")
    card: str
    turn: int
    after: str | None


InboxItem: TypeAlias = PostedCommand | PostedRefinement
InboxEntry: TypeAlias = InboxItem | Delivery


class Inbox(NamedTuple):
    """What has been posted to one session.

    Attributes:
        items: The commands and transcriptions, oldest first.
        deliveries: Their first deliveries, by card and item id.
    """

    items: list[InboxItem]
    deliveries: dict[tuple[str, str], Delivery]

    @classmethod
    def of(cls, entries: Iterable[InboxEntry]) -> Self:
        """Sorts a session's entries into items and deliveries."""
        inbox = cls([], {})
        for entry in entries:
            if isinstance(entry, Delivery):
                inbox.deliveries[entry.card, entry.item] = entry
            else:
                inbox.items.append(entry)
        return inbox

    def count_spent(self) -> int:
        """How many items there are up to and including the last that any card has had."""
        delivered = {item_id for _, item_id in self.deliveries}
        return max((count for count, item in enumerate(self.items, 1) if item.id in delivered), default=0)


def dump_entry(entry: InboxEntry) -> dict[str, Any]:
    """An entry as plain JSON."""
    return {"v": FORMAT, **msgspec.to_builtins(entry)}


def load_entry(stored: Mapping[str, Any], where: object) -> InboxEntry:
    """The entry that `dump_entry` stored. `where` names its file, for the `InputError` if it cannot be read."""
    check_format(stored.get("v", FORMAT), where)
    try:
        if "delivered" in stored:
            return msgspec.convert(stored, Delivery)
        if "refines" in stored:
            return msgspec.convert(stored, PostedRefinement)
        return msgspec.convert(stored, PostedCommand)
    except msgspec.ValidationError as error:
        raise InputError(f"{where}: an entry is damaged: {error}") from None
