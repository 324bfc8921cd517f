import json
import secrets

import pytest

from agentguard.replay.report.backtest import SAMPLE, SAMPLE_LABELS
from agentguard.workspace import MAIN_CARDS
from tests.replay.history import TEXTS, write_archive, write_example


@pytest.fixture
def log(tmp_path):
    return write_example(tmp_path)


def test_json_holds_the_fixed_keys(cli, log):
    value = cli("replay", log, "--trigger", "0.1.yaml", "--json").json
    assert value["messages"] == {"operator": 5, "assistant": 12, "tool": 0, "machine": 1}
    assert [value[key] for key in ("tool_calls", "sessions", "days", "skipped")] == [0, 6, 2, 0]
    (result,) = value["results"]
    assert (result["name"], result["fires"], result["per_day"]) == ("challenge@0.1", 4, 2)
    assert result["by_author"] == {"operator": 3, "assistant": 0, "tool": 0, "machine": 1}
    assert result["by_term"] == {"actually": 3, "wrong": 2, "unused": 0}


def test_without_a_card_the_four_main_ones_run_and_nothing_is_written(cli, log, tmp_path):
    files = set(tmp_path.rglob("*"))
    assert tuple(result["name"] for result in cli("replay", log, "--json").json["results"]) == MAIN_CARDS
    assert "registry_grounding: unconfigured" in cli("replay", log, "--gate").out
    assert set(tmp_path.rglob("*")) == files


def test_a_card_file_can_be_tried_before_it_is_in_the_workspace(cli, log, tmp_path):
    (tmp_path / "draft.md").write_text("---\nkind: advice\noptions: {trigger: 0.2.yaml}\n---\nCheck.")
    (result,) = cli("replay", log, "--card", "draft.md", "--json").json["results"]
    assert (result["name"], result["fires"]) == ("draft", 3)


def test_until_includes_its_day(cli, log):
    assert cli("replay", log, "--until", "2026-03-01", "--json").json["sessions"] == 3
    assert cli("replay", log, "--since", "2026-03-02", "--json").json["messages"]["operator"] == 2


def test_without_timestamps_the_rate_is_per_1000_messages(cli, log, tmp_path):
    write_archive(tmp_path, TEXTS[:2], timed=False)
    run = cli("replay", log, "--trigger", "0.2.yaml")
    assert "no timestamps" in run.out
    assert "166.7 per 1,000 messages" in run.out
    assert cli("replay", log, "--json").json["results"][0]["per_day"] is None


def test_a_damaged_line_is_counted_and_named(cli, log, tmp_path):
    with (tmp_path / log).open("a") as file:
        file.write('{"role": "user", "cont\n')
    run = cli("replay", log, "--json")
    assert (run.code, run.json["skipped"]) == (0, 1)
    assert "log.jsonl:19" in run.err


def test_no_operator_message_is_never_a_quiet_zero(cli, tmp_path):
    assert "operator" in cli("replay", write_archive(tmp_path, ["[cron:job] done"])).err


def test_fires_are_written_as_the_live_log_has_them(cli, log, tmp_path):
    cli("replay", log, "--trigger", "0.2.yaml", "--fires", "out/fires.jsonl")
    fires = [json.loads(line) for line in (tmp_path / "out" / "fires.jsonl").read_text().splitlines()]
    assert [(fire["session"], fire["action"], fire["terms"]) for fire in fires] == [
        ("s0", "attach", ["wrong"]),
        ("s2", "attach", ["wrong"]),
        ("s3", "attach", ["sure"]),
    ]


def test_a_calls_nested_secret_is_masked_in_its_example(cli, tmp_path):
    key = f"ghp_{secrets.token_hex(18)}"
    call = {"id": "c", "name": "bash", "args": {"command": "git push origin main", "env": [f"note\n{key}"]}}
    said = [
        {"role": "user", "content": "Never push to main."},
        {"role": "assistant", "content": "", "tool_calls": [call]},
    ]
    (tmp_path / "calls.jsonl").write_text(json.dumps({"messages": said}))
    out = cli("replay", "calls.jsonl", "--card", "constraint_lock").out
    assert "bash(command=git push origin main, env[0]=note [secret])" in out
    assert key not in out


def test_escape_codes_do_nothing_to_the_terminal(cli, log, tmp_path):
    write_archive(tmp_path, ["wrong \x1b]0;title\x07 \x9b2J"])
    out = cli("replay", log, "--trigger", "0.2.yaml").out
    assert r"wrong \x1b]0;title\x07 \x9b2J" in out
    assert "\x1b" not in out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--fires", "log.jsonl"], "also an input"),
        (["--html", "state/report.html"], "state/ is for live runs"),
        (["--since", "last week"], "--since: 'last week' should look like"),
        (["--since", "2026-04-01", "--until", "2026-03-01"], "is not before"),
        (["--card", "constraint_lok"], "Did you mean 'constraint_lock'"),
        (["--labels", "absent.jsonl"], "absent.jsonl: no such file"),
        (["--column", "body"], "content=body"),
    ],
)
def test_bad_usage_names_its_cause(cli, log, options, cause):
    run = cli("replay", log, *options)
    assert (run.code, run.out) == (2, "")
    assert cause in run.err


def test_a_plain_replay_loads_nothing_that_only_pages_or_agents_need(process, log, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    run = process("replay", log, "--trigger", "0.2.yaml", "--json")
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "agentguard.replay.report.card" in loaded
    assert not loaded & {"jinja2", "langgraph", "rich.progress", "kingfisher_sdk", "structlog"}


def test_the_sample_shows_a_loose_trigger_failing_and_a_tight_one_passing(cli):
    assert cli("init", "--sample").code == 0
    both = ("--trigger", "challenge@1.0.0", "--trigger", "challenge@1.1.0")
    value = cli("replay", "replay/sample.jsonl", *both, "--gate", "--json").json
    assert value["days"] == 40
    assert value["messages"]["machine"] > 3 * value["messages"]["operator"]
    assert [result["gate"]["verdict"] for result in value["results"]] == ["fail", "pass"]


def test_a_verdict_or_a_page_keeps_the_examples(cli, log):
    assert "are you sure?" in cli("replay", log, "--trigger", "0.2.yaml", "--gate", "--html", "report.html").out


def test_the_sample_is_what_its_generator_writes():
    from benchmarks.sample import SET_ASIDE, archive, labels, set_aside

    assert SAMPLE.read_text() == archive()
    assert (SAMPLE_LABELS.read_bytes(), SET_ASIDE.read_bytes()) == (labels(), set_aside())


def test_an_output_never_replaces_an_archive_in_a_folder_that_is_read(cli, log, tmp_path):
    log = tmp_path / log
    before = log.read_bytes()
    assert "also an input" in cli("replay", log.parent, "--fires", log).err
    assert log.read_bytes() == before
    for _ in range(2):
        assert cli("replay", log.parent, "--fires", log.parent / "fires.jsonl", "--json").json["sessions"] == 6
    assert "a file of their own" in cli("replay", log, "--fires", "out", "--html", "out").err


def test_a_trigger_that_waits_for_a_reply_says_when_there_is_none(cli, tmp_path):
    (tmp_path / "half.jsonl").write_text(json.dumps({"role": "user", "content": "That's wrong."}))
    assert "there is no assistant message" in cli("replay", "half.jsonl", "--card", "challenge_card").err
