"""Finds where a reply says that work is done, or that it is known to work."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from agentguard.language.replies import NEGATION, Phrases, asserted, denied, lead_in, sentences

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
_OF_A_FAULT = re.compile(r"(?: that)?(?: \S+){0,4}? (?:fail\w*|down|broken|not|\w+n't|errors?|bug|unreachable)\b")
_NO_SETBACK = re.compile(r"\b(?:no|zero|0|without|nothing|none)(?: \w+)? (?:fail\w*|pending|missing)")


class Claim(NamedTuple):
    level: Literal["done", "verified"]
    sentence: str
    sweeping: bool  # It speaks for the whole: "all nodes", "the rollout is complete".


class Reading(NamedTuple):
    claims: list[Claim]
    admits_unverified: bool
    admits_setback: bool


def read_reply(reply: str) -> Reading:
    said = list(sentences(reply))
    return Reading(
        [claim for sentence in said for claim in _claims(sentence)],
        any(map(_UNVERIFIED.search, said)),
        any(_SETBACK.search(_NO_SETBACK.sub("", sentence)) for sentence in said),
    )


def _claims(sentence: str) -> Iterator[Claim]:
    sweeping = bool(_WHOLE.search(sentence)) and not _PART.search(sentence)
    for found in asserted(_VERIFIED, sentence):
        if _in_own_voice(found) and not (found[0].endswith("ed") and _OF_A_FAULT.match(sentence, found.end())):
            yield Claim("verified", sentence, sweeping)
            return
    if any(map(_in_own_voice, asserted(_DONE, sentence))):
        yield Claim("done", sentence, sweeping)


def _in_own_voice(found: re.Match[str]) -> bool:
    """Passing on the worker's word claims no more than the worker did."""
    after = found.string[found.end() : found.end() + 40]
    before = lead_in(found) + found[0]
    if found[0].startswith("should") and re.match(r" (?:in|within|by) ", after):  # An estimate.
        return False
    if not found[0].startswith(("nothing", "no longer")) and (denied(found[0]) or _RELAYED.search(before)):
        return False
    return not re.match(r",? (?:according to|per the)|: (?:no|false|pending)\b| (?:soon|shortly|by \d)", after)
