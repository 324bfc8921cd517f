"""Keeps the guarded agent from switching or editing its own guards."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from agentguard.events import Event, Memory, ToolCall
from agentguard.verdicts import Verdict
from agentguard.workspace import SHIPPED
from agentguard.world import World, paths

if TYPE_CHECKING:
    from agentguard.effects import Effect

# Each folder, and the kinds of file that the guards read from it.
_FOLDERS = {"cards": (".md", ".py"), "triggers": (".yaml", ".yml"), "state": (".json", ".jsonl")}
# A call that holds none of these can neither name a guard's file nor remove a folder above one.
_WORTH_READING = re.compile(r"cards|triggers|state|agentguard|\.json|\.md|\.ya?ml|\*|rm |rmt|rmd|mv |clean|delete|move")
# Commands of ours, and functions that a script may call, that change what the guards do.
_SWITCHING = frozenset({"on", "off", "shadow", "release", "install", "rollback", "init"})
_LEDGER_WRITING = frozenset({"import", "prune", "consolidate"})
_WORKSPACE_FLAGS = ("-w", "--workspace")
_SWITCHING_CODE = re.compile(r"\b(?:write_mode|release|command|refine|switch|main|install|rollback)\(")
# These actions name files and leave their contents alone.
_HARMLESS = frozenset({"stage", "unstage", "commit", "test", "lint", "upload", "send"})
_ADVICE = "Only the operator may change the guards. Reading their files is fine. Ask the operator for the change."


class _Write(NamedTuple):
    """A path that a call may change. If it `removes` the path, all that lies below it goes too."""

    path: str
    removes: bool


@dataclass(frozen=True)
class SelfProtection:
    """Blocks a call that would switch a guard, or change a file under `cards/`, `triggers/` or `state/`.

    Attributes:
        world: Gives the workspace, and whether links on the disk may be followed.
    """

    world: World

    listens: ClassVar[frozenset[str]] = frozenset({"call"})
    remembers: ClassVar[bool] = False

    def check(self, event: Event, memory: Memory) -> Iterable[Verdict]:
        """Gives `block` for such a call. Most calls are passed after one search of their text."""
        if isinstance(event, ToolCall) and _WORTH_READING.search(f"{event.name} {event.args}".lower()):
            return self._check_call(event)
        return ()

    def _check_call(self, call: ToolCall) -> Iterator[Verdict]:
        from agentguard.effects import effects_of  # This guard is always loaded, and the shell parser is slow to load.

        effects = effects_of(call.name, call.args)
        if any(map(_switches_a_guard, effects)):
            yield Verdict.block(f"This would switch or change a guard. {_ADVICE}", ["command"])
        elif folder := self._folder_changed_by(effects):
            yield Verdict.block(f"This would change the guards' own {folder}/ folder. {_ADVICE}", [folder])

    def _folder_changed_by(self, effects: Iterable["Effect"]) -> str | None:
        writes = [write for effect in effects if _may_write(effect) for write in _writes(effect)]
        if not writes:
            return None
        folders = _GuardFolders(str(self.world.root), self.world.live)
        for write in dict.fromkeys(writes):
            if folder := folders.changed_by(write):
                return folder
        return None


class _GuardFolders:
    """The guards' folders. In replay the disk of the time is not known, so paths are taken as they are spelt."""

    def __init__(self, root: str, live: bool) -> None:
        self.live = live
        self.root = paths.real_path(root) if live else root
        self.working_folder = paths.working_folder() if live else root
        self.own = {name: os.path.join(self.root, name) for name in _FOLDERS}
        # A folder may be a link to somewhere else, and what the workspace lacks comes from the shipped files.
        self.linked = {name: paths.real_path(path) for name, path in self.own.items()} if live else {}
        self.shipped = {name: str(SHIPPED / name) for name in ("cards", "triggers")}

    def changed_by(self, write: _Write) -> str | None:
        """The name of the folder that the write would change, if any."""
        path = re.sub(r"^\$\{?AGENTGUARD_WORKSPACE\}?", lambda _: self.root, write.path)
        path = path.removeprefix("file://").replace("\\", "/")
        if not self.live:
            return _folder_reached(os.path.normpath(os.path.join(self.root, path)), self.own, removes=write.removes)
        full = paths.real_path(path, self.working_folder)
        return (
            _folder_reached(full, self.own, removes=write.removes)
            or _folder_reached(full, self.linked, removes=write.removes)
            or _folder_reached(full, self.shipped, removes=False)
            or self._reached_from_workspace(path)
        )

    def _reached_from_workspace(self, path: str) -> str | None:
        """The tool may start from the workspace, though this process does not."""
        full = paths.real_path(path, self.root)
        folder = _folder_reached(full, self.own, removes=False)
        if folder is None:
            return None
        if paths.exists(os.path.join(self.working_folder, folder)):
            return None  # The project has its own folder of that name.
        could_be_ours = full.endswith((*_FOLDERS[folder], folder, "*")) or paths.exists(full)
        return folder if could_be_ours else None


