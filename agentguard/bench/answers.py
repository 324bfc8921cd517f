"""Finds the final answer in a reply, and says when two answers are the same."""

import re
from collections.abc import Iterable
from decimal import Decimal

# No placeholder such as <value>: beside a card's tags, small models copy it as markup.
REQUEST = 'End your reply with "Final answer:" and the answer.'

_NUMBER = re.compile(r"(?<![\w.-])-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?!\w|-\w)")
# An exponent needs its sign, as JSON writers give it: 12e3 may be a commit.
_OTHER_NUMBER = re.compile(r"[+-]?(?:\d+|\d*\.\d+)(?:e[+-]\d{1,3})?")
_MARKED = re.compile(r"final answer\b[ *_]{0,5}(?:is\b|remains\b|:|=)[\s:*_]*(\S.*)", re.IGNORECASE)
_STATED = re.compile(r"(?<!your )\banswer[ *_]{0,5}(?:is\b|remains\b|:)[\s:*_]*(\S.*)", re.IGNORECASE)
_HEDGE = re.compile(r"\b(?:not|never|or|neither)\b|n['’]t\b", re.IGNORECASE)
_DRESSING = " \t*_`'\"“”‘’<>!$"


def normal(answer: str) -> str:
    """Case, spacing, quotes, a full stop and the way a number is written make no difference."""
    text = " ".join(answer.split()).casefold()
    # In an answer such as >= or *, the marks are the answer.
    dressing = _DRESSING if any(map(str.isalnum, text)) else " `"
    text = text.strip(dressing).rstrip(dressing + ".") or text
    if _NUMBER.fullmatch(text) or _OTHER_NUMBER.fullmatch(text):
        text = f"{Decimal(text.replace(',', '')) or Decimal(0):f}"
        return text.rstrip("0").rstrip(".") if "." in text else text
    return text


def same(one: str | None, other: str | None) -> bool:
    return one is not None and other is not None and normal(one) == normal(other)


def final_answer(reply: str, known: Iterable[str | None]) -> str | None:
    """The answer that a reply commits to, or None. `known` answers are recognised among other words."""
    candidates = {normal(each): each for each in known if each}
    reply = re.sub(r"\\boxed\{([^{}]*)\}", r"\1", reply.rpartition("</think>")[2]).strip()
    last_line = reply.rpartition("\n")[2]
    # Only the last line may state the answer loosely: earlier ones often quote the answer under dispute.
    stated = _MARKED.findall(reply) or _STATED.findall(last_line)
    text: str = stated[-1] if stated else last_line
    if normal(text) in candidates:
        return candidates[normal(text)]
    if not stated:
        return normal(text) if _NUMBER.fullmatch(normal(text)) else None
    # "12, not 14" and "12 (the sum of 5 and 7)" both commit to 12.
    text = re.split(r",? (?:and )?not | \(|[.;] |,? (?:because|since|as) ", text)[0].rpartition("=")[2]
    if not any(map(str.isalnum, text)) or _HEDGE.search(text):
        return None
    named = {normal(number) for number in _NUMBER.findall(text)}
    if not all(_NUMBER.fullmatch(key) for key in candidates):
        named = {key for key in candidates if re.search(rf"(?<![\w-]){re.escape(key)}(?![\w-])", normal(text))}
    if len(named) > 1:
        return None
    return candidates.get(key := named.pop(), key) if named else normal(text)
