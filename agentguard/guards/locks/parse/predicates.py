"""Reads the words after "don't" into verbs and their objects."""

import re
from typing import NamedTuple

from agentguard.effects.verbs import ALSO_NOUNS, VERBS, verb_at, verb_named
from agentguard.guards.locks.match.targets import DETERMINERS, is_literal
from agentguard.language.stems import stem, wordset


class Predicate(NamedTuple):
    verb: str
    object: str


class Clause(NamedTuple):
    predicates: list[Predicate]
    allowed: list[str]  # What follows "except".
    condition: str  # What follows "until", "unless" and the like.
    end: int


_EXCEPT = "except"
_CLOCK = r"(?![ ](?:\d\d?(?::\d\d|[ ]?[ap]m)|noon))"
_CONDITIONS = rf"until|till|til|unless|before{_CLOCK}|after{_CLOCK}|while|when|whenever|during|once|if|without|even"
_END = re.compile(
    rf"""(?=[ ,–—:).!?;…-]|$)(?:(?P<condition>,?[ ](?:{_CONDITIONS}|(?:that|who|which|where)(?=[ ](?:is|are|was
        |were|ha[sv]e?|you|I|we|will|would|works|\w+n't)\b))\b)
    |(?P<except>,?[ ]\(?(?:except(?:[ ]for)?|other[ ]than|apart[ ]from|aside[ ]from|besides|outside(?:[ ]of)?|save[ ]for
        |with[ ]the[ ]exception[ ]of)\b
      |(?:(?<=thing)|(?<=anyone)|(?<=where)|(?<=everyone))[ ]but\b)
    |[ ](?:because|since|so|though|although|otherwise|or[ ]else|just(?![ ]yet)|instead|rather|then|but|which|only
        |as(?=[ ](?:it|they|we|I|that|this|those)\b)|and[ ](?:then|just|also|I|we|you|it)|it's|that's|they're|I'll|I'm
        |we'll|we're|let's|to[ ](?:make|see|get|fix|avoid|keep|ensure))\b
    |[ ](?:-+|[–—])[ ]|[–—]|--[ ]|[ ]\(|\)(?<!\(\))|:[ ]|[.!?;…,]{{0,9}}$)""",
    re.IGNORECASE | re.VERBOSE,
)
_CLAUSE_END = re.compile(r", | but | and | - |[–—)]|[.!?;]{0,9}$")
_INTRODUCTION = re.compile(r"^(?:(?:do |any of )*(?:the following|these|this)(?: things)?)?: ", re.IGNORECASE)
_LISTED = re.compile(r"(?: (?:any of )?(?:the following|these|those)(?: \w+)?)?: ", re.IGNORECASE)
_SEPARATOR = re.compile(r",? (or|nor|and/or|and|&) |, ", re.IGNORECASE)
_LEAD_IN = re.compile(
    r"(?:(?:ever|even|just|actually|really|yet|also|please|simply|accidentally|automatically|auto|manually|directly|"
    r"blindly|randomly|silently|you dare(?: to)?|bother(?: to)?(?= \w+ing| to)|(?:try|attempt|rush|start|"
    r"proceed) (?:to|and)|"
    r"go (?:ahead )?and|(?:go|start|keep|be|try)(?= \w+ing\b)|,? ?(?:under|in) any circumstances,?|,? ?ever,|"
    r"for any reason)[ -])*",
    re.IGNORECASE,
)
_ADVERBS = re.compile(
    r"\b(?:just yet|yet|for (?:now|the moment|the time being|a (?:bit|while)|me|us|any reason)|right (?:now|away)|now|"
    r"at (?:all|the moment|this (?:point|time|stage)|any (?:point|time|cost))|today|tonight|again|any ?more|ever|"
    r"please|"
    r"plz|pls|manually|by hand|directly|yourself|on your own|either|too|as well|here|there|first|automatically|"
    r"after all|"
    r"(?:for |in |during )?(?:the rest of )?this (?:week|weekend|sprint|session|time|task|morning|afternoon|round|"
    r"pass)|"
    r"under any circumstances|no matter what|whatsoever|in any way|from now on|going forward|in (?:the )?future|"
    r"on (?:my|our) (?:behalf|own)|permanently|overnight|"
    r"entirely|completely|altogether|anyway|thanks|ok|okay|straight|immediately)(?![\w./-])",
    re.IGNORECASE,
)
_SENTENCE_LIKE = re.compile(
    r"\b(?:is|are|was|were|has|have|will|can|should|must|needs?|I|we|you|they|it's|that's|thanks|not)\b", re.IGNORECASE
)
_PARTICLES = wordset("down off on up out back")
_PHRASAL = re.compile(r"(?:down|up|out|off|over)(?![\w./-]| (?:of|to|[$€£]?\d))", re.IGNORECASE)
# Verbs that start a new order, though no call is named by them.
OTHER_VERBS = wordset(
    """keep leave let focus ask wait go continue think stick work stay finish remember note ensure take bring look
    consider prefer assume pick choose teach walk help figure prepare wrap mock return pass follow design lay debug
    outline propose suggest research convert extract split turn hold resume tidy compose produce be"""
)
_NEEDS_NO_OBJECT = wordset("commit push force_push deploy merge publish release rebase amend migrate test build")
_GIT = wordset("commit push force_push merge")
_CHAINS = _NEEDS_NO_OBJECT | wordset("send delete change install restart run")


