"""Finds and masks text that must not leave."""

from agentguard.privacy.cases import CASE_FIELDS, case_findings
from agentguard.privacy.findings import Finding
from agentguard.privacy.screen import Screen
from agentguard.privacy.secrets import mask

__all__ = ["CASE_FIELDS", "Finding", "Screen", "case_findings", "mask"]
