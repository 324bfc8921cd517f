"""What every phrasing is given and returns, and the reading of a verb that most of them share."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from agentguard.guards.locks.parse import cues
from agentguard.guards.locks.parse.bans import Ends, Force
from agentguard.guards.locks.parse.predicates import Clause, Predicate, read_clause
from agentguard.guards.locks.parse.words import grammar, is_known_verb, starts_with_verb
from agentguard.language.stems import stem
from agentguard.language.vocabulary import SHIPPED_WORDS


class Cue(NamedTuple):
    """The words that a phrasing's pattern matched, in lower case, and the text on either side."""

    before: str
    words: str
    after: str

    @property
    def opens_clause(self) -> bool:
        """Whether it stands where an order would."""
        return cues.opens_clause(self.before)

    @property
    def is_subordinate(self) -> bool:
        """Whether it is inside a dependent clause, as in "check why we don't want it"."""
        return cues.SUBORDINATE.search(self.before) is not None


class Prohibition(NamedTuple):
    """What a phrasing rules out. `force` and `ends` are set only where the phrasing itself settles them."""

    clause: Clause
    reach_back: int = 0  # How many characters before the cue belong to it.
    force: Force | None = None
    ends: Ends | None = None
    quotes_back: int = 0  # How many characters before the cue its text needs, though they may order something too.


class GrammaticalSubject(NamedTuple):
    """What the words of a cue are said of, and how many characters before the cue it starts."""

    text: str
    reach_back: int


CueReader: TypeAlias = Callable[[Cue], Prohibition | None]


class Phrasing(NamedTuple):
    """One way of saying a prohibition."""

    pattern: str
    read: CueReader
    starts_afresh: bool  # It ends the list of an earlier prohibition, as in "don't push and don't merge".


def phrasing(pattern: str, *, starts_afresh: bool = False) -> Callable[[CueReader], Phrasing]:
    """A decorator that pairs a reader with its pattern, which is written as for `grammar`."""
    return lambda read: Phrasing(pattern, read, starts_afresh)


GERUND = grammar(r"(?:\w+ly |force.|ever )?(?!(?:any|every|some|no)thing|(?:br|str|th|p|r)ing\b)\w+ing\b")
# After a cue that takes a noun, these show that none follows: "skip to step 3", "wait for a bit".
NOT_AN_OBJECT = grammar(
    r"(?:for|and|to|ahead|when|if|that|it$|this$|is|are|was|a (?:sec|moment|minute|bit)|just|only|yet|sure)\b"
)
_NO_ORDER = SHIPPED_WORDS.stems("prohibitions.stative_verbs") | SHIPPED_WORDS.stems("prohibitions.not_verbs")
_ORDER_ALL_THE_SAME = grammar(
    r"""work (?:on|in)|look (?:at|in|into|inside)|get rid|ask (?:me|for|the|any|more|questions|clarif)|bother (?!with)\w
    |be (?!afraid|shy|sorry|surprised|alarmed|scared|able|a |an |\w+ed\b|\w+ing\b)"""
)
_LAST_CLAUSE = grammar(r"(?:^|[,:;] | and | then | but )((?:(?! and | then | but )[^,:;])+),? ?$")
_SHARES_ITS_SUBJECT = grammar(r"(.+?) (?:is|are|was|were|has|have|works?|comes?|belongs?) .* and")
_RESULT = grammar(r"\bso (?!that\b)")  # Before a rule, "so" leads to a result and not to a purpose.
_LAST_NAME = grammar(r"(\S*[`/._-]\S*[\w`/])[\s,(]*$")
_IDIOM = grammar(r"get me wrong|give up|hold back|take (?:it|this) (?:personally|the wrong)|make sense|stop\W*$")
_GOES_ON_WITH = grammar(r"(?:proceed|go ahead|go through|move forward) with (?=the |my |any )")
_DONE_TO_SPEAKER = grammar(r"(?:be|being|get|getting) (?=(\w+(?:ed|ent))\b)")
_HANDED_TO_PERSON = grammar(
    r"""(?:(?:speak|talk|deal)(?:ing)? (?:to|with) |involv(?:e|ing)[ ]
        |(?:be|get)(?:t?ing)? (?:passed|handed|put) (?:\w+ )?to )
    (?:an? (?:\w+ )?|another |any other )?(?:(?:any|some)one(?: else)?|human(?: agent)?
        |agent|representative|supervisor|person)\b"""
)


