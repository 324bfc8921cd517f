"""Keeps new files in a workspace's `state/` from other users and from git. They hold the operator's words."""

import os
import stat
from contextlib import suppress
from pathlib import Path

_IGNORE_HEADING = "# Written by agentguard: these files hold what was said to the agent. Empty this to commit them."

# Each private folder, with the patterns of our files in it. A project may keep files of its own there too.
_patterns: dict[str, tuple[str, ...]] = {}


def keep_private(folder: Path, patterns: tuple[str, ...]) -> None:
    """Makes private all that `support.files` creates under this folder from now on. `patterns` are for git."""
    _patterns[str(folder)] = patterns


def prepare_folder(folder: Path) -> int | None:
    """Makes a folder if it is missing, and returns the mode for a new file in it. None if it is not private.

    A private file is its owner's alone, unless the private folder has the set-group-id bit. Then that folder's group
    has the rights on the file that it has on the folder.
    """
    root = _private_root(str(folder))
    if root is None:
        folder.mkdir(parents=True, exist_ok=True)
        return None
    try:
        root_mode = os.stat(root).st_mode
    except FileNotFoundError:
        Path(root).mkdir(0o700, parents=True, exist_ok=True)
        hand_over(Path(root))
        root_mode = os.stat(root).st_mode
    shared = root_mode & (stat.S_ISGID | 0o070) if root_mode & stat.S_ISGID else 0
    file_mode = 0o600 | shared & 0o060
    if not os.access(ignore := os.path.join(root, ".gitignore"), os.F_OK) and create(Path(ignore), file_mode):
        Path(ignore).write_text("\n".join([_IGNORE_HEADING, "/.gitignore", *_patterns[root], ""]))
    _make_folders(folder, 0o700 | shared)
    return file_mode


def create(path: Path, mode: int | None) -> bool:
    """Makes an empty file that never has wider rights than `mode`, whatever the umask. False if it exists."""
    try:
        path.touch(0o666 if mode is None else mode, exist_ok=False)
    except FileExistsError:
        return False
    if mode and mode & 0o060:
        path.chmod(mode)
    if mode:
        hand_over(path)
    return True


def hand_over(path: Path) -> None:
    """What root makes goes to its folder's owner. Otherwise `sudo agentguard release` would shut the agent out."""
    if os.name == "posix" and os.geteuid() == 0:
        with suppress(OSError):  # Some file systems have no owners.
            os.lchown(path, path.parent.stat().st_uid, -1)


def _private_root(folder: str) -> str | None:
    while folder not in _patterns:
        if (parent := os.path.dirname(folder)) == folder:
            return None
        folder = parent
    return folder


def _make_folders(folder: Path, mode: int) -> None:
    if os.path.isdir(folder):
        return
    _make_folders(folder.parent, mode)
    with suppress(FileExistsError):
        folder.mkdir(mode)
        folder.chmod(mode)
        hand_over(folder)
