"""Checks the chain, and prunes payloads without breaking it."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass, field

from agentguard.errors import InputError
from agentguard.events import from_iso
from agentguard.ledger.changes import load_changes
from agentguard.ledger.edits import Refused
from agentguard.receipts import Link, Receipt, Receipts
from agentguard.workspace import Workspace


@dataclass
class Audit:
    records: int = 0
    head: str = ""
    pruned: int = 0
    faults: list[str] = field(default_factory=list)


def verify(workspace: Workspace, *, anchor: str | None = None) -> Audit:
    """Finds altered, missing and reordered records. `anchor` is an earlier head, kept somewhere else."""
    if anchor is not None and not re.fullmatch("[0-9a-f]{8,64}", anchor):
        raise InputError(f"the anchor {anchor!r} should be at least the first 8 digits of a head's hash")
    store, audit = Receipts(workspace), Audit()
    head = store.head()  # Before the log, which a writer may be extending.
    last = Link()
    places: dict[int, int] = {}  # The line of each record.
    payloads: dict[str, int | None] = {}  # The record that needs each one, or None once it is pruned.
    superseded: set[str] = set()
    for number, line in enumerate(store.lines(), 1):
        place, receipt = f"{store.path}:{number}", store.parse(line)
        if receipt is None:
            # What a crash cut short was never acknowledged, or else the head is beyond it.
            if line.strip() and (line.endswith(b"\n") or not line.startswith((b"{", b"\0"))):
                audit.faults.append(f"{place}: altered: this is not a receipt")
            continue
        audit.records += 1
        if line.rstrip(b"\r\n") != receipt.line().encode():  # A repeated key, say, which the hash cannot see.
            audit.faults.append(f"{place}: altered: record {receipt.seq} is not as it was written")
        audit.faults += (f"{place}: {fault}" for fault in _faults(receipt, last, places, superseded))
        if head and receipt.seq == head.seq and receipt.hash != head.hash:
            audit.faults.append(f"{place}: altered: record {receipt.seq} is not the one that was acknowledged")
        anchor = None if anchor and receipt.hash.startswith(anchor) else anchor
        places[receipt.seq] = number
        last = receipt if receipt.seq > last.seq else last
        payloads |= dict.fromkeys(receipt.payloads.values(), receipt.seq)
        if receipt.kind == "prune":
            payloads |= dict.fromkeys(receipt.data.get("payloads", ()))

    expected = 1
    for seq in (*sorted(places), max(last.seq, head.seq if head else 0) + 1):
        if seq > expected:
            span = f"record {expected}" if seq == expected + 1 else f"records {expected} to {seq - 1}"
            audit.faults.append(f"{store.path}: missing: {span}")
        expected = seq + 1
    if head is None and (store.begun() or store.head_path.exists()) and store.head() is None:
        audit.faults.append(f"{store.head_path}: missing or altered, so a lost tail cannot be ruled out")
    if anchor:
        audit.faults.append(f"{store.path}: missing: no record has the hash {anchor}")
    for hash, needed_by in payloads.items():
        try:
            audit.pruned += needed_by is None
            if needed_by is not None:
                store.payload(hash)
        except InputError as error:
            audit.faults.append(f"{str(error).partition('. Run')[0]} (record {needed_by})")
    audit.head = last.hash
    return audit


def _faults(receipt: Receipt, last: Link, seen: dict[int, int], superseded: set[str]) -> list[str]:
    faults = []
    if receipt.true_hash() != receipt.hash:
        faults.append(f"altered: record {receipt.seq} does not match its hash")
    if receipt.seq in seen:
        faults.append(f"repeated: record {receipt.seq} is also on line {seen[receipt.seq]}")
    elif receipt.seq < last.seq:
        faults.append(f"reordered: record {receipt.seq} comes after record {last.seq}")
    elif receipt.seq == last.seq + 1 and receipt.prev != last.hash:
        faults.append(f"altered: record {receipt.seq} does not follow from record {last.seq}")
    if receipt.kind == "head_lost":
        faults.append(f"missing: the head was gone at {receipt.time}, so records before this one may be too")
    if former := str(receipt.data.get("supersedes") or ""):
        if former in superseded:
            faults.append(f"forked: record {receipt.seq} supersedes {former[:12]}, and so does another")
        superseded.add(former)
    return faults


def require_intact(workspace: Workspace) -> None:
    if faults := verify(workspace).faults:
        raise Refused(f"the ledger does not verify: {faults[0]}. See all faults with: agentguard ledger verify")


def prune(workspace: Workspace, days: float, *, dry_run: bool = False) -> dict[str, int]:
    """Removes payloads that no record of the last `days` names. Returns the size of each."""
    store = Receipts(workspace)
    if dry_run:
        return _prunable(workspace, days)
    with store.writing():
        require_intact(workspace)  # Otherwise pruning could pass off a lost payload as a retired one.
        if sizes := _prunable(workspace, days):
            store.append("prune", {"days": days, "payloads": sorted(sizes)})
        for hash in sizes:
            store.payload_path(hash).unlink()
    return sizes


def _prunable(workspace: Workspace, days: float) -> dict[str, int]:
    store, cutoff = Receipts(workspace), time.time() - days * 86400
    newest = {hash: each.time for each in store.read() for hash in each.payloads.values()}
    for change in load_changes(workspace, consumes=False).values():
        if change.install:
            needed = [change.need("edit")]  # For a rollback.
        elif (
            change.last("edit") and change.decision != "reject" and change.target.live_hash(workspace) == change.before
        ):
            needed = [change.need("failure"), change.need("edit")]  # It may yet be evaluated or installed.
        else:
            continue
        for hash in (hash for receipt in needed for hash in receipt.payloads.values()):
            newest.pop(hash, None)
    sizes = {}
    for hash, used in newest.items():
        with suppress(FileNotFoundError):
            if from_iso(used) <= cutoff:
                sizes[hash] = store.payload_path(hash).stat().st_size
    return sizes
