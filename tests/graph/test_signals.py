"""Fires reach whoever watches the run."""

import asyncio

import pytest
from langchain.agents import create_agent
from langchain_core.callbacks import BaseCallbackHandler
from opentelemetry.sdk.trace import TracerProvider

from agentguard.graph.scripted import ScriptedModel, calls
from tests.graph.hosts import LOCK, THREAD, Desk, both_styles, push, run
from tests.ways import GRAPHS, WAYS, Agent, build

GIVEN = {"messages": [("user", LOCK)]}


def delegating(way, desk):
    """An agent that is refused a push, as is the sub-agent that it then runs."""

    def delegate():
        return run(create_agent(ScriptedModel(script=[push()]), desk.tools), "Go.", config=None)["messages"][-1].text

    return build(way, ScriptedModel(script=[push(), calls("delegate")]), [desk.bash.func, delegate], desk.guards)


@both_styles
@pytest.mark.parametrize("way", [*GRAPHS, "in place"])
def test_the_custom_stream_has_each_fire_as_the_log_does(way, style, tmp_path, cli):
    graph = delegating(way, Desk(tmp_path))

    async def streamed():
        return [chunk async for chunk in graph.astream(GIVEN, THREAD, stream_mode="custom")]

    chunks = asyncio.run(streamed()) if style == "async" else list(graph.stream(GIVEN, THREAD, stream_mode="custom"))
    assert [chunk["agentguard"]["action"] for chunk in chunks] == ["lock", "block", "block"]
    logged = {fire["id"]: fire for fire in cli("fires", "--json").json}
    assert all(chunk == {"agentguard": logged[chunk["agentguard"]["id"]]} for chunk in chunks)


@both_styles
@pytest.mark.parametrize("way", [*GRAPHS, "in place"])
def test_callbacks_get_each_fire_and_their_faults_change_no_verdict(way, style, tmp_path):
    class Listener(BaseCallbackHandler):
        raise_error = True

        def on_custom_event(self, name, data, **details):
            events.append((name, data["action"]))
            raise RuntimeError

    desk, events = Desk(tmp_path), []
    run(delegating(way, desk), LOCK, style, {**THREAD, "callbacks": [Listener()]})
    assert (events, desk.ran) == ([("agentguard", action) for action in ("lock", "block", "block")], [])


def test_astream_events_has_them_too(tmp_path):
    async def actions():
        events = delegating("middleware", Desk(tmp_path)).astream_events(GIVEN, THREAD, version="v2")
        return [event["data"]["action"] async for event in events if event["event"] == "on_custom_event"]

    assert asyncio.run(actions()) == ["lock", "block", "block"]


@both_styles
@pytest.mark.parametrize("way", WAYS)
def test_the_current_span_gets_an_event(way, style, tmp_path):
    with TracerProvider().get_tracer("test").start_as_current_span("turn") as span:
        Agent(tmp_path, way, style).say(LOCK, push())
    seen = [(event.name, event.attributes["agentguard.action"]) for event in span.events]
    assert seen == [("agentguard.fire", "lock"), ("agentguard.fire", "block")]
    assert span.events[1].attributes["agentguard.tool"] == "bash"
