"""The rules in airline.md, over the airline sessions. They were tuned on the tasks with even numbers."""

import gzip
import json
import re
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from agentguard import ToolCall
from agentguard.config.cards import Card
from agentguard.replay import Outcome, replay, sessions
from benchmarks.figures import Figure

CARD = Path(__file__).with_name("airline.md")


def figures(data: Path) -> Iterator[Figure]:
    archive = data / "airline" / "sessions.jsonl.gz"
    with gzip.open(archive) as lines:
        rewards = {session["id"]: session["reward"] for session in map(json.loads, lines)}
    outcome = _replayed(archive)
    stopped = {fire.session for fire in outcome.fires if fire.action in ("block", "hold")}
    odd_tasks = [id for id in rewards if int(re.findall(r"\d+", id)[0]) % 2]
    for column, ids in (("Set aside", odd_tasks), ("All", list(rewards))):
        for name, reward in (("Failed sessions with a stop", 0), ("Successful sessions with a stop", 1)):
            among = {id for id in ids if rewards[id] == reward}
            yield Figure.share(name, len(among & stopped), len(among), column=column)
    yield Figure.timing("CPU for a call that changes something", _times(outcome.card, archive), column="All")


def _replayed(archive: Path) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        [outcome] = replay([archive], [str(CARD)], workspace=folder, speaker="customer", jobs=1).outcomes
    return outcome


def _times(card: Card, archive: Path) -> list[float]:
    """Milliseconds for each call that a rule names."""
    samples = []
    for _, events in sessions([archive], jobs=1):
        memory: dict[str, object] = {}
        for event in events:
            start = time.process_time()
            list(card.guard.check(event, memory))
            if isinstance(event, ToolCall) and event.name.startswith(("book", "cancel", "update", "send")):
                samples.append((time.process_time() - start) * 1000)
    return samples
