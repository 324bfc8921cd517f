"""What a check reports: the place and the kind, never the text."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal[
    "secret", "private_path", "transcript", "contact", "third_party", "missing_field", "no_anti_signal"
]


class Finding(NamedTuple):
    field: str
    kind: Kind
    detail: str

    def __str__(self) -> str:
        return f"{self.field}{': ' if self.field else ''}{self.kind} ({self.detail})"


class Span(NamedTuple):
    start: int
    end: int
    kind: Kind
    detail: str


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that overlap joined under the name of the first."""
    result: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if result and span.start < result[-1].end:
            result[-1] = result[-1]._replace(end=max(span.end, result[-1].end))
        else:
            result.append(span)
    return result


def marker(kind: Kind) -> str:
    return f"[{kind.replace('_', ' ')}]"


def blot(text: str, spans: Iterable[Span]) -> str:
    """The text with each span replaced by the marker of its kind."""
    parts: list[str] = []
    at = 0
    for span in merged(spans):
        parts += text[at : span.start], marker(span.kind)
        at = span.end
    return "".join(parts) + text[at:]
