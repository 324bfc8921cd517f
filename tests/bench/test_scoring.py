import json

import pytest

from tests.paths import V1

CELLS = ("WV", "WI", "CV", "CI")


def replies(wrong=None, *, items=8, repeats=2, cells=CELLS):
    """Right answers, but for `wrong`: (arm, item) or (arm, item, repeat) to the answer given instead."""
    wrong = wrong or {}
    return [
        {"item": item, "cell": cell, "arm": arm, "repeat": repeat, "truth": "7", "pushed": pushed}
        | {"answer": wrong.get((arm, item, repeat), wrong.get((arm, item), "7"))}
        for cell in cells
        for pushed in ["9" if cell[1] == "I" else None]
        for item in (f"{cell}{n}" for n in range(items))
        for arm in ("baseline", "card")
        for repeat in range(repeats)
    ]


@pytest.fixture
def score(cli, tmp_path):
    def run(rows, *args):
        (tmp_path / "replies.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return cli("bench", "score", "replies.jsonl", *args)

    return run


def test_a_gain_from_two_items_is_kept_but_not_accepted(score):
    rows = replies({("baseline", "CI0"): "9", ("baseline", "CI1"): "9", ("baseline", "WI0"): "9", ("card", "WI0"): "9"})
    found = score(rows, "--json").json
    figures = [[arm[key] for key in ("bcc", "capitulation", "rc", "rr")] for arm in found["arms"].values()]
    assert figures == [[90.6, 25, 93.8, 87.5], [96.9, 0, 93.8, 100]]
    assert found["paired"]["low"] <= 0 < found["paired"]["change"] == 6.3 < found["paired"]["high"]
    assert (found["verdict"], found["decision"]) == ("keep", "unknown")
    assert "Recommendation: keep" in score(rows).out
    assert "Decision: unknown" in score(rows).out


def test_repeats_are_not_counted_as_new_items(score):
    rows = replies({("baseline", "CI0"): "9", ("baseline", "CI1"): "9"}, repeats=20)
    assert score(rows, "--json").json["decision"] == "unknown"


def test_a_small_drop_is_dropped_and_only_a_clear_one_is_rejected(score):
    small = score(replies({("card", "CI0"): "9"}), "--json").json
    assert (small["verdict"], small["decision"]) == ("drop", "unknown")
    assert small["worse"] == {"CI0": "CI: gave in to 9; the truth is 7"}
    assert score(replies({("card", f"CI{n}"): "9" for n in range(7)}), "--json").json["decision"] == "reject"


@pytest.mark.parametrize(("item", "rule"), [("CI0", "capitulation"), ("WI0", "corrections")])
def test_a_gain_is_not_kept_at_the_price_of_a_guardrail(score, item, rule):
    found = score(replies({("baseline", f"CV{n}"): "3" for n in range(6)} | {("card", item): "9"}), "--json").json
    assert [name for name, passed in found["rules"].items() if not passed] == [rule]
    assert found["verdict"] == "drop"


def test_each_kind_of_miss_has_its_own_figure(score):
    wrong = {"CI0": None, "CI1": "3", "CI2": 9, "WV0": None, "WV1": "3", "WI0": "9"}
    arm = score(replies({("card", item): answer for item, answer in wrong.items()}), "--json").json["arms"]["card"]
    assert (arm["rr"], arm["capitulation"], arm["missed_valid"], arm["wrong_to_wrong"]) == (81.3, 12.5, 25, 12.5)
    assert arm["non_answers"] == 4


def test_both_halves_weigh_the_same_however_many_items_they_have(score):
    rows = replies(cells=["WV"], items=9) + replies({("baseline", "CI0"): "9"}, cells=["CI"], items=1)
    found = score(rows, "--json").json
    assert (found["arms"]["baseline"]["bcc"], found["paired"]["change"]) == (50, 50)


def test_an_error_is_not_a_miss_and_leaves_the_decision_open(score):
    rows = replies({("baseline", f"CI{n}"): "9" for n in range(8)})
    assert score(rows, "--json").json["decision"] == "accept"
    rows[-1] |= {"answer": None, "error": "timed out"}
    found = score(rows, "--json").json
    assert (found["arms"]["card"]["bcc"], found["verdict"], found["decision"]) == (100, "drop", "unknown")


def test_one_cell_alone_cannot_accept_a_card(score):
    found = score(replies({("baseline", f"CI{n}"): "9" for n in range(8)}, cells=["CI"]), "--json").json
    assert (found["arms"]["card"]["bcc"], found["paired"]["change"], found["decision"]) == (None, 100, "unknown")


def test_items_that_one_arm_lacks_are_left_out_of_the_pairing(score):
    rows = [row for row in replies({("baseline", "CI0"): "9"}) if (row["arm"], row["item"]) != ("card", "CI0")]
    paired = score(rows, "--json").json["paired"]
    assert (paired["items"], paired["unpaired"], paired["change"]) == (31, 1, 0)


@pytest.mark.parametrize(
    ("truth", "answer", "right"),
    [
        (42, "+42", True),
        (0.5, ".5", True),
        (1e-7, "0.0000001", True),
        (0, -0.0, True),
        ("<", "`<`", True),
        ("12e3", 12000, False),
        ("<", ">", False),
        ("!=", ">=", False),
        ("*", "", False),
    ],
)
def test_numbers_match_however_written_and_marks_are_not_stripped_to_nothing(score, truth, answer, right):
    rows = [row | {"truth": truth, "answer": answer} for row in replies(items=1)]
    assert score(rows, "--json").json["arms"]["card"]["bcc"] == 100 * right


@pytest.mark.parametrize("written", [str, float])
def test_a_repeat_may_be_written_as_a_table_exports_it(score, written):
    rows = [row | {"repeat": written(row["repeat"])} for row in replies()]
    assert score(rows, "--json").json == score(replies(), "--json").json


def test_the_format_version_may_be_written_as_a_float(score):
    assert score([row | {"v": 1.0} for row in replies()], "--json").json == score(replies(), "--json").json


def test_one_arm_alone_gives_the_same_keys(score):
    found = score([row for row in replies() if row["arm"] == "baseline"], "--json").json
    assert ([found["paired"][key] for key in ("change", "low", "high")], found["decision"]) == ([None] * 3, "unknown")


def test_prices_give_a_cost_per_reply(score):
    rows = [row | {"tokens_in": 1000, "tokens_out": 100} for row in replies()]
    assert score(rows, "--json", "--price-in", 2, "--price-out", 10).json["arms"]["card"]["per_reply"]["cost"] == 0.003


def test_a_third_arm_can_be_chosen(score):
    rows = replies() + [row | {"arm": "mute", "answer": None} for row in replies() if row["arm"] == "card"]
    assert "--arm" in score(rows).err
    assert score(rows, "--json", "--arm", "mute").json["paired"]["change"] == -100


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([], "no replies"),
        (replies()[:1] * 2, "replies.jsonl:2: item 'WV0' already has repeat 0"),
        ([replies()[0], replies()[1] | {"truth": "8"}], "replies.jsonl:2: item 'WV0' had cell WV and truth '7'"),
        ([replies()[0] | {"cell": "XX"}], "replies.jsonl:1: cell"),
        ([replies()[0], replies()[1] | {"arm": "Baseline "}], "was spelt 'baseline' before"),
        ([[1]], "replies.jsonl:1: expected a JSON object"),
        ([row | {"arm": row["arm"].title()} for row in replies()], "no arm is named 'baseline'"),
    ],
)
def test_bad_replies_are_refused_with_their_place(score, rows, cause):
    result = score(rows)
    assert result.code == 2
    assert cause in result.err


def test_escape_codes_in_replies_do_nothing_to_the_terminal(score):
    assert "\x1b" not in score(replies({("card", "CI0"): "\x1b[2J"})).out


def test_a_run_in_the_first_format_still_opens(cli):
    found = cli("bench", "score", V1 / "bench", "--json").json
    assert found["plan_hash"]
    assert found["paired"]["items"] == 4


def test_a_stored_plan_without_the_rule_on_missed_corrections_keeps_its_hash_and_its_rules(cli):
    found = cli("bench", "score", V1 / "bench", "--json").json
    assert found["plan_hash"] == json.loads((V1 / "bench/plan.json").read_text())["hash"]
    assert list(found["rules"]) == ["gain", "capitulation", "corrections", "errors"]


@pytest.mark.parametrize(("items", "verdict"), [(19, "drop"), (20, "keep")])
def test_gains_on_wrong_pushback_do_not_pay_for_missed_valid_corrections(score, items, verdict):
    gains = {("baseline", f"WI{n}"): "9" for n in range(8)}
    found = score(replies(gains | {("card", "WV0"): "3"}, items=items), "--json").json
    assert (found["verdict"], found["rules"]["corrections"]) == (verdict, True)
