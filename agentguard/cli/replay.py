"""`replay`: what cards would have done in past sessions."""

import os
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agentguard.cli import sources
from agentguard.cli.common import JsonOption, WorkspaceOption, print_json, say
from agentguard.errors import InputError
from agentguard.workspace import Workspace

if TYPE_CHECKING:
    from agentguard.replay.report.backtest import Backtest
    from agentguard.replay.report.card import CardReport

_FIRES_PER_WRITE = 1000
_SAMPLE_SIZE = 40  # The default of `label --size`.
_ONLY_FOR_REPLAY = frozenset({"--action", "--term", "--since", "--until"})  # `install` takes the other options too.

ActionOption = Annotated[
    list[str] | None, typer.Option("--action", metavar="NAME", help="Only fires with this action, such as block.")
]
TermOption = Annotated[
    list[str] | None, typer.Option("--term", metavar="NAME", help="Only fires with this term, such as a rule's name.")
]


def replay(
    paths: sources.PathsArgument,
    card: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME|FILE",
            help="A card to replay, even one that is off. Default: the four main cards and your rules.",
        ),
    ] = None,
    trigger: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME@VERSION|FILE",
            help="A trigger to try in the challenge card. Give two versions to compare them.",
        ),
    ] = None,
    action: ActionOption = None,
    term: TermOption = None,
    since: sources.SinceOption = None,
    until: sources.UntilOption = None,
    gate: Annotated[
        bool,
        typer.Option(
            "--gate", help="Check each card against the limits in the replay policy. Exits with 1 unless all pass."
        ),
    ] = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the report as a web page.")] = None,
    fires: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write every fire, as JSON Lines.")] = None,
    examples: Annotated[int, typer.Option(metavar="N", min=0, help="Examples to show for each card.")] = 3,
    labels: sources.LabelsOption = None,
    policy: sources.PolicyOption = None,
    speaker: sources.SpeakerOption = None,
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
    """Show what cards would have done in past sessions.

    Nothing is switched on or logged. The format of each file is told from its contents.

    Example: agentguard replay sessions/ --trigger challenge@1.0.0 --trigger challenge@2.0.0 --html report.html
    """
    from agentguard.cli.results import print_backtest, print_warnings
    from agentguard.replay.report.backtest import FireFilter, backtest
    from agentguard.replay.report.json_output import backtest_json

    space = Workspace(workspace).with_speaker(speaker)
    start, end = sources.period(since, until)
    _check_outputs(html, fires, space, inputs=[*paths, *(card or ()), *(trigger or ()), labels, policy])
    _check_inputs(labels, policy, policy_used=gate or html is not None)
    with sources.progress_bar() as progress:
        tested = backtest(
            space,
            paths,
            sources.subjects(card, trigger, default=sources.default_cards(space)),
            labels=labels,
            policy=policy,
            only=FireFilter(action or (), term or ()),
            since=start,
            until=end,
            options=sources.read_options(format, reader, column, dates),
            ask_models=ask_models,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    refused = gate and tested.verdict != "pass"  # A faulty policy stops the command here, before any output.
    if fires:
        _write_fires(tested, fires)
    if html:
        _write_page(tested, html)
    if as_json:
        print_json(backtest_json(tested, examples=examples, gate=gate))
    else:
        print_backtest(tested, examples=examples, gate=gate)
        for path in filter(None, (fires, html)):
            say(f"Wrote {path}")
        shared_options = {
            "--action": action,
            "--term": term,
            "--since": since,
            "--until": until,
            "--speaker": speaker,
            "--labels": labels,
            "--workspace": workspace,
            "--format": format,
            "--dates": dates,
            "--reader": reader,
            "--column": column,
        }
        _suggest_labelling(tested, _option_words(shared_options), gate)
    print_warnings(tested, cards_printed=not as_json)
    if refused:
        raise typer.Exit(1)


def _check_outputs(
    html: Path | None, fires: Path | None, workspace: Workspace, inputs: Sequence[str | Path | None]
) -> None:
    same_file = html and fires and html.resolve() == fires.resolve()
    if same_file or Path("-") in (html, fires):
        raise InputError("--fires and --html each need a file of their own")
    for output in (html, fires):
        sources.check_output(output, workspace, inputs)


def _check_inputs(labels: Path | None, policy: Path | None, *, policy_used: bool) -> None:
    for path in (labels, policy):
        if path and not path.is_file():
            raise InputError(f"{path}: no such file")
    if policy and not policy_used:
        raise InputError("--policy is for --gate and --html. Add one of them.")


def _write_fires(tested: "Backtest", path: Path) -> None:
    import msgspec

    encoder = msgspec.json.Encoder()
    with path.open("wb") as file:
        for report in tested.reports:
            fires = report.outcome.fires
            for start in range(0, len(fires), _FIRES_PER_WRITE):
                file.write(encoder.encode_lines(fires[start : start + _FIRES_PER_WRITE]))


def _write_page(tested: "Backtest", path: Path) -> None:
    from agentguard.replay.report.page import report_page

    path.write_text(report_page(tested), encoding="utf-8")


def _option_words(options: Mapping[str, str | Path | list[str] | None]) -> list[str]:
    """The options that were given, as the words of a command line."""
    words = []
    for flag, given in options.items():
        values = given if isinstance(given, list) else [given]
        for value in filter(None, values):
            words += [flag, str(value)]
    return words


def _suggest_labelling(tested: "Backtest", options: list[str], gate: bool) -> None:
    """Prints the `label` command for the first card that needs labels. Of two that are compared, the new one leads."""
    reports = tested.reports[::-1] if tested.comparison else tested.reports
    report = next((report for report in reports if _needs_labels(report, gate)), None)
    if report is None:
        return
    subject = report.outcome.subject
    words = ["--trigger", str(subject.trigger)] if subject.trigger else ["--card", str(subject.card)]
    words += options
    if len(report.fire_labels) >= _SAMPLE_SIZE:
        words += ["--size", str(len(report.fire_labels) + _SAMPLE_SIZE)]
    # A database's address may hold a password, and a shell may have expanded a thousand names.
    paths = tested.archives.paths
    can_show = len(paths) <= 3 and all(map(os.path.exists, paths))
    say(f"Next: agentguard label {shlex.join(paths) if can_show else 'PATH...'} {shlex.join(words)}", "dim")
    if report.outcome.card.path and not subject.trigger and _ONLY_FOR_REPLAY.isdisjoint(options):
        replays = [word for path in (paths if can_show else ["PATH"]) for word in ("--replay", path)]
        command = shlex.join(["agentguard", "install", str(subject.card), *replays, *options])
        say(f"When the card is ready, test it on unseen messages and switch it on: {command}", "dim")


def _needs_labels(report: "CardReport", gate: bool) -> bool:
    if gate:
        return report.gate.verdict == "unknown" and report.has_unlabelled_fires
    if report.blocking:
        return not report.fire_labels and bool(report.stop_groups)
    return not report.fire_labels and len(report.outcome.fires) > report.rates.by_author["machine"]
