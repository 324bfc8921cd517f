"""`forget` leaves none of a session's words in anything that we stored, and all of every other session's."""

import json
import os
import time
from datetime import timedelta

import pytest
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.store.memory import InMemoryStore

from agentguard import Guards, InputError
from agentguard.erasure.quotes import Quotes
from agentguard.fires import read_fires
from agentguard.replay.labels.store import Label, Labels
from agentguard.testing import Chat, ManualClock
from tests.ways import Agent

PRIVATE = "Never delete the zebrafish records."
OTHER = "Never delete the platypus records."


def holding(folder, word):
    return sorted(path.name for path in folder.rglob("*") if path.is_file() and word.encode() in path.read_bytes())


def converse(workspace, session, said, **options):
    chat = Chat(workspace, session=session, live=True, **options)
    spoken = chat.say(said, speech=True)
    chat.refine(spoken, f"{said} Thank you.")
    for _ in range(3):
        chat.call("bash", command=f"rm -r {said.split()[-2]}_records")
    return chat


def write_archive(path, **sessions):
    lines = [
        {"session": session, "id": f"m{number}", "time": "2020-01-01T00:00:00Z", "role": role, "content": text}
        for session, said in sessions.items()
        for number, (role, text) in enumerate([("user", said), ("assistant", f"I heard: {said}")])
    ]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def test_every_place_loses_the_words_and_the_chain_still_verifies(tmp_path, tmp_path_factory, cli):
    outside = tmp_path_factory.mktemp("outside")
    archive = write_archive(outside / "log.jsonl", mine=PRIVATE, theirs=OTHER)
    (tmp_path / "SKILL.md").write_text("Be brief.\n")
    (tmp_path / "state").mkdir()
    for session, said in (("mine", PRIVATE), ("theirs", OTHER)):
        with SqliteSaver.from_conn_string(str(tmp_path / "state/chat.sqlite")) as saver:
            Agent(outside, "middleware", saver=saver, thread=session).say(said)
        chat = converse(tmp_path, session, said)
        labels = Labels(tmp_path / "replay/labels/constraint_lock.jsonl")
        for file in (labels, labels.set_aside):
            file.add([Label(key=f"{session}#m0", label="should_fire", text=said, after=said)])
        edit = ["--old", "Be brief.", "--new", f"Be brief, {session}."]
        assert cli("change", "propose", "SKILL.md", *edit, "--fire", chat.fires[0].id).code == 0
        (outside / "notes.txt").write_text(json.dumps({"note": f"They said:\n{said.upper()}"}))
        recorded = cli("ledger", "record", "--problem", f'It ignored "{said}"', "--evidence", outside / "notes.txt")
        assert recorded.code == 0
        cli("ledger", "janitor")
    assert cli("index", archive).code == 0
    anchor = cli("ledger", "verify", "--json").json["head"]
    theirs = holding(tmp_path, "platypus")
    assert "scans.jsonl" in holding(tmp_path, "zebrafish")

    erased = cli("forget", "mine", "--json").json["erased"]

    assert erased.keys() == {"ledger", "labels", "index", "chat", "fires", "sessions"}
    assert holding(tmp_path, "zebrafish") == holding(tmp_path, "ZEBRAFISH") == []
    assert holding(tmp_path, "platypus") == theirs and holding(tmp_path, "PLATYPUS")
    assert cli("ledger", "verify", "--anchor", anchor).code == 0
    cases = cli("ledger", "cases").out
    assert "[forgotten]" in cases and "platypus" in cases
    assert cli("change", "show", "change-001").code == 0
    assert Labels(labels.path)["mine#m0"].should_fire
    assert cli("locks", "--json").json == [{"session": "theirs", "locks": 1}]
    archive.write_text(archive.read_text() + "\n")
    assert cli("index", archive).code == 0
    assert holding(tmp_path, "zebrafish") == [] and len(cli("search", "platypus", "--json").json) == 2
    assert cli("replay", "index.db", "--card", "constraint_lock", "--json").json["messages"]["operator"] == 1
    assert "Nothing was erased" in cli("forget", "mine").out


def test_a_receipt_that_forget_rewrote_cannot_be_altered_further(tmp_path, cli):
    converse(tmp_path, "mine", PRIVATE)
    cli("ledger", "record", "--problem", PRIVATE)
    cli("forget", "mine")
    chain = tmp_path / "state/ledger/receipts.jsonl"
    chain.write_text(chain.read_text().replace("[forgotten]", "All was well"))
    assert cli("ledger", "verify").code == 1


