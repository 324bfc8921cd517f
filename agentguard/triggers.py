"""Triggers: versioned files that say which messages a card fires on."""

import math
import re
from pathlib import Path
from typing import Any, NamedTuple

import re2

from agentguard.errors import InputError
from agentguard.events import Message
from agentguard.semantic.meaning import MEANING, Meaning
from agentguard.support.files import decode, read_bytes, sha256
from agentguard.support.parsing import parse_yaml, validate
from agentguard.support.patterns import (
    PatternSet,
    any_of,
    compile_pattern,
    names_invisible,
    straighten,
    without_invisible,
)
from agentguard.trigger_file import ROUNDING, TriggerFile, TriggerPatterns
from agentguard.trigger_file import SecondStage as SecondStage

_ZERO_WIDTH_SPACE = re.compile("[\u180e\u200b\u2060\ufeff]")
# Ignored text keeps its outline, one byte a character, so that a term can still see that something was quoted.
_BLANK = bytes(byte if byte in b' \t\r\n"`>' else ord("_") for byte in range(256))
_CONTINUATION = bytes(range(0x80, 0xC0))  # In UTF-8, every byte of a character but its first.


class Span(NamedTuple):
    """Where a term matched, in characters of `Trigger.text`."""

    start: int
    end: int
    term: str


