"""The three changes to a session's records, and what the model is told of each."""

from collections.abc import Iterator, Mapping
from typing import Any

from agentguard.guards.reopening.book import Book, Exclusion, PremiseUpdate
from agentguard.guards.reopening.prose import either, quoted
from agentguard.guards.reopening.rules import EXCLUDED, Assessment, ExclusionRecord
from agentguard.support.parsing import validate
from agentguard.verdicts import Verdict

# The agent's tools and the operator's commands share these names. Only the operator can forget.
RECORD, UPDATE, FORGET = "record_exclusion", "update_premise", "forget"

# What the model is told when a record comes to have each disposition.
_NOTICES = {
    EXCLUDED: "A ground holds again, so {} is ruled out once more.",
    "reconsider": "No recorded ground rules out {} any longer, so it may be reconsidered. "
    "That is neither acceptance nor permission: judge it afresh, and keep to the operator's instructions.",
    "insufficient_record": "No recorded ground rules out {} any longer, but its record is partial: too thin to say "
    "whether it is open. Find the original reasons, or ask the operator, before you take it.",
}


def change(book: Book, name: str, args: Mapping[str, Any], *, operator: bool) -> list[Verdict]:
    """Makes one change to the records.

    Args:
        book: The records, which are changed in place.
        name: `RECORD`, `UPDATE` or `FORGET`.
        args: The arguments of that tool or command.
        operator: Whether the operator asked for it, and not the agent.

    Returns:
        A verdict that reports the change, then an `attach` for each route or claim whose standing it alters.

    Raises:
        InputError: If the change is invalid. Then nothing is changed.
    """
    before = {record.candidate: record.assess() for record in book.records()}
    verdicts = [_apply(book, name, args, operator)]
    for record in book.records():
        verdicts += _notices(record, before.get(record.candidate))
    return verdicts


def _apply(book: Book, name: str, args: Mapping[str, Any], operator: bool) -> Verdict:
    if name == RECORD:
        exclusion = validate(Exclusion, args, name)
        book.add(exclusion, operator=operator)
        return Verdict.lock(f"{quoted(exclusion.candidate)} is recorded, on: {either(exclusion.grounds)}", [name])
    if name == UPDATE:
        update = validate(PremiseUpdate, args, name)
        book.update(update)
        report = Verdict.lock if update.state == "supported" else Verdict.release
        return report(f"premise {quoted(update.premise)} is {update.state}", [update.state])
    book.forget(args["candidate"])
    return Verdict.release(f"the operator removed the record of {quoted(args['candidate'])}", [name])


def _notices(record: ExclusionRecord, before: Assessment | None) -> Iterator[Verdict]:
    """Only what differs from `before` is reported, so the model is told of each change once."""
    now = record.assess()
    disposition_before = before.disposition if before else EXCLUDED
    if now.disposition != disposition_before:
        text = _NOTICES[now.disposition].format(quoted(record.candidate))
        yield Verdict.attach(text, [now.disposition], text=text)
    was_in_review = before is not None and before.claim_disposition == "review"
    if record.claim and now.claim_disposition == "review" and not was_in_review:
        text = f"The claim {quoted(record.claim.name)} has lost its support. Review it; it has not been shown false."
        yield Verdict.attach(text, ["review"], text=text)
