"""The learned challenge triggers and `agentguard learn`, each on sources that it was not fitted to."""

import json
import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from agentguard.events import Message
from agentguard.replay.labels.learned_files import learned_file
from agentguard.replay.labels.learning import ROUND, Learner, as_matrix, margins
from agentguard.replay.labels.rereading import ReplayedArchives
from agentguard.replay.labels.store import Label, Labels, split_key
from agentguard.replay.run.encoding import encode_ahead
from agentguard.semantic.cache import VectorCache
from agentguard.semantic.encoders import load_encoder
from agentguard.semantic.fitting import ALWAYS_FITTED, Examples, Fit, fit
from agentguard.semantic.meaning import vector_of
from agentguard.triggers import Trigger
from agentguard.workspace import SHIPPED, Workspace
from benchmarks.figures import Figure
from benchmarks.figures.pushback import made_up

VERSIONS = {"3.0.0": "english", "3.0.0-multilingual": "multilingual"}
# Chosen before any of their messages was read. No choice of encoder, features or threshold was made on them.
SET_ASIDE = {"agentv", "cockpit", "insights", "oasst_intl", "packmind"}
NOT_ENGLISH = {"kekyo", "oasst_intl"}
FALSE_FIRES = 0.015  # Under the 2% that is wanted, because thresholds drift between people.
SCRATCH = Path(tempfile.gettempdir(), "agentguard-benchmark")  # Keeps the vectors from run to run.
PATTERNS = Trigger(SHIPPED / "triggers" / "challenge@2.0.0.yaml")
FAILURE = r"""
name: failure
version: 1.0.0
terms:
  keyword: '\b(error|fail\w*|broken|not work\w*|n''t work|still)\b'
"""


class Row(NamedTuple):
    text: str
    label: str
    source: str = ""
    is_random: bool = False
    is_unseen: bool = False  # The patterns of 2.0.0 were not tuned on its source.

    @property
    def message(self) -> Message:
        return Message(author="operator", text=self.text)


def real_rows(data: Path) -> list[Row]:
    rows = []
    for name in ("challenge.jsonl", "challenge-more.jsonl"):
        for row in map(json.loads, (data / "language" / name).read_text("utf-8").splitlines()):
            rows.append(Row(row["text"], row["label"], row["source"], row["sample"] == "random", "more" in name))
    return rows


def fit_challenge(rows: list[Row], encoder: str) -> tuple[list[Row], Fit]:
    """Fits these rows and the made-up ones. Each source that the patterns never saw is left out in turn."""
    written = [Row(message.text, label) for label, message in made_up("challenge.txt", "challenge_training.txt")]
    rows = [row for row in rows if row.label != "unclear"] + written
    messages, cache = [row.message for row in rows], VectorCache(SCRATCH)
    encode_ahead(messages, PATTERNS, encoder, cache)
    folds = {source: fold for fold, source in enumerate(sorted({row.source for row in rows if row.is_unseen}))}
    examples = Examples(
        vectors=as_matrix(vector_of(encoder, PATTERNS.visible(message), cache) for message in messages),
        margins=margins(PATTERNS, encoder, messages),
        labels=np.array([int(row.label == "challenge") for row in rows]),
        folds=np.array([folds.get(row.source, ALWAYS_FITTED) for row in rows]),
        counts=np.array([float(row.is_random) for row in rows]),
    )
    return rows, fit(examples, FALSE_FIRES)


def as_trigger(text: str) -> Trigger:
    """Loads a trigger's text as a user would its file, but with the benchmark's vectors."""
    SCRATCH.mkdir(exist_ok=True)
    (SCRATCH / "trigger.yaml").write_text(text, "utf-8")
    trigger = Trigger(SCRATCH / "trigger.yaml")
    if trigger.meaning:
        trigger.meaning.cache = VectorCache(SCRATCH)
    return trigger


def shares(rows: list[Row], fired: list[bool], method: str, column: str) -> Iterator[Figure]:
    for language, english in (("English", True), ("other languages", False)):
        pairs = [pair for pair in zip(rows, fired, strict=True) if (pair[0].source not in NOT_ENGLISH) == english]
        caught = [fire for row, fire in pairs if row.label == "challenge"]
        wrong = [fire for row, fire in pairs if row.label != "challenge" and row.is_random]
        has_target = english and column == "3.0.0"
        at_least, at_most = (0.7, 0.02) if has_target else (None, None)
        yield Figure.share(
            f"Caught, {language}", sum(caught), len(caught), at_least=at_least, note=method, column=column
        )
        yield Figure.share(
            f"False fires, {language}", sum(wrong), len(wrong), at_most=at_most, note=method, column=column
        )


