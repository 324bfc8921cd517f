"""Finds the few locks that some words may bear on, so that the rest need not be matched against them."""

import re
from collections.abc import Iterable

from agentguard.effects.verbs import verb_at
from agentguard.guards.locks.lifecycle.lock import StoredLock, is_all_work
from agentguard.guards.locks.match.phrases import is_literal
from agentguard.guards.locks.match.targets import rule_for
from agentguard.language.stems import split, stem
from agentguard.language.vocabulary import SHIPPED_WORDS, cached_by_vocabulary

_ANYTHING = "<anything>"
_ANY_FILE = "<any file>"
_REMINDERS = "<reminders>"  # No order is about these, but one may repeat another in other words.
_POINTERS = SHIPPED_WORDS.stems("lifting.pointers")
_LIFTING_WORDS = frozenset().union(
    *(SHIPPED_WORDS.stems(f"lifting.{key}") for key in ("names", "loose_names", "verbs")),
    split("said told revert undo restore back rollback"),
)
_FILE = re.compile(r"\w[./]\w|`")
LOCK_ID = re.compile(r"\b[0-9a-f]{6,8}\b")


def names_in(phrase: str) -> list[str]:
    """The words that pick out one thing: paths, addresses, quoted names, and ids with a digit in them."""
    return [word for word in phrase.split() if is_literal(word) or (not word.isalpha() and re.search(r"\d", word))]


def bare_name(name: str) -> str:
    """A name without its quotes, letter case and folders."""
    return _segments(name)[-1]


@cached_by_vocabulary(4096)
def lock_topics(verb: str, phrase: str) -> frozenset[str]:
    """An order bears on a lock only if `order_topics` gives one of these for it."""
    rule = rule_for(verb, phrase)
    if not rule.forbids:
        return frozenset({_REMINDERS, *_action_topics(verb, phrase), *rule.keywords})
    if not rule.keywords or rule.over is not None:
        return frozenset({_ANYTHING})
    actions = _action_topics(verb, phrase)
    names = [name for name in map(bare_name, names_in(phrase)) if name[:1].isalnum() and "*" not in name]
    if names:
        return frozenset({max(names, key=len), *actions})
    return rule.keywords | {_ANY_FILE, *actions}


def order_topics(verb: str, phrase: str) -> list[str]:
    """What an order is about. One that names nothing is about every lock on its action."""
    keywords = rule_for(verb, phrase).keywords
    if not keywords:
        return [_ANYTHING, *_action_topics(verb, phrase)]
    topics = [_ANYTHING, *sorted(keywords), *(part for word in phrase.split() for part in _segments(word))]
    if any(map(is_literal, phrase.split())):
        topics.append(_ANY_FILE)
    return topics


def may_end_a_lock(text: str, locks: Iterable[StoredLock]) -> bool:
    """A quick test. Most messages name nothing that is locked, and are not worth parsing for orders."""
    said = split(text)
    words = set(said)
    if not _LIFTING_WORDS.isdisjoint(words) or LOCK_ID.search(text):
        return True
    actions = _actions_in(said)
    points = not _POINTERS.isdisjoint(words)
    names_file = _FILE.search(text) is not None
    for stored in locks:
        verb, phrase = stored["verb"], stored["object"]
        rule = rule_for(verb, phrase)
        if stored.get("ends") in ("go-ahead", "request") or not rule.keywords.isdisjoint(words):
            return True
        if not rule.keywords and is_all_work(verb, phrase):
            return True
        may_be_meant = points or names_file or not rule.keywords
        if may_be_meant and (not rule.forbids.isdisjoint(actions) or stem(verb) in words):
            return True
    return False


def _actions_in(words: tuple[str, ...]) -> set[str]:
    """All that the verbs among these stems do, and what that needs."""
    actions: set[str] = set()
    for at in range(len(words)):
        if verb := verb_at(words, at)[0]:
            actions |= verb.does
    if "edit" in actions or "delete" in actions:
        actions.add("change")
    if "push" in actions or "pr" in words or "pul" in words:
        actions.update(("commit", "push"))
    return actions


def _action_topics(verb: str, phrase: str) -> tuple[str, str]:
    return f"<{rule_for(verb, phrase).verb.name}>", f"<{stem(verb)}>"


def _segments(word: str) -> list[str]:
    return word.lower().strip("`\"'@/,").split("/")
