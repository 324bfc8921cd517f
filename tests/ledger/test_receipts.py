import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from agentguard import Guards
from agentguard.ledger.integrity import verify
from agentguard.receipts import Receipts
from agentguard.workspace import Workspace
from tests.paths import V1

FIXTURES = V1 / "ledger"

WRITER = """import itertools, sys
from agentguard.receipts import Receipts, Workspace
store = Receipts(Workspace(sys.argv[1]))
for n in itertools.islice(itertools.count(), int(sys.argv[2])):
    print(store.append("note", {"text": "x" * 9000}, {"body": str(n).encode()}).hash, flush=True)
"""


@pytest.fixture
def lines(store):
    for number in range(5):
        store.append("note", {"number": number}, {"body": f"body {number}".encode()})
    return store.path.read_bytes().splitlines(keepends=True)


def writer(folder, count):
    return subprocess.Popen([sys.executable, "-c", WRITER, folder, str(count)], stdout=subprocess.PIPE, text=True)


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda a: [a[0], a[1].replace(b'"number":1', b'"number":7'), *a[2:]], ":2: altered"),
        (lambda a: [a[0], b"junk\n", *a[1:]], ":2: altered"),
        (lambda a: [a[0], a[1].replace(b"{", b'{"kind":"other",', 1), *a[2:]], ":2: altered"),
        (lambda a: [a[0], a[1].replace(b',"v":1', b""), *a[2:]], ":2: altered"),
        (lambda a: [*a[:-1], a[-1].replace(b'"v":1', b'"v":2')], ":5: altered"),
        (lambda a: a[1:], "missing: record 1"),
        (lambda a: [a[0], *a[3:]], "missing: records 2 to 3"),
        (lambda a: a[:-1], "missing: record 5"),
        (lambda a: [*a[:-1], a[-1][:40]], "missing: record 5"),
        (lambda a: [], "missing: records 1 to 5"),
        (lambda a: [a[0], a[2], a[1], *a[3:]], ":3: reordered"),
        (lambda a: [*a[:3], a[4], a[3]], ":5: reordered"),
        (lambda a: [*a, a[4]], ":6: repeated"),
    ],
)
def test_verify_names_damage_and_a_later_append_does_not_hide_it(cli, space, store, lines, damage, fault):
    assert cli("ledger", "verify").code == 0
    store.path.write_bytes(b"".join(damage(lines)))
    result = cli("ledger", "verify")
    assert result.code == 1 and fault in result.out
    store.append("note", {})
    assert any(fault in each for each in verify(space).faults)


def test_any_changed_byte_is_found(space, store, lines):
    whole = b"".join(lines)
    for at in range(0, len(whole), 7):
        store.path.write_bytes(whole[:at] + b"#" + whole[at + 1 :])
        assert verify(space).faults, at


def test_a_lost_head_cannot_hide_a_lost_tail(space, store, lines):
    store.path.write_bytes(b"".join(lines[:3]))
    store.head_path.unlink()
    assert verify(space).faults
    store.append("note", {})
    assert "head.json was gone" in verify(space).faults[0]


@pytest.mark.parametrize("head", ["{}", '{"v":1,"seq":0,"hash":"a"}', '{"v":1,"seq":-5,"hash":""}', '{"v":1,"sep":5}'])
def test_an_altered_head_is_found(space, store, lines, head):
    store.head_path.write_text(head)
    assert "head.json: missing or altered" in verify(space).faults[0]


def test_payloads_without_their_chain_are_not_an_empty_ledger(space, store, lines):
    store.path.unlink()
    store.head_path.unlink()
    assert verify(space).faults
    store.append("note", {})
    assert verify(space).faults


def test_an_ending_that_no_crash_could_leave_is_found(space, store, lines):
    store.path.write_bytes(b"".join(lines) + b"junk")
    assert ":6: altered" in verify(space).faults[0]


