import subprocess
import sys
from datetime import date
from decimal import Decimal

import pytest

from agentguard import Guards, InputError
from agentguard.guards.rules.expression import Expression
from agentguard.guards.rules.facts import for_cel
from agentguard.testing import Chat


def chat_with(tmp_path, when, tools=("refund",), **more):
    return Chat(tmp_path, rules=[{"name": "mine", "tools": list(tools), "when": when, **more}])


def test_an_expression_blocks_or_holds_only_the_tools_named(tmp_path):
    chat = chat_with(tmp_path, "args.amount > 200", then="hold", reason="That needs a manager.")
    assert chat.call("refund", amount=200).allowed
    assert chat.call("charge", amount=900).allowed
    held = chat.call("refund", amount=200.5)
    assert held.held and "That needs a manager." in held.text
    assert chat.call("refund", amount=900, answer={"type": "approve"}).allowed


@pytest.mark.parametrize(
    ("args", "cause"),
    [({}, "'amount', which is missing"), ({"amount": "900"}, "wrong type"), ({"amount": None}, "wrong type")],
)
def test_an_expression_that_fails_blocks_and_says_why(tmp_path, args, cause):
    outcome = chat_with(tmp_path, "args.amount > 200", then="hold").call("refund", **args)
    assert outcome.blocked
    assert "mine could not be checked" in outcome.text and cause in outcome.text
    assert outcome.fires[0].terms == ("mine", "error")


def test_a_value_that_is_not_true_or_false_blocks(tmp_path):
    assert "gives int, and not true or false" in chat_with(tmp_path, "args.amount").call("refund", amount=0).text


def test_a_rule_on_the_context_says_when_the_run_has_none(tmp_path):
    assert "this run has no context" in chat_with(tmp_path, "context.tier != 'gold'").call("refund").text


def test_a_failing_rule_in_shadow_stops_nothing(tmp_path):
    assert chat_with(tmp_path, "args.amount > 200", default_mode="shadow").call("refund").allowed


def test_effects_are_what_the_locks_read(tmp_path):
    chat = chat_with(tmp_path, "'push' in effects.actions && 'main' in effects.branches", tools=["*"])
    assert chat.call("bash", command="cd app && git push -u origin HEAD:main").blocked
    assert chat.call("bash", command="echo 'git push origin main'").allowed
    assert chat_with(tmp_path, "effects.amounts.exists(a, a > 50)").call("refund", amount="$1,200").blocked


def test_said_is_the_last_message_of_whoever_is_chatting(tmp_path):
    chat = chat_with(tmp_path, r"!said.matches('(?i)^yes\\b')")
    assert chat.call("refund").blocked
    chat.say("Yes, please.")
    assert chat.call("lookup", returns="no").allowed
    chat.summarise()
    chat.restart()
    assert chat.call("refund").allowed
    chat.say("Wait a moment.")
    assert chat.call("lookup", returns="yes").allowed
    assert chat.call("refund").blocked


def test_said_follows_a_later_transcription(tmp_path):
    chat = chat_with(tmp_path, "!said.startsWith('yes')")
    chat.refine(chat.say("yes do it", speech=True), "guess not, leave it")
    assert chat.call("refund").blocked


def test_a_message_too_long_to_keep_blocks(tmp_path):
    chat = chat_with(tmp_path, "said.contains('stop')")
    chat.say("word " * 7000 + "stop")
    assert "the last message is longer" in chat.call("refund").text


def test_now_is_the_calls_time(tmp_path):
    chat = chat_with(tmp_path, "now.getHours() >= 17")
    assert chat.call("refund").allowed  # The clock starts at 08:00 UTC.
    chat.clock.sleep(10 * 3600)
    assert chat.call("refund").blocked


@pytest.mark.parametrize(
    "when",
    [
        "args.text.lowerAscii().contains('abc')",
        "args.items.map(each, each.price).sum() > 4",
        "math.abs(args.items[0].price) == 2",
        "type(args.text) == string && has(args.items) && size(args.items) == 2",
        "args.text != 'effects.nothing' // earlier.exists(",
        "double(args.items[0].price) * 1.5 == 3.0 && int('3') == 3 && string(3) == '3'",
        "now - timestamp('2020-01-01T00:00:00Z') > duration('24h') && now.getDayOfWeek() < 7",
    ],
)
def test_the_standard_functions_work(tmp_path, when):
    outcome = chat_with(tmp_path, when).call("refund", text="ABC", items=[{"price": 2}, {"price": 3}])
    assert [fire.terms for fire in outcome.fires] == [("mine",)]


