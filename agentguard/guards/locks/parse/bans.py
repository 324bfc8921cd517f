"""What the parser finds in a sentence."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

# The least that ends a lock: any request for work, a go-ahead, an order to do the thing, or one that spells it out.
Ends: TypeAlias = Literal["request", "go-ahead", "order", "never"]
# What a breach leads to: a block, a hold, or nothing but the reminder that the model is shown.
Force: TypeAlias = Literal["block", "ask", "remind"]


@dataclass(slots=True)
class Ban:
    """One prohibition: the operator's words, the verb and object that they rule out, and any exceptions."""

    text: str
    verb: str
    object: str
    allowed: list[str]
    ends: Ends = "order"
    force: Force = "block"
