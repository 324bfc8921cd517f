"""Turns a lock's verb and object into what a call must show to break it."""

import re
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from agentguard.effects.verbs import VERBS, Verb, verb_named
from agentguard.language.stems import split, stem, stems, table, wordset

DETERMINERS = wordset("the a an any my our your their his her its this that these those all some each every")
PRONOUNS = wordset("it them this that these those him her either both one")
_EVERYTHING = wordset("anything everything anyone anybody everyone everybody anywhere nothing any all something")
_PREPOSITIONS = table(
    {
        "to": "to into onto",
        "in": "in inside within under on against at via through",
        "from": "from",
        "about": "about regarding concerning",
        "with": "with for by using",
        "of": "of",
        "before": "before",
        "after": "after",
    }
)
# Words that never show in a call.
_EMPTY = stems(
    """existing current other else whole entire real actual own original new more extra additional further single
    specific particular given related relevant important such kind sort type thing stuff one ones content part
    work change fix edit update feature version out up off back away over s t directly local locally shared old
    corp inc ltd llc gmbh unrelated unnecessary many much any no also even just very like"""
)
_LINKING = wordset("same called named labelled labeled marked starting ending")
_NAMING = stems("feature local")  # Before a word such as "branch", these say which one.
# Nouns that say what sort of thing is meant, and the domain of each. A call need not spell them.
KINDS = {
    stem(word): domain
    for word, domain in table(
        {
            "file": "file folder module path subfolder",
            "database": "table database column row",
            "git": "branch",
            "": "service server app application system environment cluster instance machine host box bucket channel "
            "account team project repo codebase page section area logic component site website code data record script "
            "command tool flag option department office list info information detail process pod container api "
            "endpoint job pipeline namespace node group person suite statement query request figure number store "
            "spreadsheet sheet thread conversation chat message text meeting ticket card list item entry device "
            "cli utility remote function method class address layer side disk source workspace",
        }
    ).items()
}
CATEGORIES = stems("test doc config dependency lockfile ci secret dotenv migration schema log backup implementation")
# These are about the form of an answer or of code, which no call's action or object shows.
_STYLE = stems(
    """emoji comment docstring bullet markdown jargon semicolon tab whitespace exclamation dash heading bold italics
    slang adjective acronym abbreviation contraction capital cap preamble apology disclaimer fluff filler boilerplate
    indentation punctuation wording tone voice sentence paragraph explanation placeholder annotation hint backtick"""
)
_JUDGEMENTS = wordset("much many unrelated unnecessary needless irrelevant random pointless")
# How a thing is done, which no one call shows.
_MANNER = re.compile(
    r"\b(?:twice|(?:every|each) time|like th(?:at|is)|th(?:at|is) way|all at once|(?:whole|entire|full) files?)\b",
    re.IGNORECASE,
)
_PHRASES = [
    (re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE), meaning)
    for pattern, meaning in {
        "(?:pull|merge) requests?": "pr",
        "(?:source|production|application|app|implementation) (?:code|files?)": "implementation",
        "lock ?files?": "lockfile",
        "(?:api|access|private|secret) (?:keys?|tokens?)": "secret",
        "env(?:ironment)? (?:files?|var(?:iable)?s?)": "dotenv",
        "ci(?:/cd)?(?: (?:config(?:uration)?|pipelines?|workflows?|setup))?|github actions?": "ci",
        "(?:pre.commit|pre.push|git) hooks?": "hook",
        "front.end": "frontend",
        "back.end": "backend",
        "(?:whole|entire) (?:company|team|org)|all (?:staff|employees)": "allstaff",
        "google(?= drive| docs| sheets| calendar)": "",
        "third.party": "external",
        "sub.agents?": "subagent",
    }.items()
]
_ANY_PHRASE = re.compile("|".join(pattern.pattern for pattern, _ in _PHRASES), re.IGNORECASE)
_LIMIT = re.compile(
    r"\b(?:of |for |worth |that costs? )?(?:over|above|(?:more|greater|larger|bigger|higher) than|exceeding) "
    r"[$€£]?(\d[\d,]{0,20}(?:\.\d{1,4})?)(k?)(?: (?:dollars|euros|pounds|usd|eur|gbp))?",
    re.IGNORECASE,
)
_LITERAL = re.compile(r"""[`"'].*|-{1,2}\w.*|[#@~].+|.*(?:[/\\*@_]|\.\w|\w-\d).*""", re.DOTALL)
_TIME = re.compile(r"(\d\d?)(?::(\d\d))? ?([ap]m)?|noon")
DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_ANYONES = stems("user customer person anyone someone everyone other")
_MONEY = stems("money funds")
_LIGHT = stems(
    """do make run issue process place trigger perform execute send start apply give initiate
    continue finish begin handle"""
)
_NOT_ACTIONS = stems(
    "page file code report list plan new log status info copy set query draft text book analyze review"
)
# What a verb is always done to, so that a call need not say it.
_IMPLIED = {
    "merge": stems("pr"),
    "publish": stems("package release blog post article draft"),
    "build": stems("image"),
    "submit": stems("form"),
    "charge": stems("card credit"),
    "release": stems("package build"),
    "deploy": stems("build release branch"),
    "push": stems("commit"),
    "pay": stems("invoice bill"),
    "send": stems("reply response draft message text"),
    "forward": stems("email message thread"),
    "post": stems("message"),
    "reply": stems("email message thread"),
    "install": stems("package software"),
    "schedule": stems("meeting call"),
    "rotate": stems("key secret token"),
    "sign": stems("contract agreement document"),
}
_DEPLOYED = stems("deployment service server pod container")
# Actions that say little, so that they may be a verb that the table lacks: `apply_discount` offers a discount.
_PLAIN = wordset("apply set create edit")
_HANDS_OVER = wordset("send grant forward assign route pass hand")
_WORK = stems("task job work more new")
_DESTRUCTIVE = stems("destructive irreversible dangerous risky")


