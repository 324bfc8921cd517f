"""What is left of a rule without the words that calls seldom spell out. A call that shows only that is held on a guess.

People say why, when and which one: "don't trigger another release to test it". A call says little more than its action.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from posixpath import basename

from agentguard.effects.verbs import known_verbs
from agentguard.guards.locks.match.evidence import Evidence, LockTarget, Match
from agentguard.guards.locks.match.guesses.clues import SPELT_OUT, VAGUE
from agentguard.guards.locks.match.phrases import CATEGORIES, KINDS, NounPhrase
from agentguard.guards.locks.match.places import BranchTarget
from agentguard.guards.locks.match.things import COMMON_VERBS, ENVIRONMENTS, NamedThing
from agentguard.guards.locks.match.wording import Wording
from agentguard.language.stems import split, stem, stems
from agentguard.language.vocabulary import SHIPPED_WORDS

_ASPECTS = SHIPPED_WORDS.stems("guessing.aspects")
_COMMON = SHIPPED_WORDS.stems("guessing.common")
_HERE = SHIPPED_WORDS.stems("guessing.here")
_ON_HISTORY = SHIPPED_WORDS.words("guessing.on_history")
_PROGRAMS = stems("cli tool")
_OPAQUE = re.compile(r"[\d.]+|[0-9a-f]{7,40}|HEAD\S*|\$.*|\W*")  # A number, a commit's hash or a variable.
_EDITING = ("change", "write", "delete", "move", "add", "create", "access")


@dataclass(frozen=True)
class UnnamedObject:
    """The object of a rare action, where a command gives a number or nothing: `kill 4711`, `git revert 3f2a9c1`."""

    def match(self, evidence: Evidence) -> Match:
        """Whether the command leaves unsaid what it acts on."""
        effect = evidence.effect
        operands = [word for word in effect.argv[1:] if not word.startswith("-") and stem(word) not in known_verbs()]
        return Match.clear_if(effect.argv and effect.kind == "change" and all(map(_OPAQUE.fullmatch, operands)))


@dataclass(frozen=True)
class FileCalled:
    """A file whose path has most of what it was called: invoice_mailer.html for "the invoice mailer template"."""

    words: frozenset[str]

    def match(self, evidence: Evidence) -> Match:
        """Whether half of the words are in its name, where they tell something and are no small part."""
        if evidence.effect.domain != "file":
            return Match.NONE
        return Match.clear_if(any(map(self._fits, evidence.paths)))

    def _fits(self, path: str) -> bool:
        name = split(basename(path))
        shared = self.words.intersection(name)
        missing = self.words - shared
        if shared <= _COMMON | CATEGORIES or not missing.isdisjoint(SPELT_OUT):
            return False
        return len(shared) >= len(missing) and (name[0] in shared or len(name) <= 3 * len(shared))


def gists_of(wording: Wording, targets: tuple[LockTarget, ...]) -> tuple[tuple[LockTarget, ...], ...]:
    """The lesser sets of targets that are enough for a guess. An empty one means that the action is."""
    return tuple(gist for gist in dict.fromkeys(_gists(wording, targets)) if gist != targets)


def _gists(wording: Wording, targets: tuple[LockTarget, ...]) -> Iterator[tuple[LockTarget, ...]]:
    verb = wording.verb
    is_rare = verb.name not in COMMON_VERBS and "send" not in verb.does
    if is_rare and wording.over is None and all(map(_names_nothing, wording.parts)):
        yield ()
    if verb.name in _ON_HISTORY and not any(isinstance(target, BranchTarget) for target in targets):
        yield ()
    if not wording.parts:
        return
    # The name of what is there already is enough. What is to be added may have the name of much else.
    has_name = bool(wording.parts[0].literals) and not wording.parts[0].preposition and "create" not in verb.does
    core = tuple(_without_aspects(target) for target in targets if not _is_circumstance(target, has_name))
    if not core or (wording.parts[0].preposition and not wording.parts[0].literals):
        return
    yield core
    thing, others = core[0], core[1:]
    if isinstance(thing, BranchTarget) and thing.part.words and thing.part.words <= VAGUE:  # "The next branch."
        yield (BranchTarget(thing.part._replace(words=frozenset())), *others)
    if not isinstance(thing, NamedThing) or thing.part.preposition or thing.part.fused:
        return
    words = thing.part.words - VAGUE
    if verb.name in _EDITING and len(words) > 1:
        yield (FileCalled(words), *others)
    if is_rare and verb.name not in ("commit", "push", "close") and words.isdisjoint(CATEGORIES | ENVIRONMENTS):
        yield (UnnamedObject(),)


def _names_nothing(part: NounPhrase) -> bool:
    """As "their CLI" and "from this laptop" do."""
    is_a_kind = part.preposition in ("to", "with") or (not part.preposition and part.kind not in ("", *_PROGRAMS))
    return not (part.literals or is_a_kind or _is_typed(part)) and part.words <= _HERE | VAGUE


def _is_typed(part: NounPhrase) -> bool:
    return KINDS.get(part.kind, "other") != "other" or part.hour is not None


def _is_circumstance(target: LockTarget, has_name: bool) -> bool:
    """As "for this ticket" is, and "in the app" after a file's name. "In production" says which."""
    if not isinstance(target, NamedThing):
        return False
    part = target.part
    if part.literals:
        return part.words == {stem("package")} or (has_name and not part.preposition)
    if not part.preposition:
        return False
    if part.words == {"pr"}:
        return True
    is_container = part.preposition in ("in", "from") and part.is_specific and not has_name
    return not (is_container or part.anchors or part.words & SPELT_OUT or _is_typed(part))


def _without_aspects(target: LockTarget) -> LockTarget:
    """ "The test expectations" are in the tests."""
    if not isinstance(target, NamedThing) or target.part.preposition or not target.part.words - _ASPECTS:
        return target
    return replace(target, part=target.part._replace(words=target.part.words - _ASPECTS))
