"""What a guard can decide."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from msgspec import Struct

# The engine logs `error` for a guard that raised where there was nothing to stop.
Action: TypeAlias = Literal["attach", "block", "hold", "wait", "rewrite", "revise", "lock", "release", "error"]

# Whether a card's verdicts take effect, are not asked for, or are only logged.
Mode: TypeAlias = Literal["on", "off", "shadow"]

# How the result of a call that did not run begins. Guards and archive readers know a refusal by these.
BLOCKED_BY = "Blocked by "
REJECTED = "The operator rejected this call"
NOT_RUN = "Not run:"

# How the reason for a standing rule's block ends. It is meant for the model, so reports leave it out.
NO_LIFTING = " Nobody in this chat can lift it."


class Part(NamedTuple):
    """One of a card's rules. The verdicts whose first term is its name follow its switch as well as the card's.

    Attributes:
        name: Its name in the card.
        default_mode: Its mode while it has no state file.
        says: The rule as it was written.
        understood: What it stops, in words.
    """

    name: str
    default_mode: Mode
    says: str
    understood: str


class Verdict(Struct, frozen=True, omit_defaults=True):
    """One decision by a guard. Make it with the class method that is named for its action.

    Attributes:
        action: What is to happen.
        reason: Why. It is logged with secrets masked, and for a block, a hold or a revision it is shown too.
        terms: Short names of the rules behind it, by which a replay groups fires.
        text: For `attach`: what to show the model in place of the card's body.
        args: For `rewrite`: the arguments to run with.
        seconds: For `wait`: how long.

    Example:
        >>> Verdict.block("That is over the limit. Send it in parts.", ["too_large"])
    """

    action: Action
    reason: str
    terms: tuple[str, ...] = ()
    text: str = ""
    args: dict[str, Any] | None = None
    seconds: float = 0

    @classmethod
    def attach(cls, reason: str, terms: Iterable[str] = (), *, text: str = "") -> Self:
        """Show the model `text`, or else the card's body, for the rest of this turn."""
        return cls("attach", reason, tuple(terms), text=text)

    @classmethod
    def block(cls, reason: str, terms: Iterable[str] = ()) -> Self:
        """Refuse the call. Write the reason for the model: why, and what it may do."""
        return cls("block", reason, tuple(terms))

    @classmethod
    def hold(cls, reason: str, terms: Iterable[str] = ()) -> Self:
        """Ask the operator. Where nobody can be asked, the call is refused."""
        return cls("hold", reason, tuple(terms))

    @classmethod
    def wait(cls, reason: str, terms: Iterable[str] = (), *, seconds: float) -> Self:
        """Delay the call. It is judged again if a refinement or command arrives meanwhile."""
        return cls("wait", reason, tuple(terms), seconds=seconds)

    @classmethod
    def rewrite(cls, reason: str, terms: Iterable[str] = (), *, args: Mapping[str, Any]) -> Self:
        """Run the call with these arguments. The other guards judge the result."""
        return cls("rewrite", reason, tuple(terms), args=dict(args))

    @classmethod
    def revise(cls, reason: str, terms: Iterable[str] = ()) -> Self:
        """Send the reply back to the model."""
        return cls("revise", reason, tuple(terms))

    @classmethod
    def lock(cls, reason: str, terms: Iterable[str] = ()) -> Self:
        """Report that the guard now remembers something that binds later calls."""
        return cls("lock", reason, tuple(terms))

    @classmethod
    def release(cls, reason: str, terms: Iterable[str] = ()) -> Self:
        """Report that something remembered no longer binds."""
        return cls("release", reason, tuple(terms))
