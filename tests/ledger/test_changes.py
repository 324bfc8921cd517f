import itertools
import shlex
import shutil
import sys

import pytest

from agentguard import Guards
from agentguard.support.files import sha256

PRINTS = "import json, sys\nnew = 'Cite' in open(sys.argv[1]).read()\nfor n in range({}):\n    print(json.dumps({}))"


def test_a_change_rises_through_the_three_stages(skill, cli, tmp_path, store):
    skill.propose()
    assert (skill.show()["stage"], skill.show()["missing"]) == ("rewrite", ["evaluation", "decision", "consume"])
    skill.evaluate()
    assert (skill.show()["stage"], skill.show()["missing"]) == ("current pass", ["consume"])
    assert skill.path.read_text() == "Answer briefly.\n"
    assert "Next:" in cli("install", "SKILL.md").out
    assert skill.show()["stage"] == "current pass"
    assert b"Cite the source." in Guards(tmp_path, run="monday").consume(skill.path)
    shown = skill.show()
    assert (shown["stage"], shown["missing"], shown["receipts"]["consume"]["run"]) == (
        "auditable learning",
        [],
        "monday",
    )
    assert store.payload(shown["receipts"]["failure"]["payloads"]["input"]) == b"Where is that from?"


def test_people_are_told_the_stage_in_plain_words(skill, cli, tmp_path):
    skill.propose()
    assert "edited, not proven" in cli("change", "show").out
    skill.evaluate()
    cli("install", "SKILL.md")
    shown = cli("change", "show").out
    assert "proven, not yet loaded" in shown and "consume" not in shown
    Guards(tmp_path).consume(skill.path)
    assert cli("change", "show", "change-001").out.startswith("change-001: proven and loaded")


def test_a_run_that_reads_another_path_is_caught(skill, cli, tmp_path):
    skill.install()
    (tmp_path / "deployed").mkdir()
    Guards(tmp_path, run="monday").consume(shutil.copy(skill.path, tmp_path / "deployed"))
    assert (skill.show()["stage"], skill.show()["missing"]) == ("current pass", ["consume"])
    assert "is at SKILL.md, but run monday read deployed/SKILL.md" in cli("change", "show").out


def test_a_run_may_read_another_file_of_the_same_name_too(skill, tmp_path):
    skill.install()
    (tmp_path / "other").mkdir()
    (tmp_path / "other/SKILL.md").write_text("Another skill.")
    guards = Guards(tmp_path)
    guards.consume(skill.path)
    guards.consume(tmp_path / "other/SKILL.md")
    assert skill.show()["stage"] == "auditable learning"


def test_what_an_evaluator_loads_is_not_consumption(skill, store):
    code = "import agentguard; agentguard.Guards().consume('SKILL.md'); print('{\"item\": 1, \"score\": 1}')"
    skill.command = shlex.join([sys.executable, "-c", code])
    skill.propose()
    assert "within noise" in skill.evaluate().out
    assert not list(store.read("consume"))


