"""Holds a call that names something which is not in the registry."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from agentguard.events import Command, Event, Memory, ToolCall
from agentguard.guards.calls import among
from agentguard.verdicts import Verdict
from agentguard.world import World

if TYPE_CHECKING:
    from agentguard.world.registries import RegistrySource


@dataclass(frozen=True)
class RegistryGrounding:
    world: World
    arguments: dict[str, tuple[str, ...]] = field(default_factory=dict)
    registry: str | None = None
    lookup: str | None = None

    remembers: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if self.registry and self.lookup:
            raise ValueError("give either `registry` or `lookup`, not both")
        if self.arguments and not (self.registry or self.lookup):
            raise ValueError("`arguments` needs a `registry` file or a `lookup` to check them against")
        for tool, paths in self.arguments.items():
            if not paths or not all(all(_steps(path)) for path in paths):
                raise ValueError(f"list the arguments of {tool} that hold names, such as [worker] or [task.owner]")
        if self.registry:
            self.source.read()  # A bad registry is an error when the card loads.

    @property
    def tools(self) -> tuple[str, ...]:
        return tuple(self.arguments)

    @property
    def listens(self) -> frozenset[str]:
        return frozenset({"call"} if self.arguments else ())

    @property
    def source(self) -> "RegistrySource":
        from agentguard.world.registries import RegistrySource  # An unconfigured card loads no matcher.

        return RegistrySource(self.world, self.registry, self.lookup)

    def check(self, event: Event, memory: Memory) -> Iterator[Verdict]:
        if isinstance(event, ToolCall):
            yield from self._judge(event)
        elif isinstance(event, Command) and event.name == "answer" and event.args.get("remember") is True:
            self._remember(event.args)

    def _judge(self, call: ToolCall) -> Iterator[Verdict]:
        if not (given := self._names(call.name, call.args)):
            return
        registry = self.source.read()
        matches = {place: registry.match(name) for place, name in given.items()}
        changed = {place: match for place, match in matches.items() if match not in (None, given[place])}
        if changed:
            reason = "; ".join(f"{given[place]!r} ({place}) is {match!r}" for place, match in changed.items())
            args = self._map(call.name, call.args, lambda place, value: changed.get(place, value))
            yield Verdict.rewrite(reason, ["canonical_name"], args=args)
        for place in (place for place, match in matches.items() if match is None):
            nearest = ", ".join(registry.candidates(given[place])) or "none"
            reason = f"{given[place]!r} ({place}) is not in the registry. Nearest: {nearest}."
            yield Verdict.hold(reason, ["unknown_name"])

    def _remember(self, answer: Mapping[str, Any]) -> None:
        if answer["type"] != "edit" or not self.world.live:
            return
        edited = answer["edited_action"]
        before, after = self._names(answer["tool"], answer["args"]), self._names(edited["name"], edited["args"])
        if before.keys() != after.keys():
            return  # With names added or dropped, which replaced which would be a guess.
        registry = self.source.read()
        kept = {registry.match(name) for name in before.values()}
        for place, heard in before.items():
            meant = registry.match(after[place])
            moved = meant in kept and after[place] != before[place] and len(set(after.values())) == len(after)
            if meant and not moved and registry.match(heard) is None:
                self.source.save_alias(heard, meant)

    def _names(self, tool: str, args: Mapping[str, Any]) -> dict[str, str]:
        """Each name in a call, by its place."""
        names: dict[str, str] = {}
        self._map(tool, args, lambda place, value: names.update({place: str(value)}) or value)
        return names

    def _map(self, tool: str, args: Mapping[str, Any], change: Callable[[str, Any], Any]) -> Mapping[str, Any]:
        for pattern, paths in self.arguments.items():
            for path in paths if among(tool, [pattern]) else ():
                args = _map_at(_steps(path), change, args, "")
        return args


def _steps(path: str) -> list[str]:
    return path.replace("[*]", "").replace("[]", "").split(".")


def _map_at(steps: list[str], change: Callable[[str, Any], Any], value: Any, place: str) -> Any:
    """A copy with `change` applied at the end of the path. A list on the way stands for each of its items."""
    if isinstance(value, list | tuple):
        return [_map_at(steps, change, item, f"{place}[{index}]") for index, item in enumerate(value)]
    if value is None:
        return None
    if not steps or not isinstance(value, Mapping):  # A shape that the card did not expect is judged too.
        return change(place, value)
    below = partial(_map_at, steps[1:], change)
    return {
        key: below(item, f"{place}.{key}" if place else key) if steps[0] in (key, "*") else item
        for key, item in value.items()
    }
