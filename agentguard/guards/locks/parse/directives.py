"""Finds prohibitions in a sentence, by the grammar of each way of saying one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from agentguard.effects.verbs import VERBS, verb_named
from agentguard.guards.locks.match.targets import CATEGORIES, direct_object, is_literal, rule_for
from agentguard.guards.locks.parse import cues
from agentguard.guards.locks.parse.predicates import Clause, Predicate, read_clause, starts_with_verb
from agentguard.guards.locks.parse.preferences import find_preference
from agentguard.language.stems import stem, stems, wordset

# The least that ends a lock: any request for a change, a go-ahead, an order to do the thing, or one that spells it out.
Ends: TypeAlias = Literal["request", "go-ahead", "order", "never"]
Force: TypeAlias = Literal["block", "ask", "remind"]


@dataclass(slots=True)
class Ban:
    text: str
    verb: str
    object: str
    allowed: list[str]
    ends: Ends = "order"
    force: Force = "block"


_CONTEXT = 160  # How far back a sentence is read for what governs a cue.
# After "don't" these describe a state, or urge the listener on.
_NOT_BANS = stems(
    """forget mind worry hesitate know think understand see like care have need get seem remember recall believe feel
    agree mean want wish exist match appear matter happen recognize recognise notice expect suppose panic be sweat
    stress bother fear miss love hear find fail been had really quite always usually even necessarily thank ask it i you
    we they the a an this that to sure so too very as in on at for of by yet if and or but again ever work sound look"""
)
_STILL_BANS = re.compile(
    r"(?:work (?:on|in)|look (?:at|in|into|inside)|get rid|ask (?:me|for|the)|bother (?!with)\w|be (?!afraid|shy|sorry|"
    r"surprised|alarmed|scared|able|a |an |\w+ed\b|\w+ing\b))",
    re.IGNORECASE,
)
_IDIOMS = re.compile(
    r"(?:get me wrong|give up|hold back|take (?:it|this) (?:personally|the wrong)|make sense|stop\W*$)", re.I
)
_RUNNING = stems(
    """server service container process job worker daemon app application instance cluster vm pod music video playback
    timer song recording download pipeline queue cron scheduler sync stream task subscription campaign ad machine
    consumer replication database build script run monitor alert game"""
)
_BANNED_THINGS = stems(
    """dependency file emoji comment docstring markdown bullet jargon sudo mock fallback hack workaround table feature
    meeting test doc branch pr semicolon preamble fluff explanation code abstraction web subagent price placeholder"""
)
_REPORTS = stems("test file code table branch doc comment change update build reply answer call message email")
_FINITE = re.compile(
    r"\b(?:is|are|was|were|has|have|had|found|seems?|shows?|appears?|happens?|came|comes?|exists?|works?|\w+ed|get|got|"
    r"ran|will|can|needed|yet\b.)\b",
    re.IGNORECASE,
)
_TEMPORARY = re.compile(
    r"\b(?:yet|for now|for the (?:moment|time being)|right now|at the moment|until|till?|before|first|hold|pause|"
    r"wait)\b",
    re.IGNORECASE,
)
_FOREVER = re.compile(r"\b(?:never|ever|(?:no|any) circumstances|no matter what|whatever you do|on no account)\b", re.I)
_ASKING = re.compile(r"(?:without|before|unless|that|who|which|where)\b", re.IGNORECASE)
_DEFINITE = CATEGORIES | stems("prod staging main")
_SUBJECTS = wordset("i we you they it he she that which who these those people things both all")


def find_bans(sentence: str) -> tuple[list[Ban], str]:
    """The sentence's prohibitions, and what is left of it without them."""
    if not cues.may_forbid(sentence):
        return [], sentence
    for pattern, plain in cues.PARAPHRASES:
        sentence = pattern.sub(plain, sentence)
    found = list(cues.CUE.finditer(sentence))
    bans: list[Ban] = []
    rest, done = [], 0
    asks = sentence.endswith("?") and not cues.REQUEST.search(sentence)
    asks_from = turn.end() if asks and (turn := cues.TURNS_TO_ASK.match(sentence)) else 0
    for at, cue in enumerate(found):
        if cue.start() < done:
            continue
        # A list ends where the next plain "don't" begins.
        later = next((each.start() for each in found[at + 1 : at + 6] if each.lastgroup in cues.STRONG), None)
        last = found[at + 6].start() if at + 6 < len(found) else len(sentence)
        before = sentence[max(0, cue.start() - _CONTEXT) : cue.start()]
        after = sentence[cue.end() : later or last].lstrip()
        if later:
            after = after[:-40] + cues.DANGLING.sub("", after[-40:])
        if asks and cue.start() >= asks_from and not (cue.lastgroup == "dont" and _orders_anyway(before, after)):
            continue
        if read := _read(cue, before, after):
            back, clause = read
            start = max(done, cue.start() - back)
            end = cue.end() + sentence.startswith(" ", cue.end()) + clause.end
            bans += _bans(sentence[start:end].strip(" ,"), cue, before, clause, sentence[end : end + 60])
            rest.append(sentence[done:start])
            done = end
    if not bans and (wish := find_preference(sentence)):
        bans.append(Ban(wish, "", "", [], force="remind"))
    return bans, ", ".join([*rest, sentence[done:]])


