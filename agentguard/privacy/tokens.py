"""Long tokens: random ones are secrets, hashes and ids are not, and Kingfisher decides those in between."""

import re
import threading
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, Literal

from agentguard.privacy.findings import Span
from agentguard.privacy.randomness import randomness

_SHORTEST = 20
UUID = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"

_RANDOM_BITS = 17
_DOUBTFUL_BITS = 9
_DIGEST_LENGTHS = (32, 40, 56, 64, 96, 128)

_TOKEN = re.compile(rf"[A-Za-z0-9_+/-]{{{_SHORTEST},}}={{0,2}}")
_WITH_SYMBOLS = re.compile(r"[\w!@#$%^&*+~.-]{24,}", re.ASCII)
# Marks what either can hold with an x. Finding the long runs so is several times faster than trying them everywhere.
_IN_A_TOKEN = bytes(ord("x" if re.match(rb"[\w!@#$%^&*+~./=-]", bytes([byte])) else " ") for byte in range(256))
_LONG_RUN = re.compile(b"x" * _SHORTEST + b"x*")
_HEX = re.compile(r"(?<![A-Za-z0-9])(?:0x|g)?([0-9a-f]{6,}|[0-9A-F]{6,})(?![A-Za-z0-9])")
_ID = re.compile(
    rf"{UUID}|(?<![A-Za-z0-9])(?:"
    r"(?:toolu|srvtoolu|tooluse|call|fc|rs|msg|req|resp|run|step|thread|asst|chatcmpl|cmpl|file|batch|msgbatch|ftjob|org"
    r"|proj|user|acct|cus|ch|pi|pm|in|sub|evt|txn|price|prod|dpl|prj|trace|span|job|task|wf)[_-](?:(?:bdrk|vrtx)_)?"
    r"[A-Za-z0-9]{14,50}(?![\w-])"
    r"|0[0-9A-HJKMNP-TV-Z]{25}\b"  # ULID
    r"|Qm[1-9A-HJ-NP-Za-km-z]{44}\b|baf[a-z2-7]{56}\b"  # IPFS
    r"|sha(?:1|256|384|512)-[A-Za-z0-9+/]{27,88}"
    r"|[A-Z]{1,6}_[kl][A-Za-z]DO[\w-]{6,40}"  # A GitHub node
    r"|nix/store/[a-z0-9]{32}|var/folders/\w\w/\w{30}"
    r"|AAAA(?:B3NzaC1|C3NzaC1|E2VjZHNh)[A-Za-z0-9+/]+"  # An SSH public key
    r")"
)
_FILLER = re.compile(r"abcdefgh[a-z]*|ABCDEFGH[A-Z]*|0123456789|(\w)\1{4,}")
_PLAIN = re.compile(r"[A-Z]?[a-z]{0,15}|[A-Z]{0,15}|\d+|[a-z]\d\d?[a-z]?")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_NAMES_A_HASH = re.compile(
    r"(?<![a-z])(?:sha\d*|md5|blake\w*|hash(?:es)?|digest|checksum|commits?|rev|revision|ref|head|tree|blob|etag|[gu]?u?id"
    r"|fingerprint|integrity|build|release|version|image|tag|cache|trace|span|run|session|request|message|case|change"
    r"|receipt|snapshot|backup|artifact|container|checkpoint|branch|main|master|parent|object"
    r"|fix|revert|merge|diff|patch|report)(?![a-z])",
    re.IGNORECASE,
)
_NAMES_A_KEY = re.compile(r"(?i)key|token|secret|(?<![a-z])(?:api|access|auth|live|pat|[sp]k)(?![a-z])")
_PUBLIC_BEFORE = re.compile(
    r"(?:\bsha-?(?:1|256|384|512)|\bh1|\bmd5|checksum|digest|integrity|fingerprint)[\\\"']*[:=] ?[\\\"']*$"
    r"|data:(?:image|font|audio|video)/[\w.+-]+;base64,$",
    re.IGNORECASE,
)
_PUBLIC_BLOCK = re.compile(r"-----BEGIN [A-Z ]{0,20}(?:CERTIFICATE|PUBLIC KEY)-----[A-Za-z0-9+/=\s\\]*")
_LABEL = re.compile(r"([\w.$-]+)(?:[\\\"']* ?(?:[:=]|=>|:=) ?[\\\"']*|[.$])$")
_PUNCTUATION = re.compile(r"[.,:!?)\]}>*](?!\w)|[&<|]")
_ESCAPE = re.compile(r"\\[nt]")  # Its letter is no part of the token that follows.
_SYMBOL = re.compile(r"[!@#$%^&*~.]")
# A whole token, a percent-encoded address, or a file's name.
_NOT_SPLICED = re.compile(r"[A-Za-z0-9]{40}|(?:%[0-9A-F]{2}.{0,9}){2}|\.[a-z]{2,4}\.?$")
_loading = threading.Lock()


