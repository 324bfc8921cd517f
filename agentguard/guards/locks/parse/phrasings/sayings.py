"""Sayings that forbid something without naming the action: "commit locally", "leave it as a draft".

The action is inferred, so they hold a call and never block it.
"""

from agentguard.guards.locks.parse import cues
from agentguard.guards.locks.parse.phrasings.base import Cue, Phrasing, Prohibition
from agentguard.guards.locks.parse.predicates import Clause, Predicate, read_clause
from agentguard.guards.locks.parse.words import grammar

_THING = r"((?:[^\s,;]+ ){1,6}?)"
_NOUN = r"[^\s,;]+(?: [^\s,;]+)??"
_KEEP = r"(?:keep|leave) "
_OWN_THING = r"((?:the|my) (?:[\w-]+ ){1,3}?)"
_END = r"(?=[,.;!]|$| (?:and|for|while|please|only|though|until|till)\b)"

# A pattern, the verbs that it rules out, and their object. `\1` there is the pattern's only group.
_SAYINGS = (
    (r"commit (?:\w+ )?(?:only locally|locally only)|(?:only|just) commit (?:\w+ )?locally", "push", ""),
    (
        rf"local commits? only|keep (?:it|it all|this|them|everything|the (?:commits?|changes?|branch)) local{_END}",
        "push",
        "",
    ),
    (rf"{_KEEP}{_THING}(?<!the )(?:untracked|out of version control)", "stage", r"\1"),
    (rf"{_KEEP}{_THING}(?:as|in) (?:an? )?drafts?", "publish send", r"\1"),
    (rf"drafts? only|(?:just|only) (?:save (?:it |them )?as (?:a )?)?drafts?(?: it| them)?{_END}", "send publish", ""),
    (r"(?:stay|remain|keep working) (?:on|in) (?:this|the (?:current|same)) branch", "switch", "branch"),
    (rf"{_KEEP}((?:the|this|that|my) (?:PR|issue|ticket|case|account) (?:#?\d+ )?)open", "close merge", r"\1"),
    (rf"{_KEEP}{_OWN_THING}(?:running|up|alive){_END}", "stop", r"\1"),
    (rf"{_KEEP}{_OWN_THING}(?:on|enabled|active){_END}", "disable", r"\1"),
    (rf"{_KEEP}{_OWN_THING}(?:off|disabled){_END}", "enable", r"\1"),
    (r"stick (?:with|to) ((?:my|the) (?:current|existing|original) \w+)", "change", r"\1"),
    (r"(?:ignore|disregard) ((?:the )?(?:\S+/\S*|\S+ (?:folder|dir|directory)))", "change", r"\1"),
    (r"(?:never ?mind|forget(?: about)?) (the (?:return|refund|exchange|upgrade|cancellation|release))", "do", r"\1"),
    (r"(?:this|that|it) (?:should|must|does)(?: not|n'?t) (?:go|belong) in(?:to)? (\S*[./]\w+)", "change", r"\1"),
    (
        rf"""((?:the )?{_NOUN}) (?:does|do)(?: not|n'?t) need[ ]
        (?:(?:any )?(?:updat|chang|edit|touch)(?:ing|es)|to (?:change|be (?:updat|chang|touch|modifi)ed))""",
        "change",
        r"\1",
    ),
    (rf"(the {_NOUN}) (?:stays|(?:has to|must) stay)(?=[.!]*$| until I)", "delete", r"\1"),
    (rf"treat {_THING}as (?:read.only|frozen)", "change", r"\1"),
    (r"not yet (?:on|with|for) ((?:the )?\w+)", "do", r"\1"),
)


def _saying(pattern: str, verbs: str, template: str) -> Phrasing:
    def read(cue: Cue) -> Prohibition | None:
        compiled = grammar(pattern)
        found = compiled.match(f"{cue.words} {cue.after}") or compiled.match(cue.words)
        if found is None or not (cue.opens_clause or cues.SPEAKER_WILL.search(cue.before)):
            return None
        things = [each.object for each in read_clause(found.expand(template).strip(), verb="do").predicates]
        predicates = [Predicate(verb, thing) for verb in verbs.split() for thing in things]
        return Prohibition(Clause(predicates, [], "", 0), force="ask")

    return Phrasing(pattern, read, starts_afresh=False)


SAYINGS = tuple(_saying(*row) for row in _SAYINGS)
