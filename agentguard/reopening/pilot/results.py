"""Scores a split's logged calls against its sealed key, and gives the results as JSON or as tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from agentguard.bench.tables import FigureTable, Ratio, percent, side_by_side
from agentguard.reopening.pilot.calls import CallKey, CallLog
from agentguard.reopening.pilot.conditions import CONDITIONS, PAIRS, STAGES, Condition, Instance
from agentguard.reopening.pilot.generator import Split
from agentguard.reopening.pilot.metrics import ScoredCase, measure
from agentguard.reopening.pilot.model_lock import ModelLock, read_model_lock
from agentguard.reopening.pilot.study import KeyEntry, Study
from agentguard.support.statistics import compare

# One column of a table: ratios and plain values, by name.
NamedFigures: TypeAlias = dict[str, object]

_PAIRED_HEADINGS = {"1": "stage 1", "2": "stage 2", "both": "both stages"}


@dataclass(frozen=True)
class GroupResults:
    """The results for the sample, or for the controls.

    Attributes:
        instances: How many were scored.
        stages: The metrics and usage, by stage and then by condition.
        both_stages_correct: For each condition, the instances whose route was right at both stages.
        paired: Prose against structure, by pair of conditions and then by "1", "2" or "both" stages.
    """

    instances: int
    stages: dict[int, dict[Condition, NamedFigures]]
    both_stages_correct: dict[Condition, Ratio]
    paired: dict[tuple[Condition, Condition], dict[str, NamedFigures]]

    def as_json(self) -> dict[str, Any]:
        """The results as `--json` gives them."""
        return {
            "instances": self.instances,
            "stages": _to_json(self.stages),
            "both_stages_correct": _to_json(self.both_stages_correct),
            "paired": {" ".join(pair): _to_json(by_stage) for pair, by_stage in self.paired.items()},
        }

    def tables(self) -> Iterator[FigureTable]:
        """The four matched conditions by stage, then their pairs, and last H, which is given more to work from."""
        matched = [condition for condition in CONDITIONS if condition != "H"]
        both = {condition: {"both_stages_correct": ratio} for condition, ratio in self.both_stages_correct.items()}
        for stage, figures in self.stages.items():
            yield side_by_side(f"Stage {stage}", {condition: figures[condition] for condition in matched})
        yield side_by_side("By problem", {condition: both[condition] for condition in matched})
        for (prose, structure), by_stage in self.paired.items():
            columns = {heading: by_stage[stage] for stage, heading in _PAIRED_HEADINGS.items()}
            yield side_by_side(f"Route correct: {prose} against {structure}", columns)
        columns = {"stage 1": self.stages[1]["H"], "stage 2": {**self.stages[2]["H"], **both["H"]}}
        yield side_by_side("H, the full-history reference", columns)


@dataclass(frozen=True)
class SplitResults:
    """The results of a split's run so far.

    Attributes:
        split: Which split it is.
        lock: The model and its settings.
        calls: How many calls were made, reruns included.
        planned: How many instances the split has, apart from controls.
        unfinished: How many instances were begun but have calls still due. They are not scored.
        sample: The results without the controls.
        controls: Those of the controls, or None if none was run.
    """

    split: Split
    lock: ModelLock
    calls: int
    planned: int
    unfinished: int
    sample: GroupResults
    controls: GroupResults | None

    def as_json(self) -> dict[str, Any]:
        """The results as `--json` gives them."""
        return {
            "split": self.split,
            "lock": self.lock.model_dump(),
            "calls": self.calls,
            "planned": self.planned,
            "unfinished": self.unfinished,
            **self.sample.as_json(),
            "controls": self.controls.as_json() if self.controls else None,
        }


def score_split(study: Study, split: Split) -> SplitResults:
    """Scores the instances that have no call still due. Raises `InputError` unless the split is sealed and locked."""
    lock = read_model_lock(study, split)
    log, instances = CallLog(study.run(split), lock), study.instances(split)
    answer_key = {CallKey(entry.instance, entry.condition, entry.stage): entry for entry in study.key(split)}
    finished = [instance for instance in instances if not any(log.due([instance]))]
    sample = [instance for instance in finished if not instance.control]
    controls = [instance for instance in finished if instance.control]
    begun = {call.instance for call in log.attempts.values()}
    return SplitResults(
        split=split,
        lock=lock,
        calls=len(log.attempts),
        planned=sum(not instance.control for instance in instances),
        unfinished=len(begun - {instance.id for instance in finished}),
        sample=_score_group(sample, log, answer_key),
        controls=_score_group(controls, log, answer_key) if controls else None,
    )


def _score_group(instances: Sequence[Instance], log: CallLog, answer_key: Mapping[CallKey, KeyEntry]) -> GroupResults:
    stages: dict[int, dict[Condition, NamedFigures]] = {stage: {} for stage in STAGES}
    correct: dict[tuple[Condition, str], list[bool]] = {}  # By condition and stage: each instance's route was right.
    for condition in CONDITIONS:
        for stage in STAGES:
            cases = list(_cases(instances, condition, stage, log, answer_key))
            stages[stage][condition] = {**measure(cases), **log.usage(instances, condition, stage)}
            correct[condition, str(stage)] = [case.route_correct for case in cases]
        at_each_stage = zip(correct[condition, "1"], correct[condition, "2"], strict=True)
        correct[condition, "both"] = [first and second for first, second in at_each_stage]
    paired = {
        (prose, structure): {
            stage: _compare_formats(correct[prose, stage], correct[structure, stage]) for stage in _PAIRED_HEADINGS
        }
        for prose, structure in PAIRS
    }
    both = {condition: Ratio.of(correct[condition, "both"]) for condition in CONDITIONS}
    return GroupResults(len(instances), stages, both, paired)


def _cases(
    instances: Sequence[Instance],
    condition: Condition,
    stage: int,
    log: CallLog,
    answer_key: Mapping[CallKey, KeyEntry],
) -> Iterator[ScoredCase]:
    for instance in instances:
        if output := log.output(instance, condition, stage):
            expected = answer_key[CallKey(instance.id, condition, stage)]
            yield ScoredCase(output, expected, reference=answer_key[CallKey(instance.id, "H", stage)])


def _compare_formats(prose: Sequence[bool], structure: Sequence[bool]) -> NamedFigures:
    """Takes whether each instance was right in each format. `change` is structure less prose, in points."""
    pairs = list(zip(prose, structure, strict=True))
    comparison = compare({str(index): pair for index, pair in enumerate(pairs)})
    change = {"change": comparison.change, "low": comparison.low, "high": comparison.high}
    return {
        "both": Ratio(pairs.count((True, True)), len(pairs)),
        "prose_only": Ratio(pairs.count((True, False)), len(pairs)),
        "structure_only": Ratio(pairs.count((False, True)), len(pairs)),
        "neither": Ratio(pairs.count((False, False)), len(pairs)),
        **{name: percent(share) if pairs else "undefined" for name, share in change.items()},
    }


def _to_json(value: object) -> object:
    if isinstance(value, Ratio):
        return value.as_json()
    if isinstance(value, dict):
        return {str(key): _to_json(inner) for key, inner in value.items()}
    return value
