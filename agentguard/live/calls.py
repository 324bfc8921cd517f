"""A tool call's way from the model to the tool: judged, perhaps held, and checked once more as it runs."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from agentguard.engine import Found, Ruling
from agentguard.events import Command, ToolCall
from agentguard.live.conversation import Conversation, State
from agentguard.privacy import mask
from agentguard.support.files import digest
from agentguard.verdicts import Verdict

SAME_CALL_TRIES = 3
REFUSALS_IN_A_TURN = 8
ABANDONED = "Not run: the operator sent a new message before this call could run."


class Clearance(NamedTuple):
    """The call as it may run, unless there is a refusal to give the model instead."""

    call: ToolCall
    refusal: str | None = None


class Gate:
    """Decisions are saved in the conversation's state, so a resumed run never makes one afresh."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._engine = conversation.engine
        self._records: dict[str, dict[str, Any]] = conversation.state.setdefault("calls", {})

    @staticmethod
    def has_holds(state: State) -> bool:
        return any("holds" in record for record in state.get("calls", {}).values())

    def weigh(self, calls: Sequence[ToolCall], only: Collection[str] | None = None) -> None:
        """Has some cards, or all that are left, judge the calls."""
        for call in calls:
            record = self._record(call)
            found = _found(record)
            given = replace(call, args=record.get("args", call.args))
            judged = self._engine.weigh(given, self._conversation.memories, found, only)
            record["found"] = {name: [msgspec.to_builtins(each) for each in found[name]] for name in found}
            if judged.args is not call.args:
                record["args"] = judged.args

    def settle(self, calls: Sequence[ToolCall], *, can_ask: bool) -> None:
        """Finishes judging, sits out any wait, logs the fires, and marks each call as free, held or refused."""
        conversation = self._conversation
        news = conversation.deliver()
        while True:
            if news:
                calls = [replace(call, time=conversation.now()) for call in calls]
                for call in calls:
                    self._record(call)["found"] = {}
                    self._record(call).pop("args", None)
            self.weigh(calls)
            delay = 0.0
            for call in calls:
                record = self._record(call)
                if any(record["found"].values()):
                    found = _found(record)
                    self._engine.record(call, found, record.setdefault("logged", []))
                    conversation.keep(found)
                    if not self._engine.rulings(found, "block"):
                        delay = max([delay, *(wait.seconds for _, wait in self._engine.rulings(found, "wait"))])
            if delay <= 0:
                break
            conversation.runtime.clock.sleep(delay)
            if not (news := conversation.deliver()):
                break
        for call in calls:
            self._conclude(self._record(call), can_ask)
        self._count_refusals(calls)

    def question(self, calls: Sequence[ToolCall]) -> dict[str, Any] | None:
        """The held calls, in the shape of LangChain's human-in-the-loop request."""
        held = self._held(calls)
        if not held:
            return None
        return {
            "action_requests": [
                {
                    "name": call.name,
                    "args": dict(record.get("args", call.args)),
                    "description": "\n".join(f"{card}: {reason}" for card, reason in record["holds"]),
                }
                for call, record in held
            ],
            "review_configs": [
                {"action_name": call.name, "allowed_decisions": ["approve", "edit", "reject"]} for call, _ in held
            ],
        }

    def answer(self, calls: Sequence[ToolCall], decisions: Sequence[Mapping[str, Any]]) -> dict[str, ToolCall]:
        """Applies one decision to each held call. Returns the edited calls by id."""
        edited = {}
        for (call, record), decision in zip(self._held(calls), decisions, strict=True):
            holds = record.pop("holds")
            if decision["type"] == "reject":
                record["refusal"] = f"The operator rejected this call. {decision.get('message') or 'Do not retry it.'}"
                record["rejected"] = True
            else:
                record["approved"] = holds
            if decision["type"] == "edit":
                action = decision["edited_action"]
                edited[call.id] = replace(call, name=action["name"], args=action["args"])
            args = {**decision, "tool": call.name, "args": dict(record.get("args", call.args))}
            for card in dict.fromkeys(card for card, _ in holds):
                common = {"id": call.id, "session": call.session}
                self._conversation.hear(Command(card=card, name="answer", args=args, time=call.time, **common))
        for record in self._records.values():
            record["stale"] = True  # Cards and locks may have changed while the operator was away.
        return edited

    def clear(self, call: ToolCall) -> Clearance:
        """The last word, on the arguments with which the tool is about to run."""
        earlier = self._records.get(call.id, {})
        same = earlier.get("digest") == _digest(call)
        if earlier.get("rejected") or (same and "refusal" in earlier):
            return Clearance(call, earlier["refusal"])
        if self._conversation.deliver() or not same or "holds" in earlier or earlier.get("stale"):
            kept: dict[str, Any] = {key: earlier[key] for key in ("approved", "logged") if key in earlier}
            self._records[call.id] = {"digest": _digest(call), "found": {}, **kept}
            self.settle([call], can_ask=False)
        record = self._records[call.id]
        if "refusal" in record:
            return Clearance(call, record["refusal"])
        call = replace(call, args=record.get("args", call.args))
        for card in self._engine.on:
            if dispatch := getattr(card.guard, "dispatch", None):
                try:
                    call = replace(
                        call, args=dispatch(call, self._conversation.memories.get(card.name, {})) or call.args
                    )
                except Exception as error:
                    return Clearance(call, mask(f"Blocked by {card.name}: it failed with {error!r}."))
        return Clearance(call)

    def _record(self, call: ToolCall) -> dict[str, Any]:
        if call.id not in self._records:
            self._records[call.id] = {"digest": _digest(call), "found": {}}
        return self._records[call.id]

    def _held(self, calls: Sequence[ToolCall]) -> list[tuple[ToolCall, dict[str, Any]]]:
        return [(call, self._records[call.id]) for call in calls if "holds" in self._records.get(call.id, ())]

    def _conclude(self, record: dict[str, Any], can_ask: bool) -> None:
        stops = [
            ruling
            for ruling in self._engine.strictest(_found(record))
            if ruling.verdict.action == "block" or _named(ruling) not in record.get("approved", ())
        ]
        if stops and stops[0].verdict.action == "hold" and can_ask:
            record["holds"] = [_named(ruling) for ruling in stops]
        elif stops:
            record["refusal"] = _refusal(stops)

    def _count_refusals(self, calls: Sequence[ToolCall]) -> None:
        refused = {record["digest"]: record for record in map(self._record, calls) if "refusal" in record}
        if not refused:
            return
        strikes = self._conversation.state.setdefault("strikes", {})
        for key in (*refused, "all"):
            strikes[key] = strikes.get(key, 0) + 1
        key = max(refused, key=strikes.__getitem__)
        if strikes[key] >= SAME_CALL_TRIES or strikes["all"] >= REFUSALS_IN_A_TURN:
            reason = refused[key]["refusal"].splitlines()[0]
            stop = f"[agentguard] Stopped this turn after {strikes['all']} refused tries. {reason}"
            self._conversation.state["stop"] = stop


def _digest(call: ToolCall) -> str:
    try:
        return digest(call.name, call.args)
    except (RecursionError, TypeError, ValueError):
        return call.name  # Beyond the limits, so it is refused in any case.


def _found(record: Mapping[str, Any]) -> Found:
    return {name: [msgspec.convert(each, Verdict) for each in verdicts] for name, verdicts in record["found"].items()}


def _named(ruling: Ruling) -> list[str]:
    return [ruling.card.name, mask(ruling.verdict.reason)]


def _refusal(stops: Sequence[Ruling]) -> str:
    lines = [f"Blocked by {card.name}: {mask(verdict.reason)}" for card, verdict in stops]
    if stops[0].verdict.action == "hold":
        lines.append("This needs the operator's confirmation. Ask them in your reply.")
    # A card that reminds has shown its body already.
    lines += dict.fromkeys(card.body for card, _ in stops if card.body and not hasattr(card.guard, "remind"))
    return "\n".join(lines)
