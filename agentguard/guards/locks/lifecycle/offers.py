"""Reads what the assistant last asked, which is what a bare "yes" or "no" is about."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from agentguard.guards.locks.lifecycle.lifting import ANY_LIFTING_VERB, LIFTING_VERB, LOCK_NAME
from agentguard.guards.locks.lifecycle.lock import Lock
from agentguard.guards.locks.lifecycle.topics import LOCK_ID
from agentguard.guards.locks.parse.words import grammar
from agentguard.language.screening import Screened
from agentguard.language.stems import split
from agentguard.language.vocabulary import SHIPPED_WORDS
from agentguard.privacy import mask
from agentguard.support.patterns import straighten

_READ_CHARS = 3000  # How much of the end of a reply is read.
_MOST_ACTIONS = 6
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_INVITES_AN_ANSWER = Screened(
    [
        r"""\?|\bconfirm\b|\b(?:say|reply|type|answer)(?: with)? \W?(?:yes|so|the word|go)
    |\bif you(?:'d| would)? (?:like|want|wish|prefer|agree|approve)|\b(?:let me know|tell me) (?:if|whether)
    |\bwhen(?:ever)? you(?: are|'re ready| want| say)"""
    ]
)
_ACTION = r"(?P<action>(?:[^?.!:\n(]|\.\w){1,200})"
_PROPOSAL = grammar(
    rf"""\b(?:(?:shall|should|can|may) (?:I|we)|(?:want|like|wish|prefer)(?: me| us)? to|ok(?:ay)? (?:to|if I)
    |ready (?:for me )?to|approve to|I (?:can|could|will)|I'll|I(?:'m| am) (?:going|about) to)
    (?: now| then| also| just| still)? (?!not\b|never\b){_ACTION}"""
)
# A summary that is put up for confirmation may name its action with a noun.
_SUMMARY = grammar(rf"\b(?:action(?: to be \w+)?: |to confirm\W+you(?:'re| are) )(?!not\b){_ACTION}")
_POLITE_END = grammar(
    r",? (?:for you|if you(?:'d| would)? (?:like|want|wish|prefer|confirm|agree)|when(?:ever)? you)\b.*"
)
_JUST_PROCEED = grammar(
    r"(?:proceed|go ahead|continue|do (?:it|that|so))(?: with (?:it|th(?:is|at|ese)(?: \w+)?|the (?:plan|above)))?\W*"
)
_ASKS_TO_CONFIRM = grammar(
    r"""\b(?:confirm|proceed|go ahead|do (?:it|that|so)\?|green ?light|correct|(?:sound|look)s? (?:good|right|ok)
    |ok(?:ay)?\?)"""
)
_OFFERS_TO_LIFT = Screened(
    [
        rf"""\b(?:(?:{ANY_LIFTING_VERB}|lifting|removing|suspend|raise) (?:\S+ ){{0,4}}?(?:{LOCK_NAME})s?\b(?! file)
    |(?:{LIFTING_VERB})(?:ing)? (?:it|that|this)|(?:{LOCK_NAME}|it) (?:\w+ ){{0,2}}(?:lifted|waived)
    |(?:{LOCK_NAME}) (?:\w+ ){{0,2}}(?:removed|released|dropped))"""
    ]
)
_OFFERS_TO_REMOVE_IT = grammar(rf"\b(?:{ANY_LIFTING_VERB}) (?:it|that)\b")
_SPEAKS_OF_A_LOCK = Screened(
    [
        rf"""\b(?:(?:your|the|that|this|a) (?:\S+ ){{0,3}}?(?:{LOCK_NAME})s?|blocked|locked
        |you (?:said|told me|asked me))\b"""
    ]
)
_THEIR_LOCK = grammar(rf"\b(?:your (?:\S+ ){{0,3}}?(?:{LOCK_NAME})|lock|restriction|you (?:said|told me|set))\b")
_BARE_LOCK = grammar(rf"\b(?:(?:your|the|that|this) (?:{LOCK_NAME})s?\b(?! (?:on|in|from|of))|(?:{LIFTING_VERB}))")
_NAMES_A_LOCK = Screened([rf"\b(?:{LOCK_NAME})s?\b"])
_SET_BY_THEM = Screened([rf"\b(?:your (?:\S+ ){{0,3}}?(?:{LOCK_NAME})|you (?:said|told me|asked me|set))\b"])
_CODE_SENSES = SHIPPED_WORDS.stems("lifting.code_senses")
_LIST_ITEM = re.compile(rf"^[ #*-]{{0,6}}(?:Option )?(?P<label>[1-6A-F])[.):] {_ACTION}", re.MULTILINE)
# A numbered list with nothing after it but a short question is what the assistant is about to do.
_ENDS_IN_STEPS = re.compile(r"\n *[2-6][.)] .*\s+.{1,40}\?\W*$")
_PICK = grammar(r"(?:(?:ok|yes|let'?s|do|go|run|with|the|option|number),? )*#?(?P<label>[1-6a-f])(?:,? please)?[.!]?")
# A yes takes up the proposal before these words, which only leave room for another answer.
_OR_SOMETHING_ELSE = grammar(
    r""",? or (?:tell me|let me know|(?:do|would|did) you (?:prefer|rather|want to|like to)|is there|anything|something
    |leave (?:it|them)|wait|hold|pause)\b.*"""
)
_ALTERNATIVE = grammar(r"(?<!yes) or (?!not?\b)")


