"""`agentguard ledger`: the casebook, its public copy, and the upkeep of the receipt log."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agentguard.cli import cases
from agentguard.cli.common import JsonOption, WorkspaceOption, print_json, print_table, say, warn
from agentguard.cli.receipts import exit_if_refused
from agentguard.workspace import Workspace

if TYPE_CHECKING:
    from agentguard.ledger.janitor import JanitorReport
    from agentguard.ledger.publishing import Publication

ledger = typer.Typer(
    no_args_is_help=True,
    help="Keep a casebook of what broke and what mended it, and look after the receipt log.\n\n"
    "The guards work without any of this.",
    epilog="Example: agentguard ledger cases",
)

for _command, _example in (
    (cases.record, "record --problem 'The deploy tool took a misheard name.' --evidence run.log"),
    (cases.cases, "cases --status review_pending"),
    (cases.observe, "observe case-001 --model llama3.2"),
    (cases.validate, "validate case-001 --command 'pytest tests/test_deploy.py'"),
    (cases.consolidate, "consolidate case-001 --when deploy"),
):
    ledger.command(epilog=f"Example: agentguard ledger {_example}", rich_help_panel="The casebook")(_command)

DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Only report, and write nothing.")]


@ledger.command(epilog="Example: agentguard ledger publish public", rich_help_panel="Optional: sharing the casebook")
def publish(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The folder in which to write ledger.json and index.html.")
    ],
    check: Annotated[
        bool,
        typer.Option("--check", help="Write nothing. Check that the two files match and are still fit to publish."),
    ] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a public copy of the casebook, as JSON and as a web page, with private details removed.

    A case that is incomplete or cannot be made safe is withheld, and the exit status is then 1.
    """
    from agentguard.ledger import publishing

    space = Workspace(workspace)
    if check:
        faults, behind = publishing.check_published(space, folder)
        _print_check(folder, faults, behind, as_json)
        raise typer.Exit(bool(faults))
    with exit_if_refused(as_json):
        publication = publishing.publish(space, folder)
    if not publication.cases and not publication.blocked:
        warn(f"the workspace {space.root} has no cases. Add some with `ledger record` or `ledger import`.")
    _print_publication(publication, folder / publishing.LEDGER_FILE, folder / publishing.BOARD_FILE, as_json)
    raise typer.Exit(bool(publication.blocked))


