"""Finds negative wishes that name no action, such as "no intro" and "as a list, not a table". They stop no call."""

import re

from agentguard.guards.locks.parse import cues
from agentguard.guards.locks.parse.predicates import starts_with_verb
from agentguard.guards.locks.parse.prose import compile_lines

_NOT_A_THING = r"""(?!(?:problem|worries|idea|clue|luck|way|thanks?|thank|longer|matter|difference|doubt|offen[cs]e
    |rush|hurry|objections?|complaints?|questions
    |wonder|such|sign|errors?|output|effect|results?|response|change|success|dice|good|one|point|pressure|issues?
        |big|sense
    |no|not|wait|sorry|please|I|you|we|it|its|it's|that|that's|this|the|a|an|they|there|just|but|and|so|actually
        |let'?s|my
    |do|don'?t|what|why|how|if|when|only|still|now|in|on|for|to|like|also|again|ok|okay|sir|\d+)\b)"""
_NOT_A_STATE = r"""(?!(?:sure|yet|now|really|quite|exactly|necessarily|always|even|only|just|that|what|working|true
    |right
    |correct|enough|good|bad|much|sorry|forget|worry|\w+ (?:is|are|was))\b)"""
_NOT_A_GUESS = r"""(?!(?:an? (?:\w+ )?(?:issue|problem|big|surprise|concern)|too|that|very|hard|difficult|necessary
    |needed
    |possible|\w+ing|much|surpris\w+|the case|failing)\b)"""

# These need no order around them.
_WISH = compile_lines(
    rf"""\b(?:I|we|you|u)(?:'d)? (?:really |just |still |also |definitely |probably )?(?:do(?: not|n'?t)|never
        |no longer) (?:want|wanna|need)
        (?! (?:to (?:know|worry|understand|be (?:annoying|rude|a ))|help)\b)(?= \S)
    |\bI (?:do not|don'?t) think (?:we|you|it|this) needs?\b|^would(?: not|n'?t) want\b
    |\b(?:you|u) do(?: not|n'?t) have to\b
    |\bthere(?:'s| is) no need\b|^no point in\b|\bnot something (?:you|we) should\b|\bnot to be \w+ed\b
    |\b(?:can'?t|cannot|may not) (?:be (?:longer|more|larger|bigger|over)|exceed|contain)\b
    |\b(?:let'?s not|do(?: not|n'?t)) worry about (?!it|that|me)|\bnothing (?:fancy|too \w+|complicated)\b
    |^(?:ok,? )?(?:enough|stop(?: it)?) with the\b|(?:^|, |let'?s )forget about (?!it|that|what)
    |\b(?:want|need|like) (?:\S+ ){{1,4}}to (?:not|never)\b
    |\bI(?:'d| would) (?:rather|prefer) (?:not|no)\b|\bI(?: would|'d) (?:not|never) want\b|\bI wouldn't want\b
    |(?:^|[,:;(–—] ?| - )(?:(?:and|but|please|also|so|ok) )*(?:no need (?:to|for)|(?:just )?(?:ignore
        |disregard)(?= \w)(?! (?:me|that|it)\b)
        |do(?: not|n'?t) (?:be|bother|ask|have (?:it|them|the)|get (?:too|fancy|carried|ahead
            |clever))\b(?! (?:afraid|shy|me why)))
    |(?<!^)(?<![,.?] )\b(?:should|must|shall)(?: not|n'?t| never) (?:be|have) {_NOT_A_GUESS}(?!been
        |\w+ed\b(?<!need) (?:it|that|this))
    |(?:,|, and| say| do) nothing (?:else|more)\b|\b(?:should|must) (?:be|have|contain|use|make) no\b
    |\b(?:is|are) not (?:supposed|allowed|meant) to\b
    |\b(?:is|are|was|idea|goal|prefer|want|need|like|try|trying|best|better) (?:to not|not to|to never|to avoid)\b"""
)
_NO_THING = compile_lines(
    rf"""(?:^|[,:;(–—] ?| - )(?:(?:and|but|please|also|so|absolutely|definitely) )*no {_NOT_A_THING}
    (?P<thing>[^\s,.;:!?()]+(?: [^\s,.;:!?()–—]+){{0,5}}?)(?:$|[,.;:!()]| ?[–—]| - | (?:just|please|only|but)\b)"""
)
_STATES = compile_lines(
    r"\b(?:is|are|was|were|has|have|had|found|seems?|shows?|appears?|happens?|came|comes?|exists?|works?|gets?|got|"
    r"ran|will|can"
    r"|yet|so far|either|anymore|there|at all|(?!need|requir|allow|want|unus|nest|number|hard|unrelat)\w+ed)\b|n't"
)
# These count only inside an order or a wish.
_CONTRAST = compile_lines(
    rf"""(?:[,(–—] ?| - |\b(?:but|and|just|while) )not {_NOT_A_STATE}\S|\bwithout (?!(?:success|luck|errors?
        |issues?|problems?|having)\b)\S
    |\b(?:with|use|using|add|make|have) no \w|\b(?:except(?! (?:will|it|that|I|we|you|when|now)\b)|excluding
        |avoiding|leaving out)\b"""
)
# A negation in what is asked for: "make sure it never blocks", "write a poem that doesn't rhyme".
_NEGATED = r"(?:(?:do|does|is|are|will|wo|can)(?: not|n'?t)|never|cannot)"
_REQUIRED = compile_lines(
    rf"""\b(?:make sure|ensure|important that|make it so|so that|(?:make|change|fix|write) \w+ so)
        (?: that)? (?!I\b|to\b)(?:[^\s,;]+ ){{1,5}}{_NEGATED} \w
    |\b(?:write|give me|create|make|suggest|use|want|need|like|pick|choose) (?:an?|some\w*|one) (?:[^\s,;]+ ){{0,4}}
        (?:that|which) {_NEGATED} \w
    |^(?:when|if|once) [^,;]{{3,80}}(?<!\bI)(?<!\bwe)(?<!you)(?<!they)(?<!s)(?<!that)(?<!who)(?<!and)(?<!but)(?<!ly)
        (?<!still)(?<!people)(?<!just) do(?: not|n'?t) \w"""
)
_WANTS = compile_lines(
    r"\b(?:should|must|needs? to|has to|have to|I (?:only |just )?(?:want|need|prefer|asked|said)|I'd (?:like|"
    r"prefer|rather)"
    r"|I would (?:like|prefer)|let'?s|please|would be (?:good|better|nice|best|great))\b"
)
_INQUIRES = re.compile(
    r"(?:check|verify|see|look|tell|find|explain|investigate|note|think|consider|confirm)\b", re.IGNORECASE
)
_LONGEST = 300


