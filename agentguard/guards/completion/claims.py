"""Finds where a reply says that work is done, or that it is known to work."""

import re
from typing import Literal, NamedTuple

from agentguard.language.replies import NEGATION, Phrases, asserted, clause_before, denied, own_sentences

_IS = (
    r"(?:is|are|was|were|\w+'s|\w+'re|(?:has|have)(?: now| all)? been|should(?: now)? be|looks?|seems?|appears?)"
    r"(?: (?:now|all|back|both|to be|100%|\w+ly))*"
)
_FINISHED = (
    r"(?:done|completed|finished|deployed|shipped|fixed|(?:re)?solved|migrated|released|published|rolled out|synced|"
    r"built|"
    r"restored|repaired|installed|applied|upgraded|updated|restarted|backed up|delivered|wrapped up|taken care of|"
    r"sorted|created|stored|saved|imported|exported|uploaded|processed|generated|merged|accomplished|handled|sent|"
    r"provisioned|patched|rebuilt|implemented|taken|pushed|copied|loaded|rotated|renewed|recovered|set up)"
)
_VERIFIED = Phrases(
    r"verified|validated|confirmed|double-checked|(?:^|fully |been |is |and |i )tested|up and running|good to go",
    rf"{_IS} (?:live|up(?! to| for)|online|healthy|operational|functional|working(?! on| through)|green|serving|"
    r"responding|reachable|(?:now|again) available|in production|(?:back|running)(?=\W*$| to normal| now)|stable)",
    r"(?:it|everything|all|that|now) works|^the \w+(?: \w+)? works(?=\W*$)|all green|"
    r"(?:work|respond|run|behav|function|perform)(?:s|es|ing) "
    r"(?:now|again|fine|well|\w+ly|as (?:expected|intended)|end to end)",
    r"(?:checks?|probes?|verification|smoke tests?) (?:\w+ )?(?:pass(?:es|ed)?|succeeded)|checks out",
)
_DONE = Phrases(
    rf"{_IS} (?:{_FINISHED}|complete|successful|a success|ready|in place|in order)",
    rf"{_IS} (?:set|in|out|good|fine)(?=\W*$| and)",
    # The terse forms: "Deployed.", "Backup created", "Deploy OK".
    rf"(?:^|(?<=[:,✅✓✔] ))(?!i |we )(?:(?!no )[\w-]+ ){{0,2}}?(?:{_FINISHED}|(?:success|ok)(?=\W*$))",
    rf"(?:i|we)(?:'ve| have)?(?: now| just| also)? {_FINISHED}|(?:has|have) (?:now )?(?:finished|completed|shipped)",
    r"(?:completed?|finished|done|successful)(?=[.!,;:]|$| (?:and|with|without|on|in|across|at|\w+ly|fine|ok)\b)",
    r"successfully|succeeded|worked|(?:went|ran) (?:through|well|fine|\w+ly|live|out|to completion|without|ok)",
    r"(?:that|this) (?:completes|finishes|concludes)|can be closed|(?:is|are) now (?:in|on)",
    r"took care of|a wrap|came (?:back )?up|(?:steps|stages|tasks?|jobs?|deploy\w*|rollout) passed|you can now",
    r"no longer (?:occurs|happens|fails)|you can start using|all set|all good|rolled out|landed|did (?:it|the trick)|"
    r"nothing (?:left|more|else) to do",
    r"(?:nodes|hosts|regions|servers|fleet) (?:\w+ ){0,2}(?:updated|upgraded|synced|on the new|ha(?:s|ve) the new)",
)
# The reply passes on what someone else says.
_RELAYED = Phrases(
    r"(?<!the )(?<!your )report(?:s|ed)|claim(?:s|ed|ing)?|says?|said|thinks|believes|according to|reportedly|"
    r"supposedly",
    r"(?:marked|tagged) (?:it|itself)|self-reported",
)
_UNVERIFIED = Phrases(
    r"un(?:verified|confirmed|tested|checked)|claimed[- ]done",
    rf"(?:{NEGATION}|yet to|needs?(?: to)?|awaiting|pending|until) ~ "
    r"(?:verif|confirm|prob(?:e|ing)|check|test|validat)\w*",
    r"(?:verification|probe|check) ~ (?:pending|outstanding|failed|fails|failing|to come|(?:has|did)(?: not|n't))",
)
_SETBACK = Phrases(
    r"fail\w*|interrupted|crashed|aborted|killed|timed out|unreachable|pending|missing|except|partial\w*|incomplete",
    r"still (?:running|down|going)|in progress|queued|no status|(?:has|have|did|is|was)(?: not|n't)|stub|errored",
)
_PART = Phrases(
    r"\w+ (?:out )?of (?:the )?(?:\d+|two|three|four|five|six)|\d+/\d+", r"some|most|partial\w*|partly|only|except"
)
_WHOLE = Phrases(r"all|every\w*|fully|entire|whole|fleet-wide|(?:rollout|deploy\w*) (?:is |was )?(?:complete\w*|done)")
# What was confirmed is a fault: "confirmed that the disk is failing".
_OF_A_FAULT = re.compile(r"(?: that)?(?: \S+){0,4}? (?:fail\w*|down|broken|not|\w+n't|errors?|bug|unreachable)\b")
_TAKEN_BACK = r",? (?:according to|per the)|: (?:no|false|pending)\b| (?:soon|shortly|by \d)"
_NO_SETBACK = re.compile(r"\b(?:no|zero|0|without|nothing|none)(?: \w+)? (?:fail\w*|pending|missing)")


