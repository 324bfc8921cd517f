"""Tells whether a text, such as a case's description, quotes some sessions."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

FORGOTTEN = "[forgotten]"

_SENTENCE_END = re.compile(r"[.!?;]+(?=\s|$)|[\n。！？]")
_WORD = re.compile(r"[\u0e01-\u0e30\u3040-\u9fff]|\w+")  # Thai, Japanese and Chinese put no space between words.
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4}|\\[nrt])+")
_SESSION_FIELD = re.compile(r'"session": ?("(?:[^"\\]|\\.)*")')
_FEWEST_WORDS = 3  # Anybody says "go on".


class Quotes:
    """Knows the sentences of some sessions again, whatever their case, punctuation or JSON escapes.

    Attributes:
        sessions: Their ids.
    """

    def __init__(self, sessions: frozenset[str]) -> None:
        self.sessions = sessions
        self._sentences: set[tuple[str, ...]] = set()
        self._lengths: dict[str, set[int]] = {}  # By first word.

    def add(self, texts: Iterable[str]) -> None:
        """Learns what was said in the sessions."""
        self.add_whole(sentence for text in texts for sentence in _SENTENCE_END.split(text))

    def add_whole(self, texts: Iterable[str]) -> None:
        """Learns texts that count only where all of one is quoted."""
        for words in map(_words, texts):
            if len(words) >= _FEWEST_WORDS:
                self._sentences.add(words)
                self._lengths.setdefault(words[0], set()).add(len(words))

    def found_in(self, text: str) -> bool:
        """Whether the text holds one of their sentences, or a JSON record of one of the sessions."""
        if not self.sessions.isdisjoint(sessions_named(text)):
            return True
        words = _words(_ESCAPE.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), text))
        return any(
            words[start : start + length] in self._sentences
            for start, word in enumerate(words)
            for length in self._lengths.get(word, ())
        )

    def names_message(self, item: str) -> bool:
        """Whether this is the id of one of their messages or calls, as `SESSION/MESSAGE` or `SESSION#MESSAGE`."""
        return any(item[: mark.start()] in self.sessions for mark in re.finditer("[/#]", item))


def sessions_named(text: str) -> Iterator[str]:
    """The sessions whose JSON records a text holds. It need not be whole, as after a crash."""
    for found in _SESSION_FIELD.finditer(text):
        with suppress(ValueError):
            yield json.loads(found[1])


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))
