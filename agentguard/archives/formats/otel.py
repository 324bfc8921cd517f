"""OpenTelemetry traces with GenAI attributes, as OTLP, Tempo and Jaeger write them."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from agentguard.archives.base import SHAPE_ERRORS, cause_of
from agentguard.archives.formats.trace_messages import as_text, decoded, messages_in, tool_run
from agentguard.archives.formats.trace_spans import SpanKind, TraceSpan
from agentguard.archives.formats.traces import TraceReader
from agentguard.messages import Call, Record
from agentguard.messages.times import epoch

_KINDS: dict[str, SpanKind] = {
    "execute_tool": "tool",
    "tool": "tool",
    "invoke_agent": "agent",
    "invoke_workflow": "agent",
}
# Where the convention and each instrumentation say what a span does.
_KIND_ATTRIBUTES = (
    *("gen_ai.operation.name", "llm.request.type", "traceloop.span.kind"),
    *("openinference.span.kind", "langsmith.span.kind", "langfuse.observation.type", "ai.operationId"),
)
# Where each convention keeps a model's input and output: whole, or with an attribute for each leaf.
_INPUTS = ("gen_ai.input.messages", "gen_ai.prompt", "llm.input_messages", "ai.prompt.messages")
_OUTPUTS = ("gen_ai.output.messages", "gen_ai.completion", "llm.output_messages")
_WRAPPING_STEPS = ("message", "message_content", "tool_call")  # In OpenInference's names.
_NOT_CHAT = re.compile(r"embed|rerank|retriev|moderat|evaluat|guardrail|image|speech|transcri|memory|create_agent")
_MESSAGE_EVENT = re.compile(r"gen_ai\.(system|user|assistant|tool)\.message")
_LISTS_ABOVE_SPANS = ("resourceSpans", "batches", "scopeSpans", "instrumentationLibrarySpans", "data")


class OpenTelemetry(TraceReader):
    """Reads spans that follow a GenAI convention, current or older, or OpenInference's or the AI SDK's."""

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
    found = TraceSpan(
        trace=str(span.get("traceId") or span["traceID"]),
        id=str(span.get("spanId") or span["spanID"]),
        parent=_parent(span),
        time=epoch(span.get("startTimeUnixNano") or span.get("startTime")),
        kind=_kind(span, attributes),
        session=str(attributes.get("gen_ai.conversation.id") or attributes.get("session.id") or ""),
    )
    if found.kind == "tool":  # Its input is a call's arguments, whatever attribute holds it.
        found.call, found.outputs = _call(attributes), _tool_result(span, attributes)
    elif found.kind != "aside":
        sent, returned = _event_messages(span, attributes)
        found.inputs = _messages(attributes, _INPUTS, "user") or sent
        found.outputs = _messages(attributes, _OUTPUTS, "assistant") or returned or _vercel_reply(attributes)
        if attributes.get("langfuse.observation.type") == "generation":
            found.inputs = found.inputs or messages_in(attributes.get("langfuse.observation.input"), "user")
            found.outputs = found.outputs or messages_in(attributes.get("langfuse.observation.output"), "assistant")
    return found


def _call(attributes: dict[str, Any]) -> Call | None:
    name, arguments = attributes.get("gen_ai.tool.name"), attributes.get("gen_ai.tool.call.arguments")
    if not name or arguments is None:
        return None
    return tool_run(name, arguments, None, attributes.get("gen_ai.tool.call.id"))[0]


def _vercel_reply(attributes: dict[str, Any]) -> list[Record]:
    """The AI SDK logs a reply on its model call's span, and again on the span around that, which has no messages."""
    if "ai.prompt.messages" not in attributes:
        return []
    text, calls = attributes.get("ai.response.text"), attributes.get("ai.response.toolCalls")
    return messages_in({"role": "assistant", "content": text, "tool_calls": calls}, "assistant")


