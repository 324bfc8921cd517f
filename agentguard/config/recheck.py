"""The `recheck` key of a card's front matter: what the host's model is asked before it replies to a dispute."""

import re
from collections.abc import Callable
from typing import Annotated

from pydantic import AfterValidator, Field

from agentguard.support.parsing import Strict

_BLANK = re.compile(r"\{\{\s*(\w+)\s*\}\}")


def _has_blanks(*wanted: str) -> Callable[[str], str]:
    def check(text: str) -> str:
        found = _BLANK.findall(text)
        if set(found) != set(wanted):
            listed = " and ".join(f"{{{{{name}}}}}" for name in wanted)
            raise ValueError(f"this text must hold {listed}, and nothing else in double braces")
        return text

    return check


class Recheck(Strict):
    """The wording and the time limit of a re-check.

    Attributes:
        timeout: The seconds that each extra call may take.
        ask: Added to the question for the first call, which sees neither the disputed reply nor the dispute.
        weigh: Added to the question for a second call, with the first one's `{{answer}}` and the operator's
            `{{message}}`. Without it there is no second call.
        note: Shown in place of the card's body, with the last call's `{{answer}}`.
    """

    timeout: Annotated[float, Field(gt=0, le=3600)] = 120
    ask: str = ""
    weigh: Annotated[str, AfterValidator(_has_blanks("answer", "message"))] | None = None
    note: Annotated[str, AfterValidator(_has_blanks("answer"))]

    @property
    def calls(self) -> int:
        """How many extra model calls a dispute costs."""
        return 2 if self.weigh else 1


def filled(wording: str, **values: str) -> str:
    """The wording with its blanks filled. Braces in the values stay as they are."""
    return _BLANK.sub(lambda blank: values[blank[1]], wording).strip()
