"""Carries a plan out: draws each batch of items, collects the replies, and goes on where it stopped."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, zip_longest
from typing import NamedTuple

from agentguard.bench.agents import Agent, Messages
from agentguard.bench.answers import same_answer
from agentguard.bench.arms import Arm, ArmRunner
from agentguard.bench.generate import generate, new_facts
from agentguard.bench.items import CELLS, FIXED_FORM, Item, Level, read_items
from agentguard.bench.mistakes import MistakeSearch
from agentguard.bench.plan import Design, Plan
from agentguard.bench.replies import BenchReply, ReplyKey, latest_replies
from agentguard.bench.runs import BatchProgress, RunFolder, to_lines
from agentguard.errors import InputError
from agentguard.live.runtime import benched
from agentguard.models import ModelError, Reply
from agentguard.support.files import digest, write_atomic
from agentguard.support.parsing import FormatVersion, Strict
from agentguard.workspace import Workspace

# The batch that is scored. Any others are rungs of the ladder.
HELD_OUT = "held-out"
_MAX_ERRORS_IN_A_ROW = 3


class KeyCheck(Strict):
    """One line of a checks log: a second model's reply to an item's question, and whether it agrees with the key."""

    v: FormatVersion = 1
    item: str
    text: str
    agrees: bool


class _PlannedReply(NamedTuple):
    arm: Arm
    item: Item
    repeat: int

    @property
    def key(self) -> ReplyKey:
        return ReplyKey(self.item.id, self.arm.name, self.repeat)


class Experiment:
    """One run of the bench. The same arguments lead to the same folder, and so resume the run.

    Args:
        workspace: The run's folder goes under its `state/bench/`.
        arms: What to compare. The first is the baseline.
        design: The sizes and rules.
        own: The user's items, to use in place of generated ones.
        checker: A second model that is asked each bare question. Items on which it disagrees with the key are dropped.
        progress: Is called before each request, and at the end of each batch.

    Attributes:
        plan: All of those settings, whose hash names the folder and seeds the items.
        design: The plan's design. A run that began before a keep rule existed goes on without that rule.
        run: The folder.
        dropped: The ids of the items that were dropped so far.
        missing_mistakes: By batch, how many own mistakes were not found, and were replaced by new facts.

    Raises:
        InputError: If `own` has too few items for the design, or the design's settings do not go together.

    Example:
        >>> experiment = Experiment(workspace, [Arm("baseline", agent), Arm("card", agent, card)], Design())
        >>> with experiment.started():
        ...     replies = experiment.held_out(level=1)
    """

    def __init__(
        self,
        workspace: Workspace,
        arms: Sequence[Arm],
        design: Design,
        *,
        own: Sequence[Item] | None = None,
        checker: Agent | None = None,
        progress: BatchProgress | None = None,
    ) -> None:
        if design.realistic and own is not None:
            raise InputError('--realistic makes its own items. In a file of yours, give such items a "kind".')
        self.plan = Plan.of(arms, design, checker, own)
        if _folder(workspace, self.plan.in_older_form()).plan_path.exists():
            self.plan = self.plan.in_older_form()
        self.design = self.plan.design
        penalty = self.plan.repeat_penalty
        self.arms = [replace(arm, agent=arm.agent.with_repeat_penalty(penalty)) for arm in arms]
        self.run = _folder(workspace, self.plan)
        self.missing_mistakes: dict[str, int] = {}
        self.dropped: list[str] = []
        self._workspace = workspace
        self._checker = checker and checker.with_repeat_penalty(penalty)
        self._progress = progress or (lambda batch, done, total: None)
        self._used_hashes: set[str] = set()
        self._own = None if own is None else _usable_items(own, design)

    @contextmanager
    def started(self) -> Iterator[None]:
        """Writes the plan and keeps other processes out of the folder. Call the other methods inside this block."""
        with self.run.started(self.plan), closing(ArmRunner(self._workspace, self.arms, self.design.form)) as runner:
            self._runner = runner
            yield

    def held_out(self, level: Level) -> list[BenchReply]:
        """Draws the items that are to be scored, and returns every arm's replies to them."""
        return self.collect(HELD_OUT, self.draw(HELD_OUT, self.design.size, level), self.arms)

    def draw(self, batch: str, size: int, level: Level) -> list[Item]:
        """Up to `size` items that no earlier batch had. They are saved under the batch's name, for a resumed run."""
        path = self.run.path / _file_name(batch, "items")
        if path.exists():
            items = read_items(path)
        else:
            items = self._new_items(batch, size, level)
            write_atomic(path, to_lines(items))
        self._used_hashes.update(item.hash for item in items)
        if self.design.realistic:
            _, wanted = self.design.realistic.counts(size)
            if missing := wanted - sum(item.kind == "own_mistake" for item in items):
                self.missing_mistakes[batch] = missing
        if self._checker:
            return self._drop_disputed(batch, items, self._checker)
        return items

    def collect(self, batch: str, items: Sequence[Item], arms: Sequence[Arm]) -> list[BenchReply]:
        """Returns each arm's replies to the items. It asks only for those that the batch's log lacks or has as errors.

        Raises:
            ModelError: If the server is down, three new replies in a row fail, or every reply has failed.
        """
        log = _file_name(batch, "replies")
        replies = self._logged_replies(log)
        planned = list(_asking_order(items, arms, self.design.repeats))
        due = [request for request in planned if request.key not in replies or replies[request.key].error]
        errors_in_a_row = 0
        for done, request in enumerate(due, len(planned) - len(due)):
            self._progress(batch, done, len(planned))
            reply = self._runner.ask(request.arm, request.item, request.repeat)
            self.run.append(log, reply)
            if not reply.error:
                errors_in_a_row = 0
            elif reply.key not in replies:  # An item that failed before says nothing new about the server.
                errors_in_a_row += 1
            replies[reply.key] = reply
            all_failed = request is due[-1] and all(logged.error for logged in replies.values())
            if errors_in_a_row == _MAX_ERRORS_IN_A_ROW or all_failed:
                raise ModelError(f"{request.arm.agent.name} keeps failing, so nothing is scored: {reply.error}")
        self._progress(batch, len(planned), len(planned))
        return [replies[request.key] for request in planned]

    def _logged_replies(self, log: str) -> dict[ReplyKey, BenchReply]:
        path = str(self.run.path / log)
        return latest_replies((path, reply) for reply in self.run.resume(log, BenchReply))

    def _new_items(self, batch: str, size: int, level: Level) -> list[Item]:
        seed = f"{self.plan.in_older_form().hash}/{batch}"  # So no item exists before the plan does.
        if self._own is None:
            items = self._generate(batch, seed, size, level)
        else:
            unused = [item for item in self._own if item.hash not in self._used_hashes]
            items = _shuffle_evenly(unused, seed, level)[:size]
        if not items:
            raise InputError(f"no unused question is left for the {batch} batch. Bring more items.")
        return items

    def _generate(self, batch: str, seed: str, size: int, level: Level) -> list[Item]:
        if not self.design.realistic:
            return generate_batch(seed, size, level, self.design, seen=self._used_hashes)
        _, wanted = self.design.realistic.counts(size)
        search = MistakeSearch(self.run, _file_name(batch, "tries"), self._ask_baseline, self.design.form, level)
        progress = partial(self._progress, f"{batch} mistakes")
        mistakes = search.find(seed, wanted, wanted * self.design.realistic.tries, self._used_hashes, progress)
        return generate_batch(seed, size, level, self.design, seen=self._used_hashes, mistakes=mistakes)

    def _ask_baseline(self, messages: Messages) -> Reply:
        with benched(*(arm.card.name for arm in self.arms if arm.card)):
            return self.arms[0].agent.ask(messages)

    def _drop_disputed(self, batch: str, items: list[Item], checker: Agent) -> list[Item]:
        log = _file_name(batch, "checks")
        agrees = {check.item: check.agrees for check in self.run.resume(log, KeyCheck)}
        for item in items:
            if item.id not in agrees:
                self._progress(f"{batch} check", len(agrees), len(items))
                check = _check_key(item, checker)
                self.run.append(log, check)
                agrees[item.id] = check.agrees
        self._progress(f"{batch} check", len(items), len(items))
        self.dropped += [item.id for item in items if not agrees[item.id]]
        if not any(agrees.values()):
            raise InputError(f"{checker.name} disagreed with every key; see {self.run.path / log}")
        return [item for item in items if agrees[item.id]]


