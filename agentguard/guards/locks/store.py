"""Takes and ends locks in a session's memory."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

from agentguard import limits
from agentguard.events import Memory
from agentguard.guards.effects.verbs import kind_of, verb_at
from agentguard.guards.effects.words import split, stems, wordset
from agentguard.guards.locks.directives import Ban
from agentguard.guards.locks.matching import CLEAR, breach
from agentguard.guards.locks.reading import Order, Reading
from agentguard.guards.locks.targets import Rule, rule_for
from agentguard.privacy import mask
from agentguard.storage import digest
from agentguard.verdicts import Verdict

# The keys are id, text, message, verb and object; and ends, force and allowed where they differ from Ban's defaults.
Lock: TypeAlias = dict[str, Any]

_STRENGTH = {"remind": 0, "ask": 1, "block": 2, "go-ahead": 0, "order": 1, "never": 2}
_TALK = stems("plan summary list explanation proposal outline overview me answer sense")
_ABOUT_LOCKS = stems("ban freeze restriction lock hold rule instruction not about no earlier")
_GRAVE = wordset("delete drop send email contact pay refund cancel restart stop post")


def rule_of(lock: Lock) -> Rule:
    return rule_for(lock["verb"], lock["object"])


def as_lock(ban: Ban, message: str) -> Lock:
    phrase = mask(ban.object)
    rule = rule_for(ban.verb, phrase)
    parts = [(sorted(part.words), part.literals, part.kind, part.hour) for part in rule.parts]
    meaning = (rule.verb.name, parts, rule.over) if rule.forbids and ban.force != "remind" else mask(ban.text).lower()
    lock: Lock = {"id": digest(meaning)[:6], "text": mask(ban.text), "message": message}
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
        yield Verdict.lock(f'Locked: "{lock["text"]}"', [rule_of(lock).verb.name if rule_of(lock).forbids else "style"])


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


def override(reading: Reading, offered: list[Order], memory: Memory) -> Iterator[Verdict]:
    """Ends or narrows the locks that the operator's words override. `offered` is what the assistant asked to do."""
    if "lift all" in reading.replies:
        yield from release(memory, lambda _: True, "order")
    agrees = bool(reading.replies & {"yes", "go"}) and "no" not in reading.replies
    for order in reading.orders + offered * (agrees and not reading.orders):
        yield from apply(order, memory, memory.get("locks", ()))
    if "no" not in reading.replies and reading.replies & {"go", "continue", "yes"}:
        waiting = [lock for lock in memory.get("locks", ()) if lock.get("ends") == "go-ahead"]
        # A go-ahead answers the latest "not yet", unless it answers a question about something else.
        latest = (
            waiting[-1]["message"] if waiting and "go" in reading.replies and not (offered or reading.orders) else None
        )
        plain = "go" in reading.replies or not (reading.orders or len(reading.rest) > 2)
        ids = {lock["id"] for lock in waiting if lock["message"] == latest or (plain and _is_blanket(rule_of(lock)))}
        yield from release(memory, lambda lock: lock["id"] in ids, "go_ahead")


def apply(order: Order, memory: Memory, locks: Iterable[Lock], *, only_narrow: bool = False) -> Iterator[Verdict]:
    seen = order.evidence() if order.verb else []
    reach = frozenset[str]().union(*(each.reach | each.effect.actions for each in seen))
    ended = set()
    for lock in locks:
        rule = rule_of(lock)
        if not order.verb:
            outcome = "end" if _is_named(order.object, lock, rule) else ""
        elif rule.forbids.isdisjoint(reach):
            same = not rule.forbids and lock["verb"] == order.verb and split(lock["object"]) == split(order.object)
            outcome = "end" if same else ""
        else:
            outcome = _outcome(order, lock, rule, any(breach(rule, each) == CLEAR for each in seen))
        if outcome == "end" and not only_narrow:
            ended.add(lock["id"])
        elif outcome == "narrow" and (phrase := mask(order.object)) not in lock.get("allowed", ()):
            lock["allowed"] = [*lock.get("allowed", ()), phrase]
            yield Verdict.release(f'Allowed "{order.verb} {phrase}" despite: "{lock["text"]}"', ["exception"])
    if ended:
        yield from release(memory, lambda lock: lock["id"] in ended, "order")


def _is_blanket(rule: Rule) -> bool:
    wide = rule.verb.name in ("change", "rework", "write", "work_on", "run", "start")
    return wide and not any(part.words or part.literals for part in rule.parts)


def _outcome(order: Order, lock: Lock, rule: Rule, covered: bool) -> str:
    """ "end", "narrow" where the order is for just one of the things that the lock covers, or nothing."""
    ordered = rule_for(order.verb, order.object)
    never = lock.get("ends") == "never"
    asked = {each for part in ordered.parts for each in (*part.words, *part.literals)}
    if not covered:  # "You can push now" lifts "don't push to main". "Commit and push" does not.
        same = ordered.verb.name == rule.verb.name
        points = (
            order.firm
            or lock.get("ends") == "go-ahead"
            or (order.object and not rule.parts[:1][0].preposition if rule.parts else False)
        )
        return "end" if same and not asked and not never and points and ordered.over is None else ""
    if _is_blanket(rule) and rule.verb.name != "run":
        if asked & _TALK or kind_of(ordered.verb.does) != "change":
            return ""
        names_files = any(part.literals for part in ordered.parts)
        return (
            "narrow"
            if names_files and (order.permits or never or "allowed" in lock)
            else ""
            if never or "allowed" in lock
            else "end"
        )
    if rule.verb.name in ("mention", "work_on") and "read" in ordered.verb.does:
        return ""
    if rule.verb.name == "change" and ordered.verb.name == "rework" and not order.firm:
        # "Fix the failing tests" need not mean editing them.
        covered = any(part.literals for part in rule.parts)
    locked = {each for part in rule.parts for each in (*part.words, *part.literals)}
    more = [part for part in ordered.parts if set(part.literals) - locked or part.words - locked]
    if rule.over is not None:
        return "narrow" if more else ""
    if not covered or not more:
        return "end" if covered else ""
    if any(part.preposition == "to" for part in more) and rule.verb.name not in ("mention", "work_on", "change"):
        return "narrow"
    if rule.verb.name in ("commit", "push", "merge", "mention", "work_on") or (
        lock.get("ends") == "go-ahead" and not locked
    ):
        return "end"
    particular = any(set(part.literals) - locked or part.anchors - locked for part in more if not part.preposition)
    return "narrow" if particular or never or rule.verb.name in _GRAVE else "end"


def _is_named(phrase: str, lock: Lock, rule: Rule) -> bool:
    """For "resume the copywriting" and "forget what I said about pushing"."""
    words = split(re.sub(r"\bnow\b", "", phrase))
    verbs = {verb.name for at in range(len(words)) if (verb := verb_at(words, at)[0])}
    things = {each for part in rule.parts for each in (*part.words, *split(" ".join(part.literals)))}
    if things and things <= set(words):
        return True
    others = {each for part in rule_for("change", phrase).parts for each in part.words} - _ABOUT_LOCKS
    return (
        rule.verb.name in verbs
        and all(verb_at([word])[0] for word in others)
        and (not things or lock.get("ends") != "never")
    )
