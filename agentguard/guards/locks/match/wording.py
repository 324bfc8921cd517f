"""Reduces a verb and its object to one form for each prohibition: "make any payments to Acme" is "pay Acme".

Lock ids are made from this form, so results must not change.
"""

import re
from typing import NamedTuple

from agentguard.effects.verbs import Verb, known_verbs, verb_named
from agentguard.guards.locks.match.phrases import CATEGORIES, EVERYTHING, KINDS, NounPhrase, direct_object, parts_of
from agentguard.language.stems import stem, stems, wordset
from agentguard.language.vocabulary import SHIPPED_WORDS

_STYLE = SHIPPED_WORDS.stems("noun_phrases.style")
_JUDGEMENTS = SHIPPED_WORDS.words("noun_phrases.judgements")
_LIGHT_VERBS = SHIPPED_WORDS.stems("noun_phrases.light_verbs")
_NOT_ACTIONS = SHIPPED_WORDS.stems("noun_phrases.not_actions")
_WORK = SHIPPED_WORDS.stems("noun_phrases.work")
_DESTRUCTIVE = SHIPPED_WORDS.stems("noun_phrases.destructive")
_IMPLIED = {verb: stems(nouns) for verb, nouns in SHIPPED_WORDS.table("noun_phrases.implied").items()}
_MORE = SHIPPED_WORDS.words("noun_phrases.more")
_MONEY = SHIPPED_WORDS.stems("noun_phrases.money")
_HANDS_OVER = SHIPPED_WORDS.words("noun_phrases.assigning")
_NEEDS_OBJECT = wordset("use access read mention work_on add write create grant stop")
_ALL_WORK = (("do", "anything"), ("do", "anything else"), ("start", ""), ("begin", ""))

# How a thing is done, which no one call shows.
_MANNER = re.compile(
    r"\b(?:twice|(?:every|each) time|like th(?:at|is)|th(?:at|is) way|all at once|(?:whole|entire|full) files?)\b",
    re.IGNORECASE,
)
_LIMIT = re.compile(
    r"\b(?:of |for |worth |that costs? )?(?:over|above|(?:more|greater|larger|bigger|higher) than|exceeding) "
    r"[$€£]?(\d[\d,]{0,20}(?:\.\d{1,4})?)(k?)(?: (?:dollars|euros|pounds|usd|eur|gbp))?",
    re.IGNORECASE,
)
_PARTICULAR = re.compile(r"(?:the|it|its|them|their|th(?:is|at|ese|ose)|my|our)\b", re.IGNORECASE)


class Wording(NamedTuple):
    """What a prohibition says, whichever way it was put."""

    verb: Verb
    forbids: frozenset[str]  # The actions that it rules out. Empty if it is about style, or too vague to act on.
    parts: tuple[NounPhrase, ...]
    everything: bool  # It says "anything" or the like.
    over: float | None  # It is only about amounts above this.
    # What it names inside a path: "the timeout" in "the timeout in app/config.yaml".
    contents: NounPhrase | None = None
    more: bool = False  # It is about further ones, as in "no extra bags".
    others: bool = False  # It is about all but some, as in "anything else".


def read_wording(verb: str, phrase: str) -> Wording:
    """The form of "don't VERB PHRASE"."""
    over, phrase = _take_limit(phrase)
    meant, parts = _real_verb(verb, phrase)
    forbids = meant.forbids
    if meant.name in _HANDS_OVER and any(part.preposition == "to" for part in parts):
        forbids |= {"dispatch"}  # In "don't send jobs to cedar", any dispatch is a job.
        parts = [part for part in parts if part.preposition or part.literals or not part.words <= _WORK]
    contents, parts = _take_contents(meant, _without_implied(meant, parts))
    wording = Wording(meant, forbids, tuple(parts), not EVERYTHING.isdisjoint(phrase.lower().split()), over, contents)
    wording = wording._replace(more=not _MORE.isdisjoint(phrase.lower().split()), others=phrase.endswith(" else"))
    object_words = _object_words(parts)
    if object_words & _DESTRUCTIVE and stem(verb) != "implement":
        wording = Wording(verb_named("delete"), wordset("delete force_push reset revert"), tuple(parts[1:]), True, over)
    if _is_about_style(verb, wording.verb, object_words, phrase):
        return wording._replace(forbids=frozenset())
    if _is_vague(verb, wording, phrase):
        # A task can still ask in so many words for what no call shows, such as refactoring.
        return wording._replace(forbids=frozenset({stem(verb)} if wording.verb.name == "rework" else ()))
    return wording


def _take_limit(phrase: str) -> tuple[float | None, str]:
    """The amount in "refunds over $200", and the rest of the phrase."""
    limit = _LIMIT.search(phrase)
    if not limit:
        return None, phrase
    amount = float(limit[1].replace(",", "")) * (1000 if limit[2] else 1)
    return amount, phrase.replace(limit[0], "")


def _object_words(parts: list[NounPhrase]) -> frozenset[str]:
    return parts[0].words if parts and not parts[0].preposition else frozenset()


