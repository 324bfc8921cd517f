"""`replay`: what cards would have done in past sessions."""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agentguard.cli import sources
from agentguard.cli.common import JsonOption, WorkspaceOption, print_json, say
from agentguard.errors import InputError
from agentguard.workspace import MAIN_CARDS, Workspace

if TYPE_CHECKING:
    from agentguard.replay.report.backtest import Report


def replay(
    paths: sources.PathsArgument,
    card: Annotated[
        list[str] | None, typer.Option(metavar="NAME|FILE", help="A card, in any mode. Else the four main cards.")
    ] = None,
    trigger: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME@VERSION|FILE", help="A trigger. Two triggers or cards are compared."),
    ] = None,
    since: sources.SinceOption = None,
    until: sources.UntilOption = None,
    gate: Annotated[bool, typer.Option("--gate", help="Judge by the policy. Exit 1 unless every card passes.")] = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the report as one page.")] = None,
    fires: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every fire, as JSON Lines.")] = None,
    examples: Annotated[int, typer.Option(metavar="N", min=0, help="Examples to show for each card.")] = 3,
    labels: sources.LabelsOption = None,
    policy: Annotated[Path | None, typer.Option(metavar="FILE", help="Else replay/policy.yaml.")] = None,
    ask_models: sources.AskModelsOption = False,
    format: sources.FormatOption = None,
    reader: sources.ReaderOption = None,
    column: sources.ColumnOption = None,
    dates: sources.DatesOption = None,
    jobs: sources.JobsOption = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.", rich_help_panel=sources.READING)
    ] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show what cards would have done in past sessions. Changes nothing.

    Example: agentguard replay sessions/ --trigger challenge@1.0.0 --trigger challenge@2.0.0 --html report.html
    """
    from agentguard.cli import results
    from agentguard.replay.report.backtest import backtest

    space = Workspace(workspace)
    start, end = sources.period(since, until)
    if (html and fires and html.resolve() == fires.resolve()) or Path("-") in (html, fires):
        raise InputError("--fires and --html each need a file of their own")
    for output in (html, fires):
        sources.check_output(output, space, [*paths, *(card or ()), *(trigger or ()), labels, policy])
    for given in (labels, policy):
        if given and not given.is_file():
            raise InputError(f"{given}: no such file")
    if policy and not (gate or html):
        raise InputError("--policy is for --gate and --html. Add one of them.")
    with sources.progress_bar() as progress:
        report = backtest(
            space,
            paths,
            sources.subjects(card or (None if trigger else list(MAIN_CARDS)), trigger),
            labels=labels,
            policy=policy,
            since=start,
            until=end,
            options=sources.read_options(format, reader, column, dates),
            ask_models=ask_models,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    passed = not gate or report.verdict == "pass"
    _write(report, fires, html)
    if as_json:
        print_json(report.as_json(examples=examples, gate=gate))
    else:
        results.print_report(report, examples=examples, gate=gate)
        for path in filter(None, (fires, html)):
            say(f"Wrote {path}")
        again = [("--since", since), ("--until", until), ("--labels", labels), ("--workspace", workspace)]
        again += [("--format", format), ("--dates", dates)]
        again += [*(("--reader", each) for each in reader or ()), *(("--column", each) for each in column or ())]
        _suggest_labelling(report, paths, [word for name, value in again if value for word in (name, str(value))], gate)
    results.print_warnings(report, listed=not as_json)
    if not passed:
        raise typer.Exit(1)


def _write(report: "Report", fires: Path | None, html: Path | None) -> None:
    if fires:
        import msgspec

        encoder = msgspec.json.Encoder()
        with fires.open("wb") as file:
            for result in report.results:
                for start in range(0, len(result.fires), 1000):
                    file.write(encoder.encode_lines(result.fires[start : start + 1000]))
    if html:
        from agentguard.replay.report.page import report_page

        html.write_text(report_page(report), encoding="utf-8")


def _suggest_labelling(report: "Report", paths: list[str], options: list[str], gate: bool) -> None:
    pairs = list(zip(report.results, report.run.outcomes, strict=True))
    for result, outcome in pairs[::-1] if report.comparison else pairs:
        if gate:
            wanted = result.gate.verdict == "unknown" and len(result.labelled) < len(result.judged)
        else:
            wanted = not result.labelled and len(result.fires) > result.by_author["machine"]
        if wanted:
            subject = outcome.subject
            which = ["--trigger", subject.trigger] if subject.trigger else ["--card", subject.card]
            more = ["--size", str(len(result.labelled) + 40)] if len(result.labelled) >= 40 else []
            # A database's address may hold a password, and a shell may have expanded a thousand names.
            where = shlex.join(paths) if len(paths) <= 3 and all(map(os.path.exists, paths)) else "PATH..."
            say(f"Next: agentguard label {where} {shlex.join([*map(str, which), *options, *more])}", "dim")
            return
