"""Follows a pasted document, or somebody else's message, to its end.

A message is read as the operator's opening words, a body, and their closing words. Any of these may be missing.
The body is doubtful if only its shape marks it, since an operator's brief has headings too. It is pasted if it is
introduced as a text to read, or has the parts of a published document.
"""

import re

from agentguard.language.pasted.introductions import adopts
from agentguard.language.pasted.lines import MessageLine, Origin, Shape, TextKind
from agentguard.language.pasted.voice import Voice, is_personal
from agentguard.language.vocabulary import SHIPPED_WORDS

_DOCUMENT_SHAPES = (Shape.HEADING, Shape.DOCUMENT, Shape.MESSAGE)
_SURE_KINDS = (TextKind.DOCUMENT, TextKind.MESSAGE)
_PUBLISHED_HEADINGS = frozenset(map(str.strip, SHIPPED_WORDS.table("pasted.published_headings").split("|")))
_PUBLISHED_LINE = re.compile(r"\s*(?:\[?!\[|<img |\.\. image|Copyright )")
_AGENT_TRANSCRIPT = re.compile(r"\s*(?:[⏺⎿]|●.{0,200}ctrl\+o|●.{0,40}\w\()")
_SIGN_OFF = re.compile(
    r"(?:(?:best|kind|warm|many) )?(?:thanks|thank you|regards|cheers|best|sincerely),(?: \w+)?", re.I
)
_SPEAKS_OF_ABOVE = re.compile(
    r"\b(?:above|pasted|summari[sz]e|translate|proofread|typos|th(?:at|is)(?:'s| is| was))\b", re.I
)
# In lines.
_LONGEST_OPENING = 3
_LONGEST_CLOSING = 12


def document_origins(lines: list[MessageLine], by_output: list[Origin]) -> list[Origin]:
    """Each line's origin, as far as documents and messages decide it.

    Args:
        lines: The message.
        by_output: What `output_origins` gave. A line inside a program's output starts no document.
    """
    start = _body_start(lines, by_output)
    if start >= len(lines):
        return [Origin.TYPED] * len(lines)
    end = _closing_start(lines, start)
    return [Origin.TYPED] * start + _body_origins(lines, start, end) + _closing_origins(lines, end)


def _body_start(lines: list[MessageLine], by_output: list[Origin]) -> int:
    """The index of the body's first line, or the number of lines if there is no body."""
    for index, line in enumerate(lines):
        if by_output[index] is Origin.PASTED and line.shape is not Shape.MESSAGE:
            continue
        if _looks_like_document(line):
            return _opening_end(lines, index)
        if _introduced_kind(line) and index < len(lines) - 1:
            return index + 1 if _is_opening(lines, index) else _opening_end(lines, index)
    if len(lines) > 1 and _speaks_of_above(lines[-1]) and Origin.PASTED not in by_output:
        return 0
    return len(lines)


def _looks_like_document(line: MessageLine) -> bool:
    if line.wrapped and line.shape is Shape.PROSE:
        return line.voice < Voice.CHATTING
    return line.shape in _DOCUMENT_SHAPES


def _speaks_of_above(line: MessageLine) -> bool:
    return line.starts_paragraph and bool(_SPEAKS_OF_ABOVE.search(line.text)) and line.voice is Voice.POINTING_BACK


def _introduced_kind(line: MessageLine) -> TextKind | None:
    if line.introduces is None or line.introduces.kind is TextKind.OUTPUT:
        return None
    return line.introduces.kind


def _is_opening(lines: list[MessageLine], index: int) -> bool:
    """Whether an introduction is the operator's. A document may have one too, after its own first paragraphs."""
    line = lines[index]
    if line.voice > Voice.NEUTRAL or (index < _LONGEST_OPENING and _opens_personally(lines)):
        return True
    return index < 2 and line.introduces is not None and line.introduces.firm


def _opens_personally(lines: list[MessageLine]) -> bool:
    first = lines[0]
    if first.introduces is not None and first.introduces.firm:
        return True
    return first.shape in (Shape.PROSE, Shape.ITEM) and is_personal(first.text)


def _opening_end(lines: list[MessageLine], marker: int) -> int:
    """A document may start before its first marker, so the opening ends at the first line that asks for nothing."""
    if not _opens_personally(lines):
        return 0
    return next((index for index in range(1, marker) if lines[index].voice is Voice.NEUTRAL), marker)


