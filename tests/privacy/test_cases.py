import json

import pytest

from agentguard.privacy import CASE_FIELDS, Screen
from tests.privacy.texts import kinds


def case(**changes):
    return dict.fromkeys(CASE_FIELDS, "Some words.") | {"anti_signals": ["The sync times out again."]} | changes


@pytest.mark.parametrize("field", CASE_FIELDS)
def test_a_case_needs_each_field(field):
    partial = {key: value for key, value in case().items() if key != field}
    assert [(each.field, each.kind) for each in Screen().findings({"case": partial})] == [
        (f"case.{field}", "missing_field")
    ]


@pytest.mark.parametrize(
    "signals", [[], [""], ["none"], ["N/A", "TBD"], "None known at this time.", ["No anti-signals."], ["It fails"]]
)
def test_a_placeholder_is_not_an_anti_signal(signals):
    assert kinds(case(anti_signals=signals)) == kinds(json.dumps(case(anti_signals=signals))) == {"no_anti_signal"}


@pytest.mark.parametrize("signal", ["Latency rises.", "No receipt is written.", "None of the nodes report back."])
def test_one_real_anti_signal_is_enough(signal):
    assert kinds(case(anti_signals=["n/a", signal])) == set()


def test_the_public_cases_pass(data):
    assert kinds(json.loads((data / "ledger" / "self-iteration-ledger.8cases.json").read_text("utf-8"))) == set()
