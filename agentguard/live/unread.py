"""Shows each card the messages and the inbox items that it has not read, in the order in which they came.

Each card has its own bookmark, so this one mechanism serves a new turn, a card that is switched on late,
and a rebuild from the whole history.
"""

from collections.abc import Collection, Iterable
from contextlib import nullcontext
from itertools import islice
from typing import NamedTuple

from agentguard.config.cards import Card
from agentguard.live.conversation import LATEST, Conversation
from agentguard.live.inbox import Delivery, Inbox, InboxItem, PostedRefinement
from agentguard.live.notes import pin_reminders
from agentguard.live.state import Bookmark
from agentguard.live.transcript import Transcript
from agentguard.messages import Record
from agentguard.support.files import digest
from agentguard.world import in_the_past


class _Upcoming(NamedTuple):
    """The message that is about to be read."""

    transcript: Transcript
    position: int


def catch_up(conversation: Conversation, transcript: Transcript, only: Collection[str] | None = None) -> None:
    """Brings every card, or `only` those named, to the end of the transcript and of the inbox."""
    inbox = conversation.inbox()
    read_messages(conversation, transcript, inbox, transcript.length, only)
    deliver(conversation, inbox, only)


def read_messages(
    conversation: Conversation, transcript: Transcript, inbox: Inbox, end: int, only: Collection[str] | None = None
) -> None:
    """Shows the cards their unread messages before position `end`, and the inbox items that came among them."""
    engine = conversation.engine
    names = [name for name in engine.message_readers if only is None or name in only]
    starts = {name: _first_unread(conversation, engine.cards[name], transcript) for name in names}
    for position in range(min(starts.values(), default=end), end):
        readers = [name for name, start in starts.items() if start <= position]
        past = position < transcript.unanswered
        with in_the_past() if past else nullcontext():
            if transcript[position].role == "user":
                deliver(conversation, inbox, readers, before=_Upcoming(transcript, position))
            _read(conversation, transcript[position], readers, past=past)
    if end:
        mark_read(conversation, transcript[end - 1].id, names)


def mark_read(conversation: Conversation, message_id: str, names: Iterable[str] | None = None) -> None:
    """Moves the bookmarks of all cards, or of those named, to this message."""
    for name in conversation.engine.message_readers if names is None else names:
        conversation.state.bookmark(name).last_id = message_id


def deliver(
    conversation: Conversation, inbox: Inbox, only: Iterable[str] | None = None, *, before: _Upcoming | None = None
) -> bool:
    """Shows the cards their unread inbox items: all, or those that came `before` a message. True if there were any."""
    if not inbox.items:
        return False
    names = conversation.engine.cards if only is None else only
    delivered = [_deliver_to(conversation, inbox, name, before) for name in names]
    return any(delivered)


def _first_unread(conversation: Conversation, card: Card, transcript: Transcript) -> int:
    bookmark = conversation.state.bookmark(card.name)
    start = _position_after(bookmark, transcript)
    bookmark.was_off = False
    if card.remembers or conversation.runtime.keep_cards:
        return start
    return max(start, transcript.unanswered)  # The past is nothing to a card without memory.


def _position_after(bookmark: Bookmark, transcript: Transcript) -> int:
    if bookmark.last_id is None:
        return 0
    position = transcript.find_id(bookmark.last_id)
    if position is None:  # Trimmed or summarised away. A card that was running then has read all but the newest.
        return 0 if bookmark.was_off else transcript.unanswered
    last = transcript[position]
    was_edited = position >= transcript.unanswered and last.role == "user" and _hash(last) != bookmark.last_words
    return position if was_edited else position + 1


def _read(conversation: Conversation, record: Record, names: Collection[str], *, past: bool) -> None:
    """Shows one message, and the calls in it, to the cards named."""
    if record.role == "tool" and not conversation.engine.listeners["tool"]:
        return
    if record.role == "user":
        words = _hash(record)
        for name in names:
            bookmark = conversation.state.bookmark(name)
            bookmark.turns += 1
            bookmark.last_words = words
    carries_notes = record.role in ("user", "tool") and not record.refines
    event = conversation.message_event(record, past=past)
    conversation.show(event, names, past=past, note_on=record.id if carries_notes else LATEST)
    for call in conversation.call_events(record, past=True):
        conversation.engine.remember_call(call, conversation.state.memories, names)
    if record.role == "user" and conversation.runtime.keep_cards:
        pin_reminders(conversation, record.id, names)


def _deliver_to(conversation: Conversation, inbox: Inbox, name: str, before: _Upcoming | None) -> bool:
    bookmark = conversation.state.bookmark(name)
    delivered = False
    for item in inbox.items[bookmark.inbox :]:
        event = item.event(conversation.session)
        if any(card.name == name for card in conversation.engine.audience(event)):
            earlier = inbox.deliveries.get((name, item.id))
            if before and not _comes_before(item, earlier, bookmark, before):
                break
            is_first = earlier is None and not conversation.subagent  # A sub-agent's parent logs and records it.
            if is_first:
                delivery = Delivery(item.id, name, bookmark.turns, bookmark.last_words)
                with conversation.runtime.writing():
                    conversation.runtime.store.post(conversation.session, delivery, keep_unsaved=True)
            conversation.show(event, [name], past=not is_first)
            delivered = True
        bookmark.inbox += 1
    return delivered


def _comes_before(item: InboxItem, earlier: Delivery | None, bookmark: Bookmark, upcoming: _Upcoming) -> bool:
    """Whether a card is to get an inbox item before it reads the upcoming message."""
    transcript, position = upcoming
    if earlier is not None:
        # It waits for the message that it first followed. In a trimmed history, that comes sooner or not at all.
        history = (transcript[later] for later in range(position, transcript.unanswered))
        user_messages = (record for record in history if record.role == "user")
        turns_left = max(earlier.turn - bookmark.turns, 0)
        return all(_hash(record) != earlier.after for record in islice(user_messages, turns_left))
    if position < transcript.unanswered:
        return False
    if isinstance(item, PostedRefinement):  # Never before the message that it corrects.
        return all(transcript[later].id != item.refines for later in range(position, transcript.length))
    return True


def _hash(record: Record) -> str:
    return digest(record.content)
