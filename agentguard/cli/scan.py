"""`agentguard scan`: run the privacy check on files."""

import sys
from bisect import bisect_right
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agentguard.cli.common import JsonOption, WorkspaceOption, print_json, say, warn
from agentguard.errors import InputError

if TYPE_CHECKING:
    from agentguard.privacy import Finding, Screen

_YAML = (".yaml", ".yml")
_JSON_LINES = (".jsonl", ".ndjson")


def scan(
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help="Text files, folders, or - for a pipe.")],
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Look for secrets and private details in files, as the ledger_eligibility card does.

    It also finds home paths, pasted conversations and the card's private terms. It exits with 1 if any file is not fit
    to publish.

    Example: agentguard scan ledger.json notes.md
    """
    from agentguard.ledger.screening import workspace_screen
    from agentguard.workspace import Workspace

    screen = workspace_screen(Workspace(workspace))
    results = [(path, _findings(screen, path)) for given in files for path in _files(given)]
    if as_json:
        print_json([_as_json(path, findings) for path, findings in results])
    else:
        for path, findings in results:
            _print_result(path, findings)
    raise typer.Exit(1 if any(findings for _, findings in results) else 0)


def _as_json(path: Path, findings: "list[Finding]") -> dict[str, Any]:
    return {"file": str(path), "eligible": not findings, "findings": [finding._asdict() for finding in findings]}


def _print_result(path: Path, findings: "list[Finding]") -> None:
    if not findings:
        say(f"{path}: eligible", "green")
        return
    say(f"{path}: not eligible", "red")
    for finding in findings:
        say(f"  {finding}")


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.rglob("*") if file.is_file() and ".git" not in file.relative_to(path).parts)
    if not files:
        raise InputError(f"{path}: the folder has no files")
    return files


def _findings(screen: "Screen", path: Path) -> "list[Finding]":
    """What is private in a file: by field where the file has a structure, and otherwise by line."""
    from agentguard.privacy import Finding
    from agentguard.support.files import decode, read_text

    text = decode(sys.stdin.buffer.read(), "standard input") if str(path) == "-" else read_text(path)
    if "\0" in text:
        raise InputError(f"{path}: this is not a text file")
    data = _structure(text, path)
    try:
        findings = [] if data is None else screen.findings(data)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    # Parsing drops comments and repeated keys, which are published all the same.
    reported = {finding.kind for finding in findings}
    line_ends = list(accumulate(len(line) + 1 for line in text.split("\n")))
    for span in sorted(screen.spans(text)):
        if span.kind not in reported:
            findings.append(Finding(f"line {bisect_right(line_ends, span.start) + 1}", span.kind, span.detail))
    return list(dict.fromkeys(findings))


def _structure(text: str, path: Path) -> Any:
    """The file's value, if it is JSON, JSON Lines or YAML. Otherwise None."""
    from agentguard.support.parsing import parse_json, parse_yaml

    suffix = path.suffix.lower()
    try:
        if suffix in _YAML:
            return parse_yaml(text, path)
        if suffix in _JSON_LINES:
            return [parse_json(line, path) for line in text.split("\n") if line.strip()]
        if suffix == ".json" or text.lstrip().startswith(("{", "[")):
            return parse_json(text, path)
    except InputError as error:
        if suffix in (".json", *_JSON_LINES, *_YAML):
            if "case_id" in text:
                raise  # Its cases cannot be checked, so it must not be called eligible.
            warn(f"{error}. It was scanned as plain text.")
    return None
