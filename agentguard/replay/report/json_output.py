"""A backtest as `replay --json` prints it. Users' scripts rely on these keys, which docs/replay.md lists."""

from collections.abc import Sequence
from typing import Any

from agentguard.fires import Fire
from agentguard.replay.excerpts import plain_text
from agentguard.replay.labels.accuracy import CardAccuracy
from agentguard.replay.labels.stops import StopGroup
from agentguard.replay.labels.store import fire_key
from agentguard.replay.report.backtest import Backtest
from agentguard.replay.report.card import CardReport
from agentguard.replay.report.comparison import CardComparison, UnsharedFires
from agentguard.replay.report.terms import TermFigures

_EXAMPLE_CHARS = 300


def backtest_json(backtest: Backtest, *, examples: int, gate: bool) -> dict[str, Any]:
    """The whole output, with up to `examples` fires for each card, and with the gate's decisions if `gate`."""
    result, period, comparison = backtest.result, backtest.period, backtest.comparison
    output = {
        "v": 1,
        "messages": result.messages,
        "tool_calls": result.tool_calls,
        "sessions": result.sessions,
        "days": period.days if period else None,
        "period": [str(period.first), str(period.last)] if period else None,
        "formats": result.formats,
        "duplicates": result.duplicates,
        "skipped": result.skipped,
        "damaged": [{"place": damage.place, "cause": damage.cause} for damage in result.damaged],
        "warnings": backtest.warnings,
        "results": [_card_json(report, examples, gate) for report in backtest.reports],
        "comparison": _comparison_json(comparison, examples) if comparison else None,
    }
    if gate:
        return {"verdict": backtest.verdict, **output}
    return output


def misses_json(accuracy: CardAccuracy) -> dict[str, Any] | None:
    """The value of the `misses` key, here and in `label --json`. None if no sample of misses is labelled."""
    estimate = accuracy.miss_estimate
    if estimate is None:
        return None
    return {
        **accuracy.miss_sample.as_json(),
        "missed": estimate.missed,
        "missed_low": estimate.low,
        "missed_high": estimate.high,
    }


def _card_json(report: CardReport, examples: int, gate: bool) -> dict[str, Any]:
    outcome, card, rates = report.outcome, report.outcome.card, report.rates
    output = {
        "name": report.name,
        "card_hash": card.hash,
        "trigger": card.trigger.id if card.trigger else None,
        "configured": card.configured,
        "fires": len(outcome.fires),
        "per_day": rates.per_day,
        "per_1000": rates.per_1000,
        "by_author": rates.by_author,
        "by_action": rates.by_action,
        "by_day": dict(sorted(rates.by_day.items())),
        "by_term": {term.name: term.fires for term in report.terms},
        "terms": [_term_json(term) for term in report.terms],
        "never_fired": report.unused_terms,
        "precision": report.precision.as_json(),
        "stops": _stops_json(report, examples) if report.blocking else None,
        "misses": misses_json(report),
        "model_calls": report.model_calls,
        "unevaluated": outcome.unevaluated,
        "examples": _examples_json(report, report.examples(outcome.fires, examples)),
    }
    if gate:
        output["gate"] = report.gate.as_json()
    return output


def _stops_json(report: CardReport, examples: int) -> dict[str, Any]:
    stops = report.stops
    return {
        "calls": stops.calls,
        "per_1000_calls": stops.per_1000_calls,
        "sessions": stops.sessions,
        "causes": len(report.stop_groups),
        "by_rule": {
            rule.name: {"calls": rule.calls, "sessions": rule.sessions, "precision": rule.precision.as_json()}
            for rule in stops.rules
        },
        "other_fires": stops.other_fires,
        "other_precision": report.other_labels.as_json(),
        "examples": [_stop_json(report, group) for group in report.stop_examples(examples)],
    }


def _stop_json(report: CardReport, group: StopGroup) -> dict[str, Any]:
    [example] = _examples_json(report, [group.first])
    return {**example, "rule": group.rule, "lock": group.lock_words or None, "keys": list(group.stops)}


def _term_json(term: TermFigures) -> dict[str, Any]:
    return {
        "name": term.name,
        "fires": term.fires,
        "alone": term.alone,
        "precision": term.precision.as_json(),
        "if_dropped": {
            "true_lost": term.lost_if_dropped.should_fire,
            "false_lost": term.lost_if_dropped.should_not_fire,
            "precision": term.left_if_dropped.share,
        },
    }


def _examples_json(report: CardReport, fires: Sequence[Fire]) -> list[dict[str, Any]]:
    return [
        {
            "time": fire.time,
            "session": fire.session,
            "message": fire.message,
            "call": fire.call,
            "author": fire.author,
            "action": fire.action,
            "reason": fire.reason,
            "terms": fire.terms,
            "text": plain_text(report.excerpt(fire, _EXAMPLE_CHARS)),
        }
        for fire in fires
    ]


def _comparison_json(comparison: CardComparison, examples: int) -> dict[str, Any]:
    return {
        "before": comparison.before.name,
        "after": comparison.after.name,
        "kept": comparison.kept,
        "gained": _unshared_json(comparison.gained, examples),
        "lost": _unshared_json(comparison.lost, examples),
    }


def _unshared_json(unshared: UnsharedFires, examples: int) -> dict[str, Any]:
    return {
        "fires": len(unshared.fires),
        "by_author": unshared.by_author,
        "labels": unshared.labels.as_json()["labels"],
        "examples": _examples_json(unshared.report, unshared.examples(examples)),
        "keys": [fire_key(fire) for fire in unshared.fires],
    }
