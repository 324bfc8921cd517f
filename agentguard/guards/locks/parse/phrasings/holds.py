"""Prohibitions that keep a step for the operator: "ask before deploying", "just plan", "I'll merge it myself"."""

from agentguard.guards.locks.parse.bans import Ends
from agentguard.guards.locks.parse.cues import DONT, EXPLAIN
from agentguard.guards.locks.parse.phrasings.base import Cue, Prohibition, forbid_action, order_before, phrasing
from agentguard.guards.locks.parse.phrasings.outcomes import forbid_outcome
from agentguard.guards.locks.parse.phrasings.subjects import forbid_topic
from agentguard.guards.locks.parse.predicates import Clause, Predicate, read_clause
from agentguard.guards.locks.parse.words import (
    grammar,
    hands_over,
    is_known_verb,
    is_lasting,
    names_action,
    names_lasting_action,
)

_WORK = r"(?:chang|edit|touch|mak|do|implement|writ|fix|start|cod)\w*(?: any\w*)?(?: changes| code)?"
_TALK = r"""(?:plan(?:ning)?|research|analysis|investigat\w+|review|audit|discussion|diagnos\w+|report|answer|ideas
    |suggestions|validation)"""
_OPERATOR_AGREES = grammar(
    r"""(?:when|if|after|once|with) (?:I (?:\w+ly )?(?:say|tell|ask|approve|confirm|validate|give)
    |(?:\w+ly )?(?:asked|told)
    |my (?:\w+ )?(?:approval|permission|confirmation|ok|go-ahead|review))[^,.;]{0,40}"""
)
_IN_PERSON = grammar(
    r"\b(?:(?<!to )(?<!for )(?<!both )(?<!and )(?<!of )(?:myself|ourselves)|manually|by hand|on my own)\b"
)
_TAKES_ON = grammar(r"(?:do|handle|take care of) (?=the |all |\w+ing\b)")
_FINISHED_WORK = grammar(r"(?:it|this|that|them|everything|the (?:PRs?|pull request|branch|changes))?")
_SUPPOSED = grammar(r"\b(?:if|otherwise|or else|unless|whether|so that|maybe|how)\b")
_CONSULTS = grammar(
    r"""\b(?:(?:let'?s|we (?:should|need to|can|must)|I(?: want|'d like
        | would like) to) (?:first )?(?:discuss|talk|agree)
    |(?:show|tell|ask|walk|ping|give) me|let me (?:know|see|review|read|approve|confirm)
    |(?:back|come|it|them|plan) (?:to|by|past) me|(?:check|confirm|discuss|agree)\w* (?:\S+ ){0,3}with me
    |(?:my|for) (?:\w+ )?(?:approval|ok|go.ahead|sign.off|confirmation)|my review|wait for me|I(?:'ll
    | will) (?:approve|review|confirm|validate|check)
    |I(?: want| need|'d like| would like) to (?:see|review|read|approve))\b"""
)
_ANY_WORK = grammar(
    rf"""(?:(?:start|begin)\w* (?:on |with |to )?)?(?:{_WORK}|proceed\w*|apply\w*|modif\w+)
    (?: (?:it|the|any|actual|code|files?|changes|edits|fix(?:es)?|implementation|work))*"""
)
_YOU = grammar(r"\b(?:you (?:can |may )?|gh |git |npm )(?=\w+ $)")
_OUTCOME = grammar(r"(?P<thing>it|anything|(?:any|the|this) (?:\S+ ){0,2}?\S+) (?:gets? |is |are |(?=goes |lands ))")
_A_NOUN = grammar(r"(?:any|the|an?|each|every) ")
_OPENS_PULL_REQUEST = grammar(r"(?:open|create|make|raise) (?:the|an?) (?:PR|pull request)")


def _all_edits() -> Prohibition:
    return Prohibition(Clause([Predicate("change", "anything")], [], "", 0), ends="request")


