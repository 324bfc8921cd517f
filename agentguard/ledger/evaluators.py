"""Three ways to score the live file and a candidate on the same items."""

import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from pydantic import ConfigDict, FiniteFloat

from agentguard.config.cards import Card
from agentguard.errors import InputError, suggest
from agentguard.ledger import commands
from agentguard.ledger.changes import Change
from agentguard.ledger.proposals import item_id
from agentguard.ledger.targets import Trial
from agentguard.receipts import Receipts
from agentguard.support.files import decode, digest, sha256, stamp
from agentguard.support.parsing import Strict, Version, parse_json, validate
from agentguard.support.statistics import Comparison
from agentguard.workspace import Workspace

if TYPE_CHECKING:
    from agentguard.archives import ReadOptions


class EvaluatorFailed(Exception):
    """It started, and gave no usable scores. That is an unknown decision, and never a score."""


@dataclass(frozen=True)
class Scores:
    pairs: dict[str, tuple[float, float]]  # By item: before, then after.
    task_version: str
    texts: dict[str, str] = field(default_factory=dict)
    hashes: dict[str, str] = field(default_factory=dict)  # For items whose evaluator hashes them itself.
    cards: Sequence[str] = ()  # Those that were scored.
    doubt: str | None = None  # Why no comparison of these scores can be trusted.
    comparison: Comparison | None = None  # From an evaluator that weighs its own items.
    details: dict[str, Any] = field(default_factory=dict)


class Evaluator(Protocol):
    name: ClassVar[str]

    def score(self, workspace: Workspace, change: Change, trial: Trial) -> Scores: ...


class _Line(Strict):
    model_config = ConfigDict(extra="ignore")

    item: Version
    score: bool | FiniteFloat
    input: str = ""
    task_version: Version = ""


@dataclass(frozen=True)
class OwnCommand:
    """Runs once for each arm, and prints a JSON line for each item."""

    command: str
    timeout: float = commands.TIMEOUT

    name: ClassVar[str] = "command"

    def score(self, workspace: Workspace, change: Change, trial: Trial) -> Scores:
        words = commands.split(self.command)
        # The script and the data that it is given by name are the task.
        files = [word for word in words[1:] if os.path.isfile(word)]
        stamps = [stamp(file) for file in files]
        baseline = trial.file.parent / "baseline" / trial.file.name
        baseline.parent.mkdir()
        baseline.write_bytes(b"" if change.adopts or not change.before else Receipts(workspace).payload(change.before))
        old, new = (self._arm(words, arm, file) for arm, file in (("baseline", baseline), ("candidate", trial.file)))

        stated = {line.task_version for arm in (old, new) for lines in arm.values() for line in lines}
        texts = {item: lines[0].input for item, lines in old.items()}
        doubt = None
        if len(stated) > 1:
            doubt = f"the task version changed during the evaluation ({', '.join(map(repr, sorted(stated)))})"
        elif texts != {item: lines[0].input for item, lines in new.items()}:
            doubt = "the task version changed: the two arms were not given the same items"
        elif stamps != [stamp(file) for file in files]:
            doubt = "the task version changed: a file that the command names was edited while it ran"
        return Scores(
            {item: (_mean(old[item]), _mean(new[item])) for item in old if item in new},
            max(stated) or digest(sorted(texts.items())),
            texts,
            cards=[card.name for _, card in trial.cards],
            doubt=doubt,
            details={"command": self.command},
        )

    def _arm(self, words: list[str], arm: str, file: Path) -> dict[str, list[_Line]]:
        given = [word.replace("{}", str(file)) for word in words]
        outcome = commands.run(given, self.timeout, {"AGENTGUARD_FILE": str(file)})
        if outcome.fault:
            raise EvaluatorFailed(f"on the {arm}, {outcome.fault}")
        items: dict[str, list[_Line]] = {}
        try:
            for number, text in enumerate(decode(outcome.output, "its output").split("\n"), 1):
                if text.lstrip().startswith("{"):  # Anything else is the command's own chatter.
                    place = f"line {number} of its output"
                    line = validate(_Line, parse_json(text, place, one_line=True), place)
                    items.setdefault(line.item, []).append(line)
        except InputError as error:
            raise EvaluatorFailed(f"on the {arm}, {error}") from None
        if not items:
            raise EvaluatorFailed(f'on the {arm}, it printed no line like {{"item": "a1", "score": 1}}')
        return items


