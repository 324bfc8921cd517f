"""Decides what an order does to a lock on a named thing: nothing, an exception, or the end of it."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from agentguard.effects.verbs import kind_of, verb_named
from agentguard.guards.locks.lifecycle.amounts import apply_to_limit
from agentguard.guards.locks.lifecycle.context import names_a_place
from agentguard.guards.locks.lifecycle.lock import Lock, is_all_work
from agentguard.guards.locks.lifecycle.orders import Order
from agentguard.guards.locks.lifecycle.store import LockEditor
from agentguard.guards.locks.lifecycle.topics import bare_name, names_in, order_topics
from agentguard.guards.locks.match.evidence import Match
from agentguard.guards.locks.match.matching import breach
from agentguard.guards.locks.match.people import HandoverTarget
from agentguard.language.stems import split
from agentguard.language.vocabulary import SHIPPED_WORDS
from agentguard.privacy import mask
from agentguard.verdicts import Verdict

_GRAVE_VERBS = SHIPPED_WORDS.words("lifting.grave_verbs")
_DIRECTED_VERBS = SHIPPED_WORDS.words("lifting.directed_verbs")
_REMOTES = SHIPPED_WORDS.stems("lifting.remotes")
_MANY = re.compile(r"\b(?:any|every|all\b)|[^\Wsu']s\b|\*|/(?: |$)", re.IGNORECASE)
_DESTINATION = re.compile(r"(?:^| )(to .+)", re.IGNORECASE)
_STARTS_WITH_A_PLACE = re.compile(r"(?:to|into|onto|in|on|from|with|for)\b", re.IGNORECASE)
_AIM = re.compile(r"(?<=\w) to (?:match|use|fit|follow|support)\b.*")
_ONE_FILE = re.compile(r"[^*]+\.\w+")


class Override(Enum):
    """What an order does to a lock."""

    NOTHING = auto()
    EXCEPTION = auto()
    END = auto()


def apply_order(order: Order, editor: LockEditor) -> Iterator[Verdict]:
    """Ends or narrows the locks that forbid what is ordered."""
    pointed_at = []
    for lock in editor.about(order_topics(order.verb, order.object)):
        is_new = lock.id in editor.stated
        if not _may_override(order, lock, is_new):
            continue
        if lock.rule.over is not None:
            yield from apply_to_limit(order, lock, editor)
            continue
        override = _override(order, lock)
        if override is Override.EXCEPTION:
            yield from editor.allow(lock, order.verb, map(mask, _exceptions(order, lock)))
        elif override is Override.END and (not is_new or _says_the_same(order, lock)):
            yield editor.end(lock)
        elif not is_new and _points_at(order, lock):
            pointed_at.append(lock)
    # "It" is the thing that was last spoken of.
    for lock in pointed_at:
        if lock.message == pointed_at[-1].message:
            yield editor.end(lock)


def _may_override(order: Order, lock: Lock, is_new: bool) -> bool:
    """Only a permission bears on a lock from the same message: "Don't touch the tests. You can edit conftest.py"."""
    if is_new and not order.permits:
        return False
    if order.guessed and split(lock.verb) != split(order.verb):
        return False
    if order.undoes and lock.forbids_changes:
        return False
    return not (order.asked and lock.ends == "never")


def _override(order: Order, lock: Lock) -> Override:
    rule = lock.rule
    is_needed = rule.verb.name in order.needs and not rule.keywords and lock.ends != "never"
    if is_needed or (_says_the_same(order, lock) and (order.permits or not rule.forbids)):
        return Override.END
    if _asks_for_it(order, lock):
        return Override.END
    if not any(breach(rule, evidence) == Match.CLEAR for evidence in order.evidence()):
        return Override.NOTHING
    if lock.forbids_all_work:
        return _override_of_all_work(order)
    if _can_be_done_without(order, lock):
        return Override.NOTHING
    return Override.EXCEPTION if _is_for_a_part(order, lock) else Override.END


def _asks_for_it(order: Order, lock: Lock) -> bool:
    """Whether the order brings in a thing that was turned down, as "use Redis after all" does."""
    rule, ordered = lock.rule, order.rule
    if order.opens_a_pr and rule.verb.name in ("create", "add") and rule.keywords == {"pr"}:
        return True
    if order.verb == "ship" and rule.verb.name == "merge":  # It may mean less, so it ends only a wait.
        return lock.ends == "go-ahead" and order.object in ("it", "this") and not rule.keywords
    if HandoverTarget() in rule.targets and HandoverTarget() in ordered.targets:
        return True
    if not rule.keywords or not rule.keywords <= ordered.keywords:
        return False
    if lock.verb == "want":
        return ordered.verb.does.isdisjoint(("read", "delete"))
    return rule.clue is not None and not rule.forbids and _has_same_verb(order, lock)


def _says_the_same(order: Order, lock: Lock) -> bool:
    ordered, rule = order.rule, lock.rule
    if not _has_same_verb(order, lock):
        return False
    if rule.forbids and rule.keywords:
        return ordered.keywords == rule.keywords
    return split(order.object) == split(lock.object)


def _has_same_verb(order: Order, lock: Lock) -> bool:
    """By its meaning or as it was said, since "run the tests" means to test and "try them" only to run."""
    return order.rule.verb.name == lock.rule.verb.name or verb_named(order.verb).name == verb_named(lock.verb).name


def _override_of_all_work(order: Order) -> Override:
    """A passing ban has ended already if work was asked for. One that is left opens for the files that are named."""
    if kind_of(order.rule.verb.does) != "change":
        return Override.NOTHING
    if names_a_place(order.object):
        return Override.EXCEPTION
    return Override.END if order.permits and is_all_work(order.verb, order.object) else Override.NOTHING


def _can_be_done_without(order: Order, lock: Lock) -> bool:
    """ "Fix the failing tests" need not mean editing them, and to read about a topic is not to work on it."""
    locked, ordered = lock.rule.verb, order.rule.verb
    if locked.name in ("mention", "work_on"):
        return "read" in ordered.does
    is_fix = locked.name == "change" and ordered.name == "rework"
    return is_fix and not order.permits and not names_in(lock.object) and not names_in(order.object)


def _is_for_a_part(order: Order, lock: Lock) -> bool:
    """Whether the order is for just one of the things that the lock covers."""
    rule, verb = lock.rule, lock.rule.verb.name
    if order.rule.keywords <= rule.keywords or any(map(_ONE_FILE.fullmatch, names_in(lock.object))):
        return False
    if verb == "push" and lock.ends == "go-ahead" and not rule.keywords:
        return False  # The wait is over, and the push that follows need not name its branch.
    if verb in _DIRECTED_VERBS and _new_destination(order, lock):
        return True
    if verb in ("commit", "push", "merge", "mention", "work_on") or (lock.ends == "go-ahead" and not rule.keywords):
        return False
    return lock.ends == "never" or _picks_one_of_many(order, lock)


def _picks_one_of_many(order: Order, lock: Lock) -> bool:
    rule, verb = lock.rule, lock.rule.verb.name
    if verb in _GRAVE_VERBS and not rule.keywords and rule.parts and rule.parts[0].head not in split(order.object):
        return True  # It is for something that may or may not be "the API".
    is_wide = _MANY.search(lock.object) is not None or not (lock.object or verb == "cancel")
    return is_wide and (verb in _GRAVE_VERBS or bool(_new_names(order, lock)))


def _new_destination(order: Order, lock: Lock) -> bool:
    found = _DESTINATION.search(order.object)
    if found is None or (lock.rule.verb.name == "push" and not _REMOTES.isdisjoint(split(found[1])[:3])):
        return False
    return not order.rule.keywords.intersection(split(found[1])) <= lock.rule.keywords


def _new_names(order: Order, lock: Lock) -> list[str]:
    locked = set(map(bare_name, names_in(lock.object)))
    return [name for name in names_in(order.object) if bare_name(name) not in locked]


def _exceptions(order: Order, lock: Lock) -> list[str]:
    """The words by which a call can be seen to be the one that was ordered."""
    return _new_names(order, lock) or [_AIM.sub("", order.object)]


def _points_at(order: Order, lock: Lock) -> bool:
    """ "You can push now" lifts "don't push to main". "Commit and push" does not, and neither lifts a "never"."""
    if not _has_same_verb(order, lock) or _names_another_thing(order, lock) or lock.ends == "never":
        return False
    has_direct_object = bool(lock.object) and not _STARTS_WITH_A_PLACE.match(lock.object)
    if has_direct_object and lock.rule.verb.name == "commit" and not order.object and lock.rule.keywords:
        return False  # "Now commit" is about the work, and not about the notes that are to stay out of it.
    stands_for_the_object = has_direct_object and bool(order.object)
    return order.emphatic or stands_for_the_object or lock.ends == "go-ahead"


def _names_another_thing(order: Order, lock: Lock) -> bool:
    """ "The server" names no particular thing, and still it is not "the API"."""
    if order.rule.keywords or order.rule.over:
        return True
    locked = split(lock.object)
    return bool(lock.rule.parts) and any(part.head not in locked for part in order.rule.parts if not part.preposition)
