import json
import secrets

import pytest


@pytest.fixture(autouse=True)
def registry(tmp_path):
    (tmp_path / "w.yaml").write_text("[falcon, cedar, seeder, worker-2]")


def test_ground_reports_each_name_and_exits_1_for_an_unknown_one(cli):
    assert cli("ground", "Worker Two", "--registry", "w.yaml").code == 0
    result = cli("ground", "FALCON", "falkon", "--registry", "w.yaml", "--json")
    assert result.code == 1
    assert [(row["name"], row["match"], row["candidates"][0]) for row in result.json] == [
        ("FALCON", "falcon", "falcon"),
        ("falkon", None, "falcon"),
    ]


def test_an_alias_saved_by_command_reaches_the_guard_and_can_be_forgotten(cli, chat):
    chat.card("registry_grounding", arguments={"dispatch": ["worker"]}, registry="./w.yaml")
    assert cli("ground", "falkon", "--alias-of", "falcon", "--registry", "w.yaml").code == 0
    assert chat.call("dispatch", worker="falkon").args == {"worker": "falcon"}
    assert cli("ground", "falkon", "--forget").code == 0
    assert chat.call("dispatch", worker="falkon").held


def test_an_alias_cannot_take_over_a_name(cli):
    result = cli("ground", "cedar", "--alias-of", "seeder", "--registry", "w.yaml")
    assert result.code == 2 and "already stands for 'cedar'" in result.err


def test_the_check_warns_of_sound_alikes(cli):
    result = cli("ground", "--check", "--registry", "w.yaml")
    assert result.code == 1 and "cedar and seeder" in result.out


def test_scan_gives_the_field_or_line_and_never_the_secret(cli, tmp_path):
    key = f"ghp_{secrets.token_hex(18)}"
    (tmp_path / "a.json").write_text(json.dumps({"notes": [key]}))
    (tmp_path / "b.yaml").write_text(f"a: 1\n# {key}\n")
    result = cli("scan", "a.json", "b.yaml", "w.yaml", "--json")
    assert result.code == 1 and key not in result.out
    assert [(row["eligible"], [each["field"] for each in row["findings"]]) for row in result.json] == [
        (False, ["notes[0]"]),
        (False, ["line 2"]),
        (True, []),
    ]


def test_scan_uses_the_cards_terms(cli, chat):
    assert cli("scan", "w.yaml").code == 0
    chat.card("ledger_eligibility", private=["Falcon"])
    assert cli("scan", "w.yaml").code == 1


@pytest.mark.parametrize("content", [None, b"\0\1", b'{"case_id": "case-001",'])
def test_a_file_that_cannot_be_checked_is_not_eligible(cli, tmp_path, content):
    if content:
        (tmp_path / "a.json").write_bytes(content)
    result = cli("scan", "a.json")
    assert result.code == 2 and "a.json" in result.err
