"""Puts an accepted candidate in force, and takes it back.

The receipt is written before the file, so a crash leaves no unrecorded edit, and the same command finishes the job.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from agentguard.config.cards import Card
from agentguard.config.switches import read_mode, write_mode
from agentguard.ledger.changes import Change, evaluate_hint, find_change, load_changes, moved_since
from agentguard.ledger.edits import Refused
from agentguard.ledger.integrity import require_intact
from agentguard.ledger.targets import trial
from agentguard.receipts import Receipts
from agentguard.support.files import sha256, write_atomic
from agentguard.workspace import SHIPPED, Workspace


def install(
    workspace: Workspace,
    name: str,
    *,
    archives: Sequence[str] = (),
    switch_on: bool = True,
    **replay: Any,
) -> Change:
    """Needs an accepted decision and, for a card with a trigger, a passing replay gate, for exactly these bytes.

    `replay` holds further options for the gate's `backtest`.
    """
    receipts = Receipts(workspace)
    require_intact(workspace)
    change = _installable(workspace, name)
    target, candidate = change.target, receipts.payload(change.after)
    if not change.install:
        with trial(workspace, target, candidate) as tried:
            gates = _gates(workspace, change, [card for _, card in tried.cards], archives, replay)

    with receipts.writing():
        # The replay takes a while, and anything may have changed meanwhile.
        checked, change = change, _installable(workspace, change.id)
        if change.last("decision", "rollback") != checked.last("decision", "rollback"):
            raise Refused(f"{change.id} changed while it was being checked. Run the install again.")
        if not change.install:
            scored = change.need("evaluation").data["cards"]
            cards = [(old, new) for old, new in tried.cards if new.name in scored]
            record = {
                "change": change.id,
                "follows": change.need("decision").hash,
                "path": target.path,
                "hash": change.after,
                "created": not target.file(workspace).exists(),
                "gates": gates,
                "proves": {
                    new.name: {"card": new.hash, "trigger": new.trigger and new.trigger.hash} for _, new in cards
                },
                "modes": {
                    new.name: read_mode(workspace, new.name) or (old.default_mode if old else "off")
                    for old, new in (cards if switch_on else ())
                },
            }
            change.receipts.append(receipts.append("install", record))
        write_atomic(target.file(workspace), candidate)
        for card in change.need("install").data["modes"] if switch_on else ():
            write_mode(workspace, card, "on", by="install")
    return change


def rollback(workspace: Workspace, name: str, *, force: bool = False) -> Change:
    """Restores the former bytes and modes. `force` overwrites later edits by hand, and keeps them as a payload."""
    receipts = Receipts(workspace)
    with receipts.writing():
        change = find_change(load_changes(workspace, consumes=False), name, installed=True)
        target, installed = change.target, change.last("install")
        live = target.live(workspace)
        live_hash = None if live is None else sha256(live)
        unfinished = live_hash == change.after != change.before
        if not installed or not (change.install or unfinished):
            raise Refused(f"{change.id} is not installed")
        if change.replaced_by:
            raise Refused(f"{change.replaced_by} was installed on top. First: agentguard rollback {change.replaced_by}")
        by_hand = live_hash not in (change.before, change.after)
        if by_hand and not force:
            raise Refused(f"{target.path} was edited after the install. To overwrite that edit, add --force.")
        former = receipts.payload(change.before) if change.before else None

        for card, mode in installed.data["modes"].items():
            if card in workspace.card_paths() and read_mode(workspace, card) == "on":
                write_mode(workspace, card, mode, by="rollback")
                if former is None:
                    workspace.switch_path(card).unlink()
        if change.install:
            record = {"change": change.id, "follows": installed.hash, "path": target.path, "hash": change.before}
            change.receipts.append(
                receipts.append("rollback", record, {"overwritten": live} if by_hand and live else {})
            )
        shipped = SHIPPED / target.shipped if target.shipped and installed.data["created"] else None
        if former is None or (shipped and shipped.exists() and shipped.read_bytes() == former):
            target.file(workspace).unlink(missing_ok=True)
        else:
            write_atomic(target.file(workspace), former)
    return change


def _installable(workspace: Workspace, name: str) -> Change:
    change = find_change(load_changes(workspace, consumes=False), name)
    if change.decision is None:
        raise Refused(f"{change.id} has no decision. Next: {evaluate_hint(change)}")
    if change.decision != "accept":
        raise Refused(f"the decision on {change.id} is {change.decision}: {change.need('decision').data['reason']}")
    if change.target.live_hash(workspace) not in (change.before, change.after if change.install else change.before):
        raise Refused(f"{change.target.path} has changed since {change.id} was proposed. Propose the edit again.")
    if moved := moved_since(workspace, change):
        raise Refused(f"{moved} has changed since {change.id} was evaluated. Next: {evaluate_hint(change)}")
    return change


def _gates(
    workspace: Workspace,
    change: Change,
    cards: list[Card],
    archives: Sequence[str],
    replay: dict[str, Any],
) -> dict[str, Any]:
    """The gate runs here, on the candidate, so no earlier pass can stand in for it."""
    cards = [card for card in cards if card.trigger]
    if not cards:
        return {}
    from agentguard.archives import ReadOptions
    from agentguard.replay.report.backtest import backtest

    evaluated = change.need("evaluation").data
    if not archives and (stored := evaluated.get("options")) and replay.get("options") in (None, ReadOptions()):
        replay = replay | {"options": ReadOptions(**stored | {"readers": tuple(stored["readers"])})}
    if not (archives := archives or evaluated.get("archives") or ()):
        raise Refused(
            f"a card with a trigger needs the replay gate. Next: agentguard install {change.id} --replay ARCHIVE"
        )
    if evaluated.get("labels") and not replay.get("labels"):
        replay = replay | {"labels": Path(evaluated["labels"])}
    results = backtest(workspace, archives, cards, **replay).results
    for card, result in zip(cards, results, strict=True):
        if result.gate.verdict != "pass":
            reasons = "".join(f"\n  {reason}" for reason in result.gate.reasons)
            raise Refused(f"the replay gate for {card.name} says {result.gate.verdict}:{reasons}")
    return {card.name: result.gate.as_json() for card, result in zip(cards, results, strict=True)}
