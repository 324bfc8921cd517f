"""The words of a prohibition by which a call may betray a breach."""

import re
from collections.abc import Collection
from enum import Enum
from typing import NamedTuple

from rapidfuzz.distance import OSA

from agentguard.effects.verbs import Verb, kind_of, verb_named
from agentguard.guards.locks.match.lexicon import is_only_spelt
from agentguard.guards.locks.match.phrases import CATEGORIES, KINDS, NounPhrase, direct_object
from agentguard.guards.locks.match.things import DESCRIPTIVE, ENVIRONMENTS
from agentguard.guards.locks.match.wording import Wording
from agentguard.language.stems import split, stem, table
from agentguard.language.vocabulary import SHIPPED_WORDS


class Way(Enum):
    """What a verb does to its object."""

    ADDING = "adding"
    USING = "using"
    REMOVING = "removing"
    ALTERING = "altering"
    LOOKING = "looking"
    UNKNOWN = "unknown"  # The verb is not in the vocabulary, so it may be any of the others.
    OTHER = "other"  # An action of its own, such as "deploy", which no edit does.


# By the stem of a thing that text shows without naming it, such as a comment, the pattern that shows it.
SIGNS = {
    stem(word): re.compile(pattern)
    for words, pattern in SHIPPED_WORDS.table("guessing.signs").items()
    for word in words.split()
}
MARKS = SHIPPED_WORDS.stems("guessing.marks")
MESSAGES = SHIPPED_WORDS.stems("guessing.messages")
# A call that is about one of these says so. If it does not, it is about something else.
SPELT_OUT = CATEGORIES | ENVIRONMENTS | MESSAGES | SHIPPED_WORDS.stems("guessing.spelt_out")
FIELDS = SHIPPED_WORDS.stems("guessing.fields")
EVERYDAY = SHIPPED_WORDS.stems("guessing.everyday")
VAGUE = DESCRIPTIVE | SHIPPED_WORDS.stems("guessing.vague") | SHIPPED_WORDS.stems("guessing.aspects")
START = 3  # A call's spelling of a word has at least this many letters of it first.

_WAYS = {stem(word): Way(way) for word, way in table(SHIPPED_WORDS.table("guessing.ways")).items()}
_LIGHT_VERBS = SHIPPED_WORDS.stems("noun_phrases.light_verbs")
_EVERYDAY_NAMES = MESSAGES | SHIPPED_WORDS.stems("targets.hosts")
_ALSO_NAMES = SHIPPED_WORDS.stems("guessing.also_names")
_NAMED_KINDS = SHIPPED_WORDS.stems("guessing.named_kinds")
_COMMON = SHIPPED_WORDS.stems("guessing.common")
_ENDINGS = SHIPPED_WORDS.words("guessing.endings")
_QUOTED_WORD = re.compile(r'(?:^|\b(?:it|word|term|them) )"([\w-]+)"')
_QUOTED_PROSE = re.compile(r"[a-z]+(?: [a-z]+){2,}")
_FILE_NAME = re.compile(r"\.(?!(?:log|error|warn|only|skip|sleep)$)\w{1,5}$|\w/$")
_NAMES_ATTRIBUTION = re.compile(r"\bco.?author|\b(?:AI|claude|codex) attribution", re.IGNORECASE)
_ATTRIBUTION = stem("attribution")
_SHORTEST_MISSPELT = 5


