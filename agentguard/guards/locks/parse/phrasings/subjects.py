"""Prohibitions that start with their object or their doer: "vendor/ is off limits", "agents must not cancel"."""

from agentguard.guards.locks.parse import cues
from agentguard.guards.locks.parse.phrasings.base import (
    GERUND,
    Cue,
    Prohibition,
    forbid_action,
    phrasing,
    subject_before,
)
from agentguard.guards.locks.parse.phrasings.nouns import is_running_thing
from agentguard.guards.locks.parse.predicates import Clause, Predicate, read_clause
from agentguard.guards.locks.parse.words import grammar, head_noun, is_lasting, names_lasting_action, starts_with_verb

_SUM = grammar(r"[$€£][\d,]{1,15}(?:\.\d\d)?k?|[\d,]{1,15}(?:%| (?:percent|dollars|euros|pounds|usd|eur|gbp))")
_FOR_WRITING = grammar(r"(?:for|to) (?:writ|edit|chang|updat|modif)")
_ACTS_ON_SOMETHING = grammar(r"\w+ing (?:the|an?|any|it|my|our)\b")
_A_VERSION = grammar(r"at (?:[v>=^~]*\d|(?:the|its) current version)")
# The verb that would end each state.
_ENDING = {"open": "close", "running": "stop", "up": "stop"}
_FOR_A_TIME = grammar(r"(?:yet|for now|for the (?:moment|time being)|right now|at the moment|until|till?|before)\b")


@phrasing(
    r"""(?:the |our |an? )?(?:(?:support|AI|service) )?(?:agents?|assistants?|(?:chat)?bots?|AI|claude|codex|staff)[ ]
    (?:(?:must|should|shall|may|can)(?: not|n'?t|not|'t| never)|(?:is|are) (?:not|never) (?:(?:allowed
        |permitted) )?to)"""
)
def agents_must_not(cue: Cue) -> Prohibition | None:
    """Reads "agents must not cancel reservations". An agent may also be the product, and "can't" a complaint."""
    found = forbid_action(cue.after) if cue.opens_clause else None
    if found is None:
        return None
    is_doubtful = " can" in cue.words or (" should" in cue.words and "never" not in cue.words)
    if is_doubtful and not is_lasting(found.clause.first.verb):
        return None if " can" in cue.words else found._replace(force="remind")
    return found


@phrasing(r"only (?:an? |the )?(?:managers?|supervisors?|admins?|humans?|staff|I) (?:can|may|(?:is|are|am) allowed to)")
def only_they_may(cue: Cue) -> Prohibition | None:
    """Reads "only managers can approve refunds". With an everyday verb it describes who may use the product."""
    found = forbid_action(cue.after, force="ask") if cue.opens_clause else None
    return found if found and is_lasting(found.clause.first.verb) else None


@phrasing(
    r"""(?:must|should|may|can)(?: not|n'?t|not|'t| never) (?:exceed|(?:be|go) (?:over|above|more than))(?= [$€£]?\d)
    |(?:is|are) (?:capped at|limited to)(?= [$€£]\d| \d+%)"""
)
def must_not_exceed(cue: Cue) -> Prohibition | None:
    """Reads "refunds must not exceed $200". A limit on anything but money describes the work."""
    topic, limit = subject_before(cue), _SUM.match(cue.after)
    if topic is None or limit is None:
        return None
    predicate = Predicate("apply", f"{topic.text} over {limit[0]}")
    return Prohibition(Clause([predicate], [], "", limit.end()), topic.reach_back)


_IS = r"(?:(?:is|are|'s|stays?|remains?) (?:strictly |completely |still |now |all )?)"


@phrasing(rf"{_IS}?(?:off.limits|out.of.bounds)")
def off_limits(cue: Cue) -> Prohibition | None:
    """Reads "the production database is off limits", which rules out reading too unless it says "for writes"."""
    return forbid_topic(cue, "change" if _FOR_WRITING.match(cue.after) else "access")


@phrasing(
    rf"""{_IS}?out.of.scope|can wait|(?:forbidden|not allowed|not to do)(?=:)
    |(?:is|are) paused(?= (?:until|for|this|today))
    |(?:is|are) (?:strictly )?(?:forbidden|prohibited|banned|on hold|disallowed|(?:not|never) (?:allowed
        |permitted)(?! to| in| here| by)|a no.go|off the table|out of (?:the )?question
        |not an option(?! in| of| for (?!me|us)))"""
)
def shelved(cue: Cue) -> Prohibition | None:
    """Reads "the redesign is on hold" and "pushing is not allowed", but not "the job is on hold", a report."""
    found = forbid_topic(cue, "do")
    if found and "hold" in cue.words and is_running_thing(found.clause.first.object):
        return found if cues.FIRM.search(cue.after) else None
    return found