def _folder_reached(full: str, folders: dict[str, str], *, removes: bool) -> str | None:
    """The name of the folder that the absolute path or glob lies in, or, for a removal, lies above."""
    parts = full.lower().rstrip(os.sep).split(os.sep)
    for name, location in folders.items():
        folder_parts = location.lower().split(os.sep)
        if "**" in parts[: len(folder_parts)]:
            if _recursive_glob_reaches(parts, folder_parts, name):
                return name
        elif _goes_deep_enough(parts, len(folder_parts), removes) and all(map(_part_matches, folder_parts, parts)):
            return name
    return None


def _recursive_glob_reaches(parts: list[str], folder_parts: list[str], name: str) -> bool:
    """Whether a glob, as from `find . -name '*.json'`, starts above the folder and matches it or a typical file."""
    above = parts[: parts.index("**")]
    typical = [name, *(f"constraint_lock{suffix}" for suffix in _FOLDERS[name])]
    return above == folder_parts[: len(above)] and any(fnmatchcase(file, parts[-1]) for file in typical)


def _goes_deep_enough(parts: list[str], folder_depth: int, removes: bool) -> bool:
    if removes or len(parts) > folder_depth:
        return True
    return len(parts) == folder_depth and "*" not in parts[-1]  # `sed -i ... *` skips folders.


def _part_matches(name: str, part: str) -> bool:
    return name == part or ("*" in part and fnmatchcase(name, part))


def _may_write(effect: "Effect") -> bool:
    if _runs_agentguard(effect) and effect.domain != "file":
        return False  # Its commands read cards. Those that write are stopped by name.
    return effect.kind in ("change", "run") and _HARMLESS.isdisjoint(effect.actions)


def _writes(effect: "Effect") -> Iterator[_Write]:
    written = list(effect.paths)
    if not effect.argv:  # A tool may call its path `target`.
        written += [name for name in effect.names + effect.recipients if _looks_like_path(name)]
    deletes = effect.domain == "file" and "delete" in effect.actions
    for index, path in enumerate(written):
        moved_away = "move" in effect.actions and index < len(written) - 1  # The last is the destination.
        yield _Write(path, deletes or moved_away)


def _looks_like_path(name: str) -> bool:
    return ("/" in name or "\\" in name) and "://" not in name


def _runs_agentguard(effect: "Effect") -> bool:
    if not effect.argv:
        return False
    return re.search(r"(?:^|[/\\])agentguard(?:\.exe|\.cli|/__main__\.py)?$", effect.argv[0]) is not None


def _switches_a_guard(effect: "Effect") -> bool:
    if _runs_agentguard(effect):
        return _is_switching_command(effect.argv)
    is_script = effect.kind == "run" and "script" in effect.label
    return is_script and "agentguard" in effect.text and _SWITCHING_CODE.search(effect.text) is not None


def _is_switching_command(argv: tuple[str, ...]) -> bool:
    words = [word for before, word in pairwise(argv) if not word.startswith("-") and before not in _WORKSPACE_FLAGS]
    if not words or "--help" in argv:
        return False
    if words[0] == "ledger":
        return len(words) > 1 and words[1] in _LEDGER_WRITING
    return words[0] in _SWITCHING
