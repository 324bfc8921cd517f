"""Runs cards over archives: what would they have done?"""

from agentguard.replay.result import Outcome, Result
from agentguard.replay.run.job import Subject
from agentguard.replay.run.runner import replay, sessions

__all__ = ["Outcome", "Result", "Subject", "replay", "sessions"]
