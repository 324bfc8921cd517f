"""Finds the prohibitions in one sentence.

Each phrasing finds its own cue and reads the words around it. `force` then decides whether what it found stops a
call, and `duration` what ends it. A sentence with no such cue may still hold a preference, which stops nothing.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agentguard.guards.locks.match.targets import rule_for
from agentguard.guards.locks.parse import cues
from agentguard.guards.locks.parse.bans import Ban, Ends, Force
from agentguard.guards.locks.parse.duration import ends_of, stated_ends
from agentguard.guards.locks.parse.force import force_of
from agentguard.guards.locks.parse.paraphrases import plainly
from agentguard.guards.locks.parse.phrasings import PHRASINGS
from agentguard.guards.locks.parse.phrasings.base import Cue, Phrasing, Prohibition
from agentguard.guards.locks.parse.phrasings.orders import do_not
from agentguard.guards.locks.parse.predicates import Clause, Predicate
from agentguard.guards.locks.parse.preferences import find_preference, unwanted_place, unwanted_things
from agentguard.guards.locks.parse.words import grammar, starts_with_verb
from agentguard.language.screening import Screened

__all__ = ["Ban", "Ends", "Force", "find_bans"]

_CHARS_BEFORE = 160  # How far back a sentence is read for what governs a cue.
_CUES_AHEAD = 6  # How many later cues a clause may run past. Both limits keep the work linear.

# A cue is made of whole words, outside any path or quotation.
_CUES = Screened(rf"(?<![\w./'\ue000-])(?:{each.pattern})(?:(?<= )|(?![\w/\ue000'-]|\.\w))" for each in PHRASINGS)
# The statement before a question: "I'd rather not add redis, can we do it in memory?"
_STATEMENT_FIRST = grammar(
    r"""(?!(?:\w+,? )?(?:wh\w+|how|is|are|do(?:es)?|did|can|could|should|would|will|if)\b(?! not|'t))[^?]{1,400}?
    (?:[,–—]| -) (?:so |but )?(?=(?:wh\w+|how|(?:is|are|can|could|should|would)(?:n?'t)? (?:we|you|it|there|that))\b)"""
)
_NEW_CLAUSE = grammar(r"(?:[,(]|\bbut|\band|\bplease)\s*$")


class _CueMatch(NamedTuple):
    phrasing: Phrasing
    match: re.Match[str]


def find_bans(sentence: str) -> tuple[list[Ban], str]:
    """The sentence's prohibitions, and what is left of it without them."""
    if not cues.may_forbid(sentence):
        return [], sentence
    sentence = plainly(sentence)
    matches = _cues_in(sentence)
    question_start = _question_start(sentence)
    bans: list[Ban] = []
    rest, done = [], 0
    for at, (phrasing, match) in enumerate(matches):
        if match.start() < done:
            continue
        later = [each for each in matches[at + 1 : at + 1 + 2 * _CUES_AHEAD] if each.match.start() >= match.end()]
        cue = _cue(match, later[:_CUES_AHEAD])
        found = _read(phrasing, cue, in_question=match.start() >= question_start)
        if found is None:
            continue
        start = max(done, match.start() - found.reach_back)
        quoted = max(done, start - found.quotes_back)
        rest.append(sentence[done:start])
        done = match.end() + found.clause.end
        if sentence.startswith(" ", match.end()):
            done += 1
        bans += _bans(sentence[quoted:done].strip(" ,"), found, cue)
    left = ", ".join([*rest, sentence[done:]])
    if preference := find_preference(left):
        bans += _wishes(preference, is_alone=not bans)
    return bans, left


def _cues_in(sentence: str) -> list[_CueMatch]:
    """Cues may overlap, so that one that turns out to forbid nothing hides no other."""
    matches = []
    for number, pattern in _CUES.candidates(sentence):
        at = 0
        while match := pattern.search(sentence, at):
            matches.append(_CueMatch(PHRASINGS[number], match))
            at = match.start() + 1
    return sorted(matches, key=lambda each: each.match.start())


def _wishes(preference: str, *, is_alone: bool) -> list[Ban]:
    """A wish is only restated, unless it turns down things that a call may be seen to bring in."""
    things = [thing for thing in unwanted_things(preference) if rule_for("want", thing).clue]
    if not is_alone:
        return [Ban(f"no {thing}", "want", thing, [], force="ask") for thing in things]
    if not things and (place := unwanted_place(preference)):
        return [Ban(preference, "change", place, [], ends="request", force="ask")]
    if not things:
        return [Ban(preference, "", "", [], force="remind")]
    first, *others = things
    return [
        Ban(preference, "want", first, [], force="ask"),
        *(Ban(f"no {thing}", "want", thing, [], force="ask") for thing in others),
    ]


def _cue(match: re.Match[str], later: list[_CueMatch]) -> Cue:
    """The match with its surroundings, which end where the next prohibition starts."""
    sentence = match.string
    before = sentence[max(0, match.start() - _CHARS_BEFORE) : match.start()]
    fresh = next((each.match for each in later if each.phrasing.starts_afresh), None)
    if fresh:
        after = cues.without_trailing_fillers(sentence[match.end() : fresh.start()])
    elif len(later) == _CUES_AHEAD:
        after = sentence[match.end() : later[-1].match.start()]
    else:
        after = sentence[match.end() :]
    return Cue(before, match[0].lower(), after.lstrip())


def _question_start(sentence: str) -> int:
    """Where the sentence starts to ask something, or its length if it does not. A polite request is no question."""
    if not sentence.endswith("?") or cues.REQUEST.search(sentence):
        return len(sentence)
    statement = _STATEMENT_FIRST.match(sentence)
    return statement.end() if statement else 0


def _read(phrasing: Phrasing, cue: Cue, *, in_question: bool) -> Prohibition | None:
    if cues.REPORTED.search(cue.before):
        return None
    if in_question and not (phrasing is do_not and _orders_anyway(cue)):
        return None
    return phrasing.read(cue)


def _orders_anyway(cue: Cue) -> bool:
    """A question mark only softens "maybe don't hardcode it?" and "what's wrong, don't fix it?"."""
    if _NEW_CLAUSE.search(cue.before) and (cues.is_order(cue.before) or starts_with_verb(cue.after)):
        return True
    return cue.before.lower().endswith(("maybe ", "perhaps ", "please "))


def _bans(text: str, found: Prohibition, cue: Cue) -> Iterator[Ban]:
    clause = found.clause
    stated = stated_ends(found, cue)
    for predicate in clause.predicates:
        if clause.allowed and not predicate.object:
            predicate = Predicate(predicate.verb, "anything")
        ends = ends_of(predicate, stated, found, cue)
        if len(clause.predicates) > 1:
            text = _restated(predicate, clause, ends, cue)
        yield Ban(text, predicate.verb, predicate.object, clause.allowed, ends, force_of(predicate, found, cue))


def _restated(predicate: Predicate, clause: Clause, ends: Ends, cue: Cue) -> str:
    """One item of a list in words of its own, so that each can be shown and released by itself."""
    verb, phrase = predicate
    if verb == "do":
        words = ["no", phrase]
    elif verb.endswith("ing"):
        words = ["no", verb, phrase]
    else:
        words = ["never" if ends == "never" else "do not", verb, phrase]
    if phrase and f"{phrase} there" in cue.after:
        words.append("there")
    if clause.allowed:
        words.append(f"except {', '.join(clause.allowed[:20])}")
    if clause.condition:
        words.append(clause.condition[:200])
    elif ends == "go-ahead":
        words.append("yet")
    return " ".join(filter(None, words))
