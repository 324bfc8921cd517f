"""Writes commands.md and python.md from the code. Run it with `make reference`."""

import ast
import inspect
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import typer

from agentguard.cli import build
from agentguard.cli.help import HelpRow, command_rows, description, example, parameter_rows, usage

ROOT = Path(__file__).resolve().parent.parent
NOTICE = "<!-- Generated from the code by `make reference`. Edit the help or the docstring, not this page. -->"

# The public modules, each with the names to describe. An empty tuple stands for the whole of its `__all__`.
MODULES = {
    "agentguard": (),
    "agentguard.graph": (),
    "agentguard.testing": (),
    "agentguard.graph.scripted": ("ScriptedModel", "calls"),
    "agentguard.fires": ("Fire",),
    "agentguard.replay": (),
    "agentguard.archives": ("Reader", "Record", "Call", "epoch", "read", "ReadOptions", "Damage"),
    "agentguard.triggers": ("Trigger",),
    "agentguard.privacy": ("Screen", "Finding", "mask"),
    "agentguard.names": (),
    "agentguard.payloads": (),
    "agentguard.runs": (),
    "agentguard.reopening": (),
}
NO_FORMATTING = "<!-- fmt:off -->"  # Otherwise ruff rewrites the code blocks, and the page is then out of date.
SHARED_BY = 3  # An option that this many commands have is described once.
LINE = 110


def pages() -> dict[Path, str]:
    """Each generated page's path and text."""
    parts = {"commands.md": commands_page(), "python.md": python_page()}
    return {ROOT / "docs" / name: "\n\n".join(filter(None, blocks)) + "\n" for name, blocks in parts.items()}


# Markdown


def escape(text: str) -> str:
    """Text that shows as it was typed, but for what is in backticks, which is code."""
    pieces = re.split(r"(`[^`]+`)", text)
    pieces[::2] = [re.sub(r"([\\*<\[]|(?<![^\W_])_|&(?=\w+;))", r"\\\1", piece) for piece in pieces[::2]]
    return "".join(pieces)


