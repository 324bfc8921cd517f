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
    from agentguard.effects import Effect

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
        from agentguard.effects import effects_of

        effects = effects_of(call.name, call.args)
        if any(map(_switches, effects)):
            yield Verdict.block(f"This would switch or change a guard. {_ADVICE}", ["command"])
        elif written := {each: None for effect in effects if _may_write(effect) for each in _written(effect)}:
            places = _Places(str(self.world.root), self.world.live)
            if folder := next(filter(None, (places.hit(*each) for each in written)), None):
                yield Verdict.block(f"This would change the guards' own {folder}/ folder. {_ADVICE}", [folder])


class _Places:
    """The guards' folders. In replay the disk of the time is not known, so paths are taken as they are spelt."""

    def __init__(self, root: str, live: bool) -> None:
        self.live = live
        self.root = paths.real_path(root) if live else root
        self.here = paths.working_folder() if live else root
        self.folders = {name: os.path.join(self.root, name) for name in _FOLDERS}
        # A folder may be a link to somewhere else, and what the workspace lacks comes from the shipped files.
        self.linked = {name: paths.real_path(path) for name, path in self.folders.items()} if live else {}
        self.shipped = {name: str(SHIPPED / name) for name in ("cards", "triggers")}

    def hit(self, path: str, removes: bool) -> str | None:
        path = re.sub(r"^\$\{?AGENTGUARD_WORKSPACE\}?", lambda _: self.root, path)
        path = path.removeprefix("file://").replace("\\", "/")
        if not self.live:
            return _within(os.path.normpath(os.path.join(self.root, path)), self.folders, removes)
        full = paths.real_path(path, self.here)
        folder = _within(full, self.folders, removes) or _within(full, self.linked, removes)
        if folder := folder or _within(full, self.shipped, False):
            return folder
        # The tool may start from the workspace, though this process does not.
        full = paths.real_path(path, self.root)
        if (folder := _within(full, self.folders, False)) and not paths.exists(os.path.join(self.here, folder)):
            return folder if full.endswith((*_FOLDERS[folder], folder, "*")) or paths.exists(full) else None
        return None


def _written(effect: "Effect") -> Iterator[tuple[str, bool]]:
    """Each path, and whether all that lies below it goes too."""
    named = [name for name in effect.names + effect.recipients if re.search(r"[/\\]", name) and "://" not in name]
    given = [*effect.paths, *([] if effect.argv else named)]  # A tool may call its path `target`.
    deletes = effect.domain == "file" and "delete" in effect.actions
    for at, path in enumerate(given):
        yield path, deletes or ("move" in effect.actions and at < len(given) - 1)


def _within(full: str, folders: dict[str, str], removes: bool) -> str | None:
    """The guards' folder that the path or pattern lies in, or, for a removal, lies above."""
    given = full.lower().rstrip(os.sep).split(os.sep)
    for folder, place in folders.items():
        wanted = place.lower().split(os.sep)
        if "**" in given[: len(wanted)]:  # As from `find . -name '*.json'`.
            above = given[: given.index("**")]
            names = [folder, *(f"constraint_lock{suffix}" for suffix in _FOLDERS[folder])]
            if above == wanted[: len(above)] and any(fnmatchcase(name, given[-1]) for name in names):
                return folder
        elif len(given) >= len(wanted) or removes:
            pairs = zip(wanted, given, strict=False)
            reaches = removes or len(given) > len(wanted) or "*" not in given[-1]  # `sed -i ... *` skips folders.
            if reaches and all(name == part or ("*" in part and fnmatchcase(name, part)) for name, part in pairs):
                return folder
    return None


def _may_write(effect: "Effect") -> bool:
    if _is_ours(effect) and effect.domain != "file":
        return False  # Its commands read cards. Those that write are stopped by name.
    return effect.kind in ("change", "run") and _HARMLESS.isdisjoint(effect.actions)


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
