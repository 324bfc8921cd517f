"""The words that open a prohibition, and the surroundings that tell one from a report or a question."""

import re

from agentguard.guards.locks.parse.predicates import starts_with_verb
from agentguard.guards.locks.parse.prose import compile_lines
from agentguard.language.stems import wordset
from agentguard.support.patterns import compile_pattern, straighten

# Every cue holds one of these. RE2 finds them a hundred times as fast as the full pattern could.
_HINT = compile_pattern(
    r"(?:do|should|would|must|ca|are|'re)n'?t|prefer|\b(?:(?:no|not|nto|never|off|first|before|only|rather|stop|"
    r"quit|hold|wait)\b|"
    r"nothing|nobody|cannot|avoid|refrain|resist|pause|freeze|halt|suspend|skip|exclud|omit|leav|keep|stay|steer|"
    r"without|"
    r"out.of|frozen|for now|except|other than|ignore|disregard|apart|forbid|prohibit|banned|remain|be left)|"
    r"(?:thing|one|all|(?:every|each|all)(?: \S+){1,3}) but|"
    r"on (?:pause|ice)|\bd(?:nt|on.t|o ?.nt|onot)|w/o|neither|none of|the same|enough|forget|"
    r"too (?:early|soon)|m against|[sn]n'?t (?:need|have to|an option|to be)|"
    r"(?:sure|\bso|. that|which) [^.?!]*(?:s|wo)n'?t"
)


def may_forbid(text: str) -> bool:
    return _HINT.search(straighten(text).encode(errors="replace")) is not None


