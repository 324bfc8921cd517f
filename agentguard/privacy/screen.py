"""Everything that makes a value unfit to publish, however deep it lies."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from typing import Any

from agentguard.privacy.cases import case_findings, is_case
from agentguard.privacy.findings import Finding, PrivateSpan, marker, merged, with_markers
from agentguard.privacy.personal import contact_spans, path_spans
from agentguard.privacy.secrets import secret_spans
from agentguard.privacy.transcripts import is_message, transcript_spans
from agentguard.support import limits

_LONGEST_KEY = 100  # In a finding's field, which every value below the key repeats.
_LONGEST_LABELLED_TEXT = 200  # A longer text is judged without its key.


class Screen:
    """Finds or removes secrets, private paths, contact details, transcripts and private terms.

    Terms match as whole words, in any case, and with spaces, hyphens or underscores between their words.

    Args:
        approved: Terms that may be published. One excuses whatever lies within it, unless that is a secret.
        private: Terms that may not, such as customers' names.

    Raises:
        ValueError: If a term is empty.

    Example:
        >>> screen = Screen(private=["Northwind"])
        >>> screen.findings({"note": "Northwind was down"})
        [Finding(field='note', kind='third_party', detail='private term')]
        >>> screen.redact("see /home/mira/notes.md")
        'see [private path]'
    """

    def __init__(self, approved: Iterable[str] = (), private: Iterable[str] = ()) -> None:
        self._approved = _any_term(approved)
        self._private = _any_term(private)

    def findings(self, value: Any) -> list[Finding]:
        """Everything private in a value, and whatever a casebook's case in it lacks.

        Args:
            value: A text, or mappings and lists at any depth. Keys are checked too, and JSON text is looked into.

        Returns:
            Each finding once. An empty list means that the value is fit to publish.

        Raises:
            InputError: If the value is over the limits on nested data.
        """
        limits.check_nested(value, "the contents")
        found: list[Finding] = []
        self._redacted(value, "", "", found)
        return list(dict.fromkeys(found))

    def redact(self, value: Any) -> Any:
        """Removes everything private from a value.

        Args:
            value: As for `findings`. It is not changed.

        Returns:
            A copy with a marker, such as `[secret]`, for each private part. Tuples and sets become lists.

        Raises:
            InputError: If the value is over the limits on nested data.
        """
        limits.check_nested(value, "the contents")
        return self._redacted(value, "", "", [])

    def spans(self, text: str, key: str = "") -> list[PrivateSpan]:
        """Where the private parts of one text are.

        Args:
            text: The text.
            key: The name that it is stored under, which can show it to be a password or a phone number.

        Returns:
            The `start`, `end`, `kind` and `detail` of each part, secrets first. Parts other than secrets may overlap.
        """
        secrets = secret_spans(text)
        others = [*path_spans(text), *contact_spans(text), *transcript_spans(text)]
        if key and len(text) <= _LONGEST_LABELLED_TEXT:
            label = f'{key[-60:]}: "'
            labelled = f'{label}{text}"'
            labelled_secrets = secret_spans(labelled)
            if not labelled_secrets and " " not in text:  # The key shows that a random-looking value is a checksum.
                secrets = []
            secrets += _after_label(labelled_secrets, label, text)
            others += _after_label(contact_spans(labelled), label, text)
        if self._private:
            others += (
                PrivateSpan(*term.span(), "third_party", "private term") for term in self._private.finditer(text)
            )
        return merged(secrets) + self._unapproved(others, text)

    def _unapproved(self, spans: list[PrivateSpan], text: str) -> list[PrivateSpan]:
        if not self._approved:
            return spans
        approved = [term.span() for term in self._approved.finditer(text)]
        return [span for span in spans if not _within(span, approved)]

    def _redacted(self, value: Any, field: str, key: str, found: list[Finding]) -> Any:
        """Returns the redacted value, and adds to `found`. `field` is the path to it, and `key` its nearest name."""
        if isinstance(value, Mapping):
            return self._redacted_mapping(value, field, key, found)
        if isinstance(value, list | tuple | set | frozenset):
            return [self._redacted(item, f"{field}[{index}]", key, found) for index, item in enumerate(value)]
        if value is None or isinstance(value, bool | float):
            return value
        return self._redacted_text(value, field, key, found)

    def _redacted_text(self, value: Any, field: str, key: str, found: list[Finding]) -> Any:
        text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
        embedded = _embedded_json(text)  # Its escapes would hide a secret, and a case may come as text.
        if embedded is None:
            spans = self.spans(text, key)
        else:
            redacted = self._redacted(embedded, field, key, found)
            if redacted != embedded:
                return json.dumps(redacted, ensure_ascii=False)
            # Decoding can lose a secret, such as one under a repeated key.
            spans = [span for span in self.spans(text) if span.kind == "secret"]
        found += (Finding(field, span.kind, span.detail) for span in spans)
        return with_markers(text, spans) if spans else value

    def _redacted_mapping(self, mapping: Mapping[Any, Any], field: str, key: str, found: list[Finding]) -> Any:
        if is_case(mapping, key):
            found += case_findings(mapping, field)
        prefix = f"{field}." if field else ""
        result: dict[Any, Any] = {}
        for name, item in mapping.items():
            spans = self.spans(str(name))
            safe_name = with_markers(str(name), spans)  # A key can be the secret, and a finding must not repeat it.
            item_field = prefix + safe_name[:_LONGEST_KEY]
            found += (Finding(item_field, span.kind, f"{span.detail}, in the key") for span in spans)
            redacted = self._redacted(item, item_field, _name_of_item(mapping, name), found)
            if not spans:
                result[name] = redacted
            elif safe_name in result:
                result[f"{safe_name} {len(result) + 1}"] = redacted
            else:
                result[safe_name] = redacted
        if is_message(mapping):
            found.append(Finding(field, "transcript", "a message record"))
            return marker("transcript")
        return result


def _name_of_item(mapping: Mapping[Any, Any], key: Any) -> str:
    """An item's key, except that in {"name": "API_TOKEN", "value": ...} the value is named by its neighbour."""
    if key == "value":
        return str(mapping.get("name", mapping.get("key", key)))
    return str(key)


