"""`langgraph dev` refuses blocking calls on its event loop, and finds them with blockbuster."""

import asyncio
import json

import pytest
from blockbuster import BlockingError, blockbuster_ctx
from langgraph.types import Command

from agentguard.graph.scripted import ScriptedModel, calls
from agentguard.support.imports import import_file, import_object
from agentguard.workspace import MAIN_CARDS, SHIPPED
from tests.ways import APPROVE, GRAPHS, Agent, configure

FOLDER = SHIPPED / "graphs"


def served(*runs):
    async def main():
        with blockbuster_ctx("agentguard"):
            return [await run() for run in runs]

    return asyncio.run(main())


def test_the_check_finds_a_blocking_call(chat):
    async def blocks():
        chat.say("Never push to main.")
        chat.guards.release("test")

    with pytest.raises(BlockingError):
        served(blocks)


@pytest.mark.parametrize("way", GRAPHS)
def test_no_hook_blocks_the_event_loop(way, tmp_path, caplog):
    configure(tmp_path).switch("brevity", "on")
    agent = Agent(tmp_path, way)
    agent.model.script = [calls("bash", command="git push"), calls("dispatch", worker="bacon", task="A."), "a\nb\nc\nd"]
    served(
        lambda: agent.graph.ainvoke({"messages": [("user", "Never push.")]}, agent.config),
        lambda: agent.graph.ainvoke(Command(resume={"decisions": [APPROVE]}), agent.config),
    )
    assert [action for _, action in agent.actions] == ["lock", "block", "hold", "revise"]
    assert caplog.records == []


def test_the_graphs_in_langgraph_json_load_with_no_server():
    named = json.loads((FOLDER / "langgraph.json").read_text())["graphs"]
    graphs = {name: import_object(reference, FOLDER).get_graph() for name, reference in named.items()}
    assert set(graphs["assistant"].nodes) >= set(MAIN_CARDS)
    assert set(graphs["mirror_pair"].nodes) >= {"executor", "observer"}


def test_the_reference_agent_runs_with_no_blocking_call(tmp_path):
    assistant = import_file(FOLDER / "assistant.py")
    model = ScriptedModel(script=[calls("write_note", name="../plan", text="Friday")])
    graph = assistant.build(lambda messages, tools: model.invoke(messages), assistant.make_guards(tmp_path))
    served(lambda: graph.ainvoke({"messages": [("user", "Note that down, and never publish it.")]}))
    assert (tmp_path / "assistant/notes/-plan.txt").read_text() == "Friday\n"
