"""Long tokens: random ones are secrets, hashes and ids are not, and Kingfisher decides those in between."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from agentguard.privacy.findings import PrivateSpan
from agentguard.privacy.token_shapes import NAMES_A_HASH, SHORTEST_TOKEN, TokenShape, is_random_with_symbols, shape_of
from agentguard.support.forking import ForkSafeLock

_TOKEN = re.compile(rf"[A-Za-z0-9_+/-]{{{SHORTEST_TOKEN},}}={{0,2}}")
_TOKEN_WITH_SYMBOLS = re.compile(r"[\w!@#$%^&*+~.-]{24,}", re.ASCII)
# Trying those two everywhere is slow. It is several times faster to turn each byte that they can match into an x,
# and any other into a space, and to try them only where that leaves a long run.
_TOKEN_BYTE = re.compile(rb"[\w!@#$%^&*+~./=-]")
_TOKEN_BYTES_TO_X = b"".join(b"x" if _TOKEN_BYTE.match(bytes([byte])) else b" " for byte in range(256))
_LONG_RUN = re.compile(b"x" * SHORTEST_TOKEN + b"x*")
# What shows that the token after it is a checksum or embedded media.
_PUBLIC_BEFORE = re.compile(
    r"(?:\bsha-?(?:1|256|384|512)|\bh1|\bmd5|checksum|digest|integrity|fingerprint)[\\\"']*[:=] ?[\\\"']*$"
    r"|data:(?:image|font|audio|video)/[\w.+-]+;base64,$",
    re.IGNORECASE,
)
_PUBLIC_BLOCK = re.compile(r"-----BEGIN [A-Z ]{0,20}(?:CERTIFICATE|PUBLIC KEY)-----[A-Za-z0-9+/=\s\\]*")
# The name that the token after it is assigned to.
_LABEL = re.compile(r"([\w.$-]+)(?:[\\\"']* ?(?:[:=]|=>|:=) ?[\\\"']*|[.$])$")
_FILE_EXTENSION = re.compile(r"\.\w")
_PUNCTUATION = re.compile(r"[.,:!?)\]}>*](?!\w)|[&<|]")
_ESCAPE = re.compile(r"\\[nt]")  # Its letter is no part of the token that follows.
_scanner_lock = ForkSafeLock()


def token_spans(text: str, known: list[PrivateSpan]) -> Iterator[PrivateSpan]:
    """The secrets among a text's long tokens.

    Args:
        text: ASCII text.
        known: The secrets that have been found in it already, in order. Tokens within them are passed over.
    """
    unescaped = _ESCAPE.sub("  ", text)
    long_runs = [run.span() for run in _LONG_RUN.finditer(unescaped.encode().translate(_TOKEN_BYTES_TO_X))]
    if not long_runs:
        return
    for start, end in long_runs:
        for run in _TOKEN_WITH_SYMBOLS.finditer(unescaped, start, end):
            if is_random_with_symbols(run[0]):
                yield _random_token(run.start(), run.start() + len(run[0].rstrip(".")))
    decided = _DecidedRanges(text, known)
    for start, end in long_runs:
        for token in _TOKEN.finditer(unescaped, start, end):
            shape = shape_of(token[0])
            if shape != "name" and not decided.covers(*token.span(), shape):
                yield from _secrets_in_token(unescaped, *token.span(), shape)


class _DecidedRanges:
    """The parts of a text that are known to be secret, or to be a certificate or a public key."""

    def __init__(self, text: str, secrets: list[PrivateSpan]) -> None:
        ranges = [(span.start, span.end) for span in secrets]
        if "-----BEGIN" in text:
            ranges += (block.span() for block in _PUBLIC_BLOCK.finditer(text))
        self._ahead = sorted(ranges, reverse=True)

    def covers(self, start: int, end: int, shape: TokenShape) -> bool:
        """Whether a token needs no more looking at. Ask in the order of the text."""
        while self._ahead:
            range_start, range_end = self._ahead[-1]
            if range_end > start:
                # A random token that goes on beyond the range, by more than padding, has more to hide.
                return range_start < end and (end <= range_end + 2 or shape != "random")
            self._ahead.pop()
        return False


def _secrets_in_token(text: str, start: int, end: int, shape: TokenShape) -> Iterator[PrivateSpan]:
    before = text[max(0, start - 60) : start]
    if _PUBLIC_BEFORE.search(before):
        return
    if shape == "random" or (shape == "prefixed hex" and not _FILE_EXTENSION.match(text, end)):
        yield _random_token(start, end)
    elif shape != "hash" or _is_labelled_as_other_than_a_hash(before):
        yield from _known_to_kingfisher(text, start, end)


def _is_labelled_as_other_than_a_hash(before: str) -> bool:
    label = _LABEL.search(before)
    return label is not None and not NAMES_A_HASH.search(label[1])


def _random_token(start: int, end: int) -> PrivateSpan:
    return PrivateSpan(start, end, "secret", "long random token")


def _known_to_kingfisher(text: str, start: int, end: int) -> Iterator[PrivateSpan]:
    """The secrets that Kingfisher's rules find around a token, if they overlap it."""
    window_start = max(0, start - 80)
    window = text[window_start : end + 80]
    with _scanner_lock:
        scanner = _scanner()
    # Its rules miss a key that punctuation follows.
    for variant in {window, _PUNCTUATION.sub(" ", window)}:
        for finding in scanner.scan(variant):
            secret_start, secret_end = start, end  # If it reports a decoded secret, which is not in the text.
            if finding.secret in variant:
                secret_start = window_start + variant.index(finding.secret)
                secret_end = secret_start + len(finding.secret)
            if finding.visible and secret_start < end and start < secret_end:
                rule = finding.rule_id.split(".", 1)[-1]
                yield PrivateSpan(min(start, secret_start), max(end, secret_end), "secret", rule)


@cache
def _scanner() -> Any:
    from kingfisher_sdk import Scanner  # Offline. The package's validators call providers, so they are never used.

    return Scanner()