_DONT = r"do(?: not|n'?t|nt't| nto)"
_YOU = r"(?:you|u|we)"
_EXPLAIN = (
    r"(?:explain|describe|plan|propose|outline|discuss|review|investigate|diagnose|analy[sz]e|tell me|show me|look)"
)
_FORMS = {
    "wish": rf"""(?:I|we) (?:really |just |still )?{_DONT} (?:want|need you) (?:you |us |anyone )?to
        |I {_DONT} want you(?= \w+ing\b)
        |(?:I|we)(?:'d| would) (?:rather|prefer)(?: it)?(?: that| if)?(?: {_YOU})? (?:did(?: not|n'?t)|{_DONT}
            |not(?: to)?)
        |(?:I|we) (?:need|want|asked|told|am asking|'m asking) you (?:not to|to not|never to|to never)
        |{_YOU} (?:must|should|shall|may|ought to)(?: absolutely| really| definitely)?(?: not|n'?t| never)(?! have)
        |you(?:'re| are)(?: not| never|n'?t) (?:(?:allowed|permitted|authori[sz]ed|supposed|cleared) )?to
        |you(?:'re| are) (?:forbidden|prohibited|banned) (?:to|from)|I forbid you (?:to|from)
        |you {_DONT} have (?:my )?permission to|you (?:will|shall) (?:not|never)(?! be able)
        |you (?:can'?t|cannot|can not)(?= (?:push|deploy|delete|touch|commit|merge|send)
            | (?:use|change|modify|edit|remove) (?!an? |it ))
        |we (?:never|{_DONT})(?= (?:push|commit|merge|deploy|force|rebase|squash|do|edit|touch)\b
            [^,.;]{{0,60}} (?:here|in this (?:repo|project|codebase|team))\b(?!.*\?))
        |we (?:cannot|can not|can'?t)(?= (?:change|break|touch|modify|remove) (?:the|any))
        |I {_DONT} think (?:that )?{_YOU} should|I would(?: not|n'?t| never)(?! (?:want|be|have|mind|say|call))
        |(?:ideally|preferably),? {_YOU} (?:would|should)(?: not|n'?t)|(?:it'?s |it is )too (?:early|soon) to
            (?! tell| say)
        |I(?:'m| am) against(?= \w+ing\b)|(?:^|(?<=please ))neither(?= \w+ nor )
        |we(?:'re| are)(?: not|n'?t) (?:going to|ready to|(?=(?:deploy|push|merg|shipp|releas|touch|send|publish)ing))
        |(?:mak(?:e|ing) sure|ensure|be sure|be careful|careful|take care|remember|try|important)(?: that)?
            (?: {_YOU} (?:{_DONT}|never)| not to| to not| to never| never to)
        |(?:can|could|would|will) (?:you|we) (?:please )?not|would you mind not|let'?s (?:not|never)|better not
        |best not to
        |(?:under|in) no circumstances?,?(?: (?:should|may|can|must|are|do) {_YOU}(?: to)?)?
        |(?:on no account|at no point)(?: (?:should|may|must) you)?|(?:nobody|no one) (?:should|may|must|is to)""",
    "dont": rf"{_DONT}|never(?: ever)?",
    "ask_first": r"""(?:always )?(?:ask|check with|confirm with|check in with|wait for|get)
        (?: me| us)?(?: for)?(?: my| our)?(?: (?:permission|approval|confirmation|ok|okay|go-ahead|sign-off|review))?
        (?: first)? before""",
    "explain": rf"""(?:just|only) {_EXPLAIN}\b(?=[^.!?]{{0,80}}\b(?:first|for now|before you)\b)[^,.!?;]{{0,80}}
        |{_EXPLAIN}\b[^,.!?;]{{0,60}} (?:first,? )?before (?:you )?
            (?:chang|edit|touch|mak|do|implement|writ|fix|start)\w*(?: any\w*)?(?: changes| code)?
        |before (?:you )?(?:chang|edit|touch|mak|do|implement|writ|fix|start)\w*(?: any\w*)?(?: changes| code)?,?
            (?: please)? {_EXPLAIN}
        |(?:explain|plan) (?:it |this |your \w+ )?first|(?:this is |stay |work |keep it )?(?:in )?read.only(?: mode
            | task| please| for now|(?=[,.:!]|$))
        |look,? but {_DONT} touch(?=[.!]|$)""",
    "passive": r"""(?:must|should|shall|may|can|is|are)(?: not|n'?t|not| never)(?: to)? (?:be|get)
        (?= \w+(?:ed|en|t|un|ad)\b)""",
    "modal": r"""(?:must|should|shall)(?: not|n'?t| never)
        |nothing(?: else)? (?:(?:should|must|may|can|is to) (?:be |get )?|gets |(?=goes ))(?=\w)""",
    "state": r"""(?:(?:is|are|'s|stays?|remains?) (?:strictly |completely |still |now |all )?)?
            (?:off.limits|out.of.(?:bounds|scope))
        |(?:is|are) (?:strictly )?(?:forbidden|prohibited|banned|on hold|not allowed(?! to| in| here| by)|a no.go
            |not an option(?! in| of| for))
        |(?:is|are) (?:frozen|paused|read.only)(?= (?:until|for|this|today))|can wait|(?:forbidden|not allowed
            |not to do)(?=:)
        |(?:(?:must|should|has to|needs? to) (?:stay|remain|be left)|stays?) (?:exactly )?
            (?:untouched|unchanged|intact|alone|as.is|as it is|as they are)""",
    "leave": r"leave|leaving|put|keeping|keep(?! (?:out of|away|off|your hands))",
    "stop": r"stop|quit|refrain from|resist",
    "noun": r"""avoid|hold (?:off|back)(?: on| with| from)?|wait (?:on|with)|pause|freeze|halt|suspend
        |skip(?:ping)?|exclud(?:e|ing)|omit(?:ting)?
        |hold(?= the (?:deploy|release|merge|push|launch|rollout|payment|email))
        |(?:stay|keep) (?:away from|out of|off|clear of)|steer clear of|(?:keep your )?hands off(?: of)?
        |(?:I|we) (?:do not|don'?t) want(?= (?:any|the|a|an)\b)""",
    "no": r"no(?: more| further)?(?= \w)",
    "without": r"without",
    "only": r"(?:you (?:can|may|should|must) )?only(?= \w)",
    "but_not": r"(?:(?<=, )|but |and )not(?= \S)",
    "except": r"except(?: for)?|other than|apart from|(?:(?<=everything )|(?<=everyone )|(?<=all ))but",
}
CUE = compile_lines(
    rf"(?<![\w./'\ue000-])(?:{'|'.join(f'(?P<{form}>{words})' for form, words in _FORMS.items())})(?:(?<= )|"
    rf"(?![\w/\ue000'-]|\.\w))"
)
STRONG = ("dont", "wish", "no")

