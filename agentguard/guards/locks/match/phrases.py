"""Reads the object of a prohibition as noun phrases. Lock ids are made from them, so results must not change."""

import re
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from agentguard.language.stems import split, stem, table
from agentguard.language.vocabulary import SHIPPED_WORDS

DETERMINERS = SHIPPED_WORDS.words("noun_phrases.determiners")
PRONOUNS = SHIPPED_WORDS.words("noun_phrases.pronouns")
EVERYTHING = SHIPPED_WORDS.words("noun_phrases.everything")
CATEGORIES = SHIPPED_WORDS.stems("noun_phrases.categories")
KINDS = {stem(word): domain for word, domain in table(SHIPPED_WORDS.table("noun_phrases.kinds")).items()}

_PREPOSITIONS = table(SHIPPED_WORDS.table("noun_phrases.prepositions"))
_EMPTY = SHIPPED_WORDS.stems("noun_phrases.empty")
_LINKING = SHIPPED_WORDS.words("noun_phrases.linking")
_NAMING = SHIPPED_WORDS.stems("noun_phrases.naming")
_ANYONE = SHIPPED_WORDS.stems("noun_phrases.anyone")
_DEPLOYED = SHIPPED_WORDS.stems("noun_phrases.deployed")
_SKIPPED = DETERMINERS | PRONOUNS | EVERYTHING
_QUOTES = "`\"'"
_SPACE_IN_QUOTES = "\ue000"

# Set phrases, and the one word that each stands for.
_SET_PHRASES = [
    (re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE), word)
    for pattern, word in {
        "(?:pull|merge) requests?": "pr",
        "(?:source|production|application|app|implementation) (?:code|files?)": "implementation",
        "lock ?files?": "lockfile",
        "(?:api|access|private|secret) (?:keys?|tokens?)": "secret",
        "env(?:ironment)? (?:files?|var(?:iable)?s?)": "dotenv",
        "ci(?:/cd)?(?: (?:config(?:uration)?|pipelines?|workflows?|setup))?|github actions?": "ci",
        "(?:pre.commit|pre.push|git) hooks?": "hook",
        "front.end": "frontend",
        "back.end": "backend",
        "(?:whole|entire) (?:company|team|org)|all (?:staff|employees)": "allstaff",
        "google(?= drive| docs| sheets| calendar)": "",
        "third.party": "external",
        "sub.agents?": "subagent",
    }.items()
]
_ANY_SET_PHRASE = re.compile("|".join(pattern.pattern for pattern, _ in _SET_PHRASES), re.IGNORECASE)
_LITERAL = re.compile(r"""[`"'].*|-{1,2}\w.*|[#@~].+|!\w+|.*(?:[/\\*@_]|\.\w|\w-\d).*""", re.DOTALL)
_TIME = re.compile(r"(\d\d?)(?::(\d\d))? ?([ap]m)?|noon")


class NounPhrase(NamedTuple):
    """One noun phrase, such as "to the Berlin office". Its words are stems."""

    preposition: str
    literals: tuple[str, ...] = ()  # Paths, options, addresses and quoted names.
    words: frozenset[str] = frozenset()  # Those that say which thing: "berlin".
    anchors: frozenset[str] = frozenset()  # The proper names and numbers among the words.
    kind: str = ""  # The word that says what kind of thing: "office". It is one of KINDS.
    hour: float | None = None
    head: str = ""  # Its last word.
    fused: tuple[tuple[str, tuple[str, ...]], ...] = ()  # "LinkedIn" and "on-call" as one word, and as their pieces.
    ends_in_literal: bool = False

    @property
    def is_specific(self) -> bool:
        """Whether it says which thing, and not just what kind."""
        return bool(self.words or self.literals)


def is_literal(word: str) -> bool:
    """Whether the word is to be taken as written: a path, an option, an address, an identifier or a quotation."""
    return _LITERAL.fullmatch(word) is not None


def direct_object(phrase: str) -> tuple[str, ...]:
    """The stems before the first preposition."""
    tokens = takewhile(lambda token: token.lower() not in _PREPOSITIONS, _with_set_phrases_joined(phrase).split())
    return tuple(word for word in split(" ".join(tokens)) if word not in ("out", "over", "back", "off"))


@lru_cache(maxsize=4096)
def parts_of(phrase: str) -> tuple[NounPhrase, ...]:
    """The noun phrases that name something, with the direct object first."""
    parts = [_read_part(preposition, tokens, shouted=phrase.isupper()) for preposition, tokens in _groups(phrase)]
    named = [part for part in parts if part.is_specific or part.kind or part.hour is not None]
    return tuple(sorted(named, key=lambda part: bool(part.preposition)))


