"""A replay joined with the workspace's labels and policy."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

from agentguard.archives import ReadOptions
from agentguard.config.cards import Card
from agentguard.errors import InputError
from agentguard.events import Message, ToolCall
from agentguard.replay import Subject, replay, sessions
from agentguard.replay.labels.store import Label, Labels, event_key, labels_folder, labels_path, split_key
from agentguard.replay.report.gate import policy_names
from agentguard.replay.report.policy import Policy
from agentguard.replay.report.results import Comparison, Result, count
from agentguard.replay.run.job import Job, set_up
from agentguard.triggers import Trigger
from agentguard.workspace import SHIPPED, Workspace

SAMPLE = SHIPPED / "replay" / "sample.jsonl"
SAMPLE_LABELS = SHIPPED / "replay" / "labels" / "challenge.jsonl"


def backtest(
    workspace: Workspace,
    sources: Iterable[str | os.PathLike[str]],
    cards: Sequence[Subject | Card],
    *,
    labels: Path | None = None,
    policy: Path | None = None,
    **options: Any,
) -> "Report":
    """Replays the cards. `options` are those of `replay`; `labels` and `policy` replace the workspace's files."""
    return Report(workspace, [os.fspath(source) for source in sources], cards, labels, policy, options)


class Report:
    """`results` has one entry for each card, in the order given."""

    def __init__(
        self,
        workspace: Workspace,
        sources: list[str],
        cards: Sequence[Subject | Card],
        labels: Path | None,
        policy: Path | None,
        options: dict[str, Any],
    ) -> None:
        self.workspace = workspace
        self.sources = sources
        self._policy = policy
        self._options = options
        files = {path: Labels(path) for path in ([labels] if labels else labels_folder(workspace).glob("*.jsonl"))}
        quiet = (key for file in files.values() for keys in file.quiet.values() for key in keys)
        self._sought = {split_key(key)[:2] for key in quiet}
        self.run = replay(sources, map(_subject, cards), workspace=workspace, look_for=self._sought, **options)
        self.results: list[Result] = []
        for given, outcome, name in zip(cards, self.run.outcomes, self._names(cards), strict=True):
            path = labels or labels_path(workspace, outcome.card, given.name if isinstance(given, Card) else None)
            file = files[path] if path in files else Labels(path)
            self.results.append(Result(self, name, outcome.card, outcome.fires, outcome.unevaluated, file))

    def _names(self, cards: Sequence[Subject | Card]) -> list[str]:
        """Where two would share a name, as a trigger and its edited copy do, each goes by what the user typed."""
        pairs = list(zip(cards, self.run.outcomes, strict=True))
        names = [given.name if isinstance(given, Card) else outcome.name for given, outcome in pairs]
        return [
            (given.trigger or given.card) if isinstance(given, Subject) and names.count(name) > 1 else name
            for given, name in zip(cards, names, strict=True)
        ]

    @cached_property
    def total(self) -> int:
        return sum(self.run.messages.values())

    @cached_property
    def period(self) -> tuple[date, date] | None:
        days = list(self.run.by_day)
        return (date.fromisoformat(days[0]), date.fromisoformat(days[-1])) if days else None

    @cached_property
    def days(self) -> int | None:
        """Calendar days in UTC from the first message to the last, both included."""
        return (self.period[1] - self.period[0]).days + 1 if self.period else None

    @property
    def extent(self) -> str:
        run = self.run
        size = f"{count(self.total, 'message')}, {count(run.tool_calls, 'tool call')}, {count(run.sessions, 'session')}"
        if not self.period:
            return f"{size}, no timestamps"
        return f"{size}, {count(self.days or 0, 'day')} ({self.period[0]} to {self.period[1]})"

    @property
    def warnings(self) -> list[str]:
        found = list(self.run.warnings)
        if self.total and not self.days:
            found.append("The archive has no timestamps, so rates are per 1,000 messages.")
        elif self.run.untimed and self._options.get("since") is None and self._options.get("until") is None:
            found.append(f"Fires a day leave out {count(self.run.untimed, 'message')} with no timestamp.")
        return found

    @cached_property
    def comparison(self) -> Comparison | None:
        return Comparison(*self.results) if len(self.results) == 2 else None

    @cached_property
    def policy(self) -> Policy:
        policy = Policy.of(self.workspace, self._policy)
        triggers = [path.stem for path in (SHIPPED / "triggers").glob("*@*.yaml")]
        for path in self.workspace.trigger_paths():
            with suppress(InputError):
                triggers.append(Trigger(path).id)
        replayed = (name for result in self.results for name in policy_names(result))
        families = (trigger.rpartition("@")[0] for trigger in triggers)
        policy.check_names([*self.workspace.card_paths(), *triggers, *families, *replayed])
        return policy

    @property
    def verdict(self) -> str:
        """The worst of the gates' verdicts."""
        verdicts = {result.gate.verdict for result in self.results}
        return next((verdict for verdict in ("fail", "unknown") if verdict in verdicts), "pass")

    def sessions(self, only: set[str] | None) -> Iterable[tuple[str, Iterable[Message | ToolCall]]]:
        """Reads the same archives again."""
        options = self._options.get("options") or ReadOptions()
        return sessions(
            self.sources, workspace=self.workspace, options=options, only=only, jobs=self._options.get("jobs")
        )

    def covers(self, event: Message | ToolCall) -> bool:
        return Job("", "", since=self._options.get("since"), until=self._options.get("until")).covers(event.time)

    def present(self, labels: Sequence[Label]) -> list[Label]:
        """The labels whose messages were in this replay. One file may hold labels from many archives."""
        unsure = {label.session for label in labels if (label.session, label.message) not in self._sought}
        again = self.sessions(unsure) if unsure else ()
        keys = {event_key(event) for _, events in again for event in events if self.covers(event)}
        return [label for label in labels if label.key in keys or (label.session, label.message) in self.run.found]

    def labelled(self, index: int) -> list[Label]:
        """Every clear label that a result can be scored on: it is right where `should_fire == (key in keys)`."""
        return self.present([label for label in self.results[index].labels.values() if label.should_fire is not None])

    def as_json(self, *, examples: int = 3, gate: bool = False) -> dict[str, Any]:
        run = self.run
        value = {
            "v": 1,
            "messages": run.messages,
            "tool_calls": run.tool_calls,
            "sessions": run.sessions,
            "days": self.days,
            "period": [str(day) for day in self.period] if self.period else None,
            "formats": run.formats,
            "duplicates": run.duplicates,
            "skipped": run.skipped,
            "damaged": [{"place": damage.place, "cause": damage.cause} for damage in run.damaged],
            "warnings": self.warnings,
            "results": [
                result.as_json(examples) | ({"gate": result.gate.as_json()} if gate else {}) for result in self.results
            ],
            "comparison": self.comparison.as_json(examples) if self.comparison else None,
        }
        return {"verdict": self.verdict, **value} if gate else value


def load_card(workspace: Workspace, subject: Subject) -> Card:
    """The card as a replay would load it."""
    return set_up(Job(os.urandom(8).hex(), str(workspace.root), (subject.absolute(),))).cards[0]


def _subject(card: Subject | Card) -> Subject:
    if isinstance(card, Subject):
        return card
    return Subject(str(card.path), str(card.trigger.path) if card.trigger else None)