class Part(NamedTuple):
    """One noun phrase, such as "to the Berlin office"."""

    preposition: str
    literals: tuple[str, ...]  # Paths, options, addresses and quoted names.
    words: frozenset[str]
    anchors: frozenset[str]  # The proper names and numbers among the words.
    kind: str  # Its last word, if that is one of KINDS.
    hour: float | None = None
    head: str = ""  # Its last word.
    fused: tuple[tuple[str, tuple[str, ...]], ...] = ()  # "LinkedIn" and "on-call" may be written as one word.


class Rule(NamedTuple):
    verb: Verb
    forbids: frozenset[str]  # Empty if no call can break it.
    parts: tuple[Part, ...]
    everything: bool  # It says "anything" or the like.
    over: float | None
    keywords: frozenset[str]  # Every stem in its parts.

    @property
    def meaning(self) -> tuple[object, ...]:
        """What a lock's id is made from. Two wordings of one prohibition give the same."""
        parts = [(sorted(part.words), part.literals, part.kind, part.hour) for part in self.parts]
        return self.verb.name, parts, self.over


def is_literal(word: str) -> bool:
    return _LITERAL.fullmatch(word) is not None


@lru_cache(maxsize=4096)
def rule_for(verb: str, phrase: str) -> Rule:
    over = None
    if limit := _LIMIT.search(phrase):
        over = float(limit[1].replace(",", "")) * (1000 if limit[2] else 1)
        phrase = phrase.replace(limit[0], "")
    meant, parts = _meaning(verb, list(parts_of(phrase)), phrase)
    everything = not _EVERYTHING.isdisjoint(phrase.lower().split())
    forbids = meant.forbids
    if meant.name in _HANDS_OVER and any(part.preposition == "to" for part in parts):
        forbids |= {"dispatch"}  # In "don't send jobs to cedar", any dispatch is a job.
        parts = [part for part in parts if part.preposition or part.literals or not part.words <= _WORK]
    if "send" not in meant.does:
        parts = [part for part in parts if not part.words or part.words - {"me", "us"}]
    if parts and {*parts[0].words, parts[0].kind} & (implied := _IMPLIED.get(meant.name, frozenset())):
        left = parts[0]._replace(words=parts[0].words - implied, anchors=parts[0].anchors - implied, kind="")
        parts = [left] * bool(left.words or left.literals) + parts[1:]
    if len(parts) > 1 and parts[1].preposition == "in" and any("/" in each for each in parts[1].literals):
        # In "the generated code in proto/" the folder says which.
        parts = parts[not (parts[0].literals or parts[0].words & (CATEGORIES | _STYLE)) and meant.name != "add" :]
    first = parts[0].words if parts and not parts[0].preposition else frozenset()
    if first & _DESTRUCTIVE:
        forbids, everything = wordset("delete force_push reset revert"), True
        parts = parts[1:]
        meant = verb_named("delete")
    is_style = first & _STYLE and meant.name not in ("post", "send", "reply", "delete")
    is_style = is_style or not _JUDGEMENTS.isdisjoint(phrase.lower().split()[:3]) or (verb, meant.name) == ("do", "run")
    is_style = (
        is_style or bool(_MANNER.search(phrase) and meant.name != "delete") or (verb == "do" and phrase.isdigit())
    )
    if is_style or (not parts and not everything and over is None and _needs_object(verb, meant, phrase)):
        # A task can still ask in so many words for what no call shows.
        forbids = frozenset({stem(verb)} if meant.name == "rework" and not is_style else ())
    literals = [literal for part in parts for literal in part.literals]
    keywords = frozenset(split(" ".join(literals)) or literals).union(*(part.words for part in parts))
    if forbids and keywords and not meant.known:
        forbids |= _PLAIN
    return Rule(meant, forbids, tuple(parts), everything, over, keywords)