def test_a_harmful_edit_is_rejected_kept_and_recognised(skill, cli):
    skill.propose("--old", "briefly", "--new", "at length")
    result = skill.evaluate()
    assert result.code == 1 and "reject" in result.out and "t10  Task 10" in result.out
    assert cli("install", "change-001").code == skill.evaluate().code == 1
    skill.path.write_text("A new first line.\nAnswer briefly.\n")
    again = skill.propose("--old", "briefly", "--new", "at length")
    assert again.code == 1 and "already rejected as change-001" in again.err
    assert skill.propose("--old", "briefly", "--new", "at length", "--again").code == 0


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("raise SystemExit('no GPU')", "the evaluator failed: on the baseline, it exited with 1 (no GPU)"),
        ("print('done')", "printed no line"),
        ("import time; time.sleep(60)", "did not end within"),
        (PRINTS.format(20, "{'item': n, 'score': float('nan')}"), "line 1 of its output"),
        (PRINTS.format(20, "{'item': n, 'score': new, 'task_version': str(new)}"), "task version changed"),
        (PRINTS.format("20 - new", "{'item': n, 'score': new}"), "not given the same items"),
        (PRINTS.format(20, "{'item': n, 'score': new}") + "\nopen(__file__, 'a').write(' ')", "edited while it ran"),
        (PRINTS.format(20, "{'item': n, 'score': new, 'input': 'where is  that from?'}"), "cannot also test it"),
        (PRINTS.format(20, "{'item': n, 'score': new and n < 4}"), "within noise"),
        (PRINTS.format(20, "{'item': n, 'score': not new and n < 4}"), "within noise"),
        (PRINTS.format(20, "{'item': n % 2, 'score': new}"), "of 2 items"),
    ],
)
def test_doubt_is_unknown_and_cannot_be_installed(skill, cli, python, code, reason):
    skill.command = python(code, "other.py") + " {}"
    skill.propose()
    result = skill.evaluate("--json", "--timeout", 0.1 if "sleep" in code else 60)
    assert (result.code, result.json["decision"]) == (1, "unknown")
    assert reason in result.json["receipts"]["decision"]["reason"]
    assert cli("install", "change-001").code == 1


def test_items_that_motivated_the_edit_can_be_left_out(skill, cli, tmp_path):
    (tmp_path / "failed.jsonl").write_text('{"item": "t1"}\n{"content": "Task 2"}\n')
    cli("change", "propose", "SKILL.md", "--new", "Cite.", "--failure", "failed.jsonl", "--item", "t0")
    assert "--skip-overlap" in skill.evaluate().out
    evaluation = skill.evaluate("--skip-overlap", "--json").json["receipts"]["evaluation"]
    assert (evaluation["overlap"], evaluation["result"]["items"]) == (["t0", "t1", "t2"], 17)
    assert skill.show()["decision"] == "accept"


@pytest.mark.parametrize("content", ["Task 2\r\n".encode("utf-16"), b"\xff\x00\x81\nTask 2\n"])
def test_overlap_is_found_in_a_failure_that_is_not_utf_8(skill, cli, tmp_path, content):
    (tmp_path / "failed.txt").write_bytes(content)
    cli("change", "propose", "SKILL.md", "--new", "Cite.", "--failure", "failed.txt")
    assert skill.evaluate("--json").json["receipts"]["evaluation"]["overlap"] == ["t2"]


def test_another_task_version_than_the_failures_is_unknown(skill):
    skill.propose("--new", "Cite.", "--task-version", "v1")
    assert "task version changed from 'v1'" in skill.evaluate().out


def test_trying_again_until_it_passes_raises_the_bar(skill, python):
    skill.propose()
    for better, decision in ((5, "unknown"), (6, "unknown"), (8, "accept")):
        skill.command = python(PRINTS.format(20, f"{{'item': n, 'score': new and n < {better}}}"), "other.py") + " {}"
        assert skill.evaluate("--json").json["decision"] == decision


def test_an_old_pass_never_attaches_to_new_bytes(skill, cli):
    skill.accept()
    skill.path.write_text("Edited by hand.\n")
    assert cli("install", "change-001").code == 1
    assert skill.path.read_text() == "Edited by hand.\n" and skill.show()["stage"] == "rewrite"


def test_a_tampered_candidate_or_decision_is_not_installed(skill, cli, store):
    skill.accept()
    payload = store.payload_path(skill.show()["receipts"]["edit"]["payloads"]["after"])
    payload.write_text("Something else.")
    assert cli("install", "change-001").code == 1
    payload.write_bytes(b"Answer briefly.\nCite the source.\n")
    skill.propose("--new", "Be kind.")
    skill.evaluate(change="change-002")
    store.path.write_text(store.path.read_text().replace('"decision":"unknown"', '"decision":"accept"'))
    assert cli("install", "change-002").code == 1 and skill.path.read_text() == "Answer briefly.\n"
    assert "the receipt log is damaged" in cli("change", "show").err


