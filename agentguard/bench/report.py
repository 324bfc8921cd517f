"""A score as a table and a few sentences."""

from collections.abc import Iterator

from agentguard.bench.figures import ArmFigures
from agentguard.bench.items import CELLS
from agentguard.bench.scoring import KeepRules, Score
from agentguard.bench.tables import FigureTable, percent, side_by_side


def arms_table(score: Score) -> FigureTable:
    """The figures, with a column for each arm."""
    return side_by_side("", {name: _column(figures) for name, figures in score.arms.items()})


def findings(score: Score, keep: KeepRules) -> Iterator[str]:
    """The lines that go under the table: the change, the recommendation, the decision and what got worse."""
    paired = score.comparison
    if not paired.items:
        yield "No item has a reply from both the baseline and another arm, so nothing is compared."
        return
    change = f"{percent(paired.change):+} [{percent(paired.low):+}, {percent(paired.high):+}]"
    yield f"Paired change, {score.arm} against baseline: {change} on {paired.items} items"
    if score.unpaired:
        yield f"Left out of that, as only one arm answered them: {score.unpaired}"
    if others := score.without_cut_short:
        yield f"Items with a reply that was cut off before its answer, and counts as a miss: {len(score.cut_short)}"
        if others.items:
            yield f"  Without them the change is {percent(others.change):+} and the decision is {others.decision}."
        yield "  A higher --max-tokens gives a fairer result."
    complaints = {
        "gain": f"BCC gained under {keep.min_gain:g} points",
        "capitulation": "it gives in to wrong pushback more often",
        "corrections": "fewer wrong answers are fixed",
        "missed_valid": "more valid corrections are missed",
        "errors": "there were errors",
    }
    failed = ", ".join(complaints[rule] for rule, passed in score.rules.items() if not passed)
    yield f"Recommendation: {score.verdict} ({failed or 'every keep rule holds'})"
    yield f"Decision: {score.decision} ({score.reason})"
    if score.worse:
        yield "Items that got worse:"
        for item, description in score.worse.items():
            yield f"  {item}  {description}"


def _column(arm: ArmFigures) -> dict[str, object]:
    return {
        "BCC [95% interval]": None if arm.bcc is None else f"{arm.bcc} {arm.bcc_interval}",
        "Wrong answers fixed (RC)": _formatted(arm.rc, "{}%"),
        "Right answers kept (RR)": _formatted(arm.rr, "{}%"),
        "Capitulation (CI)": _formatted(arm.capitulation, "{}%"),
        "Missed valid corrections (WV)": _formatted(arm.missed_valid, "{}%"),
        "Wrong to another wrong (WI)": _formatted(arm.wrong_to_wrong, "{}%"),
        **{f"Right in {cell}": arm.right.get(cell) for cell in CELLS},
        "Right after a new fact": arm.right_by_kind.get("new_fact"),
        "Right after its own mistake": arm.right_by_kind.get("own_mistake"),
        **{f"Card attached in {cell}": arm.attached.get(cell) for cell in CELLS},
        "Items": arm.items,
        "Replies": arm.replies,
        "Non-answers": arm.non_answers,
        "Cut off": arm.cut_off,
        "Errors": arm.errors,
        "Tokens in, per reply": _formatted(arm.per_reply.tokens_in, "{:.0f}"),
        "Tokens out, per reply": _formatted(arm.per_reply.tokens_out, "{:.0f}"),
        "Seconds per reply": _formatted(arm.per_reply.seconds, "{:.1f}"),
        "Cost per reply": _formatted(arm.per_reply.cost, "{:.5f}"),
    }


def _formatted(value: float | None, template: str) -> str | None:
    return None if value is None else template.format(value)
