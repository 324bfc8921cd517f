"""The cards and modes in force, read again when their files change."""

import logging
import os
from pathlib import Path

from agentguard.config.cards import Card
from agentguard.config.code_record import recorded_cards
from agentguard.config.loader import Loader
from agentguard.config.switches import MODES, Mode, logged_modes, looks_like_a_switch, read_mode
from agentguard.errors import InputError, Problems, suggest
from agentguard.support.backends import OnEventLoop, StoreDown
from agentguard.support.files import read_bytes, sha256
from agentguard.support.watching import FileWatch
from agentguard.triggers import Trigger
from agentguard.workspace import SELF_PROTECTION, Workspace
from agentguard.world import World


class Catalog:
    """A workspace's cards with their modes.

    A bad file is an `InputError` at the start. Later it is reported to `problems`, and the last good version stays in
    force, so that a slip of the editor does not take a running agent's guards away.

    Attributes:
        cards: Every card by name, whatever its mode.
        speaker: Who is chatting.
        modes: Each card's mode, and each rule's as `CARD.RULE`. It is a new object whenever one has changed.
        machinery: The rules that say who wrote user-role text.
        invalid: For each card whose file does not load now: the file, and its hash if it can be read.
    """

    def __init__(self, workspace: Workspace, world: World, problems: Problems) -> None:
        self._workspace = workspace
        self._problems = problems
        self._loader = Loader(workspace, world)
        self.speaker = workspace.in_code.speaker
        self._protection = self._loader.self_protection(self._files_in_force)
        self.cards: dict[str, Card] = {}
        self.modes: dict[str, Mode] = {}
        self.invalid: dict[str, tuple[Path, str | None]] = {}
        self.machinery = self._loader.machinery()
        self._settings = FileWatch(self._settings_paths(), trust_recent=True)
        if faults := self._load_cards():
            raise InputError("\n".join(faults))
        self._check_names_in_code()
        self.modes = self._read_modes()
        self._warn_of_stray_switches()
        self._report_closed_folder()

    def refresh(self) -> None:
        """Reads whatever has changed."""
        try:
            switched = self._switches.changed()
        except StoreDown as error:
            switched = False
            self._note_outage(error)
        if self._settings.changed():
            self._reload()
            self.modes = self._read_modes()
        elif switched and (modes := self._read_modes()) != self.modes:
            self.modes = modes

    def default_modes(self) -> dict[str, Mode]:
        """Every switch there is, with its mode while it has no state file."""
        cards = [card for card in self.cards.values() if card.name != SELF_PROTECTION]
        return {name: mode for card in cards for name, mode in card.default_modes.items()}

    def _check_names_in_code(self) -> None:
        in_code, switches = self._workspace.in_code, self.default_modes()
        if unknown := min(in_code.defaults.keys() - (self.cards.keys() & switches), default=None):
            raise InputError(f"defaults: there is no card named {unknown!r}. {suggest(unknown, self.cards)}")
        for name, mode in in_code.modes.items():
            if name not in switches:
                raise InputError(f"modes: there is no card named {name!r}. {suggest(name, switches)}")
            if mode not in MODES:
                raise InputError(f"modes[{name!r}]: {mode!r} is not a mode. {suggest(str(mode), MODES)}")

    def _settings_paths(self) -> list[Path]:
        folders = [self._workspace.cards, self._workspace.triggers]
        files = [file for folder in folders if folder.is_dir() for file in folder.iterdir()]
        return [*folders, *files, *self._trigger_paths()]

    def _trigger_paths(self) -> list[Path]:
        """A card's trigger may lie outside the workspace."""
        return [card.trigger.path for card in self.cards.values() if card.trigger]

    def _files_in_force(self) -> list[Path]:
        """The files from which the cards that are not off take their settings, or would if they existed."""
        files = self._workspace.machinery_paths()
        for name, card in self.cards.items():
            if name != SELF_PROTECTION and self.modes[name] != "off":
                files += [self._workspace.cards / f"{name}.md", *map(self._workspace.switch_path, card.default_modes)]
                files += [card.trigger.path] if card.trigger else []
        return files

    def _reload(self) -> None:
        self._settings = FileWatch(self._settings_paths())
        before = self.cards
        faults = self._load_cards()
        try:
            self.machinery = self._loader.machinery()
        except InputError as error:
            faults.append(str(error))
        if faults:
            self._problems.report("files", "\n".join([*faults, "The last good version stays in force."]))
        else:
            self._problems.clear("files")
        for card in before.values():
            self._warn_if_disarmed(card)

    def _load_cards(self) -> list[str]:
        """Loads every card and checks every trigger. Returns what is wrong with those that fail."""
        cards: dict[str, Card] = {}
        faults: list[str] = []
        self.invalid = {}
        in_code = dict.fromkeys(self._workspace.in_code.cards)
        for name, path in (self._workspace.card_paths(known=self.cards) | in_code).items():
            try:
                cards[name] = self._loader.card(path) if path else self._loader.named(name)
            except InputError as error:
                if str(error) not in faults:  # The rules fail with the lock's card.
                    faults.append(str(error))
                if path:
                    self.invalid[name] = path, sha256(read_bytes(path)) if os.access(path, os.R_OK) else None
                if name in self.cards:
                    cards[name] = self.cards[name]
        for path in self._workspace.trigger_paths():
            try:
                self._loader.world.load(str(path), Trigger)
            except InputError as error:
                if not any(str(error) in fault for fault in faults):  # A card that uses it has said so.
                    faults.append(str(error))
        self.cards = cards | {SELF_PROTECTION: self._protection}
        self._settings.add(self._trigger_paths())
        return faults

    def _warn_if_disarmed(self, old: Card) -> None:
        was_armed = old.path and old.gate and old.configured and self.modes[old.name] == "on"
        is_armed = old.name in self.cards and self.cards[old.name].configured
        if was_armed and not is_armed:
            message = f"{old.path} is gone or names no tools, so {old.name} no longer checks anything"
            self._problems.report(f"disarmed {old.name}", message, logging.WARNING)

    def _read_modes(self) -> dict[str, Mode]:
        defaults = self.default_modes()
        self._switches = self._workspace.backend.watch_switches(defaults)
        try:
            modes = {name: self._mode(name, default) for name, default in defaults.items()}
        except StoreDown as error:
            modes = {name: self.modes.get(name, default) for name, default in defaults.items()}
            self._note_outage(error)
        return modes | {SELF_PROTECTION: "on"}

    def _note_outage(self, error: StoreDown) -> None:
        if not isinstance(error, OnEventLoop):  # Guards are often made there. A turn reads the switches off the loop.
            error.report(self._problems)

    def _mode(self, name: str, default: Mode) -> Mode:
        """A switch's mode. While its state file is broken, a guard that stops calls is on; others stay as they were."""
        try:
            mode = read_mode(self._workspace, name) or default
        except StoreDown:
            raise
        except InputError as error:
            last = self.modes.get(name) or self._last_logged(name) or default
            mode = "on" if self.cards[name.partition(".")[0]].gate else last
            self._problems.report(f"switch {name}", f"{str(error).rstrip('.')}. Until it is mended, {name} is {mode}.")
        else:
            self._problems.clear(f"switch {name}")
        return mode

    def _report_closed_folder(self) -> None:
        """Its files would seem not to exist."""
        state = self._workspace.state
        if self._workspace.backend.is_local and state.is_dir() and not os.access(state, os.X_OK):
            message = f"{state} is closed to this user, so its switches have no effect. Each card has its default mode."
            self._problems.report("closed", message)

    def _last_logged(self, switch: str) -> Mode | None:
        try:
            return logged_modes(self._workspace).get(switch)
        except OSError:  # Whatever closed the switch's file to us may have closed the log.
            return None

    def _warn_of_stray_switches(self) -> None:
        known = self.default_modes()
        for path in self._workspace.state.glob("*.json"):
            if not self._workspace.backend.is_local and looks_like_a_switch(path):
                message = f"{path}: this has no effect, since the switches are in {self._workspace.backend.label}"
                self._problems.report(str(path), message, logging.WARNING)
            elif path.stem not in known and looks_like_a_switch(path) and not self._is_recorded(path.stem):
                message = f"{path}: there is no card named {path.stem!r} to switch. {suggest(path.stem, known)}"
                self._problems.report(str(path), message, logging.WARNING)

    def _is_recorded(self, switch: str) -> bool:
        """Whether the switch is for a card that another program sets up in code."""
        try:
            return switch.partition(".")[0] in recorded_cards(self._workspace)
        except InputError:
            return False
