"""Langfuse traces, as its interface downloads them and its API returns them."""

import re
from collections.abc import Iterable
from typing import Any

from agentguard.archives.base import SHAPE_ERRORS, cause_of
from agentguard.archives.formats.trace_messages import messages_in, tool_run
from agentguard.archives.formats.trace_spans import SpanKind, TraceSpan
from agentguard.archives.formats.traces import TraceReader
from agentguard.messages import Record
from agentguard.messages.times import epoch

_KINDS: dict[str, SpanKind] = {
    "GENERATION": "model",
    "TOOL": "tool",
    "AGENT": "agent",
    **dict.fromkeys(("EMBEDDING", "RETRIEVER", "EVALUATOR", "GUARDRAIL"), "aside"),
}


class Langfuse(TraceReader):
    """Reads traces with their observations, which are Langfuse's spans, and lists of observations alone."""

    name = "langfuse"

    @staticmethod
    def detect(value: Any) -> bool:
        """Whether the value is a trace, bare or under `trace`, or an observation."""
        if _is_observation(value):
            return True
        trace = value.get("trace", value)
        if "id" not in trace or "timestamp" not in trace:
            return False
        return "observations" in value or {"input", "sessionId"} <= set(trace)

    def read(self, value: Any) -> Iterable[Record]:
        """Gathers one trace's spans, or one observation. The messages come from `finish`."""
        if _is_observation(value):
            self.add(_span(value, str(_field(value, "traceId"))))
            return ()
        trace = value.get("trace", value)
        root = _root_span(trace)
        self.add(root)
        for observation in value.get("observations") or trace.get("observations") or ():
            if not isinstance(observation, dict):  # A list of traces gives only their observations' ids.
                continue
            try:
                self.add(_span(observation, root.trace))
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


def _span(observation: Any, trace: str) -> TraceSpan:
    parent = _field(observation, "parentObservationId")
    began = epoch(_field(observation, "startTime"))
    span = TraceSpan(trace, str(observation["id"]), parent or f"trace {trace}", began, _kind(observation, parent))
    span.session = str(_field(observation, "sessionId") or "")
    if span.kind == "tool" and observation.get("name"):
        span.call, span.outputs = tool_run(observation["name"], observation.get("input"), observation.get("output"))
    elif span.kind in ("model", "agent"):  # The input of any other step is not a message.
        span.inputs = messages_in(observation.get("input"), "user")
        span.outputs = messages_in(observation.get("output"), "assistant")
    return span


def _kind(observation: Any, parent: str | None) -> SpanKind:
    given = observation.get("type")
    if not parent and given in ("SPAN", "CHAIN"):
        return "agent"
    model = observation.get("model") or _field(observation, "providedModelName") or ""
    if "embed" in str(model).lower():  # Older SDKs log an embedding as a generation.
        return "aside"
    return _KINDS.get(given, "other")


def _field(row: Any, name: str) -> Any:
    """The API spells a field as `traceId`, and the exports to storage as `trace_id`."""
    return row.get(name) or row.get(re.sub("[A-Z]", r"_\g<0>", name).lower())


def _is_observation(value: Any) -> bool:
    return bool(_field(value, "traceId") and _field(value, "startTime") and str(value.get("type")).isupper())
