"""Tells a token that a machine drew at random from a name that a person made up."""

import math
from functools import cache
from itertools import pairwise
from string import ascii_letters, digits

# The letters that often follow each letter in English and in source code.
_FOLLOWERS = {
    "a": "bcdfgiklmnprstuvwxy",
    "b": "aeijlorsuy",
    "c": "acehiklorstuy",
    "d": "abdeilorsuy",
    "e": "abcdefgilmnopqrstvwxy",
    "f": "aefilorstuy",
    "g": "aeghilnorsu",
    "h": "aeiortu",
    "i": "abcdefgklmnoprstvxz",
    "j": "aeosu",
    "k": "aeisw",
    "l": "adefilopstuy",
    "m": "abeilmopsuy",
    "n": "acdefgiklnopstuvy",
    "o": "abcdfgijklmnoprstuvwx",
    "p": "aehiloprstuy",
    "q": "lu",
    "r": "acdefgiklmnoprstuvy",
    "s": "acehiklmnopqstuy",
    "t": "acefhilmoprstuwy",
    "u": "abcdefgilmnprst",
    "v": "aeio",
    "w": "aehinors",
    "x": "aceipt",
    "y": "eilmnopst",
    "z": "aeio",
}
# In names, the chance that a character of one class is followed by one of another.
_NEXT_CLASS = {
    "a": {"a": 0.86, "A": 0.11, "0": 0.03},
    "A": {"a": 0.50, "A": 0.46, "0": 0.04},
    "0": {"a": 0.15, "A": 0.15, "0": 0.70},
}
_CLASS = {char: "0" if char in digits else "a" if char.islower() else "A" for char in ascii_letters + digits}


def randomness(token: str) -> float:
    """Bits of evidence for chance over naming, in the token's most random stretch. A wordy prefix takes none away."""
    weights = _weights(not (token.islower() or token.isupper()))
    best = run = 0.0
    for pair in pairwise(token):
        run += weights.get(pair, -1.0)
        if run < 0:
            run = 0.0
        elif run > best:
            best = run
    return best


@cache
def _weights(mixed_case: bool) -> dict[tuple[str, str], float]:
    by_chance = 1 / 62 if mixed_case else 1 / 36
    return {(a, b): math.log2(by_chance / _in_a_name(a, b, mixed_case)) for a in _CLASS for b in _CLASS}


def _in_a_name(first: str, second: str, mixed_case: bool) -> float:
    before, after = _CLASS[first], _CLASS[second]
    if mixed_case:
        share = _NEXT_CLASS[before][after]
    else:
        to_digit = _NEXT_CLASS[before]["0"]
        share = to_digit if after == "0" else 1 - to_digit
    if after == "0":
        return share / 10
    if before == "0" or (before, after) == ("a", "A"):  # A new word starts.
        return share / 26
    common = _FOLLOWERS[first.lower()]
    return share * (0.96 / len(common) if second.lower() in common else 0.04 / (26 - len(common)))
