"""Finds negative wishes that name no action, such as "no intro" and "as a list, not a table". They stop no call."""

import re
from collections.abc import Callable

from agentguard.effects.options import looks_like_file
from agentguard.guards.locks.parse import cues
from agentguard.guards.locks.parse.cues import DONT, EMPHASIS
from agentguard.guards.locks.parse.words import grammar, head_noun, noun_phrase, starts_with_verb
from agentguard.language.screening import Screened
from agentguard.language.vocabulary import SHIPPED_WORDS

_CHARS_AROUND = 150  # How much of a long sentence is kept on either side of the wish.
_PARTS_OF_ANSWERS = SHIPPED_WORDS.stems("prohibitions.parts_of_answers")
_CLAUSE_START = r"(?:^|[,:;(–—] ?| - | (?=so no ))(?:(?:and|but|please|also|so|ok|absolutely|definitely|I said) )*"
_NO_NOUN = r"(?:no|not|to|in|on|for|with|when|if|of|at|from|and|or|that|I|we|you|it|be|by)\b"

# "I don't want a spinner", "we don't need to support py2".
_NOT_WANTED = rf"""\b(?:I|we|you|u)(?:'d)?{EMPHASIS} (?:{DONT}|never|no longer) (?:want|wanna|need)
        (?! (?:to (?:know|worry|understand|be (?:annoying|rude|a )|bother|waste|miss|lose my)
            |help|anything else)\b)(?= \S)
    |\bI {DONT} think (?:we|you|it|this) needs?\b|^would(?: not|n'?t) want\b|\b(?:you|u) {DONT} have to\b
    |\b(?:want|need|like) (?:\S+ ){{1,3}}(?<!due )to (?:not|never)\b
    |\bI(?:'d| would){EMPHASIS} (?:rather|prefer) (?:not|no)\b|\bI(?: would|'d) (?:not|never) want\b|\bI wouldn't want\b
    |\b(?:is|are|was|idea|goal|prefer|want|need|like|try|trying|best|better) (?:to not|not to|to never|to avoid)\b"""
# "No need for a wrapper", "forget about Windows", "don't be so wordy".
_WAVED_AWAY = rf"""\bthere(?:'s| is) no need\b|^no point in\b|^no (?:\w+ )?changes needed (?:for|to|in)\b
    |\b(?:let'?s not|{DONT}) worry about (?!it|that|me)
    |\bnothing (?:fancy|too \w+|complicated)\b|(?:,|, and| say| do) nothing (?:else|more)\b
    |^(?:ok,? )?(?:enough|stop(?: it)?) with the\b|(?:^|, |let'?s )forget about (?!it|that|what)
    |{_CLAUSE_START}(?:no need (?:to|for)(?! (?:apologi|worry|thank))|(?:just )?(?:ignore|disregard)(?= \w)
        (?! (?:me|that|it)\b)
        |{DONT} (?:be|bother|ask|have (?:it|them|the(?= \w+ (?:return|print|throw|call|do)\b))
            |get (?:too|fancy|carried|ahead|clever))\b(?! (?:afraid|shy|me why)))"""
# "Answers should not be long", but not "that shouldn't be a problem", which is a guess.
_SPECIFIED = r"""(?<!^)(?<![,.?] )\b(?:should|must|shall)(?: not|n'?t| never) (?:be|have) (?!been
        |\w+ed\b(?<!need)(?: (?:it|that|this)|\W*$)
        |(?:an? (?:\w+ )?(?:issue|problem|big|surprise|concern)|too|that|very|hard|difficult|necessary|needed|possible
            |\w+ing|much|surpris\w+|the case)\b)
    |\b(?:should|must) (?:be|have|contain|use|make) no\b|\b(?:is|are) not (?:supposed|allowed|meant) to\b
    |\b(?:can'?t|cannot|may not) (?:be (?:longer|more|larger|bigger|over)|exceed|contain)\b
    |\bnot something (?:you|we) should\b|\b(?:is|are)(?: not|n'?t) to be \w+ed\b"""
_NEGATED = r"(?:(?:do|does|is|are|will|wo|can)(?: not|n'?t)|never|cannot)"
# "Make sure it never blocks", "write a poem that doesn't rhyme", "when it is empty don't show it".
_REQUIRED = rf"""\b(?:make sure|ensure|important that|make it so|(?:make|change|fix|write) \w+ so)
        (?: that)? (?!I\b|to\b)(?:[^\s,;]+ ){{1,5}}{_NEGATED} \w
    |\b(?:write|give me|create|make|suggest|use|want|need|like|pick|choose) (?:an?|some\w*|one) (?:[^\s,;]+ ){{0,4}}
        (?:that|which) {_NEGATED} \w
    |^(?:when|if|once) [^,;]{{3,80}}(?<!\bI)(?<!\bwe)(?<!you)(?<!they)(?<!s)(?<!that)(?<!who)(?<!and)(?<!but)(?<!ly)
        (?<!still)(?<!people)(?<!just) {DONT} \w"""
