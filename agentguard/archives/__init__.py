"""Reads the archives that people have. docs/archives.md lists the formats and shows how to add one."""

from agentguard.archives.base import Damage, Reader
from agentguard.archives.detection import READERS
from agentguard.archives.finding import Found, find
from agentguard.archives.reading import Reading, read
from agentguard.archives.sources import ReadOptions, Source
from agentguard.messages import Call, Record
from agentguard.messages.times import epoch

__all__ = [
    "READERS",
    "Call",
    "Damage",
    "Found",
    "ReadOptions",
    "Reader",
    "Reading",
    "Record",
    "Source",
    "epoch",
    "find",
    "read",
]
