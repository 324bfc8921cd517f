"""Finds and masks text that must not be logged or published.

`mask` hides the secrets in a text. `Screen` also finds private paths, contact details, transcripts and private terms,
in a text or a nested value.
"""

from agentguard.privacy.cases import CASE_FIELDS, case_findings
from agentguard.privacy.findings import Finding
from agentguard.privacy.screen import Screen
from agentguard.privacy.secrets import mask

__all__ = ["CASE_FIELDS", "Finding", "Screen", "case_findings", "mask"]
