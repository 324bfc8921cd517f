"""Everything that a guard may learn from outside its events."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar, cast

from agentguard.errors import InputError, Unavailable, suggest
from agentguard.support.files import stamp
from agentguard.support.imports import import_object

T = TypeVar("T")

_in_the_past: ContextVar[bool] = ContextVar("agentguard_in_the_past", default=False)


class World:
    """A guard asks for this with a field of this type. Replay gives it one that is not `live`."""

    def __init__(
        self,
        root: Path,
        *,
        live: bool = True,
        ask_models: bool = True,
        lookups: Mapping[str, Callable[..., Any]] | None = None,
    ) -> None:
        self.root = root
        self._live = live
        self._ask_models = ask_models
        self._lookups = dict(lookups or {})
        self._files: dict[tuple[str, object], tuple[object, Any]] = {}

    @property
    def live(self) -> bool:
        """False in replay, and while memory is rebuilt from earlier messages."""
        return self._live and not _in_the_past.get()

    @property
    def ask_models(self) -> bool:
        return self._ask_models and not _in_the_past.get()

    def require_live(self, what: str) -> None:
        """Call this before anything whose answer is only true now. Replay counts what it could not evaluate."""
        if not self.live:
            raise Unavailable(f"{what} is not run in replay")

    def load(self, path: str, parse: Callable[[Path], T]) -> T:
        """Parses a file, relative to the workspace, and again whenever it changes."""
        full = os.path.join(self.root, path)
        now, known = stamp(full), self._files.get((path, parse))
        if known is None or known[0] != now:
            known = self._files[path, parse] = now, parse(Path(full))
        return cast(T, known[1])

    def lookup(self, name: str, *args: Any) -> Any:
        """Calls a function given as `Guards(lookups={name: ...})`, or named as `module:function`."""
        self.require_live(f"the look-up {name}")
        if name in self._lookups:
            return self._lookups[name](*args)
        if ":" not in name:
            raise InputError(f"no look-up is named {name!r}. {suggest(name, self._lookups)}")
        return import_object(name, self.root)(*args)


@contextmanager
def in_the_past() -> Iterator[None]:
    token = _in_the_past.set(True)
    try:
        yield
    finally:
        _in_the_past.reset(token)


def is_past() -> bool:
    """Whether the caller is inside `in_the_past`."""
    return _in_the_past.get()