class Offer(NamedTuple):
    """The question that a reply ended with.

    Attributes:
        actions: What the assistant will do on a "yes". Empty if it asked something else.
        lifts: Whether it offered to lift a lock.
        to_proceed: Whether it asked only for a go-ahead, or to confirm.
        choices: The items of a numbered list that it gave to choose from.
    """

    actions: tuple[str, ...] = ()
    lifts: bool = False
    to_proceed: bool = False
    choices: tuple[str, ...] = ()

    @classmethod
    def from_stored(cls, stored: str | dict[str, Any]) -> "Offer":
        """The offer in a session's memory, where the first release kept one action as text."""
        if isinstance(stored, str):
            return cls((stored,))
        return cls(tuple(stored["actions"]), stored["lifts"], stored["to_proceed"], tuple(stored["choices"]))

    def stored(self) -> dict[str, Any]:
        """The offer as plain JSON."""
        return {**self._asdict(), "actions": list(self.actions), "choices": list(self.choices)}

    def chosen(self, answer: str) -> "Offer | None":
        """The offer to do the item that an answer such as "option 2" picks, if it picks one."""
        picked = _PICK.fullmatch(answer.strip())
        if not picked or (place := _place(picked["label"])) >= len(self.choices):
            return None
        choice = self.choices[place]
        return Offer((choice,), lifts=bool(_OFFERS_TO_LIFT.search(choice) and _BARE_LOCK.search(choice)))


def offer_in(reply: str, locks: Sequence[Lock]) -> Offer | None:
    """What a reply asks the operator, or None if it asks nothing."""
    ending = _ending(reply)
    question = _question_in(ending)
    if not question:
        return None
    question = _OR_SOMETHING_ELSE.sub("?", question)
    if _ALTERNATIVE.search(question):
        return Offer(choices=_choices(ending) if locks else ())
    proposed = _proposed(question)
    to_proceed = not proposed and _ASKS_TO_CONFIRM.search(question) is not None
    if proposed:
        return Offer(proposed, lifts=_offers_to_lift(question, ending, locks))
    described = " ".join(_SENTENCE_END.split(ending)[-3:]) if to_proceed and locks else question
    actions = _described(ending) if to_proceed and locks else ()
    return Offer(actions, _offers_to_lift(described, ending, locks), to_proceed, _choices(ending) if locks else ())


