"""Everything that makes a value unfit to publish, however deep it lies."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from typing import Any

from agentguard.privacy.cases import case_findings, is_case
from agentguard.privacy.findings import Finding, Span, blot, marker, merged
from agentguard.privacy.personal import contact_spans, path_spans
from agentguard.privacy.secrets import secret_spans
from agentguard.privacy.transcripts import is_message, transcript_spans
from agentguard.support import limits

_LONGEST_KEY = 100  # In a finding's field, which every value below the key repeats.


class Screen:
    """`private` terms are findings. An `approved` term excuses what lies within it, unless that is a secret."""

    def __init__(self, approved: Iterable[str] = (), private: Iterable[str] = ()) -> None:
        self._approved = _any_term(approved)
        self._private = _any_term(private)

    def findings(self, value: Any) -> list[Finding]:
        """What a text or nested value must lose, and what any ledger case in it lacks."""
        limits.check_nested(value, "the contents")
        found: list[Finding] = []
        self._walk(value, "", "", found)
        return list(dict.fromkeys(found))

    def redact(self, value: Any) -> Any:
        """A copy with a marker in place of everything private."""
        limits.check_nested(value, "the contents")
        return self._walk(value, "", "", [])

    def spans(self, text: str, key: str = "") -> list[Span]:
        """The private parts of a text. Its `key` can show it to be a password or a phone number."""
        spans = secret_spans(text)
        others = [*path_spans(text), *contact_spans(text), *transcript_spans(text)]
        if key and len(text) <= 200:
            lead = f'{key[-60:]}: "'
            labelled = secret_spans(f'{lead}{text}"')
            if not labelled and " " not in text:  # The key shows that a random-looking value is a checksum.
                spans = []
            for span in (*labelled, *contact_spans(f'{lead}{text}"')):
                if span.start >= len(lead):
                    moved = span._replace(start=span.start - len(lead), end=min(len(text), span.end - len(lead)))
                    (spans if span.kind == "secret" else others).append(moved)
        if self._private:
            others += (Span(*found.span(), "third_party", "private term") for found in self._private.finditer(text))
        approved = [found.span() for found in self._approved.finditer(text)] if self._approved else []
        return merged(spans) + [span for span in others if not _within(span, approved)]

    def _walk(self, value: Any, field: str, key: str, found: list[Finding]) -> Any:
        if isinstance(value, Mapping):
            return self._mapping(value, field, key, found)
        if isinstance(value, list | tuple | set | frozenset):
            return [self._walk(item, f"{field}[{index}]", key, found) for index, item in enumerate(value)]
        if value is None or isinstance(value, bool | float):
            return value
        text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
        if (inner := _decoded(text)) is not None:  # Escapes would hide a secret, and a case may come as text.
            clean = self._walk(inner, field, key, found)
            if clean != inner:
                return json.dumps(clean, ensure_ascii=False)
            spans = [span for span in self.spans(text) if span.kind == "secret"]  # Under a repeated key, say.
        else:
            spans = self.spans(text, key)
        found += (Finding(field, span.kind, span.detail) for span in spans)
        return blot(text, spans) if spans else value

    def _mapping(self, value: Mapping[Any, Any], field: str, key: str, found: list[Finding]) -> Any:
        if is_case(value, key):
            found += case_findings(value, field)
        result: dict[Any, Any] = {}
        for name, item in value.items():
            spans = self.spans(str(name))
            shown = blot(str(name), spans)  # A key can be the secret, and a finding must not repeat it.
            place = f"{field}.{shown[:_LONGEST_KEY]}" if field else shown[:_LONGEST_KEY]
            found += (Finding(place, span.kind, f"{span.detail}, in the key") for span in spans)
            label = value.get("name", value.get("key", name)) if name == "value" else name
            if spans and shown in result:
                shown += f" {len(result) + 1}"
            result[shown if spans else name] = self._walk(item, place, str(label), found)
        if is_message(value):
            found.append(Finding(field, "transcript", "a message record"))
            return marker("transcript")
        return result


def _any_term(terms: Iterable[str]) -> re.Pattern[str] | None:
    """Whole words, in any case and with any separators between them."""
    patterns = []
    for term in sorted(terms, key=len, reverse=True):
        words = [re.sub("['’]", "['’]", re.escape(word)) for word in re.split(r"[\s_-]+", term) if word]
        if not words:
            raise ValueError("an approved or private term is empty")
        patterns.append(r"[\s_-]*".join(words))
    letter = r"[^\W_\u3040-\u9fff]"  # Chinese and Japanese put no space around a word.
    return re.compile(rf"(?<!{letter})(?:{'|'.join(patterns)})(?!{letter})", re.IGNORECASE) if patterns else None


def _within(span: Span, ranges: list[tuple[int, int]]) -> bool:
    index = bisect_right(ranges, span.start, key=lambda each: each[0])
    return index > 0 and span.end <= ranges[index - 1][1]


def _decoded(text: str) -> Any:
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    limits.check_nested(value, "the contents")
    return value
