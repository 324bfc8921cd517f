"""The run's context reaches the cards as a plain map."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from types import SimpleNamespace

import pytest
from pydantic import BaseModel

from agentguard import Guards
from agentguard.graph.context import context_map
from agentguard.graph.scripted import ScriptedModel, calls
from tests.ways import GRAPHS, build

GUARD = """
from agentguard import ToolCall, Verdict

class Tier:
    def check(self, event, memory):
        if isinstance(event, ToolCall):
            yield Verdict.block(event.context["user"]["tier"])
"""


class User(BaseModel):
    tier: str = "gold"


@dataclass(slots=True)
class Run:
    user: object


@pytest.mark.parametrize("way", GRAPHS)
@pytest.mark.parametrize("context", [{"user": User()}, Run(SimpleNamespace(tier="gold")), SimpleNamespace(user=User())])
def test_a_card_reads_the_context(way, context, chat):
    (chat.workspace / "cards").mkdir(exist_ok=True)
    (chat.workspace / "cards/tier.py").write_text(GUARD)
    chat.card("tier", "tier.py:Tier")
    agent = build(way, ScriptedModel(script=[calls("str")]), [], Guards(chat.workspace))
    assert agent.invoke({"messages": [("user", "Go.")]}, context=context)["messages"][2].text == "Blocked by tier: gold"


def test_a_connection_is_passed_as_it_is_and_a_cycle_ends():
    with closing(sqlite3.connect(":memory:")) as connection:
        account = SimpleNamespace(users=[User()], _token="private")
        account.itself = account
        plain = context_map({"db": connection, "account": account})
    assert plain["db"] is connection
    assert plain["account"] == {"users": [{"tier": "gold"}], "itself": account}
