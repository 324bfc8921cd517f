"""Conversations from traces, in which each model call repeats what came before."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from agentguard.archives.base import Reader
from agentguard.messages import Record
from agentguard.support.files import digest

# A model call, a tool's run, or anything that holds those.
Kind: TypeAlias = Literal["model", "tool", "agent", "other"]


class Span(Struct, gc=False):
    trace: str
    id: str
    parent: str
    time: float | None
    kind: Kind
    session: str = ""
    inputs: Sequence[Record] = ()
    outputs: Sequence[Record] = ()
    line: int = 0


class TraceReader(Reader):
    """Spans come in any order, so a file's are gathered first."""

    def __init__(self) -> None:
        self._traces: dict[str, dict[str, Span]] = defaultdict(dict)
        self._shared: dict[str, Record] = {}

    def add(self, span: Span) -> None:
        span.inputs = [self._shared.setdefault(_mark(each), each) for each in span.inputs]  # One copy of history.
        span.line = self.line
        self._traces[span.trace][span.id] = span

    def finish(self) -> Iterator[Record]:
        sessions: dict[str, list[dict[str, Span]]] = defaultdict(list)
        for id, spans in self._traces.items():
            sessions[next((span.session for span in spans.values() if span.session), id)].append(spans)
        for session, traces in sessions.items():
            thread = _Thread()
            for spans in sorted(traces, key=lambda spans: min(span.time or 0 for span in spans.values())):
                thread.add(spans)
            yield from _named(thread.records, session)


class _Thread:
    """One session's messages, each taken from the first span that holds it."""

    def __init__(self) -> None:
        self.records: list[Record] = []
        self._seen: Counter[str] = Counter()
        self._answered: set[int] = set()

    def add(self, spans: dict[str, Span]) -> None:
        above = {span.id: _ancestors(span, spans) for span in spans.values() if span.inputs or span.outputs}
        talking = sorted((spans[id] for id in above), key=lambda span: (span.time or 0, len(above[span.id])))
        roots = [span for span in talking if _is_root(span, above[span.id])]
        has_models = any(span.kind == "model" for span in talking)
        first = True
        for span in talking:
            if span.kind == "other" and has_models and span not in roots:
                continue  # A graph's steps pass the state around, and add nothing to what the model saw.
            helper = next((each.id for each in above[span.id] if each.kind == "tool"), "")
            said = span in roots or not (roots or helper)
            self._take(span, span.inputs, helper, said=said, opens=first and said)
            first = first and not (said and span.inputs)
            if span.kind in ("model", "tool"):
                echoed = {_mark(each) for parent in above[span.id] if parent.kind == "model" for each in parent.outputs}
                for output in span.outputs:
                    if _mark(output) not in echoed and not (output.role == "tool" and self._seen[_mark(output)]):
                        self._keep(span, output, helper, said=False)
        for span in talking:
            if span.kind == "agent" or span in roots or (span.kind == "other" and not has_models):
                self._close(replace(span, time=talking[-1].time), has_models)

    def _take(self, span: Span, messages: Sequence[Record], helper: str, *, said: bool, opens: bool) -> None:
        """The nth copy of a text in a list is new if fewer than n were seen, so "ok" can be sent twice."""
        nth: Counter[str] = Counter()
        marks = [_mark(message) for message in messages]
        # A trace opens with a new message even if only that was sent, unless it tries an earlier call again.
        again = hash(tuple(marks)) in self._answered and any(each.role == "assistant" for each in messages)
        failed = bool(self.records) and self.records[-1].role == "user"
        for index, (mark, message) in enumerate(zip(marks, messages, strict=True), 1):
            nth[mark] += 1
            last = opens and index == len(marks) and message.role == "user" and not (again or failed)
            if nth[mark] > self._seen[mark] or last:
                self._keep(span, message, helper, said=said)
        self._answered.add(hash(tuple(marks)))

    def _close(self, span: Span, has_models: bool) -> None:
        """What an agent returned, where no model call showed it."""
        whole = any(each.role == "user" for each in span.outputs)
        if whole or has_models:
            self._take(span, span.outputs, "", said=False, opens=False)
        else:
            for output in span.outputs:
                if not self.records or _mark(self.records[-1]) != _mark(output):
                    self._keep(span, output, "", said=False)

    def _keep(self, span: Span, message: Record, helper: str, *, said: bool) -> None:
        self._seen[_mark(message)] += 1
        machine = message.machine or (message.role == "user" and not said)
        self.records.append(replace(message, time=span.time, line=span.line, machine=machine, subagent=helper))


def _ancestors(span: Span, spans: dict[str, Span]) -> list[Span]:
    found: dict[str, Span] = {}
    while span.parent in spans and span.parent not in found:
        found[span.parent] = span = spans[span.parent]
    return list(found.values())


def _is_root(span: Span, above: list[Span]) -> bool:
    """Whether a span holds the trace's own input, before the application added to it."""
    outermost = not any(each.inputs or each.kind == "tool" for each in above)
    holder = span.kind == "agent" or (span.kind == "other" and not above)
    return outermost and holder and any(each.role == "user" for each in span.inputs)


def _mark(message: Record) -> str:
    """The same for each copy of a message, though instrumentations spell calls and results differently."""
    calls = [call.id or call.name for call in message.tool_calls]
    return f"{message.role}\0{message.tool_call_id or calls or message.content.strip()}"


def _named(records: list[Record], session: str) -> Iterable[Record]:
    """A message is known by its turn's question and last reply, which a later file's history repeats."""
    turns: list[list[Record]] = [[]]
    for record in records:
        if record.role == "user" and not record.machine and any(each.role != "system" for each in turns[-1]):
            turns.append([])
        turns[-1].append(record)
    nth: Counter[str] = Counter()
    for turn in turns:
        asked = next((each.content.strip() for each in turn if each.role == "user" and not each.machine), "")
        replies = [each.content.strip() for each in turn if each.role == "assistant" and not each.subagent]
        name = digest(asked, replies[-1:])
        for record in turn:
            mark = digest(name, _mark(record))
            nth[mark] += 1
            record.id, record.session, record.key = f"{mark}.{nth[mark]}", session, ""
            yield record