def _after_label(spans: Iterable[PrivateSpan], label: str, text: str) -> list[PrivateSpan]:
    """Of the spans found in `label + text`, those that start in `text`, with their positions in it."""
    return [
        span._replace(start=span.start - len(label), end=min(len(text), span.end - len(label)))
        for span in spans
        if span.start >= len(label)
    ]


def _any_term(terms: Iterable[str]) -> re.Pattern[str] | None:
    """Whole words, in any case and with any separators between them."""
    patterns = []
    for term in sorted(terms, key=len, reverse=True):
        words = [re.sub("['’]", "['’]", re.escape(word)) for word in re.split(r"[\s_-]+", term) if word]
        if not words:
            raise ValueError("an approved or private term is empty")
        patterns.append(r"[\s_-]*".join(words))
    if not patterns:
        return None
    letter = r"[^\W_\u3040-\u9fff]"  # Chinese and Japanese put no space around a word.
    return re.compile(rf"(?<!{letter})(?:{'|'.join(patterns)})(?!{letter})", re.IGNORECASE)


def _within(span: PrivateSpan, ranges: list[tuple[int, int]]) -> bool:
    """Whether one of the ranges, which are in order, covers the span."""
    index = bisect_right(ranges, span.start, key=lambda start_and_end: start_and_end[0])
    return index > 0 and span.end <= ranges[index - 1][1]


def _embedded_json(text: str) -> Any:
    """The object or array that the text spells, or None."""
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    limits.check_nested(value, "the contents")
    return value
