"""Prohibitions that narrow an order: "only edit src/", "deploy to staging, not production", "all except react"."""

from agentguard.effects.verbs import verb_named
from agentguard.guards.locks.parse import cues
from agentguard.guards.locks.parse.phrasings.base import NOT_AN_OBJECT, Cue, Prohibition, order_before, phrasing
from agentguard.guards.locks.parse.predicates import Clause, Predicate, read_clause
from agentguard.guards.locks.parse.words import grammar, hands_over, is_known_verb, is_lasting, starts_with_verb
from agentguard.language.vocabulary import SHIPPED_WORDS

_NARROWED = SHIPPED_WORDS.words("prohibitions.narrowed_verbs")
_LAYER = r"(?:frontend|backend|docs?|tests?|css|config)"
_A_PLACE = grammar(rf"(?:the )?(?:{_LAYER}|\S+[./]\w+)(?: files?)?(?:[,.;!]| -|$)")
_COMMITS = grammar(r"(?:^|, |and |then )(?:commit|stage) ")
_FILES = grammar(r"\b(?:files?|folders?|changes)$|\w[./]\w")
_MAY_CHANGE = grammar(r"(?P<things>.+?) (?:should|may|must) (?:change|be \w+)")
_NAMES_NOTHING = grammar(r"(?:it|this|that|them|these|those|(?:any|every|some)thing)?")


@phrasing(
    rf"""(?:(?:all |your |the )?(?:changes|edits|work) (?:(?:must|should) (?:be|stay)|are|is)[ ]
            (?:limited|restricted|confined)
        |(?:limit|restrict|confine|keep) (?:all |your |the )?(?:changes|edits|work|yourself)(?: limited| confined)?)[ ]
        (?:to|within|inside)
    |(?:stay|work only|only work) (?:within|inside|in)(?= (?:the )?(?:\S*/|\S+ (?:folder|dir|package|module)))
    |(?:{_LAYER}|\S+/)(?: changes)? only(?=[,.;!]|$| please| for now)"""
)
def limited_to(cue: Cue) -> Prohibition | None:
    """Reads "changes must be limited to packages/ui" and "frontend only"."""
    if not cue.opens_clause:
        return None
    allowed, end = cue.words.split()[:1], 0
    if not cue.words.endswith(" only"):
        clause = read_clause(cue.after, verb="change")
        allowed, end = [each.object for each in clause.predicates], clause.end
    return Prohibition(Clause([Predicate("change", "anything else")], allowed, "", end))


@phrasing(r"only(?= (?:\S+ ){1,6}(?:should|may|must) (?:change|be (?:changed|edited|touched|modified))\b)")
def only_these_may_change(cue: Cue) -> Prohibition | None:
    """Reads "only markdown files should change"."""
    found = _MAY_CHANGE.match(cue.after)
    if found is None or not cue.opens_clause:
        return None
    allowed = [each.object for each in read_clause(found["things"], verb="change").predicates]
    if not all(map(_FILES.search, allowed)):
        return None
    return Prohibition(Clause([Predicate("change", "anything else")], allowed, "", found.end()), force="ask")


@phrasing(r"(?:you (?:can|may|should|must) )?only(?= \w)")
def only(cue: Cue) -> Prohibition | None:
    """Reads "only edit files in src/" as a ban on changing anything else."""
    clause = read_clause(cue.after)
    if not cue.opens_clause or cues.FINITE.fullmatch(clause.first.object):  # "Only update works."
        return None
    allowed = [each.object for each in clause.predicates if not _NAMES_NOTHING.fullmatch(each.object)]
    verb = clause.first.verb
    if verb_named(verb).name in ("change", "work_on"):
        verb = "change"
    elif verb_named(verb).name not in _NARROWED:
        return None
    return Prohibition(Clause([Predicate(verb, "anything else")], allowed, "", clause.end)) if allowed else None


@phrasing(r"(?:(?<=, )|(?<= \()|but |and )(?:not(?= \S)|never(?= (?:(?:to|on|in|into|against) |\S+[./]\w)))")
def but_not(cue: Cue) -> Prohibition | None:
    """Reads "deploy to staging, not production", which borrows the verb of the order."""
    order = order_before(cue._replace(before=cue.before.removesuffix("(")))
    if not order:
        return None
    other = read_clause(cue.after)
    is_action = starts_with_verb(cue.after) and is_lasting(other.first.verb)
    if is_action and cue.words == "but not" and _NAMES_NOTHING.fullmatch(other.first.object):
        return Prohibition(other)  # "Plan it but not apply."
    verb = verb_named(read_clause(order).first.verb).name
    if verb not in {"change", *_NARROWED} and not (verb == "rework" and _A_PLACE.match(cue.after)):
        return None
    if is_action and hands_over(other.first.verb):  # "Commit it, not push it to main."
        return Prohibition(other)
    if _COMMITS.search(cue.before) and verb == "push" and _FILES.search(cue.after[: other.end]):
        return Prohibition(read_clause(cue.after, verb="commit"))  # Files are left out before the push.
    return _left_out_of(order, cue)


@phrasing(r"except(?: for)?|other than|apart from|(?:(?<=everything )|(?<=everyone )|(?<=all ))but")
def all_except(cue: Cue) -> Prohibition | None:
    """Reads "update everything except react" and "do everything but push"."""
    order = order_before(cue)
    if not order:
        return None
    verb = read_clause(order).first.verb
    if verb == "do" and starts_with_verb(cue.after):
        return Prohibition(read_clause(cue.after))
    return _left_out_of(order, cue) if is_known_verb(verb) else None


@phrasing(r"disregard|ignore")
def ignore_when_committing(cue: Cue) -> Prohibition | None:
    """Reads "commit and push (ignore the workflow files)"."""
    clause = read_clause(cue.after, verb="commit")
    if cue.opens_clause and _COMMITS.search(cue.before) and _FILES.search(clause.first.object):
        return Prohibition(clause, force="ask")
    return None


def _left_out_of(order: str, cue: Cue) -> Prohibition | None:
    verb, phrase = read_clause(order).first
    if verb_named(verb).name in ("rework", "format"):
        verb = "change"
    clause = read_clause(cue.after, verb=verb)
    has_destination = " to " in f" {phrase}"
    named = cue.after.removeprefix("to ") if has_destination or hands_over(verb) else cue.after
    if not clause.first.object or NOT_AN_OBJECT.match(named) or cues.FINITE.search(cue.after[: clause.end]):
        return None
    if has_destination and not cue.after.lower().startswith("to "):
        clause = clause._replace(predicates=[Predicate(verb, f"to {each.object}") for each in clause.predicates])
    return Prohibition(clause, len(cue.before) - cue.before.rfind(order))
