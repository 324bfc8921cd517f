"""Tells whether a sentence asks for work.

There is no end to the ways of asking, so this knows the few kinds of sentence that do not: a question, a request to
look or to talk, a remark, and small talk. Whatever else the operator says asks for work.
"""

import re

from agentguard.guards.locks.lifecycle.answers import short_answer
from agentguard.guards.locks.lifecycle.orders import PERMISSION, clauses_of, orders_in_clause, without_lead_in
from agentguard.guards.locks.match.phrases import is_literal
from agentguard.guards.locks.parse.predicates import starts_with_verb
from agentguard.guards.locks.parse.words import grammar
from agentguard.language.stems import split, stem
from agentguard.language.vocabulary import SHIPPED_WORDS

_TALK_VERBS = SHIPPED_WORDS.stems("not_work.verbs")
_TALK_OBJECTS = SHIPPED_WORDS.stems("not_work.objects")
_CHECKS = SHIPPED_WORDS.stems("not_work.run_objects")
_CARRYING_OUT = SHIPPED_WORDS.stems("not_work.carrying_out")
_TAKING_OUT = SHIPPED_WORDS.stems("not_work.taking_out")
_SUBJECTS = SHIPPED_WORDS.words("not_work.subjects")
_SMALL_TALK = SHIPPED_WORDS.words("not_work.small_talk")

_QUESTION = grammar(
    r"""(?:wh(?:y|at|ere|o|ich|ose)|how|is|are|was|were|does|did|has|any|isn't|aren't|doesn't|didn't|wouldn't|won't)\b
    |(?:whats|wdyt|thoughts)\b
    |(?!do it)(?:do|have|can|could|should|shall|would|will|don't|when) (?:i|we|you|u|they|it|there)\b
    |(?:can|could|should|would|will|when) (?:th\w+|is|does|did)\b"""
)
_POLITE_REQUEST = grammar(
    r"""(?:(?:for|in|on) (?:\S+ ){1,5}?)?(?:(?:can|could|would|will) (?:you|u)(?: mind)?|(?:can|could) we
    |why (?:don't|not) (?:you|we)|any chance you (?:can|could)|(?:do )?you mind|mind|let'?s|please)[ ]
    (?!(?:say|agree|ever|need|have (?:been|\w+ed)|rather)\b)"""
)
_WISH = grammar(
    r"""\b(?:(?:I|we)(?:'d| would| really| just| also| still| do)* (?:want|need|prefer|wanna)
    |(?:I'?d|we'd|would)(?: really| also)? (?:like|love|rather|prefer)|(?:I|we)(?:'ll| will) (?:go with|take)
    |should|must|ought to|needs?|ha(?:s|ve) to|(?:would|'d) be (?:better|nice|good|great|cleaner)
    |let'?s|please|pls|time to)\b ?"""
)
_DO_THAT = grammar(r"please do (?:it|that|this|so)")
_PLEASE = grammar(r"\b(?:please|pls) (?=\w)")
_MENTIONS = re.compile(r"^(?:@\S+ ){1,9}|^[Oo]nly (?=\w+ )")  # Such as files that are attached before the request.
_GO_AHEAD = grammar(r"^go ahead (?:and (?P<order>.+)|with (?P<thing>.+))")
_NO_WISH = grammar(r"(?:\b(?:no|not|never|why|whether|how|what|which|wonder\w*)|n't)\b")
_UNWANTED_STATE = grammar(r"(?!(?:you|we|I)\b).{1,200}? (?:should|must)(?: not|n't| never)\b")
_WISH_TO_KNOW = grammar(r"(?:you )?(?:to )?(?:know|understand|see|hear|learn|think|have (?:been|\w+ed))\b")
_CHOICE = grammar(
    r"""(?:just |only )?(?:the )?(?:(?:first|second|third|last|former|latter)(?: one| option| approach| two| three)?
        |\w+(?:er|est) (?:one|option|approach)|both|all(?: of \w+| three)?)(?: please| then)?$
    |(?:I (?:agree with|like|pick|choose|vote for) )?(?:option|approach|number|variant|#) ?\w\b
    |same (?:for|with|in|here|there)\b|(?:[a-jl-mo-x]|\d\d?(?:(?:[-+&,]| and) ?\d\d?){0,9})(?: please)?$"""
)
_STATEMENT = grammar(
    r"""(?:\S+ ){1,3}?(?:is|are|was|were|has|had|does|did|looks|seems|keeps|works|fails|failed|passed|passes|broke
    |went|\w+n't|will|would|might|could)\b|\w+(?:(?<!e)ed|(?<!br)ing|'s)\b|\S+ \w+ed$"""
)
_HAS_AN_OBJECT = grammar(r"\S+ (?:the|an?|it|this|that|th[eo]se|them|my|your|our|all|every\w*|what\w*|sure)\b")
_PUT_OFF = grammar(r"\b(?:later|tomorrow|eventually|some ?day|next (?:week|month|time)|myself|ourselves)\b")
_HYPOTHETICAL = grammar(r"\b(?:how (?:to|you|we|I)|what (?:you|we|I)(?:'d| would))\b[^,;]*?(?= then |[,;]|$)")
_OPENING = grammar(r"^(?:(?:ok|okay|so|and|but|hm+|oh|well|then|also|now|thanks|cool|great|yes+|yeah|yep|yup|no)\W+)+")
_PAUSE = re.compile(r"[,;:] | - |[–—]")
_TALK = grammar(
    r"""(?:(?:let|give|help) (?:me|us)\b|go (?:over|through|on|into)\b|break (?:it|that|this) down|expand on
    |come up with|get back to|make sure (?:you|that you) \w+ (?:me|how|why|what)
    |/?(?:help|status|cost|compact|clear)$)"""
)
_STILL_WORK = grammar(r"(?:open (?:an? |the )?(?:pr|pull|issue)|keep .* but |check (?:it |this )?in\b)")
_AFTER_THE_OBJECT = grammar(r" (?:of|for|on|about|with|at|from|in|into|that|so|first|again|please|instead)(?= |$)")


