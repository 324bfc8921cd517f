"""The patterns by which secrets are known: by their own shape, or by the words before them."""

from collections.abc import Callable
from typing import NamedTuple

from agentguard.privacy import secret_checks
from agentguard.privacy.card_numbers import CARD_NUMBER, LONG_CARD_NUMBER, is_card_number
from agentguard.privacy.randomness import randomness
from agentguard.privacy.token_shapes import UUID


class SecretRule(NamedTuple):
    """One way in which a secret shows.

    Attributes:
        detail: What a finding calls the secret.
        pattern: In RE2's syntax, and without regard to case. The last group that matches is the secret.
        confirm: Whether a match really is one.
        overlaps: Whether one may begin inside a match that is none, as a card's number does after a year.
    """

    detail: str
    pattern: str
    confirm: Callable[[secret_checks.SecretMatch], bool]
    overlaps: bool = False


_PASSWORD_NAME = (
    r"(?:pass(?:word|wd|phrase|code)|[_.-](?:pass|pwd?)|\b(?:pwd?|pin)|(?:\b| )pass|(?-i:[a-z]Pass)|psk|passwort)"
)
_KEY_NAME = (
    r"(?:secret|(?:(?:page|next|sync)_?)?token|credentials?|[_.-]auth|\bauth|_pat|secret_key_base|(?:api|access|secret"
    r"|private|auth|signing|encryption|master|account|app|application|license|subscription|client|admin|service|shared"
    r"|preshared)[ _.-]?key)"
)
# From a name to its value: any closing quote or bracket, and then =, :, := or =>.
_ASSIGNMENT = r"""[\\"'`*\]]{0,3}[ \t]*(?::[ ]?str[ ]?=|:=|=>|[:=])(?:\*\*)?[ \t]*"""
# In quotes of any kind, or else up to the next space.
_VALUE = r"""(?:\\?"([^"\n]{1,200}?)\\?"|'([^'\n]{1,200})'|`([^`\n]{1,200})`|["']?([^\s"'`=][^\s"'`]{0,255}))"""
_HEX_OR_UUID = rf"({UUID}|[0-9a-f]{{20,}})\b"
_PROVIDER_PREFIXES = (
    r"sk-|[sr]k_(?:live|test|prod)_|sk_|whsec_|gh[pousr]_|github_pat_|gl(?:pat|dt|rt|ptt|cbt|oas)-|npm_|pypi-Ag|hf_|gsk_"
    r"|xai-|pplx-|r8_|nvapi-|dckr_pat_|xox[a-z][.-]|xapp-|tskey-|GOCSPX-|ya29\.|SG\.|shp(?:at|ss|ca|pa)_|sq0[a-z]{3}-"
    r"|access_token\$production\$\w+\$|do[opr]_v1_|hv[sbr]\.|lsv2_|xkeysib-|lin_api_|sbp_|AGE-SECRET-KEY-"
    r"|sb_secret_|HRKU-|GR1348941|tvly-"
)
_WORD_START = r"(?:\b|\\[nt])"  # In a JSON log, a line starts after the letter of an escape.
_ARGUMENTS = r"(?:[^\s]+ +){0,20}?"  # Bounded, or each command would be read to the end of its line.

