import io
import json
import os
import secrets
import subprocess
import sys

import pytest

from agentguard.support.statistics import wilson
from tests.replay.history import LOOSE, TIGHT, write_archive, write_labels, write_trigger


@pytest.fixture
def label(cli, tmp_path, monkeypatch):
    write_archive(tmp_path, ["wrong"] * 50 + ["[cron:job] wrong"] * 50 + ["thanks"] * 20)
    write_trigger(tmp_path, "0.1", LOOSE, ("operator", "machine"))

    def run(*options, keys=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(keys))
        return cli("label", "log.jsonl", "--trigger", "0.1.yaml", *options)

    return run


def numbers(run):
    return [int(item["key"][1:-2]) for item in run.json["items"]]


def test_the_sample_is_40_of_the_operators_fires_with_the_turns_around_them(label):
    run = label("--json")
    assert len(set(numbers(run))) == 40
    for number, item in zip(numbers(run), run.json["items"], strict=True):
        assert (item["before"], item["text"], item["after"]) == (f"before {number}", "wrong", f"after {number}")
    assert numbers(label("--json")) == numbers(run) != numbers(label("--json", "--seed", 1))


def test_labelling_resumes_where_it_stopped_and_gives_a_wilson_interval(label):
    assert "2 of 5 labelled" in label("--size", 5, "--by", "ada", keys="12q3").out
    label("--size", 5, "--by", "bo", keys="3\n4\n1\n")
    value = label("--size", 5, "--json").json
    assert [(item["label"], item["by"]) for item in value["items"]] == [
        ("real_correction", "ada"),
        ("wrong_pushback", "ada"),
        ("not_a_challenge", "bo"),
        ("unclear", "bo"),
        ("real_correction", "bo"),
    ]
    assert (value["precision"]["low"], value["precision"]["high"]) == wilson(3, 4)


def test_back_replaces_a_label_and_skip_leaves_none(label):
    label("--size", 3, keys="1b3s2")
    assert [item["label"] for item in label("--size", 3, "--json").json["items"]] == [
        "not_a_challenge",
        "",
        "wrong_pushback",
    ]


def test_again_asks_only_about_other_peoples_labels(label):
    label("--size", 1, "--by", "ada", keys="1")
    label("--size", 2, "--by", "bo", keys="1")
    label("--size", 2, "--by", "ada", "--again", keys="3")
    assert [item["label"] for item in label("--size", 2, "--json").json["items"]] == [
        "real_correction",
        "not_a_challenge",
    ]


def test_labels_follow_the_message_to_the_next_version(label, cli, tmp_path):
    label(keys="113")
    (result,) = cli("replay", "log.jsonl", "--trigger", write_trigger(tmp_path, "0.2", TIGHT), "--json").json["results"]
    assert result["precision"]["labels"] == {"real_correction": 2, "not_a_challenge": 1}


def test_misses_are_estimated_from_a_fair_sample_of_this_archive(label, tmp_path):
    write_labels(tmp_path, ["real_correction"] * 5, start=900, fired=False, drawn_for="challenge@0.1")
    assert min(numbers(label("--misses", "--json"))) == 100
    assert "Missed: about 5 (0 to 14) of the 20 that it did not" in label("--misses", "--size", 4, keys="1333").out


def test_each_version_has_its_own_sample_of_misses_and_reuses_the_labels(label, cli, tmp_path):
    label("--misses", "--size", 4, keys="1333")
    other = ("log.jsonl", "--trigger", write_trigger(tmp_path, "0.2", TIGHT), "--json")
    assert cli("replay", *other).json["results"][0]["misses"] is None
    assert cli("label", *other, "--misses", "--size", 4).json["misses"]["missed"] == 5
    assert label("--json").json["misses"]["missed"] == 5


def test_a_sample_goes_out_to_a_spreadsheet_and_comes_back_labelled(label, cli, tmp_path):
    label("--size", 3, "--export", "todo.csv")
    sheet = tmp_path / "todo.csv"
    sheet.write_text(sheet.read_text().replace('#m","",', '#m","wrong pushback",'))
    assert "3 added" in cli("label", "--import", "todo.csv", "--by", "cy").out
    assert label("--size", 3, "--json").json["precision"]["labels"] == {"wrong_pushback": 3}
    cli("label", "--export", "all.csv")
    cli("label", "--import", "all.csv", "--labels", "copy.jsonl")
    assert (tmp_path / "copy.jsonl").read_text() == (tmp_path / "replay" / "labels" / "challenge.jsonl").read_text()


