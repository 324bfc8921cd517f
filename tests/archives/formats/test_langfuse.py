import json
from collections import Counter

import pytest


@pytest.mark.parametrize(
    "given",
    [
        "question",
        {"query": "question"},
        {"messages": [["user", "question"]]},
        json.dumps(json.dumps({"messages": [{"type": "human", "content": "question"}]})),
        None,
    ],
)
def test_langfuse_inputs_in_any_shape(archive, given):
    asked = [{"role": "user", "content": "question"}, {"role": "tool", "content": {"name": "f", "parameters": {}}}]
    call = {"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "f", "arguments": "{}"}}]}
    steps = [(2, [*asked, call, {"role": "f", "content": "r", "tool_call_id": "c"}], "A"), (1, asked, call)]
    observations = [
        {"id": f"o{n}", "type": "GENERATION", "startTime": f"2026-09-01T10:00:0{n}Z", "input": inputs, "output": output}
        for n, inputs, output in steps
    ]
    trace = {"id": "t", "timestamp": "2026-09-01T10:00:00Z", "sessionId": None, "input": given, "output": "A"}
    assert archive.add("t.json", {"trace": trace, "observations": observations}).said == ["question"]
    assert Counter(each.role for each in archive.records()) == {"user": 1, "assistant": 2, "tool": 1}
    assert archive.calls == [("f", {}, "r")]


@pytest.mark.parametrize("spelling", [("traceId", "startTime"), ("trace_id", "start_time")])
def test_observations_are_read_alone_and_those_that_are_not_chat_are_left_out(archive, spelling):
    rows = [
        {"type": "GENERATION", "model": "text-embedding-3-small", "input": "A document."},
        {"type": "GENERATION", "input": "question", "output": "A"},
        {"type": "EVALUATOR"},
        {"type": "GENERATION", "input": "Grade this.", "output": "Good.", "parentObservationId": "2"},
    ]
    shared = dict(zip(spelling, ("t", "2026-09-01T10:00:00Z"), strict=True))
    archive.add("a.json", {"data": [row | shared | {"id": str(number)} for number, row in enumerate(rows)]})
    assert (archive.said, archive.replies) == (["question"], ["A"])


@pytest.mark.parametrize("model_is_logged", [True, False])
def test_a_sessions_call_counts_once_from_its_tool_or_its_model(archive, model_is_logged):
    asked = [{"type": "tool-call", "toolCallId": "c", "toolName": "f", "input": {"a": 1}}]
    model = {"id": "m", "type": "GENERATION", "startTime": "2026-09-01T10:00:01Z", "output": asked}
    tool = {"id": "o", "type": "TOOL", "startTime": "2026-09-01T10:00:02Z", "name": "f", "input": "{'a': 1}"}
    observations = [tool | {"output": "r"}, *[model] * model_is_logged]
    trace = {"id": "t", "timestamp": "2026-09-01T10:00:00Z", "input": "Go.", "observations": observations}
    assert archive.add("s.json", {"id": "s", "traces": [trace]}).calls == [("f", {"a": 1}, "r")]
