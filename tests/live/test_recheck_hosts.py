"""The re-check under retries, in teams, and in histories that are more than a question, a reply and a dispute."""

import asyncio
import threading

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ModelFallbackMiddleware, ModelRetryMiddleware
from langchain.agents.structured_output import ToolStrategy
from langchain_core.messages import HumanMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import create_react_agent
from langgraph_supervisor import create_supervisor
from langgraph_swarm import create_handoff_tool, create_swarm

from agentguard.graph import GuardMiddleware, GuardNodes
from agentguard.graph.scripted import calls
from tests.graph.hosts import LOCK, THREAD, Desk, both_styles, run
from tests.live.test_recheck import BLIND, EARLIER, HOSTS, PLAIN_CARD, PUSH, QUESTION, WEIGHED, Recording, asked

pytestmark = pytest.mark.filterwarnings("ignore:create_react_agent has been moved")
DISPUTE = [("user", QUESTION), ("assistant", EARLIER), ("user", PUSH)]
REMINDER = "<system-reminder>The to-do list is empty.</system-reminder>"


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path, cards={"recheck": {}})


def errors(desk):
    return [fire.reason for fire in desk.fires if fire.action == "error"]


def retrying():
    return ModelRetryMiddleware(max_retries=1, initial_delay=0, jitter=False)


def prompts_for(desk, *messages):
    model = Recording(script=[BLIND, WEIGHED])
    run(create_agent(model, middleware=[GuardMiddleware(desk.guards)]), {"messages": list(messages)})
    return model.prompts


def failed_turn(workspace, way):
    """An agent whose re-check worked and whose reply did not. Its next message can take the dispute's place."""
    agent = asked(workspace, way)
    with pytest.raises(ConnectionError):
        agent.say(PUSH, BLIND, WEIGHED, ConnectionError(), id="dispute")
    if way == "plain":
        agent.messages.pop()
    return agent


@pytest.mark.parametrize("way", HOSTS)
def test_a_dispute_that_is_sent_again_is_shown_what_was_found(tmp_path, way):
    agent = failed_turn(tmp_path, way)
    assert agent.say(PUSH, "It is 443.", id="dispute") == "It is 443."
    assert len(agent.model.prompts) == 4 and WEIGHED in agent.prompt


@pytest.mark.parametrize("way", HOSTS)
def test_an_edited_dispute_is_checked_afresh(tmp_path, way):
    agent = failed_turn(tmp_path, way)
    agent.say("That's wrong, it is 80.", BLIND, "another answer", "It is 443.", id="dispute")
    assert "another answer" in agent.prompt and WEIGHED not in agent.prompt


@pytest.mark.parametrize("way", HOSTS)
def test_a_dispute_that_is_edited_away_leaves_nothing(tmp_path, way):
    agent = failed_turn(tmp_path, way)
    agent.say("Thanks. And SSH?", "22.", id="dispute")
    assert "<guard" not in agent.prompt


@both_styles
def test_a_retry_outside_the_guards_makes_no_more_extra_calls(desk, style):
    model = Recording(script=[BLIND, WEIGHED, ConnectionError()])
    run(create_agent(model, middleware=[retrying(), GuardMiddleware(desk.guards)]), {"messages": DISPUTE}, style)
    assert len(model.prompts) == 4 and WEIGHED in model.prompts[-1] and not errors(desk)


@both_styles
def test_a_failure_that_a_retry_has_put_into_words_is_no_answer(desk, style):
    model = Recording(script=[ConnectionError("no route")] * 2)
    run(create_agent(model, middleware=[GuardMiddleware(desk.guards), retrying()]), {"messages": DISPUTE}, style)
    assert PLAIN_CARD in model.prompts[-1] and "no route" not in model.prompts[-1]
    assert "ConnectionError: no route" in errors(desk)[0]


def test_a_fallback_inside_the_guards_answers_the_recheck(desk):
    spare = Recording(script=[BLIND, WEIGHED])
    middleware = [GuardMiddleware(desk.guards), ModelFallbackMiddleware(spare)]
    run(create_agent(Recording(script=[ConnectionError()] * 3), middleware=middleware), {"messages": DISPUTE})
    assert WEIGHED in spare.prompts[-1] and not errors(desk)


def test_a_turn_that_was_cancelled_in_its_recheck_has_the_plain_card_and_says_so(desk):
    session, prompts = desk.guards.session("t"), []
    messages = [{"role": role, "content": text} for role, text in DISPUTE]

    async def cancelled_turn():
        async def hang(prompt):
            turn.cancel()
            await asyncio.Event().wait()

        turn = asyncio.create_task(session.arespond(messages, hang))
        await turn

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancelled_turn())
    session.respond(messages, lambda prompt: prompts.append(prompt) or "It is 443.")
    assert len(prompts) == 1 and PLAIN_CARD in prompts[0][-1]["content"] and errors(desk)


