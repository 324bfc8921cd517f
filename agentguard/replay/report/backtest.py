"""Runs a replay, and joins its result with the workspace's labels and policy."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import get_args

from agentguard.archives import ReadOptions
from agentguard.config.cards import Card
from agentguard.config.loader import Loader
from agentguard.errors import InputError, suggest
from agentguard.fires import Fire
from agentguard.replay import Outcome, Result, Subject, replay
from agentguard.replay.labels.rereading import ReplayedArchives
from agentguard.replay.labels.store import Labels, labels_folder, labels_name, labels_path, split_key
from agentguard.replay.report.card import CardReport
from agentguard.replay.report.comparison import CardComparison, are_versions
from agentguard.replay.report.gate import GateStatus, worst_status
from agentguard.replay.report.policy import load_policy, policy_names
from agentguard.replay.report.rates import DateRange, message_count, replayed_period
from agentguard.replay.report.wording import plural
from agentguard.replay.subjects import load_subject
from agentguard.verdicts import Action
from agentguard.workspace import SHIPPED, Workspace
from agentguard.world import World

SAMPLE = SHIPPED / "replay" / "sample.jsonl"
SAMPLE_LABELS = SHIPPED / "replay" / "labels" / "challenge.jsonl"


@dataclass(frozen=True)
class FireFilter:
    """Which fires to report: those with one of these actions and one of these terms. An empty one rules nothing out.

    Raises:
        InputError: For an action that does not exist.
    """

    actions: Collection[str] = ()
    terms: Collection[str] = ()

    def __post_init__(self) -> None:
        for action in self.actions:
            if action not in get_args(Action):
                raise InputError(f"--action: {action!r} is not an action. {suggest(action, get_args(Action))}")

    @property
    def words(self) -> str:
        """The filter as in "the action block or hold". Empty if it rules nothing out."""
        parts = {"the action": self.actions, "the term": self.terms}
        return " and ".join(f"{noun} {' or '.join(values)}" for noun, values in parts.items() if values)

    def apply(self, fires: list[Fire]) -> list[Fire]:
        """The wanted ones of these fires."""
        if self.actions:
            fires = [fire for fire in fires if fire.action in self.actions]
        if self.terms:
            fires = [fire for fire in fires if any(term in self.terms for term in fire.terms)]
        return fires


@dataclass(frozen=True, eq=False)
class Backtest:
    """A replay's result, with a report on each card.

    Attributes:
        archives: What was replayed.
        result: What the replay found.
        reports: One for each of the result's outcomes, in the same order.
        only: Which fires the reports are about.
    """

    archives: ReplayedArchives
    result: Result
    reports: list[CardReport]
    only: FireFilter

    @cached_property
    def period(self) -> DateRange | None:
        """From the day of the first message to that of the last. None if no message has a timestamp."""
        return replayed_period(self.result)

    @property
    def summary(self) -> str:
        """How much was replayed, in one line: messages, tool calls, sessions and days."""
        counts = [
            plural(message_count(self.result), "message"),
            plural(self.result.tool_calls, "tool call"),
            plural(self.result.sessions, "session"),
        ]
        if self.period:
            counts.append(f"{plural(self.period.days, 'day')} ({self.period.first} to {self.period.last})")
        else:
            counts.append("no timestamps")
        return ", ".join(counts)

    @property
    def warnings(self) -> list[str]:
        """The replay's warnings, and more if missing timestamps affect the rates or a term matches no fire."""
        warnings = list(self.result.warnings)
        if message_count(self.result) and not self.period:
            warnings.append("The archive has no timestamps, so rates are per 1,000 messages.")
        elif self.result.untimed and self.archives.since is None and self.archives.until is None:
            warnings.append(f"Fires a day leave out {plural(self.result.untimed, 'message')} with no timestamp.")
        if self.only.terms:
            known = {term for report in self.reports for fire in report.all_fires for term in fire.terms}
            unknown = (term for term in self.only.terms if term not in known)
            warnings += (f"No fire has the term {term!r}. {suggest(term, known)}" for term in unknown)
        return warnings

    @cached_property
    def comparison(self) -> CardComparison | None:
        """The change from the first card to the second, if there are exactly two and they are versions of one."""
        if len(self.reports) == 2 and are_versions(*self.reports):
            return CardComparison(*self.reports)
        return None

    @property
    def verdict(self) -> GateStatus:
        """The worst of the gate's verdicts on the cards."""
        return worst_status(report.gate.verdict for report in self.reports)


