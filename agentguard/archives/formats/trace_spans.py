"""A span in the form that every tracing format is put into, and how one trace's spans are nested."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from msgspec import Struct

from agentguard.messages import Call, Record

SpanKind: TypeAlias = Literal["model", "tool", "agent", "aside", "other"]


class TraceSpan(Struct, gc=False):
    """One span.

    Attributes:
        trace: The trace's id, or empty if only its parent tells.
        id: The span's id in its trace.
        parent: The id of the span that it ran in.
        time: When it started, in epoch seconds.
        kind: A model call, a tool's run, an agent's run, work that is no part of a chat (such as an embedding, or
            an evaluator and all inside it), or any other step.
        session: The conversation's id, if the span gives it.
        inputs: The messages that it was given.
        outputs: The messages that it returned.
        line: Where it is in its file.
        call: For a tool's run: the call, if the span gives it.
        holds_all_typed: Whether nothing was typed in this trace but its inputs, even if it has none.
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
    call: Call | None = None
    holds_all_typed: bool = False


def fingerprint(message: Record) -> str:
    """The same for each copy of a message, though instrumentations spell calls and results differently."""
    calls = [call.id or call.name for call in message.tool_calls]
    return f"{message.role}\0{message.tool_call_id or calls or message.content.strip()}"


class SpanTree:
    """One trace's spans that belong to a chat, and how they are nested.

    Attributes:
        spans: Those spans, in the order in which they began.
        has_model_calls: Whether a model call is among them.
        question: The fingerprint of the last user message in the trace's own input, if it has one.
    """

    def __init__(self, spans: dict[str, TraceSpan]) -> None:
        telling = [span for span in spans.values() if span.inputs or span.outputs or span.call or span.holds_all_typed]
        self._ancestors = {span.id: ancestors_of(span, spans) for span in telling}
        chat = [span for span in telling if all(each.kind != "aside" for each in (span, *self._ancestors[span.id]))]
        if any(span.kind == "aside" for span in spans.values()) and not any(map(_shows_a_chat, chat)):
            chat = []  # Such as a job that embeds documents.
        self.spans = sorted(chat, key=lambda span: (span.time or 0, len(self._ancestors[span.id])))
        self.has_model_calls = any(span.kind == "model" for span in self.spans)
        roots = [span for span in self.spans if _is_root(span, self._ancestors[span.id])]
        self._roots = {span.id for span in roots}
        asked = [message for span in roots for message in span.inputs if message.role == "user"]
        self.question = fingerprint(asked[-1]) if asked and len(roots) == 1 else None

    def is_inner_step(self, span: TraceSpan) -> bool:
        """A graph's steps pass the state around, and add nothing to what the model saw."""
        return span.kind == "other" and self.has_model_calls and span.id not in self._roots

    def is_inside(self, span: TraceSpan, outer: TraceSpan) -> bool:
        """Whether a span ran inside another, at any depth."""
        return any(ancestor.id == outer.id for ancestor in self._ancestors[span.id])

    def subagent(self, span: TraceSpan) -> str:
        """What runs inside a tool is a sub-agent, and is named after the tool's span. Empty for the rest."""
        return next((ancestor.id for ancestor in self._ancestors[span.id] if ancestor.kind == "tool"), "")

    def is_helper(self, span: TraceSpan) -> bool:
        """Whether a tool ran the span itself, with no agent in between."""
        return any(ancestor.kind == "tool" for ancestor in self._ancestors[span.id][:1])

    def has_typed_input(self, span: TraceSpan) -> bool:
        """Whether the span's user messages are as the operator wrote them, and not the application's."""
        if self._roots:
            return span.id in self._roots
        return not self.subagent(span)

    def outputs_above(self, span: TraceSpan) -> set[str]:
        """Fingerprints of what the enclosing model calls returned. Two instrumentations may both log one call."""
        models = (ancestor for ancestor in self._ancestors[span.id] if ancestor.kind == "model")
        return {fingerprint(output) for model in models for output in model.outputs}


def _shows_a_chat(span: TraceSpan) -> bool:
    return span.kind in ("model", "tool") or any(output.role == "assistant" for output in span.outputs)


def ancestors_of(span: TraceSpan, spans: dict[str, TraceSpan]) -> list[TraceSpan]:
    """The spans that one ran in, nearest first. Links may dangle or loop."""
    found: dict[str, TraceSpan] = {}
    while span.parent in spans and span.parent not in found:
        span = spans[span.parent]
        found[span.id] = span
    return list(found.values())


def _is_root(span: TraceSpan, ancestors: list[TraceSpan]) -> bool:
    """Whether a span holds the trace's own input, before the application added to it."""
    if span.holds_all_typed:
        return True
    if any(ancestor.inputs or ancestor.kind == "tool" for ancestor in ancestors):
        return False
    is_whole_run = span.kind == "agent" or (span.kind == "other" and not ancestors)
    return is_whole_run and any(message.role == "user" for message in span.inputs)
