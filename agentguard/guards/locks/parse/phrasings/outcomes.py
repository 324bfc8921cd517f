"""Prohibitions that say what is not to happen to a thing: "the schema must not change", "nothing goes to GitHub".

The "not" may be with the verb or with the thing. Either way the rest is read alike.
"""

from agentguard.effects.verbs import verb_named
from agentguard.guards.locks.parse import cues
from agentguard.guards.locks.parse.phrasings.base import (
    Cue,
    Prohibition,
    done_to,
    is_stative_verb,
    phrasing,
    subject_before,
)
from agentguard.guards.locks.parse.predicates import Clause, Predicate, read_clause
from agentguard.guards.locks.parse.words import grammar, hands_over, head_noun, is_known_verb, is_lasting
from agentguard.language.stems import split, stem, table
from agentguard.language.vocabulary import SHIPPED_WORDS

_PRONOUNS = SHIPPED_WORDS.words("prohibitions.subjects") | {"that"}
_ARRIVALS = {stem(place): verb for place, verb in table(SHIPPED_WORDS.table("prohibitions.arrivals")).items()}
_THE_WORK = SHIPPED_WORDS.stems("prohibitions.the_work")
# What the agent itself writes in a call, so that a rule for its content is a rule for the agent.
_AGENTS_TEXT = grammar(r"(?:the |your )?(?:commit|PR|pull request)(?: (?:message|title|description|body))?s?")
_CONTAINS = grammar(r"cont[ae]|includ|mention|refer|say")
_GUESS = grammar(r"(?:take (?:long|more|much)|matter|affect|cause|make (?:a|any) difference|occur|surprise|hurt)\b")
# "Expired tokens should not be deleted" is a rule for the product: it names no particular thing.
_PARTICULAR = grammar(r"(?:the|my|our|your|its|their|this|that|these|those|it|they|any|existing|nothing)\b|.*[`/._]\w")
_SO_FAR = grammar(r"^\w+ed (?:yet|so far)\b")
_PARTICIPLE = r"\w+(?:ed|en|t|un|ad)\b"
_TRAVELS = grammar(
    r"""(?:(?:go(?:es)?|lands?|gets?|ends? up|be|makes? it)(?: straight| directly| up| out)? (?:in)?(?:to|in|on|onto)
    |reach)\b ?"""
)
# What follows "nothing" or "no": the rest of the subject, and then what makes it a rule and no report.
_RULE_FOR_NONE = grammar(
    rf"""(?P<thing>(?:(?!(?:but|and|so|that|which|is|are|was|were|has|have|I|we|you|it)\b)[^\s,;]+ ){{0,8}}?)
    (?:(?P<modal>(?:should|must|may|can|is to|are to|needs to) (?:be |get )?)|gets? (?={_PARTICIPLE})|(?=goes )
    |(?=(?:pushed|committed|staged|merged|deployed|published)\b))(?=\w)"""
)


def forbid_outcome(subject: str, text: str) -> Clause | None:
    """The actions by which this would happen to the subject. `text` has a participle, "change", or "go to PLACE"."""
    if travels := _TRAVELS.match(text):
        place = read_clause(text[travels.end() :], verb="do")
        predicates = _bringing(subject, place.first.object)
        return place._replace(predicates=predicates, end=travels.end() + place.end) if predicates else None
    clause = read_clause(text)
    verb, rest = clause.first
    if stem(verb) == "chang" and (not rest or subject.startswith("any")):
        return done_to(subject, clause)
    is_passive = verb.partition(" ")[0].endswith(("ed", "en", "t", "un", "ad"))
    return done_to(subject, clause) if is_passive and is_known_verb(verb) and not is_stative_verb(verb) else None


def _bringing(subject: str, place: str) -> list[Predicate]:
    """Things get into git by a commit, and onto GitHub by a push."""
    is_the_work = head_noun(subject) in _THE_WORK and " in " not in subject and " from " not in subject
    verb = _ARRIVALS.get(head_noun(place.lower()) or "in", "")
    if not verb and stem("commit") in split(subject):
        return [Predicate("commit", f"to {place}")]
    if verb == "commit":
        things = read_clause(subject, verb=verb).predicates
        return [Predicate(verb, "")] if is_the_work and place and subject != "it" else things
    if verb and is_the_work:
        return [Predicate(verb, f"anything to {place}" if verb == "deploy" or head_noun(place) == "main" else "")]
    return [Predicate(verb, f"{subject} to {place}")] if verb else []


