"""The append-only store under state/ledger/, in which each receipt holds the hash of the one before.

receipts.jsonl   the chain
head.json        its last acknowledged link, without which a lost tail would go unnoticed
payloads/        original bytes, named by their hash; retention may remove these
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
from agentguard.workspace import Workspace

# Set for an evaluator's process: what it loads is a trial, and proves nothing about a live run.
EVALUATING = "AGENTGUARD_EVALUATING"


class Link(msgspec.Struct, frozen=True, kw_only=True):
    v: int = 1
    seq: int = 0
    hash: str = ""


class Receipt(Link, frozen=True, kw_only=True, forbid_unknown_fields=True):
    prev: str
    time: str
    kind: str
    data: dict[str, Any]
    payloads: dict[str, str]

    @property
    def id(self) -> str:
        return self.hash[:12]

    def true_hash(self) -> str:
        return _true_hash(msgspec.structs.asdict(self))

    def line(self) -> str:
        return _canonical(msgspec.structs.asdict(self))


class Receipts:
    """Writers take a lock. Readers need none and write nothing."""

    def __init__(self, workspace: Workspace) -> None:
        self.folder = workspace.state / "ledger"
        self.path = self.folder / "receipts.jsonl"
        self.head_path = self.folder / "head.json"

    def writing(self) -> AbstractContextManager[None]:
        """Keeps other writers out, so that what was read inside still holds at the append."""
        return locked(self.folder)

    def append(self, kind: str, data: Mapping[str, Any], payloads: Mapping[str, bytes] | None = None) -> Receipt:
        """Returns once the receipt is on disk. The cost does not grow with the chain."""
        with self.writing():
            last = self._recover()
            hashes = {name: sha256(content) for name, content in (payloads or {}).items()}
            for name, content in (payloads or {}).items():
                write_atomic(self.payload_path(hashes[name]), content)
            return self._write(last, kind, data, hashes)

    def read(self, *kinds: str) -> Iterator[Receipt]:
        """Receipts of these kinds, or of all, oldest first. An altered one is not believed, and is left to `verify`."""
        # Most of a long chain is consume receipts, and looking for a word is far cheaper than parsing them.
        skip = bool(kinds) and "consume" not in kinds
        for line in self.lines():
            receipt = None if skip and b'"kind":"consume"' in line else self.parse(line)
            if receipt and (not kinds or receipt.kind in kinds) and receipt.true_hash() == receipt.hash:
                yield receipt

    def lines(self) -> Iterator[bytes]:
        with suppress(FileNotFoundError, NotADirectoryError), self.path.open("rb") as file:
            yield from file

    def parse(self, line: bytes) -> Receipt | None:
        try:
            record = json.loads(line)
            if (
                isinstance(record, dict)
                and record.get("v") != 1
                and _true_hash(record | {"v": 1}) != record.get("hash")
            ):
                self._check_version(record.get("v"))  # Where the hash shows that only `v` changed, that is damage.
            return msgspec.convert(record, Receipt)
        except InputError:
            raise
        except (ValueError, RecursionError, msgspec.ValidationError):
            return None

    def head(self) -> Link | None:
        """None if it is missing, or is not as it would have been written."""
        try:
            written = self.head_path.read_bytes()
            head = msgspec.json.decode(written, type=Link)
        except (FileNotFoundError, NotADirectoryError, UnicodeDecodeError, msgspec.DecodeError):
            return None
        self._check_version(head.v)
        whole = written.strip() == msgspec.json.encode(head) and head.v == 1
        return head if whole and (head.seq > 0 or head == Link()) else None

    def begun(self) -> bool:
        """The head is written before anything else, so if this holds and there is none, it was lost."""
        return self.path.exists() or (self.folder / "payloads").exists()

    def payload_path(self, hash: str) -> Path:
        if not re.fullmatch("[0-9a-f]{64}", hash):
            raise InputError(f"{self.path}: {hash!r} cannot name a payload. Run: agentguard ledger verify")
        return self.folder / "payloads" / hash

    def payload(self, hash: str) -> bytes:
        path = self.payload_path(hash)
        if not path.is_file():
            raise InputError(f"{path}: these bytes were pruned or lost")
        if sha256(content := path.read_bytes()) != hash:
            raise InputError(f"{path}: these bytes were altered. Run: agentguard ledger verify")
        return content

    def _check_version(self, version: Any) -> None:
        if isinstance(version, int) and version > 1:
            raise InputError(f"{self.folder}: format {version} needs a newer agentguard")

    def _write(self, last: Link, kind: str, data: Mapping[str, Any], payloads: dict[str, str]) -> Receipt:
        plain = json.loads(json.dumps(data))  # Hash what a reader will get back.
        now = to_iso(time.time())
        receipt = Receipt(seq=last.seq + 1, prev=last.hash, time=now, kind=kind, data=plain, payloads=payloads)
        receipt = msgspec.structs.replace(receipt, hash=receipt.true_hash())
        append_line(self.path, receipt.line(), durable=True)
        self._move_head(receipt)
        return receipt

    def _move_head(self, link: Link) -> None:
        write_atomic(self.head_path, msgspec.json.encode(Link(seq=link.seq, hash=link.hash)) + b"\n")

    def _recover(self) -> Link:
        """The link to go on from. It clears up after a crash, and never covers up a loss."""
        head = self.head()
        if head is None and not self.head_path.exists() and not self.begun():
            self._move_head(head := Link())
        with self.path.open("a+b") as file:
            start, line = _line_before(file, file.seek(0, os.SEEK_END))
            last = self.parse(line)
            if line and last is None and not line.endswith(b"\n"):
                last = self.parse(_line_before(file, start)[1])
                if head and (last.seq if last else 0) >= head.seq:  # Nobody was told that it had been written.
                    file.truncate(start)
        if head is None:
            return self._write(last or Link(), "head_lost", {}, {})
        return last if last and last.seq > head.seq else head


def record_consume(
    workspace: Workspace, *, run: str, identifier: str, path: Path, hash: str | None, status: str
) -> None:
    """Records that a run loaded a file. `status` is `read`, `invalid` or `missing`."""
    if not os.environ.get(EVALUATING):
        data = {"run": run, "identifier": identifier, "path": locate(workspace, path), "hash": hash, "status": status}
        Receipts(workspace).append("consume", data)


def locate(workspace: Workspace, path: Path) -> str:
    """Where a file really is. Inside the workspace that is relative, so receipts hold when the folder moves."""
    real, root = Path(os.path.realpath(path)), os.path.realpath(workspace.root)
    return (real.relative_to(root) if real.is_relative_to(root) else real).as_posix()


def _true_hash(record: Mapping[str, Any]) -> str:
    return sha256(_canonical({key: value for key, value in record.items() if key != "hash"}).encode())


def _canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def _line_before(file: BinaryIO, end: int) -> tuple[int, bytes]:
    """The line that ends at this offset, and where it starts."""
    size = 4096
    while True:
        start = file.seek(max(0, end - size))
        block = file.read(end - start)
        cut = block.rfind(b"\n", 0, -1) + 1
        if cut or not start:
            return start + cut, block[cut:]
        size *= 4
