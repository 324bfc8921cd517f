"""What the programs that read, write, copy and remove files do."""

import re
from collections.abc import Sequence

from agentguard.effects.effect import Effect, doing, on_files, writing
from agentguard.effects.options import read_arguments
from agentguard.effects.patches import patch_effects
from agentguard.effects.shell import UNKNOWN_OUTPUT, SimpleCommand
from agentguard.language.stems import table
from agentguard.language.vocabulary import SHIPPED_WORDS

FILE_ACTIONS = table(SHIPPED_WORDS.table("programs.file_changers"))
_SEARCH_OPTIONS = SHIPPED_WORDS.words("valued_options.search")
_GIVES_PATTERN = ("-e", "--regexp", "--expression", "-f", "--files")
_SUBSTITUTION = re.compile(r"(?<![a-z])s([/|#])((?:\\.|(?!\1)[^\\])*)\1((?:\\.|(?!\1)[^\\])*)\1")
_LONGEST_SCRIPT = 2000
_MOST_LISTED = 100


def read_files(program: str, words: Sequence[str], stdin: str) -> list[Effect]:
    """For `cat` and the like."""
    if program == "sort":
        given = read_arguments(words, ("-o", "-k", "-t"))
        return [on_files("read", given.operands), *writing(given.values("-o"))]
    valued = ("-n", "-c") if program in ("head", "tail") else ("-I",)
    return [on_files("read", read_arguments(words, valued).operands)]


def search_files(program: str, words: Sequence[str], stdin: str) -> list[Effect]:
    """For programs whose first operand is a pattern or a program, not a file. Some can edit in place."""
    given = read_arguments(words, _SEARCH_OPTIONS)
    files = given.operands if given.has(*_GIVES_PATTERN) else given.operands[1:]
    in_place = any(option.startswith(("-i", "--in-place", "--inplace", "-pi")) for option in given.options)
    if (in_place and program in ("sed", "perl", "yq")) or (program.endswith("awk") and "inplace" in words):
        return [_edit_in_place(files, given.values("-e") or given.operands[:1])]
    return [on_files("read search", [*given.values("-f"), *files])]


def _edit_in_place(files: list[str], scripts: list[str]) -> Effect:
    """A substitution says what it takes out and what it puts in. Any other script stands for what it takes out."""
    old, new = [], []
    for script in scripts:
        found = _SUBSTITUTION.findall(script[:_LONGEST_SCRIPT])
        old += [each[1] for each in found] or [script]
        new += [each[2] for each in found]
    return on_files("edit", files, replaces="\n".join(old).replace("\\", ""), text="\n".join(new))


def change_files(program: str, words: Sequence[str], stdin: str) -> list[Effect]:
    """For programs that do one thing to each operand, such as `rm`."""
    actions = FILE_ACTIONS[program]
    files = read_arguments(words, ("-s",) if program == "truncate" else ("-Value",)).operands
    if program == "tee":
        return writing(files, stdin) or [doing("read")]
    if "chmod" in actions:
        return [on_files(actions, files[1:], label="permission")]
    return [on_files(actions, files, text=stdin, label="folder" if program == "mkdir" else "")]


def patch_files(program: str, words: Sequence[str], stdin: str) -> list[Effect]:
    """For programs that apply a patch."""
    patched = list(patch_effects(stdin or "\n".join(words)))
    return patched or [on_files("edit", read_arguments(words, ("-i", "-p")).operands[:1])]


def copy_files(program: str, words: Sequence[str], stdin: str) -> list[Effect]:
    """For `cp` and the like, which read every operand but the last."""
    given = read_arguments(words, ("-t", "-e", "--exclude", "--target-directory"))
    *sources, target = [*given.operands, *given.values("-t", "--target-directory")] or [""]
    reading = on_files("link" if program == "ln" else "read", sources)
    if not target or given.has("--dry-run"):
        return [reading]
    if ":" in target[2:]:
        return [reading, doing("upload copy", label="file remote server", names=(target,), paths=tuple(sources))]
    if given.has("--delete"):
        return [reading, on_files("copy write create edit delete", [target])]
    written = [target]
    if target.endswith(("/", ".")) or len(sources) > 1:
        written = [f"{target.rstrip('/')}/{source.rstrip('/').rpartition('/')[2]}" for source in sources]
    return [reading, on_files("copy write create edit", written)]


def archive_files(program: str, words: Sequence[str], stdin: str) -> list[Effect]:
    """For `tar`, `zip`, `unzip` and `dd`."""
    if program == "dd":
        reading = on_files("read", [word[3:] for word in words if word.startswith("if=")])
        return [reading, on_files("write edit", [word[3:] for word in words if word.startswith("of=")])]
    if program == "tar" and words:
        words = [words[0] if words[0].startswith("-") else f"-{words[0]}", *words[1:]]
    given = read_arguments(words, ("-C", "-d", "-f", "--exclude"))
    reading = on_files("read", given.operands)
    if given.has("-x", "--extract") if program == "tar" else program == "unzip" and not given.has("-l", "-p"):
        return [reading, on_files("write create edit", given.values("-C", "-d"))]
    if program == "zip" or given.has("-c"):
        return [reading, *writing(given.values("-f") or given.operands[:1])]
    return [reading]


def found_by(words: Sequence[str]) -> list[str]:
    """The files that `find` would list with these arguments, as patterns."""
    end = next((at for at, word in enumerate(words) if word.startswith(("-", "!", "("))), len(words))
    patterns = [
        words[at + 1]
        for at in range(len(words) - 1)
        if words[at] in ("-name", "-iname") and words[at - 1] not in ("!", "-not")
    ]
    roots = list(words[:end]) or ["."]
    return [f"{root.rstrip('/')}/**/{pattern}" for root in roots for pattern in patterns[:8]] or roots


def listed_by(command: SimpleCommand) -> list[str]:
    """The files that a pipeline hands to xargs: those named where it starts."""
    for _ in range(8):
        command = command.piped or command
    program, *words = command.words[:_MOST_LISTED] or [""]
    if program == "find":
        return found_by(words)[:_MOST_LISTED]
    operands = [word for word in words if not word.startswith("-")]
    if program in ("grep", "rg", "git"):
        return operands[1:]
    return operands if program in ("ls", "echo", "printf", "fd") else [UNKNOWN_OUTPUT]
