"""Erases what the ledger and the janitor's scans quote of some sessions, and leaves the chain verifiable.

A payload is pruned, as by `ledger prune`. A receipt's text is replaced in its line, which keeps its hash, so that the
links and any anchor hold. A later receipt of kind "forget" vouches for what the line then says.
"""

import json
from typing import Any

from msgspec.structs import replace

from agentguard.erasure.quotes import FORGOTTEN, Quotes
from agentguard.receipts import Receipt, Receipts
from agentguard.support.files import rewrite_lines
from agentguard.workspace import Workspace

# These hold the workspace's own files, which a rollback needs byte for byte, or no text.
_NOT_QUOTING = ("consume", "edit", "install", "rollback", "consolidation", "prune", "forget")


def erase_from_scans(workspace: Workspace, quotes: Quotes) -> int:
    """Returns how many of the janitor's scans were changed."""
    return rewrite_lines(workspace.state / "janitor" / "scans.jsonl", lambda line: _scan_without(line, quotes))


def erase_from_ledger(workspace: Workspace, quotes: Quotes) -> int:
    """Returns how many payloads and receipts were changed."""
    receipts = Receipts(workspace)
    if not any(_quoting(receipts, quotes)):  # Then nothing is written, not even a lock.
        return 0
    with receipts.writing():
        payloads, rewritten = _quoting(receipts, quotes)
        # The receipts come first, so that the chain verifies wherever a crash stops this.
        if payloads:
            receipts.append("prune", {"days": 0, "payloads": sorted(payloads)})
        if rewritten:
            receipts.append("forget", {"rewritten": {new.hash: new.computed_hash() for new in rewritten.values()}})
        for payload in payloads:
            receipts.payload_path(payload).unlink()
        lines = {old: f"{new.line()}\n".encode() for old, new in rewritten.items()}
        rewrite_lines(receipts.path, lambda line: lines.get(line.rstrip(b"\r\n"), line))
    return len(payloads) + len(rewritten)


def _quoting(receipts: Receipts, quotes: Quotes) -> tuple[set[str], dict[bytes, Receipt]]:
    """The hashes of the payloads to prune, and by its line each receipt as it is to be."""
    payloads: set[str] = set()
    files: set[str] = set()
    rewritten = {}
    for receipt in receipts.read():
        if receipt.kind in _NOT_QUOTING:
            files.update(receipt.payloads.values())
            continue
        for name, hash in receipt.payloads.items():
            if (path := receipts.payload_path(hash)).is_file() and _is_theirs(receipt, name, path.read_bytes(), quotes):
                payloads.add(hash)
        if (data := _without(receipt.data, quotes)) != receipt.data:
            rewritten[receipt.line().encode()] = replace(receipt, data=data)
    return payloads - files, rewritten


def _is_theirs(receipt: Receipt, name: str, payload: bytes, quotes: Quotes) -> bool:
    if receipt.kind == "failure" and name in ("input", "output"):
        run, items = receipt.data.get("run"), receipt.data.get("items", ())
        if run in quotes.sessions or any(map(quotes.names_message, items)):
            return True
        if any(item.startswith(f"{run}/") for item in items):  # Another session said the same.
            return False
    return quotes.found_in(payload.decode(errors="replace"))


def _without(value: Any, quotes: Quotes, key: str = "") -> Any:
    """A JSON value without the texts that quote the sessions, or that are kept under one of their messages' ids."""
    if isinstance(value, dict):
        return {_without(name, quotes): _without(item, quotes, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_without(item, quotes, key) for item in value]
    if not isinstance(value, str):
        return value
    is_prose = " " in value or not value.isascii()  # A path or an id may be made of the same words.
    return FORGOTTEN if quotes.names_message(key) or (is_prose and quotes.found_in(value)) else value


def _scan_without(line: bytes, quotes: Quotes) -> bytes:
    try:
        scan = json.loads(line)
    except ValueError:
        return b"" if quotes.found_in(line.decode(errors="replace")) else line
    kept = _without(scan, quotes)
    return line if kept == scan else json.dumps(kept).encode() + b"\n"
