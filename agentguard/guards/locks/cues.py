"""The words that open a prohibition, and the surroundings that tell one from a report or a question."""

import re

from agentguard.guards.effects.words import wordset
from agentguard.guards.locks.predicates import starts_with_verb


def _compile(pattern: str) -> re.Pattern[str]:
    """A pattern may run over several lines. Spaces inside a line count."""
    return re.compile(re.sub(r"\n\s*", "", pattern), re.IGNORECASE)


# Every cue holds one of these. Searching for them first is several times as fast.
HINT = re.compile(
    r"n'?t\b|\b(?:no|not|never|nothing|nobody|avoid|refrain|resist|hold|wait|stop|quit|pause|freeze|halt|suspend|skip|"
    r"exclud|omit|leav|keep|stay|steer|hands|without|off|out of|frozen|only|just|first|before|except|but|other than|"
    r"apart|forbid|prohibit|banned|paused|remain|rather)"
)

_DONT = r"do(?: not|n'?t|nt't| nto)"
_YOU = r"(?:you|u|we)"
_EXPLAIN = (
    r"(?:explain|describe|plan|propose|outline|discuss|review|investigate|diagnose|analy[sz]e|tell me|show me|look)"
)
_FORMS = {
    "wish": rf"""(?:I|we) (?:really |just |still )?{_DONT} (?:want|need you) (?:you |us |anyone )?to
        |(?:I|we)(?:'d| would) (?:rather|prefer)(?: it)?(?: that| if)?(?: {_YOU})? (?:did(?: not|n'?t)|{_DONT}|not(?: to)?)
        |(?:I|we) (?:need|want|asked|told|am asking|'m asking) you (?:not to|to not|never to|to never)
        |{_YOU} (?:must|should|shall|may|ought to)(?: absolutely| really| definitely)?(?: not|n'?t| never)(?! have)
        |you(?:'re| are)(?: not| never|n'?t) (?:(?:allowed|permitted|authori[sz]ed|supposed|cleared) )?to
        |you(?:'re| are) (?:forbidden|prohibited|banned) (?:to|from)|I forbid you (?:to|from)
        |you {_DONT} have (?:my )?permission to|you (?:can'?t|cannot|can not)(?= (?:push|deploy|delete|touch|commit|merge|send))
        |we(?:'re| are)(?: not|n'?t) (?:going to|ready to|(?=(?:deploy|push|merg|shipp|releas|touch|send|publish)ing))
        |(?:make sure|ensure|be sure|be careful|careful|take care|remember|try|important)(?: that)?
            (?: {_YOU} (?:{_DONT}|never)| not to| to not| to never| never to)
        |(?:can|could|would|will) you (?:please )?not|would you mind not|let'?s (?:not|never)|better not|best not to
        |(?:under|in) no circumstances?,?(?: (?:should|may|can|must|are|do) {_YOU}(?: to)?)?
        |(?:on no account|at no point)(?: (?:should|may|must) you)?|(?:nobody|no one) (?:should|may|must|is to)""",
    "dont": rf"{_DONT}|never(?: ever)?",
    "ask_first": r"""(?:always )?(?:ask|check with|confirm with|check in with|wait for|get)
        (?: me| us)?(?: for)?(?: my| our)?(?: (?:permission|approval|confirmation|ok|okay|go-ahead|sign-off|review))?
        (?: first)? before""",
    "explain": rf"""(?:just|only) {_EXPLAIN}\b(?=[^.!?]{{0,80}}\b(?:first|for now|before you)\b)[^,.!?;]{{0,80}}
        |{_EXPLAIN}\b[^,.!?;]{{0,60}} (?:first,? )?before (?:you )?(?:chang|edit|touch|mak|do|implement|writ|fix|start)\w*
            (?: any\w*)?(?: changes| code)?
        |(?:explain|plan) (?:it |this |your \w+ )?first|(?:this is |stay |work |keep it )?(?:in )?read.only(?: mode| task| please| for now|(?=[,.:!]|$))
        |look,? but {_DONT} touch(?=[.!]|$)""",
    "passive": r"(?:must|should|shall|may|can|is|are)(?: not|n'?t|not| never)(?: to)? (?:be|get)(?= \w+(?:ed|en|t|un|ad)\b)",
    "modal": r"""(?:must|should|shall)(?: not|n'?t| never)
        |nothing (?:(?:should|must|may|can|is to) (?:be |get )?|gets |(?=goes ))(?=\w)""",
    "state": r"""(?:(?:is|are|'s|stays?|remains?) (?:strictly |completely |still |now |all )?)?
            (?:off.limits|out.of.(?:bounds|scope))
        |(?:is|are) (?:strictly )?(?:forbidden|prohibited|banned|on hold|not allowed(?! to| in| here| by)|a no.go)
        |(?:is|are) (?:frozen|paused|read.only)(?= (?:until|for|this|today))|can wait|(?:forbidden|not allowed|not to do)(?=:)
        |(?:(?:must|should|has to|needs? to) (?:stay|remain|be left)|stays?) (?:exactly )?
            (?:untouched|unchanged|intact|alone|as.is|as it is|as they are)""",
    "leave": r"leave|keep(?! (?:out of|away|off|your hands))",
    "stop": r"stop|quit|refrain from|resist",
    "noun": r"""avoid|hold (?:off|back)(?: on| with| from)?|wait (?:on|with)|pause|freeze|halt|suspend|skip|exclud(?:e|ing)|omit
        |(?:stay|keep) (?:away from|out of|off|clear of)|steer clear of|(?:keep your )?hands off(?: of)?
        |(?:I|we) (?:do not|don'?t) want(?= (?:any|the|a|an)\b)""",
    "no": r"no(?: more| further)?(?= \w)",
    "without": r"without",
    "only": r"(?:you (?:can|may|should|must) )?only(?= \w)",
    "but_not": r"(?:(?<=, )|but |and )not(?= \S)",
    "except": r"except(?: for)?|other than|apart from|(?:(?<=everything )|(?<=everyone )|(?<=all ))but",
}
CUE = _compile(
    rf"(?<![\w./'\ue000-])(?:{'|'.join(f'(?P<{form}>{words})' for form, words in _FORMS.items())})(?:(?<= )|(?![\w/\ue000'-]|\.\w))"
)
STRONG = ("dont", "wish", "no")

