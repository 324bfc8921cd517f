"""What each term contributes to a card's fires."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from agentguard.events import Message
from agentguard.fires import Fire
from agentguard.replay.labels.store import Tally
from agentguard.triggers import Trigger

if TYPE_CHECKING:
    from agentguard.replay.report.results import Result


@dataclass(frozen=True)
class Term:
    name: str
    fires: int
    example: str  # The reason for its first fire, where there is no trigger to look the term up in.
    alone: int  # Fires that would not have happened without it.
    precision: Tally  # The labels on its fires,
    lost: Tally  # on those that dropping it would lose,
    without: Tally  # and on those that would remain.

    @property
    def cost(self) -> str:
        """What dropping it would do to the labelled fires."""
        lost = self.lost
        return f"{lost.hits:,} true, {lost.total - lost.hits:,} false" if lost.total else "-"

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "fires": self.fires,
            "alone": self.alone,
            "precision": self.precision.as_json(),
            "if_dropped": {
                "true_lost": self.lost.hits,
                "false_lost": self.lost.total - self.lost.hits,
                "precision": self.without.share,
            },
        }


def term_table(result: "Result") -> list[Term]:
    """Every term, busiest first."""
    trigger = result.card.trigger
    fires, alone = Counter(dict.fromkeys(trigger.terms if trigger else (), 0)), Counter[str]()
    settled = {terms: _needed(trigger, terms) for terms in result.combinations}

    def needed(fire: Fire) -> Sequence[str]:
        if (known := settled[fire.terms]) is not None:
            return known
        event = result.report.run.event(fire)
        return trigger.decisive(event) if trigger and isinstance(event, Message) else ()

    for terms, count in result.combinations.items():
        fires.update(dict.fromkeys(terms, count))
        alone.update(dict.fromkeys(settled[terms] or (), count))
    if None in settled.values():
        alone.update(term for fire in result.fires if settled[fire.terms] is None for term in needed(fire))

    on, lost = defaultdict[str, Counter[str]](Counter), defaultdict[str, Counter[str]](Counter)
    for label in result.labelled:
        fire = result.judged[label.key]
        for term in set(fire.terms):
            on[term][label.label] += 1
        for term in needed(fire):
            lost[term][label.label] += 1
    reasons = {} if trigger else {term: fire.reason for fire in reversed(result.fires) for term in fire.terms}
    everything = result.precision.counts
    return [
        Term(
            name,
            fires[name],
            reasons.get(name, ""),
            alone[name],
            Tally(on[name]),
            Tally(lost[name]),
            Tally(everything - lost[name]),
        )
        for name in sorted(fires, key=lambda name: (-fires[name], name))
    ]


def _needed(trigger: Trigger | None, terms: tuple[str, ...]) -> Sequence[str] | None:
    """The terms that a fire could not do without. None if that depends on negative weights, which fires do not list."""
    if len(set(terms)) < 2:
        return terms[:1]
    if trigger is None:
        return ()
    weights = [trigger.weights.get(term, 0) for term in terms]
    needed = [
        term for term, own in zip(terms, weights, strict=True) if round(sum(weights) - own, 9) < trigger.threshold
    ]
    return needed if len(needed) == len(terms) or min(trigger.weights.values()) > 0 else None
