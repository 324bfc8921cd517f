"""OpenTelemetry traces with GenAI attributes, as OTLP, Tempo and Jaeger write them."""

from collections.abc import Iterable, Iterator
from typing import Any

from agentguard.archives.base import MISSHAPEN, cause_of
from agentguard.archives.formats.trace_messages import as_text, messages_in
from agentguard.archives.formats.traces import Kind, Span, TraceReader
from agentguard.messages import Record
from agentguard.messages.times import epoch

_KINDS: dict[str, Kind] = {"execute_tool": "tool", "invoke_agent": "agent", "invoke_workflow": "agent"}


class OpenTelemetry(TraceReader):
    name = "otel"

    @staticmethod
    def detect(value: Any) -> bool:
        return "resourceSpans" in value or any("traceId" in span or "traceID" in span for span in _spans(value))

    def read(self, value: Any) -> Iterable[Record]:
        for span in _spans(value):
            try:
                self.add(_span(span))
            except MISSHAPEN as error:
                self.skip(f"a span: {cause_of(error, self.name)}")
        return ()


def _spans(value: Any) -> Iterator[Any]:
    yield from value.get("spans") or ()
    for key in ("resourceSpans", "batches", "scopeSpans", "instrumentationLibrarySpans", "data"):
        for inner in value.get(key) or ():
            yield from _spans(inner)
    if isinstance(value.get("trace"), dict):
        yield from _spans(value["trace"])


def _span(span: Any) -> Span:
    fields = _fields(span.get("attributes") or span.get("tags"))
    for event in span.get("events") or span.get("logs") or ():  # Messages may be kept off the span itself.
        fields = _fields(event.get("attributes") or event.get("fields")) | fields
    references = (each["spanID"] for each in span.get("references") or ())
    kind = _KINDS.get(fields.get("gen_ai.operation.name", ""), "model")
    outputs = _messages(fields, "gen_ai.output.messages", "gen_ai.completion", "assistant")
    if kind == "tool" and (call := fields.get("gen_ai.tool.call.id")) and "gen_ai.tool.call.result" in fields:
        result = as_text(fields["gen_ai.tool.call.result"])
        outputs = [Record("tool", result, tool_call_id=call, name=fields.get("gen_ai.tool.name"))]
    return Span(
        trace=str(span.get("traceId") or span["traceID"]),
        id=str(span.get("spanId") or span["spanID"]),
        parent=span.get("parentSpanId") or span.get("parentSpanID") or next(references, ""),
        time=epoch(span.get("startTimeUnixNano") or span.get("startTime")),
        kind=kind,
        session=str(fields.get("gen_ai.conversation.id") or fields.get("session.id") or ""),
        inputs=_messages(fields, "gen_ai.input.messages", "gen_ai.prompt", "user"),
        outputs=outputs,
    )


def _fields(pairs: Any) -> dict[str, Any]:
    if isinstance(pairs, dict):
        return pairs
    return {pair["key"]: _plain(pair.get("value")) for pair in pairs or ()}


def _plain(value: Any) -> Any:
    """OTLP wraps each value in its type. Jaeger does not."""
    if not isinstance(value, dict):
        return value
    if "arrayValue" in value:
        return [_plain(item) for item in value["arrayValue"].get("values", ())]
    if "kvlistValue" in value:
        return _fields(value["kvlistValue"].get("values"))
    return next(iter(value.values()), None)


def _messages(fields: dict[str, Any], current: str, older: str, role: str) -> list[Record]:
    if whole := fields.get(current) or fields.get(older):
        return messages_in(whole, role)
    # The older convention has an attribute for each leaf, such as gen_ai.prompt.2.tool_calls.0.name.
    tree: dict[str, Any] = {}
    for key, value in fields.items():
        if key.startswith(f"{older}.") and (path := key[len(older) + 1 :].split("."))[0].isdigit():
            node = tree
            for step in path[:-1]:
                node = node.setdefault(step, {})
            node[path[-1]] = value
    return messages_in([{"role": role} | message for message in _with_lists(tree) or ()], role)


def _with_lists(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    if all(map(str.isdigit, node)):
        return [_with_lists(node[key]) for key in sorted(node, key=int)]
    return {key: _with_lists(value) for key, value in node.items()}
