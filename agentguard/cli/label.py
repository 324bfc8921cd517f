"""`label`: judge a random sample of fires, one key each."""

import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agentguard.cli import sources
from agentguard.cli.common import JsonOption, WorkspaceOption, print_json, warn
from agentguard.cli.replay import ActionOption, TermOption
from agentguard.errors import InputError
from agentguard.events import to_iso
from agentguard.workspace import Workspace

if TYPE_CHECKING:
    from agentguard.cli.label_summary import DrawnSample, LabelSummary
    from agentguard.ledger.replay_settings import ReplaySettings
    from agentguard.replay import Subject
    from agentguard.replay.report.card import CardReport

_CLOCK_TICK = 0.02  # A file's time may lag the clock by this many seconds.


def label(
    paths: Annotated[list[str] | None, typer.Argument(metavar="PATH", help="Archives, as for replay.")] = None,
    card: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME|FILE", help="The card whose fires to label. Default: challenge_card."),
    ] = None,
    trigger: Annotated[
        list[str] | None, typer.Option(metavar="NAME@VERSION|FILE", help="A trigger, in place of --card.")
    ] = None,
    change: Annotated[
        str | None, typer.Option(metavar="ID", help="Instead, label the unseen messages that this change needs.")
    ] = None,
    action: ActionOption = None,
    term: TermOption = None,
    size: Annotated[int, typer.Option("--size", "-n", metavar="N", min=1, help="The size of the sample.")] = 40,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same sample.")] = 0,
    misses: Annotated[bool, typer.Option("--misses", help="Sample what did not fire, to estimate misses.")] = False,
    again: Annotated[bool, typer.Option("--again", help="Also ask about what someone else has labelled.")] = False,
    by: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Who is labelling. If a model is, name it. Default: your user name."),
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Write the sample as CSV, to label in a spreadsheet. With no PATH, write every label."
        ),
    ] = None,
    import_: Annotated[Path | None, typer.Option("--import", metavar="FILE", help="Read labels from CSV.")] = None,
    set_aside: Annotated[
        bool,
        typer.Option(
            "--set-aside",
            help="With --import: keep these labels out of reports, so that they can prove a later change.",
        ),
    ] = False,
    since: sources.SinceOption = None,
    until: sources.UntilOption = None,
    labels: sources.LabelsOption = None,
    speaker: sources.SpeakerOption = None,
    ask_models: sources.AskModelsOption = False,
    format: sources.FormatOption = None,
    reader: sources.ReaderOption = None,
    column: sources.ColumnOption = None,
    dates: sources.DatesOption = None,
    jobs: sources.JobsOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Mark a random sample of a card's fires as right or wrong.

    Each takes one key, and is saved at once. Run it again to resume. `replay` then reports how often the card is right.

    Example: agentguard label sessions/ --trigger challenge@1.0.0
    """
    from agentguard.cli.label_screen import user_name
    from agentguard.cli.results import print_warnings
    from agentguard.cli.shown import note_shown
    from agentguard.replay.labels.spreadsheet import to_csv
    from agentguard.replay.report.backtest import FireFilter, backtest

    space = Workspace(workspace).with_speaker(speaker)
    if not (paths or export or import_ or change):
        raise InputError("name the archives to sample, as in: agentguard label sessions/")
    if change and any([card, trigger, action, term, misses, again, since, until]):
        raise InputError("--change draws its own sample, so it takes no card, trigger, filter, period or --misses")
    if misses and (action or term):
        raise InputError("--misses samples what did not fire, which has no action or term to filter by")
    if set_aside and any([paths, export, change]):
        raise InputError("--set-aside goes with --import alone, since labels that you are shown are not set aside")
    by = by or user_name()
    options = sources.read_options(format, reader, column, dates)
    ask = not (export or import_ or as_json)
    if change:
        from agentguard.ledger.replay_settings import ReplaySettings

        settings = ReplaySettings(paths or (), labels, None, ask_models, options, speaker)
        summary = _for_change(space, change, settings, import_, by=by, ask=ask)
    else:
        subject = only_subject(card, trigger)
        summary = open_labels(space, subject, labels, import_, named=bool(card or trigger or paths))
        if import_:
            import_sheet(summary, import_, by, set_aside=set_aside)
    sources.check_output(export, space, [*(paths or ()), summary.labels.path, summary.labels.set_aside.path])
    if paths and not change:
        start, end = sources.period(since, until)
        with sources.progress_bar() as progress:
            tested = backtest(
                space,
                paths,
                [subject],
                labels=summary.labels.path,
                only=FireFilter(action or (), term or ()),
                since=start,
                until=end,
                options=options,
                ask_models=ask_models,
                jobs=jobs,
                progress=progress,
            )
            sample = _draw_sample(tested.reports[0], size, seed, of_misses=misses)
        print_warnings(tested)
        summary.sample = _label_sample(sample, by=by, again=again, ask=ask)
        summary.labels = sample.report.labels
    if export:
        export.write_bytes(to_csv(summary.rows))
        summary.exported_to = export
        note_shown(space, (row.key for row in summary.rows))
    if labels and not set_aside:  # A proposal looks only at the workspace's own label files.
        note_shown(space, summary.labels)
    if as_json:
        print_json(summary.as_json())
    else:
        summary.print()


def only_subject(cards: list[str] | None, triggers: list[str] | None) -> "Subject":
    """The one card or trigger that --card and --trigger name. Raises `InputError` if they name more."""
    subject, *others = sources.subjects(cards, triggers, default=["challenge_card"])
    if others:
        raise InputError("name only one card or trigger. Its labels then serve every version.")
    return subject


def open_labels(
    workspace: Workspace, subject: "Subject", file: Path | None, sheet: Path | None, *, named: bool
) -> "LabelSummary":
    """The labels of the card that the user `named`, or else of the one that the sheet to import was drawn for."""
    from agentguard.cli.label_summary import LabelSummary
    from agentguard.replay.labels.spreadsheet import drawn_for
    from agentguard.replay.labels.store import Labels, labels_name, labels_path
    from agentguard.replay.report.backtest import load_card

    name = drawn_for(sheet) if sheet else None
    if named or name is None:
        sheets_name, name = name, labels_name(load_card(workspace, subject))
        if sheets_name not in (None, name):
            warn(f"{sheet} was drawn for {sheets_name}, and its labels are being imported for {name}")
    store = Labels(file or labels_path(workspace, name))
    return LabelSummary(store, store.choices(name))


def import_sheet(summary: "LabelSummary", sheet: Path, by: str, *, set_aside: bool = False) -> None:
    """Adds a spreadsheet's labels to the summary's file, or to those that are set aside."""
    from agentguard.replay.labels.spreadsheet import import_csv

    if set_aside:
        summary.labels = summary.labels.set_aside
    # The labels were made when the sheet was saved, and that decides what they can prove.
    saved = min(sheet.stat().st_mtime + _CLOCK_TICK, time.time())
    summary.imported = import_csv(sheet, summary.labels, summary.choices, by=by, at=to_iso(saved))


def _for_change(
    workspace: Workspace, name: str, settings: "ReplaySettings", sheet: Path | None, *, by: str, ask: bool
) -> "LabelSummary":
    """Gathers the labels that a change needs next, from a sheet or else from the user if `ask`."""
    from agentguard.cli.label_screen import ask_for_labels
    from agentguard.cli.label_summary import DrawnSample, LabelSummary
    from agentguard.cli.proving import Prover
    from agentguard.ledger.changes import find_change, load_changes
    from agentguard.ledger.progress import install_command

    change = find_change(load_changes(workspace, consumes=False), name)
    settings = settings.or_as_evaluated(change)
    if not settings.archives:
        raise InputError(f"name the archives to draw from, as in: agentguard label sessions/ --change {change.id}")
    replay = Prover(workspace, change, settings).replay
    report = replay.candidate
    summary = LabelSummary(report.labels, report.choices)
    if sheet:
        import_sheet(summary, sheet, by)
    events = replay.to_label(change)
    if ask:
        ask_for_labels(report.labels, events, report.choices, title=change.id, by=by)
    summary.sample = DrawnSample(
        replace(report), events, change=change.id, then=install_command(change, settings.archives)
    )
    return summary


def _draw_sample(report: "CardReport", size: int, seed: int, *, of_misses: bool) -> "DrawnSample":
    from agentguard.cli.label_summary import DrawnSample
    from agentguard.replay.labels.sampling import sample_fires, sample_misses

    draw = sample_misses if of_misses else sample_fires
    return DrawnSample(report, draw(report, size, seed), of_misses)


def _label_sample(sample: "DrawnSample", *, by: str, again: bool, ask: bool) -> "DrawnSample":
    """Saves the user's labels if `ask`, and any earlier ones that a sample of misses can reuse. Returns it afresh."""
    from agentguard.cli.label_screen import ask_for_labels
    from agentguard.replay.labels.sampling import reuse_labels

    report = sample.report
    if ask:
        title = f"{report.name} {'did not fire' if sample.of_misses else 'fired'}"
        ask_for_labels(report.labels, sample.events, report.choices, title=title, by=by, again=again)
    if sample.of_misses:
        reuse_labels(report, sample.events)
    return replace(sample, report=replace(report))