class Trigger:
    """Fires when the weights of the terms that match reach the threshold, and no exception matches.

    A learned trigger adds a score for what the message means. Where that is above 0, it is the term `meaning`.

    Args:
        path: The trigger's YAML file.

    Attributes:
        path: The file.
        hash: Its SHA-256.
        name: The name that it gives.
        id: `NAME@VERSION`.
        authors: Whose messages it reads.
        after_assistant: Whether a card may fire only once the assistant has spoken. `match` does not apply this.
        confirm: The second stage, or None. `match` does not apply this either.
        threshold: What the weights must add up to.
        weights: Each term's weight, by name.
        terms: The names of the terms whose weight is above 0, and `meaning` if it is learned.
        meaning: The learned part, or None.

    Raises:
        InputError: If the file is at fault, or has a rule that could never count.

    Example:
        >>> trigger = Trigger(Path("triggers/challenge@2.0.0.yaml"))
        >>> bool(trigger.match(Message(author="operator", text="That's wrong.")))
        True
    """

    def __init__(self, path: Path) -> None:
        data = read_bytes(path)
        text = decode(data, path)
        file = validate(TriggerFile, parse_yaml(text, path), path, text=text)
        self.path = path
        self.hash = sha256(data)
        self.name = file.name
        self.id = f"{file.name}@{file.version}"
        self.authors = frozenset(file.authors)
        self.after_assistant = file.after_assistant
        self.confirm = file.confirm
        self.threshold = file.threshold
        self.weights = {name: term.weight for name, term in file.terms.items()}
        self.terms = tuple(name for name, weight in self.weights.items() if weight > 0)
        self.meaning = Meaning(file.learned, self.id) if file.learned else None
        if self.meaning:
            self.terms += (MEANING,)
        self._window = file.window
        self._keeps_headers = file.headers == "keep"
        self._compile(TriggerPatterns(file, path, text))

    def text(self, message: Message) -> str:
        """The form of the message that this trigger reads: with its headers only if the file says `headers: keep`."""
        if self._keeps_headers and message.raw is not None:
            return message.raw
        return message.text

    def match(self, message: Message) -> list[str]:
        """Tries the trigger on a message.

        Args:
            message: The message. One by another author than `authors` never fires.

        Returns:
            The names of the terms that make it fire, in the file's order. Empty if it does not fire.

        Raises:
            InputError: If the trigger is learned, and its encoder cannot be loaded.
        """
        weights, _ = self._score(message)
        return list(weights)

    def decisive(self, message: Message) -> list[str]:
        """Finds the terms that a fire depends on.

        Args:
            message: The message.

        Returns:
            Those of the terms from `match` without any one of which it would not fire.
        """
        weights, margin = self._score(message)
        return [term for term, weight in weights.items() if weight > margin]

    def spans(self, message: Message) -> list[Span]:
        """Finds the words behind a fire.

        Args:
            message: The message.

        Returns:
            Each match of the terms from `match`, in order, as positions in `text(message)`. Empty without a fire.
            For `meaning`, it is the sentence that scores highest.
        """
        terms = self.match(message)
        if not terms:
            return []
        text, visible = self._reading(self.text(message)), self.visible(message)
        found = [
            Span(match.start(), match.end(), term)
            for term in terms
            if term in self._term_patterns
            for match in compile_pattern(self._term_patterns[term]).finditer(visible)
        ]
        if self.meaning and MEANING in terms:
            found.append(Span(*self.meaning.strongest_sentence(visible), MEANING))
        places = [place for place, character in enumerate(text) if self._without_invisible(character)]
        shift = len(places) - len(visible)  # Windowing and blanking keep each character's distance from the end.
        starts, ends = [*places, len(text)], [0, *(place + 1 for place in places)]
        return sorted(Span(starts[max(start + shift, 0)], ends[end + shift], term) for start, end, term in found)

    def visible(self, message: Message) -> str:
        """What the terms and the encoder are shown of a message, after `headers`, `ignore` and `window`."""
        return self._visible(self._reading(self.text(message))).decode()

    def margin(self, message: Message, *, with_meaning: bool = True) -> float:
        """The message's score less the threshold, whoever wrote it. Minus infinity if an exception matches."""
        visible = self.visible(message)
        margin = self._weigh(self._positive_terms.find(visible.encode())) + sum(self._penalties.find(visible.encode()))
        if self.meaning and with_meaning:
            return margin + self.meaning.score(visible)
        return margin

    def _compile(self, patterns: TriggerPatterns) -> None:
        """Compiles the patterns together. One by one would slow every start, so that is done only to find a fault."""
        self._term_patterns = patterns.terms
        self._sees_invisible = names_invisible(
            " ".join([*patterns.terms.values(), *patterns.exceptions, *patterns.ignored])
        )
        penalties = [(weight, patterns.terms[name]) for name, weight in self.weights.items() if weight < 0]
        penalties += [(-math.inf, exception) for exception in patterns.exceptions]  # Nothing outweighs an exception.
        try:
            self._positive_terms = PatternSet(
                (name, patterns.terms[name]) for name in self.terms if name in self.weights
            )
            self._penalties = PatternSet(penalties)
            self._ignore = compile_pattern(any_of(patterns.ignored)) if patterns.ignored else None
        except (re2.error, ValueError):
            patterns.refuse_bad_pattern()
            raise InputError(f"{self.path}: a pattern is too large. Lower its repeat counts, or split it.") from None
        if self._positive_terms.find(b"") or self._penalties.find(b"") or (self._ignore and self._ignore.match(b"")):
            patterns.refuse_bad_pattern()

    def _score(self, message: Message) -> tuple[dict[str, float], float]:
        """The terms behind a fire with their weights, and by how much it passes the threshold. Else no terms."""
        if message.author not in self.authors:
            return {}, 0
        visible = self._visible(self._reading(self.text(message)))
        terms = self._positive_terms.find(visible)
        if not terms and not self.meaning:
            return {}, 0
        weights = {term: self.weights[term] for term in terms}
        margin = self._weigh(terms)
        if self.meaning:
            learned = self.meaning.score(visible.decode())
            margin += learned
            if learned > 0:
                weights[MEANING] = learned
        if margin >= 0:  # Penalties cost another pass, and can only lower it.
            margin += sum(self._penalties.find(visible))
        if margin < 0:
            return {}, 0
        return weights, margin

    def _weigh(self, terms: list[str]) -> float:
        return sum(self.weights[term] for term in terms) - self.threshold + ROUNDING

    def _reading(self, text: str) -> str:
        """A space of no width may part two words or lie inside one. It is read in the way that the terms know."""
        if text.isascii() or self._sees_invisible or not _ZERO_WIDTH_SPACE.search(text):
            return text
        readings = text, _ZERO_WIDTH_SPACE.sub(" ", text)
        return max(readings, key=lambda reading: self._weigh(self._positive_terms.find(self._visible(reading))))

    def _without_invisible(self, text: str) -> str:
        return text if self._sees_invisible else without_invisible(text)

    def _visible(self, text: str) -> bytes:
        """What the terms are shown. RE2 is several times as fast on bytes as on text."""
        if not text.isascii():
            text = self._without_invisible(text)
        if self._ignore:
            text = _blank_out(self._ignore, straighten(text))
        if self._window and len(text) > self._window:
            # The window's edge must look like neither the start of a word nor the start of the message.
            edge = "_" if text[-self._window - 1].isalnum() else "\0"
            text = edge + text[-self._window :]
        return straighten(text).encode(errors="replace")


def _blank_out(ignore: Any, text: str) -> str:
    """The text with underscores for what the compiled pattern matches. Every character keeps its position."""
    data = text.encode(errors="replace")
    parts, end = [], 0
    for found in ignore.finditer(data):
        parts += [data[end : found.start()], found[0].translate(_BLANK, _CONTINUATION)]
        end = found.end()
    if not parts:
        return text
    return b"".join([*parts, data[end:]]).decode(errors="replace")
