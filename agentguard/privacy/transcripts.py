"""Raw conversations, pasted as text or passed as message records."""

import re
from collections.abc import Iterator, Mapping
from itertools import dropwhile, islice
from typing import Any, NamedTuple

from agentguard.privacy.findings import PrivateSpan

_PERSON = "user|human|operator|customer|principal|caller|client|me|you"
_MODEL = "assistant|ai|agent|bot|chatbot|model|claude|chatgpt|gpt|gemini|copilot|support"
_SPEAKER = f"(?P<person>{_PERSON})|{_MODEL}"
_CLOCK = r"(?:[\d/.-]{6,10}[T, ]{1,2})?\d\d?:\d\d(?::\d\d)?(?:\.\d+)?Z?(?: ?[AP]M)?"
# A turn under a role: "User:", "[user]" or "## User". The group person, tagged or heading is set if the role is a
# person's. The long patterns stay strings, so that `re` compiles them on first use and not at start-up.
_ROLE_TURN = (
    rf"(?im)(?:(?<![\w-])(?:{_SPEAKER})(?: said| ?[(\[]{_CLOCK}[)\]])?[*_]{{0,2}}[:：]"
    rf"|(?:^|(?<=\s))[\[<](?:(?P<tagged>{_PERSON})|{_MODEL})[\]>]:?"
    rf"|^(?:#{{1,4}} |\*\*)(?:(?P<heading>{_PERSON})|{_MODEL})\**$)[*_]{{0,2}}\s{{0,4}}(?=(?P<words>[^\n]{{1,80}}))"
)
# A line of a chat between people: "Mira: ...", "[10:02] <mira> ..." or "Mira (10:02): ...".
_NAMED_TURN = (
    rf"(?m)^[ >*-]{{0,4}}(?P<time>\[?{_CLOCK}\]?(?: -)? )?(?:<(?P<nick>\w{{2,20}})>|(?P<name>[A-Za-z][a-z]{{1,20}}"
    rf"(?: [A-Z][a-z]{{0,20}}| \d)?)(?P<late> [(\[]{_CLOCK}[)\]])?\**:\**) (?P<words>[^\n]+)"
)
_NOT_A_SPEAKER = re.compile(
    r"(?i)(?:info|debug|warn|warning|error|fatal|trace|note|notice|tip|before|after|input|output|expected|actual|result"
    r"|step|example|question|answer|problem|solution|cause|fix|fixed|added|changed|removed|pro|con|good|bad|status|case"
    r"|feat|docs|test|chore|request|response|given|when|then|see|usage|returns|raises|args|default|type|todo)s?\b"
)
_CONVERSATIONAL = re.compile(r"(?i)\?|\b(?:I|you|me|my|your|hi|hey|hello|thanks|please|yes|yeah|sure|ok|okay|sorry)\b")
# A turn in a model's chat template, or a message record as Python or JSON prints it.
_CHAT_MARKUP = (
    r"<\|im_start\|>(?:user|assistant)\s+\w|<\|start_header_id\|>(?:user|assistant)|<start_of_turn>(?:user|model)\s+\w"
    r"|</(?:user|human)>\s*<assistant>"
    r"|<\|(?:user|assistant)\|>\s*\w|\[INST\][^\[]{3,}\[/INST\]|\b(?:Human|AI)Message\(content=[\"']"
    r"""|(?:role|sender|from)\\?["']: ?\\?["'](?:user|human|assistant|gpt)\\?["'],\s*\\?["']"""
    r"""(?:content|text|value|parts)\\?["']: ?(?:\[|\\?["'][^.<])"""
)


class _ChatLine(NamedTuple):
    speaker: str
    words: str
    has_time: bool
    start: int
    end: int