def _needs_object(verb: str, meant: Verb, phrase: str) -> bool:
    """Whether the verb alone is too wide to act on, as in "don't use it" and "don't refactor"."""
    if meant.name in ("change", "rework"):
        # "The version" and "it" are something in particular, though no call shows what.
        particular = re.match(r"(?:the|it|its|them|their|th(?:is|at|ese|ose)|my|our)\b", phrase, re.IGNORECASE)
        return bool(particular and verb_named(verb).name == "change") or (
            meant.name == "rework" and stem(verb) not in stems("fix implement code")
        )
    return meant.name in ("use", "access", "read", "mention", "work_on", "add", "write", "create", "grant", "stop")


def direct_object(phrase: str) -> tuple[str, ...]:
    """The stems before the first preposition."""
    tokens = takewhile(lambda token: token.lower() not in _PREPOSITIONS, _plain(phrase).split())
    return tuple(word for word in split(" ".join(tokens)) if word not in ("out", "over", "back", "off"))


def _meaning(verb: str, parts: list[Part], phrase: str) -> tuple[Verb, list[Part]]:
    """Where the noun holds the action, as in "make any changes" or "run the migrations", that is the verb."""
    meant, opening, verb = verb_named(verb), direct_object(phrase), stem(verb)
    head = opening[-1] if opening else ""
    direct = parts[0] if parts and not parts[0].preposition else None
    noun = None
    if (verb, phrase.lower()) in (("do", "anything"), ("do", "anything else"), ("start", ""), ("begin", "")):
        noun = verb_named("change")
    elif head in _MONEY:
        noun = verb_named("spend")
    elif head == "history" and meant.name in ("change", "rework"):
        return verb_named("rewrite_history"), []
    elif verb == "open" and head in ("pr", "ticket"):
        meant = verb_named("create")
    elif verb in _LIGHT and (head == "request" or (head == "cal" and {"api", "web", "external"} & {*opening})):
        noun = verb_named("use")
        direct = direct and direct._replace(words=direct.words or frozenset({"web"}))
    elif verb in _LIGHT and head not in _NOT_ACTIONS:
        noun = VERBS.get(" ".join(opening[-2:])) or VERBS.get(head)
        noun = None if noun and (noun.name in ("rework", "mention", "work_on") or "read" in noun.does) else noun
        noun = None if verb == "do" and re.fullmatch(r"the \w+ update", phrase) else noun  # A piece of news.
        noun = None if noun and verb == "send" and not noun.does & {"send", "spend"} else noun
    if noun is None:
        return (verb_named("work_on") if verb == "do" and parts else meant), parts
    if direct:
        kind = next((word for word in opening[:-1] if word in KINDS and noun.name == "change"), "")
        rest = direct._replace(words=direct.words - {head, "forc"}, anchors=direct.anchors - {head}, kind=kind)
        parts = [rest] * bool(rest.words or rest.literals or rest.kind) + parts[1:]
    return noun, parts