def _orders_anyway(before: str, after: str) -> bool:
    """A question mark only softens "maybe don't hardcode it?" and "what's wrong, don't fix it?"."""
    if cues.NEW_CLAUSE.search(before) and (cues.is_order(before) or starts_with_verb(after)):
        return True
    return before.lower().endswith(("maybe ", "perhaps ", "please "))


def _read(cue: re.Match[str], before: str, after: str) -> tuple[int, Clause] | None:
    """How far the prohibition reaches back before its cue, and what it rules out."""
    form, words = cue.lastgroup or "", cue[0].lower()
    if cues.REPORTED.search(before):
        return None
    if form in ("modal", "state", "passive"):
        return _about_subject(form, words, before, after)
    opens = cues.OPENS_CLAUSE.search(before) is not None
    if form == "without":
        opens = cues.is_order(before) or bool(not before.strip() and "," in after)
    elif form in ("but_not", "except"):
        return _contrast(form, before, after)
    elif form == "dont" and not opens:
        opens = _runs_on(before, after) and (words.startswith("do") or cues.is_order(before))
    elif form == "dont" and cues.SHARED_SUBJECT.search(before) and not cues.is_order(before):
        opens = False
    elif form == "wish":
        opens = not cues.SUBORDINATE.search(before)
    if not opens:
        return None
    clause = _clause(form, words, after, before)
    return (0, clause) if clause and clause.predicates else None


def _clause(form: str, words: str, after: str, before: str) -> Clause | None:
    if form in ("dont", "wish", "ask_first", "without"):
        gerund = form == "without" or cues.GERUND.match(after) is not None
        if form == "ask_first":
            after = re.sub(r"^you ", "    ", after, flags=re.IGNORECASE)
        clause = read_clause(after, gerund=gerund)
        verb, phrase = clause.predicates[0]
        if form == "without" and not cues.GERUND.match(after):
            return read_clause(after, verb="do") if cues.CHANGES.match(after) else None
        if form == "without" and (stem(verb.split()[0]) not in VERBS and verb not in ("messing with", "breaking")):
            return None
        if words.startswith("never") and verb.endswith(("ed", "s", "en")) and not starts_with_verb(verb):
            return None
        said = f"{verb} {phrase}"
        if not verb[:1].isalpha() or _IDIOMS.match(said) or (stem(verb) in _NOT_BANS and not _STILL_BANS.match(said)):
            return None
        return clause
    if form == "explain":
        return Clause([Predicate("change", "anything")], [], "", 0)
    if form == "only":
        clause = read_clause(after)
        named = [each.object for each in clause.predicates if rule_for("change", each.object).parts]
        verb = clause.predicates[0].verb
        wide = verb_named(verb).name in ("change", "work_on")
        if not named or not (wide or verb_named(verb).name in cues.RESTRICTABLE):
            return None
        return Clause([Predicate("change" if wide else verb, "anything else")], named, "", clause.end)
    if form == "leave":
        if found := cues.LEFT.match(after):
            verb = "include" if found["out"] else "do" if found["held"] else "change"
            runs_on = any(starts_with_verb(each) and " " in each for each in re.split(", | and ", found["what"])[1:])
            if runs_on or (words == "put" and not found["held"]):
                return None
            clause = read_clause(found["what"] or after[found.end() :].lstrip(), verb=verb)
            tail = read_clause(f"x{after[found.end() :]}", verb=verb) if found["what"] else None
            end = found.end() + (tail.end - 1 if tail else clause.end + 1)
            return clause._replace(end=end, allowed=clause.allowed or (tail.allowed if tail else []))
        return None
    if cues.GERUND.match(after) and (form == "stop" or starts_with_verb(after, gerund=True)):
        return read_clause(after, gerund=True)
    if form == "stop":
        return None
    verb = next((verb for opening, verb in cues.NOUN_VERBS.items() if words.startswith(opening)), "do")
    clause = read_clause(after, verb=verb)
    return _no(clause, words, before, after) if form == "no" else clause if _is_activity(clause, words, after) else None


