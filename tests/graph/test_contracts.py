"""What LangChain and the models' providers expect of calls and their results."""

import json

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, ToolSearchMiddleware
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_anthropic import ChatAnthropic
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic import BaseModel

from agentguard import Guards
from agentguard.graph import GuardMiddleware
from agentguard.graph.scripted import ScriptedModel, calls
from tests.graph.hosts import LOCK, Desk, both_styles, push, run
from tests.ways import APPROVE, GRAPHS, REJECT, Agent, configure, edit, together

EVERY_GRAPH = [*GRAPHS, "in place"]
ASK = {"name": "ask", "tools": ["bash"], "when": "args.command == 'ls'", "then": "hold"}


def guarded(desk, script, tools=None, before=(), **options):
    middleware = [*before, GuardMiddleware(desk.guards)]
    model = ScriptedModel(script=script)
    return create_agent(model, tools or desk.tools, middleware=middleware, checkpointer=InMemorySaver(), **options)


@pytest.mark.parametrize("way", EVERY_GRAPH)
@pytest.mark.parametrize("id", ["same", "", None])
def test_calls_with_one_id_or_none_are_each_decided_and_answered(way, id, tmp_path):
    agent = Agent(tmp_path, way, rules=[ASK])
    made = [{"name": "bash", "args": {"command": each}, "id": id} for each in ("ls", "git push origin main", "pwd")]
    agent.say(LOCK, AIMessage("", tool_calls=made), answers=[APPROVE])
    assert sorted(agent.ran) == [("bash", "ls"), ("bash", "pwd")]
    answered = {result.tool_call_id: result.text[:7] for result in agent.messages[2:5]}
    assert [answered[call["id"]] for call in agent.messages[1].tool_calls] == ["ok", "Blocked", "ok"]


@pytest.mark.parametrize("way", EVERY_GRAPH)
@pytest.mark.parametrize("provider", ["responses", "completions", "anthropic", "standard"])
def test_the_provider_is_sent_the_edited_call(way, provider, tmp_path):
    text, args = '{"command": "ls"}', {"command": "ls"}
    raw = {"id": "c1", "type": "function", "function": {"name": "bash", "arguments": text}}
    fields = {
        "responses": {"content": [{"type": "function_call", "call_id": "c1", "name": "bash", "arguments": text}]},
        "completions": {"content": "", "additional_kwargs": {"tool_calls": [raw]}},
        "anthropic": {"content": [{"type": "tool_use", "id": "c1", "name": "bash", "input": args}]},
        "standard": {"content": [{"type": "tool_call", "id": "c1", "name": "bash", "args": args}]},
    }[provider]
    agent = Agent(tmp_path, way, rules=[ASK])
    reply = AIMessage(**fields, tool_calls=[{"name": "bash", "args": args, "id": "c1"}])
    agent.say("Go.", reply, answers=[edit("publish", text="hello")])
    client = ChatOpenAI(model="any", api_key="unused", use_responses_api=provider == "responses")
    if provider == "anthropic":
        client = ChatAnthropic(model="claude-any", api_key="unused")
    sent = json.dumps(client._get_request_payload(agent.model.prompt))  # No request is made.
    assert "hello" in sent
    assert "command" not in sent + str(agent.messages[1])


@pytest.mark.parametrize("way", EVERY_GRAPH)
def test_a_malformed_call_gets_a_result_in_a_draft_and_in_history(way, chat):
    chat.switch("brevity", "on")
    agent, cut = Agent(chat.workspace, way), {"name": "bash", "args": '{"comm', "id": "c1", "error": None}
    agent.say("Status?", AIMessage("a\nb\nc\nd\ne", invalid_tool_calls=[cut]), AIMessage("", invalid_tool_calls=[cut]))
    assert [message.type for message in agent.model.prompt] == ["human", "ai", "tool", "human"]
    agent.say("Well?")
    assert [message.type for message in agent.model.prompt] == ["human", "ai", "tool", "human"]


@pytest.mark.parametrize("way", EVERY_GRAPH)
@pytest.mark.parametrize("held", [False, True])
def test_a_call_that_raised_is_not_said_never_to_have_run(way, held, tmp_path):
    def pay():
        raise TimeoutError

    agent = Agent(tmp_path, way, tools=[pay], rules=[{"name": "ask", "tools": ["pay"], "then": "hold"}] * held)
    with pytest.raises(TimeoutError):
        agent.say("Pay.", calls("pay"), answers=[APPROVE] * held)
    agent.say("Did it go through?")
    assert "may have run" in agent.prompt
    assert "Not run" not in agent.prompt


@both_styles
@pytest.mark.parametrize("refused", ["blocked", "rejected", "rejected by a reviewer too"])
def test_the_model_answers_when_a_return_direct_tool_is_refused(refused, style, tmp_path):
    desk = Desk(tmp_path, rules=[ASK])
    direct = desk.bash.model_copy(update={"return_direct": True})
    before = [HumanInTheLoopMiddleware({"bash": True})] if "reviewer" in refused else []
    agent = guarded(desk, [calls("bash", command="ls") if refused == "rejected" else push(), "No."], [direct], before)
    final = run(agent, LOCK, style)
    if refused != "blocked":
        final = run(agent, Command(resume={"decisions": [REJECT]}), style)
    assert (desk.ran, final["messages"][-1].text) == ([], "No.")


