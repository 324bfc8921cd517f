"""How often the decision rule accepts an edit, in a seeded simulation.

    python benchmarks/decisions.py [TRIALS]

Each reply is an independent coin, which is the noisiest case: real items that are hard in both arms cancel out.
Exits with 1 if a null edit is accepted more than 5% of the time, or a 20-point gain on 128 items less than 80%.
"""

import random
import sys
from typing import NamedTuple

from agentguard.support.statistics import compare


class Rates(NamedTuple):
    accepted: float
    rejected: float
    higher_mean: float  # What a rule that accepts any higher mean would take.


def simulate(items: int, before: float, after: float, *, repeats: int = 1, trials: int = 2000, seed: int = 0) -> Rates:
    coin = random.Random(seed).random

    def score(skill: float) -> float:
        return sum(coin() < skill for _ in range(repeats)) / repeats

    groups = {str(item): item % 2 for item in range(items)}
    # The decision does not read the interval, so one resample will do.
    results = [
        compare({item: (score(before), score(after)) for item in groups}, groups=groups, resamples=1)
        for _ in range(trials)
    ]
    return Rates(
        sum(result.decision == "accept" for result in results) / trials,
        sum(result.decision == "reject" for result in results) / trials,
        sum(result.change > 1e-9 for result in results) / trials,
    )


def main(trials: int) -> int:
    nulls = [(items, skill, skill, 1) for items in (4, 8, 16, 32, 128) for skill in (0.5, 0.85)]
    nulls += [(8, 0.5, 0.5, 3), (32, 0.5, 0.5, 2)]
    gains = [(128, 0.4, 0.6, 1), (128, 0.7, 0.9, 1), (128, 0.4, 0.6, 2), (32, 0.4, 0.6, 1), (128, 0.6, 0.4, 1)]
    missed = False
    print("items  repeats  before  after  accepted  rejected  any higher mean")
    for seed, (items, before, after, repeats) in enumerate(nulls + gains):
        rates = simulate(items, before, after, repeats=repeats, trials=trials, seed=seed)
        print(
            f"{items:5}  {repeats:7}  {before:6.0%}  {after:5.0%}  "
            f"{rates.accepted:8.1%}  {rates.rejected:8.1%}  {rates.higher_mean:15.1%}"
        )
        missed |= before == after and rates.accepted > 0.05
        missed |= after > before and items == 128 and rates.accepted < 0.8
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000))
