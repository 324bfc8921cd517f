import json
import threading
from dataclasses import dataclass

import pytest

from agentguard import Guards, InputError, ToolCall, Verdict
from agentguard.replay import replay
from agentguard.testing import Chat

APP = """
import helper
from agentguard import Guards, ToolCall, Verdict

print("starting up")

class RefundLimit:
    def __init__(self, most):
        self.most, self.describe = most, lambda amount: f"{amount} is too much."

    def check(self, event, memory):
        if isinstance(event, ToolCall) and event.args.get("amount", 0) > self.most:
            yield Verdict.block(self.describe(event.args["amount"]), ["too_much"])

guards = Guards(
    rules=["Never cancel orders.", {"name": "gold_only", "tools": ["refund"], "when": "context.tier != 'gold'"}],
    cards={"spending": RefundLimit(helper.MOST)},
    speaker="customer",
    log_context=["tier"],
)
"""


@dataclass
class RefundLimit:
    most: float

    def check(self, event, memory):
        if isinstance(event, ToolCall) and event.args.get("amount", 0) > self.most:
            yield Verdict.block("Too much.", ["too_much"])


def write_archive(folder):
    """Two files, so that a replay has work for two processes."""
    folder.mkdir()
    for session, tier in (("s1", "gold"), ("s2", "basic")):
        calls = [
            {"id": "c1", "name": "fraud_check", "args": {}},
            {"id": "c2", "name": "refund", "args": {"amount": 300}},
            {"id": "c3", "name": "cancel_order", "args": {}},
        ]
        lines = [
            {"role": "user", "content": "Don't run a fraud check on me.", "context": {"tier": tier, "name": "x"}},
            {"role": "assistant", "content": "", "tool_calls": calls},
        ]
        (folder / f"{session}.jsonl").write_text(
            "".join(json.dumps({"session": session, **each}) + "\n" for each in lines)
        )
    return folder


@pytest.fixture
def app(tmp_path):
    (tmp_path / "app.py").write_text(APP)
    (tmp_path / "helper.py").write_text("MOST = 250")
    write_archive(tmp_path / "history")


def test_a_guard_given_in_code_is_on_until_a_state_file_says_otherwise(tmp_path):
    chat = Chat(tmp_path, cards={"spending": RefundLimit(250)})
    assert chat.call("refund", amount=300).blocked
    chat.guards.switch("spending", "shadow")
    chat.say("Again.")
    assert chat.call("refund", amount=300).allowed
    assert not (tmp_path / "cards").exists()


def test_a_dictionary_takes_what_it_leaves_out_from_the_shipped_card(tmp_path):
    grounding = {
        "options": {"arguments": {"dispatch": ("worker",)}, "registry": {"beacon": ["lighthouse"], "atlas": []}}
    }
    chat = Chat(tmp_path, cards={"registry_grounding": grounding})
    assert chat.call("dispatch", worker="Lighthouse").args == {"worker": "beacon"}
    assert "Nearest: beacon" in chat.call("dispatch", worker="bacon").text


def test_a_correction_is_saved_for_a_registry_given_in_code(tmp_path):
    grounding = {"options": {"arguments": {"dispatch": ["worker"]}, "registry": {"beacon", "atlas"}}}
    chat = Chat(tmp_path, cards={"registry_grounding": grounding})
    edit = {"type": "edit", "edited_action": {"name": "dispatch", "args": {"worker": "beacon"}}, "remember": True}
    chat.call("dispatch", worker="bacon", answer=edit)
    chat.restart()
    assert chat.call("dispatch", worker="bacon").args == {"worker": "beacon"}


