"""Reduces prose, paths and identifiers to words that compare equal when they mean the same."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+")
_VOWEL = re.compile("[aeiouy]")
_CACHED_CHARS = 200

# The first word of each group stands for the rest.
_SAME = """
prod production prd live; staging stg preprod; dev development; main master trunk; database db dbs databases;
config configs configuration configurations settings conf cfg; doc docs documentation document documents;
dependency deps dep package packages library libraries; test spec specs; email mail mails gmail; repo repository;
meeting event events appointment appointments; customer client clients; auth authentication; folder directory dir;
directory directories dirs; secret credential credentials creds password passwords; kubernetes k8s; pr prs mr;
web internet online network; infrastructure infra; environment env; image img; ticket issue issues;
copy copywriting copywriter; price pricing; deploy deployment deployments; migrate migration migrations;
delete deletion deletions; install installation installations installs; pay payment payments paid;
cancel cancellation cancellations; modify modification modifications; notify notification notifications;
invite invitation invitations; approve approval approvals; reserve reservation reservations; publish publication;
subscribe subscription subscriptions; translate translation translations; analyze analyse analysis; remove removal;
use using used uses; send sent; write wrote written; run ran; buy bought; make made; build built; do doing done;
go going goes; sell sold; tell told; overwrite overwritten; rewrite rewritten; take taken; person people; bill billing;
lint linter linters;
format formatter; drive gdrive;
global globally; calendar gcal; postgres postgresql; mongo mongodb; mom mum mother; ad ads advertising; photo photos
picture pictures
"""


def _strip(word: str) -> str:
    """Takes off inflection alone. Snowball would also make `production` and `products` one word."""
    if len(word) > 4 and word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    if len(word) > 2 and word[-1] == "s" and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    if len(word) > 5 and word.endswith("ing") and _VOWEL.search(word, 0, len(word) - 3):
        word = word[:-3]
    elif len(word) > 4 and word.endswith("ed") and word[-3] != "e":
        word = word[:-2]
    elif len(word) > 3 and word[-1] == "e":
        word = word[:-1]
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] and word[-1].isalpha() else word


def _aliases() -> dict[str, str]:
    aliases: dict[str, str] = {}
    for first, *rest in map(str.split, _SAME.split(";")):
        aliases |= dict.fromkeys(rest, aliases.get(first) or _strip(first))
    return aliases


_ALIASES = _aliases()


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    word = word.lower()
    return _ALIASES.get(word) or _strip(word)


def split(text: str) -> tuple[str, ...]:
    """The stems in order. `sendEmail`, `send_email` and "sending emails" give the same."""
    return _split(text) if len(text) <= _CACHED_CHARS else _split.__wrapped__(text)


@lru_cache(maxsize=4096)
def _split(text: str) -> tuple[str, ...]:
    return tuple(map(stem, _WORD.findall(text)))


def stems(words: str) -> frozenset[str]:
    """A vocabulary, from words with spaces between them."""
    return frozenset(map(stem, words.split()))


def wordset(words: str) -> frozenset[str]:
    """A vocabulary whose words must match as they are spelt."""
    return frozenset(words.split())


def table(rows: dict[str, str]) -> dict[str, str]:
    """Turns {meaning: "word word"} into {word: meaning}."""
    return {word: meaning for meaning, words in rows.items() for word in words.split()}
