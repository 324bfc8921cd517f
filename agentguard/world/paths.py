"""Where a path really leads."""

import os


def real_path(path: str, base: str | os.PathLike[str] = "") -> str:
    """The absolute path, with `~` and variables expanded and links followed. A relative one starts at `base`."""
    expanded = os.path.expandvars(os.path.expanduser(path.replace("\0", "")))
    full = os.path.join(base, expanded)
    try:
        return os.path.realpath(full)
    except (OSError, ValueError, RecursionError):  # No file can have such a name.
        return os.path.abspath(full)


def exists(path: str) -> bool:
    """Whether anything has this path, even a broken link."""
    return os.path.lexists(path)


def working_folder() -> str:
    """The folder in which this process's relative paths start."""
    return os.getcwd()
