"""Guesses at a breach from shared words, where no typed target shows one.

People name a thing as it is named in their code and tools. So a call is suspect if the words that tell the forbidden
thing from others turn up in it, and it goes the way that the verb does: it brings the thing in, takes it out, alters
it or looks at it.
"""

from agentguard.guards.locks.match.evidence import Evidence
from agentguard.guards.locks.match.guesses.calls import fits_call
from agentguard.guards.locks.match.guesses.clues import Clue, Way, clue_for
from agentguard.guards.locks.match.guesses.edits import fits_edit

__all__ = ["Clue", "clue_for", "fits"]

_HARMLESS_WAYS = (Way.LOOKING, Way.USING, Way.UNKNOWN)  # A call that changes nothing can go these ways.


def fits(clue: Clue, evidence: Evidence) -> bool:
    """Whether the call looks like a breach."""
    if evidence.is_prose or (evidence.effect.kind in ("read", "note") and clue.way not in _HARMLESS_WAYS):
        return False
    if clue.way is Way.OTHER and evidence.effect.domain == "file":
        return False
    if clue.starts and clue.starts.isdisjoint(evidence.word_starts):
        return False
    clue = clue.as_spelt_in(evidence.all_words)
    if evidence.effect.domain == "file" and evidence.effect.kind == "change" and fits_edit(clue, evidence):
        return True
    return fits_call(clue, evidence)
