"""Takes and ends locks in a session's memory."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

from agentguard.effects.verbs import STARTS, kind_of, verb_at
from agentguard.events import Memory
from agentguard.guards.locks.lifecycle.reading import MessageReading, Order
from agentguard.guards.locks.match.evidence import Evidence
from agentguard.guards.locks.match.matching import CLEAR, breach
from agentguard.guards.locks.match.targets import Rule, rule_for
from agentguard.guards.locks.parse.directives import Ban
from agentguard.language.stems import split, stem, stems, wordset
from agentguard.privacy import mask
from agentguard.support import limits
from agentguard.support.files import digest
from agentguard.verdicts import Verdict

# The keys are id, text, message, verb and object; and ends, force and allowed where they differ from Ban's defaults.
Lock: TypeAlias = dict[str, Any]

_STRENGTH = {"remind": 0, "ask": 1, "block": 2, "request": 0, "go-ahead": 1, "order": 2, "never": 3}
_TALK = stems("plan summary list explanation proposal outline overview me answer sense")
_ABOUT_LOCKS = stems("ban freeze restriction lock hold rule instruction not about no earlier")
_ELLIPTIC = stems("it them that this those now anyway actually ahead can may free ok okay fine allowed safe about")
_FILE = re.compile(r"\w[./]\w|`")
_EDITS = wordset("edit move")
_BROAD = wordset("mention work_on change")
_GRAVE = wordset("delete drop send email contact pay refund cancel restart stop post")


def rule_of(lock: Lock) -> Rule:
    return rule_for(lock["verb"], lock["object"])


def as_lock(ban: Ban, message: str) -> Lock:
    phrase = mask(ban.object)
    rule = rule_for(ban.verb, phrase)
    parts = [(sorted(part.words), part.literals, part.kind, part.hour) for part in rule.parts]
    meaning = (rule.verb.name, parts, rule.over) if rule.forbids and ban.force != "remind" else mask(ban.text).lower()
    lock: Lock = {"id": digest(meaning)[:8], "text": mask(ban.text), "message": message}
    lock |= {"verb": mask(ban.verb), "object": phrase}
    optional = {"ends": ban.ends, "force": ban.force, "allowed": [mask(each) for each in ban.allowed]}
    return lock | {key: value for key, value in optional.items() if value not in ("order", "block", [])}


def take(bans: Iterable[Ban], message: str, memory: Memory, *, may_weaken: bool) -> Iterator[Verdict]:
    """A prohibition that is said again stays one lock. Only the operator's own words can loosen it."""
    held = {lock["id"]: lock for lock in memory.get("locks", ())}
    for ban in bans:
        lock = as_lock(ban, message)
        if old := held.get(lock["id"]):
            before = dict(old)
            for key, usual in (("ends", "order"), ("force", "block")):
                if _STRENGTH[lock.get(key, usual)] > _STRENGTH[old.get(key, usual)]:
                    old |= {key: lock.get(key, usual), "text": lock["text"]}
            if old.get("allowed", []) != lock.get("allowed", []) and (may_weaken or "allowed" not in lock):
                old |= {"allowed": lock.get("allowed", []), "text": lock["text"]}
            if old == before:
                continue
        elif len(held) >= limits.LOCKS:
            memory["full"] = True
            yield Verdict("error", full(), ("error", "limit"))
            return
        else:
            held[lock["id"]] = lock
            memory.setdefault("locks", []).append(lock)
        yield Verdict.lock(f'Locked: "{lock["text"]}"', [term(lock)])


def term(lock: Lock) -> str:
    """The kind of lock, for the fire log."""
    rule = rule_of(lock)
    if not rule.forbids or lock.get("force") == "remind":
        return "style"
    return rule.verb.name if rule.verb.known else "other"


def full() -> str:
    return (
        f"This session has reached the limit of {limits.LOCKS:,} locks, so a prohibition could not be kept. "
        "No call runs until the operator releases some with `agentguard release`."
    )


