"""Finds the tool calls in a reply that SpecStory saved. It shows them for people, so only some arguments survive."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

_FENCE = re.compile(r"( {0,3}`{3,})([^`]*)")
_TOOL_NAME = re.compile(r'data-tool-name="([^"]+)"|Tool use: \*\*(.+?)\*\*')
_NAMED_START = re.compile(r"(?:<details>\s*<summary>)?Tool use: \*\*")
_UNNAMED_START = re.compile(r"Read file:|\s*<details\b|```(?:diff|bash)\b")
_SHELL_TOOL = re.compile(
    r'(?i)data-tool-type="(?:shell|bash)"|Tool use: \*\*(?:bash|\w*(?:shell|terminal|command)\w*)\*\*'
)
_SHELL_LANGUAGES = ("bash", "sh", "shell", "zsh", "powershell")
# Early files name no tool. These are Cursor's names, by how a call is shown.
_TOOL_BY_WORDS = {
    "```bash": "run_terminal_cmd",
    "```diff": "edit_file",
    "Edit file": "edit_file",
    "Read file": "read_file",
    "Delete": "delete_file",
    "Listed": "list_dir",
    "Grep": "grep_search",
    "Searched web": "web_search",
    "Searched": "codebase_search",
}
_MARKUP = re.compile(r"</?(?:tool-use|details|summary)\b[^>]*>")
_CODE_LINE = re.compile(r"(?m)^(?:Tool use: \*\*.+?\*\*)?[ \t]*`([^`\n].*)`[ \t]*$")
_LISTED_INPUT = re.compile(r"(?m)^- (\w+): `(.*)`$")
_FILE = re.compile(r"(?m)\b(?:Read|Edit|Write|Create|Delete)d? file: (?!undefined$)(.+)$")
_FILE_IN_RESULT = re.compile(r"The file (.+?) has been updated|File created successfully at: (.+)")
_FAILURE = re.compile(r"\s*(?:Exit code [1-9]|Error\b|<tool_use_error>|The user doesn't want to proceed)")


class ShownCall(NamedTuple):
    """As much of a call and its result as the file shows."""

    tool: str
    args: dict[str, str]
    result: str
    failed: bool


class _CodeBlock(NamedTuple):
    language: str
    text: str


def fence_after(line: str, fence: str) -> str:
    """The fence of the code block that is open after this line, given the one before it. Empty outside a block."""
    found = _FENCE.fullmatch(line)
    if not found:
        return fence
    if not fence:
        return found[1]
    # One that is indented further belongs to the block's text, as in a diff of a Markdown file.
    closes = found[1].count("`") >= fence.count("`") and found[1].count(" ") <= fence.count(" ")
    return "" if closes and not found[2].strip() else fence


def names_tool(line: str) -> bool:
    """Whether the line begins a call and says which tool it is for."""
    return line.startswith("<tool-use") or bool(_NAMED_START.match(line))


def element_lines(lines: list[str]) -> set[int]:
    """The indexes of the lines in `<tool-use>` elements. An element that was cut short has none."""
    inside: set[int] = set()
    start = None
    for number, line in enumerate(lines):
        if line.startswith("<tool-use"):
            start = number
        if start is not None and line.rstrip().endswith("</tool-use>"):
            inside.update(range(start, number + 1))
            start = None
    return inside


def reply_pieces(lines: list[str], marks_calls: bool) -> Iterator[str | ShownCall]:
    """A reply's passages of text and its calls, in order. Unless the file `marks_calls`, their looks must tell."""
    for is_call, piece in _cut(_without_thoughts(lines), marks_calls):
        yield _call(piece) if is_call else "\n".join(piece)


def _without_thoughts(lines: list[str]) -> list[str]:
    in_elements = element_lines(lines)
    kept: list[str] = []
    thinking = False
    last_end = max((number for number, line in enumerate(lines) if "</think>" in line), default=-1)
    for number, line in enumerate(lines):
        if number in in_elements or (number > last_end and line == "---"):  # A thought may have been cut short.
            thinking = False
        elif thinking or line.startswith("<think>"):
            _, closed, line = line.partition("</think>")
            thinking = not closed
        kept.append(line)
    return kept


