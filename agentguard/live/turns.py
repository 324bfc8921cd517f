"""The start of a turn: where the guards' memory comes from when the host has kept none."""

import logging

from agentguard.live.conversation import Conversation
from agentguard.live.snapshots import Snapshot
from agentguard.live.state import SessionState
from agentguard.live.transcript import Transcript
from agentguard.live.unread import mark_read, read_messages

UNNAMED = "unnamed-"  # Starts the id that we make up for a session without one.


def begin_turn(conversation: Conversation, transcript: Transcript) -> None:
    """Restores memory that the host did not keep, and forgets what belonged to the last turn."""
    if conversation.subagent:
        _inherit(conversation, transcript)
    elif not conversation.state.bookmarks and transcript.unanswered:
        _rebuild(conversation, transcript)
    elif not conversation.state.bookmarks:
        _start_afresh(conversation)
    conversation.state.begin_turn(conversation.engine.cards, transcript.ids, keep_cards=conversation.runtime.keep_cards)


def end_turn(conversation: Conversation, transcript: Transcript) -> None:
    """For a host without a checkpointer: if these messages come back, the next turn need not read them again."""
    if conversation.subagent:
        return
    snapshots = conversation.runtime.snapshots(conversation.session)
    snapshots.after_turn = Snapshot(conversation.engine, transcript.contents(), transcript.ids, conversation.state)


def _inherit(conversation: Conversation, transcript: Transcript) -> None:
    """A sub-agent starts from its parent's state, or from the stored copy if its parent is not running it."""
    state, engine = conversation.state, conversation.engine
    if conversation.parent:
        parent = conversation.parent.state
    else:
        parent = SessionState.load(conversation.session, conversation.runtime.store.load(conversation.session))
    for name in engine.cards:
        state.bookmark(name).inbox = parent.bookmarks[name].inbox if name in parent.bookmarks else 0
    inherited = engine.inherited_memories(parent.memories)
    state.memories |= inherited
    for name in inherited:  # What the parent remembers covers the history, so only the task is left to read.
        state.bookmark(name).last_id = transcript.ids[transcript.unanswered - 1] if transcript.unanswered else None


def _rebuild(conversation: Conversation, transcript: Transcript) -> None:
    """Without a checkpointer, the whole history comes with each turn. Reads only what is new since a snapshot."""
    end = transcript.unanswered
    history = transcript.contents()[:end]
    snapshots = conversation.runtime.snapshots(conversation.session)
    start = snapshots.matching(conversation.engine, history)
    if start:
        conversation.state = start.state_for(transcript.ids)
        mark_read(conversation, transcript.ids[len(start.messages) - 1])
    if start and len(start.messages) == end:
        snapshots.before_turn = start
        return
    read_messages(conversation, transcript, conversation.inbox(), end)
    snapshots.before_turn = Snapshot(conversation.engine, history, transcript.ids, conversation.state.copy())


def _start_afresh(conversation: Conversation) -> None:
    """A new conversation may take an old one's id. It gets neither the old one's commands nor its locks."""
    if spent := conversation.inbox().count_spent():
        for name in conversation.engine.cards:
            conversation.state.bookmark(name).inbox = spent
    if not conversation.runtime.store.has_state(conversation.session):
        return
    conversation.needs_saving = True
    if not conversation.session.startswith(UNNAMED):
        message = (
            f"session {conversation.session!r} begins again with no history, so its earlier locks no longer hold."
            " To keep locks between turns, use a checkpointer or send the earlier messages."
        )
        conversation.runtime.problems.report("afresh", message, logging.WARNING)
