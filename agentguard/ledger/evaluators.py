"""Ways to score the live file and a candidate on the same items: a command or the bench. See also `labelled_replay`."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Protocol

from agentguard.config.cards import Card
from agentguard.errors import InputError, suggest
from agentguard.ledger import commands
from agentguard.ledger.changes import RecordedChange
from agentguard.ledger.printed_scores import PrintedScores
from agentguard.ledger.targets import Trial
from agentguard.receipts import Receipts
from agentguard.support.files import digest, sha256, stamp
from agentguard.support.statistics import Comparison
from agentguard.workspace import Workspace


class EvaluatorFailed(Exception):
    """An evaluator started but gave no usable scores. The decision is then unknown; this never counts as a score."""


@dataclass(frozen=True)
class Scores:
    """What an evaluator measured.

    Attributes:
        pairs: By item, its score with the live file and then with the candidate. Higher is better.
        task_version: Names the set of items, so that a change of task can be noticed.
        texts: By item, its input. This shows whether an item is one that motivated the edit.
        hashes: By item, a hash to use in place of its text's, if the evaluator makes its own.
        cards: The names of the cards that were scored.
        doubt: Why no comparison of these scores can be trusted, if that is so.
        comparison: The evaluator's own comparison, if its items do not all count equally.
        details: Further keys for the evaluation's receipt.
    """

    pairs: dict[str, tuple[float, float]]
    task_version: str
    texts: dict[str, str] = field(default_factory=dict)
    hashes: dict[str, str] = field(default_factory=dict)
    cards: Sequence[str] = ()
    doubt: str | None = None
    comparison: Comparison | None = None
    details: dict[str, Any] = field(default_factory=dict)


class Evaluator(Protocol):
    """A way to score a change. Its `name` goes in the evaluation's receipt."""

    name: ClassVar[str]

    def score(self, workspace: Workspace, change: RecordedChange, trial: Trial) -> Scores:
        """Scores the live file and the candidate, which `trial` holds, on the same items.

        Raises:
            EvaluatorFailed: If it ran and gave no usable scores.
            InputError: If it cannot score this change at all.
        """


@dataclass(frozen=True)
class OwnCommand:
    """Scores a change with the user's own command, run once on the live file and once on the candidate.

    Args:
        command: A command line, run without a shell. It gets the file's path in place of `{}` and in
            AGENTGUARD_FILE. For each item it prints a line such as `{"item": "a1", "score": 1}`, which may also
            hold `input` and `task_version`. The scores of a repeated item are averaged.
        timeout: The seconds that each of the two runs may take.

    Example:
        >>> decisions.evaluate(workspace, change, OwnCommand("python score.py {}"))
    """

    command: str
    timeout: float = commands.TIMEOUT

    name: ClassVar[str] = "command"

    def score(self, workspace: Workspace, change: RecordedChange, trial: Trial) -> Scores:
        """Runs the command on both files, and pairs the scores by item.

        Args:
            workspace: The workspace whose receipt log holds the change.
            change: The proposed change.
            trial: The candidate, in a temporary folder.

        Returns:
            The scores. They carry a doubt if the task was not the same in both runs.

        Raises:
            EvaluatorFailed: If a run fails, takes too long or prints no valid score.
        """
        words = commands.split(self.command)
        # The files that the command names, such as its script and its data, are part of the task.
        task_files = [word for word in words[1:] if os.path.isfile(word)]
        stamps = list(map(stamp, task_files))
        old = self._run(words, "baseline", _write_baseline(workspace, change, trial))
        new = self._run(words, "candidate", trial.file)

        versions = old.task_versions | new.task_versions
        doubt = None
        if len(versions) > 1:
            doubt = f"the task version changed during the evaluation ({', '.join(map(repr, sorted(versions)))})"
        elif old.inputs != new.inputs:
            doubt = "the task version changed: the two versions were not given the same items"
        elif stamps != list(map(stamp, task_files)):
            doubt = "the task version changed: a file that the command names was edited while it ran"
        return Scores(
            pairs={item: (score, new.scores[item]) for item, score in old.scores.items() if item in new.scores},
            task_version=max(versions) or digest(sorted(old.inputs.items())),
            texts=old.inputs,
            cards=[card.name for _, card in trial.cards],
            doubt=doubt,
            details={"command": self.command},
        )

    def _run(self, words: list[str], arm: str, file: Path) -> PrintedScores:
        filled_in = [word.replace("{}", str(file)) for word in words]
        finished = commands.run(filled_in, self.timeout, {"AGENTGUARD_FILE": str(file)})
        if finished.fault:
            raise EvaluatorFailed(f"on the {arm}, {finished.fault}")
        try:
            printed = PrintedScores.parse(finished.output)
        except InputError as error:
            raise EvaluatorFailed(f"on the {arm}, {error}") from None
        if not printed.scores:
            raise EvaluatorFailed(f'on the {arm}, it printed no line like {{"item": "a1", "score": 1}}')
        return printed


