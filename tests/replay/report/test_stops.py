import io
import json
import sys

import pytest

from agentguard.replay.labels.store import Label, Labels
from tests.replay.history import write_sessions

PUSH = ["git push origin main"]
STOPPED = ["Never push to main.", "Fix the parser, please.", ["ls"], PUSH]
LOCK = "--card", "constraint_lock"
RULES = """---
kind: rules
options:
  rules:
    - {name: no_deploy, tools: [bash], when: "args.command.contains('deploy')", then: block, reason: No deploys.}
    - {name: no_wipe, tools: [bash], when: "args.command.contains('wipe')", then: hold, reason: Ask first.}
    - {name: no_zebra, tools: [bash], when: "args.command.contains('zebra')", then: hold, reason: Ask first.}
---
"""


def label(folder, keys, value, card="constraint_lock"):
    Labels(folder / "replay" / "labels" / f"{card}.jsonl").add(Label(key=key, label=value) for key in keys)


def result(cli, *options):
    return cli("replay", "calls.jsonl", *options, "--gate", "--json").json["results"][0]


@pytest.mark.parametrize("stops", [9, 2])
def test_a_lock_with_only_wrong_stops_fails_however_right_its_locks_were(cli, tmp_path, stops):
    write_sessions(tmp_path, [STOPPED] * stops + [["Never push to main."]] * 40)
    label(tmp_path, (f"s{n}#m0" for n in range(stops + 40)), "should_fire")
    label(tmp_path, (f"s{n}#m3#c3" for n in range(stops)), "should_not_fire")
    found = result(cli, *LOCK)
    assert (found["gate"]["verdict"], found["precision"]["value"]) == ("fail", 0)
    assert found["stops"]["other_precision"]["value"] == 1
    assert result(cli, *LOCK, "--action", "lock")["gate"]["verdict"] == "fail"
    run = cli("install", "constraint_lock", "--replay", "calls.jsonl")
    assert run.code == 1 and "says fail" in run.err


def test_right_stops_pass_however_many_locks_are_taken(cli, tmp_path):
    write_sessions(tmp_path, [STOPPED + [f"Never touch file{n}.py." for n in range(8)]] * 10)
    label(tmp_path, (f"s{n}#m3#c3" for n in range(10)), "should_fire")
    found = result(cli, *LOCK)
    assert found["per_day"] > 5 and found["gate"]["verdict"] == "pass"
    (tmp_path / "strict.yaml").write_text("max_stops_per_1000_calls: 100")
    assert result(cli, *LOCK, "--policy", "strict.yaml")["gate"]["verdict"] == "fail"


def test_a_lock_that_stopped_nothing_is_not_proven_by_its_locks(cli, tmp_path):
    write_sessions(tmp_path, [["Never push to main.", ["ls"]]] * 12)
    label(tmp_path, (f"s{n}#m0" for n in range(12)), "should_fire")
    assert result(cli, *LOCK)["gate"]["verdict"] == "unknown"


def test_repeats_of_one_cause_are_one_group_and_one_label(cli, tmp_path, monkeypatch):
    write_sessions(tmp_path, [[*STOPPED, PUSH, PUSH], STOPPED, [["ls"]], [["ls"]]])
    stops = result(cli, *LOCK)["stops"]
    assert [stops[key] for key in ("calls", "per_1000_calls", "sessions", "causes")] == [4, 500, 2, 2]
    assert stops["examples"][0]["keys"] == ["s0#m3#c3", "s0#m4#c4", "s0#m5#c5"]
    monkeypatch.setattr(sys, "stdin", io.StringIO("11"))
    assert "2 of 2 labelled" in cli("label", "calls.jsonl", *LOCK).out
    label(tmp_path, ["s0#m4#c4", "s0#m5#c5"], "should_fire")
    assert result(cli, *LOCK)["precision"]["labelled"] == 2


def test_a_stop_is_shown_with_its_lock_the_words_since_and_the_call(cli, tmp_path, monkeypatch):
    write_sessions(tmp_path, [["Good morning.", *STOPPED, "Thank you."]])
    terminal = cli("replay", "calls.jsonl", *LOCK, "--html", "report.html").out
    assert "500 stops per 1,000 calls, in 1 of 1 session" in terminal
    monkeypatch.setattr(sys, "stdin", io.StringIO("q"))
    screen = cli("label", "calls.jsonl", *LOCK).out
    for shown in (terminal, screen, (tmp_path / "report.html").read_text()):
        assert "Never push to main" in shown and "Fix the parser, please." in shown and "origin" in shown
        assert "Good morning" not in shown and "Thank you" not in shown


