"""Decides whether what a rule's pattern matched is really a secret, and not a placeholder, code or prose."""

import re
from typing import NamedTuple

from agentguard.privacy.randomness import randomness

QUOTES = ("'", '"', "`")

# Such as $TOKEN, <your key>, {{ key }}, %s, [secret], sk-xxxx and your-key-here.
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
# A call, an attribute, a constant, a path, a URL, a collection, or a variable such as db_password.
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
# Text for a form, such as "Enter your password".
_FORM_LABEL = re.compile(r"Pass(?:word|phrase)(?:$|:| [a-z])|[A-Z][a-z]+ (?:[a-z]+ )*pass(?:word|phrase)\b")
_VERSION_OR_DATE = re.compile(
    r"(?:[\w-]+[<>=~]=|[v^~<>=]*)\d+(?:\.\d+)+|\d{4}-\d\d-\d\d|\d+-[a-z]+$|(?i:sha|argon|pbkdf|base|utf|aes|oauth)-?\d"
)


class SecretMatch(NamedTuple):
    """What a rule's pattern matched.

    Attributes:
        value: What may be a secret.
        before: The text from the start of the match up to the value, such as `password = "`.
        after: The next few characters.
    """

    value: str
    before: str
    after: str

    @property
    def quoted(self) -> bool:
        """Whether a quotation mark or a backtick opens the value."""
        return self.before.endswith(QUOTES)

    @property
    def literal(self) -> bool:
        """False for a placeholder, a type, or code that fetches the real value."""
        if _PLACEHOLDER.match(self.value) or _NOT_A_VALUE.match(self.value):
            return False
        if self.quoted:
            return not re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+", self.value)  # An environment variable's name.
        return not _CODE.match(self.value)

    @property
    def unlike_a_word(self) -> bool:
        """Whether the value has digits or symbols or looks random, and is no version or date."""
        unusual = re.search(r"\d|[!@#$%^&*+=?~].", self.value) or randomness(self.value) > 10
        return bool(unusual) and not _VERSION_OR_DATE.match(self.value)


def always(match: SecretMatch) -> bool:
    """For a pattern that leaves no doubt."""
    return True


def is_literal(match: SecretMatch) -> bool:
    """For a place that can hold nothing but a secret, or a stand-in for one."""
    return match.literal


def is_credential(match: SecretMatch) -> bool:
    """For a place where an ordinary word can also stand, as after "Bearer"."""
    return match.literal and match.unlike_a_word


def is_url_password(match: SecretMatch) -> bool:
    """False for a placeholder, and for a manual's `user:password@localhost`."""
    is_sample = re.search(
        r"(?i)//(?:my|db_?)?user(?:name)?:(?:my|db_?)?pass(?:word)?@(?:localhost|127\.|(?:my)?host|(?:\w+\.)?example)",
        match.before + match.value + match.after,
    )
    return not is_sample and not _PLACEHOLDER.match(match.value)


def is_assigned_password(match: SecretMatch) -> bool:
    """For `password = ...` and `password: ...`."""
    if not match.literal or len(match.value) < 3:
        return False
    if re.match(r"(?i)\W?(?:pass|pw|pin)\b", match.before):
        return _is_password_after_short_name(match)
    if match.quoted:
        return not _FORM_LABEL.match(match.value)
    sentence_goes_on = not match.before.endswith("=") and re.match(r",? +[\w(]", match.after)
    return match.unlike_a_word or not sentence_goes_on


def _is_password_after_short_name(match: SecretMatch) -> bool:
    """More is asked after "pass" and "pin", which are also verbs, as in "Tests pass: 120/120"."""
    value = match.value
    if re.fullmatch(r"[\d/.,%]+", value):
        return len(value) >= 4 and value.isdigit() and not re.match(r"(?i) pass:", match.before)
    return len(value) >= 6 and " " not in value and match.unlike_a_word


def is_mentioned_password(match: SecretMatch) -> bool:
    """For a sentence, such as "the password is ..." or "log in with password ..."."""
    value = match.value
    if not match.literal or len(value) < 6:
        return False
    follows_a_verb = bool(re.search(r"(?i)\b(?:is|was|to|now|be)\W+$", match.before))
    if match.quoted and (follows_a_verb or _is_lone_quoted_word(match)):
        return True
    if _is_last_word_after_is(match):
        return not _DESCRIPTION.match(value)
    if not match.unlike_a_word:
        return False
    is_path_or_code = re.search(r"[/=(]|\.\w", value)
    return follows_a_verb or (bool(re.search("[A-Za-z]", value)) and not is_path_or_code)


def _is_lone_quoted_word(match: SecretMatch) -> bool:
    """False for a phrase, for code in backticks, and for a name as in `the password "confirm" field`."""
    return " " not in match.value and not re.match(r"`|. [a-z]", match.after)


def _is_last_word_after_is(match: SecretMatch) -> bool:
    ends_the_sentence = re.match(r"$|\n|\.(?!\S)", match.after)
    return bool(ends_the_sentence and re.search(r"(?i) is:? $", match.before)) and match.value.isalpha()


def is_command_password(match: SecretMatch) -> bool:
    """For a command's or a SQL statement's password. Even a plain word counts right after `-p` or `user:`."""
    return match.literal and (match.quoted or match.unlike_a_word or match.before.endswith(("-p", ":")))


def is_assigned_key(match: SecretMatch) -> bool:
    """For `api_key = ...`, `token: ...` and the like."""
    value = match.value
    if not match.literal or len(value) < 8 or " " in value:
        return False
    if re.search(r"(?i)(?:page|next|sync)_?token", match.before):  # A cursor into a list of results.
        return False
    if re.search(r"(?i)token\W*$", match.before):  # Parsers and language models have tokens too.
        return match.unlike_a_word and not value.isdigit() and (len(value) >= 12 or randomness(value) > 2)
    is_code = match.quoted or match.before.endswith("=")
    return match.unlike_a_word or (is_code and len(value) >= 12)


def is_labelled_key(match: SecretMatch) -> bool:
    """False for a database's key, and for the commit that ends a changelog's line about a key."""
    is_commit = match.before.endswith("(") and len(match.value) == 40
    return not is_commit and not _LOOKUP_KEY.match(match.before)


def is_prefixed_key(match: SecretMatch) -> bool:
    """False for `sk-learn-compatible-estimators` and for a documented `ghp_xxxx`."""
    body = re.sub(r"^(?:[a-z]+[_-])+", "", match.value)
    is_words = re.fullmatch(r"[a-z]{0,15}\d{0,4}|(?:[a-z]+\d{0,2}[_.-]|\d{1,4}[_.-])+[a-z]*\d{0,4}", body)
    return not is_words and not _PLACEHOLDER.match(body) and "EXAMPLE" not in body


def is_shaped_key(match: SecretMatch) -> bool:
    """For a provider's fixed shape of key. False for the examples in its manual."""
    return "EXAMPLE" not in match.value and match.unlike_a_word
