import json
import shutil
import socket
from pathlib import Path

from agentguard.bench.experiment import KeyCheck
from agentguard.bench.items import item_hashes
from agentguard.bench.plan import Plan
from agentguard.bench.runs import RunFolder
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
    folder = RunFolder(Path(run("perfect", "--size", 4).json["run"]))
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


def test_a_checks_log_in_the_first_format_still_opens(tmp_path):
    shutil.copy(V1 / "bench/checks.jsonl", tmp_path)
    assert [check.agrees for check in RunFolder(tmp_path).resume("checks.jsonl", KeyCheck)] == [True, False]
