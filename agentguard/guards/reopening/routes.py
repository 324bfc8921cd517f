"""Whether a call takes a route."""

from collections.abc import Iterator
from functools import cached_property

from agentguard.effects import effects_of
from agentguard.events import ToolCall, leaves
from agentguard.guards.calls import matches_any
from agentguard.language.replies import Phrases, clauses, denied, own_sentences
from agentguard.language.stems import split, stems

_FILLER = stems("use try switch go the a an to with via through for of on in into by from as our route option approach")
# A task that only asks about something.
_INQUIRY = Phrases(
    r"^(?:please )?(?:find out|look (?:up|into)|research|investigate|compare|read|summari[sz]e|explain|"
    r"(?:check|see|ask) (?:if|whether|what|how|why))(?!.*\b(?:and|then)\b)"
)


def route_words(keywords: str) -> frozenset[str]:
    """The stems that a call must have to take a route. Words such as "use" and "the" are left out."""
    return frozenset(split(keywords)) - _FILLER


class RouteMatcher:
    """Tries one call against routes. The call is read once, however many there are.

    Args:
        call: The call.
        dispatch: Whether it sends a task to a worker.
    """

    def __init__(self, call: ToolCall, *, dispatch: bool) -> None:
        self._call = call
        self._declared_action = "dispatch" if dispatch else ""

    def takes(self, tool: str, keywords: str) -> bool:
        """Whether the call takes a route.

        Args:
            tool: A glob for the route's tool, or an empty string for any tool.
            keywords: With a tool, they may be anywhere in its arguments. Without, they must all be in one thing that
                the call does or asks a worker to do.
        """
        words = route_words(keywords)
        if tool:
            return matches_any(self._call.name, [tool]) and words <= self._argument_words
        return any(words <= action for action in self._action_words)

    @cached_property
    def _argument_words(self) -> set[str]:
        return {word for _, value in leaves(self._call.args) for word in split(str(value))} | {*split(self._call.name)}

    @cached_property
    def _action_words(self) -> list[set[str]]:
        return [set(split(action)) for action in self._actions()]

    def _actions(self) -> Iterator[str]:
        """Each thing that the call does, in words. To read or write about a route is not to take it."""
        for effect in effects_of(self._call.name, self._call.args, self._declared_action):
            if effect.kind == "task":
                yield from _orders_in(effect.text)
            elif effect.kind in ("change", "run") or (not effect.domain and effect.actions <= {"use", "access"}):
                parts = (*effect.actions, *effect.paths, *effect.names, *effect.recipients)
                yield " ".join([self._call.name, *effect.argv[:1], effect.label, *parts])


def _orders_in(task: str) -> Iterator[str]:
    """The clauses of a worker's task that neither forbid something nor only ask about it."""
    for sentence in own_sentences(task):
        for clause in clauses(sentence):
            if not denied(clause) and not _INQUIRY.search(clause):
                yield clause
