import gzip
import json
import secrets
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from agentguard.archives import ReadOptions
from agentguard.archives.index.follow import follow
from agentguard.archives.index.search import Query, excerpt, search
from agentguard.archives.index.updating import Index
from agentguard.config.machinery import Machinery
from agentguard.errors import InputError
from agentguard.workspace import Workspace
from tests.paths import V1

FIXTURE = V1 / "index" / "index.db.gz"


def line(content, role="user", **fields):
    return json.dumps({"role": role, "content": content, **fields}) + "\n"


def append(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(lines)


def texts(cli, *args):
    result = cli("search", "--json", *args)
    assert result.code == 0, result.err
    return [message["content"] for message in result.json]


def counts(cli, source, *args):
    report = cli("replay", source, "--json", "--jobs", 1, *args).json
    return [report[key] for key in ("messages", "tool_calls", "sessions")], [r["fires"] for r in report["results"]]


@pytest.fixture
def fleet(cli, tmp_path):
    call = {"id": "c", "name": "sql", "args": {"query": "ALTER TABLE fares\nADD zone"}}
    append(
        tmp_path / "logs" / "scout" / "a.jsonl",
        line("Migrate the schema.", session="a", id="1", time="2026-03-01T09:00:00Z"),
        line("Migrating now.", "assistant", session="a", id="2", time="2026-03-02T23:59:59.5Z", tool_calls=[call]),
        line("That's wrong.", session="a", id="3", time="2026-03-03T00:00:00Z"),
    )
    append(
        tmp_path / "logs" / "clerk" / "b.jsonl",
        line("[cron:night] schema migrated", session="b", id="1", time="2026-03-02T01:00:00Z"),
        line("Café 数据库迁移完成", "assistant", session="b", id="2"),
    )
    assert cli("index", "logs", "--json").json["agents"] == {"clerk": 2, "scout": 3}


def test_any_form_of_a_word_is_found_newest_first(cli, fleet):
    assert texts(cli, "MIGRATE") == ["Migrating now.", "[cron:night] schema migrated", "Migrate the schema."]
    assert texts(cli, '"schema migrate"') == ["[cron:night] schema migrated"]
    assert texts(cli, "cafe", "迁移") == ["Café 数据库迁移完成"]
    assert texts(cli, "add zone") == ["Migrating now."]


def test_filters_narrow_by_agent_author_session_and_date(cli, fleet):
    assert texts(cli, "schema", "--agent", "scout") == texts(cli, "schema", "--author", "operator")
    assert texts(cli, "schema", "--session", "a") == ["Migrate the schema."]
    assert texts(cli, "--since", "2026-03-02T02:00", "--until", "2026-03-02") == ["Migrating now."]
    assert len(texts(cli, "--agent", "scout", "--agent", "clerk")) == len(texts(cli)) == 5
    assert "without a time" in cli("search", "--since", "2026-01-01").err
    assert "Did you mean 'scout'?" in cli("search", "--agent", "scuot").err


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    path = tmp_path_factory.mktemp("released") / "index.db"
    path.write_bytes(gzip.decompress(FIXTURE.read_bytes()))
    return path


@given(st.text(st.characters() | st.sampled_from('"*():^-+{}\0 ')))
@example('NEAR(a b) AND OR NOT "')
@example("tags : 0u* \ud800")
@example(" ".join(f"w{n}" for n in range(5_000)))
def test_any_text_is_a_valid_query(released, text):
    assert list(search(released, Query(f"{text} zeppelin"))) == []
    assert "".join(excerpt({"content": "some words"}, text)) == "some words"


def test_a_format_1_index_is_searched_replayed_and_updated(cli, tmp_path, released):
    shutil.copy(released, tmp_path)
    assert texts(cli, "harbour") == ["The ferry leaves the harbour at nine."]
    assert counts(cli, "index.db", "--card", "challenge_card")[1] == [1]
    append(tmp_path / "new.jsonl", line("Another harbour."))
    assert cli("index", "new.jsonl", "--json").json["messages"] == 4


def test_a_newer_index_and_another_database_are_refused_untouched(cli, tmp_path, fleet):
    with closing(sqlite3.connect(tmp_path / "index.db")) as newer, newer:
        newer.execute("UPDATE searched SET format = 2")
    with closing(sqlite3.connect(tmp_path / "mine.db")) as other:
        other.execute("CREATE TABLE orders (id)")
    (tmp_path / "notes.txt").write_text("my notes " * 100)
    for name, cause in ("index.db", "newer"), ("mine.db", "not an agentguard index"), ("notes.txt", "not a database"):
        before = (tmp_path / name).read_bytes()
        for command in ("index", "logs"), ("search", "x"):
            result = cli(*command, "--index", name)
            assert (result.code, cause in result.err) == (2, True)
        assert (tmp_path / name).read_bytes() == before


def test_searching_before_indexing_says_what_to_run(cli, tmp_path):
    assert "agentguard index PATH" in cli("search", "x").err
    assert not (tmp_path / "index.db").exists()


def test_the_files_the_index_and_an_export_replay_alike(cli, fleet):
    assert cli("search", "--export", "all.jsonl", "--json").json["messages"] == 5
    assert counts(cli, "logs") == counts(cli, "index.db") == counts(cli, "all.jsonl")
    assert counts(cli, "index.db", "--card", "challenge_card") == counts(cli, "logs", "--card", "challenge_card")


def test_an_export_keeps_its_agents_in_another_index(cli, fleet):
    cli("search", "--export", "all.jsonl")
    assert cli("index", "all.jsonl", "--index", "other.db", "--json").json["agents"] == {"clerk": 2, "scout": 3}
    assert cli("search", "--index", "other.db", "--json").json == cli("search", "--json").json


def test_every_public_archive_replays_alike_from_the_index(cli, data):
    assert cli("index", data / "archives").code == 0
    card = "--card", "challenge_card"
    assert counts(cli, "index.db", *card) == counts(cli, data / "archives", *card)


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
    assert "machinery rules have changed" in cli("search", "schema").err
    assert counts(cli, "index.db", *card) == counts(cli, "logs", *card)
    cli("index", "logs")
    assert not cli("search", "schema").err
    assert texts(cli, "--author", "operator") == ["That's wrong."]
    assert counts(cli, "index.db", *card) == counts(cli, "logs", *card)


def test_no_credential_reaches_the_index_file(cli, tmp_path):
    keys = [f"ghp_{secrets.token_hex(18)}" for _ in range(2)] + [f"tulip{secrets.randbelow(10**6)}"]
    args = {"env": [f"A=1\n{keys[1]}"], "password": keys[2], "retries": 3}
    calls = [{"name": "deploy", "args": args}, {"function": {"name": "deploy", "arguments": json.dumps(args)}}]
    append(tmp_path / "a.jsonl", line(f"use {keys[0]}."), *(line("", "assistant", tool_calls=[c]) for c in calls))
    cli("index", "a.jsonl")
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("index.db*"))
    assert not [key for key in keys if key[4:].encode() in stored]
    for message in cli("search", "deploy", "--json").json:
        assert message["tool_calls"][0]["args"] == {"env": ["A=1\n[secret]"], "password": "[secret]", "retries": 3}


