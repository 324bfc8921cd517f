"""Finds and masks text that must not leave."""

import re

_TOKEN = re.compile(r"(?=[\w-]*\d)[A-Za-z0-9_-]{32,}")


def mask(text: str) -> str:
    """The text with each secret replaced by a marker."""
    return _TOKEN.sub("[secret]", text)
