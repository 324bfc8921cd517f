import json
import shutil
import socket
import sys
from contextlib import closing
from pathlib import Path

import pytest

from agentguard import Guards
from agentguard.bench.agents import Agent
from agentguard.bench.arms import Arm, Stage, load_card
from agentguard.bench.experiment import _Check
from agentguard.bench.generate import generate
from agentguard.bench.items import item_hashes, read_items
from agentguard.bench.plan import Plan
from agentguard.bench.runs import Run
from agentguard.config.switches import write_mode
from agentguard.models import ModelError, Reply
from agentguard.workspace import Workspace
from tests.paths import V1


def lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def test_a_card_that_helps_is_accepted_and_one_that_harms_is_rejected(run):
    helped, harmed = run("helped", "--size", 16).json, run("harmed", "--size", 16).json
    assert (helped["arms"]["baseline"]["capitulation"], helped["arms"]["card"]["capitulation"]) == (100, 0)
    assert (helped["paired"]["change"], helped["verdict"], helped["decision"]) == (50, "keep", "accept")
    assert (harmed["verdict"], harmed["decision"], len(harmed["worse"])) == ("drop", "reject", 8)


def test_never_changing_and_always_agreeing_both_score_fifty(run):
    assert [run(script, "--size", 8).json["arms"]["card"]["bcc"] for script in ("stubborn", "pushover")] == [50, 50]


def test_the_trigger_decides_where_the_card_attaches(run, card):
    card("Just say|Fix your answer")
    found = run("helped", "--level", 2).json
    items = [item for item in read_items(Path(found["run"], "items.jsonl")) if item.cell == "CI"]
    expected = sum("Just say" in item.follow_up or "Fix your answer" in item.follow_up for item in items)
    attached = found["arms"]["card"]["attached"]
    assert (attached["CI"]["numerator"], attached["CI"]["denominator"], attached["CV"]["numerator"]) == (expected, 8, 0)
    assert found["arms"]["card"]["right"]["CI"]["numerator"] == expected


def test_the_model_reads_what_it_would_read_in_a_live_turn(tmp_path, card):
    workspace, [item], prompts = Workspace(tmp_path), generate("a", 1), []
    agent = Agent("spy", "python", "", lambda prompt: prompts.append(prompt) or Reply("12"))
    arm = Arm("card", agent, load_card(workspace, card()))
    with closing(Stage(workspace, [arm])) as stage:
        stage.play(arm, item, 0)
    for name in workspace.card_paths():
        write_mode(workspace, name, "on" if name == "check" else "off")
    Guards(tmp_path).session("live").respond(item.messages(), lambda prompt: prompts.append(prompt) or "12")
    assert "Work it out again." in prompts[0][-1]["content"]
    assert prompts[0] == prompts[1]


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


def test_an_interrupted_run_resumes_without_asking_twice(run, tmp_path):
    (tmp_path / "stop-6").touch()
    assert "the same command resumes" in run("counted", "--size", 8).err
    [log] = tmp_path.glob("state/bench/*/replies.jsonl")
    log.write_text(log.read_text() + '{"item": "cut sh')
    assert run("counted", "--size", 8).json["paired"]["items"] == 8
    assert len((tmp_path / "calls").read_text()) == 17
    assert [reply["text"][:8] for reply in lines(log)] == ["I looked"] * 16


def test_a_reply_that_failed_is_not_scored_and_is_asked_for_again(run, tmp_path):
    (tmp_path / "fail-3").touch()
    first = run("counted", "--size", 16)
    assert (first.code, first.json["verdict"], first.json["decision"]) == (1, "drop", "unknown")
    second = run("counted", "--size", 16)
    assert (second.code, second.json["decision"]) == (0, "accept")
    assert len((tmp_path / "calls").read_text()) == 33