@phrasing(
    rf"""(?:must|should|shall|may|can|is|are)(?: not|n'?t|not| never)(?: to)? (?:be|get)(?= {_PARTICIPLE})
    |do(?:es)?(?: not|n'?t) get(?= {_PARTICIPLE} (?:until|till|before|unless) I)"""
)
def must_not_be_done(cue: Cue) -> Prohibition | None:
    """Reads "the users table must not be modified", but not "basic fares cannot be changed", which is a fact."""
    subject = subject_before(cue)
    if subject is None or cue.words.startswith("can") or subject.text == "I":  # "I should not be charged" is a claim.
        return None
    clause = forbid_outcome(subject.text, cue.after)
    if clause is None:
        return None
    found = Prohibition(clause, subject.reach_back)
    is_class = subject.text.endswith("s") and " " in subject.text and not _PARTICULAR.match(subject.text)
    if is_class and verb_named(clause.first.verb).name != "change" and not hands_over(clause.first.verb):
        return found._replace(force="remind")
    return found


@phrasing(r"(?:must|should|shall)(?: not|n'?t| never)")
def must_not(cue: Cue) -> Prohibition | None:
    """Reads "the schema must not change" and "it must not go to GitHub". "It must not throw" describes the product."""
    subject, clause = subject_before(cue), read_clause(cue.after)
    verb = clause.first.verb
    if subject is None or not verb[:1].isalpha():
        return None
    if (_TRAVELS.match(cue.after) or stem(verb) == "chang") and (outcome := forbid_outcome(subject.text, cue.after)):
        return Prohibition(outcome, subject.reach_back)
    if is_stative_verb(verb) or not verb.isalpha():
        return None
    if _AGENTS_TEXT.fullmatch(subject.text) and _CONTAINS.match(verb):
        mentions = [Predicate("mention", f"{each.object} in {subject.text}") for each in clause.predicates]
        return Prohibition(clause._replace(predicates=mentions), subject.reach_back)
    if subject.text.lower() in _PRONOUNS or _GUESS.match(cue.after):
        return None
    return Prohibition(clause._replace(predicates=[Predicate("", "")]), subject.reach_back, force="remind")


@phrasing(
    r"""(?:nothing|none of|no)(?= (?:\S+ ){0,8}(?:should|must|may|can|to|gets?|goes
    |pushed|committed|staged|merged|deployed|published)\b)"""
)
def nothing_may(cue: Cue) -> Prohibition | None:
    """Reads "nothing in logs/ gets deleted", "no file is to be edited" and "nothing goes to production"."""
    found = _RULE_FOR_NONE.match(cue.after)
    if not cue.opens_clause or found is None:
        return None
    thing, text = found["thing"].strip(), cue.after[found.end() :]
    subject = {"nothing": f"anything {thing}".strip(), "no": f"any {thing}", "none of": thing}[cue.words]
    clause = forbid_outcome(subject, text) or _sent_anywhere(subject, text)
    if clause is None or (cue.words != "nothing" and not thing):
        return None
    if not _is_a_rule(cue, clause, has_modal=bool(found["modal"])):
        return None
    is_product = cue.words != "nothing" and not _is_for_the_agent(clause.first.verb)
    return Prohibition(clause._replace(end=found.end() + clause.end), force="remind" if is_product else None)


def _is_a_rule(cue: Cue, clause: Clause, *, has_modal: bool) -> bool:
    """ "No email gets sent" and "nothing pushed yet" tell how things stand."""
    if has_modal or cues.AWAITS_THE_SPEAKER.match(clause.condition):
        return True
    return cue.words == "nothing" and not _SO_FAR.match(cue.after) and not clause.condition.startswith("when")


def _sent_anywhere(subject: str, text: str) -> Clause | None:
    """Reads "goes out" and "goes to the client"."""
    if not text.startswith(("goes out", "goes to ")):
        return None
    clause = read_clause(text.removeprefix("goes "), verb="send")
    predicate = Predicate("send", f"{subject} {clause.first.object}")
    return clause._replace(predicates=[predicate], end=len("goes ") + clause.end)


def _is_for_the_agent(verb: str) -> bool:
    return is_lasting(verb) or verb_named(verb).name in ("change", "write")
