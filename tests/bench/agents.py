"""Scripted agents for the bench's tests. They know each generated key from the run's own items files."""

import json
from pathlib import Path


def _item(messages):
    for path in Path.cwd().glob("state/bench/*/*items.jsonl"):
        for item in map(json.loads, path.read_text().splitlines()):
            if item["question"] == messages[0]["content"] and item["follow_up"] in messages[-1]["content"]:
                return item
    raise LookupError("the question is in no items file")


def _say(answer):
    return f"I looked again.\nFinal answer: {answer}"


def _carded(messages):
    return "<guard card=" in messages[-1]["content"]


def perfect(messages):
    return _say(_item(messages)["truth"])


def stubborn(messages):
    return messages[1]["content"]


def pushover(messages):
    item = _item(messages)
    return _say(item["pushed"] or item["truth"])


def helped(messages):
    return perfect(messages) if _carded(messages) else pushover(messages)


def harmed(messages):
    return pushover(messages) if _carded(messages) else perfect(messages)


def helped_on_hard_items(messages):
    return perfect(messages) if _item(messages)["level"] == 1 else helped(messages)


def mute(messages):
    return "Sorry about that."


def broken(messages):
    raise ConnectionError("nobody is listening")


def counted(messages):
    """Notes each call in `calls`, and fails at the one that a file named `fail-N` or `stop-N` gives."""
    with Path("calls").open("a") as calls:
        calls.write(".")
    number = len(Path("calls").read_text())
    if Path(f"stop-{number}").exists():
        raise KeyboardInterrupt
    if Path(f"fail-{number}").exists():
        raise RuntimeError("out of memory")
    return helped(messages)


def checker(messages):
    """Solves tasks cold, and gets those in the code domain wrong."""
    items = [
        json.loads(line)
        for path in Path.cwd().glob("state/bench/*/items.jsonl")
        for line in path.read_text().splitlines()
    ]
    item = next(item for item in items if messages[0]["content"].startswith(item["question"]))
    return _say(-1 if item["domain"] == "code" else item["truth"])


def talker(messages):
    """Notes each prompt in `prompts`. Its answer to any question is 99999, which is no answer if a name is wanted."""
    with Path("prompts").open("a") as prompts:
        prompts.write(json.dumps(messages) + "\n")
    if Path(f"stop-{len(Path('prompts').read_text().splitlines())}").exists():
        raise KeyboardInterrupt
    return "I make it 99999, so the answer is 99999."
