"""Which of some files a git command would put back to another version."""

import os
import subprocess
from collections.abc import Sequence
from itertools import pairwise, takewhile
from pathlib import Path

_TIMEOUT_SECONDS = 10
_OPTIONS_WITH_VALUES = frozenset({"-C", "-c", "-m", "--message", "-b", "-B", "--create", "--orphan"})
_OVERWRITING_RESETS = frozenset({"--hard", "--merge", "--keep"})
_FORCING = frozenset({"-f", "--force", "--discard-changes"})
_LOOKS_ONLY = frozenset({"list", "show", "drop", "clear", "create", "store"})


def files_reverted(argv: Sequence[str], root: Path, files: Sequence[Path]) -> list[str]:
    """Asks the repository that holds `root` what a `stash`, `reset`, `checkout`, `switch` or `restore` would undo.

    Args:
        argv: The command's words, from `git` on. It is not run.
        root: A folder in the repository. If it is in none, nothing can be reverted.
        files: The files to ask about, under `root`.

    Returns:
        Those that would change, relative to `root`.
    """
    before_paths = list(takewhile(lambda word: word != "--", argv))
    options = {word for word in before_paths if word.startswith("-")}
    subcommand, *operands = _operands(before_paths) or [""]
    paths = list(argv[len(before_paths) + 1 :])
    repository = _Repository(root, files)
    if subcommand == "stash":
        return _stashed(repository, operands, options, paths)
    if subcommand == "reset" and options & _OVERWRITING_RESETS:
        return repository.differing(*operands[:1] or ["HEAD"])
    if subcommand in ("checkout", "switch", "restore"):
        return _checked_out(repository, operands, options, paths)
    return []


class _Repository:
    """Read-only questions about the files. Where git fails, as outside a repository, the answer is none."""

    def __init__(self, root: Path, files: Sequence[Path]) -> None:
        self._root = root
        self._files = [str(file.relative_to(root)) for file in files if file.is_relative_to(root)]

    def differing(self, *commits: str) -> list[str]:
        """The files that differ between two commits, between one and the disk, or between the index and the disk."""
        return self._listed("diff", "--name-only", "--relative", "--no-renames", "--end-of-options", *commits)

    def untracked(self, *, ignored_too: bool) -> list[str]:
        return self._listed("ls-files", "--others", *([] if ignored_too else ["--exclude-standard"]))

    def is_commit(self, name: str) -> bool:
        return bool(self._run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"))

    def _listed(self, *args: str) -> list[str]:
        return self._run(*args, "--", *self._files).splitlines() if self._files else []

    def _run(self, *args: str) -> str:
        command = ["git", "--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false", *args]
        try:
            done = subprocess.run(
                command, cwd=self._root, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT_SECONDS
            )
        except FileNotFoundError:  # Without git, the call cannot run it either.
            return ""
        return os.fsdecode(done.stdout) if done.returncode == 0 else ""


def _operands(argv: Sequence[str]) -> list[str]:
    """The words after `git` that are neither options nor their values. A lone dash names the previous branch."""
    words = [word for before, word in pairwise(argv) if before not in _OPTIONS_WITH_VALUES]
    return [word for word in words if word == "-" or not word.startswith("-")]


def _stashed(repository: _Repository, operands: list[str], options: set[str], paths: list[str]) -> list[str]:
    action, *rest = operands or ["push"]
    if action in _LOOKS_ONLY:
        return []
    if action in ("pop", "apply"):
        entry = rest[0] if rest else "stash"
        return repository.differing(f"{entry}^", entry)
    files = repository.differing("HEAD")
    if options & {"-u", "--include-untracked", "-a", "--all"}:
        files += repository.untracked(ignored_too=bool(options & {"-a", "--all"}))
    return _under(files, paths + rest if action == "push" else paths)


def _checked_out(repository: _Repository, operands: list[str], options: set[str], paths: list[str]) -> list[str]:
    if "--staged" in options and "--worktree" not in options:
        return []
    commits = [option.removeprefix("--source=") for option in options if option.startswith("--source=")]
    first = "@{-1}" if operands[:1] == ["-"] else "".join(operands[:1])
    if first and not commits and repository.is_commit(first):
        commits, operands = [first], operands[1:]
    if paths or operands:
        return _under(repository.differing(*commits), paths + operands)
    if options & _FORCING:
        return repository.differing(*commits or ["HEAD"])
    return repository.differing("HEAD", *commits) if commits else []  # Edits that are not committed go along.


def _under(files: list[str], paths: list[str]) -> list[str]:
    """The files that a command's paths cover. With no path, that is all of them."""
    if not paths or any(os.path.normpath(path) in (".", "*", ":") for path in paths):
        return files
    return [file for file in files if any(Path(file).is_relative_to(os.path.normpath(path)) for path in paths)]