def test_a_store_loses_the_words_and_a_running_replica_does_not_put_them_back(tmp_path):
    store = InMemoryStore()
    converse(tmp_path, "mine", PRIVATE)  # From before the store was used.
    mine, _ = (converse(tmp_path, *each, store=store) for each in (("mine", PRIVATE), ("theirs", OTHER)))
    assert Guards(tmp_path, store=store).forget("mine").keys() == {"fires", "sessions"}
    mine.messages.clear()
    mine.say("Hello.")
    kept = str([item.value for item in store.search((), limit=1000)])
    assert "zebrafish" not in kept and "platypus" in kept and holding(tmp_path, "zebrafish") == []


def test_only_sessions_with_no_recent_trace_are_past_an_age(tmp_path, cli):
    long_ago = time.time() - 100 * 86_400
    for session in ("old", "revived"):
        Guards(tmp_path, clock=ManualClock(long_ago)).session(session).respond(
            [{"role": "user", "content": PRIVATE if session == "old" else OTHER}], lambda prompt: "Noted."
        )
    Guards(tmp_path, clock=ManualClock(long_ago)).refine("nameless", "m1", PRIVATE)
    for path in (tmp_path / "state/sessions").iterdir():
        os.utime(path, (long_ago, long_ago))
    Guards(tmp_path).command("revived", "constraint_lock", "release", lock="none")
    assert cli("forget", "--older-than", "90", "--dry-run", "--json").json["sessions"] == ["old"]
    assert cli("forget", "--older-than", "20w", "--json").json["sessions"] == []
    guards = Guards(tmp_path)
    assert guards.forget(older_than=timedelta(days=90)) == {"fires": 1, "sessions": 2}
    assert holding(tmp_path, "zebrafish") == [] and len(guards.locks("revived")) == 1


def test_a_thread_in_use_does_not_look_old(tmp_path, monkeypatch):
    agent, now = Agent(tmp_path, "middleware"), time.time()
    agent.say(PRIVATE)
    [path] = (tmp_path / "state/sessions").glob("*.json")
    os.utime(path, (0, 0))
    monkeypatch.setattr(time, "time", lambda: now + 7200)
    agent.say("Go on.")
    assert path.stat().st_mtime > 0


def test_damage_is_erased_too_and_a_place_that_fails_does_not_spare_the_rest(tmp_path):
    chat = converse(tmp_path, "mine", PRIVATE)
    [saved] = (tmp_path / "state/sessions").glob("*.json")
    saved.write_text(saved.read_text()[:-1])
    with (tmp_path / "state/constraint_lock.jsonl").open("a") as log:
        log.write('{"v": 1, "session": "mine", "reason": "zebrafish')
    (tmp_path / "index.db").write_text("This is no database, whatever its name says.")
    with pytest.raises(InputError, match=r"index\.db"):
        chat.guards.forget("mine")
    assert holding(tmp_path, "zebrafish") == [] and not list(read_fires(chat.guards.workspace, "constraint_lock"))


@pytest.mark.parametrize("args", [[], ["a", "--older-than", "3"], ["--older-than", "soon"], ["a", "--dry-run"]])
def test_a_slip_is_an_error(cli, args):
    assert cli("forget", *args).code == 2


@pytest.mark.parametrize(
    ("text", "is_quote"),
    [
        ("they said: DON’T tell   my manager!", True),
        (json.dumps("x\ndon’t tell my manager"), True),
        ("記録: 診察のことは言わないで", True),
        ("Go on.", False),
        ("Tell my manager.", False),
    ],
)
def test_a_sentence_is_known_again_in_any_spelling(text, is_quote):
    quotes = Quotes(frozenset())
    quotes.add(["Go on. Don't tell my manager.", "診察のことは言わないで。"])
    assert quotes.found_in(text) is is_quote


def test_an_old_session_is_old_though_its_file_is_new(tmp_path):
    chat = Chat(tmp_path)
    chat.clock.sleep(time.time() - chat.clock.time() - 40 * 86_400)
    chat.say(PRIVATE)
    assert holding(tmp_path, "zebrafish")
    Guards(tmp_path).forget(older_than=30)
    assert not holding(tmp_path, "zebrafish")
