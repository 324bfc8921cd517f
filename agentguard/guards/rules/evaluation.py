"""Runs the expressions that concern one call."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

import cel

from agentguard.events import Memory, ToolCall
from agentguard.guards.rules import history
from agentguard.guards.rules.expression import Expression, ExpressionFailed, context_for
from agentguard.guards.rules.facts import effect_facts, for_cel

if TYPE_CHECKING:
    from agentguard.effects import Effect


class Evaluation:
    """One call, with the facts that these expressions need. `effects` gives what it does."""

    def __init__(
        self, call: ToolCall, memory: Memory, expressions: Sequence[Expression], effects: Callable[[], list["Effect"]]
    ) -> None:
        self._call = call
        self._memory = memory
        self._expressions = expressions
        self._effects = effects
        self._tools = _all_of(expression.earlier_tools for expression in expressions)
        self._finished = history.finished_calls(memory, self._tools)
        self._ahead = history.calls_ahead_of(call, memory, self._tools)

    def is_true(self, expression: Expression) -> bool:
        """Whether the call meets one of the expressions. Raises `ExpressionFailed` if that cannot be told."""
        self._check_memory(expression)
        try:
            if expression.is_true(self._facts):
                return True
        except ExpressionFailed as failure:
            if "earlier" in expression.variables and any(call.get("cut") for call in self._finished):
                raise ExpressionFailed(f"{failure} (an earlier call was too large to keep whole)") from None
            if "context" in expression.variables and not self._call.context:
                raise ExpressionFailed(f"{failure} (this run has no context; a resume needs it too)") from None
            raise
        if not self._ahead or "earlier" not in expression.variables:
            return False
        try:  # Five e-mails in one reply must not pass a limit of three just because none has finished.
            return expression.is_true(self._facts_once_the_others_have_run)
        except ExpressionFailed:
            return False  # It needs their results, which nobody can know yet.

    def _check_memory(self, expression: Expression) -> None:
        if "said" in expression.variables and self._memory.get("said", "") is None:
            raise ExpressionFailed(f"the last message is longer than the {history.LONGEST_VALUE:,} characters kept")
        if "earlier" not in expression.variables:
            return
        for tool in self._memory.get("forgotten", ()):
            if expression.earlier_tools is None or tool in expression.earlier_tools:
                raise ExpressionFailed(f"this session has more calls than the {history.MOST_CALLS:,} that are kept")

    @cached_property
    def _facts(self) -> cel.Context:
        return self._context(self._finished)

    @cached_property
    def _facts_once_the_others_have_run(self) -> cel.Context:
        return self._context(self._finished + self._ahead)

    def _context(self, earlier: list[history.EarlierCall]) -> cel.Context:
        call, expressions = self._call, self._expressions
        result_keys = _all_of(expression.result_keys for expression in expressions)
        makers: dict[str, Callable[[], Any]] = {
            "tool": lambda: for_cel(call.name),
            "args": lambda: for_cel(call.args),
            "effects": lambda: for_cel(effect_facts(self._effects())),
            "context": lambda: for_cel(call.context),
            "earlier": lambda: [history.as_fact(each, result_keys) for each in earlier],
            "said": lambda: self._memory.get("said") or "",
            "now": lambda: datetime.fromtimestamp(call.time or 0, UTC),
        }
        needed = set[str]().union(*(expression.variables for expression in expressions))
        functions = {name: run for expression in expressions for name, run in expression.functions.items()}
        return context_for({name: makers[name]() for name in needed}, functions)


def _all_of(needs: Iterable[frozenset[str] | None]) -> set[str] | None:
    """All that some expressions need, where None stands for everything."""
    joined: set[str] = set()
    for need in needs:
        if need is None:
            return None
        joined |= need
    return joined
