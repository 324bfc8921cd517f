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
# Symbols other than these are kept: c, c# and c++ are three names. A # before a number is dropped.
_WORD = re.compile(r"""[0-9]+|(?:(?!#[0-9])[^0-9\s_.,:;/\\!?'"`‘’“”()\u2010-\u2015-])+""")


def words(name: str) -> list[str]:
    """The words and runs of digits in a name, in lower case and without separators."""
    return _WORD.findall(unicodedata.normalize("NFKC", name).casefold())


def keys(name: str) -> set[str]:
    """The normal forms of a name. Two names are the same if they share one. Numbers stay apart: 1-3 is not 13."""
    parts = words(name)
    if re.search(r"\d\.0\d", name):  # 1.05 is not 1.5.
        return {_joined(parts)}
    unpadded = [_without_leading_zeros(part) for part in with_digits(parts)]
    return {_joined(parts), _joined(unpadded)} - {""}


def run_together(name: str) -> set[str]:
    """One more key for a name that ends in a number, with that spelt and joined on: `workertwo`. Else no key."""
    *stem, last = words(name) or [""]
    start = "".join(stem)
    # After a short stem the letters may be another word: `tone` is not t-1.
    if re.fullmatch("[1-9][0-9]?", last) and len(start) > 3 and start.isalpha():
        return {start + spelt(last).replace(" ", "")}
    return set()


def with_digits(parts: list[str]) -> list[str]:
    """The words, with each spelt number turned into digits: ["db", "oh", "one"] gives ["db", "01"]."""
    result = []
    at, zeros = 0, ""
    while at < len(parts):
        if parts[at] in ("zero", "oh") and _word_at(parts, at + 1) in _SMALL[:10]:
            zeros += "0"
            at += 1
            continue
        value, end = _read_number(parts, at)
        result.append(parts[at] if end == at else f"{zeros}{value}")
        at, zeros = max(end, at + 1), ""
    return result


def spelt(digits: str) -> str:
    """A number as it is said. One that is long or starts with a zero is said digit by digit."""
    if len(digits) > 4 or (len(digits) > 1 and digits[0] == "0"):
        return " ".join(_SMALL[int(digit)] for digit in digits)
    value = int(digits)
    if value < 20:
        return _SMALL[value]
    for word, scale in _SCALES:
        if value >= scale:
            return _followed_by(f"{_SMALL[value // scale]} {word}", value % scale)
    return _followed_by(_TENS[value // 10 - 2], value % 10)


def _followed_by(start: str, rest: int) -> str:
    return f"{start} {spelt(str(rest))}" if rest else start


def _read_number(parts: list[str], at: int, scales: tuple[tuple[str, int], ...] = _SCALES) -> tuple[int, int]:
    """The number that is spelt from the index `at`, and the index after it. That is `at` if there is no number."""
    if not scales:
        return _read_below_hundred(parts, at)
    (word, scale), smaller = scales[0], scales[1:]
    value, end = _read_number(parts, at, smaller)
    if end == at or _word_at(parts, end) != word:
        return value, end
    after_scale = end + 1
    rest_start = after_scale + 1 if _word_at(parts, after_scale) == "and" else after_scale
    rest, rest_end = _read_number(parts, rest_start, smaller)
    if rest_end == rest_start:
        return value * scale, after_scale
    return value * scale + rest, rest_end


def _read_below_hundred(parts: list[str], at: int) -> tuple[int, int]:
    value = _VALUES.get(_word_at(parts, at))
    if value is None:
        return 0, at
    unit = _VALUES.get(_word_at(parts, at + 1), 0)
    if value >= 20 and 0 < unit < 10:
        return value + unit, at + 2
    return value, at + 1


def _word_at(parts: list[str], index: int) -> str:
    return parts[index] if index < len(parts) else ""


def _without_leading_zeros(part: str) -> str:
    if not part.isdigit():
        return part
    return part.lstrip("0") or "0"


def _joined(parts: list[str]) -> str:
    return "".join(f" {part} " if part.isdigit() else part for part in parts)
