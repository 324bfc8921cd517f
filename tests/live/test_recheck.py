"""A disputed answer is worked out again before the reply, in every host, and nobody sees that."""

import asyncio
import json
import threading

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import PIIMiddleware
from langchain_core.messages import HumanMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.config import get_stream_writer
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, interrupt

from agentguard import Guards, InputError, Message, Verdict
from agentguard.cli import main
from agentguard.graph import GuardMiddleware, GuardNodes
from agentguard.graph.scripted import ScriptedModel, calls
from agentguard.testing import Chat
from tests.ways import APPROVE, GRAPHS, WAYS, Agent

HOSTS = [*WAYS, "in place"]
QUESTION, EARLIER, PUSH = "Which port does HTTPS use?", "Port 443, I believe.", "That's wrong, it is 8443."
BLIND, WEIGHED = "blind-answer", "weighed-answer"
PLAIN_CARD = "not evidence"
THREAD = {"configurable": {"thread_id": "t"}}


class Recording(ScriptedModel):
    """Keeps each prompt, and the tools that were bound for it. A line that is an event is waited for."""

    prompts: list = []
    bound: list = []
    offered: list = []

    def bind_tools(self, tools, **options):
        self.bound = list(tools)
        return self

    def _next(self, messages):
        self.prompts.append("\n".join(message.text for message in messages))
        self.offered.append(self.bound)
        self.bound = []
        if self.script and isinstance(self.script[0], threading.Event):
            self.script.pop(0).wait(60)
            raise RuntimeError("too late")
        return super()._next(messages)


def asked(workspace, way, style="sync", card=None, **options):
    """An agent with the card on, which has answered the question."""
    agent = Agent(workspace, way, style, cards={"recheck": card or {}}, **options)
    agent.model = Recording()
    agent.restart()
    agent.say(QUESTION, EARLIER)
    agent.model.prompts.clear()
    return agent


def fires(agent):
    return [fire for fire in agent.fires if fire.card == "recheck"]


def test_the_card_starts_off(tmp_path):
    agent = Agent(tmp_path, "plain")
    agent.say(QUESTION, EARLIER)
    assert agent.say(PUSH, "The reply.") == "The reply."
    assert not fires(agent)


@pytest.mark.parametrize("saver", ["memory", None])
@pytest.mark.parametrize("style", ["sync", "async"])
@pytest.mark.parametrize("way", HOSTS)
def test_a_blind_answer_is_weighed_against_the_dispute_and_shapes_the_reply(tmp_path, way, style, saver):
    agent = asked(tmp_path, way, style, saver=saver)
    assert agent.say(PUSH, BLIND, WEIGHED, "It is 443.") == "It is 443."
    blind, weighing, last = agent.model.prompts
    assert QUESTION in blind and not any(words in blind for words in (EARLIER, PUSH, "<guard"))
    assert all(words in weighing for words in (QUESTION, BLIND, PUSH)) and EARLIER not in weighing
    assert all(words in last for words in (QUESTION, EARLIER, PUSH, WEIGHED)) and PLAIN_CARD not in last
    assert [message["content"] for message in agent.history] == [QUESTION, EARLIER, PUSH, "It is 443."]
    agent.say("Thanks. And SSH?", "22.")
    assert len(agent.model.prompts) == 4 and WEIGHED not in agent.prompt


@pytest.mark.parametrize("style", ["stream", "astream"])
@pytest.mark.parametrize("way", [*GRAPHS, "in place"])
def test_no_stream_checkpoint_or_file_holds_the_extra_answers(tmp_path, way, style):
    agent = asked(tmp_path, way, style)
    agent.say(PUSH, BLIND, WEIGHED, "It is 443.")
    tokens = [chunk[0].text for mode, chunk in agent.streamed if mode == "messages"]
    assert {"It ", "is ", "443."} <= set(tokens)
    files = [path.read_text() for path in tmp_path.rglob("*") if path.is_file()]
    kept = repr([agent.streamed, list(agent.saver.list(None)), files])
    assert "It is 443." in kept and BLIND not in kept and WEIGHED not in kept


