"""Finds the few locks that some words may bear on, so that the rest need not be matched against them."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import compress
from operator import not_

from agentguard.effects.verbs import Verb, verb_named, verbs_among
from agentguard.guards.locks.lifecycle.lock import StoredLock, is_all_work, verb_and_object
from agentguard.guards.locks.match.phrases import is_literal
from agentguard.guards.locks.match.targets import rule_for
from agentguard.language.stems import split, stem, stems
from agentguard.language.vocabulary import SHIPPED_WORDS, Vocabulary, cached_by_vocabulary, derived

ALL_WORK = "<all work>"
_REMINDERS = "<reminders>"
LOCK_ID = re.compile(r"\b[0-9a-f]{6,8}\b")

_ANYTHING = "<anything>"
_ANY_FILE = "<any file>"
_POINTERS = SHIPPED_WORDS.stems("lifting.pointers")
_PERMITTING = SHIPPED_WORDS.stems("lifting.permitting")
_LIFTING_WORDS = frozenset().union(
    *(SHIPPED_WORDS.stems(f"lifting.{key}") for key in ("names", "loose_names", "verbs", "taking_back"))
) - {stem("told")}
# Their stems are those of everyday words, as in "tell me", so they are looked for as they are spelt.
_LIFTING_PHRASE = re.compile(r"told|me through")
_AFTER_A_COMMIT = stems("push pr pull ship merge recommit amend squash")
FEW_LOCKS = 100  # With more, it is quicker to parse a message than to test it against each.
_FILE = re.compile(r"\w[./]\w|`")


def names_in(phrase: str) -> list[str]:
    """The words that pick out one thing: paths, addresses, quoted names, and ids with a digit in them."""
    return [word for word in phrase.split() if is_literal(word) or (not word.isalpha() and re.search(r"\d", word))]


def bare_name(name: str) -> str:
    """A name without its quotes, letter case and folders."""
    return _segments(name)[-1]


def lock_topics(verb: str, phrase: str, force: str) -> frozenset[str]:
    """An order bears on a lock only if `order_topics` gives one of these for it."""
    topics = _cached_lock_topics()((verb, phrase))
    return topics | {_REMINDERS} if force == "remind" else topics


def repetition_topics(verb: str, phrase: str, force: str) -> list[str]:
    """The topics under which a lock that says the same is found. Its action is shared with too many others."""
    return [each for each in lock_topics(verb, phrase, force) if not each.startswith("<does ") and each != _ANY_FILE]


def order_topics(verb: str, phrase: str) -> list[str]:
    """What an order is about. One that names nothing is about every lock on its action."""
    keywords = rule_for(verb, phrase).keywords
    if not keywords:
        return [_ANYTHING, *_action_topics(verb, phrase)]
    topics = [_ANYTHING, *sorted(keywords), *(part for word in phrase.split() for part in _segments(word))]
    if any(map(is_literal, phrase.split())):
        topics.append(_ANY_FILE)
    if verb == "install":
        topics.append(stem("dependency"))
    return topics


def locks_about(topics: set[str], locks: Sequence[StoredLock]) -> list[StoredLock]:
    """The locks on any of these topics. This runs for every lock and message, so it has no loop in Python."""
    if _REMINDERS in topics:
        return [stored for stored in locks if stored.get("force") == "remind" or _is_about(topics, stored)]
    are_apart = map(topics.isdisjoint, map(_cached_lock_topics(), map(verb_and_object, locks)))
    return list(compress(locks, map(not_, are_apart)))


def _is_about(topics: set[str], stored: StoredLock) -> bool:
    return not topics.isdisjoint(_cached_lock_topics()(verb_and_object(stored)))


def may_end_a_lock(text: str, locks: Sequence[StoredLock]) -> bool:
    """A quick test. Most messages name nothing that is locked, and are not worth parsing for orders."""
    if len(locks) > FEW_LOCKS:
        return True
    words = set(said := split(text))
    if not _LIFTING_WORDS.isdisjoint(words) or _LIFTING_PHRASE.search(text.lower()) or LOCK_ID.search(text):
        return True
    if any(stored["ends"] in ("go-ahead", "request") for stored in locks if "ends" in stored):
        return True
    wanted = _signs_of_all(tuple(map(verb_and_object, locks)))
    if not wanted.isdisjoint(words):
        return True
    verbs = tuple(verbs_among(said))
    if not wanted.isdisjoint(_signs_of_verbs(verbs, _needed_actions(words), _FILE.search(text) is not None)):
        return True
    return not wanted.isdisjoint(_signs_of_pointing(words, verbs))


@cached_by_vocabulary(256)
def _signs_of_all(locks: tuple[tuple[str, str], ...]) -> frozenset[str]:
    return frozenset[str]().union(*(_signs(verb, phrase) for verb, phrase in locks))


@cached_by_vocabulary(4096)
def _signs(verb: str, phrase: str) -> frozenset[str]:
    """A message can end the lock only if it has one of these words, or its verbs give one of the other signs."""
    rule = rule_for(verb, phrase)
    if is_all_work(verb, phrase):
        return frozenset({ALL_WORK})
    if not rule.keywords:
        return frozenset({stem(verb), *(f"does {action}" for action in (*rule.forbids, verb_named(verb).name))})
    on_files = (f"{action} a file" for action in rule.forbids)
    return rule.keywords.union(on_files, [f"{rule.verb.name} it", f"{stem(verb)} it"])


@cached_by_vocabulary(1024)
def _signs_of_verbs(verbs: tuple[Verb, ...], needed: tuple[str, ...], names_file: bool) -> frozenset[str]:
    """An order may name no more than its action, or a file of the kind that is locked."""
    actions = set(needed).union(*(verb.does for verb in verbs))
    if not actions.isdisjoint(("edit", "delete")):
        actions.add("change")
    signs = {ALL_WORK, *(f"does {action}" for action in actions)}
    if "install" in actions:
        signs.add(stem("dependency"))
    if names_file:
        signs.update(f"{action} a file" for action in actions)
    return frozenset(signs)


def _signs_of_pointing(words: set[str], verbs: tuple[Verb, ...]) -> list[str]:
    """An order may leave its object out, or call it "it"."""
    if not _PERMITTING.isdisjoint(words):
        return [f"{word} it" for word in (*words, *(verb.name for verb in verbs))]
    if _POINTERS.isdisjoint(words):
        return []
    return [f"{verb.name} it" for verb in verbs if verb.name != "read"]  # Not "look it up".


def _needed_actions(words: set[str]) -> tuple[str, ...]:
    """What a new branch, a push, a merge or a pull request needs."""
    if "branch" in words:
        return ("checkout", "commit", "push")
    return () if _AFTER_A_COMMIT.isdisjoint(words) else ("commit", "push")


@derived
def _cached_lock_topics(_: Vocabulary) -> Callable[[tuple[str, str]], frozenset[str]]:
    return lru_cache(maxsize=4096)(_lock_topics)


def _lock_topics(words: tuple[str, str]) -> frozenset[str]:
    verb, phrase = words
    rule = rule_for(verb, phrase)
    topics = set(_action_topics(verb, phrase))
    if not rule.forbids:
        topics.add(_REMINDERS)  # One may repeat another in quite other words.
    if is_all_work(verb, phrase):
        topics.add(ALL_WORK)
    names = [name for name in map(bare_name, names_in(phrase)) if name[:1].isalnum() and "*" not in name]
    if rule.forbids and (not rule.keywords or rule.over is not None):
        return frozenset({*topics, _ANYTHING})
    if names:
        return frozenset({*topics, max(names, key=len)})
    return rule.keywords.union(topics, [_ANY_FILE])


def _action_topics(verb: str, phrase: str) -> tuple[str, str]:
    return f"<does {rule_for(verb, phrase).verb.name}>", f"<does {stem(verb)}>"


def _segments(word: str) -> list[str]:
    return word.lower().strip("`\"'@/,").split("/")
