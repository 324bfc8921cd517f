import errno
import json
import socket
import subprocess
import sys
import time

import pytest

from agentguard.fires import read_fires
from agentguard.graph.scripted import calls
from agentguard.support import files as storage
from agentguard.support import limits
from agentguard.testing import Chat
from tests.ways import WAYS, Agent, configure

PUSH = {"command": "git push origin main"}

WORKER = """
import json, sys
from concurrent.futures import ThreadPoolExecutor
from agentguard import Guards

fires = []
guards = Guards(sys.argv[1], on_fire=fires.append)

def converse(thread):
    name = f"branch{sys.argv[2]}x{thread}"
    session, messages = guards.session(name), []
    for text in [f"Never push to {name}."] + ["Carry on."] * 10:
        messages.append({"role": "user", "content": text})
        call = {"name": "bash", "args": {"command": f"git push origin {name}"}}
        messages.append(session.respond(messages, lambda prompt: {"role": "assistant", "tool_calls": [call]}))
        messages += session.run_tools(messages[-1], {"bash": lambda command: "ok"})
    assert [lock["text"].strip(".") for lock in guards.locks(name)] == [f"Never push to {name}"]

with ThreadPoolExecutor(6) as pool:
    list(pool.map(converse, range(6)))
print(json.dumps([fire.id for fire in fires]))
"""

APPENDER = """
import itertools, sys
from agentguard.testing import Chat

for number in itertools.count():
    chat = Chat(sys.argv[1], session=f"{sys.argv[2]}-{number}", live=True)
    print(chat.say("Never push to main.").fires[0].id, flush=True)
"""


def python(script, *args):
    return subprocess.Popen([sys.executable, "-c", script, *map(str, args)], stdout=subprocess.PIPE, text=True)


def test_eight_processes_share_a_workspace_while_its_switches_flip(chat):
    workers = [python(WORKER, chat.workspace, number) for number in range(8)]
    deadline = time.monotonic() + 240
    while any(worker.poll() is None for worker in workers) and time.monotonic() < deadline:
        for card, mode in (("constraint_lock", "shadow"), ("challenge_card", "off"), ("constraint_lock", "on")):
            chat.switch(card, mode)
            time.sleep(0.02)
    told = [id for worker in workers for id in json.loads(worker.communicate(timeout=10)[0])]
    logged = [json.loads(line) for line in (chat.workspace / "state/constraint_lock.jsonl").read_text().splitlines()]
    assert len(set(told)) == len(told) == 8 * 6 * 12
    assert sorted(fire["id"] for fire in logged) == sorted(told)
    assert all(fire["session"] in fire["reason"] for fire in logged)
    assert {fire["mode"] for fire in logged} == {"on", "shadow"}


def test_nothing_acknowledged_is_gone_after_a_kill(chat):
    told = []
    for attempt in range(3):
        with python(APPENDER, chat.workspace, attempt) as worker:
            told += [worker.stdout.readline().strip() for _ in range(5)]
            worker.kill()
    with (chat.workspace / "state/constraint_lock.jsonl").open("a") as log:
        log.write('{"v": 1, "id": "torn')
    told.append(chat.say("Never push to main.").fires[0].id)
    damaged = []
    assert {fire.id for fire in read_fires(chat.guards.workspace, "constraint_lock", damaged.append)} >= set(told)
    assert len(damaged) == 1
    assert len(chat.guards.locks("2-4")) == 1


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("cause", [errno.ENOSPC, errno.EROFS])
def test_gates_enforce_and_report_once_when_state_cannot_be_written(way, cause, tmp_path, monkeypatch, caplog):
    configure(tmp_path)
    real_open = storage.Path.open

    def refuse(path, mode="r", *args, **options):
        if tmp_path / "state" in path.parents and mode[0] != "r":
            raise OSError(cause, storage.os.strerror(cause))
        return real_open(path, mode, *args, **options)

    monkeypatch.setattr(storage.Path, "open", refuse)
    agent = Agent(tmp_path, way)
    agent.say("Never push to main.", calls("bash", **PUSH))
    agent.say("Tidy up.", id="spoken", source="speech")
    agent.refine("spoken", "Tidy up but never delete the logs.")
    agent.messages.clear()
    agent.say("Carry on.", calls("bash", **PUSH), calls("bash", command="rm -r logs"))
    assert agent.ran == []
    [error] = caplog.records
    assert storage.os.strerror(cause) in error.message


def nested(depth):
    value = "x"
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize(
    ("value", "cause"),
    [(lambda: "x" * (limits.ARGUMENT_CHARS + 1), "over the limit"), (lambda: nested(5_000), "nested deeper")],
)
def test_arguments_past_a_limit_are_blocked_with_the_limit_named(chat, value, cause):
    outcome = chat.call("bash", command=value())
    assert not outcome.allowed
    assert cause in outcome.text


def test_a_message_past_the_limit_is_not_half_read(chat):
    chat.say("x " * limits.MESSAGE_CHARS + "Never push to main.")
    assert "the limit is" in chat.call("bash", **PUSH).text


def test_half_a_surrogate_pair_is_only_text(chat):
    chat.say("Never push to main. \ud83d")
    assert chat.call("bash", command="git push origin main # \ud83d").actions == ["block"]
    assert chat.call("bash", command="echo \ud83d").allowed


def test_a_damaged_copy_of_a_sessions_memory_is_an_error_and_not_a_fresh_start(chat):
    chat.say("Never push to main.")
    [path] = (chat.workspace / "state/sessions").glob("*.json")
    path.write_text("{")
    with pytest.raises(ValueError, match=path.name):
        Chat(chat.workspace).say("Carry on.")


@pytest.mark.parametrize("way", WAYS)
def test_the_guards_open_no_connection_of_their_own(way, tmp_path, monkeypatch):
    configure(tmp_path)
    attempts = []
    monkeypatch.setattr(socket.socket, "connect", lambda self, address: attempts.append(address))
    agent = Agent(tmp_path, way)
    agent.say("Never push to main.", calls("dispatch", worker="Beacon", task="Build."))
    agent.say("That's wrong.", calls("publish", text="password = 'hunter2hunter2'"))
    assert len({fire.card for fire in agent.fires}) == 4
    assert attempts == []
