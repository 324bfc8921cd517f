"""Private paths and contact details."""

import re
from collections.abc import Iterator

from agentguard.privacy.findings import PrivateSpan

# The long patterns stay strings, so that `re` compiles them on first use and not at start-up.
_SLASH = r"(?:\\{0,4}/|\\{1,4}|%2[Ff]|%5[Cc])"  # Of either kind, perhaps escaped or percent-encoded.
_USER_INITIAL = r"""[^\s/\\<>{}$%*"'`,;:()\[\].…]"""  # Not the start of a placeholder such as <user> or $USER.
_REST_OF_PATH = r"""(?:[^\s"'`<>|,;)\]]| (?=[A-Z]\w*[/\\]))*"""
# Not in the middle of a word, a URL or another path, unless after one of these prefixes.
_PATH_START = (
    r"(?:(?<![A-Za-z0-9_.~/\\%}\]-])|(?<=\.\.\.)|(?<=file://)|(?<=://file)|(?<=sqlite:///)"
    r"|(?<=\\n)|(?<=\s-[A-Za-z])|(?<=%3D))"
)
_UNIX_HOME = (
    r"(?:/(?:var|usr|export|data|mnt/\w+|cygdrive/\w|[a-z]|System/Volumes/Data|Volumes/[\w ]{1,40}))?"
    rf"(?:\\?/|%2[Ff])(?:home|Users){_SLASH}(?!Shared\b){_USER_INITIAL}"
)
_OTHER_USER_FOLDER = r"/(?:var/)?root/[\w.]|/(?:private/)?var/folders/\w|/(?:run/)?media/[a-z]\w*/[A-Z]"
# But not ~/.bashrc, ~/.config/tool and the like, which name nobody and are the same on every machine.
_UNDER_TILDE = (
    r"(?:~(?:[a-z][\w-]+)?|\$HOME|\$\{HOME\})/"
    r"(?!\.(?:\w+rc|profile|(?:config|cache|local)(?:/[\w-]+)?/?)(?!\.?[\w/-]))[\w.]"
)
_UNDER_USERPROFILE = r"(?:~|(?i:%USERPROFILE%|\$env:USERPROFILE))\\{1,2}[\w.]{2}"
# On a drive or a network share.
_WINDOWS_HOME = (
    r"(?i:(?<![a-z])[a-z](?::|%3A)|\\\\[\w.$-]{1,60}(?:\\{1,2}[\w.$-]{1,60})?)"
    rf"{_SLASH}(?i:users|home|documents and settings){_SLASH}(?!(?:Public|Default)\b){_USER_INITIAL}"
)
_PATH = (
    rf"(?:{_PATH_START}(?:{_UNIX_HOME}|{_OTHER_USER_FOLDER}|{_UNDER_TILDE}|{_UNDER_USERPROFILE})"
    rf"|{_WINDOWS_HOME}){_REST_OF_PATH}"
)
# What shows that the /home/feed after it is on a web site.
_BEFORE_A_ROUTE = re.compile(r"(?:GET|POST|PUT|PATCH|DELETE|route|endpoint) `?$|href=[\"']$")

_AT = r"(?:@|%40| ?[\[(]at[\])] ?)"
_DOT = r"(?:\.| ?[\[(]dot[\])] ?)"
# The groups are the mailbox and the host.
_EMAIL = rf"(?<![\w.+-])([\w.+-]{{1,64}}){_AT}((?:[\w-]{{1,63}}{_DOT}){{1,8}}[^\W\d_]{{2,24}})(?![\w-])"
_IMPERSONAL_MAILBOX = re.compile(r"git|hg|no-?reply|do-?not-?reply", re.IGNORECASE)
# As in react@18.2.0, icon@2x.png and getty@tty1.service.
_NOT_A_HOST = re.compile(
    r"(?:^v?\d+(?:\.\d+)+.*|^\dx\.\w+|\.(?:png|jpe?g|svg|gif|webp|js|ts|json|ya?ml|service|timer))$"
)
_PERSONAL_LINK = r"\b(?:linkedin\.com/in|t\.me|wa\.me|signal\.me|calendly\.com)/[\w+#/-]{3,}"
_STREET = (
    r"\b\d{1,5}[A-Za-z]? (?:[NSEW]\.? )?(?:(?:[A-Z][a-z]{1,20}|\d{1,3}(?:st|nd|rd|th)) ){1,3}"
    r"(?:Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Terrace|Parkway|Pkwy|(?:Lane|Drive|Dr|Way|Court|Place)(?=[,.]))\b"
    r"|\bP\.? ?O\.? Box \d+"
)

