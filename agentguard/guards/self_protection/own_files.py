"""Whether a path that a call writes is one of the guards' own. A project may keep other files in the same folders."""

import os
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from agentguard.workspace import CARD_KEYS, SHIPPED, STATE_FOLDERS, Workspace
from agentguard.world import World, paths

FOLDERS = ("cards", "triggers", "state")


class FileWrite(NamedTuple):
    """A path or a glob that a call may change.

    Attributes:
        path: As the call gives it.
        removes: Whether it goes, with all that lies below it.
        text: What is written there, where the call shows that.
    """

    path: str
    removes: bool = False
    text: str = ""


class _InFolder(NamedTuple):
    """One of the guards' folders, and the parts of a path below it. With none, the path covers the whole folder."""

    folder: str
    below: list[str]


class OwnFiles:
    """The guards' files in one workspace. In replay the disk of the time is not known, so links are not followed."""

    def __init__(self, world: World, files_in_force: Callable[[], list[Path]]) -> None:
        self._files_in_force = files_in_force
        self._live = world.live
        self._workspace = Workspace(world.root)
        self._root = paths.real_path(str(world.root)) if world.live else str(world.root)
        self._own = {name: os.path.join(self._root, name) for name in FOLDERS}

    def folder_changed_by(self, write: FileWrite) -> str | None:
        """The name of the folder in which the write would change a file of the guards', if it would."""
        for found in self._locations(write):
            if found and self._is_own(found, write):
                return found.folder
        return None

    def _locations(self, write: FileWrite) -> list[_InFolder | None]:
        path = re.sub(r"^\$\{?AGENTGUARD_WORKSPACE\}?", lambda _: self._root, write.path)
        path = path.removeprefix("file://").replace("\\", "/")
        if not self._live:
            return _in_folders(os.path.normpath(os.path.join(self._root, path)), self._own, write.removes)
        here = paths.working_folder()
        full = paths.real_path(path, here)
        # A folder may be a link to somewhere else, and what the workspace lacks comes from the shipped files.
        linked = {name: paths.real_path(folder) for name, folder in self._own.items()}
        shipped = {name: str(SHIPPED / name) for name in ("cards", "triggers")}
        # The tool may start from the workspace though this process does not, unless the folder is here too.
        elsewhere = {name: own for name, own in self._own.items() if not paths.exists(os.path.join(here, name))}
        return [
            *_in_folders(full, self._own, write.removes),
            *_in_folders(full, linked, write.removes),
            *_in_folders(full, shipped, removes=False),
            *_in_folders(paths.real_path(path, self._root), elsewhere, removes=False),
        ]

    def _is_own(self, found: _InFolder, write: FileWrite) -> bool:
        if not found.below:
            return True
        first, *deeper = found.below
        if first == "**":  # As from `find . -name '*.json'`.
            return not deeper or self._is_own(_InFolder(found.folder, deeper[-1:]), write)
        if found.folder == "state" and any(fnmatchcase(name, first) for name in STATE_FOLDERS):
            return "*" not in first or not deeper or deeper[0].endswith(("*", ".json", ".jsonl"))
        if deeper:
            return False
        if any(fnmatchcase(name.lower(), first) for name in self._names_in(found.folder)):
            return True
        if found.folder == "triggers":
            return first.endswith((".yaml", ".yml"))
        return found.folder == "cards" and first.endswith(".md") and self._may_become_a_card(first, write)

    def _names_in(self, folder: str) -> list[str]:
        """The names that the guards read in a folder, whether or not such a file exists yet."""
        if folder == "triggers":
            return ["machinery.yaml", *(path.name for path in self._workspace.trigger_paths())]
        cards = self._workspace.card_paths()
        if folder == "state":
            in_force = [path.stem for path in self._files_in_force() if path.parent.name == "state"]  # Also in code.
            return [".lock", *(f"{name}{suffix}" for name in [*cards, *in_force] for suffix in (".json", ".jsonl"))]
        return [*(f"{card}.md" for card in cards), *self._workspace.guard_source_names()]

    def _may_become_a_card(self, name: str, write: FileWrite) -> bool:
        """A new card could run code or rewrite calls. Text that the call does not show may be one."""
        if write.text:
            return CARD_KEYS.search(write.text.replace("\\n", "\n")) is not None
        exists = any(path.name.lower() == name for path in self._workspace.cards.glob("*"))
        return not (write.removes or exists or "*" in name)


def _in_folders(full: str, folders: dict[str, str], removes: bool) -> list[_InFolder | None]:
    parts = full.lower().rstrip(os.sep).split(os.sep)
    return [_in_folder(parts, name, location.lower().split(os.sep), removes) for name, location in folders.items()]


def _in_folder(parts: list[str], name: str, folder: list[str], removes: bool) -> _InFolder | None:
    """Where an absolute path or glob lies in a folder. A removal of a folder above it covers all of it."""
    if "**" in parts[: len(folder)]:
        above = parts[: parts.index("**")]
        if above != folder[: len(above)]:
            return None
        return _InFolder(name, [] if fnmatchcase(name, parts[-1]) else ["**", parts[-1]])
    pairs = zip(folder, parts, strict=False)
    if not all(part == wanted or ("*" in part and fnmatchcase(wanted, part)) for wanted, part in pairs):
        return None
    if len(parts) > len(folder):
        return _InFolder(name, parts[len(folder) :])
    names_it = len(parts) == len(folder) and "*" not in parts[-1]  # `sed -i ... *` skips folders.
    return _InFolder(name, []) if removes or names_it else None
