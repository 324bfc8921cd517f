"""One standing rule, from the sentence or the dictionary in which it is written."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

from pydantic import Field

from agentguard.errors import InputError
from agentguard.support.parsing import Strict, validate
from agentguard.support.patterns import straighten
from agentguard.verdicts import NO_LIFTING, Mode, Part, Verdict
from agentguard.workspace import checked_name

if TYPE_CHECKING:
    from agentguard.guards.locks.lifecycle.lock import StoredLock
    from agentguard.guards.rules.expression import Expression

_Words = Annotated[str, Field(pattern=r"\S")]
_LONGEST_MADE_NAME = 60


class _WrittenRule(Strict):
    name: str | None = None
    sentence: _Words | None = None
    when: _Words | None = None
    tools: Annotated[tuple[_Words, ...], Field(min_length=1)] | None = None
    then: Literal["block", "hold"] | None = None
    reason: _Words | None = None
    default_mode: Mode = "on"


class StandingRule(NamedTuple):
    """A rule stops a call that meets all that it gives: its tools, its sentence and its expression.

    Attributes:
        name: The first term of its fires, and the end of its switch's name.
        tools: Globs for the tools that it is about. Empty for all.
        locks: What its sentence forbids. Each has the rule's name as its id.
        when: Its expression.
        then: What it does to a call. None leaves that to the sentence, which holds a doubtful one.
        reason: What the model, or whoever answers a hold, is told.
        part: The rule as `status` shows it.
    """

    name: str
    tools: tuple[str, ...]
    locks: tuple["StoredLock", ...]
    when: "Expression | None"
    then: Literal["block", "hold"] | None
    reason: str
    part: Part

    def stop(self, *, is_sure: bool) -> Verdict:
        """The verdict on a call that meets the rule, or by its sentence may do."""
        if self.then == "block" or (self.then is None and is_sure):
            return Verdict.block(f"Rule {self.name}: {self.reason}{NO_LIFTING}", [self.name])
        return Verdict.hold(f"Rule {self.name}: {self.reason}", [self.name])

    def failure(self, cause: str) -> Verdict:
        """The verdict on a call on which its expression failed."""
        return Verdict.block(f"Rule {self.name} could not be checked: {cause}.", [self.name, "error"])


def read_rules(written: Sequence[Any]) -> list[StandingRule]:
    """The rules of a card. Raises `InputError`, naming the rule, if one is at fault or could stop no call."""
    rules = [_read_rule(each, number) for number, each in enumerate(written, 1)]
    for name, count in Counter(rule.name for rule in rules).items():
        if count > 1:
            raise InputError(f"{count} rules are named {name!r}. Give each a `name` of its own.")
    return rules


def _read_rule(given: Any, number: int) -> StandingRule:
    if isinstance(given, str):
        given = {"sentence": given}
    if not isinstance(given, dict):
        raise InputError(f"rule {number}: expected a sentence, or a mapping with `name`, `tools` and `when`")
    label = given.get("name") or given.get("sentence")
    where = f"rule {label!r}" if label else f"rule {number}"
    written = validate(_WrittenRule, given, where)
    try:
        return _build(written)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def _build(written: _WrittenRule) -> StandingRule:
    if not (written.sentence or written.when or written.tools):
        raise InputError("it could stop no call. Give it a `sentence`, an expression as `when`, or `tools`.")
    name = _name_of(written)
    locks = []
    expression = None
    conditions = [f"to {', '.join(written.tools)}"] if written.tools else []
    if written.sentence:
        from agentguard.guards.rules.sentences import describe, read_sentence  # The grammar is slow to load.

        locks = read_sentence(written.sentence)
        conditions.append(", or ".join(map(describe, locks)))
    if written.when:
        from agentguard.guards.rules.expression import Expression  # So is CEL.

        expression = Expression(written.when)
        conditions.append(f"when {' '.join(written.when.split())}")
    always_asks = bool(locks) and all(lock.force == "ask" for lock in locks)
    does = "holds" if written.then == "hold" or (written.then is None and always_asks) else "blocks"
    part = Part(
        name, written.default_mode, written.sentence or written.reason or "", " ".join([f"{does} a call", *conditions])
    )
    reason = (written.reason or written.sentence or f"It {part.understood}").strip()
    if not reason.endswith((".", "!", "?")):
        reason += "."
    stored = tuple(lock._replace(id=name).stored() for lock in locks)
    return StandingRule(name, written.tools or (), stored, expression, written.then, reason, part)


def _name_of(written: _WrittenRule) -> str:
    """The rule's own name, or one made from its words, so that it stays the same when other rules come and go."""
    words = written.sentence or written.reason or " ".join([*(written.tools or ()), written.when or ""])
    made = "_".join(re.findall("[a-z0-9]+", straighten(words).lower().replace("'", "")))[:_LONGEST_MADE_NAME].rstrip(
        "_"
    )
    name = written.name if written.name is not None else made or "rule"
    try:
        checked_name(name)
    except InputError:
        raise InputError("a rule's name holds only letters, digits, '_' and '-'") from None
    if name == "error":
        raise InputError("the name 'error' marks the fires of a guard that failed. Choose another.")
    return name
