"""Decides whether a prohibition blocks a call, holds it, or only describes the work."""

from agentguard.effects.verbs import verb_named
from agentguard.guards.locks.match.targets import rule_for
from agentguard.guards.locks.parse.bans import Force
from agentguard.guards.locks.parse.cues import without_fillers
from agentguard.guards.locks.parse.duration import covers_all_work
from agentguard.guards.locks.parse.phrasings.base import Cue, Prohibition
from agentguard.guards.locks.parse.predicates import Predicate
from agentguard.guards.locks.parse.words import grammar, hands_over, head_noun, noun_phrase, starts_with_verb
from agentguard.language.stems import stem
from agentguard.language.vocabulary import SHIPPED_WORDS

_DESCRIPTIVE = SHIPPED_WORDS.stems("prohibitions.descriptive_verbs")
_DESCRIPTIVE_WITH_OBJECT = SHIPPED_WORDS.stems("prohibitions.descriptive_with_object")
_STATES = SHIPPED_WORDS.words("prohibitions.states")
_QUALITIES = SHIPPED_WORDS.stems("prohibitions.qualities")

_MAKING = ("add", "create", "write", "use", "run", "grant", "offer")

# A condition governs the prohibition if nothing else follows from it: not in "if it fails, fix it, don't skip it".
_AFTER_IF = grammar(
    r"""(?:^|[,;:(.-] ?|\b(?:and|but|so|also) )(?:if|in case)\b
    (?! (?:possible|you can|you could|you don't mind|needed|necessary|in doubt))(?P<rest>(?:(?! but )[^;])*)$"""
)
_A_NEW_CLAUSE = grammar(
    r""", |\b(?:then|just)[ ]
    |(?<=\w)(?<!you)(?<!to)(?<!\bI)(?<!we)(?<!they)(?<!and)(?<!or)[ ]
        (?=(?:fix|let|tell|stop|ask) |\w+ (?:it|them|an?)\b)"""
)
# What an agent is tempted to do just when the condition holds.
_WORKAROUNDS = ("bypass", "force_push", "force", "disable")
# An occasion in the running of the product, as against one in the conversation such as "when you are done".
_OCCASION = r"(?:(?:when|whenever) (?!(?:you|u|I|we|done|finished|ready|it'?s (?:done|ready)|\w+ing)\b)|by default\b)"
_AFTER_OCCASION = grammar(rf"(?:^|, )(?:{_OCCASION}|with (?:the )?`?--\w)[^;]*$")
_ON_OCCASION = grammar(_OCCASION)
_BUILDS = grammar(r"(?:add|implement|build) ")
_ASKS_FOR_MORE = grammar(r"(?:just|only|simply|merely) (?!yet)")
_AS_WELL = grammar(r"\b(?:also|too|as well|all|every\w*|both|whole|entire)\b")
_NEEDS_JUDGEMENT = grammar(r"(?:without|before|unless|that|who|which|where|I|we|you)\b")
_CONSULTS = grammar(r"\b(?:ask|check|confirm|tell|told|say|approv|permi|ok|sign|show|explain|I\b|me\b|my\b)")


def force_of(predicate: Predicate, found: Prohibition, cue: Cue) -> Force:
    """What a call that does this should meet."""
    condition = found.clause.condition
    if describes_work(predicate) or _is_conditional(predicate, found, cue):
        return "remind"
    if covers_all_work(predicate) and not found.clause.allowed and _BUILDS.match(without_fillers(cue.before)):
        return "remind"  # "Add a dry run: print the plan, don't write files" cannot be meant for the listener.
    if found.force:
        return found.force
    if _ASKS_FOR_MORE.match(cue.after):  # "Don't just change the text" may ask for more, or for something else.
        is_shortcut = rule_for(*predicate).keywords and not _AS_WELL.search(cue.after)
        return "ask" if is_shortcut else "remind"
    if not _NEEDS_JUDGEMENT.match(condition):
        return "block"
    # "Don't change anything that works" would hold every edit.
    is_every_edit = verb_named(predicate.verb).name == "change" and predicate.object == "anything"
    if is_every_edit and not _CONSULTS.search(condition):
        return "remind"
    return "ask"


def describes_work(predicate: Predicate) -> bool:
    """Whether it says how the work should turn out, and names no action: "assume", "introduce regressions"."""
    verb, phrase = predicate
    if rule_for(verb, phrase).is_idiom:  # "Don't lose my edits" names an action after all.
        return False
    if stem(verb) in _DESCRIPTIVE or verb in _STATES or verb == "make up":
        return True
    if stem(verb) in _DESCRIPTIVE_WITH_OBJECT:
        return bool(noun_phrase(phrase)) or phrase.lower().startswith("for ")
    if "breaking change" in phrase.lower():
        return True
    if "`" in phrase:
        return False
    return head_noun(phrase) in _QUALITIES and verb_named(verb).name in _MAKING


def _is_conditional(predicate: Predicate, found: Prohibition, cue: Cue) -> bool:
    """Whether it holds only in some case, which no call shows."""
    condition = found.clause.condition
    if _follows_a_condition(predicate, cue):
        return True
    if condition.lower().startswith("if ") and found.force != "ask" and f", {condition}" not in cue.after:
        return True
    if hands_over(predicate.verb) or found.force == "ask" or "/" in predicate.object:
        return False
    return bool(_AFTER_OCCASION.search(cue.before) or _ON_OCCASION.match(condition))


def _follows_a_condition(predicate: Predicate, cue: Cue) -> bool:
    found = _AFTER_IF.search(cue.before)
    if found is None or verb_named(predicate.verb).name in _WORKAROUNDS:
        return False
    has_other_result = any(map(starts_with_verb, _A_NEW_CLAUSE.split(found["rest"])[1:]))
    return not has_other_result or "read" in verb_named(predicate.verb).does
