"""What a completion record and a rollout must show."""

import re
from collections.abc import Iterable, Mapping

MIN_BYTES = 2048
GOOD = (
    *("ok", "success", "succeeded", "successful", "healthy", "ready", "active", "running", "passed", "done"),
    *("complete", "completed", "deployed", "updated", "synced", "applied", "restarted", "up", "good", "true"),
)


def record_faults(text: str, *, min_bytes: int = MIN_BYTES, sections: Iterable[str] = ()) -> list[str]:
    """Why the text is a stub; empty if it is not. White space is no substance, and nor is an empty section."""
    size = len(" ".join(text.split()).encode(errors="replace"))
    faults = [f"it has {size:,} bytes of substance, and needs {min_bytes:,}"] if size < min_bytes else []
    wanted = {name.casefold(): name for name in sections}
    filled = _sections(text, wanted)
    for key, name in wanted.items():
        if not filled.get(key):
            faults.append(f"its section {name!r} is {'empty' if key in filled else 'missing'}")
    return faults


def rollout_faults(nodes: Iterable[str], statuses: Mapping[str, object], *, good: Iterable[str] = GOOD) -> list[str]:
    """Each node without a good status; empty if the rollout is complete."""
    accepted = {status.casefold() for status in good}
    every = list(dict.fromkeys([*nodes, *statuses]))
    if not every:
        return ["no node has reported"]
    return [
        f"{node} is {statuses[node]}" if node in statuses else f"{node} has no status"
        for node in every
        if node not in statuses or str(statuses[node]).casefold() not in accepted
    ]


def _sections(text: str, wanted: Mapping[str, str]) -> dict[str, bool]:
    """Whether each wanted section that is there has a body. One opens with `# Name` or `Name:`."""
    filled: dict[str, bool] = {}
    opened: list[tuple[str, int]] = []
    for line in map(str.strip, text.splitlines()):
        depth = len(line) - len(line.lstrip("#"))
        title, colon, body = line.lstrip("#").partition(":")
        key = title.strip(" *_\"'").casefold()
        if key in wanted and (depth or colon or line.startswith("**")):
            opened = [*((name, level) for name, level in opened if level < depth), (key, depth or 7)]
            filled.setdefault(key, False)
        elif depth:
            opened, body = [(name, level) for name, level in opened if level < depth], ""
        else:
            body = line
        if re.search(r"\w", body):
            filled.update({name: True for name, _ in opened})
    return filled
