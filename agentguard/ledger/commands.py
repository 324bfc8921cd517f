"""Runs a user's own check or evaluator, without a shell."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import IO

from agentguard.errors import InputError
from agentguard.receipts import EVALUATING
from agentguard.support import limits

TIMEOUT = 3600.0

_SHELL_OPERATORS = {"|", "||", "&&", ";", ">", ">>", "<"}


@dataclass(frozen=True)
class CommandResult:
    """How a command ended.

    Attributes:
        output: Its standard output.
        errors: Its standard error.
        fault: What went wrong, or None if it exited with 0.
    """

    output: bytes
    errors: bytes
    fault: str | None


def split(command: str) -> list[str]:
    """Splits a command line into words. No shell is involved, so a path that later replaces a word stays one word.

    Args:
        command: The command line, quoted as for a POSIX shell.

    Returns:
        The program and its arguments.

    Raises:
        InputError: If it is empty, is badly quoted, or needs a shell, as a pipe does.
    """
    escaped = command.replace("\\", "\\\\") if os.name == "nt" else command
    try:
        words = shlex.split(escaped)
    except ValueError as error:
        raise InputError(f"cannot read the command {command!r}: {error}") from None
    if not words:
        raise InputError("the command is empty")
    if operators := _SHELL_OPERATORS.intersection(words):
        raise InputError(f"the command runs without a shell, so {min(operators)} would not work. Use: sh -c '...'")
    return words


def run(words: Sequence[str], timeout: float, variables: Mapping[str, str] | None = None) -> CommandResult:
    """Runs a command to its end. A failure is reported in the result, and not raised.

    Args:
        words: The program and its arguments.
        timeout: The seconds that it may take.
        variables: Environment variables to add. AGENTGUARD_EVALUATING is always set.
    """
    environment = {**os.environ, **(variables or {}), EVALUATING: "1"}
    # Files rather than pipes, which a child's own children could hold open past the time limit.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        fault = _execute(words, timeout, environment, stdout, stderr)
        if max(stdout.seek(0, os.SEEK_END), stderr.seek(0, os.SEEK_END)) > limits.LINE_BYTES:
            return CommandResult(b"", b"", f"it printed over the limit of {limits.LINE_BYTES:,} bytes")
        stdout.seek(0)
        stderr.seek(0)
        output, errors = stdout.read(), stderr.read()
    if fault and errors.strip():
        last_line = errors.strip().splitlines()[-1].decode(errors="replace")
        fault += f" ({last_line})"
    return CommandResult(output, errors, fault)


def _execute(
    words: Sequence[str], timeout: float, environment: Mapping[str, str], stdout: IO[bytes], stderr: IO[bytes]
) -> str | None:
    """Returns what went wrong, if anything did."""
    try:
        process = subprocess.run(
            words, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr, env=environment, timeout=timeout
        )
    except subprocess.TimeoutExpired:
        return f"it did not end within {timeout:g} seconds"
    except OSError as error:
        return f"{words[0]}: {error.strerror}"
    if process.returncode:
        return f"it exited with {process.returncode}"
    return None