_DONE = r"(?=\w+(?:ed|tten)\b|sent\b)"
# Roundabout forms, and the plain ones that they mean.
PARAPHRASES = [
    (re.compile(pattern, re.IGNORECASE), plain)
    for pattern, plain in {
        r"^(?:please )?(change|touch|edit|modify|delete|remove|send|push|commit) nothing\b": r"don't \1 anything",
        r"\bnothing (outside|except|but) ([^,;]{1,60}?) (?:should|must|may) be (\w+)": r"nothing must be \3 \1 \2",
        r"^(?!(?:i|we|there|it|the|they|this|that|still)\b)([^,]{1,200}?)(?:,|,? with|,? and make) "
        r"no (?:mention of|talk of|references? to)\b": r"\1, don't mention",
        r"\b((?:every|each|all) (?:\S+ ){1,3}?)but(?= (?:the )?(?!not\b|\w+ly\b)\S+[.!]?$)": r"\1except",
        r"\bnone of ([^,.;]{1,60}?) (?:should|must|may) (?=be |get |change)": r"\1 must not ",
        rf"\b(?:make sure|ensure)(?: that)? nothing (?:is|gets) {_DONE}": "nothing must be ",
        rf"\b(?:make sure|ensure)(?: that)? no ([^,.;]{{1,60}}?) (?:is|are|gets?) {_DONE}": r"\1 must not be ",
        r"\b(?:make sure|ensure)(?: that)? (?!you|we)([^,.;]{1,60}?) (?:(?:is|are)(?: not|n'?t| never)|"
        rf"do(?:es)?(?: not|n'?t) get|never gets?) {_DONE}": r"\1 must not be ",
    }.items()
]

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

_FILLERS = r"""(?:please|pls|plz|kindly|just|also|and|but|so|then|now|ok|okay|oh|no|nope|yes|yeah|yep|hey|well|um+|uh+
    |actually|again|still|definitely|absolutely|seriously|really|simply|wait|however|obviously|btw|maybe|alright|right
    |sure|good|great|for now|this time|from now on|going forward|in future|whatever you do|by the way|remember|always
    |first|next|finally|I said|like I said|let'?s|you can|you should|we should|we (?:need|have) to|I want to|try to
    |we (?:can|must)|I'd|I would|I want you to|I need you to|I'd like (?:you )?to|make sure (?:to|you)|be sure to
    |(?:can|could|would|will) (?:you|we))"""
