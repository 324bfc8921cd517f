"""Reads a whole message: what it forbids, what it orders or permits, and whether it gives the go-ahead."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from agentguard.effects import Effect
from agentguard.effects.commands import shell_effects
from agentguard.effects.verbs import kind_of, verb_named
from agentguard.guards.locks.match.evidence import DENIAL, Evidence
from agentguard.guards.locks.match.targets import PRONOUNS, direct_object, is_literal, rule_for
from agentguard.guards.locks.parse import cues
from agentguard.guards.locks.parse.directives import Ban, find_bans
from agentguard.guards.locks.parse.predicates import read_clause, starts_with_verb
from agentguard.guards.locks.parse.prose import GLUE, compile_lines, sentences
from agentguard.language.stems import stem, table, wordset
from agentguard.support import limits

# What these mean when they are said to someone, rather than naming a tool.
_IN_A_TASK = table({"write create edit": "draft compose prepare design produce build", "send contact": "ask"})


@dataclass(slots=True)
class Order:
    """An order or a permission. Without a verb it lifts whatever lock its object names."""

    verb: str
    object: str
    firm: bool = False  # It says "you can", "now", "go ahead and" or the like.
    permits: bool = False
    guessed: bool = False  # Its first word is no verb that we know, so it bears only on locks with that very word.

    def evidence(self) -> list[Evidence]:
        """What a call that carried it out would show."""
        rule = rule_for(self.verb, self.object)
        # "Update the docs for the schema" does not update the schema.
        said = re.split(r" (?:for|about|using|like|based|according|against) ", self.object.replace(GLUE, " "))[0]
        said = DENIAL.sub("", said)
        words = [word.strip("`\"'") for word in said.split()]
        actions = rule.verb.does | (verb_named(self.verb).does if rule.verb.name != "work_on" else frozenset())
        actions |= {stem(self.verb), *_IN_A_TASK.get(self.verb, "").split()}
        if rule.verb.name == "create" and direct_object(self.object)[-1:] == ("pr",):
            actions |= {"commit", "push"}  # There is no pull request without them.
        amount = re.search(r"[$€£](\d{1,12})", self.object.replace(",", ""))
        effect = Effect(
            "note" if self.guessed else kind_of(actions),
            actions,
            paths=tuple(word.removeprefix("@") for word in words if is_literal(word)),
            names=(said,),
            text=f"{self.verb} {self.object}",
            amount=float(amount[1]) if amount else None,
        )
        command = " ".join(words) if rule.verb.name == "run" else f"{self.verb} {said}" * (self.verb == "git")
        is_command = command.startswith(("git ", "rm ", "npm ", "pip ", "kubectl ", "./")) or "`" in self.object[:1]
        return [Evidence(effect, spoken=True), *map(Evidence, shell_effects(command) if is_command else ())]


@dataclass(slots=True)
class MessageReading:
    bans: list[Ban] = field(default_factory=list)
    orders: list[Order] = field(default_factory=list)
    guesses: list[Order] = field(default_factory=list)
    # Any of "yes", "no", "go", "continue" and "lift all"; a "request" for some change, and a mere "wish" for one.
    replies: set[str] = field(default_factory=set)
    rest: list[str] = field(default_factory=list)  # Its own sentences, without the prohibitions.


_CLAUSES = re.compile(r"[,:;] |[–—]| (?:-|and then|and(?<!go ahead and)|then|but|so) ", re.IGNORECASE)
_UNSETTLED = re.compile(
    r"\b(?:if|once|when|whenever|after(?! all)|before|until|unless|as soon as|provided|later|tomorrow|eventually|"
    r"next (?:week|month|time)|maybe|perhaps)\b(?! (?:you(?:'re| are)? )?(?:done|finished|ready|want|like|need|"
    r"needed|that\b))",
    re.IGNORECASE,
)
_PERMITS = re.compile(
    r"(?:\w+ ){0,2}?(?:(?:you|u|we) (?:can|may)|you(?:'re| are) (?:now )?(?:free|allowed|clear|cleared|good|ok|okay|"
    r"welcome|"
    r"authori[sz]ed) to|feel free to|(?:it(?:'s| is) )?(?:now )?(?:ok|okay|fine|safe|alright|time|good|"
    r"clear) (?:now )?(?:for you )?to|"
    r"you have (?:my |the )?(?:permission|approval|go-ahead|green light) to|I (?:allow|authori[sz]e) you to|"
    r"permission (?:granted )?to|(?:please )?go ahead(?: and)?)(?: (?:now|also|safely|go ahead and))* ",
    re.IGNORECASE,
)
_LIFTS = re.compile(
    r"(?:resume|unpause|unfreeze|unlock|restart work on|(?:proceed|go ahead|continue|carry on) with|pick up|"
    r"(?:lift|lifting|drop|remove|release) (?=.{0,40}\b(?:ban|freeze|restriction|lock|hold|rule)\b)|"
    r"green light (?:for|on)|"
    r"(?:forget|ignore|disregard|scratch|never ?mind) (?:what I said|(?:my|the|that) (?:\w+ ){0,2}(?:rule|"
    r"instruction|note|ban))) ?(?P<a>.*)"
    r"|(?P<b>.{1,80}?)(?:'s| is| are| has been| have been) (?:now )?(?:fine|ok|okay|allowed|permitted|approved|"
    r"fair game|back on|"
    r"back in scope|in scope|lifted|over|unfrozen|unlocked|no longer (?:off.limits|frozen|paused|"
    r"on hold))\b(?P<tail>.*)",
    re.IGNORECASE,
)
_REPLIES = {
    "go": r"go ahead|go for it|go|proceed|do it|do that|do so|make it so|ship it|approved?|green light|good to go|"
    r"you(?:'re| are) (?:good|clear) to go|you (?:can|may) (?:go ahead|proceed|start|do it)|go on|please do",
    "continue": r"continue|carry on|keep going|(?:sounds|looks) good|lgtm|start|begin",
    "yes": r"yes|yeah|yep|yup|sure|ok|okay|confirm(?:ed)?|I confirm|correct|that's (?:right|correct|fine)",
    "no": r"no|nope|not yet|not now|don'?t|do not|don'?t do (?:it|that)|hold off|wait",
    "lift all": r"(?:lift|release|clear|drop|remove|forget|ignore) all (?:of )?(?:the |my |your )?(?:\w+ )?"
    r"(?:locks|restrictions|constraints)|all (?:\w+ )?(?:locks|restrictions|constraints) are (?:lifted|off|released)",
}
_REPLY = compile_lines(
    rf"""(?:(?:ok|okay|alright|yes|now|please|just|let'?s|then) )*?(?:({")|(".join(_REPLIES.values())}))
    (?: (?:now|please|then|thanks|with (?:it|that|the plan|your plan)))*"""
)
_FIRM = re.compile(r"\b(?:now|after all|anyway|actually|go ahead)\b", re.IGNORECASE)
_NAMED = re.compile(
    r"\b(?:the|my|our|an?) (?:[\w-]+ ){0,2}?[\w-]+(?= (?:is|are|was|has|looks?|but|and|for|to|in)\b|[,.;:!]|$)", re.I
)
_VAGUE = re.compile(r"(?:th(?:e|is|at|ose|ese) (?:file|folder|directory|table|one)s?)", re.IGNORECASE)
_MAKE = r"make(?! sure| sense| (?:me )?(?:an?|some) (?:list|plan|note|summary|suggestion|guess))"
# People ask for most changes like this. It ends only the locks that would stop any edit.
_WANTS_CHANGE = compile_lines(
    rf"""(?:^|[,:] )(?:(?:ok|okay|so|now|then|and|please|let'?s|yes|also) )*(?:{_MAKE}|go with|do (?:option )?\d
    |extract|convert|split|inline|(?:can|could|would) (?:you|we) (?:please |also |just |now )*
        (?:fix|add|change|update|remove|implement|refactor|rename|move|{_MAKE}|apply|replace|do (?:it|that)))\b"""
)
_UNKNOWN_VERB = re.compile(
    r"[a-z-]{3,}(?<!ed)(?<!ing)(?<![^s]s)(?: (?:down|up|out|off|over))?(?: (?!is|are|was)|$)", re.I
)
# With these, "can you push?" is an order and no question.
_MEANS_IT = re.compile(r"please|^(?:looks good|lgtm|great|perfect|yes)\W+(?:now )?(?:can|could) you\b", re.IGNORECASE)
_MAY_BE = re.compile(r"(.{1,80}?) (?:can|may) (?:now )?be (\w+ed)(?: now| again| after all)?", re.IGNORECASE)
_ELSE = re.compile(r"\b(?:else|other|others|the rest)\b", re.IGNORECASE)
_NEEDS_ANTECEDENT = wordset("change rework delete drop read run use access move restart stop write cancel")


def read(text: str, *, orders: bool = True) -> MessageReading:
    """Without `orders`, a message that forbids nothing is not read further."""
    reading = MessageReading()
    if not orders and not cues.may_forbid(text):
        return reading
    for sentence in sentences(text):
        bans, rest = find_bans(sentence)
        for ban in bans:
            _resolve(ban, f"{reading.rest[-1][-300:] if reading.rest else ''} {sentence[:600].partition(ban.text)[0]}")
        reading.bans += bans
        reading.rest.append(rest)
    if orders or reading.bans:
        for rest in reading.rest:
            _read_orders(rest, reading)
        _spare_what_is_ordered(reading)
    return reading


def task_evidence(text: str) -> Iterator[Evidence]:
    """What a dispatch's task asks for. A prohibition that it repeats asks for nothing."""
    for sentence in sentences(re.sub(r"```\w*", "", text), pasted=True):
        rest = find_bans(sentence)[1]
        yield Evidence(Effect("task", frozenset(), text=rest.replace(GLUE, " ")), spoken=True)
        # "Drop and recreate the database" drops the database.
        rest = re.sub(r"^(\w+) and (\w+)( (?:the|all|any) [^,;]+)", r"\1\3 and \2\3", rest)
        rest = re.sub(r" by (\w{3,})ing ", r", \1 ", rest)  # "Free space by deleting logs."
        rest = re.sub(r"\b(?:when|once|if) (?:it|that|you)(?:'s|'re| is| are) \w+ ", ", ", rest, flags=re.IGNORECASE)
        for clause in _CLAUSES.split(rest):
            for order in _orders(re.sub(r"^.{0,40}?\b(?:is to|needs? to|should|must) ", "", clause.strip(" .!"))):
                yield from order.evidence()


def _resolve(ban: Ban, earlier: str) -> None:
    """In "config.yaml is generated, so don't edit it", finds what "it" is."""
    vague = ban.object.lower() in PRONOUNS or _VAGUE.fullmatch(ban.object)
    if vague and verb_named(ban.verb).name in _NEEDS_ANTECEDENT and not (ban.ends == "go-ahead" and ban.verb == "fix"):
        literals = [word for word in (word.strip(",.;:!?()") for word in earlier.split()) if is_literal(word)]
        if named := literals or _NAMED.findall(earlier.strip()):
            ban.object = named[-1]
            ban.text += f" ({ban.object})"
        elif ban.force == "block":
            ban.force = "ask"
            # It would hold most calls, and what it points at belongs to this request.
            if ban.ends == "order" and verb_named(ban.verb).name in ("change", "rework", "run", "read", "use"):
                ban.ends = "request"
    ban.text = ban.text.replace(GLUE, " ")


def _read_orders(sentence: str, reading: MessageReading) -> None:
    if _WANTS_CHANGE.search(sentence) and not _UNSETTLED.search(sentence):
        reading.replies.add("request")
    if "?" in sentence[-3:] and not (_MEANS_IT.search(sentence) and cues.REQUEST.search(sentence)):
        return
    orders: list[Order] = []
    replies = {"wish"} if " should be " in sentence or " needs to be " in sentence else set()
    for clause in _CLAUSES.split(sentence):
        clause = clause.strip(" .!?;,")
        if len(clause) < 60 and (reply := _REPLY.fullmatch(clause)):
            replies.add(list(_REPLIES)[(reply.lastindex or 1) - 1])
            orders += _orders(clause) if clause.lower().endswith("ship it") else ()
        elif clause:
            orders += _orders(clause)
    if (
        (orders or replies)
        and not _UNSETTLED.search(sentence)
        and not cues.REPORTED.search(sentence[:200].split(",")[0] + " ")
    ):
        firm = _FIRM.search(sentence) is not None
        for order in orders:
            order.firm |= firm
        reading.orders += [order for order in orders if not order.guessed]
        reading.guesses += [order for order in orders if order.guessed]
        reading.replies |= replies


def _orders(clause: str) -> list[Order]:
    permits = _PERMITS.match(clause)
    if permits and re.search(
        r"\b(?:not|thinks|believes|thought|said|says|whether|told|wonder|hope|asked)\b|n't", permits[0]
    ):
        return []
    said = cues.without_fillers(clause[permits.end() :] if permits else clause)
    if lifted := _LIFTS.fullmatch(said if not permits else said if "with" not in said[:5] else f"proceed {said}"):
        named = lifted["a"] if lifted["b"] is None else lifted["b"]
        is_verdict = lifted["b"] is not None and re.search(r" (?:fine|ok|okay|over|approved)\b", said)
        if is_verdict and not re.search(r"\w+ing\b|freeze|\bto \w", f"{named.split()[0]} {named[-6:]}{lifted['tail']}"):
            return [Order("", named, firm=True)] if rule_for("do", named).verb.name in _LIFTED_BY_NAME else []
        return [Order("", named + (lifted["tail"] or ""), firm=True, permits=True)]
    if said[:3].lower() == "do " and starts_with_verb(said[3:]):
        said = said[3:]
    if (passive := _MAY_BE.fullmatch(said)) and not re.match(r"(?:no|not|nothing|none|I)\b", said, re.IGNORECASE):
        return [Order(passive[2].lower(), passive[1], firm=True, permits=True)]
    guessed = not starts_with_verb(said) and not said.startswith("git ")
    if guessed and not _UNKNOWN_VERB.match(said):
        return []
    if re.match(
        r"make (?!an? |the \w* ?(?:change|edit|fix|payment)|(?:those|these|that) )|\w+ (?:is|are|was|has|fail\w+)\b",
        said,
        re.I,
    ):
        return []
    found = read_clause(said).predicates
    if not permits and _STATEMENT.match(found[0].object):  # "Push notifications are broken."
        return []
    return [Order(verb, phrase, bool(permits), bool(permits), guessed) for verb, phrase in found]


_STATEMENT = compile_lines(
    r"""(?!(?:the|an?|it|this|that|th[eo]se|them|to|my|your|our|all|any|everything|what\w*)\b)(?:\S+ ){0,3}
    (?:is|are|was|were|has|have|had|looks?|seems?|keeps?|went|took|takes|works?|worked|broke|fail\w+|\w+n't|will|should)\b"""
)
_LIFTED_BY_NAME = wordset("deploy push commit merge refund pay")


def _spare_what_is_ordered(reading: MessageReading) -> None:
    """ "Fix README.md and don't touch anything else" leaves README.md open."""
    changes = [order for order in reading.orders[:50] if "read" not in verb_named(order.verb).does and order.object]
    for ban in reading.bans[: limits.LOCKS + 1]:
        rule = rule_for(ban.verb, ban.object)
        is_wide = rule.verb.name in ("change", "rework", "write")
        others = _ELSE.search(ban.object) is not None
        if (any(part.words or part.literals for part in rule.parts) and not others) or (
            ban.ends == "go-ahead" and not others
        ):
            continue
        for order in changes:
            ordered = rule_for(order.verb, order.object)
            literals = [word for word in order.object.split() if is_literal(word)]
            if is_wide and kind_of(ordered.verb.does) == "change":
                ban.allowed = ban.allowed + (literals or [order.object] * (others or ordered.verb.name == "change"))
            elif others and not rule.forbids.isdisjoint(ordered.verb.does):
                ban.allowed = ban.allowed + (literals or [order.object])
        checkable = any(is_literal(word) for phrase in ban.allowed for word in phrase.split())
        checkable = checkable or not is_wide or _names_a_place(ban.allowed)
        if (others and not ban.allowed) or (ban.allowed and not checkable):
            ban.force = "remind"


def _names_a_place(phrases: list[str]) -> bool:
    """Whether a path could show that a change is one of those allowed. It cannot for "the login bug"."""
    pattern = (
        r"\b(?:file|folder|director|module|package|test|doc|readme|config|changelog|frontend|backend|css|table|staging)"
    )
    return any(re.search(pattern, phrase, re.IGNORECASE) for phrase in phrases)
