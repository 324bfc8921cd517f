"""Sorts a tool call's arguments by the role that their names give them."""

import math
import re
import shlex
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from agentguard.language.stems import split, stem, stems, table
from agentguard.language.vocabulary import SHIPPED_WORDS

_ROLES = {stem(word): role for word, role in table(SHIPPED_WORDS.table("tools.roles")).items()}
# After one of these words, the first word of the name gives the role: `recipient_id`, `branch_name`.
_QUALIFIERS = stems("id name address number cents")
_QUALIFIED_ROLES = ("recipient", "path", "amount", "branch", "table")
_FOLDER_NAMES = (split("working_directory"), split("work_dir"))
_SOURCE_WORDS = stems("from source head")
_NUMBER = re.compile(r"\d(?:[\d.,' ]*\d)?(?:e[+-]?\d+)?", re.IGNORECASE)
_PLAIN_SUM = re.compile(r"(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:e[+-]?\d{1,2})?", re.IGNORECASE)
_LARGEST_SUM = 1e300
_COUNT = re.compile(r"^(?:total|num|number|n|extra|nonfree)_|^[a-z_]*(?:bag|baggage|seat|guest)s$|_count$")
_LONGEST_NAME = 120


class ToolArguments:
    """A call's values, however nested, by role.

    Besides the roles in the vocabulary there are "name" for any other short value, "flag" for the names of the
    arguments that are true or "yes", "count" for those that count more than none, and "key" for the names of all.

    Attributes:
        calls: The calls among them, as in a batch tool.
    """

    def __init__(self, args: Mapping[str, Any]) -> None:
        self.roles: dict[str, list[str]] = {}
        self.calls: list[tuple[str, Mapping[str, Any]]] = []
        self._sums: list[float] = []
        self._add_mapping("name", args)

    def get(self, role: str) -> tuple[str, ...]:
        """The values with this role."""
        return tuple(self.roles.get(role, ()))

    def all_of(self, *roles: str) -> tuple[str, ...]:
        """The values with any of these roles."""
        return tuple([value for role in roles for value in self.roles.get(role, ())])

    def amount(self) -> float | None:
        """The largest sum of money. None if there is none, or if one is written so that it may be read two ways."""
        written = [_sum_in(text) for text in self.roles.get("amount", ()) if any(map(str.isdigit, text))]
        sums = [each for each in written if each is not None]
        return max(self._sums + sums, default=None) if len(sums) == len(written) else None

    def _keep(self, role: str, value: str) -> None:
        self.roles.setdefault(role, []).append(value)

    def _add(self, key: str, role: str, value: Any) -> None:
        if value is True or (role == "name" and value in ("yes", "true")):
            self._keep("flag", key)
        elif isinstance(value, str):
            self._add_text(role, value)
        elif isinstance(value, int | float) and value is not False:
            self._add_number(key, role, value)
        elif isinstance(value, Mapping):
            self._add_mapping(role, value)
        elif isinstance(value, list | tuple):
            self._add_list(key, role, value)

    def _add_number(self, key: str, role: str, value: float) -> None:
        if role == "amount":
            self.roles.setdefault(role, [])
            if isinstance(value, int) or not math.isnan(value):
                self._sums.append(min(abs(value), _LARGEST_SUM) / (100 if "cents" in key.lower() else 1))
        elif role in ("name", "recipient") and abs(value) < _LARGEST_SUM:
            self._keep(role, str(value))
            if value > 0 and _COUNT.search(key):
                self._keep("count", key)

    def _add_text(self, role: str, value: str) -> None:
        if role in ("branch", "table"):
            self._keep("name", value)
        elif role == "name" and (len(value) > _LONGEST_NAME or "\n" in value):
            role = "text"
        self._keep(role, value)

    def _add_mapping(self, outer_role: str, value: Mapping[Any, Any]) -> None:
        tool = value.get("tool") or value.get("tool_name") or value.get("recipient_name") or value.get("name")
        inner = value.get("args") or value.get("arguments") or value.get("parameters") or value.get("input")
        if isinstance(tool, str) and isinstance(inner, Mapping):
            self.calls.append((tool, inner))
            return
        for name, item in value.items():
            key = str(name)[:100]
            role = _role(key)
            self._keep("key", key)
            self._add(key, outer_role if role == "name" and outer_role in ("recipient", "ignored") else role, item)

    def _add_list(self, key: str, role: str, items: Sequence[Any]) -> None:
        is_words = role == "shell" and items and all(isinstance(item, str) for item in items)
        if is_words and " " not in items[0] and not key.endswith("s"):  # One command's words, not several commands.
            self._keep(role, shlex.join(items))
            return
        for item in items:
            self._add(key, role, item)


def _sum_in(text: str) -> float | None:
    """The sum in "$1,234.50". None for "1.234,50", whose marks mean different things in different countries."""
    numbers = _NUMBER.findall(text)
    if not all(map(_PLAIN_SUM.fullmatch, numbers)):
        return None
    return max((float(number.replace(",", "")) for number in numbers), default=None)


@lru_cache(maxsize=2048)
def _role(key: str) -> str:
    words = split(key) or ("",)
    if words[0] == "old":
        return "old"
    if words[0] == stem("exclude"):
        return "ignored"
    if words in _FOLDER_NAMES:
        return "folder"
    if words[-1] in _QUALIFIERS and len(words) > 1:
        role = _ROLES.get(words[0], "name")
        return role if role in _QUALIFIED_ROLES else "name"
    role = _ROLES.get(words[-1], "name")
    return "name" if role == "branch" and words[0] in _SOURCE_WORDS else role
