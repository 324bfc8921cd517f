"""Reads a replay's archives again, for the messages that did not fire and that its result therefore lacks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from agentguard.archives import ReadOptions
from agentguard.events import Message, ToolCall
from agentguard.replay import Result, sessions
from agentguard.replay.labels.store import Label, event_key, split_key
from agentguard.replay.period import Period
from agentguard.workspace import Workspace


@dataclass(frozen=True)
class ReplayedArchives:
    """What a replay read, and how. Each field is the argument of that name that `replay` was given."""

    paths: list[str]
    workspace: Workspace
    since: float | None
    until: float | None
    options: ReadOptions | None
    jobs: int | None
    look_for: frozenset[tuple[str, str]]

    def sessions(self, only: set[str] | None = None) -> Iterator[Iterator[Message | ToolCall]]:
        """All the events of each session, or `only` of the sessions with these ids, whatever the period."""
        for _, events in sessions(
            self.paths, workspace=self.workspace, options=self.options, only=only, jobs=self.jobs
        ):
            yield events

    def events(self, only: set[str] | None = None) -> Iterator[Message | ToolCall]:
        """The events in the replayed period, of every session or `only` of those with these ids."""
        in_period = Period(self.since, self.until).covers
        for events in self.sessions(only):
            yield from (event for event in events if in_period(event.time))

    def locate(self, keys: Iterable[str]) -> Iterator[tuple[str, list[Message | ToolCall], int]]:
        """Each of these keys that is in the archives, with its session's events and its position among them."""
        wanted = set(keys)
        if not wanted:
            return
        for session in self.sessions({split_key(key)[0] for key in wanted}):
            events = list(session)
            for index, key in enumerate(map(event_key, events)):
                if key in wanted:
                    yield key, events, index

    def labels_present(self, labels: Sequence[Label], result: Result) -> list[Label]:
        """Those of `labels` whose messages were in the replay. One file may hold labels from many archives.

        `result` says which of `look_for` were there. Only for other labels are their sessions read again.
        """
        to_read = {label.session for label in labels if (label.session, label.message) not in self.look_for}
        keys = set(map(event_key, self.events(to_read))) if to_read else set()
        return [label for label in labels if label.key in keys or (label.session, label.message) in result.found]
