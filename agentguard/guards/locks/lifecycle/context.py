"""Completes a prohibition from the rest of its message: what "it" is, and what "anything else" leaves open."""

import re
from collections.abc import Sequence

from agentguard.effects.verbs import kind_of, verb_named
from agentguard.guards.locks.lifecycle.lock import Lock, is_all_work
from agentguard.guards.locks.lifecycle.orders import Order
from agentguard.guards.locks.lifecycle.topics import names_in
from agentguard.guards.locks.match.phrases import is_literal
from agentguard.guards.locks.match.targets import rule_for
from agentguard.guards.locks.parse.bans import Ban
from agentguard.guards.locks.parse.predicates import read_clause
from agentguard.guards.locks.parse.words import grammar, is_lasting
from agentguard.language.stems import wordset

_MOST_ORDERS = 50  # How many of a message's orders can make exceptions.
_PRONOUN = grammar(
    r"""it|(?:any of )?them|him|her|either|both|one|th(?:is|at|ese|ose)
    |th(?:e|is|at|ose|ese) (?:file|folder|directory|table|one)s?"""
)
_NOUN_PHRASE = grammar(
    r"\b(?:the|my|our|an?) (?:[\w-]+ ){0,2}?[\w-]+(?= (?:is|are|was|has|looks?|but|and|for|to|in)\b|[,.;:!]|$)"
)
_ANOTHER = grammar(r"a new one|another(?: one)?|new ones")
_FIRST_NOUN = grammar(
    r"\b(?:the|this|that|my|our|an?) (?:(?:same|existing|current) )?(\w+(?: (?!(?:is|already|and|for|in|on|so)\b)\w+)?)"
)
_ASKS_FIRST = grammar(r"\b(?:without|unless|before)\b")
_THERE = grammar(r"\b(?:there|to it|in it)\W*$")
_DEED = grammar(r"\b(?:you|u)(?:'ve| have| just| to| keep)* (?=\w)")
_WIDE_VERBS = wordset("change rework run read use")
_NEEDS_AN_OBJECT = _WIDE_VERBS | wordset("delete drop access move restart stop write cancel stage bypass")
_OTHERS = re.compile(r"\b(?:else|other|others|the rest)\b", re.IGNORECASE)
_PLACE = grammar(
    r"\b(?:file|folder|director|module|package|test|doc|readme|config|changelog|frontend|backend|css|table|staging)"
)


def resolve_pronoun(ban: Ban, earlier: str) -> None:
    """In "config.yaml is generated, so don't edit it", finds what "it" is among the `earlier` words."""
    if ban.verb in ("do", "doing") and _PRONOUN.fullmatch(ban.object):
        _resolve_deed(ban, earlier)
    elif antecedent := _antecedent(ban, earlier.strip()):
        ban.object = antecedent
        ban.text += f" ({antecedent})"
        return
    verb = verb_named(ban.verb).name
    if verb == "apply" and _PRONOUN.fullmatch(ban.object):  # It is the change that was just proposed.
        ban.verb, ban.object, ban.force, ban.ends = "change", "anything", "ask", "request"
        return
    is_redone = not verb_named(ban.verb).known and ban.verb.startswith("re")  # "Never regenerate them."
    points_at_a_place = not ban.object and verb in ("access", "read") and _THERE.search(ban.text)
    if not (verb in _NEEDS_AN_OBJECT or is_redone) or not (_PRONOUN.fullmatch(ban.object) or points_at_a_place):
        return
    if ban.ends == "go-ahead" and verb == "rework":
        return  # "Don't fix it yet" is about all work.
    literals = _literals(" ".join(word.strip(",.;:!?()") for word in earlier.split() if not word.startswith('@"')))
    if named := literals or _NOUN_PHRASE.findall(earlier.strip()):
        ban.object = named[-1]
        ban.text += f" ({ban.object})"
    elif ban.force == "block":
        ban.force = "ask"
        if ban.ends == "order" and verb in _WIDE_VERBS:
            ban.ends = "request"  # It would hold most calls, and what it points at belongs to this request.


def is_unresolved(lock: Lock) -> bool:
    """Whether it is about an "it" that nothing in its message names, so that any call may or may not be meant."""
    if lock.force != "ask" or _ASKS_FIRST.search(lock.text):
        return False
    return lock.rule.verb.name in _NEEDS_AN_OBJECT and _PRONOUN.fullmatch(lock.object) is not None


