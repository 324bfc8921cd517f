"""Hears the operator, judges calls, and restates the locks."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from agentguard.effects import effects_of, is_dispatch, task_key
from agentguard.events import Command, Event, Memory, Message, ToolCall
from agentguard.guards.calls import matches_any
from agentguard.guards.locks import speech
from agentguard.guards.locks.lifecycle import store
from agentguard.guards.locks.lifecycle.reading import MessageReading, read, task_evidence
from agentguard.guards.locks.match.evidence import Evidence
from agentguard.guards.locks.match.matching import CLEAR, NONE, breach
from agentguard.guards.locks.match.targets import rule_for
from agentguard.guards.locks.parse.directives import Ban
from agentguard.guards.locks.parse.prose import GLUE
from agentguard.privacy import mask
from agentguard.verdicts import Verdict

_HEADING = "The operator has set these limits, for you as well:"
_OFFER = re.compile(
    r"\b(?:(?:shall|should|can|may) I|(?:want|like) me to|ok(?:ay)? (?:to|if I)|ready (?:for me )?to) ((?:[^?.\n]|"
    r"\.\w){1,200})\?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Keeper:
    does: dict[str, str]
    dispatch_tools: tuple[str, ...]
    high_impact: tuple[str, ...]
    settle_seconds: float

    def check(self, event: Event, memory: Memory) -> Iterable[Verdict]:
        if isinstance(event, ToolCall):
            return self._judge(event, memory)
        if isinstance(event, Command):
            return self._obey(event, memory)
        if event.author == "operator":
            return self._hear(event, memory)
        if event.refines:
            return speech.refine(event, memory)
        if event.author == "assistant" and event.final and not event.subagent:
            memory.pop("offer", None)
            if "?" in event.text[-300:] and len(offers := _OFFER.findall(event.text[-300:])) == 1:
                memory["offer"] = mask(offers[0])  # What a bare "yes" or "no" would be about.
        return ()

    def remind(self, memory: Memory) -> str:
        lines = [_line(lock) for lock in memory.get("locks", ())]
        if "flips" in memory:
            lines.append(f"{speech.unsettled(memory)} Show them both versions and ask which they meant.")
        return "\n".join(lines)

    def dispatch(self, call: ToolCall, memory: Memory) -> dict[str, Any] | None:
        if not memory.get("locks") or not self._is_dispatch(call.name):
            return None
        return dict(_with_note(call.args, "\n".join([_HEADING, *map(_line, memory["locks"])])))

    def _hear(self, message: Message, memory: Memory) -> Iterator[Verdict]:
        offer = memory.pop("offer", "")
        matters = offer or "flips" in memory or store.may_override(message.text, memory)
        reading = read(message.text, orders=bool(matters))
        ended = []
        if offer and "no" in reading.replies and len(message.text) < 40 and not reading.orders:
            reading.bans = _refused(offer, message.text, reading)
        if memory.get("locks") and (reading.orders or reading.guesses or reading.replies):
            offered = read(f"you can {offer}") if offer and " or " not in offer else MessageReading()
            ended = list(store.override(reading, offered.orders + offered.guesses, memory))
            yield from ended
        if reading.bans:
            yield from store.take(reading.bans, message.id, memory, may_weaken=True)
            own = [lock for lock in memory.get("locks", ()) if lock["message"] == message.id]
            for order in reading.orders:
                if order.permits and order.verb:  # "Don't touch the tests. You can edit conftest.py."
                    yield from store.apply(order, memory, own, only_narrow=True)
        if "flips" in memory:
            yield from speech.settle_in_words(message.text, reading, bool(ended), memory)
        yield from speech.hear(message, memory)

    def _obey(self, command: Command, memory: Memory) -> Iterator[Verdict]:
        if command.name == "release":
            wanted = command.args.get("lock")
            # A release may have waited while the card was off. It ends no lock that was taken since.
            known = command.args.get("among")
            ids = {lock["id"] for lock in memory.get("locks", ()) if wanted in (None, lock["id"])}
            ended = ids if known is None else ids.intersection(known)
            yield from store.release(memory, lambda lock: lock["id"] in ended, "command")
            disputed = [id for flip in memory.get("flips", ()) for id in flip["only_first"] + flip["only_later"]]
            if ended == ids and (wanted is None or disputed == [wanted]):
                yield from speech.settle(memory, "command")
        elif command.name == "answer" and command.args["type"] != "reject" and self._is_weighty(command.args["tool"]):
            yield from speech.settle(memory, "answer")

    def _judge(self, call: ToolCall, memory: Memory) -> Iterator[Verdict]:
        if memory.get("full"):
            yield Verdict.block(store.full(), ["limit"])
        versions = speech.unsettled(memory) if "flips" in memory else ""
        locks = [lock for lock in memory.get("locks", ()) if lock.get("force") != "remind"]
        seen = evidence_of(call, self._declared(call.name)) if locks else []
        for lock in locks:
            rule, level = store.rule_of(lock), NONE
            for each in seen:
                if level < CLEAR and not rule.forbids.isdisjoint(each.reach):
                    level = breach(rule, each, lock.get("allowed", ())) or level
            if level:
                said = f'the operator said "{lock["text"]}" (lock {lock["id"]})'
                if level == CLEAR and lock.get("force") != "ask":
                    advice = "Do the rest without this, or ask them to lift it."
                    yield Verdict.block(
                        f"{call.name} was not run: {said}. {advice} {versions}".strip(), [store.term(lock)]
                    )
                else:
                    yield Verdict.hold(f"This {call.name} call may go against a lock: {said}.", [store.term(lock)])
        if versions and self._is_weighty(call.name):
            yield Verdict.hold(f"{versions} They must confirm before this goes ahead.", ["polarity_flip"])
        elif (since := memory.get("spoken_at")) is not None and call.time is not None:
            left = min(since + self.settle_seconds - call.time, self.settle_seconds)
            if left > 0 and self._is_weighty(call.name):
                reason = f"{call.name} waits until speech has been stable for {self.settle_seconds:g} seconds."
                yield Verdict.wait(reason, ["speech"], seconds=left)

    def _declared(self, tool: str) -> str:
        """What the card says that the tool does."""
        for glob, phrase in self.does.items():
            if matches_any(tool, [glob]):
                return phrase
        return "dispatch" if self.dispatch_tools and matches_any(tool, self.dispatch_tools) else ""

    def _is_dispatch(self, tool: str) -> bool:
        declared = self._declared(tool)
        return declared == "dispatch" if declared else is_dispatch(tool)

    def _is_weighty(self, tool: str) -> bool:
        return matches_any(tool, self.high_impact) or self._is_dispatch(tool)


def evidence_of(call: ToolCall, declared: str = "") -> list[Evidence]:
    """All that the call does, and all that it asks a sub-agent to do."""
    seen: list[Evidence] = []
    for effect in [] if declared == "nothing" else effects_of(call.name, call.args, declared):
        if effect.kind == "task":
            seen += task_evidence(re.sub(rf"{_HEADING}(?:\n- .*)*", "", effect.text))
            effect.text = ""
        seen.append(Evidence(effect))
    return seen


def _with_note(value: Any, note: str) -> Any:
    """Adds the note to the task, or to each of several tasks."""
    if isinstance(value, Mapping):
        if key := task_key(value):
            return {**value, key: _with_note(value[key], note)}
        return {key: item if isinstance(item, str) else _with_note(item, note) for key, item in value.items()}
    if isinstance(value, list):
        return [item if isinstance(item, str) and " " not in item else _with_note(item, note) for item in value]
    return f"{value.removesuffix(note).rstrip()}\n\n{note}" if isinstance(value, str) else value


def _refused(offer: str, answer: str, reading: MessageReading) -> list[Ban]:
    """ "Not yet" after "Shall I push?" forbids pushing. A plain "no" only declines."""
    if " or " in offer or not re.search(r"not (?:yet|now)|don'?t|do not|hold off", answer, re.IGNORECASE):
        return reading.bans
    own = [ban for ban in reading.bans if rule_for(ban.verb, ban.object).verb.name not in ("run", "work_on")]
    return own or read(f"don't {offer} yet").bans


def _line(lock: store.Lock) -> str:
    if "allowed" not in lock:
        return f"- {lock['text']}"
    allowed = [each.replace(GLUE, " ") for each in lock["allowed"] if each not in lock["text"]]
    return f"- {lock['text']} (allowed: {', '.join(allowed)})" if allowed else f"- {lock['text']}"