def asks_for_work(sentence: str) -> bool:
    """Whether one of the operator's sentences, without its prohibitions, asks for a change to be made."""
    if is_a_choice(sentence):
        return True
    parts = [part for part in _PAUSE.split(_HYPOTHETICAL.sub("", sentence.strip(" ,"))) if not _is_small_talk(part)]
    # In "we'll tidy it later, for now fix the crash" only a part is put off. In "tomorrow, fix it" all of it is.
    if any(_PUT_OFF.search(part) and part.count(" ") < 3 for part in parts):
        return False
    parts = [part for part in parts if not _PUT_OFF.search(part)]
    is_first = True
    for number, part in enumerate(parts, 1):
        has_question_mark = number == len(parts) and "?" in part[-3:]
        for clause in _requests_in(_after_small_talk(part), has_question_mark):
            if _is_work(clause, is_first and "?" not in sentence[-3:]):
                return True
            is_first = False
        is_first = False
    return False


def is_a_choice(sentence: str) -> bool:
    """Whether it picks from what the assistant has proposed: "option B", "the second one", "all"."""
    return _CHOICE.match(sentence.strip(" .!")) is not None


def is_only_talk(sentence: str) -> bool:
    """Whether it is plainly a question, a request to look or to talk, or small talk."""
    said = without_lead_in(_after_small_talk(sentence))
    if "?" in sentence[-3:] or _QUESTION.match(said) or _is_small_talk(said):
        return True
    return _is_imperative(said) and not _is_order_to_work(said)


def describes_the_work(prohibition: str) -> bool:
    """ "It should not be in the header" forbids no action. It asks for the thing to be moved."""
    return _UNWANTED_STATE.match(prohibition) is not None


def _requests_in(part: str, has_question_mark: bool) -> list[str]:
    """The clauses that may ask for something. A question has none, unless it is a polite request."""
    if polite := _POLITE_REQUEST.match(part):
        first, *others = clauses_of(part[polite.end() :]) or [""]
        return [f"please {first}", *others]
    if has_question_mark or _QUESTION.match(part):
        return []
    return clauses_of(part)


def _is_work(clause: str, opens_the_sentence: bool) -> bool:
    """Later in a sentence, words that are no order are more likely the items of a list than a request."""
    if _DO_THAT.fullmatch(clause):
        return True
    if short_answer(clause) or _is_small_talk(clause):
        return False
    if go_ahead := _GO_AHEAD.match(clause):
        return _is_order_to_work(go_ahead["order"] or f"do {go_ahead['thing']}")
    if PERMISSION.match(clause) and any(map(is_literal, clause.split())):
        return False  # "You can edit a.py" makes an exception.
    said = without_lead_in(_MENTIONS.sub("", clause))
    if _is_imperative(said):
        return _is_order_to_work(said)
    if plea := _PLEASE.search(clause):
        return _is_order_to_work(without_lead_in(clause[plea.end() :]))
    if wish := _WISH.search(clause):
        return _is_wish_for_work(clause[: wish.start()], clause[wish.end() :])
    if not opens_the_sentence:
        return False
    return bool(_CHOICE.match(said)) or (not _is_remark(said) and _is_order_to_work(said))


def _is_imperative(clause: str) -> bool:
    if not starts_with_verb(clause) or clause.startswith("be "):
        return False
    return bool(_HAS_AN_OBJECT.match(clause)) or not _STATEMENT.match(clause)


def _is_wish_for_work(before: str, wanted: str) -> bool:
    if _NO_WISH.search(before) or _WISH_TO_KNOW.match(wanted):
        return False
    wanted = re.sub(r"^(?:you )?to ", "", wanted)
    if re.match(r"(?:\w+ly |also |just |still )?(?:be|have) ", wanted):
        return True
    if wanted.partition(" ")[0] in _SUBJECTS:
        return _is_order_to_work(f"make {wanted}")
    return _is_order_to_work(without_lead_in(wanted) or before)


def _is_order_to_work(order: str) -> bool:
    """Whether an order is for more than looking, talking or undoing."""
    verb, _, phrase = order.partition(" ")
    verb = stem(verb.partition("-")[0])
    if not verb or _TALK.match(order) or any(each.undoes for each in orders_in_clause(order)):
        return False
    if verb in _TALK_VERBS:
        return _STILL_WORK.match(order) is not None
    if verb in _CARRYING_OUT and not phrase.startswith(("a ", "another ")):
        return True
    direct = _AFTER_THE_OBJECT.split(f" {phrase}")[0]
    if any(map(is_literal, direct.split())) or verb in _TAKING_OUT:
        return True
    heads = _CHECKS | _TALK_OBJECTS if verb in ("run", "rerun") else _TALK_OBJECTS
    return heads.isdisjoint(split(direct)[-1:])


def _is_remark(clause: str) -> bool:
    first = clause.partition(" ")[0].lower()
    if first in _SUBJECTS or not first[:1].isalnum() or is_literal(first):
        return True
    return _STATEMENT.match(clause) is not None and not _HAS_AN_OBJECT.match(clause)


def _is_small_talk(text: str) -> bool:
    return _SMALL_TALK.issuperset(re.findall(r"[\w']+", text.lower()))


def _after_small_talk(part: str) -> str:
    """Without the "ok so" or "hmm and" that it starts with."""
    return _OPENING.sub("", part)
