import json

import pytest

from agentguard import Guards
from agentguard.graph.scripted import calls
from agentguard.replay import replay
from tests.ways import WAYS, Agent, together

RULES = [
    "Never push to main.",
    {"name": "two_posts", "tools": ["publish"], "when": "size(earlier.filter(c, c.tool == 'publish')) >= 2"},
    {"name": "on_yes", "tools": ["dispatch"], "when": "!said.startsWith('Yes')"},
]


@pytest.mark.parametrize("way", WAYS)
def test_a_replay_of_a_live_session_gives_its_fires(tmp_path, way):
    agent = Agent(tmp_path, way, rules=RULES, speaker="customer")
    task = {"worker": "atlas", "task": "Build."}
    agent.say(
        "Don't publish. Push it.", calls("bash", command="git push origin main"), calls("dispatch", **task), "No."
    )
    agent.say("Yes.", calls("dispatch", **task), together(*(calls("publish", text=text) for text in "abc")), "Done.")
    assert [fire.terms[0] for fire in agent.fires] == ["never_push_to_main", "on_yes", "two_posts"]

    result = replay([agent.archive(tmp_path / "session.jsonl")], workspace=agent.guards, jobs=1)
    assert {fire.id for outcome in result.outcomes for fire in outcome.fires} == {fire.id for fire in agent.fires}


def test_without_times_a_rule_on_the_time_is_not_evaluated_and_the_others_are(tmp_path, cli):
    rules = [{"name": "late", "when": "now.getHours() > 17"}, {"name": "large", "when": "args.amount > 5"}]
    line = {"role": "assistant", "content": "", "tool_calls": [{"name": "refund", "args": {"amount": 9}}]}
    (tmp_path / "a.jsonl").write_text(json.dumps(line))
    [outcome] = replay([tmp_path / "a.jsonl"], ["rules"], workspace=Guards(tmp_path, rules=rules)).outcomes
    assert [fire.terms for fire in outcome.fires] == [("large",)]
    assert dict(outcome.unevaluated) == {"the rule late reads `now`, and the call has no time": 1}


def test_the_workspaces_rules_are_replayed_without_being_named(chat, cli):
    chat.card("rules", mode="off", rules=["Never deploy."])
    line = {"role": "assistant", "content": "", "tool_calls": [{"name": "deploy", "args": {}}]}
    (chat.workspace / "a.jsonl").write_text(json.dumps(line))
    results = {result["name"]: result for result in cli("replay", "a.jsonl", "--json").json["results"]}
    assert results["rules"]["by_term"] == {"never_deploy": 1}
