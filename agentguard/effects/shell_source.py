"""Hands shell text to tree-sitter-bash in a form that it reads rightly and in linear time.

Its grammar misreads many here-documents, so they are taken out first. Its recovery from errors is quadratic, so long
text is parsed in pieces.
"""

import re
import threading
from collections.abc import Collection, Iterator
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

DOCUMENT_PATH = "/dev/document/"

_BASH = Language(tree_sitter_bash.language())
_per_thread = threading.local()

_OPENER_OR_LINE_END = re.compile(r"""<<<|\\\n|\n|\d?<<-?[ \t]*((?:'[^'\n]*'|"[^"\n]*"|[^\s;&|<>()'"])*)""")
_LINE = re.compile(r"[^\n]*\n?")
_NO_QUOTES = str.maketrans("", "", "'\"\\")
# Roughly one step of the parser. It serves only to measure text and to find where it may be cut.
_STEP = re.compile(r"""(?P<gap>[\n;]|&&)|'[^']*'?|"(?:[^"\\`$]+|\\.|\$(?![({]))*"?|(?<!\S)#.*|[\w./-]+|\\.|\S""")
_STEPS_IN_A_PIECE = 1200
_ENDINGS = ('"', "'", '\n)"', "\n)", "`", "\ndone", '"\ndone', "\nfi", '"\nfi', "\n}")


class HereDocument(NamedTuple):
    """A here-document's text, and whether the shell runs the substitutions in it."""

    text: str
    expands: bool
    closed: bool


class ShellTree(NamedTuple):
    """A parsed piece of text. One that is `cut_short` was made valid by an ending that closes it."""

    root: Node
    source: bytes
    cut_short: bool = False


def take_out_documents(text: str, left_in: Collection[int] = ()) -> tuple[str, dict[int, HereDocument]]:
    """Turns each here-document into input from `DOCUMENT_PATH` plus the place where it began.

    Args:
        text: A script.
        left_in: Places where `<<` is known to start no document, as in quotes.
    """
    if "<<" not in text:
        return text, {}
    kept: list[str] = []
    documents: dict[int, HereDocument] = {}
    waiting: dict[int, str] = {}  # The markers of the documents that start on the next line.
    at = 0
    while found := _OPENER_OR_LINE_END.search(text, at):
        if found[1] is not None and found.start() not in left_in:
            kept.append(f"{text[at : found.start()]} < {DOCUMENT_PATH}{found.start()} ")
            waiting[found.start()] = found[1]
        else:
            kept.append(text[at : found.end()])
        at = found.end()
        if found[0] == "\n":
            for place, marker in waiting.items():
                documents[place], at = _read_document(text, at, marker)
            waiting.clear()
    documents |= dict.fromkeys(waiting, HereDocument("", expands=False, closed=False))
    return "".join(kept) + text[at:], documents


def parse_pieces(text: str) -> Iterator[ShellTree]:
    """The text's syntax tree, or several if it is long. Text that is cut short is closed, so that it can be read."""
    for piece in _pieces(text):
        tree = _parse(piece)
        yield _closed(piece, tree) if tree.root.has_error else tree


def _read_document(text: str, start: int, marker: str) -> tuple[HereDocument, int]:
    """The document that starts at this place, and where the script goes on."""
    word = marker.translate(_NO_QUOTES)
    for line in _LINE.finditer(text, start):
        if line[0].strip() == word:
            return HereDocument(text[start : line.start()], word == marker, closed=True), line.end()
    return HereDocument(text[start:], word == marker, closed=False), len(text)


def _pieces(text: str) -> Iterator[str]:
    """Cuts between commands wherever that is possible."""
    start = gap = steps = 0
    for step in _STEP.finditer(text) if len(text) > _STEPS_IN_A_PIECE else ():
        steps += 1
        if step.lastgroup == "gap":
            gap = step.start()
            after_gap = step.end()
        if steps < _STEPS_IN_A_PIECE:
            continue
        end, following = (gap, after_gap) if gap > start else (step.start(), step.start())
        yield text[start:end]
        start, steps = following, 0
    yield text[start:]


def _parse(text: str) -> ShellTree:
    if not hasattr(_per_thread, "parser"):
        _per_thread.parser = Parser(_BASH)
    source = text.encode(errors="replace") + b"\n"
    return ShellTree(_per_thread.parser.parse(source).root_node, source)


def _closed(text: str, tree: ShellTree) -> ShellTree:
    """The tree of the text with an ending that makes it valid, or else the tree as it is."""
    if len(_STEP.findall(text)) > _STEPS_IN_A_PIECE // 2:
        return tree  # Each try would cost too much.
    for ending in _ENDINGS:
        closed = _parse(text.rstrip("\\") + ending)
        if not closed.root.has_error:
            return closed._replace(cut_short=True)
    return tree
