import json
import secrets

import pytest


@pytest.fixture(autouse=True)
def harmless_file(tmp_path):
    (tmp_path / "w.yaml").write_text("[falcon, cedar, seeder, worker-2]")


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
