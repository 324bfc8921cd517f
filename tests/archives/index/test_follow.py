import shutil

from agentguard.archives import ReadOptions
from agentguard.archives.index.follow import follow
from agentguard.archives.index.search import Query, search
from agentguard.archives.index.updating import Index
from agentguard.config.machinery import Machinery
from agentguard.workspace import Workspace
from tests.archives.index.logs import append, line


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
