import pytest

from agentguard.events import Message
from agentguard.guards.brevity import Brevity
from tests.ways import WAYS, Agent

LONG = "One.\nTwo.\nThree.\nFour."


def terms(text, guard=Brevity(), **fields):  # noqa: B008
    return [term for each in guard.check(Message(author="assistant", text=text, **fields), {}) for term in each.terms]


def test_three_lines_pass_and_blank_lines_are_not_counted():
    assert terms("One.\n\nTwo.\n \nThree.\n") == []
    assert terms(LONG) == ["too_long"]


def test_joining_the_lines_does_not_make_a_reply_short():
    assert terms("word " * 300) == ["too_long"]


def test_only_replies_to_the_operator_are_judged():
    assert terms(LONG, subagent=True) == terms(LONG, final=False) == []


def test_each_check_can_be_switched_off():
    reply = "Please SSH into the box. Should I use Redis or Postgres?"
    assert terms(reply) == ["menu", "manual_steps"]
    assert terms(reply, Brevity(menus=False, manual_steps=False)) == []


def test_a_reply_that_never_passes_is_delivered_with_a_note(chat):
    chat.switch("brevity", "on")
    chat.say("Status?")
    assert chat.reply(LONG).text == f"{LONG}\n\n[agentguard] brevity: The reply takes 4 lines, and the limit is 3."


@pytest.mark.parametrize("way", WAYS)
def test_a_draft_does_not_leak_through_stream(chat, way):
    chat.switch("brevity", "on")
    agent = Agent(chat.workspace, way, "stream")
    assert agent.say("Status?", LONG, "All well.") == "All well."
    assert "Four" not in str(agent.streamed) + str(agent.history)