def speaks_of_code(reply: str) -> bool:
    """Whether a reply speaks of a lock or a rule that is not the operator's: a mutex, or a linter's rule."""
    ending = _ending(reply)
    if not _NAMES_A_LOCK.search(ending) or _SET_BY_THEM.search(ending) or LOCK_ID.search(ending):
        return False
    return not _CODE_SENSES.isdisjoint(split(ending))


def locks_spoken_of(reply: str, locks: Sequence[Lock]) -> list[str]:
    """The ids of the locks that a reply speaks of: by id, or else those that share the most words with it."""
    ending = _ending(reply)
    if not _SPEAKS_OF_A_LOCK.search(ending) and not _OFFERS_TO_LIFT.search(ending):
        return []
    ids = set(LOCK_ID.findall(ending))
    if quoted := [lock.id for lock in locks if lock.id in ids]:
        return quoted
    sentences = _SENTENCE_END.split(ending)
    telling = [each for each in sentences if _SPEAKS_OF_A_LOCK.search(each) or _OFFERS_TO_LIFT.search(each)]
    words = set(split(" ".join(telling)))
    shared = {lock.id: _words_shared(lock, words) for lock in locks}
    most = max(shared.values(), default=0)
    return [id for id, count in shared.items() if count == most > 0][-1:]


def _question_in(reply: str) -> str:
    """The last sentence that asks. "Shall I push? Let me know if you need more" asks whether to push."""
    mark = reply.rfind("?")
    if mark >= 0:
        line = reply[reply.rfind("\n", 0, mark) + 1 :].partition("\n")[0]
        *earlier, last = [each for each in _SENTENCE_END.split(line) if "?" in each]
        return f"{earlier[-1].rstrip('?')}, {last}" if earlier and last.startswith("Or ") else last
    if not _INVITES_AN_ANSWER.candidates(reply):
        return ""
    return next(filter(_INVITES_AN_ANSWER.search, reversed(_SENTENCE_END.split(reply))), "")


def _words_shared(lock: Lock, words: set[str]) -> int:
    return len(words & (lock.rule.keywords | set(split(lock.rule.verb.name))))


def _ending(reply: str) -> str:
    return straighten(reply[-_READ_CHARS:]).replace("**", "").rstrip("\n")


def _choices(reply: str) -> tuple[str, ...]:
    """The items of the reply's last list."""
    items: list[str] = []
    for item in _LIST_ITEM.finditer(reply):
        items = [*items[: _place(item["label"])], item["action"].strip()]
    return tuple(map(mask, items))


def _place(label: str) -> int:
    return int(label) - 1 if label.isdigit() else ord(label.lower()) - ord("a")


def _proposed(text: str) -> tuple[str, ...]:
    actions = [_POLITE_END.sub("", found["action"]).strip() for found in _PROPOSAL.finditer(text)]
    return tuple(mask(action) for action in actions[-_MOST_ACTIONS:] if not _JUST_PROCEED.fullmatch(action))


def _described(reply: str) -> tuple[str, ...]:
    summarised = (mask(f"proceed with {found['action']}") for found in _SUMMARY.finditer(reply))
    steps = _choices(reply) if _ENDS_IN_STEPS.search(reply[-300:]) else ()
    return (*_proposed(reply), *summarised, *steps)[-_MOST_ACTIONS:]


def _offers_to_lift(question: str, reply: str, locks: Sequence[Lock]) -> bool:
    """ "Shall I remove the rate limit?" is about the code, unless the operator's lock is on that."""
    if not locks or speaks_of_code(reply):
        return False
    if _OFFERS_TO_LIFT.search(question):
        return bool(_BARE_LOCK.search(question) or _THEIR_LOCK.search(question) or locks_spoken_of(question, locks))
    removal = _OFFERS_TO_REMOVE_IT.search(question)
    if not removal or not _THEIR_LOCK.search(reply):
        return False
    # After "don't delete a.txt", "shall I remove it?" is about the file.
    return not any(lock.rule.verb.name in ("delete", "drop", "cancel", "release") for lock in locks)
