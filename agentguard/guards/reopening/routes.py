"""Whether a call takes a route."""

from collections.abc import Iterator
from functools import cached_property

from agentguard.effects import effects_of
from agentguard.events import ToolCall, leaves
from agentguard.guards.calls import among
from agentguard.language.replies import Phrases, clauses, denied, sentences
from agentguard.language.stems import split, stems

_FILLER = stems("use try switch go the a an to with via through for of on in into by from as our route option approach")
_INQUIRY = Phrases(
    r"^(?:please )?(?:find out|look (?:up|into)|research|investigate|compare|read|summari[sz]e|explain|"
    r"(?:check|see|ask) (?:if|whether|what|how|why))(?!.*\b(?:and|then)\b)"
)


def route_words(keywords: str) -> frozenset[str]:
    return frozenset(split(keywords)) - _FILLER


class Attempt:
    """One call, read once however many routes it is tried against."""

    def __init__(self, call: ToolCall, *, dispatch: bool) -> None:
        self._call = call
        self._declared = "dispatch" if dispatch else ""

    def takes(self, tool: str, keywords: str) -> bool:
        """With a tool, the keywords may be anywhere in its arguments. Without, in what any call acts on or asks for."""
        words = route_words(keywords)
        if tool:
            return among(self._call.name, [tool]) and words <= self._argument_words
        return any(words <= each for each in self._deeds)

    @cached_property
    def _argument_words(self) -> set[str]:
        return {word for _, value in leaves(self._call.args) for word in split(str(value))} | {*split(self._call.name)}

    @cached_property
    def _deeds(self) -> list[set[str]]:
        return [set(split(text)) for text in self._deeds_in_words()]

    def _deeds_in_words(self) -> Iterator[str]:
        """Reading about a route is how a premise gets checked, and writing about it is not taking it."""
        for effect in effects_of(self._call.name, self._call.args, self._declared):
            if effect.kind == "task":
                asked = (each for said in sentences(effect.text) for each in clauses(said))
                yield from (each for each in asked if not denied(each) and not _INQUIRY.search(each))
            elif effect.kind in ("change", "run") or (not effect.domain and effect.actions <= {"use", "access"}):
                parts = (*effect.actions, *effect.paths, *effect.names, *effect.recipients)
                yield " ".join([self._call.name, *effect.argv[:1], effect.label, *parts])
