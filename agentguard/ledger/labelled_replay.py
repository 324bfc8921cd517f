"""Scores a change on unseen labels, and says which to ask for next.

Only a message or call on which the two versions disagree can tell them apart, so those are the items.
"""

from collections import Counter
from dataclasses import replace
from itertools import count
from typing import ClassVar, NamedTuple

from agentguard.ledger.changes import RecordedChange
from agentguard.ledger.decisions import needed_p
from agentguard.ledger.evaluators import EvaluatorFailed, Scores, choose_card
from agentguard.ledger.held_out import HeldOutLabels, original, with_set_aside
from agentguard.ledger.proposals import item_id
from agentguard.ledger.replay_settings import ReplaySettings
from agentguard.ledger.targets import Trial, try_candidate
from agentguard.receipts import Receipts
from agentguard.replay.excerpts import plain_text
from agentguard.replay.labels.sampling import SampledEvent, pick, read_sample
from agentguard.replay.labels.store import split_key
from agentguard.replay.report.card import CardReport
from agentguard.replay.report.gate import GateDecision
from agentguard.replay.report.wording import plural
from agentguard.support.files import digest
from agentguard.support.statistics import sign_test
from agentguard.workspace import Workspace

# Before any label, a candidate is expected to be right in this share of the disagreements, as if from four labels.
_HOPED_SHARE, _HOPE_WEIGHT = 0.85, 4
_FEWEST_AT_ONCE, _MOST_AT_ONCE = 3, 100
_GATE_BATCH = 5
_TEXT_CHARS = 1200


class _Disagreements(NamedTuple):
    """Where the versions differ, in the order in which to label, by what a label there is worth."""

    proving: list[str]
    unlabelled: list[str]
    tuning: Counter[str]  # How many labels prove nothing, by the reason.
    total: int


