"""Mends the few orders that people type all day, and fast: "comit it", "commit and puhs"."""

import re

from rapidfuzz.distance import OSA

from agentguard.language.stems import wordset

SHORT = 25  # Characters in a message that is only an order or two.

_WORD = re.compile(r"(?<!\S)[A-Za-z]{4,8}(?![\w/-]|\.\w)")
_TYPED_OFTEN = ("commit", "push", "merge", "proceed")
_REAL_NEIGHBOURS = wordset("commits plush pushy merged merger merges emerge mere proceeds")


def respelt(sentence: str) -> str:
    """A short sentence with those words put right. A longer one has too many others that are like them."""
    return _WORD.sub(lambda word: _meant(word[0]), sentence) if len(sentence) < SHORT else sentence


def _meant(word: str) -> str:
    typed = word.lower()
    if typed in _REAL_NEIGHBOURS:
        return word
    return next((verb for verb in _TYPED_OFTEN if _is_slip_for(typed, verb)), word)


def _is_slip_for(word: str, verb: str) -> bool:
    """One letter too many or too few, or two that have changed places."""
    return OSA.distance(word, verb) == 1 and (len(word) != len(verb) or sorted(word) == sorted(verb))