# "No intro".
_NO_THING = rf"""{_CLAUSE_START}no (?!(?:problem|worries|idea|clue|luck|way|thanks?|longer|matter
    |difference|doubt|offen[cs]e
        |rush|hurry|objections?|complaints?|questions|wonder|such|sign|errors?|output|effect|results?|response|change
        |success|dice|good|one|point|pressure|issues?|big|sense|need|(?:\w+ )?reason|no|not|wait|sorry|please|I|you|we
        |its?|it's|that|that's|this|the|an?|they|there|just|but|and|so|actually|let'?s|my|do|don'?t|what|why|how|if|when
        |only|still|now|in|on|for|to|like|also|again|ok|okay|sir|\d+)\b)
    (?P<thing>!?[^\s,.;:!?()]+(?: [^\s,.;:!?()–—]+){{0,5}}?)(?:$|[,.;:!()]| ?[–—]| -[ ]
        | (?:just|please|only|but|and no)\b)"""
# "Use httpx, not requests", "do it without regex". These are wishes only inside an order.
_CONTRAST = rf"""(?:[,(–—] ?| - |\b(?:but|and|just|while) )not (?!(?:sure|yet|now|really|quite|exactly
    |necessarily|always|even
        |only|just|that|what|working|true|right|correct|enough|good|bad|much|sorry|forget|worry|when|because
        |\w+ (?:is|are|was))\b)\S
    |\bwithout (?!(?:success|luck|errors?|issues?|problems?|having|it|that|those|them)\b)\S
    |\b(?:with|use|using|add|make|have) no \w|\bso that (?!I\b)(?:[^\s,;]+ ){{1,5}}{_NEGATED} \w
    |\b(?:except(?! (?:will|it|that|I|we|you|when|now)\b)|excluding|avoiding|leaving out)\b
    |\b(?:should|must|needs? to|has to) (?:\w+ly |also )?(?:exclude|skip|omit|ignore|avoid|leave out)\b"""

_ADOPTING = r"(?:using|adding|doing|(?:moving|switching|migrating) to|going (?:with|to use))"
_REPLACES = r"""(?:\b(?:use|using|stick (?:to|with)|go with|switch to|prefer) [^,;.]{1,50}?,?[ ]
    (?:and |but )?(?:not|never|instead of|rather than)
    |\b(?:run|test) [^,;.]{1,50}?,? (?:and |but )?never(?: against| on| with)?(?= the ))"""
# "We use pnpm here, not npm", "we decided against Tailwind".
_CHOSEN_AGAINST = (
    rf"""{_REPLACES} |\b(?:decided against|not interested in|we {DONT} use|we(?:'re| are) not {_ADOPTING}) (?=\w)"""
)
_THING = rf"(?:(?!{_NO_NOUN})[^\s,;?]+ ){{0,3}}?(?!{_NO_NOUN})[^\s,;?]*(?:[^\s,;.!?():]|\(\))"
_TURNED_DOWN = grammar(
    rf"""(?:{_REPLACES}|decided against|not interested in(?: \w+ing)?
        |(?<!so we )(?:{DONT}|never) (?:want(?: to see)?|need|use|bother with)|not {_ADOPTING}|no need for
        |(?:{_CLAUSE_START}| and | must be )no(?: more)?(?! [^,;.]* yet\b)|with no|without(?: using| adding)?)[ ]
    (?P<thing>(?!(?:you|it|that|this|them|\w+ing)\b){_THING}(?: or {_THING})?
        (?: in (?:(?:the|my|our|this|your|commit|PR) (?:\w+ )??\w+|commits|PRs))??)
    (?: (?:please|pls|needed|here|anywhere(?: in the \w+)?|at all|right now|today|yet|either|though|at this \w+
        |(?:for|around|as part of) (?:this|that|it|now|me|the \w+)(?: one| \w+)?|thanks))*
    (?=[.!)]*$|[,;]| - | ?[–—]| (?:just|because|since|but|like|and no|even|unless|until|till)\b)"""
)

