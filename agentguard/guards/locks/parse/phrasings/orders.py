"""Prohibitions that are followed by a verb: "don't push", "you must not merge", "without committing"."""

from agentguard.effects.verbs import verb_named
from agentguard.guards.locks.parse import cues
from agentguard.guards.locks.parse.cues import DONT, EMPHASIS, YOU
from agentguard.guards.locks.parse.phrasings.base import (
    GERUND,
    Cue,
    Prohibition,
    forbid_action,
    forbid_on_speaker,
    phrasing,
)
from agentguard.guards.locks.parse.predicates import read_clause
from agentguard.guards.locks.parse.words import (
    grammar,
    hands_over,
    is_known_verb,
    is_lasting,
    noun_phrase,
    starts_with_verb,
)
from agentguard.language.stems import wordset
from agentguard.language.vocabulary import SHIPPED_WORDS

_PEOPLE = SHIPPED_WORDS.words("prohibitions.subjects")
# "The images load but don't render": the subject of the first verb is the subject of the second.
_SHARED_SUBJECT = grammar(
    r"""(?:^|, |\b(?:where|when|if|that) )
    (?:(?:I|we|they|these|those|some)[ ]
            (?!(?:want|need|would|think|am|like|love|agree|know|understand|appreciate|\w+ you) )
        |(?:the |my )?(?!(?:thats|this|its|lets|looks|sounds|seems|works|makes|thanks|yes|pls) )\w+s(?<!'s)(?<!ss)[ ]
            (?!is|the |an? |all |my |th[eo]se ))
    [^,:;(]* (?:and|but|just|still|also) $"""
)
_INTRANSITIVE = grammar(
    r"(?:run|build|load|start|compile|show|update|install|open|apply|change)(?: (?:on|in|at|up|any ?more)\b|\W*$)"
)
_PLACE = grammar(r"(?:for|in|on|with) (?:the|these|those) (?:[\w-]+ ){1,2}")
_CHANGES = grammar(r"(?:any )?(?:\w+ )?(?:changes|edits|modifications)\b")
_OWN_DOING = grammar(r"\b(?:help me|I(?:'d| would)? (?:\w+ )?(?:like|want|need) to)\b")
_REQUIRES = grammar(r"\b(?:has to|have to|must|should|needs? to) (?:happen|work|be (?:done|fixed|made))\b")
# "Yes, all of them, without ..." has no verb of its own, and goes on with an order that the assistant proposed.
_ENDS_A_FRAGMENT = grammar(r"(?:(?:yes|ok|sure|but|and|all|both|of|them|please|\d+)\W+)*")
_HABIT = grammar(r"\b(?:you|u) keep (?:on )?(?=\w+ing\b)")
_THAT = grammar(r"(?:doing )?(?:it|that|this)\b|(?=\W*$)")
_SUPPOSED = grammar(r"\b(?:if|when|whether|why|unless|in case|because|since|sure|that|where)\b[^,:;(]{0,12}$")
_DECIDED = wordset("change rework add upgrade delete install create")
_CONCLUDES = grammar(r"(?:\bso|\bbut|:) $")
_ONLY_SAYS_HOW = grammar(r"(?:mistakes?|sense|difference|assumptions?|longer|more than|matter)\b")
_PURPOSE = grammar(r" (?:so|that|which|who) (?:\S+ ){0,4}(?:can|could|will|would|is|are|\w+s) [^,;]*$")


@phrasing(rf"{DONT}|never(?: ever)?(?! (?:to|on|in|into|against) | \S+[./]\w)", starts_afresh=True)
def do_not(cue: Cue) -> Prohibition | None:
    """Reads "don't push" and "never force push", but not "the tests don't pass" or "never seen that"."""
    if not _is_imperative(cue):
        return None
    found = forbid_action(cue.after)
    if found and cue.words.startswith("never"):
        verb = found.clause.first.verb
        if verb.endswith(("ed", "s", "en")) and not starts_with_verb(verb):
            return None
    return found


def _is_imperative(cue: Cue) -> bool:
    if cue.opens_clause:
        return cues.is_order(cue.before) or not _SHARED_SUBJECT.search(cue.before)
    if cue.words.startswith("never") and not cues.is_order(cue.before):
        return False
    return _runs_on(cue)


