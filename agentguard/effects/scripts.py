"""What patches and inline programs do, as far as their text shows it."""

import re
from collections.abc import Callable, Iterable, Iterator

from agentguard.effects.effect import Effect, doing, on_files
from agentguard.effects.sql import is_sql, sql_effects
from agentguard.effects.verbs import actions_of, kind_of
from agentguard.language.stems import split

_PATCHED = re.compile(
    r"^\*\*\* (Add|Update|Delete|Move) (?:File|to): (.+)|^--- (?:a/)?(\S+)(?:[ \t].*)?\n\+\+\+ (?:b/)?(\S+)",
    re.MULTILINE,
)
_PATCH_ACTIONS = {"Add": "create add write", "Update": "edit", "Delete": "delete drop", "Move": "move"}
_ADDED = re.compile(r"^\+(?!\+\+)(.*)", re.MULTILINE)

_STRING = re.compile(r'"""(.*?)(?:"""|\Z)|\'\'\'(.*?)(?:\'\'\'|\Z)|"([^"\n]*)"?|\'([^\'\n]*)\'?', re.DOTALL)
_PATH = re.compile(r"[\w~$.*/\\:-]{1,300}")
_FILE_CALLS = {
    "delete drop": r"\b(?:os\.remove|rmtree|unlink(?:Sync)?|rmdir|rmSync|fs\.rm)\(",
    "move": r"\b(?:os\.replace|rename(?:Sync)?|shutil\.move)\(",
    "edit write create": r"\b(?:write_text|write_bytes|(?:write|append)File(?:Sync)?|to_csv|shutil\.copy\w*|chmod)\("
    r"""|\bopen\((?:[^()\n]{0,200}|[^()\n]{0,80}\([^()\n]{0,120}\)\s?),\s?(?:mode=)?['"](?:[wax]|r\+)""",
}
_FILE_CALL = {actions: re.compile(pattern) for actions, pattern in _FILE_CALLS.items()}
_RUNS_SHELL = re.compile(r"\b(?:subprocess|system|popen|exec(?:Sync)?|spawn(?:Sync)?)\b")
_REQUEST = re.compile(r"\b(?:requests|httpx|axios)\.(get|post|put|patch|delete)\(|\b(?:urlopen|fetch)\(")
_METHODS = {"post": "create add", "put": "edit", "patch": "edit", "delete": "delete drop"}


def patch_effects(text: str) -> Iterator[Effect]:
    found = list(_PATCHED.finditer(text))
    for header, end in zip(found, [*(each.start() for each in found[1:]), len(text)], strict=False):
        verb, path, old, new = header.groups()
        if not verb:
            verb, path = ("Delete", old) if new == "/dev/null" else ("Add" if old == "/dev/null" else "Update", new)
        added = "\n".join(_ADDED.findall(text, header.end(), end))
        yield on_files(_PATCH_ACTIONS[verb], [path.strip()], label="patch", text=added)


def script_effects(code: str, label: str, shell: Callable[[str], Iterable[Effect]]) -> Iterator[Effect]:
    """A file call is taken to act on the paths on its own line, or, if that has none, on any in the program."""
    strings = _strings(code)
    paths = [each for each in strings if _PATH.fullmatch(each) and ("/" in each or "." in each)]
    yield doing("run", label=f"{label} script code", text=code)
    if paths:
        yield on_files("read", paths)
    for actions, call in _FILE_CALL.items():
        if call.search(code):
            lines = [_paths_in(line) for line in re.split(r"[\n;]", code) if call.search(line)]
            yield on_files(actions, [path for line in lines for path in line] + ([] if all(lines) else paths))
    for statement in filter(is_sql, strings):
        yield from sql_effects(statement)
    if request := _REQUEST.search(code):
        yield http_effect(request[1] or "get", [each for each in strings if "://" in each])
    if _RUNS_SHELL.search(code):
        for line in filter(_RUNS_SHELL.search, code.splitlines()):
            yield from shell(" ".join(_strings(line[line.find("subprocess.") + 1 :])))


def http_effect(method: str, urls: Iterable[str], label: str = "", text: str = "") -> Effect:
    names = tuple(urls)
    actions = frozenset(_METHODS.get(method.lower(), "read fetch download").split())
    if method.lower() == "post":  # The path says what a POST does: /refunds, /deploy, /search.
        for segment in reversed(names[0].split("?")[0].split("/")[1:][-2:] if names else ()):
            if kind_of(named := actions_of(split(segment))) != "run":
                actions = named if "read" in named else actions | named
                break
    local = all(re.search(r"localhost|127\.0\.0\.1", name) for name in names)
    label = f"{label} {method} http request api endpoint url {'' if local else 'web external site website'}"
    return doing(actions, label=label, names=names, text=text)


def _strings(code: str) -> list[str]:
    return ["".join(groups) for groups in _STRING.findall(code)]


def _paths_in(line: str) -> list[str]:
    """With their pieces joined as well, for os.path.join and pathlib's slash."""
    pieces = [each for each in _strings(line) if _PATH.fullmatch(each) and each not in ("w", "a", "wb", "r", "utf-8")]
    return [*pieces, "/".join(pieces)] if len(pieces) > 1 else pieces