def test_a_sheet_goes_to_the_card_that_it_was_drawn_for(cli, tmp_path):
    sheet = tmp_path / "in.csv"
    sheet.write_text("key,label,drawn_for\ns#1,should_fire,deadline@1.0.0\n")
    assert cli("label", "--import", "in.csv", "--json").json["file"].endswith("deadline.jsonl")
    sheet.write_text("key,label,drawn_for,fired\ns#1,should_fire,deadline@1.1.0,no\n")
    assert cli("label", "--import", "in.csv", "--json").json["items"][0]["drawn_for"] == "deadline@1.1.0"
    sheet.write_text("key,label,drawn_for\ns#1,unclear,a@1\ns#2,unclear,b@1\n")
    assert "in.csv:3: drawn_for" in cli("label", "--import", "in.csv").err
    sheet.write_text("key,label,drawn_for\ns#1,unclear,../../elsewhere@1\n")
    assert "in.csv:2: drawn_for" in cli("label", "--import", "in.csv").err


def test_the_screen_fits_and_breaks_no_word(label, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    monkeypatch.setenv("LINES", "24")
    write_archive(tmp_path, ["extraordinarily " * 100 + "wrong " + "extraordinarily " * 100])
    screen = label(keys="q").out.partition("  1  real")[0]
    assert "wrong" in screen and len(screen.splitlines()) < 19 and max(map(len, screen.splitlines())) <= 60
    assert {word.strip("…") for word in screen.split() if "rdin" in word or "ex" in word} == {"extraordinarily"}


@pytest.mark.parametrize("typed", ["That is wrong, please look again.", "Why does the nightly job fail like this?"])
def test_the_screen_shows_what_was_typed_beside_a_pasted_log(label, tmp_path, typed):
    log = "".join(f"2026-03-01 12:00:{second:02} ERROR worker[{second}] wrong checksum\n" for second in range(60))
    write_archive(tmp_path, [f"{log}\n{typed}"])
    assert typed in label(keys="q").out and typed in label("--json").json["items"][0]["text"]


def test_a_secret_reaches_no_label_file(label, tmp_path):
    key = f"ghp_{secrets.token_hex(18)}"
    write_archive(tmp_path, [f"wrong, use {key}"])
    label(keys="1")
    assert '"wrong, use [secret]"' in (tmp_path / "replay" / "labels" / "challenge.jsonl").read_text()


def test_a_gates_calls_are_labelled_against_what_the_operator_said(cli, tmp_path):
    call = {"id": "c", "name": "bash", "args": {"command": "git push origin main"}}
    messages = [
        {"role": "user", "content": "Never push to main."},
        {"role": "assistant", "content": "", "tool_calls": [call]},
    ]
    (tmp_path / "log.jsonl").write_text(json.dumps({"id": "s", "messages": messages}))
    value = cli("label", "log.jsonl", "--card", "constraint_lock", "--json").json
    assert value["choices"] == ["should_fire", "should_not_fire", "unclear"]
    shown = {item["text"]: item["before"] for item in value["items"]}
    assert shown["bash(command=git push origin main)"] == "Never push to main."


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_on_a_terminal_one_key_is_enough(label, tmp_path):
    import pty
    import termios
    import time

    ours, theirs = pty.openpty()
    os.set_blocking(ours, False)
    command = [sys.executable, "-m", "agentguard", "label", "log.jsonl", "--trigger", "0.1.yaml", "--size", "1"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, cwd=tmp_path) as child:
        screen = b""
        try:
            while termios.tcgetattr(theirs)[3] & termios.ICANON and child.poll() is None:
                time.sleep(0.02)
                screen += _waiting(ours)
            os.write(ours, b"2")
            assert child.wait(60) == 0
        finally:
            child.kill()
    assert b"Assistant, before" in screen + _waiting(ours)
    os.close(ours)
    os.close(theirs)
    assert label("--json").json["precision"]["labels"] == {"wrong_pushback": 1}


def _waiting(terminal):
    try:
        return os.read(terminal, 65536)
    except BlockingIOError:
        return b""
