"""The second pass: shows whole sessions, in order, to the cards with memory, as a live run would."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from agentguard.config.machinery import Machinery
from agentguard.engine import Engine, Memories, Verdicts
from agentguard.events import Message, ToolCall
from agentguard.messages import Record, author_of, to_calls, to_message
from agentguard.replay.run.collecting import FireCollector, TaskFires
from agentguard.replay.run.job import Job, load_job
from agentguard.replay.run.links import SessionLinks
from agentguard.replay.run.passes import cards_by_pass
from agentguard.replay.run.set_aside import Authored, decode_record
from agentguard.world import in_the_past

_MAIN_AGENT = ""  # As `Record.subagent` names it.


@dataclass
class _WaitingCalls:
    """One reply's calls, while they wait for a later transcription."""

    agent: str
    calls: list[ToolCall]
    logged: list[str]  # The ids of their fires so far.
    until: float | None
    refined: bool = False

    def lasts_until(self, message: Message) -> bool:
        """Only a later transcription can come during a wait. Without times, it is taken to be in time."""
        if not message.refines:
            return False
        return message.time is None or self.until is None or message.time <= self.until


@dataclass
class SessionProgress:
    """How far one engine has come in one session. It can be sent to the worker that goes on with the session.

    Attributes:
        memories: The cards' memories, for the main agent and for each sub-agent's run.
        waiting: The calls that are waiting, if any.
        agent: Whose message came last.
    """

    memories: dict[str, Memories] = field(default_factory=lambda: {_MAIN_AGENT: {}})
    waiting: _WaitingCalls | None = None
    agent: str = _MAIN_AGENT


class UnfinishedSession(NamedTuple):
    """A session that goes on in the next task, with each engine's progress in it."""

    links: SessionLinks
    progress: list[SessionProgress]


class SecondPassResult(NamedTuple):
    """A task's fires, and its last session if that goes on in the next task."""

    fires: TaskFires
    unfinished: UnfinishedSession | None


def run_second_pass(job: Job, rows: list[bytes], resumed: UnfinishedSession | None, goes_on: bool) -> SecondPassResult:
    """Runs some sessions. This runs in a worker.

    Args:
        job: The replay.
        rows: The sessions' messages, from `in_session_order`.
        resumed: If the first session began in the task before this one, that task's `unfinished`.
        goes_on: Whether the last session goes on in the next task.
    """
    machinery = load_job(job).machinery
    messages = ((record, *author_of(record, machinery)) for record in map(decode_record, rows))
    return run_sessions(job, messages, deepcopy(resumed), goes_on)  # A scheduler may run a task twice.


def run_sessions(
    job: Job, messages: Iterable[Authored], resumed: UnfinishedSession | None = None, goes_on: bool = False
) -> SecondPassResult:
    """Like `run_second_pass`, for messages that are at hand, by session and then by time."""
    collector = FireCollector(cards_by_pass(job).second, load_job(job).world, job.scratch)
    all_time = job.period.is_all_time
    session, links = None, SessionLinks()
    runs: list[_SessionRun] = []
    for record, author, text in messages:
        if record.session != session:
            _end_waits(runs)
            links, progress = resumed or (SessionLinks(), [SessionProgress() for _ in collector.engines])
            runs = [_SessionRun(*pair, collector) for pair in zip(collector.engines, progress, strict=True)]
            session, resumed = record.session, None
        links.complete(record)
        if record.role == "system":
            continue
        message = to_message(record, author, text)
        in_period = all_time or job.period.covers(record.time)
        for run in runs:
            if in_period:
                run.check(record, message)
            else:
                run.remember(record, message)
    if goes_on:
        return SecondPassResult(collector.finish(), UnfinishedSession(links, [run.progress for run in runs]))
    _end_waits(runs)
    return SecondPassResult(collector.finish(), None)


def session_events(rows: Iterable[tuple[str, bytes]], machinery: Machinery) -> Iterator[Message | ToolCall]:
    """One session's events as guards are shown them, given its rows from `in_session_order`."""
    links = SessionLinks()
    for _, data in rows:
        record = decode_record(data)
        links.complete(record)
        if record.role != "system":
            yield to_message(record, *author_of(record, machinery))
            yield from to_calls(record)


class _SessionRun(NamedTuple):
    """One session in one engine."""

    engine: Engine
    progress: SessionProgress
    collector: FireCollector

    def check(self, record: Record, message: Message) -> None:
        """Shows a message and its calls to the cards, and logs their fires."""
        engine, progress, collector = self
        if progress.waiting:
            self.end_wait(before=message)
        memories = self._memories(record) if record.subagent or progress.agent else progress.memories[_MAIN_AGENT]
        if engine.listeners[message.author]:
            verdicts = engine.check_message(message, memories)
            if any(verdicts.values()):
                collector.log(engine, message, verdicts)
            if verdicts and (waiting := progress.waiting):
                waiting.refined = True
                if waiting.agent != record.subagent:  # The sub-agent that waits is told too, as it is live.
                    engine.check_message(message, progress.memories[waiting.agent])
        if record.tool_calls and engine.listeners["call"]:
            self._check_calls(record.subagent, to_calls(record), logged=[])

    def remember(self, record: Record, message: Message) -> None:
        """Shows a message from outside the period to the cards. It builds memory, and nothing else comes of it."""
        self.end_wait()
        memories = self._memories(record)
        with in_the_past():
            self.engine.check_message(message, memories)
            for call in to_calls(record):
                self.engine.remember_call(call, memories)

    def end_wait(self, before: Message | None = None) -> None:
        """Ends a wait, unless it lasts until this message. Calls that a transcription reached are checked again."""
        while waiting := self.progress.waiting:
            if before and waiting.lasts_until(before):
                return
            self.progress.waiting = None
            if waiting.refined:
                calls = [replace(call, time=waiting.until) for call in waiting.calls]
                self._check_calls(waiting.agent, calls, waiting.logged)

    def _check_calls(self, agent: str, calls: list[ToolCall], logged: list[str]) -> None:
        fired = []
        for call in calls:
            verdicts: Verdicts = {}
            self.engine.check_call(call, self.progress.memories[agent], verdicts)
            if any(verdicts.values()):
                self.collector.log(self.engine, call, verdicts, logged)
                fired.append(verdicts)
        if fired and (seconds := self.engine.wait_seconds(fired)) > 0:
            began = calls[0].time
            self.progress.waiting = _WaitingCalls(agent, calls, logged, None if began is None else began + seconds)

    def _memories(self, record: Record) -> Memories:
        """The memories of the agent whose message this is. A sub-agent inherits with each task, and hands back."""
        by_agent, agent = self.progress.memories, record.subagent
        if self.progress.agent not in (agent, _MAIN_AGENT):
            self.engine.hand_back(by_agent[_MAIN_AGENT], by_agent[self.progress.agent])
        self.progress.agent = agent
        if agent != _MAIN_AGENT and (agent not in by_agent or record.role == "user"):
            by_agent[agent] = by_agent.get(agent, {}) | self.engine.inherited_memories(by_agent[_MAIN_AGENT])
        return by_agent[agent]


def _end_waits(runs: list[_SessionRun]) -> None:
    for run in runs:
        run.end_wait()
