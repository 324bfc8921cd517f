"""Writes the made-up sample archive and its labels: python benchmarks/sample.py

The operator's scenes are in sample_scenes.txt. This spreads them over 40 days among routine questions and machinery.
"""

import json
import random
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from agentguard.replay import Subject
from agentguard.replay.labels.sampling import sample_fires, sample_misses
from agentguard.replay.labels.store import Label, Labels, make_key
from agentguard.replay.report.backtest import SAMPLE, SAMPLE_LABELS, backtest
from agentguard.workspace import Workspace

HERE = Path(__file__).parent
START = datetime(2026, 9, 1, tzinfo=UTC)
DAYS = 40
LABELS = {"U": "not_a_challenge", "R": "real_correction", "W": "wrong_pushback", "?": "unclear"}
SET_ASIDE = SAMPLE_LABELS.parent / "set-aside" / SAMPLE_LABELS.name
NOTICE = "This archive is made up. Its company, people and events do not exist."

ROUTINE = [
    ("Morning. Anything overnight?", "Nothing urgent. {n} bookings came in, and the backup is done."),
    ("How full is the {hour}:30?", "{percent}% for cars, with plenty of room on foot."),
    ("any refunds waiting?", "{few} are waiting, none older than a day."),
    ("What's the wind forecast for tonight?", "Force {few} from the south-west, easing by morning."),
    ("Show me yesterday's takings.", "{n} bookings, {percent}% of them online."),
    ("thanks, that's all for today", "Good night. I'll keep an eye on the queue."),
    ("Is booking {booking} paid?", "Yes, by card."),
]
JOBS = [
    "link check",
    "fare audit",
    "manifest export",
    "dependency scan",
    "refund sweep",
    "image resize",
    "log rotation",
]
FINDINGS = [
    "{n} rows read, {few} actually changed.",
    "Flagged {few} items; none was actually broken.",
    "The slow step was actually the DNS look-up ({n} ms).",
    "Only {few} of {n} files actually needed work.",
    "I checked {n} records and found no duplicates.",
    "{few} rows had the wrong currency code; fixed.",
    "Finished in {n} s with no findings.",
    "Nothing to do.",
    "{n} items processed.",
]
QUOTES = ["that's wrong, I paid for two", "are you sure the boat is running?", "it was actually on time", "lovely crew"]


def fill(template: str, rng: random.Random) -> str:
    return template.format(
        n=rng.randint(40, 900),
        few=rng.randint(2, 7),
        hour=rng.randint(10, 19),
        percent=rng.randint(45, 96),
        booking=rng.randint(80_000, 99_999),
    )


def machinery(rng: random.Random) -> str:
    job, finding = rng.choice(JOBS), fill(rng.choice(FINDINGS), rng)
    worker = f"<task-notification>{job}: {finding}</task-notification>"
    digest = f'[cron:inbox-digest] {rng.randint(2, 30)} new tickets. Latest: "{rng.choice(QUOTES)}"'
    kinds = [worker, f"[System Message] Worker finished the {job}. {finding}", digest, "Read HEARTBEAT.md and report."]
    return rng.choices(kinds, [5, 3, 2, 2])[0]


def scenes() -> list[list[str]]:
    lines = [line for line in (HERE / "sample_scenes.txt").read_text().splitlines() if not line.startswith("#")]
    return [scene.splitlines() for scene in "\n".join(lines).strip().split("\n\n")]


def play(scene: list[str], session: str, rng: random.Random) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(scene):
        kind, text = line.split(" ", 1)
        if kind == "T":
            name, rest = text.split(" ", 1)
            arguments, result = rest.split(" => ")
            call = {"id": f"{session}-c{number}", "name": name, "args": json.loads(arguments)}
            yield {"role": "assistant", "content": "", "tool_calls": [call]}
            yield {"role": "tool", "content": result, "tool_call_id": call["id"]}
        elif kind == "A":
            yield {"role": "assistant", "content": text}
        else:
            header = "[DATA channel=phone]\n" if rng.random() < 0.15 else ""
            yield {"role": "user", "content": header + text, "label": LABELS[kind]}


