"""Remembers which messages were put before somebody who may go on to write a candidate.

A label's own date does not always tell. A spreadsheet is dated when it was last saved, a label file may be kept
anywhere, and a message that was set aside may be read with `show` or `search`.
"""

import time
from collections.abc import Iterable
from pathlib import Path

import msgspec

from agentguard.errors import InputError
from agentguard.replay.labels.store import Labels, labels_folder
from agentguard.support.files import locked, write_atomic
from agentguard.support.versions import FORMAT, check_format
from agentguard.workspace import Workspace


class _ShownFile(msgspec.Struct):
    v: int = FORMAT
    keys: dict[str, float] = {}


def first_shown(workspace: Workspace) -> dict[str, float]:
    """By the key of a message or a call, the time at which it was first shown.

    Raises:
        InputError: If the record is damaged.
    """
    path = _path(workspace)
    if not path.exists():
        return {}
    try:
        shown = msgspec.json.decode(path.read_bytes(), type=_ShownFile)
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: not a record of what was shown: {error}. Restore it, or delete it.") from None
    check_format(shown.v, f"{path}: v")
    return shown.keys


def record_shown(workspace: Workspace, keys: Iterable[str]) -> set[str]:
    """Notes that these messages and calls are being shown. Returns the keys of those that had not been before."""
    new = set(keys) - first_shown(workspace).keys()
    if new:
        with locked(labels_folder(workspace)):
            times = dict.fromkeys(sorted(new), time.time()) | first_shown(workspace)
            write_atomic(_path(workspace), msgspec.json.encode(_ShownFile(keys=times)) + b"\n")
    return new


def set_aside_keys(workspace: Workspace) -> set[str]:
    """The keys of the messages and calls that are set aside, for whichever card."""
    return {key for path in labels_folder(workspace).glob("set-aside/*.jsonl") for key in Labels(path)}


def _path(workspace: Workspace) -> Path:
    return labels_folder(workspace) / "shown.json"
