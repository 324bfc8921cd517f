"""Prints a backtest in the terminal."""

import shlex
import textwrap
from collections.abc import Sequence

from agentguard.cli.common import print_table, say, warn
from agentguard.cli.layout import one_line, print_excerpt, say_wrapped, width
from agentguard.cli.stop_output import print_rules, print_stop_figures, print_stops
from agentguard.fires import Fire
from agentguard.privacy import mask
from agentguard.replay import Subject
from agentguard.replay.labels.store import fire_key
from agentguard.replay.report.backtest import SAMPLE, SAMPLE_LABELS, Backtest, backtest
from agentguard.replay.report.card import CardReport
from agentguard.replay.report.comparison import CardComparison
from agentguard.replay.report.rates import message_count
from agentguard.replay.report.terms import TermFigures
from agentguard.replay.report.wording import plural
from agentguard.workspace import Workspace

_GATE_COLOURS = {"pass": "green", "fail": "red", "unknown": "yellow", "note": "dim"}
_MAX_TRIGGER_TERMS = 12
_MAX_OTHER_TERMS = 6
_MAX_COMPARED_TERMS = 3
_MAX_DAMAGED_LINES = 10


def print_backtest(tested: Backtest, *, examples: int, gate: bool) -> None:
    """Prints what was replayed, each card's figures, any comparison and, if `gate`, the policy check.

    Up to `examples` fires are shown for each side of a comparison, or else for each card.
    """
    result = tested.result
    say_wrapped(tested.summary, style="bold")
    say(f"By author: {_list_counts(result.messages, zeros=True)}")
    if tested.only.words:
        say(f"Only fires with {tested.only.words}", "yellow")
    if result.duplicates:
        say(f"Counted once: {plural(result.duplicates, 'repeated message')}")
    if result.skipped:
        say(f"Skipped: {plural(result.skipped, 'damaged line')}", "yellow")
    for report in tested.reports:
        say()
        _print_card(report, examples, compared=tested.comparison is not None)
    if tested.comparison:
        say()
        _print_comparison(tested.comparison, examples)
    if gate:
        for report in tested.reports:
            say()
            _print_gate(report)
    say()
    if examples and any(report.outcome.fires for report in tested.reports):
        say("To read around an example: agentguard show SESSION#MESSAGE PATH", "dim")


def print_warnings(tested: Backtest, *, cards_printed: bool = False) -> None:
    """Prints damaged lines and warnings to standard error.

    If `cards_printed`, the user has seen already which cards are unconfigured, and is not warned of that again.
    """
    result = tested.result
    for damage in result.damaged[:_MAX_DAMAGED_LINES]:
        warn(f"skipped {damage.place}: {damage.cause}")
    if result.skipped > _MAX_DAMAGED_LINES:
        warn(f"skipped {result.skipped - _MAX_DAMAGED_LINES:,} more; replay --json lists up to 1,000")
    unconfigured = tuple(f"{outcome.card.name} is unconfigured" for outcome in result.outcomes)
    for warning in tested.warnings:
        if not (cards_printed and warning.startswith(unconfigured)):
            warn(warning)


def print_sample_summary(workspace: Workspace) -> None:
    """Replays the shipped sample archive with a loose trigger and a tight one, and prints a row for each."""
    subjects = [Subject("challenge_card", f"challenge@{version}") for version in ("1.0.0", "1.1.0")]
    tested = backtest(workspace, [SAMPLE], subjects, labels=SAMPLE_LABELS, jobs=1)
    messages, days = message_count(tested.result), tested.period and tested.period.days
    say(f"The made-up sample archive: {plural(messages, 'message')} over {days} days")
    say(f"By author: {_list_counts(tested.result.messages)}\n")
    rows = []
    for report in tested.reports:
        fires, on_machinery = len(report.outcome.fires), report.rates.by_author["machine"]
        rows.append((report.name, fires, report.rates, on_machinery, report.precision, report.gate.verdict))
    print_table(("Trigger", "Fires", "Rate", "On machine text", "Precision", "Policy check"), rows)
    loose = tested.reports[0]
    noisiest = max(loose.terms, key=lambda term: term.alone)
    all_fires = plural(len(loose.outcome.fires), "fire")
    say(f"\nIn {loose.name}, the term {noisiest.name!r} alone caused {noisiest.alone:,} of {all_fires}.")


def print_accuracy(report: CardReport) -> None:
    """Prints a card's precision and its estimated misses, each if there are labels for it."""
    if report.fire_labels:
        heading = "Precision"
        if report.blocking:
            heading = "Precision of stops"
        elif len(report.judged_fires) < len(report.fired_on):
            heading = "Precision, leaving out machine text"
        say_wrapped(f"{heading}: {report.precision}, from {report.precision.breakdown}", "  ")
    if report.miss_estimate:
        missed, low, high = report.miss_estimate
        sample = report.miss_sample
        say_wrapped(
            f"Missed: about {missed:,} ({low:,} to {high:,}) of the {report.passed_over:,} that it did not fire on; "
            f"{sample.should_fire:,} of {sample.total:,} labelled should have fired",
            "  ",
        )


