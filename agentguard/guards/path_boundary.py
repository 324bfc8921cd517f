"""Blocks a call with a path that really leads outside the allowed roots."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import ClassVar, NamedTuple
from urllib.parse import unquote, urlsplit

from agentguard.effects import effects_of
from agentguard.effects.commands import joined
from agentguard.events import Event, Memory, ToolCall, leaves
from agentguard.guards.calls import matches_any
from agentguard.language.lists import join_first
from agentguard.verdicts import Verdict
from agentguard.world import World
from agentguard.world.paths import real_path

# Arguments with these names always hold a path.
_ALWAYS_PATH = ("cwd", "workdir", "working_dir*", "*path", "*paths")
# These hold a path in some tools and something else in others, so their value decides.
_MOSTLY_PATH = re.compile(r"(?:^|_)(?:source|src|dst|root|output|out|input)s?$")
_SOMETIMES_PATH = re.compile(r"(?:^|_)(?:target|location|from|to|uri|url|glob)s?$")
# Under any other name a value that is one path and leads away is judged too, but not under these.
_NEVER_PATH = re.compile(
    r"(?:content|text|body|message|str|string|line|description|prompt|title|query|pattern|regex|old|new|replacement"
    r"|command|cmd|code|script|endpoint|route|href|link|selector|pointer|xpath|jsonpath|prefix|key|topic)s?$"
)
_LEADS_AWAY = re.compile(r"^(?:[/~\\]|[A-Za-z]:[/\\]|file:)|(?:^|[/\\])\.\.(?:[/\\]|$)")
_VARIABLE = re.compile(r"^\$|\$[({A-Z]|^%\w+%")  # Not `routes/$id.tsx`, which is a name.
_DEVICES = ("/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr")
_HTTP_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
_PATH_CHARS = 4096
_FAULTS_SHOWN = 5


class _GivenPath(NamedTuple):
    """A path as a call writes it. One that is not `certain` may be no path, and counts only if it leads away."""

    text: str
    certain: bool


class _PathFault(NamedTuple):
    term: str
    reason: str


@dataclass(frozen=True)
class PathBoundary:
    """Blocks a call with a path that lies outside the roots, once links and `..` are followed.

    Attributes:
        world: Gives the workspace, to which `roots` and `base` are relative.
        roots: The folders that calls may reach.
        base: Where the tools' relative paths start.
        tools: Globs for the tools to check.
        except_tools: Globs for those of them to leave alone.
        arguments: Further arguments that hold paths, beyond those with a usual name.
    """

    world: World
    roots: tuple[str, ...] = (".",)
    base: str = "."
    tools: tuple[str, ...] = ("*",)
    except_tools: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()

    listens: ClassVar = frozenset({"call"})
    remembers: ClassVar = False

    def __post_init__(self) -> None:
        if not self.roots or not all(self.roots):
            raise ValueError("roots needs at least one folder, and none may be blank")

    @property
    def named_arguments(self) -> dict[str, tuple[str, ...]]:
        """The arguments that the card names. Each may be that of any tool."""
        return {"*": self.arguments}

    def check(self, event: Event, memory: Memory) -> Iterator[Verdict]:
        """Gives one `block` that lists a call's paths that are not allowed."""
        if (
            not isinstance(event, ToolCall)
            or not matches_any(event.name, self.tools)
            or matches_any(event.name, self.except_tools)
        ):
            return
        if faults := self._faults(event):
            listed = join_first([fault.reason for fault in faults], _FAULTS_SHOWN, "; ")
            terms = dict.fromkeys(fault.term for fault in faults)
            yield Verdict.block(f"{listed}. Stay inside: {', '.join(self.roots)}", terms)

    def _faults(self, call: ToolCall) -> list[_PathFault]:
        start = str(call.args.get("cwd") or call.args.get("workdir") or "")
        paths = dict.fromkeys([*_paths_in_effects(call, start), *self._paths_in_arguments(call, start)])
        if not paths:
            return []
        roots = [real_path(root, str(self.world.root)) for root in self.roots]
        base = real_path(self.base, str(self.world.root))
        faults = dict.fromkeys(_fault(path, base, roots) for path in paths)
        return [fault for fault in faults if fault]

    def _paths_in_arguments(self, call: ToolCall, start: str) -> Iterator[_GivenPath]:
        """The values that look like paths, and last the folder that the call starts in."""
        is_request = call.args.get("method") in _HTTP_METHODS  # Then `path` is part of a URL.
        for where, value in leaves(call.args):
            key = re.sub(r"\[\d+\]", "", where).rpartition(".")[2].lower()
            if not isinstance(value, str) or value in ("", start) or (is_request and key == "path"):
                continue
            if self._always_holds_path(key):
                yield _GivenPath(joined(start, value), certain=True)
            elif path := _guess_path(call.name, key, value, start):
                yield path
        if start:
            yield _GivenPath(start, certain=True)

    def _always_holds_path(self, key: str) -> bool:
        return matches_any(key, (*_ALWAYS_PATH, *map(str.lower, self.arguments))) and key not in ("xpath", "jsonpath")