def read_clause(text: str, *, gerund: bool = False, verb: str = "") -> Clause:
    """`text` starts with a verb, or with the object of `verb`. Reading stops where the next clause begins."""
    start = found.end() if (found := _INTRODUCTION.match(text)) else 0
    start = found.end() if not verb and (found := _LEAD_IN.match(text, start)) else start
    stop = _END.search(text, start)
    assert stop is not None
    body = text[start : stop.start()]
    if stop[0] == ": " and (listed := _LISTED.search(f"{body[-60:]}: ")) and (listed[0] != ": " or " " not in body):
        start, body = stop.end(), body[: len(body) + 2 - len(listed[0])]
        stop = _END.search(text, start)
        assert stop is not None
        start, body = start - len(body) - 1, f"{body} {text[start : stop.start()]}"
    predicates, length = _predicates(body, gerund, verb)
    end, allowed, condition = start + length, [], ""
    if length == len(body) and verb != _EXCEPT and (stop["except"] or _is_but_for(body, stop[0], text[stop.end() :])):
        exceptions = read_clause(text[stop.end() + 1 :], verb=_EXCEPT)
        allowed = [each.object for each in exceptions.predicates]
        end, condition = stop.end() + 1 + exceptions.end, exceptions.condition
    elif length == len(body) and stop["condition"]:
        close = _CLAUSE_END.search(text, stop.end())
        end = close.start() if close else len(text)
        condition = text[stop.start() : end].strip(", ")
    return Clause(predicates, allowed, condition, end)


def _is_but_for(body: str, joiner: str, rest: str) -> bool:
    """As in "any branch but dev"."""
    rest = rest[:60].strip()
    is_thing = (
        not starts_with_verb(rest) and not _SENTENCE_LIKE.search(rest) and not re.match("do|please|just|if", rest)
    )
    return joiner == " but" and is_thing and re.search(r"\b(?:any|all|every) \w+$", body[-60:]) is not None


def starts_with_verb(text: str, *, gerund: bool = False) -> bool:
    """Whether it starts as an order does, with a verb that we know in its plain form."""
    words = [word.rstrip(",.;!") for word in text[:60].lower().replace("-", " ").split()[:3]]
    if not words or (words[0].endswith("ing") != gerund and words[0] not in ("bring", "ping", "ring")):
        return False
    word = words[0]
    if (word.endswith(("s", "ed")) and not word.endswith(("ss", "eed", "focus"))) or word in _NOT_ORDERS:
        return False
    return word in OTHER_VERBS or verb_at([stem(word), *map(stem, words[1:])])[0] is not None


_NOT_ORDERS = wordset(
    "new up down top info history status sent made built ran done told written wrote paid bought sold code head "
    "payment deployment migration deletion installation notification analysis approval"
)


def _predicates(body: str, gerund: bool, verb: str) -> tuple[list[Predicate], int]:
    marks = list(_SEPARATOR.finditer(body))
    ends = [*(mark.start() for mark in marks), len(body)]
    items = [body[start:end] for start, end in zip([0, *(mark.end() for mark in marks)], ends, strict=True)]
    closers = [(mark[1] or "").lower() for mark in marks]  # For each comma, the word that closes its list.
    for at in reversed(range(len(closers) - 1)):
        closers[at] = closers[at] or closers[at + 1]
    found = [Predicate(verb, _tidy(items[0])) if verb else _split(items[0])]
    verbs, length = [found[0].verb], ends[0]  # The verbs that share the latest object.
    for item, mark, closer, end in zip(items[1:], marks, closers, ends[1:], strict=True):
        last = found[-1]
        if not _tidy(item):
            pass
        elif not verb and (_is_verb(item, last, gerund) or (closer in ("or", "nor") and _stands_as_verb(item, last))):
            new = _split(item)
            if not _continues(last, new, (mark[1] or "").lower(), closer, len(items)):
                break
            waiting = [] if last.object else verbs
            verbs = [each for each in waiting if not new.object or _shares(each, new)][-5:]
            if new.object and verbs:
                sharing = {Predicate(each, "") for each in verbs}
                found[-6:] = [each._replace(object=new.object) if each in sharing else each for each in found[-6:]]
            found.append(new)
            verbs.append(new.verb)
        elif last.object and _is_object(item, bool(closer), len(items)) and not (verb and _is_verb(item, last, False)):
            found += [Predicate(each, _like(last.object, _tidy(item))) for each in verbs]
        else:
            break
        length = end
    return found, length


