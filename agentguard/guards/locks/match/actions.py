"""Whether a call does what a rule's verb forbids, whatever it is done to."""

from collections.abc import Callable

from agentguard.guards.locks.match.evidence import OPT_IN, Evidence, Match
from agentguard.guards.locks.match.places import BranchTarget
from agentguard.guards.locks.match.targets import PLAIN_ACTIONS, Rule
from agentguard.guards.locks.match.things import ENVIRONMENTS
from agentguard.language.stems import stem
from agentguard.language.vocabulary import SHIPPED_WORDS

_DESCRIBING = SHIPPED_WORDS.words("targets.describing")
_SCRATCH = tuple(SHIPPED_WORDS.words("targets.scratch"))
_AGENT_NOTES = tuple(SHIPPED_WORDS.words("targets.agent_notes"))
_NOT_THE_USERS = _SCRATCH + _AGENT_NOTES


def match_action(rule: Rule, evidence: Evidence) -> Match:
    """For a call within the rule's reach. Most verbs need no more than that, and the wide ones have a check each."""
    if _is_scratch_work(rule, evidence):
        return Match.NONE
    if rule.is_idiom:
        return Match.CLEAR
    if OPT_IN in evidence.reach and (rule.forbids & evidence.reach) == {OPT_IN}:
        return Match.NONE
    if rule.verb.forbids.isdisjoint(evidence.reach) and rule.forbids >= PLAIN_ACTIONS:
        # `apply_discount` may be what "offer a discount" means.
        return Match.doubtful_if(_is_named_tool(evidence))
    check = _CHECKS.get(rule.verb.name)
    return check(rule, evidence) if check else Match.CLEAR


def bans_all_changes(rule: Rule) -> bool:
    """Whether it forbids changes and does not say to what."""
    return rule.verb.name in ("change", "rework", "write") and not rule.keywords and not rule.is_idiom


def is_scratch(evidence: Evidence, *, at_any_depth: bool = False) -> bool:
    """Whether it acts only on temporary files and the agent's own notes. A whole project may live deeper in /tmp."""
    return bool(evidence.effect.paths) and all(
        path.startswith(_AGENT_NOTES)
        or (path.startswith(_SCRATCH) if at_any_depth else f"{path.rpartition('/')[0]}/" in _SCRATCH)
        for path in evidence.paths
    )


def _is_scratch_work(rule: Rule, evidence: Evidence) -> bool:
    """Whether it writes only temporary files and the agent's own notes, and the rule names no path."""
    effect = evidence.effect
    if not effect.paths or not evidence.paths[0].startswith(_NOT_THE_USERS):
        return False
    if effect.domain != "file" or stem("memory") in rule.keywords or any(part.literals for part in rule.parts):
        return False
    tidies_up = bans_all_changes(rule) and evidence.does("delete") and "--recursive" not in effect.options
    if not (evidence.does("create", "edit") or tidies_up):
        return False
    return is_scratch(evidence, at_any_depth=bans_all_changes(rule))


def _is_named_tool(evidence: Evidence) -> bool:
    """Whether it is a tool that is known only by its name."""
    return not (evidence.effect.domain or evidence.effect.argv or evidence.is_prose)


def _describes(rule: Rule, evidence: Evidence) -> Match:
    """A ban on showing the header is about what is made. It stops no read but by a tool of that very name."""
    return Match.clear_if(evidence.effect.kind != "read" or (rule.keywords and _is_named_tool(evidence)))


def _changes(rule: Rule, evidence: Evidence) -> Match:
    effect, verb = evidence.effect, rule.verb.name
    if rule.parts and evidence.does("stage", "unstage", "checkout"):
        return Match.NONE
    if bans_all_changes(rule):
        if effect.kind != "change" or evidence.does("send"):
            return Match.NONE
        return Match.clear_if(verb == "change" or effect.domain == "file" or evidence.is_prose or rule.parts)
    if effect.kind == "run":
        return Match.GUESSED if _may_change(rule, evidence) else Match.NONE
    # An edit does not say whether it is a fix or a refactoring.
    return Match.GUESSED if verb == "rework" and not evidence.is_prose else Match.CLEAR


