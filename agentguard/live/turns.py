"""The start of a turn: where the guards' memory comes from when the host has kept none."""

import logging

from agentguard.live.conversation import Conversation
from agentguard.live.copies import UNNAMED as UNNAMED
from agentguard.live.copies import compare_with_copy, saved_copy
from agentguard.live.saved import LOCK_CARD, held_locks
from agentguard.live.snapshots import Snapshot
from agentguard.live.state import SessionState
from agentguard.live.transcript import Transcript
from agentguard.live.unread import mark_read, read_messages


def begin_turn(conversation: Conversation, transcript: Transcript) -> None:
    """Restores memory that the host did not keep, and forgets what belonged to the last turn."""
    if conversation.subagent:
        _inherit(conversation, transcript)
    else:
        _restore(conversation, transcript)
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
        if theirs := parent.bookmarks.get(name):
            state.bookmark(name).inbox, state.bookmark(name).had = theirs.inbox, theirs.had
    inherited = engine.inherited_memories(parent.memories)
    state.memories |= inherited
    for name in inherited:  # What the parent remembers covers the history, so only the task is left to read.
        state.bookmark(name).last_id = transcript.ids[transcript.unanswered - 1] if transcript.unanswered else None


def _restore(conversation: Conversation, transcript: Transcript) -> None:
    """Gives the session's own agent its memory, and has the saved copy follow that."""
    was_kept = bool(conversation.state.bookmarks)
    if not was_kept and transcript.unanswered:
        _rebuild(conversation, transcript)
    elif not was_kept and (spent := conversation.inbox().spent()):
        for name in conversation.engine.cards:  # A new conversation may take an old one's id, but not its commands.
            conversation.state.bookmark(name).had = spent
    if not conversation.runtime.recording:
        return
    conversation.needs_saving |= compare_with_copy(conversation.runtime, conversation.state, turn_begins=True)
    if not was_kept and conversation.needs_saving:
        _warn_of_lost_locks(conversation, transcript)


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


def _warn_of_lost_locks(conversation: Conversation, transcript: Transcript) -> None:
    if conversation.session.startswith(UNNAMED) or LOCK_CARD not in conversation.engine.cards:
        return
    copy = saved_copy(conversation.runtime, conversation.session) or {"cards": {}}
    held = {lock["id"] for lock in held_locks(conversation.state.memories)}
    if all(lock["id"] in held for lock in held_locks(copy["cards"])):
        return
    history = "a history that lacks them" if transcript.unanswered else "no history"
    message = (
        f"session {conversation.session!r} had locks and begins again with {history}, so they no longer hold."
        " To keep locks between turns, use a checkpointer or send the earlier messages."
    )
    conversation.runtime.problems.report("afresh", message, logging.WARNING)
