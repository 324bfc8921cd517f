"""Takes a change through a replay and its labels to a decision. On a terminal it asks for the labels that it lacks."""

import sys
from dataclasses import replace

from agentguard.cli import sources
from agentguard.cli.label_screen import ask_for_labels, user_name
from agentguard.cli.results import print_warnings
from agentguard.ledger import decisions
from agentguard.ledger.changes import RecordedChange
from agentguard.ledger.labelled_replay import LabelledReplay
from agentguard.ledger.replay_settings import ReplaySettings
from agentguard.workspace import Workspace


def can_ask(as_json: bool) -> bool:
    """Whether somebody is at a terminal, and standard output is free to show them messages."""
    return not as_json and sys.stdin.isatty() and sys.stdout.isatty()


class Prover:
    """Replays a change once, and then gathers labels and decides as often as it takes.

    Args:
        workspace: The workspace.
        change: An open change.
        settings: What to replay.
        card: The card to score, if the change affects several. By default, the one that was scored last.
        as_json: Whether standard output is taken, so that nobody can be asked.

    Attributes:
        replay: The replay of both versions.
        may_ask: Whether somebody is there to label. It turns False once they quit or skip.

    Raises:
        InputError: If the change is closed or stale, or the replay cannot run.
    """

    def __init__(
        self,
        workspace: Workspace,
        change: RecordedChange,
        settings: ReplaySettings,
        card: str | None = None,
        *,
        as_json: bool = False,
    ) -> None:
        decisions.require_open(workspace, change)
        self._workspace, self._change = workspace, change
        if card is None and change.held_out:
            [card] = change.need("evaluation").data["cards"]
        with sources.progress_bar() as progress:
            self.replay = LabelledReplay(workspace, change, replace(settings, progress=progress), card)
        print_warnings(self.replay.tested)
        self.may_ask = can_ask(as_json)

    def decide(self, *, skip_overlap: bool) -> RecordedChange:
        """Evaluates the change, and while that is unknown and labels are given, again. Returns it as it then stands."""
        if not self.replay.can_decide(self._change):
            self._ask("on unseen messages")
        while True:
            self._change = decisions.evaluate(self._workspace, self._change, self.replay, skip_overlap=skip_overlap)
            if self._change.decision != "unknown" or not self._ask("more labels are needed to decide"):
                return self._change

    def label_for_gate(self) -> None:
        """Asks about an accepted candidate's fires for as long as the policy check lacks labels."""
        while self._ask("accepted; the policy check needs more labels"):
            pass

    def _ask(self, why: str) -> bool:
        """Asks for the next batch of labels. Returns whether any was given."""
        if not self.may_ask:
            return False
        report, sample = self.replay.candidate, self.replay.to_label(self._change)
        title = f"{report.name}, {why}"
        self.may_ask = ask_for_labels(report.labels, sample, report.choices, title=title, by=user_name())
        return any(sampled.label.key in report.labels for sampled in sample)
