"""Finds the real command behind settings and programs such as sudo, ssh and `uv run`."""

import re
from typing import NamedTuple

from agentguard.effects.options import program_name
from agentguard.language.vocabulary import SHIPPED_WORDS

_SETTING = re.compile(r"(\w+)=(.*)", re.DOTALL)
_DECLARING = frozenset({"export", "local", "declare", "readonly", "typeset", "do", "then", "else", "!"})
_LONGEST_NAME = 8  # In words, with the options between them, as in `docker compose -f ci.yml exec`.


class _Wrapper(NamedTuple):
    valued: frozenset[str]  # Its options that take a value.
    operands: int  # How many words, such as a host, come before the command.


class Unwrapped(NamedTuple):
    """A command's own words, and what stood before them.

    Attributes:
        words: The program and its arguments.
        wrappers: The programs around it.
        places: The hosts, containers and values of settings, which say where it runs.
        settings: The variables that are set for it.
    """

    words: list[str]
    wrappers: list[str]
    places: list[str]
    settings: dict[str, str]


_WRAPPERS = {
    name.strip(): _Wrapper(frozenset(row.get("valued", "").split()), int(row.get("operands", 0)))
    for row in SHIPPED_WORDS.table("wrappers")
    for name in row["names"].split(",")
}
_LONGER_NAMES = frozenset(name for name in _WRAPPERS if " " in name)
_STARTS = frozenset(" ".join(name.split()[:length]) for name in _WRAPPERS for length in (1, 2, 3))


def unwrap(words: list[str]) -> Unwrapped:
    """Takes the settings and wrappers off the front of a command."""
    found = Unwrapped([], [], [], {})
    at = 0
    while at < len(words):
        if words[at] in _DECLARING:
            at += 1
        elif setting := _SETTING.fullmatch(words[at]):
            found.settings[setting[1]] = setting[2]
            found.places.append(setting[2])
            at += 1
        elif wrapper := _wrapper_at(words, at):
            name, at = wrapper
            if name not in found.wrappers:
                found.wrappers.append(name)
            at = _skip_arguments(words, at, _WRAPPERS[name], found.places)
        else:
            break
    found.words.extend(words[at:])
    return found


def _wrapper_at(words: list[str], start: int) -> tuple[str, int] | None:
    """The name of the wrapper that starts here, and where that name ends."""
    name = program_name(words[start])
    if name not in _STARTS or words[start : start + 2] == ["command", "-v"]:
        return None
    if name in _WRAPPERS and " ".join([name, *words[start + 1 : start + 2]]) not in _LONGER_NAMES:
        return name, start + 1
    for at in range(start + 1, min(len(words), start + _LONGEST_NAME)):
        if (longer := f"{name} {words[at]}") in _WRAPPERS:
            return longer, at + 1
        if longer in _STARTS:
            name = longer
        elif not words[at].startswith("-") and not words[at - 1].startswith("-"):
            break
    return None


def _skip_arguments(words: list[str], at: int, wrapper: _Wrapper, places: list[str]) -> int:
    """Where the wrapped command starts. The wrapper's operands are added to `places`."""
    operands = wrapper.operands
    while at < len(words):
        if words[at] in wrapper.valued:
            if wrapper.operands:
                places += words[at + 1 : at + 2]
            at += 1
        elif not words[at].startswith("-"):
            if not operands:
                break
            places.append(words[at])
            operands -= 1
        at += 1
    return at
