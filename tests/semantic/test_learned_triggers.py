"""Learned triggers, live and in replay, with the real encoder."""

import json
import os
import shutil
import sqlite3
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from agentguard.erasure import Eraser
from agentguard.errors import InputError
from agentguard.events import Message
from agentguard.replay import Subject, replay
from agentguard.semantic import encoders
from agentguard.semantic.cache import VectorCache
from agentguard.testing import Chat
from agentguard.triggers import Trigger
from agentguard.workspace import SHIPPED, Workspace
from tests.replay.history import write_archive

LEARNED = SHIPPED / "triggers" / "challenge@3.0.0.yaml"
SUBJECT = Subject("challenge_card", "challenge@3.0.0")
BY_MEANING = "I question the accuracy of what you told me."
TEXTS = ["That's wrong.", "Add a footer to the page.", BY_MEANING, "Thanks, go ahead.", "Are you sure?", "", "\ud83d"]


def said(text):
    return Message(author="operator", text=text)


def use_learned(folder):
    (folder / "cards").mkdir()
    card = (SHIPPED / "cards" / "challenge_card.md").read_text("utf-8")
    (folder / "cards" / "challenge_card.md").write_text(card.replace("challenge@2.0.0", "challenge@3.0.0"), "utf-8")


def live_fires(folder, text):
    chat = Chat(folder)
    chat.say("When does it leave?")
    chat.reply("At five.")
    return chat.say(text).fires


def run_python(program, **environment):
    command = [sys.executable, "-c", program]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=120)


def test_it_hears_what_the_patterns_miss_and_says_where(encoder):
    trigger, message = Trigger(LEARNED), said(f"{BY_MEANING} Nobody would agree.")
    assert not Trigger(SHIPPED / "triggers" / "challenge@2.0.0.yaml").match(message)
    assert "meaning" in trigger.decisive(message)
    [(start, end, _)] = [span for span in trigger.spans(message) if span.term == "meaning"]
    assert message.text[start:end] == BY_MEANING
    assert not trigger.match(said("Add a footer to the page."))


def test_the_encoder_reads_no_ignored_text_and_cannot_outweigh_an_exception(encoded, tmp_path):
    path = tmp_path / "t.yaml"
    path.write_text(LEARNED.read_text("utf-8") + "exceptions: {joke: 'just kidding'}\n", "utf-8")
    assert not Trigger(path).match(said(f"{BY_MEANING} That's wrong, just kidding"))
    assert not Trigger(path).match(said(f"Save this:\n```\n{BY_MEANING}\n```"))
    assert "accuracy of" not in encoded[-1][0]


def test_a_vector_is_the_same_alone_and_in_any_batch(encoder):
    texts = ["that is wrong", "this is right", "go", "word " * 500, "", "you are late", "違います"]
    assert encoders.encode("english", texts) == [encoders.encode("english", [text])[0] for text in texts]


@pytest.mark.parametrize("jobs", [1, 2])
def test_replay_fires_as_a_live_agent_does(encoder, tmp_path, monkeypatch, jobs):
    monkeypatch.setattr("agentguard.replay.run.encoding._BATCH", 3)
    use_learned(tmp_path)
    texts, stages = TEXTS[:-1], []
    archive = tmp_path / write_archive(tmp_path, texts)
    result = replay(
        [archive], ["challenge_card"], workspace=tmp_path, jobs=jobs, progress=lambda *at: stages.append(at)
    )
    live = {f"s{n}": fire.reason for n, text in enumerate(texts) for fire in live_fires(tmp_path, text)}
    assert {fire.session: fire.reason for fire in result.outcomes[0].fires} == live
    assert set(live) == {"s0", "s2", "s4"}
    assert [at[1:] for at in stages if at[0] == "Encoding"] == [(3, 5), (5, 5)]


def test_replay_encodes_only_its_period_and_only_once(encoded, tmp_path):
    archive = tmp_path / write_archive(tmp_path, TEXTS[:5])
    for _ in range(2):
        result = replay([archive], [SUBJECT], workspace=tmp_path, jobs=1, since=1772496000)  # From 3 March.
        assert len(result.outcomes[0].fires) == 2
    assert [sorted(batch) for batch in encoded] == [sorted(TEXTS[2:5])]


