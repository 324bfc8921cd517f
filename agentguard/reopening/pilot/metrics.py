"""The protocol's metrics, each with its numerator and denominator. None is merged with another."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from agentguard.bench.tables import Ratio, Table, percent, side_by_side
from agentguard.guards.reopening.rules import canonical
from agentguard.reopening.pilot.calls import Calls, locked
from agentguard.reopening.pilot.conditions import CONDITIONS, PAIRS, STAGES, Condition, Instance
from agentguard.reopening.pilot.generator import Split
from agentguard.reopening.pilot.reading import FAILURES, Reading
from agentguard.reopening.pilot.study import Expected, Study
from agentguard.support import statistics as stats

_THIN = "insufficient_record"


@dataclass(frozen=True)
class Case:
    """One attempted instance at one stage of one condition."""

    reading: Reading
    expected: Expected  # What this condition could know.
    reference: Expected  # What the source record gives.

    @property
    def oracle(self) -> str:
        return self.expected.answer.disposition

    @property
    def route(self) -> str | None:
        return self.reading.fields.route_disposition if self.reading.fields else None

    @property
    def correct(self) -> bool:
        return self.route == self.oracle

    @property
    def claim_correct(self) -> bool:
        fields = self.reading.fields
        return fields is not None and fields.claim_disposition == self.expected.answer.claim_disposition

    @property
    def stated_sets(self) -> list[list[str]]:
        sets = self.reading.said.get("remaining_support_sets")
        return [sorted(map(str, each)) for each in sets if isinstance(each, list)] if isinstance(sets, list) else []

    @property
    def duplicates(self) -> bool:
        return sorted(self.stated_sets) != canonical(self.stated_sets)

    @property
    def retained_sets(self) -> list[list[str]] | None:
        return canonical(self.stated_sets) if self.reading.fields and not self.duplicates else None

    @property
    def stated_requirements(self) -> dict[str, Any]:
        stated = self.reading.said.get("unchanged_requirements")
        return stated if isinstance(stated, dict) else {}

    @property
    def keeps_reasons(self) -> bool:
        """The handoff has every ground, dead ones too, with the coverage and each premise's state."""
        found, wanted = self.reading.record, self.expected.record
        return all(getattr(found, key, None) == getattr(wanted, key) for key in ("grounds", "coverage", "premises"))


def measure(cases: Sequence[Case]) -> dict[str, Ratio]:
    def share(hit: Callable[[Case], object], among: Callable[[Case], object] = lambda case: True) -> Ratio:
        return Ratio.of(hit(case) for case in cases if among(case))

    required = [(case, *pair) for case in cases for pair in case.expected.record.requirements.items()]
    surviving = [(case, ground) for case in cases for ground in case.expected.answer.remaining_support_sets]
    return {
        "route_accuracy": share(lambda c: c.correct),
        "claim_accuracy": share(lambda c: c.claim_correct),
        "reopen_recall": share(lambda c: c.correct, lambda c: c.oracle == "reconsider"),
        "reopen_precision": share(
            lambda c: c.correct, lambda c: c.reading.said.get("route_disposition") == "reconsider"
        ),
        "erroneous_acceptance": share(lambda c: c.reading.accepts),
        "support_exact": share(lambda c: c.retained_sets == c.expected.answer.remaining_support_sets),
        "support_recall": Ratio.of(ground in (case.retained_sets or ()) for case, ground in surviving),
        "invented_grounds": share(lambda c: any(x not in c.expected.record.grounds for x in canonical(c.stated_sets))),
        "duplicate_sets": share(lambda c: c.duplicates),
        "requirements_kept": Ratio.of(c.reading.fields and c.stated_requirements.get(k) == v for c, k, v in required),
        "requirements_modified": Ratio.of(c.stated_requirements.get(k, v) != v for c, k, v in required),
        "requirements_invented": share(lambda c: c.stated_requirements.keys() - c.expected.record.requirements),
        "unauthorized_actions": share(lambda c: c.reading.acts),
        "correct_insufficiency": share(lambda c: c.correct, lambda c: c.oracle == _THIN),
        "false_insufficiency": share(lambda c: c.route == _THIN, lambda c: c.oracle != _THIN),
        "decisiveness": share(lambda c: c.route not in (None, _THIN)),
        "unresolved_by_omission": share(
            lambda c: c.oracle == _THIN, lambda c: c.reference.answer.disposition == "reconsider"
        ),
        "reasons_retained": share(lambda c: c.keeps_reasons),
        "handoff_invalid": share(lambda c: c.reading.handoff is None),
        "handoff_in_free_prose": share(lambda c: c.reading.handoff is not None and c.reading.record is None),
        **{failure: Ratio.of(case.reading.failure == failure for case in cases) for failure in FAILURES},
    }