def _print_card(report: CardReport, examples: int, *, compared: bool) -> None:
    card, fires = report.outcome.card, report.outcome.fires
    say(report.name, "cyan", end="")
    if not fires and not card.configured:
        say(f": unconfigured. Name its tools in cards/{card.name}.md", "dim")
        return
    if card.trigger and report.name != report.version:
        say(f" ({report.version})", end="")
    say(": ", end="")
    if report.blocking:
        print_stop_figures(report)
    else:
        _print_fire_figures(report)
    if report.model_calls:
        say(f"  Re-checks would make {plural(report.model_calls, 'extra model call')}. Replay made none.")
    for cause, times in report.outcome.unevaluated.items():
        say(f"  Not evaluated, {plural(times, 'time')}: {cause}", "yellow")
    print_accuracy(report)
    if report.blocking:
        print_rules(report)
    else:
        _print_terms(report, compared=compared)
    if compared:  # The comparison has the examples that matter.
        return
    if report.blocking:
        print_stops(report, examples)
    elif picked := report.examples(fires, examples):
        say("  Examples:")
        _print_examples(report, picked)


def _print_fire_figures(report: CardReport) -> None:
    fires, rates = report.outcome.fires, report.rates
    say(f"{plural(len(fires), 'fire')}, {rates}", "bold")
    if fires:
        say(f"  By author: {_list_counts(rates.by_author)}")
    if rates.by_action.keys() - {"attach"}:
        say(f"  By action: {_list_counts(rates.by_action)}")


def _print_terms(report: CardReport, *, compared: bool) -> None:
    fired = [term for term in report.terms if term.fires]
    limit = _MAX_TRIGGER_TERMS if report.outcome.card.trigger else _MAX_OTHER_TERMS
    if compared:
        limit = _MAX_COMPARED_TERMS
    rows = [_term_row(report, term) for term in fired[:limit]]
    if rows:
        print_table(list(rows[0]), [list(row.values()) for row in rows])
    if len(fired) > limit:
        say(f"  and {plural(len(fired) - limit, 'more term')}, in --json and --html", "dim")
    if report.unused_terms and not (compared or report.is_filtered):
        say_wrapped(f"Never fired: {', '.join(report.unused_terms)}", "  ")


def _term_row(report: CardReport, term: TermFigures) -> dict[str, str]:
    """One term's cells, by heading. Which columns there are depends only on the report."""
    has_trigger, has_labels = report.outcome.card.trigger is not None, report.precision.total > 0
    row = {"  Term": f"  {one_line(term.name, 32)}", "Fires": f"{term.fires:,}"}
    if has_trigger:
        row["Alone"] = f"{term.alone:,}"
    if has_labels:
        row["Precision"] = term.precision.brief
    if has_labels and has_trigger:
        row["Dropping it loses"] = term.cost_of_dropping
    if not has_trigger:
        row["First fire"] = one_line(term.first_reason, width() // 2)
    return row


def _print_examples(report: CardReport, fires: Sequence[Fire]) -> None:
    for fire in fires:
        when = f"{fire.time[:16].replace('T', ' ')}  " if fire.time else ""
        label = report.label_of(fire).replace("_", " ")
        say(f"    {when}{fire.author}  {shlex.quote(mask(fire_key(fire)))}  {label}".rstrip(), "dim")
        print_excerpt(report.excerpt(fire, width() - 16), "      ", rows=1)
        if fire.action != "attach":
            say_wrapped(fire.reason, f"      {fire.action}: ", rows=1)


def _print_comparison(comparison: CardComparison, examples: int) -> None:
    before, after = comparison.before, comparison.after
    say(f"From {before.name} to {after.name}", "cyan", end="")
    say(f": {before.headline} to {after.headline}", "bold")
    say(f"  Kept {comparison.kept:,}")
    for heading, unshared in (("Lost", comparison.lost), ("Gained", comparison.gained)):
        line = f"{heading} {len(unshared.fires):,}"
        if unshared.fires:
            line += f": {_list_counts(unshared.by_author)}"
        if unshared.labels.by_label:
            line += f". Labelled: {unshared.labels.breakdown}"
        say_wrapped(line, "  ")
        _print_examples(unshared.report, unshared.examples(examples))


def _print_gate(report: CardReport) -> None:
    say(f"Policy check for {report.name}: ", "bold", end="")
    say(report.gate.verdict, _GATE_COLOURS[report.gate.verdict])
    for check in report.gate.checks:
        status = f"  {check.status:9}"
        say(status, _GATE_COLOURS[check.status], end="")
        line_break = "\n" + " " * len(status)
        say(line_break.join(textwrap.wrap(check.reason, width() - len(status))))


def _list_counts(counts: dict[str, int], *, zeros: bool = False) -> str:
    return ", ".join(f"{name} {number:,}" for name, number in counts.items() if number or zeros)
