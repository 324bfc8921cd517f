"""Verifies the chain of receipts, and prunes old payloads without breaking it."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from agentguard.errors import InputError
from agentguard.events import from_iso
from agentguard.ledger.changes import RecordedChange, load_changes
from agentguard.ledger.refusal import Refused
from agentguard.receipts import ChainPosition, Receipt, Receipts
from agentguard.workspace import Workspace


@dataclass(frozen=True)
class ChainReport:
    """What `verify` found. The field names are keys of `ledger verify --json`.

    Attributes:
        records: How many receipts there are.
        head: The hash of the last one.
        pruned: How many payloads were removed by `prune`.
        faults: A line for each thing that is wrong. Empty if the chain is intact.
    """

    records: int
    head: str
    pruned: int
    faults: list[str]


def verify(workspace: Workspace, *, anchor: str | None = None) -> ChainReport:
    """Looks for altered, missing and reordered receipts, and for lost or altered payloads.

    Args:
        workspace: Whose chain to check.
        anchor: The start of an earlier head's hash, which was kept somewhere else. The chain must hold that receipt,
            which shows that it was not rebuilt as a whole.
    """
    if anchor is not None and not re.fullmatch("[0-9a-f]{8,64}", anchor):
        raise InputError(
            f"the anchor {anchor!r} should be at least the first 8 digits of a hash that `ledger verify` printed"
        )
    return _ChainVerifier(Receipts(workspace), anchor).run()


def require_intact(workspace: Workspace) -> None:
    """Raises `Refused` unless the chain verifies."""
    if faults := verify(workspace).faults:
        raise Refused(f"the receipt log is damaged: {faults[0]}. See all faults with: agentguard ledger verify")


def prune(workspace: Workspace, days: float, *, dry_run: bool = False) -> dict[str, int]:
    """Removes the payloads that no receipt of the last `days` refers to, and that no open or installed change needs.

    Returns:
        The size in bytes of each payload that was removed, or with `dry_run` would be, by hash.
    """
    if dry_run:
        return _prunable(workspace, days)
    receipts = Receipts(workspace)
    with receipts.writing():
        require_intact(workspace)  # Otherwise pruning could pass off a lost payload as a pruned one.
        sizes = _prunable(workspace, days)
        if sizes:
            receipts.append("prune", {"days": days, "payloads": sorted(sizes)})
        for payload in sizes:
            receipts.payload_path(payload).unlink()
    return sizes


class _ChainVerifier:
    """One pass over the chain, and what it has to remember on the way."""

    def __init__(self, receipts: Receipts, anchor: str | None) -> None:
        self._receipts = receipts
        self._unseen_anchor = anchor
        self._head = receipts.head()  # Read before the chain, which a writer may be extending.
        self._highest = ChainPosition()
        self._count = 0
        self._line_numbers: dict[int, int] = {}  # By receipt number.
        self._needed_by: dict[str, int | None] = {}  # By payload: a receipt's number, or None once it is pruned.
        self._superseded: set[str] = set()

    def run(self) -> ChainReport:
        faults = [*self._line_faults(), *self._gaps(), *self._head_faults(), *self._payload_faults()]
        pruned = list(self._needed_by.values()).count(None)
        return ChainReport(self._count, self._highest.hash, pruned, faults)

    def _line_faults(self) -> Iterator[str]:
        for number, line in enumerate(self._receipts.lines(), 1):
            receipt = self._receipts.parse(line)
            if receipt:
                for fault in self._receipt_faults(receipt, line):
                    yield f"{self._receipts.path}:{number}: {fault}"
                self._remember(receipt, number)
            elif line.strip() and not _is_unfinished_write(line):
                yield f"{self._receipts.path}:{number}: altered: this is not a receipt"

    def _receipt_faults(self, receipt: Receipt, line: bytes) -> Iterator[str]:
        if line.rstrip(b"\r\n") != receipt.line().encode():  # A repeated key, say, which the hash cannot see.
            yield f"altered: record {receipt.seq} is not as it was written"
        if not self._receipts.is_intact(receipt):
            yield f"altered: record {receipt.seq} does not match its hash"
        yield from self._order_faults(receipt)
        if receipt.kind == "head_lost":
            yield f"missing: head.json was gone at {receipt.time}, so records before this one may be too"
        if _supersedes(receipt) in self._superseded:
            yield f"forked: record {receipt.seq} supersedes {_supersedes(receipt)[:12]}, and so does another"
        if self._head and receipt.seq == self._head.seq and receipt.hash != self._head.hash:
            yield f"altered: record {receipt.seq} is not the one that head.json names"

    def _order_faults(self, receipt: Receipt) -> Iterator[str]:
        highest = self._highest
        if receipt.seq in self._line_numbers:
            yield f"repeated: record {receipt.seq} is also on line {self._line_numbers[receipt.seq]}"
        elif receipt.seq < highest.seq:
            yield f"reordered: record {receipt.seq} comes after record {highest.seq}"
        elif receipt.seq == highest.seq + 1 and receipt.prev != highest.hash:
            yield f"altered: record {receipt.seq} does not follow from record {highest.seq}"

    def _remember(self, receipt: Receipt, line_number: int) -> None:
        self._count += 1
        self._line_numbers[receipt.seq] = line_number
        if receipt.seq > self._highest.seq:
            self._highest = receipt
        if self._unseen_anchor and receipt.hash.startswith(self._unseen_anchor):
            self._unseen_anchor = None
        if superseded := _supersedes(receipt):
            self._superseded.add(superseded)
        self._needed_by |= dict.fromkeys(receipt.payloads.values(), receipt.seq)
        if receipt.kind == "prune":
            self._needed_by |= dict.fromkeys(receipt.data.get("payloads", ()), None)

    def _gaps(self) -> Iterator[str]:
        """The receipt numbers that are missing, up to the highest that the chain or the head knows of."""
        end = max(self._highest.seq, self._head.seq if self._head else 0) + 1
        expected = 1
        for seq in (*sorted(self._line_numbers), end):
            if seq == expected + 1:
                yield f"{self._receipts.path}: missing: record {expected}"
            elif seq > expected:
                yield f"{self._receipts.path}: missing: records {expected} to {seq - 1}"
            expected = seq + 1

    def _head_faults(self) -> Iterator[str]:
        # The head is read again, in case the very first write happened during this pass.
        if self._head is None and self._receipts.exists() and self._receipts.head() is None:
            yield f"{self._receipts.head_path}: missing or altered, so the last records may have been lost"
        if self._unseen_anchor:
            yield f"{self._receipts.path}: missing: no record has the hash {self._unseen_anchor}"

    def _payload_faults(self) -> Iterator[str]:
        for payload, seq in self._needed_by.items():
            if seq is None:
                continue
            try:
                self._receipts.payload(payload)
            except InputError as error:
                cause = str(error).partition(". Run")[0]  # Without the advice to run this very check.
                yield f"{cause} (record {seq})"


def _is_unfinished_write(line: bytes) -> bool:
    """Whether a crash could have left this line. If the head counts it all the same, it is reported as missing."""
    return not line.endswith(b"\n") and line.startswith((b"{", b"\0"))


def _supersedes(receipt: Receipt) -> str:
    return str(receipt.data.get("supersedes") or "")


def _prunable(workspace: Workspace, days: float) -> dict[str, int]:
    receipts = Receipts(workspace)
    cutoff = time.time() - days * 86400
    last_used = {payload: receipt.time for receipt in receipts.read() for payload in receipt.payloads.values()}
    needed: set[str] = set()
    for change in load_changes(workspace, consumes=False).values():
        needed.update(_payloads_needed(workspace, change))
    sizes = {}
    for payload, used in last_used.items():
        if payload not in needed and from_iso(used) <= cutoff:
            with suppress(FileNotFoundError):
                sizes[payload] = receipts.payload_path(payload).stat().st_size
    return sizes


def _payloads_needed(workspace: Workspace, change: RecordedChange) -> list[str]:
    """An installed change needs its payloads for a rollback, and an open one to be evaluated or installed."""
    if change.install:
        return list(change.need("edit").payloads.values())
    is_open = change.has_edit and change.decision != "reject" and not change.dropped
    if is_open and change.target.live_hash(workspace) == change.before:
        return [*change.need("failure").payloads.values(), *change.need("edit").payloads.values()]
    return []