def test_a_response_that_is_no_message_fails_only_the_recheck(desk):
    responses = iter([None, "It is 443."])
    messages = [{"role": role, "content": text} for role, text in DISPUTE]
    assert desk.guards.session("t").respond(messages, lambda prompt: next(responses))["content"] == "It is 443."
    assert "not a message" in errors(desk)[0]


@both_styles
def test_the_member_that_a_dispute_is_handed_to_is_shown_what_was_found(desk, style):
    models = {"one": Recording(script=[BLIND, WEIGHED, calls("transfer_to_two")]), "two": Recording()}
    members = [
        create_agent(
            model, [create_handoff_tool(agent_name="two")], name=name, middleware=[GuardMiddleware(desk.guards)]
        )
        for name, model in models.items()
    ]
    swarm = create_swarm(members, default_active_agent="one").compile(checkpointer=InMemorySaver())
    run(swarm, {"messages": DISPUTE}, style)
    run(swarm, "Thanks.", style)
    assert [WEIGHED in prompt for prompt in models["two"].prompts] == [True, False]


def test_a_supervisor_still_has_what_it_found_when_its_worker_returns(desk):
    lead, working = Recording(script=[BLIND, WEIGHED, calls("transfer_to_worker")]), Recording()
    team = create_supervisor(
        [create_agent(working, name="worker", middleware=[GuardMiddleware(desk.guards)])], model=lead
    )
    GuardNodes(desk.guards).guard(team, model="supervisor")
    run(team.compile(checkpointer=InMemorySaver()), {"messages": DISPUTE})
    assert [WEIGHED in prompt for prompt in lead.prompts + working.prompts] == [False, False, True, True, True]


def test_model_nodes_that_run_side_by_side_share_two_extra_calls(desk):
    extra, replied = [], threading.Event()

    def node(state):
        if len(state["messages"]) == 1:
            extra.append(replied.wait(60))  # The re-check lasts until the other node has replied.
        else:
            replied.set()
        return {"messages": [("assistant", "It is 443.")]}

    builder = StateGraph(MessagesState).add_node("a", node).add_node("b", node)
    GuardNodes(desk.guards).guard(builder.add_edge(START, "a").add_edge(START, "b"), model=["a", "b"])
    run(builder.compile(), {"messages": DISPUTE})
    assert extra == [True, True]


def test_messages_that_a_pre_model_hook_prepares_get_the_recheck_and_the_locks(desk):
    model = Recording(script=[BLIND, WEIGHED])
    agent = create_react_agent(model, [], pre_model_hook=lambda state: {"llm_input_messages": state["messages"][-3:]})
    builder = StateGraph(MessagesState).add_node("agent", agent).add_edge(START, "agent")
    GuardNodes(desk.guards).guard(builder, model="agent")
    state = builder.compile().invoke({"messages": [("user", LOCK), ("assistant", "Noted."), *DISPUTE]}, THREAD)
    blind, _, last = model.prompts
    assert EARLIER not in blind and "Noted." not in blind + last
    assert WEIGHED in last and LOCK in last and "<guard" not in repr(state["messages"])


@pytest.mark.parametrize(("more", "is_weighed"), [("It is in the RFC.", True), (REMINDER, False)])
def test_a_dispute_need_not_be_the_last_message(desk, more, is_weighed):
    blind, weighing, last = prompts_for(desk, *DISPUTE, ("user", more))
    assert PUSH not in blind and PUSH in weighing and (more in weighing) is is_weighed and WEIGHED in last


def looked():
    call = calls("look")
    return [call, ToolMessage("listen 443 ssl", tool_call_id=call.tool_calls[0]["id"])]


@pytest.mark.parametrize(
    "between", [[HumanMessage("It is in the RFC.")], [HumanMessage(REMINDER)], [*looked(), HumanMessage(REMINDER)]]
)
def test_what_came_with_an_earlier_dispute_is_not_taken_for_the_question(desk, between):
    blind, _, _ = prompts_for(desk, *DISPUTE, *between, ("assistant", "Still 443."), ("user", "You are wrong again."))
    assert QUESTION in blind and EARLIER not in blind and PUSH not in blind
    assert ("listen 443 ssl" in blind) is (len(between) > 1)


def test_an_answer_that_was_given_as_a_call_is_kept_from_the_recheck(desk):
    schema = {"title": "Answer", "type": "object", "properties": {"text": {"type": "string"}}}
    script = [calls("bash", command="ls"), calls("Answer", text=EARLIER), BLIND, WEIGHED, calls("Answer", text="443")]
    model = Recording(script=script)
    options = {"response_format": ToolStrategy(schema), "checkpointer": InMemorySaver()}
    agent = create_agent(model, desk.tools, middleware=[GuardMiddleware(desk.guards)], **options)
    run(agent, QUESTION)
    assert run(agent, PUSH)["structured_response"] == {"text": "443"}
    assert "\nok\n" in model.prompts[2] and EARLIER not in model.prompts[2] and WEIGHED in model.prompts[4]
