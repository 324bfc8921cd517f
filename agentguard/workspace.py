"""Where a workspace keeps things. The shipped files fill any gap."""

import os
import re
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

from agentguard.errors import InputError, suggest
from agentguard.support.backends import Backend
from agentguard.support.backends.folder import FolderBackend
from agentguard.support.imports import import_program_object
from agentguard.support.private_files import keep_private

_PACKAGE = Path(__file__).parent
# A wheel packs the data folders; in a checkout they lie beside the package.
SHIPPED = _PACKAGE / "_shipped" if (_PACKAGE / "_shipped").is_dir() else _PACKAGE.parent

MAIN_CARDS = ("challenge_card", "constraint_lock", "registry_grounding", "ledger_eligibility")
SELF_PROTECTION = "self_protection"
MACHINERY = "machinery.yaml"

# The folders under state/ that we write.
STATE_FOLDERS = ("aliases", "bench", "history", "janitor", "ledger", "opinions", "pilot", "sessions")
# A key of a card's front matter, as YAML or as JSON.
CARD_KEYS = re.compile(r"""(?m)(?:^|[{,])[ \t]*["']?(?:kind|default_mode)["']?[ \t]*:|^options:""")

_STATE_FILES = ("/*.json", "/*.jsonl", "/.lock", "/.*.tmp", "/chat.sqlite*", *(f"/{name}/" for name in STATE_FOLDERS))
_FRONT_MATTER_BYTES = 4096
_CARD_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}")
_REFERENCE = re.compile(r"(.+\.py|[A-Za-z_][\w.]+):[A-Za-z_]\w*")

Speaker: TypeAlias = Literal["operator", "customer"]
"""Who is chatting: somebody who runs the agent, or somebody whom it serves."""


class GivenCard(NamedTuple):
    """A card that has no file: a guard, or front matter as a dictionary, and a hash that stands for its bytes."""

    source: Any
    hash: str


class InCode(NamedTuple):
    """What a program adds to its workspace's files. `Guards` describes each field."""

    cards: Mapping[str, GivenCard] = {}
    modes: Mapping[str, Any] = {}
    defaults: Mapping[str, Mapping[str, Any]] = {}
    speaker: str = "operator"
    log_context: tuple[str, ...] = ()

    @property
    def card_names(self) -> set[str]:
        """The cards of which it says anything."""
        return {*self.cards, *self.defaults, *(name.partition(".")[0] for name in self.modes)}


