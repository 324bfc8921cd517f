"""`init`: a workspace with copies of the shipped files to edit."""

from pathlib import Path
from typing import Annotated

import typer

from agentguard.cli.common import JsonOption, WorkspaceOption, print_json, say
from agentguard.support.files import write_atomic
from agentguard.support.private_files import prepare_folder
from agentguard.workspace import MACHINERY, SHIPPED, Workspace, workspace_root

_OWN_MACHINERY = """\
# Logs hold "user" messages that no person typed, such as scheduled prompts and notices. These patterns tell such
# machine text from the operator's own words. They add to the shipped ones.
format: 1

# Headers to remove, such as   envelope: '^\\[from: [^\\]]*\\]'
strip: {}

# How machine text starts, such as   nightly_digest: 'Nightly digest for'
markers: {}
"""


def init(
    folder: Annotated[Path | None, typer.Argument(help="Where to make it. Default: the workspace.")] = None,
    sample: Annotated[bool, typer.Option("--sample", help="Add made-up sessions to try replay on.")] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a workspace: a folder with cards and triggers for you to edit.

    Files that are there already are kept.

    Example: agentguard init guards --sample
    """
    root = workspace_root(folder or workspace)
    root.mkdir(parents=True, exist_ok=True)
    prepare_folder(Workspace(root).state)
    files = _starting_files(sample)
    created = [name for name in files if not (root / name).exists()]
    for name in created:
        write_atomic(root / name, files[name], durable=False)
    if as_json:
        print_json({"workspace": str(root), "created": [name.as_posix() for name in created]})
        return
    if kept := len(files) - len(created):
        say(f"Wrote {len(created)} files in {root}, and kept {kept} that were there.")
    else:
        say(f"Wrote {len(created)} files in {root}.")
    _print_next_steps(root, sample)


def _starting_files(sample: bool) -> dict[Path, bytes]:
    """The contents of a new workspace, by each file's path in it."""
    files = {}
    for glob in ("cards/*.md", "triggers/*@*.yaml", "replay/**/*.*" if sample else "replay/policy.yaml"):
        for path in sorted(SHIPPED.glob(glob)):
            contents = path.read_bytes()
            if b"\nlearned:" not in contents:  # Fitted weights are not for editing, and a copy would slow every start.
                files[path.relative_to(SHIPPED)] = contents
    files[Path("triggers", MACHINERY)] = _OWN_MACHINERY.encode()
    return files


def _print_next_steps(root: Path, sample: bool) -> None:
    say("\nNext:" if root == Path.cwd() else "\nNext, in that folder:")
    archive = "replay/sample.jsonl" if sample else "YOUR_ARCHIVE"
    for command, purpose in (
        ("agentguard status", "see each card's mode, and which still need your tools' names"),
        (f"agentguard replay {archive}", "see what the cards would have done"),
        ("agentguard on challenge_card", "it starts in shadow: turn it on if replay shows that it would help"),
    ):
        say(f"  {command:39} {purpose}")
    say("\nKeep this folder out of reach of the agent's tools.")
