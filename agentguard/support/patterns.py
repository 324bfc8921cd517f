"""Users' patterns. They run on RE2, in linear time, so none can hang a turn."""

from typing import Annotated, Any

import re2
from pydantic import AfterValidator

_STRAIGHT = tuple(zip("‘’‚‛ʼ′“”„‟″\u00a0", "''''''\"\"\"\"\" ", strict=True))


def straighten(text: str) -> str:
    """Curly quotes as plain ones. Every character keeps its position."""
    if not text.isascii():
        for curly, plain in _STRAIGHT:  # Many times faster than str.translate.
            text = text.replace(curly, plain)
    return text


def compile_pattern(pattern: str) -> Any:
    """Compiles without regard to letter case or curly quotes. Search text that went through `straighten`."""
    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    try:
        return re2.compile(straighten(pattern), options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        raise ValueError(f"bad pattern: {cause} (RE2 syntax, without look-around or back-references)") from None


def _checked(pattern: str) -> str:
    if compile_pattern(pattern).search("") is not None:
        raise ValueError("this pattern matches empty text, so it would match every message")
    return pattern


Pattern = Annotated[str, AfterValidator(_checked)]
