"""Reads the file in which a workspace adds to the words that locks know."""

from pathlib import Path

from agentguard.language.vocabulary import SHIPPED_WORDS, Vocabulary
from agentguard.support.files import read_text
from agentguard.support.parsing import Strict, parse_yaml, validate


class _CommandEntry(Strict):
    does: str
    to: str = ""


class _VocabularyFile(Strict):
    verbs: dict[str, str] = {}
    commands: dict[str, _CommandEntry] = {}
    synonyms: dict[str, str] = {}
    file_kinds: dict[str, str] = {}


def read_vocabulary(path: Path) -> Vocabulary:
    """The shipped words, with those of the file.

    Raises:
        InputError: If the file is missing or has a fault. It names the line and the key.
    """
    text = read_text(path)
    additions = validate(_VocabularyFile, parse_yaml(text, path) or {}, path, text=text)
    return SHIPPED_WORDS.extended(additions.model_dump(exclude_unset=True))
