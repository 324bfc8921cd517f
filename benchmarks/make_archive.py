"""Writes a made-up archive for the speed benchmark: about 1.3 KB a message, an eighth of them the operator's.

python benchmarks/make_archive.py archive.jsonl --messages 1000000
"""

import argparse
import json
import random
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

WORDS = """the a to of and in is for that it with on this we you can not be from please check run build test deploy
file table query index cache route fare ticket server worker queue report price schema branch commit error retry
timeout config value result update migrate rename before after first then again only should would when where why
actually right sure number answer work think wrong""".split()  # noqa: SIM905
PUSHBACK = ["That's wrong, look again.", "Are you sure?", "You’re mistaken.", "I checked with Ilse.", "I disagree."]
MACHINERY = ["<task-notification>{}</task-notification>", "[cron:digest] {}", "[System Message] Worker finished. {}"]
TURN = ["operator", "call", "tool", "call", "tool", "reply", "machine", "reply"]
OPEN_SESSIONS = 20
DAYS = 40


def messages(count: int, seed: int = 1) -> Iterator[dict[str, Any]]:
    """Twenty sessions are under way at any time, and their messages interleave."""
    dice = random.Random(seed)
    prose = " ".join(dice.choices([*WORDS, ".", ",", ".\n"], k=400_000))
    shapes = ['    {} = {}("{}")', "{}/{}/{}.py:12: ok", "def {}({}, {}):", "\t{} {} {}"]
    output = "\n".join(dice.choice(shapes).format(*dice.choices(WORDS, k=3)) for _ in range(100_000))

    def text(pool: str, mean: int) -> str:
        size = min(int(dice.expovariate(1 / mean)) + 10, 50_000)
        start = dice.randrange(len(pool) - size)
        return pool[start : start + size] + (" — déjà vu" if dice.random() < 0.1 else "")

    def new_id() -> str:
        return str(uuid.UUID(int=dice.getrandbits(128), version=4))

    began = datetime(2026, 9, 1, tzinfo=UTC)
    sessions = [{"id": new_id(), "step": 0, "call": ""} for _ in range(OPEN_SESSIONS)]
    for number in range(count):
        session: dict[str, Any] = dice.choice(sessions)
        kind = TURN[session["step"] % len(TURN)]
        time = (began + timedelta(days=DAYS * number / count)).isoformat(timespec="milliseconds")
        message: dict[str, Any] = {"session": session["id"], "id": new_id(), "time": time.replace("+00:00", "Z")}
        if kind == "operator":
            header = "[DATA channel=web sender=owner]\n" if dice.random() < 0.1 else ""
            pushback = f" {dice.choice(PUSHBACK)}" if dice.random() < 0.02 else ""
            message |= {"role": "user", "content": header + text(prose, 250) + pushback}
        elif kind == "machine":
            message |= {"role": "user", "content": dice.choice(MACHINERY).format(text(prose, 1_000))}
        elif kind == "call":
            session["call"] = f"call_{number}"
            call = {"id": session["call"], "name": "bash", "args": {"command": f"grep -rn {dice.choice(WORDS)} src"}}
            message |= {"role": "assistant", "content": text(prose, 200), "tool_calls": [call]}
        elif kind == "tool":
            message |= {"role": "tool", "tool_call_id": session["call"], "content": text(output, 2_400)}
        else:
            message |= {"role": "assistant", "content": text(prose, 900)}
        yield message
        session["step"] += 1
        if session["step"] % len(TURN) == 0 and dice.random() < 0.04:
            session.update(id=new_id(), step=0)


def write_archive(path: Path, count: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(message, ensure_ascii=False) + "\n" for message in messages(count))


def as_one_document(archive: Path, path: Path) -> None:
    """The same messages as a single JSON array on a single line."""
    with archive.open("rb") as lines, path.open("wb") as file:
        file.writelines((b"," if number else b"[") + line[:-1] for number, line in enumerate(lines))
        file.write(b"]")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("--messages", type=int, default=1_000_000)
    arguments = parser.parse_args()
    write_archive(arguments.path, arguments.messages)
