"""Reads what a worker's result says of itself: an exit code, a tag, a status for each node."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, Literal

from agentguard.events import Message
from agentguard.guards.completion.standards import GOOD

# The arguments in which a call may list a rollout's nodes.
NODE_KEYS = ("nodes", "hosts", "regions", "servers", "instances", "targets")

_EXIT = r"\b(?:exit(?:ed)?(?: with)?(?:[ _-]?(?:code|status))?|return[ _]?code|rc)[\"' :=(]{1,4}(-?\d{1,4})\b"
_TAG = r"\bstatus[\"' ]{0,2}[:=][\"' ]{0,3}([\w-]{1,40})"
_DONE = r"(?!not-)(?:[\w-]{0,40}-)?(?:done|completed?|success(?:ful)?|succeeded|finished|verified)"
_DONE_MARKER = rf"[\[<#]{_DONE}\b|\btask[ _-]{_DONE}\b|\A\W*{_DONE}\W*\Z"
_FAILED = r"[\w-]*(?:fail|error|interrupt|cancel|abort|kill|timeout|timed|crash)[\w-]*"
_BAD = rf"{_FAILED}|pending|unreachable|unhealthy|down|skipped|unknown|corrupt\w*|offline|degraded|false"
_OPENS_WITH_ERROR = r"\W*(?:error|traceback|failed|interrupted|killed)\b"
_RUNNING = ("running", "queued", "pending", "started", "in_progress", "in-progress")
_NODE_LINE = r"(?m)(?:^|[,;])[^\w\n,;]{0,8}([\w.-]{1,80})[ \t:=|>-]{1,40}(?:status[:= ]+)?(\w+)"
_STATUS_LISTS = ("failed", "succeeded", "pending", "unreachable", "ok")  # As in {"failed": ["web-1"]}.
_NOT_NODES = {"status", "result", "state", "error", "errors", "success", "ok", "stdout", "stderr", "output", "message"}


def reported_status(result: Message) -> str | None:
    """What a worker's result says: `failed`, `running` or `claimed-done`. None if it says nothing of the kind."""
    text = result.text.lower()
    exit_code, tag = _last_match(_EXIT, text), _last_match(_TAG, text)
    if result.error or int(exit_code or 0) != 0 or re.match(_OPENS_WITH_ERROR, text) or re.fullmatch(_FAILED, tag):
        return "failed"
    if tag in _RUNNING:
        return "running"
    if exit_code or status_tag(text) in ("done", "verified") or re.search(_DONE_MARKER, text):
        return "claimed-done"
    return None


def status_tag(text: str) -> Literal["verified", "done", "other"] | None:
    """The strongest `status:` tag in the text, or None if it has no tag."""
    tags = re.findall(_TAG, text.lower())
    if not tags:
        return None
    if "verified" in tags:
        return "verified"
    if any(re.fullmatch(_DONE, tag) for tag in tags):
        return "done"
    return "other"


def tagged_failed(text: str) -> bool:
    """Whether a line of the text is a tag such as `status:analyse-failed`, and no tag says that it is done."""
    own_line = re.search(rf"(?m)^[ #*-]{{0,8}}status[:=] ?{_FAILED}$", text.lower())
    return bool(own_line) and status_tag(text) == "other"


def node_statuses(text: str, nodes: Collection[str], good: Collection[str]) -> dict[str, str]:
    """Reads each node's status from a rollout's output.

    Args:
        text: JSON, or lines such as `web-1: ok`.
        nodes: The nodes that are expected. Any other name counts too, if a known status follows it.
        good: The card's good statuses, which count as known.

    Returns:
        The statuses in lower case, by node.
    """
    try:
        pairs = list(_json_pairs(json.loads(text)))
    except (ValueError, RecursionError):
        pairs = re.findall(_NODE_LINE, text)
    known_good = {*GOOD, *(status.lower() for status in good)}
    statuses = {}
    for node, written in pairs:
        status = written.lower()
        is_known = status in known_good or re.match(_BAD, status)
        if node in nodes or (is_known and node.lower() not in _NOT_NODES):
            statuses[node] = status[:40]
    return statuses


def _last_match(pattern: str, text: str) -> str:
    """The pattern's group where it last matches, or an empty string."""
    found: list[str] = re.findall(pattern, text)
    return found[-1] if found else ""


def _json_pairs(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Each possible node and its status in a JSON value, which stands under `key`."""
    if isinstance(value, list):
        for item in value:
            if isinstance(item, str) and key.lower() in _STATUS_LISTS:
                yield item, key
            else:
                yield from _json_pairs(item)
    elif isinstance(value, Mapping):
        yield from _object_pairs(value, key)
    elif key and isinstance(value, str):
        yield key, value


def _object_pairs(members: Mapping[str, Any], key: str) -> Iterator[tuple[str, str]]:
    """An object may describe one node, as `{"host": "web-1", "state": "up"}` does, or hold several by name."""
    node = _first_of(members, ("node", "host", "region", "name", "id"), default=key)
    status = _first_of(members, ("status", "state", "result", "ok"), default=None)
    if node and isinstance(status, str | bool):
        yield str(node), str(status)
    describes_one_node = node and status is not None
    for name, member in members.items():
        if isinstance(member, Mapping | list) or not describes_one_node:
            yield from _json_pairs(member, name)


def _first_of(members: Mapping[str, Any], keys: tuple[str, ...], default: Any) -> Any:
    return next((members[key] for key in keys if key in members), default)