def _closing_start(lines: list[MessageLine], start: int) -> int:
    """The index of the first of the last few lines that may be the operator's again."""
    closing = len(lines)
    for index in range(len(lines) - 1, max(start, len(lines) - 1 - _LONGEST_CLOSING), -1):
        line, previous = lines[index], lines[index - 1]
        if _belongs_to_body(line):
            break
        if _may_open_closing(line, previous):
            closing = index
            if line.voice < Voice.CHATTING and not line.heads_orders and previous.voice is Voice.ORDERING:
                break  # The body gives orders too, so only the very last can be told from them.
        elif line.starts_paragraph and line.shape is Shape.PROSE and closing < len(lines):
            break
    return closing


def _belongs_to_body(line: MessageLine) -> bool:
    if line.shape is Shape.PROSE:
        return _looks_like_document(line) or bool(_SIGN_OFF.fullmatch(line.text))
    return line.shape is not Shape.ITEM


def _may_open_closing(line: MessageLine, previous: MessageLine) -> bool:
    if line.shape is not Shape.PROSE or previous.shape is Shape.HEADING:
        return False
    if line.voice >= Voice.CHATTING or line.split_off:
        return True
    return line.starts_paragraph and (line.voice > Voice.NEUTRAL or line.heads_orders)


def _closing_origins(lines: list[MessageLine], end: int) -> list[Origin]:
    """The closing words are typed from the first line that the body's author could not have written."""
    needed = Voice.POINTING_BACK if _may_still_be_talking(lines[:end]) else Voice.CHATTING
    origins, origin = [], Origin.DOUBTFUL
    for line in lines[end:]:
        if line.voice >= needed:
            origin = Origin.TYPED
        origins.append(origin)
    return origins


def _may_still_be_talking(lines: list[MessageLine]) -> bool:
    """Whether these lines hold somebody's message that has not been signed off."""
    if any(_SIGN_OFF.fullmatch(line.text) for line in lines[-4:]):
        return False
    return any(line.shape is Shape.MESSAGE or _introduced_kind(line) is TextKind.MESSAGE for line in lines)


def _body_origins(lines: list[MessageLine], start: int, end: int) -> list[Origin]:
    """Doubtful, but for the stretches that are known to be pasted."""
    shapes_are_pasted = _is_known_document(lines, start, end)
    origins = []
    pasted = has_headings = False
    for index in range(start, end):
        line = lines[index]
        if _starts_paste(lines, index):
            pasted = True
        elif pasted and _interrupts_paste(line, has_headings):
            pasted = False
        elif shapes_are_pasted and (index == start == 0 or _looks_like_document(line)):
            pasted = True
        has_headings = pasted and (has_headings or line.shape is Shape.HEADING)
        origins.append(Origin.PASTED if pasted else Origin.DOUBTFUL)
    return origins


def _starts_paste(lines: list[MessageLine], index: int) -> bool:
    line = lines[index]
    if _AGENT_TRANSCRIPT.match(line.text):
        return True
    introduction = lines[index - 1].introduces if index > 0 else None
    return introduction is not None and introduction.kind in _SURE_KINDS and introduction.leads_to(line)


def _interrupts_paste(line: MessageLine, has_headings: bool) -> bool:
    """Whether the operator may be speaking again, with more to come."""
    if line.heads_orders:
        return not has_headings
    return line.starts_paragraph and line.shape is Shape.PROSE and line.voice is Voice.POINTING_BACK


def _is_known_document(lines: list[MessageLine], start: int, end: int) -> bool:
    """Whether the body is somebody else's, by what the operator says of it or by the parts that it has."""
    opening, body, closing = lines[:start], lines[start:end], lines[end:]
    if any(adopts(line.text) for line in [*opening[-1:], body[0], *closing[:1]]):
        return False
    if any(map(_speaks_of_above, closing)):
        return True
    published = sum(map(_is_published, body))
    if published <= sum(line.heads_orders for line in body) > 0:
        return False
    if any(_introduced_kind(line) in _SURE_KINDS for line in opening):
        return True
    return published > 1 or _is_published(body[0])


def _is_published(line: MessageLine) -> bool:
    if line.shape is Shape.HEADING:
        return line.text.strip("#=: ").lower() in _PUBLISHED_HEADINGS
    return bool(_PUBLISHED_LINE.match(line.text))