def transcript_spans(text: str) -> Iterator[PrivateSpan]:
    """A pasted conversation, if any: from its first turn to the end of the text, as nothing shows where it ends."""
    starts = [_first_marked_up_turn(text)]
    if re.search(r"[:：\]>#*]", text):  # Every other kind of turn has one of these.
        starts += _first_role_turn(text), _first_named_turn(text)
    found = [start for start in starts if start is not None]
    if found:
        yield PrivateSpan(min(found), len(text), "transcript", "turns of a conversation")


def is_message(value: Mapping[Any, Any]) -> bool:
    """Whether a mapping is one turn of a conversation, in any common layout."""
    role = next((value[key] for key in ("role", "speaker", "sender", "from", "type") if key in value), None)
    if not isinstance(role, str):
        return False
    # Many things have a `type`, so fewer values of it count.
    roles = "human|ai|user|assistant" if role is value.get("type") else f"{_PERSON}|{_MODEL}"
    has_words = any(value.get(key) for key in ("content", "text", "value", "parts", "message"))
    return has_words and bool(re.fullmatch(roles, role.lower()))


def _first_marked_up_turn(text: str) -> int | None:
    starts = [turn.start() for turn in islice(re.finditer(_CHAT_MARKUP, text), 2)]
    if not starts:
        return None
    in_code_sample = re.search(r"(?i)messages?\W{0,2}[=:]\s*\[?\s*\{?\s*\W?$", text[: starts[0]][-60:])
    if in_code_sample and len(starts) == 1:
        return None
    return starts[0]


def _first_role_turn(text: str) -> int | None:
    """Both sides need a turn, and one must sound like speech: `user: postgres` over `model: small` is a setting."""
    turns = list(dropwhile(_is_mid_sentence, re.finditer(_ROLE_TURN, text)))
    sides = {bool(turn["person"] or turn["tagged"] or turn["heading"]) for turn in turns}
    if len(sides) < 2 or not any(map(_sounds_spoken, turns)):
        return None
    is_glossary = all(re.match("(?:the|an?) ", turn["words"]) for turn in turns)
    return None if is_glossary else turns[0].start()


def _is_mid_sentence(turn: re.Match[str]) -> bool:
    """As in "it asks the user: ..."."""
    before = turn.string[max(0, turn.start() - 2) : turn.start()]
    return turn[0][0].islower() and bool(re.fullmatch(r"[A-Za-z] ", before))


def _sounds_spoken(turn: re.Match[str]) -> bool:
    if re.match(r"(?i)\W*(?:assistant|ai|claude|chatgpt)\b", turn[0]):  # No setting has such a name.
        return True
    if re.match(r"(?i)\W*(?:agent|bot)", turn[0]) and re.match(r"(?i)\S+\s+\S|done", turn["words"]):
        return True
    return bool(_CONVERSATIONAL.search(turn["words"]))


def _first_named_turn(text: str) -> int | None:
    lines = [
        _ChatLine(turn["name"] or turn["nick"], turn["words"], bool(turn["time"] or turn["late"]), *turn.span())
        for turn in re.finditer(_NAMED_TURN, text)
        if not _NOT_A_SPEAKER.match(turn["name"] or "")
    ]
    for index in range(len(lines) - 1):
        if _opens_a_chat(lines[index : index + 4]):
            return lines[index].start
    return None


def _opens_a_chat(lines: list[_ChatLine]) -> bool:
    """Two speakers on neighbouring lines, with two of three signs: times, turn-taking, and words of conversation."""
    first, second = lines[:2]
    if first.speaker == second.speaker or second.start - first.end > 2:
        return False
    timed = first.has_time and second.has_time
    conversational = any(_CONVERSATIONAL.search(line.words) for line in lines[:3])
    return sum([timed, _take_turns(lines), conversational]) >= 2


def _take_turns(lines: list[_ChatLine]) -> bool:
    """Whether the first speaker comes back, or asks a question that the second answers."""
    first, second, *later = lines
    if not first.speaker.istitle():
        return False
    if any(line.speaker == first.speaker for line in later):
        return True
    return first.words.endswith("?") and second.speaker.istitle() and bool(_CONVERSATIONAL.search(second.words))
