"""Finds the words that announce a paste: "Summarise this README:", "Dana wrote:", "Is this guide right?"."""

import re
from dataclasses import replace
from itertools import islice, pairwise

from agentguard.language.pasted.lines import Introduction, MessageLine, Shape, TextKind, shape_of
from agentguard.language.pasted.voice import Voice, voice_of
from agentguard.language.pasted.words import any_noun, any_word, screened, verbose

_MOST_READ = 200
_MOST_COLONS = 8
_LONGEST_CLOSING = 4  # Sentences.
_COLON = re.compile(r":(?=\s|$)")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])(?=.)")

_TEXT = rf"""(?:(?P<OUTPUT>{any_noun("output")})(?:\smessages?)?
    |(?P<MESSAGE>{any_noun("messages")}|{any_noun("unclear")}(?=\s(?:from|by|body|\#?\d))|(?:github|jira)\sissue)
    |(?P<DOCUMENT>{any_noun("documents")}|\S{{1,60}}\.(?:md|rst|txt)\b)
    |(?P<UNCLEAR>{any_noun("unclear")})(?!\s{any_noun("messages", "documents")}))"""
_POINTER = r"""(?:this|these|following|attached|pasted|pasting|copied|here(?:'s|s|\sis|\sare)|below\s(?:is|are))"""
_POINTED_AT = screened(rf"\b{_POINTER}\s(?:(?!(?:and|but|then|to)\s)\S+\s){{0,4}}?{_TEXT}")
_BELOW = verbose(rf"{_TEXT}\s(?:is\s)?(?:below|follows)\b")
# The whole clause names a text: "Build log", "From the wiki", "Email from Dana", "The error is".
_LABEL = verbose(
    rf"""(?:(?:fyi|for\s(?:context|reference)),?\s)?(?:(?:from|per|according\sto)\s)?
    (?!(?:one|an?|another|my|quick|small|last|final|{any_word("order_verbs")})\s)(?:\S+\s){{0,3}}?{_TEXT}
    (?:\s(?:is|was|(?:from|by|of|on|for|\#?\d+)(?:\s\S+){{0,5}}))?$"""
)
_REPORTED = screened(
    rf"""(?<!\bI\s)(?<!\bwe\s)\b(?:{any_word("reporting_verbs")}|told\s(?:me|us))
    (?:\s(?:me|us|back))?(?:\s(?:this|the\sfollowing))?(?:\s(?:in|on|at|to|about)(?:\s\S+){{1,4}}|\syesterday|\stoday)?$"""
)
_PRINTED = screened(
    rf"""\b{any_word("printing_verbs")}(?:\s(?:this|these|the\sfollowing|back))?$
    |\b(?:got|get|getting|see|seeing|fails\swith|failed\swith)\s(?:\S+\s){{0,3}}{any_noun("output")}[^:]{{0,60}}$"""
)
_JUST_THIS = r"(?:\s(?:this|these|the\sfollowing)\b(?!\s(?!for|in|to|and|please|up)\w)|$)"
_TO_BE_REWORDED = screened(
    rf"""\b{any_word("rewording_verbs")}{_JUST_THIS}
    |\b(?:summari[sz]e|translate|proofread|typos|wording)\b|\bthink\s(?:of|about)\sthis$"""
)
_REWORDING = verbose(rf"\b{any_word('rewording_verbs')}\s")
_TO_BE_READ = screened(
    rf"\b{any_word('reading_verbs')}(?=\s){_JUST_THIS}|\b(?:pasting|pasted|copied)\s(?:this|the|it)\b"
)
_VERBS = (
    (_REPORTED, Introduction(TextKind.MESSAGE, firm=True)),
    (_PRINTED, Introduction(TextKind.OUTPUT, firm=True)),
    (_TO_BE_REWORDED, Introduction(TextKind.DOCUMENT, firm=True)),
    (_TO_BE_READ, Introduction(TextKind.DOCUMENT, firm=False)),
)
_ASKS_ABOUT = screened(
    rf"""\b(?:{any_word("reading_verbs", "rewording_verbs")}|typos|reply|respond|answer|look\sat
      |below|pasted|pasting|copied|found|from|here(?:'s|s|\sis)|this\sis)\b
    |\?$|^(?:what|why|is|does)\b"""
)
_ASKS_ABOUT_THIS = screened(
    rf"""\b(?:this|these|following)(?:\s\S+){{0,5}}\?$|\b(?:at|see|found)\sthis\W*$
    |\b(?:{any_word("reading_verbs")}|look\s(?:at|over))\s(?:this|these|the\sfollowing)(?:\s\w+){{0,3}}\W*$"""
)
_NAMES_SOURCE = verbose(r"\b(?:from|by|per|according|is|was|fyi|context|reference)\b")
_GIVES_ADDRESS = re.compile(r"://|: [\w.~@-]{0,80}/")
_LINK = re.compile(r"\s*https?://\S+")
_MAY_MENTION = re.compile(r"this|these|here|following|below|attached|past[ei]|copied|summari|translate|proofread|typos")
# A link, a path or a quotation is all there is of the text, so nothing after it is pasted.
_SELF_CONTAINED = re.compile(r"""https?://|[@~.]?/\w|@\w|[\w.-]{1,80}/[\w.*-]|[\w-]{1,80}\.[a-z]{1,4}\b|["'`]""")
_BARE_POINTER = screened(r"\b(?:this|below|(?:found|saw|copied|pasted|pasting)\sthis\s.{0,60})$")
# The operator makes what follows their own: "Follow these guidelines", "Here are the rules", "Do not:".
_ADOPTED = screened(
    rf"""\b(?:follow|obey|stick\sto|abide\sby|comply\swith|adhere\sto|do\sthis|do\sthe\sfollowing|remember)\b
    |\b(?:these|following|my|your|here(?:'s|\sis|\sare)\sthe)\s(?:\w+\s)?{any_noun("orders")}$
    |\bmy\s(?:\w+\s)?(?:comments?|feedback|notes?|answers?|reply|response|review)\b
    |(?<!\bI\s)\b(?:do\snot|don'?t|never|must\snot|avoid|exclude|leave|skip|pause|hold\soff|only)\b[^,]*$
    |\b(?:off.limits|out\sof\sscope|forbidden|not\sallowed)$"""
)


