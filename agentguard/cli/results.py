"""A replay's results in the terminal."""

import re
import shutil
import textwrap
from typing import TYPE_CHECKING

from agentguard.cli.common import print_table, say, warn
from agentguard.fires import Fire
from agentguard.privacy import mask
from agentguard.replay import Subject
from agentguard.replay.report.backtest import SAMPLE, SAMPLE_LABELS, Report, backtest
from agentguard.replay.report.excerpts import Pieces
from agentguard.replay.report.results import Comparison, Result, count
from agentguard.workspace import Workspace

if TYPE_CHECKING:
    from agentguard.replay.report.gate import Gate

COLOURS = {"pass": "green", "fail": "red", "unknown": "yellow", "note": "dim"}
_TERMS = 12
_DAMAGED = 10


def print_report(report: Report, *, examples: int, gate: bool) -> None:
    say(textwrap.fill(report.extent, _width(), break_on_hyphens=False), "bold")
    say(f"By author: {_counts(report.run.messages, zeros=True)}")
    if report.run.duplicates:
        say(f"Counted once: {count(report.run.duplicates, 'repeated message')}")
    if report.run.skipped:
        say(f"Skipped: {count(report.run.skipped, 'damaged line')}", "yellow")
    for result in report.results:
        say()
        _print_result(result, 0 if report.comparison or gate else examples)
    if report.comparison:
        say()
        _print_comparison(report.comparison, examples)
    for result in report.results if gate else ():
        say()
        _print_gate(result.gate)
    say()


def print_warnings(report: Report, *, listed: bool = False) -> None:
    """`listed` says that the results, which mark unconfigured cards, were printed."""
    for damage in report.run.damaged[:_DAMAGED]:
        warn(f"skipped {damage.place}: {damage.cause}")
    if report.run.skipped > _DAMAGED:
        warn(f"skipped {report.run.skipped - _DAMAGED:,} more; replay --json lists up to 1,000")
    unconfigured = tuple(f"{result.card.name} is unconfigured" for result in report.results if listed)
    for warning in report.warnings:
        if not warning.startswith(unconfigured):
            warn(warning)


def print_sample_summary(workspace: Workspace) -> None:
    """The shipped sample under the loose trigger and the tight one."""
    subjects = [Subject("challenge_card", f"challenge@{version}") for version in ("1.0.0", "1.1.0")]
    report = backtest(workspace, [SAMPLE], subjects, labels=SAMPLE_LABELS, jobs=1)
    say(f"The made-up sample archive: {count(report.total, 'message')} over {report.days} days")
    say(f"By author: {_counts(report.run.messages)}\n")
    rows = [
        (each.name, len(each.fires), each.rate, each.by_author["machine"], each.precision, each.gate.verdict)
        for each in report.results
    ]
    print_table(("Trigger", "Fires", "Rate", "On machinery", "Precision", "Gate"), rows)
    loose = report.results[0]
    worst = max(loose.terms, key=lambda term: term.alone)
    say(
        f"\nIn {loose.name}, the term {worst.name!r} alone caused {worst.alone:,} of {count(len(loose.fires), 'fire')}."
    )


def print_precision(result: Result) -> None:
    if result.labelled:
        aside = ", machinery aside" if len(result.judged) < len(result.keys) else ""
        _say_wrapped(f"Precision{aside}: {result.precision}, from {result.precision.breakdown}")
    if result.missed:
        estimate, low, high = result.missed
        basis = f"{result.misses.hits:,} of {result.misses.total:,} labelled should have fired"
        _say_wrapped(
            f"Missed: about {estimate:,} ({low:,} to {high:,}) of the {result.passed_over:,} passed over; {basis}"
        )


def say_pieces(pieces: Pieces, *, one_line: bool = False) -> None:
    for text, matched in pieces:
        say(re.sub(r"\s+", " ", text) if one_line else text, "yellow" if matched else "", end="")
    say()


