"""The forms in which two spellings of one name are equal."""

import re
import unicodedata

_SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_VALUES = {word: value for value, word in enumerate(_SMALL)} | {word: 20 + 10 * i for i, word in enumerate(_TENS)}
_SCALES = (("thousand", 1000), ("hundred", 100))
# Symbols other than these are kept: c, c# and c++ are three names. A # before a number only marks it.
_WORD = re.compile(r"""[0-9]+|(?:(?!#[0-9])[^0-9\s_.,:;/\\!?'"`‘’“”()\u2010-\u2015-])+""")


def words(name: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", name).casefold())


def keys(name: str) -> set[str]:
    """Two names are the same if they share a key. Numbers stay apart, so 1-3 is not 13."""
    parts = words(name)
    if re.search(r"\d\.0\d", name):  # 1.05 is not 1.5.
        return {_joined(parts)}
    unpadded = [part.lstrip("0") or "0" if part.isdigit() else part for part in with_digits(parts)]
    return {_joined(parts), _joined(unpadded)} - {""}


def run_together(name: str) -> set[str]:
    """The key of a name that ends in a number, were that spelt with no space: `workertwo`, `edgetwentyone`."""
    *stem, last = words(name) or [""]
    # After a short stem the letters may be another word: `tone` is not t-1.
    if re.fullmatch("[1-9][0-9]?", last) and len(start := "".join(stem)) > 3 and start.isalpha():
        return {start + spelt(last).replace(" ", "")}
    return set()


def with_digits(parts: list[str]) -> list[str]:
    """The words, with those that spell a number as its digits."""
    result, at, padding = [], 0, ""
    while at < len(parts):
        if parts[at] in ("zero", "oh") and _VALUES.get("".join(parts[at + 1 : at + 2]), 10) < 10:
            padding, at = padding + "0", at + 1
            continue
        value, end = _number(parts, at)
        result.append(parts[at] if end == at else f"{padding}{value}")
        at, padding = max(end, at + 1), ""
    return result


def spelt(digits: str) -> str:
    """A number as it is said."""
    if len(digits) > 4 or (len(digits) > 1 and digits[0] == "0"):
        return " ".join(_SMALL[int(digit)] for digit in digits)
    value = int(digits)
    if value < 20:
        return _SMALL[value]
    for word, scale in _SCALES:
        if value >= scale:
            return f"{_SMALL[value // scale]} {word}" + (f" {spelt(str(value % scale))}" if value % scale else "")
    return _TENS[value // 10 - 2] + (f" {_SMALL[value % 10]}" if value % 10 else "")


def _number(parts: list[str], at: int, scales: tuple[tuple[str, int], ...] = _SCALES) -> tuple[int, int]:
    """The number that is spelt from `at`, and where it ends."""
    if not scales:
        value = _VALUES.get("".join(parts[at : at + 1]))
        if value is None:
            return 0, at
        unit = _VALUES.get("".join(parts[at + 1 : at + 2]), 0)
        return (value + unit, at + 2) if value >= 20 and 0 < unit < 10 else (value, at + 1)
    (word, scale), smaller = scales[0], scales[1:]
    value, end = _number(parts, at, smaller)
    if end == at or parts[end : end + 1] != [word]:
        return value, end
    start = end + 1 + (parts[end + 1 : end + 2] == ["and"])
    rest, last = _number(parts, start, smaller)
    return value * scale + rest, last if last > start else end + 1


def _joined(parts: list[str]) -> str:
    return "".join(f" {part} " if part.isdigit() else part for part in parts)
