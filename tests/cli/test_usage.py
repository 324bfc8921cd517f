import re
import shlex

import pytest
import typer

from agentguard.cli import build
from agentguard.cli.help import example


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
    yield path, command
    for name, below in getattr(command, "commands", {}).items():
        yield from commands(below, (*path, name))


@pytest.fixture(scope="module")
def every_command():
    found = dict(commands(typer.main.get_command(build())))
    assert len(found) > 30
    return found


def test_every_help_fits_80_columns_shows_no_python_type_and_ends_with_an_example(cli, every_command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    for path in every_command:
        *lines, last = cli(*path, "--help").out.splitlines()
        assert last.startswith(f"Example: {' '.join(['agentguard', *path])}")
        assert [line for line in lines if len(line) > 80 or re.search(r"<(bool|str|int|list)", line)] == []


def test_every_argument_and_option_has_help(every_command):
    parameters = [(path, each) for path, command in every_command.items() for each in command.params]
    assert [(path, each.name) for path, each in parameters if not each.help] == []


def test_every_example_is_a_command_line_that_parses(every_command):
    for shown in every_command.values():
        _, *words = shlex.split(example(shown))
        command = every_command[()]
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context("agentguard", words)


def test_the_help_starts_with_what_matters_and_marks_the_rest_as_optional(cli):
    needed, _, optional = cli("--help").out.partition("\nOptional")
    listed = re.compile(r"^  ([a-z]+)  ", re.MULTILINE)
    assert listed.findall(needed)[:5] == ["demo", "init", "replay", "on", "status"]
    assert {"ledger", "reopening", "ground", "scan"} <= set(listed.findall(optional))