_IN_A_PLACE = grammar(r"\b(?:no|nothing) (?:[\w-]+ ){0,4}?(?:in|under|to) @?(?P<place>[\w./-]*[\w/])(?![\w:])")
_STATEMENT = grammar(
    r"""\b(?:is|are|was|were|has|have|had|found|seems?|shows?|appears?|happens?|came|comes?|exists?|works?|gets?|got|ran
    |will|can|should|must|yet|so far|either|anymore|there|at all
    |(?!need|requir|allow|want|unus|nest|number|hard|unrelat)(?<!-)\w+ed)\b
    |n't|\b(?:errors?|failures?|warnings?|issues?|problems?|changes?|updates?|reply)$"""
)
_INSISTS = grammar(r"\b(?:please|pls|plz|only|just|I said)\b|!")
_WANTS = grammar(
    r"""\b(?:should|must|needs? to|has to|have to|I (?:only |just )?(?:want|need|prefer|asked|said)
    |I(?:'d| would) (?:like|prefer|rather)|let'?s|please|would be (?:good|better|nice|best|great))\b"""
)
_INQUIRES = grammar(
    r"(?:check|verify|see|look|tell|find|explain|investigate|note|think|consider|confirm|help|let me)\b"
)
_FOLLOWS_FROM_A_REASON = grammar(r"\W*so no ")
_NO_NAME = grammar(r"ly$|->|=")
_ASKS = grammar(r"(?:does|is|are|why|how|what|should|confirm)\b")
_GUESSES = grammar(r"\b(?:there (?:must|should) be|must (?:be|have))\b")
_STILL_ASSERTS = grammar(r"(?:think|so|because|since)\b|(?:if|when) \w+ \w")
_POLITE_ORDER = grammar(r"\W*(?:\w+\W+){0,2}(?:can|could|would) you\b")


def find_preference(sentence: str) -> str | None:
    """The words that hold the wish, if the sentence has one."""
    if sentence.endswith("?") and not _POLITE_ORDER.match(sentence):
        return None
    for number, pattern in _PATTERNS.candidates(sentence):
        is_wish = _KINDS[number][1]
        found = pattern.search(sentence)
        if found is None:
            continue
        before = sentence[max(0, found.start() - _CHARS_AROUND) : found.start()]
        if not cues.REPORTED.search(f"{before} ") and not _is_embedded(found, before) and is_wish(found, before):
            return _excerpt(found)
    return None


def unwanted_things(sentence: str) -> list[str]:
    """The things that a wish turns down, where a few words name each and nothing limits the wish."""
    if _ASKS.match(sentence):
        return []
    things = (thing for found in _TURNED_DOWN.finditer(sentence) for thing in found["thing"].split(" or "))
    return [thing for thing in things if not (_STATEMENT.search(thing) or _NO_NAME.search(thing))]


def unwanted_place(sentence: str) -> str:
    """The file or folder that a wish keeps something out of, as in "no manual entry in CHANGELOG.md"."""
    found = _IN_A_PLACE.search(sentence)
    return found["place"] if found and looks_like_file(found["place"]) else ""


def _is_embedded(found: re.Match[str], before: str) -> bool:
    """As in "why we don't need it". "When I use JSON I don't want a spinner" is a wish all the same."""
    clause = cues.SUBORDINATE.search(before)
    return found[0][0].isalpha() and clause is not None and not _STILL_ASSERTS.match(clause[0])


def _always(found: re.Match[str], before: str) -> bool:
    return True


def _rules_thing_out(found: re.Match[str], before: str) -> bool:
    """In a longer remark "no stdout" is a report, unless an order or a plea goes with it."""
    thing = found["thing"]
    if _STATEMENT.search(thing) or cues.TELLS_OF_TRYING.search(before):
        return False
    if starts_with_verb(thing) and re.search(r" (?:the|it|a|that|this)\b", thing):  # "No use the blue one."
        return False
    is_terse_rule = (
        found.start() == 0 and noun_phrase(thing).count(" ") < 3 and not found[0].endswith((" - ", ")"))
    )  # "No jQuery."
    nearby = found.string[max(0, found.start() - _CHARS_AROUND) : found.end() + 20]
    if _FOLLOWS_FROM_A_REASON.match(found[0]):
        return True
    if is_terse_rule or head_noun(thing) in _PARTS_OF_ANSWERS or _INSISTS.search(nearby):
        return True
    return _is_in_order(found, before)


def _is_in_order(found: re.Match[str], before: str) -> bool:
    """Whether the words up to the match ask for something to be made, and not merely to be looked into."""
    if _INQUIRES.match(cues.without_fillers(before)) or _GUESSES.search(before):
        return False
    return cues.is_order(before) or bool(cues.REQUEST.match(before) or _WANTS.search(before + found[0]))


def _excerpt(found: re.Match[str]) -> str:
    start, end = max(0, found.start() - _CHARS_AROUND), found.end() + _CHARS_AROUND
    words = found.string[start:end].strip(" .")
    if start:
        words = f"… {words}"
    if end < len(found.string):
        words = f"{words} …"
    return words


# Each pattern, and what else must hold for a match to be a wish.
_KINDS: tuple[tuple[str, Callable[[re.Match[str], str], bool]], ...] = (
    (_NOT_WANTED, _always),
    (_CHOSEN_AGAINST, _always),
    (_WAVED_AWAY, _always),
    (_SPECIFIED, _always),
    (_REQUIRED, _always),
    (_NO_THING, _rules_thing_out),
    (_CONTRAST, _is_in_order),
)
_PATTERNS = Screened(pattern for pattern, _ in _KINDS)