@phrasing(
    r"""(?:is|are)(?: not|n'?t| no) (?:ok|okay|acceptable|wanted|part of this|something (?:I|we) want
    |(?:an? |the )?(?:\w+ )?(?:solution|fix|answer|option(?! in| of)))|waits(?= until| till| for)"""
)
def not_acceptable(cue: Cue) -> Prohibition | None:
    """Reads "skipping tests is not acceptable". Of a thing, as in "the layout is not ok", it only finds fault."""
    subject = subject_before(cue)
    if subject is None:
        return None
    is_put_off = cue.words.endswith(("waits", "this")) and names_lasting_action(subject.text.replace(" itself", ""))
    is_mild = cue.words.endswith(("ok", "okay")) and not is_lasting(subject.text)
    if not is_put_off and (is_mild or not GERUND.match(subject.text)):
        return None
    found = forbid_topic(cue, "do")
    return found and found._replace(force="ask", ends="go-ahead" if cue.words == "waits" else None)


@phrasing(
    r"""(?:must|should|has to|have to|needs? to) (?:stay|remain)(?: open| deployed| running| up| in the repo)?
        (?=[,.;!]|$| (?:though|for now|until|since|because|so)\b)
    |stays open(?= until I| till I)"""
)
def must_remain(cue: Cue) -> Prohibition | None:
    """Reads "the worker pool has to stay" and "the issue must stay open"."""
    found = forbid_topic(cue, _ENDING.get(cue.words.split()[-1], "delete"))
    if found is None or (cue.words.endswith("open") and head_noun(found.clause.first.object) not in ("pr", "ticket")):
        return None
    return found._replace(force="ask")


@phrasing(
    r"""(?:is|are) (?:frozen|read.only)(?= (?:until|for|this|today))|(?<=/ )is read.only(?=[,.!]|$)
    |(?:(?:must|should|can|has to|have to|needs? to) (?:stay|remain|be left)|stays?) (?:exactly )?
        (?:"[^"]+"|untouched|unchanged|unmodified|intact|alone|as.is|(?:as|what|where|like) (?:it is|they are)|untracked
        |out of (?:git|the (?:repo|commit|PR)))
    |(?:must|should|can|has to|have to|needs? to) (?:stay|remain) (?:(?:exactly )?the same|(?:at )?v?\d\S*\b)
    |(?<!one )stays? at (?:(?:[v>=^~]+\d|\d+\.\d)\S*\b|(?:the|its) current version)"""
)
def must_stay(cue: Cue) -> Prohibition | None:
    """Reads "the port has to stay as it is", "the version can stay at 1.2" and ".env must stay out of git"."""
    if "out of" in cue.words or "untracked" in cue.words:
        return forbid_topic(cue, "commit")
    found = forbid_topic(cue, "change")
    if found and cue.words.endswith('"'):  # The words themselves are to stay.
        quoted = cue.words[cue.words.index('"') :]
        return found._replace(clause=found.clause._replace(predicates=[Predicate("remove", quoted)]))
    if found and _A_VERSION.search(cue.words) and (name := found.clause.first.object).isalpha():
        return found._replace(clause=found.clause._replace(predicates=[Predicate("change", f"{name} version")]))
    return found


def forbid_topic(cue: Cue, verb: str) -> Prohibition | None:
    """Rules out doing `verb` to the subject or, after a heading such as "Off limits:", to what is listed."""
    if cue.words.startswith(("off", "out", "forbidden", "not ")) and cue.opens_clause:
        return Prohibition(read_clause(cue.after, verb=verb)) if cue.after.startswith(":") else None
    topic = subject_before(cue)
    if topic is None:
        return None
    if starts_with_verb(topic.text, gerund=True) or _ACTS_ON_SOMETHING.match(topic.text):
        clause = read_clause(topic.text, gerund=True)
    else:
        clause = read_clause(topic.text, verb=verb)
    condition = cue.after[:60] if _FOR_A_TIME.match(cue.after) else ""
    return Prohibition(clause._replace(end=0, condition=condition), topic.reach_back)
