"""Case 002: stale tasks become one pattern and a bounded plan, and nothing else is touched."""

import json

import pytest

from agentguard.ledger import janitor


def snapshot(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def stale(tmp_path, chat):
    """Writes that many overdue tasks and two that are fine, in a workspace that has fires and receipts."""
    chat.say("Never push to main.")

    def write(count):
        tasks = [{"id": f"sync-{n}", "next_event": "A report", "due": "2020-01-01T00:00:00Z"} for n in range(count)]
        tasks += {"id": "later", "due": "2999-01-01"}, {"id": "over", "due": "2020-01-01", "status": "done"}
        (tmp_path / "tasks.jsonl").write_text("\n".join(map(json.dumps, tasks)))

    return write


def test_stale_tasks_become_one_group_and_one_step_that_needs_a_receipt(stale, cli):
    stale(3)
    scan = cli("ledger", "janitor", "--json").json
    assert scan["digest"] == {"overdue_task": 3}
    assert [(step["repair_class"], step["needs_receipt"]) for step in scan["plan"]] == [("overdue_task", True)]


def test_without_the_check_they_stay_unseen(stale, cli, monkeypatch):
    stale(3)
    monkeypatch.setattr(janitor, "_tasks", lambda paths, now: ())
    assert cli("ledger", "janitor", "--json").json["plan"] == []


def test_the_scanner_writes_only_its_own_log_and_a_second_scan_adds_nothing(stale, cli, tmp_path):
    stale(3)
    before = snapshot(tmp_path)
    assert cli("ledger", "janitor", "--json").json["new"] == 3
    after = snapshot(tmp_path)
    assert {name: data for name, data in after.items() if not name.startswith("state/janitor/")} == before != after
    assert cli("ledger", "janitor", "--json").json["new"] == 0
    assert snapshot(tmp_path) == after


def test_the_digest_does_not_grow_with_the_number_of_events(stale, cli):
    stale(3)
    few = cli("ledger", "janitor").out
    stale(300)
    many = cli("ledger", "janitor").out
    assert "300" in many and len(many.splitlines()) == len(few.splitlines()) <= 6
