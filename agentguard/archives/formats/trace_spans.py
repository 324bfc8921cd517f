"""Rebuilds a session's conversation from spans, in which each model call repeats what came before."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from agentguard.messages import Record

SpanKind: TypeAlias = Literal["model", "tool", "agent", "other"]


class TraceSpan(Struct, gc=False):
    """One span, in the form that every tracing format is put into.

    Attributes:
        trace: The trace's id.
        id: The span's id in its trace.
        parent: The id of the span that it ran in.
        time: When it started, in epoch seconds.
        kind: A model call, a tool's run, an agent's run, or any other step.
        session: The conversation's id, if the span gives it.
        inputs: The messages that it was given.
        outputs: The messages that it returned.
        line: Where it is in its file.
    """

    trace: str
    id: str
    parent: str
    time: float | None
    kind: SpanKind
    session: str = ""
    inputs: Sequence[Record] = ()
    outputs: Sequence[Record] = ()
    line: int = 0


def fingerprint(message: Record) -> str:
    """The same for each copy of a message, though instrumentations spell calls and results differently."""
    calls = [call.id or call.name for call in message.tool_calls]
    return f"{message.role}\0{message.tool_call_id or calls or message.content.strip()}"


class _SpanTree:
    """One trace's spans that hold messages, and how they are nested."""

    def __init__(self, spans: dict[str, TraceSpan]) -> None:
        with_messages = [span for span in spans.values() if span.inputs or span.outputs]
        self._ancestors = {span.id: _ancestors(span, spans) for span in with_messages}
        self.spans = sorted(with_messages, key=lambda span: (span.time or 0, len(self._ancestors[span.id])))
        self.has_model_calls = any(span.kind == "model" for span in self.spans)
        self._roots = {span.id for span in self.spans if _is_root(span, self._ancestors[span.id])}

    def is_inner_step(self, span: TraceSpan) -> bool:
        """A graph's steps pass the state around, and add nothing to what the model saw."""
        return span.kind == "other" and self.has_model_calls and span.id not in self._roots

    def subagent(self, span: TraceSpan) -> str:
        """What runs inside a tool is a sub-agent, and is named after the tool's span. Empty for the rest."""
        return next((ancestor.id for ancestor in self._ancestors[span.id] if ancestor.kind == "tool"), "")

    def has_typed_input(self, span: TraceSpan) -> bool:
        """Whether the span's user messages are as the operator wrote them, and not the application's."""
        if self._roots:
            return span.id in self._roots
        return not self.subagent(span)

    def outputs_above(self, span: TraceSpan) -> set[str]:
        """Fingerprints of what the enclosing model calls returned. Two instrumentations may both log one call."""
        models = (ancestor for ancestor in self._ancestors[span.id] if ancestor.kind == "model")
        return {fingerprint(output) for model in models for output in model.outputs}


class SpanTranscript:
    """One session's messages, each taken from the first span that holds it.

    Attributes:
        records: The messages so far, without ids.
    """

    def __init__(self) -> None:
        self.records: list[Record] = []
        self._kept: Counter[str] = Counter()  # By fingerprint.
        self._lists_seen: set[int] = set()  # A hash of each whole list of messages.

    def add_trace(self, spans: dict[str, TraceSpan]) -> None:
        """Adds what is new in one trace, given its spans by id. Add a session's traces oldest first."""
        tree = _SpanTree(spans)
        steps = [span for span in tree.spans if not tree.is_inner_step(span)]
        opened = False
        for span in steps:
            subagent, typed = tree.subagent(span), tree.has_typed_input(span)
            self._add_new(span, span.inputs, subagent, typed=typed, opens_trace=typed and not opened)
            if typed and span.inputs:
                opened = True
            if span.kind in ("model", "tool"):
                self._add_outputs(span, subagent, tree.outputs_above(span))
        for span in steps:
            if span.kind in ("agent", "other"):  # It returns after everything inside it.
                self._add_final_outputs(replace(span, time=tree.spans[-1].time), tree.has_model_calls)

    def _add_new(
        self,
        span: TraceSpan,
        messages: Sequence[Record],
        subagent: str = "",
        *,
        typed: bool = False,
        opens_trace: bool = False,
    ) -> None:
        """The nth copy of a text in a list is new if fewer than n were kept, so "ok" can be sent twice."""
        fingerprints = tuple(map(fingerprint, messages))
        # A trace opens with a new message, even if it comes without the history and so looks like an earlier one.
        last_is_new = opens_trace and not self._is_retry(messages, fingerprints)
        copies: Counter[str] = Counter()
        for number, (key, message) in enumerate(zip(fingerprints, messages, strict=True), 1):
            copies[key] += 1
            is_opening = last_is_new and number == len(messages) and message.role == "user"
            if is_opening or copies[key] > self._kept[key]:
                self._keep(span, message, subagent, typed=typed)
        self._lists_seen.add(hash(fingerprints))

    def _is_retry(self, messages: Sequence[Record], fingerprints: tuple[str, ...]) -> bool:
        """Whether the last message got no reply, or this very history was sent before."""
        if self.records and self.records[-1].role == "user":
            return True
        return hash(fingerprints) in self._lists_seen and any(message.role == "assistant" for message in messages)

    def _add_outputs(self, span: TraceSpan, subagent: str, logged_above: set[str]) -> None:
        for output in span.outputs:
            key = fingerprint(output)
            is_known_result = output.role == "tool" and self._kept[key] > 0
            if key not in logged_above and not is_known_result:
                self._keep(span, output, subagent)

    def _add_final_outputs(self, span: TraceSpan, has_model_calls: bool) -> None:
        """Adds what an agent returned, where no model call showed it."""
        returns_history = any(output.role == "user" for output in span.outputs)
        if returns_history or has_model_calls:
            self._add_new(span, span.outputs)
            return
        for output in span.outputs:
            if not self.records or fingerprint(self.records[-1]) != fingerprint(output):
                self._keep(span, output)

    def _keep(self, span: TraceSpan, message: Record, subagent: str = "", *, typed: bool = False) -> None:
        self._kept[fingerprint(message)] += 1
        machine = message.machine or (message.role == "user" and not typed)
        self.records.append(replace(message, time=span.time, line=span.line, machine=machine, subagent=subagent))


def _ancestors(span: TraceSpan, spans: dict[str, TraceSpan]) -> list[TraceSpan]:
    """Nearest first. Links may dangle or loop."""
    found: dict[str, TraceSpan] = {}
    while span.parent in spans and span.parent not in found:
        span = spans[span.parent]
        found[span.id] = span
    return list(found.values())


def _is_root(span: TraceSpan, ancestors: list[TraceSpan]) -> bool:
    """Whether a span holds the trace's own input, before the application added to it."""
    if any(ancestor.inputs or ancestor.kind == "tool" for ancestor in ancestors):
        return False
    is_whole_run = span.kind == "agent" or (span.kind == "other" and not ancestors)
    return is_whole_run and any(message.role == "user" for message in span.inputs)
