"""Turns a lock's verb and object into a typed rule: the actions that it forbids, and its targets."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agentguard.effects.commands import shell_effects
from agentguard.effects.known_commands import is_known_program
from agentguard.effects.verbs import Verb, verb_named
from agentguard.guards.locks.match.contents import ExistingTarget, WholeProjectTarget
from agentguard.guards.locks.match.evidence import OPT_IN, LockTarget
from agentguard.guards.locks.match.gist import gists_of
from agentguard.guards.locks.match.guesses import Clue, clue_for
from agentguard.guards.locks.match.idioms import find_idiom
from agentguard.guards.locks.match.people import RecipientTarget
from agentguard.guards.locks.match.phrases import NounPhrase
from agentguard.guards.locks.match.places import (
    ON_BRANCHES,
    BranchTarget,
    CommandTarget,
    IdentifierTarget,
    OptionTarget,
    PathTarget,
    TableTarget,
)
from agentguard.guards.locks.match.quantities import DAYS, AmountTarget, DayTarget, HourTarget
from agentguard.guards.locks.match.things import DESCRIPTIVE, DOCUMENTS, ENVIRONMENTS, RUNNING, NamedThing
from agentguard.guards.locks.match.topics import SettingTarget, TopicTarget
from agentguard.guards.locks.match.wording import Wording, read_wording
from agentguard.language.stems import split, stem, wordset
from agentguard.language.vocabulary import SHIPPED_WORDS, cached_by_vocabulary

# Actions that say little, so that they may be a verb that the table lacks: `apply_discount` offers a discount.
PLAIN_ACTIONS = wordset("apply set create edit")
_TO_SOMEONE = wordset("contact email reply invite call")
_TAKING = wordset("add mention use buy work_on charge schedule enable")
_LEAVING_OUT = SHIPPED_WORDS.stems("targets.leaving_out")
_MOTIVES = SHIPPED_WORDS.stems("targets.motives")
_SCREEN = SHIPPED_WORDS.stems("targets.screen")
_HOSTS = SHIPPED_WORDS.stems("targets.hosts")
_MANNER = SHIPPED_WORDS.stems("targets.manner")
_EXTENSION = re.compile(r"\w\.\w{1,5}$")
_TOOL = re.compile(r"(?:the )?`?([A-Za-z]\w*_\w+|[a-z]+[A-Z]\w*|\w+[A-Z]\w*(?=`? tool))(?:\(\))?`?(?: tool| function)?")
_COMMAND = re.compile(r"[a-z]+(?: (?!(?:on|in|for|with|against|to|at|from)\b|\w+s\b)[a-z]+){1,3}")
_EXISTING = re.compile(r"(?:(?:the|any) )?(?:existing|old|applied) migrations?(?: files?)?$", re.IGNORECASE)
_WHOLE_PROJECT = re.compile(r"\b(?:whole|entire) (?:repo\w*|project|codebase)$", re.IGNORECASE)
_TO_ANY_REMOTE = re.compile(r"(?:anything )?to (?:github|gitlab|the remote)", re.IGNORECASE)
_PATH = re.compile(r"[./\\*~]")


class Rule(NamedTuple):
    """A call breaks a rule if it does one of the forbidden actions and shows every target."""

    verb: Verb
    forbids: frozenset[str]  # Empty if no call can break it.
    targets: tuple[LockTarget, ...]
    keywords: frozenset[str]  # The stems that say what it is about. Empty for a ban on the action as such.
    wording: Wording
    is_idiom: bool = False  # Its targets stand for the action as well, as in "skip the tests".
    clue: Clue | None = None  # How a breach may show in a call's words, where the targets do not show one.
    gists: tuple[tuple[LockTarget, ...], ...] = ()  # Lesser sets of targets, each of which is enough for a guess.

    @property
    def parts(self) -> tuple[NounPhrase, ...]:
        """Its noun phrases."""
        return self.wording.parts

    @property
    def everything(self) -> bool:
        """Whether it says "anything" or the like."""
        return self.wording.everything

    @property
    def over(self) -> float | None:
        """The amount above which it applies, if it gives one."""
        return self.wording.over

    @property
    def is_known_by_text(self) -> bool:
        """Whether its words are too slight to tell it from other rules, so that its id is made from the lock's text."""
        return not self.wording.forbids

    @property
    def meaning(self) -> tuple[object, ...]:
        """What a lock's id is made from. Two wordings of one prohibition give the same."""
        parts = [(sorted(part.words), part.literals, part.kind, part.hour) for part in self.parts]
        if self.is_known_by_text:
            return self.verb.name, parts, sorted(self.keywords)
        return self.verb.name, parts, self.over