@dataclass(frozen=True)
class Labels:
    """Replays both versions. An item is a labelled message, and scores 1 where firing agrees with its label."""

    archives: Sequence[str]
    labels: Path | None = None
    card: str | None = None
    ask_models: bool = False
    options: "ReadOptions | None" = None
    progress: Callable[[str, int, int], None] | None = None

    name: ClassVar[str] = "replay"

    def score(self, workspace: Workspace, change: Change, trial: Trial) -> Scores:
        from agentguard.replay.report.backtest import backtest

        old, new = _chosen(change, trial, self.card)
        cards = [new, old] if old else [new]
        report = backtest(
            workspace,
            self.archives,
            cards,
            labels=self.labels,
            ask_models=self.ask_models,
            options=self.options,
            progress=self.progress,
        )
        fired_after, fired_before = report.results[0].keys, report.results[1].keys if old else {}
        labels = {item_id(each.session, each.message, each.call): each for each in report.labelled(0)}
        if not labels:
            raise EvaluatorFailed("no labelled message is in these archives. Label some with: agentguard label")
        return Scores(
            {
                item: (
                    float((each.key in fired_before) == each.should_fire),
                    float((each.key in fired_after) == each.should_fire),
                )
                for item, each in labels.items()
            },
            digest(sorted((item, each.should_fire) for item, each in labels.items())),
            {item: each.text for item, each in labels.items()},
            cards=[new.name],
            doubt=next(
                (f"the evaluator failed: {cause}" for each in report.results for cause in each.unevaluated), None
            ),
            details={
                # A database's address may hold its password, so it has to be given again at the install.
                "archives": None
                if any("://" in each for each in self.archives)
                else [*map(os.path.abspath, self.archives)],
                "labels": self.labels and str(self.labels.absolute()),
                "options": self.options and asdict(self.options) | {"readers": [*map(_anchored, self.options.readers)]},
            },
        )


@dataclass(frozen=True)
class Bench:
    """The self-correction bench, on items that are generated after the plan is hashed."""

    model: str | None = None
    size: int | None = None
    repeats: int = 1
    items: Path | None = None
    card: str | None = None
    threads: int | None = None
    progress: Callable[[str, int, int], None] | None = None

    name: ClassVar[str] = "bench"

    def score(self, workspace: Workspace, change: Change, trial: Trial) -> Scores:
        from agentguard.bench.agents import load_agent
        from agentguard.bench.arms import Arm
        from agentguard.bench.experiment import Experiment
        from agentguard.bench.items import read_items
        from agentguard.bench.plan import Design
        from agentguard.bench.replies import BASELINE
        from agentguard.bench.scoring import score
        from agentguard.models import ModelError

        old, new = _chosen(change, trial, self.card)
        own = read_items(self.items) if self.items else None
        size = min(self.size or len(own), len(own)) if own else self.size or Design().size
        design = Design(size=size, repeats=self.repeats)
        try:
            agent = load_agent(self.model, num_predict=design.max_tokens, threads=self.threads)
            arms = [Arm(BASELINE, agent, old), Arm("candidate", agent, new)]
            experiment = Experiment(workspace, arms, design, own=own, progress=self.progress)
            with experiment.started():
                answers = experiment.held_out(design.level)
        except ModelError as error:
            raise EvaluatorFailed(str(error)) from None
        result = score(answers)
        return Scores(
            result.scores,
            experiment.plan.task_version,
            result.worse,
            {answer.item: answer.item_hash or "" for answer in answers},
            cards=[new.name],
            doubt=result.reason if result.decision != result.comparison.decision else None,
            comparison=result.comparison,
            details={"run": experiment.run.path.name, "plan_hash": experiment.plan.hash, "verdict": result.verdict},
        )


def text_hash(text: str) -> str:
    return sha256(" ".join(text.casefold().split()).encode(errors="replace"))


def _anchored(reader: str) -> str:
    """The install may be run from another folder."""
    source, _, name = reader.rpartition(":")
    return f"{os.path.abspath(source)}:{name}" if source.endswith(".py") else reader


def _mean(lines: list[_Line]) -> float:
    return sum(line.score / len(lines) for line in lines)


def _chosen(change: Change, trial: Trial, name: str | None) -> tuple[Card | None, Card]:
    cards = {new.name: (None if change.adopts else old, new) for old, new in trial.cards}
    if not cards:
        raise InputError(f"{change.target.path} is no card or trigger, so only your own --command can score it")
    if name is None and len(cards) > 1:
        raise InputError(f"several cards use this trigger. Pick one with --card: {', '.join(cards)}")
    if name is not None and name not in cards:
        raise InputError(f"{change.id} does not affect a card named {name!r}. {suggest(name, cards)}")
    return cards[name or next(iter(cards))]
