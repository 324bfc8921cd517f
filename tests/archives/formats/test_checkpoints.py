import operator
import sqlite3
from contextlib import closing
from itertools import count
from typing import Annotated, TypedDict

import msgspec
import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.tools import tool
from langgraph.channels import DeltaChannel
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph, add_messages

from agentguard import InputError
from agentguard.replay import replay, sessions

THREAD = {"configurable": {"thread_id": "t"}}
SAID = ["ok", "ok", "That's wrong.", "ok", "go on", "ok"]


class Model(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


def replies(*first):
    yield from first
    yield from (f"reply {number}" for number in count())


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path):
    if request.param == "sqlite":
        with SqliteSaver.from_conn_string(str(tmp_path / "graph.db")) as saver:
            yield saver, tmp_path / "graph.db"
    else:
        url = request.getfixturevalue("postgres_url")
        from langgraph.checkpoint.postgres import PostgresSaver

        with PostgresSaver.from_conn_string(url) as saver:
            saver.setup()
            yield saver, url


def messages(where):
    return [event for _, events in sessions([where]) for event in events if hasattr(event, "author")]


@pytest.mark.parametrize("durability", ["async", "exit"])
def test_a_summarised_thread_gives_every_message_once(database, durability):
    saver, where = database
    summariser = SummarizationMiddleware(Model(messages=replies()), trigger=("messages", 5), keep=("messages", 2))
    agent = create_agent(Model(messages=replies()), [], middleware=[summariser], checkpointer=saver)
    ids = []
    for text in SAID:
        state = agent.invoke({"messages": [{"role": "user", "content": text}]}, THREAD, durability=durability)
        ids.append(state["messages"][-2].id)
    assert len(state["messages"]) < len(SAID)
    assert [(each.id, each.text) for each in messages(where) if each.author == "operator"] == list(
        zip(ids, SAID, strict=True)
    )
    result = replay([where], ["challenge_card"])
    assert result.messages["assistant"] == len(SAID) and result.messages["machine"] > 0
    assert [fire.message for fire in result.outcomes[0].fires] == [ids[2]]
    assert (result.skipped, result.untimed) == (0, 0)


def test_a_sub_agents_task_is_not_the_operators(database):
    saver, where = database

    @tool
    def task(brief: str) -> str:
        """Hands work on."""
        return create_agent(Model(messages=replies()), []).invoke({"messages": [("user", brief)]})["messages"][-1].text

    call = AIMessage("", tool_calls=[{"id": "c1", "name": "task", "args": {"brief": "You are wrong"}}])
    create_agent(Model(messages=replies(call)), [task], checkpointer=saver).invoke({"messages": "go"}, THREAD)
    assert [(each.author, each.subagent) for each in messages(where)] == [
        ("operator", False),
        ("assistant", False),
        ("machine", True),
        ("assistant", True),
        ("tool", False),
        ("assistant", False),
    ]


def batched(history, writes):
    return [*(history or []), *(message for write in writes for message in write)]


@pytest.mark.parametrize("reducer", [operator.add, add_messages, DeltaChannel(batched)], ids=["add", "ids", "delta"])
def test_hand_built_graphs_are_read_whatever_their_reducer(database, reducer):
    saver, where = database
    builder = StateGraph(TypedDict("State", {"messages": Annotated[list, reducer]}))
    builder.add_node("model", lambda state: {"messages": [AIMessage("fine")]})
    graph = builder.add_edge(START, "model").compile(checkpointer=saver)
    for text in SAID:
        graph.invoke({"messages": [HumanMessage(text)]}, THREAD)
    assert [each.text for each in messages(where)] == [text for said in SAID for text in (said, "fine")]


def test_reading_runs_no_stored_code_and_changes_nothing(tmp_path):
    path = tmp_path / "graph.db"
    with SqliteSaver.from_conn_string(str(path)) as saver:
        create_agent(Model(messages=replies()), [], checkpointer=saver).invoke({"messages": "hi"}, THREAD)
    constructor = msgspec.msgpack.Ext(0, msgspec.msgpack.encode(["os", "mkdir", str(tmp_path / "made")]))
    with closing(sqlite3.connect(path)) as connection, connection:
        rows = [row for (row,) in connection.execute("SELECT rowid FROM writes WHERE channel = 'messages'")]
        connection.execute(
            "UPDATE writes SET value = ? WHERE rowid = ?", (msgspec.msgpack.encode(constructor), rows[0])
        )
        connection.execute("UPDATE writes SET type = 'pickle' WHERE rowid = ?", rows[1:])
    before = path.read_bytes()
    assert "pickle" in replay([path]).damaged[0].cause
    assert path.read_bytes() == before and not (tmp_path / "made").exists()


def test_a_database_without_checkpoints_is_an_error_that_hides_the_password(postgres_url):
    url = postgres_url if postgres_url.count(":") > 2 else postgres_url.replace("@", ":open-sesame@")
    with pytest.raises(InputError, match="no LangGraph checkpoint tables") as error:
        replay([url])
    assert url not in str(error.value) and "sesame" not in str(error.value)


@pytest.mark.parametrize("writable", [True, False])
def test_reading_an_idle_database_leaves_its_folder_as_it_was(tmp_path, monkeypatch, writable):
    with SqliteSaver.from_conn_string(str(tmp_path / "graph.db")) as saver:
        create_agent(Model(messages=replies()), [], checkpointer=saver).invoke({"messages": "ok"}, THREAD)
    before = {path: path.read_bytes() for path in tmp_path.glob("graph*")}
    monkeypatch.setattr("os.access", lambda path, mode: writable)
    assert replay([tmp_path / "graph.db"]).messages["operator"] == 1
    assert {path: path.read_bytes() for path in tmp_path.glob("graph*")} == before
