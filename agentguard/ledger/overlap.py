"""Finds the items in an evaluation that were also in the failure. An edit cannot be tested on what motivated it."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from agentguard.errors import InputError
from agentguard.ledger.changes import RecordedChange
from agentguard.ledger.evaluators import Scores, text_hash
from agentguard.ledger.proposals import item_id
from agentguard.receipts import Receipts
from agentguard.support.files import decode


def overlapping_items(receipts: Receipts, change: RecordedChange, scores: Scores) -> list[str]:
    """The scored items that the change's failure holds too, whether by id or by their words."""
    failure = change.need("failure")
    ids: set[str] = set(failure.data["items"])
    hashes: set[str] = set()
    for name in ("input", "output"):
        if name not in failure.payloads:
            continue
        payload = failure.payloads[name]
        _collect(_as_text(receipts.payload(payload)), ids, hashes)
        if scores.hashes:  # The bench hashes its items in its own way.
            from agentguard.bench.items import item_hashes

            hashes |= item_hashes(receipts.payload_path(payload))
    hashes.discard(text_hash(""))
    return [item for item in scores.pairs if item in ids or _item_hash(scores, item) in hashes]


def _item_hash(scores: Scores, item: str) -> str:
    return scores.hashes.get(item) or text_hash(scores.texts.get(item, ""))


def _as_text(payload: bytes) -> str:
    try:
        return decode(payload, "the failure")
    except InputError:  # A failure may be any file. Whatever is readable in it still counts.
        return payload.decode("utf-8-sig", errors="replace")


def _collect(text: str, ids: set[str], hashes: set[str]) -> None:
    """Adds whatever could be an item: the whole text, each line, and the ids and strings of any JSON in them."""
    for part in (text, *text.split("\n")):
        hashes.add(text_hash(part))
        with suppress(ValueError, RecursionError):
            for record in _json_objects(json.loads(part)):
                hashes.update(text_hash(value) for value in record.values() if isinstance(value, str))
                message = record.get("message", record.get("id", ""))
                ids.add(item_id(str(record.get("session") or ""), str(message)))
                ids.add(str(record.get("item", "")))


def _json_objects(value: Any) -> Iterator[dict[str, Any]]:
    """Every object in a JSON value, at any depth."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for child in value:
            yield from _json_objects(child)
