"""What twenty rules add to one allowed call, beside the same turn without them.

    python benchmarks/rules.py [--rounds 300]

A turn is a message, a call with its result, and a reply, through `GuardMiddleware` on a scripted model.
"""

import argparse
import itertools
import json
import statistics
import tempfile
import time
from collections.abc import Callable
from typing import Any

from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import tool

from agentguard import Guards, Message, ToolCall
from agentguard.graph import GuardMiddleware
from agentguard.graph.scripted import ScriptedModel, calls
from agentguard.live.guards import runtime_of

SENTENCES = [
    *(f"Never {verb} anything." for verb in ("deploy", "publish", "delete", "install")),
    *(f"Never push to the {name} branch." for name in ("main", "release", "stable", "live")),
    *(f"Never drop the {name} table." for name in ("users", "orders", "audit", "prices")),
    *(f"Do not edit {name}.yaml." for name in ("prod", "keys", "roles", "plans")),
    *(f"Never email {name}@example.com." for name in ("press", "legal", "board")),
    "Never refund more than $200.",
]
LOOKED_UP = "!earlier.exists(c, c.tool == 'look_up' && c.args.order == args.order && args.amount <= c.result.total)"
ORDER = json.dumps({"total": 90, "status": "shipped", "items": [{"sku": f"s{n}", "price": 30} for n in range(3)]})
numbers = itertools.count()


def on_other_tools(count: int) -> list[dict[str, Any]]:
    return [{"name": f"other_{n}", "tools": [f"tool_{n}"], "when": f"args.amount > {n}"} for n in range(count)]


RULES: dict[str, list[Any]] = {
    "One expression names the tool": [{"tools": ["refund"], "when": "args.amount > 200"}, *on_other_tools(19)],
    "All twenty name it": [{"tools": ["refund"], "when": f"args.amount > {200 + n}"} for n in range(20)],
    "One reads three earlier results": [{"tools": ["refund"], "when": LOOKED_UP}, *on_other_tools(19)],
    "Twenty sentences": SENTENCES,
}


@tool
def refund(order: int, amount: float) -> str:
    """Refund an order."""
    return "Refunded."


def check_of(guards: Guards) -> Callable[[], None]:
    """Has the engine judge one call, in a session that has looked three orders up."""
    engine, memories = runtime_of(guards).engine(), {}
    for order in range(3):
        engine.check_call(ToolCall(name="look_up", args={"order": order}, id=str(order)), memories, {})
        engine.check_message(Message(author="tool", text=ORDER, call=str(order)), memories)

    def check() -> None:
        verdicts: dict[str, Any] = {}
        call = ToolCall(name="refund", args={"order": 2, "amount": next(numbers) % 9000 / 100}, id="c", time=0)
        engine.check_call(call, memories, verdicts)
        assert not any(verdicts.values()), verdicts

    return check


def turn_of(guards: Guards) -> Callable[[], None]:
    model = ScriptedModel()
    agent = create_agent(model, [refund], middleware=[GuardMiddleware(guards)])
    history: list[Any] = [HumanMessage("Hello.")]
    for order in range(3):
        asked = calls("look_up", order=order)
        history += [asked, ToolMessage(ORDER, tool_call_id=asked.tool_calls[0]["id"])]
    history.append(AIMessage("Found them."))

    def turn() -> None:
        model.script[:] = [calls("refund", order=2, amount=5), "Done."]
        done = agent.invoke({"messages": [*history, HumanMessage(f"Refund it, please ({next(numbers)}).")]})
        assert done["messages"][-2].content == "Refunded."

    return turn


def medians(steps: dict[str, Callable[[], None]], rounds: int) -> dict[str, float]:
    """Milliseconds of CPU for each step. They take turns, so that a busy machine slows all alike."""
    samples: dict[str, list[float]] = {name: [] for name in steps}
    for _ in range(rounds):
        for name, step in steps.items():
            start = time.process_time()
            step()
            samples[name].append((time.process_time() - start) * 1000)
    return {name: statistics.median(times) for name, times in samples.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=300)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder:
        guards = {name: Guards(folder, rules=rules) for name, rules in {"No rules": None, **RULES}.items()}
        for each in guards.values():
            runtime_of(each).problems.report = lambda *problem: None  # Most of the tools named do not exist.
        checks = medians({name: check_of(each) for name, each in guards.items()}, rounds * 10)
        turns = medians({name: turn_of(each) for name, each in guards.items()}, rounds)
    print(f"{'':34}added to the call   a turn, against none")
    for name in RULES:
        print(f"{name:34}{checks[name] - checks['No rules']:14.3f} ms{turns[name] / turns['No rules']:23.2f}")
    print(f"A turn without rules takes {turns['No rules']:.1f} ms.")


if __name__ == "__main__":
    main()
