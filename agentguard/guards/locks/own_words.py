"""Reads the file in which a workspace adds to the words that locks know."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

from agentguard.language.vocabulary import SHIPPED_WORDS, Vocabulary
from agentguard.support.files import read_text
from agentguard.support.parsing import Strict, parse_yaml, validate


def _not_blank(words: str) -> str:
    if not words.strip():
        raise ValueError("give at least one word")
    return words


_SomeWords = Annotated[str, AfterValidator(_not_blank)]


class _CommandEntry(Strict):
    does: _SomeWords
    to: str = ""


class _VocabularyFile(Strict):
    verbs: dict[_SomeWords, _SomeWords] = {}
    commands: dict[_SomeWords, _CommandEntry] = {}
    synonyms: dict[_SomeWords, _SomeWords] = {}
    file_kinds: dict[_SomeWords, _SomeWords] = {}


def read_vocabulary(path: Path) -> Vocabulary:
    """The shipped words, with those of the file.

    Raises:
        InputError: If the file is missing or has a fault. It names the line and the key.
    """
    text = read_text(path)
    additions = validate(_VocabularyFile, parse_yaml(text, path) or {}, path, text=text)
    return SHIPPED_WORDS.extended(additions.model_dump(exclude_unset=True))
