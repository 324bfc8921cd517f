"""The commands `index` and `search`."""

import json
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO

import typer

from agentguard.cli import sources
from agentguard.cli.common import JsonOption, WorkspaceOption, print_json, print_table, say, warn
from agentguard.errors import InputError
from agentguard.workspace import Workspace

if TYPE_CHECKING:
    from agentguard.archives import ReadOptions
    from agentguard.archives.index.agents import Roots
    from agentguard.archives.index.search import Query
    from agentguard.archives.index.updating import Index, IndexUpdate

IndexOption = Annotated[
    Path | None, typer.Option("--index", metavar="FILE", help="The search index. Default: index.db in the workspace.")
]

INDEX_FILE = "index.db"
_DEFAULT_LIMIT = 20
_MOST_WARNINGS = 5


def index(
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="PATH", help="Archives of past sessions. Write NAME=PATH to say which agent's they are."
        ),
    ],
    agent: Annotated[
        str | None, typer.Option(metavar="NAME", help="The agent's name, for paths given without one.")
    ] = None,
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

    Only what is new is read. `replay` can read the index in place of the archives.

    Example: agentguard index support=logs/support research=logs/research --follow
    """
    from agentguard.archives.index.updating import Index, IndexUpdate
    from agentguard.config.machinery import Machinery

    space = Workspace(workspace)
    options = sources.read_options(format, reader, column, dates)
    roots = dict(_path_and_agent(path, agent) for path in paths)
    with Index(file or space.root / INDEX_FILE, Machinery(space.machinery_paths())) as writer:
        # A folder that is to be followed may still be empty.
        ready = {path: name for path, name in roots.items() if not (follow and _holds_nothing(path))}
        with sources.progress_bar() as progress:
            update = writer.update(ready, options, progress) if ready else IndexUpdate()
        _warn_of_damage(update)
        if not as_json:
            _print_update(update, writer)
        if follow:
            update.added += _follow(writer, roots, options, space, quiet=as_json)
        if as_json:
            print_json(_update_as_json(update, writer))


def _path_and_agent(given: str, agent: str | None) -> tuple[str, str | None]:
    """Reads PATH or NAME=PATH. A path or URL that itself has an equals sign in it is taken whole."""
    name, _, path = given.partition("=")
    if "://" in name or os.path.exists(os.path.expanduser(given)):
        return given, agent
    if name and ("://" in path or os.path.exists(os.path.expanduser(path))):
        return path, name
    raise InputError(f"{path or given}: no such file or folder")


def _holds_nothing(path: str) -> bool:
    if "://" in path:
        return False
    root = Path(path).expanduser()
    files = root.rglob("*") if root.is_dir() else [root]
    return not any(file.is_file() and file.stat().st_size for file in files)


def _warn_of_damage(update: "IndexUpdate") -> None:
    faults = [*update.damaged, *update.ignored]
    for fault in faults[:_MOST_WARNINGS]:
        warn(f"{fault.place}: {fault.cause}" if fault.file else fault.cause)
    if len(faults) > _MOST_WARNINGS:
        total = max(update.skipped, len(update.damaged)) + len(update.ignored)
        warn(f"{total - _MOST_WARNINGS:,} more could not be read")


def _print_update(update: "IndexUpdate", writer: "Index") -> None:
    say(f"New messages: {update.added:,}. Files read: {update.read:,}, unchanged: {update.unchanged:,}.")
    if agents := writer.agents():
        print_table(["Agent", "Messages"], [(name, f"{count:,}") for name, count in agents.items()])
    say(f"The index is {writer.path}. Next: agentguard search WORDS", "dim")


def _update_as_json(update: "IndexUpdate", writer: "Index") -> dict[str, Any]:
    agents = writer.agents()
    return {
        "index": str(writer.path),
        "messages": sum(agents.values()),
        "agents": agents,
        "added": update.added,
        "read": update.read,
        "unchanged": update.unchanged,
        "skipped": update.skipped,
    }


def _follow(writer: "Index", roots: "Roots", options: "ReadOptions", space: Workspace, *, quiet: bool) -> int:
    """Follows the archives until Ctrl-C, and returns how many messages that added."""
    from agentguard.archives.index.follow import follow
    from agentguard.config.machinery import Machinery
    from agentguard.support.files import stamp

    loaded: dict[object, Machinery] = {}

    def current_machinery() -> Machinery:
        paths = space.machinery_paths()
        stamps = tuple(map(stamp, paths))
        if stamps not in loaded:
            loaded[stamps] = Machinery(paths)
        return loaded[stamps]

    added = 0
    print("Following. Press Ctrl-C to stop.", file=sys.stderr)
    with suppress(KeyboardInterrupt):
        for update in follow(writer, roots, options, current_machinery):
            _warn_of_damage(update)
            added += update.added
            if update.added and not quiet:
                say(f"New messages: {update.added:,}.")
    return added


def search(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="WORDS",
            help="""Words that must all occur. Write a phrase as '"two words"'. Put -- before a leading dash.""",
        ),
    ] = None,
    agent: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this agent's archives.")] = None,
    author: Annotated[
        list[str] | None, typer.Option(metavar="WHO", help="Only this author: operator, assistant, tool or machine.")
    ] = None,
    session: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Only this session: its id, or the start of it.")
    ] = None,
    since: sources.SinceOption = None,
    until: sources.UntilOption = None,
    limit: Annotated[
        int | None,
        typer.Option(
            "--limit",
            "-n",
            metavar="N",
            min=1,
            help=f"Only the newest N. Default: {_DEFAULT_LIMIT}, or all with --export.",
        ),
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Write the matches as JSON Lines that replay can read. Use - for standard output."
        ),
    ] = None,
    file: IndexOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find messages in the search index, newest first.

    Make the index first, with `agentguard index`.

    Example: agentguard search schema migration --author operator --since 30d
    """
    from agentguard.archives.index.search import Query
    from agentguard.archives.index.session_ids import complete_session

    space = Workspace(workspace)
    path = file or space.root / INDEX_FILE
    sessions = [complete_session(path, given) for given in session or ()]
    query = Query(" ".join(words or ()), agent or (), author or (), sessions, *sources.period(since, until))
    _warn_of_gaps(path, query, space)
    if not export:
        _show_matches(space, path, query, limit or _DEFAULT_LIMIT, as_json=as_json)
        return
    if as_json and str(export) == "-":
        raise InputError("--json and --export - both want standard output. Drop one.")
    sources.check_output(export, space, [path])
    count = _export_matches(path, query, limit, export)
    if as_json:
        print_json({"file": str(export), "messages": count})
    else:
        print(f"Messages exported: {count:,}.", file=sys.stderr)


