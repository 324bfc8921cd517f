"""What a shell script does: through wrappers, nested shells, pipes, variables and changes of folder."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from agentguard.effects.effect import Effect, on_files
from agentguard.effects.git import Git
from agentguard.effects.programs import program_effects
from agentguard.effects.scripts import patch_effects, script_effects
from agentguard.effects.shell import Simple, parse
from agentguard.errors import InputError
from agentguard.language.stems import wordset
from agentguard.support import limits

_KEYWORDS = wordset("if then else elif while until do ! { export local")
# Programs that run the rest of their words: their options that take a value, and how many operands come first.
_WRAPPERS: dict[str, tuple[str, int]] = {
    **dict.fromkeys(("nohup", "time", "exec", "builtin", "setsid", "stdbuf", "caffeinate", "bunx"), ("", 0)),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "bundle exec", "pnpm exec"), ("", 0)),
    **dict.fromkeys(("pipx run", "pnpm dlx", "yarn dlx", "npm exec", "busybox", "command"), ("", 0)),
    **dict.fromkeys(("uv run", "uvx"), ("--with --from --python -p --project --directory --extra --group", 0)),
    **dict.fromkeys(("sudo", "doas"), ("-u -g", 0)),
    **dict.fromkeys(("nice", "watch", "conda run"), ("-n", 0)),
    **dict.fromkeys(("docker exec", "podman exec", "kubectl exec"), ("-u -e -w -n -c", 1)),
    "env": ("-u -C", 0),
    "npx": ("-p", 0),
    "xargs": ("-I -n -P -d -L", 0),
    "timeout": ("-s -k", 1),
    "flock": ("-w", 1),
    "ssh": ("-i -p -o -l -J -F -L", 1),
}
_SHELLS = wordset("sh bash zsh dash ksh fish pwsh powershell cmd su")
_INTERPRETER = re.compile(r"python[\d.]*|py|node|deno|tsx|ts-node|ruby|php")
_INLINE = re.compile(r"-[a-z]*c|/c|-command|--command", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.DOTALL)
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_BRACES = re.compile(r"([^{}]*)\{([^{}]*)\}([^{}]*)")
_ABSOLUTE = re.compile(r"[/~$\\]|[A-Za-z]:")
_LONGEST_PATH = 4096  # Keeps a script that builds ever longer values from costing more than its length.
_MOST_PIPED = 100


def shell_effects(text: str, folder: str = "") -> list[Effect]:
    """`folder` is where it starts, if the call says."""
    return list(_Script(folder).run(text))


def joined(folder: str, path: str) -> str:
    return path if not folder or _ABSOLUTE.match(path) else posixpath.join(folder, path)


class _Script:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.variables = {"PWD": "."}
        self.git = Git()
        self.depth = 0

    def run(self, text: str) -> Iterator[Effect]:
        self.depth += 1
        if self.depth > limits.NESTING:
            raise InputError(f"the command is nested deeper than the limit of {limits.NESTING} levels")
        folders = [self.folder]  # By depth: a subshell's `cd` ends with it.
        for command in parse(text):
            folders = (folders + folders[-1:] * command.depth)[: command.depth + 1]
            self.folder = folders[-1]
            yield from self._command(command)
            folders[-1] = self.folder
        self.folder = folders[0] if self.depth == 1 else self.folder
        self.depth -= 1

    def _command(self, command: Simple) -> Iterator[Effect]:
        words = [each for word in command.words for each in self._expand(word)]
        stdin = command.stdin or (_printed(command.piped) if command.piped else "")
        if command.reads:
            yield self._placed(on_files("read", map(self._substitute, command.reads)))
        if command.writes:
            files = map(self._substitute, command.writes)
            yield self._placed(on_files("write create edit", files, text=_printed(command) or stdin))
        words, wrappers, places = self._unwrap(words)
        if "xargs" in wrappers and command.piped:
            words += _listed(command.piped)
        if not words and not wrappers:
            return
        if "ssh" in wrappers and words:
            effects = self.run(" ".join(words))
        else:
            effects = self._program(words or wrappers[-1:], stdin)
        for effect in effects:
            effect.label += " " + " ".join(wrappers)
            effect.names += tuple(places[:20])
            yield effect

    def _unwrap(self, words: list[str]) -> tuple[list[str], list[str], list[str]]:
        """The real command, the programs around it, and the hosts and settings that say where it runs."""
        at, wrappers, places = 0, [], []
        while at < len(words):
            name = _name(words[at])
            pair = f"{name} {words[at + 1]}" if at + 1 < len(words) else ""
            if words[at] in _KEYWORDS:
                at += 1
            elif found := _ASSIGNMENT.fullmatch(words[at]):
                self.variables[found[1]] = found[2][:_LONGEST_PATH]
                places.append(found[2])
                at += 1
            elif (wrapper := pair if pair in _WRAPPERS else name) in _WRAPPERS and pair != "command -v":
                valued, operands = _WRAPPERS[wrapper]
                if wrapper not in wrappers:
                    wrappers.append(wrapper)
                at += len(wrapper.split())
                while at < len(words) and (words[at].startswith("-") or operands):
                    if not words[at].startswith("-"):
                        places.append(words[at])
                        operands -= 1
                    at += 2 if words[at] in valued.split() else 1
            else:
                break
        return words[at:], wrappers, places

    def _program(self, words: list[str], stdin: str) -> Iterator[Effect]:
        program, rest = _name(words[0]), words[1:]
        if program == "for" and rest[1:2] == ["in"]:
            self.variables[rest[0]] = ("{" + ",".join(rest[2:]) + ",}")[:_LONGEST_PATH]
        elif program == "eval":
            yield from self.run(" ".join(rest))
        elif program in _SHELLS or _INTERPRETER.fullmatch(program):
            yield from self._interpreter(program, rest, stdin)
        elif program == "find":
            yield from self._find(rest)
        else:
            if program in ("cd", "pushd"):
                target = next((word for word in rest if not word.startswith("-")), "~")
                self.folder = posixpath.normpath(joined(self.folder, target))[:_LONGEST_PATH]
            if program == "git":
                effects = list(self.git.effects(rest))
                for effect in effects if rest[:1] == ["-C"] and rest[1:] else ():
                    effect.paths = tuple(joined(rest[1], path) for path in effect.paths)
            else:
                effects = list(program_effects(program, rest, stdin))
            if program in ("apply_patch", "patch") or words[:2] == ["git", "apply"]:
                effects += patch_effects(stdin or "\n".join(rest))
            options = " ".join(word.partition("=")[0] for word in rest if word.startswith("-"))
            for effect in effects:
                effect.label += f" {program} {options[:500]}"
                effect.options = effect.options or tuple(options.split())
                effect.argv = tuple(words) if effect is effects[0] else effects[0].argv
                yield self._placed(effect)

    def _interpreter(self, program: str, rest: list[str], stdin: str) -> Iterator[Effect]:
        at = 0
        while at < len(rest) and (rest[at].startswith("-") or rest[at] == "/c"):
            if _INLINE.fullmatch(rest[at]) or (program not in _SHELLS and rest[at] in ("-e", "--eval", "-r")):
                stdin, rest = " ".join(rest[at + 1 : None if program in ("cmd", "powershell") else at + 2]), []
            at += 2 if rest[at : at + 1] in (["-o"], ["-W"], ["-X"]) else 1
        if script := rest[at:]:
            if _name(script[0]) in _SHELLS or _INTERPRETER.fullmatch(_name(script[0])):
                script = ["script", *script[1:]]
            for effect in self._program(script, stdin):
                effect.label += f" {program} script"
                yield effect
        elif program in _SHELLS and stdin:
            folder = self.folder
            yield from self.run(stdin)
            self.folder = folder
        else:
            for effect in script_effects(stdin, program, self.run):
                yield effect if effect.argv else self._placed(effect)

    def _find(self, words: list[str]) -> Iterator[Effect]:
        found = _found(words)
        start = next((at for at, word in enumerate(words) if word in ("-exec", "-execdir", "-ok")), len(words))
        yield self._placed(on_files("delete drop" if "-delete" in words else "read search", found, label="find"))
        if inner := [word for word in words[start + 1 :] if word not in (";", "+", "{}", "-exec")]:
            yield from self._program([inner[0] if _name(inner[0]) != "find" else "ls", *inner[1:], *found], "")

    def _placed(self, effect: Effect) -> Effect:
        if effect.domain == "file" and "delete" in effect.actions and not self.folder:
            effect.unnamed |= not effect.paths or any(path in (".", "*", "./*", "./") for path in effect.paths)
        if self.folder:
            effect.paths = tuple(joined(self.folder, path) for path in effect.paths)
        return effect

    def _substitute(self, word: str) -> str:
        if "$" not in word or len(word) > _LONGEST_PATH:
            return word
        return _VARIABLE.sub(lambda found: self.variables.get(found[1], found[0]), word, count=4)

    def _expand(self, word: str) -> list[str]:
        if word.isalnum():
            return [word]
        word = self._substitute(word)
        if "," in word and " " not in word and len(word) <= _LONGEST_PATH and (found := _BRACES.fullmatch(word)):
            return [found[1] + each + found[3] for each in found[2].split(",") if each][:_MOST_PIPED]
        return [word]


def _name(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def _printed(command: Simple) -> str:
    if command.words[:1] in (["echo"], ["printf"]):
        return " ".join(word for word in command.words[1:] if word not in ("-e", "-n"))
    return command.stdin


def _found(words: Sequence[str]) -> list[str]:
    """The files that `find` would list, as patterns."""
    end = next((at for at, word in enumerate(words) if word.startswith(("-", "!", "("))), len(words))
    patterns = [
        words[at + 1]
        for at in range(len(words) - 1)
        if words[at] in ("-name", "-iname") and words[at - 1] not in ("!", "-not")
    ]
    roots = list(words[:end]) or ["."]
    return [f"{root.rstrip('/')}/**/{pattern}" for root in roots for pattern in patterns[:8]] or roots


def _listed(command: Simple) -> list[str]:
    """The files that a pipeline hands to xargs: those named where it starts."""
    for _ in range(8):
        command = command.piped or command
    program, *words = command.words or [""]
    if program == "find":
        return _found(words)[:_MOST_PIPED]
    return [word for word in words[:_MOST_PIPED] if not word.startswith("-")][program in ("grep", "rg") :]
