"""OpenTelemetry traces with GenAI attributes, as OTLP, Tempo and Jaeger write them."""

from collections.abc import Iterable, Iterator
from typing import Any

from agentguard.archives.base import SHAPE_ERRORS, cause_of
from agentguard.archives.formats.trace_messages import as_text, messages_in
from agentguard.archives.formats.trace_spans import SpanKind, TraceSpan
from agentguard.archives.formats.traces import TraceReader
from agentguard.messages import Record
from agentguard.messages.times import epoch

_KINDS: dict[str, SpanKind] = {"execute_tool": "tool", "invoke_agent": "agent", "invoke_workflow": "agent"}
_LISTS_ABOVE_SPANS = ("resourceSpans", "batches", "scopeSpans", "instrumentationLibrarySpans", "data")


class OpenTelemetry(TraceReader):
    """Reads spans that follow the current GenAI convention or the older one."""

    name = "otel"

    @staticmethod
    def detect(value: Any) -> bool:
        """Whether the value holds spans, at any depth that an exporter puts them."""
        return "resourceSpans" in value or any("traceId" in span or "traceID" in span for span in _spans_in(value))

    def read(self, value: Any) -> Iterable[Record]:
        """Gathers the value's spans. Their messages come from `finish`."""
        for span in _spans_in(value):
            try:
                self.add(_span(span))
            except SHAPE_ERRORS as error:
                self.skip(f"a span: {cause_of(error, self.name)}")
        return ()


def _spans_in(value: Any) -> Iterator[Any]:
    yield from value.get("spans") or ()
    for key in _LISTS_ABOVE_SPANS:
        for inner in value.get(key) or ():
            yield from _spans_in(inner)
    if isinstance(value.get("trace"), dict):
        yield from _spans_in(value["trace"])


def _span(span: Any) -> TraceSpan:
    """Where a field has two spellings, the first is OTLP's and the second Jaeger's."""
    attributes = _all_attributes(span)
    kind = _KINDS.get(attributes.get("gen_ai.operation.name", ""), "model")
    outputs = _outputs(attributes, kind)
    return TraceSpan(
        trace=str(span.get("traceId") or span["traceID"]),
        id=str(span.get("spanId") or span["spanID"]),
        parent=_parent(span),
        time=epoch(span.get("startTimeUnixNano") or span.get("startTime")),
        kind=kind,
        session=str(attributes.get("gen_ai.conversation.id") or attributes.get("session.id") or ""),
        inputs=_messages(attributes, "gen_ai.input.messages", "gen_ai.prompt", "user"),
        outputs=outputs,
    )


def _parent(span: Any) -> Any:
    references = (reference["spanID"] for reference in span.get("references") or ())
    return span.get("parentSpanId") or span.get("parentSpanID") or next(references, "")


def _outputs(attributes: dict[str, Any], kind: SpanKind) -> list[Record]:
    messages = _messages(attributes, "gen_ai.output.messages", "gen_ai.completion", "assistant")
    call_id = attributes.get("gen_ai.tool.call.id")
    if kind == "tool" and call_id and "gen_ai.tool.call.result" in attributes:
        result = as_text(attributes["gen_ai.tool.call.result"])
        return [Record("tool", result, tool_call_id=call_id, name=attributes.get("gen_ai.tool.name"))]
    return messages


def _all_attributes(span: Any) -> dict[str, Any]:
    """The span's attributes, and those of its events, where some instrumentations keep the messages."""
    attributes = _as_dict(span.get("attributes") or span.get("tags"))
    for event in span.get("events") or span.get("logs") or ():
        attributes = _as_dict(event.get("attributes") or event.get("fields")) | attributes
    return attributes


def _as_dict(pairs: Any) -> dict[str, Any]:
    if isinstance(pairs, dict):
        return pairs
    return {pair["key"]: _unwrapped(pair.get("value")) for pair in pairs or ()}


def _unwrapped(value: Any) -> Any:
    """OTLP wraps each value in its type, as in {"stringValue": "a"}. Jaeger does not."""
    if not isinstance(value, dict):
        return value
    if "arrayValue" in value:
        return [_unwrapped(item) for item in value["arrayValue"].get("values", ())]
    if "kvlistValue" in value:
        return _as_dict(value["kvlistValue"].get("values"))
    return next(iter(value.values()), None)


def _messages(attributes: dict[str, Any], name: str, older_name: str, role: str) -> list[Record]:
    """The messages under an attribute. `role` is for those that give none."""
    if whole := attributes.get(name) or attributes.get(older_name):
        return messages_in(whole, role)
    messages = _with_lists(_nested(attributes, f"{older_name}."))
    return messages_in([{"role": role} | message for message in messages], role)


def _nested(attributes: dict[str, Any], prefix: str) -> dict[str, Any]:
    """The older convention has an attribute for each leaf, such as gen_ai.prompt.2.tool_calls.0.name."""
    tree: dict[str, Any] = {}
    for name, value in attributes.items():
        if not name.startswith(prefix):
            continue
        path = name.removeprefix(prefix).split(".")
        if path[0].isdigit():
            node = tree
            for step in path[:-1]:
                node = node.setdefault(step, {})
            node[path[-1]] = value
    return tree


def _with_lists(node: Any) -> Any:
    """The tree, with a list in place of each dictionary whose keys are all numbers."""
    if not isinstance(node, dict):
        return node
    if all(map(str.isdigit, node)):
        return [_with_lists(node[key]) for key in sorted(node, key=int)]
    return {key: _with_lists(value) for key, value in node.items()}
