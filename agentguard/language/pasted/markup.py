"""Takes out the passages whose ends are marked: by a code fence, by triple quotes or by a pair of tags."""

import re

_FENCED = re.compile(
    r'^[ \t]*(```|~~~)(?![~`]{5})(?![^\n]*```).*?(?:^[ \t]*\1[`~]*|\Z)|```[^`]*```|"""(?:[^"]|"(?!""))*+"""',
    re.DOTALL | re.MULTILINE,
)
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]{0,40})(?: [^<>\n]{0,200})?>")
# An operator who lays out a prompt puts their own words in tags with these in their names.
_OWN_TAG = re.compile(r"rule|constraint|instruction|important|task|request|user|requirement", re.IGNORECASE)


def without_enclosed(text: str) -> str:
    """The text without its fenced and tagged passages. Each leaves a mark behind, on a line of its own."""
    text = without_fenced(text)
    if "</" in text:
        return _without_tagged(text)
    return text


def without_fenced(text: str) -> str:
    """The text with an empty quotation, ">", in place of each fenced passage."""
    if "```" in text or "~~~" in text or '"""' in text:
        return _FENCED.sub("\n>\n", text)
    return text


def without_tags(text: str) -> str:
    """The text without its tags, but with what is between them."""
    if "</" in text:
        return _TAG.sub("\n", text)
    return text


def _without_tagged(text: str) -> str:
    opened: dict[str, re.Match[str]] = {}
    kept, position = [], 0
    for tag in _TAG.finditer(text):
        closes, name = tag.groups()
        if _OWN_TAG.search(name):
            kept.append(text[position : tag.start()])
            position = tag.end()
        elif not closes:
            opened.setdefault(name, tag)
        elif opening := opened.pop(name, None):
            kept += [text[position : opening.start()], opening[0]]
            position = tag.end()
    return "\n".join([*kept, text[position:]])
