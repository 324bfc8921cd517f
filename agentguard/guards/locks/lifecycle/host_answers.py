"""The operator's answers that some hosts pass on as the result of a tool of their own: to a plan, or to a question.

No other tool's result bears on locks. The model words both plan and choices, so these end locks and take none.
Memory keeps the call that put a plan under `plan`, and the one that put questions under `asked`.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from agentguard.events import Memory, Message, ToolCall
from agentguard.guards.locks.lifecycle import turns
from agentguard.guards.locks.lifecycle.go_aheads import passing_locks
from agentguard.guards.locks.lifecycle.orders import Order
from agentguard.guards.locks.lifecycle.reading import read_message
from agentguard.guards.locks.lifecycle.store import release
from agentguard.language.vocabulary import SHIPPED_WORDS
from agentguard.privacy import mask
from agentguard.verdicts import Verdict

# By the host's tool, the words with which its result starts when the operator has approved.
_APPROVALS: dict[str, str] = SHIPPED_WORDS.table("plan_approvals")
_QUESTION_TOOLS = SHIPPED_WORDS.words("question_tools")
_MOST_ITEMS = 8  # Questions in a call, and choices in a question.
_LONGEST_TEXT = 1000


def note_call(call: ToolCall, memory: Memory) -> None:
    """Remembers a call that puts a plan or questions before the operator."""
    if call.name in _APPROVALS:
        memory["plan"] = {"call": call.id, "tool": call.name}
    elif call.name in _QUESTION_TOOLS and memory.get("locks"):
        memory["asked"] = {"call": call.id, "questions": _questions_in(call.args)}


def take_result(result: Message, memory: Memory) -> list[Verdict]:
    """Ends the locks that the answer ends, if this is the result of such a call."""
    if "asked" in memory and memory["asked"]["call"] == result.call:
        return list(_take_answers(result, memory.pop("asked")["questions"], memory))
    if "plan" not in memory or memory["plan"]["call"] != result.call:
        return []
    approval = _APPROVALS[memory.pop("plan")["tool"]]
    if result.error or not result.text.startswith(approval) or not memory.get("locks"):
        return []
    return release(memory, {lock.id for lock in passing_locks(memory) if not lock.allowed}, "go_ahead")


def _questions_in(args: Mapping[str, Any]) -> dict[str, dict[str, str]]:
    """Each question, with what each of its choices is said to lead to."""
    questions = {
        _text(item, "question"): {_text(each, "label"): _text(each, "description") for each in _items(item, "options")}
        for item in _items(args, "questions")
    }
    # The result quotes each question, so one that holds `"="` could pass for another's answer.
    return {} if any('"="' in question for question in questions) else questions


def _items(holder: Mapping[str, Any], key: str) -> list[Mapping[str, Any]]:
    listed = holder.get(key)
    if not isinstance(listed, list):
        return []
    return [item for item in listed[:_MOST_ITEMS] if isinstance(item, Mapping)]


def _text(item: Mapping[str, Any], key: str) -> str:
    return mask(str(item.get(key, ""))[:_LONGEST_TEXT])


def _take_answers(result: Message, questions: dict[str, dict[str, str]], memory: Memory) -> Iterator[Verdict]:
    """The result has `"QUESTION"="ANSWER"` for each. They are read as the assistant's reply and the operator's."""
    if result.error:
        return
    for question, choices in questions.items():
        _, found, rest = result.text.partition(f'"{question}"="')
        label = rest.partition('"')[0]
        if not (found and label and memory.get("locks")):
            continue
        turns.note_reply(question, memory)
        answer = label.removesuffix(" (Recommended)").removesuffix(" (recommended)")
        reading = read_message(f"{answer}.\n{choices.get(label, '')}")
        if reading.bans and not reading.orders:
            memory.pop("offer", None)
            continue
        reading.steps = [step for step in reading.steps if isinstance(step, Order)]
        verdicts = turns.apply_turn(Message(author="operator", text="", id=result.id), reading, memory)
        yield from verdicts
