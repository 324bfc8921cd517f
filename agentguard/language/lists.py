"""Words a long list briefly, for a verdict's reason."""

from collections.abc import Sequence


def join_first(items: Sequence[object], most: int, separator: str) -> str:
    """Joins the first `most` items and counts the rest, as in "a, b, and 3 more"."""
    shown = [str(item) for item in items[:most]]
    if len(items) > most:
        shown.append(f"and {len(items) - most} more")
    return separator.join(shown)
