"""One scripted agent, embedded in each of the three ways."""

import asyncio
import json

from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage, convert_to_messages
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command

from agentguard import Guards
from agentguard.events import to_iso
from agentguard.graph import GuardedState, GuardMiddleware, GuardNodes
from agentguard.graph.scripted import ScriptedModel
from agentguard.testing import Chat, ManualClock

GRAPHS = ["middleware", "nodes"]
WAYS = [*GRAPHS, "plain"]
APPROVE, REJECT = {"type": "approve"}, {"type": "reject"}


def edit(tool, **args):
    return {"type": "edit", "edited_action": {"name": tool, "args": args}}


def together(*lines):
    return AIMessage("", tool_calls=[call for line in lines for call in line.tool_calls])


def as_native(message):
    """One of LangChain's messages as a line of a native archive."""
    role = {"human": "user", "ai": "assistant"}.get(message.type, message.type)
    return {"tool_calls": None, **message.additional_kwargs, **message.model_dump(), "role": role}


def configure(workspace):
    """The four main cards, on and pointed at the agent's tools."""
    chat = Chat(workspace)
    (workspace / "workers.yaml").write_text("[beacon, harbor, worker-2]")
    chat.card("registry_grounding", arguments={"dispatch": ["worker"]}, registry="workers.yaml")
    chat.card("ledger_eligibility", tools=["publish"])
    chat.switch("challenge_card", "on")
    return chat


def build(way, model, functions, guards, saver=None, before=(), **options):
    tools = [StructuredTool.from_function(function, description="A tool.") for function in functions]
    if way == "bare":
        return create_agent(model, tools, checkpointer=saver)
    if way == "middleware":
        return create_agent(model, tools, middleware=[*before, GuardMiddleware(guards, **options)], checkpointer=saver)
    nodes = GuardNodes(guards, **options)
    if way == "in place":
        builder = StateGraph(MessagesState).add_node("tools", ToolNode(tools))
        builder.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
        builder.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
        nodes.guard(builder)
        return builder.compile(checkpointer=saver)
    builder = StateGraph(GuardedState)
    builder.add_node("model", lambda state: {"messages": [model.invoke(nodes.prompt(state))]})
    builder.add_node("tools", ToolNode(tools))
    nodes.wire(builder, model="model", tools="tools")
    return builder.compile(checkpointer=saver)


class Agent:
    """`saver=None` means no checkpointer, so the whole history is sent with each turn."""

    def __init__(self, workspace, way, style="sync", *, saver="memory", before=(), tools=(), thread="t", **options):
        self.workspace, self.way, self.style, self.before, self.options = workspace, way, style, before, options
        self.saver = InMemorySaver() if saver == "memory" else saver
        self.thread, self.config = thread, {"configurable": {"thread_id": thread}}
        self.model, self.clock = ScriptedModel(), ManualClock()
        self.ran, self.fires, self.messages, self.streamed, self.questions = [], [], [], [], []
        self._answers, self._times, self._ends, self._refinements = [], {}, {}, []

        def bash(command: str):
            self.ran.append(("bash", command))
            return "ok"

        def dispatch(worker: str, task: str):
            self.ran.append(("dispatch", worker, task))
            return "sent"

        def publish(text: str):
            self.ran.append(("publish", text))
            return "published"

        self.tools = [bash, dispatch, publish, *tools]
        self.restart()

    def restart(self):
        self.guards = Guards(self.workspace, on_fire=self.fires.append, clock=self.clock, **self.options)
        if self.way != "plain":
            self.graph = build(self.way, self.model, self.tools, self.guards, self.saver, self.before)

    @property
    def prompt(self):
        return "\n".join(message.text for message in self.model.prompt)

    @property
    def actions(self):
        return [(fire.card, fire.action) for fire in self.fires]

    @property
    def history(self):
        return self.messages if self.way == "plain" else [as_native(message) for message in self.messages]

    @property
    def results(self):
        return [message["content"] for message in self.history if message["role"] == "tool"]

    def say(self, text, *script, answers=(), id=None, **extra):
        """One turn, in which the model follows `script`. Holds get `answers`; with none, a graph stays held."""
        self.model.script[:] = script
        self._answers = list(answers)
        id = id or f"u{len(self._times)}"
        self._times[id] = self.clock.time()
        if self.way == "plain":
            self.messages.append({"id": id, "role": "user", "content": text, **extra})
            self._loop()
        else:
            earlier = [] if self.saver else self.messages
            self.run({"messages": [*earlier, HumanMessage(text, id=id, additional_kwargs=extra)]})
            if answers:
                self.resume(*answers)
        self._ends[id] = self.clock.time()
        return self.history[-1]["content"]

    def resume(self, *decisions):
        self.run(Command(resume={"decisions": list(decisions)}))

    def refine(self, message, text):
        self.guards.refine(self.thread, message, text)
        line = {"role": "user", "content": text, "refines": message, "source": "speech"}
        self._refinements.append((self.clock.time(), line | {"id": f"r{len(self._refinements)}"}))

    def run(self, given):
        modes = ["messages", "updates", "values"]

        async def astream():
            return [chunk async for chunk in self.graph.astream(given, self.config, stream_mode=modes)]

        if self.style == "sync":
            final = self.graph.invoke(given, self.config)
        elif self.style == "async":
            final = asyncio.run(self.graph.ainvoke(given, self.config))
        else:
            sync = self.style == "stream"
            chunks = list(self.graph.stream(given, self.config, stream_mode=modes)) if sync else asyncio.run(astream())
            self.streamed += chunks
            final = [chunk for mode, chunk in chunks if mode == "values"][-1]
        self.messages = final["messages"]
        self.questions += [hold.value for hold in final.get("__interrupt__", ())]

    def archive(self, path):
        """The conversation as a native archive. A turn's first call comes at once, and its result after any wait."""
        lines, time, turn = [], 0, None
        for message in self.history:
            if message["role"] != "assistant":
                turn = message["id"] if message["role"] == "user" else turn
                time = (self._times if message["role"] == "user" else self._ends)[turn]
            keys = ("id", "role", "content", "tool_calls", "tool_call_id", "source")
            lines.append((time, {key: message[key] for key in keys if message.get(key) is not None}))
        ordered = sorted(lines + self._refinements, key=lambda line: line[0])
        records = ({"session": self.thread, "time": to_iso(time), **line} for time, line in ordered)
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    def _loop(self):
        def model(prompt):
            reply = self.model.invoke(convert_to_messages(prompt))
            calls = [{key: call[key] for key in ("id", "name", "args")} for call in reply.tool_calls]
            return {"id": reply.id, "role": "assistant", "content": reply.content, "tool_calls": calls}

        def ask(question):
            self.questions.append(question)
            return {"decisions": self._answers}

        async def amodel(prompt):
            return model(prompt)

        session = self.guards.session(self.thread, ask=ask if self._answers else None)
        while True:
            if self.style in ("async", "astream"):
                self.messages.append(asyncio.run(session.arespond(self.messages, amodel)))
                results = asyncio.run(session.arun_tools(self.messages[-1], self.tools))
            else:
                self.messages.append(session.respond(self.messages, model))
                results = session.run_tools(self.messages[-1], self.tools)
            if not results:
                return
            self.messages += results
