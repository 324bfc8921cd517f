"""Prints a blocking card's stops."""

import shlex

from agentguard.cli.common import print_table, say
from agentguard.cli.layout import one_line, print_excerpt, say_wrapped, width
from agentguard.privacy import mask
from agentguard.replay.labels.stop_context import StopContext, read_contexts
from agentguard.replay.labels.stops import StopGroup
from agentguard.replay.report.card import CardReport
from agentguard.replay.report.wording import own_reason, plural

_MAX_RULES = 12
_MESSAGES_SHOWN = 2
_LEAD = 14  # The width of the words before each part of a stop.


def print_stop_figures(report: CardReport) -> None:
    """Prints the headline, which follows the card's name, and the counts of stops and of other fires."""
    stops = report.stops
    say(f"{stops.rate}, in {stops.sessions:,} of {plural(report.result.sessions, 'session')}", "bold")
    if stops.calls:
        say(f"  {stops.summary}")
    if others := ", ".join(f"{action} {number:,}" for action, number in stops.other_fires.items()):
        right = f"; precision {report.other_labels}" if report.other_labels.total else ""
        say(f"  Fires that stopped nothing: {others}{right}")


def print_rules(report: CardReport) -> None:
    """Prints a row for each rule that stopped a call."""
    rules = report.stops.rules
    rows = [
        (f"  {one_line(rule.name, 32)}", f"{rule.calls:,}", f"{rule.sessions:,}", rule.precision.brief)
        for rule in rules[:_MAX_RULES]
    ]
    if rows:
        print_table(("  Rule", "Stops", "Sessions", "Precision"), rows)
    if len(rules) > _MAX_RULES:
        say(f"  and {plural(len(rules) - _MAX_RULES, 'more rule')}, in --json and --html", "dim")


def print_stops(report: CardReport, examples: int) -> None:
    """Prints up to `examples` causes, each with what the operator said and the first call that it stopped."""
    groups = report.stop_examples(examples)
    if not groups:
        return
    say(f"  Stops ({len(groups):,} of {len(report.stop_groups):,}):")
    for group, context in read_contexts(report.archives, groups).items():
        fire, key = group.first, next(iter(group.stops))
        when = f"{fire.time[:16].replace('T', ' ')}  " if fire.time else ""
        labels = [label.label.replace("_", " ") for label in report.labels_of([group.stops])]
        say(f"    {when}{shlex.quote(mask(key))}  {', '.join(labels)}".rstrip(), "dim")
        print_cause(group, context.latest(_MESSAGES_SHOWN if group.lock else 1), indent=6, rows=2)
        excerpt = report.stopped_call(group, fire, 2 * (width() - 30))
        print_excerpt(excerpt, _lead(fire.action.capitalize(), 6), rows=2)
        if len(group.stops) > 1:
            say(f"{'':{6 + _LEAD}}and {plural(len(group.stops) - 1, 'more call')} in this session", "dim")


def print_cause(group: StopGroup, context: StopContext, *, indent: int, rows: int) -> None:
    """Prints the lock or the rule behind a stop, and the operator's words since, each in at most `rows` lines."""
    if group.lock:
        say_wrapped(f'"{group.lock_words}"', _lead("Lock", indent), "cyan", rows=rows)
        if context.says_more_than(group.lock_words):
            print_excerpt(context.lock_message, _lead("Said in", indent), rows=rows)
    else:
        reason = own_reason(group.rule, group.first.reason)
        say_wrapped(f"{group.rule}: {reason}", _lead("Rule", indent), "cyan", rows=rows)
    heading = "Said since" if group.lock else "Said before"
    if context.left_out:
        say_wrapped(f"({plural(context.left_out, 'earlier message')})", _lead(heading, indent), "dim")
        heading = ""
    if not context.said:
        say_wrapped("(nothing)", _lead(heading, indent), "dim")
    for text in context.said:
        say_wrapped(text, _lead(heading, indent)[:-2] + "> ", rows=rows)
        heading = ""


def _lead(word: str, indent: int) -> str:
    return f"{'':{indent}}{word:{_LEAD}}"