def backtest(
    workspace: Workspace,
    sources: Iterable[str | os.PathLike[str]],
    cards: Sequence[Subject | Card],
    *,
    labels: Path | None = None,
    policy: Path | None = None,
    only: FireFilter | None = None,
    since: float | None = None,
    until: float | None = None,
    options: ReadOptions | None = None,
    ask_models: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[str, int, int], None] | None = None,
) -> Backtest:
    """Replays cards over archives and reports on each. The arguments from `since` on are those of `replay`.

    Args:
        workspace: Where cards, triggers, labels and the policy are looked up.
        sources: The archives.
        cards: The cards to try. One that is loaded already, such as a candidate, is reported under its own name.
        labels: A label file for all the cards, in place of the workspace's files.
        policy: A policy file in place of the workspace's.
        only: Which fires to report. The gate judges each whole card all the same.

    Example:
        >>> (report,) = backtest(Workspace(), ["sessions/"], [Subject("challenge_card")]).reports
        >>> print(report.rates, report.precision, report.gate.verdict)
    """
    paths = [os.fspath(source) for source in sources]
    # Which file a card uses is known only once the replay has loaded it, so all are opened.
    label_paths = [labels] if labels else labels_folder(workspace).glob("*.jsonl")
    label_files = {path: Labels(path) for path in label_paths}
    look_for = _messages_in_miss_samples(label_files.values())
    result = replay(
        paths,
        map(_as_subject, cards),
        workspace=workspace,
        since=since,
        until=until,
        options=options,
        ask_models=ask_models,
        look_for=look_for,
        jobs=jobs,
        scheduler=scheduler,
        progress=progress,
    )
    archives = ReplayedArchives(paths, workspace, since, until, options, jobs, look_for)

    names = _report_names(cards, result.outcomes)
    known_names = []
    for outcome, name in zip(result.outcomes, names, strict=True):
        known_names += policy_names(outcome.card, name)
    get_policy = cache(partial(load_policy, workspace, policy, known_names))

    reports = []
    only = only or FireFilter()
    for outcome, name in zip(result.outcomes, names, strict=True):
        path = labels or labels_path(workspace, labels_name(outcome.card))
        if path not in label_files:
            label_files[path] = Labels(path)
        wanted = replace(outcome, fires=only.apply(outcome.fires))
        reports.append(CardReport(result, wanted, outcome.fires, label_files[path], archives, name, get_policy))
    return Backtest(archives, result, reports, only)


def load_card(workspace: Workspace, subject: Subject) -> Card:
    """Loads a card, with any trigger in place of its own, as a replay would."""
    world = World(workspace.root, live=False, ask_models=False)
    return load_subject(Loader(workspace, world), subject.absolute())


def _as_subject(card: Subject | Card) -> Subject:
    if isinstance(card, Subject):
        return card
    return Subject(str(card.path or card.name), str(card.trigger.path) if card.trigger else None)


def _messages_in_miss_samples(label_files: Iterable[Labels]) -> frozenset[tuple[str, str]]:
    """Their session and message ids. If the replay looks out for these, estimating misses needs no second reading."""
    keys = (key for labels in label_files for sample in labels.miss_samples.values() for key in sample)
    return frozenset((session, message) for session, message, _ in map(split_key, keys))


def _report_names(cards: Sequence[Subject | Card], outcomes: Sequence[Outcome]) -> list[str]:
    """Where two would share a name, as a trigger and its edited copy do, each goes by what the user typed."""
    usual_names = [
        given.name if isinstance(given, Card) else outcome.name for given, outcome in zip(cards, outcomes, strict=True)
    ]
    names = []
    for given, name in zip(cards, usual_names, strict=True):
        if isinstance(given, Subject) and usual_names.count(name) > 1:
            names.append(given.trigger or given.card)
        else:
            names.append(name)
    return names
