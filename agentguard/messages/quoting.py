"""An archive's values in messages about damage."""

from typing import Any

from agentguard.privacy import mask


def quoted(value: Any) -> str:
    """A short form of a value, for an error. A shifted column can put a secret in any field, so it is masked."""
    text = mask(repr(value)[:1_000])
    return text if len(text) <= 40 else text[:39] + "…"
