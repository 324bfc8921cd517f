"""What each term contributes to a card's fires, and what dropping it would cost."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from agentguard.events import Message
from agentguard.fires import Fire
from agentguard.replay.labels.accuracy import CardAccuracy
from agentguard.replay.labels.counts import LabelCounts
from agentguard.replay.report.rates import FireRates
from agentguard.triggers import Trigger


@dataclass(frozen=True)
class TermFigures:
    """One term's part in a card's fires.

    Attributes:
        name: The term.
        fires: The number of fires that list it.
        alone: The number of fires that would not have happened without it.
        first_reason: The reason given for its first fire. Empty for a trigger's term, which its file explains.
        precision: The labels of its fires.
        lost_if_dropped: The labels of the fires that would not have happened without it.
        left_if_dropped: The labels of all the card's other fires.
    """

    name: str
    fires: int
    alone: int
    first_reason: str
    precision: LabelCounts
    lost_if_dropped: LabelCounts
    left_if_dropped: LabelCounts

    @property
    def cost_of_dropping(self) -> str:
        """`lost_if_dropped` in words, as in "2 true, 20 false"."""
        lost = self.lost_if_dropped
        return f"{lost.should_fire:,} true, {lost.should_not_fire:,} false" if lost.total else "-"


def term_figures(accuracy: CardAccuracy, rates: FireRates) -> list[TermFigures]:
    """The figures of every term that fired or that the card's trigger has, the busiest first."""
    trigger = accuracy.outcome.card.trigger
    fires = Counter(dict.fromkeys(trigger.terms if trigger else (), 0))
    for terms, count in rates.by_terms.items():
        fires.update(dict.fromkeys(terms, count))

    decisive = _DecisiveTerms(rates)
    alone = decisive.count()
    labels = defaultdict[str, Counter[str]](Counter)
    labels_lost = defaultdict[str, Counter[str]](Counter)
    for label in accuracy.fire_labels:
        fire = accuracy.judged_fires[label.key]
        for term in set(fire.terms):
            labels[term][label.label] += 1
        for term in decisive.of(fire):
            labels_lost[term][label.label] += 1

    first_reasons = {} if trigger else _first_reasons(accuracy.outcome.fires)
    return [
        TermFigures(
            name=term,
            fires=fires[term],
            alone=alone[term],
            first_reason=first_reasons.get(term, ""),
            precision=LabelCounts(labels[term]),
            lost_if_dropped=LabelCounts(labels_lost[term]),
            left_if_dropped=LabelCounts(accuracy.precision.by_label - labels_lost[term]),
        )
        for term in sorted(fires, key=lambda term: (-fires[term], term))
    ]


def _first_reasons(fires: Sequence[Fire]) -> dict[str, str]:
    return {term: fire.reason for fire in reversed(fires) for term in fire.terms}


class _DecisiveTerms:
    """Finds the terms without which a fire would not have happened.

    A fire's list of terms usually tells, so that is worked out once for each combination. Where it does not, the
    trigger is run on the message again.
    """

    def __init__(self, rates: FireRates) -> None:
        self._rates = rates
        self._trigger = rates.outcome.card.trigger
        self._known = {terms: _decisive_by_weight(self._trigger, terms) for terms in rates.by_terms}

    def of(self, fire: Fire) -> Sequence[str]:
        known = self._known[fire.terms]
        if known is not None:
            return known
        event = self._rates.result.event(fire)
        if self._trigger and isinstance(event, Message):
            return self._trigger.decisive(event)
        return ()

    def count(self) -> Counter[str]:
        """For each term, the number of fires in which it was decisive."""
        counts = Counter[str]()
        for terms, fires in self._rates.by_terms.items():
            counts.update(dict.fromkeys(self._known[terms] or (), fires))
        if None in self._known.values():
            for fire in self._rates.outcome.fires:
                if self._known[fire.terms] is None:
                    counts.update(self.of(fire))
        return counts


def _decisive_by_weight(trigger: Trigger | None, terms: tuple[str, ...]) -> Sequence[str] | None:
    """The decisive ones of a fire's terms. None if that depends on what fires do not list: a penalty or a score."""
    if len(set(terms)) < 2:
        return terms[:1]
    if trigger is None:
        return ()
    if trigger.meaning:
        return None
    weights = [trigger.weights.get(term, 0) for term in terms]
    score = sum(weights)
    decisive = [
        term for term, weight in zip(terms, weights, strict=True) if round(score - weight, 9) < trigger.threshold
    ]
    if len(decisive) == len(terms) or min(trigger.weights.values()) > 0:
        return decisive
    return None