# Of two rules that find a secret at the same position, the earlier one names it.
RULES = (
    # Known by their own shape.
    SecretRule(
        "private key",
        r"(-----BEGIN[A-Z0-9 ]* PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr]|[\w-]+: [^\n]*\n)*"
        r"(?:[a-z0-9+/=\s\\]{4,}-----END[A-Z0-9 ]*-----|(?:[a-z0-9+/=]{16,}(?:\s|\\[nr])*)+))",
        secret_checks.always,
    ),
    SecretRule("JSON web token", r"(?-i:(eyJ[\w-]{8,}\.[\w-]{2,}\.[\w.-]*[\w-]))", secret_checks.always),
    SecretRule(
        "API key",
        rf"(?-i:{_WORD_START}((?:{_PROVIDER_PREFIXES})[\w-]{{16,}}(?:(?:\.\d\d)?\.[\w-]{{6,}})*))",
        secret_checks.is_prefixed_key,
    ),
    # Keys of a fixed length and layout, such as AWS's and Google's.
    SecretRule(
        "API key",
        _WORD_START + r"(?-i:([\w~.]{3}\dQ~[\w~.-]{31,34}|(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b|AIza[\w-]{35}"
        r"|SCW[A-Z0-9]{17}\b|(?:LTAI|npg_)[A-Za-z0-9]{12,20}\b|(?:SK|dapi|key-|fc-)[0-9a-f]{32}\b"
        rf"|(?:{UUID}|[12]/[\d/]{{13,33}}):[0-9a-f]{{32}}\b"
        r"|[0-9a-f]{32}-us\d\d?\b|[0-9a-f]{32}-[0-9a-f]{8}-[0-9a-f]{8}\b|[MNO][\w-]{22,27}\.[\w-]{6}\.[\w-]{27,}))",
        secret_checks.is_shaped_key,
    ),
    SecretRule(
        "API key",
        r"\b([a-z]{2,8}_live_[a-z0-9]{14,}|[0-9a-f]{32}\.[a-z0-9]{16,})",
        lambda match: randomness(match.value) > 6,
    ),
    SecretRule("bot token", r"(\d{8,10}:[\w-]{34,})", lambda match: randomness(match.value) > 10),
    SecretRule("card number", LONG_CARD_NUMBER, is_card_number, overlaps=True),
    SecretRule("card number", CARD_NUMBER, is_card_number, overlaps=True),
    # Inside an address.
    SecretRule(
        "webhook address",
        r"(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks|(?:webhook|outlook)\.office(?:365)?\.com/webhook\w*"
        r"|hooks\.zapier\.com/hooks|hc-ping\.com|maker\.ifttt\.com/trigger/[\w/]+/key|/bot/v2/hook)/([\w/@-]{12,})",
        secret_checks.is_credential,
    ),
    SecretRule("connection string", r"""://[^\s:/"']*:([^\s/"']+)@[\w\[$]""", secret_checks.is_url_password),
    # A database's password may have a slash in it.
    SecretRule(
        "connection string",
        r"""\b(?:postgres|mysql|mongodb|redis|amqp)[\w+]*://\w*:([^\s"'@]*[a-z][^\s"'@]*)@\w""",
        secret_checks.is_url_password,
    ),
    # user:password@tcp(host), and Oracle's user/password@//host.
    SecretRule(
        "connection string", r"(?:\w:|jdbc:oracle:\w+:\w+/)([^\s:@/]+)@(?:tcp\(|//)", secret_checks.is_url_password
    ),
    SecretRule("connection string", r"://([0-9a-f]{20,})@\w", secret_checks.always),
    # Known by the words before them.
    SecretRule("password", _PASSWORD_NAME + _ASSIGNMENT + _VALUE, secret_checks.is_assigned_password),
    SecretRule("password", r"<(?:\w*password|\w*secret|api_?key)>([^<\s]+)</", secret_checks.is_literal),
    SecretRule(
        "password",
        r"\bpass(?:word|phrase|code)(?: (?:for|of|on)(?: [\w@.'-]+){1,4}?(?: is| was|:))?"
        r"(?: (?:is|was|to|now|be|will|has|been|still|just|set|reset|changed))*:?[ \t]+" + _VALUE,
        secret_checks.is_mentioned_password,
    ),
    # On a command line, or in SQL.
    SecretRule(
        "password",
        rf"(?:--password[ ]|\bsshpass -p ?|\bidentified by |\bwith (?:encrypted )?password |\bredis-cli {_ARGUMENTS}-a "
        rf"|\b(?:mysql|mysqldump|mariadb) {_ARGUMENTS}(?-i:-p)|\bdocker login {_ARGUMENTS}-p "
        rf"""|\bcurl {_ARGUMENTS}(?:-u|--user) ?["']?[\w@.-]+:)""" + _VALUE,
        secret_checks.is_command_password,
    ),
    SecretRule(
        "password",
        r"\b(?:log ?in|creds|credentials)(?: is| are| with| as)?:? [\w@.-]+ ?[/:] ?([^\s/]{6,})",
        secret_checks.is_credential,
    ),
    # In a .netrc file.
    SecretRule("password", r"\bmachine \S+\s+login \S+\s+password (\S+)", secret_checks.is_literal),
    SecretRule("password hash", r"(\$(?:2[aby]|argon2i?d?|[56y])\$[\w$=,./+]{30,})", secret_checks.always),
    SecretRule("credential", _KEY_NAME + _ASSIGNMENT + _VALUE, secret_checks.is_assigned_key),
    # As in {"name": "API_TOKEN", "value": "..."}.
    SecretRule(
        "credential",
        rf"(?:{_KEY_NAME}|{_PASSWORD_NAME})\W{{1,4}}\s*\W{{0,2}}value{_ASSIGNMENT}{_VALUE}",
        secret_checks.is_credential,
    ),
    SecretRule(
        "credential",
        r"""(?:\bbearer|authorization\W{1,6}(?:basic|token|apikey)) ([\w.~+/=-]{8,})""",
        secret_checks.is_credential,
    ),
    SecretRule(
        "credential",
        r"(?:cookie\W{1,6}[\w.-]+|[?&](?:sig|signature|x-amz-signature|key))=([\w%.+/=-]{16,})",
        secret_checks.is_credential,
    ),
    SecretRule("credential", rf"(?-i:[A-Z]_KEY){_ASSIGNMENT}\W{{0,2}}{_HEX_OR_UUID}", secret_checks.always),
    SecretRule(
        "credential",
        rf"(?:{_KEY_NAME}|\b(?:\w+ )?key)(?: for(?: [\w.-]+){{1,3}})?(?: (?:is|was|to|now))*"
        rf"""[ \t\n:("'`]+{_HEX_OR_UUID}""",
        secret_checks.is_labelled_key,
    ),
    # As in "use ... as the access token".
    SecretRule(
        "credential",
        rf"\b{_HEX_OR_UUID}\W? (?:as|is) (?:the|my|our|your|an?) (?:\w+ )?(?:key|token|secret|password)\b",
        secret_checks.always,
    ),
)
