"""The surroundings that tell a prohibition from a report or a question."""

import re

from agentguard.guards.locks.parse.words import grammar, starts_with_verb
from agentguard.support.patterns import PatternSet, straighten

# Every phrasing holds one of these. RE2 finds them a hundred times as fast as the full patterns could.
_HINT_PATTERN = (
    r"(?:do|should|would|must|ca|are|'re)n'?t|prefer|\b(?:(?:no|not|nto|never|off|first|before|only|rather|stop|"
    r"quit|hold|wait)\b|nothing|nobody|cannot|avoid|refrain|resist|pause|freeze|halt|suspend|skip|exclud|omit|leav|"
    r"keep|stay|steer|without|out.of|frozen|for now|except|other than|ignore|disregard|apart|forbid|prohibit|banned|"
    r"remain|be left|just (?:a )?plan)|(?:thing|one|all|(?:every|each|all)(?: \S+){1,3}) but|"
    r"short of|refuse to|out of (?:the )?question|\bwaits|tell you when|"
    r"on (?:pause|ice)|\bd(?:nt|on.t|o ?.nt|onot)|w/o|neither|none of|\bsame|enough|forget|"
    r"too (?:early|soon)|m against|[sn]n'?t (?:need|have to|an option|to be)|"
    r"(?:sure|\bso|. that|which) [^.?!]*(?:s|wo)n'?t|"
    r"(?:limit|restrict|confin|capp)\w* (?:to|at|all|your|the|changes)|approval|be approved|sign.off|permission|"
    r"my (?:job|call|ok|resp|dec)|up to me|decided against|locally|stick (?:to|with)|\bstays|just (?:save|draft)|"
    r"read.only|n'?t (?:ask|tell|be needing|go in|belong)|(?:who|no one) (?:asked|told)|"
    r"instead of|pass on|won'?t (?:be )?(?:deploy|push|merg|commit|releas)|"
    r"myself|ourselves|manually|by hand|my own|\b(?:i'?ll|i will|let me|i'?m going to|i'?m gonna|i can) (?:\S+ ){0,3}"
    r"(?:handle|take care|do the|commit|push|force|merge|deploy|release|ship|publish|rebase|squash|tag|amend)"
)
_HINT = PatternSet([(True, _HINT_PATTERN)])

DONT = r"do(?: not|n'?t|nt't| nto)"
YOU = r"(?:you|u|we)"
# Words that may stand between a subject and its verb: "I really don't", "I'd much rather".
EMPHASIS = r"(?: (?:\w+ly|just|still|also|much|do)){0,2}"
# Verbs that ask for words, and for no change.
EXPLAIN = r"""(?:explain|describe|plan|propose|outline|discuss|review|research|investigate|diagnose|analy[sz]e|tell me
    |show me|look)"""

_FILLER = r"""(?:please|pls|plz|kindly|just|also|and|but|so|then|now|ok|okay|oh|ah|no|nope|yes|yeah|yep|hey|well|um+|uh+
    |actually|again|still|definitely|absolutely|seriously|really|simply|wait|however|obviously|btw|maybe|alright|right
    |sure|good|great|nice|cool|perfect|for now|this time|from now on|going forward|in future|whatever you do
    |by the way|until then|from here on|fyi|therefore|for the same reason|in any case|only(?= do)
    |remember|always|whatever happens|no matter what|first|next|finally|I said|like I said|let'?s
    |you can|you should|we should|we (?:need|have) to|I want to|try to
    |we (?:can|must)|I'd|I would|I want you to|I need you to|I'd like (?:you )?to|make sure (?:to|you)|be sure to
    |(?:can|could|would|will) (?:you|we))"""
_BREAK = r"(?:^|[,:;(–—.!]|\s-+\s)"
_LEADING_FILLERS = grammar(rf"(?:[\s,]*{_FILLER}\b)*[\s,]*")
_TRAILING_FILLERS = grammar(rf"[\s,(]*(?:\b(?:{_FILLER}|or)\b[\s,]*)*$")
_OPENS_CLAUSE = grammar(
    rf"""(?:{_BREAK}|\b(?:and|but|so|then|please|just|pls|plz)\b)\s*(?:{_FILLER}\s+){{0,5}}
    (?:(?:for|during) th(?:is|at|e rest of this) \w+ )?\W{{0,3}}$"""
)

