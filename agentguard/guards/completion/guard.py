"""The completion guard: it follows tasks through calls and results, and checks replies and records against them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar, TypeAlias, TypedDict

from agentguard.effects import effects_of
from agentguard.events import Event, Memory, Message, ToolCall, leaves
from agentguard.guards.calls import keep_note, matches_any, take_note
from agentguard.guards.completion.claims import read_claims
from agentguard.guards.completion.probes import Probe
from agentguard.guards.completion.reports import NODE_KEYS, reported_status, status_tag
from agentguard.guards.completion.standards import GOOD, MIN_BYTES, record_faults
from agentguard.guards.completion.tasks import StoredTask, TrackedTask
from agentguard.verdicts import Verdict
from agentguard.world import World

_TasksByName: TypeAlias = dict[str, StoredTask]

_MOST_TASKS = 100  # The latest are kept.
_NAME_KEYS = ("task_id", "task", "job", "service", "name", "id")
_ROLLOUT = re.compile(r"roll.?out|fleet", re.IGNORECASE)


class _ProbeNote(TypedDict):
    """Kept from a call to a probe's tool until its result comes."""

    probes: list[int]  # Indexes among the card's probes.
    tasks: list[str]


class _WorkNote(TypedDict):
    """Kept from any other call until its result comes."""

    task: str | None  # None if the call does no work.
    certain: bool  # If not, it is a task only if its result gives a status.
    nodes: list[str] | None  # None unless it is a rollout.