def test_rollback_keeps_an_edit_by_hand_unless_forced(skill, cli, store):
    skill.install()
    skill.path.write_bytes(b"Mine.")
    assert skill.show()["state"] == "edited since"
    assert cli("rollback", "change-001").code == 1 and skill.path.read_text() == "Mine."
    assert cli("rollback", "change-001", "--force").code == 0
    assert skill.path.read_text() == "Answer briefly.\n" and store.payload(sha256(b"Mine.")) == b"Mine."
    assert cli("rollback", "change-001").code == 1


def test_stacked_changes_roll_back_in_order_down_to_no_file(skill, cli, tmp_path):
    skill.path.rename(tmp_path / "draft.md")
    for id, edit in (("change-001", ["draft.md"]), ("change-002", ["--new", "Cite."])):
        assert skill.propose(*edit).code == skill.evaluate(change=id).code == cli("install", id).code == 0
    assert skill.show()["state"] == "replaced" and cli("rollback", "change-001").code == 1
    assert cli("rollback", "SKILL.md").code == 0 and skill.path.read_text() == "Answer briefly.\n"
    assert cli("rollback", "SKILL.md").code == 0 and not skill.path.exists()


def test_pruning_leaves_a_chain_that_verifies_and_a_way_back(skill, cli, store):
    skill.install()
    failure = store.payload_path(sha256(b"Where is that from?"))
    assert cli("ledger", "prune", "--older-than", 1, "--json").json["payloads"] == 0
    assert cli("ledger", "prune", "--older-than", 0, "--dry-run", "--json").json["payloads"] == 2 and failure.exists()
    assert cli("ledger", "prune", "--older-than", 0).code == 0 and not failure.exists()
    assert cli("ledger", "verify", "--json").json | {"head": ""} == {
        "ok": True,
        "records": 6,
        "head": "",
        "pruned": 2,
        "faults": [],
    }
    assert cli("rollback", "change-001").code == 0 and skill.path.read_text() == "Answer briefly.\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["SKILL.md", "--new", "x"], "starts from a failure"),
        (["SKILL.md", "SKILL.md", "--text", "x"], "this is the live file"),
        (["SKILL.md", "--text", "x"], "say what to change"),
        (["SKILL.md", "--new", "x", "--fire", "abc"], "no logged fire has the id"),
        (["chalenge_card", "--text", "x"], "challenge_card"),
        (["challenge_card", "--old", "kind: advice", "--new", "kind: advise", "--text", "x"], "candidate for cards/"),
        (["challenge@1.0.0", "--new", "# x", "--text", "x"], "no card uses"),
        (["state/x.json", "SKILL.md", "--text", "x"], "not edited through changes"),
    ],
)
def test_a_bad_proposal_is_explained_and_records_nothing(skill, cli, store, arguments, cause):
    result = cli("change", "propose", *arguments)
    assert result.code == 2 and cause in result.err and not list(store.read())


def test_a_command_that_needs_a_shell_says_so(skill):
    skill.propose()
    skill.command += " | tee log"
    assert "sh -c" in skill.evaluate().err


def test_kill_9_at_every_step_of_an_install_leaves_it_whole_or_undone(skill, cli, crash, tmp_path, tmp_path_factory):
    skill.accept()
    for step in itertools.count():
        copy = shutil.copytree(tmp_path, tmp_path_factory.mktemp("crash"), dirs_exist_ok=True)
        if not crash(copy, step, "install", "change-001"):
            break
        assert (copy / "SKILL.md").read_text() == "Answer briefly.\n"
        assert cli("ledger", "verify", "-w", copy).code == 0
        assert cli("change", "show", "change-001", "--json", "-w", copy).json["state"] in ("accepted", "interrupted")
        assert cli("install", "change-001", "-w", copy).code == 0
        assert (copy / "SKILL.md").read_text() == "Answer briefly.\nCite the source.\n"
    assert step >= 4
