"""`label`: judge a random sample of fires, one key each."""

import getpass
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agentguard.cli import sources
from agentguard.cli.common import JsonOption, WorkspaceOption, print_json, say
from agentguard.errors import InputError
from agentguard.events import to_iso
from agentguard.workspace import Workspace

if TYPE_CHECKING:
    from agentguard.replay.labels.sampling import Item
    from agentguard.replay.labels.store import Label, Labels
    from agentguard.replay.report.results import Result

_FRAME_ROWS = 16  # The headings, keys and blank lines of one screen.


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
    from agentguard.cli import results
    from agentguard.replay.labels import sampling
    from agentguard.replay.labels.spreadsheet import import_csv, to_csv
    from agentguard.replay.labels.store import Labels, labels_path
    from agentguard.replay.report.backtest import backtest, load_card

    space = Workspace(workspace)
    subject, *others = sources.subjects(card or (None if trigger else ["challenge_card"]), trigger)
    if others:
        raise InputError("label takes one card or trigger. Its labels then serve every version.")
    if not (paths or export or import_):
        raise InputError("name the archives to sample, as in: agentguard label sessions/")
    by = by or _user()
    chosen = load_card(space, subject)
    store = Labels(labels or labels_path(space, chosen))
    sources.check_output(export, space, [*(paths or ()), store.path])
    summary: dict[str, Any] = {"file": str(store.path), "choices": store.choices(chosen)}
    if import_:
        summary["imported"] = import_csv(import_, store, store.choices(chosen), by=by, at=to_iso(time.time()))

    rows, result = list(store.values()), None
    if paths:
        start, end = sources.period(since, until)
        options = sources.read_options(format, reader, column, dates)
        with sources.progress_bar() as progress:
            settings = {"since": start, "until": end, "ask_models": ask_models, "jobs": jobs, "progress": progress}
            report = backtest(space, paths, [subject], labels=store.path, policy=None, options=options, **settings)
            result = report.results[0]
            items = (sampling.sample_misses if misses else sampling.sample_fires)(result, size, seed)
        results.print_warnings(report)
        store = result.labels
        if not (export or import_ or as_json):
            _ask([item for item in items if _is_open(item, store, by if again else None)], len(items), result, by)
        if misses:
            sampling.adopt_labels(items, result)
        rows = [store.get(item.label.key, item.label) for item in items]
        summary |= {"sample": len(rows), "remaining": sum(not row.label for row in rows)}
        summary |= {"precision": result.precision.as_json(), "misses": result.misses_json()}
    if export:
        export.write_bytes(to_csv(rows))
        summary["exported"] = len(rows)
    if as_json:
        import msgspec

        print_json(summary | {"items": msgspec.to_builtins(rows)})
    else:
        _print_summary(summary, store, result, export, misses)


def _user() -> str:
    with suppress(OSError, KeyError, ImportError):
        return getpass.getuser()
    return "unknown"


def _is_open(item: "Item", store: "Labels", by: str | None) -> bool:
    known = store.get(item.label.key)
    return known is None or by not in (None, known.by)


def _ask(items: "list[Item]", total: int, result: "Result", by: str) -> None:
    from msgspec.structs import replace
    from rich.console import Console

    store, index = result.labels, 0
    keys = {str(number): name for number, name in enumerate(store.choices(result.card), 1)}
    while index < len(items):
        item = items[index]
        Console().clear()
        _show(item, f"{total - len(items) + index + 1} of {total}", result, keys, store.get(item.label.key), by)
        key = _read_key([*keys, "s", "b", "q"])
        if key == "q":
            break
        if key in keys:
            store.add([replace(item.label, label=keys[key], by=by, at=to_iso(time.time()))])
        index = max(index - 1, 0) if key == "b" else index + 1
    if items:
        Console().clear()


