"""Finds the conversation to which each Claude Code log belongs. A resumed one goes on under a new session id."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from agentguard.archives.formats.claude_lines import LogLine, decode_log_line
from agentguard.archives.sources import UNPACKING_ERRORS, Source
from agentguard.support import limits

_OPENING_LINES = 200
_ENDING_BYTES = 2**18
_UUID_MEMBER = re.compile(rb'"uuid": ?"([^"]+)"')
_NAMED_BY_SESSION = re.compile(r"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\.jsonl$")


class _LogOpening(NamedTuple):
    source: Source
    session: str
    line: LogLine
    parent: str | None


def with_sessions(sources: list[Source]) -> list[Source]:
    """The sources, with a `session` for each Claude Code log: the id under which its conversation began."""
    openings = [_opening(source) for source in sources]
    # A sub-agent's log only names its session, and a branch made on purpose is a conversation of its own.
    main_logs = [each for each in openings if each and not (each.line.is_sidechain or each.line.forked_from)]
    earlier = _by_file_name(main_logs) | _by_parent(main_logs) | _by_copied_history(main_logs)
    return [
        replace(source, session=_earliest(opening.session, earlier)) if opening else source
        for source, opening in zip(sources, openings, strict=True)
    ]


def _opening(source: Source) -> _LogOpening | None:
    """The first line of the conversation itself. A caveat before it may be copied into sessions that share no more."""
    if source.format != "claude-code" or source.layout != "lines":
        return None
    first = None
    with suppress(*UNPACKING_ERRORS), source.open() as file:
        for data in islice(iter(lambda: file.readline(limits.LINE_BYTES), b""), _OPENING_LINES):
            with suppress(ValueError, RecursionError):
                line = decode_log_line(data)
                if line.uuid and line.session_id:
                    first = first or line
                    if not line.is_meta:
                        return _LogOpening(
                            source, line.session_id, line, first.parent_uuid or first.logical_parent_uuid
                        )
    return None


def _by_file_name(logs: list[_LogOpening]) -> dict[str, str]:
    """A log is named after its own session, but may open with lines that it copied from the one before."""
    names = ((_NAMED_BY_SESSION.search(log.source.member or log.source.path), log.session) for log in logs)
    return {name[1]: session for name, session in names if name and name[1] != session}


def _by_copied_history(logs: list[_LogOpening]) -> dict[str, str]:
    """Logs that open with the same message are one conversation. The others began as copies of the shortest."""
    first: dict[str | None, str] = {}
    earlier: dict[str, str] = {}
    for log in sorted(logs, key=lambda log: log.source.size):
        original = first.setdefault(log.line.uuid, log.session)
        if original != log.session:
            earlier[log.session] = original
    return earlier


def _by_parent(logs: list[_LogOpening]) -> dict[str, str]:
    """A log's first message may answer one near the end of another in its folder."""
    by_folder = defaultdict(list)
    for log in logs:
        by_folder[os.path.dirname(log.source.path)].append(log)
    earlier: dict[str, str] = {}
    for its_logs in by_folder.values():
        parents = {log.session: log.parent for log in its_logs}
        if any(parents.values()):
            owners = {uuid: log.session for log in its_logs for uuid in _last_uuids(log.source)}
            earlier |= {own: owners[uuid] for own, uuid in parents.items() if uuid and owners.get(uuid, own) != own}
    return earlier


def _last_uuids(source: Source) -> Iterable[str]:
    if source.packed:
        return ()
    with source.open() as file:
        file.seek(max(0, source.size - _ENDING_BYTES))
        return [uuid.decode(errors="replace") for uuid in _UUID_MEMBER.findall(file.read(_ENDING_BYTES))]


def _earliest(session: str, earlier: dict[str, str]) -> str:
    """Follows the links back. Were they to loop, all on the loop would get the same id."""
    path = [session]
    while (session := earlier.get(session, session)) not in path:
        path.append(session)
    return min(path[path.index(session) :])
