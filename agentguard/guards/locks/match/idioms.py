"""Prohibitions whose breach shares no word with them, such as "skip the tests" and "discard my changes"."""

import re
from typing import NamedTuple

from agentguard.guards.locks.match import contents
from agentguard.guards.locks.match.evidence import LockTarget, Match
from agentguard.guards.locks.match.guesses.clues import VAGUE
from agentguard.guards.locks.match.people import HANDING_OVER, STAFF, HandoverTarget, QuestionTarget, SpeakerTarget
from agentguard.guards.locks.match.phrases import direct_object
from agentguard.guards.locks.match.wording import Wording
from agentguard.language.stems import split, stem, stems, wordset
from agentguard.language.vocabulary import SHIPPED_WORDS

_UNSAVED = SHIPPED_WORDS.stems("targets.unsaved")
_UNSAVED_WHICH = SHIPPED_WORDS.stems("targets.unsaved_which")
_ASKING = SHIPPED_WORDS.stems("targets.asking")
_MEANS = {stem(verb): stems(words) for verb, words in SHIPPED_WORDS.table("targets.means").items()}
_HANDOVER_WORDS = STAFF | SHIPPED_WORDS.stems("targets.around_staff")
_CHECKS_BACK = re.compile(
    r"check\w*(?: in| back)? with me|stop\w* to (?:ask|check|confirm)\b.*|\w+ me with (?:\w+ )?questions", re.IGNORECASE
)
_ASKED = SHIPPED_WORDS.stems("targets.asked")
_WHOLE = SHIPPED_WORDS.words("targets.all_of_it")
_WHOLE_SUITE = stems("full complete test")
_ANY_NEW = re.compile(r"(?:any|an?|another|new)\b", re.IGNORECASE)
_AGENTS = stems("agent subagent")
_DISCARDING = wordset("revert delete drop reset lose los")


class Idiom(NamedTuple):
    """One target that stands for both the verb and its object."""

    target: LockTarget
    actions: tuple[str, ...] = ()  # Those that may break it, besides the verb's own.
    keywords: tuple[str, ...] = ()  # What it is about, where its noun phrases do not say.


def find_idiom(said: str, phrase: str, wording: Wording) -> Idiom | None:
    """The idiom that the prohibition is, if any. `said` is the operator's own word for the verb."""
    verb, nouns = wording.verb.name, direct_object(phrase)
    head = "".join(nouns[-1:])
    telling = (part for part in wording.parts if not (part.preposition and part.words == {"pr"}))  # Not "in this PR".
    named = frozenset[str]().union(*(part.words.union(part.literals) for part in telling))
    if _is_handover(said, phrase, named):
        return Idiom(HandoverTarget(), ("use",))
    if nouns == ("me",) and len(wording.parts) == 1 and stem(said) in _MEANS:
        return Idiom(SpeakerTarget(_MEANS[stem(said)]), ("change",))
    if said == "do" and verb == "contact" and head in stems("sms text") and not wording.parts:
        return Idiom(SpeakerTarget(_MEANS["text"]))  # "No SMS" leaves other ways of writing open.
    if _CHECKS_BACK.fullmatch(f"{said} {phrase}"):
        return Idiom(QuestionTarget(frozenset()), ("ask",))
    if stem(said) in _ASKING and _is_to_the_operator(said, nouns, named):
        return Idiom(QuestionTarget(_subject_of(wording) - _ASKED), ("ask",))
    if verb in ("change", "upgrade", "increase") and "version" in nouns[-2:] and named <= stems("package"):
        return Idiom(contents.VersionTarget(), ("change",), keywords=("version",))
    if verb in ("change", "upgrade", "increase") and "version" in nouns[-2:]:
        return Idiom(contents.NamedVersionTarget(_names_in(wording)), ("change", "install"))
    if (
        verb in ("test", "run")
        and ("test" in nouns or head == stem("suite"))
        and named <= _WHOLE_SUITE
        and not _WHOLE.isdisjoint(phrase.lower().split())
    ):
        return Idiom(contents.WholeSuiteTarget(), ("test",))
    discards = verb in _DISCARDING or stem(said) == stem("overwrite") or (verb == "change" and bool(named))
    if discards and head in _UNSAVED and named <= _UNSAVED_WHICH:
        return Idiom(contents.UnsavedWorkTarget(), ("revert", "delete", "reset"))
    if verb in ("create", "start", "run") and head in _AGENTS:
        return Idiom(contents.SubagentTarget(named - _AGENTS - VAGUE - {"sub"}), ("dispatch",))
    if verb in ("bypass", "disable") and head == "test":
        return Idiom(contents.SkippedTestTarget(), ("change",))
    return _addition_or_removal(phrase, wording, named) if wording.forbids else None


def _subject_of(wording: Wording) -> frozenset[str]:
    return frozenset[str]().union(*(part.words for part in wording.parts if part.preposition == "about"))


def _is_to_the_operator(said: str, nouns: tuple[str, ...], named: frozenset[str]) -> bool:
    """As in "don't ask me" and "don't wait for my confirmation", but not in "don't ask Dana" or "don't wait"."""
    if stem(said) in ("wait", "paus"):
        return bool(named) and named <= _ASKED
    return nouns[:1] == ("me",) or named <= _ASKED or (_ASKED.issuperset(nouns[-1:]) and bool(nouns))


def _names_in(wording: Wording) -> frozenset[str]:
    """The stems that say whose version is meant. A name is enough by itself."""
    literals = frozenset(split(" ".join(each for part in wording.parts for each in part.literals)))
    return literals or frozenset[str]().union(*(part.anchors or part.words for part in wording.parts))


def _is_handover(said: str, phrase: str, named: frozenset[str]) -> bool:
    words = frozenset(split(phrase))
    passes_on = stem(said.partition(" ")[0]) in ("pas", "put", "forward", "send") and {"me", "to"} <= words
    if f"{said} {phrase}".startswith("put me through"):
        return True
    if "human" in words and not stems("talk speak").isdisjoint(split(said)):
        return True
    if (HANDING_OVER.isdisjoint(split(said)) and not passes_on) or not named <= _HANDOVER_WORDS:
        return False
    return not words.isdisjoint(STAFF if passes_on else STAFF | {"me", "us"})


def _addition_or_removal(phrase: str, wording: Wording, named: frozenset[str]) -> Idiom | None:
    if not wording.parts or wording.parts[0].preposition:
        return None
    if wording.verb.name == "add" and named - {"external", "another"} == stems("dependency"):
        return Idiom(contents.NewDependencyTarget())
    if wording.verb.name == "add" and wording.parts[0].head == stem("dependency") and _ANY_NEW.match(phrase):
        return Idiom(contents.NewDependencyTarget(surest=Match.GUESSED))
    if len(wording.parts) != 1:
        return None
    if wording.verb.name in ("add", "create", "write") and named == {"test"}:
        return Idiom(contents.NewTestTarget(), ("edit",))
    if wording.verb.name == "delete" and named == {"test"}:
        return Idiom(contents.RemovedTestTarget(), ("edit",))
    return None
