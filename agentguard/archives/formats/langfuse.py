"""Langfuse traces, as its interface downloads them and its API returns them."""

from collections.abc import Iterable
from typing import Any

from agentguard.archives.base import MISSHAPEN, cause_of
from agentguard.archives.formats.trace_messages import messages_in
from agentguard.archives.formats.traces import Kind, Span, TraceReader
from agentguard.messages import Record
from agentguard.messages.times import epoch

_KINDS: dict[str, Kind] = {"GENERATION": "model", "TOOL": "tool", "AGENT": "agent"}


class Langfuse(TraceReader):
    name = "langfuse"

    @staticmethod
    def detect(value: Any) -> bool:
        trace = value.get("trace", value)
        return (
            "id" in trace and "timestamp" in trace and ("observations" in value or {"input", "sessionId"} <= {*trace})
        )

    def read(self, value: Any) -> Iterable[Record]:
        trace = value.get("trace", value)
        id, session = str(trace["id"]), str(trace.get("sessionId") or "")
        root = f"trace {id}"
        inputs, outputs = messages_in(trace.get("input"), "user"), messages_in(trace.get("output"), "assistant")
        self.add(Span(id, root, "", epoch(trace["timestamp"]), "agent", session, inputs, outputs))
        for each in value.get("observations") or trace.get("observations") or ():
            try:
                if isinstance(each, dict):  # A list of traces gives only their observations' ids.
                    self.add(_span(each, id, root))
            except MISSHAPEN as error:
                self.skip(f"an observation: {cause_of(error, self.name)}")
        return ()


def _span(observation: Any, trace: str, root: str) -> Span:
    kind, parent = _KINDS.get(observation.get("type"), "other"), observation.get("parentObservationId")
    kind = "agent" if kind == "other" and not parent and observation.get("type") in ("SPAN", "CHAIN") else kind
    span = Span(trace, str(observation["id"]), parent or root, epoch(observation.get("startTime")), kind)
    if kind in ("model", "agent"):  # The input of a tool or a retriever is not a message.
        span.inputs = messages_in(observation.get("input"), "user")
        span.outputs = messages_in(observation.get("output"), "assistant")
    return span
