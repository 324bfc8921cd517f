"""Tools for an agent. They keep nothing themselves: the `reopening` card reads their calls and results."""

from typing import Literal

_NOTED = "Noted. While the reopening card is on, the current records are shown with the operator's message."


def record_exclusion(
    candidate: str,
    grounds: list[list[str]],
    premises: dict[str, str] | None = None,
    complete: bool = False,
    tool: str | None = None,
    keywords: str | None = None,
    claim: str | None = None,
    claim_support: list[list[str]] | None = None,
    requirements: dict[str, str] | None = None,
) -> str:
    """Record why you ruled a route out, so that the reasons outlive a summary or a handoff.

    Args:
        candidate: The route, in a few words, such as "use redis".
        grounds: Alternatives, each enough alone, each a list of premise names that must all hold. [["a", "b"], ["c"]]
            means (a and b) or c.
        premises: Each new premise's short name, with a sentence that states it.
        complete: True only if these are all of the reasons.
        tool: The tool that would take the route, if there is just one.
        keywords: Words that are all in a call that takes the route. By default, the candidate's.
        claim: A conclusion that you accepted from the same premises, if any.
        claim_support: What supports that claim, in the same form as grounds.
        requirements: Requirements, by name, that hold whatever becomes of the premises.
    """
    return _NOTED


def update_premise(premise: str, state: Literal["supported", "withdrawn", "refuted"]) -> str:
    """Change a recorded premise when you learn something new about it.

    Args:
        premise: The premise's short name.
        state: "withdrawn" if it can no longer be relied on, "refuted" if it was shown false, "supported" to restore it.
    """
    return _NOTED
