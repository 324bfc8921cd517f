"""How a change is replayed. An evaluation keeps this, so that later commands need not be told again."""

import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from agentguard.archives import ReadOptions
from agentguard.config.cards import Card
from agentguard.ledger.changes import RecordedChange
from agentguard.replay.report.backtest import Backtest, backtest
from agentguard.workspace import Workspace


@dataclass(frozen=True)
class ReplaySettings:
    """How to replay a change. The fields are the arguments of `backtest`, with `speaker` for the workspace's."""

    archives: Sequence[str] = ()
    labels: Path | None = None
    policy: Path | None = None
    ask_models: bool = False
    options: ReadOptions | None = None
    speaker: str | None = None
    progress: Callable[[str, int, int], None] | None = None

    def run(self, workspace: Workspace, cards: Sequence[Card]) -> Backtest:
        """Replays these cards."""
        return backtest(
            workspace.with_speaker(self.speaker),
            self.archives,
            cards,
            labels=self.labels,
            policy=self.policy,
            ask_models=self.ask_models,
            options=self.options,
            progress=self.progress,
        )

    def stored(self) -> dict[str, Any]:
        """What an evaluation keeps, so that a later command can repeat its replay, perhaps from another folder."""
        kept: dict[str, Any] = {"archives": None, "labels": None, "options": None, "speaker": self.speaker}
        # A database's address may hold its password, so it has to be given again.
        if not any("://" in archive for archive in self.archives):
            kept["archives"] = [os.path.abspath(archive) for archive in self.archives]
        if self.labels:
            kept["labels"] = str(self.labels.absolute())
        if self.options:
            kept["options"] = asdict(self.options) | {"readers": list(map(_absolute_reader, self.options.readers))}
        return kept

    def or_as_evaluated(self, change: RecordedChange) -> "ReplaySettings":
        """These settings, with whatever they leave out as the change's last evaluation had it."""
        evaluation = change.last("evaluation")
        kept = evaluation.data if evaluation else {}
        settings = replace(self, speaker=self.speaker or kept.get("speaker"))
        if kept.get("labels") and not self.labels:
            settings = replace(settings, labels=Path(kept["labels"]))
        if self.archives:
            return settings
        if (options := kept.get("options")) and self.options in (None, ReadOptions()):
            settings = replace(settings, options=ReadOptions(**options | {"readers": tuple(options["readers"])}))
        return replace(settings, archives=kept.get("archives") or ())


def _absolute_reader(reader: str) -> str:
    """FILE.py:CLASS with an absolute path. MODULE:CLASS stays as it is."""
    source, _, name = reader.rpartition(":")
    return f"{os.path.abspath(source)}:{name}" if source.endswith(".py") else reader
