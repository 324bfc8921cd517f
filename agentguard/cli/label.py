"""`label`: judge a random sample of fires, one key each."""

import getpass
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agentguard.cli import sources
from agentguard.cli.common import JsonOption, WorkspaceOption, print_json
from agentguard.errors import InputError
from agentguard.events import to_iso
from agentguard.workspace import Workspace

if TYPE_CHECKING:
    from agentguard.cli.label_summary import DrawnSample
    from agentguard.replay import Subject
    from agentguard.replay.report.card import CardReport


def label(
    paths: Annotated[list[str] | None, typer.Argument(metavar="PATH", help="Archives, as for replay.")] = None,
    card: Annotated[list[str] | None, typer.Option(metavar="NAME|FILE", help="Else challenge_card.")] = None,
    trigger: Annotated[list[str] | None, typer.Option(metavar="NAME@VERSION|FILE", help="Or a trigger.")] = None,
    size: Annotated[int, typer.Option("--size", "-n", metavar="N", min=1, help="The size of the sample.")] = 40,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same sample.")] = 0,
    misses: Annotated[bool, typer.Option("--misses", help="Sample what did not fire, to estimate misses.")] = False,
    again: Annotated[bool, typer.Option("--again", help="Also ask about what someone else has labelled.")] = False,
    by: Annotated[str | None, typer.Option(metavar="NAME", help="Who is labelling. Else your user name.")] = None,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write CSV: the sample, or with no PATH every label.")
    ] = None,
    import_: Annotated[Path | None, typer.Option("--import", metavar="FILE", help="Read labels from CSV.")] = None,
    since: sources.SinceOption = None,
    until: sources.UntilOption = None,
    labels: sources.LabelsOption = None,
    ask_models: sources.AskModelsOption = False,
    format: sources.FormatOption = None,
    reader: sources.ReaderOption = None,
    column: sources.ColumnOption = None,
    dates: sources.DatesOption = None,
    jobs: sources.JobsOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Label a random sample of fires, one key each, to measure precision. Run it again to resume.

    Example: agentguard label sessions/ --trigger challenge@1.0.0
    """
    from agentguard.cli.label_summary import LabelSummary
    from agentguard.cli.results import print_warnings
    from agentguard.replay.labels.spreadsheet import import_csv, to_csv
    from agentguard.replay.labels.store import Labels, labels_path
    from agentguard.replay.report.backtest import backtest, load_card

    space = Workspace(workspace)
    subject = _only_subject(card, trigger)
    if not (paths or export or import_):
        raise InputError("name the archives to sample, as in: agentguard label sessions/")
    by = by or _user_name()
    loaded_card = load_card(space, subject)
    store = Labels(labels or labels_path(space, loaded_card))
    sources.check_output(export, space, [*(paths or ()), store.path])

    summary = LabelSummary(store, store.choices(loaded_card))
    if import_:
        summary.imported = import_csv(import_, store, summary.choices, by=by, at=to_iso(time.time()))
    if paths:
        start, end = sources.period(since, until)
        options = sources.read_options(format, reader, column, dates)
        with sources.progress_bar() as progress:
            tested = backtest(
                space,
                paths,
                [subject],
                labels=store.path,
                since=start,
                until=end,
                options=options,
                ask_models=ask_models,
                jobs=jobs,
                progress=progress,
            )
            summary.sample = _draw_sample(tested.reports[0], size, seed, of_misses=misses)
        print_warnings(tested)
        _label_sample(summary.sample, by=by, again=again, ask=not (export or import_ or as_json))
        summary.labels = summary.sample.report.labels
    if export:
        export.write_bytes(to_csv(summary.rows))
        summary.exported_to = export
    if as_json:
        print_json(summary.as_json())
    else:
        summary.print()


def _only_subject(cards: list[str] | None, triggers: list[str] | None) -> "Subject":
    subject, *others = sources.subjects(cards, triggers, default=["challenge_card"])
    if others:
        raise InputError("label takes one card or trigger. Its labels then serve every version.")
    return subject


def _user_name() -> str:
    with suppress(OSError, KeyError, ImportError):
        return getpass.getuser()
    return "unknown"


def _draw_sample(report: "CardReport", size: int, seed: int, *, of_misses: bool) -> "DrawnSample":
    from agentguard.cli.label_summary import DrawnSample
    from agentguard.replay.labels.sampling import sample_fires, sample_misses

    draw = sample_misses if of_misses else sample_fires
    return DrawnSample(report, draw(report, size, seed), of_misses)


def _label_sample(sample: "DrawnSample", *, by: str, again: bool, ask: bool) -> None:
    """Saves the user's labels if `ask`, and then any earlier labels that a sample of misses can reuse."""
    from agentguard.replay.labels.sampling import reuse_labels

    if ask:
        from agentguard.cli.label_screen import ask_for_labels

        ask_for_labels(sample.report, sample.events, by=by, again=again)
    if sample.of_misses:
        reuse_labels(sample.report, sample.events)