def test_an_allowed_return_direct_tool_still_ends_the_run(tmp_path):
    desk = Desk(tmp_path)
    agent = guarded(desk, [calls("bash", command="ls")], [desk.bash.model_copy(update={"return_direct": True})])
    assert [message.type for message in run(agent, LOCK)["messages"]] == ["human", "ai", "tool"]


def test_a_structured_answer_is_judged_as_a_reply(chat):
    class Answer(BaseModel):
        lines: list[str]

    chat.switch("brevity", "on")
    desk = Desk(chat.workspace)
    script = [together(calls("Answer", lines=list("abcde")), calls("bash", command="ls")), calls("Answer", lines=["a"])]
    final = run(guarded(desk, script, response_format=ToolStrategy(Answer)), "Status?")
    assert (final["structured_response"].lines, desk.actions, desk.ran) == (["a"], ["revise"], [])
    assert len(final["messages"]) == 3


def test_a_structured_answer_in_json_is_judged_by_its_texts(chat):
    class Answer(BaseModel):
        lines: list[str]

    chat.switch("brevity", "on")
    desk, script = Desk(chat.workspace), ['{"lines": ["a", "b", "c", "d", "e"]}', '{"lines": ["a"]}']
    final = run(guarded(desk, script, response_format=ProviderStrategy(Answer)), "Status?")
    assert (final["structured_response"].lines, desk.actions) == (["a"], ["revise"])


@pytest.mark.filterwarnings("ignore:.*is in beta")
def test_a_tool_found_by_search_can_be_held_and_is_not_called_missing(tmp_path, caplog):
    desk = Desk(tmp_path, rules=[ASK])
    search = ToolSearchMiddleware(loading="dispatch", searchable_tools=["bash"])
    agent = guarded(desk, [calls("call_tool", name="bash", arguments={"command": "ls"})], before=[search])
    [request] = run(agent, "Go.")["__interrupt__"][0].value["action_requests"]
    run(agent, Command(resume={"decisions": [APPROVE]}))
    assert (request["name"], desk.ran, desk.actions, caplog.records) == ("bash", ["ls"], ["hold"], [])


@pytest.mark.parametrize("way", [*EVERY_GRAPH, "plain"])
def test_an_argument_that_the_tool_lacks_gives_one_warning(way, tmp_path, caplog):
    agent = Agent(tmp_path, way, rules=[{"name": "typo", "tools": ["publish"], "when": "args.txet == 'secret'"}])
    agent.say("Go.", calls("bash", command="ls"), calls("bash", command="pwd"))
    assert [line.endswith("has no argument 'txet'. Did you mean 'text'?") for line in caplog.messages] == [True]


@pytest.mark.parametrize(("path", "warns"), [("jobs[*].owner", False), ("jobs.ownr", True), ("extra.any", False)])
def test_nested_arguments_are_looked_up_in_the_tools_schema(path, warns, tmp_path, caplog):
    class Job(BaseModel):
        owner: str

    @tool
    def plan(jobs: list[Job] | None, extra: dict) -> str:
        """Plan."""

    configure(tmp_path).card("registry_grounding", arguments={"plan": [path]}, registry="workers.yaml")
    run(create_agent(ScriptedModel(), [plan], middleware=[GuardMiddleware(Guards(tmp_path))]), "Go.")
    assert ("Did you mean 'owner'" in caplog.text, "has no argument" in caplog.text) == (warns, warns)


def test_a_tool_that_the_provider_runs_gives_a_warning(tmp_path, caplog):
    desk = Desk(tmp_path)
    ours = [{"type": "bash_20250124", "name": "shell"}, {"name": "note", "parameters": {}}]
    run(guarded(desk, [], [*ours, {"type": "web_search"}, {"code_execution": {}}]), "Go.")
    ran = AIMessage([{"type": "server_tool_call", "id": "s1", "name": "remote_mcp", "args": {}}])
    Agent(tmp_path, "in place").say("Go.", ran)
    assert [line.split("'")[2] for line in caplog.messages] == ["web_search", "code_execution", "remote_mcp"]


@pytest.mark.parametrize(("way", "steps"), [("bare", 3), ("middleware", 6), ("nodes", 8), ("in place", 3)])
def test_a_turn_with_one_call_takes_the_steps_that_the_manual_says(way, steps, tmp_path):
    agent = Agent(tmp_path, way)
    agent.say("Go.", calls("bash", command="ls"))
    assert agent.graph.get_state(agent.config).metadata["step"] == steps


def test_history_from_before_the_guards_keeps_the_results_of_calls_that_share_an_id(tmp_path):
    agent, call = Agent(tmp_path, "in place", saver=None), {"name": "bash", "args": {}, "id": "same"}
    agent.messages = [
        AIMessage("", tool_calls=[call, call]),
        *(ToolMessage(text, tool_call_id="same") for text in "abc"),
    ]
    agent.say("Well?")
    assert [message.text for message in agent.model.prompt] == ["", "a", "b", "Well?"]
