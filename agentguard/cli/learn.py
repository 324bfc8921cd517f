"""`learn`: fits a new version of a trigger to the user's labels."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agentguard.cli import sources
from agentguard.cli.common import JsonOption, WorkspaceOption, print_json, print_table, say, warn
from agentguard.cli.layout import say_wrapped
from agentguard.errors import InputError, suggest
from agentguard.workspace import SHIPPED, Workspace

if TYPE_CHECKING:
    from agentguard.cli.label_summary import LabelSummary
    from agentguard.replay.labels.accuracy import CardAccuracy
    from agentguard.replay.labels.learning import Learner, Lesson
    from agentguard.replay.labels.sampling import SampledEvent
    from agentguard.triggers import Trigger

_SHEET_ROWS = 25


def learn(
    paths: sources.PathsArgument,
    card: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="The card whose trigger to learn. Default: challenge_card.")
    ] = None,
    trigger: Annotated[
        str | None, typer.Option(metavar="NAME@VERSION|FILE", help="The trigger to start from, in place of --card.")
    ] = None,
    size: Annotated[
        int, typer.Option("--size", "-n", metavar="N", min=0, help="Ask until there are this many labels in all.")
    ] = 100,
    false_fires: Annotated[
        float,
        typer.Option(metavar="PERCENT", help="Of the messages that should not fire, how many in 100 may."),
    ] = 2,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="english|multilingual", help="The encoder. Default: the trigger's own, or else english."),
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help=f"Only write the next {_SHEET_ROWS} questions, as CSV for a spreadsheet."),
    ] = None,
    import_: Annotated[Path | None, typer.Option("--import", metavar="FILE", help="Read labels from CSV.")] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed and answers give the same questions.")] = 0,
    by: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Who is labelling. If a model is, name it. Default: your user name."),
    ] = None,
    since: sources.SinceOption = None,
    until: sources.UntilOption = None,
    labels: sources.LabelsOption = None,
    format: sources.FormatOption = None,
    reader: sources.ReaderOption = None,
    column: sources.ColumnOption = None,
    dates: sources.DatesOption = None,
    jobs: sources.JobsOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Teach a trigger what to fire on, from your own labels.

    It asks about the messages that would teach it most, one key each, and writes the trigger's next version to
    triggers/. If the labels are teaching it nothing, it writes no file and exits with 1. With --import, --export or
    --json it asks nothing. It needs the extra: pip install 'agentguard[semantic]'

    Example: agentguard learn sessions/ --trigger refund@1.0.0
    """
    from agentguard.cli.label import import_sheet, only_subject, open_labels
    from agentguard.cli.label_screen import user_name
    from agentguard.cli.results import print_warnings
    from agentguard.cli.shown import note_shown
    from agentguard.replay.report.backtest import backtest, load_card

    if not 0 <= false_fires < 100:
        raise InputError(f"--false-fires: {false_fires:g} should be a percentage, from 0 to under 100")
    space, by = Workspace(workspace), by or user_name()
    subject = only_subject([card] if card else None, [trigger] if trigger else None)
    old = load_card(space, subject).trigger
    if old is None:
        raise InputError(f"{subject.card} has no trigger to learn. Name one with --trigger.")
    start, end = sources.period(since, until)
    options = sources.read_options(format, reader, column, dates)
    summary = open_labels(space, subject, labels, import_, named=True)
    sources.check_output(export, space, [*paths, summary.labels.path, summary.labels.set_aside.path])
    asks = size > 0 and not (export or import_ or as_json)
    if labels and not (labels.exists() or asks or import_ or export):
        raise InputError(f"{labels}: no such file")
    encoder = _usable_encoder(encoder, old)
    from agentguard.replay.labels.learning import Learner  # Only now is numpy known to be there.

    if import_:
        import_sheet(summary, import_, by)
        if not as_json:
            summary.print_imported()
    if export:
        _refuse_to_overwrite_labels(export, summary)
    with sources.progress_bar() as progress:
        tested = backtest(
            space,
            paths,
            [subject],
            labels=summary.labels.path,
            since=start,
            until=end,
            options=options,
            jobs=jobs,
            progress=progress,
        )
        report = tested.reports[0]
        learner = Learner(old, encoder, tested.archives, report.labels, seed, progress)
    print_warnings(tested)
    if asks:
        _ask(learner, report, size, by)
    if learner.unused:
        warn(
            f"{learner.unused:,} of the labels cannot be used. Their messages are not in these archives, "
            f"or {old.id} could never fire on them."
        )
    if labels:  # A proposal looks only at the workspace's own label files.
        note_shown(space, report.labels.keys() - report.labels.set_aside.keys())
    if export:
        _export(learner, report, export, as_json)
        return

    lesson = learner.lesson(false_fires / 100)
    written = None if lesson.fault else _write(space, learner, encoder, lesson)
    if as_json:
        print_json(_as_json(old, lesson, written))
    else:
        _print_lesson(old, lesson, learner)
        _print_next_step(old, lesson, written, paths, learner.labelled)
    if lesson.fault:
        raise typer.Exit(1)


def _usable_encoder(given: str | None, trigger: "Trigger") -> str:
    """The encoder's name, once it has loaded."""
    from agentguard.semantic.encoders import ENCODERS, load_encoder

    name = given or (trigger.meaning.learned.encoder if trigger.meaning else "english")
    if name not in ENCODERS:
        raise InputError(f"--encoder: there is no encoder {name!r}. {suggest(name, ENCODERS)}")
    load_encoder(name)
    return name


