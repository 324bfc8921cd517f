"""Reduces prose, paths and identifiers to words that compare equal when they mean the same.

Lock ids are made from these stems, so a change to any result would rename locks that users have stored.
"""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+")
_VOWEL = re.compile("[aeiouy]")
_CACHED_CHARS = 200

# The first word of each group stands for the rest.
_SYNONYMS = """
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


def _without_inflection(word: str) -> str:
    """Takes off inflection alone. Snowball would also make `production` and `products` one word."""
    if len(word) > 4 and word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    if len(word) > 2 and word[-1] == "s" and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    word = _without_verb_ending(word)
    ends_in_double_letter = len(word) > 3 and word[-1] == word[-2] and word[-1].isalpha()
    return word[:-1] if ends_in_double_letter else word


def _without_verb_ending(word: str) -> str:
    """A final `e` goes too, so that `merge`, `merged` and `merging` agree."""
    if len(word) > 5 and word.endswith("ing") and _VOWEL.search(word, 0, len(word) - 3):
        return word[:-3]
    if len(word) > 4 and word.endswith("ed") and word[-3] != "e":
        return word[:-2]
    if len(word) > 3 and word[-1] == "e":
        return word[:-1]
    return word


def _synonym_stems() -> dict[str, str]:
    known: dict[str, str] = {}
    for group in _SYNONYMS.split(";"):
        first, *rest = group.split()
        known |= dict.fromkeys(rest, known.get(first) or _without_inflection(first))
    return known


_SYNONYM_STEMS = _synonym_stems()


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """One word in lower case, without inflection. Synonyms such as `db` and `database` give one stem."""
    word = word.lower()
    return _SYNONYM_STEMS.get(word) or _without_inflection(word)


def split(text: str) -> tuple[str, ...]:
    """The stems in order. `sendEmail`, `send_email` and "sending emails" give the same."""
    if len(text) > _CACHED_CHARS:
        return _split.__wrapped__(text)
    return _split(text)


@lru_cache(maxsize=4096)
def _split(text: str) -> tuple[str, ...]:
    return tuple(map(stem, _WORD.findall(text)))


def stems(words: str) -> frozenset[str]:
    """The stems of some words, which are given with spaces between them."""
    return frozenset(map(stem, words.split()))


def wordset(words: str) -> frozenset[str]:
    """Some words as they are spelt, which are given with spaces between them."""
    return frozenset(words.split())


def table(rows: dict[str, str]) -> dict[str, str]:
    """Turns {meaning: "word word"} into {word: meaning}."""
    return {word: meaning for meaning, words in rows.items() for word in words.split()}
