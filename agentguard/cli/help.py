"""The layout of `--help`. docs/commands.md is made from the same pieces.

Typer's own layouts either drop the headings or show Python's types, such as `<bool>` beside every flag.
"""

import inspect
from collections import defaultdict
from typing import Any, NamedTuple

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

_EXAMPLE = "Example: "


class HelpRow(NamedTuple):
    """An argument, an option or a command: what to type, and what it does."""

    typed: str
    meaning: str


class PlainHelp:
    """A command whose help is plain text under headings, with the example last."""

    def collect_usage_pieces(self, ctx: object) -> list[str]:
        """What follows the command's name in its usage line."""
        return usage(self)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        """Writes the whole of the help."""
        formatter.write_usage(ctx.command_path, " ".join(usage(self)))
        formatter.write_paragraph()
        formatter.write_text("\n\n".join(description(self)))
        for heading, rows in (command_rows(self) | parameter_rows(self)).items():
            with formatter.section(typer.style(heading, bold=True)):
                formatter.write_dl(rows, col_max=22)
        formatter.write(f"\n{_EXAMPLE}{example(self)}\n")  # Not wrapped, so that it can be copied.


class PlainCommand(PlainHelp, TyperCommand):
    """A command with our layout of help."""


class PlainGroup(PlainHelp, TyperGroup):
    """A group of commands with our layout of help."""


def use_plain_help(app: typer.Typer) -> None:
    """Gives our layout to the application and to every command under it."""
    app.info.cls = PlainGroup
    for command in app.registered_commands:
        command.cls = PlainCommand
    for group in app.registered_groups:
        if group.typer_instance:
            use_plain_help(group.typer_instance)


def usage(command: Any) -> list[str]:
    """The arguments and options that follow the command's name."""
    if isinstance(command, TyperGroup):
        return ["COMMAND", "..."]
    needed = [each for each in command.params if isinstance(each, TyperArgument) or each.required]
    return [*map(_typed, needed), "[OPTIONS]"]


def description(command: Any) -> list[str]:
    """The paragraphs that say what the command does. The first is its summary."""
    return [paragraph for paragraph in _paragraphs(command) if not paragraph.startswith(_EXAMPLE)]


def example(command: Any) -> str:
    """The command line after `Example:` in the command's docstring or epilog."""
    examples = (each.removeprefix(_EXAMPLE) for each in _paragraphs(command) if each.startswith(_EXAMPLE))
    return next(examples, "")


def command_rows(command: Any) -> dict[str, list[HelpRow]]:
    """A group's commands by heading, with the headings that start with `Optional` last."""
    rows = defaultdict(list)
    for name, below in getattr(command, "commands", {}).items():
        rows[_heading(below, "Commands")].append(HelpRow(name, description(below)[0]))
    return {heading: rows[heading] for heading in sorted(rows, key=lambda heading: heading.startswith("Optional"))}


def parameter_rows(command: Any) -> dict[str, list[HelpRow]]:
    """A command's arguments and options, by heading."""
    rows = defaultdict(list)
    for parameter in command.params:
        heading = "Arguments" if isinstance(parameter, TyperArgument) else _heading(parameter, "Options")
        rows[heading].append(HelpRow(_typed(parameter), _meaning(parameter)))
    return dict(rows)


def _paragraphs(command: Any) -> list[str]:
    text = f"{inspect.cleandoc(command.help or '')}\n\n{command.epilog or ''}"
    return [" ".join(paragraph.split()) for paragraph in text.strip().split("\n\n")]


def _heading(listed: Any, otherwise: str) -> str:
    heading = listed.rich_help_panel
    return heading if isinstance(heading, str) else otherwise


def _typed(parameter: TyperArgument | TyperOption) -> str:
    value = parameter.metavar or parameter.name.upper()
    if isinstance(parameter, TyperOption):
        flags = ", ".join([*parameter.opts, *parameter.secondary_opts])
        return flags if parameter.is_flag else f"{flags} {value}"
    if parameter.nargs != 1:
        value += "..."
    return value if parameter.required else f"[{value}]"


def _meaning(parameter: TyperArgument | TyperOption) -> str:
    sentences = [parameter.help or ""]
    if parameter.multiple:
        sentences.append("Repeatable.")
    has_default = parameter.default not in (None, "") and not isinstance(parameter.default, bool)
    if has_default and parameter.show_default:
        sentences.append(f"Default: {parameter.default}.")
    return " ".join(sentences)
