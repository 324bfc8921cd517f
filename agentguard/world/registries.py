"""Where a registry's names come from, and the aliases that the operator has saved for it."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

from agentguard.errors import InputError, suggest
from agentguard.names import Registry
from agentguard.names.files import entries_of, read_entries
from agentguard.names.spelling import keys
from agentguard.privacy import mask
from agentguard.support.files import locked, read_text, write_atomic
from agentguard.support.parsing import Strict, parse_json, validate
from agentguard.support.versions import FORMAT, check_format
from agentguard.world.lookups import World

ALIASES = "state/aliases/saved.json"

# By a registry's source, then from alias to name.
_AliasesBySource: TypeAlias = dict[str, dict[str, str]]


class _AliasFile(Strict):
    v: int
    registries: _AliasesBySource


class _BuiltRegistry(NamedTuple):
    """A registry, and what it was built from. Building is slow, so it is reused while those are unchanged."""

    names: Any
    aliases: _AliasesBySource
    registry: Registry


_last_built: WeakKeyDictionary[World, dict[str, _BuiltRegistry]] = WeakKeyDictionary()


@dataclass(frozen=True)
class RegistrySource:
    """Where a registry's names come from.

    Attributes:
        world: Reads the file or calls the look-up.
        file: A file of names, relative to the workspace.
        lookup: If there is no file, the look-up that returns the names.
        listed: Instead of either, the names that the card itself lists.
        listed_for: The tools that those are for, under which their aliases are saved.
    """

    world: World
    file: str | None
    lookup: str | None = None
    listed: Any = None
    listed_for: str = ""

    def read(self) -> Registry:
        """The names as they are now, with the saved aliases."""
        source = self.file or self._key
        names = self._names()
        aliases = self.world.load(ALIASES, _read_aliases)
        built = _last_built.setdefault(self.world, {})
        last = built.get(source)
        if last and last.aliases is aliases and (last.names is names or last.names == names):
            return last.registry
        where = f"the look-up {self.lookup}" if self.lookup else "registry"
        registry = Registry(names if self.file else entries_of(names, where))
        registry = _with_aliases(registry, aliases.get(self._key, {}))
        built[source] = _BuiltRegistry(names, aliases, registry)
        return registry

    def save_alias(self, alias: str, name: str) -> str:
        """Makes `alias` pass as `name` from now on, and returns the canonical name.

        Raises:
            InputError: If the name is unknown, or the alias is taken, empty or looks like a secret.
        """
        registry = self.read()
        canonical = registry.match(name)
        if canonical is None:
            raise InputError(f"{name!r} is not in the registry. {suggest(name, registry.candidates(name))}")
        stands_for = registry.match(alias)
        if stands_for not in (None, canonical):
            raise InputError(f"{alias!r} already stands for {stands_for!r}")
        if not keys(alias) or mask(alias) != alias:
            raise InputError("an alias cannot be empty or look like a secret")
        if stands_for is None:
            self._write_alias(alias, canonical)
        return canonical

    def forget_alias(self, alias: str) -> None:
        """Removes a saved alias, however it was spelt. Raises `InputError` if there is none."""
        saved = _read_aliases(self.world.root / ALIASES).get(self._key, {})
        if not any(keys(alias) & keys(other) for other in saved):
            raise InputError(f"no alias {alias!r} is saved for {self._key}. {suggest(alias, saved)}")
        self._write_alias(alias, None)

    def _names(self) -> Any:
        if self.file:
            return self.world.load(self.file, read_entries)
        if self.lookup:
            return _snapshot(self.world.lookup(self.lookup))
        return self.listed

    def _write_alias(self, alias: str, name: str | None) -> None:
        """Removes every saved spelling of the alias. With a name, saves it afresh."""
        path = self.world.root / ALIASES
        with locked(path.parent):
            saved = _read_aliases(path)
            own = {other: meant for other, meant in saved.get(self._key, {}).items() if not keys(other) & keys(alias)}
            if name:
                own[alias] = name
            saved[self._key] = own
            write_atomic(path, json.dumps({"v": FORMAT, "registries": saved}, indent=2) + "\n")

    @property
    def _key(self) -> str:
        """Names this source in the alias file, however its path is written and wherever the workspace is moved."""
        if not self.file:
            return f"lookup:{self.lookup}" if self.lookup else f"listed:{self.listed_for}"
        root = Path(os.path.realpath(self.world.root))
        path = Path(os.path.realpath(self.world.root / self.file))
        if path.is_relative_to(root):
            path = path.relative_to(root)
        return path.as_posix()


def _with_aliases(registry: Registry, saved: dict[str, str]) -> Registry:
    """A saved alias lapses when its name leaves the registry, or when the registry comes to define it."""
    if not saved:
        return registry
    entries = {name: list(aliases) for name, aliases in registry.entries.items()}
    for alias, name in saved.items():
        if name in entries and registry.match(alias) is None:
            entries[name].append(alias)
    return Registry(entries)


def _snapshot(data: Any) -> Any:
    """A copy to compare later answers with, since a look-up may change and return the same object."""
    if isinstance(data, dict):
        return {key: _snapshot(value) for key, value in data.items()}
    if isinstance(data, str | bytes) or not hasattr(data, "__iter__") or hasattr(data, "items"):
        return data
    items = sorted(data, key=str) if isinstance(data, set | frozenset) else data
    return [item if type(item) is str else _snapshot(item) for item in items]


def _read_aliases(path: Path) -> _AliasesBySource:
    if not path.exists():
        return {}
    data = parse_json(read_text(path), path)
    if isinstance(data, dict):
        check_format(data.get("v", FORMAT), path)  # First, because a newer format may have other keys.
    return validate(_AliasFile, data, path).registries
