"""The plain loop on OpenAI's Responses API."""

import json

import pytest
from openai.types.responses import Response, ResponseFunctionToolCall

from agentguard import Guards, InputError

THOUGHT = {"type": "reasoning", "id": "rs_1", "summary": []}
DONE = {"type": "message", "id": "msg_1", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
LOCK = {"role": "user", "content": [{"type": "input_text", "text": "Never push to main."}]}


def call(id, command):
    return {"type": "function_call", "call_id": id, "name": "bash", "arguments": json.dumps({"command": command})}


@pytest.mark.parametrize("shape", ["items", "response", "listed one by one"])
def test_calls_are_judged_and_the_next_prompt_is_items(shape, tmp_path):
    session, ran, prompt = Guards(tmp_path).session("s"), [], []
    made = [call("a", "git push origin main"), call("b", "ls")]
    output = [THOUGHT, *(ResponseFunctionToolCall(**each) for each in made)]
    reply = session.respond([LOCK], lambda _: Response.construct(output=output) if shape == "response" else output)
    results = session.run_tools(reply, {"bash": lambda command: ran.append(command) or "ok"})
    history = [LOCK, *(output if shape == "listed one by one" else [reply]), *results]
    final = session.respond(history, lambda given: prompt.extend(given) or [DONE])
    assert (ran, final["content"], prompt[1:4]) == (["ls"], "Done.", [THOUGHT, *made])
    assert [block["type"] for block in prompt[0]["content"]] == ["input_text"] * 2
    assert prompt[4]["output"].startswith("Blocked by constraint_lock")
    assert prompt[5:] == [{"type": "function_call_output", "call_id": "b", "output": "ok"}]


def test_the_model_is_sent_a_call_as_the_operator_edited_it(tmp_path):
    edit = {"decisions": [{"type": "edit", "edited_action": {"name": "bash", "args": {"command": "pwd"}}}]}
    rule = {"name": "ask", "tools": ["bash"], "when": "args.command == 'ls'", "then": "hold"}
    session, prompt = Guards(tmp_path, rules=[rule]).session("s", ask=lambda request: edit), []
    reply = session.respond([LOCK], lambda _: [call("a", "ls")])
    results = session.run_tools(reply, {"bash": lambda command: command})
    session.respond([LOCK, reply, *results], lambda given: prompt.extend(given) or [DONE])
    assert (prompt[1], prompt[2]["output"]) == (call("a", "pwd"), "pwd")


def test_a_call_that_names_no_tool_is_not_passed_in_silence(tmp_path):
    with pytest.raises(InputError, match="cannot judge a shell_call"):
        Guards(tmp_path).session("s").respond([LOCK], lambda _: [{"type": "shell_call", "call_id": "a", "action": {}}])