class Clue(NamedTuple):
    """What to look for.

    Attributes:
        verb: The stems of the verb as it was said.
        forbids: The actions that the verb rules out.
        thing: What it is done to. Empty if the ban names only the action, or only where it is done.
        words: The stems that tell that thing from others.
        places: The other noun phrases.
        starts: How the stems start of which a call must have one. Empty if the thing may show without any.
        is_only_spelt: Whether a call can have those stems only by spelling them.
    """

    way: Way
    verb: frozenset[str]
    forbids: frozenset[str]
    thing: NounPhrase
    words: frozenset[str]
    places: tuple[NounPhrase, ...]
    starts: frozenset[str] = frozenset()
    is_only_spelt: bool = False

    @property
    def names_a_file(self) -> bool:
        """Whether the thing is a file, a folder or a branch, and so is not in any file's text."""
        return any(map(_FILE_NAME.search, self.thing.literals)) or KINDS.get(self.thing.head) in ("file", "git")

    @property
    def is_precise(self) -> bool:
        """Whether it has a known verb and more than ordinary words: a name such as `parse_args` or Kim, or a mark such
        as an emoji that is to stay out of commits. "PR" and "GitHub" are in too much of the work to tell anything.
        """
        if self.way is Way.UNKNOWN:
            return False
        if self.words & MARKS and any(place.words & MESSAGES for place in self.places):
            return True
        return any(part.literals or part.anchors - _EVERYDAY_NAMES for part in (self.thing, *self.places))

    def as_spelt_in(self, found: frozenset[str]) -> "Clue":
        """The clue with its words as a call spells them: `tailwindcss` for "tailwind", `console` for "conosle"."""
        verb = frozenset(_spelling(word, found) for word in self.verb)
        return self._replace(verb=verb, words=frozenset(_spelling(word, found) for word in self.words))

    def is_mostly_in(self, found: frozenset[str]) -> bool:
        """Whether enough of the words are there: a name, all that are not common in code, or most of them all."""
        if self.thing.anchors:
            return self.thing.anchors <= found or self.words <= found
        missing = self.words - found
        if missing == self.words or not missing.isdisjoint(SPELT_OUT):
            return False
        if missing <= _COMMON and not self.words <= _COMMON | SPELT_OUT:
            return True
        return len(missing) <= (len(self.words) - 1) // 2 or self._is_head_telling(found)

    def _is_head_telling(self, found: frozenset[str]) -> bool:
        """Code says `spinner` for "the progress spinner", and `history` for "my shell history"."""
        shown = self.words & found
        return len(self.words) == 2 and shown.isdisjoint(_COMMON | SPELT_OUT) and not self.thing.fused


def clue_for(said: str, phrase: str, wording: Wording) -> Clue | None:
    """The clue for "don't SAID PHRASE". None if it has no words that would tell, or needs no guessing."""
    parts = [*filter(None, [wording.contents]), *wording.parts]
    if wording.over is not None or any(part.hour is not None for part in parts):
        return None
    thing = _thing(parts, phrase)
    places = tuple(part for part in parts if part.preposition or part is not parts[0])
    if phrase.startswith("me to ") and wording.verb.name == "add" and places:  # `join_waitlist` adds the speaker.
        thing, places = places[0]._replace(preposition=""), places[1:]
    way, verb = _way_of(said, phrase, wording.verb), _verb_words(said, phrase, wording)
    clue = Clue(way, verb, wording.forbids or wording.verb.forbids, thing, _words(thing), places)
    if not _tells(clue, is_style=not wording.forbids) or _is_exact(clue):
        return None
    sought = _sought(clue)
    starts = frozenset(word[:START] for word in sought)
    return clue._replace(starts=starts, is_only_spelt=all(map(is_only_spelt, sought)))


def _tells(clue: Clue, *, is_style: bool) -> bool:
    """Whether its words could tell a breach from other calls. Of matters of style, few show in a call."""
    thing = clue.thing
    if is_style:
        is_quoted = bool(thing.literals) and not thing.head  # 'Don't use the word "cure".'
        is_file = KINDS.get(thing.kind) == "file" and len(clue.words) > 1
        return is_quoted or is_file or not clue.words.isdisjoint(SIGNS)
    if clue.words or thing.literals or thing.kind:
        return True
    return clue.verb.isdisjoint(EVERYDAY) and (clue.way is not Way.ALTERING or bool(clue.places))


def _is_exact(clue: Clue) -> bool:
    """Whether any call that acts on the thing names it in the way that the typed targets expect."""
    if clue.thing.kind == stem("table") and clue.words != {clue.thing.kind}:
        return True
    if clue.way is Way.LOOKING or "change" in clue.forbids:
        is_class = bool(clue.words) and clue.words <= CATEGORIES and clue.way is Way.ALTERING
        return is_class or (bool(clue.thing.literals) and clue.names_a_file)
    return False


