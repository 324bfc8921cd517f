"""All that the guards keep about one session, and its stored form. docs/formats.md lists the stored keys."""

from collections.abc import Container
from typing import Any, Literal, Self

import msgspec
from msgspec import Struct, field

from agentguard.engine import Memories, Verdicts
from agentguard.errors import InputError
from agentguard.events import copy_memory
from agentguard.live.saved import StoredState as StoredState
from agentguard.support.versions import FORMAT, check_format


class Bookmark(Struct, omit_defaults=True):
    """How far one card has read in the session's messages and in its inbox.

    Attributes:
        last_id: The id of the last message that it read.
        turns: How many user messages it has read.
        last_words: A hash of the last of those. Without a checkpointer, ids change from turn to turn.
        inbox: How many of the inbox's items it had passed under an earlier release. `had` takes its place.
        was_off: Whether a turn began without it since then.
        had: The ids of the inbox's items that it has had.
        words: For the locks, a short hash of each user message that they have read, each ending in a space.
    """

    last_id: str | None = field(name="seen")
    turns: int
    last_words: str | None = field(name="mark")
    inbox: int
    was_off: bool = field(default=False, name="missed")
    had: list[str] | None = None
    words: str | None = None


class Note(Struct, frozen=True, array_like=True):
    """Text that the model is shown with a message.

    Attributes:
        kind: `attach` for a card that a verdict attached. `reminder` for all that a card reminds the model of, and
            `addition` for lines that have been added to that since. `remind` is shown as `attach` is, and only read.
            `recheck` follows the `attach` of a card whose re-check has been tried.
        card: The card's name.
        text: For `attach`, empty text means the card's body, which history must not keep. For `recheck`, it is the
            key of what was found.
    """

    kind: Literal["attach", "reminder", "addition", "remind", "recheck"]
    card: str
    text: str

    @property
    def is_reminder(self) -> bool:
        """Whether it stays on its message from turn to turn."""
        return self.kind in ("reminder", "addition")


class CallDecision(Struct, omit_defaults=True):
    """What has been decided about one call in the model's latest reply.

    Attributes:
        digest: A hash of the tool and the arguments that were checked.
        verdicts: The verdicts of the cards that have checked it so far.
        args: The arguments after a rewrite, if there was one.
        logged: The ids of its fires that are in the log already.
        holds: The card and the reason of each hold that waits for the operator.
        approved: The holds that the operator has approved.
        refusal: What to tell the model instead of running it.
        cause: The card, action, reason and terms of the strictest verdict that holds or refuses it.
        rejected: Whether the refusal is the operator's own.
        stale: Whether the run has been paused since it was checked.
    """

    digest: str
    verdicts: Verdicts = field(name="found")
    args: dict[str, Any] | None = None
    logged: list[str] = []
    holds: list[list[str]] = []
    approved: list[list[str]] = []
    refusal: str | None = None
    cause: dict[str, Any] = {}
    rejected: bool = False
    stale: bool = False


class LastMessage(Struct, frozen=True):
    """The last message that a plain loop showed us, by which its messages keep their numbers.

    Attributes:
        digest: A hash of the message.
        number: Its number in the session.
        offset: The number of the first message that came with it.
    """

    digest: str = field(name="mark")
    number: int
    offset: int


class SessionState(Struct, omit_defaults=True):
    """One session's state. A `Conversation` owns it for the length of one step.

    Attributes:
        v: The format's version.
        session: The session's id.
        memories: Each card's memory.
        bookmarks: How far each card has read.
        notes: The hidden notes, by the id of the message that carries them.
        calls: The decisions on the latest reply's calls, by call id.
        refusals: How often a call was refused in this turn, by its digest, and under "all" how many replies had one.
        stop: The reply with which this turn must end, once too many calls were refused.
        last: In a plain loop, its last message.
        asking: In a plain loop, whether that message's calls wait for the operator, so that none of them has run.
        subagent: Whether it is the state of a sub-agent's run, and not the session's own.
        time: When its last step ended, in epoch seconds.
        saved: When the copy that it last wrote or was compared with was saved. 0 if there was none.
    """

    v: int
    session: str
    memories: Memories = field(name="cards")
    bookmarks: dict[str, Bookmark] = field(name="places")
    notes: dict[str, list[Note]]
    calls: dict[str, CallDecision] = {}
    refusals: dict[str, int] = field(default_factory=dict, name="strikes")
    stop: str | None = None
    last: LastMessage | None = None
    asking: bool = False
    subagent: bool = False
    time: float = 0
    saved: float = 0

    @classmethod
    def load(cls, session: str, stored: StoredState | None) -> Self:
        """The stored state as a value that can be changed without touching it. With none, a new session's state.

        Raises:
            InputError: If it is damaged, or from a newer release.
        """
        if not stored:
            return cls(FORMAT, session, memories={}, bookmarks={}, notes={})
        check_format(stored.get("v"), f"session {session!r}")
        try:
            state = msgspec.convert({**stored, "session": session}, cls)
        except msgspec.ValidationError as error:
            raise InputError(f"session {session!r}: its stored state is damaged: {error}") from None
        state.memories = copy_memory(state.memories)
        return state

    def stored(self) -> StoredState:
        """The state as plain JSON. The memories in it are this value's own, not copies."""
        stored: StoredState = msgspec.to_builtins(msgspec.structs.replace(self, memories={}))
        stored["cards"] = self.memories
        return stored

    def copy(self) -> Self:
        """A copy that shares nothing with this one."""
        return self.load(self.session, self.stored())

    def bookmark(self, card: str) -> Bookmark:
        """The card's bookmark. A card that has none gets one at the start."""
        if card not in self.bookmarks:
            self.bookmarks[card] = Bookmark(last_id=None, turns=0, last_words=None, inbox=0)
        return self.bookmarks[card]

    def add_note(self, message_id: str, note: Note) -> None:
        """Has the message carry the note, unless it does already."""
        notes = self.notes.setdefault(message_id, [])
        if note not in notes:
            notes.append(note)

    def set_reminder(self, message_id: str, card: str, note: Note | None) -> None:
        """Has the message carry this reminder of the card's, or none, in place of any that it did."""
        carried = self.notes.get(message_id, [])
        notes = [each for each in carried if not (each.is_reminder and each.card == card)]
        if note in carried:
            return
        if note is not None:
            notes.append(note)
        if notes:
            self.notes[message_id] = notes
        else:
            self.notes.pop(message_id, None)

    def begin_turn(self, running: Container[str], message_ids: Container[str], *, keep_cards: bool) -> None:
        """Forgets what belonged to the last turn.

        Args:
            running: The cards that run in this turn. The others will have missed it.
            message_ids: The messages that the host still has. The notes on any other go with it.
            keep_cards: Whether attached cards stay on their messages, as reminders do.
        """
        self.calls, self.refusals, self.stop = {}, {}, None
        self.notes = {
            message_id: kept
            for message_id, notes in self.notes.items()
            if message_id in message_ids and (kept := [note for note in notes if note.is_reminder or keep_cards])
        }
        for card, bookmark in self.bookmarks.items():
            if card not in running:
                bookmark.was_off = True


def session_of(stored: StoredState) -> str | None:
    """The id of the session whose state this is."""
    return stored.get("session")


def is_subagents(stored: StoredState) -> bool:
    """Whether the state is that of a sub-agent's run."""
    return bool(stored.get("subagent"))


def has_holds(stored: StoredState) -> bool:
    """Whether a call waits for the operator. Most replies have none, so this does not load the state."""
    return any("holds" in decision for decision in stored.get("calls", {}).values())
