"""Short views of messages and calls, with secrets masked. Text is masked before it is cut, so no half secret shows."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from agentguard.config.cards import Card
from agentguard.errors import InputError
from agentguard.events import Message, ToolCall, leaves
from agentguard.privacy import mask
from agentguard.support import limits

_FIRST_WORD = re.compile(r"\A\S{0,20}\s+")
_LAST_WORD = re.compile(r"\s\S{0,20}\Z")
_PASTE_MARK = "[pasted text left out]"
# Words of a lock that say nothing about which part of a call it means.
_FILLER = frozenset({"never", "dont", "should", "must", "without", "please", "this", "that", "with", "file", "files"})


class ExcerptPart(NamedTuple):
    """A run of text, and whether a trigger matched it."""

    text: str
    matched: bool = False


Excerpt: TypeAlias = list[ExcerptPart]


def masked_text(event: Message | ToolCall) -> str:
    """A message's text, or a call written as `tool(argument=value, ...)`, with secrets masked."""
    if isinstance(event, Message):
        return mask(event.text)
    try:
        limits.check_nested(event.args)
    except InputError as error:
        return f"{event.name}({error})"
    arguments = ", ".join(_masked_argument(field, value) for field, value in leaves(event.args))
    return mask(f"{event.name}({arguments})")


def make_excerpt(event: Message | ToolCall, card: Card, size: int) -> Excerpt:
    """About `size` characters around what the card's trigger matched, or else from the start of the event."""
    if not (card.trigger and isinstance(event, Message)):
        return _cut(masked_text(event), [], size)
    return _around_matches(mask(card.trigger.text(event)), event, card, size)


def excerpt_to_judge(event: Message | ToolCall, card: Card, size: int) -> Excerpt:
    """Like `make_excerpt`, but in an operator's long message, what they typed comes before what they pasted."""
    excerpt = make_excerpt(event, card, size)
    if not (isinstance(event, Message) and event.author == "operator" and len(event.text) > size):
        return excerpt
    typed = _around_matches(own_words(mask(event.text), size), event, card, size)
    if _has_match(typed) or not _has_match(excerpt):
        return typed
    # The match is in the pasted part. The labeller needs to see both that and what was asked.
    half = size // 2
    return [ExcerptPart(own_words(mask(event.text), half) + "\n"), *make_excerpt(event, card, half)]


def call_excerpt(call: Message | ToolCall, about: str, size: int) -> Excerpt:
    """About `size` characters of a stopped call, around the words that it shares with the lock that it is `about`."""
    text = masked_text(call)
    words = {word for word in re.findall(r"\w[\w.-]{2,}\w", about.casefold()) if word not in _FILLER}
    if not words:
        return _cut(text, [], size)
    pattern = "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))
    matches = [found.span() for found in re.finditer(rf"(?i)\b(?:{pattern})", text)]
    if not matches or len(text) <= size or matches[0][1] <= size * 2 // 3:
        return _cut(text, matches, size)
    # The start says what the call does, so it is shown too.
    return [*_cut(text, [], size // 2), ExcerptPart(" "), *_cut(text, matches, size // 2)]


def around_words(text: str, words: str, size: int) -> Excerpt:
    """About `size` characters of a masked message, around these words.

    A lock on one item of a list joins words that were apart, as in "do not [commit or] push". Its end is then found.
    """
    ends = (words[found.start() :] for found in re.finditer(r"\S+", words))
    end = next((end for end in ends if end in text), None)
    if end is None:
        return [ExcerptPart(own_words(text, size))]
    return _cut(text, [(text.find(end), text.find(end) + len(end))], size)


def own_words(text: str, size: int) -> str:
    """An operator's masked message in about `size` characters. If it is longer, pasted text goes first."""
    if len(text) <= size:
        return text
    from agentguard.language.pasted import own_lines
    from agentguard.language.pasted.markup import without_enclosed

    typed = "\n".join(line for line, _ in own_lines(without_enclosed(text))).strip()
    if typed and len(typed) < 0.8 * len(text):
        return f"{shorten(typed, size - len(_PASTE_MARK) - 1)}\n{_PASTE_MARK}"
    return shorten(text, size)


def shorten(text: str, size: int) -> str:
    """The text, or if it is over `size` characters, its start and its end. Both end between words where they can."""
    if len(text) <= size:
        return text
    start, end = text[: size * 2 // 3], text[len(text) - size // 3 + 3 :]
    return f"{_LAST_WORD.sub('', start)} … {_FIRST_WORD.sub('', end)}"


def plain_text(excerpt: Sequence[ExcerptPart]) -> str:
    """The excerpt without its highlighting."""
    return "".join(part.text for part in excerpt)


def _masked_argument(field: str, value: object) -> str:
    # A string is masked as the tool got it: inside JSON, escapes would hide a secret's shape.
    text = value if isinstance(value, str) else json.dumps(value)
    return mask(f"{field}={mask(text)}")


def _around_matches(text: str, message: Message, card: Card, size: int) -> Excerpt:
    spans = card.trigger.spans(replace(message, text=text, raw=None)) if card.trigger else []
    return _cut(text, [(start, end) for start, end, _ in spans], size)


def _has_match(excerpt: Excerpt) -> bool:
    return any(part.matched for part in excerpt)


def _cut(text: str, matches: Sequence[tuple[int, int]], size: int) -> Excerpt:
    """Takes up to `size` characters of whole words, with the first match among them, and splits them at the matches."""
    start = 0
    if matches and matches[0][1] > size * 2 // 3:
        first_match, _ = matches[0]
        start = max(0, min(first_match - size // 3, len(text) - size))
    end = min(start + size, len(text))
    if start and (broken := _FIRST_WORD.match(text[start - 1 : matches[0][0]])):
        start += broken.end() - 1
    if end < len(text) and (broken := _LAST_WORD.search(text[start : end + 1])):
        end = start + broken.start()

    parts = [ExcerptPart("…")] if start > 0 else []
    position = start
    for match_start, match_end in matches:
        low, high = max(match_start, position), _end_of_word(text, match_end, end)
        if low < high:
            parts += [ExcerptPart(text[position:low]), ExcerptPart(text[low:high], matched=True)]
            position = high
    rest = text[position:end]
    if end < len(text):
        rest += "…"
    parts.append(ExcerptPart(rest))
    return [part for part in parts if part.text]


def _end_of_word(text: str, position: int, limit: int) -> int:
    """A pattern may stop in the middle of a word, and the highlight should not."""
    while position < limit and text[position - 1 : position + 1].isalnum() and text[position].isascii():
        position += 1
    return min(position, limit)
