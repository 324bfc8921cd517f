"""Hands each event to the part of the locks that deals with it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from msgspec import structs

from agentguard.effects import Effect, effects_of, is_dispatch
from agentguard.events import Command, Event, Memory, Message, ToolCall
from agentguard.guards.calls import matches_any
from agentguard.guards.locks import customers, judge, speech
from agentguard.guards.locks.lifecycle import (
    dispatches,
    guessing,
    host_answers,
    slash_commands,
    store,
    turns,
    undoing,
    waivers,
)
from agentguard.guards.locks.lifecycle.lock import Lock, StoredLock
from agentguard.guards.locks.match.evidence import Match
from agentguard.guards.locks.match.matching import breach
from agentguard.verdicts import Verdict

_ANY_CALL = frozenset({"run", "use"})  # Actions that say nothing of which tool is meant.


@dataclass(frozen=True)
class Keeper:
    """Does the work of a `ConstraintLock`, which describes these options."""

    does: dict[str, str]
    dispatch_tools: tuple[str, ...]
    high_impact: tuple[str, ...]
    settle_seconds: float
    own_domains: tuple[str, ...]
    customer_may_restrict: tuple[str, ...]
    guess_in_code: bool

    def check(self, event: Event, memory: Memory) -> Iterable[Verdict]:
        """The verdicts on one event."""
        if isinstance(event, ToolCall):
            return self._check_call(event, memory)
        if isinstance(event, Command):
            return self._obey(event, memory)
        if event.speaker == "customer":
            return customers.as_customer(partial(_read, event, memory), memory, self._tools_restricted_by)
        if event.speaker == "staff" and any("only_for" in stored for stored in memory.get("locks", ())):
            return customers.as_staff(partial(_read, event, memory), memory)
        return _read(event, memory)

    def remind(self, memory: Memory) -> str:
        """The locks, one a line. The same locks always give the same text."""
        lines = list(map(customers.line_for, memory.get("locks", ())))
        if "flips" in memory:
            lines.append(f"{speech.both_versions(memory)} Show them both versions and ask which they meant.")
        return "\n".join(lines)

    def dispatch(self, call: ToolCall, memory: Memory) -> dict[str, Any] | None:
        """A dispatch's arguments with the locks added to its task. None for any other call."""
        if not memory.get("locks") or not self._is_dispatch(call.name):
            return None
        binding = [stored for stored in memory["locks"] if not judge.may_be_delegated(Lock.from_stored(stored))]
        return dispatches.with_locks(call.args, map(customers.line_for, binding)) if binding else None

    def _check_call(self, call: ToolCall, memory: Memory) -> Iterator[Verdict]:
        host_answers.note_call(call, memory)
        if memory.get("full"):
            yield Verdict.block(store.limit_reached(), ["limit"])
        if judge.can_stop(memory.get("locks", ())):
            yield from self._judge(call, memory)
        elif undoing.may_edit(call):
            undoing.note_changes(undoing.plain_edit(call) or self.effects(call), memory)
        if ("flips" in memory or "spoken_at" in memory) and self._is_high_impact(call.name):
            yield from speech.check_call(call, memory, self.settle_seconds)

    def _judge(self, call: ToolCall, memory: Memory) -> list[Verdict]:
        effects = self.effects(call)
        broken = self._broken_locks(call, effects, memory)
        if not broken:
            undoing.note_changes(effects, memory)
            return []
        memory["spoken_of"] = [lock.id for lock, _ in broken]
        memory["in_the_way"] = list(memory["spoken_of"])
        guessing.note_stop(call, broken, memory)
        return [_stop(call, lock, memory, blocks=_blocks(lock, level)) for lock, level in broken]

    def _broken_locks(self, call: ToolCall, effects: Sequence[Effect], memory: Memory) -> list[tuple[Lock, Match]]:
        locks = customers.binding(memory.get("locks", ()), call.name, self.customer_may_restrict)
        broken = judge.broken_locks(effects, locks, memory, self.own_domains, guess_in_code=self.guess_in_code)
        if "waived" in memory:
            broken = [(lock, level) for lock, level in broken if not waivers.is_waived(lock, call, memory)]
        if broken and (call.subagent or self._is_dispatch(call.name)):
            return [(lock, level) for lock, level in broken if not judge.may_be_delegated(lock)]
        return broken

    def breaches(
        self, effects: Sequence[Effect], locks: Sequence[StoredLock], memory: Memory
    ) -> list[tuple[Lock, bool]]:
        """Each of the locks that the effects go against, and whether that blocks the call or only holds it."""
        broken = judge.broken_locks(effects, locks, memory, self.own_domains, guess_in_code=self.guess_in_code)
        return [(lock, _blocks(lock, level)) for lock, level in broken]

    def _tools_restricted_by(self, lock: Lock) -> list[str]:
        """Those of the tools that a customer may restrict which do what the lock forbids, going by their names."""
        return [glob for glob in self.customer_may_restrict if not lock.only_reminds and self._is_about(lock, glob)]

    def _is_about(self, lock: Lock, glob: str) -> bool:
        if not (tool := glob.replace("*", "").strip("_")):
            return True
        rule = lock.rule
        for evidence in judge.evidence_of(self.effects(ToolCall(name=tool, args={}))):
            if breach(rule, evidence) is Match.CLEAR or evidence.does(*rule.verb.forbids - _ANY_CALL):
                return True
        return False

    def _obey(self, command: Command, memory: Memory) -> Iterable[Verdict]:
        if command.name == "release":
            return _release(command, memory)
        if command.name == "answer":
            return self._take_answer(command, memory)
        return ()

    def _take_answer(self, answer: Command, memory: Memory) -> Iterator[Verdict]:
        """The operator has answered a hold. With `lift`, the locks that held the call end."""
        call = ToolCall(name=answer.args["tool"], args=answer.args.get("args", {}))
        effects = self.effects(call)
        if answer.args.get("lift") is True:
            yield from store.release(
                memory, {lock.id for lock, _ in self._broken_locks(call, effects, memory)}, "answer"
            )
        if answer.args["type"] == "approve":
            undoing.note_changes(effects, memory)
        if answer.args["type"] != "reject" and self._is_high_impact(call.name):
            yield from speech.settle(memory, "answer")

    def effects(self, call: ToolCall) -> list[Effect]:
        """What a call does."""
        declared = self._declared(call.name)
        return [] if declared == "nothing" else effects_of(call.name, call.args, declared)

    def _declared(self, tool: str) -> str:
        """What the card says that the tool does."""
        for glob, phrase in self.does.items():
            if matches_any(tool, [glob]):
                return phrase
        if self.dispatch_tools and matches_any(tool, self.dispatch_tools):
            return "dispatch"
        return ""

    def _is_dispatch(self, tool: str) -> bool:
        declared = self._declared(tool)
        return declared == "dispatch" if declared else is_dispatch(tool)

    def _is_high_impact(self, tool: str) -> bool:
        return matches_any(tool, self.high_impact) or self._is_dispatch(tool)


