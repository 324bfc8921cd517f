"""The keys of a trigger's file, and the checks on its patterns."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from agentguard.errors import InputError, suggest
from agentguard.events import Author
from agentguard.semantic.meaning import MEANING, LearnedWeights
from agentguard.support.parsing import FormatVersion, Strict, Version, locate_field
from agentguard.support.patterns import any_of, compile_pattern

ROUNDING = 1e-9  # So that weights of 0.7 and 0.3 reach 1.
_REFERENCE = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_PATTERN_CHARS = 100_000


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


class TriggerFile(Strict):
    """What a trigger's file may hold. docs/triggers.md describes each key."""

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
    learned: LearnedWeights | None = None


class TriggerPatterns:
    """A file's patterns, with their `{{name}}` references filled in. It refuses a rule that could never count."""

    def __init__(self, file: TriggerFile, path: Path, text: str) -> None:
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

    def _refuse_dead_rules(self, file: TriggerFile) -> None:
        for name in self._definitions:
            if name not in self._used_definitions:
                raise self._fault(f"no pattern uses {{{{{name}}}}}", "define", name)
        for name, term in file.terms.items():
            if not term.weight:
                raise self._fault("a weight of 0 never counts. Remove the term.", "terms", name, "weight")
        most = sum(max(term.weight, 0) for term in file.terms.values())
        if file.learned and MEANING in file.terms:
            raise self._fault("in a learned trigger, this name is taken. Rename the term.", "terms", MEANING)
        if most < file.threshold - ROUNDING and not file.learned:
            raise self._fault(f"all terms together weigh {most:g}, so this could never fire", "threshold")

    def _fault(self, cause: str, *field: str) -> InputError:
        return InputError(f"{locate_field(self._path, field, self._text)}: {cause}")
