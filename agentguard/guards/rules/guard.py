"""The guard of a `rules` card."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, Any, ClassVar

from agentguard.errors import InputError, Unavailable
from agentguard.events import Command, Event, Memory, ToolCall
from agentguard.guards.calls import matches_any
from agentguard.guards.locks import ConstraintLock
from agentguard.guards.rules import history
from agentguard.guards.rules.rule import StandingRule, read_rules
from agentguard.verdicts import Verdict
from agentguard.world import is_past

if TYPE_CHECKING:
    from agentguard.effects import Effect


class Rules:
    """Blocks or holds each call that meets a rule. Memory holds only facts, so no event can end a rule.

    Args:
        lock: The workspace's lock, which reads each call. Its options say what a tool does.
        rules: Sentences, or mappings with `name`, `tools`, `sentence`, `when`, `then`, `reason` and `default_mode`.
        remember: Globs for the tools whose calls `earlier` holds. By default, those that the expressions pick out of
            it, or all if that cannot be told.
    """

    inherited: ClassVar[bool] = True

    def __init__(self, lock: ConstraintLock, rules: tuple[Any, ...] = (), remember: tuple[str, ...] | None = None):
        self._lock = lock
        self._rules = lock.with_own_words(partial(read_rules, rules))
        self._rules_for = lru_cache(1024)(self._find_rules_for)
        expressions = [rule.when for rule in self._rules if rule.when]
        reads_said = any("said" in expression.variables for expression in expressions)
        self._remember = _tools_to_remember(self._rules, remember)
        self._keeps_results = bool(remember) or any(expression.reads_results for expression in expressions)

        self.configured = bool(self._rules)
        self.switchable_parts = [rule.part for rule in self._rules]
        self.tools = tuple(dict.fromkeys([*(tool for rule in self._rules for tool in rule.tools), *self._remember]))
        self.named_arguments = _named_arguments(self._rules)
        self.remembers = bool(self._remember) or reads_said
        self.listens = {"call"} if self._rules or self._remember else set()
        if reads_said:
            self.listens |= {"operator", "machine"}
        if self._remember:
            self.listens.add("tool")
            self.take_back = history.take_back

    def check(self, event: Event, memory: Memory) -> Iterable[Verdict]:
        """Gives `block` or `hold` for each rule that a call meets. Other events only add to what is remembered."""
        if isinstance(event, ToolCall):
            return self._check_call(event, memory)
        if isinstance(event, Command):
            return ()
        if event.author == "tool":
            return history.note_result(event, memory, with_result=self._keeps_results)
        history.note_message(event, memory)
        return ()

    def _check_call(self, call: ToolCall, memory: Memory) -> Iterator[Verdict]:
        rules = () if is_past() else self._rules_for(call.name)
        undated = [rule for rule in rules if call.time is None and rule.when and "now" in rule.when.variables]
        verdicts = list(self._judge(call, [rule for rule in rules if rule not in undated], memory))
        if matches_any(call.name, self._remember):
            history.note_call(call, memory, is_blocked=any(verdict.action == "block" for verdict in verdicts))
        yield from verdicts
        if undated:
            raise Unavailable(f"the rule {undated[0].name} reads `now`, and the call has no time")

    def _find_rules_for(self, tool: str) -> list[StandingRule]:
        return [rule for rule in self._rules if not rule.tools or matches_any(tool, rule.tools)]

    def _judge(self, call: ToolCall, rules: Sequence[StandingRule], memory: Memory) -> Iterator[Verdict]:
        effects = cache(partial(self._lock.effects, call))
        sureness = self._match_sentences(rules, effects)
        rules = [rule for rule in rules if not rule.locks or rule.name in sureness]
        met = [rule for rule in rules if rule.when is None]
        yield from (rule.stop(is_sure=sureness.get(rule.name, True)) for rule in met)
        if len(met) == len(rules):
            return
        from agentguard.guards.rules.evaluation import Evaluation
        from agentguard.guards.rules.expression import ExpressionFailed

        evaluation = Evaluation(call, memory, [rule.when for rule in rules if rule.when], effects)
        for rule in rules:
            try:
                if rule.when and evaluation.is_true(rule.when):
                    yield rule.stop(is_sure=sureness.get(rule.name, True))
            except ExpressionFailed as failure:
                yield rule.failure(str(failure))

    def _match_sentences(self, rules: Sequence[StandingRule], effects: Callable[[], list["Effect"]]) -> dict[str, bool]:
        """For each rule whose sentence the call may break: whether it surely does."""
        locks = [lock for rule in rules for lock in rule.locks]
        sureness: dict[str, bool] = {}
        for lock, is_sure in self._lock.breaches(effects(), locks) if locks else ():
            sureness[lock.id] = is_sure or sureness.get(lock.id, False)
        return sureness


def _tools_to_remember(rules: Sequence[StandingRule], given: tuple[str, ...] | None) -> tuple[str, ...]:
    readers = {rule.name: rule.when for rule in rules if rule.when and "earlier" in rule.when.variables}
    if given is None:
        picked = [("*",) if each.earlier_tools is None else each.earlier_tools for each in readers.values()]
        return tuple(sorted({tool for tools in picked for tool in tools}))
    for name, expression in readers.items():
        if not given:
            raise InputError(f"rule {name!r}: it reads `earlier`, but `remember` is empty")
        for tool in sorted(expression.earlier_tools or ()):
            if not matches_any(tool, given):
                raise InputError(f"rule {name!r}: it looks for earlier calls to {tool!r}, which `remember` leaves out")
    return given


def _named_arguments(rules: Sequence[StandingRule]) -> dict[str, list[str]]:
    named: dict[str, list[str]] = {}
    for rule in rules:
        for tool in rule.tools or ("*",):
            named.setdefault(tool, []).extend(sorted(rule.when.arguments) if rule.when else ())
    return named
