"""The words that locks know: those in `vocabulary.yaml`, and any that a workspace adds to them."""

from collections.abc import Callable, Hashable, Mapping
from contextvars import ContextVar
from functools import lru_cache, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import yaml

from agentguard.language.stems import stem

P = ParamSpec("P")
T = TypeVar("T")


class Vocabulary:
    """Nested tables of words. A key such as `things.environments` leads to one of them."""

    def __init__(self, tables: Mapping[str, Any]) -> None:
        self._tables = tables

    def table(self, key: str) -> Any:
        """The value under a dotted key, as the file gives it."""
        value: Any = self._tables
        for part in key.split("."):
            value = value[part]
        return value

    def words(self, key: str) -> frozenset[str]:
        """The words under a key, which are written with spaces between them."""
        return frozenset(self.table(key).split())

    def stems(self, key: str) -> frozenset[str]:
        """The stems of those words."""
        return frozenset(map(stem, self.table(key).split()))

    def extended(self, additions: Mapping[str, Any]) -> "Vocabulary":
        """A vocabulary with more in it. Tables are merged, and lists and words are added to."""
        return Vocabulary(_merged(self._tables, additions))

    def run(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Calls a function with this as the vocabulary in use."""
        token = _in_use.set(self)
        try:
            return function(*args, **kwargs)
        finally:
            _in_use.reset(token)


_YAML_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # It leaves every value as text, even "on" and "no".
SHIPPED_WORDS = Vocabulary(yaml.load(Path(__file__).with_name("vocabulary.yaml").read_bytes(), _YAML_LOADER))
_in_use: ContextVar[Vocabulary] = ContextVar("agentguard_vocabulary", default=SHIPPED_WORDS)


def derived(build: Callable[[Vocabulary], T]) -> Callable[[], T]:
    """A decorator for a table that is worked out from a vocabulary. It gives the table for the one in use."""
    cached = lru_cache(maxsize=16)(build)

    @wraps(build)
    def table() -> T:
        return cached(_in_use.get())

    return table


def cached_by_vocabulary(size: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Like `lru_cache`, for a function of positional arguments whose result depends on the vocabulary in use."""

    def decorate(function: Callable[..., T]) -> Callable[..., T]:
        @lru_cache(maxsize=size)
        def cached(vocabulary: Vocabulary, *args: Hashable) -> T:
            return function(*args)

        @wraps(function)
        def lookup(*args: Hashable) -> T:
            return cached(_in_use.get(), *args)

        return lookup

    return decorate


def _merged(shipped: Any, added: Any) -> Any:
    if isinstance(shipped, Mapping):
        more = {key: _merged(shipped[key], value) if key in shipped else value for key, value in added.items()}
        return {**shipped, **more}
    if isinstance(shipped, str):
        return f"{shipped} {added}"
    return [*shipped, *added]
