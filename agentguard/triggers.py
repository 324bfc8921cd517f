"""Triggers: versioned files that say which messages a card fires on."""

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, Generic, Literal, NamedTuple, TypeVar

import re2
from pydantic import BeforeValidator, Field

from agentguard.errors import InputError, suggest
from agentguard.events import Author, Message
from agentguard.support.files import decode, read_bytes, sha256
from agentguard.support.parsing import Strict, Version, locate_field, parse_yaml, validate
from agentguard.support.patterns import compile_pattern, straighten

T = TypeVar("T")

_REFERENCE = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_PATTERN_CHARS = 100_000
# A set reads a message in one pass, but builds its automaton as it goes, and a huge one is slow to warm up.
_SET_CHARS = 1_500
_ROUNDING = 1e-9  # So that weights of 0.7 and 0.3 reach 1.
# Ignored text keeps its outline, one byte a character, so that a term can still see that something was quoted.
_BLANK = bytes(byte if byte in b' \t\r\n"`>' else ord("_") for byte in range(256))
_CONTINUATION = bytes(range(0x80, 0xC0))

# A list is a choice of patterns.
_Patterns = Annotated[
    tuple[str, ...], BeforeValidator(lambda v: tuple(v) if isinstance(v, list) else (v,)), Field(min_length=1)
]


class _Term(Strict):
    match: _Patterns
    weight: Annotated[float, Field(allow_inf_nan=False)] = 1


class SecondStage(Strict):
    """A model that confirms or rejects each candidate."""

    model: Annotated[str, Field(min_length=1)]
    question: Annotated[str, Field(min_length=1)]
    timeout: Annotated[float, Field(gt=0, le=600)] = 5
    fallback: Literal["fire", "skip"] = "fire"


class _File(Strict):
    format: Literal[1] = 1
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
    terms: Annotated[
        dict[str, Annotated[_Term, BeforeValidator(lambda v: v if isinstance(v, dict) else {"match": v})]],
        Field(min_length=1),
    ]
    exceptions: dict[str, _Patterns] = {}
    confirm: SecondStage | None = None


class Span(NamedTuple):
    """Where a term matched, in characters of `Trigger.text`."""

    start: int
    end: int
    term: str


class Trigger:
    """Fires when the weights of the terms that match reach the threshold, and no exception matches."""

    def __init__(self, path: Path) -> None:
        data = read_bytes(path)
        text = decode(data, path)
        file = validate(_File, parse_yaml(text, path), path, text=text)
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

        checker = _Checker(file, path, text)
        self._patterns = {name: checker.pattern(term.match, "terms", name) for name, term in file.terms.items()}
        # An exception is a term that outweighs all others.
        against = [(weight, self._patterns[name]) for name, weight in self.weights.items() if weight < 0]
        against += [(-math.inf, checker.pattern(each, "exceptions", name)) for name, each in file.exceptions.items()]
        ignored = [checker.pattern(each, "ignore", name) for name, each in file.ignore.items()]
        checker.refuse_dead_rules()
        # Compiling each pattern alone would slow every start, so that is done only to say which one is at fault.
        try:
            self._for = _Matcher((name, self._patterns[name]) for name in self.terms)
            self._against = _Matcher(against)
            self._ignore = compile_pattern(_either(ignored)) if ignored else None
        except (re2.error, ValueError):
            checker.refuse_bad_patterns()
            raise InputError(f"{path}: a pattern is too large. Lower its repeat counts, or split it.") from None
        if self._for.find(b"") or self._against.find(b"") or (self._ignore and self._ignore.match(b"")):
            checker.refuse_bad_patterns()
        self._window = file.window
        self._raw = file.headers == "keep"

    def text(self, message: Message) -> str:
        """The form of the message that this trigger reads."""
        return message.raw if self._raw and message.raw is not None else message.text

    def match(self, message: Message) -> list[str]:
        """The terms that make this message fire. Empty if it does not."""
        return self._weigh(message)[0]

    def decisive(self, message: Message) -> list[str]:
        """The terms without any one of which this message would not fire."""
        terms, spare = self._weigh(message)
        return [term for term in terms if self.weights[term] > spare]

    def spans(self, message: Message) -> list[Span]:
        """The places behind a fire, in order."""
        whole = straighten(self.text(message))
        seen = self._visible(whole).decode(errors="replace")
        # Windowing and blanking keep each character's distance from the end.
        shift = len(whole) - len(seen)
        return sorted(
            Span(max(found.start() + shift, 0), found.end() + shift, term)
            for term in self.match(message)
            for found in compile_pattern(self._patterns[term]).finditer(seen)
        )

    def _weigh(self, message: Message) -> tuple[list[str], float]:
        """The terms behind a fire, and by how much the score passes the threshold."""
        if message.author in self.authors and (terms := self._for.find(data := self._visible(self.text(message)))):
            spare = sum(self.weights[term] for term in terms) - self.threshold + _ROUNDING
            if spare >= 0 and (spare := spare + sum(self._against.find(data))) >= 0:
                return terms, spare
        return [], 0

    def _visible(self, text: str) -> bytes:
        """What the terms are shown. RE2 is several times as fast on bytes as on text."""
        if self._ignore:
            text = self._blanked(straighten(text))
        if self._window and len(text) > self._window:
            # The window's edge must look like neither the start of a word nor the start of the message.
            text = ("_" if text[-self._window - 1].isalnum() else "\0") + text[-self._window :]
        return straighten(text).encode(errors="replace")

    def _blanked(self, text: str) -> str:
        data, parts, end = text.encode(errors="replace"), [], 0
        for found in self._ignore.finditer(data) if self._ignore else ():
            parts += [data[end : found.start()], found[0].translate(_BLANK, _CONTINUATION)]
            end = found.end()
        return b"".join([*parts, data[end:]]).decode(errors="replace") if parts else text


