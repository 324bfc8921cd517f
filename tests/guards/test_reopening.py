import json

import pytest
from langchain.agents.middleware import SummarizationMiddleware
from langgraph.checkpoint.sqlite import SqliteSaver

from agentguard.graph.scripted import ScriptedModel, calls
from agentguard.reopening import from_prose, record_exclusion, update_premise
from tests.ways import APPROVE, REJECT, WAYS, Agent

REDIS = {
    "candidate": "use redis",
    "grounds": [["cost"], ["old", "slow"]],
    "premises": {"cost": "It is over budget", "old": "The host is old", "slow": "The link is slow"},
    "complete": True,
}
TAKE = "pip install redis"
TOOLS = [record_exclusion, update_premise]
REOPENED = "may be reconsidered"


@pytest.fixture
def chat(chat):
    chat.switch("reopening", "on")
    return chat


def ruled_out(chat, **changes):
    chat.say("Add a cache.")
    assert chat.call("record_exclusion", **REDIS | changes).allowed


def withdraw(premise):
    return calls("update_premise", premise=premise, state="withdrawn")


def test_a_live_graph_goes_through_two_withdrawals_with_a_summary_and_a_restart_between(chat):
    summariser = SummarizationMiddleware(
        ScriptedModel(otherwise="Redis was ruled out."), trigger=("messages", 8), keep=("messages", 1)
    )
    with SqliteSaver.from_conn_string(str(chat.workspace / "threads.db")) as saver:
        agent = Agent(chat.workspace, "middleware", saver=saver, before=[summariser], tools=TOOLS)
        agent.say("Add a cache.", calls("record_exclusion", **REDIS))
        agent.say("The budget went up.", withdraw("cost"))
        assert REOPENED not in agent.prompt
        agent.say("Carry on.", calls("bash", command=TAKE))
        assert "over budget" not in str(agent.history) and "Redis was ruled out." in str(agent.history)
        assert "old (The host is old) and slow" in agent.results[-1] and not agent.ran
        agent.restart()
        agent.say("The host was replaced.", withdraw("old"))
        assert agent.prompt.count(REOPENED) == 1
        agent.say("Carry on.", calls("bash", command=TAKE))
        assert REOPENED not in agent.prompt and agent.ran == [("bash", TAKE)]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("saver", ["memory", None])
def test_the_tools_work_in_every_host_and_a_premise_can_be_restored(chat, way, saver):
    agent = Agent(chat.workspace, way, saver=saver, tools=TOOLS)
    take = calls("bash", command=TAKE)
    agent.say("Add a cache.", calls("record_exclusion", **REDIS), take)
    agent.say("Things changed.", withdraw("cost"), withdraw("slow"), calls("bash", command=TAKE))
    assert len(agent.ran) == 1
    agent.say("No.", calls("update_premise", premise="cost", state="supported"), calls("bash", command=TAKE))
    assert len(agent.ran) == 1 and "ruled out once more" in agent.prompt


def test_a_partial_record_is_too_thin_to_say(chat):
    ruled_out(chat, grounds=[["cost"]], complete=False)
    prompt = chat.call("update_premise", premise="cost", state="refuted").prompt
    assert "too thin to say" in prompt and REOPENED not in prompt


def test_a_claim_goes_to_review_while_the_route_stays_out_and_requirements_stay(chat):
    ruled_out(chat, claim="files are cheapest", claim_support=[["cost"]], requirements={"region": "EU only"})
    prompt = chat.call("update_premise", premise="cost", state="withdrawn").prompt
    assert "has not been shown false" in prompt and "EU only" in prompt
    assert chat.call("bash", command=TAKE).blocked


def test_reading_or_writing_about_a_route_does_not_take_it(chat):
    ruled_out(chat)
    assert chat.call("bash", command="grep -r redis docs").allowed
    assert chat.call("write_file", path="notes.md", content="We will not use redis.").allowed
    assert chat.call("delegate", task="Add a cache, but do not use Redis.").allowed
    assert chat.call("delegate", task="Add a cache with Redis.").blocked
    assert chat.call("provision", engine="Redis").blocked


def test_a_route_can_be_a_tool_with_keywords(chat):
    ruled_out(chat, tool="fetch_*", keywords="vendor-b")
    assert chat.call("fetch_prices", source="Vendor B").blocked
    assert chat.call("fetch_prices", source="vendor-a").allowed


@pytest.mark.parametrize(
    ("tool", "args", "cause"),
    [
        ("record_exclusion", REDIS | {"grounds": [["cots"]]}, "'cots' is not declared. Did you mean 'cost'?"),
        ("record_exclusion", REDIS | {"grounds": ["cost"]}, "grounds.0"),
        ("update_premise", {"premise": "price", "state": "withdrawn"}, "'price' is not declared"),
        ("update_premise", {"premise": "cost", "state": "false"}, "'false' is not allowed"),
    ],
)
def test_a_bad_record_is_refused_with_its_cause(chat, tool, args, cause):
    ruled_out(chat)
    assert cause in chat.call(tool, **args).text


def test_recording_again_cannot_drop_a_ground_or_revive_a_premise(chat):
    ruled_out(chat)
    chat.call("update_premise", premise="cost", state="refuted")
    chat.call("record_exclusion", **REDIS | {"grounds": [], "keywords": "memcached"})
    assert "cost" not in chat.call("bash", command=TAKE).fires[0].reason


def test_the_agent_needs_the_operator_to_drop_the_operators_premise(chat):
    chat.guards.command(chat.session, "reopening", "record_exclusion", **REDIS | {"grounds": [["cost"]]})
    chat.say("Add a cache.")
    assert chat.call("update_premise", premise="cost", state="withdrawn", answer=REJECT).held
    assert chat.call("bash", command=TAKE).blocked
    chat.call("update_premise", premise="cost", state="withdrawn", answer=APPROVE)
    assert chat.call("bash", command=TAKE).allowed


def test_reopening_never_releases_a_lock(chat):
    chat.say("Never install redis.")
    ruled_out(chat, grounds=[["cost"]])
    assert REOPENED in chat.call("update_premise", premise="cost", state="withdrawn").prompt
    assert chat.call("bash", command=TAKE).text.startswith("Blocked by constraint_lock")


def test_a_dispatch_carries_the_same_record_as_prose_or_as_structure(chat):
    ruled_out(chat)
    task = chat.call("delegate", task="Build the cache.").args["task"]
    prose = from_prose(task[task.index("The candidate") :].split("\n\n")[0])
    chat.card("reopening", handoff="structure")
    task = chat.call("delegate", task="Build the cache.").args["task"]
    assert json.loads(task.splitlines()[-1])["records"] == [prose.model_dump(exclude_defaults=True)]
    assert prose.grounds == REDIS["grounds"]


def test_a_guarded_sub_agent_cannot_take_its_parents_route(chat):
    child = Agent(chat.workspace, "middleware", thread="child")

    def delegate(task: str):
        return child.say(task, calls("bash", command=TAKE))

    parent = Agent(chat.workspace, "middleware", tools=[*TOOLS, delegate])
    parent.say("Add a cache.", calls("record_exclusion", **REDIS), calls("delegate", task="Build it."))
    assert not child.ran and "is ruled out" in child.results[0]


def test_using_a_route_takes_it_and_asking_a_sub_agent_about_it_does_not(chat):
    ruled_out(chat)
    assert chat.call("connect_redis").blocked
    assert chat.call("task", description="Find out what Redis costs now.").allowed
    assert chat.call("task", description="Read the guide and set up Redis.").blocked