@ledger.command(
    "import", epilog="Example: agentguard ledger import ledger.json", rich_help_panel="Optional: sharing the casebook"
)
def import_(
    file: Annotated[Path, typer.Argument(help="A ledger.json, as `publish` writes it.")],
    renumber: Annotated[bool, typer.Option("--renumber", help="Give a new id to a case whose id is taken.")] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add the cases of a public casebook to yours, marked as imported."""
    from agentguard.ledger.public import case_faults, import_ledger

    result = import_ledger(Workspace(workspace), file, renumber=renumber)
    for group in result.values():
        for case in group:
            if faults := case_faults(case.public):
                warn(f"{case.id} cannot be published as it is: {'; '.join(faults)}")
    if as_json:
        print_json({name: [case.id for case in group] for name, group in result.items()})
    else:
        counts = ", ".join(f"{len(group)} {name}" for name, group in result.items())
        say(f"Cases: {counts}. They count as imported, not as proven here.\nNext: agentguard ledger cases")


@ledger.command(
    epilog="Example: agentguard ledger janitor --tasks tasks.jsonl --dry-run", rich_help_panel="Optional: upkeep"
)
def janitor(
    tasks: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="Tasks as JSON Lines, each with an id and a due time. Default: tasks.jsonl in the workspace.",
        ),
    ] = None,
    days: Annotated[float, typer.Option(min=0, metavar="N", help="How many days of fires to read.")] = 7,
    dry_run: DryRunOption = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """List what needs attention, with a short plan. It repairs nothing itself.

    It finds guards that fail, repeated stops, unfinished changes, damaged records and overdue tasks.
    """
    from agentguard.ledger.janitor import scan

    report = scan(Workspace(workspace), tasks or (), days=days, dry_run=dry_run)
    if as_json:
        print_json(report.as_json())
    elif report.findings:
        _print_findings(report, dry_run)
    else:
        say("Nothing needs repair.")


@ledger.command(epilog="Example: agentguard ledger verify", rich_help_panel="Optional: upkeep")
def verify(
    anchor: Annotated[
        str | None,
        typer.Option(
            metavar="HASH",
            help="A hash that an earlier verify printed. If the log no longer has it, the log was rewritten.",
        ),
    ] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check the receipt log for altered, missing or reordered records. Exits with 1 if there are any."""
    from agentguard.ledger import integrity

    report = integrity.verify(Workspace(workspace), anchor=anchor)
    if as_json:
        print_json({"ok": not report.faults, **asdict(report)})
    elif report.faults:
        say("\n".join(report.faults), "red")
        say("Next: restore state/ledger/ from a backup, or move it aside to start a new receipt log.")
    elif report.records:
        pruned = f" Saved copies pruned: {report.pruned:,}." if report.pruned else ""
        say(f"The receipt log is intact. Records: {report.records:,}.{pruned} Last hash: {report.head[:16]}", "green")
    else:
        say("There are no receipts yet.")
    raise typer.Exit(bool(report.faults))


@ledger.command(epilog="Example: agentguard ledger prune --older-than 90", rich_help_panel="Optional: upkeep")
def prune(
    older_than: Annotated[
        float, typer.Option(min=0, metavar="DAYS", help="Delete the copies that are older than this.")
    ],
    dry_run: DryRunOption = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Delete old copies of files and inputs that were saved with receipts.

    The receipts stay and still verify. What a rollback or an unfinished change needs is kept.
    """
    from agentguard.ledger import integrity

    with exit_if_refused(as_json):
        sizes = integrity.prune(Workspace(workspace), older_than, dry_run=dry_run)
    if as_json:
        print_json({"payloads": len(sizes), "bytes": sum(sizes.values()), "dry_run": dry_run})
    elif dry_run:
        say(f"Saved copies to remove: {len(sizes):,} ({sum(sizes.values()):,} bytes).")
        say("Next: run it again without --dry-run")
    else:
        say(f"Saved copies removed: {len(sizes):,} ({sum(sizes.values()):,} bytes).")
        say("Next: agentguard ledger verify")


def _print_check(folder: Path, faults: list[str], behind: bool, as_json: bool) -> None:
    if behind:
        warn(f"your casebook has changed since this was published. Run: agentguard ledger publish {folder}")
    if as_json:
        print_json({"ok": not faults, "faults": faults, "behind": behind})
    elif faults:
        say("\n".join([*faults, f"Next: agentguard ledger publish {folder}"]))
    else:
        say("index.html matches ledger.json.")


def _print_publication(publication: "Publication", ledger_file: Path, board_file: Path, as_json: bool) -> None:
    published = [case["case_id"] for case in publication.cases]
    if as_json:
        print_json(
            {
                "files": [str(ledger_file), str(board_file)],
                "published": published,
                "imported": publication.imported,
                "redacted": publication.redacted,
                "blocked": publication.blocked,
            }
        )
        return
    counts = f"{len(published)} of {len(published) + len(publication.blocked)} cases"
    if publication.imported:
        counts += f" ({len(publication.imported)} imported, not proven here)"
    say(f"Published {counts} to {ledger_file} and {board_file}.")
    for case_id, reasons in publication.redacted.items():
        say(f"Redacted {case_id}: {'; '.join(reasons)}", "yellow")
    for case_id, reasons in publication.blocked.items():
        say(f"Withheld {case_id}: {'; '.join(reasons)}", "red")
    if publication.blocked:
        say(f"Next: agentguard ledger cases {next(iter(publication.blocked))}")
    else:
        say(f"Next: open {board_file}")


def _print_findings(report: "JanitorReport", dry_run: bool) -> None:
    new = set(report.new)
    heading = f"{len(report.findings)} to repair, {len(new) or 'nothing'} new"
    if dry_run:
        heading += " (dry run)"
    say(f"{heading}.", "bold")
    rows = []
    for repair_class, group in report.groups.items():
        detail = " ".join(group[0].detail.split())[:120]
        rows.append([repair_class, len(group), len(new.intersection(group)), f"{group[0].subject}: {detail}"])
    print_table(["Problem", "Open", "New", "First"], rows)
    say("Plan (nothing was changed):")
    for number, step in enumerate(report.plan, 1):
        say(f"  {number}. {step['step']}")
