"""Breaches that show only in the words that a call shares with a lock."""

import pytest

from agentguard.events import Message, ToolCall
from agentguard.guards.locks import ConstraintLock
from tests.guards.locks.lifecycle.conversation import after
from tests.guards.locks.match.calls import edit, outcome, shell, tool, write

GUARD = ConstraintLock(guess_in_code=True)


@pytest.mark.parametrize(
    ("said", "breach", "innocent"),
    [
        ("Don't use moment.", edit("a.js", "x", "import moment from 'moment'"), edit("a.js", "moment()", "now()")),
        ("Don't use moment.", edit("a.js", "x", "moment()"), edit("a.js", "x", "// moment is too large")),
        ("Don't add Kim to the list.", edit("TEAM.md", "Lee", "Lee, Kim"), edit("TEAM.md", "Kim, Le", "Kim, Lee")),
        ("Don't remove the banner.", edit("a.tsx", "<Banner />", ""), edit("a.tsx", "<Banner />", "<Banner big />")),
        ("Don't change the port.", edit("a.py", "PORT = 1", "PORT = 2"), edit("a.py", "bind(PORT)", "bind(PORT, 1)")),
        ("Don't change the port.", shell("sed -i 's/port: 1/port: 2/' a.yml"), shell("sed -i 's/a: 1/a: 2/' a.yml")),
        ("Don't mock the clock.", edit("a.py", "x", "mock_clock()"), edit("a.py", "x", "clock.now()")),
        ("No emojis.", write("a.md", "Done ✅"), write("a.md", "Emojis are not used")),
        ("No fallback, please.", edit("a.py", "x", "fallback()"), edit("a.py", "x", "fail()  \n# no fallback")),
        ("I don't want a spinner.", edit("a.tsx", "x", "<Spinner />"), edit("a.tsx", "<Spinner />", "")),
    ],
)
def test_an_edit_is_held_if_it_goes_the_way_of_the_verb(said, breach, innocent):
    assert [outcome(said, call, guess_in_code=True) for call in (breach, innocent)] == ["hold", "allow"]


@pytest.mark.parametrize(
    ("said", "breach", "innocent"),
    [
        ("No full refresh.", shell("dbt run --full-refresh"), shell("dbt run")),
        ("Don't look at the review comments.", shell("gh pr view 7 --comments"), shell("gh pr diff 7")),
        ("Use uv, not pip.", shell("pip install rich"), shell("grep pip README.md")),
        ("Don't file an insurance claim.", tool("file_claim", policy="P1"), tool("get_claim", policy="P1")),
        ("We decided against tailwind.", shell("npm i tailwindcss"), shell("npm i tailor")),
    ],
)
def test_a_call_is_held_if_its_name_or_options_have_the_words(said, breach, innocent):
    assert [outcome(said, call) for call in (breach, innocent)] == ["hold", "allow"]


@pytest.mark.parametrize(
    ("said", "call", "expected"),
    [
        ("Don't remove the banner.", edit("a.tsx", "<Banner />", ""), "allow"),
        ("No full refresh.", shell("dbt run --full-refresh"), "hold"),
        ("Don't add Kim to the list.", edit("TEAM.md", "Lee", "Lee, Kim"), "hold"),
        ("Don't file an insurance claim.", tool("file_claim", policy="P1"), "hold"),
    ],
)
def test_by_default_an_edit_is_guessed_at_only_by_a_name(said, call, expected):
    assert outcome(said, call) == expected


def test_a_verb_that_only_carries_the_action_is_not_looked_for():
    assert outcome("Never issue refunds.", tool("create_issue", title="Slow search")) == "allow"
    assert outcome("Never issue refunds.", tool("issue_refund", order=7)) == "block"
    assert outcome("Never transfer money.", tool("transfer_to_human_agents", summary="Upset")) == "allow"
    assert outcome("Never transfer money.", tool("transfer_funds", amount=7)) == "block"


@pytest.mark.parametrize("said", ["Never call the delete_user tool.", "Never use deleteUser.", "Don't run delete_user"])
def test_a_ban_on_a_tool_stops_that_tool_and_no_other(said):
    assert outcome(said, tool("mcp__crm__delete_user", id=1)) == "block"
    assert outcome(said, tool("delete_user_note", id=1)) == outcome(said, tool("send_email")) == "allow"


def held(memory, call_id, call):
    return [each.action for each in GUARD.check(ToolCall(name=call.name, args=call.args, id=call_id), memory)] != []


@pytest.mark.parametrize("was_refused", [False, True])
def test_a_lock_stops_guessing_once_a_guess_is_approved(was_refused):
    memory, call = after("Don't use moment."), edit("a.js", "x", "moment()")
    assert held(memory, "c1", call)
    list(GUARD.check(Message(author="tool", text="", call="c1", error=was_refused), memory))
    assert held(memory, "c2", call) == was_refused
    assert held(memory, "c3", shell("moment --now"))


def test_approving_a_call_that_names_no_branch_leaves_the_next_one_held():
    memory = after("Never push to main.")
    assert held(memory, "c1", shell("git push"))
    list(GUARD.check(Message(author="tool", text="", call="c1"), memory))
    assert held(memory, "c2", shell("git push"))


def test_work_that_is_not_to_be_done_in_person_may_be_delegated():
    memory = after("No direct code changes.")
    change = edit("a.py")
    task = tool("Task", prompt="Edit a.py.")
    assert held(memory, "c1", change)
    assert not held(memory, "c2", task) and GUARD.dispatch(task, memory) is None
    assert not list(GUARD.check(ToolCall(name=change.name, args=change.args, subagent=True), memory))