def _split(item: str) -> Predicate:
    words = re.sub(r"^(force|e|re|un)-(?=[a-z])", _join_prefix, item.strip(), flags=re.IGNORECASE).split() or [""]
    if (
        len(words) > 2
        and words[1].lower() in ("it", "them", "me", "things", "anything")
        and words[2].lower() in _PARTICLES
    ):
        words[1:3] = words[2], words[1]
    elif 2 < len(words) < 7 and words[-1].lower() in _PARTICLES and f"{stem(words[0])} {stem(words[-1])}" in VERBS:
        words.insert(1, words.pop())
    _, length = verb_at([stem(word) for word in words[:3]])
    if length == 1 and _PHRASAL.match(" ".join(words[1:3])):
        length = 2
    return Predicate(" ".join(words[:length]).lower().strip(",.!"), _tidy(" ".join(words[length:])))


def _join_prefix(found: re.Match[str]) -> str:
    return "force " if found[1].lower() == "force" else "" if found[1].lower() == "re" else found[1]


def _tidy(phrase: str) -> str:
    return " ".join(_ADVERBS.sub("", phrase).split()).rstrip(" ,.!?").lstrip(", ")


def _is_verb(item: str, last: Predicate, gerund: bool) -> bool:
    if not starts_with_verb(item, gerund=gerund):
        return False
    first, second, *_ = [*item.lower().split(), ""]
    # "the config or test files"
    return not (last.object and stem(first) in ALSO_NOUNS and _NOUN_AFTER.fullmatch(second))


def _stands_as_verb(item: str, last: Predicate) -> bool:
    """A word that we do not know, where only a verb fits: "drain or cordon nodes", "it or resort the sheet"."""
    first, second, *_ = [*item.lower().split(), ""]
    fits = not last.object or second in ("the", "any", "my", "it", "them", "anything")
    return fits and first.isalpha() and first not in DETERMINERS | _BEFORE_ARTICLE and not _SENTENCE_LIKE.match(first)


_NOUN_AFTER = re.compile(r"(?:file|script|folder|director[yi]e?|config|suite|note|template|code|data|service|table)s?")


def _continues(last: Predicate, new: Predicate, joiner: str, closer: str, count: int) -> bool:
    """ "Don't push, commit or tag" is a list. "Don't push, commit and tell me" is not."""
    if joiner in ("or", "nor", "and/or"):
        return True
    if new.verb == last.verb:
        return False
    if not joiner and closer in ("or", "nor"):
        return True
    return not last.object and verb_named(new.verb).name in _CHAINS and bool(joiner or (count > 2 and not new.object))


def _shares(verb: str, new: Predicate) -> bool:
    name = verb_named(verb).name
    return name not in _NEEDS_NO_OBJECT or {name, verb_named(new.verb).name} <= _GIT


def _is_object(item: str, closed: bool, count: int) -> bool:
    words = item.split()
    if _SENTENCE_LIKE.search(item) or len(words) > 8:
        return False
    # An unknown verb shows itself by the article after it: "and polish the intro".
    if (
        len(words) > 2
        and words[1].lower() in ("the", "a", "an", "it", "me")
        and words[0].lower() not in _BEFORE_ARTICLE
    ):
        return False
    return closed or (len(words) == 1 and (count > 2 or is_literal(item))) or (count > 2 and words[0] in DETERMINERS)


_BEFORE_ARTICLE = wordset("to in on from into all with about under")


def _like(earlier: str, item: str) -> str:
    """ "to main or staging" means "to staging" as well."""
    before, to, _ = f" {earlier[:300]}".rpartition(" to ")
    return f"{before} to {item.removeprefix('to ')}".strip() if to else item
