"""Rebuilds each change from its receipts. A change is one edit to one file, with everything recorded about it."""

from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from agentguard.errors import InputError, suggest
from agentguard.ledger.edits import LineEdit
from agentguard.receipts import Receipt, Receipts
from agentguard.support.files import read_bytes, sha256
from agentguard.workspace import SHIPPED, Workspace


@dataclass(frozen=True)
class Target:
    """The one file that a change edits.

    Attributes:
        kind: "card", "trigger", or "file" for anything else, such as a prompt.
        identifier: The name under which a run records that it loaded the file.
        path: The path, as `receipts.locate` gives it.
        shipped: The shipped file that is used while the workspace has none of its own, if there is one.
    """

    kind: Literal["card", "trigger", "file"]
    identifier: str
    path: str
    shipped: str | None = None

    def file(self, workspace: Workspace) -> Path:
        """Where an install writes it. The file may not exist yet."""
        return workspace.root / self.path

    def live(self, workspace: Workspace) -> bytes | None:
        """What a run would load now: the workspace's file, else the shipped one. None if there is neither."""
        if self.file(workspace).exists():
            return read_bytes(self.file(workspace))
        if self.shipped and (SHIPPED / self.shipped).exists():
            return read_bytes(SHIPPED / self.shipped)
        return None

    def live_hash(self, workspace: Workspace) -> str | None:
        """The SHA-256 of what `live` gives, or None if there is no file."""
        content = self.live(workspace)
        if content is None:
            return None
        return sha256(content)


@dataclass
class RecordedChange:
    """One proposed edit and what became of it.

    Attributes:
        id: Such as "change-001".
        receipts: Its own receipts, oldest first. Consume receipts belong to runs, and are not among them.
        replaced_by: The id of the change that was installed on top of this one.
        later_installs: The hashes of what other changes have installed since this one was installed, in any file.
        consumed: The latest consume receipt that shows a run reading the installed contents.
        wrong_load: A consume receipt, newer than that, which shows a run loading other contents or another path.
        reading_runs: The runs that have read the installed contents.
    """

    id: str
    receipts: list[Receipt] = field(default_factory=list)
    replaced_by: str | None = None
    later_installs: set[str] = field(default_factory=set)
    consumed: Receipt | None = None
    wrong_load: Receipt | None = None
    reading_runs: set[str] = field(default_factory=set)

    def last(self, *kinds: str) -> Receipt | None:
        """Its latest receipt of any of these kinds, or None."""
        if self.consumed and "consume" in kinds:  # It is always newer than the install.
            return self.consumed
        return next((receipt for receipt in reversed(self.receipts) if receipt.kind in kinds), None)

    def need(self, kind: str) -> Receipt:
        """Its latest receipt of this kind, such as "edit" or "decision".

        Raises:
            InputError: If it has none.
        """
        receipt = self.last(kind)
        if receipt is None:
            raise InputError(f"{self.id} has no {kind} receipt. Run: agentguard ledger verify")
        return receipt

    @property
    def has_edit(self) -> bool:
        """False if a crash or damage lost the edit receipt. `target`, `edit`, `before` and `after` then raise."""
        return self.last("edit") is not None

    @property
    def target(self) -> Target:
        """The file that it edits."""
        return Target(**self.need("edit").data["target"])

    @property
    def edit(self) -> LineEdit:
        """The lines that it removes and adds."""
        data = self.need("edit").data
        return LineEdit(data["line"], data["removed"], data["added"])

    @property
    def before(self) -> str | None:
        """The hash of the file when the edit was proposed, or None if there was no file."""
        return self.need("edit").payloads.get("before")

    @property
    def after(self) -> str:
        """The hash of the candidate, which is the file with the edit made."""
        return self.need("edit").payloads["after"]

    @property
    def adopts(self) -> bool:
        """Whether it adds a whole card or file, and so is compared with having none."""
        return self.before in (None, self.after)

    @property
    def decision(self) -> str | None:
        """The decision on its latest evaluation: "accept", "reject", "unknown", or None if there is none."""
        last = self.last("evaluation", "decision")
        if last and last.kind == "decision":
            return str(last.data["decision"])
        return None

    @property
    def decision_reason(self) -> str:
        """The reason that its latest decision gives."""
        return str(self.need("decision").data["reason"])

    @property
    def install(self) -> Receipt | None:
        """Its install receipt, or None if it was never installed or was rolled back."""
        last = self.last("install", "rollback")
        if last and last.kind == "install":
            return last
        return None

    @property
    def dropped(self) -> bool:
        """Whether the proposal was withdrawn."""
        return self.last("drop") is not None

    @property
    def held_out(self) -> dict[str, Any] | None:
        """What its latest evaluation says about its labels. None unless that was a replay which sorted them."""
        evaluation = self.last("evaluation")
        return evaluation.data.get("held_out") if evaluation else None

    def edits_file(self, name: str) -> bool:
        """Whether it edits the card, the trigger or the file of this name."""
        return self.has_edit and PurePosixPath(name).as_posix() in (self.target.identifier, self.target.path)

    def all_receipts(self) -> list[Receipt]:
        """Its own receipts, followed by the consume receipt if there is one."""
        if self.consumed:
            return [*self.receipts, self.consumed]
        return list(self.receipts)


