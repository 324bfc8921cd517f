"""Reads what a worker's result says of itself: an exit code, a tag, a status for each node."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, Literal

from agentguard.events import Message
from agentguard.guards.completion.standards import GOOD

NODE_KEYS = ("nodes", "hosts", "regions", "servers", "instances", "targets")

_EXIT = r"\b(?:exit(?:ed)?(?: with)?(?:[ _-]?(?:code|status))?|return[ _]?code|rc)[\"' :=(]{1,4}(-?\d{1,4})\b"
_TAG = r"\bstatus[\"' ]{0,2}[:=][\"' ]{0,3}([\w-]{1,40})"
_DONE = r"(?!not-)(?:[\w-]{0,40}-)?(?:done|completed?|success(?:ful)?|succeeded|finished|verified)"
_MARK = rf"[\[<#]{_DONE}\b|\btask[ _-]{_DONE}\b|\A\W*{_DONE}\W*\Z"
_FAILED = r"[\w-]*(?:fail|error|interrupt|cancel|abort|kill|timeout|timed|crash)[\w-]*"
_BAD = rf"{_FAILED}|pending|unreachable|unhealthy|down|skipped|unknown|corrupt\w*|offline|degraded|false"
_NOT_NODES = {"status", "result", "state", "error", "errors", "success", "ok", "stdout", "stderr", "output", "message"}


def outcome(result: Message) -> str | None:
    """`failed`, `claimed-done`, `running`, or None if the result says nothing of the kind."""
    text = result.text.lower()
    codes, tags = re.findall(_EXIT, text), re.findall(_TAG, text)
    if (
        result.error
        or any(map(int, codes[-1:]))
        or re.match(r"\W*(?:error|traceback|failed|interrupted|killed)\b", text)
    ):
        return "failed"
    if tags and re.fullmatch(_FAILED, tags[-1]):
        return "failed"
    if tags and tags[-1] in ("running", "queued", "pending", "started", "in_progress", "in-progress"):
        return "running"
    return "claimed-done" if codes or status_tag(text) in ("done", "verified") or re.search(_MARK, text) else None


def status_tag(text: str) -> Literal["verified", "done", "other"] | None:
    """The strongest `status:` tag in the text."""
    tags = re.findall(_TAG, text.lower())
    if "verified" in tags:
        return "verified"
    return "done" if any(re.fullmatch(_DONE, tag) for tag in tags) else "other" if tags else None


def tagged_failed(text: str) -> bool:
    """Whether a line of the text is a tag such as `status:analyse-failed`, and no tag says that it is done."""
    own_line = re.search(rf"(?m)^[ #*-]{{0,8}}status[:=] ?{_FAILED}$", text.lower())
    return bool(own_line) and status_tag(text) == "other"


def node_statuses(text: str, nodes: Collection[str], good: Collection[str], *, rollout: bool) -> dict[str, str]:
    """From JSON, or from lines such as `web-1: ok`. In a rollout, nodes that nobody listed count too."""
    try:
        pairs = list(_json_pairs(json.loads(text)))
    except (ValueError, RecursionError):
        pairs = re.findall(r"(?:^|[,;])[^\w\n,;]{0,8}([\w.-]{1,80})[ \t:=|>-]{1,40}(?:status[:= ]+)?(\w+)", text, re.M)
    known = {*GOOD, *(status.lower() for status in good)}
    return {
        node: status.lower()[:40]
        for node, status in pairs
        if node in nodes
        or (rollout and node.lower() not in _NOT_NODES and (status.lower() in known or re.match(_BAD, status.lower())))
    }


def _json_pairs(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, list):
        for item in value:
            if isinstance(item, str) and name.lower() in ("failed", "succeeded", "pending", "unreachable", "ok"):
                yield item, name
            else:
                yield from _json_pairs(item)
    elif isinstance(value, Mapping):
        node = next((value[key] for key in ("node", "host", "region", "name", "id") if key in value), name)
        status = next((value[key] for key in ("status", "state", "result", "ok") if key in value), None)
        if node and isinstance(status, str | bool):
            yield str(node), str(status)
        for key, item in value.items():
            if isinstance(item, Mapping | list) or not node or status is None:
                yield from _json_pairs(item, key)
    elif name and isinstance(value, str):
        yield name, value
