"""`watch`: a weekly check, for cron."""

import time
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from agentguard.cli import sources
from agentguard.cli.common import JsonOption, StoreOption, WorkspaceOption, print_json, say
from agentguard.errors import InputError, Problems
from agentguard.events import to_iso
from agentguard.workspace import Workspace

if TYPE_CHECKING:
    from agentguard.config.catalog import Catalog
    from agentguard.replay.report.watch import CardHealth


def watch(
    paths: sources.PathsArgument,
    card: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A card to check. Default: all that are on or in shadow.")
    ] = None,
    days: Annotated[int, typer.Option(metavar="N", min=1, max=3650, help="How many days to check.")] = 7,
    until: sources.UntilOption = None,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Print nothing when all is well.")] = False,
    format: sources.FormatOption = None,
    reader: sources.ReaderOption = None,
    column: sources.ColumnOption = None,
    dates: sources.DatesOption = None,
    jobs: sources.JobsOption = None,
    workspace: WorkspaceOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check that the cards still fire as they should. Made for a weekly cron job.

    It replays recent sessions, and compares the fires with the live log and with each card's earlier rate. It exits
    with 1 if a card has gone silent, its rate has doubled or halved, the live log disagrees, or there is no data.

    Example: agentguard watch sessions/ --quiet
    """
    from agentguard.cli.results import print_warnings
    from agentguard.config.catalog import Catalog
    from agentguard.ledger.proof import installed_at, installed_rate
    from agentguard.replay.report.backtest import backtest
    from agentguard.replay.report.watch import BASELINE_DAYS, DAY, check_health
    from agentguard.world import World

    space = Workspace(workspace, store=store)
    end = sources.moment(until, "--until", end=True) if until else time.time()
    start = end - days * DAY
    catalog = Catalog(space, World(space.root, live=False, ask_models=False), Problems())
    subjects = sources.subjects(_cards_to_watch(card, space, catalog), None)
    options = sources.read_options(format, reader, column, dates)
    with sources.progress_bar() as progress:
        since = start - BASELINE_DAYS * DAY
        tested = backtest(space, paths, subjects, since=since, until=end, options=options, jobs=jobs, progress=progress)
    healths = []
    for report in tested.reports:
        rate, installed = installed_rate(space, report.name), installed_at(space, report.name)
        healths.append(check_health(report, catalog.modes[report.name], start, end, rate, installed))
    all_healthy = all(health.healthy for health in healths)
    say_nothing = quiet and all_healthy
    if as_json:
        cards = [asdict(health) for health in healths]
        print_json({"since": to_iso(start), "until": to_iso(end), "ok": all_healthy, "cards": cards})
    elif not say_nothing:
        _print_healths(healths, start, end)
    if not say_nothing:
        print_warnings(tested)
    if not all_healthy:
        raise typer.Exit(1)


def _cards_to_watch(named: list[str] | None, workspace: Workspace, catalog: "Catalog") -> list[str]:
    """The cards that the user named, or else every configured card that is on or in shadow."""
    if named:
        for name in named:
            workspace.check_card(name)
        return named
    running = [
        name for name in workspace.card_names() if catalog.modes[name] != "off" and catalog.cards[name].configured
    ]
    if not running:
        raise InputError(f"{workspace.root}: every card is off, so there is nothing to watch")
    return running


def _print_healths(healths: "list[CardHealth]", start: float, end: float) -> None:
    say(f"{to_iso(start)[:10]} to {to_iso(end - 1)[:10]}", "bold")
    for health in healths:
        say(f"{health.status.replace('_', ' '):9}", "green" if health.healthy else "red", end="")
        say(f"{health.card}: {health.summary}")
        if health.reason:
            say(f"{'':9}{health.reason}")
