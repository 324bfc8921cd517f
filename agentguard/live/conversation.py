"""One session's memory, kept in step with its messages and its inbox. Every adapter goes through this."""

import logging
import pickle
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import Any, TypeAlias, TypeVar

from agentguard.config.cards import Card
from agentguard.engine import Engine, Found
from agentguard.errors import InputError
from agentguard.events import Command, Memory, Message, ToolCall
from agentguard.live.notes import LATEST, Notes
from agentguard.live.runtime import Runtime
from agentguard.live.transcript import Native, Transcript, text_of, to_calls, to_message
from agentguard.support.files import digest
from agentguard.world import in_the_past

T = TypeVar("T")

# Plain JSON, for the host to checkpoint. docs/formats.md lists the keys.
State: TypeAlias = dict[str, Any]

_parent: ContextVar["Conversation | None"] = ContextVar("agentguard_parent", default=None)
UNNAMED = "unnamed-"  # Starts the id that we make up for a session without one.


def copied(value: T) -> T:
    copy: T = pickle.loads(pickle.dumps(value))  # Ten times as fast as deepcopy.
    return copy


class Conversation:
    """Made for one step from the host's saved state, which it leaves untouched. Save `state` afterwards."""

    def __init__(
        self, runtime: Runtime, session: str, saved: State | None, *, refresh: bool = False, subagent: bool = False
    ) -> None:
        if saved and saved.get("v") != 1:
            raise InputError(f"session {session!r} was saved in format {saved.get('v')}; that needs a newer agentguard")
        self.runtime = runtime
        self.engine: Engine = runtime.engine(refresh=refresh)
        self._parent = _parent.get()
        self.subagent: bool = subagent or self._parent is not None
        self.session: str = self._parent.session if self._parent else session
        self.state: State = copied(saved) if saved else {"v": 1, "cards": {}, "places": {}, "notes": {}}
        self.state["session"] = self.session
        self.memories: dict[str, Memory] = self.state["cards"]
        self._files = runtime.files(self.session)
        self._unsaved = False

    @staticmethod
    def is_subagent() -> bool:
        return _parent.get() is not None

    @classmethod
    def preview(cls, runtime: Runtime, session: str, card: Card) -> Memory:
        """A card's memory with its inbox applied. Nothing is logged or stored."""
        files = runtime.files(session)
        saved = files.load() or {"cards": {}, "places": {}}
        memories, given = saved["cards"], saved["places"].get(card.name, {}).get("inbox", 0)
        engine = Engine([card], {card.name: "on"}, lambda fire: None, runtime.world)
        with in_the_past():
            for item in files.inbox()[0][given:]:
                engine.hear(_to_event(item, session), memories)
        memory: Memory = memories.get(card.name, {})
        return memory

    @property
    def notes(self) -> Notes:
        return Notes(self.state["notes"], self.memories, self.engine, self.runtime)

    def now(self) -> float:
        return self.runtime.clock.time()

    def begin_turn(self, transcript: Transcript) -> None:
        """Restores memory that the host did not keep, and forgets what belonged to the last turn."""
        if self.subagent:
            parent = self._parent.state if self._parent else self._files.load()
            self._inherit(parent or {"cards": {}, "places": {}}, transcript)
        elif not self.state["places"] and transcript.unanswered():
            self._rebuild(transcript)
        elif not self.state["places"]:
            self._start_afresh()
        for key in ("calls", "strikes", "stop"):
            self.state.pop(key, None)
        self.notes.begin_turn(transcript)
        for name, place in self.state["places"].items():
            if name not in self.engine.cards:
                place["missed"] = True

    def end_turn(self, transcript: Transcript) -> None:
        """For a host without a checkpointer: if these messages come back, the next turn need not read them again."""
        if not self.subagent:
            self._shortcuts()["ended"] = self.engine, transcript.marks(), self.state

    def absorb(self, transcript: Transcript, only: Collection[str] | None = None, *, end: int | None = None) -> None:
        """Shows each card the messages that it has not seen. Only those since the assistant spoke can fire."""
        new = transcript.unanswered()
        stop = transcript.length if end is None else end
        starts = {name: self._start(name, transcript, new) for name in self.engine.readers if not only or name in only}
        for index in range(min(starts.values(), default=stop), stop):
            names = [name for name, start in starts.items() if start <= index]
            if index >= new:
                self._read(transcript, index, names, live=True)
            else:
                with in_the_past():
                    self._read(transcript, index, names, live=False)
        if stop:
            self.mark_seen(transcript.get(stop - 1)["id"], starts)
        if end is None:
            self.deliver(only)

    def mark_seen(self, message_id: str, names: Collection[str] | None = None) -> None:
        for name in self.engine.readers if names is None else names:
            self._place(name)["seen"] = message_id

    def message(self, native: Native, *, live: bool = True) -> Message:
        machinery = self.runtime.catalog.machinery
        return to_message(native, machinery, self.session, self.now() if live else None, self.subagent)

    def calls(self, native: Native) -> list[ToolCall]:
        return to_calls(native, self.session, self.now(), self.subagent)

    def hear(self, event: Message | Command, only: Collection[str] | None = None, *, live: bool = True) -> Found:
        found = self.engine.hear(event, self.memories, only)
        if live:
            self.engine.record(event, found)
        anchored = isinstance(event, Message) and event.author != "assistant" and not event.refines
        self.keep(found, event.id if anchored else LATEST, live=live)
        return found

    def keep(self, found: Found, message_id: str = LATEST, *, live: bool = True) -> None:
        """Keeps the cards that were attached, and notes whether memory changed."""
        if not any(found.values()):
            return
        if live or (self.runtime.keep_cards and message_id != LATEST):
            self.notes.attach(message_id, found)
        self._unsaved |= any(each.action in ("lock", "release") for verdicts in found.values() for each in verdicts)

    def deliver(self, names: Collection[str] | None = None, before: tuple[Transcript, int] | None = None) -> bool:
        """Hands over what is due from the inbox: all of it, or what comes before a message. True if there was any."""
        items, deliveries = self._files.inbox()
        delivered = False
        for name in (self.engine.cards if names is None else names) if items else ():
            place = self._place(name)
            for item in items[place["inbox"] :]:
                if item["card"] == name if "card" in item else self._hears_refinements(name):
                    first = deliveries.get((name, item["id"]))
                    if before and not _is_due(item, first, place, *before):
                        break
                    fresh = first is None and not self.subagent
                    if fresh:
                        record = {"delivered": item["id"], "card": name, "turn": place["turns"], "after": place["mark"]}
                        with self.runtime.writing():
                            self._files.post(record, keep_unsaved=True)
                    self.hear(_to_event(item, self.session), [name], live=fresh)
                    delivered = True
                place["inbox"] += 1
        return delivered

    def finish(self, *, always_save: bool = False) -> State:
        """The state to checkpoint. A copy under state/ lets the operator list a session's locks."""
        if (self._unsaved or always_save) and not self.subagent and self.runtime.recording:
            with self.runtime.writing():
                self._files.save({k: v for k, v in self.state.items() if k != "calls"})
            self._unsaved = False
        return self.state

    @contextmanager
    def as_parent(self) -> Iterator[None]:
        """A guarded agent that runs inside this block is a sub-agent."""
        token = _parent.set(self)
        try:
            yield
        finally:
            _parent.reset(token)

    def _place(self, name: str) -> dict[str, Any]:
        places: dict[str, dict[str, Any]] = self.state["places"]
        if name not in places:
            places[name] = {"seen": None, "turns": 0, "mark": None, "inbox": 0}
        return places[name]

    def _start(self, name: str, transcript: Transcript, new: int) -> int:
        """The first message that this card has yet to read."""
        place = self._place(name)
        missed = place.pop("missed", False)
        if place["seen"] is None:
            start = 0
        elif (index := transcript.last("id", place["seen"])) is None:
            start = 0 if missed else new  # Its message is gone. If the card was running then, only the newest are new.
        else:
            last = transcript.get(index)
            edited = index >= new and last["role"] == "user" and _mark(last) != place["mark"]
            start = index if edited else index + 1
        return start if self.engine.cards[name].remembers or self.runtime.keep_cards else max(start, new)

    def _start_afresh(self) -> None:
        """A new conversation may take an old one's id. It gets neither the old one's commands nor its locks."""
        items, deliveries = self._files.inbox()
        delivered = {item_id for _, item_id in deliveries}
        spent = max((index + 1 for index, item in enumerate(items) if item["id"] in delivered), default=0)
        for name in self.engine.cards if spent else ():
            self._place(name)["inbox"] = spent
        self._unsaved = self._files.has_copy()
        if self._unsaved and not self.session.startswith(UNNAMED):
            message = (
                f"session {self.session!r} begins again with no history, so its earlier locks no longer hold."
                " To keep locks between turns, use a checkpointer or send the earlier messages."
            )
            self.runtime.problems.report("afresh", message, logging.WARNING)

    def _hears_refinements(self, name: str) -> bool:
        card = self.engine.cards[name]
        return "machine" in card.listens and card.gate

    def _read(self, transcript: Transcript, index: int, names: Sequence[str], *, live: bool) -> None:
        native = transcript.get(index)
        if native["role"] not in ("user", "assistant") and not (
            native["role"] == "tool" and self.engine.listeners["tool"]
        ):
            return
        event = self.message(native, live=live)
        if native["role"] == "user":
            self.deliver(names, before=(transcript, index))
            mark = _mark(native)
            for place in map(self._place, names):
                place["turns"] += 1
                place["mark"] = mark
        self.hear(event, names, live=live)
        for call in to_calls(native, self.session, None, self.subagent):
            self.engine.weigh(call, self.memories, {}, [name for name in names if self.engine.cards[name].remembers])
        if native["role"] == "user" and self.runtime.keep_cards:
            self.notes.pin_reminders(event.id, names)

    def _inherit(self, parent: State, transcript: Transcript) -> None:
        start = transcript.unanswered()
        for name, card in self.engine.cards.items():
            place = self._place(name)
            place["inbox"] = parent["places"].get(name, {}).get("inbox", 0)
            if getattr(card.guard, "inherited", False):
                self.memories[name] = copied(parent["cards"].get(name, {}))
                place["seen"] = transcript.get(start - 1)["id"] if start else None

    def _rebuild(self, transcript: Transcript) -> None:
        """Without a checkpointer the whole history comes with each turn. Read only what is new since the last."""
        end = transcript.unanswered()
        marks = transcript.marks()[:end]
        shortcuts = self._shortcuts()
        # A host may drop or change the last turn's messages, so the state from before that turn is kept too.
        for key in () if self.runtime.keep_cards else ("ended", "began"):
            engine, known, state = shortcuts.get(key, (None, (), {}))
            if engine is self.engine and marks[: len(known)] == known:
                self.state = copied(state)
                self.memories = self.state["cards"]
                self.mark_seen(transcript.get(len(known) - 1)["id"])
                if len(known) == end:
                    shortcuts["began"] = engine, known, state
                    return
                break
        self.absorb(transcript, end=end)
        shortcuts["began"] = self.engine, marks, copied(self.state)

    def _shortcuts(self) -> dict[str, tuple[Engine | None, Sequence[object], State]]:
        return self.runtime.cached("shortcuts", self.session, dict, size=256)


def _mark(native: Native) -> str:
    """Stands for a message by its words, since a host without a checkpointer gives it a new id on each turn."""
    return digest(text_of(native.get("content")))


def _is_due(item: State, first: State | None, place: State, transcript: Transcript, index: int) -> bool:
    """Whether an item of the inbox comes before the message at `index`."""
    new = transcript.unanswered()
    if first is None:
        coming = (transcript.get(later)["id"] for later in range(index, transcript.length))
        return index >= new and item.get("refines") not in coming
    # It waits for the message that it first followed. In a trimmed history, that comes sooner or not at all.
    past = (message for message in map(transcript.get, range(index, new)) if message["role"] == "user")
    return first["after"] not in map(_mark, islice(past, max(first["turn"] - place["turns"], 0)))


def _to_event(item: dict[str, Any], session: str) -> Message | Command:
    common = {"id": item["id"], "session": session, "time": item["time"]}
    if "refines" in item:
        text = text_of(item["content"])
        return Message(author="machine", text=text, source="speech", refines=item["refines"], **common)
    return Command(card=item["card"], name=item["name"], args=item["args"], **common)
