"""Splits shell text into simple commands. It takes any text, in linear time, and never runs or expands it.

`shlex` knows nothing of operators or here-documents, and full parsers refuse the broken text that models write.
"""

import re
from dataclasses import dataclass, field

from agentguard.errors import InputError
from agentguard.support import limits

_TOKEN = re.compile(
    r"""(?P<space>[ \t\r]+|\\\r?\n)
    |(?P<redirect>\d{0,2}(?:<<<|<<-?|&>>?|>>|>\||[<>]&|<>|[<>](?!\()))
    |(?P<plain>[^\s'"\\`$;&|()<>]+)
    |(?P<single>\$?'[^']*'?)
    |(?P<quote>")
    |(?P<sum>\$\(\([^()]*\)\))
    |(?P<open>[$<>]?\(|`)
    |(?P<close>\))
    |(?P<end>\|\||&&|\|&?|[;&\n])
    |(?P<escape>\\.)
    |(?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(
    r"""(?P<quote>")|(?P<escape>\\["\\$`])|(?P<sum>\$\(\([^()]*\)\))|(?P<open>\$\(|`)|(?P<other>[^"\\$`]+|.)""",
    re.DOTALL,
)
_LINE = re.compile(r"[^\n]*\n?")
_WINDOWS_PATH = re.compile(r"[A-Za-z]:\\[^\s'\";&|<>]*|\.{1,2}\\[^\s'\";&|<>]+")


@dataclass(slots=True)
class Simple:
    """One program with its arguments."""

    words: list[str] = field(default_factory=list)
    writes: list[str] = field(default_factory=list)  # The targets of > and >>.
    reads: list[str] = field(default_factory=list)  # The sources of <.
    stdin: str = ""  # A here-document or here-string.
    piped: "Simple | None" = None  # The command whose output it reads.
    depth: int = 0  # How many subshells it is inside.


@dataclass(slots=True)
class _Frame:
    """The command being read at one depth."""

    command: Simple
    closer: str = ""
    word: list[str] | None = None
    redirect: str = ""
    quoted: bool = False


def parse(text: str) -> list[Simple]:
    """The commands in the order in which they run, with those in $(...), backticks and subshells."""
    return _Parser(text).run()


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.done: list[Simple] = []
        self.frames = [_Frame(Simple())]
        self.documents: list[tuple[str, Simple]] = []  # Here-documents that begin on the next line.

    def run(self) -> list[Simple]:
        while found := (_QUOTED if self.frames[-1].quoted else _TOKEN).match(self.text, self.at):
            self.at = found.end()
            self._take(found.lastgroup, found[0], self.frames[-1])
        while self.frames:
            self._end_command(self.frames.pop())
        return self.done

    def _take(self, kind: str | None, token: str, frame: _Frame) -> None:
        if kind == "plain" and frame.word is None:
            start = self.at - len(token)
            if token[0] == "#":
                self.at = end if (end := self.text.find("\n", start)) >= 0 else len(self.text)
                return
            if len(token) <= 2 and (path := _WINDOWS_PATH.match(self.text, start)):
                token, self.at = path[0], path.end()
            frame.word = [token]
        elif kind == "space":
            self._end_word(frame)
        elif kind == "redirect":
            self._end_word(frame)
            frame.redirect = token.lstrip("0123456789")
        elif kind == "end":
            self._end_command(frame, pipe=token in ("|", "|&"))
            if token == "\n":
                self._read_documents()
        elif token == frame.closer and not frame.quoted:
            self._end_command(self.frames.pop())
        elif kind == "close":
            self._end_command(frame)
        elif kind == "open":
            if len(self.frames) > limits.NESTING:
                raise InputError(f"the command is nested deeper than the limit of {limits.NESTING} levels")
            if token != "(":
                frame.word = frame.word or []
            self.frames.append(_Frame(Simple(depth=len(self.frames)), "`" if token == "`" else ")"))
        else:
            if kind == "quote":
                frame.quoted, token = not frame.quoted, ""
            elif kind == "single":
                token = token.removeprefix("$")[1:].removesuffix("'")
            elif kind == "escape":
                token = token[1:]
            frame.word = frame.word or []
            frame.word.append(token)

    def _end_word(self, frame: _Frame) -> None:
        if frame.word is None:
            return
        word, redirect, command = "".join(frame.word), frame.redirect, frame.command
        frame.word, frame.redirect = None, ""
        if not redirect:
            command.words.append(word)
        elif redirect == "<<<":
            command.stdin = word
        elif redirect.startswith("<<"):
            self.documents.append((word, command))
        elif redirect == "<":
            command.reads.append(word)
        elif not (redirect.endswith("&") and (word.isdigit() or word == "-")) and not word.startswith("/dev/"):
            command.writes.append(word)

    def _end_command(self, frame: _Frame, *, pipe: bool = False) -> None:
        self._end_word(frame)
        command = frame.command
        if command.words or command.writes or command.reads:
            self.done.append(command)
            frame.command = Simple(piped=command if pipe else None, depth=command.depth)

    def _read_documents(self) -> None:
        for marker, command in self.documents:
            start = end = self.at
            for line in _LINE.finditer(self.text, start):
                end, self.at = line.span()
                if line[0].strip() == marker:
                    break
            command.stdin = self.text[start:end]
        self.documents.clear()
