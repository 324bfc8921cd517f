"""Test a guard as a conversation. You speak for the operator, the model and the tools; the guards are real."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agentguard.config.switches import Mode, write_mode
from agentguard.fires import Fire
from agentguard.live.guards import Guards, runtime_of
from agentguard.messages import text_of

__all__ = ["Chat", "ManualClock", "Outcome"]


class ManualClock:
    """A clock that moves only when something sleeps."""

    def __init__(self, start: float = 1_800_000_000) -> None:
        self._now = start
        self._due: list[tuple[float, Callable[[], object]]] = []

    def time(self) -> float:
        return self._now

    def sleep(self, seconds: float, /) -> None:
        end = self._now + seconds
        while self._due and self._due[0][0] <= end:
            self._now, action = self._due.pop(0)
            action()
        self._now = end

    def after(self, seconds: float, action: Callable[[], object]) -> None:
        """Runs `action` once that much time has passed, even in the middle of a guard's wait."""
        self._due.append((self._now + seconds, action))
        self._due.sort(key=lambda due: due[0])


@dataclass
class Outcome:
    """What one step of a chat led to."""

    id: str = ""  # Of the message.
    fires: list[Fire] = field(default_factory=list)
    prompt: str = ""  # All that the model was last shown, hidden cards included.
    text: str = ""  # The reply as delivered, or the call's result.
    args: dict[str, Any] | None = None  # What the tool ran with. None if it did not run.

    @property
    def actions(self) -> list[str]:
        """The actions that took effect. Fires in shadow are left out."""
        return [fire.action for fire in self.fires if fire.mode == "on"]

    @property
    def allowed(self) -> bool:
        return self.args is not None

    @property
    def blocked(self) -> bool:
        return "block" in self.actions

    @property
    def held(self) -> bool:
        return "hold" in self.actions and not self.blocked


class _Shown(Exception):
    """Ends a step as soon as the model has seen its prompt."""


class Chat:
    """A session in a workspace, usually pytest's `tmp_path`. `options` go to `Guards`."""

    def __init__(self, workspace: str | os.PathLike[str], *, session: str = "test", **options: Any) -> None:
        self.workspace = Path(workspace)
        self.session = session
        self.clock = ManualClock()
        self.fires: list[Fire] = []
        self.messages: list[dict[str, Any]] = []
        self._options = options
        self._count = 0
        self.restart()

    def card(self, name: str, kind: str | None = None, *, mode: Mode = "on", body: str = "", **options: Any) -> None:
        """Writes a card, of the kind with the same name unless one is given, and switches it."""
        path = self.workspace / "cards" / f"{name}.md"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"---\n{json.dumps({'kind': kind or name, 'options': options})}\n---\n{body}\n", "utf-8")
        self.switch(name, mode)
        self.restart()

    def switch(self, card: str, mode: Mode) -> None:
        write_mode(self.guards.workspace, card, mode)
        runtime_of(self.guards).engine(refresh=True)

    def restart(self) -> None:
        """Drops everything but the files and the messages, as a new process would."""
        self.guards = Guards(self.workspace, clock=self.clock, on_fire=self.fires.append, **self._options)

    def summarise(self, summary: str = "Summary of the conversation so far.") -> None:
        self.messages[:] = [{"id": self._id(), "role": "user", "content": summary, "machine": True}]

    def say(self, text: str, *, speech: bool = False) -> Outcome:
        """The operator's message."""
        id = self._id()
        self.messages.append({"id": id, "role": "user", "content": text, "source": "speech" if speech else None})
        return self._step(id, [])

    def refine(self, message: Outcome, text: str) -> None:
        """A later transcription of what `say` returned."""
        self.guards.refine(self.session, message.id, text)

    def reply(self, *drafts: str) -> Outcome:
        """The model's reply. Further drafts are its answers when one is sent back; the last is repeated."""
        return self._step(self._id(), [{"role": "assistant", "content": draft} for draft in drafts])

    def call(
        self, tool: str, /, *, returns: str = "ok", answer: Mapping[str, Any] | None = None, **args: Any
    ) -> Outcome:
        """The model's tool call. `answer` is the operator's decision on a hold, such as {"type": "approve"}."""
        start, id = len(self.fires), self._id()
        calls = [{"id": f"{id}-call", "name": tool, "args": args}]
        outcome = self._step(id, [{"role": "assistant", "content": "", "tool_calls": calls}])

        def run(**given: Any) -> str:
            outcome.args = given
            return returns

        session = self.guards.session(self.session, ask=(lambda _: {"decisions": [answer]}) if answer else None)
        named = {name for card in runtime_of(self.guards).engine().cards_on for name in card.tools}
        if results := session.run_tools(self.messages[-1], dict.fromkeys({tool, *named}, run)):
            self.messages += results
            outcome.text, outcome.prompt = results[0]["content"], self._step(id, []).prompt
        outcome.fires = self.fires[start:]
        return outcome

    def _id(self) -> str:
        self._count += 1
        return f"t{self._count}"

    def _step(self, id: str, drafts: list[dict[str, Any]]) -> Outcome:
        start, outcome = len(self.fires), Outcome(id)

        def model(prompt: list[dict[str, Any]]) -> dict[str, Any]:
            outcome.prompt = "\n".join(text_of(message.get("content")) for message in prompt)
            if not drafts:
                raise _Shown
            return {"id": id} | (drafts.pop(0) if len(drafts) > 1 else drafts[0])

        try:
            self.messages.append(self.guards.session(self.session).respond(self.messages, model))
            outcome.text = self.messages[-1]["content"]
        except _Shown:
            pass
        outcome.fires = self.fires[start:]
        return outcome
