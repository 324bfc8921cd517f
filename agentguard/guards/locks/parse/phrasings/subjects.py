"""Prohibitions that start with their object: "the schema must not change", "vendor/ is off limits"."""

from typing import NamedTuple

from agentguard.effects.verbs import verb_named
from agentguard.guards.locks.parse import cues
from agentguard.guards.locks.parse.phrasings.base import (
    Cue,
    Prohibition,
    done_to,
    forbid_action,
    is_stative_verb,
    phrasing,
)
from agentguard.guards.locks.parse.phrasings.nouns import is_running_thing
from agentguard.guards.locks.parse.predicates import Clause, Predicate, read_clause
from agentguard.guards.locks.parse.words import grammar, hands_over, is_known_verb, is_lasting, starts_with_verb
from agentguard.language.stems import stem
from agentguard.language.vocabulary import SHIPPED_WORDS

_PRONOUNS = SHIPPED_WORDS.words("prohibitions.subjects") | {"that"}
# What the agent itself writes in a call, so that a rule for its content is a rule for the agent.
_AGENTS_TEXT = grammar(r"(?:the |your )?(?:commit|PR|pull request)(?: (?:message|title|description|body))?s?")
_CONTAINS = grammar(r"cont[ae]|includ|mention|refer|say")
_LAST_NAME = grammar(r"(\S*[`/._-]\S*[\w`/])[\s,(]*$")
_SUM = grammar(r"[$€£][\d,]{1,15}(?:\.\d\d)?k?|[\d,]{1,15}(?:%| (?:percent|dollars|euros|pounds|usd|eur|gbp))")
_FOR_WRITING = grammar(r"(?:for|to) (?:writ|edit|chang|updat|modif)")
_A_VERSION = grammar(r"at v?\d")
_GUESS = grammar(r"(?:take (?:long|more|much)|matter|affect|cause|make (?:a|any) difference|occur|surprise|hurt)\b")
_FOR_A_TIME = grammar(r"(?:yet|for now|for the (?:moment|time being)|right now|at the moment|until|till?|before)\b")
# "Expired tokens should not be deleted" is a rule for the product: it names no particular thing.
_PARTICULAR = grammar(r"(?:the|my|our|your|this|that|these|those|it|they|any|existing|nothing)\b|.*[`/._]\w")


class _Topic(NamedTuple):
    """The grammatical subject of a cue."""

    text: str
    reach_back: int


@phrasing(r"(?:must|should|shall|may|can|is|are)(?: not|n'?t|not| never)(?: to)? (?:be|get)(?= \w+(?:ed|en|t|un|ad)\b)")
def must_not_be_done(cue: Cue) -> Prohibition | None:
    """Reads "the users table must not be modified", but not "basic fares cannot be changed", which is a fact."""
    topic, clause = _topic(cue), read_clause(cue.after)
    if (
        topic is None
        or cue.words.startswith("can")
        or not is_known_verb(clause.first.verb)
        or is_stative_verb(clause.first.verb)
    ):
        return None
    if topic.text == "I":  # "I should not be charged" is a claim.
        return None
    found = Prohibition(done_to(topic.text, clause), topic.reach_back)
    is_class = topic.text.endswith("s") and " " in topic.text and not _PARTICULAR.match(topic.text)
    if is_class and verb_named(clause.first.verb).name != "change" and not hands_over(clause.first.verb):
        return found._replace(force="remind")
    return found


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
    topic, limit = _topic(cue), _SUM.match(cue.after)
    if topic is None or limit is None:
        return None
    predicate = Predicate("apply", f"{topic.text} over {limit[0]}")
    return Prohibition(Clause([predicate], [], "", limit.end()), topic.reach_back)


