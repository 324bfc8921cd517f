"""Questions about single words and noun phrases, and the way that grammar patterns are written."""

import re

from agentguard.effects.verbs import verb_at
from agentguard.guards.locks.match.phrases import is_literal
from agentguard.language.stems import split, stem
from agentguard.language.vocabulary import SHIPPED_WORDS

DETERMINERS = SHIPPED_WORDS.words("noun_phrases.determiners")

_OTHER_VERBS = SHIPPED_WORDS.words("prohibitions.other_verbs")
_NOT_ORDERS = SHIPPED_WORDS.words("prohibitions.not_orders")
_NOT_ACTIONS = SHIPPED_WORDS.stems("prohibitions.not_actions")
_HANDOVER = SHIPPED_WORDS.stems("prohibitions.handover_verbs")
_LASTING = _HANDOVER | SHIPPED_WORDS.stems("prohibitions.lasting_verbs")
_PREPOSITION = re.compile(
    r"(?:^| )(?:to|into|onto|in|inside|within|under|on|against|at|via|through|from|about|with|for|by|of|before|after"
    r"|over|above|like) ",
    re.IGNORECASE,
)


def grammar(pattern: str) -> re.Pattern[str]:
    """Compiles a pattern that ignores case and may run over several lines. Spaces inside a line count."""
    return re.compile(re.sub(r"\n\s*", "", pattern), re.IGNORECASE)


def starts_with_verb(text: str, *, gerund: bool = False) -> bool:
    """Whether it starts as an order does, with a known verb in its plain form or, with `gerund`, in -ing."""
    words = [word.rstrip(",.;!") for word in text[:60].lower().removeprefix("auto-").replace("-", " ").split()[:3]]
    if not words or words[0] in _NOT_ORDERS:
        return False
    first = words[0]
    if first.endswith("ing") != gerund and first not in ("bring", "ping", "ring"):
        return False
    if first.endswith(("s", "ed")) and not first.endswith(("ss", "eed", "focus")):
        return False
    return first in _OTHER_VERBS or verb_at([stem(word) for word in words])[0] is not None


def is_known_verb(word: str) -> bool:
    """Whether the word is any form of a verb that calls are named by."""
    return verb_at([stem(each) for each in word.split() or [word]])[0] is not None


def hands_over(verb: str) -> bool:
    """Whether the verb passes finished work on, as "commit" and "deploy" do."""
    return stem(verb.partition(" ")[0]) in _HANDOVER


def is_lasting(verb: str) -> bool:
    """Whether the verb does something that is hard to take back."""
    return stem(verb.partition(" ")[0]) in _LASTING


def names_lasting_action(phrase: str) -> bool:
    """Whether the noun is such an action, as in "the release"."""
    return head_noun(phrase) in _LASTING


def has_name(phrase: str) -> bool:
    """Whether the phrase holds a proper name or a word that is spelt out."""
    return any(is_literal(word) or word.istitle() for word in phrase.split())


def noun_phrase(phrase: str) -> str:
    """The words before the first preposition: "any changes" in "any changes to the schema"."""
    return _PREPOSITION.split(phrase, maxsplit=1)[0]


def head_noun(phrase: str) -> str:
    """The stem of the noun that the phrase is about, or an empty string."""
    nouns = split(noun_phrase(phrase))
    return nouns[-1] if nouns else ""


def names_action(phrase: str) -> bool:
    """Whether the noun is itself something to do, as in "force pushes" and "the deployment"."""
    head = head_noun(phrase)
    verb = verb_at([head])[0]
    if verb is None or head in _NOT_ACTIONS:
        return False
    return "read" not in verb.does and verb.name not in ("rework", "mention", "work_on", "run")
