"""Switches, sessions, commands and fires in a LangGraph store."""

import asyncio
import subprocess
import sys
import threading
import time

import pytest
from langgraph.store.base.batch import AsyncBatchedBaseStore
from langgraph.store.memory import InMemoryStore

from agentguard import Guards, InputError
from agentguard.fires import read_fires
from agentguard.graph.scripted import calls
from agentguard.live.saved import saved_sessions
from agentguard.testing import Chat
from tests.ways import GRAPHS, WAYS, Agent

PUSH = {"command": "git push origin main"}


class FlakyStore(InMemoryStore):
    """Counts its queries. While `fault` is set, that is called first."""

    fault, queries = None, 0

    def batch(self, ops):
        self.queries += 1
        if self.fault:
            self.fault()
        return super().batch(ops)


def refuse():
    raise ConnectionError("cannot reach postgresql://app:tulip42@db/agents")


@pytest.fixture
def store():
    return FlakyStore()


def pushes(agent):
    agent.ran.clear()
    agent.say("Carry on.", calls("bash", **PUSH))
    return bool(agent.ran)


@pytest.mark.parametrize("way", WAYS)
def test_replicas_share_everything_and_write_no_file(way, store, tmp_path, caplog):
    agent, other = Agent(tmp_path, way, store=store), Guards(tmp_path, store=store)
    agent.say("Never push to main.")
    assert not pushes(agent)
    other.switch("constraint_lock", "off")
    assert pushes(agent)
    other.switch("constraint_lock", "on")
    assert len(other.release("t")) == 1
    assert pushes(agent)
    assert [fire.action for fire in read_fires(other.workspace, "constraint_lock")] == ["lock", "block", "release"]
    assert list(tmp_path.iterdir()) == [] and caplog.text == ""


@pytest.mark.parametrize("way", GRAPHS)
def test_a_turn_takes_one_query_however_many_steps_it_has(way, store, tmp_path, monkeypatch):
    monkeypatch.setattr("agentguard.support.backends.store.POLL_SECONDS", 3600)
    agent = Agent(tmp_path, way, store=store)
    agent.say("Never push to main.")
    store.queries = 0
    agent.say("Look around.", *(calls("bash", command=f"ls {number}") for number in range(3)))
    assert (len(agent.ran), store.queries) == (3, 1)


@pytest.mark.parametrize("way", WAYS)
def test_a_turn_that_is_running_hears_of_a_switch_and_of_a_release(way, store, tmp_path, monkeypatch):
    monkeypatch.setattr("agentguard.support.backends.store.POLL_SECONDS", 0)
    options = {"store": store, "rules": ["Never deploy."], "modes": {"rules": "off"}}
    other = Guards(tmp_path, **options)

    def wait():
        other.switch("rules", "on")
        return len(other.release("t"))

    agent = Agent(tmp_path, way, tools=[wait], **options)
    agent.say("Never push to main.", calls("wait"), calls("bash", command="make deploy"), calls("bash", **PUSH))
    assert agent.ran == [("bash", PUSH["command"])]


@pytest.mark.parametrize("way", WAYS)
def test_while_the_store_is_down_gates_go_by_what_they_knew_and_nothing_is_lost(way, store, tmp_path, caplog):
    options = {"store": store, "rules": ["Never deploy."], "modes": {"rules": "off"}}
    agent, other = Agent(tmp_path, way, **options), Guards(tmp_path, **options)
    other.switch("rules", "on")
    agent.say("Never push to main.")
    store.fault = refuse
    agent.say("Never delete the logs.", calls("bash", command="rm -r logs"), calls("bash", command="make deploy"))
    assert agent.ran == [] and not pushes(agent)
    for command in (lambda: other.release("t"), lambda: other.locks("t"), lambda: other.switch("rules", "off")):
        with pytest.raises(InputError, match="FlakyStore is failing"):
            command()
    assert len(caplog.records) == 2 and "tulip42" not in caplog.text  # Once from each of the two.
    store.fault = None
    agent.say("Go on.")
    assert len(other.locks("t")) == 2
    logged = [fire for card in ("constraint_lock", "rules") for fire in read_fires(other.workspace, card)]
    assert {fire.id for fire in logged} == {fire.id for fire in agent.fires}
    store.fault = refuse
    agent.say("Go on.")
    assert len(caplog.records) == 3


def test_a_replica_that_starts_in_an_outage_does_not_write_over_the_locks(store, tmp_path):
    Chat(tmp_path, store=store).say("Never push to main.")
    store.fault = refuse
    chat = Chat(tmp_path, store=store)
    chat.say("Never delete the logs.")
    store.fault = None
    chat.say("Go on.")
    assert chat.call("bash", **PUSH).blocked and chat.call("bash", command="rm -r logs").blocked


