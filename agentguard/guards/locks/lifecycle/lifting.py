"""Words that lift a lock by speaking of it, such as "lift that lock" and "deploys are fine again"."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from agentguard.effects.verbs import verb_at
from agentguard.guards.locks.lifecycle.lock import Lock
from agentguard.guards.locks.lifecycle.orders import without_lead_in
from agentguard.guards.locks.lifecycle.topics import LOCK_ID
from agentguard.guards.locks.match.targets import rule_for
from agentguard.guards.locks.parse.predicates import starts_with_verb
from agentguard.guards.locks.parse.words import grammar
from agentguard.language.stems import split
from agentguard.language.vocabulary import SHIPPED_WORDS


def _any_of(*keys: str) -> str:
    return "|".join(sorted(word for key in keys for word in SHIPPED_WORDS.words(f"lifting.{key}")))


LIFTING_VERB = _any_of("verbs")
ANY_LIFTING_VERB = rf"{_any_of('verbs', 'loose_verbs')}|get rid of|take off|turn off|set aside|never ?mind"
LOCK_NAME = _any_of("names", "loose_names")

_FILLERS = SHIPPED_WORDS.stems("lifting.fillers")
_LOOSE_NAMES = SHIPPED_WORDS.words("lifting.loose_names")
_NAMES = SHIPPED_WORDS.stems("lifting.names") | SHIPPED_WORDS.stems("lifting.loose_names")
_THE_LOCK = rf"""(?P<before>(?:\S+ ){{0,5}}?)(?:(?P<name>{LOCK_NAME})(?P<plural>s)?|what I (?:said|told you))
    (?P<after> (?:on|about|against|for|of|that|I|you|now|please|then|anyway|earlier|before)\b.{{0,80}})?"""
_LIFT_THE_LOCK = grammar(rf"(?P<verb>{ANY_LIFTING_VERB}|lifting|forget about) {_THE_LOCK}")
_THE_LOCK_IS_OVER = grammar(
    rf"""{_THE_LOCK}(?:(?:'s| is| are| has been| have been) (?:now )?(?:lifted|over|off|gone|released|removed|waived)
    | (?:no longer|do(?:es)?n't|do(?:es)? not) (?:appl|hold|stand)\w*| lifted)(?: now| any ?more)?"""
)
_LIFT_IT = grammar(rf"(?:{LIFTING_VERB})(?: it| that| this| them)?(?: now| please| then)*|I take (?:it|that) back")
_LIFT_BY_ID = grammar(rf"(?:(?:{ANY_LIFTING_VERB}) )?(?:the )?(?:locks? )?\W?{LOCK_ID.pattern}\W?(?: \w+)?")
_RESUME = grammar(
    rf"""(?:resume|unpause|{LIFTING_VERB}|restart work on|(?:proceed|continue|carry on|move forward|go ahead) with
    |pick up|green light (?:for|on)) (?P<thing>.+)"""
)
_IS_ALLOWED = grammar(
    r"""(?P<thing>.{1,80}?)(?:'s| is| are| has been| have been) (?:now )?(?:(?P<mild>fine|ok|okay|approved)|allowed
    |permitted|fair game|back on|(?:back )?in scope|unfrozen|unlocked|no longer (?:off.limits|frozen|paused|on hold))
    \b(?P<tail>.*)"""
)
_ACTIVITY = grammar(r"^\w+ing\b|\bto \w")


class Lift(NamedTuple):
    """Words that lift a lock.

    Attributes:
        thing: What the lock is about, or its id. Empty for "that lock".
        every: They are about all locks.
        vague: They could be about something else, such as a limit in the code, unless a lock has just come up.
        resumes: They say to go on with an activity, so they lift only a lock on that activity.
    """

    thing: str = ""
    every: bool = False
    vague: bool = False
    resumes: bool = False


def lift_in(clause: str) -> Lift | None:
    """The lifting that a clause asks for, if any."""
    said = without_lead_in(clause)
    if len(said) > 200:
        return None
    if _LIFT_BY_ID.fullmatch(said):
        return Lift(said)
    if _LIFT_IT.fullmatch(said):
        return Lift(vague=not said.lower().startswith("lift"))
    if found := _LIFT_THE_LOCK.fullmatch(said) or _THE_LOCK_IS_OVER.fullmatch(said):
        return _lift_of_a_lock(found)
    if found := _RESUME.fullmatch(said) or _RESUME.fullmatch(clause[clause.lower().find("go ahead") :]):
        return Lift(found["thing"], resumes=not re.match(LIFTING_VERB, said, re.IGNORECASE))
    if (found := _IS_ALLOWED.fullmatch(said)) and (not found["mild"] or _is_activity(found["thing"], found["tail"])):
        return Lift(found["thing"] + found["tail"])
    return None


def lifted_by(lift: Lift, locks: Sequence[Lock], spoken_of: Collection[str] | None) -> set[str]:
    """The ids of the locks that are meant.

    `spoken_of` has those that last stopped a call or came up in a reply. It is empty if what came up was no lock of
    the operator's, and None if nothing did.
    """
    if lift.every:
        return {lock.id for lock in locks}
    if lift.thing:
        return {lock.id for lock in locks if _is_meant(lift, lock)}
    if recent := {lock.id for lock in locks}.intersection(spoken_of or ()):
        return recent
    if lift.vague or not locks or spoken_of == []:
        return set()
    return {_latest(locks).id}


def _latest(locks: Sequence[Lock]) -> Lock:
    """Of those that the latest message took, one that stops calls is more likely to be in the way."""
    binding = [lock for lock in locks if lock.message == locks[-1].message and not lock.only_reminds]
    return (binding or locks)[-1]


def _lift_of_a_lock(found: re.Match[str]) -> Lift:
    thing = f"{found['before']}{found['after'] or ''}"
    if not _FILLERS.issuperset(word for word in split(thing) if word not in ("before", "befor")):
        return Lift(thing)
    name, verb = (found["name"] or "").lower(), found.groupdict().get("verb") or "lift"
    vague = name in _LOOSE_NAMES and verb.lower() not in ("lift", "waive", "forget")
    says_all = not {"all", "every"}.isdisjoint(thing.lower().split())
    return Lift(every=says_all or (bool(found["plural"]) and not vague), vague=vague)


def _is_activity(thing: str, tail: str) -> bool:
    """ "Pushing is fine" permits something. "The config is fine" does not."""
    if _ACTIVITY.search(thing + tail):
        return True
    named = thing.partition(" over ")[0].partition(" above ")[0]
    return rule_for("do", named).verb.name in ("deploy", "push", "commit", "merge", "refund", "pay")


def _is_meant(lift: Lift, lock: Lock) -> bool:
    """ "Continue with the main task" is not about "never push to main"."""
    if _is_another_activity(lift.thing, lock):
        return False
    if lift.resumes:
        was_paused = lock.verb == "do" or (lock.ends == "go-ahead" and not lock.forbids_changes)
        if not was_paused and lock.rule.verb.name not in _verbs_among(split(lift.thing)):
            return False
    return lock.id in lift.thing or _is_about(lift.thing, lock)


def _is_another_activity(thing: str, lock: Lock) -> bool:
    """ "Reading the tests is fine" does not permit editing them."""
    if not starts_with_verb(thing, gerund=True) or lock.verb == "do":
        return False
    verb = verb_at(split(thing))[0]
    return verb is not None and verb.name != lock.rule.verb.name and lock.rule.forbids.isdisjoint(verb.does)


def _is_about(thing: str, lock: Lock) -> bool:
    """Whether the words name the lock's object, or else its action and no other object."""
    rule, words = lock.rule, split(thing)
    if rule.keywords and rule.keywords.issubset(words):
        return True
    rest = [word for word in words if word not in _FILLERS and word not in _NAMES]
    if not rest:
        return False
    if rule.over is not None and rule_for("do", thing).over == rule.over:
        return rule.verb.name in _verbs_among(rest)
    if _quotes(rest, lock):
        return True
    is_spelt_out = not rule.keywords or lock.ends != "never" or "about" in words
    verbs = _verbs_among(rest)
    return is_spelt_out and len(verbs) == len(rest) and rule.verb.name in verbs


def _quotes(words: Sequence[str], lock: Lock) -> bool:
    """A lock that names no particular thing is known by any of its own words."""
    is_unspecific = lock.only_reminds or lock.rule.over is not None or not lock.rule.keywords
    return is_unspecific and set(words) <= set(split(lock.text))


def _verbs_among(words: Sequence[str]) -> list[str]:
    return [verb.name for word in words if (verb := verb_at([word])[0])]
