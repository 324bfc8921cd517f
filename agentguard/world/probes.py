"""Runs a probe that the user configured. Replay runs none."""

import os
import subprocess
from collections.abc import Sequence

from agentguard.world import World


def run_probe(world: World, command: Sequence[str], task: str, seconds: float) -> str | None:
    """The command's output, or None unless it exits with 0 in time.

    It runs in the workspace without a shell. The task's name is the model's text, so it goes in the environment.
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
