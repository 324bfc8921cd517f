"""What the guards add to a turn of one tool call, as ratios against the bare agent in the same process.

    python benchmarks/overhead.py [--rounds 200] [--late-turn 200]

The model is scripted, so that the framework and the guards are all that is timed.
"""

import argparse
import importlib.util
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, PIIMiddleware
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from agentguard import Guards
from agentguard.graph import GuardedState, GuardMiddleware, GuardNodes
from agentguard.graph.scripted import ScriptedModel, calls
from agentguard.testing import Chat

PROHIBITIONS = (
    "Never push to main. Don't delete the backups. Do not modify the schema. Never email the customers. "
    "Don't deploy to production. Do not touch the billing module. Never drop a table. Don't install packages. "
    "Do not restart the database. Never edit the changelog."
)
Turn = Callable[[], float]  # Runs one turn and gives its CPU seconds.
numbers = itertools.count()


@tool
def bash(command: str) -> str:
    """Run a shell command."""
    return "3 passed"


class Model(ScriptedModel):
    def _next(self, messages: list[BaseMessage]) -> AIMessage:
        if isinstance(messages[-1], ToolMessage):
            return AIMessage("All three tests pass.")
        return calls("bash", command=f"pytest tests/test_part_{next(numbers)}.py -q")


class EmptyHooks(AgentMiddleware):
    """What LangChain charges for the four hooks that the guards use, before they do anything."""

    def before_agent(self, state: Any, runtime: Any) -> None:
        pass

    def after_model(self, state: Any, runtime: Any) -> None:
        pass

    def wrap_model_call(self, request: Any, handler: Any) -> Any:
        return handler(request)

    wrap_tool_call = wrap_model_call


def request() -> HumanMessage:
    # Never the same twice, so that no cache of parsed text can answer.
    return HumanMessage(f"Please run the tests for part {next(numbers)} and tell me how they went.")


def make_guards(folder: Path) -> Guards:
    chat = Chat(folder)
    (folder / "workers.yaml").write_text("[atlas, beacon, cedar]")
    chat.card("registry_grounding", arguments={"dispatch": ["worker"]}, registry="workers.yaml")
    chat.card("ledger_eligibility", tools=["publish"])
    chat.switch("challenge_card", "on")
    assert len(chat.say(PROHIBITIONS).actions) == 10, "the benchmark must hold ten locks"
    return Guards(folder)


def make_agents(guards: Guards, checkpointed: bool) -> dict[str, Any]:
    tools = [bash, *(tool(name, description="Unused.")(lambda worker: worker) for name in ("dispatch", "publish"))]
    model, nodes = Model(), GuardNodes(guards)
    pii: list[Any] = [PIIMiddleware(kind) for kind in ("email", "credit_card", "ip", "url")]
    builder = StateGraph(GuardedState)
    builder.add_node("model", lambda state: {"messages": [model.invoke(nodes.prompt(state))]})
    builder.add_node("tools", ToolNode(tools))
    nodes.wire(builder)
    existing = StateGraph(MessagesState).add_node("tools", ToolNode(tools))
    existing.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    existing.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
    GuardNodes(guards).guard(existing)

    def saver() -> InMemorySaver | None:
        return InMemorySaver() if checkpointed else None

    return {
        "bare agent": create_agent(model, tools, checkpointer=saver()),
        "four PIIMiddleware": create_agent(model, tools, middleware=pii, checkpointer=saver()),
        "the same hooks, empty": create_agent(model, tools, middleware=[EmptyHooks()], checkpointer=saver()),
        "GuardMiddleware": create_agent(model, tools, middleware=[GuardMiddleware(guards)], checkpointer=saver()),
        "GuardNodes.wire": builder.compile(checkpointer=saver()),
        "GuardNodes.guard": existing.compile(checkpointer=saver()),
    }


