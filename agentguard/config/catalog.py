"""The cards and modes in force, read again when their files change."""

import logging
import os
import time
from collections.abc import Iterable
from pathlib import Path

from agentguard.config.cards import Card
from agentguard.config.loader import Defaults, Loader
from agentguard.config.switches import Mode, logged_modes, read_mode
from agentguard.errors import InputError, Problems, suggest
from agentguard.guards.self_protection import SelfProtection
from agentguard.support.files import read_bytes, sha256, stamp
from agentguard.triggers import Trigger
from agentguard.workspace import SELF_PROTECTION, Workspace
from agentguard.world import World

# Two writes this close together can leave a file with the same time and size.
_RECENT_NS = 50_000_000


class Catalog:
    """A bad file is an error at the start. Later it is reported, and the last good version stays in force."""

    def __init__(
        self, workspace: Workspace, world: World, problems: Problems, defaults: Defaults | None = None
    ) -> None:
        self._workspace = workspace
        self._world = world
        self._problems = problems
        self._loader = Loader(workspace, world, defaults)
        self._protection = Card(SELF_PROTECTION, SelfProtection(world), default_mode="on")
        self.cards: dict[str, Card] = {}
        self.modes: dict[str, Mode] = {}
        self.invalid: dict[str, tuple[Path, str | None]] = {}
        self._settings = _Watch()
        self._switches = _Watch()
        self.machinery = self._loader.machinery()
        self._load(strict=True)
        for name in (defaults or {}).keys() - self.cards.keys():
            raise InputError(f"defaults: there is no card named {name!r}. {suggest(name, self.cards)}")
        self._read_modes()
        self._warn_of_stray_switches()

    def refresh(self) -> None:
        """Reads whatever changed. If anything did, `modes` is a new object."""
        if self._settings.changed():
            self._load(strict=False)
            self._read_modes()
        elif self._switches.changed():
            modes = self.modes
            self._read_modes()
            self.modes = modes if modes == self.modes else self.modes

    def _load(self, *, strict: bool) -> None:
        workspace = self._workspace
        folders = [folder for folder in (workspace.cards, workspace.triggers) if folder.is_dir()]
        outside = [card.trigger.path for card in self.cards.values() if card.trigger]
        files = [file for folder in folders for file in folder.iterdir()]
        self._settings.watch([workspace.cards, workspace.triggers, *files, *outside], settled=strict)
        cards: dict[str, Card] = {}
        faults: list[str] = []
        self.invalid = {}
        for name, path in workspace.card_paths().items():
            try:
                cards[name] = self._loader.card(path)
            except InputError as error:
                faults.append(str(error))
                self.invalid[name] = path, sha256(read_bytes(path)) if os.access(path, os.R_OK) else None
                if name in self.cards:
                    cards[name] = self.cards[name]
        for path in workspace.trigger_paths():
            try:
                self._world.load(str(path), Trigger)
            except InputError as error:
                if not any(str(error) in fault for fault in faults):
                    faults.append(str(error))
        try:
            self.machinery = self.machinery if strict else self._loader.machinery()
        except InputError as error:
            faults.append(str(error))
        if faults and strict:
            raise InputError("\n".join(faults))
        if faults:
            self._problems.report("files", "\n".join(faults) + "\nThe last good version stays in force.")
        else:
            self._problems.clear("files")
        for name, card in self.cards.items():
            armed = name in cards and cards[name].configured
            if card.path and card.gate and card.configured and self.modes[name] == "on" and not armed:
                message = f"{card.path} is gone or names no tools, so {name} no longer checks anything"
                self._problems.report(f"disarmed {name}", message, logging.WARNING)
        self._settings.add(card.trigger.path for card in cards.values() if card.trigger)
        self.cards = cards | {SELF_PROTECTION: self._protection}

    def _read_modes(self) -> None:
        names = [name for name in self.cards if name != SELF_PROTECTION]
        self._switches.watch([self._workspace.switch_path(name) for name in names])
        self.modes = {name: self._mode(self.cards[name]) for name in names} | {SELF_PROTECTION: "on"}

    def _mode(self, card: Card) -> Mode:
        try:
            mode = read_mode(self._workspace, card.name) or card.default_mode
        except InputError as error:
            last = self.modes.get(card.name) or logged_modes(self._workspace).get(card.name, card.default_mode)
            mode = "on" if card.gate else last
            self._problems.report(f"switch {card.name}", f"{error} Until it is mended, {card.name} is {mode}.")
        else:
            self._problems.clear(f"switch {card.name}")
        return mode

    def _warn_of_stray_switches(self) -> None:
        for path in self._workspace.state.glob("*.json"):
            if path.stem not in self.cards or path.stem == SELF_PROTECTION:
                known = self.cards.keys() - {SELF_PROTECTION}
                message = f"{path}: there is no card named {path.stem!r} to switch. {suggest(path.stem, known)}"
                self._problems.report(str(path), message, logging.WARNING)


class _Watch:
    """Tells whether any of some files may have changed, at the price of one stat each."""

    def __init__(self) -> None:
        self._stamps: dict[str, object] = {}
        self._unsure = False

    def watch(self, paths: list[Path], *, settled: bool = False) -> None:
        stamps = {str(path): stamp(path) for path in paths}
        now = time.time_ns()
        self._unsure = not settled and any(each and 0 <= now - each[1] < _RECENT_NS for each in stamps.values())
        self._stamps = dict(stamps)

    def add(self, paths: Iterable[Path]) -> None:
        for path in paths:
            self._stamps.setdefault(str(path), stamp(path))

    def changed(self) -> bool:
        return self._unsure or any(stamp(path) != known for path, known in self._stamps.items())