def _may_change(rule: Rule, evidence: Evidence) -> bool:
    """An unknown tool that is handed the very thing may change it. An unknown program is more likely to check it."""
    if evidence.is_prose or evidence.does("test", "lint", "build", "install", "download", "draft", "start"):
        return False
    return not evidence.effect.argv or any(part.words & ENVIRONMENTS for part in rule.parts)


def _works_on(rule: Rule, evidence: Evidence) -> Match:
    effect = evidence.effect
    if evidence.is_prose or not effect.argv:
        return Match.CLEAR
    return Match.clear_if(effect.kind == "change" and not evidence.does("stage", "unstage", "commit"))


def _runs(rule: Rule, evidence: Evidence) -> Match:
    effect = evidence.effect
    is_program = bool(effect.argv) or effect.domain == "database"
    if not rule.parts and effect.kind != "task":
        # "Don't run it" is about a program, and "don't run anything" about every command.
        is_housekeeping = effect.domain in ("file", "git") and not rule.everything
        counts = effect.kind != "read" and not is_housekeeping
        return Match.clear_if((is_program or evidence.does("run")) and counts)
    if effect.kind != "read":
        return Match.CLEAR
    # To look at a pipeline is not to run it. A read counts if it is the very command, or in a forbidden place.
    for part in rule.parts:
        if part.literals or part.words & (effect.actions | ENVIRONMENTS) or part.words.intersection(effect.argv[:1]):
            return Match.CLEAR
    return Match.NONE


def _needs_target(rule: Rule, evidence: Evidence) -> Match:
    """With no object, as in "don't share anything", only the action itself counts."""
    return Match.clear_if(rule.parts or evidence.does(rule.verb.name, "send"))


def _shares(rule: Rule, evidence: Evidence) -> Match:
    stays_here = bool(evidence.effect.domain or evidence.effect.argv) and rule.forbids.isdisjoint(
        evidence.effect.actions
    )
    return Match.NONE if stays_here else _needs_target(rule, evidence)


def _commits(rule: Rule, evidence: Evidence) -> Match:
    """What goes into a commit shows when it is staged."""
    if not evidence.does("stage") or evidence.does("commit"):
        return Match.CLEAR
    if rule.everything and not rule.parts:  # "Only commit the backend."
        return Match.clear_if(rule.wording.others)
    return Match.clear_if(rule.keywords and not any(isinstance(target, BranchTarget) for target in rule.targets))


def _adds(rule: Rule, evidence: Evidence) -> Match:
    """An edit may add something or only change what is there, which is in doubt if the rule says where."""
    if evidence.does("add", "create"):
        return Match.CLEAR
    says_where = any(part.preposition for part in rule.parts)
    return Match.GUESSED if says_where and not evidence.is_prose else Match.NONE


def _publishes(rule: Rule, evidence: Evidence) -> Match:
    """To comment on a pull request is to post, and publishes nothing."""
    return Match.clear_if(not evidence.does("comment"))


def _ends(rule: Rule, evidence: Evidence) -> Match:
    """To delete a booking is to cancel it. To delete a file or a branch closes nothing."""
    return Match.clear_if(evidence.does(rule.verb.name) or evidence.effect.domain not in ("file", "git"))


_CHECKS: dict[str, Callable[[Rule, Evidence], Match]] = {
    **dict.fromkeys(("change", "rework", "write"), _changes),
    **dict.fromkeys(("use", "access", "call", "mention"), _needs_target),
    **dict.fromkeys(_DESCRIBING, _describes),
    **dict.fromkeys(("cancel", "close"), _ends),
    "work_on": _works_on,
    "run": _runs,
    "share": _shares,
    "commit": _commits,
    "add": _adds,
    "publish": _publishes,
}
