"""Names as a speech recogniser heard them, against the registry that they came from."""

import json
import random
import time
from collections.abc import Iterator
from pathlib import Path

from agentguard.names import Registry
from agentguard.names.files import read_entries
from benchmarks.figures import Figure


def figures(data: Path) -> Iterator[Figure]:
    registry = Registry(read_entries(data / "names" / "registry.json"))
    rows = [json.loads(line) for line in (data / "names" / "heard.jsonl").read_text("utf-8").splitlines()]
    present = [row for row in rows if row["in_registry"]]
    absent = [registry.match(row[form]) for row in rows if not row["in_registry"] for form in ("name", "heard")]
    wrong = sum(registry.match(row["heard"]) not in (None, row["name"]) for row in present)
    found = sum(row["name"] in registry.candidates(row["heard"]) for row in present)
    note = "a third of the rows were read before the matcher was written"
    yield Figure.share("Absent names that pass", sum(map(bool, absent)), len(absent), at_most=0, note=note)
    yield Figure.share("Names matched to the wrong entry", wrong, len(present), note=note)
    yield Figure.share("Right name is the match or in the top three", found, len(present), at_least=0.9, note=note)
    yield Figure.timing("Look-up in 10,000 names", _look_ups([row["heard"] for row in rows]), at_most=5)


def _look_ups(heard: list[str]) -> list[float]:
    """Milliseconds of CPU for each name that has no match, once the registry is loaded."""
    rng = random.Random(7)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    registry = Registry({f"{''.join(rng.choices(syllables, k=4))}-{number % 50}": () for number in range(10_000)})
    registry.candidates("first")
    samples = []
    for name in heard:
        start = time.process_time()
        registry.match(name)
        registry.candidates(name)
        samples.append((time.process_time() - start) * 1000)
    return samples