def test_an_anchor_catches_a_chain_that_was_rebuilt(cli, store, lines):
    head = cli("ledger", "verify", "--json").json["head"]
    store.append("note", {})
    assert cli("ledger", "verify", "--anchor", head[:16]).code == 0
    assert cli("ledger", "verify", "--anchor", "").code == 2
    shutil.rmtree(store.folder)
    store.append("note", {})
    assert cli("ledger", "verify", "--anchor", head[:16]).code == 1


def test_a_lost_or_altered_payload_is_found_and_cannot_be_pruned_away(cli, space, store, lines):
    first, second = (store.payload_path(each.payloads["body"]) for each in list(store.read())[:2])
    first.unlink()
    second.write_text("other")
    assert len(verify(space).faults) == 2
    assert cli("ledger", "prune", "--older-than", 0).code == 1


@pytest.mark.parametrize("kept", [1, 60, -1, None])
def test_a_write_that_was_never_acknowledged_spoils_nothing(space, store, lines, kept):
    head = store.head_path.read_bytes()
    store.append("note", {})
    store.path.write_bytes(b"".join(lines) + store.path.read_bytes().splitlines(keepends=True)[-1][:kept])
    store.head_path.write_bytes(head)
    assert not verify(space).faults
    store.append("note", {})
    assert not verify(space).faults


def test_processes_and_threads_write_one_chain(tmp_path, space, store):
    writers = [writer(tmp_path, 10) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        written = list(pool.map(lambda _: store.append("note", {}).hash, range(40)))
    written += (hash for each in writers for hash in each.communicate()[0].split())
    assert sorted(written) == sorted(each.hash for each in store.read()) and len(written) == 80
    assert not verify(space).faults


def test_kill_9_during_appends_loses_nothing_acknowledged(tmp_path, space, store):
    acknowledged = set()
    for wait in range(1, 5):
        with writer(tmp_path, 10**6) as process:
            acknowledged |= {process.stdout.readline().strip() for _ in range(wait)}
            process.kill()
            acknowledged |= set(process.stdout.read().split())
        assert not verify(space).faults
    assert acknowledged <= {each.hash for each in store.read()}


def test_an_append_parses_only_the_end_of_the_chain(store, lines, monkeypatch):
    parsed, parse = [], Receipts.parse
    monkeypatch.setattr(Receipts, "parse", lambda self, line: parsed.append(line) or parse(self, line))
    store.append("note", {})
    assert parsed == lines[-1:]


def test_a_run_records_each_version_once(chat, store):
    for text in ("Hello", "Again"):
        chat.say(text)
    loads = [each.data for each in store.read("consume")]
    assert len(loads) == len({load["identifier"] for load in loads})
    [lock] = (load for load in loads if load["identifier"] == "constraint_lock")
    assert (lock["run"], lock["status"], len(lock["hash"])) == (chat.guards.run, "read", 64)


def test_a_missing_file_of_ones_own_is_recorded_as_missing(tmp_path, store):
    with pytest.raises(FileNotFoundError):
        Guards(tmp_path).consume(tmp_path / "SKILL.md")
    assert [(each.data["path"], each.data["status"]) for each in store.read("consume")] == [("SKILL.md", "missing")]


def test_a_newer_format_is_refused(cli, store, lines):
    store.path.write_bytes(b"".join(lines) + json.dumps({"v": 2}).encode() + b"\n")
    result = cli("ledger", "verify")
    assert result.code == 2 and "newer agentguard" in result.err


def test_a_first_format_workspace_still_opens(cli, tmp_path):
    shutil.copytree(FIXTURES, tmp_path, dirs_exist_ok=True)
    assert not verify(Workspace(tmp_path)).faults
    assert cli("change", "show", "change-001", "--json").json["stage"] == "auditable learning"
    assert cli("ledger", "cases", "case-001", "--json").json["status"] == "validated"
    scan = cli("ledger", "janitor", "--json").json
    assert (scan["digest"], scan["new"]) == ({"overdue_task": 1}, 0)
    assert cli("ledger", "import", "ledger.json", "--json").json["unchanged"] == ["case-001"]
    assert cli("rollback", "change-001").code == 0
