"""Notices that a message which the locks had passed was edited, or put into the history afterwards.

An edit can add a lock, and never ends one: hosts also rewrite messages, to redact or shorten them.
"""

import zlib

from agentguard.engine import Memories
from agentguard.live.conversation import Conversation
from agentguard.live.inbox import Inbox, PostedCommand
from agentguard.live.saved import LOCK_CARD, held_locks
from agentguard.live.transcript import Transcript
from agentguard.world import in_the_past


def read_edits(conversation: Conversation, transcript: Transcript, inbox: Inbox, start: int, end: int) -> None:
    """Takes the locks in the operator's messages before position `start` whose words the card has never read.

    It is about to read the messages from there to `end`.
    """
    bookmark = conversation.state.bookmark(LOCK_CARD)
    known = set((bookmark.words or "").split())
    marks = {position: _mark(content) for position, content in transcript.user_contents().items() if position < end}
    if known.issuperset(marks.values()):
        return
    unknown = {position: mark for position, mark in marks.items() if mark not in known}
    if bookmark.words is not None:  # A state from an earlier release does not say what it has read.
        for position in unknown:
            if position < start:
                turn = bookmark.turns - sum(position < later < start for later in marks)
                _read_again(conversation, transcript, _releases(inbox, bookmark.had, turn), position, start)
    bookmark.words = " ".join([*(bookmark.words or "").split(), *dict.fromkeys(unknown.values())])


def _read_again(
    conversation: Conversation, transcript: Transcript, releases: list[PostedCommand], position: int, end: int
) -> None:
    """Takes those of one message's locks that nothing after it would have ended."""
    edited = conversation.message_event(transcript.record(position))
    if edited.author != "operator":
        return
    engine = conversation.engine
    trial: Memories = {}
    with in_the_past():
        engine.check_message(edited, trial, [LOCK_CARD])
        if not (taken := {lock["id"] for lock in held_locks(trial)}):
            return
        for later in range(position + 1, end):
            if transcript.role(later) in ("user", "assistant"):
                engine.check_message(conversation.message_event(transcript.record(later)), trial, [LOCK_CARD])
        for release in releases:
            engine.check_message(release.event(conversation.session), trial, [LOCK_CARD])
    from agentguard.guards.locks.adopting import adopt  # Not before it is needed, like the rest of the locks.

    standing = [lock for lock in held_locks(trial) if lock["id"] in taken]
    verdicts = {LOCK_CARD: adopt(conversation.state.memories.setdefault(LOCK_CARD, {}), standing)}
    engine.log_fires(edited, verdicts)
    conversation.keep(verdicts)


def _releases(inbox: Inbox, had: list[str] | None, turn: int) -> list[PostedCommand]:
    """The commands that the locks got once they had read this many user messages."""
    commands = (item for item in inbox.items if isinstance(item, PostedCommand) and item.id in (had or ()))
    deliveries = ((command, inbox.deliveries.get((LOCK_CARD, command.id))) for command in commands)
    return [command for command, delivery in deliveries if delivery and delivery.turn >= turn]


def _mark(content: object) -> str:
    return f"{zlib.crc32(str(content).encode(errors='replace')):x}"