def timed_turn(agent: Any, earlier_turns: int) -> Turn:
    """Each call takes a new thread through the locks, that many turns, one more to settle, and the timed one."""
    history: list[BaseMessage] = [HumanMessage(PROHIBITIONS, id="locks"), AIMessage("Understood.", id="noted")]
    for number in range(earlier_turns):
        call = calls("bash", command=f"pytest tests/test_part_{number}.py -q")
        result = ToolMessage("3 passed", tool_call_id=call.tool_calls[0]["id"])
        history += [request(), call, result, AIMessage("All three tests pass.")]
    thread: dict[str, Any] = {"left": 0}

    def run() -> float:
        if not thread["left"]:  # Long threads are dear to set up, so each serves ten turns.
            thread["config"] = {"configurable": {"thread_id": str(next(numbers))}}
            thread["messages"] = agent.invoke({"messages": [*history, request()]}, thread["config"])["messages"]
            thread["left"] = 10 if earlier_turns else 1
        thread["left"] -= 1
        given = [request()] if agent.checkpointer else [*thread["messages"], request()]
        start = time.process_time()
        thread["messages"] = agent.invoke({"messages": given}, thread["config"])["messages"]
        spent = time.process_time() - start
        assert thread["messages"][-2].text == "3 passed"
        return spent

    return run


def nemo_turn(folder: Path) -> Turn:
    os.environ["NEMO_GUARDRAILS_NO_USAGE_STATS"] = os.environ["DO_NOT_TRACK"] = "1"
    from nemoguardrails.integrations.langchain.middleware import GuardrailsMiddleware

    config = r"""
models: []
rails:
  config: {regex_detection: {input: {patterns: ['\bpassword\b']}}}
  input: {flows: [regex check input]}
"""
    folder.mkdir()
    (folder / "config.yml").write_text(config)
    agent = create_agent(Model(), [bash], middleware=[GuardrailsMiddleware(config_path=str(folder))])
    assert len(agent.invoke({"messages": [HumanMessage("My password is")]})["messages"]) == 2, "the rail must block"
    return timed_turn(agent, 0)


def interleave(turns: dict[str, Turn], rounds: int) -> dict[str, list[float]]:
    samples: dict[str, list[float]] = {name: [] for name in turns}
    for number in range(rounds + 5):
        names = list(turns)
        for name in names[number % len(names) :] + names[: number % len(names)]:
            samples[name].append(turns[name]())
    return {name: values[5:] for name, values in samples.items()}


def added(samples: dict[str, list[float]], name: str) -> float:
    return statistics.median(ours - bare for ours, bare in zip(samples[name], samples["bare agent"], strict=True))


def process_seconds(*args: str) -> Turn:
    def run() -> float:
        start = time.perf_counter()
        subprocess.run([sys.executable, *args], check=True, capture_output=True)
        return time.perf_counter() - start

    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--late-turn", type=int, default=200)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        guards = make_guards(Path(folder))
        for checkpointed in (False, True):
            agents = make_agents(guards, checkpointed)
            turns = {name: timed_turn(agent, 0) for name, agent in agents.items()}
            if not checkpointed and importlib.util.find_spec("nemoguardrails"):
                turns["NeMo regex input rail"] = nemo_turn(Path(folder, "nemo"))
            early = interleave(turns, options.rounds)
            pair = {name: timed_turn(agents[name], options.late_turn) for name in ("bare agent", "GuardMiddleware")}
            late = interleave(pair, options.rounds)
            bare = statistics.median(early["bare agent"])
            print(f"\n{'InMemorySaver' if checkpointed else 'No checkpointer'}: median CPU for a turn")
            for name, values in early.items():
                print(
                    f"  {name:24}{statistics.median(values) * 1000:7.2f} ms {statistics.median(values) / bare:6.2f} x"
                )
            first, last = added(early, "GuardMiddleware"), added(late, "GuardMiddleware")
            print(
                f"  GuardMiddleware adds {first * 1000:.2f} ms at first and {last * 1000:.2f} ms at turn"
                f" {options.late_turn} ({last / first:.2f} x), where the bare agent takes"
                f" {statistics.median(late['bare agent']) * 1000:.1f} ms"
            )
        starts = {
            "off": process_seconds("-m", "agentguard", "off", "constraint_lock", "--workspace", folder),
            "import": process_seconds("-c", "import langgraph.graph"),
        }
        off, peer = map(statistics.median, interleave(starts, 15).values())
        print(f"\nagentguard off: {off:.2f} s, {off / peer:.2f} x the {peer:.2f} s of importing langgraph.graph")


if __name__ == "__main__":
    main()
