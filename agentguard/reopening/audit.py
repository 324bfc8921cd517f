"""Counts what is lost when a summary keeps the verdict and the names of the reasons, but not how they combine."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TypeAlias

from agentguard.errors import InputError
from agentguard.guards.reopening.prose import either
from agentguard.guards.reopening.rules import live

Rule: TypeAlias = list[list[str]]

NAMES = "pqrst"  # Six premises have 7,828,354 rules.


@dataclass(frozen=True)
class Ambiguity:
    """Two rules that compress alike, and an update after which only the first still excludes."""

    excludes: Rule
    reopens: Rule
    names: list[str]
    supported: list[str]

    def in_words(self) -> str:
        gone = " and ".join(name for name in self.names if name not in self.supported)
        return (
            f"Record A rules a route out on: {either(self.excludes)}.\n"
            f"Record B rules it out on: {either(self.reopens)}.\n"
            f'Both are summarised as "ruled out; reasons: {", ".join(self.names)}". Now withdraw {gone}.\n'
            "Under A the route is still ruled out. Under B it may be reconsidered. The summary cannot tell which."
        )


@dataclass(frozen=True)
class Audit:
    premises: int
    rules: int
    pairs: int
    compressed_inputs: int
    ambiguous_inputs: int
    minimum_errors: int
    example: Ambiguity | None


def audit(premises: int = 3) -> Audit:
    """Enumerates every rule and update. The first verdict is taken with every premise supported."""
    if not 1 <= premises <= len(NAMES):
        raise InputError(f"--premises must be from 1 to {len(NAMES)}: beyond that there are millions of rules")
    names = NAMES[:premises]
    subsets = [list(subset) for size in range(premises + 1) for subset in combinations(names, size)]
    updates = {tuple(kept): {name: "supported" if name in kept else "withdrawn" for name in names} for kept in subsets}
    rules = list(antichains(subsets))
    # For each compressed input: the rules behind it that reopen the route, and those that still exclude it.
    inputs: dict[tuple[bool, tuple[str, ...], tuple[str, ...]], tuple[list[Rule], list[Rule]]]
    inputs = defaultdict(lambda: ([], []))
    for rule in rules:
        first = bool(live(rule, updates[tuple(names)]))
        union = tuple(sorted({name for ground in rule for name in ground}))
        for supported, states in updates.items():
            inputs[first, union, supported][bool(live(rule, states))].append(rule)
    ambiguous = {key: sides for key, sides in inputs.items() if all(sides)}
    examples = (
        Ambiguity(excludes[0], reopens[0], list(union), list(supported))
        for (_, union, supported), (reopens, excludes) in ambiguous.items()
    )
    return Audit(
        premises=premises,
        rules=len(rules),
        pairs=len(rules) * len(updates),
        compressed_inputs=len(inputs),
        ambiguous_inputs=len(ambiguous),
        minimum_errors=sum(min(map(len, sides)) for sides in ambiguous.values()),
        example=min(examples, key=lambda each: (len(each.names), each.names, each.supported), default=None),
    )


def antichains(subsets: Sequence[list[str]]) -> Iterator[Rule]:
    """Every family in which no set contains another. `subsets` come smallest first."""
    yield []
    for index, first in enumerate(subsets):
        for rest in antichains([later for later in subsets[index + 1 :] if not set(first) <= set(later)]):
            yield [first, *rest]
