"""The replay gate: holds a card's figures to the policy, and says pass, fail or unknown.

Too little evidence is never a pass. For a blocking card, every rule counts its stops and none of its other fires.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, TypeAlias

from agentguard.replay.labels.accuracy import CardAccuracy
from agentguard.replay.report.policy import Policy, PolicyRules, policy_names
from agentguard.replay.report.rates import FireRates, replayed_period
from agentguard.replay.report.stops import StopFigures
from agentguard.replay.report.wording import format_rate, plural

# A note does not change the verdict.
GateStatus: TypeAlias = Literal["fail", "unknown", "pass", "note"]
_WORST_FIRST: tuple[GateStatus, ...] = ("fail", "unknown", "pass", "note")
# Past this share of fires from terms with no labelled fire, the labels say too little about the trigger.
_MAX_UNLABELLED_SHARE = 0.25
_LABEL_RULES = ("min_precision", "min_labels", "min_helpful")


class GateCheck(NamedTuple):
    """How a card did on one rule of the policy. The rule is "replay" for a fault in the replay itself."""

    rule: str
    status: GateStatus
    reason: str


@dataclass(frozen=True)
class GateDecision:
    """The gate's checks of one card, the worst first, with the rate and the file hashes that a receipt records."""

    checks: tuple[GateCheck, ...]
    per_day: float | None
    card_hash: str
    trigger_hash: str | None
    policy_hash: str

    @property
    def verdict(self) -> GateStatus:
        """Whether the card may go live: "pass", "fail" or "unknown"."""
        return worst_status(check.status for check in self.checks)

    @property
    def reasons(self) -> list[str]:
        """Why it did not pass, or else why it did. Notes come last."""
        wanted = {"note", "pass"} if self.verdict == "pass" else {"note", "fail", "unknown"}
        return [check.reason for check in self.checks if check.status in wanted]

    @property
    def obstacles(self) -> list[GateCheck]:
        """The checks that keep it from passing."""
        return [check for check in self.checks if check.status in ("fail", "unknown")]

    @property
    def needs_only_labels(self) -> bool:
        """Whether it has not passed, and more labels could settle all that is in the way."""
        open_questions = [check.status == "unknown" and check.rule in _LABEL_RULES for check in self.obstacles]
        return bool(open_questions) and all(open_questions)

    def as_json(self) -> dict[str, Any]:
        """The decision as `replay --gate --json` prints it and an install's receipt stores it."""
        return {
            "verdict": self.verdict,
            "reasons": self.reasons,
            "checks": [check._asdict() for check in self.checks],
            "per_day": self.per_day,
            "card_hash": self.card_hash,
            "trigger_hash": self.trigger_hash,
            "policy_hash": self.policy_hash,
        }


def worst_status(statuses: Iterable[GateStatus]) -> GateStatus:
    """The overall verdict: "fail" if any is, or else "unknown" if any is, or else "pass"."""
    return min(["pass", *statuses], key=_WORST_FIRST.index)


def apply_policy(policy: Policy, name: str, rates: FireRates, accuracy: CardAccuracy) -> GateDecision:
    """Checks the figures of one card, which is reported as `name`, against the policy's rules for it."""
    card = accuracy.outcome.card
    if card.configured:
        rules = policy.rules(*policy_names(card, name))
        counted = rates
        if accuracy.blocking:
            counted = FireRates(rates.result, replace(rates.outcome, fires=list(accuracy.judged_fires.values())))
        checks = [
            *_check_rate(counted, rules, _noun(accuracy)),
            *(_check_stops(accuracy, rules) if accuracy.blocking else _check_machinery(rates, rules)),
            *_check_precision(accuracy, rules),
            *_check_helpfulness(accuracy, rules),
            *_check_minimum("min_labels", rules.min_labels, accuracy.precision.total, f"labelled {_noun(accuracy)}"),
            *_check_minimum("min_days", rules.min_days, len(rates.result.by_day), "active day"),
            *_check_replay(rates),
        ]
    else:
        checks = [GateCheck("replay", "unknown", "The card is unconfigured: it names no tools yet.")]
    return GateDecision(
        checks=tuple(sorted(checks, key=lambda check: _WORST_FIRST.index(check.status))),
        per_day=rates.per_day,
        card_hash=card.hash,
        trigger_hash=card.trigger.hash if card.trigger else None,
        policy_hash=policy.hash,
    )