def test_the_cache_is_private_and_forget_takes_a_session_out(encoder, cli, tmp_path):
    cli("replay", write_archive(tmp_path, TEXTS[:3]), "--trigger", "challenge@3.0.0", "-j", 1)
    cache = tmp_path / "replay" / "vectors" / "cache.sqlite"
    assert stat.S_IMODE(cache.stat().st_mode) == 0o600
    assert (cache.parent / ".gitignore").exists()
    [vector] = encoders.encode("english", [BY_MEANING])
    assert vector[-200:] in cache.read_bytes()
    assert b"accuracy of" not in cache.read_bytes()
    assert cli("forget", "s2", "--json").json["erased"] == {"vectors": 1}
    assert vector[-200:] not in cache.read_bytes()
    with closing(sqlite3.connect(cache)) as database:
        assert database.execute("SELECT count(*) FROM vectors").fetchone() == (2,)


def test_a_damaged_cache_only_slows_a_replay(encoder, tmp_path, caplog):
    (tmp_path / "replay" / "vectors").mkdir(parents=True)
    (tmp_path / "replay" / "vectors" / "cache.sqlite").write_text("not a database, by any stretch")
    result = replay([tmp_path / write_archive(tmp_path, TEXTS[:3])], [SUBJECT], workspace=tmp_path, jobs=1)
    assert len(result.outcomes[0].fires) == 2
    assert "you may delete it" in caplog.text


def test_reports_and_samples_show_the_meaning(encoder, cli, tmp_path):
    archive = write_archive(tmp_path, TEXTS)
    both = ["--trigger", "challenge@2.0.0", "--trigger", "challenge@3.0.0"]
    old, new = cli("replay", archive, *both, "--json", "--html", "page.html").json["results"]
    assert (old["fires"], new["fires"]) == (2, 3)
    assert new["by_term"]["meaning"] >= 1
    assert "accuracy of" in (tmp_path / "page.html").read_text("utf-8")
    assert cli("label", archive, *both[2:], "--export", "sheet.csv").code == 0
    assert BY_MEANING in (tmp_path / "sheet.csv").read_text("utf-8")


def test_the_default_loads_no_numpy_even_beside_a_learned_trigger(cli, tmp_path):
    cli("init")
    shutil.copy(LEARNED, tmp_path / "triggers")
    program = (
        "import sys; from agentguard.testing import Chat; chat = Chat('.'); chat.say('Hi'); chat.reply('Five.');"
        "assert chat.say('That is wrong.').fires; assert 'numpy' not in sys.modules"
    )
    assert run_python(program).returncode == 0


@pytest.mark.parametrize(
    ("command", "lack"),
    [
        ("replay", "sys.modules['numpy'] = None"),
        ("learn", "sys.modules['numpy'] = None"),
        ("replay", "sys.modules['huggingface_hub'] = None"),
        ("replay", "sys.modules['tokenizers'] = type('Before1', (), {'Tokenizer': object})"),
    ],
)
def test_without_the_extra_a_command_says_how_to_get_it(tmp_path, command, lack):
    arguments = [command, str(tmp_path / write_archive(tmp_path, TEXTS[:1])), "--trigger", "challenge@3.0.0"]
    done = run_python(f"import sys; {lack}; from agentguard.cli import main; main({arguments})")
    assert done.returncode == 2
    assert "pip install 'agentguard[semantic]'" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_download_is_announced_and_its_failure_says_what_to_do(encoders_folder, tmp_path):
    arguments = ["replay", str(tmp_path / write_archive(tmp_path, TEXTS[:1])), "--trigger", "challenge@3.0.0"]
    program = f"from agentguard.cli import main; main({arguments})"
    done = run_python(program, HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "hub"))
    assert done.returncode == 2
    assert "downloading the encoder intfloat/e5-small-v2 (134 MB)" in done.stderr
    assert "set AGENTGUARD_ENCODERS" in done.stderr


@pytest.mark.parametrize(("contents", "cause"), [(None, "No such file"), ("{}", "not the file of intfloat")])
def test_a_live_card_says_when_its_encoder_is_missing_or_wrong(encoders_folder, tmp_path, monkeypatch, contents, cause):
    monkeypatch.setenv("AGENTGUARD_ENCODERS", str(tmp_path))
    if contents:
        (tmp_path / "e5-small-v2").mkdir()
        (tmp_path / "e5-small-v2" / "tokenizer.json").write_text(contents)
    use_learned(tmp_path)
    [fire] = live_fires(tmp_path, "That's wrong.")
    assert fire.action == "error"
    assert cause in fire.reason
    assert "hf download" in fire.reason


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"encoder": "englsh"}, "learned.encoder: there is no encoder 'englsh'. Did you mean 'english'"),
        ({"weights": "1 2 3"}, "learned.weights: this should be 3,072 numbers"),
        ({"weights": "nan " * 3072}, "learned.weights: this should be"),
        ({"weights": "one two"}, "learned.weights"),
        ({}, "terms.meaning: in a learned trigger, this name is taken"),
    ],
)
def test_a_bad_learned_part_is_refused(tmp_path, change, cause):
    learned = {"encoder": "english", "bias": 0, "weights": "0 " * 3072} | change
    (tmp_path / "t.yaml").write_text(
        json.dumps({"name": "t", "version": 1, "terms": {"meaning": "a"}, "learned": learned})
    )
    with pytest.raises(InputError, match=cause):
        Trigger(tmp_path / "t.yaml")


