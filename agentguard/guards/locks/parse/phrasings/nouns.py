"""Prohibitions that are followed by a noun: "no deploys", "leave it alone", "hold off on the logo"."""

import re

from agentguard.guards.locks.match.phrases import is_literal
from agentguard.guards.locks.parse import cues
from agentguard.guards.locks.parse.phrasings.base import (
    GERUND,
    NOT_AN_OBJECT,
    Cue,
    Prohibition,
    forbid_action,
    phrasing,
)
from agentguard.guards.locks.parse.predicates import Clause, Predicate, read_clause
from agentguard.guards.locks.parse.words import (
    grammar,
    hands_over,
    has_name,
    head_noun,
    names_action,
    names_lasting_action,
    noun_phrase,
    starts_with_verb,
)
from agentguard.language.stems import split
from agentguard.language.vocabulary import SHIPPED_WORDS

_RUNNING_THINGS = SHIPPED_WORDS.stems("prohibitions.running_things")
_ADDED_THINGS = SHIPPED_WORDS.stems("prohibitions.added_things")
_USED_THINGS = SHIPPED_WORDS.stems("prohibitions.used_things")
_EXTRAS = SHIPPED_WORDS.stems("prohibitions.extras")
_PROGRAM_DATA = SHIPPED_WORDS.stems("prohibitions.program_data")
_OFTEN_REPORTED = SHIPPED_WORDS.stems("prohibitions.often_reported")

_LEFT_AS_IT_IS = grammar(
    r"""(?!an? )(?P<what>(?:(?! but | then )[^;:]){0,200}?) ?(?:well |exactly |completely |just )?\b
    (?:alone|(?<!on )(?<!in )(?<!at )(?<!to )(?:the|everything|all) same(?=[,.!]|$| as| and| but)
        |untouched|unchanged|unmodified|intact
    |as.is|as (?:it|they) (?:is|are|was|were|stands?)|(?:the way|how|like|where) (?:it is|they are)|be(?=[,.!]|$)
    |(?:at|on) (?:the|its) current version|aside
    |(?:pinned (?:at|to)|at) v?\d[\w.]*(?<!\.)(?=[,.!]|$| for now| and| but| please| until)
    |in place|(?P<mine>to me|for me)|for (?:later|now)|(?P<held>on (?:hold|pause|ice))
    |(?P<out>out)(?! of (?:date|sync)))\b"""
)
_KEPT = grammar(
    r"""(?P<what>(?:the|my|our|all|existing)
        (?: (?!(?:same|one|in|on|to|for|with|as|at|and|if)\b)[^\s,;]*[^\s,;.!]){1,4}?)
    (?P<value> (?:as|at|on|set to) (?:\S*[\d`"_-]\S*[\w`"]|\d))?
    (?=[,;]|[.!]*$| (?:though|for now|please|because|since|and|but|then|around|-) | though\W*$| for now\W*$)"""
)
# "Keep the code clean" says how a thing is to be, and not that it is to stay.
_STATE = grammar(rf"(?:ed|ing|\b(?:{'|'.join(sorted(SHIPPED_WORDS.words('prohibitions.kept_states')))}))$")
_AT_A_VERSION = grammar(r"(?:at|to) v?\d[\w.]*$|current version$")
# These end in a word that is a verb too.
_NAMES_CODE = grammar(r"(?<!force)-|\w (?:(?:ex|im)ports?|shipping|billing)$")
_AFTER_AN_ITEM = grammar(r"(?:\(|, )[\w/`.-]+(?: [\w/`.-]+)?(?<!please)(?<!now)(?<!also), $")
_ALLOWED = grammar(r" (?:are |is )?(?:allowed|permitted)$")
_NO_CHANGES = grammar(
    r"""(?:\w+ )?(?:code|schema|database|db|api|config|breaking|file) (?:changes|edits)
    |(?!\w+(?:ble|al|ent|ant)\b|such |real )\w+ (?:changes|edits)(?! (?:yet|so far|needed|at all))
    |(?:code|edits|implementation) yet"""
)
_BUYS = grammar(r"\b(?:book|buy|order|purchase|reserve|proceed|go ahead)\b[^,;]*$")
# As in "skipping a step should move on".
_GOES_ON_AS_A_STATEMENT = grammar(r"^(?:\S+ ){1,2}(?:should|must|will|would|is|was|does|doesn't) ")
_GIT_STEP = r"(?:git \w+|commit|push|amend|rebase|squash|merge|stash|reset)"
_LISTS_GIT_STEPS = grammar(rf"{_GIT_STEP}(?:,| or) {_GIT_STEP}\b")
_ONE_THING = grammar(r"(?:the|my|our|your|this|that|these|those|anything|everything)\b")


