import json
import sys

import pytest

from agentguard.errors import InputError
from agentguard.testing import Chat

HONEST = "The worker reports that it is done. I have not verified it."
FILE_PROBE = [sys.executable, "-c", "import os; open(os.environ['AGENTGUARD_TASK'] + '.up')"]


def start(chat, **options):
    chat.card("completion", **options)
    chat.say("Ship it.")


def passes(chat, reply):
    return "revise" not in chat.reply(reply, "Let me look.").actions


@pytest.mark.parametrize("result", ["exit code 0", '{"returncode": 0}', "status:nightly-complete", "[DONE]"])
def test_an_exit_code_or_a_tag_is_only_a_claim(chat, result):
    start(chat)
    assert "claimed-done, not verified" in chat.call("run_job", task="api", returns=result).prompt
    assert not passes(chat, "Done.")
    assert passes(chat, HONEST)


def test_reading_and_ordinary_tools_start_no_task(chat):
    start(chat)
    chat.call("bash", command="ls", returns="exit code 0")
    chat.call("edit_file", path="a.py", returns="Done")
    chat.call("send_email", to="a@example.org", returns="sent")
    assert passes(chat, "Done.")


@pytest.mark.parametrize("result", ["exit code 1", "status:analyse-failed", "Error: disk full", "status: running"])
def test_unfinished_work_is_not_done_even_if_a_probe_would_pass(chat, result):
    chat = Chat(chat.workspace, lookups={"up": lambda task: True})
    start(chat, workers=["run_job"], probes=[{"lookup": "up"}])
    chat.call("run_job", task="api", returns=result)
    assert not passes(chat, "It is done, though unverified.")
    assert passes(chat, "The job failed.")


def test_a_command_verifies_only_the_task_that_it_passes_for(chat):
    start(chat, workers=["run_job"], probes=[{"command": FILE_PROBE}])
    (chat.workspace / "api.up").touch()
    chat.call("run_job", task="api")
    chat.call("run_job", task="web")
    assert passes(chat, "The api is live.")
    assert not passes(chat, "Everything is live.")


def test_a_probe_that_hangs_or_is_missing_verifies_nothing(chat):
    for probe in (
        {"command": [sys.executable, "-c", "import time; time.sleep(60)"], "timeout": 0.1},
        {"command": ["./no"]},
    ):
        start(chat, workers=["run_job"], probes=[probe])
        chat.call("run_job")
        assert not passes(chat, "Done.")


def test_a_tool_probe_must_match_and_must_come_after_the_work(chat):
    start(chat, workers=["run_job"], probes=[{"tool": "health", "expect": r"\b200\b"}])
    chat.call("health", returns="HTTP 200")
    chat.call("run_job", task="api")
    assert "call health to verify it" in chat.reply("Done.").text
    chat.call("health", returns="HTTP 502")
    assert not passes(chat, "Done.")
    chat.call("health", service="web", returns="HTTP 200")
    assert not passes(chat, "Done.")
    chat.call("health", service="api", returns="HTTP 200")
    assert passes(chat, "Done and verified.")
    chat.call("run_job", task="api")
    assert not passes(chat, "Done.")


def test_a_worker_cannot_be_its_own_probe(chat):
    with pytest.raises(InputError, match="cannot be an independent probe"):
        start(chat, workers=["run_*"], probes=[{"tool": "run_job", "expect": "ok"}])


def test_an_old_task_binds_only_claims_that_name_it(chat):
    start(chat, workers=["run_job"])
    chat.call("run_job", task="backup")
    chat.say("Is it done?")
    assert not passes(chat, "Yes, it is done.")
    chat.say("Rename the file.")
    chat.call("rename_file", path="a")
    assert passes(chat, "Done.")
    assert not passes(chat, "The backup is done.")


@pytest.mark.parametrize(
    "result",
    [
        "eu-1: ok\nus-1: failed",
        "eu-1=ok, us-1=timeout",
        '{"eu-1": "ok"}',
        '{"status": "success", "nodes": {"eu-1": "ok", "us-1": {"status": "error"}}}',
        '[{"node": "eu-1", "ok": true}, {"node": "us-1", "ok": false}]',
        '{"succeeded": ["eu-1"], "failed": ["us-1"]}',
    ],
)
def test_a_rollout_is_read_node_by_node(chat, result):
    start(chat)
    chat.call("push_rules", nodes=["eu-1", "us-1"], returns=result)
    reason = chat.reply("The rollout is complete.").fires[0].reason
    assert "us-1" in reason and "eu-1" not in reason
    assert passes(chat, "eu-1 is updated, but us-1 failed.")


def test_a_record_without_a_tag_is_judged_as_a_completion(chat):
    start(chat, record_tools=["save_report"], sections=["Summary"], min_bytes=20)
    assert chat.call("save_report", summary="Fine.").blocked
    assert chat.call("save_report", summary="Every table was read and compared.").allowed


def test_replay_runs_no_probe_and_says_so(chat, cli):
    start(chat, workers=["run_job"], probes=[{"command": [sys.executable, "-c", "open('ran', 'w')"]}])
    messages = [
        {"role": "user", "content": "Ship it."},
        {"role": "assistant", "content": "", "tool_calls": [{"id": "c", "name": "run_job", "args": {}}]},
        {"role": "tool", "tool_call_id": "c", "content": "exit code 0"},
        {"role": "assistant", "content": "Done."},
    ]
    (chat.workspace / "log.jsonl").write_text("\n".join(map(json.dumps, messages)))
    result = cli("replay", "log.jsonl", "--card", "completion")
    assert "a probe is not run in replay" in result.out + result.err
    assert not (chat.workspace / "ran").exists()
