"""What a shell script does: through wrappers, nested shells, pipes, variables and changes of folder."""

import posixpath
import re
from collections.abc import Iterator

from agentguard.effects.effect import Effect, doing, on_files, writing
from agentguard.effects.files import found_by, listed_by
from agentguard.effects.git import GitSession
from agentguard.effects.known_commands import mark_skipped_checks, options_of
from agentguard.effects.options import program_name
from agentguard.effects.programs import program_effects
from agentguard.effects.scripts import script_effects
from agentguard.effects.shell import UNKNOWN_OUTPUT, SimpleCommand, parse
from agentguard.effects.wrappers import unwrap
from agentguard.errors import InputError
from agentguard.language.vocabulary import SHIPPED_WORDS, cached_by_vocabulary
from agentguard.support import limits

_SHELLS = SHIPPED_WORDS.words("programs.shells")
_INTERPRETER = re.compile(r"python[\d.]*|py|node|deno|tsx|ts-node|ruby|php")
_RUNS_NEXT_WORD = re.compile(r"-[a-z]*c|/c|-command|--command", re.IGNORECASE)
_EVALUATES = ("-e", "--eval", "-r", "-p")
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)(?::?[-?][^{}]*)?\}")
_BRACES = re.compile(r"([^{}]*)\{([^{}]*)\}([^{}]*)")
_ABSOLUTE = re.compile(r"[/~$\\]|[A-Za-z]:")
_EVERYTHING = frozenset({".", "*", "./*", "./"})
# These keep a script that builds ever longer values, or runs itself again and again, from costing more than its length.
_LONGEST_VALUE = 4096
_MOST_EXPANSIONS = 100
_MOST_PLACES = 20
_SPARE_CHARS = 200_000


def shell_effects(text: str, folder: str = "") -> list[Effect]:
    """The effects of a script that starts in `folder`. If some of it cannot be read, one of them is `unparsed`.

    Callers share the effects, so none may change them.

    Raises:
        InputError: If it is nested deeper than `limits.NESTING`.
    """
    return list(_read_script(text, folder))


@cached_by_vocabulary(8)
def _read_script(text: str, folder: str) -> tuple[Effect, ...]:
    """Several guards ask about one call, one after the other."""
    return tuple(_ShellRun(folder, 4 * len(text) + _SPARE_CHARS).script(text))


def joined(folder: str, path: str) -> str:
    """The path as reached from the folder."""
    if not folder or _ABSOLUTE.match(path):
        return path
    return posixpath.join(folder, path)


