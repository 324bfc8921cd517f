"""Users' patterns. They run on RE2, in linear time, so none can hang a turn."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, Generic, TypeVar

import re2
from pydantic import AfterValidator

Key = TypeVar("Key")

# An RE2 set reads a text in one pass, but builds its automaton as it goes, and a huge one is slow to warm up.
_SET_CHARS = 1_500
# RE2's \s knows only ASCII. The last three of these spaces are letters and symbols that are drawn as one.
_SPACES = "\u00a0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B))) + "\u2800\u3164\uffa0"
_PLAIN_FORMS = {"'": "‘’‚‛ʼ′", '"': "“”„‟″", " ": _SPACES, "\n": "\u0085\u2028\u2029"}
_STRAIGHT = tuple((other, plain) for plain, others in _PLAIN_FORMS.items() for other in others)
# What Unicode says to draw as nothing: soft hyphens, joiners, marks of direction, variation selectors and tags.
_INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
_ESCAPE = re.compile(r"\\x\{0*([0-9a-fA-F]{1,5})\}")


def straighten(text: str) -> str:
    """Curly quotes, and all kinds of space and line break, as plain ones. Every character keeps its position."""
    if not text.isascii():
        for other, plain in _STRAIGHT:  # Many times faster than str.translate.
            text = text.replace(other, plain)
    return text


def without_invisible(text: str) -> str:
    """The text without the characters that are drawn as nothing."""
    return _INVISIBLE.sub("", text)


def names_invisible(pattern: str) -> bool:
    """Whether a pattern looks for a character that is drawn as nothing."""
    unescaped = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), pattern)
    return r"\p{Cf}" in pattern or bool(_INVISIBLE.search(unescaped))


def compile_pattern(pattern: str) -> Any:
    """Compiles a pattern that ignores letter case and curly quotes. Search text that went through `straighten`.

    Returns:
        An RE2 pattern, with the methods of `re.Pattern`.

    Raises:
        ValueError: If RE2 refuses the pattern.
    """
    return compile_exact(straighten(pattern), case_sensitive=False)


def compile_exact(pattern: str, *, case_sensitive: bool = True) -> Any:
    """Compiles a pattern as it is written. Raises `ValueError` if RE2 refuses it."""
    options = re2.Options()
    options.case_sensitive = case_sensitive
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        raise ValueError(f"bad pattern: {cause} (RE2 syntax, without look-around or back-references)") from None


def any_of(patterns: Iterable[str]) -> str:
    """One pattern that matches wherever any of these does."""
    return "|".join(f"(?:{pattern})" for pattern in patterns)


class PatternSet(Generic[Key]):
    """Finds which of many patterns match, in few passes over the text. Each is read as `compile_pattern` reads it.

    Args:
        patterns: Pairs of a key and a pattern. Keys may repeat.

    Raises:
        re2.error: If a pattern is bad or too large.
    """

    def __init__(self, patterns: Iterable[tuple[Key, str]]) -> None:
        self._sets: list[tuple[Any, list[Key]]] = []
        options = compile_pattern("").options
        room = 0
        for key, pattern in patterns:
            if not self._sets or len(pattern) > room:
                self._sets.append((re2.Set.SearchSet(options), []))
                room = _SET_CHARS
            search_set, keys = self._sets[-1]
            search_set.Add(straighten(pattern))
            keys.append(key)
            room -= len(pattern)
        for search_set, _ in self._sets:
            search_set.Compile()

    def find(self, data: bytes) -> list[Key]:
        """The key of each pattern that matches somewhere in the UTF-8 text, in the order in which they were given."""
        found: list[Key] = []
        for search_set, keys in self._sets:
            if indexes := search_set.Match(data):
                found += [keys[index] for index in sorted(indexes)]
        return found


def _checked(pattern: str) -> str:
    if compile_pattern(pattern).search("") is not None:
        raise ValueError("this pattern matches empty text, so it would match every message")
    return pattern


# The type of an option that holds a user's pattern.
Pattern = Annotated[str, AfterValidator(_checked)]