def _refuse_to_overwrite_labels(sheet: Path, summary: "LabelSummary") -> None:
    from agentguard.replay.labels.spreadsheet import count_unsaved

    if unsaved := count_unsaved(sheet, summary.labels):
        raise InputError(
            f"{sheet}: {unsaved:,} of its labels would be lost. Add --import {shlex.quote(str(sheet))} to keep them."
        )


def _in_context(report: "CardAccuracy", keys: list[str]) -> "list[SampledEvent]":
    """The questions to show. They are no fair sample, so they must not count as any version's sample of misses."""
    from msgspec.structs import replace

    from agentguard.replay.labels.sampling import read_sample
    from agentguard.replay.labels.store import labels_name

    drawn_for = f"{labels_name(report.outcome.card)}@learn"
    return [each._replace(label=replace(each.label, drawn_for=drawn_for)) for each in read_sample([report], keys)]


def _ask(learner: "Learner", report: "CardAccuracy", size: int, by: str) -> None:
    """Asks in rounds, with a new fit before each, until there are `size` labels or the user quits."""
    from agentguard.cli.label_screen import ask_for_labels
    from agentguard.replay.labels.learning import ROUND

    skipped: set[str] = set()
    while (wanted := size - learner.labelled) > 0:
        questions = _in_context(report, learner.questions(min(ROUND, wanted), skipped))
        title = f"in this round; {wanted} to go in all "
        ask_for_labels(report.labels, questions, report.choices, title=title, by=by, skipped=skipped)
        keys = {question.label.key for question in questions}
        if not keys or keys - report.labels.keys() - skipped:
            return


def _export(learner: "Learner", report: "CardAccuracy", sheet: Path, as_json: bool) -> None:
    from agentguard.cli.shown import note_shown
    from agentguard.replay.labels.spreadsheet import to_csv
    from agentguard.replay.report.wording import plural

    rows = [question.label for question in _in_context(report, learner.questions(_SHEET_ROWS))]
    sheet.write_bytes(to_csv(rows))
    note_shown(report.archives.workspace, (row.key for row in rows))
    if as_json:
        print_json({"labels": learner.labelled, "exported": len(rows), "choices": report.choices})
        return
    say(f"Wrote {plural(len(rows), 'question')} to {sheet}. There are {plural(learner.labelled, 'label')} so far.")
    say(f"Fill in the column label with one of: {', '.join(report.choices)}.")
    say(f"Then run this again with --import {shlex.quote(str(sheet))}. Keep --export to get the next questions.")


def _write(workspace: Workspace, learner: "Learner", encoder: str, lesson: "Lesson") -> Path:
    from agentguard.replay.labels.learned_files import learned_file, next_version
    from agentguard.replay.report.policy import trigger_names
    from agentguard.support.files import write_atomic

    assert lesson.fit is not None
    taken = {*trigger_names(workspace), *(path.stem for path in workspace.trigger_paths())}
    version = next_version(learner.start, taken)
    path = workspace.triggers / f"{learner.start.name}@{version}.yaml"
    write_atomic(path, learned_file(learner.start, encoder, lesson.fit, learner.used, version=version))
    return path


def _as_json(old: "Trigger", lesson: "Lesson", written: Path | None) -> dict[str, Any]:
    return {
        "from": old.id,
        "trigger": written and written.stem,
        "file": written and str(written),
        "learned": lesson.fault is None,
        "reason": lesson.fault,
        "labels": {"should_fire": lesson.positives, "should_not_fire": lesson.negatives},
        "before": lesson.before._asdict(),
        "cross_validated": lesson.after and lesson.after._asdict(),
        "expected_false_fires": lesson.fit and round(100 * lesson.fit.false_fires, 2),
    }


def _print_lesson(old: "Trigger", lesson: "Lesson", learner: "Learner") -> None:
    from agentguard.support.statistics import wilson

    def share(hits: int, total: int) -> str:
        low, high = wilson(hits, total)
        return f"{hits} of {total}, {hits / total:.0%} ({low:.0%} to {high:.0%})"

    say(f"Labels: {lesson.positives:,} should fire, {lesson.negatives:,} should not.")
    if not (lesson.fit and lesson.after):
        return
    say()
    versions = {old.id: lesson.before, "Learned, cross-validated": lesson.after}
    print_table(
        ["", "Caught", "Wrongly fired on"],
        [[name, share(n.caught, lesson.positives), share(n.wrong, lesson.negatives)] for name, n in versions.items()],
    )
    say()
    say_wrapped(
        "The questions favour likely messages, so expect both shares to be lower among all messages. The threshold "
        f"is set on {learner.messages:,} of yours, for about {lesson.fit.false_fires:.1%} false fires."
    )
    if learner.refits:
        say_wrapped(f"{old.id} was fitted to these labels, so its row flatters it. Its fit has been made afresh.")
    elif not lesson.fault and lesson.after.caught <= lesson.before.caught and lesson.after.wrong >= lesson.before.wrong:
        say_wrapped(f"On these labels, it does no better than {old.id}.", style="yellow")


def _print_next_step(old: "Trigger", lesson: "Lesson", written: Path | None, paths: list[str], labelled: int) -> None:
    if written is None:
        say_wrapped(f"\nThis is not being learned: {lesson.fault}. No file was written.", style="yellow")
        say_wrapped(
            f"Label more with --size {labelled + 50}, or add terms that find more examples. A concept may be out of "
            "reach if it is rare, or if it cannot be told from the message alone."
        )
        return
    say(f"\nWrote {written}. No card uses it yet. To compare the two:")
    known_as = old.id if old.path.parent in (written.parent, SHIPPED / "triggers") else str(old.path)
    words = ["agentguard", "replay", *paths, "--trigger", known_as, "--trigger", written.stem]
    say(f"  {shlex.join(words)}")
    say_wrapped("The precision shown there flatters the new version, since it is counted on the same labels.")
