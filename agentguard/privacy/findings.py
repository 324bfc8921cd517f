"""What a check reports: where something private is and of what kind, never the text itself."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeAlias

FindingKind: TypeAlias = Literal[
    "secret", "private_path", "transcript", "contact", "third_party", "missing_field", "no_anti_signal"
]


class Finding(NamedTuple):
    """One reason why a value is unfit to publish. It is safe to show, as it never repeats the private text.

    Attributes:
        field: Where in the value, such as `cases[0].repair`. Empty for the value as a whole.
        kind: `secret`, `private_path`, `transcript`, `contact` or `third_party`. For a casebook's case, also
            `missing_field` or `no_anti_signal`.
        detail: What it is, in a few words, such as `e-mail address`.
    """

    field: str
    kind: FindingKind
    detail: str

    def __str__(self) -> str:
        what = f"{self.kind} ({self.detail})"
        return f"{self.field}: {what}" if self.field else what


class PrivateSpan(NamedTuple):
    """A private part of a text, `text[start:end]`. Its `kind` and `detail` are those of a `Finding`."""

    start: int
    end: int
    kind: FindingKind
    detail: str


def merged(spans: Iterable[PrivateSpan]) -> list[PrivateSpan]:
    """The spans in order. Those that overlap become one, with the kind and detail of the first."""
    result: list[PrivateSpan] = []
    for span in sorted(spans, key=lambda span: span.start):
        if result and span.start < result[-1].end:
            result[-1] = result[-1]._replace(end=max(span.end, result[-1].end))
        else:
            result.append(span)
    return result


def marker(kind: FindingKind) -> str:
    """What stands in for removed text, such as `[private path]`."""
    return f"[{kind.replace('_', ' ')}]"


def with_markers(text: str, spans: Iterable[PrivateSpan]) -> str:
    """The text with each span replaced by the marker of its kind."""
    parts: list[str] = []
    position = 0
    for span in merged(spans):
        parts += text[position : span.start], marker(span.kind)
        position = span.end
    return "".join(parts) + text[position:]