def test_damage_is_named_and_escape_codes_stay_text(cli, tmp_path):
    append(tmp_path / "a.jsonl", line("red \x1b[31m alert", session="\x1b[2J"), "{broken\n")
    assert "a.jsonl:2" in cli("index", "a.jsonl").err
    for output in cli("search", "alert").out, cli("search", "--export", "-").out:
        assert "alert" in output
        assert "\x1b" not in output


def test_following_waits_for_half_a_line_and_picks_up_new_files(tmp_path):
    logs, whole = tmp_path / "logs", line("second half")
    append(logs / "a.jsonl", line("first"), whole[:20])
    rules = Machinery(Workspace(tmp_path).machinery_paths())
    with Index(tmp_path / "index.db", rules) as index:
        rounds = follow(index, {str(logs): None}, ReadOptions(), lambda: rules, sleep=lambda seconds: None)
        update = next(rounds)
        assert (update.added, update.damaged) == (1, [])
        append(logs / "a.jsonl", whole[20:])
        append(logs / "new" / "b.jsonl", line("third"))
        append(logs / "notes.txt", "not an archive\n")
        update = next(rounds)
        assert (update.added, len(update.damaged)) == (2, 1)
        assert [message["agent"] for message in search(index.path, Query("third"))] == ["new"]
        shutil.rmtree(logs)
        assert [len(next(rounds).damaged) for _ in range(2)] == [1, 0]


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


def test_an_unknown_author_is_refused(released):
    with pytest.raises(InputError, match="Did you mean 'operator'"):
        list(search(released, Query(authors=["operater"])))
