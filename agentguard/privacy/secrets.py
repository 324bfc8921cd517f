"""Secrets in text. Masking and the publishing gate share this one search, so what one catches the other hides."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import re2

from agentguard.privacy.findings import Span, blot, merged
from agentguard.privacy.randomness import randomness
from agentguard.privacy.tokens import UUID, token_spans
from agentguard.support.patterns import straighten

_PLACEHOLDER = re.compile(
    r"\$[A-Z_]+\d?$|\$[a-z_]+$|\$\d$|\$[{(]|\$env:|<[^>]*>|<[a-z_ -]+$|\{\{|\{[\w.\[\]'\"]*\}|%\w+%$|%[s(]"
    r"|\[[A-Za-z_ ]+\]?$|\W*$|.{0,14}(?:[xX]{4,}|\*{3,}|\.{3}|\?{3,})\w{0,4}$"
    r"|(?i:(?:\w{2,4}[_-])?(?:your|insert|replace|enter|example|dummy|placeholder|redacted)[a-z_ -]*$"
    r"|[a-z_-]+[_-]here$)"
)
# What stands after `password:` in prose, schemas and code.
_NOT_A_VALUE = re.compile(
    r"(?i:none|null|nil|undefined|true|false|yes|no|on|off|n/a|str|string|secretstr|bytes|text|int|bool|boolean|any"
    r"|required|optional|hidden|masked|removed|omitted|empty|unset|set|unchanged|changed|rotated|reset|expired|missing"
    r"|invalid|incorrect|correct|valid|wrong|ok|enabled|disabled|hashed|encrypted|unknown|bearer|basic|include|omit)$"
)
_CODE = re.compile(
    r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+(?:\.[A-Za-z_]\w*)+$|[A-Z]+(?:_[A-Z0-9]+)+$|[.~]{0,2}/[\w./-]+$|https?://|[(\[{]"
    r"|(?![A-Z][a-z])[A-Za-z_]*(?i:pass(?:word|wd|phrase)?|pwd?(?![a-z])|secret|token|key)[A-Za-z_]*$"
)
# What a sentence says about a password, as in "the password is optional".
_DESCRIPTION = re.compile(
    r"(?i)\w*(?:ed|ing|ly|[ai]ble|ive|al|[ae]nt|ous|less|ful|[oa]ry|ic|ate|en|text|secure|safe|where)$|\w+-\w+"
    r"|(?:strong|weak|short|long|simple|unique|random|secret|public|complex|default|absent|unknown|stale|better)(?:er)?$"
)
_LOOKUP_KEY = re.compile(
    r"(?i)(?:cache|primary|foreign|partition|sort|row|object|idempotency|dedup\w*|public|gpg|pgp) key"
)
_FORM_LABEL = re.compile(r"Pass(?:word|phrase)(?:$|:| [a-z])|[A-Z][a-z]+ (?:[a-z]+ )*pass(?:word|phrase)\b")
_VERSION = re.compile(
    r"(?:[\w-]+[<>=~]=|[v^~<>=]*)\d+(?:\.\d+)+|\d{4}-\d\d-\d\d|\d+-[a-z]+$|(?i:sha|argon|pbkdf|base|utf|aes|oauth)-?\d"
)


class _Match(NamedTuple):
    value: str
    before: str  # From the start of the match.
    after: str  # The next few characters.

    @property
    def quoted(self) -> bool:
        return self.before.endswith(("'", '"', "`"))

    @property
    def literal(self) -> bool:
        """False for a placeholder, a type, or code that fetches the real value."""
        value = self.value
        if _PLACEHOLDER.match(value) or _NOT_A_VALUE.match(value):
            return False
        return not (re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+", value) if self.quoted else _CODE.match(value))

    @property
    def unlike_a_word(self) -> bool:
        value = self.value
        odd = re.search(r"\d|[!@#$%^&*+=?~].", value) or randomness(value) > 10
        return bool(odd) and not _VERSION.match(value)


def _any(match: _Match) -> bool:
    return True


def _in_url(match: _Match) -> bool:
    sample = re.search(
        r"(?i)//(?:my|db_?)?user(?:name)?:(?:my|db_?)?pass(?:word)?@(?:localhost|127\.|(?:my)?host|(?:\w+\.)?example)",
        match.before + match.value + match.after,
    )
    return not sample and not _PLACEHOLDER.match(match.value)


def _assigned_password(match: _Match) -> bool:
    if not match.literal or len(match.value) < 3:
        return False
    if re.match(r"(?i)\W?(?:pass|pw|pin)\b", match.before):  # Also a verb, and a test's result.
        if re.fullmatch(r"[\d/.,%]+", match.value):
            return len(match.value) >= 4 and match.value.isdigit() and not re.match(r"(?i) pass:", match.before)
        return len(match.value) >= 6 and " " not in match.value and match.unlike_a_word
    if match.quoted:
        return not _FORM_LABEL.match(match.value)
    in_a_sentence = not match.before.endswith("=") and re.match(r",? +[\w(]", match.after)
    return match.unlike_a_word or not in_a_sentence


def _mentioned_password(match: _Match) -> bool:
    value = match.value
    if not match.literal or len(value) < 6:
        return False
    linked = re.search(r"(?i)\b(?:is|was|to|now|be)\W+$", match.before)
    if match.quoted and (linked or (" " not in value and not re.match(r"`|. [a-z]", match.after))):
        return True
    ends_the_sentence = re.match(r"$|\n|\.(?!\S)", match.after)
    if re.search(r"(?i) is:? $", match.before) and ends_the_sentence and value.isalpha():
        return not _DESCRIPTION.match(value)
    return match.unlike_a_word and bool(
        linked or (re.search("[A-Za-z]", value) and not re.search(r"[/=(]|\.\w", value))
    )


def _assigned_key(match: _Match) -> bool:
    value = match.value
    if not match.literal or len(value) < 8 or " " in value or re.search(r"(?i)(?:page|next|sync)_?token", match.before):
        return False
    if re.search(r"(?i)token\W*$", match.before):  # Parsers and language models have tokens too.
        return match.unlike_a_word and not value.isdigit() and (len(value) >= 12 or randomness(value) > 2)
    return match.unlike_a_word or ((match.quoted or match.before.endswith("=")) and len(value) >= 12)


def _credential(match: _Match) -> bool:
    return match.literal and match.unlike_a_word


def _labelled_key(match: _Match) -> bool:
    """False for a database's key, and for the commit that ends a changelog's line about a key."""
    return not _LOOKUP_KEY.match(match.before) and not (match.before.endswith("(") and len(match.value) == 40)


def _key_body(match: _Match) -> bool:
    """False for `sk-learn-compatible-estimators` and for a documented `ghp_xxxx`."""
    body = re.sub(r"^(?:[a-z]+[_-])+", "", match.value)
    wordy = re.fullmatch(r"[a-z]{0,15}\d{0,4}|(?:[a-z]+\d{0,2}[_.-]|\d{1,4}[_.-])+[a-z]*\d{0,4}", body)
    return not wordy and not _PLACEHOLDER.match(body) and "EXAMPLE" not in body


_PASSWORD = (
    r"(?:pass(?:word|wd|phrase|code)|[_.-](?:pass|pwd?)|\b(?:pwd?|pin)|(?:\b| )pass|(?-i:[a-z]Pass)|psk|passwort)"
)
_KEY = (
    r"(?:secret|(?:(?:page|next|sync)_?)?token|credentials?|[_.-]auth|\bauth|_pat|secret_key_base|(?:api|access|secret"
    r"|private|auth|signing|encryption|master|account|app|application|license|subscription|client|admin|service|shared"
    r"|preshared)[ _.-]?key)"
)
_IS = r"""[\\"'`*\]]{0,3}[ \t]*(?::[ ]?str[ ]?=|:=|=>|[:=])(?:\*\*)?[ \t]*"""
_VALUE = r"""(?:\\?"([^"\n]{1,200}?)\\?"|'([^'\n]{1,200})'|`([^`\n]{1,200})`|["']?([^\s"'`=][^\s"'`]{0,255}))"""
_OPAQUE = rf"({UUID}|[0-9a-f]{{20,}})\b"
_PREFIXES = (
    r"sk-|[sr]k_(?:live|test|prod)_|sk_|whsec_|gh[pousr]_|github_pat_|gl(?:pat|dt|rt|ptt|cbt|oas)-|npm_|pypi-Ag|hf_|gsk_"
    r"|xai-|pplx-|r8_|nvapi-|dckr_pat_|xox[a-z][.-]|xapp-|tskey-|GOCSPX-|ya29\.|SG\.|shp(?:at|ss|ca|pa)_|sq0[a-z]{3}-"
    r"|access_token\$production\$\w+\$|do[opr]_v1_|hv[sbr]\.|lsv2_|xkeysib-|lin_api_|sbp_|AGE-SECRET-KEY-"
    r"|sb_secret_|HRKU-|GR1348941|tvly-"
)
_START = r"(?:\b|\\[nt])"  # In a JSON log, a line starts after the letter of an escape.
_ARGUMENTS = r"(?:[^\s]+ +){0,20}?"  # Bounded, or each command would be read to the end of its line.

# Each pattern's group is the secret. RE2 syntax, without regard to case.
_RULES: tuple[tuple[str, str, Callable[[_Match], bool]], ...] = (
    (
        "private key",
        r"(-----BEGIN[A-Z0-9 ]* PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr]|[\w-]+: [^\n]*\n)*"
        r"(?:[a-z0-9+/=\s\\]{4,}-----END[A-Z0-9 ]*-----|(?:[a-z0-9+/=]{16,}(?:\s|\\[nr])*)+))",
        _any,
    ),
    ("JSON web token", r"(?-i:(eyJ[\w-]{8,}\.[\w-]{2,}\.[\w.-]*[\w-]))", _any),
    ("API key", rf"(?-i:{_START}((?:{_PREFIXES})[\w-]{{16,}}(?:(?:\.\d\d)?\.[\w-]{{6,}})*))", _key_body),
    (
        "API key",
        _START + r"(?-i:([\w~.]{3}\dQ~[\w~.-]{31,34}|(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b|AIza[\w-]{35}"
        r"|SCW[A-Z0-9]{17}\b|(?:LTAI|npg_)[A-Za-z0-9]{12,20}\b|(?:SK|dapi|key-|fc-)[0-9a-f]{32}\b"
        rf"|(?:{UUID}|[12]/[\d/]{{13,33}}):[0-9a-f]{{32}}\b"
        r"|[0-9a-f]{32}-us\d\d?\b|[0-9a-f]{32}-[0-9a-f]{8}-[0-9a-f]{8}\b|[MNO][\w-]{22,27}\.[\w-]{6}\.[\w-]{27,}))",
        lambda match: "EXAMPLE" not in match.value and match.unlike_a_word,
    ),
    (
        "API key",
        r"\b([a-z]{2,8}_live_[a-z0-9]{14,}|[0-9a-f]{32}\.[a-z0-9]{16,})",
        lambda match: randomness(match.value) > 6,
    ),
    ("bot token", r"(\d{8,10}:[\w-]{34,})", lambda match: randomness(match.value) > 10),
    (
        "webhook address",
        r"(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks|(?:webhook|outlook)\.office(?:365)?\.com/webhook\w*|hooks\.zapier\.com/hooks"
        r"|hc-ping\.com|maker\.ifttt\.com/trigger/[\w/]+/key|/bot/v2/hook)/([\w/@-]{12,})",
        _credential,
    ),
    ("connection string", r"""://[^\s:/"']*:([^\s/"']+)@[\w\[$]""", _in_url),
    (
        "connection string",
        r"""\b(?:postgres|mysql|mongodb|redis|amqp)[\w+]*://\w*:([^\s"'@]*[a-z][^\s"'@]*)@\w""",
        _in_url,
    ),
    ("connection string", r"(?:\w:|jdbc:oracle:\w+:\w+/)([^\s:@/]+)@(?:tcp\(|//)", _in_url),
    ("connection string", r"://([0-9a-f]{20,})@\w", _any),
    ("password", _PASSWORD + _IS + _VALUE, _assigned_password),
    ("password", r"<(?:\w*password|\w*secret|api_?key)>([^<\s]+)</", lambda match: match.literal),
    (
        "password",
        r"\bpass(?:word|phrase|code)(?: (?:for|of|on)(?: [\w@.'-]+){1,4}?(?: is| was|:))?"
        r"(?: (?:is|was|to|now|be|will|has|been|still|just|set|reset|changed))*:?[ \t]+" + _VALUE,
        _mentioned_password,
    ),
    (
        "password",
        rf"(?:--password[ ]|\bsshpass -p ?|\bidentified by |\bwith (?:encrypted )?password |\bredis-cli {_ARGUMENTS}-a "
        rf"|\b(?:mysql|mysqldump|mariadb) {_ARGUMENTS}(?-i:-p)|\bdocker login {_ARGUMENTS}-p "
        rf"""|\bcurl {_ARGUMENTS}(?:-u|--user) ?["']?[\w@.-]+:)""" + _VALUE,
        lambda match: match.literal and (match.quoted or match.unlike_a_word or match.before.endswith(("-p", ":"))),
    ),
    ("password", r"\b(?:log ?in|creds|credentials)(?: is| are| with| as)?:? [\w@.-]+ ?[/:] ?([^\s/]{6,})", _credential),
    ("password", r"\bmachine \S+\s+login \S+\s+password (\S+)", lambda match: match.literal),
    ("password hash", r"(\$(?:2[aby]|argon2i?d?|[56y])\$[\w$=,./+]{30,})", _any),
    ("credential", _KEY + _IS + _VALUE, _assigned_key),
    ("credential", rf"(?:{_KEY}|{_PASSWORD})\W{{1,4}}\s*\W{{0,2}}value{_IS}{_VALUE}", _credential),
    ("credential", r"""(?:\bbearer|authorization\W{1,6}(?:basic|token|apikey)) ([\w.~+/=-]{8,})""", _credential),
    (
        "credential",
        r"(?:cookie\W{1,6}[\w.-]+|[?&](?:sig|signature|x-amz-signature|key))=([\w%.+/=-]{16,})",
        _credential,
    ),
    ("credential", rf"(?-i:[A-Z]_KEY){_IS}\W{{0,2}}{_OPAQUE}", _any),
    (
        "credential",
        rf"(?:{_KEY}|\b(?:\w+ )?key)(?: for(?: [\w.-]+){{1,3}})?(?: (?:is|was|to|now))*"
        rf"""[ \t\n:("'`]+{_OPAQUE}""",
        _labelled_key,
    ),
    ("credential", rf"\b{_OPAQUE}\W? (?:as|is) (?:the|my|our|your|an?) (?:\w+ )?(?:key|token|secret|password)\b", _any),
)


def mask(text: str) -> str:
    """The text with each secret replaced by a marker."""
    spans = secret_spans(text)
    return blot(text, spans) if spans else text


def secret_spans(text: str) -> list[Span]:
    # One byte for each character, so that positions hold.
    data = straighten(text).encode("ascii", "replace")
    plain = data.decode()
    spans = merged(span for rule in sorted(_any_rule().Match(data) or ()) for span in _apply(rule, data, plain))
    return merged([*spans, *token_spans(plain, spans)])


def _apply(rule: int, data: bytes, text: str) -> list[Span]:
    detail, _, accepts = _RULES[rule]
    spans, at = [], 0
    while found := _compiled(rule).search(data, at):
        start, end = found.span(found.lastindex)
        before = text[found.start() : start]
        if not before.endswith(("'", '"', "`")) and not text.startswith("@", end):
            end = start + len(_unpunctuated(text[start:end]))
        if end > start and accepts(_Match(text[start:end], before, text[end : end + 20])):
            spans.append(Span(start, end, "secret", detail))
        at = max(end, found.start() + 1)
    return spans


def _unpunctuated(value: str) -> str:
    """Without the sentence's punctuation, or the next setting of a query or connection string."""
    return re.split(r"[;&,](?=[A-Za-z][\w ]{0,30}=)|\\n", value, maxsplit=1)[0].rstrip(".,;:)}\\")


def _options() -> Any:
    options = re2.Options()
    options.case_sensitive = False
    options.encoding = re2.Options.Encoding.LATIN1
    options.log_errors = False
    return options


@cache
def _compiled(rule: int) -> Any:
    return re2.compile(_RULES[rule][1].encode(), _options())


@cache
def _any_rule() -> Any:
    """Says in one pass which rules match, so that ordinary text costs no more than that."""
    rules = re2.Set.SearchSet(_options())
    for _, pattern, _ in _RULES:
        # Without their bounds the rules make a far smaller automaton, and still match wherever they did.
        rules.Add(pattern.replace("{1,200}", "+").replace("{0,255}", "*").replace("{0,20}", "*").encode())
    rules.Compile()
    return rules
