"""All that is reported about one card: its accuracy, rates, terms, gate decision and examples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, zip_longest

from agentguard.fires import Fire
from agentguard.replay.excerpts import Excerpt, call_excerpt, make_excerpt
from agentguard.replay.labels.accuracy import CardAccuracy
from agentguard.replay.labels.stops import StopGroup
from agentguard.replay.labels.store import fire_key
from agentguard.replay.report.gate import GateDecision, apply_policy
from agentguard.replay.report.policy import Policy
from agentguard.replay.report.rates import FireRates
from agentguard.replay.report.stops import StopFigures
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
    def stops(self) -> StopFigures:
        """How often it blocked or held a call, and by which rules."""
        return StopFigures(self)

    @property
    def headline(self) -> str:
        """The rate that matters most: a blocking card's stops, or else fires, as in "16.3 a day"."""
        return self.stops.rate if self.blocking else str(self.rates)

    @property
    def model_calls(self) -> int:
        """The extra calls that the card's re-check would have made to the host's model. Replay makes none."""
        recheck = self.outcome.card.recheck
        if recheck is None:
            return 0
        attached = (fire for fire in self.outcome.fires if fire.action == "attach" and fire.author == "operator")
        return recheck.calls * len(set(map(fire_key, attached)))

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
        """Whether the policy lets the card go live, whatever the filter. Raises InputError if the policy is faulty."""
        if self.is_filtered:
            return replace(self, outcome=replace(self.outcome, fires=self.all_fires)).gate
        return apply_policy(self.get_policy(), self.name, self.rates, self)

    def excerpt(self, fire: Fire, size: int) -> Excerpt:
        """About `size` characters of the message or call that caused one of the card's fires, with secrets masked."""
        return make_excerpt(self.result.event(fire), self.outcome.card, size)

    def label_of(self, fire: Fire) -> str:
        """The label of a fire's message or call, or an empty string."""
        label = self.labels.get(fire_key(fire)) if self.labels else None
        return label.label if label else ""

    def stopped_call(self, group: StopGroup, fire: Fire, size: int) -> Excerpt:
        """The same for one of a group's stops, with the words of its lock highlighted."""
        return call_excerpt(self.result.event(fire), group.lock_words, size)

    def examples(self, fires: Sequence[Fire], size: int) -> list[Fire]:
        """Up to `size` of these fires of the card's, spread over the period, and none that was set aside.

        Fires on machinery may be most of them, so they come last and take at most a third if there are enough others.
        """
        if self.hidden:
            fires = [fire for fire in fires if fire_key(fire) not in self.hidden]
        on_machinery = [fire for fire in fires if fire.author == "machine"]
        others = [fire for fire in fires if fire.author != "machine"]
        picked = _at_even_steps(others, size - min(size // 3, len(on_machinery)))
        return picked + _at_even_steps(on_machinery, size - len(picked))

    def stop_examples(self, size: int) -> list[StopGroup]:
        """Up to `size` of the groups of stops, in order. Each rule has one before any has two."""
        by_rule = [[group for group in rule.groups if self.hidden.isdisjoint(group.stops)] for rule in self.stops.rules]
        in_turns = filter(None, chain.from_iterable(zip_longest(*by_rule)))
        picked = set(islice(in_turns, size))
        return [group for group in self.stop_groups if group in picked]


def _at_even_steps(fires: Sequence[Fire], size: int) -> list[Fire]:
    """The middle fire of each of `size` equal stretches."""
    size = min(size, len(fires))
    return [fires[(2 * index + 1) * len(fires) // (2 * size)] for index in range(size)]
