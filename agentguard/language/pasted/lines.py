"""Splits a message into lines, and gives each the shape that it has by itself."""

import re
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from functools import cached_property

from agentguard.language.pasted.voice import Voice, voice_of
from agentguard.language.pasted.words import any_noun, verbose


class Origin(IntEnum):
    """Where a line came from, from the least trusted to the most."""

    PASTED = 0
    DOUBTFUL = 1
    TYPED = 2


class Shape(Enum):
    """What a line looks like."""

    PROSE = auto()
    ITEM = auto()  # Of a list.
    HEADING = auto()
    ENCLOSED = auto()  # Quoted with ">", or what is left of a fenced or tagged passage.
    CODE = auto()
    OUTPUT = auto()  # A shell's prompt, a log's line, an error.
    DOCUMENT = auto()  # A badge, a rule of a table, "This guide describes...".
    MESSAGE = auto()  # A mail header, a greeting by name, a turn in a transcript.


class TextKind(Enum):
    """What sort of text is pasted."""

    DOCUMENT = auto()
    MESSAGE = auto()
    OUTPUT = auto()
    UNCLEAR = auto()  # The operator may have written it.


@dataclass(frozen=True)
class Introduction:
    """Words that announce a paste. They are `firm` if it must start at once, as after "Dana wrote:"."""

    kind: TextKind
    firm: bool

    def leads_to(self, line: "MessageLine") -> bool:
        """Whether the paste starts with this, the next line. If it need not, an order or a list is not the paste."""
        if self.firm:
            return True
        return line.voice is Voice.NEUTRAL and line.shape is not Shape.ITEM and not line.heads_orders


@dataclass
class MessageLine:
    """A line that is not blank.

    Attributes:
        text: The line, with any lines that continue it.
        shape: What it looks like.
        starts_paragraph: Whether it is the first, or comes after a blank line.
        wrapped: Whether it was broken at a fixed width, as nobody does in a chat.
        introduces: What it says of the text after it.
        split_off: Whether it was written on one line with the line before.
    """

    text: str
    shape: Shape
    starts_paragraph: bool = False
    wrapped: bool = False
    introduces: Introduction | None = None
    split_off: bool = False

    @cached_property
    def voice(self) -> Voice:
        """How much it sounds like the operator. Only prose and the items of a list can."""
        if self.shape in (Shape.PROSE, Shape.ITEM):
            return voice_of(self.text)
        return Voice.NEUTRAL

    @property
    def heads_orders(self) -> bool:
        """Whether it is a heading or a label such as an operator's brief has: "## Task", "Constraints:"."""
        if self.shape is Shape.HEADING or (self.shape is Shape.PROSE and self.text.endswith(":")):
            return bool(_ORDERS_HEADING.match(self.text))
        return False


BULLET = re.compile(r"[ \t]*(?:[-*•]|\d{1,3}[.)])[ \t]+(?:\[[ x]\] )?")

_SHAPE = re.compile(
    r"""(?P<ITEM>[ \t]*(?:[-*•]|\d{1,3}[.)])[ \t])
    |(?P<CODE>[ ]{4}|\t|[ ]{0,3}(?://|/\*|<!--|@@|\+|\#!))
    |[ ]{0,3}(?:
      (?P<HEADING>\#{1,6}[ ]|={1,6}[ ].{1,80}=$|h[1-6]\.[ ])
     |(?P<DOCUMENT>\[?!\[|<(?:p|div|h1)[ ]align|<img[ ]|<!DOCTYPE|\.\.[ ][\w|]|\[[^\]]{1,60}\]:[ ]http|\|
        |Copyright[ ]|Last[ ](?:edited|updated|modified)\b|(?:Metadata-Version|Author|Owner):[ ]
        |This[ ](?:document|guide|page|package|library|directory|README|runbook|policy)[ ]
          (?:describes|explains|covers|contains|provides|is[ ]an?)\b)
     |(?P<ENCLOSED>>(?![ ]\S{1,80}@\d)|<[A-Za-z][^<>]{0,240}>$|["']\S*\ue000\S*["']$)
     |(?P<MESSAGE>(?:From|To|Cc|Subject|Sent):[ ]|On[ ].{6,100}[ ]wrote:$|-+[ ]?(?:Forwarded|Original)[ ][Mm]essage
        |(?:Hi|Hello|Hey|Dear)[ ](?!Claude|Codex|there|again|[Aa]gent|[Aa]ssistant)[\w.]+(?:[ ][A-Z]\w+)?,$
        |[●⏺⎿❯✻]|(?:User|Human|Assistant|Agent|AI|Claude|ChatGPT|Codex|Customer):\s
        |@?[\w\[\]-]{1,40}[ ](?:commented|left[ ]a[ ]comment|requested[ ]changes|opened[ ]this)\b
        |[A-Z][\w ]{1,30}[ ]\[?\d\d?:\d\d[ ]?[AP]M\]?$)
     |(?P<OUTPUT>[$>][ ]|[➜│┃├└┌╭╰◆◇✓✔✗✘✖×⚠]
        |(?:\(\S{1,30}\)[ ])?[\w.-]{1,40}@[\w.-]{1,60}[: ]\S{0,200}[ ]?[$\#%](?:[ ]|$)
        |PS[ ][A-Z]:\\|[A-Z]:\\\S{0,200}>|\[?\d{2,4}[-:/]\d\d[-:/]\d|[A-Z][a-z]{2}[ ]+\d\d?[ ]\d\d:\d\d:\d\d
        |\[(?!Image|Pasted|IMPORTANT|URGENT|NOTE)\w[\w .:-]{1,30}\][ :]|E[ ]{3}|at[ ]\S+[ ]\(|File[ ]"|diff[ ]--git
        |(?:npm[ ])?(?:WARN(?:ING)?|ERR(?:OR)?|INFO|DEBUG|FATAL|FAIL(?:ED)?|Traceback|Uncaught)\b
        |npm[ ](?:warn|error|notice)[ ]|On[ ]branch[ ]\S+$
        |(?:[\w.]{0,60}(?:Error|Exception|Warning)|error|warning|hint|fatal|remote|stderr|usage|make|bash|zsh)
          (?:\[\w+\])?:
        |\S{1,200}:\d+:))""",
    re.VERBOSE,
)
_ENDS_LIKE_CODE = ("{", "}", ");")
_STARTS_LIKE_PROSE = re.compile(r"(?:[A-Za-z']+,? ){6}")
_UNDERLINE = re.compile(r"\s*([-=~^*#_─━])\1{2,}")
_TITLE = re.compile(r"[A-Z][\w.'&/()-]*(?::?[ ][\w.'&/()-]+){0,5}(?<!\.)")
_ORDERS_HEADING = verbose(
    rf"""[\#\d.\s]*(?:(?:\w+\s){{0,2}}{any_noun("orders")}|do\snot|don'?ts?|important|what\s(?:I|to|not|you)\b)"""
)
_SENTENCE_WORD = verbose(r"\b(?:the|an?|to|it|this|that|them|my|me|I|not|no|don'?t|never|please|everything)\b")
_NEW_ORDER = re.compile(r"(?:do not|don'?t|never|no|please|also)\b")
_WRAP_WIDTHS = range(50, 101)


