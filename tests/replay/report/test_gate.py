import pytest

from agentguard.replay.report.policy import Policy
from tests.paths import V1
from tests.replay.history import LOOSE, write_archive, write_labels, write_trigger

GOOD = ["wrong_pushback"] + ["real_correction"] * 11


@pytest.fixture
def gate(cli, tmp_path):
    def run(texts=("wrong",) * 12, labels=GOOD, policy="", **archive):
        write_labels(tmp_path, labels)
        (tmp_path / "replay").mkdir(exist_ok=True)
        (tmp_path / "replay" / "policy.yaml").write_text(policy)
        trigger = write_trigger(tmp_path, "0.1", LOOSE, ("operator", "machine"))
        return cli("replay", write_archive(tmp_path, texts, **archive), "--trigger", trigger, "--gate", "--json")

    return run


def objections(run):
    checks = run.json["results"][0]["gate"]["checks"]
    return run.code, run.json["verdict"], {each["rule"] for each in checks if each["status"] == run.json["verdict"]}


def test_a_quiet_precise_helpful_card_passes(gate):
    assert objections(gate())[:2] == (0, "pass")


@pytest.mark.parametrize(
    ("case", "verdict", "rules"),
    [
        ({"policy": "max_fires_per_day: 0.5"}, "fail", {"max_fires_per_day"}),
        ({"texts": ["wrong"] * 12 + ["[cron:job] wrong"]}, "fail", {"max_machine_fires"}),
        ({"labels": ["wrong_pushback"] + ["not_a_challenge"] * 11}, "fail", {"min_precision"}),
        ({"labels": ["wrong_pushback", "not_a_challenge"] * 6}, "unknown", {"min_precision"}),
        ({"labels": GOOD[:8] + ["unclear"] * 4}, "unknown", {"min_labels"}),
        ({"labels": []}, "unknown", {"min_labels", "min_precision", "min_helpful"}),
        ({"per_day": 4}, "unknown", {"min_days"}),
        ({"timed": False}, "unknown", {"max_fires_per_day", "min_days"}),
        ({"texts": ["wrong"] * 12 + ["actually"] * 12}, "unknown", {"min_precision"}),
    ],
)
def test_each_rule_can_stop_a_card(gate, case, verdict, rules):
    assert objections(gate(**case)) == (1, verdict, rules)


def test_a_card_that_only_meets_real_corrections_could_not_have_helped(gate):
    run = gate(labels=["real_correction"] * 12)
    assert objections(run) == (1, "fail", {"min_helpful"})
    assert "No labelled fire was one where the card could have helped" in run.out


def test_that_is_still_reported_when_the_policy_allows_it(gate):
    run = gate(labels=["real_correction"] * 12, policy="min_helpful: 0")
    assert run.code == 0
    assert "No labelled fire" in run.json["results"][0]["gate"]["reasons"][-1]


def test_one_stray_old_message_does_not_thin_the_rate_into_a_pass(gate, cli, tmp_path):
    gate(policy="max_fires_per_day: 0.5")
    (tmp_path / "old.jsonl").write_text('{"role": "user", "content": "hello", "time": "2020-01-01T00:00:00Z"}')
    run = cli("replay", "log.jsonl", "old.jsonl", "--trigger", "0.1.yaml", "--gate", "--json")
    assert objections(run) == (1, "unknown", {"max_fires_per_day"})


def test_rules_for_one_name_replace_the_general_ones(gate):
    assert gate(policy="max_fires_per_day: 0.5\ncards: {challenge: {max_fires_per_day: null}}").code == 0


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        ("min_precison: 0.5", "policy.yaml:1: min_precison: unknown key. Did you mean 'min_precision'?"),
        ("min_precision: 80", "less than or equal to 1"),
        ("cards:\n  constraint_lok: {}", "policy.yaml:2: cards.constraint_lok: no card or trigger has this name"),
        ("min_days: 3\nmin_labels:\n", "policy.yaml:2: min_labels: give a number, or null"),
        ("format: 2", "format 2 needs a newer agentguard"),
    ],
)
def test_a_bad_policy_is_refused(gate, policy, cause):
    run = gate(policy=policy)
    assert run.code == 2
    assert cause in run.err


def test_a_bad_policy_does_not_stop_a_replay_that_needs_no_verdict(gate, cli):
    assert gate(policy="min_precision: 80").code == 2
    assert cli("replay", "log.jsonl", "--trigger", "0.1.yaml").code == 0


def test_a_first_format_policy_still_opens():
    rules = Policy(V1 / "replay" / "policy.yaml").rules("challenge")
    assert (rules.max_fires_per_day, rules.min_precision, rules.min_days) == (2, 0.8, None)
