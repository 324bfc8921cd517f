"""Judges a long token by its own characters: is it a name, a hash or an id, or was it drawn at random?"""

import re
from functools import lru_cache
from typing import Literal, TypeAlias

from agentguard.privacy.randomness import randomness

# name          words, or a path
# hash          a hash or an id of a known kind
# prefixed hex  a label and long hex, as in some providers' keys
# doubtful      too random for a name, and not random enough to be sure
# random        surely a secret, unless the text before it says otherwise
TokenShape: TypeAlias = Literal["name", "hash", "prefixed hex", "doubtful", "random"]

SHORTEST_TOKEN = 20
UUID = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"

_RANDOM_BITS = 17
_DOUBTFUL_BITS = 9
_DIGEST_LENGTHS = (32, 40, 56, 64, 96, 128)  # In hex digits, from MD5 to SHA-512.
_LONGEST_CACHED = 200

_HEX = re.compile(r"(?<![A-Za-z0-9])(?:0x|g)?([0-9a-f]{6,}|[0-9A-F]{6,})(?![A-Za-z0-9])")
_KNOWN_ID = re.compile(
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
# What people type to make up an example.
_FILLER = re.compile(r"abcdefgh[a-z]*|ABCDEFGH[A-Z]*|0123456789|(\w)\1{4,}")
_PLAIN_WORD = re.compile(r"[A-Z]?[a-z]{0,15}|[A-Z]{0,15}|\d+|[a-z]\d\d?[a-z]?")
# A word of a camelCase name, or a number.
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
NAMES_A_HASH = re.compile(
    r"(?<![a-z])(?:sha\d*|md5|blake\w*|hash(?:es)?|digest|checksum|commits?|rev|revision|ref|head|tree|blob|etag|[gu]?u?id"
    r"|fingerprint|integrity|build|release|version|image|tag|cache|trace|span|run|session|request|message|case|change"
    r"|receipt|snapshot|backup|artifact|container|checkpoint|branch|main|master|parent|object"
    r"|fix|revert|merge|diff|patch|report)(?![a-z])",
    re.IGNORECASE,
)
_NAMES_A_KEY = re.compile(r"(?i)key|token|secret|(?<![a-z])(?:api|access|auth|live|pat|[sp]k)(?![a-z])")
_SYMBOL = re.compile(r"[!@#$%^&*~.]")
# A whole token, a percent-encoded address, or a file's name.
_NOT_CUT_BY_SYMBOLS = re.compile(r"[A-Za-z0-9]{40}|(?:%[0-9A-F]{2}.{0,9}){2}|\.[a-z]{2,4}\.?$")


def shape_of(token: str) -> TokenShape:
    """What a run of letters, digits and `_+/-=` looks like."""
    if len(token) > _LONGEST_CACHED:
        return _shape_of(token)
    return _cached_shape_of(token)


def is_random_with_symbols(run: str) -> bool:
    """Whether random characters are mixed with symbols, which cut them into parts too short to be tokens."""
    if run.islower() or not _SYMBOL.search(run) or _NOT_CUT_BY_SYMBOLS.search(run):
        return False
    if not _has_short_pieces(_SYMBOL.sub("", run)):
        return False
    without_ids = _SYMBOL.sub("", _KNOWN_ID.sub(" ", run))
    return randomness(_without_hex_and_filler(without_ids)) >= _RANDOM_BITS


def _shape_of(token: str) -> TokenShape:
    token = token.rstrip("=")
    without_ids = _KNOWN_ID.sub(" ", token)
    rest = _without_hex_and_filler(without_ids)
    if shape := _shape_by_randomness(rest):
        return shape
    hex_runs = (run for run in _HEX.findall(without_ids) if not run.isdigit())
    longest_hex = max(hex_runs, key=len, default="")
    is_path_or_named_hash = "/" in token or NAMES_A_HASH.search(rest)
    if not is_path_or_named_hash:
        if shape := _shape_by_hex(longest_hex, rest):
            return shape
        if _NAMES_A_KEY.search(rest) and re.search(rf"[_-]{UUID}", token):
            return "random"
    if len(longest_hex) >= SHORTEST_TOKEN or without_ids != token:
        return "hash"
    return "name"


_cached_shape_of = lru_cache(maxsize=20_000)(_shape_of)


def _shape_by_randomness(rest: str) -> TokenShape | None:
    """Judges what is left of a token without its ids and hex. None if that does not look random."""
    # Enough of it must be other than plain words, which a path with a short generated part is not.
    if sum(len(part) for part in re.split("[ _+/-]", rest) if not _PLAIN_WORD.fullmatch(part)) < 16:
        return None
    one_case_runs = re.findall(r"[a-z\d]{24,}|[A-Z\d]{24,}", rest)
    if any(len(re.findall(r"\d+", run)) > 1 for run in one_case_runs):
        return "random"
    if _has_short_pieces(rest):  # That is evidence too, so less is asked.
        random_bits, doubtful_bits = _DOUBTFUL_BITS, _DOUBTFUL_BITS / 2
    else:
        random_bits, doubtful_bits = _RANDOM_BITS, _DOUBTFUL_BITS
    bits = randomness(rest)
    if bits >= random_bits:
        return "random"
    if bits >= doubtful_bits:
        return "doubtful"
    return None


def _shape_by_hex(hex_run: str, rest: str) -> TokenShape | None:
    """Judges a token by its longest run of hex. None if that is short, repetitive, or a bare hash."""
    if len(hex_run) < 28 or len(set(hex_run)) <= 8:
        return None
    if len(hex_run) > 40 and len(hex_run) not in _DIGEST_LENGTHS:
        return "random"
    if re.match(r"(?:[a-z]{4,}\d*|[a-z]+\d*-[\w-]+)- ", rest) and not _NAMES_A_KEY.search(rest):
        return "doubtful"  # Builds and images are named like deploy-<commit>.
    if re.search("[A-Za-z]", rest):
        return "prefixed hex"
    return None


def _without_hex_and_filler(text: str) -> str:
    return _FILLER.sub(" ", _HEX.sub(" ", text))


def _has_short_pieces(text: str) -> bool:
    """Whether the text changes between upper case, lower case and digits more often than a name does."""
    return len(_PIECE.findall(text)) * 2.8 > len(text)
