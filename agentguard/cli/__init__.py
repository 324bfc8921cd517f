"""The `agentguard` command. A command's module is imported only when it runs."""

import atexit
import gc
import os
import sys
from importlib import import_module

import typer

from agentguard.cli.common import printable
from agentguard.cli.help import use_plain_help
from agentguard.errors import InputError

# Each command's module, under its heading in --help. The module holds a function or a Typer of the same name.
GROUPS = {
    "Start here": {"demo": "demo", "init": "init", "replay": "replay", "on": "switch", "status": "status"},
    "While your agent runs": {
        "off": "switch",
        "shadow": "switch",
        "fires": "fires",
        "locks": "locks",
        "release": "locks",
        "forget": "forget",
    },
    "Improve a card on your own history": {
        "show": "show",
        "label": "label",
        "learn": "learn",
        "install": "install",
        "rollback": "change",
        "watch": "watch",
    },
    "Optional: try a guard by hand or on a model": {
        "ground": "ground",
        "scan": "scan",
        "chat": "chat",
        "bench": "bench",
    },
    "Optional: search your history": {"index": "search", "search": "search"},
    "Optional: record changes, repairs and ruled-out routes": {
        "change": "change",
        "ledger": "ledger",
        "reopening": "reopening",
    },
}


def build(wanted: str | None = None) -> typer.Typer:
    """The application. If `wanted` names a command, it has only that one, so that no other module is imported."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(epilog="Example: agentguard replay sessions/ --card constraint_lock")(_root)
    is_command = any(wanted in commands for commands in GROUPS.values())
    for heading, commands in GROUPS.items():
        for name, module in commands.items():
            if name == wanted or not is_command:
                _add_command(app, name, module, heading)
    use_plain_help(app)
    return app


def main(args: list[str] | None = None) -> None:
    """Runs one command and exits: with 0 for success, 1 if a check said no, and 2 for bad usage or input.

    Args:
        args: The words after `agentguard`. By default, those of this process.
    """
    if args is None:
        args = sys.argv[1:]
        # Collecting garbage during imports and at exit is a sixth of a short command's time.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    try:
        app = build(_command_name(args))
        app(args, prog_name="agentguard")
    except (InputError, OSError) as error:
        _print_error(error)
        sys.exit(2)


def _add_command(app: typer.Typer, name: str, module: str, heading: str) -> None:
    command = getattr(import_module(f"agentguard.cli.{module}"), name)
    if isinstance(command, typer.Typer):
        app.add_typer(command, name=name, rich_help_panel=heading)
    else:
        app.command(name, rich_help_panel=heading)(command)


def _command_name(args: list[str]) -> str | None:
    if args and args[0] in ("--workspace", "-w"):
        args = args[2:]
    return args[0] if args else None


def _print_error(error: Exception) -> None:
    cause = str(error)
    if isinstance(error, OSError) and error.filename:
        cause = f"{error.filename}: {error.strerror}"
    print(printable(f"error: {cause}"), file=sys.stderr)


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"agentguard {version('agentguard')}")
        raise typer.Exit


def _root(
    workspace: str = typer.Option("", "--workspace", "-w", metavar="DIR", help="The workspace, for any command."),
    version: bool = typer.Option(False, "--version", callback=_version, is_eager=True, help="Print the version."),
) -> None:
    """Guardrails for LangGraph agents that you can backtest.

    A guard checks what an agent is told and what it does. A card is the file that sets one guard up, and a fire is
    one time that a guard acted. Replay a card over past sessions to see what it would have done, then switch it on.

    Every command has its own --help. The exit status is 0 for success, 1 if a check said no, and 2 for bad usage or
    input.
    """
    if workspace:
        os.environ["AGENTGUARD_WORKSPACE"] = workspace
