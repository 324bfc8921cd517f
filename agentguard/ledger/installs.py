"""Puts an accepted change in force, and rolls it back.

The receipt is written before the file, so a crash leaves no unrecorded edit, and the same command finishes the job.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from agentguard.config.cards import Card
from agentguard.config.switches import Mode, read_mode, write_mode
from agentguard.ledger.changes import RecordedChange, Target, find_change, load_changes
from agentguard.ledger.integrity import require_intact
from agentguard.ledger.progress import change_progress, changed_dependency, evaluate_command
from agentguard.ledger.refusal import Refused
from agentguard.ledger.targets import AffectedCard, Trial, try_candidate
from agentguard.receipts import Receipts
from agentguard.support.files import sha256, write_atomic
from agentguard.workspace import SHIPPED, Workspace

if TYPE_CHECKING:
    from agentguard.replay.report.gate import GateDecision


def install(
    workspace: Workspace,
    name: str,
    *,
    archives: Sequence[str] = (),
    switch_on: bool = True,
    **replay: Any,
) -> RecordedChange:
    """Writes an accepted change to its file. A card that has a trigger or checks calls must pass the policy check.

    Args:
        workspace: The workspace.
        name: The change's id, or the card, trigger or file that it edits.
        archives: What the policy check reads. By default, the archives that the evaluation read.
        switch_on: Whether to switch on the cards that were scored.
        **replay: More fields of `ReplaySettings`, such as `labels`, `policy` and `ask_models`.

    Returns:
        The change, with its install receipt.

    Raises:
        InputError: If the ledger does not verify, the change is not accepted, a file has changed since it was
            evaluated, or the gate does not pass.
    """
    receipts = Receipts(workspace)
    require_intact(workspace)
    checked = _find_installable(workspace, name)
    candidate = receipts.payload(checked.after)
    if not checked.install:  # Otherwise this only finishes an install that was interrupted.
        with try_candidate(workspace, checked.target, candidate) as trial:
            gates = _pass_replay_gate(workspace, checked, trial, archives, replay)

    with receipts.writing():
        # The replay takes a while, and anything may have changed meanwhile.
        change = _find_installable(workspace, checked.id)
        if change.last("decision", "rollback") != checked.last("decision", "rollback"):
            raise Refused(f"{change.id} changed while it was being checked. Run the install again.")
        if not change.install:
            data = _install_data(workspace, change, trial, gates, switch_on)
            change.receipts.append(receipts.append("install", data))
        write_atomic(change.target.file(workspace), candidate)
        if switch_on:
            for card in change.need("install").data["modes"]:
                write_mode(workspace, card, "on", by="install")
    return change


def rollback(workspace: Workspace, name: str, *, force: bool = False) -> RecordedChange:
    """Restores the file and the cards' modes to what they were before an install.

    Args:
        workspace: The workspace.
        name: The change's id, or the card, trigger or file that it edits.
        force: Overwrites edits that were made by hand since. The receipt keeps them as a payload.

    Returns:
        The change, with its rollback receipt.

    Raises:
        InputError: If the change is not installed, another was installed on top of it, or the file was edited by hand.
    """
    receipts = Receipts(workspace)
    with receipts.writing():
        change = find_change(load_changes(workspace, consumes=False), name, prefer_installed=True)
        target = change.target
        live = target.live(workspace)
        live_hash = None if live is None else sha256(live)
        _require_on_top(change, live_hash)
        edited_by_hand = live_hash not in (change.before, change.after)
        if edited_by_hand and not force:
            raise Refused(f"{target.path} was edited after the install. To overwrite that edit, add --force.")
        installed = change.need("install")
        former = receipts.payload(change.before) if change.before else None

        _restore_modes(workspace, installed.data["modes"], remove_switch=former is None)
        if change.install:  # Otherwise this only finishes a rollback that was interrupted.
            data = {"change": change.id, "follows": installed.hash, "path": target.path, "hash": change.before}
            payloads = {"overwritten": live} if edited_by_hand and live else {}
            change.receipts.append(receipts.append("rollback", data, payloads))
        if former is None or (installed.data["created"] and _is_shipped_version(target, former)):
            target.file(workspace).unlink(missing_ok=True)
        else:
            write_atomic(target.file(workspace), former)
    return change


def _find_installable(workspace: Workspace, name: str) -> RecordedChange:
    change = find_change(load_changes(workspace, consumes=False), name)
    if change.dropped:
        raise Refused(f"{change.id} was dropped. Propose the edit again.")
    if change.decision is None:
        raise Refused(f"{change.id} has no decision. Next: {evaluate_command(change)}")
    if change.decision != "accept":
        step = change_progress(workspace, change).next
        reason = f"{change.decision_reason}. Next: {step}" if step else change.decision_reason
        raise Refused(f"the decision on {change.id} is {change.decision}: {reason}")
    live_hash = change.target.live_hash(workspace)
    already_written = change.install and live_hash == change.after
    if live_hash != change.before and not already_written:
        raise Refused(f"{change.target.path} has changed since {change.id} was proposed. Propose the edit again.")
    if changed := changed_dependency(workspace, change):
        raise Refused(f"{changed} has changed since {change.id} was evaluated. Next: {evaluate_command(change)}")
    return change


def _pass_replay_gate(
    workspace: Workspace, change: RecordedChange, trial: Trial, archives: Sequence[str], replay: dict[str, Any]
) -> dict[str, Any]:
    """Replays each affected card that needs the policy check, and returns the result for each, by name.

    The gate always runs afresh, on the candidate itself, so that no earlier pass can stand in for it.
    """
    cards = [card.candidate for card in trial.cards if needs_gate(card.candidate)]
    if not cards:
        return {}
    from agentguard.ledger.held_out import with_set_aside
    from agentguard.ledger.replay_settings import ReplaySettings

    settings = ReplaySettings(archives, **replay).or_as_evaluated(change)
    if not settings.archives:
        if not (change.held_out or any(card.trigger for card in cards)):
            return {}  # It was proven in another way, and there may be no archive at all.
        raise Refused(f"the policy check needs past sessions. Next: agentguard install {change.id} --replay ARCHIVE")
    reports = {}
    for card, report in zip(cards, settings.run(workspace, cards).reports, strict=True):
        report = replace(report, labels=with_set_aside(report.labels))
        if report.gate.verdict != "pass":
            can_label = report.gate.needs_only_labels and report.has_unlabelled_fires
            raise gate_refusal(change, card.name, report.gate, can_label=can_label)
        reports[card.name] = report.gate.as_json()
    return reports


def needs_gate(card: Card) -> bool:
    """Whether the policy check has a say in installing this card: it has a trigger, or it checks calls."""
    return card.trigger is not None or "call" in card.listens


def gate_refusal(change: RecordedChange, card: str, gate: "GateDecision", *, can_label: bool = False) -> Refused:
    """The error for a policy check that did not pass, with its reasons and what to do about them."""
    reasons = "".join(f"\n  {check.reason} ({check.rule})" for check in gate.obstacles)
    step = "mend the card, or change that limit in replay/policy.yaml"
    if can_label:
        step = f"agentguard label --change {change.id}"
    elif gate.verdict == "unknown":
        step = "replay other sessions, or ask for less in replay/policy.yaml, where null turns a limit off"
    return Refused(f"the policy check for {card} says {gate.verdict}:{reasons} Next: {step}")


def _install_data(
    workspace: Workspace, change: RecordedChange, trial: Trial, gates: dict[str, Any], switch_on: bool
) -> dict[str, Any]:
    """The facts of the install receipt."""
    scored = change.need("evaluation").data["cards"]
    proven_hashes, former_modes = {}, {}
    for card in trial.cards:
        name, trigger = card.candidate.name, card.candidate.trigger
        if name not in scored:
            continue
        proven_hashes[name] = {"card": card.candidate.hash, "trigger": trigger.hash if trigger else None}
        if switch_on:
            former_modes[name] = _current_mode(workspace, card)
    return {
        "change": change.id,
        "follows": change.need("decision").hash,
        "path": change.target.path,
        "hash": change.after,
        "created": not change.target.file(workspace).exists(),
        "gates": gates,
        "proves": proven_hashes,
        "modes": former_modes,
    }


def _current_mode(workspace: Workspace, card: AffectedCard) -> Mode:
    if switched := read_mode(workspace, card.candidate.name):
        return switched
    if card.live:
        return card.live.default_mode
    return "off"


def _require_on_top(change: RecordedChange, live_hash: str | None) -> None:
    """Only the latest install on a file can be rolled back."""
    still_written = live_hash == change.after and change.after != change.before
    rollback_interrupted = change.last("install") and still_written
    if not change.install and not rollback_interrupted:
        raise Refused(f"{change.id} is not installed")
    if change.replaced_by:
        raise Refused(f"{change.replaced_by} was installed on top. First: agentguard rollback {change.replaced_by}")


def _restore_modes(workspace: Workspace, former_modes: Mapping[str, Mode], *, remove_switch: bool) -> None:
    """A card that the operator has switched since the install keeps its mode."""
    for card, mode in former_modes.items():
        if card in workspace.card_paths() and read_mode(workspace, card) == "on":
            write_mode(workspace, card, mode, by="rollback")
            if remove_switch:
                workspace.backend.delete("switches", card)


def _is_shipped_version(target: Target, content: bytes) -> bool:
    if not target.shipped:
        return False
    shipped = SHIPPED / target.shipped
    return shipped.exists() and shipped.read_bytes() == content
