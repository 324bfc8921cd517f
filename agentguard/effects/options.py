"""Tells a command's options from its operands."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

_FILE = re.compile(r"(?![\w+.-]+://)(?:.*/.*|.*\.[A-Za-z]\w{0,7}|\.)")
_LONGEST_CLUSTER = 6  # Beyond this, a word such as `-DskipTests` is one option.


class Arguments(NamedTuple):
    """A command's operands, and its options with their values. `-rf` is there whole, and also as `-r` and `-f`."""

    operands: list[str]
    options: dict[str, list[str]]

    def has(self, *options: str) -> bool:
        """Whether any of these options is given."""
        return not self.options.keys().isdisjoint(options)

    def values(self, *options: str) -> list[str]:
        """The values of all these options."""
        return [value for option in options for value in self.options.get(option, ())]


def read_arguments(words: Sequence[str], valued: Collection[str] = ()) -> Arguments:
    """Sorts the words after a program's name. `valued` are the options that take the next word."""
    given = Arguments([], {})
    rest = iter(words)
    for word in rest:
        if word == "--":
            given.options[word] = list(rest)
            given.operands.extend(filter(None, given.options[word]))
        elif word.startswith("-") and word[1:2].strip():  # Not a lone dash, nor the text of a bulleted list.
            _read_option(word, rest, valued, given.options)
        elif word:
            given.operands.append(word)
    return given


def looks_like_file(word: str) -> bool:
    """Whether a word has a folder or an extension, and is no URL."""
    return _FILE.fullmatch(word) is not None


def program_name(word: str) -> str:
    """A program's bare name in lower case, without a version such as `@latest`."""
    return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe").partition("@")[0]


def _read_option(word: str, rest: Iterator[str], valued: Collection[str], options: dict[str, list[str]]) -> None:
    option, equals, value = word.partition("=")
    options.setdefault(option, [])
    if equals:
        options[option].append(value)
    elif option in valued:
        options[option].append(next(rest, ""))
    elif option.startswith("--"):
        return
    elif option[:2] in valued:  # As in `-XPOST`.
        options.setdefault(option[:2], []).append(option[2:])
    elif len(option) <= _LONGEST_CLUSTER:
        for letter in option[1:]:
            options.setdefault(f"-{letter}", [])
        if f"-{option[-1]}" in valued:
            options[f"-{option[-1]}"].append(next(rest, ""))