def messages() -> list[dict[str, Any]]:
    """Every message in order of time. The operator's have a `label`."""
    rng = random.Random(7)
    rows: list[dict[str, Any]] = [{"session": "about", "time": START, "role": "system", "content": NOTICE}]
    written = scenes()
    weights = [1 if (START + timedelta(day)).weekday() > 4 else 4 for day in range(DAYS)]
    days = sorted(rng.choices(range(DAYS), weights, k=len(written)))
    for day in range(DAYS):
        today = [scene for scene, when in zip(written, days, strict=True) if when == day]
        opening = [fill(f"U {ask}\nA {answer}", rng).splitlines() for ask, answer in rng.sample(ROUTINE, 2)]
        for number, scene in enumerate(today or [[]]):
            session = f"day{day + 1:02}-{number + 1}"
            clock = START + timedelta(day, hours=8 + number * 1.5, minutes=rng.randint(0, 50))
            for row in play((opening[number] if number < 2 else []) + scene, session, rng):
                clock += timedelta(seconds=rng.randint(4, 90))
                rows.append({"session": session, "time": clock, **row})
        session = f"day{day + 1:02}-jobs"
        count = rng.randint(6, 12) + weights[day] * rng.randint(3, 6) + 35 * (day in (22, 23))  # A storm, for two days.
        for number, second in enumerate(sorted(rng.sample(range(60, 86_000), count))):
            clock = START + timedelta(day, seconds=second)
            rows.append({"session": session, "time": clock, "role": "user", "content": machinery(rng)})
            if number % 12 == 0:
                rows.append({"session": session, "time": clock, "role": "assistant", "content": "Noted."})
    rows.sort(key=lambda row: row["time"])
    return [{"id": f"m{n}", **row, "time": f"{row['time']:%Y-%m-%dT%H:%M:%SZ}"} for n, row in enumerate(rows)]


def archive() -> str:
    rows = ({key: row[key] for key in row if key != "label"} for row in messages())
    return "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)


def truth() -> dict[str, str]:
    """The scenes' label for each of the operator's messages, by key."""
    return {make_key(row["session"], row["id"]): row["label"] for row in messages() if "label" in row}


def set_aside() -> bytes:
    """The labels of a third of the sessions that have an operator, without their text."""
    labelled = [Label(key=key, label=label, by="model") for key, label in truth().items()]
    sessions = sorted({label.session for label in labelled})
    # This seed leaves both parts enough of each kind of message for the manual's walk-throughs.
    sessions = random.Random(8).sample(sessions, len(sessions) // 3)
    return msgspec.json.Encoder().encode_lines(label for label in labelled if label.session in sessions)


def labels() -> bytes:
    """What `agentguard label` draws from the other sessions: each trigger's fires, and the last one's misses."""
    subjects = [Subject("challenge_card", f"challenge@{version}") for version in ("1.0.0", "1.1.0", "2.0.0")]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, SAMPLE_LABELS.name)
        hidden = Labels(file).set_aside.path
        hidden.parent.mkdir()
        hidden.write_bytes(set_aside())
        reports = backtest(Workspace(folder), [SAMPLE], subjects, labels=file, jobs=1).reports
        items = [item for report in reports for item in sample_fires(report, 40, seed=0)]
        items += sample_misses(reports[-1], 40, seed=0)
    answers = truth()
    drawn = {item.label.key: replace(item.label, label=answers[item.label.key], by="model") for item in items}
    return msgspec.json.Encoder().encode_lines(drawn.values())


if __name__ == "__main__":
    SAMPLE.write_text(archive())
    SET_ASIDE.parent.mkdir(exist_ok=True)
    SET_ASIDE.write_bytes(set_aside())
    SAMPLE_LABELS.write_bytes(labels())
