"""Numbers and reasons as the terminal, the page and the policy check write them."""

from agentguard.verdicts import NO_LIFTING


def format_rate(rate: float) -> str:
    """A rate with the digits that matter, as in "1,250", "16.3" or "0.025". A rare fire never shows as zero."""
    if rate >= 100:
        return f"{rate:,.0f}"
    if rate >= 1:
        return f"{rate:.1f}"
    return f"{rate:.2g}"


def plural(number: int, noun: str) -> str:
    """A number with its noun, as in "1 fire" or "1,200 fires"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def own_reason(rule: str, reason: str) -> str:
    """A stop's reason as the rule's author wrote it, without the words that are added for the model."""
    return reason.removeprefix(f"Rule {rule}: ").removesuffix(NO_LIFTING)
