"""`status`: each card's mode, version and recent fires."""

import time
from typing import TYPE_CHECKING, Any

from agentguard.cli.common import JsonOption, WorkspaceOption, print_json, print_table, say, warn
from agentguard.cli.switch import configure_hint
from agentguard.events import to_iso
from agentguard.workspace import SELF_PROTECTION, Workspace

if TYPE_CHECKING:
    from agentguard.config.cards import Card

_RECENT_DAYS = 7


def status(workspace: WorkspaceOption = None, as_json: JsonOption = False) -> None:
    """Show each card's mode, version and recent fires.

    Example: agentguard status --json
    """
    from agentguard.config.catalog import Catalog
    from agentguard.errors import Problems
    from agentguard.ledger.proof import sent_back
    from agentguard.world import World

    space = Workspace(workspace)
    catalog = Catalog(space, World(space.root), Problems(warn))
    rows = [_row(space, card, catalog.modes[name]) for name, card in catalog.cards.items() if name != SELF_PROTECTION]
    if as_json:
        print_json(rows)
        return
    unconfigured = [row["card"] for row in rows if row["mode"] != "off" and not row["configured"]]
    print_table(
        ("card", "mode", "version", "proof", f"fires, {_RECENT_DAYS}d", "last fire (UTC)"),
        (
            (
                row["card"],
                row["mode"] + (", unconfigured" if row["card"] in unconfigured else ""),
                row["version"],
                row["proven_by"] or ("" if row["mode"] == "off" else "unproven"),
                row["recent_fires"],
                (row["last_fire"] or "never")[:16].replace("T", " "),
            )
            for row in rows
        ),
    )
    say()
    for name in unconfigured:
        say(f"{name} checks nothing yet. {configure_hint(space, name)}")
    for row in rows:
        if row["mode"] == "shadow":
            using = f" (trigger {row['trigger']})" if row["trigger"] else ""
            say(f"{row['card']}{using} only logs. To turn it on: agentguard on {row['card']}")
    if any(row["mode"] == "on" and not row["proven_by"] for row in rows):
        say("A card is unproven until these exact bytes are installed on evidence: agentguard change --help")
    for case, reason in sent_back(space).items():
        say(f"{case} is back in review: {reason} See: agentguard ledger cases {case}", "yellow")


def _row(workspace: Workspace, card: "Card", mode: str) -> dict[str, Any]:
    from agentguard.fires import read_fires
    from agentguard.ledger.proof import proven_by

    change = proven_by(workspace, card)
    since = to_iso(time.time() - _RECENT_DAYS * 86_400)
    times = [fire.time or "" for fire in read_fires(workspace, card.name, lambda at: warn(f"{at}: damaged line"))]
    return {
        "card": card.name,
        "mode": mode,
        "configured": card.configured,
        "version": card.version,
        "trigger": card.trigger.id if card.trigger else None,
        "proof": "proven" if change else "unproven",
        "proven_by": change,
        "recent_fires": sum(each >= since for each in times),
        "last_fire": max(times, default=None),
    }
