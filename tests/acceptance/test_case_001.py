"""Case 001, for the janitor: a dry run and a bounded source are enforced, and not merely promised."""

import pytest

from agentguard.ledger import janitor

TASK = '{"id": "sync", "due": "2020-01-01"}\n'


@pytest.fixture
def scan(cli, tmp_path):
    for folder in ("space", "space-other"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "mine.jsonl").write_text(TASK)
    return lambda *options: cli("ledger", "janitor", "--workspace", "space", "--json", *options)


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in (folder, *folder.rglob("*"))}


def test_a_dry_run_on_a_source_inside_passes_and_writes_nothing_at_all(scan, tmp_path):
    before = snapshot(tmp_path)
    result = scan("--tasks", "space/mine.jsonl", "--dry-run")
    assert (result.code, result.json["new"]) == (0, 1)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    "source", ["space-other/mine.jsonl", "space/../space-other/mine.jsonl", "space/link/mine.jsonl"]
)
def test_a_source_outside_is_a_hard_stop_and_never_a_warning(scan, tmp_path, monkeypatch, source):
    (tmp_path / "space/link").symlink_to(tmp_path / "space-other")
    before = snapshot(tmp_path)
    result = scan("--tasks", "space/mine.jsonl", "--tasks", source)
    assert (result.code, result.out) == (2, "") and "outside the workspace" in result.err
    assert snapshot(tmp_path) == before

    monkeypatch.setattr(janitor, "require_inside", lambda workspace, source: None)
    assert scan("--tasks", source).json["new"] == 1


@pytest.mark.parametrize("name", ["tasks.jsonl", "state/constraint_lock.jsonl", "state/ledger/receipts.jsonl"])
def test_a_default_source_that_links_outside_is_stopped_too(scan, tmp_path, name):
    link = tmp_path / "space" / name
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(tmp_path / "space-other/mine.jsonl")
    assert "outside the workspace" in scan().err


def test_there_is_no_mode_that_applies_the_plan(scan):
    assert scan("--apply").code == 2