def token_spans(text: str, caught: list[Span]) -> Iterator[Span]:
    """The secrets among the tokens of ASCII `text` that the spans in `caught`, in order, leave."""
    settled = [(span.start, span.end) for span in caught]
    if "-----BEGIN" in text:
        settled = sorted(settled + [block.span() for block in _PUBLIC_BLOCK.finditer(text)])
    settled.reverse()
    text = _ESCAPE.sub("  ", text)
    runs = [run.span() for run in _LONG_RUN.finditer(text.encode().translate(_IN_A_TOKEN))]
    for run in (run for span in runs for run in _WITH_SYMBOLS.finditer(text, *span)):
        if _is_spliced(run[0]):
            yield Span(run.start(), run.start() + len(run[0].rstrip(".")), "secret", "long random token")
    for token in (token for span in runs for token in _TOKEN.finditer(text, *span)):
        if (look := _look(token[0]) if len(token[0]) > 200 else _look_again(token[0])) == "name":
            continue
        start, end = token.span()
        while settled and settled[-1][1] <= start:
            settled.pop()
        if settled and settled[-1][0] < end and (end <= settled[-1][1] + 2 or look != "random"):
            continue
        before = text[max(0, start - 60) : start]
        if _PUBLIC_BEFORE.search(before):
            continue
        if look == "random" or (look == "prefixed hex" and not re.match(r"\.\w", text[end : end + 2])):
            yield Span(start, end, "secret", "long random token")
        elif look != "hash" or ((label := _LABEL.search(before)) and not _NAMES_A_HASH.search(label[1])):
            yield from _known_to_kingfisher(text, start, end)


def _is_spliced(run: str) -> bool:
    """Whether random characters are mixed with symbols, which cut them into parts too short to be tokens."""
    if run.islower() or not _SYMBOL.search(run) or _NOT_SPLICED.search(run):
        return False
    joined = _SYMBOL.sub("", run)
    choppy = len(_PIECE.findall(joined)) * 2.8 > len(joined)
    return choppy and randomness(_FILLER.sub(" ", _HEX.sub(" ", _SYMBOL.sub("", _ID.sub(" ", run))))) >= _RANDOM_BITS


def _look(token: str) -> Literal["name", "hash", "prefixed hex", "doubtful", "random"]:
    token = token.rstrip("=")
    rest = _ID.sub(" ", token)
    words = _FILLER.sub(" ", _HEX.sub(" ", rest))
    # Enough of it must be other than plain words, which a path with a short generated part is not.
    if sum(len(part) for part in re.split("[ _+/-]", words) if not _PLAIN.fullmatch(part)) >= 16:
        bits = randomness(words)
        choppy = len(_PIECE.findall(words)) * 2.8 > len(words)
        unbroken = any(len(re.findall(r"\d+", run)) > 1 for run in re.findall(r"[a-z\d]{24,}|[A-Z\d]{24,}", words))
        if unbroken or bits >= (_DOUBTFUL_BITS if choppy else _RANDOM_BITS):
            return "random"
        if bits >= _DOUBTFUL_BITS or (choppy and bits >= _DOUBTFUL_BITS / 2):
            return "doubtful"
    longest = max((each for each in _HEX.findall(rest) if not each.isdigit()), key=len, default="")
    unexplained = "/" not in token and not _NAMES_A_HASH.search(words)
    if len(longest) >= 28 and unexplained and len(set(longest)) > 8:
        if len(longest) > 40 and len(longest) not in _DIGEST_LENGTHS:
            return "random"
        if re.match(r"(?:[a-z]{4,}\d*|[a-z]+\d*-[\w-]+)- ", words) and not _NAMES_A_KEY.search(words):
            return "doubtful"  # Builds and images are named like deploy-<commit>.
        if re.search("[A-Za-z]", words):
            return "prefixed hex"
    if unexplained and _NAMES_A_KEY.search(words) and re.search(rf"[_-]{UUID}", token):
        return "random"
    return "hash" if len(longest) >= _SHORTEST or rest != token else "name"


_look_again = lru_cache(maxsize=20_000)(_look)


def _known_to_kingfisher(text: str, start: int, end: int) -> Iterator[Span]:
    offset = max(0, start - 80)
    window = text[offset : end + 80]
    with _loading:
        scanner = _scanner()
    # Its rules miss a key that punctuation follows.
    for copy in {window, _PUNCTUATION.sub(" ", window)}:
        for finding in scanner.scan(copy):
            at = copy.find(finding.secret)
            first, last = (offset + at, offset + at + len(finding.secret)) if at >= 0 else (start, end)
            if finding.visible and first < end and start < last:
                yield Span(min(start, first), max(end, last), "secret", finding.rule_id.split(".", 1)[-1])


@cache
def _scanner() -> Any:
    from kingfisher_sdk import Scanner  # Offline. The package's validators call providers, so they are never used.

    return Scanner()
