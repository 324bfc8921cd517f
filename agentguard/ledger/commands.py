"""Runs a user's own check or evaluator."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from agentguard.errors import InputError
from agentguard.receipts import EVALUATING
from agentguard.support import limits

TIMEOUT = 3600.0


@dataclass(frozen=True)
class Outcome:
    output: bytes
    errors: bytes
    fault: str | None  # None if it exited with 0.


def split(command: str) -> list[str]:
    """No shell is involved, so a path put in for a word stays one word."""
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise InputError(f"cannot read the command {command!r}: {error}") from None
    if not words:
        raise InputError("the command is empty")
    if found := {"|", "||", "&&", ";", ">", ">>", "<"}.intersection(words):
        raise InputError(f"the command runs without a shell, so {min(found)} would not work. Use: sh -c '...'")
    return words


def run(words: Sequence[str], timeout: float, variables: Mapping[str, str] | None = None) -> Outcome:
    environment = {**os.environ, **(variables or {}), EVALUATING: "1"}
    # Files rather than pipes, which a child's own children could hold open past the time limit.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        try:
            done = subprocess.run(
                words, stdin=subprocess.DEVNULL, stdout=out, stderr=err, env=environment, timeout=timeout
            )
            fault = f"it exited with {done.returncode}" if done.returncode else None
        except subprocess.TimeoutExpired:
            fault = f"it did not end within {timeout:g} seconds"
        except OSError as error:
            fault = f"{words[0]}: {error.strerror}"
        if max(out.seek(0, os.SEEK_END), err.seek(0, os.SEEK_END)) > limits.LINE_BYTES:
            return Outcome(b"", b"", f"it printed over the limit of {limits.LINE_BYTES:,} bytes")
        out.seek(0)
        err.seek(0)
        output, errors = out.read(), err.read()
    if fault and errors.strip():
        fault += f" ({errors.strip().splitlines()[-1].decode(errors='replace')})"
    return Outcome(output, errors, fault)