def _paths_in_effects(call: ToolCall, folder: str) -> Iterator[_GivenPath]:
    """The paths that the call acts on, and the folders that its shell commands move to from `folder`."""
    for effect in effects_of(call.name, call.args):
        for path in effect.paths:
            yield _GivenPath(path, certain=True)
        if not effect.argv:
            continue
        for name in effect.names:
            if name in ("..", "~"):
                yield _GivenPath(joined(folder, name), certain=False)
        if effect.argv[0] in ("cd", "pushd"):
            target = next((word for word in effect.argv[1:] if not word.startswith("-")), "~")
            folder = joined(folder, target)[:_PATH_CHARS]
            yield _GivenPath(folder, certain=True)
        elif effect.argv[:2] == ("git", "-C") and len(effect.argv) > 2:
            yield _GivenPath(joined(folder, effect.argv[2]), certain=True)


def _guess_path(tool: str, key: str, value: str, start: str) -> _GivenPath | None:
    """The path in an argument whose name does not settle whether it holds one."""
    if "\n" in value:
        return None
    one_word = " " not in value
    if _MOSTLY_PATH.search(key):
        has_slash_or_suffix = re.search(r"/|\.[a-z]\w{0,5}$", value) is not None
        return _GivenPath(joined(start, value), certain=one_word and has_slash_or_suffix)
    if _SOMETIMES_PATH.search(key) or (tool.lower() == "glob" and key == "pattern"):
        return _GivenPath(value, certain=False)
    if one_word and re.search(r"[/\\].", value) and not _NEVER_PATH.search(key):
        return _GivenPath(joined(start, value), certain=False)
    return None


def _fault(given: _GivenPath, base: str, roots: list[str]) -> _PathFault | None:
    """Why the path is not allowed, or None if it is."""
    path = _local_path(given.text)
    if path is None:
        return None
    shown = repr(given.text[:200])
    if "\0" in path or len(path) > _PATH_CHARS or _VARIABLE.search(path):
        if given.certain:
            return _PathFault("unresolved", f"{shown} cannot be resolved, so write the path out")
        return None
    # A tool on Windows takes a backslash for a separator, wherever the guard runs.
    for spelling in dict.fromkeys((path, path.replace("\\", "/"))):
        real = real_path(spelling, base)
        if _is_inside(real, roots) and not _is_on_foreign_drive(spelling):
            continue
        as_written = os.path.normpath(os.path.join(base, spelling))
        if real != as_written and _is_inside(as_written, roots) and not path.startswith("~"):
            return _PathFault("link", f"{shown} leads outside the allowed roots through a symbolic link")
        if given.certain or _LEADS_AWAY.search(given.text):
            return _PathFault("outside", f"{shown} is outside the allowed roots")
    return None


def _local_path(text: str) -> str | None:
    """The path on this machine that the text names. None for a harmless device or a remote URL."""
    if text.startswith("file:"):
        return unquote(urlsplit(text).path)
    if text in _DEVICES or (re.match(r"\w{2,20}://", text) and ".." not in text):
        return None
    return text


def _is_inside(path: str, roots: list[str]) -> bool:
    return any(PurePath(path).is_relative_to(root) for root in roots)


def _is_on_foreign_drive(path: str) -> bool:
    """Outside Windows, `C:/x` would pass for a relative path."""
    return os.name != "nt" and re.match(r"[A-Za-z]:/", path) is not None
