"""The bench as an evaluator: a candidate card against the live one, on items that neither has seen."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from agentguard import stats
from agentguard.bench.agents import load_agent
from agentguard.bench.arms import Arm, load_card
from agentguard.bench.experiment import Experiment
from agentguard.bench.items import read_items
from agentguard.bench.plan import MAX_TOKENS, Design
from agentguard.bench.replies import BASELINE
from agentguard.bench.scoring import score
from agentguard.errors import InputError
from agentguard.workspace import Workspace


@dataclass(frozen=True)
class Evaluation:
    run: str
    path: Path
    task_version: str
    plan_hash: str
    scores: dict[str, tuple[float, float]]  # By item: the live card's, then the candidate's.
    item_hashes: dict[str, str]
    comparison: stats.Comparison
    verdict: Literal["keep", "drop"]
    decision: stats.Decision
    reason: str
    worse: dict[str, str]
    summary: dict[str, Any]


def evaluate(
    workspace: Workspace,
    *,
    card: str,
    candidate_card: Path | None = None,
    candidate_trigger: Path | None = None,
    model: str | None = None,
    live: bool = True,
    size: int | None = None,
    repeats: int = 1,
    items: Path | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Evaluation:
    """The same arguments resume the same run. The baseline has no card if `live` is false or none has that name."""
    own = read_items(items) if items else None
    size = size or (len(own) if own else Design().size)
    if size < 1 or repeats < 1:
        raise InputError("the bench needs at least one item and one repeat")
    trigger = str(candidate_trigger) if candidate_trigger else None
    candidate = load_card(workspace, candidate_card or card, trigger=trigger, name=card)
    current = load_card(workspace, card) if live and card in workspace.card_paths() else None
    agent = load_agent(model, num_predict=MAX_TOKENS)
    experiment = Experiment(
        workspace,
        [Arm(BASELINE, agent, current), Arm("candidate", agent, candidate)],
        Design(size=min(size, len(own)) if own else size, repeats=repeats),
        own=own,
        progress=(lambda batch, done, total: progress(done, total)) if progress else None,
    )
    with experiment.started():
        answers = experiment.held_out(experiment.design.level)
    result = score(answers)
    return Evaluation(
        run=experiment.run.path.name,
        path=experiment.run.path,
        task_version=experiment.plan.task_version,
        plan_hash=experiment.plan.hash,
        scores=result.scores,
        item_hashes={answer.item: answer.item_hash or "" for answer in answers},
        comparison=result.comparison,
        verdict=result.verdict,
        decision=result.decision,
        reason=result.reason,
        worse=result.worse,
        summary=result.as_json(),
    )