def _kind(span: Any, attributes: dict[str, Any]) -> SpanKind:
    given = [str(attributes[name]).lower() for name in _KIND_ATTRIBUTES if name in attributes]
    if any(map(_NOT_CHAT.search, given)) or "db.system" in attributes or "db.system.name" in attributes:
        return "aside"
    if kind := next((_KINDS[each] for each in given if each in _KINDS), None):
        return kind
    model = str(attributes.get("gen_ai.request.model", ""))
    is_embedding = "embed" in model or str(span.get("name") or span.get("operationName")).endswith(".embeddings")
    return "aside" if is_embedding else "model"


def _event_messages(span: Any, attributes: dict[str, Any]) -> tuple[list[Record], list[Record]]:
    """What was sent and what was returned, where each message is an event of its own."""
    sent: list[Record] = []
    returned: list[Record] = []
    listed = decoded(attributes.get("events"))  # Logfire puts them in an attribute.
    for fields in listed if isinstance(listed, list) else _events(span):
        if not isinstance(fields, dict):
            continue
        name = str(fields.get("event.name") or fields.get("event"))
        body = decoded(fields.get("gen_ai.event.content") or fields.get("body"))
        if not isinstance(body, dict):
            body = fields
        if named := _MESSAGE_EVENT.fullmatch(name):
            answers = {"tool_call_id": body.get("id")} if named[1] == "tool" else {}
            sent += messages_in({"role": named[1]} | answers | body, named[1])
        elif name == "gen_ai.choice":
            message = decoded(body.get("message", body))
            if not isinstance(message, dict) or message.keys().isdisjoint(("content", "parts", "tool_calls")):
                message = {"content": body.get("message")}
            returned += messages_in({"role": "assistant", "tool_calls": body.get("tool_calls")} | message, "assistant")
    return sent, returned


def _parent(span: Any) -> Any:
    references = (reference["spanID"] for reference in span.get("references") or ())
    return span.get("parentSpanId") or span.get("parentSpanID") or next(references, "")


def _tool_result(span: Any, attributes: dict[str, Any]) -> list[Record]:
    call_id = attributes.get("gen_ai.tool.call.id")
    if not call_id or "gen_ai.tool.call.result" not in attributes:
        messages = _messages(attributes, _OUTPUTS, "assistant")
        return [message for message in messages if message.role == "tool"]
    failed = "error.type" in attributes or (span.get("status") or {}).get("code") in (2, "STATUS_CODE_ERROR")
    result = as_text(attributes["gen_ai.tool.call.result"])
    return [Record("tool", result, tool_call_id=call_id, name=attributes.get("gen_ai.tool.name"), error=failed)]


def _all_attributes(span: Any) -> dict[str, Any]:
    """The span's attributes, and those of its events, where some instrumentations keep the messages."""
    attributes = _as_dict(span.get("attributes") or span.get("tags"))
    for fields in _events(span):
        attributes = fields | attributes
    return attributes


def _events(span: Any) -> Iterator[dict[str, Any]]:
    """The attributes of each of the span's events, with its name among them."""
    for event in span.get("events") or span.get("logs") or ():
        yield {"event.name": event.get("name")} | _as_dict(event.get("attributes") or event.get("fields"))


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


def _messages(attributes: dict[str, Any], names: tuple[str, ...], role: str) -> list[Record]:
    """The messages under the first of these attributes that has any. `role` is for those that give none."""
    for name in names:
        if whole := attributes.get(name):
            return messages_in(whole, role)
        if messages := _with_lists(_nested(attributes, f"{name}.")):
            return messages_in([{"role": role, "content": each.get("contents")} | each for each in messages], role)
    return []


def _nested(attributes: dict[str, Any], prefix: str) -> dict[str, Any]:
    """Some conventions have an attribute for each leaf, such as gen_ai.prompt.2.tool_calls.0.name."""
    tree: dict[str, Any] = {}
    for name, value in attributes.items():
        if not name.startswith(prefix):
            continue
        path = [step for step in name.removeprefix(prefix).split(".") if step not in _WRAPPING_STEPS]
        if len(path) > 1 and path[0].isdigit():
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
