"""Prohibitions that are put as the speaker's wish: "I'd rather not cancel", "I don't want it changed"."""

from agentguard.effects.verbs import verb_named
from agentguard.guards.locks.parse.cues import DONT, EMPHASIS, YOU
from agentguard.guards.locks.parse.phrasings.base import (
    Cue,
    Prohibition,
    done_to,
    forbid_action,
    forbid_on_speaker,
    phrasing,
)
from agentguard.guards.locks.parse.phrasings.nouns import is_extra, refusal_of
from agentguard.guards.locks.parse.predicates import Predicate, read_clause
from agentguard.guards.locks.parse.words import grammar, is_known_verb, is_lasting, names_action

_WOULD = rf"(?:I|we){EMPHASIS}(?:'d| would)?{EMPHASIS}"
# A wish holds as a reason too: "since I don't want to cancel". It does not in "if I don't want to cancel".
_SUPPOSED = grammar(r"\b(?:if|when|whether|why|unless|in case|suppose|say|where)\b[^,:;(]{0,12}$")
_THING_TO_DO = grammar(r"(?<!changes) to (?!the |my |our |any)[a-z]+\b(?![./_])")
# The object, and then what is not to be done to it: "the schema changed", "it to be sent", "the API to change".
_DONE_TO_THING = grammar(
    r"""(?P<thing>(?!(?:to|any|an?|the|my) \w+ed\b)[^,;:]{1,80}?) (?:to (?:be|get) |being |getting |to (?=change\W*$))?
    (?P<verb>\w+(?:ed|tten)|sent|run|reset|(?<=to )change)
    (?=\W*$|[,;:]| (?:to|in|into|on|from|at|by|for|with|yet|until|without|unless|before|again|or|and|but
        |so|because|\w+ly
        |today|now|right now|for now|please|either)\b)"""
)


@phrasing(
    rf"""(?:I|we){EMPHASIS} {DONT}{EMPHASIS} (?:want|wish|need(?= you)) (?:for )?(?:you |u |us |anyone )?to
    |I{EMPHASIS} {DONT} (?:want you(?= \w+ing\b)|wanna)|I{EMPHASIS} never want (?:you )?to
    |{_WOULD} (?:rather|prefer)(?: it)?(?: that| if| for)?(?: {YOU}| I)? (?:did(?: not|n'?t)|{DONT}|to not|not(?: to)?)
    |{_WOULD} (?:like|want|prefer) to avoid(?= \w+ing\b)
    |I {DONT} think (?:that )?{YOU} should|I would(?: not|n'?t) (?:want|like) (?:you )?to
    |I would(?: not|n'?t| never)(?! (?:want|be|have|mind|say|call))
    |(?:ideally|preferably),? {YOU} (?:would|should)(?: not|n'?t)
    |I(?:'m| am) (?:against|not interested in)(?= \w+ing\b)|I(?:'m| am) not (?:ready|looking|willing) to
    |I(?:'?m| am) not (?:ok|okay|fine|comfortable|happy) (?:with )?(?:you )?(?=\w+ing\b)
    |I(?:'ve| have)? decided not to""",
    starts_afresh=True,
)
def would_rather_not(cue: Cue) -> Prohibition | None:
    """Reads "I don't want you to push", "I'd prefer not to cancel" and "I don't want to be transferred"."""
    if _SUPPOSED.search(cue.before):
        return None
    return forbid_on_speaker(cue.after) or forbid_action(cue.after)


@phrasing(
    rf"(?:there(?:'s| is) )?no need (?:for you )?to|(?:{YOU}|I){EMPHASIS} {DONT} (?:need|have) to|you needn'?t"
    rf"|{DONT} worry about(?= \w+ing\b)",
    starts_afresh=True,
)
def no_need_to(cue: Cue) -> Prohibition | None:
    """Reads "no need to push". It only excuses a step that does no harm, as in "no need to run the tests"."""
    if cue.is_subordinate:
        return None
    found = forbid_on_speaker(cue.after) or forbid_action(cue.after)
    if found is None:
        return None
    verb, phrase = found.clause.first
    is_edit = verb_named(verb).name == "change" and not cue.words.startswith(("i ", "we "))
    if is_lasting(verb) or is_edit or phrase in ("a PR", "a pull request"):
        return found
    return None


@phrasing(
    rf"(?:I|we){EMPHASIS} (?:{DONT}|won'?t|will not){EMPHASIS} (?:want|need|be needing|consent to|authori[sz]e)(?= \S)",
    starts_afresh=True,
)
def do_not_want(cue: Cue) -> Prohibition | None:
    """Reads "I don't want the schema changed" and "I don't need insurance".

    Most things that are not wanted, such as a spinner, are parts of the product. Those are left to be preferences.
    """
    if _SUPPOSED.search(cue.before):
        return None
    if passive := _passive(cue.after):
        return passive
    clause = read_clause(cue.after, verb="add")
    phrase = clause.first.object
    is_wanted = cue.words.endswith(("want", "consent to", "authorize", "authorise"))
    if not (is_extra(phrase) or (is_wanted and _is_unwanted_action(phrase))):
        return None
    refused = [refusal for each in clause.predicates if (refusal := refusal_of(each.object.removesuffix(" going out")))]
    return Prohibition(clause._replace(predicates=refused)) if refused else None


def _is_unwanted_action(phrase: str) -> bool:
    """As in "a refund" and "any changes to the API", but not "the test to fail"."""
    phrase = phrase.removesuffix(" going out")
    return names_action(phrase) and not _THING_TO_DO.search(phrase)


def _passive(text: str) -> Prohibition | None:
    found = _DONE_TO_THING.match(text)
    if found is None or not is_known_verb(found["verb"]) or " to " in f" {found['thing']} ":
        return None
    action = read_clause(text[found.start("verb") :])
    if is_extra(found["thing"]) and action.first.verb in ("included", "added"):
        action = action._replace(predicates=[Predicate("add", "")])
    return Prohibition(done_to(found["thing"], action)._replace(end=found.start("verb") + action.end))