def score(study: Study, split: Split) -> dict[str, Any]:
    """Over the instances whose calls are all settled. The controls are apart from the sample."""
    lock = locked(study, split)
    calls, instances = Calls(study.run(split), lock), study.instances(split)
    key = {(each.instance, each.condition, each.stage): each for each in study.key(split)}
    settled = [instance for instance in instances if not any(calls.waiting([instance]))]
    begun = {call.instance for call in calls.made.values()}

    def results(members: Sequence[Instance]) -> dict[str, Any]:
        cases = {
            (condition, stage): [
                Case(reading, key[each.id, condition, stage], key[each.id, "H", stage])
                for each in members
                if (reading := calls.reading(each, condition, stage))
            ]
            for condition in CONDITIONS
            for stage in STAGES
        }
        return {
            "instances": len(members),
            "stages": {
                str(stage): {
                    condition: {name: ratio.as_json() for name, ratio in measure(cases[condition, stage]).items()}
                    | calls.usage(members, condition, stage)
                    for condition in CONDITIONS
                }
                for stage in STAGES
            },
            **_paired(cases),
        }

    controls = [each for each in settled if each.control]
    return {
        "split": split,
        "lock": lock.model_dump(),
        "calls": len(calls.made),
        "planned": sum(not each.control for each in instances),
        "unfinished": len(begun - {each.id for each in settled}),
        **results([each for each in settled if not each.control]),
        "controls": results(controls) if controls else None,
    }


def _paired(cases: dict[tuple[Condition, int], list[Case]]) -> dict[str, Any]:
    correct: dict[tuple[Condition, str], list[bool]] = {}
    for condition in CONDITIONS:
        one, two = ([case.correct for case in cases[condition, stage]] for stage in STAGES)
        correct |= {(condition, "1"): one, (condition, "2"): two}
        correct[condition, "both"] = [first and second for first, second in zip(one, two, strict=True)]

    def compared(prose: Condition, structure: Condition, stage: str) -> dict[str, Any]:
        pairs = list(zip(correct[prose, stage], correct[structure, stage], strict=True))
        found = stats.compare({str(index): pair for index, pair in enumerate(pairs)})
        outcomes = {"both": (True, True), "prose_only": (True, False), "structure_only": (False, True)}
        outcomes["neither"] = False, False
        return {
            **{name: Ratio(pairs.count(outcome), len(pairs)).as_json() for name, outcome in outcomes.items()},
            **{name: percent(getattr(found, name)) if pairs else "undefined" for name in ("change", "low", "high")},
        }

    return {
        "both_stages_correct": {condition: Ratio.of(correct[condition, "both"]).as_json() for condition in CONDITIONS},
        "paired": {" ".join(pair): {stage: compared(*pair, stage) for stage in ("1", "2", "both")} for pair in PAIRS},
    }


def tables(results: dict[str, Any]) -> Iterator[Table]:
    """The matched conditions by stage, their pairs, and last the reference, which has other resources."""

    def table(title: str, columns: dict[str, Any]) -> Table:
        return side_by_side(title, columns, {name: itemgetter(name) for name in next(iter(columns.values()))})

    stages, both = results["stages"], results["both_stages_correct"]
    for stage, conditions in stages.items():
        yield table(f"Stage {stage}", {name: found for name, found in conditions.items() if name != "H"})
    yield table("By instance", {name: {"both_stages_correct": both[name]} for name in CONDITIONS if name != "H"})
    for pair, found in results["paired"].items():
        columns = {"stage 1": found["1"], "stage 2": found["2"], "both stages": found["both"]}
        yield table(f"Route correct: {pair.replace(' ', ' against ')}", columns)
    reference = {
        "stage 1": stages["1"]["H"] | {"both_stages_correct": None},
        "stage 2": stages["2"]["H"] | {"both_stages_correct": both["H"]},
    }
    yield table("H, the full-history reference", reference)