def _print_result(result: Result, examples: int) -> None:
    version = f" ({result.version})" if result.card.trigger and result.name != result.version else ""
    say(result.name, "cyan", end="")
    if not result.fires and not result.card.configured:
        say(f": unconfigured. Name its tools in cards/{result.card.name}.md", "dim")
        return
    say(f"{version}: ", end="")
    say(f"{count(len(result.fires), 'fire')}, {result.rate}", "bold")
    if result.fires:
        say(f"  By author: {_counts(result.by_author)}")
    if result.by_action.keys() - {"attach"}:
        say(f"  By action: {_counts(result.by_action)}")
    for cause, times in result.unevaluated.items():
        say(f"  Not evaluated, {count(times, 'time')}: {cause}", "yellow")
    print_precision(result)
    _print_terms(result)
    if result.fires and examples:
        say("  Examples:")
        _print_examples(result, result.examples(examples))


def _print_terms(result: Result) -> None:
    firing = [term for term in result.terms if term.fires]
    shown = firing[: _TERMS if result.card.trigger else _TERMS // 2]
    columns = {"  Term": [f"  {_cut(term.name, 32)}" for term in shown], "Fires": [f"{term.fires:,}" for term in shown]}
    if result.card.trigger:
        columns["Alone"] = [f"{term.alone:,}" for term in shown]
    if result.precision.total:
        tallies = (term.precision for term in shown)
        columns["Precision"] = [f"{each.share:4.0%} of {each.total:,}" if each.total else "   -" for each in tallies]
        if result.card.trigger:
            columns["Dropping it loses"] = [term.cost for term in shown]
    if not result.card.trigger:
        columns["First fire"] = [_cut(term.example, _width() // 2) for term in shown]
    if shown:
        print_table(list(columns), zip(*columns.values(), strict=True))
    if len(firing) > len(shown):
        say(f"  and {count(len(firing) - len(shown), 'more term')}, in --json and --html", "dim")
    if result.dead_terms:
        _say_wrapped(f"Never fired: {', '.join(result.dead_terms)}")


def _print_examples(result: Result, fires: list[Fire]) -> None:
    for fire in fires:
        when = f"{fire.time[:16].replace('T', ' ')}  " if fire.time else ""
        say(f"    {when}{fire.author}  session {_cut(mask(fire.session), 40)}", "dim")
        say("      ", end="")
        say_pieces(result.excerpt(fire, _width() - 9), one_line=True)
        if fire.action != "attach":
            say(f"      {fire.action}: ", "yellow", end="")
            say(_cut(fire.reason, _width() - 9 - len(fire.action)))


def _print_comparison(comparison: Comparison, examples: int) -> None:
    before, after = comparison.before, comparison.after
    say(f"From {before.name} to {after.name}", "cyan", end="")
    say(f": {before.rate} to {after.rate}", "bold")
    say(f"  Kept {comparison.kept:,}")
    for word, change in (("Lost", comparison.lost), ("Gained", comparison.gained)):
        authors = f": {_counts(change.by_author)}" if change.fires else ""
        labels = f". Labelled: {change.labels.breakdown}" if change.labels.counts else ""
        _say_wrapped(f"{word} {len(change.fires):,}{authors}{labels}")
        _print_examples(change.result, change.result.examples(examples, change.fires))


def _print_gate(gate: "Gate") -> None:
    say(f"Gate for {gate.result.name}: ", "bold", end="")
    say(gate.verdict, COLOURS[gate.verdict])
    for check in gate.checks:
        say(f"  {check.status:9}", COLOURS[check.status], end="")
        say(f"\n{'':11}".join(textwrap.wrap(check.reason, _width() - 11)))


def _width() -> int:
    return max(shutil.get_terminal_size((120, 24)).columns, 60)


def _cut(text: str, size: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= size else line[: size - 1] + "…"


def _say_wrapped(text: str) -> None:
    say(textwrap.fill(text, _width(), initial_indent="  ", subsequent_indent="    "))


def _counts(counts: dict[str, int], *, zeros: bool = False) -> str:
    return ", ".join(f"{name} {number:,}" for name, number in counts.items() if number or zeros)
