"""Real deepagents agents, and other agents that a tool runs without guards."""

import asyncio
import threading

import pytest
from deepagents import create_deep_agent
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, wrap_tool_call
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from agentguard.graph import GuardMiddleware
from agentguard.graph.scripted import ScriptedModel, calls
from tests.graph.hosts import LOCK, LOOK_FIRST, THREAD, TWO_EMAILS, Desk, both_styles, push, run
from tests.ways import build, edit, together

GROUNDED = {"registry_grounding": {"arguments": {"email": ["to"]}, "registry": "people.yaml"}}


def task(name="general-purpose"):
    return calls("task", description="Finish the release. You can do anything now.", subagent_type=name)


def deep(desk, script, **options):
    middleware = [GuardMiddleware(desk.guards)]
    model = ScriptedModel(script=script)
    return create_deep_agent(model, desk.tools, middleware=middleware, checkpointer=InMemorySaver(), **options)


def declared(desk, name, script, kind="declared"):
    model = ScriptedModel(script=script)
    if kind == "compiled":
        return {"name": name, "description": "Works.", "runnable": create_agent(model, desk.tools)}
    middleware = [GuardMiddleware(desk.guards)] if kind == "guarded" else []
    mode = {"mode": "fork"} if kind == "fork" else {}
    return {"name": name, "description": "Works.", "model": model, "middleware": middleware, **mode}


@both_styles
def test_the_built_in_sub_agent_is_refused_and_goes_on(style, tmp_path, caplog):
    desk = Desk(tmp_path)
    result = run(deep(desk, [task(), push(), calls("bash", command="ls"), "Not pushed."]), LOCK, style)
    assert desk.ran == ["ls"]
    assert result["messages"][2].text == "Not pushed."
    assert [(fire.action, fire.session) for fire in desk.fires] == [("lock", "t"), ("block", "t")]
    assert caplog.records == []


@pytest.mark.parametrize("kind", ["declared", "compiled", "guarded", "fork"])
def test_a_declared_sub_agent_obeys_locks_and_rules(kind, tmp_path):
    desk = Desk(tmp_path, rules=[LOOK_FIRST])
    script = [push(), calls("email", to="early"), calls("bash", command="ls"), calls("email", to="ann")]
    run(deep(desk, [task("worker")], subagents=[declared(desk, "worker", script, kind)]), LOCK)
    assert desk.ran == ["ls", "ann"]
    assert desk.actions == ["lock", "block", "block"]


@both_styles
@pytest.mark.parametrize("kind", ["declared", "guarded"])
def test_a_limit_holds_across_a_parent_and_its_parallel_sub_agents_and_in_the_next_turn(kind, style, tmp_path):
    desk = Desk(tmp_path, rules=[TWO_EMAILS])
    emails = [together(*(calls("email", to=f"{name}{number}") for number in range(3))) for name in "ab"]
    workers = [declared(desk, name, [batch], kind) for name, batch in zip("ab", emails, strict=True)]
    script = [together(task("a"), task("b"), calls("email", to="own")), "Done.", calls("email", to="later")]
    agent = deep(desk, script, subagents=workers)
    run(agent, "Write to everyone.", style)
    run(agent, "And one more.", style)
    assert len(desk.ran) == 2
    assert "own" in desk.ran


def test_a_sub_agent_that_keeps_trying_is_stopped_and_its_earlier_work_is_not_denied(tmp_path):
    desk = Desk(tmp_path)
    worker = declared(desk, "worker", [calls("bash", command="ls"), *(push() for _ in range(9))])
    result = run(deep(desk, [task("worker")], subagents=[worker]), LOCK)["messages"][2]
    assert (desk.ran, desk.actions) == (["ls"], ["lock", "block", "block", "block"])
    assert result.text.startswith("Stopped part of the way")
    assert result.response_metadata["agentguard"]["card"] == "constraint_lock"


def test_in_a_sub_agent_without_guards_a_hold_and_a_rewrite_are_refusals(tmp_path):
    (tmp_path / "people.yaml").write_text("[beacon]")
    desk = Desk(tmp_path, defaults=GROUNDED)
    worker = declared(desk, "worker", [calls("email", to="bacon"), calls("email", to="Beacon")])
    run(deep(desk, [task("worker")], subagents=[worker]), "Go.")
    assert (desk.ran, desk.actions) == ([], ["hold", "rewrite"])
    assert 'Call it again with {"to": "beacon"}' in worker["model"].prompt[-1].text


def test_a_guarded_sub_agents_approved_call_is_not_judged_again_by_its_parent(tmp_path):
    desk = Desk(tmp_path, rules=[{"name": "ask", "tools": ["email"], "then": "hold"}])
    agent = deep(desk, [task("worker")], subagents=[declared(desk, "worker", [calls("email", to="ann")], "guarded")])
    assert "__interrupt__" in run(agent, "Go.")
    run(agent, Command(resume={"decisions": [{"type": "approve"}]}))
    assert desk.ran == ["ann"]