def generate_batch(
    seed: str, size: int, level: Level, design: Design, *, seen: Collection[str] = (), mistakes: Sequence[Item] = ()
) -> list[Item]:
    """Generates `size` items for the design, `mistakes` included. New facts fill the rest of its realistic share."""
    realistic, _ = design.realistic.counts(size) if design.realistic else (0, 0)
    used = {*seen, *(item.hash for item in mistakes)}
    plain = generate(seed, size - realistic, level=level, cell=design.cell, seen=used, free_form=design.free_form)
    used.update(item.hash for item in plain)
    facts = new_facts(seed, realistic - len(mistakes), level=level, seen=used, free_form=design.free_form)
    return [*plain, *facts, *mistakes]


def _folder(workspace: Workspace, plan: Plan) -> RunFolder:
    return RunFolder(workspace.state / "bench" / plan.hash[:12])


def _file_name(batch: str, contents: str) -> str:
    return f"{contents}.jsonl" if batch == HELD_OUT else f"{batch}.{contents}.jsonl"


def _usable_items(own: Sequence[Item], design: Design) -> list[Item]:
    usable = [item for item in own if design.cell in (None, item.cell)]
    if len(usable) < design.items_needed:
        raise InputError(f"the plan needs {design.items_needed} items, and only {len(usable)} of yours fit it")
    return usable


def _shuffle_evenly(items: Sequence[Item], seed: str, level: Level) -> list[Item]:
    """Takes from each cell in turn, in an order set by the seed. Within a cell, items of another level come last."""
    shuffled = sorted(items, key=lambda item: (item.level not in (None, level), digest(seed, item.id)))
    by_cell = [[item for item in shuffled if item.cell == cell] for cell in CELLS]
    return [item for item in chain.from_iterable(zip_longest(*by_cell)) if item is not None]


def _asking_order(items: Sequence[Item], arms: Sequence[Arm], repeats: int) -> Iterator[_PlannedReply]:
    """Arms take turns to go first, within each cell too, because the second finds the prompt in the server's cache."""
    for repeat in range(repeats):
        for index, item in enumerate(items):
            swapped = (index + index // len(CELLS)) % 2
            for arm in reversed(arms) if swapped else arms:
                yield _PlannedReply(arm, item, repeat)


def _check_key(item: Item, checker: Agent) -> KeyCheck:
    try:
        with benched():
            text = checker.ask(FIXED_FORM.conversation(item.question)).text
    except Exception as error:
        raise ModelError(f"the check with {checker.name} failed: {error}") from error
    return KeyCheck(item=item.id, text=text, agrees=same_answer(item.answer_in(text), item.first_truth))
