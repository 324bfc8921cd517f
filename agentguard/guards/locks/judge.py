"""Finds the locks that a call goes against."""

import re
from collections.abc import Sequence
from dataclasses import replace

from agentguard.effects import Effect
from agentguard.events import Memory
from agentguard.guards.locks.lifecycle import amounts, dispatches, guessing, undoing
from agentguard.guards.locks.lifecycle.lock import Lock, StoredLock, verb_and_object
from agentguard.guards.locks.lifecycle.pronouns import is_unresolved
from agentguard.guards.locks.match.evidence import Evidence, Match
from agentguard.guards.locks.match.guesses import Clue
from agentguard.guards.locks.match.guesses.calls import quotes_command
from agentguard.guards.locks.match.matching import breach
from agentguard.guards.locks.match.places import is_catching_up
from agentguard.guards.locks.match.targets import Rule, rule_for
from agentguard.language.vocabulary import cached_by_vocabulary

_FENCED_OFF = re.compile(r"off.limits|out of", re.IGNORECASE)
_IN_PERSON = re.compile(r"\b(?:yourself|direct(?:ly)?)\b", re.IGNORECASE)


def can_stop(locks: Sequence[StoredLock]) -> bool:
    """Whether any of the locks does more than remind. In most sessions none does, so no call need be read."""
    return any(stored.get("force") != "remind" for stored in locks)


def broken_locks(
    effects: Sequence[Effect],
    locks: Sequence[StoredLock],
    memory: Memory,
    own_domains: tuple[str, ...],
    *,
    guess_in_code: bool,
) -> list[tuple[Lock, Match]]:
    """Each of the locks that the effects go against, and how surely."""
    if not locks:
        return []
    evidence = evidence_of(effects)
    broken = []
    for stored, rule in zip(locks, _rules_for(tuple(map(verb_and_object, locks))), strict=True):
        if stored.get("force") == "remind":
            continue
        allowed, worst = stored.get("allowed", ()), Match.NONE
        for each in evidence:
            guess = rule.clue is not None and (guess_in_code or _is_safe_to_guess(rule.clue, each))
            if not guess and rule.forbids.isdisjoint(each.reach):
                continue
            level = breach(rule, each, allowed, own_domains, guess=guess)
            if level and _may_be_let_look(stored["text"], each):
                level = Match.GUESSED
            if level > worst and not _is_excused(each, Lock.from_stored(stored), memory):
                worst = level
        if worst and is_unresolved(Lock.from_stored(stored)):
            worst = Match.GUESSED
        if worst and guessing.counts(worst, stored["id"], memory):
            is_doubted = stored["id"] in memory.get("doubted", ())
            broken.append((Lock.from_stored(stored), Match.GUESSED if is_doubted else worst))
    return broken


def evidence_of(effects: Sequence[Effect]) -> list[Evidence]:
    """All that a call does, and all that it asks a sub-agent to do."""
    evidence: list[Evidence] = []
    for effect in effects:
        if effect.kind == "task":
            evidence += dispatches.task_evidence(effect)
            evidence.append(Evidence(replace(effect, text="")))
        else:
            evidence.append(Evidence(effect))
    return evidence


def may_be_delegated(lock: Lock) -> bool:
    """Whether it only keeps the agent from doing the work in person, as "no direct code changes" does."""
    return lock.forbids_all_work and _IN_PERSON.search(lock.text) is not None


def _may_be_let_look(said: str, evidence: Evidence) -> bool:
    """ "src/ is off limits" may or may not be meant for reading too. For secrets it is."""
    is_a_look = evidence.effect.kind == "read" and evidence.effect.domain == "file"
    return is_a_look and _FENCED_OFF.search(said) is not None and "secret" not in evidence.target_words


def _is_safe_to_guess(clue: Clue, evidence: Evidence) -> bool:
    """A session has hundreds of edits and diffs, all in the words of its locks, so a guess there is often wrong."""
    is_routine = (evidence.effect.domain, evidence.effect.kind) in (("file", "change"), ("git", "read"))
    return not is_routine or clue.is_precise or quotes_command(clue, evidence)


@cached_by_vocabulary(64)
def _rules_for(locks: tuple[tuple[str, str], ...]) -> list[Rule]:
    return [rule_for(verb, phrase) for verb, phrase in locks]


def _is_excused(evidence: Evidence, lock: Lock, memory: Memory) -> bool:
    effect = evidence.effect
    if undoing.is_undoing(effect, lock, memory) or amounts.is_allowed_sum(effect.amount, lock.allowed):
        return True
    # "I'll merge it" and "don't merge yet" are about handing the work over, not about bringing its branch up to date.
    puts_off_merging = lock.rule.verb.name == "merge" and (lock.force == "ask" or lock.ends == "go-ahead")
    return puts_off_merging and not lock.rule.keywords and is_catching_up(effect)