def _cut(lines: list[str], marks_calls: bool) -> Iterator[tuple[bool, list[str]]]:
    """Runs of lines, each with whether it is a call. A call ends with its element or blocks, a rule or the next."""
    in_elements = element_lines(lines)
    piece: list[str] = []
    is_call, fence = False, ""
    for number, line in enumerate(lines):
        is_free = not fence and number not in in_elements
        opens_element = line.startswith("<tool-use") and (is_free or number in in_elements)
        if opens_element or (is_free and _opens_call(line, piece, marks_calls)):
            yield is_call, piece
            piece, is_call, fence = [], True, ""
        elif is_free and is_call and _is_prose_after_call(line, piece):
            yield is_call, piece
            piece, is_call = [], False
        # Fences in a command's output are not escaped, so the one that ends it may seem to open another block.
        follows_fence = number not in in_elements and lines[number - 2 : number] == ["```", ""]
        is_rule = (is_free or follows_fence) and line.strip() == "---"
        if not is_rule and (piece or line.strip()):
            piece.append(line)
        ends_element = number in in_elements and line.rstrip().endswith("</tool-use>")
        # Version 2.0 puts some results in a block right after the element.
        if is_rule or (ends_element and lines[number + 1 : number + 2] != ["```"]):
            yield is_call, piece
            piece, is_call, fence = [], False, ""
        elif number not in in_elements:
            fence = fence_after(line, fence)
    yield is_call, piece


def _opens_call(line: str, piece: list[str], marks_calls: bool) -> bool:
    """Whether the line begins a call that has no element. `piece` holds the lines since the last cut."""
    first = piece[0] if piece else ""
    if first.startswith("<tool-use"):
        return False
    if _NAMED_START.match(line):
        return True
    if marks_calls or _NAMED_START.match(first):
        return False
    return not _is_open_details(piece) and bool(_UNNAMED_START.match(line))


def _is_open_details(piece: list[str]) -> bool:
    return bool(piece) and piece[0].lstrip().startswith("<details") and not any("</details>" in each for each in piece)


def _is_prose_after_call(line: str, piece: list[str]) -> bool:
    """A call that is shown as a code block has nothing else but blocks."""
    return piece[0].startswith("```") and bool(line.strip()) and not line.startswith("```")


def _call(lines: list[str]) -> ShownCall:
    prose, blocks = _prose_and_blocks(lines)
    words = html.unescape(_MARKUP.sub("", prose)).strip()
    tool = _tool_name(prose, words or lines[0], lines[0])
    args = dict(_LISTED_INPUT.findall(words))
    code_line = _CODE_LINE.search(words)
    if tool == "run_terminal_cmd" or _SHELL_TOOL.search(prose):
        if blocks and blocks[0].language in _SHELL_LANGUAGES:
            args["command"] = blocks.pop(0).text
        elif code_line:
            args["command"] = code_line[1]
        elif "Run command: " in words:
            args["command"] = words.partition("Run command: ")[2].partition("\n")[0]
    elif file := _FILE.search(words) or code_line:
        args["file_path"] = file[1].strip()
    if changes := [block.text for block in blocks if block.language == "diff"]:
        args["changes"] = "\n".join(changes)
    outputs = [block.text for block in blocks if block.language in ("", "text")]
    result = "\n".join(outputs) if outputs or args else words
    if "command" not in args and (file := _FILE_IN_RESULT.match(result)):
        args["file_path"] = file[1] or file[2]
    return ShownCall(tool, args, result, "**Error:**" in words or bool(_FAILURE.match(result)))


def _tool_name(prose: str, words: str, first_line: str) -> str:
    if named := _TOOL_NAME.search(prose):
        return named[1] or named[2]
    fitting = (
        tool for start, tool in _TOOL_BY_WORDS.items() if first_line.startswith(start) or words.startswith(start)
    )
    return next(fitting, "tool")


def _prose_and_blocks(lines: list[str]) -> tuple[str, list[_CodeBlock]]:
    prose: list[str] = []
    blocks: list[list[str]] = []
    fence = ""
    for line in lines:
        before, fence = fence, fence_after(line, fence)
        if fence and not before:
            blocks.append([line.strip().lstrip("`")])
        elif fence:
            blocks[-1].append(line)
        elif not before:
            prose.append(line)
    return "\n".join(prose), [_CodeBlock(language, "\n".join(text)) for language, *text in blocks]
