"""Case 005: a desktop client kept its agents' turns in Base32 blobs, where no other agent could find them."""

import base64
import json
import secrets
import subprocess
import sys
import time

import pytest

from agentguard.archives import ReadOptions
from agentguard.archives.index.follow import follow
from agentguard.archives.index.search import Query, search
from agentguard.archives.index.updating import Index
from agentguard.config.machinery import Machinery
from agentguard.testing import ManualClock
from agentguard.workspace import Workspace

DECODER = """
import base64, json
from agentguard.archives import Reader, Record

class Desktop(Reader):
    name, text, independent = "desktop", True, True

    @staticmethod
    def detect(value):
        return value.startswith("B32:")

    def read(self, value):
        turn = json.loads(base64.b32decode(value[4:]))
        yield Record("assistant", turn["text"], id=turn["id"], session="deliberation")
"""
READER = "--reader", "desktop.py:Desktop"
PERSONAS = [f"persona{n}" for n in range(10)]


def chunk(text):
    return "B32:" + base64.b32encode(json.dumps({"id": secrets.token_hex(4), "text": text}).encode()).decode() + "\n"


@pytest.fixture
def client(tmp_path):
    """The client's open files, one for each persona. A command-line agent keeps plain logs beside them."""
    (tmp_path / "desktop.py").write_text(DECODER)
    (tmp_path / "fleet" / "terminal").mkdir(parents=True)
    (tmp_path / "fleet" / "terminal" / "log.jsonl").write_text('{"role": "user", "content": "Which schema is it?"}\n')
    files = {}
    for persona in PERSONAS:
        (tmp_path / "fleet" / persona).mkdir()
        files[persona] = (tmp_path / "fleet" / persona / "turns.blob").open("a", buffering=1)
        files[persona].write(chunk(f"{persona} says the schema needs a tenant column"))
    yield files
    for file in files.values():
        file.close()


def test_without_the_decoder_the_personas_are_a_silo_and_the_index_says_so(cli, client):
    result = cli("index", "fleet", "--json")
    assert result.json["agents"] == {"terminal": 1}
    assert "turns.blob" in result.err
    assert cli("search", "tenant", "--json").json == []


def test_no_persona_is_unsearchable_and_one_query_spans_all_agents(cli, client):
    cli("index", "fleet", *READER)
    assert {message["agent"] for message in cli("search", "schema", "--json").json} == {*PERSONAS, "terminal"}


def test_the_export_is_canonical_json_lines_that_name_each_persona(cli, client):
    cli("index", "fleet", *READER)
    lines = [json.loads(line) for line in cli("search", "tenant", "--export", "-").out.splitlines()]
    assert [line["agent"] for line in lines] == [line["content"].split()[0] for line in lines] == PERSONAS
    assert all(line.keys() >= {"v", "session", "id", "time", "role", "author"} for line in lines)


def test_decoded_events_expose_no_credential(cli, client, tmp_path):
    token = f"ghp_{secrets.token_hex(18)}"
    client["persona3"].write(chunk(f"deploy with {token}"))
    cli("index", "fleet", *READER)
    assert [message["content"] for message in cli("search", "deploy", "--json").json] == ["deploy with [secret]"]
    assert token.encode() not in (tmp_path / "index.db").read_bytes()


def test_a_new_turn_is_searchable_after_less_than_five_seconds_of_waiting(client, tmp_path):
    clock, rules = ManualClock(0), Machinery(Workspace(tmp_path).machinery_paths())
    options = ReadOptions(readers=(f"{tmp_path / 'desktop.py'}:Desktop",))
    with Index(tmp_path / "index.db", rules) as index:
        rounds = follow(index, {str(tmp_path / "fleet"): None}, options, lambda: rules, clock.sleep)
        next(rounds)
        whole = chunk("we chose row-level security")
        for part in whole[:30], whole[30:]:
            client["persona7"].write(part)
            assert next(rounds).damaged == []
        assert [message["agent"] for message in search(index.path, Query("row-level security"))] == ["persona7"]
    assert clock.time() < 5


def test_the_client_keeps_writing_while_another_process_follows_and_a_third_searches(cli, client, tmp_path):
    command = [sys.executable, "-m", "agentguard", "index", "fleet", "--follow", *READER]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as follower:
        try:
            assert b"Following" in follower.stderr.readline()
            client["persona0"].write(chunk("the decision is sharding"))
            deadline = time.monotonic() + 120
            while not (found := cli("search", "sharding", "--json").json) and time.monotonic() < deadline:
                time.sleep(0.1)
        finally:
            follower.kill()
    assert [message["agent"] for message in found] == ["persona0"]
