"""The append-only store of receipts under state/ledger/."""

import json
from pathlib import Path

from agentguard.storage import append_line
from agentguard.workspace import Workspace


def record_consume(
    workspace: Workspace, *, run: str, identifier: str, path: Path, hash: str | None, status: str
) -> None:
    """Records that a run loaded a file. `status` is `read`, `invalid` or `missing`."""
    record = {"run": run, "identifier": identifier, "path": str(path), "hash": hash, "status": status}
    append_line(workspace.state / "ledger" / "receipts.jsonl", json.dumps(record))
