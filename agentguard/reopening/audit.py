"""Counts what is lost when a summary keeps the verdict and the names of the reasons, but not how they combine."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple, TypeAlias

from agentguard.errors import InputError
from agentguard.guards.reopening.prose import either
from agentguard.guards.reopening.rules import live

# A record's grounds: alternatives, each a list of premises that must all be supported.
ExclusionRule: TypeAlias = list[list[str]]

_PREMISE_NAMES = "pqrst"  # Six premises have 7,828,354 rules.


@dataclass(frozen=True)
class Ambiguity:
    """Two rules with the same summary, and an update after which they disagree.

    Attributes:
        excludes: The rule that still excludes the route.
        reopens: The rule that no longer does.
        names: The premises that both rules name.
        supported: The premises that the update leaves supported.
    """

    excludes: ExclusionRule
    reopens: ExclusionRule
    names: list[str]
    supported: list[str]

    def in_words(self) -> str:
        """The example in four lines of prose."""
        gone = " and ".join(name for name in self.names if name not in self.supported)
        return (
            f"Record A rules a route out on: {either(self.excludes)}.\n"
            f"Record B rules it out on: {either(self.reopens)}.\n"
            f'Both are summarised as "ruled out; reasons: {", ".join(self.names)}". Now withdraw {gone}.\n'
            "Under A the route is still ruled out. Under B it may be reconsidered. The summary cannot tell which."
        )


@dataclass(frozen=True)
class Audit:
    """What summaries lose, over every rule on some number of premises.

    Attributes:
        premises: How many premises the rules range over.
        rules: How many rules there are.
        pairs: How many pairs there are of a rule and an update, which withdraws any subset of the premises.
        compressed_inputs: How many of those can be told apart once the rule is summarised.
        ambiguous_inputs: Those behind which some rules still exclude the route and others reopen it.
        minimum_errors: The fewest pairs that anyone must get wrong who sees only the compressed inputs.
        example: The smallest ambiguity, or None if there is none.
    """

    premises: int
    rules: int
    pairs: int
    compressed_inputs: int
    ambiguous_inputs: int
    minimum_errors: int
    example: Ambiguity | None


class _CompressedInput(NamedTuple):
    """All that the reader of a summary knows after an update."""

    excluded_at_first: bool
    names: tuple[str, ...]
    supported: tuple[str, ...]


@dataclass
class _RulesByOutcome:
    """The rules behind one compressed input, by what they say of the route after the update."""

    excluding: list[ExclusionRule] = field(default_factory=list)
    reopening: list[ExclusionRule] = field(default_factory=list)


def audit(premises: int = 3) -> Audit:
    """Enumerates every rule and update on that many premises. Raises `InputError` unless it is from 1 to 5."""
    if not 1 <= premises <= len(_PREMISE_NAMES):
        raise InputError(
            f"--premises must be from 1 to {len(_PREMISE_NAMES)}: beyond that there are millions of possible records"
        )
    names = _PREMISE_NAMES[:premises]
    subsets = [list(subset) for size in range(premises + 1) for subset in combinations(names, size)]
    rules = list(_every_rule(subsets))
    inputs = _group_by_compressed_input(rules, names, subsets)
    ambiguous = {known: behind for known, behind in inputs.items() if behind.excluding and behind.reopening}
    return Audit(
        premises=premises,
        rules=len(rules),
        pairs=len(rules) * len(subsets),
        compressed_inputs=len(inputs),
        ambiguous_inputs=len(ambiguous),
        minimum_errors=sum(min(len(behind.excluding), len(behind.reopening)) for behind in ambiguous.values()),
        example=_smallest_example(ambiguous),
    )


def _every_rule(subsets: Sequence[list[str]]) -> Iterator[ExclusionRule]:
    """Every rule: each family of these sets in which none contains another. `subsets` come smallest first."""
    yield []
    for index, first in enumerate(subsets):
        for rest in _every_rule([later for later in subsets[index + 1 :] if not set(first) <= set(later)]):
            yield [first, *rest]


def _group_by_compressed_input(
    rules: Sequence[ExclusionRule], names: str, subsets: Sequence[list[str]]
) -> dict[_CompressedInput, _RulesByOutcome]:
    """Tries each rule with each subset of the premises left supported. At first, all are supported."""
    all_supported = dict.fromkeys(names, "supported")
    all_withdrawn = dict.fromkeys(names, "withdrawn")
    updates = {tuple(subset): all_withdrawn | dict.fromkeys(subset, "supported") for subset in subsets}
    inputs: dict[_CompressedInput, _RulesByOutcome] = defaultdict(_RulesByOutcome)
    for rule in rules:
        excluded_at_first = bool(live(rule, all_supported))
        named = tuple(sorted({name for ground in rule for name in ground}))
        for supported, states in updates.items():
            behind = inputs[_CompressedInput(excluded_at_first, named, supported)]
            if live(rule, states):
                behind.excluding.append(rule)
            else:
                behind.reopening.append(rule)
    return inputs


def _smallest_example(ambiguous: Mapping[_CompressedInput, _RulesByOutcome]) -> Ambiguity | None:
    if not ambiguous:
        return None
    smallest = min(ambiguous, key=lambda known: (len(known.names), known.names, known.supported))
    behind = ambiguous[smallest]
    return Ambiguity(behind.excluding[0], behind.reopening[0], list(smallest.names), list(smallest.supported))
