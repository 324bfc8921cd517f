"""Says how far a change has come and what to do next, by comparing its receipts with the files as they are now.

There are three stages: edited, proven and loaded. A change is proven while an accepted evaluation holds for exactly the
present contents, and loaded once it is installed and a run has read it.
"""

import os
import shlex
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from agentguard.ledger.changes import RecordedChange, Target
from agentguard.receipts import Receipt
from agentguard.workspace import Workspace

# The receipts of a complete change, in order.
REQUIRED_RECEIPTS = ("failure", "edit", "evaluation", "decision", "consume")

_PROPOSE = "agentguard change propose --help"

ChangeStage: TypeAlias = Literal["rewrite", "current pass", "auditable learning"]

# Each stage as `--json` spells it, and as people are told it.
_STAGES_IN_WORDS: dict[ChangeStage, str] = {
    "rewrite": "edited, not proven",
    "current pass": "proven, not yet loaded",
    "auditable learning": "proven and loaded",
}


class ChangeProgress(NamedTuple):
    """Where a change stands. The field names are keys of `change show --json`.

    Attributes:
        stage: How much is proven.
        state: More exactly, such as "proposed", "accepted", "installed" or "stale".
        missing: The receipts that it lacks, or that no longer count.
        note: A sentence that explains the state.
        next: What to do next, usually a command. Empty if there is nothing to do.
    """

    stage: ChangeStage
    state: str
    missing: tuple[str, ...]
    note: str
    next: str

    @property
    def stage_in_words(self) -> str:
        """The stage, for a person to read."""
        return _STAGES_IN_WORDS[self.stage]


def receipt_name(kind: str) -> str:
    """What people are told that a kind of receipt is called."""
    return "load" if kind == "consume" else kind


def change_progress(workspace: Workspace, change: RecordedChange) -> ChangeProgress:
    """Where the change stands now."""
    if not change.has_edit or not change.last("failure"):
        return ChangeProgress("rewrite", "incomplete", _absent(change), "It was not recorded in full.", _PROPOSE)
    live_hash, missing = change.target.live_hash(workspace), _missing(change)
    if change.dropped:
        return ChangeProgress("rewrite", "dropped", missing, "It was dropped.", "")
    if change.install and change.replaced_by:
        stage: ChangeStage = "auditable learning" if change.consumed else "rewrite"
        return ChangeProgress(stage, "replaced", missing, f"{change.replaced_by} was installed on top of it.", "")
    if change.install and live_hash == change.after:
        return _in_force(workspace, change)
    if change.last("rollback") and live_hash == change.after and change.after != change.before:
        command = f"agentguard rollback {change.id}"
        return ChangeProgress("rewrite", "interrupted", missing, "The rollback did not finish.", command)
    return _not_in_force(workspace, change, live_hash)


def changed_dependency(workspace: Workspace, change: RecordedChange, since: str = "evaluation") -> str | None:
    """The path of another file of the card's that has changed since its latest receipt of this kind, if any has.

    Contents that a later change installed do not count, since that change was evaluated too.
    """
    receipt = change.last(since)
    if receipt is None:
        return None
    for dependency in receipt.data.get("alongside", ()):
        target = Target(**dependency["target"])
        if target.live_hash(workspace) not in (dependency["hash"], *change.later_installs):
            return target.path
    return None


def evaluate_command(change: RecordedChange) -> str:
    """The command to suggest for evaluating the change."""
    evaluation = change.last("evaluation")
    archives = evaluation.data.get("archives") if evaluation else None
    options = _replay_options(archives or ())
    if change.target.kind == "file":
        options = f"--command {shlex.quote('COMMAND {}')}"
    if evaluation and evaluation.data["overlap"] and evaluation.data["evaluator"] != "bench":
        options += " --skip-overlap"
    return f"agentguard change evaluate {change.id} {options}"


def install_command(change: RecordedChange, archives: Sequence[str]) -> str:
    """The command to suggest for evaluating the change on these archives and installing it."""
    return f"agentguard install {change.id} {_replay_options(archives)}"


def change_as_json(workspace: Workspace, change: RecordedChange) -> dict[str, Any]:
    """A change as `--json` prints it, with its latest receipt of each kind."""
    return {
        "change": change.id,
        "target": change.target.path if change.has_edit else None,
        **change_progress(workspace, change)._asdict(),
        "decision": change.decision,
        "receipts": {
            receipt.kind: {"id": receipt.id, "time": receipt.time, **receipt.data, "payloads": receipt.payloads}
            for receipt in change.all_receipts()
        },
    }


