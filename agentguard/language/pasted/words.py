"""The vocabulary's lists about pasted text, as parts of patterns."""

import re

from agentguard.language.screening import Screened
from agentguard.language.vocabulary import SHIPPED_WORDS


def any_word(*lists: str) -> str:
    """A pattern for any word of these lists."""
    words = sorted(word for name in lists for word in SHIPPED_WORDS.words(f"pasted.{name}"))
    return f"(?:{'|'.join(map(re.escape, words))})"


def any_noun(*lists: str) -> str:
    """A pattern for any whole word of these lists, in the singular or the plural."""
    return rf"\b{any_word(*lists)}s?\b"


def verbose(pattern: str) -> re.Pattern[str]:
    """Compiles a pattern that ignores letter case, and may hold layout and comments."""
    return re.compile(pattern, re.IGNORECASE | re.VERBOSE)


def screened(pattern: str) -> Screened:
    """A large pattern that seldom matches, with layout only where its lines start."""
    return Screened([pattern])