@cached_by_vocabulary(4096)
def rule_for(verb: str, phrase: str) -> Rule:
    """The rule for "don't VERB PHRASE"."""
    wording = read_wording(verb, phrase)
    literals = [literal for part in wording.parts for literal in part.literals]
    keywords = frozenset(split(" ".join(literals)) or literals).union(*(part.words for part in wording.parts)) - _MANNER
    if wording.verb.name == "push" and _TO_ANY_REMOTE.fullmatch(phrase):
        keywords = frozenset()
    if idiom := find_idiom(verb, phrase, wording):
        forbids = wording.verb.forbids.union(idiom.actions)
        return Rule(wording.verb, forbids, (idiom.target,), keywords.union(idiom.keywords), wording, is_idiom=True)
    if (tool := _TOOL.fullmatch(phrase)) and wording.verb.name in ("call", "use", "run"):
        quoted = f"`{tool[1]}`"
        clue = clue_for(verb, quoted, read_wording("use", quoted))
        target = IdentifierTarget(tool[1], "run" if wording.verb.name == "run" else "use")
        return Rule(wording.verb, wording.forbids | {"use"}, (target,), keywords, wording, True, clue)
    if verb == "do" and any(" " in literal for literal in literals):  # "Skip `npm test`."
        return rule_for("run", phrase)._replace(wording=wording)
    if command := _unquoted_command(verb, phrase, wording):
        return Rule(wording.verb, wording.forbids | {"use"}, (CommandTarget(command),), keywords, wording, True)
    forbids = _forbidden_actions(verb, wording, keywords)
    targets = targets_of(wording.verb, _telling_parts(wording), said=verb)
    if stem(verb) == "print" and not keywords & {"secret", "dotenv"}:
        return Rule(wording.verb, forbids, targets, keywords, wording)
    if forbids and _is_about_a_message(wording):
        targets = targets_of(verb_named("mention"), wording.parts, said="include")
        return Rule(
            wording.verb, forbids | {"mention"}, targets, keywords, wording, True, clue_for(verb, phrase, wording)
        )
    if wording.over is not None:
        forbids |= {"change"} if not wording.verb.known else set()  # "Offer more than $50" is any call for such a sum.
        targets = (AmountTarget(wording.over), *targets)
    if narrowing := _narrowing_target(wording, phrase):  # A guess would undo the narrowing.
        return Rule(wording.verb, forbids, (*targets, narrowing), keywords, wording)
    clue, gists = clue_for(verb, phrase, wording), gists_of(wording, targets)
    return Rule(wording.verb, forbids, targets, keywords, wording, clue=clue, gists=gists)


def targets_of(verb: Verb, parts: tuple[NounPhrase, ...], *, said: str = "") -> tuple[LockTarget, ...]:
    """What these noun phrases stand for after this verb. `said` is the operator's own word for the verb."""
    return tuple(target for part in parts for target in _targets(part, verb, parts, said))


def _narrowing_target(wording: Wording, phrase: str) -> LockTarget | None:
    """What "existing" and "the whole repo" add to a rule, since its noun phrases leave such words out."""
    if wording.verb.name == "change" and _EXISTING.match(phrase):
        return ExistingTarget()
    if wording.verb.name in ("run", "format", "lint") and _WHOLE_PROJECT.search(phrase):
        return WholeProjectTarget()
    return None


def _unquoted_command(said: str, phrase: str, wording: Wording) -> tuple[str, ...]:
    """The words of a command whose last verb the wording loses (`npm audit fix`) or misreads (`alembic downgrade`)."""
    if said != "run" or not _COMMAND.fullmatch(phrase):
        return ()
    words = tuple(phrase.split())
    last = verb_named(words[-1])
    if not is_known_program(words[0]) or not last.known:
        return ()
    does_that = any(not last.does.isdisjoint(effect.actions) for effect in shell_effects(phrase))
    return () if wording.verb == last and does_that else words


def _telling_parts(wording: Wording) -> tuple[NounPhrase, ...]:
    """A topic in a path is not the whole path, and nor is one named thing in a file."""
    inside = wording.contents
    if not inside or inside.words <= DESCRIPTIVE:
        parts = (part._replace(words=part.words - _MANNER) for part in wording.parts)
        return tuple(part for part in parts if part.is_specific or part.kind or part.hour is not None)
    is_in_file = any(_EXTENSION.search(literal) for literal in wording.parts[0].literals)
    return (inside, *wording.parts) if is_in_file or wording.verb.name in ("mention", "use") else wording.parts


def _forbidden_actions(said: str, wording: Wording, keywords: frozenset[str]) -> frozenset[str]:
    """Where the rule names a thing, a call may do it under a plainer verb, or by an argument."""
    if not wording.forbids:  # Markdown is a matter of style, but Markdown files are files.
        names_files = any(part.words == {"markdown"} and part.kind == stem("file") for part in wording.parts)
        return wording.verb.forbids if names_files else wording.forbids
    if _is_unseen_in_calls(said, wording, keywords):
        return frozenset({stem(said)})  # A task can still ask for it in so many words.
    if keywords and (not wording.verb.known or wording.verb.name == "upgrade"):
        return wording.forbids | PLAIN_ACTIONS | {OPT_IN}
    if keywords and wording.verb.name in _TAKING:
        return wording.forbids | {OPT_IN}
    return wording.forbids