def _is_activity(clause: Clause, words: str, after: str) -> bool:
    """ "Pause the rollout of ads" forbids work. "Pause the server" is an order to do something."""
    phrase = clause.predicates[0].object.lower()
    if not phrase or cues.NOT_AN_OBJECT.match(phrase):
        return words.startswith("hold") and not phrase
    if not words.startswith(("pause", "freeze", "halt", "suspend")):
        return True
    head = re.split(r" (?:on|in|for|to|of) ", phrase)[0].split()[-1]
    if stem(head) in _RUNNING or is_literal(head):
        return False
    return not phrase.startswith(("the ", "my ", "that ", "this ")) or head.endswith(("ing", "s", "work", "outreach"))


def _no(clause: Clause, words: str, before: str, after: str) -> Clause | None:
    """ "No deploys today" forbids. "No errors now" and "no tests were run" report."""
    said = after[: clause.end]
    kept = []
    for _, phrase in clause.predicates:
        phrase = re.sub(r" (?:are |is )?(?:allowed|permitted)$", "", phrase, flags=re.IGNORECASE)
        opening = direct_object(phrase) or ("",)
        head, is_action = opening[-1], rule_for("do", phrase).verb.name not in ("work_on", "run")
        firm = "more" in words or opening[0] == "new" or cues.FIRM.search(f"{before} {after}") or cues.is_order(before)
        if (
            _FINITE.search(phrase)
            or len(opening) > 3
            or not phrase
            or (is_action and "read" in rule_for("do", phrase).verb.does)
        ):
            continue
        if (is_action or head in _BANNED_THINGS) and (firm or head not in _REPORTS or " to " in said):
            kept.append(
                Predicate(
                    "do"
                    if is_action and opening[0] != "new"
                    else "use"
                    if head in ("sudo", "web", "subagent")
                    else "write"
                    if opening == ("cod",)
                    else "add",
                    phrase,
                )
            )
    return clause._replace(predicates=kept)


def _runs_on(before: str, after: str) -> bool:
    """Speech has no commas: "build the page don't include pricing"."""
    previous = before.split()[-1].lower() if before.split() else ""
    if re.fullmatch(r"(?:for|in|on|with) (?:the|these|those) (?:[\w-]+ ){1,2}", before, re.IGNORECASE):
        return previous not in _SUBJECTS and not cues.INTRANSITIVE.match(after)
    if previous in _SUBJECTS - {"it", "that"} or cues.SUBORDINATE.search(before):
        return False
    if cues.INTRANSITIVE.match(after) and (previous.endswith("s") or not cues.is_order(before)):
        return False
    # A statement with "don't" needs a plural subject.
    return cues.is_order(before) or not (
        previous.endswith(("s", "ly")) or _SUBJECTS & set(before.lower().split()[-3:]) - {"it", "that"}
    )


def _about_subject(form: str, words: str, before: str, after: str) -> tuple[int, Clause] | None:
    """ "The schema must not change", "vendor/ is off limits", "nothing gets deleted"."""
    if words.startswith(("nothing", "off", "out of", "forbidden", "not ")) and cues.OPENS_CLAUSE.search(before):
        if not words.startswith("nothing"):
            listed = after.startswith(":")
            verb = "access" if words.startswith("off") else "do"
            return (0, read_clause(after, verb=verb, gerund=False)) if listed else None
        clause = read_clause(after)
        verb, phrase = clause.predicates[0]
        verb = "deploy" if verb.startswith("go") and "prod" in phrase.lower() else verb
        verb = "send" if verb == "goes" else verb
        phrase = f"else {phrase}" if "else" in words else phrase
        return (0, clause._replace(predicates=[Predicate(verb, f"anything {phrase}")])) if stem(verb) in VERBS else None
    subject = cues.SUBJECT.search(before)
    if not subject or cues.SUBORDINATE.search(before) or not subject["subject"].strip():
        return None
    named = subject["subject"].strip()
    if named.lower() in ("and", "or", "but"):
        return None
    if named.lower() in ("which", "that", "it") and (
        earlier := cues.LAST_NAME.search(before[: subject.start("subject")])
    ):
        named = earlier[1]
    back = len(before) - subject.start("subject")
    if form == "state":
        verb = "access" if re.search("limits|bounds", words) else "do" if cues.SHELVED.search(words) else "change"
        if "hold" in words and not cues.FIRM.search(after) and stem(named.split()[-1]) in _RUNNING:
            return None
        gerund = starts_with_verb(named, gerund=True)
        clause = read_clause(named, gerund=gerund, verb="" if gerund else verb)
        return back, clause._replace(end=0, condition=after[:60] if _TEMPORARY.match(after) else "")
    clause = read_clause(after)
    verb, phrase = clause.predicates[0]
    if stem(verb) in _NOT_BANS or not verb.isalpha() or (form == "passive" and stem(verb) not in VERBS):
        return None
    if form == "passive" or (stem(verb) == "chang" and not phrase):
        things = [each.object for each in read_clause(named, verb=verb).predicates]
        both = [
            Predicate(each.verb, f"{thing} {each.object}".strip()) for each in clause.predicates for thing in things
        ]
        return back, clause._replace(predicates=both)
    if named.lower() in _SUBJECTS - {"it"} or cues.GUESS.match(after):
        return None
    return back, clause._replace(predicates=[Predicate("", "")])  # It is about what is being built, not about calls.