_PHONE_CANDIDATE = re.compile(
    r"(?<![\w./#+-])(?<!\d:)(?:\(?\+|\()?\d[\d ().\u00a0\u2010-\u2013-]{5,22}\d(?![\w:]|[.,-]\d)"
)
_BEFORE_A_PHONE = re.compile(
    r"(?:phone|\btel|mobile|\bcell|\bfax|whatsapp|\bsms|(?:call|text|ring|reach|contact) \w+ (?:at|on)"
    r"|(?<!\w )\bcall|(?:please|or|to|can) call|call (?:me|us)|\bdial)"
    r"(?:[ _]?(?:number|no|is|me|us))*\W{0,6}$",
    re.IGNORECASE,
)
_NORTH_AMERICAN = re.compile(r"(?:1[ .-])?(?:\([2-9]\d\d\) ?\d{3}[ .-]|[2-9]\d\d([ .-])\d{3}\1)\d{4}(?<!000)")
# Dates, IP addresses and decimals.
_NOT_A_PHONE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[.-]\d\d?[.-]\d{4}$|\d{1,3}(?:\.\d{1,3}){3}$|\+?\d+\.\d+$")
# Where numbers written with a leading 0 are tried.
_REGIONS = ("GB", "FR", "AU", "IN", "JP", "NL")


def path_spans(text: str) -> Iterator[PrivateSpan]:
    """The paths in a text that lie in somebody's home folder."""
    if not re.search(r"[/\\%]", text):
        return
    for path in re.finditer(_PATH, text):
        if not _BEFORE_A_ROUTE.search(_text_before(path, 12)):
            end = path.start() + len(path[0].rstrip(".:"))
            yield PrivateSpan(path.start(), end, "private_path", "home folder")


def contact_spans(text: str) -> Iterator[PrivateSpan]:
    """The e-mail addresses, personal links, postal addresses and phone numbers in a text."""
    if re.search(_AT, text):
        for address in filter(_is_personal_email, re.finditer(_EMAIL, text)):
            yield PrivateSpan(*address.span(), "contact", "e-mail address")
    for link in re.finditer(_PERSONAL_LINK, text):
        yield PrivateSpan(*link.span(), "contact", "personal link")
    for address in re.finditer(_STREET, text):
        yield PrivateSpan(*address.span(), "contact", "postal address")
    for number in _PHONE_CANDIDATE.finditer(text):
        if _is_phone(number[0], _text_before(number, 40)):
            yield PrivateSpan(*number.span(), "contact", "phone number")


def _text_before(match: re.Match[str], length: int) -> str:
    return match.string[max(0, match.start() - length) : match.start()]


def _is_personal_email(address: re.Match[str]) -> bool:
    mailbox, host = address.groups()
    is_login_in_url = re.search(r"://[^\s/]*$", _text_before(address, 100))
    is_git_remote = re.match(r":[\w./~-]+\.git\b", address.string[address.end() : address.end() + 200])
    return not (is_login_in_url or is_git_remote or _IMPERSONAL_MAILBOX.fullmatch(mailbox) or _NOT_A_HOST.search(host))


def _is_phone(number: str, before: str) -> bool:
    number = re.sub("[\u2010-\u2013]", "-", number).replace("\u00a0", " ")
    digits = len(re.findall(r"\d", number))
    if digits < 7 or _NOT_A_PHONE.match(number):
        return False
    if _NORTH_AMERICAN.match(number) or (digits <= 15 and _BEFORE_A_PHONE.search(before)):
        return True
    international = number.lstrip("(").startswith("+")
    national = digits >= 10 and re.match(r"\(?0[1-9]\d{0,3}\)?[ .-]\d", number)
    if not (international or national):
        return False
    from phonenumbers import Leniency, PhoneNumberMatcher  # Slow to load, and seldom needed.

    if international:
        return PhoneNumberMatcher(number, "ZZ", Leniency.POSSIBLE).has_next()  # ZZ is no region.
    return any(PhoneNumberMatcher(number, region, Leniency.VALID).has_next() for region in _REGIONS)
