import pytest

from tests.guards.locks.lifecycle.conversation import after, stops_command, stops_edit

BAN = "Don't touch config.yaml."


@pytest.mark.parametrize("command", ["git checkout -- config.yaml", "git restore config.yaml"])
def test_the_agent_may_take_back_its_own_change(command):
    memory = {}
    assert not stops_edit(memory, "/work/shop/config.yaml")
    after(BAN, memory=memory)
    assert not stops_command(memory, command)
    assert stops_edit(memory, "config.yaml")


def test_the_operators_own_edits_may_not_be_discarded():
    memory = after(BAN)
    assert stops_edit(memory, "config.yaml")
    assert stops_command(memory, "git checkout -- config.yaml")


def test_a_ban_on_reverting_holds_for_the_agents_own_change_too():
    memory = {}
    assert not stops_edit(memory, "config.yaml")
    assert stops_command(after("Don't revert config.yaml.", memory=memory), "git restore config.yaml")


@pytest.mark.parametrize(
    "words",
    ["Revert what you did to config.yaml.", "I said don't touch config.yaml! Undo that.", "put config.yaml back"],
)
def test_a_request_to_undo_opens_the_file_for_that_turn(words):
    memory = after(f"{BAN} Don't touch app/cart.py.", "OK.", words)
    assert not stops_edit(memory, "config.yaml") and stops_edit(memory)
    assert stops_edit(after("Thanks. Fix the tests.", memory=memory), "config.yaml")


def test_the_lock_binds_again_once_the_file_is_restored():
    memory = after(BAN, "OK.", "Revert config.yaml.")
    assert not stops_command(memory, "git restore config.yaml")
    assert not stops_command(memory, "git restore config.yaml")
    assert stops_edit(memory, "config.yaml")
