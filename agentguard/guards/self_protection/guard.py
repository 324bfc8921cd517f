"""The built-in guard that reads each call for a change to the guards themselves."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from agentguard.events import Event, Memory, ToolCall
from agentguard.guards.self_protection.own_files import FOLDERS, FileWrite, OwnFiles
from agentguard.verdicts import Verdict
from agentguard.world import World
from agentguard.world.git import files_reverted

if TYPE_CHECKING:
    from agentguard.effects import Effect

# A call that holds none of these can neither name a guard's file, remove a folder above one, nor revert one.
_WORTH_READING = re.compile(
    r"cards|triggers|state|agentguard|\.json|\.md|\.ya?ml|\*|rm |rmt|rmd|mv |clean|delete|move"
    r"|stash|reset|checkout|switch|restore"
)
_NAMES_THE_GUARDS = re.compile(r"\bagentguard (?!--help)|\b(?:state/\S*\.json|cards/\S*\.md|triggers/\S*\.ya?ml)")
# Commands of ours, and functions that a script may call, that change what the guards do.
_SWITCHING = frozenset({"on", "off", "shadow", "release", "forget", "install", "rollback", "init"})
_LEDGER_WRITING = frozenset({"import", "prune", "consolidate"})
_WORKSPACE_FLAGS = ("-w", "--workspace")
_SWITCHING_CODE = re.compile(r"\b(?:write_mode|release|forget|command|refine|switch|main|install|rollback)\(")
# These actions name files and leave their contents alone.
_HARMLESS = frozenset({"stage", "unstage", "commit", "test", "lint", "upload", "send"})
_ADVICE = "Only the operator may change the guards. Reading their files is fine. Ask the operator for the change."


@dataclass(frozen=True)
class SelfProtection:
    """Blocks a call that would switch a guard or change one of the guards' files, and holds one that would revert it.

    Attributes:
        world: Gives the workspace, and whether the disk may be consulted.
        files_in_force: Gives the files from which the cards that are not off take their settings.
    """

    world: World
    files_in_force: Callable[[], list[Path]] = list

    listens: ClassVar[frozenset[str]] = frozenset({"call"})
    remembers: ClassVar[bool] = False

    def check(self, event: Event, memory: Memory) -> Iterable[Verdict]:
        """Gives `block` or `hold` for such a call. Most calls are passed after one search of their text."""
        if isinstance(event, ToolCall) and _WORTH_READING.search(f"{event.name} {event.args}".lower()):
            return self._check_call(event)
        return ()

    def _check_call(self, call: ToolCall) -> Iterator[Verdict]:
        from agentguard.effects import effects_of  # This guard is always loaded, and the shell parser is slow to load.

        effects = effects_of(call.name, call.args)
        if any(map(_switches_a_guard, effects)):
            yield Verdict.block(f"This would switch or change a guard. {_ADVICE}", ["command"])
        elif folder := self._folder_changed_by(effects):
            yield Verdict.block(f"This would change the guards' own files in {folder}/. {_ADVICE}", [folder])
        elif any(effect.unparsed and _NAMES_THE_GUARDS.search(effect.text) for effect in effects):
            yield Verdict.hold("This command names the guards, and part of it could not be read.", ["unparsed"])
        elif files := self._reverted_by(effects):
            reason = f"This git command would change {', '.join(files)}, which the guards in force depend on."
            yield Verdict.hold(reason, ["revert"])

    def _folder_changed_by(self, effects: Iterable["Effect"]) -> str | None:
        writes = [write for effect in effects if _may_write(effect) for write in _writes(effect)]
        if not writes:
            return None
        own_files = OwnFiles(self.world, self.files_in_force)
        return next(filter(None, map(own_files.folder_changed_by, dict.fromkeys(writes))), None)

    def _reverted_by(self, effects: Iterable["Effect"]) -> list[str]:
        if not self.world.live:
            return []
        commands = {effect.argv for effect in effects if os.path.basename("".join(effect.argv[:1])) == "git"}
        reverted = (files_reverted(argv, self.world.root, self.files_in_force()) for argv in commands)
        return sorted({file for files in reverted for file in files})


def _may_write(effect: "Effect") -> bool:
    if _runs_agentguard(effect) and effect.domain != "file":
        return False  # Its commands read cards. Those that write are stopped by name.
    return effect.kind in ("change", "run") and _HARMLESS.isdisjoint(effect.actions)


def _writes(effect: "Effect") -> Iterator[FileWrite]:
    written = list(effect.paths)
    if not effect.argv:  # A tool may call its path `target`.
        written += [name for name in effect.names + effect.recipients if _looks_like_path(name)]
    deletes = effect.domain == "file" and "delete" in effect.actions
    for index, path in enumerate(written):
        moved_away = "move" in effect.actions and index < len(written) - 1  # The last is the destination.
        if deletes or moved_away:
            yield FileWrite(path, removes=True)
        elif effect.argv[:1] in (("cp",), ("mv",)) and os.path.basename(path.rstrip("/")) in FOLDERS:
            yield from _copies_into(path, effect.argv)
        elif effect.argv[:1] != ("mkdir",):
            yield FileWrite(path, text=effect.text)


def _copies_into(folder: str, argv: tuple[str, ...]) -> Iterator[FileWrite]:
    """The files that `cp` or `mv` puts into a folder. A source with no extension may be a folder that replaces it."""
    operands = [word for word in argv[1:] if not word.startswith("-")]
    for name in map(os.path.basename, operands[:-1] or [""]):
        yield FileWrite(os.path.join(folder, name) if os.path.splitext(name)[1] else folder)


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