def _runs_on(cue: Cue) -> bool:
    """Whether an order starts with no comma before it, as in speech: "build the page don't include pricing"."""
    recent = cue.before.lower().split()[-3:] or [""]
    previous = recent[-1]
    if previous in _PEOPLE:
        return False
    is_intransitive = _INTRANSITIVE.match(cue.after) is not None
    if _PLACE.fullmatch(cue.before):
        return not is_intransitive
    if cue.is_subordinate:
        return False
    # A statement with "don't" needs a plural subject.
    if cues.is_order(cue.before):
        return not (is_intransitive and previous.endswith("s"))
    return not is_intransitive and not previous.endswith(("s", "ly")) and _PEOPLE.isdisjoint(recent)


@phrasing(
    rf"""{YOU} (?:must|should|shall|may|ought to){EMPHASIS}(?: not|n'?t| never)(?! have)
    |(?:I|we) (?:need|want|asked|told|am asking|'m asking) you (?:not to|to not|never to|to never)
    |you(?:'re| are)(?: not| never|n'?t) (?:(?:allowed|permitted|authori[sz]ed|supposed|cleared) )?to
    |you(?:'re| are) (?:forbidden|prohibited|banned) (?:to|from)|I forbid you (?:to|from)
    |you {DONT} have (?:my )?permission to|you (?:will|shall) (?:not|never)(?! be able)
    |you (?:can'?t|cannot|can not)(?= (?:push|deploy|delete|touch|commit|merge|send)
        | (?:use|change|modify|edit|remove) (?!an? |it ))
    |(?:under|in) no circumstances?,?(?: (?:should|may|can|must|are|do) {YOU}(?: to)?)?
    |(?:on no account|at no point)(?: (?:should|may|must) you)?|(?:nobody|no one) (?:should|may|must|is to)
    |(?:^|(?<=please ))neither(?= \w+ nor )""",
    starts_afresh=True,
)
def you_must_not(cue: Cue) -> Prohibition | None:
    """Reads "you must not merge" and "under no circumstances deploy"."""
    if cue.is_subordinate:
        return None
    return forbid_action(cue.after)


@phrasing(
    rf"""we (?:never|{DONT})(?= (?:push|commit|merge|deploy|force|rebase|squash|do|edit|touch)\b
        [^,.;]{{0,60}} (?:here|in this (?:repo|project|codebase|team))\b(?!.{{0,200}}\?))
    |^we never(?= (?:push|force.push|commit|merge|deploy) (?:to|on|into|directly|straight)\b)
    |we (?:cannot|can not|can'?t)(?= (?:change|break|touch|modify|remove) (?:the|any))
    |we(?:'re| are)(?: not|n'?t) (?:going to|ready to|(?=(?:deploy|push|merg|shipp|releas|touch|send|publish)ing))
    |I(?:'?m| am) not(?= (?:cancell?|upgrad|return|pay|buy|book|merg|deploy|releas)ing\b)
    |we (?:won'?t|will not)(?= (?:be )?(?:deploy|push|merg|commit|releas))
    |(?:it'?s |it is )too (?:early|soon) to(?! tell| say)""",
    starts_afresh=True,
)
def house_rule(cue: Cue) -> Prohibition | None:
    """Reads a rule that is put as a fact: "we never push to main here", "we're not deploying today"."""
    if cue.is_subordinate:
        return None
    return forbid_action(cue.after)


@phrasing(rf"""{YOU} (?:{DONT}|never|neither)|(?:{YOU}(?:'re| are)(?: not|n'?t)|you have no business)(?= \w+ing\b)""")
def told_as_fact(cue: Cue) -> Prohibition | None:
    """Reads "you don't merge it" and "we are not bringing in zod". They may be mere reports, so they hold."""
    found = forbid_action(cue.after, force="ask")
    if found is None or _SUPPOSED.search(cue.before) or found.clause.first.verb.endswith("ed"):
        return None
    if cue.words.endswith(("business", "neither")):
        return found
    (verb, phrase), condition = found.clause.first, found.clause.condition
    if not hands_over(verb) and verb_named(verb).name not in _DECIDED:
        return None
    if condition:
        return found if cues.AWAITS_THE_SPEAKER.match(condition) else None
    # "We don't update the cache" and "you don't fix it" tell of a fault, unless they are drawn as a conclusion.
    is_of_the_work = hands_over(verb) and noun_phrase(phrase) in ("", "it", "this") and not cue.words.endswith("never")
    is_concluded = _CONCLUDES.search(cue.before) is not None and not phrase.lower().startswith("the ")
    return found if is_of_the_work or is_concluded else None


@phrasing(r"stop short of|(?:I|we) refuse to")
def stop_short_of(cue: Cue) -> Prohibition | None:
    """Reads "stop short of committing" and "I refuse to add a library"."""
    return forbid_action(cue.after) if cue.opens_clause else None