def test_each_rule_has_its_figures_and_a_bad_one_fails_the_card(cli, tmp_path):
    (tmp_path / "house.md").write_text(RULES)
    write_sessions(tmp_path, [["Go.", ["deploy"]]] * 20 + [["Go.", ["wipe"]]] * 4)
    label(tmp_path, (f"s{n}#m1#c1" for n in range(20)), "should_fire", "house")
    label(tmp_path, (f"s{n}#m1#c1" for n in range(20, 24)), "should_not_fire", "house")
    found = result(cli, "--card", "house.md")
    by_rule = {name: (rule["calls"], rule["precision"]["value"]) for name, rule in found["stops"]["by_rule"].items()}
    assert by_rule == {"no_deploy": (20, 1), "no_wipe": (4, 0), "no_zebra": (0, None)}
    assert found["gate"]["verdict"] == "fail" and "no_wipe" in found["gate"]["reasons"][0]
    for only in (("--term", "no_wipe"), ("--action", "hold")):
        assert result(cli, "--card", "house.md", *only)["fires"] == 4
        assert cli("label", "calls.jsonl", "--card", "house.md", *only, "--json").json["sample"] == 4


def test_a_filter_reaches_the_fires_file_and_a_misspelt_one_is_named(cli, tmp_path):
    write_sessions(tmp_path, [STOPPED])
    cli("replay", "calls.jsonl", *LOCK, "--action", "block", "--fires", "out.jsonl")
    assert json.loads((tmp_path / "out.jsonl").read_text())["action"] == "block"
    assert [item["key"] for item in cli("label", "calls.jsonl", *LOCK, "--action", "lock", "--json").json["items"]] == [
        "s0#m0"
    ]
    assert "Did you mean 'block'" in cli("replay", "calls.jsonl", "--action", "blok").err
    assert "Did you mean 'push'" in cli("replay", "calls.jsonl", "--term", "psh").err


def test_the_pages_first_screen_has_the_headline_and_a_stop(cli, tmp_path, page):
    markup = "<img src=x onerror=document.title=1>"
    write_sessions(tmp_path, [["Never push to main.", markup, PUSH]] * 3)
    label(tmp_path, (f"s{n}#m2#c2" for n in range(3)), "should_not_fire")
    cli("replay", "calls.jsonl", *LOCK, "--html", "report.html")
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto((tmp_path / "report.html").as_uri())
    verdict = page.locator(".verdict").inner_text()
    assert "Do not turn it on" in verdict and "stops per 1,000 calls" in verdict and "sessions affected" in verdict
    stop = page.locator("article.stop").first
    assert markup in stop.inner_text() and "wrong" in stop.inner_text()
    assert stop.bounding_box()["y"] + stop.bounding_box()["height"] < 800
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_page_spells_out_characters_that_would_hide_or_reverse_a_call(cli, tmp_path):
    write_sessions(tmp_path, [["Never push to main.", "One\r\nmore.", ["git push origin main # \x1b[8m \u202eniam"]]])
    cli("replay", "calls.jsonl", *LOCK, "--html", "report.html")
    html = (tmp_path / "report.html").read_text("utf-8")
    assert r"\x1b[8m \u202eniam" in html and "One\nmore." in html


def test_a_rules_stop_is_shown_in_its_authors_words(cli, tmp_path):
    write_sessions(tmp_path, [["Ship it.", ["deploy now"]]])
    (tmp_path / "mine.md").write_text(RULES)
    terminal = cli("replay", "calls.jsonl", "--card", "mine.md", "--html", "report.html").out
    assert "Rule no_deploy: No deploys. Said before > Ship it." in " ".join(terminal.split())
    page = (tmp_path / "report.html").read_text()
    assert ">No deploys.<" in page and "Nobody in this chat" not in page


def test_the_page_counts_extra_model_calls_only_for_a_card_that_makes_them(cli, tmp_path):
    turns = [("user", "Which port is HTTPS?"), ("assistant", "443."), ("user", "That's wrong."), ("assistant", "No.")]
    (tmp_path / "chat.jsonl").write_text("\n".join(json.dumps({"role": role, "content": text}) for role, text in turns))
    cli("replay", "chat.jsonl", "--card", "recheck", "--card", "challenge_card", "--html", "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "2 extra model calls" in page and page.count("extra model call") == 1
