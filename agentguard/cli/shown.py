"""Notes what a command shows, since a label there cannot prove a change that is proposed afterwards."""

from collections.abc import Iterable

from agentguard.cli.common import warn
from agentguard.errors import InputError
from agentguard.replay.labels.shown import record_shown, set_aside_keys
from agentguard.workspace import Workspace


def note_shown(workspace: Workspace, keys: Iterable[str]) -> set[str]:
    """Does `record_shown`, but only warns if it cannot, so that a read-only workspace can still be looked at."""
    try:
        return record_shown(workspace, keys)
    except (OSError, InputError) as error:
        warn(f"what is shown here could not be noted, so do not prove a later change with it: {error}")
        return set()


def note_set_aside_shown(workspace: Workspace, keys: Iterable[str]) -> None:
    """Notes those of these messages and calls that were set aside, and tells the user what that costs."""
    if new := note_shown(workspace, set_aside_keys(workspace).intersection(keys)):
        warn(f"this shows {len(new):,} of the messages that were set aside. Their labels cannot prove a later change.")
