"""Reads what a sub-agent's task asks for, and adds the locks to it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from agentguard.effects import Effect, task_key
from agentguard.effects.options import looks_like_file
from agentguard.effects.verbs import kind_of
from agentguard.guards.locks.lifecycle.orders import CLAUSE_BREAK, MAKING_VERBS, Order, orders_in_clause
from agentguard.guards.locks.lifecycle.work import asks_for_work, is_only_talk
from agentguard.guards.locks.match.evidence import Evidence
from agentguard.guards.locks.parse.directives import find_bans
from agentguard.guards.locks.parse.prose import GLUE, sentences
from agentguard.guards.locks.parse.words import hands_over, is_lasting
from agentguard.language.stems import split
from agentguard.language.vocabulary import SHIPPED_WORDS

_HEADING = "The operator has set these limits, for you as well:"
_LOOKING_AGENTS = SHIPPED_WORDS.stems("not_work.agents")
_NOT_THE_TASK = re.compile(rf"{_HEADING}(?:\n- .*)*|```\w*")
_SHARED_OBJECT = re.compile(r"^(\w+) and (\w+)( (?:the|all|any) [^,;]+)")  # "Drop and recreate the database."
_MEANS = re.compile(r" by (\w{3,})ing ")  # "Free space by deleting logs."
_CONDITION = re.compile(r"\b(?:when|once|if) (?:it|that|you)(?:'s|'re| is| are) \w+ ", re.IGNORECASE)
_LONG_BRIEF = 1000  # Characters. Such a task names much in passing, so only some of its orders count.
_OPENING = 4  # Sentences, with the title.
_WHOLE_OBJECT = re.compile(r"(?:the|an?|all|any|each|every\w*|it|them|this|these|your|to|into)\b|$|`|\S+[./]\w")
_FIGURE_OF_SPEECH = re.compile(r"pay (?:\w+ )?attention|wire (?!.*(?:[$€£]\d|money|funds|payment))|(?:give|tell) me\b")
_DUTY = re.compile(r"^.{0,40}?\b(?:is to|needs? to|should|must) ")


def task_evidence(dispatch: Effect) -> list[Evidence]:
    """What a dispatch's task asks for. An agent for exploring or reviewing is told of changes, and makes none."""
    only_looks = any(" " not in name and _LOOKING_AGENTS.intersection(split(name)[-1:]) for name in dispatch.names)
    asked = _asked_in(_NOT_THE_TASK.sub("", dispatch.text))
    return [each for each in asked if not (only_looks and each.effect.kind == "change")]


def _asked_in(task: str) -> Iterator[Evidence]:
    """A prohibition that it repeats asks for nothing."""
    asked = [find_bans(sentence)[1] for sentence in sentences(task, pasted=True)]
    if len(task) < _LONG_BRIEF:
        for sentence in asked:
            yield Evidence(Effect("task", frozenset(), text=sentence.replace(GLUE, " ")), is_prose=True)
        orders = [order for sentence in asked for order in _orders_in_task(sentence)]
    else:
        orders = _orders_in_brief(asked)
    for order in orders:
        yield from order.evidence()
        if "push" in order.needs:
            yield from Order("commit", "").evidence() + Order("push", "").evidence()


def with_locks(args: Mapping[str, Any], lines: Iterable[str]) -> dict[str, Any]:
    """A dispatch's arguments, with the lines that state the locks after its task, or after each of several."""
    return dict(_with_note(args, "\n".join([_HEADING, *lines])))


def _orders_in_task(sentence: str) -> Iterator[Order]:
    sentence = _SHARED_OBJECT.sub(r"\1\3 and \2\3", sentence)
    sentence = _CONDITION.sub(", ", _MEANS.sub(r", \1 ", sentence))
    for clause in CLAUSE_BREAK.split(sentence):
        yield from filter(_is_for_a_call, orders_in_clause(_DUTY.sub("", clause.strip(" .!"))))


def _is_for_a_call(order: Order) -> bool:
    """ "Write a summary" and "pay attention" only sound like changes."""
    said = f"{order.verb} {order.object}"
    if _FIGURE_OF_SPEECH.match(said):
        return False
    is_edit = not order.rule.verb.does.isdisjoint(("create", "edit")) or order.verb in MAKING_VERBS
    return not (is_edit and is_only_talk(said))


def _orders_in_brief(brief: list[str]) -> list[Order]:
    """A long brief is full of headings, quotations and points to check, and many of them start with a verb.

    Its opening says what it is for. Further on an order counts if it hands work over or, unless the brief is only for
    looking, if it is hard to take back or names a file. The sub-agent's own calls are checked in any case.
    """
    orders = [[order for order in _orders_in_task(sentence) if not order.guessed] for sentence in brief]
    opening = [order for each in orders[:_OPENING] for order in each if order.object]
    later = [order for each in orders[_OPENING:] for order in each if _WHOLE_OBJECT.match(order.object)]
    if opening and asks_for_work(f"{opening[0].verb} {opening[0].object}"):
        return opening + list(filter(_stands_out, later))
    looking = [order for order in opening if kind_of(order.rule.verb.does) != "change"]
    return looking + [order for order in opening + later if hands_over(order.verb) or order.opens_a_pr]


def _stands_out(order: Order) -> bool:
    is_on_a_file = looks_like_file(order.object.partition(" ")[0].strip("`"))
    return is_on_a_file or is_lasting(order.verb) or order.opens_a_pr or order.verb == "run"


def _with_note(value: Any, note: str) -> Any:
    if isinstance(value, str):
        return f"{value.removesuffix(note).rstrip()}\n\n{note}"
    if isinstance(value, list):
        return [item if isinstance(item, str) and " " not in item else _with_note(item, note) for item in value]
    if not isinstance(value, Mapping):
        return value
    if key := task_key(value):
        return {**value, key: _with_note(value[key], note)}
    return {key: item if isinstance(item, str) else _with_note(item, note) for key, item in value.items()}
