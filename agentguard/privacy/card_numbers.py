"""The numbers of payment cards."""

import re

from agentguard.privacy.secret_checks import SecretMatch

# The rules see any character outside ASCII, such as a long dash or a space that does not break, as "?".
_GAP = r"(?: ?[.?-] ?| {1,2})"
# Unbroken, in fours, or as American Express and Diners Club print theirs. It is no part of a longer token or number.
CARD_NUMBER = (
    r"(?:^|[^\w.+-]|\\[nt]|[a-z][.-])"
    rf"([2-6]\d{{12,18}}|[2-6]\d{{3}}(?:{_GAP}\d{{4}}){{3}}|3\d{{3}}{_GAP}\d{{6}}{_GAP}\d{{4,5}})\b"
)
# Only some of the longest have five groups, and three more digits are as often the security code.
LONG_CARD_NUMBER = r"\b([3-6]\d{3}(?:[ -]\d{4}){3}[ -]\d{3})\b"

# Each network's first digits, with the lengths that it issues.
_ISSUED = re.compile(
    r"4(?:\d{12}|\d{15}|\d{18})"  # Visa
    r"|(?:5[0-8]|2[2-7])\d{14}"  # Mastercard, Maestro and Mir
    r"|3[47]\d{13}|3[0689]\d{12}(?:\d\d)?"  # American Express and Diners Club
    r"|(?:35|6[0-57])\d{14}(?:\d{3})?"  # JCB, Discover, UnionPay and RuPay
)
_GOES_ON = re.compile(r"\.\d|-[0-9a-fA-F]{4}")  # A decimal, or an id such as a UUID.


def is_card_number(match: SecretMatch) -> bool:
    """Whether a network issues such a number, and its last digit is the check digit of the others (Luhn's)."""
    digits = re.sub(r"\D", "", match.value)
    if not _ISSUED.fullmatch(digits) or _GOES_ON.match(match.after):
        return False
    weighted = (int(digit) * (1 + position % 2) for position, digit in enumerate(reversed(digits)))
    return sum(sum(divmod(each, 10)) for each in weighted) % 10 == 0