def challenge_figures(rows: list[Row]) -> Iterator[Figure]:
    unseen = [row for row in rows if row.is_unseen and row.label != "unclear"]
    aside = [row for row in unseen if row.source in SET_ASIDE]
    for method, scored in (("set aside", aside), ("each source left out", unseen)):
        yield from shares(scored, [bool(PATTERNS.match(row.message)) for row in scored], method, "2.0.0")
    for version, encoder in VERSIONS.items():
        fitted_rows, fitted = fit_challenge(rows, encoder)
        fired = [bool(score >= 0) for row, score in zip(fitted_rows, fitted.unseen, strict=True) if row.is_unseen]
        yield from shares(unseen, fired, "each source left out", version)
        _, fitted = fit_challenge([row for row in rows if row.source not in SET_ASIDE], encoder)
        trigger = as_trigger(learned_file(PATTERNS, encoder, fitted))
        yield from shares(aside, [bool(trigger.match(row.message)) for row in aside], "set aside", version)


def timings(rows: list[Row]) -> Iterator[Figure]:
    messages = [row.message for row in rows if row.is_random][::2]
    for version in ("2.0.0", *VERSIONS):
        trigger = Trigger(SHIPPED / "triggers" / f"challenge@{version}.yaml")
        if trigger.meaning:
            load_encoder(trigger.meaning.learned.encoder)
        took = []
        for message in {message.text: message for message in messages}.values():  # A repeat would not be encoded.
            start = time.thread_time()
            trigger.match(message)
            took.append(1000 * (time.thread_time() - start))
        yield Figure.timing("CPU time a message", took, at_most=20 if version == "3.0.0" else None, column=version)


def learn_failures(rows: list[Row], seed: int) -> Trigger | None:
    """What `learn` makes of an archive of these rows, if their labels answer its first 100 questions."""
    archive = SCRATCH / "archive.jsonl"
    lines = ({"session": str(at), "id": "1", "role": "user", "content": row.text} for at, row in enumerate(rows))
    start = as_trigger(FAILURE)
    archive.write_text("\n".join(map(json.dumps, lines)))
    (SCRATCH / "labels.jsonl").unlink(missing_ok=True)
    labels = Labels(SCRATCH / "labels.jsonl")
    archives = ReplayedArchives([str(archive)], Workspace(SCRATCH), None, None, None, None, frozenset())
    learner = Learner(start, "english", archives, labels, seed)
    answers = {"failure_report": "should_fire", "unclear": "unclear"}
    for _ in range(100 // ROUND):
        asked = {key: rows[int(split_key(key)[0])] for key in learner.questions(ROUND)}
        labels.add(Label(key=key, label=answers.get(row.label, "should_not_fire")) for key, row in asked.items())
    lesson = learner.lesson(0.02)
    if lesson.fault or not lesson.fit:
        return None
    return as_trigger(learned_file(start, "english", lesson.fit))


def learning_figures(rows: list[Row], seeds: int = 5) -> Iterator[Figure]:
    """Each seed deals the sources into four hands, and scores each hand with what was learned from the other three."""
    scored = [row for row in rows if row.label == "failure_report" or (row.is_random and row.label != "unclear")]
    should = np.array([row.label == "failure_report" for row in scored])
    keywords = as_trigger(FAILURE)
    before = np.array([keywords.margin(row.message) for row in scored])
    runs = {"keywords": before}
    for seed in range(seeds):
        sources = sorted({row.source for row in rows})
        random.Random(seed).shuffle(sources)
        after = runs[f"seed {seed}"] = before.copy()  # Where nothing is learned, the user keeps the keywords.
        for hand in (sources[start::4] for start in range(4)):
            if trigger := learn_failures([row for row in rows if row.source not in hand], seed):
                at = [position for position, row in enumerate(scored) if row.source in hand]
                after[at] = [trigger.margin(scored[position].message) for position in at]
    for run, scores in runs.items():
        for name, hits in (("Failure reports caught", scores[should] >= 0), ("False fires", scores[~should] >= 0)):
            yield Figure.share(name, int(hits.sum()), len(hits), note=run, column="learn")


def figures(data: Path) -> Iterator[Figure]:
    rows = real_rows(data)
    yield from challenge_figures(rows)
    yield from timings(rows)
    yield from learning_figures(rows)