def _warn_of_gaps(path: Path, query: "Query", space: Workspace) -> None:
    """Says why the results may lack something that was asked for."""
    from agentguard.archives.index.search import has_stale_authors, has_untimed
    from agentguard.config.machinery import Machinery

    if has_stale_authors(path, Machinery(space.machinery_paths()).hash):
        warn("triggers/machinery.yaml has changed, so some authors may be out of date. Run `agentguard index` again.")
    if query.wordless:
        warn("the index holds words and numbers, and this query has neither")
    if (query.since is not None or query.until is not None) and has_untimed(path):
        warn("messages without a time are left out by --since and --until")


def _show_matches(space: Workspace, path: Path, query: "Query", limit: int, *, as_json: bool) -> None:
    from agentguard.archives.index.search import excerpt, search
    from agentguard.cli.shown import note_set_aside_shown

    found = list(search(path, query, limit + 1))  # The extra one shows whether there are more.
    note_set_aside_shown(space, (key for message in found[:limit] for key in _keys(message)))
    if as_json:
        print_json(found[:limit])
    elif not found:
        say("No message matches.")
    else:
        for message in found[:limit]:
            _print_match(message, excerpt(message, query.text))
        print("To read around one: agentguard show SESSION#MESSAGE", file=sys.stderr)
    if len(found) > limit:
        print(f"These are the newest {limit:,}. For more, use --limit or --export.", file=sys.stderr)


def _keys(message: dict[str, Any]) -> list[str]:
    """The key of a match, followed by those of its calls."""
    from agentguard.replay.labels.store import make_key

    calls = [call.get("id") for call in message.get("tool_calls") or ()]
    return [make_key(message["session"], message["id"], call) for call in (None, *calls)]


def _print_match(message: dict[str, Any], pieces: list[str]) -> None:
    key = _keys(message)[0]
    when = (message["time"] or "no time")[:16].replace("T", " ")
    say(" ".join(f"{when} · {message['agent']} · {message['author']} · {key}".split()), "dim")
    say("  ", end="")
    for position, piece in enumerate(pieces):
        say(piece, "yellow" if position % 2 else "", end="")
    say()


def _export_matches(path: Path, query: "Query", limit: int | None, target: Path) -> int:
    """Writes the matches to standard output, or to a file that appears whole or not at all. Returns how many."""
    from agentguard.archives.index.search import search

    messages = search(path, query, limit, archive_order=True)
    if str(target) == "-":
        return _write_lines(messages, sys.stdout)
    partial = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        with partial.open("w", encoding="utf-8", newline="\n") as output:
            count = _write_lines(messages, output)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
    return count


def _write_lines(messages: Iterable[dict[str, Any]], output: TextIO) -> int:
    count = 0
    for message in messages:
        output.write(json.dumps(message) + "\n")  # JSON's escapes keep the line safe on a terminal.
        count += 1
    return count