def _antecedent(ban: Ban, earlier: str) -> str:
    """The object that "a new one", "that one" or "no edits there" stands for, or an empty string."""
    if _ANOTHER.fullmatch(ban.object) and (noun := _FIRST_NOUN.search(earlier.rpartition(". ")[2])):
        return f"a new {noun[1]}"
    names = names_in(" ".join(word.strip(",.;:!?()") for word in earlier.split()))
    if names and ban.object.lower() in ("that one", "this one"):
        return names[-1]
    if names and _THERE.search(ban.text) and is_all_work(ban.verb, ban.object):
        return f"{ban.object} to {names[-1]}".strip()
    return ""


def _resolve_deed(ban: Ban, earlier: str) -> None:
    """In "why did you push? Never do that", "that" is what the listener did."""
    for found in reversed(list(_DEED.finditer(earlier))):
        verb, phrase = read_clause(earlier[found.end() :].split("?")[0]).first
        if is_lasting(verb) or (phrase and verb_named(verb).name == "change"):
            ban.verb, ban.object = verb, phrase
            ban.text += f" ({f'{verb} {phrase}'.strip()})"
            return


def pass_together(bans: Sequence[Ban]) -> None:
    """ "Don't edit or create any files" is one ban on all work, so its parts end together."""
    wide = {ban.object for ban in bans if ban.object and is_all_work(ban.verb, ban.object)}
    for ban in bans:
        if ban.object in wide and ban.ends != "never" and verb_named(ban.verb).name in ("create", "add", "move", "run"):
            ban.ends = "request"


def spare_what_is_ordered(bans: Sequence[Ban], orders: Sequence[Order]) -> None:
    """ "Fix README.md and don't touch anything else" leaves README.md open, and ends with that request."""
    changes = [order for order in orders[:_MOST_ORDERS] if order.object and not _looks_or_undoes(order)]
    for ban in bans:
        if _OTHERS.search(ban.object) and not rule_for(ban.verb, ban.object).is_idiom:
            _spare_from_the_others(ban, changes)
        elif ban.ends != "go-ahead" and is_all_work(ban.verb, ban.object):
            ban.allowed = [*ban.allowed, *_changed_by(changes, only_plain_edits=True)]
            _remind_unless_checkable(ban)


def _spare_from_the_others(ban: Ban, orders: Sequence[Order]) -> None:
    rule = rule_for(ban.verb, ban.object)
    if rule.verb.name in ("change", "rework", "write"):
        ban.allowed = [*ban.allowed, *_changed_by(orders, only_plain_edits=False)]
        _remind_unless_checkable(ban)
        if ban.ends == "order" and _OTHERS.search(ban.text):
            ban.ends = "request"
    else:
        alike = [order for order in orders if not rule.forbids.isdisjoint(order.rule.verb.does)]
        ban.allowed = [*ban.allowed, *(each for order in alike for each in _literals(order.object) or [order.object])]
        if not ban.allowed:  # No call shows which one is "my other order".
            ban.force = "ask" if rule.keywords or is_lasting(ban.verb) else "remind"
        if rule.verb.name == "commit":  # Nor which files are "your changes".
            _remind_unless_checkable(ban)
    if not ban.allowed and rule.verb.name in ("change", "rework", "write"):
        ban.force = "remind"


def _changed_by(orders: Sequence[Order], *, only_plain_edits: bool) -> list[str]:
    """The files that the orders change, or their whole objects where they name no file."""
    changed = []
    for order in orders:
        verb = order.rule.verb
        if kind_of(verb.does) != "change":
            continue
        if literals := _literals(order.object):
            changed += literals
        elif verb.name == "change" or not only_plain_edits:
            changed.append(order.object)
    return changed


def _remind_unless_checkable(ban: Ban) -> None:
    """A path can show that a change is to "the README". It cannot show that for "the login bug"."""
    if ban.allowed and not any(map(names_a_place, ban.allowed)):
        ban.force = "remind"


def names_a_place(phrase: str) -> bool:
    """Whether a call's paths can show that it is about this."""
    return bool(_literals(phrase) or _PLACE.search(phrase))


def _looks_or_undoes(order: Order) -> bool:
    return order.undoes or "read" in verb_named(order.verb).does


def _literals(phrase: str) -> list[str]:
    return [word for word in phrase.split() if is_literal(word)]