class Workspace:
    """A folder with `cards/`, `triggers/` and `state/`, none of which need exist yet.

    Args:
        root: The folder. By default `AGENTGUARD_WORKSPACE`, or else the current folder. `FILE.py:NAME` or
            `module:NAME` names a `Guards` object, and gives its folder with all that it was given in code.
        in_code: What the program adds to the files.
        store: A LangGraph store or a Postgres URL, to keep switches, sessions and fires in. By default, that of the
            `Guards` object that is named. A command, which gives no `in_code`, falls back on `AGENTGUARD_STORE`.

    Attributes:
        reference: The `FILE.py:NAME` that it came from, if any.
        store: Its store as it was given, or None. A URL may hold a password, so show `place` instead.

    Raises:
        InputError: If there is no such folder or object.
    """

    def __init__(
        self, root: str | os.PathLike[str] | None = None, in_code: InCode | None = None, *, store: object = None
    ) -> None:
        self.reference = as_reference(root or os.environ.get("AGENTGUARD_WORKSPACE"))
        self.in_code = in_code or InCode()
        if (speaker := self.in_code.speaker) not in get_args(Speaker):
            raise InputError(f"speaker: {speaker!r} is not allowed. {suggest(str(speaker), get_args(Speaker))}")
        if self.reference:
            theirs = _workspace_named(self.reference)
            root, self.in_code = theirs.root, theirs.in_code
            store = theirs.store if store is None else store
        elif store is None and in_code is None:
            store = os.environ.get("AGENTGUARD_STORE") or None
        self.store: object = store
        self._backend: Backend | None = None
        self.root: Path = workspace_root(root)
        if not self.root.is_dir():
            raise InputError(f"{self.root}: no such workspace folder. Create it with: agentguard init {self.root}")
        self.cards = self.root / "cards"
        self.triggers = self.root / "triggers"
        self.state = self.root / "state"
        keep_private(self.state, _STATE_FILES)

    @property
    def backend(self) -> Backend:
        """Where its switches, sessions and fires are kept. Raises `InputError` if the store is no store."""
        if self._backend is None and self.store is not None:
            from agentguard.support.backends.store import StoreBackend

            self._backend = StoreBackend(self.store)
        self._backend = self._backend or FolderBackend(self.state)
        return self._backend

    @property
    def place(self) -> str:
        """What a message calls the place whose switches and sessions these are: the folder, or the store."""
        return str(self.root) if self.store is None else self.backend.label

    def __getstate__(self) -> tuple[str, InCode]:
        # A guard may hold anything, so another process imports it again and is sent only the speaker.
        if self.reference:
            return self.reference, InCode(speaker=self.in_code.speaker)
        return str(self.root), self.in_code

    def __setstate__(self, state: tuple[str, InCode]) -> None:
        Workspace.__init__(self, *state)
        self.in_code = self.in_code._replace(speaker=state[1].speaker)

    def with_speaker(self, speaker: str | None) -> "Workspace":
        """The same workspace with somebody else chatting. With None, it is this one."""
        if speaker is None:
            return self
        other = Workspace(self.root, self.in_code._replace(speaker=speaker), store=self.store)
        other.reference = self.reference
        return other

    @property
    def can_be_sent(self) -> bool:
        """Whether another process can load the same cards. A guard that was built in this one cannot go."""
        return bool(self.reference) or all(isinstance(card.source, dict) for card in self.in_code.cards.values())

    def card_names(self) -> list[str]:
        """The name of every card, in a file or in code, the four main ones first."""
        return list(self.card_paths() | dict.fromkeys(self.in_code.cards))

    def check_card(self, name: str) -> None:
        """Raises `InputError` unless there is a card of this name, in a file or in code."""
        if name not in self.in_code.cards:
            self.card_path(name)

    def card_paths(self, known: Container[str] = ()) -> dict[str, Path]:
        """Every card's file by name, the four main ones first. The workspace's own replaces a shipped one.

        A project may keep Markdown of its own in `cards/`. A file is a card if it has a card's keys, a state file, or
        the name of a shipped card or of one that is `known`. Such a file is an error when it is broken.
        """
        paths = {path.stem: path for path in _files(SHIPPED / "cards", ".md")}
        for path in _files(self.cards, ".md"):
            name = path.stem
            if name.upper() == "README":
                continue
            if name in paths or name in known or os.path.exists(self.state / f"{name}.json") or _has_card_keys(path):
                paths[name] = path
        return {name: paths[name] for name in (*MAIN_CARDS, *sorted(paths)) if name in paths}

    def card_path(self, name: str) -> Path:
        """The file of the card with this name. Raises `InputError` if there is none."""
        paths = self.card_paths(known=[name])  # However broken it is, so that it can be switched off.
        if name in self.in_code.cards:
            raise InputError(f"the card {name!r} is given in code, and this needs a card that is a file")
        if name not in paths:
            raise InputError(f"there is no card named {name!r} in {self.cards}. {suggest(name, self.card_names())}")
        return paths[name]

    def guard_source_names(self) -> list[str]:
        """The names of the Python files in `cards/` that a card gives as its kind."""
        cards = "\n".join(_start_of(path) for path in self.card_paths().values() if path.parent == self.cards)
        return [path.name for path in _files(self.cards, ".py") if f"{path.name}:" in cards]

    def trigger_paths(self) -> list[Path]:
        """The workspace's own triggers."""
        return [path for path in _files(self.triggers, ".yaml", ".yml") if path.stem != "machinery"]

    def machinery_paths(self) -> list[Path]:
        """The files of rules that say who wrote user-role text: the shipped one, then the workspace's own."""
        own = (path for path in _files(self.triggers, ".yaml", ".yml") if path.stem == "machinery")
        return [SHIPPED / "triggers" / MACHINERY, *own]

    def switch_path(self, card: str) -> Path:
        """Where the state file of a card, or of one of its rules as `CARD.RULE`, is or would be."""
        return self.state / f"{checked_switch(card)}.json"

    def fire_log_path(self, card: str) -> Path:
        """Where the card's fires are logged."""
        return self.state / f"{checked_name(card)}.jsonl"


def workspace_root(given: str | os.PathLike[str] | None) -> Path:
    """The folder that is given, or else `AGENTGUARD_WORKSPACE`, or else the current one. It need not exist.

    Where that variable names a `Guards` object it is passed over, since that object may be the one that is asking.
    """
    named = os.environ.get("AGENTGUARD_WORKSPACE")
    if as_reference(named):
        named = None
    return Path(given or named or ".").expanduser().absolute()


def checked_name(card: str) -> str:
    """The name, if it can name a card and so a file. Raises `InputError` if not."""
    if not _CARD_NAME.fullmatch(card):
        raise InputError(f"{card!r} cannot name a card. Use letters, digits, '_' and '-'.")
    return card


def checked_switch(name: str) -> str:
    """The name, if it can name a card, or a rule as `CARD.RULE`. Raises `InputError` if not."""
    return ".".join(map(checked_name, name.split(".", 1)))


def as_reference(given: str | os.PathLike[str] | None) -> str | None:
    """The text with its file's path made absolute, if it names an object and no folder."""
    text = os.fspath(given or "")
    if not _REFERENCE.fullmatch(text) or os.path.isdir(text):
        return None
    return os.path.abspath(text) if ".py:" in text else text


def _workspace_named(reference: str) -> Workspace:
    found = import_program_object(reference)
    workspace = getattr(found, "workspace", None)
    if not isinstance(workspace, Workspace):
        raise InputError(f"{reference} is a {type(found).__name__}. Name a Guards object.")
    return workspace


def _has_card_keys(path: Path) -> bool:
    try:
        start = _start_of(path)
    except OSError:
        return True  # Loading it will say why it cannot be read.
    if start.lstrip().startswith("---"):
        return CARD_KEYS.search(start.lstrip()[3:].partition("\n---")[0]) is not None
    return CARD_KEYS.search("\n".join(start.splitlines()[:4])) is not None  # A card that lacks its first line.


def _start_of(path: Path) -> str:
    """The ASCII characters at the start of a file, which are the same in every encoding that a card may have."""
    with path.open("rb") as file:
        return file.read(_FRONT_MATTER_BYTES).decode("ascii", "ignore").replace("\0", "")


def _files(folder: Path, *suffixes: str) -> list[Path]:
    paths = sorted(folder.iterdir()) if folder.is_dir() else []
    return [path for path in paths if path.suffix.lower() in suffixes and not path.name.startswith(".")]