def _read(event: Message, memory: Memory) -> Iterable[Verdict]:
    if event.refines:
        return speech.refine(event, memory)
    if event.author in ("operator", "machine") and (command := slash_commands.typed_command(event)):
        arguments = event.text if event.author == "operator" else ""
        return _check_message(structs.replace(event, text=f"{command}\n{arguments}"), memory)
    if event.author == "operator":
        return _check_message(event, memory)
    if event.author == "tool":
        return guessing.take_result(event, memory) + host_answers.take_result(event, memory)
    if event.author == "assistant" and not event.subagent:
        if judge.can_stop(memory.get("locks", ())):
            undoing.note_admission(event.text, memory)
        if event.final:
            turns.note_reply(event.text, memory)
    return ()


def _check_message(message: Message, memory: Memory) -> Iterator[Verdict]:
    reading = turns.read_turn(message.text, memory)
    verdicts = list(turns.apply_turn(message, reading, memory))
    yield from verdicts
    if "flips" in memory:
        ended_a_lock = any(verdict.action == "release" for verdict in verdicts)
        yield from speech.settle_in_words(reading, memory, ended_a_lock=ended_a_lock)
    yield from speech.note_message(message, memory)


def _release(command: Command, memory: Memory) -> Iterator[Verdict]:
    """A release may have waited while the card was off. It ends only the locks that it was given `among`."""
    wanted, among = command.args.get("lock"), command.args.get("among")
    named = {stored["id"] for stored in memory.get("locks", ()) if wanted in (None, stored["id"])}
    ended = named if among is None else named.intersection(among)
    yield from store.release(memory, ended, "command")
    if ended == named and (wanted is None or speech.disputed_locks(memory) == {wanted}):
        yield from speech.settle(memory, "command")


def _blocks(lock: Lock, level: Match) -> bool:
    return level is Match.CLEAR and lock.force != "ask"


def _stop(call: ToolCall, lock: Lock, memory: Memory, *, blocks: bool) -> Verdict:
    said = f'the operator said "{lock.text}" (lock {lock.id})'
    if not blocks:
        return Verdict.hold(f"This {call.name} call may go against a lock: {said}.", [lock.term])
    advice = f"Do the rest without this, or ask them to lift it. {speech.both_versions(memory)}"
    return Verdict.block(f"{call.name} was not run: {said}. {advice}".strip(), [lock.term])
