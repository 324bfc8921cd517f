"""What a program in Python, JavaScript or the like does, as far as its text shows it."""

import re
from collections.abc import Callable, Iterable, Iterator

from agentguard.effects.effect import Effect, doing, on_files
from agentguard.effects.sql import is_sql, sql_effects
from agentguard.effects.web import http_effect

_STRING_OR_COMMENT = re.compile(
    r'"""(.*?)(?:"""|\Z)|\'\'\'(.*?)(?:\'\'\'|\Z)|"((?:[^"\\\n]+|\\.)*)"?|\'((?:[^\'\\\n]+|\\.)*)\'?|`([^`]*)`?'
    r"|(?<!\S)(?:#|// )[^\n]*",
    re.DOTALL,
)
_NUMBERED_STRING = re.compile(r'"(\d+)"')
_PATH = re.compile(r"[\w~$.*/\\:-]{1,300}")
_MODE = re.compile(r"[rwax][bt+]{0,2}|utf-?8")
_WRITING_MODE = re.compile(r"[wax][bt+]{0,2}|rb?\+")
_OPEN_MODE = re.compile(r'\bopen\((?:[^()]|\([^()]{0,80}\)){0,120}?(?:, ?|mode=)("\d+")|\.open\(("\d+")')
_ASSIGNED = re.compile(r"\s*(?:const |let |var |for )?(\w+)\s*(?:=(?!=)|in |of )")
_FILE_CALLS = {
    "delete drop": re.compile(r"\b(?:os\.remove|rmtree|unlink(?:Sync)?|rmdir|rmSync|fs\.rm)\("),
    "move": re.compile(r"\b(?:os\.replace|rename(?:Sync)?|shutil\.move)\("),
    "edit write create": re.compile(
        r"\b(?:write_text|write_bytes|(?:write|append)File(?:Sync)?|Bun\.write|to_csv|shutil\.copy\w*|chmod)\("
    ),
}
_RUNS_SHELL = re.compile(r"\b(?:subprocess\.\w+|system|popen|exec(?:Sync)?|spawn(?:Sync)?)\(")
_RUNS_SQL = re.compile(r"(?i)exec|query|sql|prepare|\.run\(")
_REQUEST = re.compile(r"\b(?:requests|httpx|axios)\.(get|post|put|patch|delete)\(|\b(?:urlopen|fetch)\(")
_MOST_PATHS = 50


def script_effects(code: str, label: str, shell: Callable[[str], Iterable[Effect]]) -> Iterator[Effect]:
    """The effects of an inline program. `shell` gives those of the commands that it runs."""
    source = _ScriptText(code)
    yield doing("run", label=f"{label} script code", text=code)
    if source.paths:
        yield on_files("read", source.paths)
    yield from _file_changes(source)
    if _RUNS_SQL.search(source.code):
        for statement in filter(is_sql, source.strings):
            yield from sql_effects(statement)
    if request := _REQUEST.search(source.code):
        yield http_effect(request[1] or "get", [each for each in source.strings if "://" in each])
    for call in _RUNS_SHELL.finditer(source.code):
        arguments = source.code[call.end() : call.end() + 500].partition(")")[0]
        yield from shell(" ".join(source.strings_in(arguments)))


class _ScriptText:
    """Code without comments, and with a number for each string, so that a call in a string is not taken for one."""

    def __init__(self, text: str) -> None:
        self.strings: list[str] = []
        self.code = _STRING_OR_COMMENT.sub(self._number, text)
        self.paths = [each for each in self.strings if _PATH.fullmatch(each) and ("/" in each or "." in each)]

    def strings_in(self, code: str) -> list[str]:
        return [self.strings[int(number)] for number in _NUMBERED_STRING.findall(code)]

    def paths_in(self, line: str) -> list[str]:
        """With their pieces joined as well, for os.path.join and pathlib's slash."""
        pieces = [each for each in self.strings_in(line) if _PATH.fullmatch(each) and not _MODE.fullmatch(each)]
        return [*pieces, "/".join(pieces)] if len(pieces) > 1 else pieces

    def opens_to_write(self, line: str) -> bool:
        modes = [mode for found in _OPEN_MODE.finditer(line) for mode in self.strings_in(found[1] or found[2])]
        return any(_WRITING_MODE.fullmatch(mode) for mode in modes)

    def _number(self, found: re.Match[str]) -> str:
        if found.lastindex is None:
            return ""
        self.strings.append(found[found.lastindex])
        return f'"{len(self.strings) - 1}"'


def _file_changes(source: _ScriptText) -> Iterator[Effect]:
    """A call acts on the paths on its line and in the variables there. If it has none, it may act on any."""
    variables: dict[str, list[str]] = {}
    changed: dict[str, list[list[str]]] = {}
    for line in re.split(r"[\n;]", source.code):
        held = [path for name in re.findall(r"\w+", line)[:20] for path in variables.get(name, ())]
        paths = (source.paths_in(line) + held)[:_MOST_PATHS]
        for actions, call in _FILE_CALLS.items():
            if call.search(line) or ("write" in actions and source.opens_to_write(line)):
                changed.setdefault(actions, []).append(paths)
        if assigned := _ASSIGNED.match(line):
            variables[assigned[1]] = [] if re.search(r"read|replace|load|sub\(", line) else paths
    for actions, lines in changed.items():
        named = [path for paths in lines for path in paths]
        yield on_files(actions, dict.fromkeys(named if all(lines) else named + source.paths))