@phrasing(
    r"""(?:always )?(?:(?:ask|check with|confirm with|check in with|wait(?: for)?|get)(?: me| us)?(?: for)?(?: my| our)?
        (?: (?:permission|approval|confirmation|ok|okay|go|go-ahead|sign-off|review))?
    |wait (?:for me to|(?:until|till|that) I) [^,.;]{1,40}?|let me (?:review|check|see|test|look|verify)[^,.;]{0,40}?)
    (?: first)? before(?: you)?"""
)
def ask_first(cue: Cue) -> Prohibition | None:
    """Reads "ask me before deleting anything", a standing rule, and "let me review before you commit", a pause."""
    if not cue.opens_clause:
        return None
    ends: Ends = "go-ahead" if cue.words.startswith(("wait", "let")) else "order"
    return _forbid_step(cue.after, ends)


def _forbid_step(text: str, ends: Ends) -> Prohibition | None:
    """Holds what follows "before", in any of its forms: "merging", "it is merged", "any merge"."""
    outcome = _OUTCOME.match(text)
    if outcome and (clause := forbid_outcome(outcome["thing"], text[outcome.end() :])):
        return Prohibition(clause._replace(end=outcome.end() + clause.end), force="ask", ends=ends)
    if _A_NOUN.match(text):
        clause = read_clause(text, verb="do")
        return Prohibition(clause, force="ask", ends=ends) if names_action(clause.first.object) else None
    return forbid_action(text, force="ask", ends=ends)


@phrasing(r"before(?: you| we)?(?= \w)")
def consult_first(cue: Cue) -> Prohibition | None:
    """Reads "bring me the plan for approval before making changes" and "before you merge, show me the diff"."""
    found = _forbid_step(cue.after, "go-ahead")
    if found is None or not is_known_verb(found.clause.first.verb.split()[0]):
        return None
    reach_back = len(cue.before.lstrip())
    if cue.opens_clause and _CONSULTS.search(cue.after, found.clause.end):
        reach_back = 0
    elif not _CONSULTS.search(cue.before) or _SUPPOSED.search(cue.before):
        return None
    if _ANY_WORK.fullmatch(" ".join(found.clause.first).strip()):
        all_edits = found.clause._replace(predicates=[Predicate("change", "anything")])
        found = found._replace(clause=all_edits, ends="request")
    return found._replace(quotes_back=reach_back)


@phrasing(
    r"""(?:always |all )?(?:needs?|requires?|must have|must get|(?:is|are) subject to)[ ]
    (?:my|our|an? \S+|\w+(?:'s)?) (?:\w+ )?(?:approval|sign.off|permission|ok|confirmation)
    |(?:needs?|requires?) (?:approval|sign.off)
    |(?:must|ha(?:s|ve) to|needs? to) be (?:approved|confirmed|signed off)"""
)
def needs_approval(cue: Cue) -> Prohibition | None:
    """Reads "refunds over $500 need my approval"."""
    return _keep_for_the_operator(cue)


@phrasing(r"(?:is|are) (?:(?:my|not your) (?:job|call|responsibility|decision)|up to me|on me)")
def is_my_job(cue: Cue) -> Prohibition | None:
    """Reads "pushing is my job"."""
    return _keep_for_the_operator(cue)


@phrasing(r"I(?:'?ll| will) tell you when to")
def will_say_when(cue: Cue) -> Prohibition | None:
    """Reads "I'll tell you when to push"."""
    found = forbid_action(cue.after, force="ask", ends="go-ahead")
    return found if found and is_lasting(found.clause.first.verb) else None


def _keep_for_the_operator(cue: Cue) -> Prohibition | None:
    found = forbid_topic(cue, "do")
    if found is None:
        return None
    verb, phrase = found.clause.first
    return found._replace(force="ask") if verb != "do" or names_action(phrase) else None


@phrasing(r"only(?= \w+ (?:\S+ ){0,4}(?:when|if|after|once) (?:I |my |(?:\w+ly )?(?:asked|told)))")
def only_when_told(cue: Cue) -> Prohibition | None:
    """Reads "only commit when I ask"."""
    found = forbid_action(cue.after, force="ask")
    if cue.opens_clause and found and _OPERATOR_AGREES.match(found.clause.condition):
        return found
    return None


@phrasing(r"only(?= (?:when|if|after|once|with) (?:I |my |\w+ly |asked|told))")
def do_only_when_told(cue: Cue) -> Prohibition | None:
    """Reads "push only after my approval"."""
    order = order_before(cue._replace(before=_YOU.sub("", cue.before)))
    agreement = _OPERATOR_AGREES.match(cue.after)
    if not order or agreement is None:
        return None
    clause = read_clause(order)._replace(condition=agreement[0], end=agreement.end())
    return Prohibition(clause, len(cue.before) - cue.before.rfind(order), force="ask")


