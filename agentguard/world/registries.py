"""Where a registry's names come from, and the aliases that the operator has saved for it."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from agentguard.errors import InputError, suggest
from agentguard.names import Registry
from agentguard.names.files import entries_of, read_entries
from agentguard.names.spelling import keys
from agentguard.privacy import mask
from agentguard.support.files import locked, read_text, write_atomic
from agentguard.support.parsing import Strict, parse_json, validate
from agentguard.world import World

ALIASES = "state/aliases/saved.json"

# Each source's last registry, with what it was built from.
_built: WeakKeyDictionary[World, dict[str, tuple[object, object, Registry]]] = WeakKeyDictionary()


class _Saved(Strict):
    v: int
    registries: dict[str, dict[str, str]]  # By source, then from alias to name.


@dataclass(frozen=True)
class RegistrySource:
    """A file, relative to the workspace, or else a look-up."""

    world: World
    file: str | None
    lookup: str | None = None

    def read(self) -> Registry:
        """The names as they are now."""
        data = (
            self.world.load(self.file, read_entries) if self.file else _snapshot(self.world.lookup(self.lookup or ""))
        )
        saved = self.world.load(ALIASES, _read_saved)
        known = _built.setdefault(self.world, {}).get(self.file or self.lookup or "")
        if known and known[1] is saved and (known[0] is data or known[0] == data):
            return known[2]
        registry = Registry(data if self.file else entries_of(data, f"the look-up {self.lookup}"))
        # A saved alias lapses when its name leaves the registry, or when the registry comes to define it.
        entries = {name: list(aliases) for name, aliases in registry.entries.items()}
        if aliases := saved.get(self._key):
            for alias, name in aliases.items():
                if name in entries and registry.match(alias) is None:
                    entries[name].append(alias)
            registry = Registry(entries)
        _built[self.world][self.file or self.lookup or ""] = data, saved, registry
        return registry

    def save_alias(self, alias: str, name: str) -> str:
        """Makes `alias` pass as `name` from now on. Returns the canonical name."""
        registry = self.read()
        if (meant := registry.match(name)) is None:
            raise InputError(f"{name!r} is not in the registry. {suggest(name, registry.candidates(name))}")
        if (taken := registry.match(alias)) not in (None, meant):
            raise InputError(f"{alias!r} already stands for {taken!r}")
        if not keys(alias) or mask(alias) != alias:
            raise InputError("an alias cannot be empty or look like a secret")
        if taken is None:
            self._change(alias, meant)
        return meant

    def forget_alias(self, alias: str) -> None:
        saved = _read_saved(self.world.root / ALIASES).get(self._key, {})
        if not any(keys(alias) & keys(each) for each in saved):
            raise InputError(f"no alias {alias!r} is saved for {self._key}. {suggest(alias, saved)}")
        self._change(alias, None)

    def _change(self, alias: str, name: str | None) -> None:
        path = self.world.root / ALIASES
        with locked(path.parent):
            saved = _read_saved(path)
            kept = {old: to for old, to in saved.get(self._key, {}).items() if not keys(old) & keys(alias)}
            saved[self._key] = kept | ({alias: name} if name else {})
            write_atomic(path, json.dumps({"v": 1, "registries": saved}, indent=2) + "\n")

    @property
    def _key(self) -> str:
        """The same however the file's path is written, and wherever the workspace is moved."""
        if not self.file:
            return f"lookup:{self.lookup}"
        path, root = (Path(os.path.realpath(each)) for each in (self.world.root / self.file, self.world.root))
        return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def _snapshot(data: Any) -> Any:
    """A copy to compare later answers with, since a look-up may change and return the same object."""
    if isinstance(data, dict):
        return {key: _snapshot(value) for key, value in data.items()}
    if isinstance(data, str | bytes) or not hasattr(data, "__iter__") or hasattr(data, "items"):
        return data
    items = sorted(data, key=str) if isinstance(data, set | frozenset) else data
    return [item if type(item) is str else _snapshot(item) for item in items]


def _read_saved(path: Path) -> dict[str, dict[str, str]]:
    if not path.exists():
        return {}
    data = parse_json(read_text(path), path)
    if isinstance(data, dict) and data.get("v", 1) != 1:
        raise InputError(f"{path}: version {data['v']} is not one that this agentguard reads. Upgrade it.")
    return validate(_Saved, data, path).registries
