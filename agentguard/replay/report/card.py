"""All that is reported about one card: its accuracy, rates, terms, gate decision and examples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from agentguard.fires import Fire
from agentguard.replay.excerpts import Excerpt, make_excerpt
from agentguard.replay.labels.accuracy import CardAccuracy
from agentguard.replay.report.gate import GateDecision, apply_policy
from agentguard.replay.report.policy import Policy
from agentguard.replay.report.rates import FireRates
from agentguard.replay.report.terms import TermFigures, term_figures


@dataclass(frozen=True, eq=False)
class CardReport(CardAccuracy):
    """The figures for one card's `outcome`. Each is worked out when it is first read, so a plain replay stays cheap.

    Attributes:
        name: What the card is called in the report.
        get_policy: Gives the policy. Only `gate` calls it, so a faulty policy file does not stop a plain replay.
    """

    name: str
    get_policy: Callable[[], Policy]

    @cached_property
    def rates(self) -> FireRates:
        """How often the card fired."""
        return FireRates(self.result, self.outcome)

    @cached_property
    def terms(self) -> list[TermFigures]:
        """Each term's part in the fires, the busiest first."""
        return term_figures(self, self.rates)

    @property
    def unused_terms(self) -> list[str]:
        """The names of the trigger's terms that never fired."""
        return [term.name for term in self.terms if not term.fires]

    @cached_property
    def gate(self) -> GateDecision:
        """Whether the policy lets the card go live. Raises InputError if the policy file is faulty."""
        return apply_policy(self.get_policy(), self.name, self.rates, self)

    def excerpt(self, fire: Fire, size: int) -> Excerpt:
        """About `size` characters of the message or call that caused one of the card's fires, with secrets masked."""
        return make_excerpt(self.result.event(fire), self.outcome.card, size)


def pick_examples(fires: Sequence[Fire], size: int) -> list[Fire]:
    """Up to `size` of the fires, spread over the period.

    Fires on machinery may be most of them, so they come last and take at most a third if there are enough others.
    """
    on_machinery = [fire for fire in fires if fire.author == "machine"]
    others = [fire for fire in fires if fire.author != "machine"]
    picked = _at_even_steps(others, size - min(size // 3, len(on_machinery)))
    return picked + _at_even_steps(on_machinery, size - len(picked))


def _at_even_steps(fires: Sequence[Fire], size: int) -> list[Fire]:
    """The middle fire of each of `size` equal stretches."""
    size = min(size, len(fires))
    return [fires[(2 * index + 1) * len(fires) // (2 * size)] for index in range(size)]
