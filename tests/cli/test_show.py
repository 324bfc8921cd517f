import json
import secrets

import pytest

from agentguard.testing import Chat
from tests.replay.history import write_sessions


@pytest.fixture
def log(tmp_path):
    steps = [f"Step {number}." for number in range(20)]
    name = write_sessions(tmp_path, [["Never push to main.", *steps, ["git push origin main"], "Done."], ["Other."]])
    text = (tmp_path / name).read_text()
    (tmp_path / name).write_text(text.replace('"s0"', '"4f9a-first"').replace('"s1"', '"4f00-second"'))
    return name


def texts(run):
    return [event["text"] for event in run.json["events"] if event["text"]]


def test_a_session_is_found_by_the_start_of_its_id(cli, log):
    assert texts(cli("show", "4f0", log, "--json")) == ["Other."]
    assert texts(cli("show", "4f9#m5", log, "-n", 1, "--json")) == ["Step 3.", "Step 4.", "Step 5."]
    assert "2 sessions start with '4f'" in cli("show", "4f", log).err
    assert "no session" in cli("show", "zz", log).err
    assert "has no message 'm99'" in cli("show", "4f9#m99", log).err
    assert "name the archives" in cli("show", "4f9").err


def test_a_search_hit_leads_to_its_place_in_the_index(cli, log):
    cli("index", log)
    key = cli("search", "step", "7", "--session", "4f9").out.splitlines()[0].split()[-1]
    assert [event["text"] for event in cli("show", key, "--json").json["events"] if event["focus"]] == ["Step 7."]


def test_a_fire_is_shown_in_place_from_a_replay_or_the_live_log(cli, log, tmp_path):
    cli("replay", log, "--card", "constraint_lock", "--action", "block", "--fires", "out.jsonl")
    fire = json.loads((tmp_path / "out.jsonl").read_text())
    assert "add --card" in cli("show", fire["id"], log).err
    replayed = cli("show", fire["id"][:8], log, "--card", "constraint_lock").out
    assert replayed.index("Step 19.") < replayed.index(">> call") < replayed.index("] block") < replayed.index("Done.")
    (tmp_path / "state").mkdir()
    (tmp_path / "out.jsonl").rename(tmp_path / "state" / "constraint_lock.jsonl")
    assert cli("show", fire["id"][:8], log).out == replayed


def test_secrets_are_masked_and_escape_codes_do_nothing(cli, tmp_path):
    key = f"ghp_{secrets.token_hex(18)}"
    out = cli("show", "s0", write_sessions(tmp_path, [[f"use {key} \x1b[2J\x00"]])).out
    assert r"use [secret] \x1b[2J\x00" in out


def test_a_tests_fires_stay_out_of_the_live_log(cli, tmp_path):
    chat = Chat(tmp_path)
    chat.say("Never push to main.")
    assert chat.call("bash", command="git push origin main").blocked
    assert cli("fires", "--json").json == []
