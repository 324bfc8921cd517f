"""Small archives, triggers and labels for the tests of replay's reports."""

import json
from datetime import date, timedelta

from agentguard.replay.labels.store import Label, Labels

LOOSE = {"wrong": "wrong", "actually": "actually", "unused": "zebra"}
TIGHT = {"wrong": "wrong", "sure": "are you sure"}
TEXTS = ["that is wrong", "actually, later", "actually wrong", "are you sure?", "[cron:job] actually done", "thanks"]


def write_archive(folder, texts, *, per_day=1, name="log.jsonl", timed=True):
    """Session sN holds text N as the message `m`, between two of the assistant's. The first day is 2026-03-01."""
    lines = []
    for number, text in enumerate(texts):
        time = {"time": f"{date(2026, 3, 1) + timedelta(number // per_day)}T12:00:00Z"} if timed else {}
        turns = (("a", "assistant", f"before {number}"), ("m", "user", text), ("b", "assistant", f"after {number}"))
        lines += [
            {"session": f"s{number}", "id": id, "role": role, "content": said, **time} for id, role, said in turns
        ]
    (folder / name).write_text("".join(json.dumps(line) + "\n" for line in lines))
    return name


def write_trigger(folder, version, terms, authors=("operator",)):
    """Writes a version of the trigger `challenge`, and returns the file's name."""
    trigger = {"name": "challenge", "version": version, "authors": list(authors), "terms": terms}
    (folder / f"{version}.yaml").write_text(json.dumps(trigger))
    return f"{version}.yaml"


def write_labels(folder, labels, *, start=0, **fields):
    """Labels the messages of `write_archive`, in order."""
    store = Labels(folder / "replay" / "labels" / "challenge.jsonl")
    store.add(Label(key=f"s{n}#m", label=label, by="ada", **fields) for n, label in enumerate(labels, start))
    return store


def write_example(folder):
    """Writes TEXTS over two days, with LOOSE as 0.1.yaml and TIGHT as 0.2.yaml. Returns the archive's name."""
    write_trigger(folder, "0.1", LOOSE, ("operator", "machine"))
    write_trigger(folder, "0.2", TIGHT)
    return write_archive(folder, TEXTS, per_day=3)


def write_sessions(folder, sessions, name="calls.jsonl"):
    """Session sN is on day N. A step is the operator's text, or a list with one shell command, whose ids are mK, cK."""
    lines = []
    for number, steps in enumerate(sessions):
        for position, step in enumerate(steps):
            time = f"{date(2026, 3, 1) + timedelta(number)}T12:{position:02}:00Z"
            line = {"session": f"s{number}", "id": f"m{position}", "time": time, "role": "user", "content": step}
            if isinstance(step, list):
                call = {"id": f"c{position}", "name": "bash", "args": {"command": step[0]}}
                line |= {"role": "assistant", "content": "", "tool_calls": [call]}
            lines.append(line)
    (folder / name).write_text("".join(json.dumps(line) + "\n" for line in lines))
    return name
