"""Completes a prohibition from the rest of its message: what ends with it, and what "anything else" leaves open."""

import re
from collections.abc import Sequence

from agentguard.effects.verbs import kind_of, verb_named
from agentguard.guards.locks.lifecycle.lock import is_all_work
from agentguard.guards.locks.lifecycle.orders import Order
from agentguard.guards.locks.match.phrases import is_literal
from agentguard.guards.locks.match.targets import rule_for
from agentguard.guards.locks.parse.bans import Ban
from agentguard.guards.locks.parse.words import grammar, head_noun, is_lasting
from agentguard.language.vocabulary import SHIPPED_WORDS

_MOST_ORDERS = 50  # How many of a message's orders can make exceptions.
_GROUNDWORK = SHIPPED_WORDS.stems("all_work.groundwork")
_OTHERS = re.compile(r"\b(?:else|other|others|the rest)\b", re.IGNORECASE)
_PLACE = grammar(
    r"\b(?:file|folder|director|module|package|test|doc|readme|config|changelog|frontend|backend|css|table|staging)"
)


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
        elif ban.ends != "go-ahead" and ban.verb != "apply" and is_all_work(ban.verb, ban.object):
            # "Don't apply" stops no edit, so the edits that are ordered with it need no exception.
            ban.allowed = [*ban.allowed, *_changed_by(changes, only_plain_edits=True)]
            _remind_unless_checkable(ban)
        if verb_named(ban.verb).name == "rework" and is_all_work(ban.verb, ban.object):
            ban.allowed = [*ban.allowed, *_groundwork(changes)]


def _groundwork(orders: Sequence[Order]) -> list[str]:
    """What is to be written before the work itself: "write a failing test, but don't fix it yet"."""
    written = (order.object for order in orders if verb_named(order.verb).name in ("write", "add", "create"))
    return sorted({head_noun(phrase) for phrase in written} & _GROUNDWORK)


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
