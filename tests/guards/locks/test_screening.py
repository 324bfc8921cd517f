"""The screen never hides a pattern that would match."""

from pathlib import Path

import pytest

from agentguard.guards.locks.parse import directives, paraphrases, preferences
from agentguard.guards.locks.parse.prose import sentences
from agentguard.language.pasted import voice
from agentguard.language.screening import Screened

SCENARIOS = Path(__file__).parent / "scenarios"
LINES = [line for path in SCENARIOS.glob("*.txt") for line in path.read_text("utf-8").splitlines()]
SENTENCES = [each for line in LINES if line[:2] in ("u:", "+ ", "- ") for each in sentences(line[2:], pasted=True)]


@pytest.mark.parametrize("screened", [directives._CUES, paraphrases._PATTERNS, preferences._PATTERNS, voice._PATTERNS])
def test_every_pattern_that_matches_is_a_candidate(screened):
    every = screened.candidates("é")
    for sentence in SENTENCES:
        assert {pair for pair in every if pair[1].search(sentence)} <= set(screened.candidates(sentence)), sentence


def test_patterns_that_cannot_match_are_left_out():
    screened = Screened([r"(?<!I )never(?= \w)", r"hold \w{1,3}"])
    assert [number for number, _ in screened.candidates("I hold it")] == [1]