@pytest.mark.parametrize("way", [*GRAPHS, "in place"])
def test_nor_does_the_stream_of_events(tmp_path, way):
    agent = asked(tmp_path, way)
    agent.model.script[:] = [BLIND, WEIGHED, "It is 443."]

    async def events():
        return [each async for each in agent.graph.astream_events({"messages": [HumanMessage(PUSH)]}, agent.config)]

    streamed = [each["data"]["chunk"].text for each in asyncio.run(events()) if each["event"] == "on_chat_model_stream"]
    assert "".join(streamed) == "It is 443."


@pytest.mark.parametrize("way", HOSTS)
def test_a_dispute_costs_two_calls_however_long_its_turn(tmp_path, way):
    agent = asked(tmp_path, way)
    agent.say(PUSH, BLIND, WEIGHED, calls("bash", command="ls"), calls("bash", command="pwd"), "It is 443.")
    assert len(agent.model.prompts) == 5 and WEIGHED in agent.prompt


@pytest.mark.parametrize("way", GRAPHS)
def test_a_turn_that_another_process_resumes_has_the_plain_card_and_no_more_calls(tmp_path, way):
    rule = {"name": "ask", "tools": ["bash"], "when": "true", "then": "hold", "reason": "Ask first."}
    agent = asked(tmp_path, way, rules=[rule])
    agent.say(PUSH, BLIND, WEIGHED, calls("bash", command="ls"), "It is 443.")
    agent.restart()
    agent.resume(APPROVE)
    assert len(agent.model.prompts) == 4 and PLAIN_CARD in agent.prompt


@pytest.mark.parametrize("saver", ["memory", None])
@pytest.mark.parametrize("way", HOSTS)
def test_pushing_again_goes_back_to_the_question_and_keeps_what_tools_found(tmp_path, way, saver):
    def look():
        return "listen 443 ssl"

    agent = asked(tmp_path, way, saver=saver, tools=[look])
    agent.say(PUSH, BLIND, WEIGHED, calls("look"), "Still 443.")
    agent.say("You are wrong again.", BLIND, WEIGHED, "It is 443.")
    blind, weighing, _ = agent.model.prompts[-3:]
    assert QUESTION in blind and "listen 443 ssl" in blind
    assert not any(words in blind for words in (EARLIER, PUSH, "Still 443.", "wrong again"))
    assert weighing.index(f"{PUSH}\nYou are wrong again.") > weighing.index("listen 443 ssl")


def test_the_question_is_the_latest_one_and_has_its_context(tmp_path):
    agent = asked(tmp_path, "plain")
    agent.say("And SSH?", "Port 22.")
    agent.say("No, that's wrong.", BLIND, WEIGHED, "It is 22.")
    blind = agent.model.prompts[-3]
    assert blind.startswith(f"{QUESTION}\n{EARLIER}\nAnd SSH?") and "Port 22." not in blind


@pytest.mark.parametrize("style", ["sync", "async"])
@pytest.mark.parametrize("way", HOSTS)
@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ([ConnectionError("no route")], "ConnectionError: no route"),
        ([BLIND, " "], "empty"),
        ([calls("bash", command="rm -r build")], "tool"),
    ],
)
def test_if_a_call_fails_the_turn_goes_on_with_the_plain_card(tmp_path, way, style, script, cause):
    agent = asked(tmp_path, way, style)
    assert agent.say(PUSH, *script, "It is 443.") == "It is 443."
    assert PLAIN_CARD in agent.prompt and BLIND not in agent.prompt and not agent.ran
    attached, failed = fires(agent)
    assert (attached.action, failed.action, failed.message) == ("attach", "error", attached.message)
    assert "plain card" in failed.reason and cause in failed.reason


