"""The operator's prohibitions, kept as locks that stop tool calls."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from agentguard.events import Command, Event, Memory, Message, ToolCall, leaves
from agentguard.privacy import mask
from agentguard.storage import digest
from agentguard.verdicts import Verdict

_BAN = re.compile(r"\b(?:do not|don't|never|pause|exclude) (?!forget|mind|know)(.+?)(?=[.;,!]\s|[.!]?$)", re.I)
_SMALL = {"the", "to", "a", "yet", "include", "any", "it"}


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", text.lower())) - _SMALL


@dataclass(frozen=True)
class ConstraintLock:
    listens: ClassVar[frozenset[str]] = frozenset({"operator", "machine", "call"})
    inherited: ClassVar[bool] = True
    configured: ClassVar[bool] = True

    def check(self, event: Event, memory: Memory) -> Iterator[Verdict]:
        locks = memory.get("locks", [])
        if isinstance(event, ToolCall):
            said = _words(" ".join([event.name, *(str(value) for _, value in leaves(event.args))]))
            for lock in locks:
                if said.issuperset(lock["words"]):
                    yield Verdict.block(f'The operator said "{lock["text"]}".', [lock["id"]])
        elif isinstance(event, Command) and event.name == "release":
            for lock in [lock for lock in locks if event.args["lock"] in (None, lock["id"])]:
                locks.remove(lock)
                yield Verdict.release(f'Released "{lock["text"]}".', [lock["id"]])
        elif isinstance(event, Message) and (event.author == "operator" or event.refines):
            for found in _BAN.finditer(event.text):
                lock = {"id": digest(found[0])[:6], "text": mask(found[0]), "words": sorted(_words(mask(found[1])))}
                if lock not in locks:
                    memory.setdefault("locks", []).append(lock)
                    yield Verdict.lock(f'Locked "{lock["text"]}".', [str(lock["id"])])

    def remind(self, memory: Memory) -> str:
        return "\n".join(f"- {lock['text']}" for lock in memory.get("locks", ()))

    def dispatch(self, call: ToolCall, memory: Memory) -> dict[str, Any] | None:
        if memory.get("locks") and isinstance(task := call.args.get("task"), str):
            return {**call.args, "task": f"{task}\n\n{self.remind(memory)}"}
        return None