@phrasing(
    rf"""(?:just|only) {EXPLAIN}\b(?=[^.!?]{{0,80}}\b(?:first|for now|before you)\b)[^,.!?;]{{0,80}}
    |{EXPLAIN}\b[^,.!?;]{{0,60}} (?:first,? )?before (?:you )?{_WORK}
    |before (?:you )?{_WORK},?(?: please)? {EXPLAIN}
    |(?:explain|plan) (?:it |this |your \w+ )?first|look,? but {DONT} touch(?=[.!]|$)
    |(?:just (?:a )?plan(?: it| this)?(?: out)?
        |(?:this (?:\w+ )?is |it's )?(?:an? )?{_TALK}.only(?: task| mode| pass| session)?)
        (?: for now| please| at this (?:point|stage))?(?=[,.:;!]|$)
    |just {EXPLAIN}\b(?=[^.!?]{{0,80}}, I(?:'?ll| will) (?:fix|do|change) it myself)
    |I(?:'m| am) not asking (?:for (?:any )?(?:code|changes|edits|a fix)|you to {_WORK})"""
)
def words_only(cue: Cue) -> Prohibition | None:
    """Reads "just explain first" and "plan only", which forbid every edit until the operator asks for work."""
    return _all_edits() if cue.opens_clause else None


@phrasing(
    rf"""(?:this is |stay |work |keep it )(?:in )?read.only(?: mode| task| please| for now|(?=[,.:!]|$))
    |this is a read.only (?:task|{_TALK})
    |(?:in )?read.only(?: mode)?(?: task| please| for now)|^(?:in )?read.only(?: mode)?(?=[,.:!]|$)"""
)
def read_only(cue: Cue) -> Prohibition | None:
    """Reads "stay read-only". Among other words, a bare "read-only" is the name of a setting."""
    return _all_edits() if cue.opens_clause else None


@phrasing(
    r"I'?ll|I will|I can|let me|I(?:'?m| am) (?:going to|gonna)|I(?:'d| would)? (?:like|want|prefer) to|I'd rather"
)
def will_do_it_myself(cue: Cue) -> Prohibition | None:
    """Reads "I will merge it myself" and "let me handle the deploy". They forbid nothing outright, so they hold."""
    if _SUPPOSED.search(cue.before):
        return None
    is_promise = not cue.words.endswith(("can", "like to", "want to", "prefer to", "rather"))
    if is_promise and (takes_on := _TAKES_ON.match(cue.after)):
        clause = read_clause(cue.after[takes_on.end() :], verb="do")
        kept = [each for each in clause.predicates if names_lasting_action(each.object)]
        clause = clause._replace(end=takes_on.end() + clause.end)
    else:
        clause = read_clause(cue.after)
        in_person = _IN_PERSON.search(cue.after, 0, clause.end) is not None
        kept = [each for each in clause.predicates if _is_kept(each, in_person=in_person, is_promise=is_promise)]
    if not kept:
        return None
    reserved = [_without_circumstances(each) for each in kept]
    return Prohibition(clause._replace(predicates=reserved, condition=""), force="ask", ends="order")


def _is_kept(predicate: Predicate, *, in_person: bool, is_promise: bool) -> bool:
    """Without "myself", only a promise to hand over the work in hand counts: "I'll merge it", not "I'll push a fix"."""
    verb, phrase = predicate
    if in_person:
        is_step = verb in ("do", "run", "make") and names_lasting_action(phrase)
        return is_step or is_lasting(verb) or _OPENS_PULL_REQUEST.match(f"{verb} {phrase}") is not None
    return is_promise and hands_over(verb) and _FINISHED_WORK.fullmatch(phrase) is not None


def _without_circumstances(predicate: Predicate) -> Predicate:
    """In "I'll merge it with admin rights", how the operator will do it does not narrow the hold."""
    verb, phrase = predicate
    words = phrase.split()
    if hands_over(verb) and (not words or words[0].lower() in ("it", "this", "that", "them", "with", "from", "via")):
        return Predicate(verb, "")
    return predicate