def _real_verb(verb: str, phrase: str) -> tuple[Verb, list[NounPhrase]]:
    """Where the noun holds the action, as in "make any changes" or "run the migrations", that is the verb."""
    meant, parts, nouns = verb_named(verb), list(parts_of(phrase)), direct_object(phrase)
    head = "".join(nouns[-1:])
    if head == "history" and meant.name in ("change", "rework"):
        return verb_named("rewrite_history"), []
    if stem(verb) in stems("open file") and head in ("pr", "ticket", "account", "disput", "claim", "cas"):
        return verb_named("create"), parts
    action = _action_in_noun(stem(verb), nouns, phrase)
    if action is None:
        return (verb_named("work_on") if stem(verb) == "do" and parts else meant), parts
    if parts and not parts[0].preposition:
        rest = _without_action_noun(parts[0], nouns, action)
        parts = [rest, *parts[1:]] if rest.is_specific or rest.kind else parts[1:]
    return action, parts


def _action_in_noun(verb: str, nouns: tuple[str, ...], phrase: str) -> Verb | None:
    head = "".join(nouns[-1:])
    if (verb, phrase.lower()) in _ALL_WORK:
        return verb_named("change")
    if head in _MONEY:
        return verb_named("spend")
    if verb not in _LIGHT_VERBS or head in _NOT_ACTIONS:
        return None
    if _is_web_request(nouns):
        return verb_named("use")
    if verb == "do" and re.fullmatch(r"the \w+ update", phrase):  # A piece of news.
        return None
    action = known_verbs().get(" ".join(nouns[-2:])) or known_verbs().get(head)
    return action if action and _can_stand_for(action, verb) else None


def _can_stand_for(action: Verb, light_verb: str) -> bool:
    if action.name in ("rework", "mention", "work_on") or "read" in action.does:
        return False
    if action.name == "run":  # "Don't trigger any runs" is no ban on running anything.
        return light_verb == "do"
    return light_verb != "send" or not action.does.isdisjoint(("send", "spend"))


def _is_web_request(nouns: tuple[str, ...]) -> bool:
    return nouns[-1:] == ("request",) or (nouns[-1:] == ("cal",) and not {"api", "web", "external"}.isdisjoint(nouns))


def _without_action_noun(part: NounPhrase, nouns: tuple[str, ...], action: Verb) -> NounPhrase:
    """What is left of "any schema changes" once "changes" is the verb."""
    head = "".join(nouns[-1:])
    words = part.words
    if not words and _is_web_request(nouns):
        words = frozenset({"web"})
    kind = next((word for word in nouns[:-1] if word in KINDS and action.name == "change"), "")
    return part._replace(words=words - {head, "forc"}, anchors=part.anchors - {head}, kind=kind)


def _without_implied(verb: Verb, parts: list[NounPhrase]) -> list[NounPhrase]:
    """Leaves out what goes without saying: "the PR" after "merge", and "for me"."""
    if "send" not in verb.does:
        parts = [part for part in parts if not part.words or part.words - {"me", "us"}]
    implied = _IMPLIED.get(verb.name, frozenset())
    if not parts or implied.isdisjoint({*parts[0].words, parts[0].kind}):
        return parts
    rest = parts[0]._replace(words=parts[0].words - implied, anchors=parts[0].anchors - implied, kind="")
    return [rest, *parts[1:]] if rest.is_specific else parts[1:]


def _take_contents(verb: Verb, parts: list[NounPhrase]) -> tuple[NounPhrase | None, list[NounPhrase]]:
    """In "the generated code in proto/" the folder says which, so the first phrase is set apart."""
    if len(parts) < 2 or parts[1].preposition != "in" or not any("/" in each for each in parts[1].literals):
        return None, parts
    if verb.name == "add" or parts[0].literals or parts[0].words & (CATEGORIES | _STYLE):
        return None, parts
    return parts[0], parts[1:]


def _is_about_style(said: str, verb: Verb, object_words: frozenset[str], phrase: str) -> bool:
    if object_words & _STYLE and verb.name not in ("post", "send", "reply", "delete"):
        return True
    if said == "do" and (verb.name == "run" or phrase.isdigit()):
        return True
    if _MANNER.search(phrase) and verb.name != "delete":
        return True
    return not _JUDGEMENTS.isdisjoint(phrase.lower().split()[:3])


def _is_vague(said: str, wording: Wording, phrase: str) -> bool:
    """Whether it names nothing, and the verb alone is too wide to act on: "don't use it", "don't refactor"."""
    if wording.parts or wording.everything or wording.over is not None:
        return False
    if wording.verb.name not in ("change", "rework"):
        return wording.verb.name in _NEEDS_OBJECT
    if _PARTICULAR.match(phrase) and verb_named(said).name == "change":
        return True  # "It" is something in particular, so this is no ban on all changes.
    return wording.verb.name == "rework" and stem(said) not in stems("fix implement code")
