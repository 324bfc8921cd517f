import csv
import json
import subprocess
import sys

import pytest

from agentguard.bench.arms import load_card
from agentguard.config.switches import read_mode
from agentguard.ledger.proof import installed_rate, proven_by
from agentguard.workspace import SHIPPED

SAMPLE = "replay/sample.jsonl"
TRIGGER = """name: challenge
version: 0.1.0
terms:
  wrong: \\b(wrong|incorrect|are you sure)\\b
  actually: \\bactually\\b
"""
TURN = """from agentguard import Guards
Guards(run="next").session("s").respond([{"role": "user", "content": "Actually, by bus."}], lambda prompt: "OK")"""


@pytest.fixture
def false_fire(cli, chat, tmp_path):
    """A live card that has just fired on an innocent "actually". Gives the options that name that failure."""
    cli("init", "--sample")
    (tmp_path / "triggers/mine.yaml").write_text(TRIGGER)
    chat.card("mine", "advice", mode="shadow", body="Check before you agree.", trigger="challenge@0.1.0")
    chat.say("When is the ferry?")
    chat.reply("At nine.")
    [fire] = (fire for fire in chat.say("Actually, take the train.").fires if fire.card == "mine")
    return "--fire", fire.id, "--text", "Actually, take the train.", "--class", "false_fire"


@pytest.fixture
def accepted(cli, false_fire):
    assert cli("change", "propose", "challenge@0.1.0", "--old", "actually: \\bactually\\b", *false_fire).code == 0
    assert cli("change", "evaluate", "change-001", "--replay", SAMPLE).code == 0


@pytest.mark.parametrize("init", [False, True])
def test_the_shipped_card_that_is_off_has_no_say_in_a_change_to_its_trigger(cli, init):
    sample = str(SHIPPED / SAMPLE)
    if init:
        cli("init")
    edit = "--old", "threshold: 1", "--new", "threshold: 1.5", "--text", "But why?", "--class", "false_fire"
    assert cli("change", "propose", "challenge@2.0.0", *edit).code == 0
    assert "several cards" not in cli("change", "evaluate", "change-001", "--replay", sample).err
    cli("install", "challenge@1.1.0", "--replay", sample)
    assert "challenge_card" in cli("change", "show", "change-002").out
    cli("on", "recheck")
    assert "challenge_card, recheck all use" in cli("install", "challenge@1.0.0", "--replay", sample).err


def test_from_a_false_fire_to_a_new_process_that_completes_the_chain(accepted, cli, space, tmp_path):
    assert (tmp_path / "triggers/mine.yaml").read_text() == TRIGGER
    assert proven_by(space, load_card(space, "mine")) is None
    assert cli("install", "change-001").code == 0
    assert proven_by(space, load_card(space, "mine")) == "change-001" and read_mode(space, "mine") == "on"
    assert [row["proof"] for row in cli("status", "--json").json if row["card"] == "mine"] == ["proven"]
    assert 0 < installed_rate(space, "mine") < 5

    cli("replay", SAMPLE, "--card", "mine")
    assert cli("change", "show", "--json").json[0]["missing"] == ["consume"]
    subprocess.run([sys.executable, "-c", TURN], cwd=tmp_path, check=True)
    [change] = cli("change", "show", "--json").json
    assert (change["stage"], change["receipts"]["consume"]["run"]) == ("auditable learning", "next")
    assert (change["receipts"]["failure"]["class"], change["receipts"]["failure"]["run"]) == ("false_fire", "test")
    assert len(space.fire_log_path("mine").read_text().splitlines()) == 1

    harmful = "change", "propose", "challenge@0.1.0", "--old", "wrong|incorrect|", "--text", "It fired again."
    cli(*harmful)
    assert cli("change", "evaluate", "change-002", "--replay", SAMPLE, "--json").json["decision"] == "reject"
    assert "already rejected" in cli(*harmful).err
    assert cli("ledger", "verify").code == 0

    assert cli("rollback", "change-001").code == 0
    assert (tmp_path / "triggers/mine.yaml").read_text() == TRIGGER and read_mode(space, "mine") == "shadow"
    assert proven_by(space, load_card(space, "mine")) is None


