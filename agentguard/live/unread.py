"""Shows each card the messages and the inbox items that it has not read, in the order in which they came.

Each card has its own bookmark, so this one mechanism serves a new turn, a card that is switched on late,
and a rebuild from the whole history.
"""

from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from agentguard.config.cards import Card
from agentguard.live.conversation import LATEST, Conversation
from agentguard.live.copies import compare_with_copy
from agentguard.live.edits import read_edits
from agentguard.live.inbox import Delivery, Inbox, InboxItem, PostedRefinement
from agentguard.live.notes import pin_reminders
from agentguard.live.saved import LOCK_CARD, held_locks
from agentguard.live.state import Bookmark
from agentguard.live.transcript import Transcript
from agentguard.support.files import digest
from agentguard.world import in_the_past


class _Upcoming(NamedTuple):
    """The message that is about to be read."""

    transcript: Transcript
    position: int


def catch_up(conversation: Conversation, transcript: Transcript, only: Collection[str] | None = None) -> None:
    """Brings every card, or `only` those named, to the end of the transcript and of the inbox."""
    inbox = conversation.inbox()
    if inbox.items:  # A release may be meant for one of their locks. Otherwise the end of the step is soon enough.
        _meet_other_turns(conversation)
    read_messages(conversation, transcript, inbox, transcript.length, only)
    _deliver_items(conversation, inbox, only)


def read_messages(
    conversation: Conversation, transcript: Transcript, inbox: Inbox, end: int, only: Collection[str] | None = None
) -> None:
    """Shows the cards their unread messages before position `end`, and the inbox items that came among them."""
    engine = conversation.engine
    starts = {
        name: _first_unread(conversation, engine.cards[name], transcript)
        for name in engine.message_readers
        if only is None or name in only
    }
    if LOCK_CARD in starts and not conversation.subagent:
        read_edits(conversation, transcript, inbox, starts[LOCK_CARD], end)
    for position in range(min(starts.values(), default=end), end):
        role = transcript.role(position)
        if role == "system" or (role == "tool" and not engine.listeners["tool"]):
            continue  # No guard is shown a system prompt, live or in replay.
        readers = [name for name, start in starts.items() if start <= position]
        if position >= transcript.unanswered:
            _read(conversation, _Upcoming(transcript, position), inbox, readers)
            continue
        with in_the_past():
            _read(conversation, _Upcoming(transcript, position), inbox, readers)
    if end:
        mark_read(conversation, transcript.ids[end - 1], starts)


def mark_read(conversation: Conversation, message_id: str, names: Iterable[str] | None = None) -> None:
    """Moves the bookmarks of all cards, or of those named, to this message."""
    for name in conversation.engine.message_readers if names is None else names:
        conversation.state.bookmark(name).last_id = message_id


def deliver(conversation: Conversation, inbox: Inbox) -> bool:
    """Gives the cards an overlapping turn's locks and their unread inbox items. True if there were any."""
    has_new_locks = _meet_other_turns(conversation)
    return _deliver_items(conversation, inbox) or has_new_locks


def _meet_other_turns(conversation: Conversation) -> bool:
    """Takes on the locks that another turn of the session has taken meanwhile. True if there were any."""
    if conversation.subagent or not conversation.runtime.recording:
        return False
    before = len(held_locks(conversation.state.memories))
    conversation.needs_saving |= compare_with_copy(conversation.runtime, conversation.state)
    return len(held_locks(conversation.state.memories)) > before


def _deliver_items(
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
    is_new = position >= transcript.unanswered and transcript.role(position) == "user"
    was_edited = is_new and _hash(transcript.record(position).content) != bookmark.last_words
    return position if was_edited else position + 1


def _read(conversation: Conversation, upcoming: _Upcoming, inbox: Inbox, names: Collection[str]) -> None:
    """Shows one message, and the calls in it, to the cards named."""
    record = upcoming.transcript.record(upcoming.position)
    past = upcoming.position < upcoming.transcript.unanswered
    if record.role == "user":
        _deliver_items(conversation, inbox, names, before=upcoming)
        for name in names:
            bookmark = conversation.state.bookmark(name)
            bookmark.turns += 1
            bookmark.last_words = _hash(record.content)
    carries_notes = record.role != "assistant" and not record.refines
    event = conversation.message_event(record, past=past)
    conversation.show(event, names, past=past, note_on=record.id if carries_notes else LATEST)
    for call in conversation.call_events(record, past=True):
        conversation.engine.remember_call(call, conversation.state.memories, names)
    # The model was called after this message, so in a rebuild it gets the reminders that it carried then.
    if past and record.role == "user" and upcoming.transcript.role(upcoming.position + 1) != "user":
        pin_reminders(conversation, record.id, names)


def _deliver_to(conversation: Conversation, inbox: Inbox, name: str, before: _Upcoming | None) -> bool:
    bookmark = conversation.state.bookmark(name)
    delivered = False
    for item in inbox.unread_by(name, bookmark):
        event = item.event(conversation.session)
        if all(card.name != name for card in conversation.engine.audience(event)):
            continue
        earlier = inbox.deliveries.get((name, item.id))
        if before and not _comes_before(item, earlier, bookmark, before):
            break
        is_first = earlier is None and not conversation.subagent  # A sub-agent's parent logs and records it.
        if is_first:
            delivery = Delivery(item.id, name, bookmark.turns, bookmark.last_words)
            conversation.runtime.store.post(conversation.session, delivery, keep_unsaved=True)
        conversation.show(event, [name], past=not is_first)
        bookmark.had = [*inbox.had_by(bookmark), item.id]
        delivered = True
    return delivered


def _comes_before(item: InboxItem, earlier: Delivery | None, bookmark: Bookmark, upcoming: _Upcoming) -> bool:
    """Whether a card is to get an inbox item before it reads the upcoming message."""
    transcript, position = upcoming
    if earlier is not None:
        # It waits for the message that it first followed. In a trimmed history, that comes sooner or not at all.
        history = (transcript.record(later) for later in range(position, transcript.unanswered))
        user_messages = (record for record in history if record.role == "user")
        turns_left = max(earlier.turn - bookmark.turns, 0)
        return all(_hash(record.content) != earlier.after for record in islice(user_messages, turns_left))
    if position < transcript.unanswered:
        return False
    if isinstance(item, PostedRefinement):  # Never before the message that it corrects.
        return item.refines not in transcript.ids[position:]
    return True


@lru_cache(maxsize=16)  # Each card asks for the newest message's, at each step.
def _hash(words: str) -> str:
    return digest(words)
