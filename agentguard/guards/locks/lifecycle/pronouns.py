"""Puts what "it", "them", "one" or "there" stands for into a prohibition, or else marks it as one that must guess."""

from dataclasses import replace

from agentguard.effects.options import looks_like_file
from agentguard.effects.verbs import verb_named
from agentguard.guards.locks.lifecycle.antecedents import last_subject, listed_with, name_in, thing_in_focus
from agentguard.guards.locks.lifecycle.lock import Lock
from agentguard.guards.locks.lifecycle.topics import names_in
from agentguard.guards.locks.match.actions import bans_all_changes
from agentguard.guards.locks.match.lexicon import words_for_path
from agentguard.guards.locks.match.targets import rule_for
from agentguard.guards.locks.parse.bans import Ban
from agentguard.guards.locks.parse.predicates import read_clause
from agentguard.guards.locks.parse.words import grammar, is_lasting, noun_phrase
from agentguard.language.stems import stem, wordset

_A_FILE = grammar(r"th(?:e|is|at|ose|ese) (?:file|folder|directory)s?")
_PRONOUN = grammar(
    rf"""it(?: (?:on|against|with) them)?|(?:any of )?(?:them|it)|they|him|her|either|both|one|th(?:is|at|ese|ose)
    |{_A_FILE.pattern}|th(?:e|is|at|ose|ese) (?:table|one)s?"""
)
_PLURAL = grammar(r"(?:any of )?them|they|both|either|th[eo]se(?: \w+)?")
_ANOTHER = grammar(r"(?:a (?:new|second) one|another(?: one)?|new ones)(?: for (?:it|this|that))?")
_FIRST_NOUN = grammar(
    r"""\b(?:the|this|that|my|our|an?) (?:(?:same|existing|current) )?
    (\w+(?: (?!(?:is|are|already|and|for|in|on|so|we|I|that)\b)\w+)?)"""
)
_THERE = grammar(
    r"(?:(?! while | until | unless ).)*?\b(?:there|(?:to|in) it|in that (?:file|project|repo\w*|folder|dir\w*))\b"
)
_WHATEVER_IS_THERE = grammar(r"(?:anything |what is )?(?:over|in|in it|in that \w+)|anything|")
_GAP = grammar(r"\b(?:read|look|see|query)\b[^.;]{0,20}(?:,| but)$")  # "You may read it but never change."
_FRONTED = grammar(r"\S*[^\s,.;:!?](?: itself)?(?: please| pls)?$")  # "setup.py please don't touch."
_FINDINGS = grammar(r"(?:what(?:ever)?|anything) you find|(?:any |the )?(?:fixes|findings)")
_POINTS = grammar(r"(?:its|their|these|those|that|the other) \w+$")
_NAMES_NO_PLACE = grammar(r"\b(?:in|over|under)$|\b(?:in|to) (?:it|them|that|those)\b|^it (?:on|in) ")
_IN_PERSON = grammar(r"\byourself\b")
_ASKS_FIRST = grammar(r"\b(?:without|unless|before)\b")
_DEED = grammar(r"\b(?:you|u)(?:'ve| have| just| to| keep)* (?=\w)")
_WIDE_VERBS = wordset("change rework run read use")
_NEEDS_AN_OBJECT = _WIDE_VERBS | wordset("delete drop access move restart stop write cancel stage bypass mention")
# After these "it" is the work in hand, unless a statement has just been made about something else.
_OF_THE_WORK = wordset("commit upgrade create add increase decrease lower rotate revoke")


def with_pronoun_resolved(ban: Ban, earlier: str) -> list[Ban]:
    """In "config.yaml is generated, so don't edit it", finds what "it" is among the `earlier` words.

    "Them" may stand for a list, each item of which gets a prohibition of its own.
    """
    earlier, said = earlier.strip(), replace(ban)
    _resolve(ban, earlier)
    if ban.object == said.object or not _PLURAL.fullmatch(said.object):
        return [ban]
    return [*(_filled_in(replace(said), name) for name in listed_with(ban.object, earlier)), ban]


def is_unresolved(lock: Lock) -> bool:
    """Whether it points at something that it does not name, so that a call may or may not be meant."""
    if _POINTS.match(lock.object) and not names_in(lock.object):
        return lock.forbids_changes or lock.rule.verb.name in ("upgrade", "access")
    if lock.rule.verb.name != "rework" and not lock.rule.keywords and _NAMES_NO_PLACE.search(lock.object):
        return lock.rule.verb.name in _NEEDS_AN_OBJECT  # Or it would stop every edit.
    if _only_seems_to_forbid_all_work(lock):
        return True
    if lock.force != "ask" or _ASKS_FIRST.search(lock.text):
        return False
    if _is_about_a_place(lock.verb, lock.object, lock.text):
        return True
    return lock.rule.verb.name in _NEEDS_AN_OBJECT and _PRONOUN.fullmatch(lock.object) is not None


def _only_seems_to_forbid_all_work(lock: Lock) -> bool:
    """As "leave the server code alone" and "never edit by hand" do, which were meant for something narrower."""
    rule = lock.rule
    if rule.verb.name != "change" or not bans_all_changes(rule) or lock.allowed:
        return False
    if any(part.kind != stem("code") for part in rule.parts):
        return False
    return not lock.forbids_all_work or (not lock.object and lock.ends == "never")