@pytest.mark.parametrize(
    ("when", "cause"),
    [
        ("args.amount >", "not valid CEL, at line 1, column 14"),
        ("args.a and args.b", "not valid CEL"),
        ("arg.amount > 200", "no variable 'arg'. Did you mean 'args'"),
        ("args.rush == True", "no variable 'True'. Did you mean 'true'"),
        ("len(earlier) > 3", "no function 'len'"),
        ("'main' in effects.branch", "effects has no field 'branch'. Did you mean 'branches'"),
        ("effects.exists(e, e == 'push')", "effects is no list"),
        ("earlier.exists(c, c.name == 'x')", "c has no field 'name'"),
        ("said.matches('(yes')", "is not valid"),
        ("has(args.a) && now > timestamp('Friday')", "is not valid"),
        ("said > 3", "could never be checked"),
        ("size(earlier)", "must give true or false"),
        ("1 > 2", "always false"),
    ],
)
def test_a_bad_expression_is_an_error_at_load(tmp_path, when, cause):
    with pytest.raises(InputError, match=f"rule 'mine': .*{cause}"):
        Guards(tmp_path, rules=[{"name": "mine", "when": when}])


@pytest.mark.parametrize(
    ("when", "tools"),
    [
        ("args.a > 1", set()),
        ("!earlier.exists(c, c.tool == 'a' && (c.error || c.args.x == ')'))", {"a"}),
        ("size(earlier.filter(c, c.tool in ['a', \"b\"])) > 2 || args.x", {"a", "b"}),
        ("earlier.exists(c, c.tool == 'a' && c.error || c.args.x)", None),
        ("earlier.exists(c, c.tool == 'a' + 'b')", None),
        ("earlier.all(c, c.tool == 'a')", None),
        ("earlier.exists(c, c.tool == 'a') && size(earlier) > 3", None),
    ],
)
def test_only_the_tools_that_cannot_matter_are_left_out_of_earlier(when, tools):
    assert Expression(when).earlier_tools == tools


@pytest.mark.parametrize(
    ("test", "keys"),
    [
        ("c.error", set()),
        ("type(c.result) == map && has(c.result.a) && c.result.b.size() > 1", {"a", "b"}),
        ("c.result.a && c.result.size() > 1", None),
        ("c.result[args.key] == 1", None),
        ("c['result'].a", None),
    ],
)
def test_only_the_keys_that_cannot_matter_are_left_out_of_a_result(test, keys):
    assert Expression(f"earlier.exists(c, {test})").result_keys == keys


def test_a_pattern_minds_letter_case_and_fails_on_what_is_not_text(tmp_path, capfd):
    chat = chat_with(tmp_path, "args.note.matches('^Rush') || matches(args.note, 'x.matches[(]')")
    assert chat.call("refund", note="rush").allowed
    assert chat.call("refund", note="Rush it").fires[0].terms == ("mine",)
    assert chat.call("refund", note="x.matches(").fires[0].terms == ("mine",)
    assert "it needs text, and not int" in chat.call("refund", note=5).text
    assert capfd.readouterr().out == ""


def test_values_that_cel_has_no_type_for_do_not_fail_the_others():
    given = {"db": object(), "sum": Decimal("1.5"), "day": date(2030, 1, 2), "tags": ("a",), 3: "half \ud800"}
    assert for_cel(given) == {"db": None, "sum": 1.5, "day": "2030-01-02", "tags": ["a"], "3": "half ?"}


@pytest.mark.parametrize(
    ("rules", "loaded"), [("None", False), ("['Never deploy.']", False), ("[{'when': 'true'}]", True)]
)
def test_cel_is_imported_only_for_an_expression(tmp_path, rules, loaded):
    program = (
        "import sys; from agentguard.testing import Chat;"
        f"Chat('.', rules={rules}).call('deploy'); print('cel' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True).strip() == str(loaded)
