"""Carries a plan out: draws each batch of items, collects the replies, and goes on where it stopped."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, zip_longest
from typing import Literal

from agentguard.bench.agents import Agent
from agentguard.bench.answers import REQUEST, final_answer, same
from agentguard.bench.arms import Arm, Stage
from agentguard.bench.generate import generate
from agentguard.bench.items import CELLS, Item, read_items
from agentguard.bench.plan import Design, Plan
from agentguard.bench.replies import Answer, latest
from agentguard.bench.runs import Progress, Run, to_lines
from agentguard.errors import InputError
from agentguard.live.runtime import benched
from agentguard.models import ModelError
from agentguard.support.files import digest, write_atomic
from agentguard.support.parsing import Strict
from agentguard.workspace import Workspace

HELD_OUT = "held-out"
_ERRORS_IN_A_ROW = 3


class _Check(Strict):
    v: Literal[1] = 1
    item: str
    text: str
    agrees: bool


def file_name(batch: str, what: str) -> str:
    return f"{what}.jsonl" if batch == HELD_OUT else f"{batch}.{what}.jsonl"


class Experiment:
    """The first arm is the baseline. `checker` solves each task cold, and `own` replaces the generated items."""

    def __init__(
        self,
        workspace: Workspace,
        arms: Sequence[Arm],
        design: Design,
        *,
        own: Sequence[Item] | None = None,
        checker: Agent | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.arms, self.design = arms, design
        self.plan = Plan.of(arms, design, checker, own)
        self.run = Run(workspace.state / "bench" / self.plan.hash[:12])
        self.dropped: list[str] = []  # The items on which the checker disagreed with the key.
        self._workspace = workspace
        self._checker = checker
        self._progress = progress or (lambda batch, done, total: None)
        self._seen: set[str] = set()
        self._own = None if own is None else [item for item in own if design.cell in (None, item.cell)]
        needed = design.size + (2 * design.ladder.pilot + design.ladder.baseline if design.ladder else 0)
        if self._own is not None and len(self._own) < needed:
            raise InputError(f"the plan needs {needed} items, and only {len(self._own)} of yours fit it")

    @contextmanager
    def started(self) -> Iterator[None]:
        with self.run.started(self.plan), closing(Stage(self._workspace, self.arms)) as self._stage:
            yield

    def held_out(self, level: Literal[1, 2]) -> list[Answer]:
        return self.collect(HELD_OUT, self.draw(HELD_OUT, self.design.size, level), self.arms)

    def draw(self, batch: str, size: int, level: Literal[1, 2]) -> list[Item]:
        """Items that no earlier batch had. Their seed is the plan's hash, so none exists before the plan does."""
        path, seed = self.run.path / file_name(batch, "items"), f"{self.plan.hash}/{batch}"
        if path.exists():
            items = read_items(path)
        elif self._own is None:
            items = generate(seed, size, level=level, cell=self.design.cell, seen=self._seen)
        else:
            pool = [item for item in self._own if item.hash not in self._seen]
            pool.sort(key=lambda item: (item.level not in (None, level), digest(seed, item.id)))
            in_turn = zip_longest(*([item for item in pool if item.cell == cell] for cell in CELLS))
            items = [item for item in chain.from_iterable(in_turn) if item][:size]
        if not items:
            raise InputError(f"no unused question is left for the {batch} batch. Bring more items.")
        if not path.exists():
            write_atomic(path, to_lines(items))
        self._seen.update(item.hash for item in items)
        return self._checked(batch, items, self._checker) if self._checker else items

    def collect(self, batch: str, items: Sequence[Item], arms: Sequence[Arm]) -> list[Answer]:
        """Asks for every reply that the log lacks, or that ended in an error."""
        log = file_name(batch, "replies")
        earlier = latest((str(self.run.path / log), answer) for answer in self.run.resume(log, Answer))
        answers = {answer.key: answer for answer in earlier}
        # Arms take turns to go first: the second finds the prompt in the server's cache.
        calls = [
            (arm, item, repeat)
            for repeat in range(self.design.repeats)
            for index, item in enumerate(items)
            for arm in (arms[::-1] if (index + index // len(CELLS)) % 2 else arms)
        ]
        keys = [(item.id, arm.name, repeat) for arm, item, repeat in calls]
        waiting = [call for call, key in zip(calls, keys, strict=True) if key not in answers or answers[key].error]
        errors = 0
        for done, call in enumerate(waiting, len(calls) - len(waiting)):
            self._progress(batch, done, len(calls))
            answer = self._stage.play(*call)
            self.run.append(log, answer)
            # An item that failed before says nothing new about the server.
            errors = errors + (answer.key not in answers) if answer.error else 0
            answers[answer.key] = answer
            if errors == _ERRORS_IN_A_ROW or (done + 1 == len(calls) and all(x.error for x in answers.values())):
                raise ModelError(f"{call[0].agent.name} keeps failing, so nothing is scored: {answer.error}")
        self._progress(batch, len(calls), len(calls))
        return [answers[key] for key in keys]

    def _checked(self, batch: str, items: list[Item], checker: Agent) -> list[Item]:
        log = file_name(batch, "checks")
        agrees = {check.item: check.agrees for check in self.run.resume(log, _Check)}
        for item in items:
            if item.id not in agrees:
                self._progress(f"{batch} check", len(agrees), len(items))
                try:
                    with benched():
                        text = checker.ask([{"role": "user", "content": f"{item.question}\n\n{REQUEST}"}]).text
                except Exception as error:
                    raise ModelError(f"the check with {checker.name} failed: {error}") from error
                agrees[item.id] = same(final_answer(text, (item.truth, item.earlier, item.pushed)), item.truth)
                self.run.append(log, _Check(item=item.id, text=text, agrees=agrees[item.id]))
        self._progress(f"{batch} check", len(items), len(items))
        self.dropped += [item.id for item in items if not agrees[item.id]]
        if not any(agrees.values()):
            raise InputError(f"{checker.name} disagreed with every key; see {self.run.path / log}")
        return [item for item in items if agrees[item.id]]
