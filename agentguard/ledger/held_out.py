"""Says which labels may prove a change. Any other is a tuning label: the candidate could have been fitted to it.

A label proves a change if it was made after the proposal, in a session that had no label until then, or if it was set
aside beforehand and never shown. Once it has been used on one candidate, it is a tuning label for every other.
"""

import json
import math
import re
from collections.abc import Iterable

from agentguard.events import from_iso
from agentguard.ledger.changes import RecordedChange, load_changes
from agentguard.ledger.targets import Trial
from agentguard.receipts import Receipts
from agentguard.replay.labels.shown import first_shown, set_aside_keys
from agentguard.replay.labels.store import Label, Labels, labels_folder, split_key
from agentguard.support.versions import FORMAT
from agentguard.workspace import Workspace

# Part of a UUID or of another random id. An id such as "m7" comes again in unrelated sessions.
_RANDOM = re.compile(r"[0-9a-f]{12}|[0-9A-Za-z]{20}")


def original(key: str) -> str:
    """What a message or a call has in common with its copies in forked and resumed sessions, and with nothing else."""
    if _RANDOM.search(split_key(key)[1]):
        return key[key.index("#") :]
    return key


def labels_snapshot(workspace: Workspace) -> bytes:
    """What a proposal keeps, so that deleting a label or changing its date does not make its message unseen."""
    snapshot = {
        "v": FORMAT,
        "keys": sorted({label.key for label in _all_labels(workspace)}),
        "shown": sorted(first_shown(workspace)),
        "set_aside": sorted(set_aside_keys(workspace)),
    }
    return json.dumps(snapshot).encode()


class HeldOutLabels:
    """Sorts one card's labels into those that may prove a change and those that may not.

    Args:
        workspace: The workspace.
        change: The proposed change.
        trial: Its candidate, with the other files that it is made of as they are now.
        labels: The card's labels.
        fired: The keys of all that either version fired on, by which a session is known for a fork of another.

    Attributes:
        edited_since: A file that the candidate is made of, such as its trigger, if one was edited after the proposal.
            No label is then newer than the candidate.
    """

    def __init__(
        self, workspace: Workspace, change: RecordedChange, trial: Trial, labels: Labels, fired: Iterable[str]
    ) -> None:
        edit = change.need("edit")
        self._labels = labels
        self._proposed = from_iso(edit.time)
        kept = {}
        if "labelled" in edit.payloads:
            kept = json.loads(Receipts(workspace).payload(edit.payloads["labelled"]))

        # Labels for any card count, so that renaming a trigger hides none.
        history = [*_all_labels(workspace), *labels.history]
        labelled = {label.key for label in history if _made_at(label) <= self._proposed}.union(kept.get("keys", ()))
        shown = {key for key, time in first_shown(workspace).items() if time <= self._proposed}
        shown.update(kept.get("shown", ()))
        self._labelled, self._shown = set(map(original, labelled)), set(map(original, shown))

        self._set_aside = set(labels.set_aside)
        if "set_aside" in kept and labels.path.parent.resolve() == labels_folder(workspace).resolve():
            self._set_aside.intersection_update(kept["set_aside"])

        copies = {key for key in fired if original(key) in self._labelled}
        # A label on what was shown earlier may have been written down then, and saved only now.
        saved_late = {label.key for label in history if label.key in shown}
        self._labelled_sessions = {split_key(key)[0] for key in labelled | copies | saved_late | self._set_aside}

        self._used_here, self._used_elsewhere = _used_labels(workspace, change, trial)
        frozen = edit.data.get("alongside", trial.alongside)
        self.edited_since = next((each["target"]["path"] for each in trial.alongside if each not in frozen), None)

    def label(self, key: str) -> Label | None:
        """The label of a message or a call, whether it was set aside or not."""
        return self._labels.get(key) or self._labels.set_aside.get(key)

    def objection(self, key: str) -> str | None:
        """Why a label there, made or still to be made, proves nothing. It completes "labels that were ..."."""
        origin = original(key)
        if origin in self._used_here:
            return None
        if origin in self._used_elsewhere:
            return "used on another candidate"
        if origin in self._labelled:
            return "made before the proposal"
        if origin in self._shown:
            return "on messages shown before the proposal"
        if key in self._set_aside:
            return None
        if (label := self.label(key)) and _made_at(label) <= self._proposed:
            return "set aside only after the proposal"
        if self.edited_since:
            return f"made before the last edit of {self.edited_since}"
        if split_key(key)[0] in self._labelled_sessions:
            return "made in sessions that had labels already"
        return None


def with_set_aside(labels: Labels) -> Labels:
    """A copy of the labels with those that were set aside, for the policy check of an accepted change."""
    opened = Labels(labels.path)
    opened.update(labels.set_aside | opened)
    return opened


def _all_labels(workspace: Workspace) -> list[Label]:
    """Every line of the workspace's label files, but for those that are set aside."""
    return [label for path in labels_folder(workspace).glob("*.jsonl") for label in Labels(path).history]


def _made_at(label: Label) -> float:
    """A label with no readable time counts as older than any proposal."""
    try:
        return from_iso(label.at)
    except (ValueError, OverflowError):
        return -math.inf


def _used_labels(workspace: Workspace, change: RecordedChange, trial: Trial) -> tuple[set[str], set[str]]:
    """What evaluations have used on these very files, and what they have used on any others, each as its `original`."""
    here: set[str] = set()
    elsewhere: set[str] = set()
    for other in load_changes(workspace, consumes=False).values():
        if not other.has_edit:
            continue
        same_edit = (other.target.path, other.before, other.after) == (change.target.path, change.before, change.after)
        for receipt in other.receipts:
            if receipt.kind == "evaluation" and "held_out" in receipt.data:
                used = here if same_edit and receipt.data["alongside"] == trial.alongside else elsewhere
                used.update(map(original, receipt.data["held_out"]["labels"]))
    return here, elsewhere
