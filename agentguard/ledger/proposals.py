"""The first two receipts: what failed, and the one edit that should mend it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import msgspec

from agentguard.errors import InputError, suggest
from agentguard.fires import read_fires
from agentguard.ledger.cases import logged_cards
from agentguard.ledger.changes import Change, Target, load_changes
from agentguard.ledger.edits import Edit, Refused, one_edit, substitute
from agentguard.ledger.targets import trial
from agentguard.receipts import Receipts
from agentguard.support.files import read_bytes
from agentguard.workspace import Workspace


@dataclass(frozen=True)
class Failure:
    input: bytes | None = None
    output: bytes | None = None
    category: str = "unclassified"
    run: str | None = None
    items: Sequence[str] = ()  # What motivated the edit, and so cannot also test it.
    task_version: str | None = None

    def with_fire(self, workspace: Workspace, id: str) -> "Failure":
        """Adds a logged fire, which names the run and the message."""
        fires = (fire for card in logged_cards(workspace) for fire in read_fires(workspace, card))
        found = {fire.id: fire for fire in fires if fire.id.startswith(id)}
        if len(found) != 1:
            raise InputError(f"{len(found)} logged fires have the id {id!r}. List them with: agentguard fires --json")
        [fire] = found.values()
        record = msgspec.json.encode(fire)
        return replace(
            self,
            input=record if self.input is None else self.input,
            output=self.output or (None if self.input is None else record),
            run=self.run or fire.session,
            items=[*self.items, item_id(fire.session, fire.message, fire.call)],
        )


def item_id(session: str, message: str, call: str | None = None) -> str:
    return "/".join(part for part in (session, message, call) if part)


def edited_bytes(workspace: Workspace, target: Target, copy: Path | None, old: str, new: str) -> bytes | None:
    """The edited bytes: a copy's, or the live ones with `new` in place of `old`. None if no edit is given."""
    if copy and (old or new):
        raise InputError("give the edit either as a file or with --old and --new")
    if copy and copy.resolve() == target.file(workspace).resolve():
        raise InputError(f"{copy}: this is the live file. Edit a copy, so that nothing changes before the install.")
    if not (old or new):
        return read_bytes(copy) if copy else None
    if (live := target.live(workspace)) is None:
        raise _no_such_target(workspace, target)
    return substitute(live, old, new, target.path)


def propose(
    workspace: Workspace, target: Target, candidate: bytes | None, failure: Failure, *, again: bool = False
) -> Change:
    """Records the failure and the candidate, and leaves the live file alone. No candidate means the card as it is."""
    if not (failure.input or b"").strip():
        raise InputError("a change starts from a failure. Give --failure FILE, --text TEXT or --fire ID.")
    before = target.live(workspace)
    if candidate is not None:
        edit = one_edit(before, candidate, target.path, free="version:" if target.kind == "card" else None)
    elif before is None:
        raise _no_such_target(workspace, target)
    elif target.kind == "card":
        candidate, edit = before, one_edit(None, before, target.path)
    else:
        raise InputError(f"{target.path}: say what to change, with an edited copy or with --old and --new")
    with trial(workspace, target, candidate):
        pass

    receipts = Receipts(workspace)
    with receipts.writing():
        changes = load_changes(workspace, consumes=False)
        rejected = [each for each in same_edit(changes, target, edit) if each.decision == "reject"]
        if rejected and not again:
            decision = rejected[-1].need("decision")
            raise Refused(
                f"this edit was already rejected as {rejected[-1].id}, on {decision.time[:10]}: "
                f"{decision.data['reason']}. To try it all the same, add --again."
            )
        id = f"change-{1 + max((int(each.rpartition('-')[2]) for each in changes), default=0):03}"
        facts = {"class": failure.category, "run": failure.run, "task_version": failure.task_version}
        first = receipts.append(
            "failure",
            {"change": id, **facts, "items": list(failure.items)},
            _present(input=failure.input, output=failure.output, settings=before),
        )
        second = receipts.append(
            "edit",
            {
                "change": id,
                "follows": first.hash,
                "target": asdict(target),
                "operation": edit.operation,
                "edit_hash": edit.hash,
                **asdict(edit),
            },
            _present(before=before, after=candidate),
        )
    return Change(id, [first, second])


def _no_such_target(workspace: Workspace, target: Target) -> InputError:
    hint = suggest(target.identifier, workspace.card_paths()) + " " if target.kind == "card" else ""
    return InputError(f"{target.path}: there is no such {target.kind}. {hint}To add one, give its contents as a file.")


def same_edit(changes: dict[str, Change], target: Target, edit: Edit) -> list[Change]:
    edited = (change for change in changes.values() if change.last("edit"))
    return [change for change in edited if (change.target.path, change.edit.hash) == (target.path, edit.hash)]


def _present(**payloads: bytes | None) -> dict[str, bytes]:
    return {name: content for name, content in payloads.items() if content is not None}