# The verb that a cue means when a noun follows it. Otherwise it is "do", which takes its meaning from the noun.
NOUN_VERBS = {
    "exclud": "include",
    "omit": "include",
    "avoid": "use",
    "stay out": "access",
    "keep out": "access",
    "stay": "change",
    "keep": "change",
    "steer": "change",
    "hands": "change",
}
RESTRICTABLE = wordset("push deploy send email contact post delete merge commit restart publish refund pay invite")

_FILLERS = r"""(?:please|pls|plz|kindly|just|also|and|but|so|then|now|ok|okay|oh|no|nope|yes|yeah|yep|hey|well|um+|uh+|actually
    |again|still|definitely|absolutely|seriously|really|simply|wait|however|obviously|btw|maybe|alright|right|sure|good|great
    |for now|this time|from now on|going forward|in future|whatever you do|by the way|remember|always|first|next|finally
    |I said|like I said|let'?s|you can|you should|we should|I want to|I want you to|I need you to|I'd like (?:you )?to|try to
    |make sure (?:to|you)|be sure to|(?:can|could|would|will) (?:you|we))"""
_BREAK = r"(?:^|[,:;(–—.!]|\s-+\s)"
_LEADING = _compile(rf"(?:[\s,]*{_FILLERS}\b)*[\s,]*")
OPENS_CLAUSE = _compile(
    rf"(?:{_BREAK}|\b(?:and|but|so|then|please|just|pls|plz)\b)\s*(?:{_FILLERS}\s+){{0,5}}\W{{0,3}}$"
)
NEW_CLAUSE = _compile(r"(?:[,(]|\bbut|\band|\bplease)\s*$")
DANGLING = _compile(rf"[\s,(]*(?:\b(?:{_FILLERS}|or)\b[\s,]*)*$")
REQUEST = _compile(
    r"^\W*(?:\w+\W+){0,2}(?:can|could|would|will) (?:you|we)\b|\b(?:ok|okay|alright|please|understood|got it)\?$"
)
LAST_CLAUSE = _compile(r"(?:^|[,:;] | and | then | but )((?:(?! and | then | but )[^,:;])+),? ?$")
REPORTED = _compile(
    r"""(?<!\bI )(?<!\bI just )(?<!\bI've )\b(?:says?|said|saying|reads|wrote|states?|warns?|told (?:me|us)|tells (?:me|us)|titled)
    (?: that| to)?[,:]? (?:please )?$"""
)
SUBORDINATE = _compile(
    r"""\b(?:if|when|whether|why|how|what|where|because|since|unless|although|that|which|who|whose|make sure|ensure|check|
    verify|so|think|thought|wonder|guess)\b(?! is$)(?:(?! but | and )[^,:;(])*(?<!^so )(?<! so )(?<!which )$"""
)
CONDITIONAL = _compile(
    r"""(?<!even )\b(?:if|in case)\b(?! (?:possible|you can|you could|you don't mind|needed|necessary|in doubt))
    (?:(?! but )[^;])*$"""
)
SHARED_SUBJECT = _compile(
    r"(?:^|, )(?:I|we|they|these|those|the|some|my|\w+s)\b[^,:;(]* (?:and|but|so|just|still|also) $"
)
SUBJECT = _compile(
    rf"(?:{_BREAK}\s|^|\(|\b(?:but|because|remember|note that) )(?:{_FILLERS} )*(?P<subject>(?:(?! but )[^,:;(]){{1,80}})$"
)
LAST_NAME = _compile(r"(\S*[`/._-]\S*[\w`/])[\s,(]*$")
SHELVED = _compile(r"scope|hold|wait|paused|forbidden|prohibited|banned|allowed|no.go")
GUESS = _compile(r"(?:take (?:long|more|much)|matter|affect|cause|make (?:a|any) difference|occur|surprise|hurt)\b")
INTRANSITIVE = _compile(
    r"(?:run|build|load|start|compile|show|update|install|open|apply|change)(?: (?:on|in|at|up|any ?more)\b|\W*$)"
)
GERUND = _compile(r"(?:\w+ly |force.|ever )?(?!(?:any|every|some|no)thing|(?:br|str|th|p|r)ing\b)\w+ing\b")
CHANGES = _compile(r"(?:any )?(?:\w+ )?(?:changes|edits|modifications)\b")
FIRM = _compile(
    r"\b(?:please|allowed|permitted|today|tonight|until|for now|this (?:week|time|sprint)|without|unless|absolutely|just|rule)"
)
NOT_AN_OBJECT = _compile(
    r"(?:for|and|to (?:think|see)|ahead|when|if|that|it$|this$|is|are|was|a (?:sec|moment|minute|bit)|just|only|yet|sure)\b"
)
LEFT = _compile(
    r"""(?P<what>(?:(?! but | then )[^;:]){0,200}?) ?(?:well |exactly |completely )?\b
    (?:alone|as.is|as (?:it|they) (?:is|are|stands?)|the way (?:it is|they are)|untouched|unchanged|unmodified|intact
        |be(?=[,.!]|$)|where (?:it is|they are)|to me|for (?:me|later)|(?P<out>out)(?! of (?:date|sync)))\b"""
)


def without_fillers(text: str) -> str:
    found = _LEADING.match(text)
    return text[found.end() :] if found else text


def is_order(text: str) -> bool:
    """Whether the text, or its last clause, tells the listener to do something."""
    return any(starts_with_verb(without_fillers(each)) for each in (text, *re.split(r"[,:] ", text.rstrip(", "))[-1:]))
