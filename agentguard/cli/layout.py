"""Fits users' text to the terminal, without breaking words."""

import re
import shutil
import textwrap
from collections.abc import Iterable

from agentguard.cli.common import say
from agentguard.support.printable import printable


def width() -> int:
    """The columns that output may use."""
    return max(shutil.get_terminal_size((120, 24)).columns, 40)


def one_line(text: str, size: int) -> str:
    """The text on one line, of at most `size` characters."""
    line = " ".join(text.split())
    return line if len(line) <= size else line[: size - 1] + "…"


def say_wrapped(text: str, lead: str = "", style: str = "", *, rows: int | None = None) -> None:
    """Prints text after `lead`, with later lines indented to match. `rows` is as for `print_excerpt`."""
    print_excerpt([(text, False)], lead, style, rows=rows)


def print_excerpt(
    excerpt: Iterable[tuple[str, bool]], lead: str = "", style: str = "", *, rows: int | None = None
) -> None:
    """Prints an excerpt with its matches in yellow.

    Args:
        excerpt: Runs of text, each with whether it is a match.
        lead: What to put before the first line, dimmed. Later lines are indented to match.
        style: The style of the text that is no match.
        rows: The most lines to use. To fit, the text is run together, and if need be loses its middle.
    """
    # Wrapping would lose track of the matches, so each is carried through it between two control characters.
    text = "".join(f"\0{printable(part)}\1" if matched else printable(part) for part, matched in excerpt)
    lines = _wrapped(text, width() - len(lead) - 1)
    if rows is not None and (rows <= 2 or len(lines) > rows):
        lines = _fitted(_wrapped(" ".join(text.split()), width() - len(lead) - 3), rows)
    matched = False
    for number, line in enumerate(lines):
        say(" " * len(lead) if number else lead, "dim", end="")
        for piece in re.split("([\0\1])", line):
            if piece in ("\0", "\1"):
                matched = piece == "\0"
            elif piece:
                say(piece, "yellow" if matched else style, end="")
        say()


def _wrapped(text: str, size: int) -> list[str]:
    paragraphs = text.split("\n")
    return [line for each in paragraphs for line in textwrap.wrap(each, size, break_on_hyphens=False) or [""]]


def _fitted(lines: list[str], rows: int) -> list[str]:
    """At most `rows` of the lines: the first, then from the first match on, or with no match the last ones."""
    if len(lines) <= rows:
        return lines
    first_match = next((number for number, line in enumerate(lines) if "\0" in line), None)
    if rows == 1:
        return [f"…{lines[first_match]}…" if first_match else f"{lines[0]}…"]
    if first_match is not None and first_match < rows:
        return [*lines[: rows - 1], f"{lines[rows - 1]}…"]
    head = max(rows // 3, 1)
    start = min(first_match or len(lines), len(lines) - (rows - head))
    return [*lines[: head - 1], f"{lines[head - 1].rstrip(' …')} …\1", *lines[start : start + rows - head]]