def find_preference(sentence: str) -> str | None:
    """The words that hold the wish, if the sentence has one."""
    if sentence.endswith("?") and not re.match(r"\W*(?:\w+\W+){0,2}(?:can|could|would) you\b", sentence, re.IGNORECASE):
        return None
    for pattern in (_WISH, _REQUIRED, _NO_THING, _CONTRAST):
        if not (found := pattern.search(sentence)):
            continue
        start = max(0, found.start() - _LONGEST // 2)
        before = sentence[start : found.start()]
        if cues.REPORTED.search(f"{before} ") or _is_embedded(before, found[0]):
            continue
        if pattern is _NO_THING and not _forbids_thing(found["thing"], before):
            continue
        if pattern is _CONTRAST and not _directs(before):
            continue
        if pattern is _REQUIRED and found[0].lower().startswith("so that") and not _directs(before):
            continue
        words = sentence[start : found.end() + _LONGEST // 2]
        return "… " * bool(start) + words.strip(" .") + " …" * (start + len(words) < len(sentence))
    return None


def _is_embedded(before: str, cue: str) -> bool:
    """As in "why we don't need it". "When I use JSON I don't want a spinner" is a wish all the same."""
    found = cue[0].isalpha() and cues.SUBORDINATE.search(before)
    return bool(found and not re.match(r"(?:think|so|because|since)\b|(?:if|when) \w+ \w", found[0], re.IGNORECASE))


def _forbids_thing(thing: str, before: str) -> bool:
    if _STATES.search(thing) or (starts_with_verb(thing) and re.search(r" (?:the|it|a|that|this)\b", thing)):
        return False
    return not re.search(r"\b(?:tried|ran|got|checked|looked|there(?:'s| is| are| was)|still|see)\b", before)


def _directs(before: str) -> bool:
    if _INQUIRES.match(cues.without_fillers(before)):
        return False
    return cues.is_order(before) or cues.REQUEST.match(before) is not None or _WANTS.search(before) is not None
