"""Changes as their receipts tell them, and how far each one has come."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, Literal, NamedTuple, TypeAlias

from agentguard.errors import InputError, suggest
from agentguard.ledger.edits import Edit
from agentguard.receipts import Receipt, Receipts
from agentguard.support.files import read_bytes, sha256
from agentguard.workspace import SHIPPED, Workspace

FIVE = ("failure", "edit", "evaluation", "decision", "consume")
_OLD_PASS = "{} has changed since, and an old pass does not attach to new bytes."

Stage: TypeAlias = Literal["rewrite", "current pass", "auditable learning"]


@dataclass(frozen=True)
class Target:
    """The one file that a change edits."""

    kind: Literal["card", "trigger", "file"]
    identifier: str  # What a run calls it when it loads it.
    path: str  # As `receipts.locate` gives it.
    shipped: str | None = None  # The shipped file that stands in while the workspace has none.

    def file(self, workspace: Workspace) -> Path:
        return workspace.root / self.path

    def live(self, workspace: Workspace) -> bytes | None:
        paths = [self.file(workspace), *([SHIPPED / self.shipped] if self.shipped else [])]
        return next((read_bytes(path) for path in paths if path.exists()), None)

    def live_hash(self, workspace: Workspace) -> str | None:
        return None if (data := self.live(workspace)) is None else sha256(data)


@dataclass
class Change:
    id: str
    receipts: list[Receipt] = field(default_factory=list)
    replaced_by: str | None = None  # The change that was installed on top of this one.
    later: set[str] = field(default_factory=set)  # The hashes of what was installed since, in any file.
    readers: set[str] = field(default_factory=set)  # The runs that read it since it was installed.
    consumed: Receipt | None = None
    stray: Receipt | None = None  # The latest load, since then or since the install, that was not of these bytes.

    def last(self, *kinds: str) -> Receipt | None:
        return next((receipt for receipt in reversed(self.receipts) if receipt.kind in kinds), None)

    def need(self, kind: str) -> Receipt:
        if (receipt := self.last(kind)) is None:
            raise InputError(f"{self.id} has no {kind} receipt. Run: agentguard ledger verify")
        return receipt

    @property
    def target(self) -> Target:
        return Target(**self.need("edit").data["target"])

    @property
    def edit(self) -> Edit:
        data = self.need("edit").data
        return Edit(data["line"], data["removed"], data["added"])

    @property
    def before(self) -> str | None:
        return self.need("edit").payloads.get("before")

    @property
    def after(self) -> str:
        return self.need("edit").payloads["after"]

    @property
    def adopts(self) -> bool:
        """True if the change adds a whole card or file, so that the baseline is having none."""
        return self.before in (None, self.after)

    @property
    def decision(self) -> str | None:
        """What was decided on the latest evaluation."""
        last = self.last("evaluation", "decision")
        return str(last.data["decision"]) if last and last.kind == "decision" else None

    @property
    def install(self) -> Receipt | None:
        """The install, unless it was rolled back."""
        last = self.last("install", "rollback")
        return last if last and last.kind == "install" else None

    def saw(self, load: Receipt) -> None:
        target, data = self.target, load.data
        if (data["path"], data["hash"], data["status"]) == (target.path, self.after, "read"):
            self.consumed, self.stray = load, None
            self.readers.add(data["run"])
        elif data["run"] in self.readers and data["path"] != target.path:
            return  # That run read this file too.
        elif data["path"] == target.path or data["identifier"] == target.identifier or data["hash"] == self.after:
            self.stray = load


class Standing(NamedTuple):
    stage: Stage
    state: str
    missing: tuple[str, ...]
    note: str
    next: str


def load_changes(workspace: Workspace, *, consumes: bool = True) -> dict[str, Change]:
    """Every change, oldest first. Without `consumes` it is much quicker, and none shows as read."""
    changes: dict[str, Change] = {}
    installed: dict[str, list[Change]] = {}  # By path, the one in force last.
    kinds = ("failure", "edit", "evaluation", "decision", "install", "rollback", *(["consume"] if consumes else []))
    for receipt in Receipts(workspace).read(*kinds):
        if receipt.kind == "consume":
            for stack in filter(None, installed.values()):
                stack[-1].saw(receipt)
            continue
        id = str(receipt.data.get("change"))
        change = changes.setdefault(id, Change(id))
        change.receipts.append(receipt)
        if receipt.kind in ("install", "rollback") and change.last("edit"):
            stack = [each for each in installed.get(change.target.path, []) if each is not change]
            if stack:
                stack[-1].replaced_by = id if receipt.kind == "install" else None
            change.consumed = change.stray = change.replaced_by = None
            change.readers, change.later = set(), set()
            for other in changes.values():
                if receipt.kind == "install" and other.install:
                    other.later.add(change.after)
            installed[change.target.path] = [*stack, change] if receipt.kind == "install" else stack
    return changes


def find_change(changes: dict[str, Change], name: str, *, installed: bool = False) -> Change:
    """By its id, or the latest one of the card, trigger or file with that name."""
    if name in changes:
        return changes[name]
    edited = [change for change in changes.values() if change.last("edit")]
    named = [each for each in edited if PurePosixPath(name).as_posix() in (each.target.identifier, each.target.path)]
    if named:
        return ([each for each in named if installed and each.install and not each.replaced_by] or named)[-1]
    hint = suggest(name, changes) if changes else "Start one with: agentguard change propose"
    raise InputError(f"there is no change {name!r}. {hint}")


def standing(workspace: Workspace, change: Change) -> Standing:
    """A pass counts only for the bytes that earned it, and learning only once a run has read them."""
    id, propose = change.id, "agentguard change propose --help"
    absent = tuple(kind for kind in FIVE if not (change.consumed if kind == "consume" else change.last(kind)))
    if "edit" in absent or "failure" in absent:
        return Standing("rewrite", "incomplete", absent, "It was not recorded in full.", propose)
    if change.decision in ("reject", "unknown"):
        absent = ("accepted decision", *absent)
    target, install = change.target, change.install
    live, unproven = target.live_hash(workspace), FIVE[2:]
    if install and change.replaced_by:
        stage: Stage = "auditable learning" if change.consumed else "rewrite"
        return Standing(stage, "replaced", absent, f"{change.replaced_by} was installed on top of it.", "")
    if install and live == change.after:
        if moved := moved_since(workspace, change):
            return Standing("rewrite", "edited since", unproven, _OLD_PASS.format(moved), propose)
        return _installed(change, absent)
    if change.last("rollback") and not install and live == change.after != change.before:
        return Standing("rewrite", "interrupted", absent, "The rollback did not finish.", f"agentguard rollback {id}")
    if change.decision == "reject":
        note = f"Rejected, and kept: {change.need('decision').data['reason']}."
        return Standing("rewrite", "rejected", absent, note, "")
    if live != change.before:
        note = _OLD_PASS.format(target.path)
        return Standing("rewrite", "edited since" if install else "stale", unproven, note, propose)
    if install:
        note = f"{target.path} still holds the former bytes: the install did not finish, or was undone by hand."
        return Standing("current pass", "interrupted", ("consume",), note, f"agentguard install {id}")
    if (last := change.last("decision", "rollback")) and last.kind == "rollback":
        return Standing("rewrite", "rolled back", absent, "The former bytes are back in force.", "")
    if change.decision == "accept":
        if moved := moved_since(workspace, change):
            return Standing("rewrite", "stale", unproven, _OLD_PASS.format(moved), evaluate_hint(change))
        return Standing("current pass", "accepted", absent, "It is not installed yet.", f"agentguard install {id}")
    if change.decision:
        note = f"Unknown: {change.need('decision').data['reason']}."
        return Standing("rewrite", "unknown", absent, note, evaluate_hint(change))
    return Standing("rewrite", "proposed", absent, "It has not been evaluated.", evaluate_hint(change))


def _installed(change: Change, absent: tuple[str, ...]) -> Standing:
    target, stray = change.target, change.stray
    show = f"agentguard change show {change.id}"
    if stray:
        run, path = stray.data["run"], stray.data["path"]
        if path != target.path:
            state, note = "wrong path", f"The accepted version is at {target.path}, but run {run} read {path}."
        elif stray.data["status"] != "read":
            state, note = "unread", f"Run {run} found {path} {stray.data['status']}."
        else:
            state, note = "unread", f"Run {run} read other bytes at {path}."
        return Standing("current pass", state, ("consume",), note, f"have the agent load {target.path}, then: {show}")
    if change.consumed:
        note = f"Run {change.consumed.data['run']} read the accepted bytes at {change.consumed.time}."
        return Standing("rewrite" if absent else "auditable learning", "installed", absent, note, "")
    how = f"read it with guards.consume({target.path!r})" if target.kind == "file" else "run a turn of your agent"
    return Standing("current pass", "installed", absent, "No run has loaded it yet.", f"{how}, then: {show}")


def moved_since(workspace: Workspace, change: Change) -> str | None:
    """A card or trigger that was evaluated along with the edit, and whose bytes now differ."""
    evaluation = change.last("evaluation")
    for each in evaluation.data["alongside"] if evaluation else ():
        if Target(**each["target"]).live_hash(workspace) not in (each["hash"], *change.later):
            return str(each["target"]["path"])
    return None


def evaluate_hint(change: Change) -> str:
    how = f"--command {shlex.quote('COMMAND {}')}" if change.target.kind == "file" else "--replay ARCHIVE"
    if (last := change.last("evaluation")) and last.data["overlap"] and last.data["evaluator"] != "bench":
        how += " --skip-overlap"
    return f"agentguard change evaluate {change.id} {how}"


def describe(workspace: Workspace, change: Change) -> dict[str, Any]:
    """A change as `--json` gives it."""
    receipts = {receipt.kind: receipt for receipt in (*change.receipts, change.consumed) if receipt}
    return {
        "change": change.id,
        "target": change.target.path if change.last("edit") else None,
        **standing(workspace, change)._asdict(),
        "decision": change.decision,
        "receipts": {
            kind: {"id": each.id, "time": each.time, **each.data, "payloads": each.payloads}
            for kind, each in receipts.items()
        },
    }
