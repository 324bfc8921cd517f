"""Test a guard as a conversation. You speak for the operator, the model and the tools; the guards are real."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agentguard.config.switches import Mode
from agentguard.fires import Fire
from agentguard.live.guards import Guards, runtime_of
from agentguard.live.recheck import is_rechecking
from agentguard.messages import text_of

__all__ = ["Chat", "ManualClock", "Outcome"]


class ManualClock:
    """A clock for `Guards(clock=...)` that moves only when something sleeps. `start` is in epoch seconds."""

    def __init__(self, start: float = 1_800_000_000) -> None:
        self._now = start
        self._due: list[tuple[float, Callable[[], object]]] = []

    def time(self) -> float:
        """The present, in epoch seconds."""
        return self._now

    def sleep(self, seconds: float, /) -> None:
        """Moves the clock on at once, running whatever falls due on the way."""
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
    """What one step of a `Chat` led to.

    Attributes:
        id: The id of the step's message.
        fires: The fires that it raised.
        prompt: All that the model was last shown, hidden cards included.
        text: The reply as it was delivered, or the call's result.
        args: The arguments with which the tool ran, or None if it did not run.
    """

    id: str = ""
    fires: list[Fire] = field(default_factory=list)
    prompt: str = ""
    text: str = ""
    args: dict[str, Any] | None = None

    @property
    def actions(self) -> list[str]:
        """The actions that took effect. Fires in shadow are left out."""
        return [fire.action for fire in self.fires if fire.mode == "on"]

    @property
    def allowed(self) -> bool:
        """Whether the tool ran."""
        return self.args is not None

    @property
    def blocked(self) -> bool:
        """Whether a card that is on blocked the call."""
        return "block" in self.actions

    @property
    def held(self) -> bool:
        """Whether a card that is on held the call and none blocked it. If the hold was approved, it is allowed too."""
        return "hold" in self.actions and not self.blocked


class _PromptShown(Exception):
    """Ends a step as soon as the model has seen its prompt."""


class Chat:
    """One session with real guards, in which a test plays every part. Each step returns an `Outcome`.

    Args:
        workspace: A folder to keep cards and state in, usually pytest's `tmp_path`.
        session: The session's id.
        context: The run's context, as rules read it.
        live: Whether it writes to the workspace's fire log and receipt log, as an agent does.
        **options: Passed on to `Guards`.

    Attributes:
        guards: The guards.
        clock: Their `ManualClock`, so that a wait takes no time.
        fires: Every fire so far.
        messages: The thread so far.

    Example:
        >>> chat = Chat(tmp_path)
        >>> chat.say("Never push to main.")
        >>> assert chat.call("bash", command="git push origin main").blocked
    """

    def __init__(
        self,
        workspace: str | os.PathLike[str],
        *,
        session: str = "test",
        context: Mapping[str, Any] | None = None,
        live: bool = False,
        **options: Any,
    ) -> None:
        self.workspace = Path(workspace)
        self.session = session
        self.clock = ManualClock()
        self.fires: list[Fire] = []
        self.messages: list[dict[str, Any]] = []
        self._context = context
        self._live = live
        self._options = options
        self._count = 0
        self.restart()

    def card(self, name: str, kind: str | None = None, *, mode: Mode = "on", body: str = "", **options: Any) -> None:
        """Writes a card into the workspace, and switches it.

        Args:
            name: The card's name.
            kind: Its kind, if that is not its name.
            mode: The mode to switch it to.
            body: The text that the model is shown.
            **options: The guard's options.
        """
        path = self.workspace / "cards" / f"{name}.md"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"---\n{json.dumps({'kind': kind or name, 'options': options})}\n---\n{body}\n", "utf-8")
        self.restart()  # This raises the card's fault, if it has one.
        self.switch(name, mode)

    def switch(self, card: str, mode: Mode) -> None:
        """Switches a card `on`, `off` or to `shadow`, with effect from the next step."""
        self.guards.switch(card, mode)
        runtime_of(self.guards).engine(refresh=True)

    def restart(self) -> None:
        """Drops everything but the files and the messages, as a new process would."""
        self.guards = Guards(self.workspace, clock=self.clock, on_fire=self.fires.append, **self._options)
        runtime_of(self.guards).logs_fires = self._live

    def summarise(self, summary: str = "Summary of the conversation so far.") -> None:
        """Replaces every message with a summary, as a host does with a long thread."""
        self.messages[:] = [{"id": self._id(), "role": "user", "content": summary, "machine": True}]

    def say(self, text: str, *, speech: bool = False, recheck: str = "A scripted answer.") -> Outcome:
        """Sends a message as the operator.

        Args:
            text: Their words.
            speech: Whether they count as spoken.
            recheck: What the model answers, if a card has it re-check its last reply.
        """
        id = self._id()
        self.messages.append({"id": id, "role": "user", "content": text, "source": "speech" if speech else None})
        return self._step(id, [], recheck)

    def refine(self, message: Outcome, text: str) -> None:
        """Sends a later transcription of a message. `message` is what `say` returned for it."""
        self.guards.refine(self.session, message.id, text)

    def reply(self, *drafts: str) -> Outcome:
        """Replies as the model. Each further draft is its answer when one is sent back, and the last is repeated."""
        return self._step(self._id(), [{"role": "assistant", "content": draft} for draft in drafts])

    def call(
        self, tool: str, /, *, returns: str = "ok", answer: Mapping[str, Any] | None = None, **args: Any
    ) -> Outcome:
        """Calls a tool as the model.

        Args:
            tool: The tool's name.
            returns: What the tool returns if it runs.
            answer: The operator's decision if the call is held, such as `{"type": "approve"}`. Without one, a held
                call is refused.
            **args: The call's arguments.
        """
        start, id = len(self.fires), self._id()
        calls = [{"id": f"{id}-call", "name": tool, "args": args}]
        outcome = self._step(id, [{"role": "assistant", "content": "", "tool_calls": calls}])

        def run(**given: Any) -> str:
            outcome.args = given
            return returns

        ask = (lambda _: {"decisions": [answer]}) if answer else None
        session = self.guards.session(self.session, ask=ask, context=self._context)
        named = {name for card in runtime_of(self.guards).engine().cards_on for name in card.tools}
        if results := session.run_tools(self.messages[-1], dict.fromkeys({tool, *named}, run)):
            self.messages += results
            outcome.text, outcome.prompt = results[0]["content"], self._step(id, []).prompt
        outcome.fires = self.fires[start:]
        return outcome

    def _id(self) -> str:
        self._count += 1
        return f"t{self._count}"

    def _step(self, id: str, drafts: list[dict[str, Any]], recheck: str = "") -> Outcome:
        start, outcome = len(self.fires), Outcome(id)

        def model(prompt: list[dict[str, Any]]) -> dict[str, Any]:
            if is_rechecking():
                return {"role": "assistant", "content": recheck}
            outcome.prompt = "\n".join(text_of(message.get("content")) for message in prompt)
            if not drafts:
                raise _PromptShown
            return {"id": id} | (drafts.pop(0) if len(drafts) > 1 else drafts[0])

        try:
            self.messages.append(self.guards.session(self.session, context=self._context).respond(self.messages, model))
            outcome.text = self.messages[-1]["content"]
        except _PromptShown:
            pass
        outcome.fires = self.fires[start:]
        return outcome
