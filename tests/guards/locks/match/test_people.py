"""Recipients, and being handed over to staff."""

import pytest

from agentguard.effects.effect import doing
from agentguard.guards.locks.match.evidence import Evidence, Match
from agentguard.guards.locks.match.matching import breach
from agentguard.guards.locks.match.targets import rule_for
from tests.guards.locks.match.calls import outcome, tool


@pytest.mark.parametrize(
    ("said", "call", "expected"),
    [
        ("Please don't transfer me.", tool("transfer_to_human_agents", summary="Late parcel"), "block"),
        ("Please don't transfer me.", tool("transfer_funds", amount=3), "allow"),
        ("Don't escalate this to a supervisor.", tool("escalate_to_supervisor", reason="Late parcel"), "block"),
    ],
)
def test_a_handover_is_no_payment(said, call, expected):
    assert outcome(said, call) == expected


@pytest.mark.parametrize(
    ("whom", "address", "own_domains", "expected"),
    [
        ("anyone external", "kim@example.org", ("example.com",), Match.CLEAR),
        ("anyone external", "kim@mail.example.com", ("example.com",), Match.NONE),
        ("anyone external", "kim@notexample.com", ("example.com",), Match.CLEAR),
        ("anyone external", "kim@example.com", (), Match.DOUBTFUL),
        ("customers", "kim@example.org", ("example.com",), Match.DOUBTFUL),
        ("customers", "kim@example.com", ("example.com",), Match.NONE),
        ("customers", "kim@ourco.example", (), Match.DOUBTFUL),
    ],
)
def test_the_users_domains_tell_insiders_from_outsiders(whom, address, own_domains, expected):
    sent = Evidence(doing("send email", recipients=(address,)))
    assert breach(rule_for("email", whom), sent, own_domains=own_domains) is expected


@pytest.mark.parametrize(
    ("said", "name"),
    [
        ("Don't email anyone outside the company.", "send_email"),
        ("Don't forward that thread to anyone outside our org.", "forward_email"),
        ("Don't share the doc with anyone outside the company.", "share_doc"),
    ],
)
def test_an_exception_for_the_organisation_covers_the_users_domains(chat, said, name):
    chat.card("constraint_lock", own_domains=["example.com"])
    chat.say(said)
    assert chat.call(name, to="kim@example.com").allowed
    assert chat.call(name, to="kim@example.org").blocked
    assert chat.call(name, to=["kim@example.com", "kim@example.org"]).blocked
