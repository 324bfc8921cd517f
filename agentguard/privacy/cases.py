"""What a public ledger case must contain."""

import re
from collections.abc import Mapping
from typing import Any

from agentguard.privacy.findings import Finding

CASE_FIELDS = (
    "case_id",
    "status",
    "problem_class",
    "observer_decision",
    "repair",
    "human_role",
    "validation",
    "anti_signals",
    "private_boundary",
    "next_experiment",
)

# Openings that put off naming an anti-signal, or deny that there is one.
_EXCUSE = re.compile(
    r"\W*(?:tb[acd]\b|todo\b|fixme\b|n/a\b|placeholder\W*$|lorem ipsum|none\b(?! of)|not applicable|see (?:above|below)"
    r"|to be (?:determined|decided|added|defined|done|confirmed|filled|written)"
    r"|(?:there (?:are|is) |we (?:have|found|know of) )?no (?:\w+ )?anti.?signal)"
)
# Words that name nothing which could be observed.
_EMPTY_WORD = re.compile(
    r"a|an|the|it|this|that|there|i|we|is|are|was|be|been|has|have|do|does|don|t|s|at|as|of|so|far|to|in|for|yet|now|no"
    r"|not|nothing|nil|null|unknown|known?|any|anything|something|some|all|anti|signals?|time|moment|present|currently"
    r"|identified|observed|found|seen|noted|expected|needed|required|available|applicable|pending|later|will|add|fill"
    r"|can|cannot|could|would|might|go|goes|wrong|bad|happens?|fails?|works?|fine|good|ok|issues?|problems?|risks?"
    r"|report|here|think|falsify|falsifies|claim|test|example|coming|soon|x+"
)


def is_case(value: Mapping[Any, Any], name: str = "") -> bool:
    """Whether a mapping, found under the key `name`, is meant as a case."""
    given = {key for key in CASE_FIELDS if key in value and not isinstance(value[key], Mapping)}
    if "anti_signals" in given:
        return True
    if given <= {"status", "repair", "validation"}:  # Many other things have these.
        return False
    return len(given) > 1 or name in ("case", "cases")


def case_findings(case: Mapping[str, Any], field: str = "") -> list[Finding]:
    """Checks that a ledger case is complete, and names something that would prove it wrong.

    Args:
        case: The case, which should have text under each of `CASE_FIELDS`.
        field: Where the case lies in a larger value. It is put before each finding's own field.

    Returns:
        A `missing_field` finding for each field without text, and `no_anti_signal` if the anti-signals are only
        placeholders. Private text is not looked for: `Screen.findings` does both.
    """
    prefix = f"{field}." if field else ""
    findings = [
        Finding(prefix + key, "missing_field", "a case needs this field, with text in it")
        for key in CASE_FIELDS
        if _is_missing(case, key)
    ]
    if "anti_signals" in case and not any(map(_is_observable, _texts(case["anti_signals"]))):
        detail = "name something observable that would show the repair has failed"
        findings.append(Finding(prefix + "anti_signals", "no_anti_signal", detail))
    return findings


def _is_missing(case: Mapping[str, Any], key: str) -> bool:
    if key == "anti_signals":  # Empty ones get a finding of their own.
        return key not in case
    return not _texts(case.get(key))


def _texts(value: Any) -> list[str]:
    items = value if isinstance(value, list | tuple) else [value]
    return [item for item in items if isinstance(item, str) and item.strip()]


def _is_observable(signal: str) -> bool:
    signal = signal.casefold()
    words = set(re.findall(r"[\u3040-\u9fff]|[^\W\d_]+", signal))  # Chinese and Japanese have no spaces.
    return len(words) > 1 and not _EXCUSE.match(signal) and not all(map(_EMPTY_WORD.fullmatch, words))
