import json
import operator
import sqlite3
from contextlib import closing
from itertools import count
from typing import Annotated, TypedDict

import msgspec
import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, SummarizationMiddleware
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, HumanMessage, messages_to_dict
from langchain_core.tools import tool
from langgraph.channels import DeltaChannel
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph, add_messages
from langgraph.types import Command

from agentguard import Guards, InputError
from agentguard.archives import read
from agentguard.graph import GuardMiddleware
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


def chat_graph(saver, channel="messages", node=None):
    builder = StateGraph(TypedDict("State", {channel: Annotated[list, add_messages], "notes": list}))
    builder.add_node("model", node or (lambda state: {channel: [AIMessage("fine")], "notes": ["a", "b", "c"]}))
    return builder.add_edge(START, "model").compile(checkpointer=saver)


@pytest.mark.parametrize("durability", ["sync", "exit"])
@pytest.mark.parametrize("answer", ["approve", "edit"])
def test_what_follows_an_interrupt_is_read_and_so_is_an_edited_call(database, durability, answer):
    saver, where = database

    @tool
    def push(branch: str) -> str:
        """Pushes."""
        return "pushed"

    call = AIMessage("", tool_calls=[{"id": "c1", "name": "push", "args": {"branch": "dev"}}])
    review = HumanInTheLoopMiddleware({"push": True})
    agent = create_agent(Model(messages=replies(call)), [push], middleware=[review], checkpointer=saver)
    agent.invoke({"messages": "go"}, THREAD, durability=durability)
    decision = {"type": answer, "edited_action": {"name": "push", "args": {"branch": "main"}}}
    state = agent.invoke(Command(resume={"decisions": [decision]}), THREAD, durability=durability)
    records = list(read([where]))
    assert [each.role for each in records[-2:]] == ["tool", "assistant"]
    final = [call["args"]["branch"] for call in state["messages"][1].tool_calls]
    assert [call.args["branch"] for each in records for call in each.tool_calls] == list(dict.fromkeys(["dev", *final]))


@pytest.mark.parametrize("by", ["update", "input"])
def test_a_message_that_a_person_edits_counts_again_and_one_that_a_node_redacts_does_not(database, by):
    saver, where = database
    graph = chat_graph(saver, node=lambda state: {"messages": [HumanMessage("[redacted]", id="h"), AIMessage("fine")]})
    graph.invoke({"messages": [HumanMessage("Push it.", id="h")]}, THREAD)
    edit = {"messages": [HumanMessage("Never push.", id="h")]}
    graph.update_state(THREAD, edit) if by == "update" else graph.invoke(edit, THREAD)
    assert [each.text for each in messages(where) if each.author == "operator"] == ["Push it.", "Never push."]


def test_messages_are_found_under_another_name_and_their_absence_is_reported(database):
    saver, where = database
    chat_graph(saver, "chat_history").invoke({"chat_history": [("user", "hi")]}, THREAD)
    builder = StateGraph(TypedDict("State", {"total": list})).add_node("add", lambda state: {"total": [1]})
    builder.add_edge(START, "add").compile(checkpointer=saver).invoke({"total": []}, {"thread_id": "sums"})
    assert [each.text for each in messages(where)] == ["hi", "fine"]
    assert [each.cause for each in replay([where]).damaged] == [
        "thread sums has no list of messages among its channels: ['total']"
    ]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_shallow_postgres_saver_is_read(postgres_url):
    from langgraph.checkpoint.postgres import ShallowPostgresSaver

    with ShallowPostgresSaver.from_conn_string(postgres_url) as saver:
        saver.setup()
        for text in ("one", "two"):
            chat_graph(saver).invoke({"messages": [("user", text)]}, THREAD)
    assert [each.text for each in messages(postgres_url)] == ["one", "fine", "two", "fine"]


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ("DROP TABLE writes", None),
        ("ALTER TABLE checkpoints DROP COLUMN metadata", None),
        (
            "ALTER TABLE checkpoints RENAME checkpoint_id TO thread_ts",
            "before 0.2: the table checkpoints lacks checkpoint_id",
        ),
        ("ALTER TABLE writes RENAME value TO body", "not read: the table writes lacks value"),
    ],
)
def test_tables_of_another_shape_are_read_or_refused_by_name(tmp_path, change, fault):
    path = tmp_path / "graph.db"
    with SqliteSaver.from_conn_string(str(path)) as saver:
        chat_graph(saver).invoke({"messages": [("user", "hi")]}, THREAD)
        saver.conn.execute(change)
    if fault is None:
        assert [each.text for each in messages(path)] == ["hi", "fine"]
        return
    with pytest.raises(InputError, match=fault):
        messages(path)


@pytest.mark.parametrize("reason", ["Never push to main.", None])
def test_the_reason_for_rejecting_a_live_hold_is_read_back(database, tmp_path, reason):
    saver, where = database

    @tool
    def refund() -> str:
        """Refunds."""
        return "done"

    guards = Guards(tmp_path, rules=[{"name": "ask", "tools": ["refund"], "then": "hold", "reason": "Ask first."}])
    call = AIMessage("", tool_calls=[{"id": "c1", "name": "refund", "args": {}}])
    agent = create_agent(
        Model(messages=replies(call)), [refund], middleware=[GuardMiddleware(guards)], checkpointer=saver
    )
    agent.invoke({"messages": "go"}, THREAD)
    state = agent.invoke(Command(resume={"decisions": [{"type": "reject", "message": reason}]}), THREAD)
    (tmp_path / "state.json").write_text(json.dumps(messages_to_dict(state["messages"])))
    for archive in (where, tmp_path / "state.json"):
        said = [(each.text, each.speaker) for each in messages(archive) if each.author == "operator"]
        assert said == [("go", None), (reason, "staff")][: 2 if reason else 1]


def test_a_javascript_savers_undefined_is_nothing(tmp_path):
    undefined = {"lc": 2, "type": "undefined"}
    message = {"lc": 1, "type": "constructor", "id": ["HumanMessage"], "kwargs": {"content": "Go.", "id": undefined}}
    state = json.dumps({"channel_values": {"messages": [message]}})
    with closing(sqlite3.connect(tmp_path / "js.db")) as connection, connection:
        connection.execute("CREATE TABLE checkpoints (thread_id, checkpoint_ns, checkpoint_id, type, checkpoint)")
        connection.execute("INSERT INTO checkpoints VALUES ('t', '', '1', 'json', ?)", (state,))
    assert [(each.id, each.content) for each in read([tmp_path / "js.db"])] == [("1.0", "Go.")]