class _Matcher(Generic[T]):
    """Finds which of many patterns match, in one pass for each `_SET_CHARS` of pattern."""

    def __init__(self, patterns: Iterable[tuple[T, str]]) -> None:
        self._sets: list[tuple[Any, list[T]]] = []
        options, room = compile_pattern("").options, -1
        for key, pattern in patterns:
            if len(pattern) > room:
                self._sets.append((re2.Set.SearchSet(options), []))
                room = _SET_CHARS
            self._sets[-1][0].Add(straighten(pattern))
            self._sets[-1][1].append(key)
            room -= len(pattern)
        for each, _ in self._sets:
            each.Compile()

    def find(self, data: bytes) -> list[T]:
        found: list[T] = []
        for each, keys in self._sets:
            if indexes := each.Match(data):
                found += [keys[index] for index in sorted(indexes)]
        return found


def _either(patterns: Iterable[str]) -> str:
    return "|".join(f"(?:{pattern})" for pattern in patterns)


class _Checker:
    """Fills `{{name}}` references in, and refuses any rule that is broken or could never count."""

    def __init__(self, file: _File, path: Path, text: str) -> None:
        self._file, self._path, self._text = file, path, text
        self._defined: dict[str, str] = {}
        self._filled: dict[tuple[str, ...], str] = {}
        self._used: set[str] = set()
        for name, patterns in file.define.items():
            self._defined[name] = self.pattern(patterns, "define", name)

    def pattern(self, patterns: Sequence[str], *field: str) -> str:
        def fill(reference: re.Match[str]) -> str:
            if reference[1] not in self._defined:
                raise ValueError(f"{reference[0]} is not defined above. {suggest(reference[1], self._defined)}")
            self._used.add(reference[1])
            return f"(?:{self._defined[reference[1]]})"

        try:
            if any("\b" in pattern for pattern in patterns):
                raise ValueError(r"in double quotes, YAML reads \b as a backspace. Use single quotes.")
            filled = [_REFERENCE.sub(fill, pattern) for pattern in patterns]
            if sum(map(len, filled)) > _PATTERN_CHARS:
                raise ValueError(f"the pattern is over the limit of {_PATTERN_CHARS:,} characters")
        except ValueError as error:
            raise self._fault(str(error), *field) from None
        self._filled[field] = filled[0] if len(filled) == 1 else _either(filled)
        return self._filled[field]

    def refuse_bad_patterns(self) -> None:
        for field, pattern in self._filled.items():
            try:
                compiled = compile_pattern(pattern)
            except ValueError as error:
                raise self._fault(str(error), *field) from None
            if field[0] != "define" and compiled.match(b""):
                raise self._fault("this pattern matches empty text, so it would match every message", *field)

    def refuse_dead_rules(self) -> None:
        terms = self._file.terms
        for name in self._defined:
            if name not in self._used:
                raise self._fault(f"no pattern uses {{{{{name}}}}}", "define", name)
        for name, term in terms.items():
            if not term.weight:
                raise self._fault("a weight of 0 never counts. Remove the term.", "terms", name, "weight")
        most = sum(max(term.weight, 0) for term in terms.values())
        if most < self._file.threshold - _ROUNDING:
            raise self._fault(f"all terms together weigh {most:g}, so this could never fire", "threshold")

    def _fault(self, cause: str, *field: str) -> InputError:
        return InputError(f"{locate_field(self._path, field, self._text)}: {cause}")
