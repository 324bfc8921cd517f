"""Says which labels may prove a change. Any other is a tuning label: the candidate could have been fitted to it.

A label proves a change if it was made after the proposal, in a session that had no label until then, or if it was set
aside and so never shown. Once it has been used on one candidate, it is a tuning label for every other.
"""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from agentguard.events import from_iso
from agentguard.ledger.changes import RecordedChange, load_changes
from agentguard.ledger.targets import Trial
from agentguard.receipts import Receipts
from agentguard.replay.labels.store import Label, Labels, labels_folder, labels_name, labels_path, split_key
from agentguard.support.versions import FORMAT
from agentguard.workspace import Workspace


@dataclass(frozen=True)
class SeenByLabeller:
    """What had been labelled by some moment.

    Attributes:
        keys: The messages and calls with a label for any card, so that renaming a trigger hides none.
        sessions: The sessions with a label for the card in question.
    """

    keys: frozenset[str]
    sessions: frozenset[str]

    @classmethod
    def until(cls, moment: float, workspace: Workspace, trial: Trial, given: Path | None = None) -> Self:
        """From the workspace's label files and the `given` one. A label without a readable time counts as earlier."""
        own = {labels_path(workspace, labels_name(card)) for pair in trial.cards for card in pair if card}
        if given:
            own.add(given)
        keys: set[str] = set()
        sessions: set[str] = set()
        for path in own.union(labels_folder(workspace).glob("*.jsonl")):
            earlier = [label for label in Labels(path).history if _made_at(label) <= moment]
            keys.update(label.key for label in earlier)
            sessions.update(label.session for label in earlier if path in own)
        return cls(frozenset(keys), frozenset(sessions))

    def as_payload(self) -> bytes:
        """What a proposal keeps, so that deleting a label or changing its date does not make its message unseen."""
        return json.dumps({"v": FORMAT, "keys": sorted(self.keys), "sessions": sorted(self.sessions)}).encode()

    def with_payload(self, payload: bytes) -> "SeenByLabeller":
        """This, and what `as_payload` kept."""
        kept = json.loads(payload)
        return SeenByLabeller(self.keys.union(kept["keys"]), self.sessions.union(kept["sessions"]))


class HeldOutLabels:
    """Sorts one card's labels into those that may prove a change and those that may not.

    Args:
        workspace: The workspace.
        change: The proposed change.
        trial: Its candidate, with the other files that it is made of as they are now.
        labels: The card's labels.

    Attributes:
        edited_since: A file that the candidate is made of, such as its trigger, if one was edited after the proposal.
            No label is then newer than the candidate.
    """

    def __init__(self, workspace: Workspace, change: RecordedChange, trial: Trial, labels: Labels) -> None:
        edit = change.need("edit")
        self._labels = labels
        self._seen = SeenByLabeller.until(from_iso(edit.time), workspace, trial, labels.path)
        if "labelled" in edit.payloads:
            self._seen = self._seen.with_payload(Receipts(workspace).payload(edit.payloads["labelled"]))
        self._set_aside_sessions = {label.session for label in labels.set_aside.values()}
        self._used_here, self._used_elsewhere = _used_labels(workspace, change, trial)
        frozen = edit.data.get("alongside", trial.alongside)
        self.edited_since = next((each["target"]["path"] for each in trial.alongside if each not in frozen), None)

    def label(self, key: str) -> Label | None:
        """The label of a message or a call, whether it was set aside or not."""
        return self._labels.get(key) or self._labels.set_aside.get(key)

    def objection(self, key: str) -> str | None:
        """Why a label there, made or still to be made, proves nothing. It completes "labels that were ..."."""
        if key in self._used_here:
            return None
        if key in self._used_elsewhere:
            return "used on another candidate"
        if key in self._seen.keys:
            return "made before the proposal"
        if key in self._labels.set_aside:
            return None
        if self.edited_since:
            return f"made before the last edit of {self.edited_since}"
        session = split_key(key)[0]
        if session in self._seen.sessions or session in self._set_aside_sessions:
            return "made in sessions that had labels already"
        return None


def with_set_aside(labels: Labels) -> Labels:
    """A copy of the labels with those that were set aside, for the gate of a change that is accepted already."""
    opened = Labels(labels.path)
    opened.update(labels.set_aside | opened)
    return opened


def _made_at(label: Label) -> float:
    try:
        return from_iso(label.at)
    except (ValueError, OverflowError):
        return -math.inf


def _used_labels(workspace: Workspace, change: RecordedChange, trial: Trial) -> tuple[set[str], set[str]]:
    """The keys of the labels that evaluations have used on these very files, and of those used on any others."""
    here: set[str] = set()
    elsewhere: set[str] = set()
    for other in load_changes(workspace, consumes=False).values():
        if not other.has_edit:
            continue
        same_edit = (other.target.path, other.before, other.after) == (change.target.path, change.before, change.after)
        for receipt in other.receipts:
            if receipt.kind == "evaluation" and "held_out" in receipt.data:
                used = here if same_edit and receipt.data["alongside"] == trial.alongside else elsewhere
                used.update(receipt.data["held_out"]["labels"])
    return here, elsewhere