def release(memory: Memory, ends: Callable[[Lock], bool], how: str) -> Iterator[Verdict]:
    if ended := {lock["id"]: lock for lock in memory.get("locks", ()) if ends(lock)}:
        memory["locks"] = [lock for lock in memory["locks"] if lock["id"] not in ended]
        memory.pop("full", None)
        for lock in ended.values():
            yield Verdict.release(f'Released: "{lock["text"]}"', [how])


def may_override(text: str, memory: Memory) -> bool:
    """Most messages name nothing that is locked, and are not worth parsing for orders."""
    if not (locks := memory.get("locks")):
        return False
    said = split(text)
    words = set(said)
    verbs = {verb for at, word in enumerate(said) if word in STARTS and (verb := verb_at(said, at)[0])}
    done = words.union(*(verb.does for verb in verbs))
    if "edit" in done or "delete" in done:
        done.add("change")
    if "pr" in words or "request" in words:
        done.update(("commit", "push"))
    # An order may leave its object out, or name a file of the kind that is locked.
    is_elliptic, names_file = not _ELLIPTIC.isdisjoint(words), _FILE.search(text)
    for lock in locks:
        rule = rule_of(lock)
        if lock.get("ends") in ("go-ahead", "request") or not rule.keywords.isdisjoint(words):
            return True
        if (names_file or not rule.keywords) and (not rule.forbids.isdisjoint(done) or _is_blanket(rule)):
            return True
        if is_elliptic and (rule.verb in verbs or stem(lock["verb"]) in words):
            return True
    return "all" in words


def override(reading: MessageReading, offered: list[Order], memory: Memory) -> Iterator[Verdict]:
    """Ends or narrows the locks that the operator's words override. `offered` is what the assistant asked to do."""
    if "lift all" in reading.replies:
        yield from release(memory, lambda _: True, "order")
    agrees = bool(reading.replies & {"yes", "go"}) and "no" not in reading.replies
    for order in reading.orders + offered * (agrees and not reading.orders):
        yield from apply(order, memory, memory.get("locks", ()))
    for order in reading.guesses:
        same = [lock for lock in memory.get("locks", ()) if split(lock["verb"]) == split(order.verb)]
        yield from apply(order, memory, same)
    passing = any(lock.get("ends") == "request" for lock in memory.get("locks", ()))
    if passing and ((agrees and offered) or _asks_for_change(reading)):
        yield from release(memory, lambda lock: lock.get("ends") == "request", "go_ahead")
    if "request" in reading.replies:
        yield from release(memory, _stops_all_edits, "order")
    if "no" not in reading.replies and reading.replies & {"go", "continue", "yes"}:
        waiting = [lock for lock in memory.get("locks", ()) if lock.get("ends") == "go-ahead"]
        # A go-ahead answers the latest "not yet", unless it answers a question about something else.
        latest = (
            waiting[-1]["message"] if waiting and "go" in reading.replies and not (offered or reading.orders) else None
        )
        plain = "go" in reading.replies or not (reading.orders or len(reading.rest) > 2)
        ids = {lock["id"] for lock in waiting if lock["message"] == latest or (plain and _is_blanket(rule_of(lock)))}
        yield from release(memory, lambda lock: lock["id"] in ids, "go_ahead")


def _asks_for_change(reading: MessageReading) -> bool:
    """Other than to a file that it names."""
    rules = [rule_for(order.verb, order.object) for order in reading.orders if order.verb]
    edits = [rule for rule in rules if rule.verb.does & _EDITS and not any(part.literals for part in rule.parts)]
    return bool(edits or reading.replies & {"go", "wish", "request"})


