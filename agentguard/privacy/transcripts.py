"""Raw conversations, pasted as text or passed as message records."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from agentguard.privacy.findings import Span

_PERSON = "user|human|operator|customer|principal|caller|client|me|you"
_MODEL = "assistant|ai|agent|bot|chatbot|model|claude|chatgpt|gpt|gemini|copilot|support"
_SPEAKER = f"(?P<person>{_PERSON})|{_MODEL}"
_CLOCK = r"(?:[\d/.-]{6,10}[T, ]{1,2})?\d\d?:\d\d(?::\d\d)?(?:\.\d+)?Z?(?: ?[AP]M)?"
_TURN = (
    rf"(?im)(?:(?<![\w-])(?:{_SPEAKER})(?: said| ?[(\[]{_CLOCK}[)\]])?[*_]{{0,2}}[:：]"
    rf"|(?:^|(?<=\s))[\[<](?:(?P<tagged>{_PERSON})|{_MODEL})[\]>]:?"
    rf"|^(?:#{{1,4}} |\*\*)(?:(?P<heading>{_PERSON})|{_MODEL})\**$)[*_]{{0,2}}\s{{0,4}}(?=(?P<words>[^\n]{{1,80}}))"
)
_NAMED_TURN = (
    rf"(?m)^[ >*-]{{0,4}}(?P<time>\[?{_CLOCK}\]?(?: -)? )?(?:<(?P<nick>\w{{2,20}})>|(?P<name>[A-Za-z][a-z]{{1,20}}"
    rf"(?: [A-Z][a-z]{{0,20}}| \d)?)(?P<late> [(\[]{_CLOCK}[)\]])?\**:\**) (?P<words>[^\n]+)"
)
_NOT_A_SPEAKER = re.compile(
    r"(?i)(?:info|debug|warn|warning|error|fatal|trace|note|notice|tip|before|after|input|output|expected|actual|result"
    r"|step|example|question|answer|problem|solution|cause|fix|fixed|added|changed|removed|pro|con|good|bad|status|case"
    r"|feat|docs|test|chore|request|response|given|when|then|see|usage|returns|raises|args|default|type|todo)s?\b"
)
_CONVERSING = re.compile(r"(?i)\?|\b(?:I|you|me|my|your|hi|hey|hello|thanks|please|yes|yeah|sure|ok|okay|sorry)\b")
_MARKUP = (
    r"<\|im_start\|>(?:user|assistant)\s+\w|<\|start_header_id\|>(?:user|assistant)|<start_of_turn>(?:user|model)\s+\w"
    r"|</(?:user|human)>\s*<assistant>"
    r"|<\|(?:user|assistant)\|>\s*\w|\[INST\][^\[]{3,}\[/INST\]|\b(?:Human|AI)Message\(content=[\"']"
    r"""|(?:role|sender|from)\\?["']: ?\\?["'](?:user|human|assistant|gpt)\\?["'],\s*\\?["']"""
    r"""(?:content|text|value|parts)\\?["']: ?(?:\[|\\?["'][^.<])"""
)


def transcript_spans(text: str) -> Iterator[Span]:
    """From the first turn to the end of the text, since nothing marks where a last turn ends."""
    starts = [found.start() for found in islice(re.finditer(_MARKUP, text), 2)]
    if len(starts) == 1 and re.search(r"(?i)messages?\W{0,2}[=:]\s*\[?\s*\{?\s*\W?$", text[: starts[0]][-60:]):
        starts = []  # One message in a code sample.
    if re.search(r"[:：\]>#*]", text):
        starts += _role_turns(text) + _named_turns(text)
    if starts:
        yield Span(min(starts), len(text), "transcript", "turns of a conversation")


def is_message(value: Mapping[Any, Any]) -> bool:
    """Whether a mapping is one turn of a conversation, in any common layout."""
    role = next((value[key] for key in ("role", "speaker", "sender", "from", "type") if key in value), None)
    roles = "human|ai|user|assistant" if role is value.get("type") else f"{_PERSON}|{_MODEL}"
    said = any(value.get(key) for key in ("content", "text", "value", "parts", "message"))
    return said and isinstance(role, str) and bool(re.fullmatch(roles, role.lower()))


def _role_turns(text: str) -> list[int]:
    """Both sides must speak, so that `user: postgres` over `model: small` is only a setting."""
    sides: dict[bool, int] = {}
    spoken, glossary = False, True
    for turn in re.finditer(_TURN, text):
        lead = text[max(0, turn.start() - 2) : turn.start()]
        if turn[0][0].islower() and re.fullmatch(r"[A-Za-z] ", lead) and not sides:
            continue  # As in "it asks the user: ...".
        sides.setdefault(bool(turn["person"] or turn["tagged"] or turn["heading"]), turn.start())
        plain = re.match(r"(?i)\W*(?:assistant|ai|claude|chatgpt)\b", turn[0])
        sentence = re.match(r"(?i)\S+\s+\S|done", turn["words"]) and re.match(r"(?i)\W*(?:agent|bot)", turn[0])
        glossary = glossary and bool(re.match("(?:the|an?) ", turn["words"]))
        spoken = spoken or bool(plain or sentence or _CONVERSING.search(turn["words"]))
    return [min(sides.values())] if len(sides) == 2 and spoken and not glossary else []


def _named_turns(text: str) -> list[int]:
    """People who take turns, or two with the time of each line."""
    turns = [turn for turn in re.finditer(_NAMED_TURN, text) if not _NOT_A_SPEAKER.match(turn["name"] or "")]
    names = [turn["name"] or turn["nick"] for turn in turns]
    for index in range(len(turns) - 1):
        three = turns[index : index + 3]
        timed = all(turn["time"] or turn["late"] for turn in three[:2])
        returns = names[index].istitle() and names[index] in names[index + 2 : index + 4]
        answered = three[0]["words"].endswith("?") and all(name.istitle() for name in names[index : index + 2])
        returns = returns or (answered and bool(_CONVERSING.search(three[1]["words"])))
        close = three[1].start() - three[0].end() <= 2
        talk = any(_CONVERSING.search(turn["words"]) for turn in three)
        if names[index] != names[index + 1] and close and (timed or returns) and (talk or (timed and returns)):
            return [turns[index].start()]
    return []
