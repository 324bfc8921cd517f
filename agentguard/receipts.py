"""The append-only store under state/ledger/, in which each receipt holds the hash of the one before.

receipts.jsonl   the chain of receipts, one a line
head.json        the number and hash of the last one written, without which a lost tail would go unnoticed
payloads/        the files that receipts refer to, each named by its hash; `ledger prune` removes old ones
"""

import json
import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from agentguard.errors import InputError
from agentguard.events import to_iso
from agentguard.support.files import append_line, locked, sha256, write_atomic
from agentguard.support.versions import FORMAT, check_format
from agentguard.workspace import Workspace

# Set in an evaluator's environment. What an evaluator loads is only being tried, so it gets no consume receipt.
EVALUATING = "AGENTGUARD_EVALUATING"


class ChainPosition(msgspec.Struct, frozen=True, kw_only=True):
    """A receipt's number, counted from 1, and its hash. The defaults are the position before the first receipt."""

    v: int = FORMAT
    seq: int = 0
    hash: str = ""


class Receipt(ChainPosition, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One record in the chain.

    Attributes:
        prev: The hash of the receipt before it.
        time: When it was written, in ISO 8601.
        kind: What it records, such as "edit", "decision", "consume" or "case".
        data: The facts. Their keys depend on the kind.
        payloads: The hash of each file that is kept with it, by name.
    """

    prev: str
    time: str
    kind: str
    data: dict[str, Any]
    payloads: dict[str, str]

    @property
    def id(self) -> str:
        """The start of its hash, which is how people are shown it."""
        return self.hash[:12]

    def computed_hash(self) -> str:
        """The hash of its contents, which equals `hash` unless it was altered."""
        return _hash_record(msgspec.structs.asdict(self))

    def line(self) -> str:
        """The receipt exactly as it is stored, without the line ending."""
        return _canonical_json(msgspec.structs.asdict(self))


class Receipts:
    """A workspace's chain of receipts. Writers take a file lock; readers need none and write nothing.

    Args:
        workspace: The workspace whose state/ledger/ holds the chain.

    Example:
        >>> receipts = Receipts(Workspace())
        >>> for receipt in receipts.read("decision"):
        ...     print(receipt.data["change"], receipt.data["decision"])
    """

    def __init__(self, workspace: Workspace) -> None:
        self.folder = workspace.state / "ledger"
        self.path = self.folder / "receipts.jsonl"
        self.head_path = self.folder / "head.json"

    def writing(self) -> AbstractContextManager[None]:
        """Keeps other writers out, so that what is read inside the `with` block still holds at an append. May nest."""
        return locked(self.folder)

    def append(self, kind: str, data: Mapping[str, Any], payloads: Mapping[str, bytes] | None = None) -> Receipt:
        """Adds a receipt. The cost does not grow with the chain.

        Args:
            kind: What it records.
            data: The facts, as JSON values.
            payloads: The contents of any files to keep with it, by name.

        Returns:
            The receipt, once it is on disk.
        """
        with self.writing():
            previous = self._end_of_chain()
            hashes = {}
            for name, content in (payloads or {}).items():
                hashes[name] = sha256(content)
                write_atomic(self.payload_path(hashes[name]), content)
            return self._write(previous, kind, data, hashes)

    def read(self, *kinds: str) -> Iterator[Receipt]:
        """Receipts of these kinds, or of all, oldest first. Altered ones are left out; `ledger verify` reports them."""
        # Most of a long chain is consume receipts, and looking for a word is far cheaper than parsing them.
        skip_consumes = bool(kinds) and "consume" not in kinds
        for line in self.lines():
            if skip_consumes and b'"kind":"consume"' in line:
                continue
            receipt = self.parse(line)
            if receipt and (not kinds or receipt.kind in kinds) and self.is_intact(receipt):
                yield receipt

    def is_intact(self, receipt: Receipt) -> bool:
        """Whether it is as it was written, or as `forget` left it and recorded in a later receipt."""
        computed = receipt.computed_hash()
        if computed == receipt.hash:
            return True
        vouching = (self.parse(line) for line in self.lines() if b'"kind":"forget"' in line)
        return any(
            later.computed_hash() == later.hash and later.data["rewritten"].get(receipt.hash) == computed
            for later in vouching
            if later and later.kind == "forget"
        )

    def lines(self) -> Iterator[bytes]:
        """The raw lines of the chain, with their line endings."""
        with suppress(FileNotFoundError, NotADirectoryError), self.path.open("rb") as file:
            yield from file

    def parse(self, line: bytes) -> Receipt | None:
        """The receipt on this line, or None if it holds none. The hash is not checked.

        Raises:
            InputError: If a newer agentguard wrote the line.
        """
        try:
            record = json.loads(line)
            if isinstance(record, dict) and record.get("v") != FORMAT and not _only_version_altered(record):
                self._refuse_newer(record.get("v"))
            return msgspec.convert(record, Receipt)
        except InputError:
            raise
        except (ValueError, RecursionError, msgspec.ValidationError):
            return None

    def head(self) -> ChainPosition | None:
        """What head.json says, or None if it is missing or is not exactly as it would have been written."""
        try:
            written = self.head_path.read_bytes()
            head = msgspec.json.decode(written, type=ChainPosition)
        except (FileNotFoundError, NotADirectoryError, UnicodeDecodeError, msgspec.DecodeError):
            return None
        self._refuse_newer(head.v)
        if head.v != FORMAT or written.strip() != msgspec.json.encode(head):
            return None
        if head.seq <= 0 and head != ChainPosition():
            return None
        return head

    def exists(self) -> bool:
        """Whether anything was ever written. The head is written first, so a store that exists should have one."""
        return self.head_path.exists() or self.path.exists() or (self.folder / "payloads").exists()

    def payload_path(self, hash: str) -> Path:
        """Where the payload with this hash is kept. The file may have been pruned."""
        if not re.fullmatch("[0-9a-f]{64}", hash):
            raise InputError(f"{self.path}: {hash!r} is not the hash of a saved copy. Run: agentguard ledger verify")
        return self.folder / "payloads" / hash

    def payload(self, hash: str) -> bytes:
        """The contents of the payload with this hash.

        Raises:
            InputError: If it was pruned, lost or altered.
        """
        path = self.payload_path(hash)
        if not path.is_file():
            raise InputError(f"{path}: this saved copy was pruned or lost")
        content = path.read_bytes()
        if sha256(content) != hash:
            raise InputError(f"{path}: this saved copy was altered. Run: agentguard ledger verify")
        return content

    def _refuse_newer(self, version: object) -> None:
        """Any other wrong version is damage, which `ledger verify` must be able to read past and report."""
        if isinstance(version, int) and version > FORMAT:
            check_format(version, self.folder)

    def _write(self, previous: ChainPosition, kind: str, data: Mapping[str, Any], payloads: dict[str, str]) -> Receipt:
        plain = json.loads(json.dumps(data))  # Hash what a reader will get back.
        now = to_iso(time.time())
        receipt = Receipt(seq=previous.seq + 1, prev=previous.hash, time=now, kind=kind, data=plain, payloads=payloads)
        receipt = msgspec.structs.replace(receipt, hash=receipt.computed_hash())
        append_line(self.path, receipt.line(), durable=True)
        self._write_head(ChainPosition(seq=receipt.seq, hash=receipt.hash))
        return receipt

    def _write_head(self, head: ChainPosition) -> None:
        write_atomic(self.head_path, msgspec.json.encode(head) + b"\n")

    def _end_of_chain(self) -> ChainPosition:
        """What the next receipt follows. This repairs what a crash left behind, but never hides a loss."""
        head = self.head()
        if head is None and not self.exists():
            head = ChainPosition()
            self._write_head(head)
        last = self._recover_last_receipt(head)
        if head is None:
            return self._write(last, "head_lost", {}, {})
        if last.seq > head.seq:  # A crash came between writing the receipt and writing the head.
            return last
        return head

    def _recover_last_receipt(self, head: ChainPosition | None) -> ChainPosition:
        """The last receipt in the file. An unfinished line after it is cut off, unless the head counts that line."""
        with self.path.open("a+b") as file:
            start, line = _line_ending_at(file, file.seek(0, os.SEEK_END))
            last = self.parse(line)
            if last or not line or line.endswith(b"\n"):
                return last or ChainPosition()
            _, previous_line = _line_ending_at(file, start)
            previous = self.parse(previous_line) or ChainPosition()
            if head and previous.seq >= head.seq:
                file.truncate(start)
            return previous


def record_consume(
    workspace: Workspace, *, run: str, identifier: str, path: Path, hash: str | None, status: str
) -> None:
    """Records that a run loaded a file, unless this process is an evaluator.

    Args:
        workspace: Whose chain gets the receipt.
        run: The run's name.
        identifier: What the run calls the file, such as a card's name.
        path: The file.
        hash: The SHA-256 of its contents, or None if there were none.
        status: "read", "invalid" or "missing".
    """
    if not os.environ.get(EVALUATING):
        data = {"run": run, "identifier": identifier, "path": locate(workspace, path), "hash": hash, "status": status}
        Receipts(workspace).append("consume", data)


def locate(workspace: Workspace, path: Path) -> str:
    """A file's path as receipts record it, with symbolic links resolved and forward slashes.

    Args:
        workspace: The workspace.
        path: The file, which need not exist.

    Returns:
        A path relative to the workspace, so that receipts still hold when the folder moves. For a file outside it,
        the absolute path.
    """
    real = Path(os.path.realpath(path))
    root = os.path.realpath(workspace.root)
    if real.is_relative_to(root):
        return real.relative_to(root).as_posix()
    return real.as_posix()


def _hash_record(record: Mapping[str, Any]) -> str:
    return sha256(_canonical_json({key: value for key, value in record.items() if key != "hash"}).encode())


def _only_version_altered(record: dict[str, Any]) -> bool:
    """Whether the hash shows that this release wrote the record, and that its `v` was changed afterwards."""
    return _hash_record(record | {"v": FORMAT}) == record.get("hash")


def _canonical_json(value: Any) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def _line_ending_at(file: BinaryIO, end: int) -> tuple[int, bytes]:
    """The start and the contents of the line that ends at this offset. Reads backwards in growing blocks."""
    size = 4096
    while True:
        block_start = file.seek(max(0, end - size))
        block = file.read(end - block_start)
        line_start = block.rfind(b"\n", 0, -1) + 1
        if line_start > 0 or block_start == 0:
            return block_start + line_start, block[line_start:]
        size *= 4
