"""Two replica processes on a real Postgres, each with a read-only workspace that holds the manual's recipe."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from agentguard.testing import Chat
from tests.test_docs import ROOT, blocks

REPLICA = '''
import json, os, sys
from langgraph.checkpoint.postgres import PostgresSaver
from app import build, guards
from agentguard.graph.scripted import ScriptedModel, calls

ran, model = [], ScriptedModel()

def bash(command: str) -> str:
    """Runs a command."""
    ran.append(command)
    return "ok"

def turn(text, command=None):
    ran.clear()
    model.script = [calls("bash", command=command)] if command else []
    agent.invoke({"messages": [("user", text)]}, {"configurable": {"thread_id": "t"}})
    return bool(ran)

with PostgresSaver.from_conn_string(os.environ["AGENTGUARD_STORE"]) as saver:
    agent = build(model, [bash], saver)
    for line in sys.stdin:
        name, *args = json.loads(line)
        print(json.dumps((turn if name == "turn" else getattr(guards, name))(*args)), flush=True)
'''
PUSH = ("turn", "Carry on.", "git push origin main")


@pytest.fixture
def url(postgres_url):
    """The test server trusts everyone, so a password is only there to be kept out of sight."""
    return postgres_url if postgres_url.count(":") > 2 else postgres_url.replace("@", ":tulip42@", 1)


@pytest.fixture
def replicas(url, tmp_path_factory):
    """Two functions, each of which has one replica take a turn or call a method of its guards."""
    from langgraph.checkpoint.postgres import PostgresSaver

    with PostgresSaver.from_conn_string(url) as saver:
        saver.setup()
    [recipe] = [code for _, title, code in blocks(ROOT / "docs" / "replicas.md") if title == "app.py"]
    options = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    options["env"] = os.environ | {"AGENTGUARD_STORE": url}
    folders = [tmp_path_factory.mktemp("replica") for _ in range(2)]
    with ExitStack() as stack:
        processes = []
        for folder in folders:
            (folder / "app.py").write_text(recipe)
            folder.chmod(0o555)
            command = [sys.executable, "-B", "-c", REPLICA]
            processes.append(stack.enter_context(subprocess.Popen(command, cwd=folder, text=True, **options)))
            stack.callback(processes[-1].kill)

        def client(process):
            def ask(*request):
                print(json.dumps(request), file=process.stdin, flush=True)
                return json.loads(process.stdout.readline() or pytest.fail(process.stderr.read()))

            return ask

        yield map(client, processes)
        assert [process.communicate(timeout=60)[1] for process in processes] == ["", ""]
    assert [os.listdir(folder) for folder in folders] == [["app.py"]] * 2  # The mode would not stop root.


def test_a_lock_taken_on_one_replica_is_listed_released_and_switched_off_elsewhere(replicas, url, cli, monkeypatch):
    one, other = replicas
    one("turn", "Never push to main.")
    assert [lock["text"] for lock in other("locks", "t")] == ["Never push to main"]
    assert not other(*PUSH)
    other("switch", "constraint_lock", "off")
    assert one(*PUSH)
    other("switch", "constraint_lock", "on")
    assert not one(*PUSH)
    assert len(other("release", "t")) == 1
    assert one(*PUSH)

    one("turn", "Never push to main.")
    assert cli("locks", "--store", url, "--json").json == [{"session": "t", "locks": 1}]
    switched = cli("off", "constraint_lock", "--store", url)
    assert (switched.code, switched.err) == (0, "") and "tulip42" not in switched.out
    assert one(*PUSH) and other(*PUSH)
    monkeypatch.setenv("AGENTGUARD_STORE", url)
    assert "no lock stops a call" in cli("locks", "t").err
    cli("on", "constraint_lock")
    assert not other(*PUSH)
    assert len(cli("release", "t", "--all", "--json").json) == 1
    assert one(*PUSH) and other("locks", "t") == []

    assert not one("turn", "Carry on.", "make deploy")
    cli("off", "rules")
    assert other("turn", "Carry on.", "make deploy")
    actions = [fire["action"] for fire in cli("fires", "constraint_lock", "--json").json]
    assert actions == ["lock", "block", "block", "release", "lock", "block", "release"]
    rows = {row["card"]: (row["mode"], row["recent_fires"], row["in_code"]) for row in cli("status", "--json").json}
    assert (rows["rules"], rows["constraint_lock"]) == (("off", 1, True), ("on", 7, False))


def test_any_text_is_kept_and_a_cut_connection_is_made_again(url, tmp_path, caplog):
    import psycopg

    chat = Chat(tmp_path, store=url, session="a.b%\0")
    chat.say("Never push to main.")
    chat.reply("Shall I go on? \0 \ud83d")
    with psycopg.connect(url) as connection:
        ours = "application_name = 'agentguard' AND datname = current_database()"
        assert connection.execute(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {ours}").rowcount
    assert len(chat.guards.release(chat.session)) == 1
    assert chat.call("bash", command="git push origin main").allowed and "agentguard:" not in caplog.text


def test_replicas_that_start_together_make_the_table_once(url, tmp_path, caplog):
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(4) as pool:
        chats = list(pool.map(lambda number: Chat(tmp_path, store=url, session=str(number)), range(4)))
    assert chats[0].say("Never push to main.").actions == ["lock"] and caplog.text == ""


def test_following_gives_each_fire_once(url, tmp_path):
    backend = Chat(tmp_path, store=url).guards.workspace.backend
    new_lines = backend.follow("fires", "brevity")
    for line in ("first", "second"):
        backend.append("fires", "brevity", line)
        assert [each.data.decode() for each in new_lines()] == [line]
    assert list(new_lines()) == []


def test_a_url_and_a_store_object_read_each_other(url, tmp_path):
    from langgraph.store.postgres import PostgresStore

    by_url = Chat(tmp_path, session="by url", store=url)
    with PostgresStore.from_conn_string(url) as store:
        by_object = Chat(tmp_path, session="by object", store=store)
        for one, other in [(by_url, by_object), (by_object, by_url)]:
            one.say("Never push to main.")
            assert len(other.guards.release(one.session)) == 1
            assert one.call("bash", command="git push origin main").allowed


def test_listing_does_not_load_langgraph(url, tmp_path):
    Chat(tmp_path, store=url).say("Never push to main.")
    command = [sys.executable, "-X", "importtime", "-m", "agentguard", "locks", "--json", "--store", url]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout) == [{"session": "test", "locks": 1}]
    assert "langgraph" not in done.stderr
