"""Reads the words after "don't": the verbs and their objects, the exceptions, and the condition."""

import re
from typing import NamedTuple

from agentguard.guards.locks.parse.lists import STATEMENT_WORD, Predicate, read_actions, read_objects
from agentguard.guards.locks.parse.words import grammar, starts_with_verb

__all__ = ["Clause", "Predicate", "read_clause", "starts_with_verb"]


class Clause(NamedTuple):
    """What one prohibition rules out."""

    predicates: list[Predicate]
    allowed: list[str]  # What follows "except".
    condition: str  # From "until", "unless" or the like onwards.
    end: int  # How much of the text it takes.

    @property
    def first(self) -> Predicate:
        """The first verb and object."""
        return self.predicates[0]


_EXCEPT = "except"
_NO_CLOCK = r"(?! (?:\d\d?(?::\d\d| ?[ap]m)|noon))"
_BODY_END = grammar(
    rf"""(?=[ ,–—:).!?;…-]|$)(?:
    ,(?= if [^,;.]{{1,80}}, \w)|(?P<condition>,? (?:until|till|til|unless|before{_NO_CLOCK}
        |after{_NO_CLOCK}|as long as|while|when|whenever|during|once|if
        |without|even|by default
        |(?<!, )(?:I|we|you)(?= (?:just |already )?(?:had|have \w+ed|made|wrote|(?!need)\w+ed|(?:are|did|have)n't)\b)
        |(?:that|who|which|where)(?= (?:is|are|was|were|ha[sv]e?|you|I|we|will|would|works|\w+n't)\b))\b)
    |(?P<except>,? \(?(?:except(?: for)?|other than|apart from|aside from|besides|outside(?: of)?|save for
        |with the exception of)\b|(?:(?<=thing)|(?<=anyone)|(?<=where)|(?<=everyone)) but\b)
    | (?:because|since|so|tho(?:ugh)?|although|otherwise|or else|just(?! yet)|instead|rather|then|but|which|only
        |as(?= (?:it|they|we|I|you|mine|that|this|those)\b)|and (?:then|just|also|I|we|you|it)|it's|that's
        |they're|I'll|I'm
        |(?:it|that|that one|they) (?:is|are|was|takes|costs|will|would|breaks|works|keeps|\w+n't)
        |it \w+s(?= (?:up|the|my|our|a)\b)
        |its(?= (?:(?:too|a|my|not|so|already|still|just|\w+day)\b|\d))
        |cause|cuz|bc|coz|(?:I|we)(?= \w)|im|ive|thats|theres|and always
        |we'll|we're|let's|(?:like )?I (?:said|told you)|to (?:make|see|get|fix|avoid|keep|ensure)
        |to (?-i:[a-z]+)(?= (?:the|a|an|my|those|these) \w| (?:it|them)\b)(?<!\bme)(?<!\bus)(?<!\ball)
        |to (?:reproduce|test|try|check)(?=[,.!]|$))\b
    |(?:(?<= yet)|(?<= again))[ ]
        (?!(?:to|on|in|into|from|for|with|or|and|nor|today|please|either|this|the|any|my|it)\b)(?=\w)
    | (?:-+|[–—]) |[–—]|-- | \(|\)(?<!\(\))|: |[.!?;…,]{{0,9}}$)"""
)
_CONDITION_END = re.compile(r", | but | and | - |[–—)]|[.!?;]{0,9}$")
_INTRODUCTION = grammar(r"(?:(?:do |any of )*(?:the following|these|this)(?: things)?)?: ")
_OPENS_LIST = grammar(r" (?:any of )?(?:the following|these|those)(?: \w+)?$")
# An adverb of habit makes a statement, as in "don't usually push", so it is left for the reader to refuse.
_ADVERB = (
    r"(?!(?:app|rep|supp|re|comp|multip|imp|tal|ral|reapp|usual|normal|general|typical|current|necessari)ly)\w{2,}ly"
)
_ASIDE = r"""(?:under|in) any (?:circumstances?|case)|for (?:any reason|now|the moment|the time being)|no matter what
    |at (?:all|any (?:point|time|cost)|this (?:point|stage|time))|on (?:your own|any account)|right now"""
