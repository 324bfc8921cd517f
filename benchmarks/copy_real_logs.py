"""Fills a folder with copies of real Claude Code logs, each made into a session of its own.

    python benchmarks/copy_real_logs.py LOGS FOLDER --megabytes 330

A copy gets new ids, so none is dropped as a repeat. So that no cache serves it either, whatever was said or called gets
a new ending on every name and path, and on every word that only one of the logs uses. The words that the shipped rules
know stay as they are, so each copy takes the locks and makes the calls that its original does.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent
WORD = re.compile(r"[A-Za-z]{4,}")
# Four characters of each UUID, call id and reply id.
ID = re.compile(r"(?<=\b[0-9a-f]{8}-)[0-9a-f]{4}(?=-)|(?<=\btoolu_)\w{4}|(?<=\bmsg_)\w{4}")
# Stand for a copy's number and its ending, until the copy is written.
NUMBER, ENDING = "\ue000", "\ue001"


def write_copies(logs: Path, folder: Path, megabytes: int) -> None:
    originals = [path.read_text("utf-8") for path in sorted(logs.glob("*.jsonl"))]
    if not originals:
        raise SystemExit(f"there are no logs in {logs}")
    rules = [
        *ROOT.glob("triggers/*.yaml"),
        *ROOT.glob("agentguard/**/*.yaml"),
        *ROOT.glob("agentguard/effects/**/*.py"),
    ]
    known = words_in("\n".join(path.read_text("utf-8") for path in rules))
    uses = Counter(word for text in originals for word in words_in(text))
    common = {word for word, logs_with_it in uses.items() if logs_with_it > 1}
    templates = ["".join(template_lines(text, known, common)) for text in originals]
    size = 0
    for number in count():
        ending = "q" + "".join(chr(ord("a") + int(digit)) for digit in str(number))
        project = folder / f"project-{number // 10}"
        project.mkdir(parents=True, exist_ok=True)
        for position, template in enumerate(templates):
            copy = template.replace(NUMBER, f"{number:04}").replace(ENDING, ending)
            size += (project / f"{number}-{position}.jsonl").write_bytes(copy.encode())
        if size >= megabytes * 1e6:
            return


def words_in(text: str) -> set[str]:
    return set(WORD.findall(text.lower()))


def template_lines(log: str, known: set[str], common: set[str]) -> Iterator[str]:
    def mark(found: re.Match[str]) -> str:
        word, before = found[0].lower(), found.string[found.start() - 1 : found.start()]
        is_own = word not in common or before in ("/", "_")
        return found[0] + ENDING if is_own and word not in known else found[0]

    def marked(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: marked(item) for key, item in value.items()}
        return WORD.sub(mark, value) if isinstance(value, str) else value

    for line in log.split("\n")[:-1]:
        value = json.loads(line)
        if value["type"] == "queue-operation":  # It has no id, and is known by its time.
            value["timestamp"] = f"{value['timestamp'][:20]}{NUMBER}Z"
        holder = value.get("message") or value
        if isinstance(holder.get("content"), list):
            for block in holder["content"]:
                block.update({key: marked(block[key]) for key in ("text", "input") if key in block})
        elif "content" in holder:
            holder["content"] = marked(holder["content"])
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        yield ID.sub(NUMBER, text) + "\n"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("logs", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--megabytes", type=int, default=330)
    arguments = parser.parse_args()
    write_copies(arguments.logs, arguments.folder, arguments.megabytes)
