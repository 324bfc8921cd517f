"""`World`: a guard's way to files and to the user's own look-ups."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from agentguard.errors import InputError, Unavailable, suggest
from agentguard.support.files import stamp
from agentguard.support.imports import import_object
from agentguard.world.past import is_past

T = TypeVar("T")


class _LoadedFile(NamedTuple):
    stamp: object
    value: Any


class World:
    """What a guard may ask beyond its events. A guard is given one if its constructor has a parameter of this type.

    Args:
        root: The workspace's folder.
        live: False in replay, where nothing may be asked whose answer is only true now.
        ask_models: Whether a model may be asked for an opinion.
        lookups: The user's functions, by name.

    Attributes:
        root: The workspace's folder.

    Example:
        >>> @dataclass(frozen=True)
        ... class Freeze:
        ...     world: World
        ...
        ...     def check(self, event, memory):
        ...         if isinstance(event, ToolCall) and self.world.lookup("frozen", event.name):
        ...             yield Verdict.block("A change freeze is on.")
    """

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
        self._files: dict[tuple[str, object], _LoadedFile] = {}  # By path and parser.

    @property
    def live(self) -> bool:
        """False in replay, and while memory is rebuilt from earlier messages."""
        return self._live and not is_past()

    @property
    def ask_models(self) -> bool:
        """Whether a model may be asked now. In replay that takes `--ask-models`."""
        return self._ask_models and not is_past()

    def require_live(self, what: str) -> None:
        """Call this before anything whose answer is only true now.

        Args:
            what: What is about to run, such as "a probe", for the replay's report.

        Raises:
            Unavailable: If this is not live. Let it pass: replay counts the event as one that it could not evaluate.
        """
        if not self.live:
            raise Unavailable(f"{what} is not run in replay")

    def load(self, path: str, parse: Callable[[Path], T]) -> T:
        """Parses a file once, and again whenever it changes. This works in replay too.

        Args:
            path: The file, relative to the workspace.
            parse: Given the file's full path, returns its value. Pass the same function each time.

        Returns:
            What `parse` returned. It is the same object while the file is unchanged, so do not change it.
        """
        full = os.path.join(self.root, path)
        current_stamp = stamp(full)
        loaded = self._files.get((path, parse))
        if loaded is None or loaded.stamp != current_stamp:
            loaded = self._files[path, parse] = _LoadedFile(current_stamp, parse(Path(full)))
        return cast(T, loaded.value)

    def lookup(self, name: str, *args: Any) -> Any:
        """Calls one of the user's functions.

        Args:
            name: Its name in `Guards(lookups={name: ...})`, or else `module:function` or `file.py:function`.
            *args: What to call it with.

        Returns:
            What the function returns.

        Raises:
            Unavailable: If this is not live.
            InputError: If there is no such function.
        """
        self.require_live(f"the look-up {name}")
        if name in self._lookups:
            return self._lookups[name](*args)
        if ":" not in name:
            raise InputError(f"no look-up is named {name!r}. {suggest(name, self._lookups)}")
        return import_object(name, self.root)(*args)
