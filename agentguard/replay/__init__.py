"""Runs cards over archives: what would they have done?"""

from agentguard.replay.result import Result
from agentguard.replay.result import SubjectOutcome as Outcome
from agentguard.replay.run.runner import replay, sessions
from agentguard.replay.subjects import Subject

__all__ = ["Outcome", "Result", "Subject", "replay", "sessions"]
