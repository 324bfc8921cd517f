"""Holds a call that names something which is not in the registry."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from agentguard.events import Command, Event, Memory, ToolCall
from agentguard.guards.calls import matches_any
from agentguard.verdicts import Verdict
from agentguard.world import World

if TYPE_CHECKING:
    from agentguard.world.registries import RegistrySource

# Given where a value is in a call's arguments, such as `workers[0]`, and the value, returns what to put there.
_Replacer: TypeAlias = Callable[[str, Any], Any]


@dataclass(frozen=True)
class RegistryGrounding:
    """Rewrites each known name in a call to its canonical form, and holds a call with an unknown one.

    Attributes:
        world: Reads the registry.
        arguments: By a tool's name or a glob, the arguments that hold names, such as `worker` or `task.owner`.
        registry: The file of names, relative to the workspace, or what such a file would hold.
        lookup: Instead of a file, the look-up that returns the names.
    """

    world: World
    arguments: dict[str, tuple[str, ...]] = field(default_factory=dict)
    registry: str | list[Any] | dict[str, Any] | None = None
    lookup: str | None = None

    remembers: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if self.registry in ([], {}):
            raise ValueError("the registry has no names")
        if self.registry and self.lookup:
            raise ValueError("give either `registry` or `lookup`, not both")
        if self.arguments and not (self.registry or self.lookup):
            raise ValueError("`arguments` needs a `registry` or a `lookup` to check them against")
        for tool, paths in self.arguments.items():
            if not paths or any("" in _keys_of(path) for path in paths):
                raise ValueError(f"list the arguments of {tool} that hold names, such as [worker] or [task.owner]")
        if self.registry:
            self.source.read()  # A bad registry is an error when the card loads.

    @property
    def tools(self) -> tuple[str, ...]:
        """The tools that the card names."""
        return tuple(self.arguments)

    @property
    def named_arguments(self) -> dict[str, tuple[str, ...]]:
        """The arguments that the card names."""
        return self.arguments

    @property
    def listens(self) -> frozenset[str]:
        """Calls, once the card names a tool."""
        return frozenset({"call"} if self.arguments else ())

    @property
    def source(self) -> "RegistrySource":
        """Where the names and the saved aliases are read from."""
        from agentguard.world.registries import RegistrySource  # An unconfigured card loads no matcher.

        if isinstance(self.registry, str | None):
            return RegistrySource(self.world, self.registry, self.lookup)
        return RegistrySource(self.world, None, listed=self.registry, listed_for=" ".join(sorted(self.arguments)))

    def check(self, event: Event, memory: Memory) -> Iterator[Verdict]:
        """Gives `rewrite` and `hold` for a call's names. If the operator asks, saves their correction as an alias."""
        if isinstance(event, ToolCall):
            yield from self._check_call(event)
        elif isinstance(event, Command) and event.name == "answer" and event.args.get("remember") is True:
            self._save_corrections(event.args)

    def _check_call(self, call: ToolCall) -> Iterator[Verdict]:
        given = self._names_in(call.name, call.args)
        if not given:
            return
        registry = self.source.read()
        matches = {where: registry.match(name) for where, name in given.items()}
        respelt = {where: match for where, match in matches.items() if match not in (None, given[where])}
        if respelt:
            reason = "; ".join(f"{given[where]!r} ({where}) is {match!r}" for where, match in respelt.items())
            args = self._replace_names(call.name, call.args, respelt.get)
            yield Verdict.rewrite(reason, ["canonical_name"], args=args)
        for where, name in given.items():
            if matches[where] is None:
                nearest = ", ".join(registry.candidates(name)) or "none"
                yield Verdict.hold(f"{name!r} ({where}) is not in the registry. Nearest: {nearest}.", ["unknown_name"])

    def _save_corrections(self, answer: Mapping[str, Any]) -> None:
        """Saves each unknown name as an alias of the name that the operator's edit put in its stead."""
        if answer["type"] != "edit" or not self.world.live:
            return
        edited = answer["edited_action"]
        before = self._names_in(answer["tool"], answer["args"])
        after = self._names_in(edited["name"], edited["args"])
        if before.keys() != after.keys():
            return  # With names added or dropped, which replaced which would be a guess.
        registry = self.source.read()
        known_before = {registry.match(name) for name in before.values()}
        no_repeats = len(set(after.values())) == len(after)
        for where, original in before.items():
            meant = registry.match(after[where])
            # A name that was elsewhere in the call already has been reordered, and corrects nothing.
            reordered = meant in known_before and after[where] != original and no_repeats
            if meant and not reordered and registry.match(original) is None:
                self.source.save_alias(original, meant)

    def _names_in(self, tool: str, args: Mapping[str, Any]) -> dict[str, str]:
        """Each name in a call, by where it is in the arguments."""
        names: dict[str, str] = {}

        def collect(where: str, value: Any) -> Any:
            names[where] = str(value)
            return value

        self._replace_names(tool, args, collect)
        return names

    def _replace_names(self, tool: str, args: Mapping[str, Any], replace: _Replacer) -> Mapping[str, Any]:
        for glob, paths in self.arguments.items():
            if matches_any(tool, [glob]):
                for path in paths:
                    args = _replace_at(_keys_of(path), replace, args, "")
        return args


def _keys_of(path: str) -> list[str]:
    """`tasks[*].owner` gives `tasks` and `owner`."""
    return path.replace("[*]", "").replace("[]", "").split(".")


def _replace_at(keys: list[str], replace: _Replacer, value: Any, where: str) -> Any:
    """A copy of `value` with `replace` applied where the keys lead. A list on the way stands for each of its items."""
    if isinstance(value, list | tuple):
        return [_replace_at(keys, replace, item, f"{where}[{index}]") for index, item in enumerate(value)]
    if value is None:
        return None
    if not keys or not isinstance(value, Mapping):  # A shape that the card did not expect is checked too.
        return replace(where, value)
    copy = dict(value)
    for key, item in value.items():
        if keys[0] in (key, "*"):
            copy[key] = _replace_at(keys[1:], replace, item, f"{where}.{key}" if where else key)
    return copy
