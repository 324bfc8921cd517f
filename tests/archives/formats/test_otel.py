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


def event(name, **fields):
    return {"name": f"gen_ai.{name}", "attributes": fields}


@pytest.mark.parametrize("wrap", [dict, lambda **body: {"gen_ai.event.content": json.dumps(body)}])
def test_messages_may_be_events_of_their_own(archive, wrap):
    call = {"id": "c", "function": {"name": "f", "arguments": "{}"}}
    events = [
        event("system.message", **wrap(content="Be brief.")),
        event("user.message", **wrap(content='[{"text": "question"}]')),
        event("assistant.message", **wrap(tool_calls=[call])),
        event("tool.message", **wrap(id="c", content="42")),
        event("choice", **wrap(message={"content": "It is 42."})),
    ]
    archive.add("a.json", otlp(otel_span("t", 1) | {"events": events}))
    assert (archive.said, archive.calls, archive.replies) == (["question"], [("f", {}, "42")], ["It is 42."])


@pytest.mark.parametrize(
    "marked", [{"operation.name": "embeddings"}, {"operation.name": "execute_tool"}, {"request.model": "nomic-embed"}]
)
def test_the_input_of_a_span_that_is_not_chat_was_not_typed(archive, marked):
    spans = [otel_span("t", 1, says("A document."), **marked), otel_span("t", 2, says("question"), "A")]
    assert archive.add("a.json", otlp(*spans)).said == ["question"]


@pytest.mark.parametrize("resent", [True, False])
def test_calls_that_share_an_id_keep_their_own_arguments_and_results(archive, resent):
    history, spans = says("question"), []
    for number in range(3):
        call = [
            {"role": "assistant", "parts": [{"type": "tool_call", "id": "0", "name": "f", "arguments": {"n": number}}]}
        ]
        spans.append(otel_span("t", number, history, call))
        answer = [{"role": "tool", "parts": [{"type": "tool_call_response", "id": "0", "response": f"r{number}"}]}]
        history = history * resent + call + answer
    records = archive.add("a.json", otlp(*spans, otel_span("t", 9, history, "A"))).records()
    assert [each.content or each.tool_calls[0].args["n"] for each in records] == [
        *("question", 0, "r0", 1, "r1", 2, "r2", "A")
    ]


ASKED = [{"role": "user", "content": "Go."}]
CALLED = {"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "f", "arguments": "{}"}}]}
CONVENTIONS = {
    "openinference": {
        "llm.input_messages.0.message.role": "user",
        "llm.input_messages.0.message.contents.0.message_content.type": "text",
        "llm.input_messages.0.message.contents.0.message_content.text": "Go.",
        "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "f",
        "llm.output_messages.0.message.tool_calls.0.tool_call.function.arguments": "{}",
    },
    "ai sdk": {
        "ai.prompt.messages": ASKED,
        "ai.response.toolCalls": [{"toolCallId": "c", "toolName": "f", "args": {}}],
    },
    "logfire": {
        "events": [{"event.name": "gen_ai.user.message"} | ASKED[0], {"event.name": "gen_ai.choice", "message": CALLED}]
    },
    "langfuse": {
        "langfuse.observation.type": "generation",
        "langfuse.observation.input": ASKED,
        "langfuse.observation.output": CALLED,
    },
}


def plain_span(id, attributes, parent=""):
    texts = {key: value if isinstance(value, str) else json.dumps(value) for key, value in attributes.items()}
    return {"traceId": "t", "spanId": id, "parentSpanId": parent, "attributes": texts}


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_other_conventions_are_read_and_their_stores_are_not(archive, convention):
    stores = [{"db.system": "chroma"}, {"gen_ai.operation.name": "search_memory"}]
    spans = [plain_span(f"s{n}", store | {"gen_ai.prompt": "A query."}) for n, store in enumerate(stores)]
    assert archive.add("t.json", otlp(*spans, plain_span("m", CONVENTIONS[convention]))).said == ["Go."]
    assert archive.calls == [("f", {}, None)]


def test_a_tools_span_shows_a_call_that_no_model_span_does(archive):
    tool = {"operation.name": "execute_tool", "tool.name": "f", "tool.call.id": "c", "tool.call.arguments": '{"a": 1}'}
    spans = otel_span("t", 1, says("Go."), **{"operation.name": "invoke_agent"}), otel_span("t", 2, parent="s1", **tool)
    assert archive.add("t.json", otlp(*spans)).calls == [("f", {"a": 1}, None)]