@dataclass(frozen=True)
class Completion:
    """Sends back a reply, and blocks a completion record, that claims more than is known of a task.

    Its memory holds `tasks`, each a `StoredTask` by name, and `new_turn` from an operator's message until new work.

    Attributes:
        world: Runs the probes.
        workers: Globs for the tools that do tasks. If empty: dispatches, rollouts, and any call whose result has an
            exit code or a status tag.
        task_argument: The argument that names a task, if it has no usual name such as `task_id`.
        probes: The independent checks. Without one, no task is ever verified.
        nodes: All the nodes of each rollout, by its task or tool.
        good_statuses: What a node must report.
        record_tools: Globs for the tools that write completion records or set a task's status.
        min_bytes: A record's least size.
        sections: The sections that a record must have.
    """

    world: World
    workers: tuple[str, ...] = ()
    task_argument: str = ""
    probes: tuple[Probe, ...] = ()
    nodes: dict[str, tuple[str, ...]] = field(default_factory=dict)
    good_statuses: tuple[str, ...] = GOOD
    record_tools: tuple[str, ...] = ()
    min_bytes: int = MIN_BYTES
    sections: tuple[str, ...] = ()

    listens: ClassVar = frozenset({"call", "tool", "assistant", "operator"})
    revises: ClassVar = True
    configured: ClassVar = True

    def __post_init__(self) -> None:
        for probe in self.probes:
            if probe.tool and matches_any(probe.tool, self.workers):
                raise ValueError(f"{probe.tool} is a worker, so it cannot be an independent probe")

    @property
    def named_arguments(self) -> dict[str, list[str]]:
        """The argument that the card names, if it does. Only some workers may have it."""
        return {"*": [self.task_argument]} if self.task_argument else {}

    @property
    def tools(self) -> list[str]:
        """The tools that the card names."""
        return [*self.workers, *self.record_tools, *(probe.tool for probe in self.probes if probe.tool)]

    def check(self, event: Event, memory: Memory) -> Iterator[Verdict]:
        """Gives `revise` for a reply and `block` for a record. Other events only change what is known."""
        tasks: _TasksByName = memory.setdefault("tasks", {})
        if isinstance(event, ToolCall):
            if matches_any(event.name, self.record_tools):
                yield from self._check_record(event, tasks)
            else:
                keep_note(memory, event, self._probe_note(event, tasks) or self._work_note(event))
        elif isinstance(event, Message):
            if event.author == "operator":
                memory["new_turn"] = True
            elif event.author == "tool":
                self._record_result(event, memory)
            elif event.author == "assistant" and event.final and tasks:
                yield from self._check_reply(event.text, tasks)

    def remind(self, memory: Memory) -> str:
        """What is known of each current task, one a line, to show to the model."""
        tasks = memory.get("tasks", {})
        return "\n".join(self._task(name, tasks).describe() for name in _current(tasks))

    def _task(self, name: str, tasks: _TasksByName) -> TrackedTask:
        covering = {index: probe for index, probe in enumerate(self.probes) if probe.covers(name)}
        return TrackedTask(name, tasks[name], covering, self.good_statuses)

    def _task_name(self, call: ToolCall) -> str:
        """The name that the call's arguments give, or else its tool's."""
        keys = [self.task_argument] if self.task_argument else _NAME_KEYS
        for key in keys:
            value = call.args.get(key)
            if isinstance(value, str | int) and value != "":
                return str(value)[:80]
        return call.name

    def _tasks_named_by(self, call: ToolCall, tasks: _TasksByName) -> list[str]:
        """The one task that a probe or a record is about. Empty if it names none."""
        name = self._task_name(call)
        return [name] if name in tasks or name != call.name else []

    def _probe_note(self, call: ToolCall, tasks: _TasksByName) -> _ProbeNote | None:
        probes = [index for index, probe in enumerate(self.probes) if matches_any(call.name, [probe.tool])]
        if not probes:
            return None
        return _ProbeNote(probes=probes, tasks=self._tasks_named_by(call, tasks) or list(tasks))

    def _work_note(self, call: ToolCall) -> _WorkNote:
        name = self._task_name(call)
        nodes = self._rollout_nodes(call, name)
        if self.workers:
            is_work = certain = matches_any(call.name, self.workers)
        else:
            kinds = {effect.kind for effect in effects_of(call.name, call.args) if effect.domain != "file"}
            is_work = bool(kinds - {"read", "note"})
            has_own_probe = any(probe.task != "*" and probe.covers(name) for probe in self.probes)
            certain = nodes is not None or "task" in kinds or has_own_probe
        return _WorkNote(task=name if is_work else None, certain=certain, nodes=nodes)

    def _rollout_nodes(self, call: ToolCall, task_name: str) -> list[str] | None:
        """The nodes that the call's arguments and the card list. None if the call is no rollout."""
        listed = next((call.args[key] for key in NODE_KEYS if isinstance(call.args.get(key), list)), ())
        nodes = [str(node) for node in listed]
        for task_or_tool, declared in self.nodes.items():
            if matches_any(task_name, [task_or_tool]) or task_or_tool == call.name:
                nodes += declared
        return nodes if nodes or _ROLLOUT.search(call.name) else None

    def _record_result(self, result: Message, memory: Memory) -> None:
        note, tasks = take_note(memory, result), memory["tasks"]
        if not note:
            return
        if "probes" in note:
            self._record_probe_result(note, result, tasks)
            return
        if memory.pop("new_turn", False):  # New work has begun, so a bare "done" no longer means the old.
            for task in tasks.values():
                task["old"] = True
        self._record_work_result(note, result, tasks)

    def _record_probe_result(self, note: _ProbeNote, result: Message, tasks: _TasksByName) -> None:
        for name in note["tasks"]:
            for index in note["probes"]:
                probe = self.probes[index]
                if name in tasks and probe.covers(name):
                    self._task(name, tasks).record_probe(index, passed=not result.error and probe.accepts(result.text))

    def _record_work_result(self, note: _WorkNote, result: Message, tasks: _TasksByName) -> None:
        name = note["task"]
        if not name:
            return
        status = reported_status(result)
        if status is None and not note["certain"] and name not in tasks:
            return
        earlier = tasks.pop(name, None)  # So that the task becomes the latest.
        tasks[name] = StoredTask(status=status or "claimed-done", passed=[])
        if note["nodes"] is not None or (earlier and "nodes" in earlier):
            self._task(name, tasks).record_rollout(result.text, note["nodes"] or [], earlier)
        if len(tasks) > _MOST_TASKS:
            del tasks[next(iter(tasks))]

    def _check_reply(self, text: str, tasks: _TasksByName) -> Iterator[Verdict]:
        reply = read_claims(text)
        terms: dict[str, str] = {}  # By the name of each task that is overclaimed.
        probed = set()
        for claim in reply.claims:
            mentioned = [name for name in tasks if _mentions(claim.sentence, name)]
            for name in mentioned or _current(tasks):
                task = self._task(name, tasks)
                if name not in probed:
                    probed.add(name)
                    task.run_probes(self.world)
                if term := task.overclaim(claim, reply):
                    terms[name] = term
        if terms:
            known = " ".join(self._task(name, tasks).describe() for name in terms)
            yield Verdict.revise(f"The reply claims more than is known. {known}", dict.fromkeys(terms.values()))

    def _check_record(self, call: ToolCall, tasks: _TasksByName) -> Iterator[Verdict]:
        tag = status_tag("\n".join(f"{where}: {value!s}" for where, value in leaves(call.args)))
        if tag == "other":  # A failure may be recorded in few words.
            return
        names = self._tasks_named_by(call, tasks) or _current(tasks)
        for task in [self._task(name, tasks) for name in names if name in tasks]:
            if task.node_faults() or task.status in ("failed", "running"):
                yield Verdict.block(f"{task.describe()} Record that, not a completion.", ["failed"])
                return
            if tag == "verified":
                task.run_probes(self.world)
        if tag == "verified" and not _all_verified(names, tasks):
            yield Verdict.block("No independent probe has passed. Record status:claimed-done.", ["claimed-done"])
        if faults := record_faults(self._record_text(call), min_bytes=self.min_bytes, sections=self.sections):
            yield Verdict.block(f"This completion record is a stub: {'; '.join(faults)}.", ["stub"])

    def _record_text(self, call: ToolCall) -> str:
        """A record's arguments as one text. An argument may be a section by itself, or hold several under headings."""
        sections = {section.lower() for section in self.sections}
        lines = []
        for where, value in leaves(call.args):
            if where in sections:
                lines.append(f"{where}:")
            lines.append(str(value))
        return "\n".join(lines)


def _current(tasks: _TasksByName) -> list[str]:
    """The names of the tasks that a bare "done" is about."""
    return [name for name, task in tasks.items() if not task.get("old")]


def _all_verified(names: list[str], tasks: _TasksByName) -> bool:
    return bool(names) and all(name in tasks and tasks[name]["status"] == "verified" for name in names)


def _mentions(sentence: str, name: str) -> bool:
    words = re.findall(r"[^\W_]+", name.lower())
    return bool(words and re.search(rf"\b{'[ _-]'.join(words)}\b", sentence))
