import secrets

import pytest


@pytest.fixture
def chat(chat):
    chat.card("ledger_eligibility", tools=["publish"], private=["Northwind"])
    chat.say("Publish the notes.")
    return chat


def test_a_nested_secret_blocks_and_reaches_neither_model_nor_log(chat):
    key = f"ghp_{secrets.token_hex(18)}"
    outcome = chat.call("publish", post={"notes": ["fine", f"use {key}."]})
    assert outcome.blocked and "post.notes[1]: secret" in outcome.text
    written = "".join(path.read_text() for path in (chat.workspace / "state").rglob("*.json*"))
    assert "post.notes[1]" in written and key not in written + outcome.text


def test_each_kind_is_a_term_of_the_fire(chat):
    outcome = chat.call("publish", text="Northwind, /home/mira/a, mira@example.org", case={"case_id": "case-009"})
    assert outcome.fires[0].terms == ("contact", "missing_field", "private_path", "third_party")


def test_clean_text_and_other_tools_pass(chat):
    assert chat.call("publish", text="Fixed the retry in src/sync.py.").allowed
    assert chat.call("read", path="/home/mira/a").allowed