def table(headings: tuple[str, str], rows: list[tuple[str, str]]) -> str:
    lines = [headings, ("---", "---"), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def link(text: str, heading: str) -> str:
    anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
    return f"[`{text}`](#{anchor})"


# Commands


def commands_page() -> Iterator[str]:
    root = typer.main.get_command(build())
    shared = shared_options(root)
    yield from ("# Commands", NOTICE, *map(escape, description(root)[1:]))
    listed = {heading: [link(row.typed, row.typed) for row in rows] for heading, rows in command_rows(root).items()}
    yield table(("For", "Commands"), [(heading, ", ".join(links)) for heading, links in listed.items()])
    yield "These may come before the command:"
    yield option_table("Option", parameter_rows(root)["Options"])
    for heading, rows in command_rows(root).items():
        yield f"## {heading}"
        for row in rows:
            for name, command in commands_under(row.typed, root.commands[row.typed]):
                yield from command_section(name, command, shared)
    yield "## Shared options"
    yield option_table("Option", shared)


def commands_under(name: str, command: Any) -> Iterator[tuple[str, Any]]:
    """The command and all below it, in the order of `--help`."""
    yield name, command
    for rows in command_rows(command).values():
        for row in rows:
            yield from commands_under(f"{name} {row.typed}", command.commands[row.typed])


def flag(row: HelpRow) -> str:
    return row.typed.split()[0].rstrip(",")


def shared_options(root: Any) -> list[HelpRow]:
    """The options that many commands have. Of several with one flag, only the commonest is shared."""
    uses = Counter(
        row for _, command in commands_under("", root) for rows in parameter_rows(command).values() for row in rows
    )
    shared: dict[str, HelpRow] = {}
    for row, count in uses.most_common():
        if count >= SHARED_BY and row.typed.startswith("-"):
            shared.setdefault(flag(row), row)
    return sorted(shared.values())


def option_table(heading: str, rows: list[HelpRow]) -> str:
    return table((heading, "Meaning"), [(f"`{row.typed}`", escape(row.meaning)) for row in rows])


def command_section(name: str, command: Any, shared: list[HelpRow]) -> Iterator[str]:
    yield f"{'####' if ' ' in name else '###'} {name}"
    yield from map(escape, description(command))
    if below := command_rows(command):
        for heading, rows in below.items():
            yield f"{heading}: " + ", ".join(link(row.typed, f"{name} {row.typed}") for row in rows)
        return
    yield f"```text\nagentguard {name} {' '.join(usage(command))}\n```"
    rows = [row for rows in parameter_rows(command).values() for row in rows]
    if own := [row for row in rows if row not in shared]:
        yield option_table("Takes", own)
    if flags := [f"`{flag(row)}`" for row in rows if row in shared]:
        yield f"[Shared options](#shared-options): {' '.join(flags)}"
    yield f"Example: `{example(command)}`"


# Python. The source is read and not imported, so that types appear as they were written, under any Python.


class Definition(NamedTuple):
    node: ast.stmt
    doc: str


@cache
def parse(module: str) -> ast.Module:
    path = ROOT.joinpath(*module.split("."))
    file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    return ast.parse(file.read_text("utf-8"))


def definitions(body: list[ast.stmt]) -> dict[str, Definition]:
    """What a module or a class defines, by name. A variable's docstring is the string that follows it."""
    found = {}
    for node, after in pairwise([*body, None]):
        match node:
            case ast.ClassDef(name=name) | ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
                found[name] = Definition(node, ast.get_docstring(node) or "")
            case ast.AnnAssign(target=ast.Name(id=name)) | ast.Assign(targets=[ast.Name(id=name)]):
                is_described = isinstance(after, ast.Expr) and isinstance(after.value, ast.Constant)
                found[name] = Definition(node, inspect.cleandoc(after.value.value) if is_described else "")
    return found


def imports(tree: ast.AST) -> Iterator[tuple[str, ast.alias]]:
    """Everything that the code imports from agentguard, after its module."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "agentguard":
            yield from ((node.module, alias) for alias in node.names)


def find(module: str, name: str) -> Definition:
    """The definition of a name, wherever the module imports it from."""
    tree = parse(module)
    if defined := definitions(tree.body).get(name):
        return defined
    sources = {alias.asname or alias.name: (source, alias.name) for source, alias in imports(tree)}
    return find(*sources[name])


def exported(module: str) -> list[str]:
    defined = definitions(parse(module).body).get("__all__")
    return ast.literal_eval(defined.node.value) if defined else []


def described(module: str) -> list[str]:
    """The module's names that get a section, with the one that every program starts from first."""
    return sorted(MODULES[module] or exported(module), key=lambda name: name != "Guards")


def python_page() -> Iterator[str]:
    yield from ("# Python reference", NOTICE, NO_FORMATTING, "These names keep working from release to release.")
    listed = {module: [link(name, f"{module}.{name}") for name in described(module)] for module in MODULES}
    yield table(("Module", "Names"), [(f"`{module}`", ", ".join(links)) for module, links in listed.items()])
    for module in MODULES:
        yield f"## {module}"
        yield from docstring(ast.get_docstring(parse(module)))
        for name in described(module):
            yield f"### {module}.{name}"
            yield from name_section(name, find(module, name))
    yield "## Other public names"
    yield "These are exported too, or imported by the examples in `graphs/`. Their docstrings describe them."
    yield table(("Module", "Names"), list(other_names()))


def other_names() -> Iterator[tuple[str, str]]:
    names = defaultdict(set, {module: set(exported(module)) for module in MODULES})
    for path in (ROOT / "graphs").glob("*.py"):
        for module, alias in imports(ast.parse(path.read_text("utf-8"))):
            names[module].add(alias.name)
    for module in MODULES:
        names[module] -= set(described(module))
    for module in sorted(filter(names.get, names)):
        yield f"`{module}`", ", ".join(f"`{name}`" for name in sorted(names[module]))


def name_section(name: str, defined: Definition) -> Iterator[str]:
    # A declaration cannot be run, so it is marked `py`. The tests run the blocks that are marked `python`.
    yield f"```py\n{declaration(name, defined.node)}\n```"
    yield from docstring(defined.doc)
    if not isinstance(defined.node, ast.ClassDef):
        return
    for member, (node, doc) in definitions(defined.node.body).items():
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and not member.startswith("_"):
            yield f"**`{method_line(name, node)}`**"
            yield from docstring(doc)


def declaration(name: str, node: ast.stmt) -> str:
    match node:
        case ast.ClassDef():
            return class_declaration(name, node)
        case ast.FunctionDef():
            return wrapped(f"def {name}", parameters(node), returns(node))
        case ast.AnnAssign(annotation=ast.Name(id="TypeAlias")):
            return f"{name} = {ast.unparse(node.value)}"
        case ast.AnnAssign():
            return f"{name}: {ast.unparse(node.annotation)}"
    raise ValueError(f"{name} needs a type annotation")


def class_declaration(name: str, node: ast.ClassDef) -> str:
    """How the class is called if it has a constructor, or else its bases and its fields."""
    members = definitions(node.body)
    if "__init__" in members:
        return wrapped(f"class {name}", parameters(members["__init__"].node))
    bases = ", ".join(ast.unparse(each) for each in [*node.bases, *node.keywords])
    fields = [each.node for member, each in members.items() if not member.startswith("_")]
    lines = [f"    {ast.unparse(field)}" for field in fields if isinstance(field, ast.AnnAssign)]
    head = f"class {name}({bases})".removesuffix("()")
    return "\n".join([f"{head}:", *lines]) if lines else head


def method_line(owner: str, node: ast.FunctionDef | ast.AsyncFunctionDef) -> str:
    if any(ast.unparse(decorator).endswith("property") for decorator in node.decorator_list):
        return f"{owner}.{node.name}: {ast.unparse(node.returns)}"
    line = f"{owner}.{node.name}({', '.join(parameters(node))}){returns(node)}"
    return f"async {line}" if isinstance(node, ast.AsyncFunctionDef) else line


def parameters(node: ast.FunctionDef | ast.AsyncFunctionDef) -> list[str]:
    """Each parameter as it is declared, without `self` or `cls`."""
    pieces = [""]
    for piece in ast.unparse(node.args).split(", "):
        is_inside_brackets = len(re.findall(r"[(\[{]", pieces[-1])) > len(re.findall(r"[)\]}]", pieces[-1]))
        if is_inside_brackets:
            pieces[-1] += f", {piece}"
        else:
            pieces.append(piece)
    return [re.sub(r"^(\w+: [^=]+)=", r"\1 = ", piece) for piece in pieces if piece not in ("", "self", "cls")]


def returns(node: ast.FunctionDef | ast.AsyncFunctionDef) -> str:
    return f" -> {ast.unparse(node.returns)}"


def wrapped(head: str, parameters: list[str], tail: str = "") -> str:
    line = f"{head}({', '.join(parameters)}){tail}"
    if len(line) <= LINE:
        return line
    return "\n".join([f"{head}(", *(f"    {parameter}," for parameter in parameters), f"){tail}"])


def docstring(text: str) -> Iterator[str]:
    """A docstring in Google's style, as blocks of Markdown."""
    for paragraph in re.split(r"\n\n(?=\S)", text):
        title, _, rest = paragraph.partition("\n")
        body = textwrap.dedent(rest)
        entries = [" ".join(entry.split()).partition(": ") for entry in re.split(r"\n(?=\S)", body)]
        if title in ("Example:", "Examples:"):
            yield f"```{'pycon' if body.startswith('>>>') else 'py'}\n{body}\n```"
        elif title == "Raises:":
            yield " ".join(f"Raises `{error}`: {escape(when)}" for error, _, when in entries)
        elif title in ("Returns:", "Yields:"):
            yield escape(" ".join(paragraph.split()))
        elif re.fullmatch(r"[A-Z][\w ]*:", title) and all(meaning for _, _, meaning in entries):
            yield "" if title == "Args:" else title
            yield "\n".join(f"- `{name}`: {escape(meaning)}" for name, _, meaning in entries)
        else:
            yield escape(" ".join(paragraph.split()))


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, "utf-8", newline="\n")