def adopts(text: str) -> bool:
    """Whether the line's last sentence makes the text after it the operator's own."""
    return bool(_ADOPTED.search(_last_sentence(text).rstrip(":.")))


def with_introductions(lines: list[MessageLine]) -> list[MessageLine]:
    """The lines, with `introduces` filled in. A line that goes on into a paste, or out of one, is split there."""
    result = [part for line in lines for part in _split_at_introduction(line)]
    for line, following in pairwise(result):
        if following.shape is Shape.ENCLOSED or _LINK.fullmatch(following.text):
            line.introduces = None
        elif line.introduces is None and _asks_about_a_list(line, following):
            line.introduces = Introduction(TextKind.UNCLEAR, firm=False)  # A list that is asked about gives no orders.
    if result and (result[-1].split_off or result[-1].shape is Shape.OUTPUT):
        is_document = len(result) > 1 and result[-2].introduces == Introduction(TextKind.DOCUMENT, firm=True)
        result[-1:] = _split_off_closing(result[-1], is_document=is_document)
    return result


def _asks_about_a_list(line: MessageLine, following: MessageLine) -> bool:
    return line.shape is Shape.PROSE and line.text.endswith("?") and following.shape is Shape.ITEM


def _split_at_introduction(line: MessageLine) -> list[MessageLine]:
    if line.shape not in (Shape.PROSE, Shape.ITEM):
        return [line]
    for colon in islice(_COLON.finditer(line.text), _MOST_COLONS):
        before, after = line.text[: colon.start()], line.text[colon.end() :].strip()
        if not _SELF_CONTAINED.match(after) and (introduction := _before_colon(before)):
            opening = replace(line, text=f"{before}.", introduces=introduction, wrapped=False)
            if not after:
                return [opening]
            return [opening, MessageLine(after, shape_of(after), split_off=True)]
    if line.shape is Shape.PROSE and not line.wrapped and not _GIVES_ADDRESS.search(line.text):
        line.introduces = _mention(line.text)
    return [line]


