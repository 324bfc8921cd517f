"""The verbs that operators, tool names and subcommands share."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agentguard.language.stems import split, stem, wordset
from agentguard.language.vocabulary import SHIPPED_WORDS, Vocabulary, cached_by_vocabulary, derived

ALSO_NOUNS = SHIPPED_WORDS.stems("verb_groups.also_nouns")
_LIGHT = SHIPPED_WORDS.stems("verb_groups.light")
_MARKING = SHIPPED_WORDS.stems("verb_groups.marking")
_VAGUE = SHIPPED_WORDS.words("verb_groups.vague")
_HARMLESS = SHIPPED_WORDS.stems("plain_verbs.running") | SHIPPED_WORDS.words("verb_groups.harmless")
_LOOKING = wordset("read use access")
_LONGEST_NAME = 12  # In words.


class Verb(NamedTuple):
    """A verb, under any of the words for it.

    Attributes:
        does: The actions of a call that is named by it.
        forbids: The actions that "don't" before it rules out.
        known: Whether it is in the vocabulary.
    """

    name: str
    does: frozenset[str]
    forbids: frozenset[str]
    known: bool = True


class _VerbIndex(NamedTuple):
    by_stems: dict[str, Verb]
    phrase_starts: frozenset[str]
    changes: frozenset[str]


def _key(phrase: str) -> str:
    return " ".join(map(stem, phrase.split("_")))


def _listed_verbs(vocabulary: Vocabulary) -> dict[str, Verb]:
    verbs = {}
    for group, words in vocabulary.table("plain_verbs").items():
        for word in words.split():
            does = {word, "read"} if group == "reading" else {word}
            verbs[_key(word)] = Verb(word, frozenset(does), frozenset({word}))
    for name, others in vocabulary.table("verbs").items():
        more = vocabulary.table("verb_meanings").get(name, {})
        verb = Verb(name, wordset(f"{name} {more.get('does', '')}"), wordset(f"{name} {more.get('forbids', '')}"))
        if vocabulary is not SHIPPED_WORDS:
            verb = VERBS.get(_key(name), verb)  # A user may add words under any word for a shipped verb.
        verbs |= {_key(phrase): verb for phrase in (name, *others.split())}
    return verbs


# The shipped verbs by their stems. `known_verbs` has a workspace's own as well.
VERBS: Mapping[str, Verb] = _listed_verbs(SHIPPED_WORDS)


@derived
def _index(vocabulary: Vocabulary) -> _VerbIndex:
    verbs = {**_listed_verbs(vocabulary), **VERBS}
    actions = {action for verb in verbs.values() if "read" not in verb.does for action in verb.does}
    return _VerbIndex(
        by_stems=verbs,
        phrase_starts=frozenset(key.split()[0] for key in verbs if " " in key),
        changes=frozenset(action for action in actions if _HARMLESS.isdisjoint((action, stem(action)))),
    )


def known_verbs() -> Mapping[str, Verb]:
    """The verbs of the vocabulary in use, by their stems with spaces between them."""
    return _index().by_stems


def verb_named(phrase: str) -> Verb:
    """The verb for some words. One that is not known is an action of its own, which only a call of that name does."""
    key = " ".join(split(phrase.lower()))
    return known_verbs().get(key) or _unlisted_verb(key, stem(phrase.replace(" ", "")))


def _unlisted_verb(key: str, fused: str) -> Verb:
    """Takes "scale down" and "retrain" for forms of "scale" and "train". "Fail over" may be written `failover`."""
    verbs = known_verbs()
    first = key.partition(" ")[0]
    root = first[2:] if first.startswith("re") and len(first) > 5 and first not in verbs else first
    known = verbs.get(root)
    if known and "read" not in known.does and known.name not in _VAGUE:
        return known
    actions = frozenset({key, fused} if known else {key, fused, first, root})
    return Verb(key, actions, actions, known=False)


def verb_at(words: Sequence[str], at: int = 0) -> tuple[Verb | None, int]:
    """The longest verb that starts at this place among stems, and how many words it takes."""
    index = _index()
    if words[at] in index.phrase_starts:
        for length in (3, 2):
            if at + length <= len(words) and (verb := index.by_stems.get(" ".join(words[at : at + length]))):
                return verb, length
    return index.by_stems.get(words[at]), 1


def verbs_among(words: Sequence[str]) -> list[Verb]:
    """The verb that starts at each place among stems, where one does."""
    index = _index()
    starts = (at for at, word in enumerate(words) if word in index.by_stems or word in index.phrase_starts)
    return [verb for at in starts if (verb := verb_at(words, at)[0])]


@cached_by_vocabulary(2048)
def actions_of(name: tuple[str, ...]) -> frozenset[str]:
    """What a tool, script or subcommand does, going by the stems of its name."""
    words = name[:_LONGEST_NAME]
    found = [(word, verb) for at, word in enumerate(words) if (verb := verb_at(name, at)[0])]
    if not found:
        return frozenset(words)
    word, verb = next((each for each in found if each[0] not in ALSO_NOUNS), found[0])
    if "read" in verb.does:
        return verb.does
    if "draft" in name and verb.name != "send":
        return frozenset({"draft"})
    return verb.does | _further_actions(words, word, [other for _, other in found])


def _further_actions(words: tuple[str, ...], main: str, verbs: list[Verb]) -> set[str]:
    """Any other word may be a verb that is not known, as in `snooze_alert`, or name one: `create-invalidation`."""
    unknown = [word for word in words if word not in known_verbs()]
    if main not in _LIGHT and (main not in ALSO_NOUNS or (main == words[0] and main in _MARKING)):
        return {word for word in unknown if words.index(word) < words.index(main)}
    actions = set(unknown).union(*(verb.does for verb in verbs if "read" not in verb.does))
    if main in _LIGHT:
        actions.update(stem(word.removesuffix("ion").removesuffix("ment")) for word in unknown)
    return actions


def kind_of(actions: frozenset[str]) -> str:
    """Whether these actions "read", "change", or "run" something whose effect is not known."""
    if "read" in actions:
        return "read"
    if not _index().changes.isdisjoint(actions):
        return "change"
    return "read" if actions and actions <= _LOOKING else "run"
