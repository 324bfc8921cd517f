"""Triggers: versioned files that say which messages a card fires on."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import re2
from pydantic import BeforeValidator, Field

from agentguard.errors import InputError, suggest
from agentguard.events import Author, Message
from agentguard.support.files import decode, read_bytes, sha256
from agentguard.support.parsing import FormatVersion, Strict, Version, locate_field, parse_yaml, validate
from agentguard.support.patterns import PatternSet, any_of, compile_pattern, straighten

_REFERENCE = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_PATTERN_CHARS = 100_000
_ROUNDING = 1e-9  # So that weights of 0.7 and 0.3 reach 1.
# Ignored text keeps its outline, one byte a character, so that a term can still see that something was quoted.
_BLANK = bytes(byte if byte in b' \t\r\n"`>' else ord("_") for byte in range(256))
_CONTINUATION = bytes(range(0x80, 0xC0))  # In UTF-8, every byte of a character but its first.


def _as_tuple(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, list) else (value,)


def _as_term(value: Any) -> Any:
    return value if isinstance(value, dict) else {"match": value}


# One pattern, or a list of which any may match.
_Patterns = Annotated[tuple[str, ...], BeforeValidator(_as_tuple), Field(min_length=1)]


class _WeightedTerm(Strict):
    match: _Patterns
    weight: Annotated[float, Field(allow_inf_nan=False)] = 1


class SecondStage(Strict):
    """A model that confirms or rejects each message that the terms match.

    Attributes:
        model: An Ollama model.
        question: What it is asked, to answer with yes or no.
        timeout: The seconds that it may take.
        fallback: What to do with the message if it gives no answer.
    """

    model: Annotated[str, Field(min_length=1)]
    question: Annotated[str, Field(min_length=1)]
    timeout: Annotated[float, Field(gt=0, le=600)] = 5
    fallback: Literal["fire", "skip"] = "fire"


class _TriggerFile(Strict):
    format: FormatVersion = 1
    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]
    version: Version
    description: str = ""
    authors: Annotated[tuple[Author, ...], Field(min_length=1)] = ("operator",)
    after_assistant: bool = False
    headers: Literal["strip", "keep"] = "strip"
    window: Annotated[int, Field(gt=0)] | None = None
    define: dict[str, _Patterns] = {}
    ignore: dict[str, _Patterns] = {}
    threshold: Annotated[float, Field(gt=0)] = 1
    terms: Annotated[dict[str, Annotated[_WeightedTerm, BeforeValidator(_as_term)]], Field(min_length=1)]
    exceptions: dict[str, _Patterns] = {}
    confirm: SecondStage | None = None


class Span(NamedTuple):
    """Where a term matched, in characters of `Trigger.text`."""

    start: int
    end: int
    term: str


class Trigger:
    """Fires when the weights of the terms that match reach the threshold, and no exception matches.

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
        terms: The names of the terms whose weight is above 0.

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
        file = validate(_TriggerFile, parse_yaml(text, path), path, text=text)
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
        self._window = file.window
        self._keeps_headers = file.headers == "keep"
        self._compile(_TriggerPatterns(file, path, text))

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
        """
        terms, _ = self._score(message)
        return terms

    def decisive(self, message: Message) -> list[str]:
        """Finds the terms that a fire depends on.

        Args:
            message: The message.

        Returns:
            Those of the terms from `match` without any one of which it would not fire.
        """
        terms, margin = self._score(message)
        return [term for term in terms if self.weights[term] > margin]

    def spans(self, message: Message) -> list[Span]:
        """Finds the words behind a fire.

        Args:
            message: The message.

        Returns:
            Each match of the terms from `match`, in order, as positions in `text(message)`. Empty without a fire.
        """
        whole = straighten(self.text(message))
        visible = self._visible(whole).decode(errors="replace")
        # Windowing and blanking keep each character's distance from the end.
        shift = len(whole) - len(visible)
        return sorted(
            Span(max(found.start() + shift, 0), found.end() + shift, term)
            for term in self.match(message)
            for found in compile_pattern(self._term_patterns[term]).finditer(visible)
        )

    def _compile(self, patterns: "_TriggerPatterns") -> None:
        """Compiles the patterns together. One by one would slow every start, so that is done only to find a fault."""
        self._term_patterns = patterns.terms
        penalties = [(weight, patterns.terms[name]) for name, weight in self.weights.items() if weight < 0]
        penalties += [(-math.inf, exception) for exception in patterns.exceptions]  # Nothing outweighs an exception.
        try:
            self._positive_terms = PatternSet((name, patterns.terms[name]) for name in self.terms)
            self._penalties = PatternSet(penalties)
            self._ignore = compile_pattern(any_of(patterns.ignored)) if patterns.ignored else None
        except (re2.error, ValueError):
            patterns.refuse_bad_pattern()
            raise InputError(f"{self.path}: a pattern is too large. Lower its repeat counts, or split it.") from None
        if self._positive_terms.find(b"") or self._penalties.find(b"") or (self._ignore and self._ignore.match(b"")):
            patterns.refuse_bad_pattern()

    def _score(self, message: Message) -> tuple[list[str], float]:
        """The terms behind a fire, and by how much their weights pass the threshold. Without a fire, no terms."""
        if message.author not in self.authors:
            return [], 0
        visible = self._visible(self.text(message))
        terms = self._positive_terms.find(visible)
        if not terms:
            return [], 0
        margin = sum(self.weights[term] for term in terms) - self.threshold + _ROUNDING
        if margin >= 0:  # Penalties cost another pass, and can only lower it.
            margin += sum(self._penalties.find(visible))
        if margin < 0:
            return [], 0
        return terms, margin

    def _visible(self, text: str) -> bytes:
        """What the terms are shown. RE2 is several times as fast on bytes as on text."""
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


class _TriggerPatterns:
    """A file's patterns, with their `{{name}}` references filled in. It refuses a rule that could never count."""

    def __init__(self, file: _TriggerFile, path: Path, text: str) -> None:
        self._path, self._text = path, text
        self._by_field: dict[tuple[str, ...], str] = {}
        self._definitions: dict[str, str] = {}
        self._used_definitions: set[str] = set()
        for name, patterns in file.define.items():
            self._definitions[name] = self._expand(patterns, "define", name)
        self.terms = {name: self._expand(term.match, "terms", name) for name, term in file.terms.items()}
        self.exceptions = [self._expand(patterns, "exceptions", name) for name, patterns in file.exceptions.items()]
        self.ignored = [self._expand(patterns, "ignore", name) for name, patterns in file.ignore.items()]
        self._refuse_dead_rules(file)

    def refuse_bad_pattern(self) -> None:
        """Compiles each pattern alone, and raises for the first that is bad or matches empty text."""
        for field, pattern in self._by_field.items():
            try:
                compiled = compile_pattern(pattern)
            except ValueError as error:
                raise self._fault(str(error), *field) from None
            if field[0] != "define" and compiled.match(b""):
                raise self._fault("this pattern matches empty text, so it would match every message", *field)

    def _expand(self, patterns: Sequence[str], *field: str) -> str:
        """One field's patterns as one pattern, with its references filled in."""

        def definition(reference: re.Match[str]) -> str:
            name = reference[1]
            if name not in self._definitions:
                raise self._fault(f"{reference[0]} is not defined above. {suggest(name, self._definitions)}", *field)
            self._used_definitions.add(name)
            return f"(?:{self._definitions[name]})"

        if any("\b" in pattern for pattern in patterns):
            raise self._fault(r"in double quotes, YAML reads \b as a backspace. Use single quotes.", *field)
        filled = [_REFERENCE.sub(definition, pattern) for pattern in patterns]
        if sum(map(len, filled)) > _PATTERN_CHARS:
            raise self._fault(f"the pattern is over the limit of {_PATTERN_CHARS:,} characters", *field)
        self._by_field[field] = filled[0] if len(filled) == 1 else any_of(filled)
        return self._by_field[field]

    def _refuse_dead_rules(self, file: _TriggerFile) -> None:
        for name in self._definitions:
            if name not in self._used_definitions:
                raise self._fault(f"no pattern uses {{{{{name}}}}}", "define", name)
        for name, term in file.terms.items():
            if not term.weight:
                raise self._fault("a weight of 0 never counts. Remove the term.", "terms", name, "weight")
        most = sum(max(term.weight, 0) for term in file.terms.values())
        if most < file.threshold - _ROUNDING:
            raise self._fault(f"all terms together weigh {most:g}, so this could never fire", "threshold")

    def _fault(self, cause: str, *field: str) -> InputError:
        return InputError(f"{locate_field(self._path, field, self._text)}: {cause}")
