"""Notices that a message which the locks had passed was edited, or put into the history afterwards.

An edit can add a lock, and never ends one: hosts also rewrite messages, to redact or shorten them.
"""

import zlib
from itertools import islice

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
    contents, snapshots = transcript.user_contents(), conversation.runtime.snapshots(conversation.session)
    while contents and next(reversed(contents)) >= end:
        contents.popitem()
    said = list(contents.values())
    words, marked = snapshots.marked
    same = len(marked) if words == bookmark.words and said[: len(marked)] == marked else 0
    known = bookmark.words or ""
    for position in islice(contents, same, None):
        if (mark := _mark(contents[position])) in known:
            continue
        known += mark
        if position < start and bookmark.words is not None:  # An earlier release did not say what it had read.
            turn = bookmark.turns - sum(position < later < start for later in contents)
            _read_again(conversation, transcript, _releases(inbox, bookmark.had, turn), position, start)
    bookmark.words = known
    snapshots.marked = known, said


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
    return f"{zlib.crc32(str(content).encode(errors='replace')):08x} "
