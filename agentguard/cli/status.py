"""`status`: each card's mode, version and recent fires."""

import time
from typing import TYPE_CHECKING, NamedTuple

from agentguard.cli.common import JsonOption, WorkspaceOption, print_json, print_table, say, warn
from agentguard.cli.switch import configure_hint
from agentguard.events import to_iso
from agentguard.workspace import SELF_PROTECTION, Workspace

if TYPE_CHECKING:
    from agentguard.config.cards import Card

_RECENT_DAYS = 7


class _CardStatus(NamedTuple):
    """One card's row. The fields are the keys of `--json`."""

    card: str
    mode: str
    configured: bool
    version: str
    trigger: str | None
    proof: str
    proven_by: str | None
    recent_fires: int
    last_fire: str | None

    @property
    def needs_options(self) -> bool:
        return self.mode != "off" and not self.configured


def status(workspace: WorkspaceOption = None, as_json: JsonOption = False) -> None:
    """Show each card's mode, version and recent fires.

    Example: agentguard status --json
    """
    from agentguard.config.catalog import Catalog
    from agentguard.errors import Problems
    from agentguard.world import World

    space = Workspace(workspace)
    catalog = Catalog(space, World(space.root), Problems(warn))
    cards = [card for card in catalog.cards.values() if card.name != SELF_PROTECTION]
    rows = [_card_status(space, card, catalog.modes[card.name]) for card in cards]
    if as_json:
        print_json([row._asdict() for row in rows])
        return
    print_table(("card", "mode", "version", "proof", f"fires, {_RECENT_DAYS}d", "last fire (UTC)"), map(_cells, rows))
    say()
    _print_hints(space, rows)


def _card_status(workspace: Workspace, card: "Card", mode: str) -> _CardStatus:
    from agentguard.fires import read_fires
    from agentguard.ledger.proof import proven_by

    change = proven_by(workspace, card)
    since = to_iso(time.time() - _RECENT_DAYS * 86_400)
    fires = read_fires(workspace, card.name, lambda where: warn(f"{where}: damaged line"))
    fire_times = [fire.time or "" for fire in fires]
    return _CardStatus(
        card=card.name,
        mode=mode,
        configured=card.configured,
        version=card.version,
        trigger=card.trigger.id if card.trigger else None,
        proof="proven" if change else "unproven",
        proven_by=change,
        recent_fires=sum(fire_time >= since for fire_time in fire_times),
        last_fire=max(fire_times, default=None),
    )


def _cells(row: _CardStatus) -> tuple[object, ...]:
    mode = f"{row.mode}, unconfigured" if row.needs_options else row.mode
    without_proof = "" if row.mode == "off" else "unproven"
    last_fire = (row.last_fire or "never")[:16].replace("T", " ")
    return row.card, mode, row.version, row.proven_by or without_proof, row.recent_fires, last_fire


def _print_hints(workspace: Workspace, rows: list[_CardStatus]) -> None:
    from agentguard.ledger.proof import sent_back

    for row in rows:
        if row.needs_options:
            say(f"{row.card} checks nothing yet. {configure_hint(workspace, row.card)}")
    for row in rows:
        if row.mode == "shadow":
            using = f" (trigger {row.trigger})" if row.trigger else ""
            say(f"{row.card}{using} only logs. To turn it on: agentguard on {row.card}")
    if any(row.mode == "on" and not row.proven_by for row in rows):
        say("A card is unproven until these exact bytes are installed on evidence: agentguard change --help")
    for case, reason in sent_back(workspace).items():
        say(f"{case} is back in review: {reason} See: agentguard ledger cases {case}", "yellow")
