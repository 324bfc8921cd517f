import itertools
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentguard.support.statistics import bootstrap, compare, wilson
from benchmarks.decisions import simulate


def paired(better=0, worse=0, same=0):
    return {f"i{n}": pair for n, pair in enumerate([(0, 1)] * better + [(1, 0)] * worse + [(1, 1)] * same)}


def test_wilson_gives_the_textbook_intervals():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)
    assert wilson(0, 0) == (0, 1)


@pytest.mark.parametrize("items", [4, 8, 16, 32, 128])
def test_an_edit_that_does_nothing_is_accepted_at_most_one_time_in_twenty(items):
    rates = simulate(items, 0.5, 0.5, trials=400)
    assert rates.accepted <= 0.05
    assert rates.rejected <= 0.05
    assert rates.higher_mean > 0.25


def test_a_gain_of_twenty_points_on_128_items_is_mostly_accepted():
    assert simulate(128, 0.4, 0.6, trials=300).accepted >= 0.8


@pytest.mark.parametrize(
    ("scores", "decision"),
    [
        (paired(better=5), "unknown"),
        (paired(better=6, same=90), "accept"),
        (paired(worse=6, same=90), "reject"),
        (paired(better=1, worse=3, same=20), "unknown"),
        (paired(same=50), "unknown"),
        ({}, "unknown"),
    ],
)
def test_only_a_difference_that_is_clear_of_noise_decides(scores, decision):
    assert compare(scores).decision == decision


def test_the_items_that_got_worse_are_named():
    assert compare(paired(better=1, worse=2, same=1)).worse == ("i1", "i2")


def test_groups_weigh_the_same_whatever_their_size():
    scores = paired(better=1, same=9)
    assert compare(scores, groups={item: item == "i0" for item in scores}).change == 0.5


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=8))
def test_p_is_the_share_of_sign_patterns_that_go_as_far(changes):
    totals = [sum(pattern) for pattern in itertools.product(*((change, -change) for change in changes))]
    expected = sum(total >= abs(sum(changes)) for total in totals) / len(totals)
    scores = {str(n): (0, change / 3) for n, change in enumerate(changes)}
    assert compare(scores, resamples=1).p == pytest.approx(expected)


def test_continuous_scores_are_decided_the_same_in_any_order():
    noise = random.Random(1)
    scores = {str(n): (noise.gauss(0, 1), noise.gauss(1.5, 1)) for n in range(30)}
    first, second = compare(scores), compare(dict(reversed(scores.items())))
    assert first.decision == "accept"
    assert (first.low, first.high, first.p) == (second.low, second.high, second.p)


def test_the_bootstrap_agrees_with_wilson_on_many_items():
    assert bootstrap([[1] * 120 + [0] * 80]) == pytest.approx(wilson(120, 200), abs=0.015)


def test_a_score_that_is_not_a_number_is_refused():
    with pytest.raises(ValueError, match="finite"):
        compare({"a": (0, float("nan"))})
