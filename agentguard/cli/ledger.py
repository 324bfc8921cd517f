"""`agentguard ledger`: the cases, their public board, and the upkeep of the receipts."""

from pathlib import Path
from typing import Annotated

import typer

from agentguard.cli import cases
from agentguard.cli.common import JsonOption, WorkspaceOption, print_json, print_table, say, warn
from agentguard.cli.receipts import refusals
from agentguard.workspace import Workspace

ledger = typer.Typer(
    no_args_is_help=True,
    help="Keep a record of what broke and what mended it, and publish it safely.",
    epilog="Example: agentguard ledger cases",
)

for _command, _example in (
    (cases.record, "record --problem 'The deploy tool took a misheard name.' --evidence run.log"),
    (cases.cases, "cases --status blocked"),
    (cases.observe, "observe case-001 --model llama3.2"),
    (cases.validate, "validate case-001 --command 'pytest tests/test_deploy.py'"),
    (cases.consolidate, "consolidate case-001 --when deploy"),
):
    ledger.command(epilog=f"Example: agentguard ledger {_example}", rich_help_panel="Cases")(_command)

DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Write nothing at all.")]


@ledger.command(epilog="Example: agentguard ledger publish public", rich_help_panel="Publishing")
def publish(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Gets ledger.json and index.html.")],
    check: Annotated[bool, typer.Option("--check", help="Write nothing, and look for drift between the two.")] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Generate the public ledger and its board. A blocked case is left out, and the exit status is 1."""
    from agentguard.ledger import publishing

    space = Workspace(workspace)
    if check:
        faults, behind = publishing.check(space, folder)
        if behind:
            warn(f"the private ledger has moved on since. Run: agentguard ledger publish {folder}")
        if as_json:
            print_json({"ok": not faults, "faults": faults, "behind": behind})
        else:
            say(
                "\n".join([*faults, f"Next: agentguard ledger publish {folder}"])
                if faults
                else "The board matches ledger.json."
            )
        raise typer.Exit(bool(faults))
    with refusals(as_json):
        done = publishing.publish(space, folder)
    files = [str(folder / name) for name in (publishing.LEDGER, publishing.BOARD)]
    published = [case["case_id"] for case in done.cases]
    if not published and not done.blocked:
        warn(f"the workspace {space.root} has no cases. Add some with `ledger record` or `ledger import`.")
    if as_json:
        outcomes = {"imported": done.imported, "redacted": done.redacted, "blocked": done.blocked}
        print_json({"files": files, "published": published, **outcomes})
    else:
        imported = f" ({len(done.imported)} imported, not proven here)" if done.imported else ""
        total = len(published) + len(done.blocked)
        say(f"Published {len(published)} of {total} cases{imported} to {' and '.join(files)}.")
        for word, colour, found in (("Redacted", "yellow", done.redacted), ("Blocked", "red", done.blocked)):
            for id, reasons in found.items():
                say(f"{word} {id}: {'; '.join(reasons)}", colour)
        say(f"Next: agentguard ledger cases {next(iter(done.blocked))}" if done.blocked else f"Next: open {files[1]}")
    raise typer.Exit(bool(done.blocked))


@ledger.command("import", epilog="Example: agentguard ledger import ledger.json", rich_help_panel="Publishing")
def import_(
    file: Annotated[Path, typer.Argument(help="A ledger in the public format.")],
    renumber: Annotated[bool, typer.Option("--renumber", help="Give a new id to a case whose id is taken.")] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Read a public ledger into the private one, with its cases marked as imported."""
    from agentguard.ledger.public import case_faults, import_ledger

    result = import_ledger(Workspace(workspace), file, renumber=renumber)
    for case in (case for group in result.values() for case in group):
        if faults := case_faults(case.public):
            warn(f"{case.id} cannot be published as it is: {'; '.join(faults)}")
    if as_json:
        print_json({name: [case.id for case in group] for name, group in result.items()})
    else:
        counts = ", ".join(f"{len(group)} {name}" for name, group in result.items())
        say(f"Cases: {counts}. They count as imported, not as proven here.\nNext: agentguard ledger cases")


@ledger.command(epilog="Example: agentguard ledger janitor --tasks tasks.jsonl --dry-run", rich_help_panel="Upkeep")
def janitor(
    tasks: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Else the workspace's tasks.jsonl.")] = None,
    days: Annotated[float, typer.Option(min=0, metavar="N", help="How far back to read fires.")] = 7,
    dry_run: DryRunOption = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Group what needs repair in fire logs, receipts and overdue tasks, and give a short plan."""
    from agentguard.ledger.janitor import scan

    result = scan(Workspace(workspace), tasks or (), days=days, dry_run=dry_run)
    if as_json:
        print_json(result.as_json())
    elif not result.findings:
        say("Nothing needs repair.")
    else:
        new = set(result.new)
        say(f"{len(result.findings)} to repair, {len(new) or 'nothing'} new{' (dry run)' if dry_run else ''}.", "bold")
        rows = (
            [
                name,
                len(group),
                len(new.intersection(group)),
                f"{group[0].subject}: {' '.join(group[0].detail.split())[:120]}",
            ]
            for name, group in result.groups.items()
        )
        print_table(["Repair class", "Open", "New", "First"], rows)
        say("Plan (nothing was changed; each step needs a receipt of its own):")
        for number, step in enumerate(result.plan, 1):
            say(f"  {number}. {step['step']}")


@ledger.command(epilog="Example: agentguard ledger verify", rich_help_panel="Upkeep")
def verify(
    anchor: Annotated[
        str | None, typer.Option(metavar="HASH", help="An earlier head that must be in the chain.")
    ] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find any altered, missing or reordered record."""
    from agentguard.ledger import integrity

    audit = integrity.verify(Workspace(workspace), anchor=anchor)
    if as_json:
        print_json({"ok": not audit.faults, **vars(audit)})
    elif audit.faults:
        say("\n".join(audit.faults), "red")
        say("Next: restore state/ledger/ from a backup, or move it aside to start a new chain.")
    elif audit.records:
        pruned = f" Pruned payloads: {audit.pruned:,}." if audit.pruned else ""
        say(f"The chain is intact. Records: {audit.records:,}.{pruned} Head: {audit.head[:16]}", "green")
    else:
        say("There are no receipts yet.")
    raise typer.Exit(bool(audit.faults))


@ledger.command(epilog="Example: agentguard ledger prune --older-than 90", rich_help_panel="Upkeep")
def prune(
    older_than: Annotated[float, typer.Option(min=0, metavar="DAYS", help="Keep what is newer than this.")],
    dry_run: DryRunOption = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Remove old payloads. The chain still verifies, and what a rollback or an open change needs is kept."""
    from agentguard.ledger import integrity

    with refusals(as_json):
        sizes = integrity.prune(Workspace(workspace), older_than, dry_run=dry_run)
    if as_json:
        print_json({"payloads": len(sizes), "bytes": sum(sizes.values()), "dry_run": dry_run})
    else:
        say(f"Payloads {'to remove' if dry_run else 'removed'}: {len(sizes):,} ({sum(sizes.values()):,} bytes).")
        say("Next: run it again without --dry-run" if dry_run else "Next: agentguard ledger verify")
