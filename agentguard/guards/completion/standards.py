"""What a completion record and a rollout must show."""

import re
from collections.abc import Iterable, Mapping

MIN_BYTES = 2048
GOOD = (
    *("ok", "success", "succeeded", "successful", "healthy", "ready", "active", "running", "passed", "done"),
    *("complete", "completed", "deployed", "updated", "synced", "applied", "restarted", "up", "good", "true"),
)

_LABEL_DEPTH = 7  # A `Name:` label ranks below every Markdown heading.


def record_faults(text: str, *, min_bytes: int = MIN_BYTES, sections: Iterable[str] = ()) -> list[str]:
    """Says why a completion record is a stub.

    Args:
        text: The record.
        min_bytes: Its least size, with each run of white space counted once.
        sections: The sections that it must have, each with a body. One opens with `# Name` or `Name:`.

    Returns:
        One phrase for each fault. Empty if the record is no stub.
    """
    faults = []
    size = len(" ".join(text.split()).encode(errors="replace"))
    if size < min_bytes:
        faults.append(f"it has {size:,} bytes of substance, and needs {min_bytes:,}")
    wanted = {name.casefold(): name for name in sections}
    has_body = _find_sections(text, wanted)
    for key, name in wanted.items():
        if key not in has_body:
            faults.append(f"its section {name!r} is missing")
        elif not has_body[key]:
            faults.append(f"its section {name!r} is empty")
    return faults


def rollout_faults(nodes: Iterable[str], statuses: Mapping[str, object], *, good: Iterable[str] = GOOD) -> list[str]:
    """Says why a rollout is incomplete.

    Args:
        nodes: The nodes that must report.
        statuses: What each node has reported. A node that is only here counts too.
        good: The statuses that pass, in any letter case.

    Returns:
        One phrase for each node without a good status. Empty if the rollout is complete.

    Example:
        >>> rollout_faults(["eu-1", "us-1"], {"eu-1": "ok"})
        ['us-1 has no status']
    """
    accepted = {status.casefold() for status in good}
    all_nodes = dict.fromkeys([*nodes, *statuses])
    if not all_nodes:
        return ["no node has reported"]
    faults = []
    for node in all_nodes:
        if node not in statuses:
            faults.append(f"{node} has no status")
        elif str(statuses[node]).casefold() not in accepted:
            faults.append(f"{node} is {statuses[node]}")
    return faults


def _find_sections(text: str, wanted: Mapping[str, str]) -> dict[str, bool]:
    """For each wanted section that is there, whether it has a body. Text under a subheading counts."""
    has_body: dict[str, bool] = {}
    open_sections: dict[int, str] = {}  # By the depth of their headings.
    for line in map(str.strip, text.splitlines()):
        depth = len(line) - len(line.lstrip("#"))
        title, colon, body = line.lstrip("#").partition(":")
        key = title.strip(" *_\"'").casefold()
        opens_wanted = key in wanted and (depth or colon or line.startswith("**"))
        if opens_wanted or depth:
            open_sections = {level: name for level, name in open_sections.items() if level < depth}
        if opens_wanted:
            open_sections[depth or _LABEL_DEPTH] = key
            has_body.setdefault(key, False)
        else:
            body = "" if depth else line
        if re.search(r"\w", body):
            has_body.update(dict.fromkeys(open_sections.values(), True))
    return has_body
