"""Makes users' text safe to look at."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: object) -> str:
    """Text in which escape codes are spelt out, so that they neither drive a terminal nor turn what follows around."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))
