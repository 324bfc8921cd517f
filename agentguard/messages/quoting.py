"""An archive's values in messages about damage."""

from typing import Any

from agentguard.privacy import mask


def quoted(value: Any) -> str:
    """A shifted column can put any text in a field, so it is masked before it is cut."""
    text = mask(repr(value)[:1_000])
    return text if len(text) <= 40 else text[:39] + "…"
