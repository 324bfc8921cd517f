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
