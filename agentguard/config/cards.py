"""Cards: the files that set guards up."""

import inspect
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Protocol, TypeAlias, cast, get_args, get_type_hints

from pydantic import Field, create_model

from agentguard.config.machinery import Machinery
from agentguard.config.switches import Mode
from agentguard.errors import InputError, suggest
from agentguard.events import AUTHORS, Event, Memory
from agentguard.guards import KINDS
from agentguard.support.files import decode, read_bytes, sha256
from agentguard.support.parsing import Strict, Version, parse_yaml, place, validate
from agentguard.triggers import Trigger
from agentguard.verdicts import Verdict
from agentguard.workspace import SELF_PROTECTION, SHIPPED, Workspace, checked_name
from agentguard.world import World, import_object

EVERYTHING = frozenset({*AUTHORS, "call"})

# By card: the options to use while its file names no tools.
Defaults: TypeAlias = Mapping[str, Mapping[str, Any]]


class Guard(Protocol):
    """A class whose constructor takes the card's options. Only `check` is required.

    Optional attributes:
      listens    the authors, and "call", whose events it needs (default: all)
      gate       False for advice, which is skipped when it raises; a gate blocks (default: True)
      remembers  False if it never uses `memory`, so history need not be shown to it (default: True)
      revises    True if it sends replies back, so they must not stream (default: False)
      inherited  True if sub-agents start with its memory (default: False)
      tools      the tools that its card names; if empty, the card shows as unconfigured
      configured overrides that

    Optional methods:
      remind(memory) -> str            text for the model on every call
      dispatch(call, memory) -> args   the arguments with which an allowed call should run, or None
    """

    def check(self, event: Event, memory: Memory) -> Iterable[Verdict]: ...


@dataclass(frozen=True, eq=False)
class Card:
    name: str
    guard: Guard
    kind: str = ""
    version: str = ""
    default_mode: Mode = "off"
    body: str = ""
    path: Path | None = None
    hash: str = ""
    trigger: Trigger | None = None

    @property
    def listens(self) -> frozenset[str]:
        return frozenset(getattr(self.guard, "listens", EVERYTHING))

    @property
    def gate(self) -> bool:
        return getattr(self.guard, "gate", True)

    @property
    def remembers(self) -> bool:
        return getattr(self.guard, "remembers", True)

    @property
    def configured(self) -> bool:
        return bool(getattr(self.guard, "configured", getattr(self.guard, "tools", True)))


class _FrontMatter(Strict):
    format: Literal[1] = 1
    kind: str
    version: Version = "1.0.0"
    default_mode: Mode = "off"
    options: dict[str, Any] | None = None


class Loader:
    """Builds cards, triggers and machinery rules from a workspace's files as they are now."""

    def __init__(self, workspace: Workspace, world: World, defaults: Defaults | None = None) -> None:
        self._defaults = defaults or {}
        self.workspace = workspace
        self.world = world

    def machinery(self) -> Machinery:
        return Machinery(self.workspace.machinery_paths())

    def trigger(self, reference: str) -> Trigger:
        """The trigger that `NAME@VERSION` or a file's path names. The workspace's own comes first."""
        if reference.lower().endswith((".yaml", ".yml")):
            return self.world.load(reference, Trigger)
        own, faults = [], []
        for path in self.workspace.trigger_paths():
            try:
                own.append(self.world.load(str(path), Trigger))
            except InputError as error:
                if path.stem == reference:
                    raise
                faults.append(str(error))
        found = [trigger for trigger in own if trigger.id == reference]
        if len(found) > 1:
            raise InputError(f"{found[0].path} and {found[1].path} are both {reference}. Give one a new version.")
        if found:
            return found[0]
        if faults:  # The broken file may be the one that is meant.
            raise InputError(faults[0])
        shipped = {path.stem: path for path in (SHIPPED / "triggers").glob("*@*.yaml")}
        if reference not in shipped:
            known = {*shipped, *(trigger.id for trigger in own)}
            raise InputError(f"there is no trigger {reference!r}. {suggest(reference, known)}")
        return self.world.load(str(shipped[reference]), Trigger)

    def card(self, path: Path, *, name: str | None = None, trigger: Trigger | None = None) -> Card:
        """Loads a card file. `name` and `trigger` stand in for its own, to try a candidate."""
        try:
            name = checked_name(name or path.stem)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        if name == SELF_PROTECTION:
            raise InputError(f"{path}: the name {name} is taken by a built-in guard that has no card")
        data = read_bytes(path)
        parts = re.match(r"(\s*---[ \t]*\n.*?)^---[ \t]*$(.*)", decode(data, path), re.DOTALL | re.MULTILINE)
        if not parts:
            raise InputError(f"{path}:1: a card starts with YAML front matter between two lines of ---")
        text, body = parts[1], parts[2].strip()
        front = validate(_FrontMatter, parse_yaml(text, path) or {}, path, text=text)
        guard, trigger = self._guard(front, path, text, trigger)
        card = Card(name, guard, front.kind, front.version, front.default_mode, body, path, sha256(data), trigger)
        if name in self._defaults and not card.configured:
            front = front.model_copy(update={"options": {**(front.options or {}), **self._defaults[name]}})
            card = replace(card, guard=self._guard(front, path, text, trigger)[0])
        if front.kind == "advice" and not body:
            raise InputError(f"{path}: an advice card needs a body, below the front matter, to show to the model")
        for unknown in sorted(card.listens - EVERYTHING):
            raise InputError(f"{path}: {front.kind} listens to {unknown!r}. {suggest(unknown, EVERYTHING)}")
        return card

    def _guard(self, front: _FrontMatter, path: Path, text: str, given: Trigger | None) -> tuple[Guard, Trigger | None]:
        try:
            if front.kind not in KINDS and ":" not in front.kind:
                raise InputError(f"unknown kind {front.kind!r}. {suggest(front.kind, KINDS)}")
            build = import_object(KINDS.get(front.kind, front.kind), self.workspace.cards)
            if not inspect.isclass(build) or not callable(getattr(build, "check", None)):
                raise InputError(f"{front.kind} is not a class with a check(event, memory) method")
            hints = get_type_hints(build, include_extras=True) | get_type_hints(build.__init__, include_extras=True)
        except (InputError, NameError) as error:
            raise InputError(f"{place(path, ['kind'], text)}: {error}") from None

        fields: dict[str, Any] = {}
        arguments: dict[str, Any] = {}
        trigger_key = None
        for key, parameter in inspect.signature(build).parameters.items():
            hint = hints.get(key, Any)
            if World in (hint, *get_args(hint)):
                arguments[key] = self.world
            elif parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
                if Trigger in (hint, *get_args(hint)):
                    trigger_key, hint = key, str
                # By alias, so that an option may share its name with one of pydantic's methods.
                fields[f"option_{key}"] = hint, Field(... if parameter.default is parameter.empty else None, alias=key)
        model = create_model("Options", __base__=Strict, **fields)
        options = validate(model, front.options or {}, path, text=text, under=["options"])
        arguments |= {key.removeprefix("option_"): getattr(options, key) for key in options.model_fields_set}

        trigger = None
        if trigger_key and (given or trigger_key in arguments):
            try:
                trigger = arguments[trigger_key] = given or self.trigger(arguments[trigger_key])
            except InputError as error:
                raise InputError(f"{place(path, ['options', trigger_key], text)}: {error}") from None
        try:
            return cast(Guard, build(**arguments)), trigger
        except Exception as error:
            raise InputError(f"{place(path, ['options'], text)}: {error}") from error
