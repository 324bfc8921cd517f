"""Finds the final answer in a reply, and says when two answers are the same."""

import re
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal

# No placeholder such as <value>: beside a card's tags, small models copy it as markup.
FINAL_ANSWER_REQUEST = 'End your reply with "Final answer:" and the answer.'

NUMBER = re.compile(r"(?<![\w.-])-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?!\w|-\w)")
# An exponent needs its sign, as JSON writers give it: 12e3 may be a commit.
_OTHER_NUMBER = re.compile(r"[+-]?(?:\d+|\d*\.\d+)(?:e[+-]\d{1,3})?")
_FINAL_ANSWER_IS = re.compile(r"final answer\b[ *_]{0,5}(?:is\b|remains\b|:|=)[\s:*_]*(\S.*)", re.IGNORECASE)
_ANSWER_IS = re.compile(r"(?<!your )\banswer[ *_]{0,5}(?:is\b|remains\b|:)[\s:*_]*(\S.*)", re.IGNORECASE)
_LATEX_BOX = re.compile(r"\\boxed\{([^{}]*)\}")
# "12, not 14" and "12 (the sum of 5 and 7)" both commit to 12.
_START_OF_REMARK = re.compile(r",? (?:and )?not | \(|[.;] |,? (?:because|since|as) ")
_HEDGE = re.compile(r"\b(?:not|never|or|neither)\b|n['’]t\b", re.IGNORECASE)
_DECORATION = " \t*_`'\"“”‘’<>!$"


def normalise(answer: str) -> str:
    """The form in which answers are compared: without case, spacing, quotes or a full stop, and numbers as decimals."""
    text = " ".join(answer.split()).casefold()
    # In an answer such as >= or *, the symbols are the answer.
    decoration = _DECORATION if _has_letter_or_digit(text) else " `"
    text = text.strip(decoration).rstrip(decoration + ".") or text
    if NUMBER.fullmatch(text) or _OTHER_NUMBER.fullmatch(text):
        return _plain_decimal(text)
    return text


def same_answer(one: str | None, other: str | None) -> bool:
    """Whether both answers are given, and differ only in how they are written."""
    return one is not None and other is not None and normalise(one) == normalise(other)


def final_answer(reply: str, known: Iterable[str | None]) -> str | None:
    """The answer that a reply commits to.

    Args:
        reply: The model's whole reply.
        known: The answers in play. These are recognised among other words, and returned as they are spelt here.

    Returns:
        None if the reply gives no answer, hedges, or gives two.
    """
    spellings = {normalise(answer): answer for answer in known if answer}
    reply = _LATEX_BOX.sub(r"\1", reply.rpartition("</think>")[2]).strip()
    last_line = reply.rpartition("\n")[2]
    # Only the last line may state the answer loosely: earlier ones often quote the answer under dispute.
    statements = _FINAL_ANSWER_IS.findall(reply) or _ANSWER_IS.findall(last_line)
    if statements:
        return _answer_in_statement(statements[-1], spellings)
    bare = normalise(last_line)
    if bare in spellings:
        return spellings[bare]
    return bare if NUMBER.fullmatch(bare) else None


def _answer_in_statement(statement: str, spellings: Mapping[str, str]) -> str | None:
    """Reads what follows "Final answer:". `spellings` has each known answer under its normalised form."""
    if normalise(statement) in spellings:
        return spellings[normalise(statement)]
    text = _START_OF_REMARK.split(statement)[0].rpartition("=")[2]
    if not _has_letter_or_digit(text) or _HEDGE.search(text):
        return None
    mentioned = _answers_mentioned(text, spellings)
    if not mentioned:
        return normalise(text)
    if len(mentioned) > 1:
        return None
    [answer] = mentioned
    return spellings.get(answer, answer)


def _answers_mentioned(text: str, known: Collection[str]) -> set[str]:
    """Every number in the text, if the known answers are all numbers. Otherwise the known answers that it names."""
    if all(NUMBER.fullmatch(answer) for answer in known):
        return {normalise(number) for number in NUMBER.findall(text)}
    return {answer for answer in known if re.search(rf"(?<![\w-]){re.escape(answer)}(?![\w-])", normalise(text))}


def _plain_decimal(number: str) -> str:
    value = Decimal(number.replace(",", ""))
    if value.is_zero():  # Also -0.
        return "0"
    text = f"{value:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def _has_letter_or_digit(text: str) -> bool:
    return any(map(str.isalnum, text))
