"""`watch`: a weekly check, for cron."""

import time
from dataclasses import asdict
from typing import Annotated

import typer

from agentguard.cli import sources
from agentguard.cli.common import JsonOption, WorkspaceOption, print_json, say
from agentguard.errors import InputError
from agentguard.events import to_iso
from agentguard.workspace import Workspace


def watch(
    paths: sources.PathsArgument,
    card: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Else every card that is running.")] = None,
    days: Annotated[int, typer.Option(metavar="N", min=1, max=3650, help="How far to look back.")] = 7,
    until: sources.UntilOption = None,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Print nothing when all is well.")] = False,
    format: sources.FormatOption = None,
    reader: sources.ReaderOption = None,
    column: sources.ColumnOption = None,
    dates: sources.DatesOption = None,
    jobs: sources.JobsOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check last week's replay against the live log and the rate at install. Exit 1 on drift or silence.

    Example: agentguard watch sessions/ --quiet
    """
    from agentguard.cli.results import print_warnings
    from agentguard.config.catalog import Catalog
    from agentguard.errors import Problems
    from agentguard.ledger.proof import installed_rate
    from agentguard.replay.report.backtest import backtest
    from agentguard.replay.report.watch import DAY, EARLIER_DAYS, examine
    from agentguard.world import World

    space = Workspace(workspace)
    end = sources.moment(until, "--until", end=True) if until else time.time()
    start = end - days * DAY
    catalog = Catalog(space, World(space.root, live=False, ask_models=False), Problems())
    for name in card or ():
        space.card_path(name)
    names = card or [n for n in space.card_paths() if catalog.modes[n] != "off" and catalog.cards[n].configured]
    if not names:
        raise InputError(f"{space.root}: every card is off, so there is nothing to watch")
    options = sources.read_options(format, reader, column, dates)
    with sources.progress_bar() as progress:
        settings = {"since": start - EARLIER_DAYS * DAY, "until": end, "jobs": jobs, "progress": progress}
        report = backtest(
            space, paths, sources.subjects(names, None), labels=None, policy=None, options=options, **settings
        )
    findings = [
        examine(result, catalog.modes[result.name], start, end, installed_rate(space, result.name))
        for result in report.results
    ]
    healthy = all(finding.healthy for finding in findings)
    if as_json:
        print_json({"since": to_iso(start), "until": to_iso(end), "ok": healthy, "cards": list(map(asdict, findings))})
    elif not (quiet and healthy):
        say(f"{to_iso(start)[:10]} to {to_iso(end - 1)[:10]}", "bold")
        for finding in findings:
            say(f"{finding.status.replace('_', ' '):9}", "green" if finding.healthy else "red", end="")
            say(f"{finding.card}: {finding.figures}")
            if finding.reason:
                say(f"{'':9}{finding.reason}")
    if not (quiet and healthy):
        print_warnings(report)
    if not healthy:
        raise typer.Exit(1)