def _replay_options(archives: Sequence[str]) -> str:
    """A database's address may hold a password, so only files and folders are named."""
    if not (archives and all(map(os.path.exists, archives))):
        return "--replay ARCHIVE"
    return shlex.join(word for path in archives for word in ("--replay", path))


def _step_after_unknown(change: RecordedChange) -> str:
    """What could settle it. After a replay, that is never the same replay with the same labels."""
    held_out = change.held_out
    if held_out is None or change.need("evaluation").data["overlap"]:
        return evaluate_command(change)
    if held_out["unevaluated"]:
        return f"for a model's answers: {evaluate_command(change)} --ask-models. For a live look-up, use --command."
    if held_out["edited_since"]:
        return f"agentguard change drop {change.id}, and propose it again"
    if held_out["unseen"] and held_out["needed"]:
        archives = "" if change.need("evaluation").data["archives"] else " ARCHIVE"
        return f"agentguard label{archives} --change {change.id}"
    if held_out["disagreements"] or change.adopts:
        return f"gather more sessions, then: agentguard change evaluate {change.id} --replay NEWER_ARCHIVE"
    return f"try other sessions, or if only its words changed: agentguard change evaluate {change.id} --bench"


def _absent(change: RecordedChange) -> tuple[str, ...]:
    return tuple(kind for kind in REQUIRED_RECEIPTS if not change.last(kind))


def _missing(change: RecordedChange) -> tuple[str, ...]:
    if change.decision in ("reject", "unknown"):
        return ("accepted decision", *_absent(change))
    return _absent(change)


def _outdated(state: str, changed_path: str, command: str) -> ChangeProgress:
    """A file has changed since the evaluation, so that and the receipts after it no longer count."""
    note = f"{changed_path} has changed since, so the evaluation no longer counts."
    return ChangeProgress("rewrite", state, ("evaluation", "decision", "consume"), note, command)


def _in_force(workspace: Workspace, change: RecordedChange) -> ChangeProgress:
    """The change is installed, and the file holds what was installed."""
    if changed := changed_dependency(workspace, change):
        return _outdated("edited since", changed, _PROPOSE)
    if change.wrong_load:
        return _loaded_wrongly(change, change.wrong_load)
    missing = _missing(change)
    if change.consumed:
        note = f"Run {change.consumed.data['run']} read the accepted bytes at {change.consumed.time}."
        return ChangeProgress("rewrite" if missing else "auditable learning", "installed", missing, note, "")
    step = "run a turn of your agent"
    if change.target.kind == "file":
        step = f"read it with guards.consume({change.target.path!r})"
    step += f", then: agentguard change show {change.id}"
    return ChangeProgress("current pass", "installed", missing, "No run has loaded it yet.", step)


def _loaded_wrongly(change: RecordedChange, load: Receipt) -> ChangeProgress:
    run, path, status = load.data["run"], load.data["path"], load.data["status"]
    installed_path = change.target.path
    if path != installed_path:
        state, note = "wrong path", f"The accepted version is at {installed_path}, but run {run} read {path}."
    elif status != "read":
        state, note = "unread", f"Run {run} found {path} {status}."
    else:
        state, note = "unread", f"Run {run} read another version of {path}."
    step = f"have the agent load {installed_path}, then: agentguard change show {change.id}"
    return ChangeProgress("current pass", state, ("consume",), note, step)


def _not_in_force(workspace: Workspace, change: RecordedChange, live_hash: str | None) -> ChangeProgress:
    path, missing = change.target.path, _missing(change)
    install = f"agentguard install {change.id}"
    if change.decision == "reject":
        return ChangeProgress("rewrite", "rejected", missing, f"Rejected: {change.decision_reason}.", "")
    if live_hash != change.before:
        if change.install:
            return _outdated("edited since", path, _PROPOSE)
        return _outdated("stale", path, f"agentguard change drop {change.id}")
    if change.install:
        note = f"{path} is still the old version: the install did not finish, or was undone by hand."
        return ChangeProgress("current pass", "interrupted", ("consume",), note, install)
    last_step = change.last("decision", "rollback")
    if last_step and last_step.kind == "rollback":
        return ChangeProgress("rewrite", "rolled back", missing, "The old version is back in force.", "")
    if change.decision == "accept":
        if changed := changed_dependency(workspace, change):
            return _outdated("stale", changed, evaluate_command(change))
        return ChangeProgress("current pass", "accepted", missing, "It is not installed yet.", install)
    if change.decision:
        note = f"Unknown: {change.decision_reason}."
        return ChangeProgress("rewrite", "unknown", missing, note, _step_after_unknown(change))
    return ChangeProgress("rewrite", "proposed", missing, "It has not been evaluated.", evaluate_command(change))