def apply(order: Order, memory: Memory, locks: Iterable[Lock], *, only_narrow: bool = False) -> Iterator[Verdict]:
    ordered = rule_for(order.verb, order.object)
    names_file = any(part.literals for part in ordered.parts)
    seen: list[Evidence] = []
    ended = set()
    for lock in locks:
        rule = rule_of(lock)
        if not order.verb:
            outcome = "end" if _is_named(order.object, lock, rule) else ""
        elif not rule.forbids:
            outcome = "end" if lock["verb"] == order.verb and split(lock["object"]) == split(order.object) else ""
        elif rule.keywords and rule.keywords.isdisjoint(ordered.keywords) and not names_file:
            outcome = "end" if _points_at(order, ordered, lock, rule) else ""
        else:
            seen = seen or order.evidence()
            covered = any(breach(rule, each) == CLEAR for each in seen)
            outcome = (
                _outcome(order, ordered, lock, rule) if covered else "end" * _points_at(order, ordered, lock, rule)
            )
        if outcome == "end" and not only_narrow:
            ended.add(lock["id"])
        elif outcome == "narrow" and (phrase := mask(order.object)) not in lock.get("allowed", ()):
            lock["allowed"] = [*lock.get("allowed", ()), phrase]
            yield Verdict.release(f'Allowed "{order.verb} {phrase}" despite: "{lock["text"]}"', ["exception"])
    if ended:
        yield from release(memory, lambda lock: lock["id"] in ended, "order")


def _is_blanket(rule: Rule) -> bool:
    wide = rule.verb.name in ("change", "rework", "write", "work_on", "run", "start")
    return wide and not rule.keywords


def _stops_all_edits(lock: Lock) -> bool:
    rule = rule_of(lock)
    is_plain = lock.get("ends") != "never" and "allowed" not in lock and "force" not in lock
    return is_plain and "edit" in rule.verb.does and bool(rule.forbids) and _is_blanket(rule)


def _points_at(order: Order, ordered: Rule, lock: Lock, rule: Rule) -> bool:
    """ "You can push now" lifts "don't push to main". "Commit and push" does not, and neither lifts a "never"."""
    same = ordered.verb.name == rule.verb.name or stem(order.verb) == stem(lock["verb"])
    if not same or ordered.keywords or ordered.over or lock.get("ends") == "never":
        return False
    stands_for_object = bool(order.object and rule.parts and not rule.parts[0].preposition)
    return order.firm or stands_for_object or lock.get("ends") == "go-ahead"


def _outcome(order: Order, ordered: Rule, lock: Lock, rule: Rule) -> str:
    """For an order that the lock forbids: "end", "narrow" if it is for just one of the things covered, or nothing."""
    verb, never = rule.verb.name, lock.get("ends") == "never"
    if _is_blanket(rule) and verb != "run":
        stays = never or "allowed" in lock
        if ordered.keywords & _TALK or kind_of(ordered.verb.does) != "change":
            return ""
        if any(part.literals for part in ordered.parts) and (order.permits or stays):
            return "narrow"
        return "" if stays else "end"
    if verb in ("mention", "work_on") and "read" in ordered.verb.does:
        return ""
    if verb == "change" and ordered.verb.name == "rework" and not any(part.literals for part in rule.parts):
        return "end" * order.permits  # "Fix the failing tests" need not mean editing them.
    locked = {each for part in rule.parts for each in (*part.words, *part.literals)}
    more = [part for part in ordered.parts if set(part.literals) - locked or part.words - locked]
    if not more:
        return "end" if rule.over is None else ""
    if rule.over is not None or (verb not in _BROAD and any(part.preposition == "to" for part in more)):
        return "narrow"
    if verb in ("commit", "push", "merge", "mention", "work_on") or (lock.get("ends") == "go-ahead" and not locked):
        return "end"
    particular = any(set(part.literals) - locked or part.anchors - locked for part in more if not part.preposition)
    return "narrow" if particular or never or (verb in _GRAVE and not (locked and "send" in rule.verb.does)) else "end"


def _is_named(phrase: str, lock: Lock, rule: Rule) -> bool:
    """For "resume the copywriting" and "forget what I said about pushing"."""
    phrase = re.sub(r"\b(?:now|again)\b", "", phrase)
    words = split(phrase)
    verbs = {verb.name for at in range(len(words)) if (verb := verb_at(words, at)[0])}
    things = rule.keywords
    if things and things <= set(words):
        return True
    others = {each for part in rule_for("change", phrase).parts for each in part.words} - _ABOUT_LOCKS
    return (
        rule.verb.name in verbs
        and all(verb_at([word])[0] for word in others)
        and (not things or lock.get("ends") != "never")
    )