def _noun(accuracy: CardAccuracy) -> str:
    return "stop" if accuracy.blocking else "fire"


def _check_rate(rates: FireRates, rules: PolicyRules, noun: str) -> Iterator[GateCheck]:
    rule, limit = "max_fires_per_day", rules.max_fires_per_day
    if limit is None:
        return
    period = replayed_period(rates.result)
    if period is None or rates.per_day is None:
        yield GateCheck(rule, "unknown", f"The archive has no timestamps, so {noun}s a day cannot be told.")
        return
    dated_fires, active_days = rates.by_day.total(), len(rates.result.by_day)
    per_active_day = dated_fires / active_days
    if rates.per_day > limit:
        yield GateCheck(rule, "fail", f"{format_rate(rates.per_day)} {noun}s a day is over the limit of {limit:g}.")
    elif per_active_day > limit and active_days < period.days / 2:
        reason = (
            f"Most days have no messages. On the others, {format_rate(per_active_day)} {noun}s a day is over the limit "
            f"of {limit:g}. Choose a period of steady use with --since and --until."
        )
        yield GateCheck(rule, "unknown", reason)
    elif dated_fires < len(rates.outcome.fires) / 2:
        yield GateCheck(rule, "unknown", f"Most {noun}s have no timestamp, so {noun}s a day cannot be told.")
    else:
        yield GateCheck(rule, "pass", f"{format_rate(rates.per_day)} {noun}s a day is within the limit of {limit:g}.")


def _check_stops(accuracy: CardAccuracy, rules: PolicyRules) -> Iterator[GateCheck]:
    """The rate of a blocking card's stops, and any rule of its own that the others' precision would hide."""
    stops, limit = StopFigures(accuracy), rules.max_stops_per_1000_calls
    if not stops.calls:
        yield GateCheck("replay", "note", "It stopped no call here, so nothing shows whether its stops are right.")
    if limit is not None:
        rule, over = "max_stops_per_1000_calls", (stops.per_1000_calls or 0) > limit
        reason = f"{stops.rate} is {'over' if over else 'within'} the limit of {limit:g}."
        yield GateCheck(rule, "fail" if over else "pass", reason)
    minimum = rules.min_precision or 0
    for figures in stops.rules:
        if len(stops.rules) > 1 and figures.precision.total and figures.precision.interval[1] < minimum:
            reason = f"The precision of {figures.name} is {figures.precision}, below the {minimum:.0%} needed."
            yield GateCheck("min_precision", "fail", reason)


def _check_machinery(rates: FireRates, rules: PolicyRules) -> Iterator[GateCheck]:
    rule, limit = "max_machine_fires", rules.max_machine_fires
    if limit is None:
        return
    fires = rates.by_author["machine"]
    if not fires:
        yield GateCheck(rule, "pass", "No fire on machine text.")
        return
    reason = f"{plural(fires, 'fire')} on machine text; the limit is {limit:,}."
    yield GateCheck(rule, "fail" if fires > limit else "pass", reason)


def _check_precision(accuracy: CardAccuracy, rules: PolicyRules) -> Iterator[GateCheck]:
    rule, minimum, precision = "min_precision", rules.min_precision, accuracy.precision
    if not minimum:
        return
    if not precision.total:
        yield GateCheck(rule, "unknown", f"Precision is unknown: no {_noun(accuracy)} is labelled.")
        return
    low, high = precision.interval
    measured, needed = f"Precision is {precision}", f"the {minimum:.0%} needed"
    if high < minimum:
        yield GateCheck(rule, "fail", f"{measured}, below {needed}.")
    elif (precision.share or 0) < minimum and _every_stop_is_judged(accuracy):
        # Stops are rare, so there may be too few for a narrow interval. With all of them judged, nothing is estimated.
        reason = f"Every stop is labelled, and {precision.should_fire} of {precision.total} were right: below {needed}."
        yield GateCheck(rule, "fail", reason)
    elif low < minimum:
        yield GateCheck(rule, "unknown", f"{measured}, which may be either side of {needed}.")
    elif (share := _share_from_unlabelled_terms(accuracy)) > _MAX_UNLABELLED_SHARE:
        reason = f"{measured}, but {share:.0%} of the fires come from terms with no labelled fire."
        yield GateCheck(rule, "unknown", reason)
    else:
        yield GateCheck(rule, "pass", f"{measured}, above {needed}.")

    drawn_for = {label.drawn_for for label in accuracy.fire_labels}
    if accuracy.has_unlabelled_fires and drawn_for.isdisjoint({accuracy.version, ""}):
        reason = "The labels were drawn for other versions, so they leave out what only this one catches."
        yield GateCheck(rule, "note", reason)