class LabelledReplay:
    """Replays both versions of a card once. It can then be asked for labels to gather, and for scores, in turns.

    Args:
        workspace: The workspace.
        change: The proposed change.
        settings: What to replay.
        card: The card to score, if the change affects several.

    Attributes:
        tested: The replay, with the candidate's report first.
    """

    name: ClassVar[str] = "replay"

    def __init__(
        self, workspace: Workspace, change: RecordedChange, settings: ReplaySettings, card: str | None = None
    ) -> None:
        self._workspace, self._settings = workspace, settings
        with try_candidate(workspace, change.target, Receipts(workspace).payload(change.after)) as self._trial:
            old, new = choose_card(change, self._trial, card)
            self.tested = settings.run(workspace, [new, old] if old else [new])
        fired = (key for report in self.tested.reports for key in report.fired_on)
        self._held_out = HeldOutLabels(workspace, change, self._trial, self.candidate.labels, fired)
        self._unevaluated = next((cause for each in self.tested.result.outcomes for cause in each.unevaluated), None)
        self._motives = set(change.need("failure").data["items"])

    @property
    def candidate(self) -> CardReport:
        """The candidate's part of the replay."""
        return self.tested.reports[0]

    def can_decide(self, change: RecordedChange) -> bool:
        """Whether there are as many unseen labels as a decision needs at the least, and as were last asked for."""
        fewest = max(_labels_to_decide(1, needed_p(self._workspace, change)), _labels_asked_for(change))
        return len(self._disagreements().proving) >= fewest

    def gate(self, change: RecordedChange) -> GateDecision:
        """What the policy check would say of the candidate, with the labels as they are now."""
        labels = self.candidate.labels
        return replace(self.candidate, labels=with_set_aside(labels) if change.decision == "accept" else labels).gate

    def to_label(self, change: RecordedChange) -> list[SampledEvent]:
        """What to label next: unseen disagreements, or once the change is accepted, what the policy check lacks.

        The number is fixed by the last evaluation. Stopping as soon as the labels look good would let luck through.
        """
        if self._unevaluated:  # No label could make up for that.
            return []
        if change.decision == "accept":
            unlabelled = [key for key in self.candidate.to_sample if key not in self.candidate.labels]
            keys = pick(unlabelled, _GATE_BATCH, seed=0) if self.gate(change).needs_only_labels else []
        else:
            found = self._disagreements()
            wanted = _labels_asked_for(change) or _labels_to_decide(_HOPED_SHARE, needed_p(self._workspace, change))
            keys = found.unlabelled[: max(wanted - len(found.proving), 0)]
        return read_sample(self.tested.reports, keys)

    def score(self, workspace: Workspace, change: RecordedChange, trial: Trial) -> Scores:
        """Scores each unseen disagreement: 1 for the version that agrees with its label, and 0 for the other."""
        if trial.alongside != self._trial.alongside:
            raise EvaluatorFailed("a file of the card's was edited during the evaluation")
        found = self._disagreements()
        pairs = {_item(key): self._pair(key) for key in found.proving}
        better = sum(after > before for before, after in pairs.values())
        task_version = digest(sorted(pairs.items()))
        limit = needed_p(workspace, change, task_version)
        doubt = self._doubt(found, fewest=_labels_to_decide(1, limit))
        is_settled = not doubt and sign_test(max(better, len(pairs) - better), len(pairs)) <= limit
        needed = 0
        if found.total and not (is_settled or self._unevaluated):
            needed = _more_labels(better, len(pairs), limit if doubt else limit / 2)  # A failed comparison is a try.
        held_out = {
            "labels": found.proving,
            "disagreements": found.total,
            "tuning": found.tuning.total(),
            "unseen": len(found.unlabelled),
            "needed": needed,
            "edited_since": self._held_out.edited_since,
            "unevaluated": self._unevaluated is not None,
        }
        return Scores(
            pairs=pairs,
            task_version=task_version,
            texts={_item(key): self._text(key) for key in found.proving},
            cards=[self.candidate.name],
            doubt=doubt,
            details={**self._settings.stored(), "held_out": held_out},
        )

    def _sides(self) -> list[list[str]]:
        """Where only the candidate acts, and where only the live version does. Repeats and copies count once."""
        sides = []
        for report in self.tested.reports:
            others = {key for other in self.tested.reports if other is not report for key in other.compared_fires}
            groups = report.judgements if report.blocking else ([key] for key in report.compared_fires)
            unshared = ([key for key in group if key not in others] for group in groups)
            # Of a stop's repeats, and of a message's copies, one that has a label stands for all.
            firsts = sorted((min(group, key=self._lacks_label) for group in unshared if group), key=self._lacks_label)
            keys = {original(key): key for key in reversed(firsts)}.values()
            sides.append(pick(keys, len(keys), seed=0))
        return sides

    def _disagreements(self) -> _Disagreements:
        sides = self._sides()
        found = _Disagreements([], [], Counter(), sum(map(len, sides)))
        places: dict[str, float] = {}
        for side in sides:
            unseen = []
            for key in side:
                label, objection = self._held_out.label(key), self._held_out.objection(key)
                if objection and label:
                    found.tuning[objection] += 1
                elif not objection and (label.should_fire is not None if label else _item(key) not in self._motives):
                    unseen.append(key)
            # Each side is spread over the whole order, so that any batch has both in proportion.
            unseen.sort(key=self._lacks_label)
            places.update((key, (number + 0.5) / len(unseen)) for number, key in enumerate(unseen))
        for key in sorted(places, key=places.__getitem__):
            (found.proving if self._held_out.label(key) else found.unlabelled).append(key)
        return found

    def _lacks_label(self, key: str) -> bool:
        return self._held_out.label(key) is None

    def _pair(self, key: str) -> tuple[float, float]:
        label = self._held_out.label(key)
        candidate_is_right = label is not None and label.should_fire == (key in self.candidate.compared_fires)
        return float(not candidate_is_right), float(candidate_is_right)

    def _text(self, key: str) -> str:
        report = next(report for report in self.tested.reports if key in report.compared_fires)
        return plain_text(report.excerpt(report.compared_fires[key], _TEXT_CHARS))

    def _doubt(self, found: _Disagreements, fewest: int) -> str | None:
        """Why these labels cannot decide, if they cannot."""
        if self._unevaluated:
            return f"the evaluator failed: {self._unevaluated}"
        if not found.total:
            return "on these archives it does nothing that is not done already"
        if len(found.proving) >= fewest:
            return self._lopsided(found)
        reason = f"it has {plural(len(found.proving), 'label')} on unseen messages, and a decision needs {fewest}"
        if found.tuning:
            causes_in_words = ", ".join(f"{number:,} {cause}" for cause, number in found.tuning.most_common())
            reason += f". Labels that could have shaped the edit do not count: {causes_in_words}"
        return reason

    def _lopsided(self, found: _Disagreements) -> str | None:
        """Labels that were drawn from one version's fires say nothing of where only the other fires."""
        for report, whose in zip(self.tested.reports, ("the candidate", "the live version"), strict=False):
            labelled = sum(key in report.compared_fires for key in found.proving)
            unlabelled = sum(key in report.compared_fires for key in found.unlabelled)
            share = (labelled + unlabelled) / (len(found.proving) + len(found.unlabelled))
            if share > 0.25 and labelled / len(found.proving) < share / 2:
                return (
                    f"the labels are lopsided: only {whose} acts on {share:.0%} of the disagreements, "
                    f"and on {labelled:,} of the {len(found.proving):,} that are labelled"
                )
        return None


def _item(key: str) -> str:
    return item_id(*split_key(key))


def _labels_asked_for(change: RecordedChange) -> int:
    """How many unseen labels, in all, the change's last evaluation wanted. 0 if there was none."""
    held_out = change.held_out
    return len(held_out["labels"]) + held_out["needed"] if held_out else 0


def _more_labels(better: int, labelled: int, limit: float) -> int:
    """About how many more labels will decide either way, if they go as these `labelled` ones have."""
    share = (better + _HOPED_SHARE * _HOPE_WEIGHT) / (labelled + _HOPE_WEIGHT)
    more = _labels_to_decide(max(share, 1 - share), limit) - labelled
    return min(max(more, _FEWEST_AT_ONCE), _MOST_AT_ONCE)


def _labels_to_decide(share: float, limit: float) -> int:
    """The fewest labels that give a p-value within `limit`, if this share of them favours one version."""
    return next(size for size in count(1) if size > 10 * _MOST_AT_ONCE or sign_test(int(share * size), size) <= limit)
