"""Keeps why a route was ruled out, so that a withdrawn reason reopens it only when no other stands."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from agentguard.effects import is_dispatch, task_key
from agentguard.errors import InputError
from agentguard.events import Command, Event, Memory, Message, ToolCall
from agentguard.guards.calls import among, answered, expect
from agentguard.guards.reopening.book import Book, Exclusion, Update
from agentguard.guards.reopening.prose import either, quoted, to_prose
from agentguard.guards.reopening.routes import Attempt
from agentguard.guards.reopening.rules import EXCLUDED, Assessment, Record
from agentguard.support.parsing import validate
from agentguard.verdicts import Verdict

# The agent's tools and the operator's commands share these names. Only the operator can forget.
RECORD, UPDATE, FORGET = "record_exclusion", "update_premise", "forget"

_NEWS = {
    EXCLUDED: "A ground holds again, so {} is ruled out once more.",
    "reconsider": "No recorded ground rules out {} any longer, so it may be reconsidered. "
    "That is neither acceptance nor permission: judge it afresh, and keep to the operator's instructions.",
    "insufficient_record": "No recorded ground rules out {} any longer, but its record is partial: too thin to say "
    "whether it is open. Find the original reasons, or ask the operator, before you take it.",
}


@dataclass(frozen=True)
class Reopening:
    handoff: Literal["prose", "structure"] = "prose"
    confirm: Literal["operator", "always", "never"] = "operator"  # Whose premises the agent may not drop unasked.
    dispatch_tools: tuple[str, ...] = ()  # Beyond those with a usual name.

    listens: ClassVar = frozenset({"call", "tool"})
    inherited: ClassVar = True

    def check(self, event: Event, memory: Memory) -> Iterator[Verdict]:
        book = Book(memory)
        if isinstance(event, ToolCall) and event.name in (RECORD, UPDATE):
            yield from self._vet(event, book, memory)
        elif isinstance(event, ToolCall):
            yield from self._gate(event, book)
        elif isinstance(event, Message) and (note := answered(memory, event)) and not event.error:
            yield from change(book, *note, operator=False)
        elif isinstance(event, Command) and event.name in (RECORD, UPDATE, FORGET):
            yield from change(book, event.name, event.args, operator=True)

    def remind(self, memory: Memory) -> str:
        """Every record, dead grounds too, since after a summary the model has no other copy."""
        book = Book(memory)
        meanings = {name: each["meaning"] for name, each in book.premises.items() if each["meaning"]}
        if self.handoff == "structure" and book.routes:
            records = [record.model_dump(exclude_defaults=True) for record in book.records()]
            return json.dumps({"records": records, "meanings": meanings}, ensure_ascii=False)
        legend = "\n".join(f"Premise {quoted(name)} means: {meaning}" for name, meaning in meanings.items())
        return "\n\n".join(filter(None, [*map(to_prose, book.records()), legend]))

    def dispatch(self, call: ToolCall, memory: Memory) -> dict[str, Any] | None:
        if not self._dispatches(call) or not (records := self.remind(memory)) or not (key := task_key(call.args)):
            return None
        preface = "Exclusion records. A route stays ruled out while all premises of any one ground are supported."
        return {**call.args, key: f"{call.args[key]}\n\n{preface}\n{records}"}

    def _dispatches(self, call: ToolCall) -> bool:
        return is_dispatch(call.name) or among(call.name, self.dispatch_tools)

    def _vet(self, call: ToolCall, book: Book, memory: Memory) -> Iterator[Verdict]:
        try:
            change(book.copy(), call.name, call.args, operator=False)
        except InputError as error:
            yield Verdict.block(f"Nothing was recorded: {error}", ["invalid"])
            return
        expect(memory, call, [call.name, dict(call.args)])
        if call.name == UPDATE and self.confirm != "never" and call.args["state"] != "supported":
            premise = call.args["premise"].strip()
            is_theirs = self.confirm == "always" or book.operator_relies_on(premise)
            if is_theirs and book.premises[premise]["state"] == "supported":
                yield Verdict.hold(
                    f"The agent wants to mark {_reason(book, premise)} {call.args['state']}.", ["confirm"]
                )

    def _gate(self, call: ToolCall, book: Book) -> Iterator[Verdict]:
        attempt = Attempt(call, dispatch=self._dispatches(call))
        for candidate, route in book.routes.items():
            if any(attempt.takes(*way) for way in route["ways"]):
                result = book.record(candidate).assess()
                if result.disposition == EXCLUDED:
                    grounds = (
                        " and ".join(_reason(book, name) for name in each) for each in result.remaining_support_sets
                    )
                    yield Verdict.block(
                        f"{quoted(candidate)} is ruled out. What still stands, each enough alone: "
                        f"{'; '.join(each or 'an unconditional ground' for each in grounds)}. Take another route.",
                        [EXCLUDED],
                    )


def change(book: Book, name: str, args: Mapping[str, Any], *, operator: bool) -> list[Verdict]:
    """Makes one change, and says what follows from it. Raises InputError, and changes nothing, if it is invalid."""
    before = {record.candidate: record.assess() for record in book.records()}
    if name == RECORD:
        exclusion = validate(Exclusion, args, name)
        book.add(exclusion, operator=operator)
        verdicts = [Verdict.lock(f"{quoted(exclusion.candidate)} is recorded, on: {either(exclusion.grounds)}", [name])]
    elif name == UPDATE:
        update = validate(Update, args, name)
        book.update(update)
        report = Verdict.lock if update.state == "supported" else Verdict.release
        verdicts = [report(f"premise {quoted(update.premise)} is {update.state}", [update.state])]
    else:
        book.forget(args["candidate"])
        verdicts = [Verdict.release(f"the operator removed the record of {quoted(args['candidate'])}", [name])]
    return verdicts + [each for record in book.records() for each in _news(record, before.get(record.candidate))]


def _news(record: Record, before: Assessment | None) -> Iterator[Verdict]:
    """Only a change is news, so the model hears of each once."""
    now = record.assess()
    if now.disposition != (before.disposition if before else EXCLUDED):
        text = _NEWS[now.disposition].format(quoted(record.candidate))
        yield Verdict.attach(text, [now.disposition], text=text)
    if record.claim and now.claim_disposition == "review" and (before is None or before.claim_disposition != "review"):
        text = f"The claim {quoted(record.claim.name)} has lost its support. Review it; it has not been shown false."
        yield Verdict.attach(text, ["review"], text=text)


def _reason(book: Book, premise: str) -> str:
    meaning = book.premises[premise]["meaning"]
    return f"{quoted(premise)} ({meaning})" if meaning else quoted(premise)
