"""Secrets in text. Masking and the privacy check share this one search, so what one catches the other hides."""

import re
from functools import cache
from typing import Any

import re2

from agentguard.privacy.findings import PrivateSpan, merged, with_markers
from agentguard.privacy.secret_checks import QUOTES, SecretMatch
from agentguard.privacy.secret_rules import RULES
from agentguard.privacy.tokens import token_spans
from agentguard.support.patterns import straighten


def mask(text: str) -> str:
    """Hides the keys, tokens, passwords and card numbers in a text. `Screen.redact` hides more.

    Args:
        text: Any text.

    Returns:
        The text with `[secret]` in place of each.

    Example:
        >>> mask("PGPASSWORD=tulip42 psql")
        'PGPASSWORD=[secret] psql'
    """
    spans = secret_spans(text)
    return with_markers(text, spans) if spans else text


def secret_spans(text: str) -> list[PrivateSpan]:
    """Where a text's secrets are, in order: those that a rule knows, and any other long random tokens."""
    # One byte for each character, so that a position in the bytes is also one in the text.
    data = straighten(text).encode("ascii", "replace")
    ascii_text = data.decode()
    rule_numbers = sorted(_all_rules().Match(data) or ())
    spans = merged(span for number in rule_numbers for span in _rule_spans(number, data, ascii_text))
    return merged([*spans, *token_spans(ascii_text, spans)])


def _rule_spans(number: int, data: bytes, text: str) -> list[PrivateSpan]:
    rule = RULES[number]
    spans = []
    position = 0
    while found := _compiled(number).search(data, position):
        start, end = found.span(found.lastindex)
        before = text[found.start() : start]
        is_delimited = before.endswith(QUOTES) or text.startswith("@", end)
        if not is_delimited:
            end = start + len(_unpunctuated(text[start:end]))
        if end > start and rule.confirm(SecretMatch(text[start:end], before, text[end : end + 20])):
            spans.append(PrivateSpan(start, end, "secret", rule.detail))
        elif rule.overlaps:
            end = start + 1
        position = max(end, found.start() + 1)
    return spans


def _unpunctuated(value: str) -> str:
    """Without the sentence's punctuation, or the next setting of a query or connection string."""
    return re.split(r"[;&,](?=[A-Za-z][\w ]{0,30}=)|\\n", value, maxsplit=1)[0].rstrip(".,;:)}\\")


def _options() -> Any:
    options = re2.Options()
    options.case_sensitive = False
    options.encoding = re2.Options.Encoding.LATIN1
    options.log_errors = False
    return options


@cache
def _compiled(number: int) -> Any:
    return re2.compile(RULES[number].pattern.encode(), _options())


@cache
def _all_rules() -> Any:
    """Says in one pass which rules match, so that ordinary text costs no more than that."""
    rules = re2.Set.SearchSet(_options())
    for rule in RULES:
        # Without their bounds the rules make a far smaller automaton, and still match wherever they did.
        rules.Add(rule.pattern.replace("{1,200}", "+").replace("{0,255}", "*").replace("{0,20}", "*").encode())
    rules.Compile()
    return rules
