"""Lists the simple commands of a shell script, from its tree-sitter-bash syntax tree. Nothing is run."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from agentguard.effects.shell_source import DOCUMENT_PATH, HereDocument, parse_pieces, take_out_documents
from agentguard.errors import InputError
from agentguard.language.stems import wordset
from agentguard.support import limits

UNKNOWN_OUTPUT = "$(...)"

_SUBSTITUTIONS = wordset("command_substitution process_substitution")
_JOINED = wordset("concatenation command_name variable_assignment translated_string string")
_WORDS = (
    _SUBSTITUTIONS
    | _JOINED
    | wordset("word number raw_string ansi_c_string simple_expansion expansion arithmetic_expansion brace_expression")
    | wordset("variable_name array export declare local readonly typeset unset for in == =~ $")
)
# These run nothing but the substitutions in them.
_EXPRESSIONS = wordset("test_command binary_expression unary_expression postfix_expression ternary_expression")
# In these statements the children in one field are names or patterns, not commands.
_NOT_COMMANDS = {"case_statement": "value", "case_item": "value", "function_definition": "name"}
_KNOWN_OUTPUT = {"pwd": ".", "mktemp": "/tmp/mktemp"}
_ONLY_WORDS = re.compile(r"[\w./:=-]+(?: (?:&& )?[\w./:=-]+)*")
_WINDOWS_PATH = re.compile(r"[A-Za-z]:\\|\.{1,2}\\")
_ESCAPE = re.compile(r"\\\n|\\(.)")
_ESCAPE_IN_QUOTES = re.compile(r'\\\n|\\(["\\$`])')
_LINE_END = re.compile(rb"(?<!\\)(?<!\\\r)\n")
_MOST_TRIES = 4
_MOST_BROKEN_PIECES = 5
# tree-sitter-bash overruns a buffer of 1,024 bytes if the here-documents that it has open need more.
_MOST_MARKER_BYTES = 900


@dataclass(slots=True)
class SimpleCommand:
    """One program with its arguments, without quotes. Variables are left as they are written.

    Attributes:
        scope: A number for each subshell that it is in, outermost first.
        piped: The command whose output it reads.
        writes: The targets of `>` and `>>`.
        reads: The sources of `<`.
        stdin: A here-document or here-string.
    """

    scope: tuple[int, ...] = ()
    piped: "SimpleCommand | None" = field(default=None, repr=False)
    words: list[str] = field(default_factory=list)
    writes: list[str] = field(default_factory=list)
    reads: list[str] = field(default_factory=list)
    stdin: str = ""

    @property
    def output(self) -> str:
        """What it prints, as far as the script shows it."""
        if self.words[:1] in (["echo"], ["printf"]):
            return " ".join(word for word in self.words[1:] if word not in ("-e", "-n"))
        return self.stdin


class ParsedShell(NamedTuple):
    """A script's commands in the order in which they run, as far as they could be read.

    Attributes:
        broken: It has errors, so there may be more commands, or other ones.
        cut_short: It ends inside a quote, a here-document or the like.
    """

    commands: list[SimpleCommand]
    broken: bool
    cut_short: bool = False


def parse(text: str, depth: int = 0) -> ParsedShell:
    """Reads a script that is already inside `depth` others.

    Raises:
        InputError: If it is nested too deeply.
    """
    if _ONLY_WORDS.fullmatch(text):  # Many commands are, and a tree would cost more than all the rest.
        return ParsedShell([SimpleCommand(words=command.split()) for command in text.split(" && ")], broken=False)
    left_in: set[int] = set()
    for _ in range(_MOST_TRIES):
        source, documents = take_out_documents(text, left_in)
        reader = _TreeReader(documents, depth)
        reader.read_text(source)
        if not documents:  # Any that remain were not redirections: their `<<` is in quotes, a comment or a sum.
            return ParsedShell(reader.commands, reader.broken, reader.cut_short)
        left_in.update(documents)
        if not _fit_the_parser(text, left_in):
            break
    return ParsedShell(reader.commands, broken=True)


def _fit_the_parser(text: str, places: set[int]) -> bool:
    lines = (text[place : place + _MOST_MARKER_BYTES].partition("\n")[0] for place in places)
    return sum(len(line.encode(errors="replace")) + 8 for line in lines) < _MOST_MARKER_BYTES


class _TreeReader:
    """Walks a tree from left to right. It goes by words and separators, so a tree with errors is read as well.

    Each here-document is removed from `documents` when its redirection is met.
    """

    def __init__(self, documents: dict[int, HereDocument], depth: int) -> None:
        self.documents = documents
        self.depth = depth
        self.commands: list[SimpleCommand] = []
        self.broken = False
        self.cut_short = False
        self.source = b""
        self.subshells = 0

    def read_text(self, text: str) -> None:
        broken_pieces = 0
        for tree in parse_pieces(text):
            self.source = tree.source
            self.broken |= tree.root.has_error
            self.cut_short |= tree.cut_short
            self._read_statements(tree.root, ())
            broken_pieces += tree.root.has_error or tree.cut_short
            if broken_pieces == _MOST_BROKEN_PIECES:
                self.broken = True
                return

    def _read_statements(self, root: Node, scope: tuple[int, ...]) -> None:
        if self.depth + len(scope) > limits.NESTING:
            raise InputError(f"the command is nested deeper than the limit of {limits.NESTING} levels")
        command = SimpleCommand(scope)
        end = root.start_byte
        pending = root.children[::-1]
        while pending:
            node = pending.pop()
            kind = node.type
            if kind in _WORDS:
                command = self._add_word(command, node, end)
            elif kind in ("file_redirect", "herestring_redirect"):
                pending += self._redirect(command, node)[::-1]
            elif kind == "subshell":
                self._read_subshell(node, scope)
            elif kind in _EXPRESSIONS or (kind == "compound_statement" and node.children[0].type == "(("):
                self._read_substitutions(node, scope)
            elif node.child_count:
                pending += self._statements_in(node, scope)[::-1]
                continue
            else:
                command = self._finish(command, piped=kind in ("|", "|&"))
            end = node.end_byte
        self._finish(command)

    def _add_word(self, command: SimpleCommand, node: Node, previous_end: int) -> SimpleCommand:
        """The grammar sometimes takes the next line for more arguments, so line ends are checked here."""
        if _LINE_END.search(self.source, previous_end, node.start_byte + 1):
            command = self._finish(command)
        command.words.append(self._value(node, command.scope))
        return command

    def _finish(self, command: SimpleCommand, *, piped: bool = False) -> SimpleCommand:
        """Keeps the command, if there is one, and gives the next."""
        if not (command.words or command.writes or command.reads or command.stdin):
            return command
        self.commands.append(command)
        return SimpleCommand(command.scope, command if piped else None)

    def _statements_in(self, node: Node, scope: tuple[int, ...]) -> list[Node]:
        if node.type not in _NOT_COMMANDS:
            return node.children
        patterns = set(node.children_by_field_name(_NOT_COMMANDS[node.type]))
        for pattern in patterns:
            self._read_substitutions(pattern, scope)
        return [child for child in node.children if child not in patterns and child.type != "in"]

    def _redirect(self, command: SimpleCommand, node: Node) -> list[Node]:
        """Applies a redirection, and gives the words after it, which belong to the command."""
        operator, *words = [child for child in node.children if child.type != "file_descriptor"]
        if not words or operator.type in (">&-", "<&-"):
            return words
        target = self._value(words[0], command.scope)
        if operator.type == "<<<":
            command.stdin = target
        elif target.startswith(DOCUMENT_PATH) and target[len(DOCUMENT_PATH) :][:12].isdecimal():
            command.stdin = self._document(target, command.scope)
        elif operator.type == "<":
            command.reads.append(target)
        elif not (operator.type.endswith("&") and target.isdigit()) and not target.startswith("/dev/"):
            command.writes.append(target)
        return words[1:]

    def _document(self, path: str, scope: tuple[int, ...]) -> str:
        document = self.documents.pop(int(path[len(DOCUMENT_PATH) :][:12]), None)
        if document is None:
            return ""
        self.cut_short |= not document.closed
        if document.expands and ("$(" in document.text or "`" in document.text):
            self._read_substitutions_in_document(document, scope)
        return document.text

    def _read_substitutions_in_document(self, document: HereDocument, scope: tuple[int, ...]) -> None:
        """A here-document expands as a string in double quotes does, except that quotes in it are plain text."""
        quoted = re.sub(r'(\\.|\$\([^()]*\)|`[^`]*`)|"', lambda found: found[1] or " ", document.text)
        outer = self.source
        for count, tree in enumerate(parse_pieces('"' + quoted.replace("<<", "< ") + '"')):
            self.source = tree.source
            self.broken |= document.closed and (tree.root.has_error or tree.cut_short)
            self._read_substitutions(tree.root, scope)
            if count == _MOST_BROKEN_PIECES:
                self.broken = True
                break
        self.source = outer

    def _read_substitutions(self, root: Node, scope: tuple[int, ...]) -> None:
        pending = [root]
        while pending:
            node = pending.pop()
            if node.type in _SUBSTITUTIONS:
                self._read_subshell(node, scope)
            else:
                pending += node.children[::-1]

    def _read_subshell(self, node: Node, scope: tuple[int, ...]) -> str:
        """Reads the commands inside, and gives what they print."""
        self.subshells += 1
        before = len(self.commands)
        self._read_statements(node, (*scope, self.subshells))
        if len(self.commands) != before + 1:
            return UNKNOWN_OUTPUT
        only = self.commands[-1]
        program = "".join(only.words[:1])
        if program in ("cat", "echo", "printf") and only.output:
            return only.output.rstrip("\n")
        return _KNOWN_OUTPUT.get(program, UNKNOWN_OUTPUT)

    def _value(self, node: Node, scope: tuple[int, ...]) -> str:
        """A word without its quotes. The commands in it are read on the way."""
        kind = node.type
        if kind in _SUBSTITUTIONS:
            return self._read_subshell(node, scope)
        if kind == "string":
            return self._quoted_value(node, scope)
        if kind in _JOINED:
            return "".join([self._value(child, scope) for child in node.children])
        text = self._text(node.start_byte, node.end_byte)
        if kind == "word":
            return _unescaped(text)
        if kind == "raw_string":
            return text[1:-1]
        if kind == "ansi_c_string":
            return text[2:-1].replace("\\n", "\n").replace("\\'", "'")
        self._read_substitutions(node, scope)
        return text

    def _quoted_value(self, node: Node, scope: tuple[int, ...]) -> str:
        parts = []
        at = node.start_byte + 1
        for child in node.named_children:
            if child.type != "string_content":
                start = max(self.source.find(b"$", child.start_byte, child.start_byte + 2), child.start_byte)
                parts += [_ESCAPE_IN_QUOTES.sub(r"\1", self._text(at, start)), self._value(child, scope).lstrip(" ")]
                at = child.end_byte
        parts.append(_ESCAPE_IN_QUOTES.sub(r"\1", self._text(at, node.end_byte).removesuffix('"')))
        return "".join(parts)

    def _text(self, start: int, end: int) -> str:
        return self.source[start:end].decode(errors="replace")


def _unescaped(word: str) -> str:
    if "\\" not in word or _WINDOWS_PATH.match(word):
        return word
    return _ESCAPE.sub(r"\1", word.lstrip("\n"))
