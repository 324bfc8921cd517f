import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from agentguard.archives.index.search import Query, search
from tests.archives.index.logs import append, counts, line, texts


def test_the_index_may_lie_in_the_folder_that_it_covers(cli, fleet):
    assert cli("index", ".", "--json").json.items() >= {"added": 0, "messages": 5}.items()


def test_only_what_is_new_is_added(cli, tmp_path, fleet):
    assert cli("index", "logs", "--json").json.items() >= {"added": 0, "read": 0, "unchanged": 2}.items()
    log = tmp_path / "logs" / "scout" / "a.jsonl"
    append(log, line("ok"), line("ok"), line("no newline yet").strip())
    assert cli("index", "logs", "--json").json.items() >= {"added": 3, "read": 1}.items()
    append(log, "\n", line("ok"))
    assert cli("index", "logs", "--json").json["added"] == 1
    assert counts(cli, "index.db") == counts(cli, "logs")


def test_a_replaced_file_is_read_again_and_its_old_messages_stay(cli, tmp_path, fleet):
    (tmp_path / "logs" / "clerk" / "b.jsonl").write_text(line("rotated") + line("padding " * 100))
    assert cli("index", "logs", "--json").json["added"] == 2
    assert texts(cli, "rotated")
    assert texts(cli, "night")


def test_a_reply_that_grew_is_found_by_its_new_words(cli, tmp_path):
    for content in "The cause", "The cause is a stale lease.":
        append(tmp_path / "a.jsonl", line(content, "assistant", session="s", id="1"))
        cli("index", "a.jsonl")
    assert texts(cli, "cause") == texts(cli, "lease") == ["The cause is a stale lease."]


@pytest.mark.parametrize("ids", [{"session": "main", "id": "1"}, {}])
def test_agents_that_number_their_messages_alike_lose_nothing(cli, tmp_path, ids):
    for agent in "scout", "clerk":
        append(tmp_path / agent / "log.jsonl", line(f"hello from {agent}", **ids))
        cli("index", agent)
    shutil.copytree(tmp_path / "scout", tmp_path / "backup")
    assert cli("index", "backup", "--json").json["agents"] == {"clerk": 1, "scout": 1}


def test_an_agent_can_be_named_and_renamed(cli, fleet):
    assert cli("index", "pilot=logs/scout", "--json").json["agents"] == {"clerk": 2, "pilot": 3}
    assert cli("index", "logs", "--json").json["agents"] == {"clerk": 2, "pilot": 3}
    assert texts(cli, "schema", "--agent", "pilot") == ["Migrate the schema."]


def test_changed_machinery_rules_never_leave_stale_authors_unsaid(cli, tmp_path, fleet):
    append(tmp_path / "triggers" / "machinery.yaml", "markers: {job: Migrate the}\n")
    card = "--trigger", "challenge@1.1.0"
    assert "machinery.yaml has changed" in cli("search", "schema").err
    assert counts(cli, "index.db", *card) == counts(cli, "logs", *card)
    cli("index", "logs")
    assert "machinery.yaml" not in cli("search", "schema").err
    assert texts(cli, "--author", "operator") == ["That's wrong."]
    assert counts(cli, "index.db", *card) == counts(cli, "logs", *card)


def test_kill_9_during_an_update_loses_nothing_and_doubles_nothing(cli, tmp_path, fleet):
    total = 4_000
    append(tmp_path / "big.jsonl", *(line(f"bulk {n} " + "pad " * 20, session="s", id=str(n)) for n in range(total)))
    small_steps = "import agentguard.archives.index.updating as i, agentguard.cli as c; i._STEP_BYTES = 2000; c.main()"
    with subprocess.Popen([sys.executable, "-c", small_steps, "index", "big.jsonl"], cwd=tmp_path) as writer:
        seen, deadline = [], time.monotonic() + 120
        while not seen and writer.poll() is None and time.monotonic() < deadline:
            seen = list(search(tmp_path / "index.db", Query("bulk")))
            time.sleep(0.01)
        writer.kill()
    assert 0 < len(seen) <= len(texts(cli, "bulk", "-n", total)) < total
    assert len(texts(cli, "migrate")) == 3
    assert cli("index", "big.jsonl", "--json").json["messages"] == total + 5
    assert len(texts(cli, "bulk", "-n", 2 * total)) == total
    with closing(sqlite3.connect(tmp_path / "index.db")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
