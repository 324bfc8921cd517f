"""What `label` prints when it has finished."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from agentguard.cli.common import say
from agentguard.cli.results import print_accuracy
from agentguard.replay.labels.sampling import SampledEvent
from agentguard.replay.labels.store import Label, Labels
from agentguard.replay.report.card import CardReport
from agentguard.replay.report.json_output import misses_json
from agentguard.replay.report.wording import plural


@dataclass(frozen=True)
class DrawnSample:
    """A sample for one card: of its fires, or if `of_misses`, of what it passed over.

    With `change`, it is what that change needs labelled, and `then` is the command that goes on with it.
    """

    report: CardReport
    events: list[SampledEvent]
    of_misses: bool = False
    change: str | None = None
    then: str = ""

    @property
    def rows(self) -> list[Label]:
        """Each event's saved label, or its empty one."""
        return [self.report.labels.get(event.label.key, event.label) for event in self.events]

    @property
    def remaining(self) -> int:
        """How many of the events have no label yet."""
        return sum(not row.label for row in self.rows)


@dataclass
class LabelSummary:
    """What one run of `label` did.

    Attributes:
        labels: The label file, as it now stands.
        choices: The labels on offer.
        imported: With --import, how many rows were added, changed, unchanged and blank.
        sample: With archives, the sample that was drawn.
        exported_to: With --export, the file that `rows` were written to.
    """

    labels: Labels
    choices: tuple[str, ...]
    imported: dict[str, int] | None = None
    sample: DrawnSample | None = None
    exported_to: Path | None = None

    @property
    def rows(self) -> list[Label]:
        """The sample's rows, or with no sample every label in the file."""
        return self.sample.rows if self.sample else list(self.labels.values())

    def as_json(self) -> dict[str, Any]:
        """The output of `label --json`."""
        output: dict[str, Any] = {"file": str(self.labels.path), "choices": self.choices}
        if self.imported is not None:
            output["imported"] = self.imported
        if self.sample:
            output["sample"] = len(self.sample.events)
            output["remaining"] = self.sample.remaining
            output["precision"] = self.sample.report.precision.as_json()
            output["misses"] = misses_json(self.sample.report)
        if self.exported_to:
            output["exported"] = len(self.rows)
        output["items"] = msgspec.to_builtins(self.rows)
        return output

    def print_imported(self) -> None:
        """Prints what became of a spreadsheet's rows, if one was imported."""
        if self.imported is not None:
            say(f"Imported: {', '.join(f'{number:,} {name}' for name, number in self.imported.items())}")

    def print(self) -> None:
        """Prints the summary for a person, with the next step to take."""
        self.print_imported()
        if self.sample:
            _print_progress(self.sample)
        if self.labels:
            labellers = ", ".join(sorted({label.by for label in self.labels.values()}))
            say(f"{self.labels.path} has {plural(len(self.labels), 'label')}, by {labellers}", "dim")
        if self.exported_to:
            say(f"Wrote {plural(len(self.rows), 'row')} to {self.exported_to}. Labels: {', '.join(self.choices)}")
        if step := self._next_step():
            say(f"Next: {step}", "dim")

    def _next_step(self) -> str | None:
        if self.sample and self.sample.change and not self.sample.remaining:
            return self.sample.then
        if not (self.sample and self.sample.events):
            return None
        if self.sample.remaining and self.exported_to:
            return "fill in the label column, then run this with --import in place of --export."
        if self.sample.remaining:
            return "run this again to resume."
        if self.exported_to:
            return None
        return (
            "run the policy check with replay --gate. To label more, raise --size; --again asks about others' labels."
        )


def _print_progress(sample: DrawnSample) -> None:
    report, size = sample.report, len(sample.events)
    if sample.change:
        say(f"{sample.change}: {size - sample.remaining} of {size} labelled" if size else "Nothing to label.", "bold")
        return
    if not size:
        say(f"Nothing to label: {report.name} {_why_empty(sample)}.")
        return
    say(f"{report.name}: {size - sample.remaining} of {size} labelled", "bold", end="")
    if sample.of_misses:
        say(f", sampled from {report.passed_over:,} that it did not fire on")
    elif report.blocking:
        say(f", sampled from {plural(len(report.to_sample), 'stop')}, without repeats")
    else:
        say(f", sampled from {plural(len(report.to_sample), 'fire')}, leaving out machine text")
    print_accuracy(report)


def _why_empty(sample: DrawnSample) -> str:
    if sample.of_misses:
        return "fired on everything"
    if sample.report.is_filtered and not sample.report.outcome.fires:
        return "has no fire with that action and term"
    if sample.report.judged_fires:
        return "fired only on what is set aside"
    if sample.report.blocking:
        return "stopped no call"
    if sample.report.outcome.fires:
        return "fired only on machine text"
    return "did not fire"
