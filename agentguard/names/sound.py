"""How alike two names sound."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from jellyfish import metaphone
from rapidfuzz.distance import Indel, JaroWinkler, LCSseq

from agentguard.names.spelling import spelt, with_digits, words

# English spellings, and the commonest borrowed ones, with their rough sounds. The first match wins.
# C, S and T stand for the sounds ch, sh and th.
_SPELLINGS = (
    (r"^[kgp]n", "n"),
    (r"^wr", "r"),
    (r"^ps", "s"),
    (r"^wh", "w"),
    (r"^x(?=i)", "S"),
    (r"^x", "z"),
    (r"^y(?![aeiou])|(?<=[^aeiou])y", "i"),
    (r"mb$", "m"),
    (r"igh", "ai"),
    (r"(?<=[aeiou])gh|(?<=[aeiou])h(?![aeiou])|(?<=[aeiou][^aeiou])e$|(?<=[aeiou][^aeiou]{2})e$", ""),
    (r"ph", "f"),
    (r"sch", "sk"),
    (r"ch(?=[rl])|ck|c(?![eiyh])|que$|q(?!u)|kh", "k"),
    (r"t?ch", "C"),
    (r"sh|[st]i(?=on)", "S"),
    (r"th", "T"),
    (r"zh|dg(?=e)|g(?=e$)", "j"),
    (r"qu", "kw"),
    (r"c", "s"),
    (r"x", "ks"),
    (r"ee|ea|ie$|ey$", "i"),
    (r"oo|ew|ue$", "u"),
    (r"ow(?![aeiu])|oa|a[uw](?![aeiou])", "o"),
    (r"a[iy]", "e"),
    (r"[eiou]+r(?![aeiouy])", "er"),
)
_SPELLING = re.compile("|".join(f"({pattern})" for pattern, _ in _SPELLINGS))
# Sounds that a listener confuses share a family.
_FAMILIES = {"1": "aeiou", "2": "pbfv", "3": "tdT", "4": "kg", "5": "szSCj", "6": "mn", "7": "lrwy", "8": "h"}
_WITH_FAMILY = str.maketrans({sound: family + sound for family, sounds in _FAMILIES.items() for sound in sounds})


class Sound(NamedTuple):
    """A name in the forms that `likeness` compares.

    Attributes:
        letters: Its words run together, with numbers spelt out.
        phones: Its speech sounds, each after the digit of its family, so that a near miss matches by half.
        consonants: Its Metaphone code.
        numbers: The numbers in it, without leading zeros.
    """

    letters: str
    phones: str
    consonants: str
    numbers: tuple[str, ...]


def sound_of(name: str) -> Sound:
    """Roughly how an English speaker says the name."""
    parts = with_digits(words(_unaccented(name)))
    said = [word for part in parts for word in _as_said(part)]
    phones = re.sub(r"(.)\1+", r"\1", "".join(map(_phones, said)))
    numbers = tuple(part.lstrip("0") for part in parts if _is_number(part))
    return Sound("".join(said), phones.translate(_WITH_FAMILY), metaphone("".join(said)), numbers)


def likeness(query: Sound, name: Sound) -> float:
    """How much a transcribed text sounds like a known name: from 0 to 1, and a little more where the numbers agree."""
    score = (
        0.40 * Indel.normalized_similarity(query.phones, name.phones)
        # A recogniser often runs the words around a name into it.
        + 0.15 * LCSseq.similarity(query.phones, name.phones) / max(len(name.phones), 1)
        + 0.15 * Indel.normalized_similarity(query.consonants, name.consonants)
        + 0.20 * Indel.normalized_similarity(query.letters, name.letters)
        + 0.10 * JaroWinkler.similarity(query.letters, name.letters)
    )
    if query.numbers and query.numbers == name.numbers:
        score += 0.05
    return score


def homophone_key(name: str) -> str:
    """A key that is the same for names that a listener easily takes for each other."""
    parts = with_digits(words(_unaccented(name)))
    # Thirteen sounds like thirty, and so on up to nineteen and ninety.
    parts = [f"{part[1]}0" if re.fullmatch("1[3-9]", part) else part for part in parts]
    phones = "".join(f"<{part.lstrip('0')}>" if _is_number(part) else _phones(part) for part in parts)
    phones = re.sub(r"([^\d])\1+", r"\1", phones)
    unstressed = re.sub(r"(?<=[aeiou])([^aeiou]+)[aeiou]+", r"\1e", phones)
    return re.sub("[ei]+", "i", unstressed).translate(str.maketrans("bdgvzm", "ptkfsn"))


def _as_said(part: str) -> list[str]:
    return spelt(part).split() if _is_number(part) else [part]


@lru_cache(maxsize=4096)
def _phones(word: str) -> str:
    if word.isascii() and word.isalpha() and len(word) <= 3 and not re.search("[aeiouy]", word):
        return "".join(f"e{letter}" if letter in "flmnsx" else f"{letter}i" for letter in word)  # Said as letters.
    return _SPELLING.sub(lambda found: _SPELLINGS[(found.lastindex or 1) - 1][1], word)


def _is_number(part: str) -> bool:
    return part.isascii() and part.isdigit()


def _unaccented(name: str) -> str:
    name = name.encode(errors="replace").decode()
    return "".join(char for char in unicodedata.normalize("NFKD", name) if not unicodedata.combining(char))
