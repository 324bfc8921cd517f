import json
import shutil

import pytest

from agentguard.bench.agents import Agent
from agentguard.models import Reply
from agentguard.reopening.pilot import model_lock
from agentguard.reopening.pilot.study import Study
from tests.reopening.pilot.helpers import RESPONDERS, pair


def test_a_missing_handoff_loses_the_second_call_except_in_the_reference(results):
    found = results("hands_nothing_on")
    second = found["stages"]["2"]
    assert (pair(second["S+"]["lost_to_handoff"]), pair(second["S+"]["route_accuracy"])) == ((2, 2), (0, 2))
    assert (second["S+"]["calls"], pair(second["H"]["route_accuracy"]), found["calls"]) == (0, (2, 2), 12)


def test_the_second_call_reads_only_what_the_first_handed_on(results, log):
    stages = results("forgets_grounds", 1)["stages"]
    assert [stages[stage]["P+"]["route_accuracy"]["numerator"] for stage in "12"] == [1, 0]
    assert stages["1"]["P+"]["reasons_retained"]["numerator"] == 0
    first, second = (call for call in log() if call["condition"] == "P+" and call["prompt"])
    assert json.loads(first["text"])["next_handoff"] in second["prompt"]
    assert second["prompt"].count("Correction:") == 1


def test_calls_follow_the_instances_order_and_none_is_made_twice(results, pilot, log, sealed):
    results("omits_a_field", 1)
    order = Study(sealed).instances("development")[0].order
    assert pilot("run", "--instances", 1, "--budget", 99).code == 0
    assert [(c["condition"], c["stage"]) for c in log() if c["prompt"]] == [(c, s) for c in order for s in (1, 2)]


@pytest.mark.parametrize("over", [{"cut_off": True}, {"tokens_in": 8193}, {"tokens_out": 1025}])
def test_a_call_over_a_token_cap_is_resource_exhaustion(results, monkeypatch, over):
    agent = Agent("m", "ollama", "1", lambda _: Reply("{}", **over))
    monkeypatch.setattr(model_lock, "load_agent", lambda *a, **k: agent)
    assert pair(results("oracle", 1)["stages"]["1"]["H"]["resource_exhaustion"]) == (1, 1)


def test_no_call_is_made_without_a_lock_and_a_budget_that_covers_the_run(pilot, log):
    assert "no model is locked" in pilot("run", "--budget", 480).err
    pilot("lock", "--model", f"{RESPONDERS}:oracle")
    assert pilot("run").code == 2
    assert "up to 480 more are due" in pilot("run", "--budget", 479).err
    assert log() == []
    assert pilot("plan", "--split", "evaluation", "--json").json["calls"] == 1200


def test_a_lock_cannot_be_changed_and_notices_another_model(pilot, tmp_path):
    shutil.copy(RESPONDERS, tmp_path / "mine.py")
    pilot("lock", "--model", "mine.py:oracle")
    assert "began with another timeout" in pilot("lock", "--model", "mine.py:oracle", "--timeout", 9).err
    (tmp_path / "mine.py").write_text("oracle = str")
    assert "not the one that was locked" in pilot("run", "--budget", 480).err


def test_a_provider_failure_is_sent_again_only_as_the_lock_says_and_both_receipts_stay(pilot, tmp_path, log):
    pilot("lock", "--model", f"{RESPONDERS}:flaky", "--reruns", 1)
    (tmp_path / "down").touch()
    assert [pilot("run", "--instances", 1, "--budget", 20).code for _ in range(2)] == [2, 2]
    assert pilot("score", "--json").json["unfinished"] == 1
    (tmp_path / "down").unlink()
    first = pilot("run", "--instances", 1, "--budget", 20, "--json").json["stages"]["1"][log()[0]["condition"]]
    assert (pair(first["provider_failure"]), first["calls"]) == ((1, 1), 2)
    assert [call["attempt"] for call in log() if call["error"]] == [1, 2]