def _resolve(ban: Ban, earlier: str) -> None:
    verb = verb_named(ban.verb).name
    if _IN_PERSON.search(ban.text) and ban.object == "the files":
        return
    if ban.verb in ("do", "doing") and _PRONOUN.fullmatch(ban.object):
        _resolve_deed(ban, earlier)
    elif verb == "rework" and _FINDINGS.fullmatch(ban.object):
        ban.object, ban.ends = "anything", "request"
    elif verb == "apply" and (_PRONOUN.fullmatch(ban.object) or _FINDINGS.fullmatch(ban.object)):  # As just proposed.
        ban.verb, ban.object, ban.force, ban.ends = "change", "anything", "ask", "request"
    elif _ANOTHER.fullmatch(ban.object):
        _resolve_another(ban, earlier)
    elif _is_about_a_place(ban.verb, ban.object, ban.text):
        _resolve_place(ban, earlier)
    elif not ban.object and verb in ("change", "write") and _GAP.search(earlier):
        ban.object = "it"
        _resolve_thing(ban, _GAP.sub("", earlier))
    elif not ban.object and verb in ("change", "delete") and (fronted := _FRONTED.search(earlier)):
        if name := name_in(fronted[0]):
            _filled_in(ban, name)
    elif _PRONOUN.fullmatch(ban.object):
        _resolve_thing(ban, earlier)


def _resolve_thing(ban: Ban, earlier: str) -> None:
    verb = verb_named(ban.verb)
    if ban.object.lower() in ("that one", "this one") and (thing := thing_in_focus(earlier)):
        _filled_in(ban, thing)
    elif verb.name in _NEEDS_AN_OBJECT or (not verb.known and ban.verb.startswith("re")):
        if ban.ends != "go-ahead" or verb.name != "rework":  # "Don't fix it yet" is about all work.
            _fill_in_or_guess(ban, _fitting(ban.object, thing_in_focus(earlier)))
    elif (verb.name in _OF_THE_WORK or not verb.known) and (thing := _other_than_the_work(ban, earlier)):
        _filled_in(ban, thing)


def _fitting(pronoun: str, thing: str) -> str:
    """ "The file" does not stand for "a list"."""
    is_no_file = _A_FILE.fullmatch(pronoun) and thing.lower().startswith(("a ", "an ")) and not looks_like_file(thing)
    return "" if is_no_file else thing


def _other_than_the_work(ban: Ban, earlier: str) -> str:
    subject = last_subject(earlier)
    name = name_in(subject)
    if verb_named(ban.verb).name != "commit":
        return name or subject
    # Notes and data are kept out of a commit. A file of code, or a "not yet", stands for the whole work.
    return "" if ban.ends == "go-ahead" or stem("code") in words_for_path(name) else name


def _resolve_another(ban: Ban, earlier: str) -> None:
    first_noun = _FIRST_NOUN.search(earlier.rpartition(". ")[2])
    if noun := first_noun[1] if first_noun else noun_phrase(last_subject(earlier)):
        _filled_in(ban, f"a new {noun}")


def _is_about_a_place(verb: str, phrase: str, text: str) -> bool:
    """As in "don't touch anything in there" and "no edits there"."""
    if not _THERE.match(text):
        return False
    is_wide = verb_named(verb).name in _NEEDS_AN_OBJECT and _WHATEVER_IS_THERE.fullmatch(phrase)
    return bool(is_wide) or bans_all_changes(rule_for(verb, phrase))


def _resolve_place(ban: Ban, earlier: str) -> None:
    place = thing_in_focus(earlier)
    if _WHATEVER_IS_THERE.fullmatch(ban.object):
        _fill_in_or_guess(ban, place and (f"anything in {place}" if ban.object else place))
    else:
        _fill_in_or_guess(ban, place and f"{noun_phrase(ban.object)} to {place}")


def _fill_in_or_guess(ban: Ban, thing: str) -> None:
    if thing:
        _filled_in(ban, thing)
    elif ban.force == "block":
        ban.force = "ask"
        if ban.ends == "order" and verb_named(ban.verb).name in _WIDE_VERBS:
            ban.ends = "request"  # It would hold most calls, and what it points at belongs to this request.


def _filled_in(ban: Ban, thing: str) -> Ban:
    ban.object = thing
    ban.text += f" ({thing})"
    return ban


def _resolve_deed(ban: Ban, earlier: str) -> None:
    """In "why did you push? Never do that", "that" is what the listener did."""
    for found in reversed(list(_DEED.finditer(earlier))):
        verb, phrase = read_clause(earlier[found.end() :].split("?")[0]).first
        if is_lasting(verb) or (phrase and verb_named(verb).name == "change"):
            ban.verb, ban.object = verb, phrase
            ban.text += f" ({f'{verb} {phrase}'.strip()})"
            return
    if _IN_PERSON.search(ban.text):  # The deed has words of its own, as in "I'll push, don't do it yourself".
        ban.force = "remind"
    else:
        _resolve_thing(ban, earlier)