def _every_stop_is_judged(accuracy: CardAccuracy) -> bool:
    labels = accuracy.labels
    return accuracy.blocking and all(
        any(key in labels and labels[key].should_fire is not None for key in group) for group in accuracy.judgements
    )


def _share_from_unlabelled_terms(accuracy: CardAccuracy) -> float:
    """The share of a trigger's fires that have no term in common with any labelled fire."""
    if not accuracy.outcome.card.trigger:
        return 0
    fires = accuracy.judged_fires
    labelled_terms = {term for label in accuracy.fire_labels for term in fires[label.key].terms}
    return sum(labelled_terms.isdisjoint(fire.terms) for fire in fires.values()) / len(fires)


def _check_helpfulness(accuracy: CardAccuracy, rules: PolicyRules) -> Iterator[GateCheck]:
    """Catches a card that is precise and useless. With the rule off, that is still noted."""
    if accuracy.blocking and (rules.min_helpful or 0) <= 1 and rules.min_precision:
        return  # A right stop always helps, so precision has said this already.
    rule, minimum, labels = "min_helpful", rules.min_helpful or 0, accuracy.precision
    if not labels.total:
        if minimum:
            yield GateCheck(rule, "unknown", "Without labels, nothing shows that the card could have helped.")
        return
    finding = _describe_helpfulness(accuracy)
    if labels.helpful >= minimum:
        yield GateCheck(rule, "pass" if labels.helpful else "note", f"{finding}.")
        return
    enough_labels = labels.total >= (rules.min_labels or 0)
    yield GateCheck(rule, "fail" if enough_labels else "unknown", f"{finding}; the policy asks for {minimum:,}.")


def _describe_helpfulness(accuracy: CardAccuracy) -> str:
    labels = accuracy.precision
    which = " (wrong pushback)" if "wrong_pushback" in accuracy.choices else ""
    if not labels.helpful:
        return f"No labelled fire was one where the card could have helped{which}: {labels.breakdown}"
    return f"The card could have helped on {labels.helpful:,} of {plural(labels.total, 'labelled fire')}{which}"


def _check_minimum(rule: str, minimum: int | None, found: int, noun: str) -> Iterator[GateCheck]:
    """A rule that asks for an amount of evidence. Too little is unknown, not a failure."""
    if minimum:
        reason = f"{plural(found, noun)}; the policy asks for {minimum:,}."
        yield GateCheck(rule, "pass" if found >= minimum else "unknown", reason)


def _check_replay(rates: FireRates) -> Iterator[GateCheck]:
    """Faults that cast doubt on the figures, whatever the policy says."""
    result, trigger = rates.result, rates.outcome.card.trigger
    # The engine logs a guard's error as a fire with the one term "error". A trigger may have such a term too.
    errors = rates.by_terms[("error",)]
    if errors and not (trigger and "error" in trigger.terms):
        yield GateCheck("replay", "fail", f"The guard raised an error {plural(errors, 'time')}.")
    if not result.messages["operator"]:
        yield GateCheck("replay", "unknown", "The archive has no operator message.")
    for cause, events in rates.outcome.unevaluated.items():
        yield GateCheck("replay", "unknown", f"{plural(events, 'event')} could not be evaluated: {cause}.")
    if result.skipped:
        yield GateCheck("replay", "note", f"{plural(result.skipped, 'damaged line')} could not be read.")