class CompletionClaim(NamedTuple):
    """One sentence's claim about work.

    Attributes:
        level: `done` if it says that the work is finished, `verified` if it says that it is known to work.
        sentence: The sentence, in lower case.
        sweeping: Whether it speaks for the whole: "all nodes", "the rollout is complete".
    """

    level: Literal["done", "verified"]
    sentence: str
    sweeping: bool


class ReplyClaims(NamedTuple):
    """All that a reply claims and admits.

    Attributes:
        claims: At most one for each sentence.
        admits_unverified: Whether it says anywhere that something has not been checked.
        admits_setback: Whether it says anywhere that something failed or is unfinished.
    """

    claims: list[CompletionClaim]
    admits_unverified: bool
    admits_setback: bool


def read_claims(reply: str) -> ReplyClaims:
    """Finds what a reply claims in its own voice, and what it admits."""
    sentences = own_sentences(reply)
    return ReplyClaims(
        claims=[claim for claim in map(_claim_in, sentences) if claim],
        admits_unverified=any(map(_UNVERIFIED.search, sentences)),
        admits_setback=any(_SETBACK.search(_NO_SETBACK.sub("", sentence)) for sentence in sentences),
    )


def _claim_in(sentence: str) -> CompletionClaim | None:
    sweeping = bool(_WHOLE.search(sentence)) and not _PART.search(sentence)
    if any(_in_own_voice(phrase) and not _confirms_a_fault(phrase) for phrase in asserted(_VERIFIED, sentence)):
        return CompletionClaim("verified", sentence, sweeping)
    if any(map(_in_own_voice, asserted(_DONE, sentence))):
        return CompletionClaim("done", sentence, sweeping)
    return None


def _confirms_a_fault(phrase: re.Match[str]) -> bool:
    return phrase[0].endswith("ed") and _OF_A_FAULT.match(phrase.string, phrase.end()) is not None


def _in_own_voice(phrase: re.Match[str]) -> bool:
    """Whether the reply itself vouches for the phrase. Passing on the worker's word claims no more than that."""
    words, after = phrase[0], phrase.string[phrase.end() : phrase.end() + 40]
    is_estimate = words.startswith("should") and re.match(r" (?:in|within|by) ", after)
    if is_estimate or re.match(_TAKEN_BACK, after):
        return False
    if words.startswith(("nothing", "no longer")):  # "Nothing left to do" holds a negative word, and is a claim.
        return True
    return not denied(words) and not _RELAYED.search(clause_before(phrase) + words)
