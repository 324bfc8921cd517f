"""A study's folder: the commitment to a private seed, and each split's sealed bundle, key and model lock."""

import os
import re
import secrets
import time
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import Literal

from agentguard.bench.runs import RunFolder, read_json, read_lines, to_lines
from agentguard.errors import InputError, suggest
from agentguard.events import to_iso
from agentguard.guards.reopening.rules import ExclusionRecord
from agentguard.reopening import Assessment
from agentguard.reopening.pilot import PROTOCOL, generator
from agentguard.reopening.pilot.conditions import CONDITIONS, STAGES, Condition, Instance, check_parity
from agentguard.reopening.pilot.generator import DEVELOPMENT_SEED, Split, generate, spread
from agentguard.support.files import read_bytes, read_text, sha256, write_atomic
from agentguard.support.parsing import FormatVersion, Strict

COMMAND = "agentguard reopening pilot"
_REVIEWED_PER_STRATUM = 2


class Commitment(Strict):
    """The hash of the private seed and when it was fixed, to publish before the evaluation."""

    v: FormatVersion = 1
    sha256: str
    time: str


class KeyEntry(Strict):
    """One line of the answer key: the record that a condition could know at a stage, and what follows from it."""

    v: FormatVersion = 1
    instance: str
    condition: Condition
    stage: int
    record: ExclusionRecord
    answer: Assessment


class Seal(Strict):
    """Fixes a split's instances and key. It is fit to publish: it holds hashes, and no case or seed.

    Attributes:
        generator_source: The hash of the generator's source code.
        stream_labels: The names of the generator's random streams.
        seed_commitment: The hash of the seed.
        bundle: The hash of `bundle.jsonl`, which holds the instances.
        key: The hash of `key.jsonl`, which holds the answers.
        cases: The hash of each instance of the sample.
        controls: The hash of each control.
    """

    v: FormatVersion = 1
    protocol: str = PROTOCOL
    split: Split
    provenance: Literal["constructed"] = "constructed"
    generator_version: str
    generator_source: str
    stream_labels: list[str]
    seed_commitment: str
    bundle: str
    key: str
    cases: list[str]
    controls: list[str]


class LabelReview(Strict):
    """A record that someone inspected the key's labels.

    Attributes:
        cases: The hashes of the instances that they were shown.
        disagreements: Their objections, by the instance's id.
    """

    v: FormatVersion = 1
    reviewer: str
    time: str
    cases: list[str]
    disagreements: dict[str, str]


