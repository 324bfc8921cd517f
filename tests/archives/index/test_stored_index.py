import shutil
import sqlite3
from contextlib import closing

from tests.archives.index.logs import append, counts, line, texts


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


def test_the_files_the_index_and_an_export_replay_alike(cli, fleet):
    assert cli("search", "--export", "all.jsonl", "--json").json["messages"] == 5
    assert counts(cli, "logs") == counts(cli, "index.db") == counts(cli, "all.jsonl")
    assert counts(cli, "index.db", "--card", "challenge_card") == counts(cli, "logs", "--card", "challenge_card")


def test_every_public_archive_replays_alike_from_the_index(cli, data):
    assert cli("index", data / "archives").code == 0
    card = "--card", "challenge_card"
    assert counts(cli, "index.db", *card) == counts(cli, data / "archives", *card)
