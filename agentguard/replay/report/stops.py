"""How often a blocking card stopped a call: in all, and rule by rule."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

from agentguard.replay.labels.accuracy import CardAccuracy
from agentguard.replay.labels.counts import LabelCounts
from agentguard.replay.labels.stops import StopGroup, is_stop
from agentguard.replay.report.wording import format_rate, plural


@dataclass(frozen=True)
class RuleFigures:
    """One rule's stops, by cause and session, and the labels that they have."""

    name: str
    groups: list[StopGroup]
    precision: LabelCounts

    @property
    def calls(self) -> int:
        """How many calls it stopped."""
        return len({key for group in self.groups for key in group.stops})

    @property
    def sessions(self) -> int:
        """In how many sessions."""
        return len({group.first.session for group in self.groups})


@dataclass(frozen=True, eq=False)
class StopFigures:
    """The blocks and holds of one card. A call counts once, however many rules it goes against."""

    accuracy: CardAccuracy

    @cached_property
    def calls(self) -> int:
        """How many calls it stopped."""
        return len({key for group in self.accuracy.stop_groups for key in group.stops})

    @cached_property
    def sessions(self) -> int:
        """In how many sessions."""
        return len({group.first.session for group in self.accuracy.stop_groups})

    @property
    def per_1000_calls(self) -> float | None:
        """Stops for every 1,000 tool calls. None if there was no call."""
        all_calls = self.accuracy.result.tool_calls
        return 1000 * self.calls / all_calls if all_calls else None

    @property
    def rate(self) -> str:
        """The same in words, as in "0.21 stops per 1,000 calls"."""
        return f"{format_rate(self.per_1000_calls or 0)} stops per 1,000 calls"

    @property
    def summary(self) -> str:
        """The counts in words, as in "9 calls stopped (block 7, hold 2), or 8 without repeats"."""
        actions = Counter(fire.action for fire in self.accuracy.judged_fires.values())
        words = f"{plural(self.calls, 'call')} stopped ({', '.join(f'{name} {n:,}' for name, n in actions.items())})"
        causes = len(self.accuracy.stop_groups)
        return f"{words}, or {causes:,} without repeats" if causes < self.calls else words

    @cached_property
    def other_fires(self) -> dict[str, int]:
        """The card's fires that stopped nothing, such as locks taken, by action."""
        return dict(Counter(fire.action for fire in self.accuracy.outcome.fires if not is_stop(fire)).most_common())

    @cached_property
    def rules(self) -> list[RuleFigures]:
        """The figures of each rule, the busiest first. A card that lists its rules has those with no stop too."""
        parts = () if self.accuracy.is_filtered else self.accuracy.outcome.card.parts
        by_rule = defaultdict[str, list[StopGroup]](list, {part.name: [] for part in parts})
        for group in self.accuracy.stop_groups:
            by_rule[group.rule].append(group)
        rules = [
            RuleFigures(name, groups, LabelCounts.of(self.accuracy.labels_of(group.stops for group in groups)))
            for name, groups in by_rule.items()
        ]
        return sorted(rules, key=lambda rule: (-rule.calls, rule.name))
