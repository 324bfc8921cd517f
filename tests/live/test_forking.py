"""A worker that is forked from a process which has served turns goes on serving them."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")

SERVER = """
import asyncio, os, signal, sys, threading
from agentguard import Guards
from agentguard.live.guards import runtime_of

guards = Guards(store=sys.argv[1] or None)

async def turns(name):
    said = [{"role": "user", "content": "Never push to main."}]
    await asyncio.gather(*(guards.session(f"{name}{n}").arespond(said, lambda prompt: "Noted.") for n in range(4)))
    assert guards.locks(f"{name}0")

def hold_locks():
    with runtime_of(guards)._lock, runtime_of(guards).store._known._lock:
        held.set()
        forked.wait()

asyncio.run(turns("parent"))
held, forked = threading.Event(), threading.Event()
threading.Thread(target=hold_locks).start()
held.wait()
if not (child := os.fork()):
    signal.alarm(60)
    asyncio.run(turns("child"))
    sys.exit(0)
forked.set()
assert os.waitpid(child, 0)[1] == 0
asyncio.run(turns("later"))
"""


@pytest.mark.parametrize("backend", ["files", "postgres"])
def test_a_forked_worker_does_not_hang(backend, request, tmp_path):
    url = request.getfixturevalue("postgres_url") if backend == "postgres" else ""
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", SERVER, url]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=200)
    assert (result.returncode, result.stderr) == (0, "")