_BEFORE_VERB = grammar(
    rf"""(?:(?:, [^,]{{1,40}},(?= \w)|\([^()]{{1,40}}\)|[–—-] [^,–—]{{1,40}}? [–—-]
    |{_ASIDE}|{_ADVERB}|ever|even|just|yet|also|again|now|please|auto|wanna|(?:you|u) dare(?: to)?
    |hard(?=[ -]delete)|hand(?=[ -](?:edit|modify|patch|change|update|write)\b)
    |bother(?: to)?(?= \w+ing| to)|(?:try|attempt|rush|start|proceed) (?:to|and)|go (?:ahead )?and
    |go(?= (?:modify|change|edit|delete|add|fetch|install)\b)
    |\w+(?: straight| right)? (?:in)?to(?= (?:fix|implement|cod|writ|chang|edit|mak)ing\b)
    |(?:go|start|keep|be|try)(?= \w+ing\b)|git(?= (?:commit|push|pull|merge|rebase|stash|tag|reset|checkout)\b)
    |(?:pip|npm|brew|apt)(?= (?:install|publish)\b)),?[ -]){{0,6}}"""
)
_ANY_THING = re.compile(r"\b(?:any|all|every) \w+$")


def read_clause(text: str, *, gerund: bool = False, verb: str = "") -> Clause:
    """Reads text that starts with a verb, or with the object of `verb`, up to where the next clause begins."""
    start = _end_of(_INTRODUCTION, text, 0)
    if not verb:
        start = _end_of(_BEFORE_VERB, text, start)
    body, stop = _body(text, start)
    predicates, length = read_objects(body, verb) if verb else read_actions(body, gerund=gerund)
    if length < len(body):
        return Clause(predicates, [], "", stop.start() - len(body) + length)
    if verb != _EXCEPT and _opens_exceptions(body, stop):
        exceptions = read_clause(text[stop.end() + 1 :], verb=_EXCEPT)
        allowed = [each.object for each in exceptions.predicates]
        return Clause(predicates, allowed, exceptions.condition, stop.end() + 1 + exceptions.end)
    if stop["condition"]:
        end = _first(_CONDITION_END, text, stop.end()).start()
        return Clause(predicates, [], text[stop.start() : end].strip(", "), end)
    return Clause(predicates, [], "", stop.start())


def _body(text: str, start: int) -> tuple[str, re.Match[str]]:
    """The verbs and objects, and what ends them. They run on past the colon of "touch these files: a, b"."""
    stop = _first(_BODY_END, text, start)
    body = text[start : stop.start()]
    if stop[0] != ": ":
        return body, stop
    opener = _OPENS_LIST.search(body[-60:])
    if opener is None and " " in body:
        return body, stop
    if opener:
        body = body.removesuffix(opener[0])
    list_end = _first(_BODY_END, text, stop.end())
    return f"{body} {text[stop.end() : list_end.start()]}", list_end


def _opens_exceptions(body: str, stop: re.Match[str]) -> bool:
    """Whether "except" follows, or a "but" that means it, as in "any branch but dev"."""
    if stop["except"]:
        return True
    if stop[0] != " but" or not _ANY_THING.search(body[-60:]):
        return False
    rest = stop.string[stop.end() : stop.end() + 60].strip()
    return not (
        starts_with_verb(rest) or STATEMENT_WORD.search(rest) or rest.startswith(("do", "please", "just", "if"))
    )


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def _first(pattern: re.Pattern[str], text: str, start: int) -> re.Match[str]:
    found = pattern.search(text, start)
    assert found is not None, "The pattern matches at the end of any text."
    return found