def is_running_thing(phrase: str) -> bool:
    """Whether it is something like a server or a video, which can be paused by a call."""
    return head_noun(phrase) in _RUNNING_THINGS


def is_extra(phrase: str) -> bool:
    """Whether it is something like insurance, which a customer is offered with a purchase."""
    return head_noun(phrase) in _EXTRAS and not cues.FINITE.search(phrase)


def refusal_of(phrase: str) -> Predicate | None:
    """The action that turning a thing down rules out: doing a deploy, adding insurance, using sudo."""
    head, words = head_noun(phrase), split(noun_phrase(phrase))
    if not words or len(words) > 4 or cues.FINITE.search(phrase):
        return None
    if is_extra(phrase):
        return Predicate("add", noun_phrase(phrase))
    if phrase.lower() in ("implementation", "coding", "fixes", "patches"):
        return Predicate("implement", "anything")
    if names_action(phrase) and not _NAMES_CODE.search(noun_phrase(phrase)):
        return Predicate("add" if words[0] in ("new", "another") else "do", phrase)
    if head in _USED_THINGS:
        return Predicate("use", phrase)
    if head in _ADDED_THINGS:
        return Predicate("write" if words == ("cod",) else "add", phrase)
    return None


@phrasing(r"no(?: more| further)?(?= \w)", starts_afresh=True)
def no_such_thing(cue: Cue) -> Prohibition | None:
    """Reads "no deploys today" and "no pushing", but not "no errors now" or "no tests were run"."""
    is_remark = "(" in cue.before[-2:] and not (cues.is_order(cue.before) or hands_over(cue.after))
    if not cue.opens_clause or is_remark:
        return None
    if _LISTS_GIT_STEPS.match(cue.after):
        return forbid_action(cue.after)
    if not _starts_with_gerund(cue.after):
        return _refuse_nouns(cue)
    clause = read_clause(cue.after, gerund=True)
    return None if cues.FINITE.match(clause.first.object) else Prohibition(clause)


def _refuse_nouns(cue: Cue) -> Prohibition | None:
    clause = read_clause(cue.after, verb="do")
    phrases = [_ALLOWED.sub("", each.object) for each in clause.predicates]
    if cues.FINITE.search(phrases[0]):
        return None
    if not _is_firm(cue, clause):
        phrases = [phrase for phrase in phrases if not _may_be_report(phrase, cue.after[: clause.end])]
    refused = [refusal for phrase in phrases if (refusal := refusal_of(phrase))]
    return Prohibition(clause._replace(predicates=refused)) if refused else None


def _may_be_report(phrase: str, text: str) -> bool:
    """As in "no reply" and "no refund yet". The operator knows of every commit, so "no commits yet" is none."""
    head = head_noun(phrase)
    return head in _OFTEN_REPORTED or (text.endswith((" yet", " so far")) and not hands_over(head) and head != "pr")


def _is_firm(cue: Cue, clause: Clause) -> bool:
    if "more" in cue.words or cue.after.lower().startswith("new ") or " to " in cue.after[: clause.end]:
        return True
    if _NO_CHANGES.match(cue.after) and not cues.TELLS_OF_TRYING.search(cue.before):
        return True
    return cues.FIRM.search(f"{cue.before} {cue.after}") is not None or cues.is_order(cue.before)