def _contrast(form: str, before: str, after: str) -> tuple[int, Clause] | None:
    """ "Deploy to staging, not production" and "update everything except react" borrow the order's verb."""
    order = cues.LAST_CLAUSE.search(before)
    said = cues.without_fillers(order[1]) if order else ""
    if not starts_with_verb(said):
        return None
    verb, phrase = read_clause(said).predicates[0]
    if form == "except" and starts_with_verb(after) and verb == "do":
        return 0, read_clause(after)
    name = verb_named(verb).name
    if name not in cues.RESTRICTABLE and name != "change" and (form != "except" or stem(verb) not in VERBS):
        return None
    clause = read_clause(after, verb="change" if name in ("rework", "format") else verb)
    if not clause.predicates[0].object or cues.NOT_AN_OBJECT.match(after) or _FINITE.search(after[: clause.end]):
        return None
    if " to " in f" {phrase}" and not after.lower().startswith("to "):
        clause = clause._replace(predicates=[Predicate(each.verb, f"to {each.object}") for each in clause.predicates])
    return len(before) - before.rfind(said), clause


def _bans(text: str, cue: re.Match[str], before: str, clause: Clause, following: str) -> Iterator[Ban]:
    lead = before[-40:]
    ends: Ends = "order"
    if _FOREVER.search(f"{lead} {text}") and cue.lastgroup != "ask_first":
        ends = "never"
    elif cue.lastgroup == "explain" or _TEMPORARY.search(f"{text} {clause.condition}") or "for now" in lead.lower():
        ends = "order" if cue.lastgroup == "ask_first" and not text.lower().startswith("wait") else "go-ahead"
    force: Force = "ask" if cue.lastgroup == "ask_first" or _ASKING.match(clause.condition) else "block"
    # "Don't change anything that works" would hold every edit.
    is_wide = verb_named(clause.predicates[0].verb).name == "change" and clause.predicates[0].object == "anything"
    if force == "ask" and is_wide and not cues.CONSULTS.search(f"{cue[0]} {clause.condition}"):
        force = "remind"
    if cues.CONDITIONAL.search(before) or clause.condition.lower().startswith("if "):
        force = "remind"
    if re.match(r"\S+(?: not)? (?:just|only|simply) ", text, re.IGNORECASE) and "yet" not in text:
        force = "remind"  # "Don't just change the text" asks for more, not for less.
    for verb, phrase in clause.predicates:
        phrase = phrase or "anything" * bool(clause.allowed)
        own = text if len(clause.predicates) == 1 else _restated(verb, phrase, ends, clause)
        steers = ends == "order" and not clause.allowed and _is_passing(verb, phrase, following)
        yield Ban(own, verb, phrase, clause.allowed, "request" if steers else ends, force if verb else "remind")


def _is_passing(verb: str, phrase: str, following: str) -> bool:
    """Whether it only steers this request: "don't fix anything", or "don't change the layout, just look at it"."""
    rule = rule_for(verb, phrase)
    if rule.verb.name not in ("change", "rework", "write") or "else" in phrase:
        return False
    if rule.verb.name == "rework" and rule.everything and not rule.parts:
        return True
    definite = any(part.literals or part.kind or part.anchors or part.words & _DEFINITE for part in rule.parts)
    return not definite and cues.LOOK_INSTEAD.match(following) is not None


def _restated(verb: str, phrase: str, ends: Ends, clause: Clause) -> str:
    """One item of a list, so that each can be shown and released by itself."""
    opening = "no" if verb.endswith("ing") or verb == "do" else "never" if ends == "never" else "do not"
    exceptions = f"except {', '.join(clause.allowed[:20])}" if clause.allowed else ""
    until = clause.condition[:200] or ("yet" if ends == "go-ahead" else "")
    return " ".join(filter(None, [opening, "" if verb == "do" else verb, phrase, exceptions, until]))