def _write_baseline(workspace: Workspace, change: RecordedChange, trial: Trial) -> Path:
    """Copies the live file next to the candidate. The copy is empty if the change has no earlier version to beat."""
    baseline = trial.file.parent / "baseline" / trial.file.name
    baseline.parent.mkdir()
    if change.before and not change.adopts:
        baseline.write_bytes(Receipts(workspace).payload(change.before))
    else:
        baseline.touch()
    return baseline


@dataclass(frozen=True)
class Bench:
    """Scores a change on the self-correction bench, with items that are generated after the plan is hashed.

    `card` picks one card if the change affects several. The other arguments are the options of `bench run`.
    """

    model: str | None = None
    size: int | None = None
    repeats: int = 1
    items: Path | None = None
    card: str | None = None
    threads: int | None = None
    progress: Callable[[str, int, int], None] | None = None

    name: ClassVar[str] = "bench"

    def score(self, workspace: Workspace, change: RecordedChange, trial: Trial) -> Scores:
        """Runs the model with each version of the card. Raises EvaluatorFailed if the model gives an error."""
        from agentguard.bench.agents import load_agent
        from agentguard.bench.arms import Arm
        from agentguard.bench.experiment import Experiment
        from agentguard.bench.items import read_items
        from agentguard.bench.plan import Design
        from agentguard.bench.replies import BASELINE
        from agentguard.bench.scoring import score
        from agentguard.models import ModelError

        old, new = choose_card(change, trial, self.card)
        own_items = read_items(self.items) if self.items else None
        size = self.size or Design().size
        if own_items:
            size = min(self.size or len(own_items), len(own_items))
        design = Design(size=size, repeats=self.repeats)
        try:
            agent = load_agent(self.model, num_predict=design.max_tokens, threads=self.threads)
            arms = [Arm(BASELINE, agent, old), Arm("candidate", agent, new)]
            experiment = Experiment(workspace, arms, design, own=own_items, progress=self.progress)
            with experiment.started():
                answers = experiment.held_out(design.level)
        except ModelError as error:
            raise EvaluatorFailed(str(error)) from None
        scored = score(answers, keep=experiment.design.keep)
        return Scores(
            pairs=scored.scores,
            task_version=experiment.plan.task_version,
            texts=scored.worse,
            hashes={answer.item: answer.item_hash or "" for answer in answers},
            cards=[new.name],
            doubt=scored.reason if scored.decision != scored.comparison.decision else None,
            comparison=scored.comparison,
            details={"run": experiment.run.path.name, "plan_hash": experiment.plan.hash, "verdict": scored.verdict},
        )


def text_hash(text: str) -> str:
    """A hash of the text that ignores case and spacing."""
    return sha256(" ".join(text.casefold().split()).encode(errors="replace"))


def choose_card(change: RecordedChange, trial: Trial, name: str | None) -> tuple[Card | None, Card]:
    """The card to score, as it is and as it would be. The first is None if there is no earlier version to beat."""
    cards = {new.name: (old, new) for old, new in trial.cards}
    if not cards:
        raise InputError(f"{change.target.path} is no card or trigger, so only your own --command can score it")
    if name is None and len(cards) > 1:
        raise InputError(f"several cards use this trigger. Pick one with --card: {', '.join(cards)}")
    if name is not None and name not in cards:
        raise InputError(f"{change.id} does not affect a card named {name!r}. {suggest(name, cards)}")
    old, new = cards[name or next(iter(cards))]
    if change.adopts:
        return None, new
    return old, new