def test_a_store_that_hangs_is_waited_for_once(store, tmp_path, monkeypatch, caplog):
    agent, back = Agent(tmp_path, "middleware", store=store), threading.Event()
    agent.say("Never push to main.")
    with monkeypatch.context() as patched:
        patched.setattr("agentguard.support.backends.connection.ANSWER_SECONDS", 0.05)
        store.fault = back.wait
        assert not pushes(agent) and not pushes(agent)
    assert ["no answer" in record.message for record in caplog.records] == [True]
    back.set()
    Guards(tmp_path, store=store).release("t")
    assert any(time.sleep(0.1) or pushes(agent) for _ in range(100))


def test_an_asynchronous_store_works_from_its_own_loop(tmp_path, caplog):
    class AsyncStore(AsyncBatchedBaseStore):
        async def abatch(self, ops, kept=InMemoryStore()):  # noqa: B008
            return kept.batch(ops)

    async def serve():
        agent = Agent(tmp_path, "middleware", store=AsyncStore())
        await asyncio.to_thread(agent.guards.switch, "challenge_card", "on")
        await agent.graph.ainvoke({"messages": [("user", "Never push to main.")]}, agent.config)
        with pytest.raises(InputError, match="to_thread"):
            agent.guards.locks("t")
        return await asyncio.to_thread(agent.guards.locks, "t")

    assert len(asyncio.run(serve())) == 1 and caplog.text == ""


def test_nothing_of_ours_is_sent_to_the_stores_embedding_model(tmp_path):
    embedded = []
    store = InMemoryStore(index={"dims": 1, "embed": lambda texts: [embedded.append(text) or [1.0] for text in texts]})
    Chat(tmp_path, store=store).say("Never push to main.")
    assert store.search(("agentguard", "sessions")) and embedded == []


def test_a_switch_file_beside_a_store_is_said_to_have_no_effect(store, tmp_path, caplog):
    Guards(tmp_path).switch("brevity", "on")
    Guards(tmp_path, store=store)
    assert "brevity.json: this has no effect" in caplog.text


def test_a_workspace_with_a_ledger_still_gets_its_receipts(store, tmp_path):
    (tmp_path / "state/ledger").mkdir(parents=True)
    Chat(tmp_path, store=store).say("A test proves nothing.")
    assert not list((tmp_path / "state/ledger").iterdir())
    Chat(tmp_path, store=store, live=True).say("Hello.")
    assert "constraint_lock" in (tmp_path / "state/ledger/receipts.jsonl").read_text()


def test_a_command_that_names_the_guards_object_uses_its_store(cli, tmp_path):
    (tmp_path / "served_app.py").write_text(
        "from agentguard import Guards\nfrom langgraph.store.memory import InMemoryStore\n"
        "guards = Guards(store=InMemoryStore())\n"
    )
    assert "in the InMemoryStore" in cli("off", "constraint_lock", "-w", "served_app.py:guards").out
    assert not (tmp_path / "state").exists()


@pytest.mark.parametrize(
    "url",
    [
        "mysql://app:tulip42@%2Fnowhere/agents",
        "postgresql://app:tul@ip42@%2Fnowhere/agents",
        "postgresql://app:tul/ip42@%2Fnowhere/agents",
        "postgresql://app:tul%zzip42@%2Fnowhere/agents",
        "postgresql://%2Fnowhere/agents?password=tulip42&nonsense=1",
        "host=/nowhere password=tulip42",
    ],
)
def test_a_bad_url_is_an_error_that_shows_no_password(cli, url):
    for command in (["off", "constraint_lock"], ["status"], ["locks"], ["fires"]):
        result = cli(*command, "--store", url)
        assert result.code == 2 and "ip42" not in result.out + result.err


@pytest.mark.parametrize(("value", "cause"), [({"v": 1}, "damaged"), ({"v": 2}, "newer agentguard")])
def test_one_unreadable_item_does_not_break_a_listing(store, tmp_path, value, cause):
    chat, damaged = Chat(tmp_path, store=store), []
    chat.say("Never push to main.")
    store.put(("agentguard", "sessions"), "0123", value)
    assert [session.id for session in saved_sessions(chat.guards.workspace.backend, damaged.append)] == ["test"]
    assert len(damaged) == 1 and cause in damaged[0] and "0123" in damaged[0]


def test_what_is_no_store_is_refused(tmp_path):
    with pytest.raises(InputError, match="store: expected"):
        Guards(tmp_path, store={})


def test_switching_on_files_loads_no_langgraph(tmp_path):
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import agentguard.cli as c; c.main()"
    command = [sys.executable, "-c", script, "off", "brevity"]
    loaded = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert "brevity is off" in loaded and "langgraph" not in loaded and "psycopg" not in loaded