def order_before(cue: Cue) -> str:
    """The clause before the cue if it is an order, or else an empty string."""
    last = _LAST_CLAUSE.search(cue.before)
    text = cues.without_fillers(last[1]) if last else ""
    return text if starts_with_verb(text) else ""


def subject_before(cue: Cue) -> GrammaticalSubject | None:
    """The grammatical subject. In "the spec is signed off and must not change" it is that of the earlier verb."""
    start = len(cue.before) - len(_RESULT.split(cue.before)[-1])
    found = cues.SUBJECT.search(cue.before[start:])
    if found is None or cues.SUBORDINATE.search(cue.before[start:]):
        return None
    text, start = found["subject"].strip(), start + found.start("subject")
    if text.lower() in ("", "and", "or", "but"):
        return None
    if shared := _SHARES_ITS_SUBJECT.fullmatch(text):
        text = shared[1]
    elif text.lower() in ("which", "that", "it") and (name := _LAST_NAME.search(cue.before[:start])):
        text = name[1]
    return GrammaticalSubject(text, len(cue.before) - start)


def is_stative_verb(verb: str) -> bool:
    """Whether the word names a state, as "know" and "be" do, or is no verb at all."""
    return stem(verb) in _NO_ORDER


def is_stative(predicate: Predicate) -> bool:
    """Whether "don't" before these words gives no order: "don't know", "don't get me wrong"."""
    text = f"{predicate.verb} {predicate.object}"
    if not predicate.verb[:1].isalpha() or _IDIOM.match(text):
        return True
    return is_stative_verb(predicate.verb) and not _ORDER_ALL_THE_SAME.match(text)


def forbid_action(text: str, *, force: Force | None = None, ends: Ends | None = None) -> Prohibition | None:
    """Rules out the verbs that the text starts with, if they are actions."""
    if goes_on := _GOES_ON_WITH.match(text):
        clause = read_clause(text[goes_on.end() :], verb="do")
        return Prohibition(clause._replace(end=goes_on.end() + clause.end), force=force, ends=ends)
    clause = read_clause(text, gerund=GERUND.match(text) is not None)
    if is_stative(clause.first):
        return None
    return Prohibition(clause, force=force, ends=ends)


def forbid_on_speaker(text: str) -> Prohibition | None:
    """Rules out what would be done to the speaker: "be charged", "speak to another agent"."""
    if handed := _HANDED_TO_PERSON.match(text):
        return Prohibition(Clause([Predicate("transfer", "me")], [], "", handed.end()))
    passive = _DONE_TO_SPEAKER.match(text)
    if passive is None or not is_known_verb(passive[1]):
        return None
    clause = read_clause(text[passive.end() :])
    verb, rest = clause.first
    # Wherever a transfer leads, it is the same call.
    predicate = Predicate("transfer", "me") if stem(verb) == "transfer" else Predicate(verb, f"me {rest}".strip())
    return Prohibition(clause._replace(predicates=[predicate], end=passive.end() + clause.end))


def done_to(subject: str, passive: Clause) -> Clause:
    """Makes the subject of passive verbs their object: "a and b" with "moved" gives "moved a" and "moved b"."""
    things = [each.object for each in read_clause(subject, verb=passive.first.verb).predicates]
    pairs = [Predicate(verb, f"{thing} {rest}".strip()) for verb, rest in passive.predicates for thing in things]
    return passive._replace(predicates=pairs)
