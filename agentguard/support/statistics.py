"""Intervals, and the one rule that says whether a change is clear of noise."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean
from typing import Literal, TypeAlias

Decision: TypeAlias = Literal["accept", "reject", "unknown"]

# The chance left in each tail, so that intervals are 95% and a null edit is accepted at most 2.5% of the time.
TAIL = 0.025

_RESAMPLES = 2000
_EXACT_OUTCOMES = 50_000
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Comparison:
    """Two arms on the same items, in the units of their scores. Higher is better."""

    items: int
    before: float
    after: float
    change: float
    low: float
    high: float
    p: float  # How often noise alone moves the score this far in this direction.
    better: tuple[str, ...]
    worse: tuple[str, ...]
    decision: Decision
    reason: str


def wilson(hits: int, total: int) -> tuple[float, float]:
    """The 95% interval of a proportion. With no trials it is (0, 1)."""
    if not 0 <= hits <= total:
        raise ValueError(f"{hits} hits in {total} trials is not a proportion")
    z = NormalDist().inv_cdf(1 - TAIL)
    centre = (hits + z * z / 2) / (total + z * z)
    spread = z * math.sqrt(hits * (total - hits) / (total or 1) + z * z / 4) / (total + z * z)
    return (centre - spread if hits else 0.0), (centre + spread if hits < total else 1.0)


def bootstrap(groups: Sequence[Sequence[float]], *, seed: int = 0, resamples: int = _RESAMPLES) -> tuple[float, float]:
    """The 95% interval of the mean of the groups' means, with items drawn again within each group.

    Pass one value for each item, and differences between two arms to get a paired interval.
    """
    draw = random.Random(seed).choices
    groups = [sorted(group) for group in groups]  # The order in which items came must not matter.
    means = sorted(fmean(sum(draw(group, k=len(group))) / len(group) for group in groups) for _ in range(resamples))
    cut = int(TAIL * resamples)
    return means[cut], means[-cut - 1]


def compare(
    scores: Mapping[str, tuple[float, float]],
    *,
    groups: Mapping[str, Hashable] | None = None,
    seed: int = 0,
    resamples: int = _RESAMPLES,
) -> Comparison:
    """Decides on each item's `(before, after)` scores. Average an item's repeats first: they are not new items.

    With `groups`, which gives each item's group, every group weighs the same whatever its size.
    The decision rests on a sign-flip test, because a bootstrap interval is too narrow on few items.
    """
    if not scores:
        return Comparison(0, 0, 0, 0, 0, 0, 1, (), (), "unknown", "there are no paired items")
    if not all(math.isfinite(score) for pair in scores.values() for score in pair):
        raise ValueError("every score must be a finite number")
    members: dict[Hashable, list[tuple[float, float]]] = defaultdict(list)
    for item in sorted(scores):
        members[groups[item] if groups else None].append(scores[item])
    before, after = (fmean(fmean(pair[arm] for pair in pairs) for pairs in members.values()) for arm in (0, 1))
    changes = [[new - old for old, new in pairs] for pairs in members.values()]
    low, high = bootstrap(changes, seed=seed, resamples=resamples)
    p = _sign_flip([change / len(group) for group in changes for change in group], seed)
    better = tuple(item for item, (old, new) in scores.items() if new > old)
    worse = tuple(item for item, (old, new) in scores.items() if new < old)

    decision: Decision = "unknown" if p > TAIL else "accept" if after > before else "reject"
    finding = {
        "accept": "the gain is clear of noise",
        "reject": "the drop is clear of noise",
        "unknown": "the difference is within noise",
    }[decision]
    chance = "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
    reason = f"{finding}: of {len(scores)} items, {len(better)} got better and {len(worse)} worse ({chance})"
    return Comparison(len(scores), before, after, after - before, low, high, p, better, worse, decision, reason)


def _sign_flip(changes: Sequence[float], seed: int) -> float:
    """If an edit does nothing, each item's change was as likely to have the other sign."""
    scale = max(map(abs, changes))
    if not scale:
        return 1.0
    observed = abs(math.fsum(changes)) / scale - _ROUNDING * len(changes)
    sizes = sorted(Counter(round(abs(change) / scale, 9) for change in changes if change).items())
    if math.prod(count + 1 for _, count in sizes) > _EXACT_OUTCOMES:
        coins, draws = random.Random(seed).getrandbits, 5 * _RESAMPLES
        totals = (sum(size * (2 * coins(count).bit_count() - count) for size, count in sizes) for _ in range(draws))
        return (1 + sum(total >= observed for total in totals)) / (1 + draws)
    outcomes = [(0.0, 1.0)]
    for size, count in sizes:
        flips = [(size * (2 * heads - count), _binomial(count, heads)) for heads in range(count + 1)]
        outcomes = [(total + step, chance * share) for total, chance in outcomes for step, share in flips]
    return min(1.0, math.fsum(chance for total, chance in outcomes if total >= observed))


def _binomial(coins: int, heads: int) -> float:
    ways = math.lgamma(coins + 1) - math.lgamma(heads + 1) - math.lgamma(coins - heads + 1)
    return math.exp(ways - coins * math.log(2))
