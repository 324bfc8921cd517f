import json

import pytest

from tests.archives.formats.samples import T0


def says(*texts):
    """Messages in turn, the user's first."""
    roles = ("user", "assistant")
    return [{"role": roles[n % 2], "parts": [{"type": "text", "content": text}]} for n, text in enumerate(texts)]


def otel_span(trace, second, inputs=(), reply=None, parent="", **more):
    outputs = says("", reply)[1:] if isinstance(reply, str) else reply
    fields = {"input.messages": json.dumps(inputs), "output.messages": json.dumps(outputs), "conversation.id": "c"}
    return {
        "traceId": trace,
        "spanId": f"s{second}",
        "parentSpanId": parent,
        "startTimeUnixNano": str((T0 + second) * 10**9),
        "attributes": [{"key": f"gen_ai.{k}", "value": {"stringValue": v}} for k, v in (fields | more).items()],
    }


def otlp(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


@pytest.mark.parametrize("history", [(), ("ok", "A")])
@pytest.mark.parametrize("files", [1, 2])
def test_traces_count_each_send_once_whether_or_not_history_is_resent(archive, history, files):
    first, second = otel_span("t1", 1, says("ok"), "A"), otel_span("t2", 2, says(*history, "ok"), "B")
    if files == 1:
        archive.add("a.jsonl", [otlp(second), otlp(first)])
    else:
        archive.add("a.json", otlp(first)).add("b.json", otlp(second))
    assert [(record.time - T0, text) for record, text in archive.typed()] == [(1, "ok"), (2, "ok")]
    assert archive.replies == ["A", "B"]


def test_parents_results_and_helpers_add_nothing_typed(archive):
    call = [{"role": "assistant", "parts": [{"type": "tool_call", "id": "c1", "name": "ask", "arguments": {"a": 1}}]}]
    result = [{"role": "user", "parts": [{"type": "tool_call_response", "id": "c1", "response": "42"}]}]
    spans = [
        otel_span("t", 1, says("question"), call),
        otel_span("t", 2, says("question"), call, "s1"),
        otel_span("t", 3, **{"operation.name": "execute_tool"}),
        otel_span("t", 4, says("You are a helper"), "42", "s3"),
        otel_span("t", 5, says("question") + call + result, "It is 42."),
    ]
    assert (archive.add("a.json", otlp(*spans)).said, archive.calls) == (["question"], [("ask", {"a": 1}, "42")])


def test_the_root_input_outranks_what_the_application_adds(archive):
    root = otel_span("t", 1, says("question"), "A", **{"operation.name": "invoke_agent"})
    archive.add("a.json", otlp(otel_span("t", 2, says("Context: x. Answer: question"), "A", "s1"), root))
    assert (archive.said, archive.replies) == (["question"], ["A"])


def test_jaeger_with_the_older_attributes(archive):
    tags = {f"gen_ai.prompt.{n}.content": f"m{n}" for n in range(11)}
    tags |= {f"gen_ai.prompt.{n}.role": "assistant" if n % 2 else "user" for n in range(11)}
    tags |= {"gen_ai.completion.0.tool_calls.0.name": "f", "gen_ai.completion.0.tool_calls.0.arguments": "{}"}
    one = {
        "traceID": "t",
        "spanID": "s",
        "startTime": T0 * 10**6,
        "tags": [{"key": k, "value": v} for k, v in tags.items()],
    }
    assert archive.add("j.json", {"data": [{"spans": [one]}]}).said == [f"m{n}" for n in range(0, 11, 2)]
    assert archive.calls == [("f", {}, None)]
    assert {(each.session, each.time) for each in archive.records()} == {("t", T0)}
