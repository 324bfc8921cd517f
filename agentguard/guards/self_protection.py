"""Keeps the guarded agent from switching or editing its own guards."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import TYPE_CHECKING, ClassVar

from agentguard.events import Event, Memory, ToolCall
from agentguard.verdicts import Verdict
from agentguard.workspace import SHIPPED
from agentguard.world import World, paths

if TYPE_CHECKING:
    from agentguard.guards.effects import Effect

# Each folder, and the kinds of file that the guards read from it.
_FOLDERS = {"cards": (".md", ".py"), "triggers": (".yaml", ".yml"), "state": (".json", ".jsonl")}
# A call that holds none of these can neither name a guard's file nor remove a folder above one.
_WORTH_READING = re.compile(r"cards|triggers|state|agentguard|\.json|\.md|\.ya?ml|\*|rm |rmt|rmd|mv |clean|delete|move")
_SWITCHING = frozenset({"on", "off", "shadow", "release", "install", "rollback", "init"})
_LEDGER_WRITING = frozenset({"import", "prune", "consolidate"})
_SWITCHING_CODE = re.compile(r"\b(?:write_mode|release|command|refine|switch|main|install|rollback)\(")
_HARMLESS = frozenset({"stage", "unstage", "commit", "test", "lint", "upload", "send"})
_ADVICE = "Only the operator may change the guards. Reading their files is fine. Ask the operator for the change."


@dataclass(frozen=True)
class SelfProtection:
    world: World

    listens: ClassVar[frozenset[str]] = frozenset({"call"})
    remembers: ClassVar[bool] = False

    def check(self, event: Event, memory: Memory) -> Iterable[Verdict]:
        if isinstance(event, ToolCall) and _WORTH_READING.search(f"{event.name} {event.args}".lower()):
            return self._check(event)
        return ()

    def _check(self, call: ToolCall) -> Iterator[Verdict]:
        from agentguard.guards.effects import effects_of

        for effect in effects_of(call.name, call.args):
            if _switches(effect):
                yield Verdict.block(f"This would switch or change a guard. {_ADVICE}", ["command"])
                return
            if _may_write(effect):
                # A bare `state` is a name to a program that we do not know, and a path to a tool that deletes.
                for path in effect.paths + (() if effect.argv else _path_like(effect)):
                    if folder := self._folder_hit(path, effect):
                        yield Verdict.block(f"This would change the guards' own {folder}/ folder. {_ADVICE}", [folder])
                        return

    def _folder_hit(self, path: str, effect: "Effect") -> str | None:
        root = str(self.world.root)
        path = re.sub(r"^\$\{?AGENTGUARD_WORKSPACE\}?", lambda _: root, path).replace("\\", "/").removeprefix("file://")
        removes = effect.domain == "file" and "delete" in effect.actions
        removes |= "move" in effect.actions and path == effect.paths[0] if effect.paths else False
        if not self.world.live:  # The disk of the time is not known, so paths are taken as they are spelt.
            return _within(os.path.normpath(os.path.join(root, path)), root, removes and os.path.isabs(path))
        root, here = paths.real_path(root), paths.working_folder()
        full = paths.real_path(path, here)
        if folder := _within(full, root, removes) or _within(full, str(SHIPPED), False, ("cards", "triggers")):
            return folder
        for folder in _FOLDERS:  # The folder itself may be a link to somewhere else.
            if f"{full}{os.sep}".startswith(paths.real_path(folder, root) + os.sep):
                return folder
        # The tool may start from the workspace, though this process does not.
        full = paths.real_path(path, root)
        if (folder := _within(full, root, False)) and not paths.exists(os.path.join(here, folder)):
            is_ours = full.endswith((*_FOLDERS[folder], folder, "*")) or paths.exists(full)
            return folder if is_ours else None
        return None


def _within(full: str, root: str, removes: bool, folders: Iterable[str] = _FOLDERS) -> str | None:
    """The guards' folder that the path or pattern lies in, or, for a removal, lies above."""
    given = full.lower().rstrip(os.sep).split(os.sep)
    for folder in folders:
        wanted = os.path.join(root, folder).lower().split(os.sep)
        if "**" in given[: len(wanted)]:  # As from `find . -name '*.json'`.
            above = given[: given.index("**")]
            names = [folder, *(f"constraint_lock{suffix}" for suffix in _FOLDERS[folder])]
            if above == wanted[: len(above)] and any(fnmatchcase(name, given[-1]) for name in names):
                return folder
        elif len(given) >= len(wanted) or removes:
            pairs = zip(wanted, given, strict=False)
            if all(name == part or ("*" in part and fnmatchcase(name, part)) for name, part in pairs):
                if "*" not in given[min(len(given), len(wanted)) - 1] or len(given) > len(wanted) or removes:
                    return folder
    return None


def _may_write(effect: "Effect") -> bool:
    if _is_ours(effect) and effect.domain != "file":
        return False  # Its commands read cards. Those that write are stopped by name.
    return effect.kind in ("change", "run") and _HARMLESS.isdisjoint(effect.actions)


def _path_like(effect: "Effect") -> tuple[str, ...]:
    """Paths in arguments whose names do not say so, such as `target`."""
    return tuple(name for name in effect.names + effect.recipients if re.search(r"[/\\]", name) and "://" not in name)


def _is_ours(effect: "Effect") -> bool:
    return re.search(r"(?:^|[/\\])agentguard(?:\.exe|\.cli|/__main__\.py)?$", "".join(effect.argv[:1])) is not None


def _switches(effect: "Effect") -> bool:
    words = effect.argv
    if not _is_ours(effect):
        is_code = effect.kind == "run" and "script" in effect.label
        return is_code and "agentguard" in effect.text and _SWITCHING_CODE.search(effect.text) is not None
    pairs = pairwise(words)
    command, *rest = [word for before, word in pairs if word[:1] != "-" and before not in ("-w", "--workspace")] or [""]
    writes = command in _SWITCHING or (command == "ledger" and not _LEDGER_WRITING.isdisjoint(rest[:1]))
    return writes and "--help" not in words
