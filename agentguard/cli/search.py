"""`index` and `search`."""

import json
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agentguard.cli import sources
from agentguard.cli.common import JsonOption, WorkspaceOption, print_json, print_table, say, warn
from agentguard.errors import InputError
from agentguard.workspace import Workspace

if TYPE_CHECKING:
    from agentguard.archives import ReadOptions
    from agentguard.archives.index.updating import Index, Roots, Update

IndexOption = Annotated[Path | None, typer.Option("--index", metavar="FILE", help="Else index.db in the workspace.")]

_FILE = "index.db"
_SHOWN = 20
_WARNINGS = 5


def index(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Archives. NAME=PATH also names the agent.")],
    agent: Annotated[str | None, typer.Option(metavar="NAME", help="The agent of each path without a name.")] = None,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep reading as the files grow.")] = False,
    file: IndexOption = None,
    format: sources.FormatOption = None,
    reader: sources.ReaderOption = None,
    column: sources.ColumnOption = None,
    dates: sources.DatesOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add archives to the search index, with credentials masked.

    Only what is new is read. `replay` takes the index as a source too.

    Example: agentguard index support=logs/support research=logs/research --follow
    """
    from agentguard.archives.index.updating import Index, Update
    from agentguard.config.machinery import Machinery

    space = Workspace(workspace)
    options = sources.read_options(format, reader, column, dates)
    roots = dict(_root(path, agent) for path in paths)
    with Index(file or space.root / _FILE, Machinery(space.machinery_paths())) as opened:
        # A folder that is to be followed may still be empty.
        ready = {path: name for path, name in roots.items() if not (follow and _holds_nothing(path))}
        with sources.progress_bar() as progress:
            update = opened.update(ready, options, progress) if ready else Update()
        _warn_of(update)
        if not as_json:
            _print_update(update, opened)
        if follow:
            _follow(opened, roots, options, space, update, quiet=as_json)
        if as_json:
            agents = opened.agents()
            counts = {key: getattr(update, key) for key in ("added", "read", "unchanged", "skipped")}
            print_json({"index": str(opened.path), "messages": sum(agents.values()), "agents": agents, **counts})


def _root(given: str, agent: str | None) -> tuple[str, str | None]:
    if "://" in given.partition("=")[0] or os.path.exists(os.path.expanduser(given)):
        return given, agent
    name, _, path = given.partition("=")
    if name and ("://" in path or os.path.exists(os.path.expanduser(path))):
        return path, name
    raise InputError(f"{path or given}: no such file or folder")


def _holds_nothing(path: str) -> bool:
    root = Path(path).expanduser()
    files = root.rglob("*") if root.is_dir() else [root]
    return "://" not in path and not any(each.is_file() and each.stat().st_size for each in files)


def _warn_of(update: "Update") -> None:
    faults = [*update.damaged, *update.ignored]
    for fault in faults[:_WARNINGS]:
        warn(f"{fault.place}: {fault.cause}" if fault.file else fault.cause)
    if len(faults) > _WARNINGS:
        warn(f"{max(update.skipped, len(update.damaged)) + len(update.ignored) - _WARNINGS:,} more could not be read")


def _print_update(update: "Update", opened: "Index") -> None:
    say(f"New messages: {update.added:,}. Files read: {update.read:,}, unchanged: {update.unchanged:,}.")
    if agents := opened.agents():
        print_table(["Agent", "Messages"], [(name, f"{count:,}") for name, count in agents.items()])
    say(f"The index is {opened.path}. Next: agentguard search WORDS", "dim")


def _follow(
    opened: "Index", roots: "Roots", options: "ReadOptions", space: Workspace, total: "Update", *, quiet: bool
) -> None:
    from agentguard.archives.index.follow import follow
    from agentguard.config.machinery import Machinery
    from agentguard.support.files import stamp

    known: dict[object, Machinery] = {}

    def machinery() -> Machinery:
        paths = space.machinery_paths()
        if (stamps := tuple(map(stamp, paths))) not in known:
            known[stamps] = Machinery(paths)
        return known[stamps]

    print("Following. Press Ctrl-C to stop.", file=sys.stderr)
    with suppress(KeyboardInterrupt):
        for update in follow(opened, roots, options, machinery):
            _warn_of(update)
            total.added += update.added
            if update.added and not quiet:
                say(f"New messages: {update.added:,}.")


def search(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[WORDS]...", help='All must be there; "quote" a phrase. Put -- before a leading dash.'),
    ] = None,
    agent: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this agent's archives.")] = None,
    author: Annotated[
        list[str] | None, typer.Option(metavar="WHO", help="operator, assistant, tool or machine.")
    ] = None,
    session: Annotated[list[str] | None, typer.Option(metavar="ID", help="Only this session.")] = None,
    since: sources.SinceOption = None,
    until: sources.UntilOption = None,
    limit: Annotated[
        int | None, typer.Option("--limit", "-n", metavar="N", min=1, help=f"Else {_SHOWN}, or all with --export.")
    ] = None,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the matches as a native archive; - is standard output.")
    ] = None,
    file: IndexOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find messages in the index, newest first.

    Example: agentguard search schema migration --author operator --since 30d
    """
    from agentguard.archives.index import search as finder
    from agentguard.config.machinery import Machinery

    space = Workspace(workspace)
    path = file or space.root / _FILE
    query = finder.Query(" ".join(words or ()), agent or (), author or (), session or (), *sources.period(since, until))
    if finder.decided_by(path) - {Machinery(space.machinery_paths()).hash}:
        warn("the machinery rules have changed, so some authors may be out of date. Run `agentguard index` again.")
    if query.wordless:
        warn("the index holds words and numbers, and this query has neither")
    if (since or until) and finder.has_untimed(path):
        warn("messages without a time are left out by --since and --until")

    if export:
        if as_json and str(export) == "-":
            raise InputError("--json and --export - both want standard output. Drop one.")
        sources.check_output(export, space, [path])
        count = _export(finder.search(path, query, limit, archive_order=True), export)
        if as_json:
            print_json({"file": str(export), "messages": count})
        else:
            print(f"Messages exported: {count:,}.", file=sys.stderr)
        return
    limit = limit or _SHOWN
    found = list(finder.search(path, query, limit + 1))
    if as_json:
        print_json(found[:limit])
    else:
        for message in found[:limit]:
            _print_match(message, finder.excerpt(message, query.text))
        if not found:
            say("No message matches.")
    if len(found) > limit:
        print(f"These are the newest {limit:,}. For more, use --limit or --export.", file=sys.stderr)


def _print_match(message: dict[str, Any], pieces: list[str]) -> None:
    when = (message["time"] or "no time")[:16].replace("T", " ")
    say(" ".join(f"{when} · {message['agent']} · {message['author']} · {message['session']}".split()), "dim")
    say("  ", end="")
    for position, piece in enumerate(pieces):
        say(piece, "yellow" if position % 2 else "", end="")
    say()


def _export(messages: Iterable[dict[str, Any]], path: Path) -> int:
    """A file appears whole or not at all. Escapes keep the lines safe on a terminal."""
    count = 0
    lines = (json.dumps(message) + "\n" for message in messages)
    if str(path) == "-":
        return sum(1 for _ in map(sys.stdout.write, lines))
    partial = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with partial.open("w", encoding="utf-8", newline="\n") as output:
            count = sum(1 for _ in map(output.write, lines))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    return count