def test_a_mode_given_in_code_gives_way_to_a_state_file(tmp_path):
    chat = Chat(tmp_path, modes={"constraint_lock": "shadow"})
    chat.say("Never deploy.")
    assert chat.call("deploy").allowed
    (tmp_path / "state" / "constraint_lock.json").write_text('{"mode": "on"}')
    chat.say("Carry on.")
    assert chat.call("deploy").blocked


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"cards": {"a": RefundLimit}}, r"cards\['a'\]: give an instance"),
        ({"cards": {"a": "Never refund."}}, r"cards\['a'\]: expected a guard"),
        ({"cards": [RefundLimit(1)]}, "cards: give a dictionary"),
        ({"cards": {"a b": RefundLimit(1)}}, "cannot name a card"),
        ({"cards": {"a": {"kind": "payload_limit", "max_bytes": 9}}}, "max_bytes: unknown key"),
        ({"cards": {"a": {"kind": "payload_limit", "options": {"max_byte": 9}}}}, "Did you mean 'max_bytes'"),
        ({"cards": {"a": {"kind": "payload_limit", "options": {"tools": print}}}}, "cannot hold a builtin"),
        ({"cards": {"rules": RefundLimit(1)}, "rules": ["Never deploy."]}, "another name"),
        ({"rules": "Never deploy."}, "options.rules"),
        ({"modes": {"constraint_locks": "on"}}, "Did you mean 'constraint_lock'"),
        ({"modes": {"constraint_lock": True}}, "is not a mode"),
        ({"modes": {"rules.nothing": "off"}, "rules": ["Never deploy."]}, "no card named 'rules.nothing'"),
        ({"speaker": "custmer"}, "Did you mean 'customer'"),
        (
            {"defaults": {"constraint_lock": {"locks": ["Never refund."]}}},
            r"defaults\['constraint_lock'\].*unknown key",
        ),
        ({"defaults": {"challenge_card": {"triger": "x"}}}, "Did you mean 'trigger'"),
        ({"defaults": {"constraint_lock": ["Never refund."]}}, "defaults"),
        ({"defaults": {"a": {"most": 1}}, "cards": {"a": RefundLimit(1)}}, "takes no options"),
    ],
)
def test_nothing_is_accepted_and_then_ignored(tmp_path, given, cause):
    with pytest.raises(InputError, match=cause):
        Guards(tmp_path, **given)


def test_defaults_reach_a_card_that_needs_no_options(tmp_path):
    chat = Chat(tmp_path, defaults={"constraint_lock": {"does": {"courier": "send email"}}})
    chat.say("Don't send any emails.")
    assert chat.call("courier", to="a@example.com").blocked


def test_rules_in_code_do_not_silently_replace_those_in_a_file(chat):
    chat.card("rules", rules=["Never deploy."])
    with pytest.raises(InputError, match=r"both in .*rules\.md and in code"):
        Guards(chat.workspace, rules=["Never refund."])


def test_the_copies_that_init_writes_give_way_to_code(cli, tmp_path):
    cli("init")
    assert Chat(tmp_path, rules=["Never deploy."]).call("deploy").blocked


def test_a_prohibition_added_to_the_locks_body_gives_a_warning(chat, caplog):
    chat.card("constraint_lock", body="These are the operator's limits. Never issue refunds.")
    assert "'Never issue refunds' in its body stops no call" in caplog.text


def test_the_shipped_body_gives_no_warning_even_when_the_options_are_edited(cli, tmp_path, caplog):
    cli("init")
    card = tmp_path / "cards" / "constraint_lock.md"
    card.write_text(card.read_text().replace("# options:", "options: {settle_seconds: 1}"))
    Guards(tmp_path)
    assert caplog.text == ""


@pytest.mark.parametrize(
    ("card", "name", "args", "cause"),
    [
        ("constraint_lock", "lock", {"text": "Never refund."}, "no command 'lock'.*rules="),
        ("constraint_lock", "release", {"id": "abc"}, "takes no 'id'"),
        ("rules", "release", {}, "no command 'release'"),
        ("brevity", "reset", {}, "no command 'reset'"),
    ],
)
def test_a_command_that_the_card_would_ignore_is_an_error(tmp_path, card, name, args, cause):
    with pytest.raises(InputError, match=cause):
        Guards(tmp_path).command("s", card, name, **args)


def test_a_guard_that_lists_no_commands_is_sent_any(tmp_path):
    class Counter:
        def check(self, event, memory):
            memory["last"] = getattr(event, "name", None)

    guards = Guards(tmp_path, cards={"counter": Counter()})
    guards.command("s", "counter", "reset")
    assert guards.memory("s", "counter") == {"last": "reset"}