class _ShellRun:
    """What the shell would remember from one command to the next."""

    def __init__(self, folder: str, chars_left: int) -> None:
        self.folder = folder
        self.chars_left = chars_left
        self.variables = {"PWD": "."}
        self.git = GitSession()
        self.depth = 0

    def script(self, text: str) -> Iterator[Effect]:
        self.chars_left -= len(text)
        if self.chars_left < 0:
            yield _unparsed(text)
            return
        parsed = parse(text, self.depth)
        folders: dict[tuple[int, ...], str] = {(): self.folder}  # By scope, since a subshell's `cd` ends with it.
        for command in parsed.commands:
            scope = command.scope
            while scope not in folders:
                scope = scope[:-1]
            self.folder = folders[scope]
            yield from self._command(command)
            folders[command.scope] = self.folder
        self.folder = folders[()]
        if parsed.broken:
            yield _unparsed(text)
        elif parsed.cut_short:
            yield _unparsed(_cut_word(parsed.commands))

    def _command(self, command: SimpleCommand) -> Iterator[Effect]:
        stdin = command.stdin
        if command.piped and not stdin:
            stdin = command.piped.output
        if command.reads:
            yield self._placed(on_files("read", self._expanded(command.reads)))
        if command.writes:
            yield from map(self._placed, writing(self._expanded(command.writes), command.output or stdin))
        yield from self._wrapped(self._expanded(command.words), stdin, command.piped)

    def _wrapped(self, written: list[str], stdin: str, piped: SimpleCommand | None = None) -> Iterator[Effect]:
        self.depth += 1
        if self.depth > limits.NESTING:
            raise InputError(f"the command is nested deeper than the limit of {limits.NESTING} levels")
        words, wrappers, places, settings = unwrap(written)
        for name, value in settings.items():
            self.variables[name] = value[:_LONGEST_VALUE]
        if "xargs" in wrappers and piped:
            words = [word for word in words if word != "{}"] + listed_by(piped)
        for effect in self._unwrapped(words, wrappers, stdin):
            if wrappers:
                effect.label += " " + " ".join(wrappers)
            effect.names += tuple(places[:_MOST_PLACES])
            yield effect
        self.depth -= 1

    def _unwrapped(self, words: list[str], wrappers: list[str], stdin: str) -> Iterator[Effect]:
        if "ssh" in wrappers and (words or stdin):
            yield from self._other_shell(" ".join(words) if len(words) == 1 else stdin, words, stdin)
        elif words or wrappers:
            yield from self._program(words or wrappers[-1].split(), stdin)

    def _other_shell(self, text: str, words: list[str], stdin: str) -> Iterator[Effect]:
        """Runs the words if there are several, and else the text. A `cd` there ends with it."""
        folder = self.folder
        yield from self._program(words, stdin) if len(words) > 1 else self.script(text)
        self.folder = folder

    def _program(self, words: list[str], stdin: str) -> Iterator[Effect]:
        program, rest = program_name(words[0]), words[1:]
        if program == "for":
            self._start_loop(rest)
        elif program == "eval":
            yield from self.script(" ".join(rest))
        elif program in _SHELLS or _INTERPRETER.fullmatch(program):
            yield from self._interpreter(program, rest, stdin)
        elif program == "find":
            yield from self._find(rest)
        else:
            yield from self._plain_program(program, words, stdin)

    def _plain_program(self, program: str, words: list[str], stdin: str) -> Iterator[Effect]:
        rest = words[1:]
        if program in ("cd", "pushd"):
            target = next((word for word in rest if not word.startswith("-")), "~")
            self.folder = posixpath.normpath(joined(self.folder, target))[:_LONGEST_VALUE]
        effects = self.git.effects(rest, stdin) if program == "git" else program_effects(program, rest, stdin)
        argv, options = tuple(words), options_of(program, rest)
        label = f" {program} {' '.join(options)[:500]}"
        for effect in effects:
            effect.label += label
            effect.argv, effect.options = argv, effect.options or options
            if effect is effects[0] and effect.kind != "read":
                mark_skipped_checks(effect, self.variables)
            if words[:2] == ["git", "-C"] and words[2:]:
                effect.paths = tuple(joined(words[2], path) for path in effect.paths)
            yield self._placed(effect)

    def _start_loop(self, words: list[str]) -> None:
        """The loop's variable stands for all its values at once."""
        if words[1:2] == ["in"]:
            self.variables[words[0]] = ("{" + ",".join(words[2:]) + ",}")[:_LONGEST_VALUE]

    def _interpreter(self, program: str, arguments: list[str], stdin: str) -> Iterator[Effect]:
        code, script = _code_or_script(program, arguments)
        if script:
            for effect in self._wrapped(script, stdin):
                effect.label += f" {program} script"
                yield effect
        elif program in _SHELLS and (code or stdin):
            yield from self._other_shell(code or stdin, [], "")
        else:
            for effect in script_effects(code or stdin, program, self.script):
                yield effect if effect.argv else self._placed(effect)

    def _find(self, words: list[str]) -> Iterator[Effect]:
        found = found_by(words)
        yield self._placed(on_files("delete drop" if "-delete" in words else "read search", found, label="find"))
        start = next((at for at, word in enumerate(words) if word in ("-exec", "-execdir", "-ok")), len(words))
        inner = [word for word in words[start + 1 :] if word not in (";", "+", "{}", "-exec")]
        if inner and program_name(inner[0]) != "find":
            yield from self._wrapped([*inner, *found], "")

    def _placed(self, effect: Effect) -> Effect:
        """Joins the effect's paths to the current folder, and notes if it changes files that it does not name."""
        if effect.domain == "file" and effect.kind == "change":
            deletes_all = "delete" in effect.actions and not (effect.paths and _EVERYTHING.isdisjoint(effect.paths))
            effect.unnamed |= (deletes_all and not self.folder) or UNKNOWN_OUTPUT in effect.paths
        if self.folder:
            effect.paths = tuple(joined(self.folder, path) for path in effect.paths)
        return effect

    def _expanded(self, words: list[str]) -> list[str]:
        expanded: list[str] = []
        for word in words:
            if "$" in word and len(word) <= _LONGEST_VALUE and self.chars_left > 0:
                word = _VARIABLE.sub(self._variable, word, count=4)
            if "," in word and " " not in word and len(word) <= _LONGEST_VALUE and (found := _BRACES.fullmatch(word)):
                values = [found[1] + each + found[3] for each in found[2].split(",")[:_MOST_EXPANSIONS] if each]
                expanded += values[:1] if expanded[-1:] == ["-C"] else values  # More would pass for the subcommand.
            else:
                expanded.append(word)
        return expanded

    def _variable(self, found: re.Match[str]) -> str:
        value = self.variables.get(found[1] or found[2], found[0])
        self.chars_left -= len(value)
        return value


def _code_or_script(program: str, arguments: list[str]) -> tuple[str, list[str]]:
    """The code that an interpreter is given in an option, or else the script that it runs, with its arguments."""
    at = 0
    while at < len(arguments) and (arguments[at].startswith("-") or arguments[at] == "/c"):
        option = arguments[at]
        if option == "-":
            return "", []
        if _RUNS_NEXT_WORD.fullmatch(option) or (program not in _SHELLS and option in _EVALUATES):
            end = None if program in ("cmd", "powershell") else at + 2
            return " ".join(arguments[at + 1 : end]), []
        if (option == "-n" and program in _SHELLS) or option == "--check":  # These only check the syntax.
            return "", ["cat", *arguments[at + 1 :]]
        at += 2 if option in ("-o", "-W", "-X", "-euo", "-eo") else 1
    return "", arguments[at:]


def _cut_word(commands: list[SimpleCommand]) -> str:
    """In a script that is cut short, only the last word is in doubt. If that is prose, it is no target."""
    if not commands or commands[-1].stdin:
        return ""
    word = "".join(commands[-1].words[-1:])
    return word if len(word.split()) == 1 else ""


def _unparsed(text: str) -> Effect:
    return doing("run", label="shell command", text=text, unparsed=True)