def load_changes(workspace: Workspace, *, consumes: bool = True) -> dict[str, RecordedChange]:
    """Every change by id, oldest first.

    Args:
        workspace: Whose receipts to read.
        consumes: Whether to read the consume receipts too. Without them it is much quicker, but no change shows as
            read by a run.
    """
    kinds = ["failure", "edit", "evaluation", "decision", "install", "rollback", "drop"]
    if consumes:
        kinds.append("consume")
    changes: dict[str, RecordedChange] = {}
    installed: dict[str, list[RecordedChange]] = {}  # For each path, a stack with the change in force on top.
    for receipt in Receipts(workspace).read(*kinds):
        if receipt.kind == "consume":
            for stack in filter(None, installed.values()):
                _apply_consume(stack[-1], receipt)
            continue
        change_id = str(receipt.data.get("change"))
        change = changes.setdefault(change_id, RecordedChange(change_id))
        change.receipts.append(receipt)
        if receipt.kind == "install" and change.has_edit:
            _apply_install(change, installed.setdefault(change.target.path, []), changes)
        elif receipt.kind == "rollback" and change.has_edit:
            _apply_rollback(change, installed.setdefault(change.target.path, []))
    return changes


def find_change(changes: dict[str, RecordedChange], name: str, *, prefer_installed: bool = False) -> RecordedChange:
    """The change with this id, or else the latest change to the card, trigger or file with this name.

    Args:
        changes: What `load_changes` gave.
        name: An id, a card's name, a trigger as NAME@VERSION, or a path.
        prefer_installed: Of a file's changes, choose the one in force if there is one.

    Raises:
        InputError: If there is no such change.
    """
    if name in changes:
        return changes[name]
    matches = [change for change in changes.values() if change.edits_file(name)]
    matches = [change for change in matches if not change.dropped] or matches
    if not matches:
        hint = suggest(name, changes) if changes else "Start one with: agentguard change propose"
        raise InputError(f"there is no change {name!r}. {hint}")
    in_force = [change for change in matches if change.install and not change.replaced_by]
    if prefer_installed and in_force:
        return in_force[-1]
    return matches[-1]


def changes_with_edit(changes: dict[str, RecordedChange], target: Target, edit: LineEdit) -> list[RecordedChange]:
    """The changes that propose this same edit to this same file."""
    return [
        change
        for change in changes.values()
        if change.has_edit and change.target.path == target.path and change.edit.hash == edit.hash
    ]


def _apply_consume(change: RecordedChange, receipt: Receipt) -> None:
    """Notes what a run's load of some file shows about an installed change, if anything."""
    target, load = change.target, receipt.data
    same_path = load["path"] == target.path
    same_contents = load["hash"] == change.after
    if same_path and same_contents and load["status"] == "read":
        change.consumed, change.wrong_load = receipt, None
        change.reading_runs.add(load["run"])
    elif same_path:
        change.wrong_load = receipt
    elif load["run"] not in change.reading_runs and (same_contents or load["identifier"] == target.identifier):
        change.wrong_load = receipt  # It read a copy or a namesake in place of the installed file.


def _apply_install(change: RecordedChange, stack: list[RecordedChange], changes: dict[str, RecordedChange]) -> None:
    _uninstall(change, stack)
    if stack:
        stack[-1].replaced_by = change.id
    stack.append(change)
    for other in changes.values():
        if other.install:
            other.later_installs.add(change.after)


def _apply_rollback(change: RecordedChange, stack: list[RecordedChange]) -> None:
    _uninstall(change, stack)
    if stack:
        stack[-1].replaced_by = None


def _uninstall(change: RecordedChange, stack: list[RecordedChange]) -> None:
    """Takes the change off its file's stack, and forgets what happened while it was last installed."""
    stack[:] = [other for other in stack if other is not change]
    change.consumed = change.wrong_load = change.replaced_by = None
    change.reading_runs, change.later_installs = set(), set()