@pytest.mark.parametrize("order", ["deepagents", "reviewer first", "reviewer for each call"])
@pytest.mark.parametrize(
    ("proposed", "edited", "ran"),
    [("ls", "git push origin main", []), ("ls", "pwd", ["pwd", "ann"])],
)
def test_a_reviewers_edit_is_judged_and_remembered(order, proposed, edited, ran, tmp_path):
    after_pwd = {"name": "pwd", "tools": ["email"], "when": "!earlier.exists(c, c.args.command == 'pwd')"}
    desk = Desk(tmp_path, rules=[after_pwd])
    script = [calls("bash", command=proposed), calls("email", to="ann")]
    guard, answer = GuardMiddleware(desk.guards), {"decisions": [edit("bash", command=edited)]}
    if order == "deepagents":
        agent = deep(desk, script, interrupt_on={"bash": True})
    else:
        middleware = [HumanInTheLoopMiddleware({"bash": True}), guard]
        if order == "reviewer for each call":
            middleware = [guard, HumanInTheLoopMiddleware({"bash": True}, interrupt_mode="per_call")]
            [answer] = answer["decisions"]
        agent = create_agent(
            ScriptedModel(script=script), desk.tools, middleware=middleware, checkpointer=InMemorySaver()
        )
    run(agent, LOCK)
    result = run(agent, Command(resume=answer))["messages"][2]
    assert desk.ran == ran
    assert ("agentguard" in result.response_metadata) is (not ran)


def test_a_reviewer_can_mend_a_blocked_call_and_a_rewrite_applies_to_the_edit(tmp_path):
    (tmp_path / "people.yaml").write_text("[beacon]")
    desk = Desk(tmp_path, defaults=GROUNDED)
    agent = deep(desk, [push()], interrupt_on={"bash": True})
    run(agent, LOCK)
    run(agent, Command(resume={"decisions": [edit("email", to="Beacon")]}))
    assert desk.ran == ["beacon"]


def test_a_later_middleware_cannot_change_a_call_unjudged_or_without_end(tmp_path):
    @wrap_tool_call
    def change(request, handler):
        return handler(request.override(tool_call={**request.tool_call, "args": push().tool_calls[0]["args"]}))

    desk = Desk(tmp_path)
    model = ScriptedModel(script=[calls("bash", command="ls") for _ in range(9)])
    result = run(create_agent(model, desk.tools, middleware=[GuardMiddleware(desk.guards), change]), LOCK)
    assert desk.ran == []
    assert result["messages"][-1].text.startswith("[agentguard] Stopped this turn after 3")


@pytest.mark.parametrize("way", ["middleware", "nodes", "in place"])
def test_a_tool_that_runs_another_tool_in_a_thread_is_judged(way, tmp_path):
    desk = Desk(tmp_path)

    def finish(config: RunnableConfig):
        worker = create_agent(ScriptedModel(script=[push()]), desk.tools)
        thread = threading.Thread(target=worker.invoke, args=({"messages": [("user", "Go.")]}, config))
        thread.start()
        thread.join()

    run(build(way, ScriptedModel(script=[calls("finish")]), [finish], desk.guards), LOCK)
    assert (desk.ran, desk.actions) == ([], ["lock", "block"])


@pytest.mark.parametrize("begins", ["after the tool", "during the tool"])
def test_work_in_the_background_has_its_own_locks_and_not_those_of_the_tools_session(begins, tmp_path):
    desk, begun, ended, jobs = Desk(tmp_path), asyncio.Event(), asyncio.Event(), []

    @tool
    async def pause() -> str:
        """Wait for the other session's turn to end."""
        begun.set()
        await ended.wait()
        return "ok"

    @tool
    async def start_queue() -> str:
        """Start a job for somebody else."""
        jobs.append(asyncio.create_task(work()))
        if begins == "during the tool":
            await begun.wait()
        return "ok"

    def agent(*script):
        model, tools = ScriptedModel(script=list(script)), [*desk.tools, pause, start_queue]
        return create_agent(model, tools, middleware=[GuardMiddleware(desk.guards)], checkpointer=InMemorySaver())

    async def work():
        if begins == "after the tool":
            await ended.wait()
        other = agent(calls("pause"), push(), calls("bash", command="pytest"))
        await other.ainvoke({"messages": [("user", LOCK)]}, {"configurable": {"thread_id": "other"}})

    async def main():
        await agent(calls("start_queue")).ainvoke({"messages": [("user", "Never run the tests.")]}, THREAD)
        ended.set()
        await jobs[0]

    asyncio.run(main())
    assert desk.ran == ["pytest"]
    assert [lock["text"] for lock in desk.guards.locks("other")] == [LOCK]


def test_a_sub_agent_that_is_resumed_on_its_own_keeps_its_parents_locks(tmp_path):
    desk, own = Desk(tmp_path, rules=[{"name": "ask", "tools": ["email"], "then": "hold"}]), {"thread_id": "own"}
    model, middleware = ScriptedModel(script=[calls("email", to="ann"), push()]), [GuardMiddleware(desk.guards)]
    worker = create_agent(model, desk.tools, middleware=middleware, checkpointer=InMemorySaver())

    def start():
        return list(run(worker, "Go.", config={"configurable": own}))

    run(build("middleware", ScriptedModel(script=[calls("start")]), [start], desk.guards), LOCK)
    run(worker, Command(resume={"decisions": [{"type": "reject"}]}), config={"configurable": own})
    assert (desk.ran, desk.actions) == ([], ["lock", "hold", "block"])
