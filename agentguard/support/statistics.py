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
_MAX_EXACT_OUTCOMES = 50_000
_SAMPLED_OUTCOMES = 10_000
_ROUNDING = 1e-9
_FINDINGS: dict[Decision, str] = {
    "accept": "the gain is clear of noise",
    "reject": "the drop is clear of noise",
    "unknown": "the difference is within noise",
}


@dataclass(frozen=True)
class Comparison:
    """Scores before and after a change, on the same items and in the scores' own units. Higher is better.

    Attributes:
        items: How many items there are.
        before: The mean score before.
        after: The mean score after.
        change: `after` less `before`.
        low: The lower end of the change's 95% interval.
        high: Its upper end.
        p: How often noise alone moves the score this far in this direction.
        better: The items whose score rose.
        worse: The items whose score fell.
        decision: "accept" for a gain and "reject" for a drop, if `p` is at most `TAIL`. Otherwise "unknown".
        reason: The same in a sentence.
    """

    items: int
    before: float
    after: float
    change: float
    low: float
    high: float
    p: float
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
    low = centre - spread if hits else 0.0
    high = centre + spread if hits < total else 1.0
    return low, high


def bootstrap(groups: Sequence[Sequence[float]], *, seed: int = 0, resamples: int = _RESAMPLES) -> tuple[float, float]:
    """The 95% interval of the mean of the groups' means, with items drawn again within each group.

    Args:
        groups: One value for each item, in one or more groups. For a paired interval, pass differences.
        seed: The same seed gives the same interval.
        resamples: How many times to draw.
    """
    draw = random.Random(seed).choices
    groups = [sorted(group) for group in groups]  # The order in which items came must not matter.
    means = sorted(fmean(sum(draw(group, k=len(group))) / len(group) for group in groups) for _ in range(resamples))
    tail_size = int(TAIL * resamples)
    return means[tail_size], means[-tail_size - 1]


def compare(
    scores: Mapping[str, tuple[float, float]],
    *,
    groups: Mapping[str, Hashable] | None = None,
    seed: int = 0,
    resamples: int = _RESAMPLES,
) -> Comparison:
    """Decides whether scores rose or fell by more than noise would explain.

    The decision rests on a sign-flip test, because a bootstrap interval is too narrow on few items.

    Args:
        scores: Each item's `(before, after)`. Average an item's repeats first: they are not new items.
        groups: Each item's group. If given, every group counts the same whatever its size.
        seed: The same seed gives the same result.
        resamples: How many times to draw for the interval.

    Raises:
        ValueError: If a score is not a finite number.

    Example:
        >>> compare({f"item-{number}": (0, 1) for number in range(6)}).decision
        'accept'
    """
    if not scores:
        return Comparison(0, 0, 0, 0, 0, 0, 1, (), (), "unknown", "there are no paired items")
    grouped = _group_scores(scores, groups)
    before = fmean(fmean(old for old, _ in group) for group in grouped)
    after = fmean(fmean(new for _, new in group) for group in grouped)
    changes = [[new - old for old, new in group] for group in grouped]
    low, high = bootstrap(changes, seed=seed, resamples=resamples)
    p = _sign_flip_p(changes, seed)
    better = tuple(item for item, (old, new) in scores.items() if new > old)
    worse = tuple(item for item, (old, new) in scores.items() if new < old)

    decision = _decide(p, rose=after > before)
    chance = "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
    counts = f"of {len(scores)} items, {len(better)} got better and {len(worse)} worse"
    reason = f"{_FINDINGS[decision]}: {counts} ({chance})"
    return Comparison(len(scores), before, after, after - before, low, high, p, better, worse, decision, reason)


def sign_test(wins: int, total: int) -> float:
    """The chance of at least this many wins if each was a coin's toss: `compare`'s p-value for right-or-wrong items."""
    return math.fsum(_chance_of_heads(total, heads) for heads in range(wins, total + 1))


def _group_scores(
    scores: Mapping[str, tuple[float, float]], groups: Mapping[str, Hashable] | None
) -> list[list[tuple[float, float]]]:
    grouped = defaultdict(list)
    for item in sorted(scores):
        if not all(map(math.isfinite, scores[item])):
            raise ValueError("every score must be a finite number")
        group = groups[item] if groups else None
        grouped[group].append(scores[item])
    return list(grouped.values())


def _decide(p: float, *, rose: bool) -> Decision:
    if p > TAIL:
        return "unknown"
    return "accept" if rose else "reject"


def _sign_flip_p(groups: Sequence[Sequence[float]], seed: int) -> float:
    """The chance of a total change this large, if each item's change was as likely to have had the other sign."""
    changes = [change / len(group) for group in groups for change in group]
    scale = max(map(abs, changes))
    if not scale:
        return 1.0
    observed = abs(math.fsum(changes)) / scale - _ROUNDING * len(changes)
    # Among changes of one size, only the number that are positive matters.
    counts = Counter(round(abs(change) / scale, 9) for change in changes if change)
    count_by_size = dict(sorted(counts.items()))
    if math.prod(count + 1 for count in counts.values()) > _MAX_EXACT_OUTCOMES:
        return _sampled_tail(count_by_size, observed, seed)
    return _exact_tail(count_by_size, observed)


def _exact_tail(count_by_size: Mapping[float, int], observed: float) -> float:
    """The chance that random signs give a total of at least `observed`, from every total that they can give."""
    outcomes = [(0.0, 1.0)]  # Each total so far, with its chance.
    for size, count in count_by_size.items():
        steps = [(size * (2 * heads - count), _chance_of_heads(count, heads)) for heads in range(count + 1)]
        outcomes = [(total + step, chance * step_chance) for total, chance in outcomes for step, step_chance in steps]
    return min(1.0, math.fsum(chance for total, chance in outcomes if total >= observed))


def _sampled_tail(count_by_size: Mapping[float, int], observed: float, seed: int) -> float:
    """An estimate of `_exact_tail`, for when there are too many totals to list."""
    toss_coins = random.Random(seed).getrandbits
    reached = 0
    for _ in range(_SAMPLED_OUTCOMES):
        total = sum(size * (2 * toss_coins(count).bit_count() - count) for size, count in count_by_size.items())
        if total >= observed:
            reached += 1
    return (1 + reached) / (1 + _SAMPLED_OUTCOMES)  # The observed signs count as one outcome.


def _chance_of_heads(coins: int, heads: int) -> float:
    log_ways = math.lgamma(coins + 1) - math.lgamma(heads + 1) - math.lgamma(coins - heads + 1)
    return math.exp(log_ways - coins * math.log(2))