def test_the_shipped_learned_triggers_keep_the_terms_of_the_default():
    old = Trigger(SHIPPED / "triggers" / "challenge@2.0.0.yaml")
    for version, encoder in (("3.0.0", "english"), ("3.0.0-multilingual", "multilingual")):
        new = Trigger(SHIPPED / "triggers" / f"challenge@{version}.yaml")
        assert (new.id, new.weights, new.meaning.learned.encoder) == (f"challenge@{version}", old.weights, encoder)


def test_a_blank_message_has_no_meaning(tmp_path):
    learned = {"encoder": "english", "bias": 5, "weights": "0 " * 3072}
    path = tmp_path / "t.yaml"
    path.write_text(json.dumps({"name": "t", "version": 1, "terms": {"word": "a"}, "learned": learned}))
    assert not Trigger(path).match(said(" \n"))


def test_a_long_row_of_dots_does_not_hang_the_search_for_a_sentence():
    text = "a" + "." * 500_000 + "b"
    assert Trigger(LEARNED).meaning.strongest_sentence(text) == (0, len(text))


def test_turns_that_wait_for_a_failing_download_do_not_each_repeat_it(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENTGUARD_ENCODERS", str(tmp_path))
    attempts, together, get = [], threading.Barrier(4), encoders._loaded.get

    def get_together(key, make):
        together.wait(30)
        return get(key, make)

    def fail(*_):
        attempts.append(1)
        raise InputError("no network")

    monkeypatch.setattr(encoders._loaded, "get", get_together)
    monkeypatch.setattr(encoders, "_load", fail)
    with ThreadPoolExecutor(4) as pool:
        turns = [pool.submit(encoders.load_encoder, "english") for _ in range(4)]
    assert [str(turn.exception()) for turn in turns] == ["no network"] * 4
    assert len(attempts) == 1


@pytest.mark.parametrize("damage", ["x'00'", "7", "hex(zeroblob(3072))"])
def test_a_damaged_vector_is_made_again(encoded, tmp_path, damage):
    archive = tmp_path / write_archive(tmp_path, TEXTS[:3])
    before = replay([archive], [SUBJECT], workspace=tmp_path, jobs=1).outcomes[0].fires
    with closing(sqlite3.connect(VectorCache(tmp_path).path)) as database, database:
        database.execute(f"UPDATE vectors SET vector = {damage}")
    assert replay([archive], [SUBJECT], workspace=tmp_path, jobs=1).outcomes[0].fires == before
    assert list(map(len, encoded)) == [3, 3]


def test_a_cache_that_fills_the_disk_only_slows_a_replay(encoder, tmp_path, monkeypatch, caplog):
    def full(*_):
        raise InputError("database or disk is full")

    monkeypatch.setattr(VectorCache, "add", full)
    result = replay([tmp_path / write_archive(tmp_path, TEXTS[:3])], [SUBJECT], workspace=tmp_path, jobs=1)
    assert len(result.outcomes[0].fires) == 2
    assert "disk is full" in caplog.text


def test_replaying_a_session_again_does_not_put_off_forgetting_it(tmp_path):
    for time in (100, 900):
        VectorCache(tmp_path).note_uses([("s0", "key", time)])
    assert Eraser(Workspace(tmp_path)).sessions_before(500) == ["s0"]


def test_forget_deletes_a_damaged_cache(tmp_path):
    cache = VectorCache(tmp_path).path
    cache.parent.mkdir(parents=True)
    cache.write_text("not a database, by any stretch")
    assert Eraser(Workspace(tmp_path)).sessions_before(500) == []
    assert cache.exists()  # That only looks.
    assert Eraser(Workspace(tmp_path)).erase(["s0"]) == {}
    assert not cache.exists()
