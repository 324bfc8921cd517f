import subprocess
import sys

import pytest
import typer

from agentguard.cli import build

MODES = {"challenge_card": "shadow", "constraint_lock": "on", "registry_grounding": "on", "ledger_eligibility": "on"}


def modes(cli, *args):
    return {row["card"]: row["mode"] for row in cli("status", "--json", *args).json}


def test_the_defaults_are_three_gates_on_and_the_challenge_card_in_shadow(cli, tmp_path):
    assert {card: mode for card, mode in modes(cli).items() if mode != "off"} == MODES
    shown = cli("status").out
    assert shown.count("on, unconfigured") == 2
    assert "agentguard on challenge_card" in shown
    assert list(tmp_path.iterdir()) == []


def test_init_changes_no_mode_and_overwrites_nothing(cli, tmp_path):
    before = modes(cli)
    assert "agentguard on challenge_card" in cli("init", "new").out
    assert modes(cli, "--workspace", "new") == before
    (tmp_path / "new/cards/brevity.md").write_text("mine")
    assert cli("init", "new", "--json").json["created"] == []
    assert (tmp_path / "new/cards/brevity.md").read_text() == "mine"


@pytest.mark.parametrize("mode", ["on", "off", "shadow"])
def test_a_switch_shows_in_status(cli, mode):
    assert cli(mode, "challenge_card").code == 0
    assert modes(cli)["challenge_card"] == mode


def test_the_workspace_is_the_option_then_the_variable(cli, tmp_path, monkeypatch):
    for name in "abc":
        (tmp_path / name).mkdir()
    monkeypatch.setenv("AGENTGUARD_WORKSPACE", "a")
    cli("off", "constraint_lock")
    cli("off", "challenge_card", "--workspace", "b")
    cli("--workspace", "c", "off", "brevity")
    assert sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("*/state/*.json")) == [
        "a/state/constraint_lock.json",
        "b/state/challenge_card.json",
        "c/state/brevity.json",
    ]


@pytest.mark.parametrize(
    ("args", "error"),
    [
        (["off", "constraint_lok"], "Did you mean 'constraint_lock'?"),
        (["on", "../x"], "no card named"),
        (["fires", "challenge"], "Did you mean 'challenge_card'?"),
        (["fires", "--action", "blocked"], "Did you mean 'block'?"),
        (["fires", "--since", "lately"], "should look like"),
        (["status", "--workspace", "nowhere"], "no such workspace folder"),
    ],
)
def test_bad_usage_exits_2_with_one_line(cli, args, error):
    result = cli(*args)
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert error in result.err


def test_off_works_on_a_broken_card_and_on_refuses_it(cli, tmp_path):
    (tmp_path / "cards").mkdir()
    (tmp_path / "cards/mine.md").write_text("nonsense")
    assert cli("off", "mine").code == 0
    assert cli("on", "mine").code == 2


def test_off_loads_no_langgraph(tmp_path):
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import agentguard.cli as c; c.main()"
    command = [sys.executable, "-c", script, "off", "constraint_lock"]
    loaded = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout.split()
    assert "agentguard.config.switches" in loaded
    assert not {"langgraph", "langchain", "langchain_core"} & set(loaded)


def test_fires_are_filtered_and_escape_codes_stay_text(cli, chat):
    chat.session = "\x1b[2Jone"
    chat.say("Never push to main.")
    chat.call("bash", command="git push origin main")
    assert [fire["action"] for fire in cli("fires", "--json").json] == ["lock", "block"]
    assert [fire["action"] for fire in cli("fires", "constraint_lock", "--action", "block", "--json").json] == ["block"]
    for narrower in (["--session", "two"], ["--since", "2099-01-01"], ["--card", "challenge_card"], ["-n", "0"]):
        assert cli("fires", "--json", *narrower).json == []
    assert "\\x1b[2Jone" in cli("fires").out
    assert cli("status", "--json").json[1]["last_fire"] == chat.fires[-1].time


def test_follow_prints_fires_as_they_happen(chat):
    chat.say("Never push to main.")
    command = [sys.executable, "-m", "agentguard", "fires", "--follow"]
    with subprocess.Popen(command, cwd=chat.workspace, stdout=subprocess.PIPE, text=True) as follower:
        try:
            assert "] lock" in follower.stdout.readline()
            chat.call("bash", command="git push origin main")
            assert "] block bash" in follower.stdout.readline()
        finally:
            follower.kill()


def commands(command, path=()):
    yield path
    for name, below in getattr(command, "commands", {}).items():
        yield from commands(below, (*path, name))


def test_every_help_has_an_example(cli):
    paths = list(commands(typer.main.get_command(build())))
    assert len(paths) > 30
    assert [path for path in paths if "Example" not in cli(*path, "--help").out] == []
