"""The ways in which people give a go-ahead, and what a passing ban does when it cannot tell."""

import pytest

from agentguard.events import Message, ToolCall
from tests.guards.locks.lifecycle.conversation import GUARD, after, stops_command, stops_edit, texts

PASSING = "Don't change anything yet, just tell me."


def edit_meets(memory, call_id="c1"):
    call = ToolCall(name="edit_file", args={"path": "a.py", "old": "a", "new": "b"}, id=call_id)
    return [verdict.action for verdict in GUARD.check(call, memory)]


def give_result(memory, *, refused):
    return [
        verdict.action for verdict in GUARD.check(Message(author="tool", text="", call="c1", error=refused), memory)
    ]


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("There are three faults.", "yeah please fix all three"),
        ("There are three faults.", "do it on a new branch"),
        ("There are three faults.", "Only fix the second"),
        ("There are three faults.", "We can tidy the rest later, for now fix the crash"),
        ("Want me to go ahead with the move to `core/cart.py`?", "yes"),
        ("I would fold the two scripts into one. Want me to do that?", "yes"),
        ("Want me to fix them?", "yes but don't commit"),
    ],
)
def test_a_request_for_work_ends_a_passing_ban(reply, answer):
    assert not stops_edit(after(PASSING, reply, answer))


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("The total is still wrong.", "hold"),
        ("https://example.com/issues/4", "hold"),
        ("Why is it rounded?", "block"),
        ("Look at the tests too.", "block"),
        ("Thanks.", "block"),
        ("Not yet.", "block"),
        ("It is still wrong. Don't change anything.", "block"),
        ("```\nThe total is still wrong.\n```", "block"),
    ],
)
def test_a_passing_ban_only_holds_after_words_that_may_ask_for_work(answer, expected):
    assert edit_meets(after(PASSING, "It rounds too early.", answer)) == [expected]


def test_approving_that_hold_ends_the_ban_and_refusing_it_does_not():
    memory = after(f"{PASSING} Never push to main.", "It rounds too early.", "The total is still wrong.")
    assert edit_meets(memory) == ["hold"] and give_result(memory, refused=True) == []
    assert edit_meets(memory) == ["hold"] and give_result(memory, refused=False) == ["release"]
    assert texts(memory) == ["Never push to main"]


def test_the_doubt_lasts_one_turn():
    memory = after(PASSING, "It rounds too early.", "The total is still wrong.", "So it is.", "Why?")
    assert edit_meets(memory) == ["block"]


@pytest.mark.parametrize("ban", ["Never change anything.", "Don't edit a.py.", "Only edit docs/."])
def test_a_remark_puts_no_lasting_ban_in_doubt(ban):
    assert edit_meets(after(ban, "Understood.", "The total is still wrong.")) == ["block"]


@pytest.mark.parametrize(
    ("reply", "answer", "ended"),
    [
        ("Done.", "nice push the fix", True),
        ("Done.", "push to origin", True),
        ("Done.", "push to staging", False),
        ("Done.", "ok lets get a PR up", True),
        ("Done.", "Push it and when CI is done, tell me", True),
        ("Done.", "When CI is done, push it", False),
        ("Ready to push when you are.", "yes", True),
        ("Next:\n1. Tag the build\n2. Push the branch\n\nProceed?", "yes", True),
        ("Next:\n1. Tag the build\n2. Push the branch\n\nProceed?", "no", False),
        ("Next:\n1. Tag the build\n2. Push the branch\n\nWhich one?", "yes", False),
        ("Shall I push?", "yes, and update the docs", True),
        ("Shall I push?", "ok, update the docs", False),
    ],
)
def test_approval_of_a_push(reply, answer, ended):
    memory = after("Do not push without my approval.", reply, answer)
    assert stops_command(memory, "git push -u origin fix-total") != ended


@pytest.mark.parametrize("order", ["Open a PR linking #12.", "push a new PR", "commit + push + open the PR"])
def test_an_order_for_a_pull_request_ends_the_ban_on_one(order):
    assert not stops_command(after("Do not open a PR until I approve.", "Done.", order), "gh pr create --fill")


@pytest.mark.parametrize(("order", "ended"), [("Fix it in a separate commit.", True), ("Fix the last commit.", False)])
def test_work_that_is_ordered_in_commits_needs_them(order, ended):
    assert stops_command(after("Don't commit yet.", "Done.", order), "git commit -m x") != ended
