"""Tells a token that a machine drew at random from a name that a person made up."""

import math
from functools import cache
from itertools import pairwise
from string import ascii_lowercase, ascii_uppercase, digits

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
_CLASS = {
    **dict.fromkeys(ascii_lowercase, "lower"),
    **dict.fromkeys(ascii_uppercase, "upper"),
    **dict.fromkeys(digits, "digit"),
}
# In names, the chance that a character of one class is followed by one of another.
_NEXT_CLASS = {
    "lower": {"lower": 0.86, "upper": 0.11, "digit": 0.03},
    "upper": {"lower": 0.50, "upper": 0.46, "digit": 0.04},
    "digit": {"lower": 0.15, "upper": 0.15, "digit": 0.70},
}


def randomness(token: str) -> float:
    """How much likelier the token is as a random draw than as a name, in bits.

    Each pair of neighbouring characters is evidence one way or the other. The result is the sum over the most random
    stretch, so a wordy prefix takes nothing away. A name gives close to 0, and a key of 32 characters dozens.
    """
    mixed_case = not (token.islower() or token.isupper())
    bits_by_pair = _bits_by_pair(mixed_case)
    best = stretch = 0.0
    for pair in pairwise(token):
        stretch += bits_by_pair.get(pair, -1.0)  # Punctuation counts a little against chance.
        if stretch < 0:
            stretch = 0.0
        elif stretch > best:
            best = stretch
    return best


@cache
def _bits_by_pair(mixed_case: bool) -> dict[tuple[str, str], float]:
    chance_at_random = 1 / 62 if mixed_case else 1 / 36
    return {
        (first, second): math.log2(chance_at_random / _chance_in_a_name(first, second, mixed_case))
        for first in _CLASS
        for second in _CLASS
    }


def _chance_in_a_name(first: str, second: str, mixed_case: bool) -> float:
    before, after = _CLASS[first], _CLASS[second]
    next_class = _NEXT_CLASS[before]
    if after == "digit":
        return next_class["digit"] / 10
    class_chance = next_class[after] if mixed_case else 1 - next_class["digit"]
    if before == "digit" or (before, after) == ("lower", "upper"):  # A new word starts.
        return class_chance / 26
    common = _FOLLOWERS[first.lower()]
    if second.lower() in common:
        return class_chance * (0.96 / len(common))
    return class_chance * (0.04 / (26 - len(common)))
