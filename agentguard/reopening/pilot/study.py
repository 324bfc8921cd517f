"""A study's folder: the commitment to a private seed, and each split's sealed bundle, key and model lock."""

import os
import re
import secrets
import time
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Literal

from agentguard.bench.runs import Run, read_json, read_lines, to_lines
from agentguard.errors import InputError, suggest
from agentguard.events import to_iso
from agentguard.reopening import Assessment, Record
from agentguard.reopening.pilot import PROTOCOL, generator
from agentguard.reopening.pilot.conditions import CONDITIONS, STAGES, Condition, Instance, check_parity
from agentguard.reopening.pilot.generator import DEVELOPMENT_SEED, Split, generate, spread
from agentguard.support.files import read_bytes, read_text, sha256, write_atomic
from agentguard.support.parsing import Strict

COMMAND = "agentguard reopening pilot"
_REVIEWED_PER_STRATUM = 2


class Commitment(Strict):
    v: Literal[1] = 1
    sha256: str
    time: str


class Expected(Strict):
    """One line of the answer key."""

    v: Literal[1] = 1
    instance: str
    condition: Condition
    stage: int
    record: Record
    answer: Assessment


class Seal(Strict):
    """Fit to publish: it holds hashes, and no case or seed."""

    v: Literal[1] = 1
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


class Review(Strict):
    v: Literal[1] = 1
    reviewer: str
    time: str
    cases: list[str]
    disagreements: dict[str, str]


class Study:
    def __init__(self, path: Path) -> None:
        self.path = path

    def run(self, split: Split) -> Run:
        return Run(self.path / split)

    def commit(self, seed_file: Path) -> Commitment:
        """Commits to the seed in this file, which is made if it does not exist."""
        path = self.path / "commitment.json"
        if not seed_file.exists() and not path.exists():
            with open(os.open(seed_file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
                file.write(secrets.token_hex(32) + "\n")
                file.flush()
                os.fsync(file.fileno())
        if not path.exists():
            commitment = Commitment(sha256=sha256(_read_seed(seed_file)), time=to_iso(time.time()))
            write_atomic(path, commitment.model_dump_json(indent=2) + "\n")
        self._committed_seed(seed_file)
        return read_json(path, Commitment)

    def seal(self, split: Split, seed_file: Path | None = None) -> Seal:
        """Writes the bundle, its key and their hashes. A sealed split is checked and never written again."""
        folder = self.path / split
        if (folder / "seal.json").exists():
            if seed_file:
                self._committed_seed(seed_file)
            return self.sealed(split)
        seed, instances = DEVELOPMENT_SEED, generate("development", DEVELOPMENT_SEED)
        if split == "evaluation":
            if seed_file is None:
                raise InputError(f"the evaluation split needs --seed FILE. Make one with: {COMMAND} seed FILE")
            seed = self._committed_seed(seed_file)
            instances = generate(split, seed, other_split={each.hash for each in instances})
        for instance in instances:
            check_parity(instance)
        bundle, key = to_lines(instances).encode(), to_lines(answer_key(instances)).encode()
        source = "".join((files(__package__) / name).read_text("utf-8") for name in ("stream.py", "generator.py"))
        seal = Seal(
            split=split,
            generator_version=generator.VERSION,
            generator_source=sha256(source.encode()),
            stream_labels=list(generator.LABELS),
            seed_commitment=sha256(seed),
            bundle=sha256(bundle),
            key=sha256(key),
            cases=[each.hash for each in instances if not each.control],
            controls=[each.hash for each in instances if each.control],
        )
        write_atomic(folder / "bundle.jsonl", bundle)
        write_atomic(folder / "key.jsonl", key)
        write_atomic(folder / "generator.txt", source)
        write_atomic(folder / "seal.json", seal.model_dump_json(indent=2) + "\n")
        return seal

    def sealed(self, split: Split) -> Seal:
        """The seal, once the bundle and the key have been checked against it."""
        folder = self.path / split
        if not (folder / "seal.json").exists():
            seed = " --split evaluation --seed FILE" if split == "evaluation" else ""
            raise InputError(f"{folder}: the {split} split is not sealed. Seal it with: {COMMAND} seal{seed}")
        seal = read_json(folder / "seal.json", Seal)
        for name, hash in (("bundle.jsonl", seal.bundle), ("key.jsonl", seal.key)):
            if sha256(read_bytes(folder / name)) != hash:
                raise InputError(f"{folder / name}: this file was changed after it was sealed")
        return seal

    def instances(self, split: Split) -> list[Instance]:
        self.sealed(split)
        return [instance for _, instance in read_lines(self.path / split / "bundle.jsonl", Instance)]

    def key(self, split: Split) -> list[Expected]:
        self.sealed(split)
        return [expected for _, expected in read_lines(self.path / split / "key.jsonl", Expected)]

    def to_review(self) -> list[Instance]:
        """Every development case, and two evaluation cases of each stratum if those are sealed."""
        cases = generate("development", DEVELOPMENT_SEED)
        if (self.path / "evaluation" / "seal.json").exists():
            cases += spread(self.instances("evaluation"), _REVIEWED_PER_STRATUM * len(generator.STRATA))
        return cases

    def record_review(self, reviewer: str, disagreements: dict[str, str]) -> None:
        cases = self.to_review()
        ids = [case.id for case in cases]
        for unknown in disagreements.keys() - ids:
            raise InputError(f"{unknown!r} is not one of the cases under review. {suggest(unknown, ids)}")
        hashes = [case.hash for case in cases]
        review = Review(reviewer=reviewer, time=to_iso(time.time()), cases=hashes, disagreements=disagreements)
        Run(self.path).append("reviews.jsonl", review)

    def reviews(self) -> list[Review]:
        """Those that cover every case now under review."""
        wanted = {case.hash for case in self.to_review()}
        return [review for review in Run(self.path).resume("reviews.jsonl", Review) if wanted <= set(review.cases)]

    def _committed_seed(self, seed_file: Path) -> bytes:
        path = self.path / "commitment.json"
        if not path.exists():
            raise InputError(f"{self.path}: no seed is committed. Commit one with: {COMMAND} seed {seed_file}")
        if not seed_file.exists() or sha256(seed := _read_seed(seed_file)) != read_json(path, Commitment).sha256:
            raise InputError(f"{seed_file}: this is not the seed that {path} commits to")
        return seed


def answer_key(instances: Sequence[Instance]) -> list[Expected]:
    return [
        Expected(instance=instance.id, condition=condition, stage=stage, record=record, answer=record.assess())
        for instance in instances
        for condition in CONDITIONS
        for stage in STAGES
        for record in [instance.knowable(condition, stage)]
    ]


def _read_seed(path: Path) -> bytes:
    if not re.fullmatch("[0-9a-fA-F]{64}", text := read_text(path).strip()):
        raise InputError(f"{path}: a seed is 32 bytes, written as 64 hexadecimal digits")
    return bytes.fromhex(text)
