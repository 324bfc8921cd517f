"""Replays conversations under the lock, and tells which calls it stops."""

import gzip
import json
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from agentguard import Guards
from agentguard.replay import replay

MESSAGES = Path(__file__).parent.parent / "messages"
Row = dict[str, Any]


def calls_stopped(archives: Iterable[Path], *, guess_in_code: bool = False) -> tuple[set[tuple[str, str | None]], int]:
    """The session and id of each call that the lock blocks or holds, and how many calls there are."""
    with tempfile.TemporaryDirectory() as workspace:
        guards = Guards(workspace, cards={"constraint_lock": {"options": {"guess_in_code": guess_in_code}}})
        result = replay(archives, ["constraint_lock"], workspace=guards, jobs=1)
    fires = result.outcomes[0].fires
    return {(fire.session, fire.call) for fire in fires if fire.action in ("block", "hold")}, result.tool_calls


def count_stopped(tries: list[tuple[list[Row], Row]], *, guess_in_code: bool = False) -> int:
    """Replays each history as a session of its own, which ends with the call."""
    conversations = []
    for number, (history, call) in enumerate(tries):
        reply = {"role": "assistant", "content": "", "tool_calls": [{**call, "id": "tried"}]}
        conversations += [{**each, "session": f"try-{number}", "time": None} for each in [*history, reply]]
    if not conversations:
        return 0
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "tries.jsonl")
        archive.write_text("".join(json.dumps(message) + "\n" for message in conversations), "utf-8")
        return sum(call == "tried" for _, call in calls_stopped([archive], guess_in_code=guess_in_code)[0])


def rows(path: Path) -> list[Row]:
    """The lines of a JSON Lines file, which may be compressed."""
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in data.splitlines()]
