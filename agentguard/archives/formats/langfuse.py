"""Langfuse traces, as its interface downloads them and its API returns them."""

from collections.abc import Iterable
from typing import Any

from agentguard.archives.base import SHAPE_ERRORS, cause_of
from agentguard.archives.formats.trace_messages import messages_in
from agentguard.archives.formats.trace_spans import SpanKind, TraceSpan
from agentguard.archives.formats.traces import TraceReader
from agentguard.messages import Record
from agentguard.messages.times import epoch

_KINDS: dict[str, SpanKind] = {"GENERATION": "model", "TOOL": "tool", "AGENT": "agent"}


class Langfuse(TraceReader):
    """Reads traces with their observations, which are Langfuse's spans."""

    name = "langfuse"

    @staticmethod
    def detect(value: Any) -> bool:
        """Whether the value is a trace, bare or under `trace`."""
        trace = value.get("trace", value)
        if "id" not in trace or "timestamp" not in trace:
            return False
        return "observations" in value or {"input", "sessionId"} <= set(trace)

    def read(self, value: Any) -> Iterable[Record]:
        """Gathers one trace's spans. Its messages come from `finish`."""
        trace = value.get("trace", value)
        root = _root_span(trace)
        self.add(root)
        for observation in value.get("observations") or trace.get("observations") or ():
            if not isinstance(observation, dict):  # A list of traces gives only their observations' ids.
                continue
            try:
                self.add(_span(observation, root))
            except SHAPE_ERRORS as error:
                self.skip(f"an observation: {cause_of(error, self.name)}")
        return ()


def _root_span(trace: Any) -> TraceSpan:
    """The trace's own input and output, as a span above all its observations."""
    return TraceSpan(
        trace=str(trace["id"]),
        id=f"trace {trace['id']}",
        parent="",
        kind="agent",
        session=str(trace.get("sessionId") or ""),
        inputs=messages_in(trace.get("input"), "user"),
        outputs=messages_in(trace.get("output"), "assistant"),
        time=epoch(trace["timestamp"]),
    )


def _span(observation: Any, root: TraceSpan) -> TraceSpan:
    kind = _KINDS.get(observation.get("type"), "other")
    parent = observation.get("parentObservationId")
    if not parent and observation.get("type") in ("SPAN", "CHAIN"):
        kind = "agent"
    span = TraceSpan(root.trace, str(observation["id"]), parent or root.id, epoch(observation.get("startTime")), kind)
    if kind in ("model", "agent"):  # The input of a tool or a retriever is not a message.
        span.inputs = messages_in(observation.get("input"), "user")
        span.outputs = messages_in(observation.get("output"), "assistant")
    return span
