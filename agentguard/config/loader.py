"""Builds cards, triggers and machinery rules from a workspace's files."""

import inspect
import logging
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args, get_type_hints

from pydantic import Field, create_model

from agentguard.config.cards import EVENT_KINDS, Card
from agentguard.config.machinery import Machinery
from agentguard.config.recheck import Recheck
from agentguard.config.switches import Mode
from agentguard.errors import InputError, Problems, suggest
from agentguard.guards import KINDS
from agentguard.guards.locks import ConstraintLock
from agentguard.support.files import decode, read_bytes, sha256
from agentguard.support.imports import import_object
from agentguard.support.parsing import FormatVersion, Strict, Version, locate_field, parse_yaml, validate
from agentguard.triggers import Trigger
from agentguard.workspace import SELF_PROTECTION, SHIPPED, GivenCard, Workspace, checked_name
from agentguard.world import World

_FRONT_MATTER = re.compile(r"(\s*---[ \t]*\n.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)
_OPTION = "option_"  # Before each option's field, so that an option may share its name with a method of pydantic's.

_warnings = Problems()  # For the whole process, since a card is loaded many times.


class _FrontMatter(Strict):
    format: FormatVersion = 1
    kind: str
    version: Version = "1.0.0"
    default_mode: Mode = "off"
    options: dict[str, Any] | None = None
    recheck: Recheck | None = None


class _GivenFrontMatter(_FrontMatter):
    default_mode: Mode = "on"  # Whoever passes a card to `Guards` means it to run.
    body: str = ""


@dataclass(frozen=True)
class _CardFile:
    """A card's file, or the dictionary that stands for one, parsed. Its guard is not built yet."""

    where: str
    path: Path | None
    hash: str
    yaml: str
    front: _FrontMatter
    body: str

    def error(self, cause: object, *field: str) -> InputError:
        return InputError(f"{locate_field(self.where, field, self.yaml)}: {cause}")


class Loader:
    """Reads a workspace's files as they are now. Each method raises `InputError` for a file that is at fault.

    Args:
        workspace: Where the files are.
        world: The look-ups to give to each guard that asks for them.
    """

    def __init__(self, workspace: Workspace, world: World) -> None:
        self.workspace = workspace
        self.world = world

    def machinery(self) -> Machinery:
        """The rules that say who wrote user-role text: the shipped ones, with the workspace's own on top."""
        return Machinery(self.workspace.machinery_paths())

    def trigger(self, reference: str) -> Trigger:
        """The trigger that `NAME@VERSION` or a file's path names. The workspace's own comes before a shipped one."""
        if reference.lower().endswith((".yaml", ".yml")):
            return self.world.load(reference, Trigger)
        own, faults = self._own_triggers(reference)
        found = [trigger for trigger in own if trigger.id == reference]
        if len(found) > 1:
            raise InputError(f"{found[0].path} and {found[1].path} are both {reference}. Give one a new version.")
        if found:
            return found[0]
        if faults:  # The broken file may be the one that is meant.
            raise faults[0]
        shipped = {path.stem: path for path in (SHIPPED / "triggers").glob("*@*.yaml")}
        if reference not in shipped:
            known = {*shipped, *(trigger.id for trigger in own)}
            raise InputError(f"there is no trigger {reference!r}. {suggest(reference, known)}")
        return self.world.load(str(shipped[reference]), Trigger)

    def named(self, name: str, trigger: Trigger | None = None) -> Card:
        """The card of this name, in code or in a file. `trigger` stands in for its own, to try a candidate."""
        given = self.workspace.in_code.cards.get(name)
        if given is None:
            return self.card(self.workspace.card_path(name), trigger=trigger)
        where = f"cards[{name!r}]"
        _check_name(name, where)
        replaced = self._replaced_file(name, given)
        if isinstance(given.source, dict):
            return self._from_front_matter(_given_file(where, given, replaced), name, trigger)
        card = Card(name, given.source, type(given.source).__name__, "1.0.0", "on", hash=given.hash)
        if name in self.workspace.in_code.defaults:
            raise InputError(f"defaults[{name!r}]: that card is a guard that is built already, so it takes no options")
        return self._finished(card)

    def card(self, path: Path, *, name: str | None = None, trigger: Trigger | None = None) -> Card:
        """Loads a card file and builds its guard. `name` and `trigger` stand in for its own, to try a candidate."""
        name = name or path.stem
        _check_name(name, path)
        return self._from_front_matter(_read_card(path), name, trigger)

    def self_protection(self, files_in_force: Callable[[], list[Path]] = list) -> Card:
        """The built-in guard of the guards' own files. It has no file, so no call can switch it off."""
        from agentguard.guards.self_protection import SelfProtection

        return self._finished(Card(SELF_PROTECTION, SelfProtection(self.world, files_in_force), default_mode="on"))

    def _replaced_file(self, name: str, given: GivenCard) -> _CardFile | None:
        """The file of a card that is given in code too. The user's own options there must not be lost in silence."""
        path = self.workspace.card_paths().get(name)
        if path is None:
            return None
        file, shipped = _read_card(path), SHIPPED / "cards" / path.name
        is_own = not shipped.exists() or file.front.options != _read_card(shipped).front.options
        keeps_options = isinstance(given.source, dict) and given.source.keys().isdisjoint({"kind", "options"})
        if is_own and not keeps_options:
            raise InputError(f"the card {name!r} is set up both in {path} and in code. Keep one, or rename one.")
        return file

    def _from_front_matter(self, file: _CardFile, name: str, trigger: Trigger | None) -> Card:
        options = file.front.options or {}
        card = self._build(file, name, options, trigger)
        if defaults := self.workspace.in_code.defaults.get(name):
            if not isinstance(defaults, dict):
                raise InputError(f"defaults[{name!r}]: expected a dictionary of the card's options")
            in_code = replace(file, where=f"defaults[{name!r}]", yaml="")
            _checked_options(in_code, *self._guard_class(file), {**options, **defaults})
            if not card.configured:
                card = self._build(in_code, name, {**options, **defaults}, trigger)
            elif not card.tools:
                card = self._build(in_code, name, {**defaults, **options}, trigger)
        card.recheck = file.front.recheck
        if card.kind in KINDS and card.obeys is None:
            card.obeys = ()
        if card.kind == "constraint_lock":
            _warn_of_rules_in_body(file)
        if card.kind == "advice" and not card.body:
            raise InputError(f"{file.where}: an advice card needs a body, below the front matter, to show to the model")
        if card.kind == "rules" and card.body and not card.parts:
            raise InputError(f"{file.where}: a body stops no call. List the rules under `rules`, in `options`.")
        return self._finished(card)

    def _finished(self, card: Card) -> Card:
        """The card, checked, with what the program says about every card and about this one's modes."""
        if unknown := min(card.listens - EVENT_KINDS, default=None):
            raise InputError(f"{card.where}: {card.kind} listens to {unknown!r}. {suggest(unknown, EVENT_KINDS)}")
        in_code = self.workspace.in_code
        card.speaker, card.log_context = in_code.speaker, in_code.log_context
        card.default_mode = in_code.modes.get(card.name, card.default_mode)
        card.parts = tuple(
            part._replace(default_mode=in_code.modes.get(f"{card.name}.{part.name}", part.default_mode))
            for part in card.parts
        )
        return card

    def _lock(self) -> ConstraintLock:
        """The workspace's lock, whose options say what each tool does."""
        guard = self.named("constraint_lock").guard
        return guard if isinstance(guard, ConstraintLock) else ConstraintLock()

    def _own_triggers(self, reference: str) -> tuple[list[Trigger], list[InputError]]:
        """The workspace's triggers that load, and the errors of those that do not."""
        triggers, faults = [], []
        for path in self.workspace.trigger_paths():
            try:
                triggers.append(self.world.load(str(path), Trigger))
            except InputError as error:
                if path.stem == reference:
                    raise
                faults.append(error)
        return triggers, faults

    def _build(self, file: _CardFile, name: str, options: Mapping[str, Any], trigger: Trigger | None) -> Card:
        """Calls the guard's constructor. A parameter gets the world, the lock or a trigger if its type says so."""
        guard_class, types = self._guard_class(file)
        arguments = _checked_options(file, guard_class, types, options)
        arguments |= {key: self.world for key, hint in types.items() if _accepts(hint, World)}
        if name != "constraint_lock":
            arguments |= {key: self._lock() for key, hint in types.items() if hint is ConstraintLock}
        trigger_key = next((key for key, hint in types.items() if _accepts(hint, Trigger)), None)
        if trigger_key is None:
            trigger = None
        elif trigger or trigger_key in arguments:
            try:
                trigger = arguments[trigger_key] = trigger or self.trigger(arguments[trigger_key])
            except InputError as error:
                raise file.error(error, "options", trigger_key) from None
        front = file.front
        try:
            guard = guard_class(**arguments)
            return Card(
                name, guard, front.kind, front.version, front.default_mode, file.body, file.path, file.hash, trigger
            )
        except Exception as error:
            raise file.error(error, "options") from error

    def _guard_class(self, file: _CardFile) -> tuple[Any, dict[str, Any]]:
        """The class that the card's `kind` names, and the type of each named parameter of its constructor."""
        kind = file.front.kind
        if kind not in KINDS and ":" not in kind:
            raise file.error(f"unknown kind {kind!r}. {suggest(kind, KINDS)}", "kind")
        try:
            found = import_object(KINDS.get(kind, kind), self.workspace.cards)
            if not inspect.isclass(found) or not callable(getattr(found, "check", None)):
                raise InputError(f"{kind} is not a class with a check(event, memory) method")
            hints = get_type_hints(found, include_extras=True) | get_type_hints(found.__init__, include_extras=True)
        except (InputError, NameError) as error:
            raise file.error(error, "kind") from None
        parameters = inspect.signature(found).parameters.values()
        named = [each.name for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
        return found, {key: hints.get(key, Any) for key in named}


def _check_name(name: str, where: object) -> None:
    try:
        checked_name(str(name))
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    if name == SELF_PROTECTION:
        raise InputError(f"{where}: the name {name} is taken by a built-in guard that has no card")


def _warn_of_rules_in_body(file: _CardFile) -> None:
    """A prohibition that is added to the lock's body looks as if it were enforced."""
    if file.path and file.path.parent == SHIPPED / "cards":
        return
    shipped = _read_card(SHIPPED / "cards" / "constraint_lock.md").body.splitlines()
    if not (added := [line for line in file.body.splitlines() if line not in shipped]):
        return
    from agentguard.guards.rules.sentences import prohibitions_in  # The grammar is slow to load.

    for text in prohibitions_in("\n".join(added))[:1]:
        message = f"{file.where}: {text!r} in its body stops no call. To enforce it, list it in a card of kind `rules`."
        _warnings.report(file.where, message, logging.WARNING)


def _given_file(where: str, given: GivenCard, replaced: _CardFile | None) -> _CardFile:
    """A card from a dictionary. What that leaves out comes from the file of the same name and kind, if there is one."""
    fields, hash = given.source, given.hash
    if replaced and fields.get("kind") in (None, replaced.front.kind):
        inherited = replaced.front.model_dump(include={"kind", "version", "options", "recheck"})
        fields, hash = inherited | {"body": replaced.body} | fields, sha256(f"{replaced.hash}{hash}".encode())
    front = validate(_GivenFrontMatter, fields, where)
    return _CardFile(where, None, hash, "", front, front.body.strip())


def _read_card(path: Path) -> _CardFile:
    data = read_bytes(path)
    parts = _FRONT_MATTER.match(decode(data, path))
    if not parts:
        raise InputError(f"{path}:1: a card starts with YAML front matter between two lines of ---")
    yaml, body = parts.groups()
    front = validate(_FrontMatter, parse_yaml(yaml, path) or {}, path, text=yaml)
    return _CardFile(str(path), path, sha256(data), yaml, front, body.strip())


def _checked_options(
    file: _CardFile, guard_class: Any, types: Mapping[str, Any], options: Mapping[str, Any]
) -> dict[str, Any]:
    """The options that the card gives, checked against the constructor's types. A trigger is given by its name."""
    parameters = inspect.signature(guard_class).parameters
    fields: dict[str, Any] = {}
    for key, hint in types.items():
        if _accepts(hint, World) or hint is ConstraintLock:
            continue
        required = parameters[key].default is inspect.Parameter.empty
        field = Field(alias=key) if required else Field(None, alias=key)
        fields[_OPTION + key] = (str if _accepts(hint, Trigger) else hint), field
    model = create_model("Options", __base__=Strict, **fields)
    checked = validate(model, options, file.where, text=file.yaml, under=["options"])
    return {key.removeprefix(_OPTION): value for key, value in checked if key in checked.model_fields_set}


def _accepts(hint: Any, wanted: type) -> bool:
    """Whether a type is `wanted`, alone or in a union."""
    return wanted in (hint, *get_args(hint))
