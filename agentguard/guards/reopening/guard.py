"""The reopening guard: it keeps a session's exclusion records, and blocks a call that takes an excluded route."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from agentguard.effects import is_dispatch, task_key
from agentguard.errors import InputError
from agentguard.events import Command, Event, Memory, Message, ToolCall
from agentguard.guards.calls import keep_note, matches_any, take_note
from agentguard.guards.reopening.book import Book
from agentguard.guards.reopening.changes import FORGET, RECORD, UPDATE, change
from agentguard.guards.reopening.prose import quoted, to_prose
from agentguard.guards.reopening.routes import RouteMatcher
from agentguard.guards.reopening.rules import EXCLUDED
from agentguard.verdicts import Verdict

_PREFACE = "Exclusion records. A route stays ruled out while all premises of any one ground are supported."


@dataclass(frozen=True)
class Reopening:
    """Blocks a call that takes a route while any recorded ground still rules that route out.

    Attributes:
        handoff: How the records are shown to the model and to workers: as sentences, or as JSON.
        confirm: When the operator must confirm that the agent drops a premise. With `operator`, only for a premise
            of the operator's own records.
        dispatch_tools: Globs for the tools that send a task to a worker, beyond those with a usual name.
    """

    handoff: Literal["prose", "structure"] = "prose"
    confirm: Literal["operator", "always", "never"] = "operator"
    dispatch_tools: tuple[str, ...] = ()

    listens: ClassVar = frozenset({"call", "tool"})
    inherited: ClassVar = True
    obeys: ClassVar = (RECORD, UPDATE, FORGET)

    def check(self, event: Event, memory: Memory) -> Iterator[Verdict]:
        """Checks calls, and changes the records on the operator's command or once the agent's own tool has run."""
        book = Book(memory)
        if isinstance(event, ToolCall):
            if event.name in (RECORD, UPDATE):
                yield from self._check_change(event, book, memory)
            else:
                yield from self._check_routes(event, book)
        elif isinstance(event, Message):
            note = take_note(memory, event)
            if note and not event.error:
                name, args = note
                yield from change(book, name, args, operator=False)
        elif isinstance(event, Command) and event.name in self.obeys:
            yield from change(book, event.name, event.args, operator=True)

    def remind(self, memory: Memory) -> str:
        """Every record, even its grounds that no longer hold, since after a summary the model has no other copy."""
        book = Book(memory)
        meanings = {name: premise["meaning"] for name, premise in book.premises.items() if premise["meaning"]}
        if self.handoff == "structure" and book.routes:
            records = [record.model_dump(exclude_defaults=True) for record in book.records()]
            return json.dumps({"records": records, "meanings": meanings}, ensure_ascii=False)
        paragraphs = [to_prose(record) for record in book.records()]
        if meanings:
            paragraphs.append("\n".join(f"Premise {quoted(name)} means: {text}" for name, text in meanings.items()))
        return "\n\n".join(paragraphs)

    def dispatch(self, call: ToolCall, memory: Memory) -> dict[str, Any] | None:
        """The arguments of a call that sends a task to a worker, with the records added. None for any other call."""
        if not self._dispatches(call):
            return None
        records, key = self.remind(memory), task_key(call.args)
        if not records or not key:
            return None
        return {**call.args, key: f"{call.args[key]}\n\n{_PREFACE}\n{records}"}

    def _dispatches(self, call: ToolCall) -> bool:
        return is_dispatch(call.name) or matches_any(call.name, self.dispatch_tools)

    def _check_change(self, call: ToolCall, book: Book, memory: Memory) -> Iterator[Verdict]:
        """Tries the agent's change on a copy. It is made for real when the call's result comes."""
        try:
            change(book.copy(), call.name, call.args, operator=False)
        except InputError as error:
            yield Verdict.block(f"Nothing was recorded: {error}", ["invalid"])
            return
        keep_note(memory, call, [call.name, dict(call.args)])
        if call.name == UPDATE and self._needs_confirming(call.args, book):
            premise = _describe_premise(book, call.args["premise"].strip())
            yield Verdict.hold(f"The agent wants to mark {premise} {call.args['state']}.", ["confirm"])

    def _needs_confirming(self, update: Mapping[str, Any], book: Book) -> bool:
        premise = update["premise"].strip()
        drops_it = update["state"] != "supported" and book.premises[premise]["state"] == "supported"
        if not drops_it or self.confirm == "never":
            return False
        return self.confirm == "always" or book.operator_relies_on(premise)

    def _check_routes(self, call: ToolCall, book: Book) -> Iterator[Verdict]:
        matcher = RouteMatcher(call, dispatch=self._dispatches(call))
        for candidate, route in book.routes.items():
            if not any(matcher.takes(tool, keywords) for tool, keywords in route["ways"]):
                continue
            assessment = book.record(candidate).assess()
            if assessment.disposition == EXCLUDED:
                standing = "; ".join(_describe_ground(book, ground) for ground in assessment.remaining_support_sets)
                yield Verdict.block(
                    f"{quoted(candidate)} is ruled out. What still stands, each enough alone: "
                    f"{standing}. Take another route.",
                    [EXCLUDED],
                )


def _describe_ground(book: Book, ground: list[str]) -> str:
    return " and ".join(_describe_premise(book, name) for name in ground) or "an unconditional ground"


def _describe_premise(book: Book, name: str) -> str:
    meaning = book.premises[name]["meaning"]
    return f"{quoted(name)} ({meaning})" if meaning else quoted(name)