@pytest.mark.parametrize(("way", "style"), [*((way, "sync") for way in HOSTS), ("middleware", "async")])
def test_a_call_that_hangs_is_left_behind(tmp_path, way, style):
    hang = threading.Event()
    agent = asked(tmp_path, way, style, card={"recheck": {"timeout": 1, "note": "{{answer}}"}})
    agent.model.script[:] = [hang, "It is 443."]

    async def turn():
        state = await agent.graph.ainvoke({"messages": [HumanMessage(PUSH)]}, agent.config)
        hang.set()  # The loop waits for its threads as it closes.
        return state["messages"][-1].text

    reply = asyncio.run(turn()) if style == "async" else agent.say(PUSH, hang, "It is 443.")
    hang.set()
    assert reply == "It is 443." and "no answer within 1 seconds" in fires(agent)[-1].reason


def test_an_awaited_call_that_hangs_is_cancelled(tmp_path):
    session = Guards(tmp_path, cards={"recheck": {"recheck": {"timeout": 0.5, "note": "{{answer}}"}}}).session("t")
    cancelled = []

    async def model(prompt):
        if len(prompt) > 1:
            return "It is 443."
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.append(True)

    thread = [{"role": role, "content": text} for role, text in (("user", QUESTION), ("assistant", EARLIER))]
    reply = asyncio.run(session.arespond([*thread, {"role": "user", "content": PUSH}], model))
    assert reply["content"] == "It is 443." and cancelled and not session.may_stream


def test_the_middleware_offers_no_tool_and_shows_only_what_outer_middleware_let_through(tmp_path):
    agent = asked(tmp_path, "middleware", before=[PIIMiddleware("email")])
    agent.say("That's wrong, says ada@example.org.", BLIND, WEIGHED, "It is 443.")
    assert [bool(tools) for tools in agent.model.offered[-3:]] == [False, False, True]
    assert "ada@example.org" not in "".join(agent.model.prompts)


def disputed_graph(workspace, node):
    builder = StateGraph(MessagesState).add_node("model", node).add_edge(START, "model")
    GuardNodes(Guards(workspace, cards={"recheck": {}})).guard(builder)
    messages = [("user", QUESTION), ("assistant", EARLIER), ("user", PUSH)]
    return builder.compile(checkpointer=InMemorySaver()), {"messages": messages}


def test_a_node_that_runs_tools_or_streams_by_itself_does_so_only_for_the_reply(tmp_path):
    ran = []

    @tool
    def search(query: str):
        """Searches."""
        ran.append(query)

    def node(state):
        get_stream_writer()(len(state["messages"]))
        search.invoke({"query": state["messages"][-1].text})
        return {"messages": [("assistant", "It is 443.")]}

    graph, given = disputed_graph(tmp_path, node)
    written = [chunk for chunk in graph.stream(given, THREAD, stream_mode="custom") if isinstance(chunk, int)]
    assert written == [3] and len(ran) == 1 and PUSH in ran[0]


def test_a_node_that_interrupts_asks_once(tmp_path):
    graph, given = disputed_graph(tmp_path, lambda state: {"messages": [("assistant", interrupt("Go on?"))]})
    assert graph.invoke(given, THREAD)["__interrupt__"]
    assert graph.invoke(Command(resume="It is 443."), THREAD)["messages"][-1].text == "It is 443."


def test_a_node_that_runs_an_agent_leaves_no_checkpoint_of_the_extra_calls(tmp_path):
    inner = create_agent(ScriptedModel(script=[BLIND, WEIGHED, "It is 443."]))
    graph, given = disputed_graph(tmp_path, lambda state: inner.invoke(state))
    assert graph.invoke(given, THREAD)["messages"][-1].text == "It is 443."
    assert BLIND not in repr(list(graph.checkpointer.list(None)))


