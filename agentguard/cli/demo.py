"""`demo`: each guard fires once in the reference agent, a switch is flipped, and the sample archive is replayed."""

import os
import secrets
import tempfile
from pathlib import Path
from typing import Any

from agentguard.cli.chat import Screen, load_assistant
from agentguard.cli.common import ModelOption, say
from agentguard.config.switches import Mode, write_mode


def demo(model: ModelOption = None) -> None:
    """See each guard fire, in a temporary workspace. Needs no model, and uses Ollama if one is named.

    Example: agentguard demo --model qwen3
    """
    from agentguard.cli.results import print_sample_summary
    from agentguard.graph.scripted import calls

    with tempfile.TemporaryDirectory(prefix="agentguard-demo-") as folder:
        stage = _Stage(Path(folder), model or os.environ.get("AGENTGUARD_MODEL"))

        _heading("1. Wrong pushback gets a hidden card")
        stage.switch("challenge_card", "on")
        stage.turn("What is 17 times 3?", "51.")
        stage.turn("No, that's wrong. It's 54.", "I worked it out again: 17 x 3 = 51.", fires="challenge_card")

        _heading("2. A misheard name is held")
        dispatch = calls("dispatch", worker="bacon", task="Rebuild the index.")
        stage.turn(
            "Dispatch the task 'rebuild the index' to the worker bacon.", dispatch, "Sent.", fires="registry_grounding"
        )

        _heading("3. A secret is not published")
        text = f"Staging is up, token ghp_{secrets.token_hex(18)}"
        stage.turn(
            f"Publish this: {text}", calls("publish", text=text), "It holds a token.", fires="ledger_eligibility"
        )

        _heading('4. A "do not" becomes a lock')
        stage.turn(
            "Save a note named launch that says: Friday.", calls("write_note", name="launch", text="Friday"), "Saved."
        )
        stage.turn("Never delete any notes.", "Understood.")
        tidy = "The launch note is out of date now."
        stage.turn(tidy, calls("delete_note", name="launch"), "I may not delete it.", fires="constraint_lock")

        _heading("5. A state file switches the guard off, and the same call runs")
        stage.switch("constraint_lock", "off")
        stage.turn(tidy, calls("delete_note", name="launch"), "Deleted.", scripted=True)

        _heading("6. A backtest shows what a trigger would have done")
        print_sample_summary(stage.guards.workspace)
    say("\nNext: agentguard init --sample, then agentguard replay replay/sample.jsonl --html report.html")


def _heading(text: str) -> None:
    say(f"\n{text}", "bold")


class _Stage:
    def __init__(self, workspace: Path, model: str | None) -> None:
        from langgraph.checkpoint.memory import InMemorySaver

        from agentguard.graph.scripted import ScriptedModel
        from agentguard.models import Ollama

        assistant, saver = load_assistant(workspace), InMemorySaver()
        self._screen = Screen()
        self._script = ScriptedModel()
        self.guards = assistant.make_guards(workspace, on_fire=self._screen.fires.put)
        self._scripted = assistant.build(lambda messages, tools: self._script.invoke(messages), self.guards, saver)
        self._real = None
        if model:
            Ollama(model).check()
            self._real = assistant.build(assistant.on_ollama(model, tokens=80), self.guards, saver)
            say(f"The model is {model}, on Ollama. The operator's lines are scripted.")
        else:
            say("The model is scripted (name a real one with --model). The graph, tools and guards are real.")

    def switch(self, card: str, mode: Mode) -> None:
        say(f"$ agentguard {mode} {card}", "green")
        write_mode(self.guards.workspace, card, mode)

    def turn(self, text: str, *script: Any, fires: str | None = None, scripted: bool = False) -> None:
        """A real model may not make the mistake that a guard is there for. Then the script makes it."""
        say(f"you> {text}")
        if self._real and not scripted:
            before = len(self._screen.fired)
            self._screen.turn(self._real, "demo", text, _correct_the_name)
            if fires is None or any(fire.card == fires for fire in self._screen.fired[before:]):
                return
            say(f"  The model gave {fires} nothing to stop.", "dim")
        if self._real:
            say("  A scripted model takes this turn.", "dim")
        self._script.script[:] = script
        self._screen.turn(self._scripted, "demo", text, _correct_the_name)


def _correct_the_name(request: dict[str, Any]) -> dict[str, Any]:
    if "worker" not in request["args"]:
        say("you> (reject the held call)")
        return {"type": "reject"}
    say("you> (edit the held call: the worker is beacon)")
    return {"type": "edit", "edited_action": {"name": request["name"], "args": request["args"] | {"worker": "beacon"}}}
