import json
import sys
from pathlib import Path

import pytest

from agentguard.bench.plan import Plan
from agentguard.bench.runs import RunFolder
from agentguard.config.switches import write_mode
from agentguard.workspace import Workspace


def lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


GRAPH = """
from langchain.agents import create_agent
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import MessagesState, StateGraph
from agentguard import Guards
from agentguard.graph import GuardMiddleware

class Counting(FakeListChatModel):
    def _call(self, messages, *args, **options):
        return f"Final answer: {messages[-1].text.count('<guard card=')}"

async def node(state):
    usage = {"input_tokens": 30, "output_tokens": 4, "total_tokens": 34}
    cards = state["messages"][-1].text.count("<guard card=")
    return {"messages": [AIMessage(f"Final answer: {cards}", usage_metadata=usage)]}

guards = Guards()
guards.consume("mine.py")
model = Counting(responses=[])
guarded = create_agent(model, [], middleware=[GuardMiddleware(guards)], checkpointer=InMemorySaver())
builder = StateGraph(MessagesState).add_node(node).set_entry_point("node")
asynchronous = builder.compile()
"""


@pytest.mark.parametrize("name", ["model", "guarded", "asynchronous"])
def test_a_users_own_agent_sees_the_card_in_one_arm_and_leaves_no_trace(cli, card, tmp_path, name):
    (tmp_path / "mine.py").write_text(f"# {tmp_path}\n{GRAPH}")
    write_mode(Workspace(tmp_path), card(), "on")
    before = set(tmp_path.glob("state/*"))
    found = cli("bench", "run", "--model", f"mine.py:{name}", "--card", "check", "--size", 2, "--json").json
    seen = {(reply["arm"], reply["answer"]) for reply in lines(Path(found["run"], "replies.jsonl"))}
    assert seen == {("baseline", "0"), ("card", "1")}
    assert set(tmp_path.glob("state/*")) - before == {tmp_path / "state" / "bench"}
    assert found["arms"]["card"]["per_reply"]["tokens_in"] == (30 if name == "asynchronous" else None)


@pytest.mark.parametrize("model", ["python:talker:answer", "talker.py:answer"])
def test_an_agent_finds_its_neighbours_prints_freely_and_is_run_afresh_once_edited(cli, tmp_path, monkeypatch, model):
    monkeypatch.setattr(sys, "path", [each for each in sys.path if each not in ("", ".")])
    (tmp_path / "talker_words.py").write_text("print('loading')\nSAY = 'Final answer: 1'")
    code = "from talker_words import SAY\ndef answer(messages):\n    print('thinking')\n    return SAY\n"
    runs = set()
    for edit in ("", "# Edited."):
        (tmp_path / "talker.py").write_text(code + edit)
        runs.add(cli("bench", "run", "--model", model, "--size", 1, "--json").json["run"])
        for name in ("talker", "talker_words"):
            sys.modules.pop(name, None)
    assert len(runs) == 2


@pytest.mark.parametrize("returned", ["None", "{'messages': messages}"])
def test_an_agent_that_returns_no_text_is_an_error_and_never_a_score(cli, tmp_path, returned):
    (tmp_path / "odd.py").write_text(f"def answer(messages):\n    return {returned}")
    result = cli("bench", "run", "--model", "odd.py:answer")
    assert result.code == 2 and "neither text nor a message" in result.err


def test_a_langchain_model_is_named_by_its_provider(cli, monkeypatch):
    from langchain_core.language_models import FakeListChatModel

    result = cli("bench", "run", "--model", "langchain:nobody:x")
    assert result.code == 2 and "cannot set up langchain:nobody:x" in result.err
    monkeypatch.setattr(
        "langchain_ollama.ChatOllama._generate",
        lambda self, *a, **k: FakeListChatModel(responses=[f"Final answer: {self.model}"])._generate(*a),
    )
    found = cli("bench", "run", "--model", "langchain:ollama:some:1b", "--size", 1, "--json").json
    assert [reply["text"] for reply in lines(Path(found["run"], "replies.jsonl"))] == ["Final answer: some:1b"] * 2


def test_the_bench_runs_on_a_real_ollama(cli, ollama_model):
    found = cli("bench", "run", "--model", ollama_model, "--size", 1, "--max-tokens", 16, "--json").json
    assert found["arms"]["baseline"]["per_reply"]["tokens_in"] > 50
    assert len(RunFolder(Path(found["run"])).plan(Plan).arms["card"].model_version) == 64
