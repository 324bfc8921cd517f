"""What a unified diff or an `apply_patch` envelope does."""

import re
from collections.abc import Iterator

from agentguard.effects.effect import Effect, on_files

_HEADER = re.compile(
    r"^\*\*\* (Add|Update|Delete|Move) (?:File|to): (.+)|^--- (?:a/)?(\S+)(?:[ \t].*)?\n\+\+\+ (?:b/)?(\S+)",
    re.MULTILINE,
)
_ACTIONS = {"Add": "create add write", "Update": "edit", "Delete": "delete drop", "Move": "move"}
_ADDED = re.compile(r"^\+(?!\+\+)(.*)", re.MULTILINE)
_REMOVED = re.compile(r"^-(?!--)(.*)", re.MULTILINE)


def patch_effects(text: str) -> Iterator[Effect]:
    """One effect for each file in the patch."""
    headers = list(_HEADER.finditer(text))
    ends = [*(header.start() for header in headers[1:]), len(text)]
    for header, end in zip(headers, ends, strict=False):
        change, path = _change_and_path(header)
        added = "\n".join(_ADDED.findall(text, header.end(), end))
        removed = "\n".join(_REMOVED.findall(text, header.end(), end))
        yield on_files(_ACTIONS[change], [path.strip()], label="patch", text=added, replaces=removed)


def _change_and_path(header: re.Match[str]) -> tuple[str, str]:
    change, path, old, new = header.groups()
    if change:
        return change, path
    if new == "/dev/null":
        return "Delete", old
    return "Add" if old == "/dev/null" else "Update", new
