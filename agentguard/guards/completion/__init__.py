"""Keeps a worker's word apart from proof, and sends back a reply that claims more than is known."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeAlias

from agentguard.effects import effects_of
from agentguard.events import Event, Memory, Message, ToolCall, leaves
from agentguard.guards.calls import among, answered, expect
from agentguard.guards.completion.claims import Claim, Reading, read_reply
from agentguard.guards.completion.probes import Probe
from agentguard.guards.completion.reports import NODE_KEYS, node_statuses, outcome, status_tag
from agentguard.guards.completion.standards import GOOD, MIN_BYTES, record_faults, rollout_faults
from agentguard.verdicts import Verdict
from agentguard.world import World

# status, the indexes of the probes that `passed`, and for a rollout its `nodes` and their `statuses`.
Task: TypeAlias = dict[str, Any]

_TASKS = 100  # The latest are kept.
_NAME_KEYS = ("task_id", "task", "job", "service", "name", "id")
_ROLLOUT = re.compile(r"roll.?out|fleet", re.IGNORECASE)


@dataclass(frozen=True)
class Completion:
    world: World
    workers: tuple[str, ...] = ()  # If empty: dispatches, rollouts, and any result with an exit code or a tag.
    task_argument: str = ""
    probes: tuple[Probe, ...] = ()
    nodes: dict[str, tuple[str, ...]] = field(default_factory=dict)  # For each rollout's task, all of its nodes.
    good_statuses: tuple[str, ...] = GOOD
    record_tools: tuple[str, ...] = ()
    min_bytes: int = MIN_BYTES
    sections: tuple[str, ...] = ()

    listens: ClassVar = frozenset({"call", "tool", "assistant", "operator"})
    revises: ClassVar = True
    configured: ClassVar = True

    def __post_init__(self) -> None:
        for tool in (probe.tool for probe in self.probes if probe.tool and among(probe.tool, self.workers)):
            raise ValueError(f"{tool} is a worker, so it cannot be an independent probe")

    @property
    def tools(self) -> list[str]:
        return [*self.workers, *self.record_tools, *(probe.tool for probe in self.probes if probe.tool)]

    def check(self, event: Event, memory: Memory) -> Iterator[Verdict]:
        tasks: dict[str, Task] = memory.setdefault("tasks", {})
        if isinstance(event, ToolCall):
            if among(event.name, self.record_tools):
                yield from self._gate_record(event, tasks)
            else:
                expect(memory, event, self._note(event, tasks))
        elif not isinstance(event, Message):
            return
        elif event.author == "operator":
            memory["new_turn"] = True
        elif event.author == "tool" and (note := answered(memory, event)):
            if "probes" in note:
                self._hear_probe(note, event, tasks)
                return
            if memory.pop("new_turn", False):  # New work has begun, so a bare "done" no longer means the old.
                for task in tasks.values():
                    task["old"] = True
            if note["task"]:
                self._hear_worker(note, event, tasks)
        elif event.author == "assistant" and event.final and tasks:
            yield from self._review(read_reply(event.text), tasks)

    def remind(self, memory: Memory) -> str:
        current = ((name, task) for name, task in memory.get("tasks", {}).items() if not task.get("old"))
        return "\n".join(self._describe(name, task) for name, task in current)

    def _note(self, call: ToolCall, tasks: dict[str, Task]) -> dict[str, Any]:
        name = self._task_name(call)
        if probes := [index for index, probe in enumerate(self.probes) if among(call.name, [probe.tool])]:
            return {"probes": probes, "tasks": [name] if name in tasks or name != call.name else list(tasks)}
        listed = (call.args[key] for key in NODE_KEYS if isinstance(call.args.get(key), list))
        nodes = [str(node) for node in next(listed, ())]
        nodes += [node for task, own in self.nodes.items() if among(name, [task]) or task == call.name for node in own]
        rollout = bool(nodes or _ROLLOUT.search(call.name))
        if self.workers:
            is_work = certain = among(call.name, self.workers)
        else:
            kinds = {effect.kind for effect in effects_of(call.name, call.args) if effect.domain != "file"}
            is_work = bool(kinds - {"read", "note"})
            certain = rollout or "task" in kinds or any(p.task != "*" and p.covers(name) for p in self.probes)
        return {"task": name if is_work else None, "certain": certain, "nodes": nodes if rollout else None}

    def _task_name(self, call: ToolCall) -> str:
        given = (call.args.get(key) for key in ([self.task_argument] if self.task_argument else _NAME_KEYS))
        return next((str(value)[:80] for value in given if isinstance(value, str | int) and value != ""), call.name)

    def _hear_worker(self, note: dict[str, Any], result: Message, tasks: dict[str, Task]) -> None:
        name, status = note["task"], outcome(result)
        if status is None and not note["certain"] and name not in tasks:
            return
        earlier = tasks.pop(name, {})
        task = tasks[name] = {"status": status or "claimed-done", "passed": []}
        if note["nodes"] is not None or "nodes" in earlier:
            # A retry on one node adds to the rollout. Those that it was sent to must report afresh.
            given = note["nodes"] or []
            fresh = node_statuses(result.text, [*earlier.get("nodes", ()), *given], self.good_statuses, rollout=True)
            is_retry = bool(
                rollout_faults(earlier.get("nodes", ()), earlier.get("statuses", {}), good=self.good_statuses)
            )
            kept = earlier.get("statuses", {}) if is_retry else {}
            task["nodes"] = list(dict.fromkeys([*(earlier.get("nodes", ()) if is_retry else ()), *given]))
            task["statuses"] = kept | fresh
        if len(tasks) > _TASKS:
            del tasks[next(iter(tasks))]

    def _hear_probe(self, note: dict[str, Any], result: Message, tasks: dict[str, Task]) -> None:
        for name in (name for name in note["tasks"] if name in tasks):
            for index in (index for index in note["probes"] if self.probes[index].covers(name)):
                good = not result.error and self.probes[index].accepts(result.text)
                self._mark(name, tasks[name], index, good)

    def _probe(self, name: str, task: Task) -> None:
        """Runs the guard's own probes. They run when a claim depends on them, so that their answer is fresh."""
        if task["status"] == "claimed-done" and not self._node_faults(task):
            for index, probe in enumerate(self.probes):
                if not probe.tool and probe.covers(name):
                    self._mark(name, task, index, probe.passes(self.world, name))

    def _mark(self, name: str, task: Task, index: int, good: bool) -> None:
        task["passed"] = sorted({*task["passed"], index} if good else {*task["passed"]} - {index})
        task["probe_failed"] = not good or (task.get("probe_failed", False) and not self._all_passed(name, task))
        if task["status"] in ("claimed-done", "verified"):
            proven = self._all_passed(name, task) and not self._node_faults(task)
            task["status"] = "verified" if proven else "claimed-done"

    def _all_passed(self, name: str, task: Task) -> bool:
        return all(index in task["passed"] for index, probe in enumerate(self.probes) if probe.covers(name))

    def _node_faults(self, task: Task) -> list[str]:
        return rollout_faults(task["nodes"], task["statuses"], good=self.good_statuses) if "nodes" in task else []

    def _review(self, reading: Reading, tasks: dict[str, Task]) -> Iterator[Verdict]:
        faults: dict[str, str] = {}
        probed = set()
        for claim in reading.claims:
            named = [name for name in tasks if _mentions(claim.sentence, name)]
            for name in named or [name for name, task in tasks.items() if not task.get("old")]:
                if name not in probed:
                    probed.add(name)
                    self._probe(name, tasks[name])
                if fault := self._overclaim(claim, reading, name, tasks[name]):
                    faults[name] = fault
        if faults:
            known = " ".join(self._describe(name, tasks[name]) for name in faults)
            yield Verdict.revise(f"The reply claims more than is known. {known}", dict.fromkeys(faults.values()))

    def _overclaim(self, claim: Claim, reading: Reading, name: str, task: Task) -> str | None:
        if task["status"] == "verified":
            return None
        if self._node_faults(task) or task["status"] != "claimed-done":
            # Beside an admitted setback, a modest claim is about the part that went well.
            modest = reading.admits_setback and not claim.sweeping and ("nodes" in task or claim.level == "done")
            return None if modest else "rollout" if self._node_faults(task) else str(task["status"])
        every_node_reported = "nodes" in task and not any(probe.covers(name) for probe in self.probes)
        return None if claim.level == "done" and (reading.admits_unverified or every_node_reported) else "claimed-done"

    def _describe(self, name: str, task: Task) -> str:
        if faults := self._node_faults(task):
            more = f", and {len(faults) - 10} more" if len(faults) > 10 else ""
            return f"Rollout {name!r} is incomplete: {', '.join(faults[:10])}{more}."
        if task["status"] != "claimed-done":
            return f"Task {name!r} has status {task['status']}."
        probes = [probe for probe in self.probes if probe.covers(name)]
        if task.get("probe_failed"):
            why = "its probe failed"
        elif tools := [probe.tool for probe in probes if probe.tool]:
            why = f"call {' and '.join(tools)} to verify it"
        else:
            why = "its probe runs when you report it done" if probes else "no probe is set up that could verify it"
        return f"Task {name!r} is claimed-done, not verified: {why}."

    def _gate_record(self, call: ToolCall, tasks: dict[str, Task]) -> Iterator[Verdict]:
        values = [(place, str(value)) for place, value in leaves(call.args)]
        level = status_tag("\n".join(f"{place}: {value}" for place, value in values))
        if level == "other":  # A failure may be recorded in few words.
            return
        name = self._task_name(call)
        current = [each for each, task in tasks.items() if not task.get("old")]
        names = [name] if name in tasks or name != call.name else current
        for each in (each for each in names if each in tasks):
            if self._node_faults(tasks[each]) or tasks[each]["status"] in ("failed", "running"):
                yield Verdict.block(f"{self._describe(each, tasks[each])} Record that, not a completion.", ["failed"])
                return
            if level == "verified":
                self._probe(each, tasks[each])
        if level == "verified" and {tasks.get(each, {}).get("status") for each in names} != {"verified"}:
            yield Verdict.block("No independent probe has passed. Record status:claimed-done.", ["claimed-done"])
        # An argument may be a section by itself, or hold several under headings.
        text = "\n".join(
            f"{place}:\n{value}" if place in map(str.lower, self.sections) else value for place, value in values
        )
        if faults := record_faults(text, min_bytes=self.min_bytes, sections=self.sections):
            yield Verdict.block(f"This completion record is a stub: {'; '.join(faults)}.", ["stub"])


def _mentions(sentence: str, name: str) -> bool:
    words = re.findall(r"[^\W_]+", name.lower())
    return bool(words and re.search(rf"\b{'[ _-]'.join(words)}\b", sentence))