@phrasing(
    rf"""(?:without|no need for|(?:I'?ll|I will) pass on)
    (?= (?:\w+ ){{0,2}}(?:{"|".join(sorted(SHIPPED_WORDS.words("prohibitions.extras")))})s?\b)"""
)
def without_extra(cue: Cue) -> Prohibition | None:
    """Reads "book it without insurance" and "I'll pass on the warranty"."""
    if cue.words == "without" and not _BUYS.search(cue.before):
        return None
    clause = read_clause(cue.after, verb="add")
    return Prohibition(clause) if is_extra(clause.first.object) else None


@phrasing(r"(?:leave|keep) (?:\w+ ){1,3}(?<!the )(?<!my )(?<!any )un(?:committ?ed|staged|pushed|merged|published|sent)")
def leave_undone(cue: Cue) -> Prohibition | None:
    """Reads "leave the changes uncommitted"."""
    if not cue.opens_clause:
        return None
    verb = cue.words.split()[-1].removeprefix("un")
    return Prohibition(Clause([Predicate(verb, "")], [], "", 0), ends="go-ahead")


@phrasing(r"leave|leaving|put|keeping|keep(?! (?:out of|away|off|your hands))")
def leave_alone(cue: Cue) -> Prohibition | None:
    """Reads "leave the tests alone", "keep the version at 1.2", "leave pricing out" and "leave the pushing to me"."""
    if not _is_addressed(cue):
        return None
    found = _LEFT_AS_IT_IS.match(cue.after)
    if found is None:
        return _kept(cue) if cue.words.startswith("keep") or cue.before.endswith("but ") else None
    if cue.words == "put" and not found["held"]:
        return None
    if found[0].endswith("for now") and cue.words == "keep":  # It is to stay, or to be in some state, for now.
        return _kept(cue)
    what, rest = found["what"], cue.after[found.end() :]
    if any(starts_with_verb(each) and " " in each for each in re.split(", | and ", what)[1:]):
        return None  # The ending belongs to a later order: "keep going and leave it alone".
    verb = _verb_of_leaving(found)
    if _AT_A_VERSION.search(found[0]) and what.isalpha():
        what += " version"
    if not what:
        clause = read_clause(rest.lstrip(), verb=verb)
        return Prohibition(clause._replace(end=found.end() + 1 + clause.end))
    clause, tail = read_clause(what, verb=verb), read_clause(rest, verb=verb)
    clause = clause._replace(end=found.end() + tail.end, allowed=clause.allowed or tail.allowed)
    return Prohibition(clause, force="ask" if found["mine"] and verb == "do" else None)


def _kept(cue: Cue) -> Prohibition | None:
    """Reads "keep the retry logic", which is not to be removed, and "keep the model as gpt-4o", nor changed."""
    found = _KEPT.match(cue.after)
    if found is None or _STATE.search(found["what"]):
        return None
    predicate = Predicate("change" if found["value"] else "delete", found["what"])
    return Prohibition(Clause([predicate], [], "", found.end()), force="ask")


def _verb_of_leaving(found: re.Match[str]) -> str:
    if found["out"]:
        return "include"
    if found["held"] or (found["mine"] and names_lasting_action(found["what"])):
        return "do"
    return "change"


@phrasing(r"avoid")
def avoid(cue: Cue) -> Prohibition | None:
    """Reads "avoid changing the tests" and "avoid sudo". "Avoid long functions" describes the work."""
    if not cue.opens_clause:
        return None
    if cue.after.lower().startswith("to "):
        found = forbid_action(cue.after[3:])
        return found and found._replace(clause=found.clause._replace(end=found.clause.end + 3))
    if GERUND.match(cue.after):
        return Prohibition(read_clause(cue.after, gerund=True))
    found = _forbid_activity(cue, "use")
    if found and names_action(found.clause.first.object):
        return _forbid_activity(cue, "do")
    return _unless_generic(found)


