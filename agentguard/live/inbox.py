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
from agentguard.live.state import Bookmark
from agentguard.messages import live_record, to_message
from agentguard.support.files import KeptLine, records_in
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
        items: dict[str, InboxItem] = {}
        for entry in entries:
            if isinstance(entry, Delivery):
                inbox.deliveries[entry.card, entry.item] = entry
            else:
                items[entry.id] = entry  # A write that timed out may have been made twice.
        inbox.items.extend(items.values())
        return inbox

    def spent(self) -> list[str]:
        """The ids of the items up to and including the last that any card has had."""
        delivered = {item_id for _, item_id in self.deliveries}
        count = max((count for count, item in enumerate(self.items, 1) if item.id in delivered), default=0)
        return [item.id for item in self.items[:count]]

    def had_by(self, bookmark: Bookmark) -> list[str]:
        """The ids of the items that a card has had."""
        if bookmark.had is not None:
            return bookmark.had
        # An earlier release counted them. That count may be of an inbox which has been lost since.
        spent = self.spent()
        return [item.id for item in self.items[: bookmark.inbox] if item.id in spent]

    def unread_by(self, card: str, bookmark: Bookmark) -> list[InboxItem]:
        """The items that a card has not had, but for the commands to other cards. The oldest is first."""
        had = set(self.had_by(bookmark))
        return [item for item in self.items if item.id not in had and getattr(item, "card", card) == card]


def dump_entry(entry: InboxEntry) -> dict[str, Any]:
    """An entry as plain JSON."""
    return {"v": FORMAT, **msgspec.to_builtins(entry)}


def load_inbox(lines: Iterable[KeptLine]) -> list[InboxEntry]:
    """The entries on an inbox's lines, but for any that a crash cut short. Raises `InputError` if one is damaged."""
    return [_load_entry(record, line.where) for line in lines for record in records_in([line])]


def _load_entry(stored: Mapping[str, Any], where: str) -> InboxEntry:
    check_format(stored.get("v", FORMAT), where)
    try:
        if "delivered" in stored:
            return msgspec.convert(stored, Delivery)
        if "refines" in stored:
            return msgspec.convert(stored, PostedRefinement)
        return msgspec.convert(stored, PostedCommand)
    except msgspec.ValidationError as error:
        raise InputError(f"{where}: an entry is damaged: {error}") from None
