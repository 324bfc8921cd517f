"""Decides whether an effect breaks a rule: clearly, doubtfully or not at all."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from agentguard.effects.verbs import known_verbs
from agentguard.guards.locks.match import guesses
from agentguard.guards.locks.match.actions import bans_all_changes, is_scratch, match_action
from agentguard.guards.locks.match.evidence import OPT_IN, Evidence, LockTarget, Match
from agentguard.guards.locks.match.lexicon import with_synonyms
from agentguard.guards.locks.match.people import RecipientTarget, names_organisation
from agentguard.guards.locks.match.targets import Rule, rule_for, targets_of
from agentguard.guards.locks.match.things import COMMON_VERBS
from agentguard.language.stems import split, stems

_ANYTHING = stems("file code repo project codebase")


def breach(
    rule: Rule,
    evidence: Evidence,
    allowed: Sequence[str] = (),
    own_domains: tuple[str, ...] = (),
    *,
    guess: bool = False,
) -> Match:
    """How surely the effect breaks the rule: no more surely than it does the action and shows each target.

    `allowed` are the phrases that the operator has excepted. `own_domains` are the user's e-mail domains. With
    `guess`, words that the effect shares with the rule count where no target shows a breach.
    """
    if evidence.effect.unparsed:
        return _match_unparsed(rule, evidence) if rule.forbids & evidence.reach else Match.NONE
    level = Match.NONE if rule.forbids.isdisjoint(evidence.reach) else _match_typed(rule, evidence, own_domains)
    if guess and not level and rule.clue and guesses.fits(rule.clue, evidence) and not is_scratch(evidence):
        level = Match.GUESSED
    if level and allowed and _is_excepted(rule, evidence, allowed, own_domains):
        return Match.NONE
    return level


def _match_typed(rule: Rule, evidence: Evidence, own_domains: tuple[str, ...]) -> Match:
    if OPT_IN in rule.forbids and OPT_IN in evidence.reach and _opts_in(rule, evidence):
        return Match.CLEAR
    action = match_action(rule, evidence)
    targets = action and _match_all(rule.targets, evidence, own_domains)
    if action is Match.CLEAR and not targets and rule.gists and _shows_a_gist(rule, evidence, own_domains):
        return Match.GUESSED
    if max(action, targets) < Match.CLEAR and (rule.verb.name == "rework" or not rule.verb.known):
        return Match.NONE  # It may not be the action, and may not be the thing: that is too far from the lock.
    return min(action, targets)


def _shows_a_gist(rule: Rule, evidence: Evidence, own_domains: tuple[str, ...]) -> bool:
    return any(_match_all(gist, evidence, own_domains) is Match.CLEAR for gist in rule.gists)


def _match_all(targets: Iterable[LockTarget], evidence: Evidence, own_domains: tuple[str, ...]) -> Match:
    level = Match.CLEAR
    for target in targets:
        if own_domains and isinstance(target, RecipientTarget):
            level = min(level, replace(target, own_domains=own_domains).match(evidence))
        else:
            level = min(level, target.match(evidence))
        if level is Match.NONE:
            break
    return level


def _match_unparsed(rule: Rule, evidence: Evidence) -> Match:
    """What could not be read is doubtful if it mentions the rule's action or its target, and never clear."""
    effect = evidence.effect
    words = frozenset(split(" ".join((effect.text, *effect.argv, *effect.names, *effect.paths))))
    actions = effect.actions.union(words, *(known_verbs()[word].does for word in words if word in known_verbs()))
    mentions_action = not (rule.verb.forbids - {"use", "run", "mention"}).isdisjoint(actions)
    subject = rule.keywords or {part.kind for part in rule.parts} - _ANYTHING
    if not subject:
        return Match.doubtful_if(mentions_action or bans_all_changes(rule))
    # To create, edit or commit is too everyday to hold for a lock on one thing that the text does not name.
    is_everyday = rule.verb.name in COMMON_VERBS - {"delete", "drop"} or rule.verb.name == "commit"
    return Match.doubtful_if(subject <= words or (mentions_action and not is_everyday))


def _opts_in(rule: Rule, evidence: Evidence) -> bool:
    """Whether an argument switches the thing on, as `insurance: "yes"` does, or the tool hands it out."""
    if not rule.parts or rule.parts[0].preposition or rule.parts[0].head not in rule.parts[0].words:
        return False
    options = [each for each in evidence.effect.options if not (rule.wording.more and each.startswith("--total"))]
    taken = [word for option in options for word in split(option)[-1:]]
    if evidence.does("send") and len(rule.targets) == len(rule.parts[0].words) == 1:
        taken += evidence.tool_name[1:]
    return rule.parts[0].head in with_synonyms(frozenset(taken))


def _is_excepted(rule: Rule, evidence: Evidence, allowed: Sequence[str], own_domains: tuple[str, ...]) -> bool:
    """Every file and every recipient must come under an exception."""
    if rule.verb.name in ("change", "rework") and not rule.parts and evidence.effect.domain == "git":
        return True  # Committing the one file that may be edited changes no other.
    if rule.verb.name == "commit" and evidence.does("commit") and not evidence.effect.paths:
        return not {"--all"} & set(evidence.effect.options)  # What it holds was judged when it was staged.
    exceptions = [_targets_excepted(rule, phrase, evidence) for phrase in allowed]
    return all(
        any(targets and _match_all(targets, single, own_domains) is Match.CLEAR for targets in exceptions)
        for single in _one_by_one(evidence)
    )


def _targets_excepted(rule: Rule, phrase: str, evidence: Evidence) -> tuple[LockTarget, ...]:
    """Whatever the verb, "outside the company" says who may receive a thing."""
    parts = rule_for("change", phrase).parts
    if evidence.effect.recipients and len(parts) == 1 and names_organisation(parts[0]):
        return (RecipientTarget(parts[0], rule.verb.name),)
    return targets_of(rule.verb, parts)


def _one_by_one(evidence: Evidence) -> list[Evidence]:
    """The effect on each of its recipients or files alone."""
    effect = evidence.effect
    if effect.recipients and not evidence.is_prose:
        blank = replace(effect, names=(), paths=(), text=effect.text[:500])
        return [Evidence(replace(blank, recipients=(each,))) for each in effect.recipients]
    if effect.paths and (effect.domain == "file" or evidence.does("stage")):
        blank = replace(effect, names=(), text="", replaces="", unnamed=False)
        return [Evidence(replace(blank, paths=(path,)), is_prose=evidence.is_prose) for path in effect.paths]
    return [evidence]
