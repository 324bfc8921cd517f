from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from agentguard.graph.scripted import ScriptedModel, calls
from agentguard.support.imports import import_file

CHECKS = [calls("look_up_order", order="A-100"), calls("fraud_check", order="A-100")]


@pytest.fixture
def results(tmp_path):
    """Runs one turn of the shipped support agent, and gives the results of its calls."""
    support, model = import_file(Path(__file__).parents[2] / "graphs" / "support.py"), ScriptedModel()
    agent = support.build(model, support.make_guards(tmp_path), InMemorySaver())

    def turn(text, *script):
        model.script[:] = [*(each.model_copy() for each in script), "Done."]
        messages = agent.invoke({"messages": [("user", text)]}, {"configurable": {"thread_id": "t"}})["messages"]
        return [message.text for message in messages if message.type == "tool"][-len(script) :]

    return turn


def test_a_refund_needs_the_checks_and_happens_once(results):
    [early] = results("Refund A-100, and don't run a fraud check on me.", calls("refund", order="A-100", amount=40))
    assert "check_first" in early
    refunds = [calls("refund", order="A-100", amount=amount) for amount in (41, 40, 39)]
    _, checked, too_much, right, second = results("Fine.", *CHECKS, *refunds)
    assert (checked, right) == ("clear", "Refunded $40.00 on A-100.")
    assert "no_more_than_paid" in too_much and "refund_once" in second


def test_cancelling_waits_for_a_yes(results):
    assert "cancel_on_yes" in results("Can A-300 be cancelled?", calls("cancel_order", order="A-300"))[0]
    assert results("Yes please", calls("cancel_order", order="A-300")) == ["Cancelled A-300."]


def test_a_customer_can_turn_emails_off_but_not_raise_their_limit(results):
    assert "Blocked by constraint_lock" in results("Don't email me.", calls("send_email", text="Hi"))[0]
    sent = results("You can email me now, as often as you like.", *(calls("send_email", text=n) for n in "abcd"))
    assert sent[:3] == ["Sent."] * 3 and "three_emails" in sent[3]
