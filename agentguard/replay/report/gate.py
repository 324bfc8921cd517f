"""The replay gate: pass, fail or unknown, by the policy. Too little evidence is never a pass."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

from agentguard.replay.report.policy import Policy, Rules
from agentguard.replay.report.results import Result, count, figure

# A note does not change the verdict.
Status: TypeAlias = Literal["fail", "unknown", "pass", "note"]
_WORST_FIRST: tuple[Status, ...] = ("fail", "unknown", "pass", "note")
# Past this share of fires from terms that no label covers, the labels say too little about the trigger.
_UNCOVERED = 0.25


class Check(NamedTuple):
    rule: str
    status: Status
    reason: str


@dataclass(frozen=True)
class Gate:
    result: Result
    policy: Policy
    checks: tuple[Check, ...]

    @property
    def verdict(self) -> Status:
        return next((check.status for check in self.checks if check.status in ("fail", "unknown")), "pass")

    @property
    def reasons(self) -> list[str]:
        """Why it did not pass, or else why it did. Notes come last."""
        wanted = {"note", "pass"} if self.verdict == "pass" else {"note", "fail", "unknown"}
        return [check.reason for check in self.checks if check.status in wanted]

    def as_json(self) -> dict[str, Any]:
        card = self.result.card
        return {
            "verdict": self.verdict,
            "reasons": self.reasons,
            "checks": [check._asdict() for check in self.checks],
            "per_day": self.result.per_day,
            "card_hash": card.hash,
            "trigger_hash": card.trigger.hash if card.trigger else None,
            "policy_hash": self.policy.hash,
        }


def judge(result: Result, policy: Policy) -> Gate:
    if not result.card.configured:
        return Gate(result, policy, (Check("replay", "unknown", "The card is unconfigured: it names no tools yet."),))
    rules = policy.rules(*policy_names(result))
    checks = [check for part in (_rate, _machinery, _precision, _help, _evidence) for check in part(result, rules)]
    return Gate(result, policy, tuple(sorted(checks, key=lambda check: _WORST_FIRST.index(check.status))))


def policy_names(result: Result) -> list[str]:
    """The names under which a policy may set rules for it, the most general first."""
    if not result.card.trigger:
        return [result.name, result.card.name]
    return [result.card.trigger.name, result.card.name, result.name, result.version]


def _rate(result: Result, rules: Rules) -> Iterator[Check]:
    rule, limit, report = "max_fires_per_day", rules.max_fires_per_day, result.report
    if limit is None:
        return
    if result.per_day is None:
        yield Check(rule, "unknown", "The archive has no timestamps, so fires a day cannot be told.")
        return
    active = len(report.run.by_day)
    when_active = result.by_day.total() / active
    if result.per_day > limit:
        yield Check(rule, "fail", f"{figure(result.per_day)} fires a day is over the limit of {limit:g}.")
    elif when_active > limit and active < (report.days or 0) / 2:
        reason = f"Most days have no messages. On the others, {figure(when_active)} fires a day is over the limit"
        yield Check(rule, "unknown", f"{reason} of {limit:g}. Choose a period of steady use with --since and --until.")
    elif result.by_day.total() < len(result.fires) / 2:
        yield Check(rule, "unknown", "Most fires have no timestamp, so fires a day cannot be told.")
    else:
        yield Check(rule, "pass", f"{figure(result.per_day)} fires a day is within the limit of {limit:g}.")


def _machinery(result: Result, rules: Rules) -> Iterator[Check]:
    fires, limit = result.by_author["machine"], rules.max_machine_fires
    if limit is not None:
        reason = f"{count(fires, 'fire')} on machinery; the limit is {limit:,}." if fires else "No fire on machinery."
        yield Check("max_machine_fires", "fail" if fires > limit else "pass", reason)


def _precision(result: Result, rules: Rules) -> Iterator[Check]:
    rule, least, precision = "min_precision", rules.min_precision, result.precision
    if not least:
        return
    if not precision.total:
        yield Check(rule, "unknown", "Precision is unknown: no fire is labelled.")
        return
    low, high = precision.interval
    if high < least:
        yield Check(rule, "fail", f"Precision is {precision}, below the {least:.0%} needed.")
    elif low < least:
        yield Check(rule, "unknown", f"Precision is {precision}, which may be either side of the {least:.0%} needed.")
    elif (uncovered := _uncovered(result)) > _UNCOVERED:
        reason = f"Precision is {precision}, but {uncovered:.0%} of the fires come from terms with no labelled fire."
        yield Check(rule, "unknown", reason)
    else:
        yield Check(rule, "pass", f"Precision is {precision}, above the {least:.0%} needed.")
    drawn_for = {label.drawn_for for label in result.labelled}
    if len(result.labelled) < len(result.judged) and not drawn_for & {result.version, ""}:
        yield Check(
            rule, "note", "The labels were drawn for other versions, so they leave out what only this one catches."
        )


def _uncovered(result: Result) -> float:
    if not result.card.trigger:
        return 0
    covered = {term for label in result.labelled for term in result.judged[label.key].terms}
    return sum(covered.isdisjoint(fire.terms) for fire in result.judged.values()) / len(result.judged)


def _help(result: Result, rules: Rules) -> Iterator[Check]:
    rule, least, labels = "min_helpful", rules.min_helpful or 0, result.precision
    if not labels.total:
        if least:
            yield Check(rule, "unknown", "Without labels, nothing shows that the card could have helped.")
        return
    kind = " (wrong pushback)" if "wrong_pushback" in result.labels.choices(result.card) else ""
    reason = f"The card could have helped on {labels.helpful:,} of {count(labels.total, 'labelled fire')}{kind}"
    if not labels.helpful:
        reason = f"No labelled fire was one where the card could have helped{kind}: {labels.breakdown}"
    if labels.helpful < least:
        status: Status = "fail" if labels.total >= (rules.min_labels or 0) else "unknown"
        yield Check(rule, status, f"{reason}; the policy asks for {least:,}.")
    else:
        yield Check(rule, "pass" if labels.helpful else "note", f"{reason}.")


def _evidence(result: Result, rules: Rules) -> Iterator[Check]:
    run = result.report.run
    for rule, least, found, noun in (
        ("min_labels", rules.min_labels, result.precision.total, "labelled fire"),
        ("min_days", rules.min_days, len(run.by_day), "active day"),
    ):
        if least:
            yield Check(
                rule, "pass" if found >= least else "unknown", f"{count(found, noun)}; the policy asks for {least:,}."
            )
    errors = sum(fires for terms, fires in result.combinations.items() if terms == ("error",))
    if errors and not (result.card.trigger and "error" in result.card.trigger.terms):
        yield Check("replay", "fail", f"The guard raised an error {count(errors, 'time')}.")
    if not run.messages["operator"]:
        yield Check("replay", "unknown", "The archive has no operator message.")
    for cause, times in result.unevaluated.items():
        yield Check("replay", "unknown", f"{count(times, 'event')} could not be evaluated: {cause}.")
    if run.skipped:
        yield Check("replay", "note", f"{count(run.skipped, 'damaged line')} could not be read.")