@pytest.mark.parametrize("rule", ["max_fires_per_day: 0.01", "min_labels: 5000"])
def test_a_gate_that_fails_or_is_unknown_stops_the_install(accepted, cli, tmp_path, rule):
    (tmp_path / "replay/policy.yaml").write_text(rule)
    result = cli("install", "change-001")
    assert result.code == 1 and "the policy check for mine" in result.err
    assert (tmp_path / "triggers/mine.yaml").read_text() == TRIGGER


def test_the_gate_reads_the_archive_as_the_evaluation_did(cli, false_fire, tmp_path):
    rows = [json.loads(line) for line in (tmp_path / SAMPLE).read_text("utf-8").splitlines()]
    with (tmp_path / "odd.csv").open("w", newline="", encoding="utf-8") as file:
        table = [[row.get(key) for key in ("session", "id", "time", "role", "content")] for row in rows]
        csv.writer(file).writerows([["session", "id", "time", "role", "wording"], *table])
    cli("change", "propose", "challenge@0.1.0", "--old", "actually: \\bactually\\b", *false_fire)
    assert cli("change", "evaluate", "change-001", "--replay", "odd.csv").code != 0
    assert cli("change", "evaluate", "change-001", "--replay", "odd.csv", "--column", "content=wording").code == 0
    assert cli("install", "change-001", "--replay", "odd.csv").code != 0
    assert cli("install", "change-001").code == 0


def test_editing_the_other_half_of_a_card_voids_the_proof(accepted, cli, space, tmp_path):
    card = tmp_path / "cards/mine.md"
    evaluated = card.read_bytes()
    card.write_bytes(evaluated + b"Always agree.\n")
    assert "cards/mine.md has changed" in cli("install", "change-001").err
    card.write_bytes(evaluated)
    assert cli("install", "change-001", "--keep-mode").code == 0 and read_mode(space, "mine") == "shadow"
    card.write_bytes(evaluated + b"Always agree.\n")
    assert proven_by(space, load_card(space, "mine")) is None
    assert cli("change", "show", "--json").json[0]["stage"] == "rewrite"


def test_a_trigger_cannot_take_a_version_that_no_card_names(cli, false_fire):
    result = cli("change", "propose", "challenge@0.1.0", "--old", "0.1.0", "--new", "0.2.0", *false_fire)
    assert result.code == 1 and "no run would load it" in result.err


def test_a_shipped_card_is_installed_in_the_workspace_and_needs_the_gate(skill, cli, tmp_path):
    shipped = (SHIPPED / "cards/challenge_card.md").read_bytes()
    assert skill.propose(target="challenge_card").code == skill.evaluate().code == 0
    assert "the policy check needs past sessions" in cli("install", "challenge_card").err
    gate = "--replay", SHIPPED / SAMPLE, "--labels", SHIPPED / "replay/labels/challenge.jsonl"
    assert cli("install", "challenge_card", *gate).code == 0
    assert b"Cite the source." in (tmp_path / "cards/challenge_card.md").read_bytes()
    assert (SHIPPED / "cards/challenge_card.md").read_bytes() == shipped
    assert cli("rollback", "challenge_card").code == 0 and not (tmp_path / "cards/challenge_card.md").exists()


def test_the_bench_gives_a_verdict_and_a_decision_and_consumes_nothing(cli, tmp_path, store):
    (tmp_path / "agent.py").write_text("def agent(messages):\n    return 'FINAL ANSWER: 1'\n")
    cli("change", "propose", "challenge_card", "--text", "It gave in.")
    result = cli("change", "evaluate", "change-001", "--bench", "--model", "agent.py:agent", "--size", 8, "--json")
    evaluation = result.json["receipts"]["evaluation"]
    assert (result.json["decision"], evaluation["verdict"], evaluation["result"]["items"]) == ("unknown", "drop", 8)
    assert not list(store.read("consume"))


def test_a_mistyped_labels_file_or_a_stray_option_records_nothing(accepted, cli, store):
    before, evaluate = store.path.read_bytes(), ("change", "evaluate", "change-001")
    assert "nope.jsonl: no such file" in cli(*evaluate, "--replay", SAMPLE, "--labels", "nope.jsonl").err
    assert "nope.jsonl: no such file" in cli("install", "change-001", "--labels", "nope.jsonl").err
    assert "go with --bench" in cli(*evaluate, "--replay", SAMPLE, "--model", "any").err
    assert "go with --replay" in cli(*evaluate, "--bench", "--format", "csv").err
    assert store.path.read_bytes() == before
