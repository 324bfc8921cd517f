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


def stops_in(conversations: list[list[Row]], *, guess_in_code: bool = False) -> list[tuple[int, str | None]]:
    """Replays each conversation as a session of its own. Gives its number, and the call's id, for each stop."""
    if not conversations:
        return []
    lines = (
        json.dumps({**message, "session": str(number), "time": None}) + "\n"
        for number, conversation in enumerate(conversations)
        for message in conversation
    )
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "conversations.jsonl")
        archive.write_text("".join(lines), "utf-8")
        stopped, _ = calls_stopped([archive], guess_in_code=guess_in_code)
    return [(int(session), call) for session, call in stopped]


def count_stopped(tries: list[tuple[list[Row], Row]], *, guess_in_code: bool = False) -> int:
    """How many of the calls are stopped, each right after its own history."""
    conversations = [
        [*history, {"role": "assistant", "content": "", "tool_calls": [{**call, "id": "tried"}]}]
        for history, call in tries
    ]
    return sum(call == "tried" for _, call in stops_in(conversations, guess_in_code=guess_in_code))


def place_of(messages: list[Row], id: str) -> int:
    """The index of the message with this id."""
    return [each["id"] for each in messages].index(id)


def through(messages: list[Row], id: str) -> list[Row]:
    """The messages up to the one with this id, and that one."""
    return messages[: place_of(messages, id) + 1]


def rows(path: Path) -> list[Row]:
    """The lines of a JSON Lines file, which may be compressed."""
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in data.splitlines()]
