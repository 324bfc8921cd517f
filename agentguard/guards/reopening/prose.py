"""A record as faithful prose, and back again. The way back is what shows that nothing was lost."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from agentguard.errors import InputError
from agentguard.guards.reopening.rules import COMPLETE, ExclusionRecord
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


def to_prose(record: ExclusionRecord) -> str:
    """Writes a record out in English, with nothing lost.

    Args:
        record: The record.

    Returns:
        One sentence a line, which `from_prose` reads back.
    """
    lines = []
    if record.candidate:
        lines.append(f"The candidate is {quoted(record.candidate)}.")
    lines += [f"Premise {quoted(name)} is {_STATES[state]}." for name, state in record.premises.items()]
    lines += _conditions("It is", "ruled out", record.grounds) or [_NO_GROUND]
    if len(record.grounds) > 1:
        lines.append(_ALTERNATIVES)
    lines.append(_COVERAGE[record.coverage])
    if record.claim:
        lines.append(f"The claim {quoted(record.claim.name)} was accepted.")
        lines += _conditions("The claim", "stands", record.claim.support) or [_NO_SUPPORT]
    for name, value in record.requirements.items():
        shown = quoted(value) if isinstance(value, str) else f"JSON {json.dumps(value)}"
        lines.append(f"Requirement {quoted(name)} is unchanged: {shown}.")
    return "\n".join(lines)


def from_prose(text: str) -> ExclusionRecord:
    """Reads a record back from English.

    Args:
        text: The sentences that `to_prose` writes, in any order.

    Returns:
        The record.

    Raises:
        InputError: If the text has any other sentence, or is not a whole record.
    """
    fields: dict[str, Any] = {"premises": {}, "grounds": [], "requirements": {}}
    try:
        for kind, sentence in _sentences(text):
            _read_into(fields, kind, sentence)
    except json.JSONDecodeError as error:
        raise InputError(f"the prose: a quoted name or value cannot be read: {error.msg}") from None
    return validate(ExclusionRecord, fields, "the prose")


def quoted(name: str) -> str:
    """The name as it is, if it is one plain word, or else as a JSON string."""
    return name if re.fullmatch(_BARE, name) else json.dumps(name, ensure_ascii=False)


def either(grounds: Iterable[list[str]]) -> str:
    """Grounds in one phrase, such as `p and q; or r`."""
    return "; or ".join(" and ".join(map(quoted, ground)) or "an unconditional ground" for ground in grounds)


def _conditions(subject: str, predicate: str, grounds: list[list[str]]) -> list[str]:
    """One sentence for each ground, such as "It is also ruled out if p and q are both supported"."""
    lines: list[str] = []
    for ground in grounds:
        also = "also " if lines else ""
        verb = {1: "is", 2: "are both"}.get(len(ground), "are all")
        condition = f"if {either([ground])} {verb} supported" if ground else "unconditionally"
        lines.append(f"{subject} {also}{predicate} {condition}.")
    return lines


def _read_into(fields: dict[str, Any], kind: str, sentence: re.Match[str]) -> None:
    """Adds what one sentence says to a record's fields. A remark adds nothing."""
    if kind == "candidate":
        fields["candidate"] = _unquoted(sentence["name"])
    elif kind == "premise":
        fields["premises"][_unquoted(sentence["name"])] = sentence["state"]
    elif kind == "ground":
        fields["grounds"].append(_names(sentence))
    elif kind == "coverage":
        fields["coverage"] = next(coverage for coverage, words in _COVERAGE.items() if words == sentence[0])
    elif kind == "claim":
        fields.setdefault("claim", {"support": []})["name"] = _unquoted(sentence["name"])
    elif kind == "support":
        fields.setdefault("claim", {"support": []})["support"].append(_names(sentence))
    elif kind == "requirement":
        value = sentence["word"] or json.loads(sentence["json"] or sentence["text"])
        fields["requirements"][_unquoted(sentence["name"])] = value


def _sentences(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Each sentence's kind, and its match of that kind's pattern."""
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
