"""`status`: each card's mode, version and recent fires, and how each rule was understood."""

import time
from collections import Counter
from textwrap import shorten
from typing import TYPE_CHECKING, Any, NamedTuple

from agentguard.cli.common import JsonOption, StoreOption, WorkspaceOption, print_json, print_table, say, warn
from agentguard.cli.layout import say_wrapped
from agentguard.cli.switch import configure_hint, warn_if_unused
from agentguard.config.code_record import CardSummary, recorded_cards
from agentguard.config.switches import Mode, read_mode
from agentguard.errors import InputError
from agentguard.events import to_iso
from agentguard.support.backends import StoreDown
from agentguard.workspace import MAIN_CARDS, SELF_PROTECTION, SHIPPED, Workspace

if TYPE_CHECKING:
    from agentguard.config.catalog import Catalog

_RECENT_DAYS = 7
_WEAKEST_FIRST = ("off", "shadow", "on")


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
    in_code: bool
    rules: list[dict[str, Any]]

    @property
    def needs_options(self) -> bool:
        return self.mode != "off" and not self.configured

    @property
    def is_unused_extra(self) -> bool:
        """Whether it is one of the rarer shipped cards, is off, and has never been used here."""
        is_extra = self.card not in (*MAIN_CARDS, "rules") and (SHIPPED / "cards" / f"{self.card}.md").exists()
        return is_extra and self.mode == "off" and not (self.last_fire or self.proven_by or self.in_code)


def status(workspace: WorkspaceOption = None, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Show which cards are on, off or in shadow, and how often they fired.

    For each rule of a `rules` card, it also says how the rule was understood.

    Example: agentguard status --json
    """
    from agentguard.config.catalog import Catalog
    from agentguard.errors import Problems
    from agentguard.world import World

    space = Workspace(workspace, store=store)
    warn_if_unused(space)  # This raises if the store is down, where a catalog would go on with the default modes.
    catalog = Catalog(space, World(space.root), Problems(warn))
    recorded = recorded_cards(space)
    names = dict.fromkeys(name for name in [*catalog.cards, *recorded] if name != SELF_PROTECTION)
    rows = [_card_status(space, catalog, name, recorded.get(name)) for name in names]
    if as_json:
        print_json([row._asdict() for row in rows])
        return
    headings = ("card", "mode", "version", "proof", f"fires, {_RECENT_DAYS}d", "last fire (UTC)")
    print_table(headings, (_cells(row) for row in rows if not row.is_unused_extra))
    if unused := [row.card for row in rows if row.is_unused_extra]:
        say()
        say_wrapped(", ".join(unused), "Optional, and off: ")
    say()
    for row in rows:
        _print_rules(row)
    _print_hints(space, rows)


def _card_status(workspace: Workspace, catalog: "Catalog", name: str, recorded: CardSummary | None) -> _CardStatus:
    """A card's row. What a program has `recorded` of it stands in for any file of that name, as it does live."""
    from agentguard.fires import read_fires
    from agentguard.ledger.proof import proven_by

    def mode_of(switch: str, default: Mode) -> Mode:
        return _recorded_mode(workspace, switch, default) if recorded else catalog.modes[switch]

    card = recorded or CardSummary.of(catalog.cards[name])
    change = proven_by(workspace, catalog.cards[name]) if name in catalog.cards else None
    since = to_iso(time.time() - _RECENT_DAYS * 86_400)
    recent: Counter[str] = Counter()  # By first term.
    last_fire = ""
    for fire in read_fires(workspace, name, lambda where: warn(f"{where}: damaged line")):
        last_fire = max(last_fire, fire.time or "")
        recent["".join(fire.terms[:1])] += (fire.time or "") >= since
    mode = mode_of(name, card.default_mode)
    rules = [
        {
            "rule": part.name,
            "mode": min(mode, mode_of(f"{name}.{part.name}", part.default_mode), key=_WEAKEST_FIRST.index),
            "says": part.says,
            "understood": part.understood,
            "recent_fires": recent[part.name],
        }
        for part in card.parts
    ]
    return _CardStatus(
        card=name,
        mode=mode,
        configured=card.configured,
        version=card.version,
        trigger=card.trigger,
        proof="proven" if change else "unproven",
        proven_by=change,
        recent_fires=recent.total(),
        last_fire=last_fire or None,
        in_code=(recorded is not None and recorded.in_code) or name in workspace.in_code.card_names,
        rules=rules,
    )


def _recorded_mode(workspace: Workspace, switch: str, default: Mode) -> Mode:
    try:
        return read_mode(workspace, switch) or default
    except StoreDown:
        raise
    except InputError as error:
        warn(f"{error} Until it is mended, a guard that stops calls is on.")
        return "on"


def _cells(row: _CardStatus) -> tuple[object, ...]:
    mode = f"{row.mode}, unconfigured" if row.needs_options else row.mode
    without_proof = "" if row.mode == "off" else "unproven"
    last_fire = (row.last_fire or "never")[:16].replace("T", " ")
    name = f"{row.card} (in code)" if row.in_code else row.card
    return name, mode, row.version, row.proven_by or without_proof, row.recent_fires, last_fire


def _print_rules(row: _CardStatus) -> None:
    for rule in row.rules:
        say(f"{row.card}.{rule['rule']}", "bold", end="")
        say(f"  {rule['mode']}; fires in {_RECENT_DAYS} days: {rule['recent_fires']}")
        if rule["says"]:
            say(f"  {rule['says']}", "dim")
        stops, when, expression = rule["understood"].partition(" when ")
        say(f"  It {stops}{when}{shorten(expression, 70, placeholder=' ...')}")
    if row.rules:
        say()


def _print_hints(workspace: Workspace, rows: list[_CardStatus]) -> None:
    from agentguard.ledger.proof import sent_back

    if workspace.store is not None:
        say(f"Modes and fires are those in {workspace.place}.")
    for row in rows:
        if row.needs_options:
            say(f"{row.card} checks nothing yet. {configure_hint(workspace, row.card)}")
    for row in rows:
        if row.mode == "shadow":
            using = f" (trigger {row.trigger})" if row.trigger else ""
            say(f"{row.card}{using} only logs. To turn it on: agentguard on {row.card}")
    if any(row.mode == "on" and not row.proven_by for row in rows):
        say("Unproven cards work as usual. To prove one on your sessions: agentguard install CARD --replay ARCHIVE")
    for case, reason in sent_back(workspace).items():
        say(f"{case} is back in review: {reason} See: agentguard ledger cases {case}", "yellow")