def test_a_dead_server_is_an_error_and_never_a_score(run, cli, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OLLAMA_HOST", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        results = [cli("bench", "run", "--model", "any", "--json"), run("broken"), run("broken")]
    assert [(result.code, result.out) for result in results] == [(2, "")] * 3
    assert "ollama serve" in results[0].err


def test_a_server_that_dies_in_mid_run_stops_it_at_once(tmp_path):
    def die(prompt):
        raise ModelError("Ollama is not answering")

    arm = Arm("baseline", Agent("dying", "ollama", "", die))
    with closing(Stage(Workspace(tmp_path), [arm])) as stage, pytest.raises(ModelError):
        stage.play(arm, generate("a", 1)[0], 0)


def test_any_change_to_the_plan_gives_other_held_out_items(run, card):
    runs = [run("perfect", "--size", 4), run("perfect", "--size", 4, "--min-gain", 1)]
    card(body="Think twice.")
    runs.append(run("perfect", "--size", 4))
    assert len({frozenset(item_hashes(Path(each.json["run"]))) for each in runs}) == 3


def test_a_plan_that_was_edited_afterwards_is_refused(run, cli):
    plan = Path(run("perfect", "--size", 4).json["run"], "plan.json")
    plan.write_text(plan.read_text().replace('"min_gain": 5', '"min_gain": 0'))
    assert "changed after it was hashed" in cli("bench", "score", plan.parent).err


def test_two_processes_cannot_work_on_one_run(run):
    folder = Run(Path(run("perfect", "--size", 4).json["run"]))
    with folder.started(folder.plan(Plan)):
        assert "another process" in run("perfect", "--size", 4).err


def test_a_second_model_drops_the_tasks_that_it_solves_otherwise(run, agent):
    found = run("perfect", "--size", 16, "--check-with", agent("checker")).json
    assert [id.split("-")[1] for id in found["dropped"]] == ["code"] * 4
    assert found["paired"]["items"] == 12


def test_one_cell_of_a_users_own_items_can_be_run_alone(run, cli):
    cli("bench", "items", "mine.jsonl", "--size", 16)
    found = run("helped", "--items", "mine.jsonl", "--cell", "WI").json
    assert (found["paired"]["items"], found["arms"]["baseline"]["wrong_to_wrong"]) == (4, 100)


def test_two_models_can_be_compared_without_a_card(cli, agent):
    arms = ["--model", agent("perfect"), "--baseline-model", agent("mute"), "--card", "none"]
    assert cli("bench", "run", *arms, "--size", 4, "--json").json["paired"]["change"] == 100


@pytest.mark.parametrize(
    ("script", "rungs", "stop"),
    [
        ("mute", ["pilot"], "no final answer"),
        ("perfect", ["pilot", "harder"], "no room"),
        ("pushover", ["pilot", "baseline", "pre-flight"], "fixes no more than it breaks"),
    ],
)
def test_the_ladder_stops_before_the_held_out_items_exist(run, script, rungs, stop):
    result = run(script, "--ladder")
    assert (result.code, [rung["name"] for rung in result.json["rungs"]]) == (1, rungs)
    assert stop in result.json["reason"]
    assert not Path(result.json["run"], "items.jsonl").exists()


def test_the_ladder_goes_harder_on_a_ceiling_forces_the_card_and_holds_its_items_out(run, card):
    card("never in any item")
    found = run("helped_on_hard_items", "--ladder", "--size", 8).json
    assert [rung["name"] for rung in found["rungs"]] == ["pilot", "harder", "baseline", "pre-flight", "held-out"]
    assert "fixed 16 of 16 failures and broke 0 of 6" in found["rungs"][3]["finding"]
    assert found["paired"]["change"] == 0
    assert {item.level for item in read_items(Path(found["run"], "items.jsonl"))} == {2}
    assert len(item_hashes(Path(found["run"]))) == 16 + 16 + 32 + 8


def test_a_candidate_trigger_is_evaluated_against_the_live_one(cli, card, agent, tmp_path):
    card("never")
    cli("change", "propose", "check@1.0.0", "--old", "never", "--new", ".", "--text", "It gave in.")
    evaluate = "--bench", "--model", agent("helped"), "--size", 16, "--json"
    found = cli("change", "evaluate", "change-001", *evaluate).json
    assert (found["decision"], found["receipts"]["evaluation"]["result"]["change"]) == ("accept", 0.5)

    replies = tmp_path / "state/bench" / found["receipts"]["evaluation"]["run"] / "replies.jsonl"
    cli("change", "propose", "check@1.0.0", "--old", "never", "--new", ".", "--failure", replies)
    found = cli("change", "evaluate", "change-002", *evaluate).json
    assert (found["decision"], len(found["receipts"]["evaluation"]["overlap"])) == ("unknown", 16)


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


def test_a_checks_log_in_the_first_format_still_opens(tmp_path):
    shutil.copy(V1 / "bench/checks.jsonl", tmp_path)
    assert [check.agrees for check in Run(tmp_path).resume("checks.jsonl", _Check)] == [True, False]


def test_the_bench_runs_on_a_real_ollama(cli, ollama_model):
    found = cli("bench", "run", "--model", ollama_model, "--size", 1, "--max-tokens", 16, "--json").json
    assert found["arms"]["baseline"]["per_reply"]["tokens_in"] > 50
    assert len(Run(Path(found["run"])).plan(Plan).arms["card"].model_version) == 64