def _show(item: "Item", position: str, result: "Result", keys: dict[str, str], known: "Label | None", by: str) -> None:
    from agentguard.cli.results import say_pieces
    from agentguard.replay.labels.store import CHOICES

    blank, fire = item.label, result.keys.get(item.label.key)
    say(f"{position}  ", "bold", end="")
    say(f"{result.name} {'fired' if fire else 'did not fire'}  {blank.key}\n", "dim")
    width, height = shutil.get_terminal_size()
    room = max((height - _FRAME_ROWS - len(blank.text) // width - min(blank.text.count("\n"), 8)) // 2, 2)
    own = item.author in ("assistant", "call")
    say("Operator, before" if own else "Assistant, before", "dim")
    say(f"{_fit(blank.before, room, width, keep_end=True)}\n")
    say("Tool call" if item.author == "call" else item.author.capitalize(), "cyan")
    say_pieces(item.pieces, one_line=blank.text.count("\n") > 8)
    say(f"{fire.action}: {fire.reason}\n" if fire and fire.action != "attach" else "", "yellow")
    say("Assistant, after", "dim")
    say(f"{_fit(blank.after, room, width, keep_end=False)}\n")
    for key, name in keys.items():
        say(f"  {key}  ", "bold", end="")
        say(f"{name.replace('_', ' '):17}", end="")
        mine = known is not None and known.by == by and known.label == name
        say(CHOICES[name].meaning + "  <- your label" * mine, "green" if mine else "dim")
    say("  s skip   b back   q quit. Each label is saved at once." + "\n" * (not sys.stdout.isatty()), "dim")


def _fit(text: str, rows: int, width: int, *, keep_end: bool) -> str:
    """A long turn must not push the message off the screen."""
    if sum(len(line) // width + 1 for line in text.split("\n")) <= rows:
        return text or "(nothing)"
    text, size = " ".join(text.split()), rows * width - 2
    return text if len(text) <= size else f"…{text[-size:]}" if keep_end else f"{text[:size]}…"


def _read_key(allowed: list[str]) -> str:
    while True:
        try:
            key = (typer.getchar() if sys.stdin.isatty() else sys.stdin.read(1)).lower()
        except (KeyboardInterrupt, EOFError):
            return "q"
        if not key or key in allowed:
            return key or "q"
        if key.strip() and not sys.stdin.isatty():
            raise InputError(f"standard input: {key!r} is not a key. Choose from: {', '.join(allowed)}.")


def _print_summary(
    summary: dict[str, Any], store: "Labels", result: "Result | None", export: Path | None, misses: bool
) -> None:
    from agentguard.cli.results import print_precision
    from agentguard.replay.report.results import count

    if "imported" in summary:
        say(f"Imported: {', '.join(f'{number:,} {name}' for name, number in summary['imported'].items())}")
    if result and not summary["sample"]:
        cause = "passed nothing over" if misses else "fired on machinery alone" if result.fires else "did not fire"
        say(f"Nothing to label: {result.name} {cause}.")
    elif result:
        pool = (
            f"{result.passed_over:,} passed over" if misses else f"{count(len(result.judged), 'fire')} not on machinery"
        )
        say(
            f"{result.name}: {summary['sample'] - summary['remaining']} of {summary['sample']} labelled", "bold", end=""
        )
        say(f", sampled from {pool}")
        print_precision(result)
    if store:
        labellers = ", ".join(sorted({each.by for each in store.values()}))
        say(f"{store.path} has {count(len(store), 'label')}, by {labellers}", "dim")
    if export:
        say(f"Wrote {count(summary['exported'], 'row')} to {export}. Labels: {', '.join(summary['choices'])}")
        if summary.get("remaining"):
            say("Next: fill in the label column, then run this with --import in place of --export.", "dim")
    elif result and summary["remaining"]:
        say("Next: run this again to resume.", "dim")
    elif result and summary["sample"]:
        say("Next: replay with --gate. To label more, raise --size; --again asks about others' labels.", "dim")
