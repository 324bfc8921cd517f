"""Runs a probe that the user configured. Replay runs none."""

import os
import subprocess
from collections.abc import Sequence

from agentguard.world.lookups import World


def run_probe(world: World, command: Sequence[str], task: str, seconds: float) -> str | None:
    """Runs a probe's command in the workspace, without a shell.

    Args:
        world: Gives the workspace.
        command: The program and its arguments.
        task: The task's name. It is the model's text, so it goes in `AGENTGUARD_TASK` and never into the command.
        seconds: How long the command may take.

    Returns:
        Its standard output, or None unless it exits with 0 in time.

    Raises:
        Unavailable: In replay.
    """
    world.require_live("a probe")
    try:
        done = subprocess.run(
            command,
            cwd=world.root,
            env=os.environ | {"AGENTGUARD_TASK": task.replace("\0", "")},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        return None
    return done.stdout.decode(errors="replace") if done.returncode == 0 else None
