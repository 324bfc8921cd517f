import pytest
import typer

from agentguard.cli import build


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


def commands(command, path=()):
    yield path
    for name, below in getattr(command, "commands", {}).items():
        yield from commands(below, (*path, name))


def test_every_help_has_an_example(cli):
    paths = list(commands(typer.main.get_command(build())))
    assert len(paths) > 30
    assert [path for path in paths if "Example" not in cli(*path, "--help").out] == []