def _plain(phrase: str) -> str:
    if _ANY_PHRASE.search(phrase) and (not any(map(is_literal, phrase.split())) or "/cd" in phrase.lower()):
        for pattern, meaning in _PHRASES:
            phrase = pattern.sub(meaning, phrase)
    return phrase


@lru_cache(maxsize=4096)
def parts_of(phrase: str) -> tuple[Part, ...]:
    groups: list[tuple[str, list[str]]] = [("", [])]
    for token in _plain(phrase).split():
        word = token.lower()
        if word in _PREPOSITIONS:
            preposition = _PREPOSITIONS[word]
            groups.append((groups[-1][0] if preposition == "of" else preposition, []))
        elif word in ("the", "a", "an", "any", "anything") and len(groups) == 1 and _names_someone(groups[0][1]):
            groups = [("to", groups[0][1]), ("", [])]  # "send Bob the report"
        elif word not in DETERMINERS and word not in PRONOUNS and word not in _EVERYTHING:
            groups[-1][1].append(token)
    parts = [_part(preposition, words, phrase.isupper()) for preposition, words in groups]
    parts = [part for part in parts if part.words or part.literals or part.kind or part.hour is not None]
    return tuple(sorted(parts, key=lambda part: bool(part.preposition)))


def _names_someone(tokens: list[str]) -> bool:
    return 0 < len(tokens) <= 2 and not any(map(is_literal, tokens))


def _part(preposition: str, tokens: list[str], shouted: bool) -> Part:
    if preposition in ("before", "after") and (time := _TIME.fullmatch(" ".join(tokens).lower())):
        hour = int(time[1] or 12) + int(time[2] or 0) / 60
        return Part(
            preposition, (), frozenset(), frozenset(), "", hour % 12 + 12 * (time[3] == "pm") if time[3] else hour
        )
    literals, words, anchors, fused = [], [], set(), []
    before_kind = bool(tokens) and KINDS.get(stem(tokens[-1])) in ("git", "database")
    for token in tokens:
        bare = token.strip("`\"'")
        if is_literal(token) and not (bare.isalpha() and bare.islower()):
            literals += [each.lower() for each in bare.removeprefix("@").replace("\ue000", " ").split(" -")[:1] if each]
            literals += [
                f"-{option.split()[0]}" for option in bare.replace("\ue000", " ").split(" -")[1:] if option.strip()
            ]
        else:
            found = list(split(bare.removesuffix("'s")))
            says_which = token != bare or len(found) > 1 or (before_kind and _NAMING.issuperset(found))
            if bare in _LINKING or (_EMPTY.issuperset(found) and not says_which):
                continue
            if bare.endswith("'s") and _ANYONES.issuperset(found):
                continue
            words += found
            if len(found) > 1:
                fused.append((stem(bare.removesuffix("'s").replace("-", "")), tuple(found)))
            if (bare[:1].isupper() and not shouted) or any(map(str.isdigit, bare)):
                anchors.update(found)
    kind = words[-1] if words and words[-1] in KINDS else next((word for word in words if word in KINDS), "")
    if kind != (words or [""])[-1] and not literals and not anchors and not words[-1].isdigit():
        kind = kind if KINDS.get(kind) == "git" else ""
    specific = frozenset(word for word in words if word not in KINDS)
    if words[:1] == ["api"] and not _DEPLOYED.isdisjoint(words):  # Here it says which one.
        specific |= {"api"}
    return Part(
        preposition, tuple(literals), specific, specific & anchors, kind, None, "".join(words[-1:]), tuple(fused)
    )
