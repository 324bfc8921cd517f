"""Reads what a sub-agent's task asks for, and adds the locks to it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from agentguard.effects import Effect, task_key
from agentguard.guards.locks.lifecycle.orders import CLAUSE_BREAK, Order, orders_in_clause
from agentguard.guards.locks.match.evidence import Evidence
from agentguard.guards.locks.parse.directives import find_bans
from agentguard.guards.locks.parse.prose import GLUE, sentences

_HEADING = "The operator has set these limits, for you as well:"
_NOT_THE_TASK = re.compile(rf"{_HEADING}(?:\n- .*)*|```\w*")
_SHARED_OBJECT = re.compile(r"^(\w+) and (\w+)( (?:the|all|any) [^,;]+)")  # "Drop and recreate the database."
_MEANS = re.compile(r" by (\w{3,})ing ")  # "Free space by deleting logs."
_CONDITION = re.compile(r"\b(?:when|once|if) (?:it|that|you)(?:'s|'re| is| are) \w+ ", re.IGNORECASE)
_LONG_BRIEF = 1000  # Characters. Such a task names much in passing, so only its orders count.
_DUTY = re.compile(r"^.{0,40}?\b(?:is to|needs? to|should|must) ")


def task_evidence(task: str) -> Iterator[Evidence]:
    """What a dispatch's task asks for. A prohibition that it repeats asks for nothing."""
    task = _NOT_THE_TASK.sub("", task)
    for sentence in sentences(task, pasted=True):
        rest = find_bans(sentence)[1]
        if len(task) < _LONG_BRIEF:
            yield Evidence(Effect("task", frozenset(), text=rest.replace(GLUE, " ")), is_prose=True)
        for order in _orders_in_task(rest):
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
        yield from orders_in_clause(_DUTY.sub("", clause.strip(" .!")))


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
