import json

import pytest

from agentguard.replay.report.watch import counts_differ
from tests.replay.history import TIGHT, write_archive, write_trigger

STEADY = ["wrong", "thanks", "thanks", "thanks"]  # One day.


@pytest.fixture
def watch(cli, tmp_path):
    """Two steady weeks and then the one given, of which the live log holds the first `logged` fires."""
    (tmp_path / "cards").mkdir()
    (tmp_path / "state").mkdir()
    trigger = write_trigger(tmp_path, "0.1", TIGHT)
    card = f"---\nkind: advice\ndefault_mode: on\noptions: {{trigger: {trigger}}}\n---\nCheck."
    (tmp_path / "cards" / "doubt.md").write_text(card)

    def run(day, *options, logged=None, until="2026-03-21"):
        write_archive(tmp_path, STEADY * 14 + day * 7, per_day=4)
        cli("replay", "log.jsonl", "--card", "doubt", "--since", "2026-03-15", "--fires", "week.jsonl")
        fires = (tmp_path / "week.jsonl").read_text().splitlines(keepends=True)
        (tmp_path / "state" / "doubt.jsonl").write_text("".join(fires[:logged]))
        return cli("watch", "log.jsonl", "--card", "doubt", "--until", until, *options)

    return run


def test_a_steady_week_is_one_line_or_none(watch):
    run = watch(STEADY)
    assert (run.code, len(run.out.splitlines())) == (0, 2)
    assert "7 replayed, 7 live" in run.out
    assert watch(STEADY, "--quiet").out == ""


@pytest.mark.parametrize(
    ("day", "options", "status"),
    [
        (["wrong"] * 4, {}, "drift"),
        (["thanks"] * 4, {}, "silent"),
        (STEADY, {"logged": 0}, "silent"),
        (["wrong"] * 2 + ["thanks"] * 2, {"logged": 1}, "mismatch"),
        (STEADY, {"until": "2026-04-04"}, "no_data"),
    ],
)
def test_trouble_is_named_and_exits_1(watch, day, options, status):
    run = watch(day, "--json", **options)
    assert (run.code, run.json["cards"][0]["status"]) == (1, status)


def test_the_rate_at_install_comes_before_earlier_weeks(watch, monkeypatch):
    monkeypatch.setattr("agentguard.ledger.proof.installed_rate", lambda workspace, card: 6.0)
    (finding,) = watch(STEADY, "--json").json["cards"]
    assert (finding["status"], finding["baseline"], finding["baseline_from"]) == ("drift", 6, "install")


def test_a_card_is_not_silent_for_the_days_when_it_was_off(watch, tmp_path):
    change = {"v": 1, "time": "2026-03-21T18:00:00.000Z", "card": "doubt", "mode": "on", "was": "off", "by": "command"}
    (tmp_path / "state" / "history").mkdir()
    (tmp_path / "state" / "history" / "modes.jsonl").write_text(json.dumps(change))
    assert watch(STEADY, logged=0).code == 0


def test_small_counts_may_double_by_chance():
    assert not counts_differ(2, 6)
    assert not counts_differ(1000, 1500)
    assert counts_differ(20, 50)