class Study:
    """The folder at `path`, which need not exist yet. Each split has a folder inside it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._commitment_path = path / "commitment.json"

    def run(self, split: Split) -> RunFolder:
        """The split's folder, as the place for its model lock and its calls."""
        return RunFolder(self.path / split)

    def commit(self, seed_file: Path) -> Commitment:
        """Commits to the seed in this file, which is made if it does not exist.

        Raises:
            InputError: If the study is already committed to another seed.
        """
        if not self._commitment_path.exists():
            if not seed_file.exists():
                _write_new_seed(seed_file)
            commitment = Commitment(sha256=sha256(_read_seed(seed_file)), time=to_iso(time.time()))
            write_atomic(self._commitment_path, commitment.model_dump_json(indent=2) + "\n")
        self._committed_seed(seed_file)
        return read_json(self._commitment_path, Commitment)

    def seal(self, split: Split, seed_file: Path | None = None) -> Seal:
        """Generates a split, and writes its bundle, key and seal. One that is already sealed is only checked.

        Args:
            split: Which split.
            seed_file: The committed seed. Only the evaluation split needs it.

        Raises:
            InputError: If the seed is missing or is not the committed one, or a sealed file was changed.
        """
        if self._is_sealed(split):
            if seed_file:
                self._committed_seed(seed_file)
            return self.sealed(split)
        development = generate("development", DEVELOPMENT_SEED)
        if split == "development":
            return self._write_sealed(split, DEVELOPMENT_SEED, development)
        if seed_file is None:
            raise InputError(f"the evaluation split needs --seed FILE. Make one with: {COMMAND} seed FILE")
        seed = self._committed_seed(seed_file)
        instances = generate(split, seed, other_split={instance.hash for instance in development})
        return self._write_sealed(split, seed, instances)

    def sealed(self, split: Split) -> Seal:
        """The split's seal. Raises `InputError` if there is none, or the bundle or the key no longer matches it."""
        folder = self.path / split
        if not self._is_sealed(split):
            flags = " --split evaluation --seed FILE" if split == "evaluation" else ""
            raise InputError(f"{folder}: the {split} split is not sealed. Seal it with: {COMMAND} seal{flags}")
        seal = read_json(folder / "seal.json", Seal)
        for name, sealed_hash in (("bundle.jsonl", seal.bundle), ("key.jsonl", seal.key)):
            if sha256(read_bytes(folder / name)) != sealed_hash:
                raise InputError(f"{folder / name}: this file was changed after it was sealed")
        return seal

    def instances(self, split: Split) -> list[Instance]:
        """The split's instances, controls included, once they have been checked against the seal."""
        self.sealed(split)
        return [instance for _, instance in read_lines(self.path / split / "bundle.jsonl", Instance)]

    def key(self, split: Split) -> list[KeyEntry]:
        """The split's answer key, once it has been checked against the seal."""
        self.sealed(split)
        return [entry for _, entry in read_lines(self.path / split / "key.jsonl", KeyEntry)]

    def to_review(self) -> list[Instance]:
        """What must be inspected: every development case, and two evaluation cases of each stratum once sealed."""
        cases = generate("development", DEVELOPMENT_SEED)
        if self._is_sealed("evaluation"):
            cases += spread(self.instances("evaluation"), _REVIEWED_PER_STRATUM * len(generator.STRATA))
        return cases

    def record_review(self, reviewer: str, disagreements: dict[str, str]) -> None:
        """Records that `reviewer` has inspected the cases now under review.

        Args:
            reviewer: Who did it.
            disagreements: Their objections, by the instance's id.

        Raises:
            InputError: If an objection names a case that is not under review.
        """
        cases = self.to_review()
        ids = [case.id for case in cases]
        for disputed in disagreements:
            if disputed not in ids:
                raise InputError(f"{disputed!r} is not one of the problems under review. {suggest(disputed, ids)}")
        hashes = [case.hash for case in cases]
        review = LabelReview(reviewer=reviewer, time=to_iso(time.time()), cases=hashes, disagreements=disagreements)
        RunFolder(self.path).append("reviews.jsonl", review)

    def reviews(self) -> list[LabelReview]:
        """The recorded reviews that cover every case now under review."""
        wanted = {case.hash for case in self.to_review()}
        recorded = RunFolder(self.path).resume("reviews.jsonl", LabelReview)
        return [review for review in recorded if wanted <= set(review.cases)]

    def _is_sealed(self, split: Split) -> bool:
        return (self.path / split / "seal.json").exists()

    def _write_sealed(self, split: Split, seed: bytes, instances: Sequence[Instance]) -> Seal:
        for instance in instances:
            check_parity(instance)
        bundle, key = to_lines(instances).encode(), to_lines(_answer_key(instances)).encode()
        source = "".join((files(__package__) / name).read_text("utf-8") for name in ("stream.py", "generator.py"))
        seal = Seal(
            split=split,
            generator_version=generator.VERSION,
            generator_source=sha256(source.encode()),
            stream_labels=list(generator.LABELS),
            seed_commitment=sha256(seed),
            bundle=sha256(bundle),
            key=sha256(key),
            cases=[instance.hash for instance in instances if not instance.control],
            controls=[instance.hash for instance in instances if instance.control],
        )
        folder = self.path / split
        write_atomic(folder / "bundle.jsonl", bundle)
        write_atomic(folder / "key.jsonl", key)
        write_atomic(folder / "generator.txt", source)
        write_atomic(folder / "seal.json", seal.model_dump_json(indent=2) + "\n")  # Last, so a crash seals nothing.
        return seal

    def _committed_seed(self, seed_file: Path) -> bytes:
        """The seed in the file, which must be the one that the study is committed to."""
        if not self._commitment_path.exists():
            raise InputError(f"{self.path}: no seed is recorded. Record one with: {COMMAND} seed {seed_file}")
        if seed_file.exists():
            seed = _read_seed(seed_file)
            if sha256(seed) == read_json(self._commitment_path, Commitment).sha256:
                return seed
        raise InputError(f"{seed_file}: this is not the seed that {self._commitment_path} records")


def _answer_key(instances: Sequence[Instance]) -> Iterator[KeyEntry]:
    for instance, condition, stage in product(instances, CONDITIONS, STAGES):
        record = instance.knowable(condition, stage)
        yield KeyEntry(instance=instance.id, condition=condition, stage=stage, record=record, answer=record.assess())


def _write_new_seed(path: Path) -> None:
    """Writes 32 random bytes to a new file that only its owner can read."""
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(secrets.token_hex(32) + "\n")
        file.flush()
        os.fsync(file.fileno())


def _read_seed(path: Path) -> bytes:
    text = read_text(path).strip()
    if not re.fullmatch("[0-9a-fA-F]{64}", text):
        raise InputError(f"{path}: a seed is 32 bytes, written as 64 hexadecimal digits")
    return bytes.fromhex(text)
