"""The three challenge triggers made of patterns, side by side, on labelled messages from people to assistants.

The real ones, on which 2.0.0 was tuned, are from Aider-AI/aider, palimondo/BookMinder, collinskatie/checkmate,
entireio/cli, Firedogs2x/Houdoku-2, pkuppens/my_chat_gpt, badlogic/pi-mono and twardoch/twat-search.
"""

import json
import time
from collections.abc import Iterator
from pathlib import Path

from agentguard.events import Message
from agentguard.replay import Subject, replay
from agentguard.triggers import Trigger
from agentguard.workspace import SHIPPED
from benchmarks.figures import Figure

VERSIONS = ("1.0.0", "1.1.0", "2.0.0")
TUNED = "used in tuning 2.0.0"
UNSEEN = "model-written, not used in tuning"


def made_up(*files: str) -> Iterator[tuple[str, Message]]:
    """The messages in these files of benchmarks/messages, each with its label."""
    for name in files:
        text = (Path(__file__).parent.parent / "messages" / name).read_text("utf-8")
        for group in text.split("\n## ")[1:]:
            heading, *lines = group.splitlines()
            for line in lines:
                yield heading.split()[0], Message(author="operator", text=line.replace("\\n", "\n"))


def figures(data: Path) -> Iterator[Figure]:
    lines = (data / "language" / "challenge.jsonl").read_text("utf-8").splitlines()
    rows = [row for row in map(json.loads, lines) if row["label"] != "unclear"]
    messages = [Message(author="operator", text=row["text"]) for row in rows]
    archives = [str(SHIPPED / "replay" / "sample.jsonl"), str(data / "archives" / "claude-code")]
    replayed = replay(archives, [Subject("challenge_card", f"challenge@{v}") for v in VERSIONS], workspace=SHIPPED)

    for version, outcome in zip(VERSIONS, replayed.outcomes, strict=True):
        trigger = Trigger(SHIPPED / "triggers" / f"challenge@{version}.yaml")
        fired, took = [], []
        for message in messages:  # Once each, from cold: RE2 is far quicker on text that it has seen.
            start = time.thread_time()
            fired.append(bool(trigger.match(message)))
            took.append(1000 * (time.thread_time() - start))

        groups: dict[str, list[bool]] = {}
        for row, fire in zip(rows, fired, strict=True):
            groups.setdefault("challenge" if row["label"] == "challenge" else row["sample"], []).append(fire)
        default = version == VERSIONS[-1]
        for name, group, target in (
            ("Challenges caught", "challenge", {"at_least": 0.55}),
            ("False fires, random messages", "random", {"at_most": 0.02}),
            ("False fires, look-alikes", "enriched", {}),
        ):
            hits = groups[group]
            yield Figure.share(name, sum(hits), len(hits), note=TUNED, column=version, **(target if default else {}))
        for name, challenge in (("Made-up challenges caught", True), ("False fires, made-up messages", False)):
            hits = [
                bool(trigger.match(each))
                for label, each in made_up("challenge.txt")
                if (label == "challenge") == challenge
            ]
            yield Figure.share(name, sum(hits), len(hits), note=UNSEEN, column=version)
        on_machinery = sum(fire.author == "machine" for fire in outcome.fires)
        total = replayed.messages["machine"]
        yield Figure.share("Fires on machinery", on_machinery, total, at_most=0 if default else None, column=version)
        yield Figure.timing("CPU time a message", took, at_most=0.3 if default else None, column=version)