@phrasing(r"[a-z]+ (?:nothing|no(?= \w))")
def do_nothing(cue: Cue) -> Prohibition | None:
    """Reads "delete nothing" and "make no changes there"."""
    verb, negation = cue.words.split()
    is_action = (
        is_lasting(verb) or verb_named(verb).name in ("change", "rework") or verb == "make" or cue.words == "do nothing"
    )
    if not (cue.opens_clause and is_action and starts_with_verb(verb)) or _ONLY_SAYS_HOW.match(cue.after):
        return None
    opening = f"{verb} any{negation.removeprefix('no')}"
    clause = read_clause(f"{opening} {cue.after}".replace(" ,", ",").replace(" .", "."))
    return Prohibition(clause._replace(end=max(0, clause.end - len(opening) - 1)))


@phrasing(
    rf"""(?:mak(?:e|ing) sure|ensure|be sure|be careful|careful|take care|remember|try|important)(?: that)?
        (?: {YOU} (?:{DONT}|never)| not to| to not| to never| never to)
    |(?:can|could|would|will) (?:you|we) (?:please )?not|would you mind not|let'?s (?:not|never)|better not
    |(?:best|better) not to""",
    starts_afresh=True,
)
def take_care_not_to(cue: Cue) -> Prohibition | None:
    """Reads a softened order: "be careful not to push", "let's not deploy", "could you not merge"."""
    found = None if cue.is_subordinate else forbid_action(cue.after)
    # "Can we not build it from the parts that we have?" more often proposes a thing than forbids it.
    if found and cue.words.endswith("we not") and not is_lasting(found.clause.first.verb):
        return found._replace(force="remind")
    return found


@phrasing(r"stop|quit|refrain from|resist")
def stop_doing(cue: Cue) -> Prohibition | None:
    """Reads "stop pinging Lee" and "you keep pushing, stop it", but not "stop the server"."""
    if not cue.opens_clause:
        return None
    if (habit := _HABIT.search(cue.before)) and (that := _THAT.match(cue.after)):
        clause = read_clause(cue.before[habit.end() :].rstrip(", "), gerund=True)
        return Prohibition(clause._replace(end=that.end()), len(cue.before) - habit.start())
    if not GERUND.match(cue.after):
        return None
    return Prohibition(read_clause(cue.after, gerund=True))


@phrasing(r"(?:I (?:did(?: not|n'?t)|never) (?:ask|asked|tell|told)|(?:nobody|no one|who) (?:asked|told)) (?:you|u) to")
def never_asked_for(cue: Cue) -> Prohibition | None:
    """Reads "I didn't ask you to commit", a reproach that holds until the operator does ask."""
    return forbid_action(cue.after, force="ask") if cue.opens_clause else None


@phrasing(r"instead of|rather than")
def instead_of(cue: Cue) -> Prohibition | None:
    """Reads "open a PR instead of pushing to main". With most other verbs it only compares two designs."""
    if not GERUND.match(cue.after) or not cues.is_order(cue.before):
        return None
    clause = read_clause(cue.after, gerund=True)
    return Prohibition(clause) if hands_over(clause.first.verb) else None


@phrasing(r"without")
def without_doing(cue: Cue) -> Prohibition | None:
    """Reads "fix it without committing", but not "it works without restarting"."""
    is_own_doing = _OWN_DOING.search(cue.before) is not None
    leads = not cue.before.strip() and "," in cue.after
    is_asked_for = cues.is_order(cue.before) or _REQUIRES.search(cue.before) or _ENDS_A_FRAGMENT.fullmatch(cue.before)
    if not (leads or is_own_doing or is_asked_for) or _PURPOSE.search(cue.before):
        return None
    if on_speaker := forbid_on_speaker(cue.after):
        return on_speaker
    found = _gerund_or_changes(cue.after)
    # In "I'd like to upgrade without changing the dates" it describes the result that the speaker wants.
    if found and is_own_doing and not is_lasting(found.clause.first.verb):
        return found._replace(force="remind")
    return found


def _gerund_or_changes(text: str) -> Prohibition | None:
    if _CHANGES.match(text) and not GERUND.match(text):
        return Prohibition(read_clause(text, verb="do"))
    if not GERUND.match(text):
        return None
    found = forbid_action(text)
    if found is None:
        return None
    verbs = [each.verb for each in found.clause.predicates]
    is_action = any(is_known_verb(verb) or is_known_verb(verb.split()[0]) for verb in verbs if verb)
    return found if is_action or verbs[0] in ("breaking", "asking", "prompting") else None