def is_prose(text: str) -> bool:
    """Whether one line is plain prose."""
    return shape_of(text) is Shape.PROSE


def shape_of(text: str) -> Shape:
    """The shape of one line that has no space at its end."""
    if found := _SHAPE.match(text):
        return Shape[str(found.lastgroup)]
    if text.endswith(_ENDS_LIKE_CODE) and not _STARTS_LIKE_PROSE.match(text):
        return Shape.CODE
    return Shape.PROSE


def shaped_lines(text: str) -> list[MessageLine]:
    """The lines of a message, without the blank ones and those that only underline or divide."""
    lines: list[MessageLine] = []
    for paragraph in _paragraphs(text):
        lines += _paragraph_lines(paragraph)
    for index, line in enumerate(lines[:-1]):
        is_led_up_to = index > 0 and lines[index - 1].text.endswith((":", "?"))
        if (is_led_up_to or index < len(lines) - 3) and _is_title(line, lines[index + 1]):
            line.shape = Shape.HEADING
    return lines


def _paragraphs(text: str) -> list[list[str]]:
    paragraphs: list[list[str]] = [[]]
    for row in map(str.rstrip, text.splitlines()):
        if row:
            paragraphs[-1].append(row)
        elif paragraphs[-1]:
            paragraphs.append([])
    return [paragraph for paragraph in paragraphs if paragraph]


def _paragraph_lines(rows: list[str]) -> list[MessageLine]:
    punctuated = rows[-1].endswith((".", ":", "!", "?", ")")) or any(". " in row for row in rows[:-1])
    groups: list[list[str]] = []
    shapes: list[Shape] = []
    for row in rows:
        if _UNDERLINE.fullmatch(row):
            if groups and _can_be_underlined(groups[-1]):
                shapes[-1] = Shape.HEADING
        elif groups and _continues(groups[-1][-1], shapes[-1], row, punctuated):
            groups[-1].append(row.lstrip())
        else:
            groups.append([row])
            shapes.append(shape_of(row))
    return [
        MessageLine(" ".join(group), shape, starts_paragraph=index == 0, wrapped=len(group) > 1)
        for index, (group, shape) in enumerate(zip(groups, shapes, strict=True))
    ]


def _can_be_underlined(rows: list[str]) -> bool:
    """Dashes under a sentence divide it from a paste. Under a few words, they make a heading."""
    return len(rows) == 1 and not rows[0].endswith((".", ":", "?", "!")) and _is_name(rows[0])


def _is_name(text: str) -> bool:
    """Whether a few words could head a section. "Release day" starts like an order, but has no sentence's words."""
    voice = voice_of(text)
    return voice is Voice.NEUTRAL or (voice is Voice.ORDERING and not _SENTENCE_WORD.search(text))


def _continues(previous: str, shape: Shape, row: str, punctuated: bool) -> bool:
    """Whether a row goes on with the sentence of the row before. Without punctuation, each row is a sentence."""
    words = row.lstrip()
    if shape not in (Shape.PROSE, Shape.ITEM) or previous.endswith((".", ":", "!", "?")) or not is_prose(words):
        return False
    if _NEW_ORDER.match(words.lower()):
        return False
    if shape is Shape.ITEM and row != words:
        return True
    return punctuated and len(previous) in _WRAP_WIDTHS and words[0].islower()


def _is_title(line: MessageLine, following: MessageLine) -> bool:
    """A few words with no full stop, over a sentence or a list, as a web page's heading is once copied."""
    if line.shape is not Shape.PROSE or not line.starts_paragraph or not _TITLE.fullmatch(line.text):
        return False
    return _is_name(line.text) and (following.shape is not Shape.PROSE or not following.text[0].islower())
