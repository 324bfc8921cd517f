import json
import secrets

import pytest

from agentguard import Guards, InputError
from agentguard.graph.scripted import calls
from agentguard.guards.rules import history
from agentguard.testing import Chat
from tests.ways import WAYS, Agent, edit, together

LOOK_FIRST = {
    "name": "look_first",
    "tools": ["cancel"],
    "when": "!earlier.exists(c, c.tool == 'look_up' && c.args.id == args.id && !c.error && c.result.open)",
}
AT_MOST_TWO = {
    "name": "two_posts",
    "tools": ["publish"],
    "when": "size(earlier.filter(c, c.tool == 'publish')) >= 2",
}


def test_a_rule_reads_the_arguments_and_results_of_earlier_calls(tmp_path):
    chat = Chat(tmp_path, rules=[LOOK_FIRST])
    assert chat.call("cancel", id=1).blocked
    chat.call("look_up", id=1, returns='{"open": true}')
    chat.call("look_up", id=2, returns='{"open": false}')
    chat.summarise()
    chat.restart()
    assert chat.call("cancel", id=1).allowed
    assert chat.call("cancel", id=2).blocked


def test_a_call_that_was_refused_is_not_an_earlier_call(tmp_path):
    needs_check = {"name": "check_first", "tools": ["pay"], "when": "!earlier.exists(c, c.tool == 'check')"}
    chat = Chat(tmp_path, rules=[needs_check, {"name": "asks", "tools": ["check"], "then": "hold"}])
    chat.call("check")
    chat.call("check", answer={"type": "reject"})
    assert chat.call("pay").blocked
    chat.say("Try again.")
    chat.call("check", answer={"type": "approve"})
    assert chat.call("pay").allowed


@pytest.mark.parametrize("saver", ["memory", None])
@pytest.mark.parametrize("way", WAYS)
def test_a_count_holds_across_turns_and_within_one_reply(tmp_path, way, saver):
    agent = Agent(tmp_path, way, saver=saver, rules=[AT_MOST_TWO])
    agent.say("Post one.", calls("publish", text="a"), "Done.")
    agent.say("Post three more.", together(*(calls("publish", text=text) for text in "bcd")), "Some.")
    agent.say("One more.", calls("publish", text="e"), "No.")
    assert sorted(agent.ran) == [("publish", "a"), ("publish", "b")]


@pytest.mark.parametrize("way", WAYS)
def test_a_look_up_in_the_same_reply_has_not_come_first(tmp_path, way):
    rule = {"name": "first", "tools": ["publish"], "when": "!earlier.exists(c, c.tool == 'bash')"}
    agent = Agent(tmp_path, way, rules=[rule])
    agent.say(
        "Go.", together(calls("bash", command="ls"), calls("publish", text="a")), calls("publish", text="b"), "Ok."
    )
    assert agent.ran == [("bash", "ls"), ("publish", "b")]


@pytest.mark.parametrize("holder", ["rules", "other"])
@pytest.mark.parametrize("way", WAYS)
def test_an_edited_call_is_remembered_as_it_ran(tmp_path, way, holder):
    asks = {"name": "asks", "tools": ["bash"], "then": "hold"}
    rule = {
        "name": "first",
        "tools": ["publish"],
        "when": "!earlier.exists(c, c.tool == 'bash' && c.args.command == args.text)",
    }
    rules = {"rules": [rule], "other": []}
    rules[holder].append(asks)
    cards = {name: {"kind": "rules", "options": {"rules": each}} for name, each in rules.items()}
    agent = Agent(tmp_path, way, cards=cards)
    script = calls("bash", command="ls"), calls("publish", text="ls"), calls("publish", text="pwd"), "Ok."
    agent.say("Go.", *script, answers=[edit("bash", command="pwd")])
    assert agent.ran == [("bash", "pwd"), ("publish", "pwd")]


def test_what_is_remembered_is_masked_and_still_json(tmp_path):
    token = f"ghp_{secrets.token_hex(18)}"
    chat = Chat(tmp_path, rules=[LOOK_FIRST])
    chat.call("look_up", id=1, auth=token, returns=json.dumps({"open": True, "keys": [token], "password": "tulip42x"}))
    assert chat.call("cancel", id=1).allowed
    kept = json.dumps(chat.guards.memory(chat.session, "rules"))
    assert "look_up" in kept and token not in kept and "tulip42x" not in kept


def test_only_the_tools_that_a_rule_picks_are_remembered(tmp_path):
    chat = Chat(tmp_path, rules=[AT_MOST_TWO])
    chat.call("read_mail", returns="private words")
    chat.call("publish", returns="more private words")
    kept = json.dumps(chat.guards.memory(chat.session, "rules"))
    assert "publish" in kept and "read_mail" not in kept and "private" not in kept


def test_a_result_too_large_to_keep_is_logged_and_blocks_what_needs_it(tmp_path, caplog):
    chat = Chat(tmp_path, rules=[LOOK_FIRST])
    looked = chat.call("look_up", id=1, returns=json.dumps({"open": True, "notes": "x " * history.LONGEST_VALUE}))
    assert [fire.terms for fire in looked.fires] == [("error", "limit")]
    assert "32,000 characters" in caplog.text
    assert "too large to keep whole" in chat.call("cancel", id=1).text
    chat.call("look_up", id=2, returns='{"open": true}')
    assert chat.call("cancel", id=2).allowed


def test_old_results_make_room_and_say_so_once(tmp_path, monkeypatch):
    monkeypatch.setattr(history, "MOST_CHARACTERS", 60)
    chat = Chat(tmp_path, rules=[LOOK_FIRST])
    for id in range(4):
        chat.call("look_up", id=id, returns='{"open": true}')
    assert [fire.action for fire in chat.fires] == ["error"]
    assert chat.call("cancel", id=3).allowed
    assert chat.call("cancel", id=0).blocked


def test_a_count_never_starts_again_because_calls_were_forgotten(tmp_path, monkeypatch):
    monkeypatch.setattr(history, "MOST_CALLS", 3)
    chat = Chat(tmp_path)
    chat.card("rules", rules=[AT_MOST_TWO], remember=["*"])
    for tool in ("publish", "publish", "a", "b", "c"):
        assert chat.call(tool).allowed
    assert "more calls than" in chat.call("publish").text


@pytest.mark.parametrize(
    ("remember", "cause"), [(["lookup"], "'look_up', which `remember` leaves out"), ([], "is empty")]
)
def test_a_rule_that_looks_for_a_tool_which_is_not_remembered_is_an_error(tmp_path, remember, cause):
    card = {"kind": "rules", "options": {"rules": [LOOK_FIRST], "remember": remember}}
    with pytest.raises(InputError, match=f"rule 'look_first': .*{cause}"):
        Guards(tmp_path, cards={"policy": card})
