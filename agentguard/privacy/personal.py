"""Private paths and contact details."""

import re
from collections.abc import Iterator

from agentguard.privacy.findings import Span

_SLASH = r"(?:\\{0,4}/|\\{1,4}|%2[Ff]|%5[Cc])"
_NAME = r"""[^\s/\\<>{}$%*"'`,;:()\[\].…]"""
_REST = r"""(?:[^\s"'`<>|,;)\]]| (?=[A-Z]\w*[/\\]))*"""
_PATH = (
    r"(?:(?:(?<![A-Za-z0-9_.~/\\%}\]-])|(?<=\.\.\.)|(?<=file://)|(?<=://file)|(?<=sqlite:///)"
    r"|(?<=\\n)|(?<=\s-[A-Za-z])|(?<=%3D))(?:"
    rf"(?:/(?:var|usr|export|data|mnt/\w+|cygdrive/\w|[a-z]|System/Volumes/Data|Volumes/[\w ]{{1,40}}))?"
    rf"(?:\\?/|%2[Ff])(?:home|Users){_SLASH}(?!Shared\b){_NAME}"
    rf"|/(?:var/)?root/[\w.]|/(?:private/)?var/folders/\w|/(?:run/)?media/[a-z]\w*/[A-Z]"
    # These name nobody and are the same on every machine.
    r"|(?:~(?:[a-z][\w-]+)?|\$HOME|\$\{HOME\})/(?!\.(?:\w+rc|profile|(?:config|cache|local)(?:/[\w-]+)?/?)(?!\.?[\w/-]))[\w.]"
    rf"|(?:~|(?i:%USERPROFILE%|\$env:USERPROFILE))\\{{1,2}}[\w.]{{2}}"
    rf")|(?i:(?<![a-z])[a-z](?::|%3A)|\\\\[\w.$-]{{1,60}}(?:\\{{1,2}}[\w.$-]{{1,60}})?)"
    rf"{_SLASH}(?i:users|home|documents and settings){_SLASH}(?!(?:Public|Default)\b){_NAME}){_REST}"
)
_ROUTE = re.compile(r"(?:GET|POST|PUT|PATCH|DELETE|route|endpoint) `?$|href=[\"']$")

_AT = r"(?:@|%40| ?[\[(]at[\])] ?)"
_DOT = r"(?:\.| ?[\[(]dot[\])] ?)"
_EMAIL = rf"(?<![\w.+-])([\w.+-]{{1,64}}){_AT}((?:[\w-]{{1,63}}{_DOT}){{1,8}}[^\W\d_]{{2,24}})(?![\w-])"
_NOBODY = re.compile(r"git|hg|no-?reply|do-?not-?reply", re.IGNORECASE)
_NOT_A_HOST = re.compile(
    r"(?:^v?\d+(?:\.\d+)+.*|^\dx\.\w+|\.(?:png|jpe?g|svg|gif|webp|js|ts|json|ya?ml|service|timer))$"
)
_PROFILE = r"\b(?:linkedin\.com/in|t\.me|wa\.me|signal\.me|calendly\.com)/[\w+#/-]{3,}"
_STREET = (
    r"\b\d{1,5}[A-Za-z]? (?:[NSEW]\.? )?(?:(?:[A-Z][a-z]{1,20}|\d{1,3}(?:st|nd|rd|th)) ){1,3}"
    r"(?:Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Terrace|Parkway|Pkwy|(?:Lane|Drive|Dr|Way|Court|Place)(?=[,.]))\b"
    r"|\bP\.? ?O\.? Box \d+"
)

_DIGITS = re.compile(r"(?<![\w./#+-])(?<!\d:)(?:\(?\+|\()?\d[\d ().\u00a0\u2010-\u2013-]{5,22}\d(?![\w:]|[.,-]\d)")
_PHONE_WORD = re.compile(
    r"(?:phone|\btel|mobile|\bcell|\bfax|whatsapp|\bsms|(?:call|text|ring|reach|contact) \w+ (?:at|on)"
    r"|(?<!\w )\bcall|(?:please|or|to|can) call|call (?:me|us)|\bdial)"
    r"(?:[ _]?(?:number|no|is|me|us))*\W{0,6}$",
    re.IGNORECASE,
)
_NORTH_AMERICAN = re.compile(r"(?:1[ .-])?(?:\([2-9]\d\d\) ?\d{3}[ .-]|[2-9]\d\d([ .-])\d{3}\1)\d{4}(?<!000)")
_NOT_A_PHONE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[.-]\d\d?[.-]\d{4}$|\d{1,3}(?:\.\d{1,3}){3}$|\+?\d+\.\d+$")
# Where numbers written with a leading 0 are tried.
_REGIONS = ("GB", "FR", "AU", "IN", "JP", "NL")


def path_spans(text: str) -> Iterator[Span]:
    if re.search("[/\\\\%]", text):
        for found in re.finditer(_PATH, text):
            if not _ROUTE.search(text[max(0, found.start() - 12) : found.start()]):
                yield Span(found.start(), found.start() + len(found[0].rstrip(".:")), "private_path", "home folder")


def contact_spans(text: str) -> Iterator[Span]:
    for found in re.finditer(_EMAIL, text) if re.search(_AT, text) else ():
        in_url = re.search(r"://[^\s/]*$", text[max(0, found.start() - 100) : found.start()])
        remote = re.match(r":[\w./~-]+\.git\b", text[found.end() : found.end() + 200])
        if not (in_url or remote or _NOBODY.fullmatch(found[1]) or _NOT_A_HOST.search(found[2])):
            yield Span(*found.span(), "contact", "e-mail address")
    for detail, pattern in (("personal link", _PROFILE), ("postal address", _STREET)):
        yield from (Span(*found.span(), "contact", detail) for found in re.finditer(pattern, text))
    for found in _DIGITS.finditer(text):
        if _is_phone(found[0], text[max(0, found.start() - 40) : found.start()]):
            yield Span(*found.span(), "contact", "phone number")


def _is_phone(number: str, before: str) -> bool:
    number = re.sub("[\u2010-\u2013]", "-", number).replace("\u00a0", " ")
    digits = len(re.findall(r"\d", number))
    if digits < 7 or _NOT_A_PHONE.match(number):
        return False
    if _NORTH_AMERICAN.match(number) or (digits <= 15 and _PHONE_WORD.search(before)):
        return True
    international = number.lstrip("(").startswith("+")
    if not international and not (digits >= 10 and re.match(r"\(?0[1-9]\d{0,3}\)?[ .-]\d", number)):
        return False
    from phonenumbers import Leniency, PhoneNumberMatcher

    leniency, regions = (Leniency.POSSIBLE, ("ZZ",)) if international else (Leniency.VALID, _REGIONS)
    return any(PhoneNumberMatcher(number, region, leniency).has_next() for region in regions)