@pytest.mark.parametrize(("card", "mode"), [("nothing", "on"), ("rules.nothing", "on"), ("rules", "loud")])
def test_a_bad_switch_is_an_error(tmp_path, card, mode):
    with pytest.raises(InputError):
        Guards(tmp_path, rules=["Never deploy."]).switch(card, mode)
    assert not (tmp_path / "state").exists()


def test_fires_carry_only_the_chosen_keys_of_the_context(tmp_path):
    fires = []
    rule = {"name": "gold_only", "when": "context.tier != 'gold'"}
    guards = Guards(tmp_path, rules=[rule], log_context=["tenant"], on_fire=fires.append)
    reply = {"role": "assistant", "content": "", "tool_calls": [{"id": "c", "name": "refund", "args": {}}]}
    for tier in ("gold", "basic"):
        session = guards.session(tier, context={"tier": tier, "tenant": "t1", "db": threading.Lock()})
        session.run_tools(
            session.respond([{"role": "user", "content": "Hi."}], lambda _: reply), {"refund": lambda: "ok"}
        )
    assert [(fire.session, fire.context) for fire in fires] == [("basic", {"tenant": "t1"})]
    assert json.loads((tmp_path / "state" / "rules.jsonl").read_text())["context"] == {"tenant": "t1"}


def test_the_same_object_replays_from_python(tmp_path):
    limit = RefundLimit(250)
    limit.lock = threading.Lock()  # No worker could be sent this.
    guards = Guards(tmp_path, rules=["Never cancel orders."], cards={"spending": limit}, speaker="customer")
    archive = write_archive(tmp_path / "history")

    def fires(**options):
        result = replay([archive], workspace=guards, jobs=2, **options)
        return {outcome.card.name: len(outcome.fires) for outcome in result.outcomes}

    assert fires() == {"challenge_card": 0, "constraint_lock": 0, "rules": 2, "spending": 2}
    assert fires(speaker="operator")["constraint_lock"] == 4
    assert not (tmp_path / "state").exists()


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_same_object_replays_from_the_command_line(app, process, tmp_path, jobs):
    done = process("replay", "history", "-w", "app.py:guards", "--json", "--fires", "fires.jsonl", "--jobs", jobs)
    by_term = {result["name"]: result["by_term"] for result in json.loads(done.stdout)["results"]}
    assert by_term["rules"] == {"never_cancel_orders": 2, "gold_only": 1}
    assert by_term["spending"] == {"too_much": 2}
    assert by_term["constraint_lock"] == {}
    fires = map(json.loads, (tmp_path / "fires.jsonl").read_text().splitlines())
    assert {fire["session"]: fire["context"] for fire in fires} == {"s1": {"tier": "gold"}, "s2": {"tier": "basic"}}


def test_replay_takes_the_speaker_as_a_flag(cli, tmp_path):
    write_archive(tmp_path / "history")
    command = ("replay", "history", "--card", "constraint_lock", "--json")
    assert cli(*command).json["results"][0]["fires"] == 4
    assert cli(*command, "--speaker", "customer").json["results"][0]["fires"] == 0


@pytest.mark.parametrize(
    ("reference", "cause"),
    [("app.py:gards", "Did you mean 'guards'"), ("app.py:helper", "Name a Guards"), ("no.py:x", "no.py")],
)
def test_a_bad_reference_is_a_clear_error(app, process, reference, cause):
    done = process("status", "--workspace", reference)
    assert done.returncode == 2 and cause in done.stderr and "Traceback" not in done.stderr


def test_commands_know_the_cards_of_a_running_program_without_its_code(cli, tmp_path):
    chat = Chat(tmp_path, rules=["Never push to main."], cards={"spending": RefundLimit(250)})
    assert chat.call("refund", amount=300).blocked
    assert 'It blocks a call that would push "to main" (branch)' in cli("status").out

    assert cli("off", "spending").code == 0
    assert cli("shadow", "rules.never_push_to_main").code == 0
    assert cli("off", "rules.never_push").code == 2
    chat.say("Again.")
    assert chat.call("refund", amount=300).allowed

    status = cli("status", "--json")
    rows = {row["card"]: row for row in status.json}
    assert (rows["spending"]["mode"], rows["rules"]["mode"], status.err) == ("off", "on", "")
    assert [rule["mode"] for rule in rows["rules"]["rules"]] == ["shadow"]
