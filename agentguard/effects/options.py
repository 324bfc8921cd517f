"""Tells a command's options from its operands."""

from collections.abc import Collection, Sequence
from typing import NamedTuple


class Arguments(NamedTuple):
    operands: list[str]
    options: dict[str, list[str]]  # With their values. `-rf` is there whole, and also as `-r` and `-f`.

    def has(self, *options: str) -> bool:
        return any(option in self.options for option in options)

    def values(self, *options: str) -> list[str]:
        return [value for option in options for value in self.options.get(option, ())]


def read_arguments(words: Sequence[str], valued: Collection[str] = ()) -> Arguments:
    """`valued` are the options that take the next word."""
    operands: list[str] = []
    options: dict[str, list[str]] = {}
    rest = iter(words)
    for word in rest:
        if word == "--":
            options[word] = []
            operands += rest
        elif word.startswith("-") and len(word) > 1:
            option, equals, value = word.partition("=")
            options.setdefault(option, [])
            if option[1:2] != "-" and option not in valued and len(option) <= 6:
                for letter in option[1:]:
                    options.setdefault(option := f"-{letter}", [])
            if equals or option in valued:
                options[option].append(value if equals else next(rest, ""))
        elif word:
            operands.append(word)
    return Arguments(operands, options)
