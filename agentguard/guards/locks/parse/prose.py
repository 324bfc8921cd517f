"""Turns a message into the plain sentences that the lock's grammar reads."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agentguard.language.pasted import Origin, own_lines
from agentguard.language.pasted.lines import BULLET
from agentguard.language.pasted.markup import without_enclosed, without_fenced, without_tags
from agentguard.language.sentences import split_sentences
from agentguard.support.patterns import straighten

# Stands for a space inside a quotation, which makes the quotation one word that no rule can see into.
GLUE = "\ue000"

_QUOTATION = re.compile(
    r"""`[^`\n]{1,400}`|(?<!\w)"[^"]{1,2000}"|(?<![\w'])'(?:[^'\n]|(?<=\w)'(?=\w)){1,200}?'(?![\w'])"""
)
_EMPHASIS = re.compile(
    r"\*\*(?=\w)|(?<=[\w.:!'])\*\*(?![/*])|(?<!\S)[*_]((?:not|never|don't|do not))[*_]", re.IGNORECASE
)
_MISSPELT = re.compile(
    r"""(?<![\w/.-])
    (?:(?P<dont>dnt|don[;`"]t|do'nt|dont'|donot|don[ ]t|do[ ]n't)
      |(?P<without>w/o)|(?P<with>w/?(?=[ ](?:the|my|any)[ ]))|(?P<id>id(?=[ ](?:rather|prefer)[ ])))
    (?![\w/])""",
    re.IGNORECASE | re.VERBOSE,
)
_SPELLINGS = {"dont": "don't", "without": "without", "with": "with", "id": "I'd"}
# Full stops of other scripts, which need no space after them.
_OTHER_STOP = re.compile("[。．｡！？；।॥۔؟።։။។]")
_OPENS_LIST = re.compile(
    r"(?:\b(?:do not|don'?t|never|must not|avoid|exclude|leave|skip|pause|hold off)\b[^.:!?]{0,60}|"
    r"\b(?:off.limits|out of scope|forbidden|not allowed|not to do|don'?ts)):$",
    re.IGNORECASE,
)
_LONGEST_OPENING = 90
_BAN_HEADING = re.compile(r"#+ (?:do not|don'?ts?|never|off.limits|out of scope|forbidden|not allowed)", re.IGNORECASE)
# In a heading such as "Step 1 (no edits yet)", the note is about that step, and the brief's later steps end it.
_STAGE_NOTE = re.compile(r" \([^()]{1,60} yet\)$", re.IGNORECASE)
_NEGATIVE = re.compile(r"(?:do not|don'?t|never|no)\b", re.IGNORECASE)


class OwnSentence(NamedTuple):
    """A sentence that the operator typed. One that is not `sure` may have been pasted, so it ends no lock."""

    text: str
    sure: bool = True


def own_sentences(text: str) -> Iterator[OwnSentence]:
    """The operator's sentences in one of their messages. What they pasted is left out."""
    return _sentences_in(own_lines(_plain(without_enclosed(straighten(text)))))


def sentences(text: str, *, pasted: bool = False) -> Iterator[str]:
    """The text of each of `own_sentences`. With `pasted`, every sentence outside a fence, as for a dispatch's task."""
    if not pasted:
        return (sentence.text for sentence in own_sentences(text))
    lines = _plain(without_tags(without_fenced(straighten(text)))).splitlines()
    return (sentence.text for sentence in _sentences_in((line, Origin.TYPED) for line in lines if line.strip("> ")))


def _plain(text: str) -> str:
    """The text with common slips mended, no emphasis, and each quotation as one word."""
    text = _MISSPELT.sub(lambda found: _SPELLINGS[str(found.lastgroup)], text)
    if "*" in text or "_" in text:
        text = _EMPHASIS.sub(r"\1", text)
    if '"' in text or "'" in text or "`" in text:
        text = _QUOTATION.sub(lambda found: GLUE.join(found[0].split()), text)
    return text.strip("\n")


def _sentences_in(lines: Iterable[tuple[str, Origin]]) -> Iterator[OwnSentence]:
    """Splits lines into sentences. The words that open a list, such as "Do not:", go before each of its items."""
    opening = ""
    for line, origin in lines:
        bullet = BULLET.match(line)
        words = _without_marks(line, bullet)
        if words.endswith(":") and (found := _OPENS_LIST.search(words[-_LONGEST_OPENING:])):
            opening = found[0]
            words = words.removesuffix(opening)
        elif not bullet:
            opening = ""
        elif opening and not _NEGATIVE.match(words):
            words = f"{opening} {words}"
        for sentence in _split(words):
            yield OwnSentence(sentence, origin is Origin.TYPED)


def _without_marks(line: str, bullet: re.Match[str] | None) -> str:
    """The line without its bullet or its heading's marks. A heading such as "Out of scope" opens a list."""
    if bullet:
        return line[bullet.end() :].rstrip()
    words = line.strip("# \t")
    if not line.lstrip().startswith("#"):
        return words
    if _BAN_HEADING.fullmatch(line):
        return f"{words}:"
    return _STAGE_NOTE.sub("", words)


def _split(line: str) -> list[str]:
    """An operator puts separate rules either side of a semicolon, and types commands such as `git add .`."""
    if not line.isascii():
        line = _OTHER_STOP.sub(_as_latin_stop, line)
    return split_sentences(" ".join(line.split()), endings=".!?;…", lone_dot_is_word=True)


def _as_latin_stop(stop: re.Match[str]) -> str:
    return "? " if stop[0] in "？؟" else ". "
