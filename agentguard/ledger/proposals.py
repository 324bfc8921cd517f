"""Starts a change by writing its first two receipts: what failed, and the one edit that should mend it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import msgspec

from agentguard.errors import InputError, suggest
from agentguard.fires import Fire, logged_cards, read_fires
from agentguard.ledger.changes import RecordedChange, Target, changes_with_edit, find_change, load_changes
from agentguard.ledger.edits import LineEdit, one_edit, substitute
from agentguard.ledger.refusal import Refused
from agentguard.ledger.targets import Trial, try_candidate
from agentguard.receipts import Receipts
from agentguard.support.files import read_bytes
from agentguard.support.prefixes import complete_id
from agentguard.workspace import Workspace


@dataclass(frozen=True)
class Failure:
    """What went wrong, which is the reason for a change.

    Args:
        input: The input that failed, exactly as it was. `propose` needs it for an edit, and not for a new card.
        output: What came out.
        category: The kind of failure, such as "false_fire".
        run: The run or session in which it happened.
        items: The ids of the items that motivated the edit, and so cannot also be used to test it.
        task_version: If given, only an evaluation on this version of the task counts.
    """

    input: bytes | None = None
    output: bytes | None = None
    category: str = "unclassified"
    run: str | None = None
    items: Sequence[str] = ()
    task_version: str | None = None

    def with_fire(self, workspace: Workspace, id: str) -> "Failure":
        """A copy that cites the logged fire whose id starts with `id`.

        The fire's record becomes the input if there is none, or else the output if there is none. Its message is
        added to the items, and its session is the run unless one is given.
        """
        fire = _find_fire(workspace, id)
        record = msgspec.json.encode(fire)
        items = [*self.items, item_id(fire.session, fire.message, fire.call)]
        cited = replace(self, run=self.run or fire.session, items=items)
        if self.input is None:
            return replace(cited, input=record, output=self.output or None)
        return replace(cited, output=self.output or record)


def item_id(session: str, message: str, call: str | None = None) -> str:
    """The id of a message or a call as an item in an evaluation, such as "s1/m7"."""
    return "/".join(part for part in (session, message, call) if part)


def read_candidate(workspace: Workspace, target: Target, copy: Path | None, old: str, new: str) -> bytes | None:
    """The contents of `copy`, or else the live contents with `new` in place of `old`. None if no edit is given."""
    if copy:
        if old or new:
            raise InputError("give the edit either as a file or with --old and --new")
        if copy.resolve() == target.file(workspace).resolve():
            raise InputError(f"{copy}: this is the live file. Edit a copy, so that nothing changes before the install.")
        return read_bytes(copy)
    if not old and not new:
        return None
    live = target.live(workspace)
    if live is None:
        raise _no_such_target(workspace, target)
    return substitute(live, old, new, target.path)


def propose(
    workspace: Workspace,
    target: Target,
    candidate: bytes | None,
    failure: Failure,
    *,
    again: bool = False,
    unexplained: bool = False,
) -> RecordedChange:
    """Records a failure and an edit. The live file is left alone.

    Args:
        workspace: The workspace.
        target: The file to edit, from `find_target`.
        candidate: Its whole contents with the edit made. For a card, None tries it as it is against having no card.
        failure: What went wrong.
        again: Allows an edit that was rejected before.
        unexplained: Allows an edit whose failure has no input.

    Returns:
        The new change, ready for `decisions.evaluate`.

    Raises:
        InputError: If an edit's failure has no input, the candidate is not one short edit or does not load, or the same
            edit was already rejected.

    Example:
        >>> target = find_target(workspace, "SKILL.md")
        >>> candidate = substitute(target.live(workspace), "", "Cite the source.", target.path)
        >>> propose(workspace, target, candidate, Failure(b"Where is that from?")).id
        'change-001'
    """
    before = target.live(workspace)
    if not (failure.input or b"").strip():
        is_new_card = target.kind == "card" and (candidate is None or before is None)
        if not (is_new_card or unexplained):
            raise InputError("a change starts from a failure. Give --failure FILE, --text TEXT or --fire ID.")
        if is_new_card and failure.category == Failure().category:
            failure = replace(failure, category="new_card")
    if candidate is None:
        candidate = _unedited_card(workspace, target, before)
        edit = one_edit(None, candidate, target.path)
    else:
        edit = one_edit(before, candidate, target.path, ignore_line="version:" if target.kind == "card" else None)
    with try_candidate(workspace, target, candidate) as trial:  # This refuses a candidate that does not load.
        labelled = _labelled_so_far(workspace, trial)

    receipts = Receipts(workspace)
    with receipts.writing():
        changes = load_changes(workspace, consumes=False)
        if not again:
            _refuse_if_rejected(changes, target, edit)
        change_id = _next_id(changes)
        failure_data = {
            "change": change_id,
            "class": failure.category,
            "run": failure.run,
            "task_version": failure.task_version,
            "items": list(failure.items),
        }
        failure_payloads = _without_none(input=failure.input, output=failure.output, settings=before)
        failure_receipt = receipts.append("failure", failure_data, failure_payloads)
        edit_data = {
            "change": change_id,
            "follows": failure_receipt.hash,
            "target": asdict(target),
            "operation": edit.operation,
            "edit_hash": edit.hash,
            "alongside": trial.alongside,
            **asdict(edit),
        }
        edit_payloads = _without_none(before=before, after=candidate, labelled=labelled)
        edit_receipt = receipts.append("edit", edit_data, edit_payloads)
    return RecordedChange(change_id, [failure_receipt, edit_receipt])


def drop(workspace: Workspace, name: str) -> RecordedChange:
    """Withdraws a proposal that is no longer wanted. Its receipts stay, and so do the tries that it has used.

    Raises:
        InputError: If there is no such change, or it is installed, rejected or dropped already.
    """
    receipts = Receipts(workspace)
    with receipts.writing():
        change = find_change(load_changes(workspace, consumes=False), name)
        if change.install:
            raise Refused(f"{change.id} is installed. Next: agentguard rollback {change.id}")
        if change.dropped or change.decision == "reject":
            raise Refused(f"{change.id} is closed already: it was {'dropped' if change.dropped else 'rejected'}")
        change.receipts.append(receipts.append("drop", {"change": change.id, "follows": change.receipts[-1].hash}))
    return change


def _labelled_so_far(workspace: Workspace, trial: Trial) -> bytes | None:
    """The record of what has a label now, since none of that can prove the candidate. None if it is no card."""
    if not trial.cards:
        return None
    from agentguard.ledger.held_out import labels_snapshot

    return labels_snapshot(workspace)


def _find_fire(workspace: Workspace, id_start: str) -> Fire:
    fires = (fire for card in logged_cards(workspace) for fire in read_fires(workspace, card))
    by_id = {fire.id: fire for fire in fires}
    id = complete_id(id_start, by_id, "fire")
    if id is None:
        raise InputError(f"no logged fire has the id {id_start!r}. List them with: agentguard fires --json")
    return by_id[id]


def _unedited_card(workspace: Workspace, target: Target, live: bytes | None) -> bytes:
    """The candidate when no edit is given, which makes sense only for a card that exists."""
    if live is None:
        raise _no_such_target(workspace, target)
    if target.kind != "card":
        raise InputError(f"{target.path}: say what to change, with an edited copy or with --old and --new")
    return live


def _no_such_target(workspace: Workspace, target: Target) -> InputError:
    hint = "To add one, give its contents as a file."
    if target.kind == "card":
        hint = f"{suggest(target.identifier, workspace.card_paths())} {hint}"
    return InputError(f"{target.path}: there is no such {target.kind}. {hint}")


def _refuse_if_rejected(changes: dict[str, RecordedChange], target: Target, edit: LineEdit) -> None:
    rejected = [change for change in changes_with_edit(changes, target, edit) if change.decision == "reject"]
    if rejected:
        latest = rejected[-1]
        raise Refused(
            f"this edit was already rejected as {latest.id}, on {latest.need('decision').time[:10]}: "
            f"{latest.decision_reason}. To try it all the same, add --again."
        )


def _next_id(changes: dict[str, RecordedChange]) -> str:
    highest = max((int(change_id.rpartition("-")[2]) for change_id in changes), default=0)
    return f"change-{highest + 1:03}"


def _without_none(**payloads: bytes | None) -> dict[str, bytes]:
    return {name: content for name, content in payloads.items() if content is not None}
