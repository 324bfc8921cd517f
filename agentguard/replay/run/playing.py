"""Shows archived messages to the engine as a live run would."""

import pickle
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

import msgspec
from msgspec.structs import replace

from agentguard.engine import Engine, Verdicts
from agentguard.events import Memory, Message, ToolCall
from agentguard.fires import Fire
from agentguard.messages import Record, author_of, to_calls, to_message
from agentguard.replay.run.job import Job, Setup, set_up
from agentguard.replay.run.workers import Parcel
from agentguard.world import in_the_past

decode_record = msgspec.json.Decoder(Record).decode
_encode = msgspec.json.Encoder(enc_hook=str).encode


@dataclass
class Played:
    """The fires of one task. Each has its subject, and where its event lies in `events`."""

    events: Parcel
    fires: list[tuple[int, Fire, int]] = field(default_factory=list)
    unevaluated: Counter[tuple[int, str]] = field(default_factory=Counter)


class Player:
    """Some lanes' engines, and what they fire."""

    def __init__(self, job: Job, setup: Setup, lanes: list[list[int]]) -> None:
        self.engines: list[Engine] = []
        self._subjects = [{setup.cards[each].name: each for each in lane} for lane in lanes]
        for subjects in self._subjects:
            cards = [setup.cards[each] for each in subjects.values()]
            self.engines.append(Engine(cards, dict.fromkeys(subjects, "on"), partial(self._log, subjects), setup.world))
        self._played = Played(Parcel(job.scratch))
        self._offset = 0
        self._silent = False

    def hear(self, engine: Engine, message: Message, memories: dict[str, Memory]) -> bool:
        """Returns whether any card was shown it."""
        found = engine.check_message(message, memories)
        if any(found.values()):
            self._record(engine, message, found)
        return bool(found)

    def weigh(self, engine: Engine, call: ToolCall, memories: dict[str, Memory], logged: list[str]) -> float:
        """Returns how long the call would have waited."""
        found: Verdicts = {}
        only = [card.name for card in engine.cards_on if card.remembers] if self._silent else None
        engine.check_call(call, memories, found, only)
        if not any(found.values()):
            return 0
        self._record(engine, call, found, logged)
        waits = [] if engine.rulings(found, "block") else engine.rulings(found, "wait")
        return max((ruling.verdict.seconds for ruling in waits), default=0)

    @contextmanager
    def silently(self) -> Iterator[None]:
        """For messages before the period: they build memory, and nothing else comes of them."""
        counts = [engine.unevaluated for engine in self.engines]
        for engine in self.engines:
            engine.unevaluated = Counter()
        self._silent = True
        with in_the_past():
            yield
        self._silent = False
        for engine, count in zip(self.engines, counts, strict=True):
            engine.unevaluated = count

    def finish(self) -> Played:
        for engine, subjects in zip(self.engines, self._subjects, strict=True):
            for (card, cause), count in engine.unevaluated.items():
                self._played.unevaluated[subjects[card], cause] += count
        self._played.events.seal()
        return self._played

    def _record(
        self, engine: Engine, event: Message | ToolCall, found: Verdicts, logged: list[str] | None = None
    ) -> None:
        if not self._silent:
            self._offset = self._played.events.size
            self._played.events.write(_encode(event) + b"\n")
            engine.log_fires(event, found, logged)

    def _log(self, subjects: dict[str, int], fire: Fire) -> None:
        self._played.fires.append((subjects[fire.card], fire, self._offset))


@dataclass
class _Wait:
    calls: list[tuple[ToolCall, list[str]]]  # Each with the fires already logged.
    ends: float | None
    news: bool = False


@dataclass
class Thread:
    """One session in one engine."""

    session: str
    memories: dict[str, dict[str, Memory]] = field(default_factory=lambda: {"": {}})  # By sub-agent's run.
    wait: _Wait | None = None

    def take(self, player: Player, engine: Engine, record: Record, message: Message) -> None:
        self.sit_out(player, engine, message)
        memories = self._memories(engine, record)
        if player.hear(engine, message, memories) and self.wait and message.refines:
            self.wait.news = True
        if record.tool_calls and engine.listeners["call"]:
            self._judge(player, engine, [(call, []) for call in to_calls(record)], memories)

    def sit_out(self, player: Player, engine: Engine, coming: Message | None = None) -> None:
        """Ends a wait, unless a refinement comes during it. If one came, the calls are judged again."""
        while wait := self.wait:
            if coming and coming.refines and (coming.time is None or wait.ends is None or coming.time <= wait.ends):
                return
            self.wait = None
            if wait.news:
                calls = [(replace(call, time=wait.ends), logged) for call, logged in wait.calls]
                self._judge(player, engine, calls, self.memories[""])

    def _judge(
        self, player: Player, engine: Engine, calls: list[tuple[ToolCall, list[str]]], memories: dict[str, Memory]
    ) -> None:
        delay = max([player.weigh(engine, call, memories, logged) for call, logged in calls])
        first = calls[0][0]
        if delay > 0 and not first.subagent:
            self.wait = _Wait(calls, None if first.time is None else first.time + delay)

    def _memories(self, engine: Engine, record: Record) -> dict[str, Memory]:
        """A sub-agent has its own, which starts from its parent's for the cards that hand theirs down."""
        run = record.subagent
        if run and (run not in self.memories or record.role == "user"):
            self.memories[run] = self.memories.get(run, {}) | engine.inherited_memories(self.memories[""])
        return self.memories[run]


def play(job: Job, rows: list[bytes], carried: list[Thread], more: bool) -> tuple[Played, list[Thread]]:
    """Runs whole sessions, in order. With `more`, the last goes on in the next task, which is given its threads."""
    setup = set_up(job)
    player = Player(job, setup, setup.select(remembering=True))
    threads = pickle.loads(pickle.dumps(carried))  # A scheduler may run a task twice on the same arguments.

    def end_session() -> None:
        for thread, engine in zip(threads, player.engines, strict=False):
            thread.sit_out(player, engine)

    def take(record: Record) -> None:
        message = to_message(record, *author_of(record, setup.machinery))
        for thread, engine in zip(threads, player.engines, strict=True):
            thread.take(player, engine, record, message)

    for record in map(decode_record, rows):
        if not threads or threads[0].session != record.session:
            end_session()
            threads = [Thread(record.session) for _ in player.engines]
        if job.covers(record.time):
            take(record)
        else:
            end_session()
            with player.silently():
                take(record)
            for thread in threads:
                thread.wait = None
    if not more:
        end_session()
    return player.finish(), threads if more else []