# A question that asks for something to be done.
REQUEST = grammar(
    r"^\W*(?:\w+\W+){0,2}(?:can|could|would|will) (?:you|we)\b|\b(?:ok|okay|alright|please|understood|got it)\?$"
)
# The next three are searched for in the words before a cue. Someone else said what follows:
REPORTED = grammar(
    r"""(?<!\bI )(?<!\bI just )(?<!\bI've )\b(?:says?|said|saying|reads|wrote|states?|warns?|told (?:me|us)
    |tells (?:me|us)|titled)(?: that| to)?[,:]? (?:please )?$"""
)
# What follows is inside a dependent clause:
SUBORDINATE = grammar(
    r"""(?<![\w/.-])(?:if|when|whether|why|how|what|where|because|since|unless|although|which|who|whose|make sure|ensure
    |(?<=\w )(?<!\bin )(?<!\bof )(?<!\bon )(?<!\bto )(?<!for )(?<!with )(?<!but )(?<!and )that
    |(?:^|(?<=[,:;.] )|(?<=to )|(?<=and )|(?<=please )|(?<=you ))(?:check|verify)|so|think|thought|wonder|guess)
    (?![\w/-]|\.\w| is$)(?:(?! but | and )[^,:;(])*(?<!^so )(?<! so )(?<!which )$"""
)
# What follows is said of this:
SUBJECT = grammar(
    rf"""(?:{_BREAK}\s|^|\(|\b(?:but|because|remember|note that) )(?:{_FILLER} )*
    (?P<subject>(?:(?! but )[^,:;(]){{1,80}})$"""
)
# Words that make a bare noun phrase a rule, and no report.
FIRM = grammar(
    r"""\b(?:please|pls|allowed|permitted|today|tonight|until|till|for now
    |this (?:week|time|sprint|stage|point)|without|unless|absolutely|just|rule)"""
)
# What follows is a decision of the speaker's, which amounts to an order:
SPEAKER_WILL = grammar(
    r"""\b(?:I|we)(?:'?ll| will|'d rather|'d prefer to|(?:'d| would)? (?:like|prefer|want) to|(?:'ve| have)? decided to)
    (?: just)? $"""
)
# A condition that only the speaker can meet, which no report has.
AWAITS_THE_SPEAKER = grammar(r"(?:until|till?|before|unless) (?:I|we)\b")
# The speaker tells what came of trying something.
TELLS_OF_TRYING = grammar(r"\b(?:tried|ran|got|checked|looked|there(?:'s| is| are| was)|still|see)\b")
# A verb with a tense, which makes a noun phrase a statement.
FINITE = grammar(
    r"""\b(?:is|are|was|were|has|have|had|found|seems?|shows?|appears?|happens?|came|comes?|exists?|works?|get|got|ran
    |will|can|(?<!the )(?<!any )(?!checked bag|extended warr)(?<!-)\w+ed)\b"""
)


def may_forbid(text: str) -> bool:
    """A quick test that every prohibition passes, and most other text fails."""
    return bool(_HINT.find(straighten(text).encode(errors="replace")))


def without_fillers(text: str) -> str:
    """The text without an opening such as "ok, now please"."""
    return _LEADING_FILLERS.sub("", text, count=1)


def without_trailing_fillers(text: str) -> str:
    """The text without an ending such as "and please", which belongs to the next clause."""
    return text[:-40] + _TRAILING_FILLERS.sub("", text[-40:])


def opens_clause(before: str) -> bool:
    """Whether a new clause, with no subject of its own, starts after these words."""
    return _OPENS_CLAUSE.search(before) is not None


def is_order(text: str) -> bool:
    """Whether the text, or its last clause, tells the listener to do something."""
    last_clause = re.split(r"[,:] | - | so ", text.rstrip(", "))[-1]
    return starts_with_verb(without_fillers(text)) or starts_with_verb(without_fillers(last_clause))
