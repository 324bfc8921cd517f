"""A record as faithful prose, and back again. The way back is what shows that nothing was lost."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from agentguard.errors import InputError
from agentguard.guards.reopening.rules import COMPLETE, Record
from agentguard.support.parsing import validate

_STATES = {
    "supported": "supported",
    "withdrawn": "withdrawn (not relied on, but not shown false)",
    "refuted": "refuted (shown false)",
}
_COVERAGE = {
    COMPLETE: "The recorded grounds are complete within the declared scope.",
    "partial": "The record is partial: there may be other grounds.",
}
_NO_GROUND = "No ground for ruling it out is recorded."
_NO_SUPPORT = "No support for the claim is recorded."
_ALTERNATIVES = "Any one of those grounds is enough."

_BARE = r"(?!and\b)[A-Za-z][\w-]*"
_NAME = rf'(?:{_BARE}|"(?:[^"\\]|\\.)*")'
_CONDITION = rf"(?:unconditionally|if (?P<names>{_NAME}(?: and {_NAME})*) (?:is|are both|are all|are) supported)"
_SENTENCE = {
    "candidate": rf"The candidate is (?P<name>{_NAME})\.",
    "premise": rf"Premise (?P<name>{_NAME}) is (?P<state>{'|'.join(_STATES)})(?: \([^()]*\))?\.",
    "ground": rf"It is (?:also )?ruled out {_CONDITION}\.",
    "coverage": "|".join(map(re.escape, _COVERAGE.values())),
    "claim": rf"The claim (?P<name>{_NAME}) was accepted\.",
    "support": rf"The claim (?:also )?stands {_CONDITION}\.",
    "requirement": rf"Requirement (?P<name>{_NAME}) is unchanged: (?:(?P<word>{_BARE})|JSON (?P<json>[^\n]*)|"
    rf"(?P<text>{_NAME}))\.",
    "remark": "|".join(map(re.escape, (_NO_GROUND, _NO_SUPPORT, _ALTERNATIVES))),
}


def to_prose(record: Record) -> str:
    """One sentence a line."""
    lines = [f"The candidate is {quoted(record.candidate)}."] if record.candidate else []
    lines += [f"Premise {quoted(name)} is {_STATES[state]}." for name, state in record.premises.items()]
    lines += _rule("It is {}ruled out", record.grounds) or [_NO_GROUND]
    lines += [_ALTERNATIVES] * (len(record.grounds) > 1)
    lines.append(_COVERAGE[record.coverage])
    if record.claim:
        lines.append(f"The claim {quoted(record.claim.name)} was accepted.")
        lines += _rule("The claim {}stands", record.claim.support) or [_NO_SUPPORT]
    for name, value in record.requirements.items():
        shown = quoted(value) if isinstance(value, str) else f"JSON {json.dumps(value)}"
        lines.append(f"Requirement {quoted(name)} is unchanged: {shown}.")
    return "\n".join(lines)


def from_prose(text: str) -> Record:
    """Reads the sentences that `to_prose` writes, in any order. Any other sentence is an error."""
    data: dict[str, Any] = {"premises": {}, "grounds": [], "requirements": {}}
    try:
        for kind, found in _sentences(text):
            if kind == "candidate":
                data["candidate"] = _unquoted(found["name"])
            elif kind == "premise":
                data["premises"][_unquoted(found["name"])] = found["state"]
            elif kind == "ground":
                data["grounds"].append(_names(found))
            elif kind == "coverage":
                data["coverage"] = next(key for key, sentence in _COVERAGE.items() if sentence == found[0])
            elif kind == "claim":
                data.setdefault("claim", {"support": []})["name"] = _unquoted(found["name"])
            elif kind == "support":
                data.setdefault("claim", {"support": []})["support"].append(_names(found))
            elif kind == "requirement":
                value = found["word"] or json.loads(found["json"] or found["text"])
                data["requirements"][_unquoted(found["name"])] = value
    except json.JSONDecodeError as error:
        raise InputError(f"the prose: a quoted name or value cannot be read: {error.msg}") from None
    return validate(Record, data, "the prose")


def quoted(name: str) -> str:
    return name if re.fullmatch(_BARE, name) else json.dumps(name, ensure_ascii=False)


def either(grounds: Iterable[list[str]]) -> str:
    """Grounds in one phrase, such as `p and q; or r`."""
    return "; or ".join(" and ".join(map(quoted, ground)) or "an unconditional ground" for ground in grounds)


def _rule(opening: str, grounds: list[list[str]]) -> list[str]:
    lines = []
    for index, ground in enumerate(grounds):
        verb = {1: "is", 2: "are both"}.get(len(ground), "are all")
        condition = f"if {either([ground])} {verb} supported" if ground else "unconditionally"
        lines.append(f"{opening.format('also ' if index else '')} {condition}.")
    return lines


def _sentences(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    rest = text.strip()
    while rest:
        for kind, pattern in _SENTENCE.items():
            if found := re.match(pattern, rest):
                yield kind, found
                rest = rest[found.end() :].lstrip()
                break
        else:
            raise InputError(f"the prose: this is not one of a record's sentences: {rest[:60]!r}")


def _names(found: re.Match[str]) -> list[str]:
    return [_unquoted(name) for name in re.findall(rf"(?:^| and )({_NAME})", found["names"] or "")]


def _unquoted(name: str) -> str:
    return str(json.loads(name)) if name.startswith('"') else name
