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
    if not _may_go_its_way(clue.way, evidence) or not _may_have_its_words(clue, evidence):
        return False
    clue = clue.as_spelt_in(evidence.all_words)
    if evidence.effect.domain == "file" and evidence.effect.kind == "change" and fits_edit(clue, evidence):
        return True
    return fits_call(clue, evidence)


def _may_go_its_way(way: Way, evidence: Evidence) -> bool:
    effect = evidence.effect
    if evidence.is_prose or (way is Way.OTHER and effect.domain == "file"):
        return False
    is_harmless = effect.kind in ("read", "note") or (effect.kind == "run" and evidence.does("test", "lint"))
    return not is_harmless or way in _HARMLESS_WAYS


def _may_have_its_words(clue: Clue, evidence: Evidence) -> bool:
    """Most calls fail this, and it is quick."""
    if not clue.starts:
        return True
    if clue.is_only_spelt:
        return any(map(evidence.written.__contains__, clue.starts))
    return not clue.starts.isdisjoint(evidence.word_starts)
