"""Blocks a call with a path that really leads outside the allowed roots."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import ClassVar
from urllib.parse import unquote, urlsplit

from agentguard.effects import effects_of
from agentguard.effects.commands import joined
from agentguard.events import Event, Memory, ToolCall, leaves
from agentguard.guards.calls import among
from agentguard.verdicts import Verdict
from agentguard.world import World
from agentguard.world.paths import real_path

_ALWAYS = ("cwd", "workdir", "working_dir*", "*path", "*paths")
# These hold a path in some tools and something else in others, so their value decides.
_MOSTLY = re.compile(r"(?:^|_)(?:source|src|dst|root|output|out|input)s?$")
_SOMETIMES = re.compile(r"(?:^|_)(?:target|location|from|to|uri|url|glob)s?$")
# Under any other name a value that is one path and leads away is judged too, but not under these.
_NEVER = re.compile(
    r"(?:content|text|body|message|str|string|line|description|prompt|title|query|pattern|regex|old|new|replacement"
    r"|command|cmd|code|script|endpoint|route|href|link|selector|pointer|xpath|jsonpath|prefix|key|topic)s?$"
)
_LEADS_AWAY = re.compile(r"^(?:[/~\\]|[A-Za-z]:[/\\]|file:)|(?:^|[/\\])\.\.(?:[/\\]|$)")
_VARIABLE = re.compile(r"^\$|\$[({A-Z]|^%\w+%")  # Not `routes/$id.tsx`, which is a name.
_DEVICES = ("/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr")
_SHOWN = 5


@dataclass(frozen=True)
class PathBoundary:
    world: World
    roots: tuple[str, ...] = (".",)  # These and `base` are relative to the workspace.
    base: str = "."  # Where the tools' relative paths start.
    tools: tuple[str, ...] = ("*",)
    except_tools: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()  # Further arguments that hold paths.

    listens: ClassVar = frozenset({"call"})
    remembers: ClassVar = False

    def __post_init__(self) -> None:
        if not self.roots or not all(self.roots):
            raise ValueError("roots needs at least one folder, and none may be blank")

    def check(self, event: Event, memory: Memory) -> Iterator[Verdict]:
        if not isinstance(event, ToolCall) or not among(event.name, self.tools):
            return
        if among(event.name, self.except_tools) or not (paths := dict.fromkeys(self._paths(event))):
            return
        roots = [real_path(root, str(self.world.root)) for root in self.roots]
        base = real_path(self.base, str(self.world.root))
        faults = [fault for path, certain in paths if (fault := _fault(path, certain, base, roots))]
        if faults := list(dict.fromkeys(faults)):
            more = f"; and {len(faults) - _SHOWN} more" if len(faults) > _SHOWN else ""
            yield Verdict.block(
                f"{'; '.join(text for _, text in faults[:_SHOWN])}{more}. Stay inside: {', '.join(self.roots)}",
                dict.fromkeys(term for term, _ in faults),
            )

    def _paths(self, call: ToolCall) -> Iterator[tuple[str, bool]]:
        """Each path as written, and whether it is certain to be one."""
        start = folder = next((str(call.args[key]) for key in ("cwd", "workdir") if call.args.get(key)), "")
        is_request = call.args.get("method") in ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
        for effect in effects_of(call.name, call.args):
            yield from ((path, True) for path in effect.paths)
            yield from ((joined(folder, name), False) for name in effect.names if effect.argv and name in ("..", "~"))
            if effect.argv[:1] in (("cd",), ("pushd",)):
                folder = joined(folder, next((word for word in effect.argv[1:] if word[:1] != "-"), "~"))[:4096]
                yield folder, True
            elif effect.argv[:2] == ("git", "-C"):
                yield from ((joined(folder, path), True) for path in effect.argv[2:3])
        for place, value in leaves(call.args):
            key = re.sub(r"\[\d+\]", "", place).rpartition(".")[2].lower()
            if isinstance(value, str) and value and value != start and not (is_request and key == "path"):
                if among(key, (*_ALWAYS, *map(str.lower, self.arguments))) and key not in ("xpath", "jsonpath"):
                    yield joined(start, value), True
                elif "\n" in value:
                    continue
                elif _MOSTLY.search(key):
                    yield joined(start, value), " " not in value and bool(re.search(r"/|\.[a-z]\w{0,5}$", value))
                elif _SOMETIMES.search(key) or (key, call.name.lower()) == ("pattern", "glob"):
                    yield value, False
                elif " " not in value and re.search(r"[/\\].", value) and not _NEVER.search(key):
                    yield joined(start, value), False
        if start:
            yield start, True


def _fault(path: str, certain: bool, base: str, roots: list[str]) -> tuple[str, str] | None:
    """The term and the words for a path that is not allowed."""
    shown, leads_away = repr(path[:200]), _LEADS_AWAY.search(path)
    if path.startswith("file:"):
        path = unquote(urlsplit(path).path)
    elif path in _DEVICES or (re.match(r"\w{2,20}://", path) and ".." not in path):
        return None
    if "\0" in path or len(path) > 4096 or _VARIABLE.search(path):
        return ("unresolved", f"{shown} cannot be resolved, so write the path out") if certain else None
    # A tool on Windows takes a backslash for a separator, wherever the guard runs.
    for spelling in dict.fromkeys((path, path.replace("\\", "/"))):
        real = real_path(spelling, base)
        on_other_drive = os.name != "nt" and re.match(r"[A-Za-z]:/", spelling)
        if on_other_drive or not any(PurePath(real).is_relative_to(root) for root in roots):
            plain = os.path.normpath(os.path.join(base, spelling))
            if real != plain and any(PurePath(plain).is_relative_to(root) for root in roots) and path[0] != "~":
                return "link", f"{shown} leads outside the allowed roots through a symbolic link"
            if certain or leads_away:
                return "outside", f"{shown} is outside the allowed roots"
    return None