_BREAK = r"(?:^|[,:;(–—.!]|\s-+\s)"
_LEADING = compile_lines(rf"(?:[\s,]*{_FILLERS}\b)*[\s,]*")
OPENS_CLAUSE = compile_lines(
    rf"(?:{_BREAK}|\b(?:and|but|so|then|please|just|pls|plz)\b)\s*(?:{_FILLERS}\s+){{0,5}}\W{{0,3}}$"
)
NEW_CLAUSE = compile_lines(r"(?:[,(]|\bbut|\band|\bplease)\s*$")
DANGLING = compile_lines(rf"[\s,(]*(?:\b(?:{_FILLERS}|or)\b[\s,]*)*$")
REQUEST = compile_lines(
    r"^\W*(?:\w+\W+){0,2}(?:can|could|would|will) (?:you|we)\b|\b(?:ok|okay|alright|please|understood|got it)\?$"
)
# Where a question starts that follows a statement: "I'd rather not add redis, can we do it in memory?"
TURNS_TO_ASK = compile_lines(
    r"""(?!(?:\w+,? )?(?:wh\w+|how|is|are|do(?:es)?|did|can|could|should|would|will|if)\b(?! not|'t))[^?]{1,400}?
    (?:[,–—]| -) (?:so |but )?(?=(?:wh\w+|how|(?:is|are|can|could|should|would) (?:we|you|it|there|that))\b)"""
)
LAST_CLAUSE = compile_lines(r"(?:^|[,:;] | and | then | but )((?:(?! and | then | but )[^,:;])+),? ?$")
REPORTED = compile_lines(
    r"""(?<!\bI )(?<!\bI just )(?<!\bI've )\b(?:says?|said|saying|reads|wrote|states?|warns?|told (?:me|us)
        |tells (?:me|us)|titled)
    (?: that| to)?[,:]? (?:please )?$"""
)
SUBORDINATE = compile_lines(
    r"""\b(?:if|when|whether|why|how|what|where|because|since|unless|although|that|which|who|whose|make sure|ensure
    |check|verify|so|think|thought|wonder|guess)\b(?! is$)(?:(?! but | and )[^,:;(])*(?<!^so )(?<! so )(?<!which )$"""
)
CONDITIONAL = compile_lines(
    r"""(?<!even )\b(?:if|in case)\b(?! (?:possible|you can|you could|you don't mind|needed|necessary|in doubt))
    (?:(?! but )[^;])*$"""
)
SHARED_SUBJECT = compile_lines(
    r"""(?:^|, |\b(?:where|when|if|that) )
    (?:(?:I|we|they|these|those|some) (?!(?:want|need|would|think|am|like|love|agree|know|understand|appreciate) )
        |(?:the |my )?(?!(?:thats|this|its|lets|looks|sounds|seems|works|makes|thanks|yes|pls) )\w+s(?<!'s) (?!is))
    [^,:;(]* (?:and|but|just|still|also) $"""
)
SUBJECT = compile_lines(
    rf"(?:{_BREAK}\s|^|\(|\b(?:but|because|remember|"
    rf"note that) )(?:{_FILLERS} )*(?P<subject>(?:(?! but )[^,:;(]){{1,80}})$"
)
LAST_NAME = compile_lines(r"(\S*[`/._-]\S*[\w`/])[\s,(]*$")
SHELVED = compile_lines(r"scope|hold|wait|paused|forbidden|prohibited|banned|allowed|no.go|option")
GUESS = compile_lines(
    r"(?:take (?:long|more|much)|matter|affect|cause|make (?:a|any) difference|occur|surprise|hurt)\b"
)
INTRANSITIVE = compile_lines(
    r"(?:run|build|load|start|compile|show|update|install|open|apply|change)(?: (?:on|in|at|up|any ?more)\b|\W*$)"
)
GERUND = compile_lines(r"(?:\w+ly |force.|ever )?(?!(?:any|every|some|no)thing|(?:br|str|th|p|r)ing\b)\w+ing\b")
LOOK_INSTEAD = compile_lines(rf"(?:,| -)? (?:but )?(?:just |only |instead )?(?:{_EXPLAIN}|let me know|check|answer)\b")
CONSULTS = compile_lines(r"\b(?:ask|check|confirm|tell|say|approv|permi|ok|sign|show|explain|I\b|me\b|my\b)")
CHANGES = compile_lines(r"(?:any )?(?:\w+ )?(?:changes|edits|modifications)\b")
FIRM = compile_lines(
    r"\b(?:please|allowed|permitted|today|tonight|until|for now|this (?:week|time|sprint)|without|unless|absolutely|"
    r"just|rule)"
)
NOT_AN_OBJECT = compile_lines(
    r"(?:for|and|to|ahead|when|if|that|it$|this$|is|are|was|a (?:sec|moment|minute|bit)|just|only|yet|"
    r"sure)\b"
)
LEFT = compile_lines(
    r"""(?!an? )(?P<what>(?:(?! but | then )[^;:]){0,200}?) ?(?:well |exactly |completely )?\b
    (?:alone|(?<!on )(?<!in )(?<!at )(?<!to )the same(?=[,.!]|$| as| and| but)
        |as.is|as (?:it|they) (?:is|are|stands?)|the way (?:it is|they are)|untouched|unchanged|unmodified|intact
        |be(?=[,.!]|$)|where (?:it is|they are)|to me|in place|for (?:me|later|now)|(?P<held>on (?:hold|pause|ice))
            |(?P<out>out)(?! of (?:date|sync)))\b"""
)


def without_fillers(text: str) -> str:
    found = _LEADING.match(text)
    return text[found.end() :] if found else text


def is_order(text: str) -> bool:
    """Whether the text, or its last clause, tells the listener to do something."""
    return any(starts_with_verb(without_fillers(each)) for each in (text, *re.split(r"[,:] ", text.rstrip(", "))[-1:]))