@phrasing(r"(?:must|should|shall)(?: not|n'?t| never)")
def must_not(cue: Cue) -> Prohibition | None:
    """Reads "the schema must not change". With any other verb, as in "it must not throw", it describes the product."""
    topic, clause = _topic(cue), read_clause(cue.after)
    verb, phrase = clause.first
    if topic is None or is_stative_verb(verb) or not verb.isalpha():
        return None
    if stem(verb) == "chang" and not phrase:
        return Prohibition(done_to(topic.text, clause), topic.reach_back)
    if _AGENTS_TEXT.fullmatch(topic.text) and _CONTAINS.match(verb):
        mentions = [Predicate("mention", f"{each.object} in {topic.text}") for each in clause.predicates]
        return Prohibition(clause._replace(predicates=mentions), topic.reach_back)
    if topic.text.lower() in _PRONOUNS or _GUESS.match(cue.after):
        return None
    return Prohibition(clause._replace(predicates=[Predicate("", "")]), topic.reach_back, force="remind")


@phrasing(r"nothing(?: else)? (?:(?:should|must|may|can|is to) (?:be |get )?|gets |(?=goes ))(?=\w)")
def nothing_may(cue: Cue) -> Prohibition | None:
    """Reads "nothing gets deleted" and "nothing goes to production"."""
    if not cue.opens_clause:
        return None
    clause = read_clause(cue.after)
    verb, phrase = clause.first
    if verb.startswith("go") and "prod" in phrase.lower():
        verb = "deploy"
    elif verb == "goes":
        verb = "send"
    if not is_known_verb(verb):
        return None
    anything = "anything else" if "else" in cue.words else "anything"
    return Prohibition(clause._replace(predicates=[Predicate(verb, f"{anything} {phrase}".strip())]))


_IS = r"(?:(?:is|are|'s|stays?|remains?) (?:strictly |completely |still |now |all )?)"


@phrasing(rf"{_IS}?(?:off.limits|out.of.bounds)")
def off_limits(cue: Cue) -> Prohibition | None:
    """Reads "the production database is off limits", which rules out reading too unless it says "for writes"."""
    return forbid_topic(cue, "change" if _FOR_WRITING.match(cue.after) else "access")


@phrasing(
    rf"""{_IS}?out.of.scope|can wait|(?:forbidden|not allowed|not to do)(?=:)
    |(?:is|are) paused(?= (?:until|for|this|today))
    |(?:is|are) (?:strictly )?(?:forbidden|prohibited|banned|on hold|disallowed|(?:not|never) (?:allowed
        |permitted)(?! to| in| here| by)|a no.go
        |not an option(?! in| of| for))"""
)
def shelved(cue: Cue) -> Prohibition | None:
    """Reads "the redesign is on hold" and "pushing is not allowed", but not "the job is on hold", a report."""
    found = forbid_topic(cue, "do")
    if found and "hold" in cue.words and is_running_thing(found.clause.first.object):
        return found if cues.FIRM.search(cue.after) else None
    return found


@phrasing(
    r"""(?:is|are) (?:frozen|read.only)(?= (?:until|for|this|today))|(?<=/ )is read.only(?=[,.!]|$)
    |(?:(?:must|should|can|has to|have to|needs? to) (?:stay|remain|be left)|stays?) (?:exactly )?
        (?:"[^"]+"|untouched|unchanged|intact|alone|as.is|as it is|as they are|where it is|untracked
        |out of (?:git|the (?:repo|commit|PR)))
    |(?:must|should|can|has to|needs? to) (?:stay|remain) (?:the same|(?:at )?v?\d\S*\b)"""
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
    topic = _topic(cue)
    if topic is None:
        return None
    if starts_with_verb(topic.text, gerund=True):
        clause = read_clause(topic.text, gerund=True)
    else:
        clause = read_clause(topic.text, verb=verb)
    condition = cue.after[:60] if _FOR_A_TIME.match(cue.after) else ""
    return Prohibition(clause._replace(end=0, condition=condition), topic.reach_back)


def _topic(cue: Cue) -> _Topic | None:
    found = cues.SUBJECT.search(cue.before)
    if found is None or cue.is_subordinate:
        return None
    text, start = found["subject"].strip(), found.start("subject")
    if text.lower() in ("", "and", "or", "but"):
        return None
    if text.lower() in ("which", "that", "it") and (name := _LAST_NAME.search(cue.before[:start])):
        text = name[1]
    return _Topic(text, len(cue.before) - start)
