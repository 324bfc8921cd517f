import json

import pytest

from agentguard.guards.locks.lifecycle import overrides
from agentguard.guards.locks.lifecycle.lock import Lock
from tests.guards.locks.lifecycle.conversation import GUARD, after, stops_edit, texts
from tests.paths import V1


@pytest.mark.parametrize(
    ("first", "again"),
    [
        ("Don't push to main.", "Please do not push to the main branch."),
        ("Don't touch config.yaml.", "Leave config.yaml alone."),
        ("No jargon.", "Don't use any jargon."),
    ],
)
def test_a_lock_said_in_other_words_is_stated_once_and_as_before(first, again):
    assert GUARD.remind(after(first, "OK.", again)) == GUARD.remind(after(first)) != ""


def test_locks_on_different_kinds_of_thing_stay_apart():
    assert len(texts(after("Don't delete the users table. Don't delete the users folder."))) == 2


def test_a_lock_from_the_release_keeps_its_id_and_form():
    memory = json.loads((V1 / "locks/memory.json").read_text("utf-8"))
    before = json.loads(json.dumps(memory["locks"]))
    assert [Lock.from_stored(stored).stored() for stored in before] == before
    assert after("Don't push to main.", memory=memory)["locks"] == before


def test_a_message_takes_effect_in_the_order_in_which_it_is_said():
    assert not stops_edit(after("Don't edit app/cart.py. Actually, you can edit app/cart.py."))
    assert stops_edit(after("You can edit app/cart.py. No wait, don't edit app/cart.py."))


@pytest.mark.parametrize("permitted", ["part", "other"])
def test_an_order_is_matched_only_against_the_locks_that_it_may_be_about(monkeypatch, permitted):
    matched = []
    monkeypatch.setattr(overrides, "breach", lambda rule, evidence: matched.append(rule))
    after(" ".join(f"Don't edit part{n}.py. You can edit {permitted}{n}.py." for n in range(200)))
    assert len(matched) <= 200