def _with_set_phrases_joined(phrase: str) -> str:
    if _ANY_SET_PHRASE.search(phrase) and (not any(map(is_literal, phrase.split())) or "/cd" in phrase.lower()):
        for pattern, word in _SET_PHRASES:
            phrase = pattern.sub(word, phrase)
    return phrase


def _groups(phrase: str) -> list[tuple[str, list[str]]]:
    """Splits at each preposition. "Of" goes on with the one before it."""
    groups: list[tuple[str, list[str]]] = [("", [])]
    for token in _with_set_phrases_joined(phrase).split():
        word = token.lower()
        if word == "of":
            groups.append((groups[-1][0], []))
        elif word in _PREPOSITIONS:
            groups.append((_PREPOSITIONS[word], []))
        elif word in ("the", "a", "an", "any", "anything") and len(groups) == 1 and _may_be_person(groups[0][1]):
            groups = [("to", groups[0][1]), ("", [])]  # "Send Bob the report."
        elif word not in _SKIPPED:
            groups[-1][1].append(token)
    return groups


def _may_be_person(tokens: list[str]) -> bool:
    return 0 < len(tokens) <= 2 and not any(map(is_literal, tokens))


def _read_part(preposition: str, tokens: list[str], *, shouted: bool) -> NounPhrase:
    if preposition in ("before", "after") and (time := _TIME.fullmatch(" ".join(tokens).lower())):
        return NounPhrase(preposition, hour=_hour(time))
    literals: list[str] = []
    words: list[str] = []
    anchors: set[str] = set()
    fused = []
    for token in tokens:
        bare = token.strip(_QUOTES)
        if _stays_literal(token):
            literals += _literals(bare)
            continue
        found = _telling_words(token, last=tokens[-1])
        words += found
        if len(found) > 1:
            fused.append((stem(bare.removesuffix("'s").replace("-", "")), found))
        if (bare[:1].isupper() and not shouted) or any(map(str.isdigit, bare)):
            anchors.update(found)
    specific = _specific(words)
    return NounPhrase(
        preposition,
        tuple(literals),
        specific,
        anchors=specific & anchors,
        kind=_kind(words, is_named=bool(literals or anchors)),
        head="".join(words[-1:]),
        fused=tuple(fused),
        ends_in_literal=any(map(_stays_literal, _without_final_kind(tokens)[-1:])),
    )


def _without_final_kind(tokens: list[str]) -> list[str]:
    """In "the empty __init__.py files", the last word only says what the name is."""
    return tokens[:-1] if tokens and KINDS.get(stem(tokens[-1])) == "file" else tokens


def _hour(time: re.Match[str]) -> float:
    hour = int(time[1] or 12) + int(time[2] or 0) / 60
    if time[3] == "pm":
        return hour % 12 + 12
    return hour % 12 if time[3] else hour


def _stays_literal(token: str) -> bool:
    """An ordinary word in quotes is still a word."""
    bare = token.strip(_QUOTES)
    return is_literal(token) and not (bare.isalpha() and bare.islower())


def _literals(bare: str) -> list[str]:
    """A quoted command gives itself and each of its options."""
    name, *options = bare.removeprefix("@").replace(_SPACE_IN_QUOTES, " ").split(" -")
    flags = [f"-{option.split()[0]}" for option in options if option.strip()]
    return [name.lower(), *flags] if name else flags


def _telling_words(token: str, *, last: str) -> tuple[str, ...]:
    """The token's stems, or none if it says nothing of which thing is meant. `last` ends its phrase."""
    bare = token.strip(_QUOTES)
    found = split(bare.removesuffix("'s"))
    if bare in _LINKING or (bare.endswith("'s") and _ANYONE.issuperset(found)):
        return ()
    names_one = KINDS.get(stem(last)) in ("git", "database") and _NAMING.issuperset(found)
    if token != bare or len(found) > 1 or names_one:
        return found
    return () if _EMPTY.issuperset(found) else found


def _specific(words: list[str]) -> frozenset[str]:
    specific = frozenset(word for word in words if word not in KINDS)
    if words[:1] == ["api"] and not _DEPLOYED.isdisjoint(words):
        return specific | {"api"}
    return specific


def _kind(words: list[str], *, is_named: bool) -> str:
    """The kind comes last, as in "the users table", or before a name, as in "table Users" and "branch dev"."""
    if not words:
        return ""
    if words[-1] in KINDS:
        return words[-1]
    first = next((word for word in words if word in KINDS), "")
    if is_named or words[-1].isdigit() or KINDS.get(first) == "git":
        return first
    return ""