def _is_unseen_in_calls(said: str, wording: Wording, keywords: frozenset[str]) -> bool:
    """No edit shows that it is a refactoring. "Don't print X" is about a program, unless X is a file or a secret."""
    if stem(said) == "print":
        return keywords.isdisjoint(("secret", "dotenv")) and not any(part.literals for part in wording.parts)
    return stem(said) in _MOTIVES and not keywords


def _is_about_a_message(wording: Wording) -> bool:
    """To add a line to commits is to include it in them."""
    if wording.verb.name not in ("add", "write", "use") or len(wording.parts) != 2 or wording.parts[0].preposition:
        return False
    return wording.parts[1].preposition in ("to", "in") and not wording.parts[1].words.isdisjoint(("commit", "pr"))


def _targets(part: NounPhrase, verb: Verb, parts: tuple[NounPhrase, ...], said: str) -> Iterator[LockTarget]:
    is_first = part is parts[0]
    if part.hour is not None:
        yield HourTarget(part.hour, after=part.preposition == "after")
    elif part.preposition and part.words & DAYS:
        yield DayTarget(part.words & DAYS)
    elif _is_recipient(part, verb, parts):
        yield RecipientTarget(part, verb.name)
    elif verb.name in ("mention", "work_on") and not is_first:
        yield SettingTarget(part)
    elif verb.name in ("mention", "work_on", "share") and not _is_file(part):
        is_unmentionable = verb.name == "mention" and stem(said) not in _LEAVING_OUT
        yield TopicTarget(part, verb.name, is_unmentionable, is_placed=len(parts) > 1)
    elif (is_first and verb.name not in ON_BRANCHES) or not _says_nothing_more(part):
        yield from _places(part, _verb_for(part, verb, said))


def _verb_for(part: NounPhrase, verb: Verb, said: str) -> str:
    """In "run `cargo test`" the action is to test, but the quotation is still a command that is run."""
    is_command = stem(said) == "run" and any(" " in literal for literal in part.literals)
    return "run" if is_command else verb.name


def _places(part: NounPhrase, verb: str) -> Iterator[LockTarget]:
    if _is_branch(part, verb):
        yield BranchTarget(part)
        return
    if part.kind == stem("table") and (words := part.words.union(*map(split, part.literals)) - ENVIRONMENTS):
        yield TableTarget(words)
        if part.words & ENVIRONMENTS:
            yield NamedThing(NounPhrase(part.preposition, words=part.words & ENVIRONMENTS), verb)
        return
    yield from (_literal(literal, verb) for literal in part.literals)
    # In "the generated schema.ts" the name says which. In "the config.yaml timeout" and "rm -rf" the words count too.
    is_described = part.ends_in_literal and not "".join(part.literals[-1:]).startswith("-")
    if not part.literals or (part.words and (not is_described or verb in ("run", "use"))):
        yield NamedThing(part, verb)


def _literal(literal: str, verb: str) -> LockTarget:
    if literal.startswith("-"):
        return OptionTarget(literal)
    if " " in literal and verb in ("run", "use", "call"):
        return CommandTarget(tuple(literal.split()))
    if _PATH.search(literal):
        return PathTarget(literal, verb)
    return IdentifierTarget(literal, verb)


def _is_file(part: NounPhrase) -> bool:
    return not part.words and any(map(_PATH.search, part.literals))


def _is_branch(part: NounPhrase, verb: str) -> bool:
    if part.kind == "branch" or (part.words == {"main"} and not part.kind and verb not in ("run", "deploy")):
        return True
    is_destination = part.preposition in ("to", "in") or (part.preposition == "from" and verb != "push")
    is_one_name = len(part.words) + len(part.literals) == 1 and not part.kind
    is_host = not part.words.isdisjoint(_HOSTS)
    is_folder = any(literal.endswith("/") for literal in part.literals)
    return verb in ON_BRANCHES and is_destination and is_one_name and not (is_host or is_folder)


def _is_recipient(part: NounPhrase, verb: Verb, parts: tuple[NounPhrase, ...]) -> bool:
    if verb.name == "invite":
        return not part.preposition
    if "send" not in verb.does:
        return False
    if part.preposition:
        return part.preposition == "to" or (part.preposition == "in" and verb.name == "post")
    is_addressed = any(other.preposition == "to" for other in parts)
    is_service = verb.name == "call" and part.kind in RUNNING
    return verb.name in _TO_SOMEONE and not (is_addressed or is_service or part.words & DOCUMENTS)


def _says_nothing_more(part: NounPhrase) -> bool:
    """As "from the project" and "on this box" do after what is forbidden there."""
    if part.words and part.words <= _SCREEN:
        return True
    return part.preposition in ("from", "in") and part.kind in RUNNING and not part.is_specific