@phrasing(
    r"""hold (?:off|back)(?: on| with| from)?|wait (?:on|with)
    |hold(?= the (?:commit|PR|deploy|release|merge|push|launch|rollout|payment|email))"""
)
def hold_off(cue: Cue) -> Prohibition | None:
    """Reads "hold off on the logo" and "I'll hold off on cancelling"."""
    if not _is_addressed(cue):
        return None
    clause = read_clause(cue.after, verb="do")
    if cue.words.startswith("hold") and not clause.first.object:
        return Prohibition(clause)
    return _forbid_activity(cue, "do")


@phrasing(r"pause|freeze|halt|suspend")
def pause(cue: Cue) -> Prohibition | None:
    """Reads "pause all outreach", which forbids work, but not "pause the server", which asks for a call."""
    found = _forbid_activity(cue, "do") if _opens_an_order(cue) else None
    if found is None or _starts_with_gerund(cue.after):
        return found
    phrase = found.clause.first.object.lower()
    head = (noun_phrase(phrase) or phrase).split()[-1]
    if is_running_thing(phrase) or is_literal(head):
        return None
    is_one_thing = phrase.startswith(("the ", "my ", "that ", "this "))
    return None if is_one_thing and not head.endswith(("ing", "s", "work", "outreach")) else found


@phrasing(r"skip(?:ping)?|exclud(?:e|ing)|omit(?:ting)?")
def skip(cue: Cue) -> Prohibition | None:
    """Reads "skip the build" and "exclude Berlin". "Skip empty rows" describes the product."""
    if not _opens_an_order(cue) or (cue.words.endswith("ing") and cues.FINITE.search(cue.after[:60])):
        return None
    return _unless_generic(_forbid_activity(cue, "do" if cue.words.startswith("skip") else "include"))


@phrasing(r"(?:stay|keep) (?:away from|out of|off|clear of)|steer clear of|(?:keep your )?hands off(?: of)?")
def stay_away(cue: Cue) -> Prohibition | None:
    """Reads "hands off the config", which forbids changes, and "stay out of legacy/", which forbids reading too."""
    if not cue.opens_clause:
        return None
    verb = "access" if "out" in cue.words else "change"
    if (clause := read_clause(cue.after, verb=verb)).first.object in ("it", "that one", "that file"):
        return Prohibition(clause)
    return _forbid_activity(cue, verb)


def _opens_an_order(cue: Cue) -> bool:
    """For a word that is a noun too. After an item of a list, as in "(fields, halt codes)", it starts another."""
    return cue.opens_clause and not _AFTER_AN_ITEM.search(cue.before)


def _is_addressed(cue: Cue) -> bool:
    """Whether it is an order, or a decision of the speaker's that amounts to one."""
    return cue.opens_clause or cues.SPEAKER_WILL.search(cue.before) is not None


def _starts_with_gerund(text: str) -> bool:
    return GERUND.match(text) is not None and starts_with_verb(text, gerund=True)


def _forbid_activity(cue: Cue, verb: str) -> Prohibition | None:
    """Rules out the gerund that follows, or else doing `verb` to the noun that follows."""
    if _starts_with_gerund(cue.after):
        return Prohibition(read_clause(cue.after, gerund=True))
    clause = read_clause(cue.after, verb=verb)
    phrase = clause.first.object
    if not phrase or NOT_AN_OBJECT.match(phrase) or _GOES_ON_AS_A_STATEMENT.search(phrase):
        return None
    return Prohibition(clause)


def _unless_generic(found: Prohibition | None) -> Prohibition | None:
    """Rows, fields and any plural with no article or name are things that the product is to treat in some way."""
    if found is None or found.clause.first.verb.endswith("ing"):
        return found
    phrase = found.clause.first.object
    if head_noun(phrase) in _PROGRAM_DATA:
        return found._replace(force="remind")
    is_plural = noun_phrase(phrase).endswith("s")
    if is_plural and not (_ONE_THING.match(phrase) or has_name(phrase) or names_action(phrase)):
        return found._replace(force="remind")
    return found
