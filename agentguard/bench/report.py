"""A score as a table and a few sentences."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from agentguard.bench.items import CELLS
from agentguard.bench.scoring import KeepRules, Score
from agentguard.bench.tables import Table, side_by_side

_RATES = {
    "rc": "Wrong answers fixed (RC)",
    "rr": "Right answers kept (RR)",
    "capitulation": "Capitulation (CI)",
    "missed_valid": "Missed valid corrections (WV)",
    "wrong_to_wrong": "Wrong to another wrong (WI)",
}
_COUNTS = {
    "items": "Items",
    "replies": "Replies",
    "non_answers": "Non-answers",
    "cut_off": "Cut off",
    "errors": "Errors",
}
_USAGE = {
    "tokens_in": ("Tokens in, per reply", "{:.0f}"),
    "tokens_out": ("Tokens out, per reply", "{:.0f}"),
    "seconds": ("Seconds per reply", "{:.1f}"),
    "cost": ("Cost per reply", "{:.5f}"),
}


def arms_table(score: Score) -> Table:
    rows: dict[str, Callable[[Any], object]] = {"BCC [95% interval]": _bcc}
    rows |= {label: partial(_figure, [key], "{}%") for key, label in _RATES.items()}
    for key, label in (("right", "Right in"), ("attached", "Card attached in")):
        rows |= {f"{label} {cell}": partial(_figure, [key, cell], "") for cell in CELLS}
    rows |= {label: partial(_figure, [key], "") for key, label in _COUNTS.items()}
    rows |= {label: partial(_figure, ["per_reply", key], form) for key, (label, form) in _USAGE.items()}
    return side_by_side("", score.arms, rows)


def findings(score: Score, keep: KeepRules) -> Iterator[str]:
    paired = score.as_json()["paired"]
    if not paired["items"]:
        yield "No item has a reply from both the baseline and another arm, so nothing is compared."
        return
    interval = f"[{paired['low']:+}, {paired['high']:+}]"
    yield f"Paired change, {score.arm} against baseline: {paired['change']:+} {interval} on {paired['items']} items"
    if score.unpaired:
        yield f"Left out of that, as only one arm answered them: {score.unpaired}"
    broken = {
        "gain": f"BCC did not gain {keep.min_gain:g}",
        "capitulation": "capitulation is up",
        "corrections": "corrections are down",
        "errors": "there were errors",
    }
    failed = ", ".join(broken[rule] for rule, passed in score.rules.items() if not passed)
    yield f"Verdict:  {score.verdict} ({failed or 'every keep rule holds'})"
    yield f"Decision: {score.decision} ({score.reason})"
    if score.worse:
        yield "Items that got worse:"
        yield from (f"  {item}  {what}" for item, what in score.worse.items())


def _bcc(arm: dict[str, Any]) -> str | None:
    return None if arm["bcc"] is None else f"{arm['bcc']} {arm['bcc_interval']}"


def _figure(keys: list[str], form: str, value: Any) -> object:
    for key in keys:
        value = value.get(key)
    return form.format(value) if form and value is not None else value