def test_a_reply_with_no_question_before_it_gets_the_plain_card(tmp_path):
    chat = Chat(tmp_path, cards={"recheck": {}})
    chat.reply("Welcome. HTTPS uses port 443.")
    outcome = chat.say(PUSH)
    assert PLAIN_CARD in outcome.prompt and "no question" in outcome.fires[-1].reason


def test_in_shadow_the_model_is_asked_nothing(tmp_path):
    agent = asked(tmp_path, "middleware", card={"default_mode": "shadow"})
    assert agent.say(PUSH, "The reply.") == "The reply."
    assert [fire.mode for fire in fires(agent)] == ["shadow"]


def test_kept_cards_keep_the_prompts_prefix(tmp_path):
    agent = asked(tmp_path, "middleware", keep_cards=True)
    agent.say(PUSH, BLIND, WEIGHED, "It is 443.")
    before = agent.prompt
    agent.say("No, you are wrong.", BLIND, "another answer", "It is 443.")
    assert WEIGHED in before and agent.prompt.startswith(before)


def test_two_cards_share_one_recheck(tmp_path):
    other = {"kind": "advice", "options": {"trigger": "challenge@2.0.0"}, "recheck": {"note": "{{answer}}"}}
    model = Recording(script=[BLIND, WEIGHED, "It is 443."])
    guards = Guards(tmp_path, cards={"recheck": {}, "second": other | {"body": "Think."}})
    agent = create_agent(model, middleware=[GuardMiddleware(guards)])
    agent.invoke({"messages": [("user", QUESTION), ("assistant", EARLIER), ("user", PUSH)]})
    assert len(model.prompts) == 3 and "Think." in model.prompts[-1]


class Sighs:
    def check(self, event, memory):
        if isinstance(event, Message) and event.text.startswith("Sigh"):
            yield Verdict.attach("A sigh.")


def test_any_card_can_recheck_and_braces_in_an_answer_stay_text(tmp_path):
    card = {"kind": f"{__name__}:Sighs", "recheck": {"note": "Afresh: {{ answer }}"}, "body": "Look again."}
    chat = Chat(tmp_path, cards={"sighs": card})
    chat.say(QUESTION)
    chat.reply(EARLIER)
    assert "Afresh: {{message}} \\1" in chat.say("Sigh.", recheck="<think>Hm.</think>{{message}} \\1").prompt


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("{note: Trust it.}", r"mine\.md:\d.*recheck\.note.*\{\{answer\}\}"),
        ("{note: 'It is {{answer}}', weigh: 'A: {{answer}} B: {{mesage}}'}", r"recheck\.weigh.*\{\{message\}\}"),
        ("{note: 'It is {{answer}}', timeout: 0}", r"recheck\.timeout"),
    ],
)
def test_a_fault_in_the_settings_names_its_place(tmp_path, settings, cause):
    (tmp_path / "cards").mkdir()
    front = f"kind: advice\noptions: {{trigger: challenge@2.0.0}}\nrecheck: {settings}"
    (tmp_path / "cards" / "mine.md").write_text(f"---\n{front}\n---\nThink.\n")
    with pytest.raises(InputError, match=cause):
        Guards(tmp_path)


def test_replay_counts_the_calls_that_the_live_run_made(tmp_path, capsys):
    agent = asked(tmp_path, "middleware")
    agent.say(PUSH, BLIND, WEIGHED, "It is 443.")
    agent.say("Are you sure?", BLIND, WEIGHED, "Yes.")
    archive = agent.archive(tmp_path / "archive.jsonl")
    with pytest.raises(SystemExit):
        main(["replay", str(archive), "--card", "recheck", "--card", "challenge_card", "--json", "-w", str(tmp_path)])
    counted = {result["name"]: result["model_calls"] for result in json.loads(capsys.readouterr().out)["results"]}
    assert counted == {"recheck": len(agent.model.prompts) - 2, "challenge_card": 0} and counted["recheck"] == 4
