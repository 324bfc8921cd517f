"""Numbers as the terminal, the page and the gate's reasons write them."""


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
