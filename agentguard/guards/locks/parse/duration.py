"""Decides what it takes to end a prohibition."""

from agentguard.effects.verbs import verb_named
from agentguard.guards.locks.match.phrases import is_literal
from agentguard.guards.locks.parse.bans import Ends
from agentguard.guards.locks.parse.cues import EXPLAIN
from agentguard.guards.locks.parse.phrasings.base import Cue, Prohibition
from agentguard.guards.locks.parse.predicates import Predicate
from agentguard.guards.locks.parse.words import grammar
from agentguard.language.stems import stem, stems

_FOR_GOOD = grammar(r"\b(?:never|ever|(?:no|any) circumstances|no matter what|whatever you do|on no account)\b")
_PUT_OFF = grammar(
    r"""\b(?:yet|for now|for the (?:moment|time being)|right now|at (?:the|this) (?:moment|point|stage)|until
    |till?|as long as
    |before(?! \d| noon)|(?<!the )first|hold|pause|waits?|not ready|(?<!from )now(?! on)|after I \w+ it)\b"""
)
_PAUSES = grammar(
    r"\b(?:for now|at this (?:point|stage)|until then)\b|\b(?:hold on|hang on|one (?:sec|second|moment))\W*$"
)
_IN_THE_PROJECT = r"(?: (?:in|to) (?:the|this|my|our) (?:project|repo\w*|code\w*|files?)\b.*)?"
_ALL_FILES = grammar(
    rf"(?:anything|a thing|(?:any |the |any of the |my )?(?:source )?(?:code|files?))?{_IN_THE_PROJECT}"
)
_ALL_CHANGES = grammar(
    rf"""(?:anything|(?:any |the )?(?:more |further |actual )?(?:code |file )?
    (?:changes?|edits?|modifications?|fix(?:es)?|work|implementation|coding))?{_IN_THE_PROJECT}"""
)
_LIGHT_VERBS = stems("do make start begin apply proceed")
_LOOK_INSTEAD = grammar(rf"(?:,| -)? (?:but )?(?:just |only |instead )?(?:{EXPLAIN}|let me know|check|answer)\b")
_GOES_ON = grammar(r"\W*\w")
_STANDING_THINGS = grammar(
    r"\b(?:tests?|docs?|config\w*|schema|migrations?|dependenc\w+|prod\w*|staging|main|database|table|files?|folder|else)\b"
)


def stated_ends(found: Prohibition, cue: Cue) -> Ends:
    """How long the operator said that it holds: for good, for now, or with no word on that."""
    if found.ends:
        return found.ends
    lead = cue.before[-40:]
    text = f"{cue.before[len(cue.before) - found.reach_back :]}{cue.words} {cue.after[: found.clause.end]}"
    if _FOR_GOOD.search(f"{lead} {text}"):
        return "never"
    if _PUT_OFF.search(f"{text} {found.clause.condition}") or _PAUSES.search(lead):
        return "go-ahead"
    return "order"


def ends_of(predicate: Predicate, stated: Ends, found: Prohibition, cue: Cue) -> Ends:
    """The least that ends it. A passing ban on all work does not outlast the next request for work.

    It is passing if it is put off, has a condition, comes with something to do instead, or forbids fixing things.
    """
    is_standing_rule = stated == "never" or found.ends == "order"
    if is_standing_rule or found.clause.allowed:
        return stated
    following = cue.after[found.clause.end : found.clause.end + 60]
    if covers_all_work(predicate):
        is_passing = stated != "order" or found.clause.condition or _GOES_ON.match(following)
        return "request" if is_passing or verb_named(predicate.verb).name == "rework" else stated
    if stated == "order" and _only_steers(predicate, following):
        return "request"
    return stated


def covers_all_work(predicate: Predicate) -> bool:
    """Whether it rules out every edit, and names no particular thing: "change anything", "make any changes"."""
    verb, phrase = predicate
    if stem(verb) in _LIGHT_VERBS:
        return _ALL_CHANGES.fullmatch(phrase) is not None
    if verb_named(verb).name in ("change", "write") or stem(verb) in stems("fix implement code"):
        return bool(_ALL_FILES.fullmatch(phrase) or _ALL_CHANGES.fullmatch(phrase))
    return False


def _only_steers(predicate: Predicate, following: str) -> bool:
    """Whether it belongs to this request alone, as in "don't change the layout, just look at it"."""
    verb, phrase = predicate
    if verb_named(verb).name not in ("change", "rework", "write") or not _LOOK_INSTEAD.match(following):
        return False
    return not _STANDING_THINGS.search(phrase) and not any(map(is_literal, phrase.split()))
