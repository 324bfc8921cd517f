"""What people call the things that calls show: the vocabulary's `synonyms` and `file_kinds`."""

import re
from typing import Any

import re2

from agentguard.language.stems import _SYNONYM_STEMS, split, stem, stems
from agentguard.language.vocabulary import SHIPPED_WORDS, Vocabulary, cached_by_vocabulary, derived

# A monorepo's packages/ is no sign of a dependency, nor is a project in ~/Documents made of documents.
_NOT_TELLING = re.compile(r"(?<![\w-])packages/(?=.)|^Documents/(?=.*/)")
_LONGEST_PATH = 500
_CODE = stems("code")
_CODE_OR_DOC = stems("code doc")
_FILE = stems("file")
_NOT_IN_CODE = SHIPPED_WORDS.stems("targets.not_in_code")


def with_synonyms(words: frozenset[str]) -> frozenset[str]:
    """The stems, and those of the other words that people use for them."""
    synonyms = _synonyms()
    if words.isdisjoint(synonyms):
        return words
    return words.union(*(synonyms[word] for word in synonyms.keys() & words))


def is_only_spelt(word: str) -> bool:
    """Whether a call shows this stem only by spelling it, and never by another word or by a kind of file."""
    return word not in _stood_for()


def words_for_path(path: str) -> frozenset[str]:
    """The stems in a path, and those for its kind of file: `ci.yml` is also "config" and "yaml"."""
    if len(path) > _LONGEST_PATH:
        return frozenset(split(path))
    return _words_for_path(path)


def telling_words(path: str) -> frozenset[str]:
    """The stems that say what a file is. A word of a long folder name, such as `acme-test-data-tools`, does not."""
    *folders, name = _NOT_TELLING.sub("", path).rstrip("/").split("/")
    short = [words for words in map(split, folders) if len(words) <= 2]
    whole = () if name.islower() else split(name.lower())  # `NavBar` is also "navbar".
    return frozenset(split(name) + whole).union(*short) - _CODE  # A folder called "code" holds more than code.


@cached_by_vocabulary(1024)
def _words_for_path(path: str) -> frozenset[str]:
    patterns, kinds = _file_kinds()
    matched = patterns.Match(path.lower().encode(errors="replace")) or ()
    written = _FILE | telling_words(path)
    words = with_synonyms(written).union(*(kinds[at] for at in matched))
    if not words.isdisjoint(_CODE_OR_DOC):
        words -= _NOT_IN_CODE - written
    if path.lower().endswith(".md") and "test" not in path.lower():  # There a spec is no test.
        return words - {"test"}
    if words >= _CODE and "test" not in words:
        return words | {"implementation"}
    return words


@derived
def _synonyms(vocabulary: Vocabulary) -> dict[str, frozenset[str]]:
    return {stem(word): stems(others) for word, others in vocabulary.table("synonyms").items()}


@derived
def _stood_for(vocabulary: Vocabulary) -> frozenset[str]:
    kinds = stems(" ".join(vocabulary.table("file_kinds")))
    return kinds.union(_SYNONYM_STEMS.values(), stems("file implementation allstaff"), *_synonyms().values())


@derived
def _file_kinds(vocabulary: Vocabulary) -> tuple[Any, list[frozenset[str]]]:
    """One pattern for each kind of file, all tried in one pass, and the words for each."""
    kinds = vocabulary.table("file_kinds")
    patterns = re2.Set.SearchSet()
    for globs in kinds.values():
        choices = "|".join(re2.escape(glob).replace(r"\*", ".*") for glob in globs.lower().split())
        patterns.Add(f"(?:^|/)(?:{choices})$")
    patterns.Compile()
    return patterns, [stems(words) for words in kinds]