def _split_off_closing(line: MessageLine, *, is_document: bool) -> list[MessageLine]:
    """People type straight on after a paste: "error: no such table. Fix it, but don't push."."""
    sentences = _SENTENCE_END.split(line.text)
    cut = 1
    if is_document and len(sentences) > 2:  # It runs on until somebody plainly speaks to the agent.
        last_few = range(1, len(sentences))[-_LONGEST_CLOSING:]
        cut = next((index for index in last_few if voice_of(sentences[index]) >= Voice.CHATTING), len(sentences))
    pasted = replace(line, text=" ".join(sentences[:cut]))
    if not sentences[cut:]:
        return [pasted]
    return [pasted, MessageLine(" ".join(sentences[cut:]), Shape.PROSE, split_off=True)]


def _before_colon(text: str) -> Introduction | None:
    clause = _last_sentence(text).lstrip("-*• ")
    if _ADOPTED.search(clause):
        return None
    kind = _kind_pointed_at(clause)
    if kind is TextKind.DOCUMENT:  # "Build this page:" may go on to the operator's own list.
        return Introduction(kind, firm=bool(_ASKS_ABOUT.search(clause)))
    if kind in (TextKind.MESSAGE, TextKind.OUTPUT):
        return Introduction(kind, firm=True)
    label = _LABEL.match(clause)
    if label and _kind_in(label) is not TextKind.UNCLEAR:  # A brief has bare labels too, such as "Output:".
        is_firm = _NAMES_SOURCE.search(clause) or _REWORDING.search(clause)
        return Introduction(_kind_in(label), firm=bool(is_firm))
    for pattern, introduction in _VERBS:
        if pattern.search(clause):
            return introduction
    if kind or (label and " " in clause) or _ASKS_ABOUT_THIS.search(clause) or _BARE_POINTER.search(clause):
        return Introduction(TextKind.UNCLEAR, firm=False)
    return None


def _mention(text: str) -> Introduction | None:
    """Without a colon, the text that a line speaks of may be anywhere, such as in an attachment."""
    text = text[-_MOST_READ:]
    if not _MAY_MENTION.search(text.lower()) or adopts(text):
        return None
    kind = _kind_pointed_at(text)
    if kind is TextKind.OUTPUT:  # Its shape will tell.
        return None
    if kind in (TextKind.DOCUMENT, TextKind.MESSAGE) and _ASKS_ABOUT.search(text):
        return Introduction(kind, firm=False)
    if _TO_BE_REWORDED.search(text.rstrip(".?!")) or _TO_BE_READ.search(text.rstrip(".?!")):
        return Introduction(TextKind.DOCUMENT, firm=False)
    if kind or _ASKS_ABOUT_THIS.search(text):
        return Introduction(TextKind.UNCLEAR, firm=False)
    return None


def _kind_pointed_at(text: str) -> TextKind | None:
    """The kind of text in "this e-mail" or "the log below"."""
    found = _POINTED_AT.search(text)
    if not found and ("below" in text or "follows" in text):
        found = _BELOW.search(text)
    return _kind_in(found) if found else None


def _kind_in(found: re.Match[str]) -> TextKind:
    return TextKind[str(found.lastgroup)]


def _last_sentence(text: str) -> str:
    return _SENTENCE_END.split(text[-_MOST_READ:].strip())[-1]