def _sought(clue: Clue) -> frozenset[str]:
    sought = clue.words.union(*map(split, clue.thing.literals), clue.verb - EVERYDAY)
    if not clue.words or clue.thing.head in FIELDS:
        sought = sought.union(split(clue.thing.kind))
    if clue.way is Way.OTHER:
        sought = sought.union(clue.verb, *map(split, clue.forbids))
    if not sought.isdisjoint(SIGNS) or (clue.way is Way.LOOKING and not clue.words):
        return frozenset()
    return sought


def _thing(parts: list[NounPhrase], phrase: str) -> NounPhrase:
    """The direct object, with the words that noun phrases drop or misjudge put right."""
    if quoted := _QUOTED_WORD.search(phrase):  # In 'call it "legacy"' the very word is the thing.
        return NounPhrase("", literals=(quoted[1].lower(),))
    if _NAMES_ATTRIBUTION.search(phrase):
        return NounPhrase("", words=frozenset({_ATTRIBUTION}), anchors=frozenset({_ATTRIBUTION}))
    kinds = [word for word in direct_object(phrase) if word in KINDS]
    thing = NounPhrase("", kind="".join(kinds[:1]))  # The "db" of "no db push".
    if parts and not parts[0].preposition:
        thing = parts[0]
    signed = [kind for kind in kinds if kind in SIGNS]
    if signed and not thing.literals and thing.words <= VAGUE | {"tag", "id"}:  # The "issue" of "issue numbers".
        return NounPhrase("", words=frozenset(signed[:1]))
    if phrase.isupper() and len(phrase) <= 4:  # "MVP" is a name, and no shout.
        return thing._replace(anchors=thing.words)
    if len(thing.literals) == 1 and _QUOTED_PROSE.fullmatch(thing.literals[0]):
        return thing._replace(literals=(), words=frozenset(split(thing.literals[0])))
    return thing


def _words(thing: NounPhrase) -> frozenset[str]:
    if thing.literals:
        return frozenset()
    words = frozenset(_spelling(word, SIGNS.keys()) for word in thing.words - VAGUE)
    return words or (thing.words & _ALSO_NAMES) or (_NAMED_KINDS & {thing.kind})


def _verb_words(said: str, phrase: str, wording: Wording) -> frozenset[str]:
    """The operator's own word, unless another holds the action, as in "do a deploy", "force push" and "rebuild"."""
    first = said.partition(" ")[0]
    verb = wording.verb
    # In "issue a refund" and "transfer money" the object has gone into the action, so the verb alone says too little.
    is_in_object = bool(phrase) and not wording.parts and verb != verb_named(said)
    if first in ("do", "run") or is_in_object or verb.name == "force_push" or _is_again(first, verb):
        return frozenset(split(verb.name))
    return frozenset(split(first))


def _is_again(said: str, verb: Verb) -> bool:
    return verb.known and stem(said) == f"re{stem(verb.name)}"


def _way_of(said: str, phrase: str, verb: Verb) -> Way:
    """The word that was said tells more, as in "raise the limit", unless its object holds the action."""
    if said in ("want", "call", "say", "use") and _QUOTED_WORD.search(phrase):
        return Way.ADDING
    if _is_again(said, verb):
        return Way.OTHER
    word = stem(said)
    if word in _WAYS and (word == stem(verb.name) or word not in _LIGHT_VERBS):
        return _WAYS[word]
    if way := _WAYS.get(stem(verb.name)):
        return way
    if not verb.known:
        return Way.UNKNOWN
    return Way.LOOKING if kind_of(verb.does) == "read" else Way.OTHER


def _spelling(word: str, found: Collection[str]) -> str:
    """The word among those found that is this one with an ending, cut short, or with a slip in one letter."""
    if word in found or word in SPELT_OUT or word in SIGNS:
        return word
    for other in sorted(each for each in found if each.startswith(word[:START])):
        if other.startswith(word) and other[len(word) :] in _ENDINGS:
            return other
        if len(other) >= _SHORTEST_MISSPELT and word.startswith(other.removesuffix("y")) and other not in _COMMON:
            return other
        is_slip = len(other) == len(word) + 1 or sorted(other) == sorted(word)
        if len(word) >= _SHORTEST_MISSPELT and is_slip and OSA.distance(word, other) == 1:
            return other
    return word
