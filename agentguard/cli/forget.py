"""`forget`: erases sessions' words from everything that agentguard stores."""

import re
from pathlib import Path
from typing import Annotated

import typer

from agentguard.cli.common import JsonOption, StoreOption, WorkspaceOption, print_json, say
from agentguard.errors import InputError
from agentguard.workspace import Workspace


def forget(
    sessions: Annotated[
        list[str] | None, typer.Argument(metavar="SESSION", help="The ids of the sessions, in full.")
    ] = None,
    older_than: Annotated[
        str | None,
        typer.Option(
            metavar="AGE",
            help="Instead, every session that has been idle this long (90 for days, 12h, 4w) or since this date.",
        ),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="With --older-than, only list the sessions.")] = False,
    index: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", exists=True, help="The search index to erase from. Default: index.db in the workspace."
        ),
    ] = None,
    workspace: WorkspaceOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Erase what agentguard has stored of a session, or of all old ones.

    Your agent's own checkpoints and logs are not touched.

    Example: agentguard forget --older-than 90
    """
    from agentguard.erasure import Eraser

    if bool(sessions) == (older_than is not None):
        raise InputError("name the sessions to forget, or give --older-than")
    if dry_run and sessions:
        raise InputError("--dry-run goes with --older-than")
    space = Workspace(workspace, store=store)
    eraser = Eraser(space, index)
    if older_than is None:
        chosen, erased = sessions or [], eraser.erase(sessions or [])
    elif dry_run:
        chosen, erased = eraser.sessions_before(_cutoff(older_than)), {}
    else:
        chosen, erased = eraser.erase_before(_cutoff(older_than))
    if as_json:
        print_json({"sessions": chosen, "erased": erased, "dry_run": dry_run})
    elif dry_run:
        say("\n".join([*chosen, f"Sessions that would be forgotten: {len(chosen):,}."]))
    elif erased:
        say(f"Sessions forgotten: {len(chosen):,}, in {space.place}")
        say("Records erased: " + ", ".join(f"{place} {count:,}" for place, count in erased.items()))
        say("The agent's own checkpoints and logs still hold what was said.", "dim")
    else:
        say(f"Nothing was erased: {space.place} holds nothing of such a session.")


def _cutoff(age: str) -> float:
    from agentguard.cli.sources import moment

    return moment(f"{age}d" if re.fullmatch(r"\d+", age) else age, "--older-than")
