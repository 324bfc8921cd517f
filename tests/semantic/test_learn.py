"""`agentguard learn`, with the real encoder, on an archive in which some customers ask for their money back."""

import csv
import io
import itertools
import json
import random

import pytest

from agentguard.events import Message
from agentguard.replay.labels.store import Label, Labels
from agentguard.triggers import Trigger
from tests.replay.history import write_archive

THINGS = ["kettle", "lamp", "jacket", "toaster", "zanzibar rug", "chair"]
WANTED = ["I want a refund for the {}.", "Give me my money back for the {}.", "Please reimburse me for the {}."]
OTHERS = [
    "Does the {} come in blue?",
    "When will the {} arrive?",
    "How do I clean the {}?",
    "I love the {}, thanks!",
    "Add the {} to my basket.",
    "Is the {} in stock?",
    "What is the {} made of?",
    "Send the {} to my office.",
    "How heavy is the {}?",
]
TEXTS = [form.format(thing) for form, thing in itertools.product(WANTED + OTHERS, THINGS)]
POSITIVES = len(WANTED) * len(THINGS)


def truth(key):
    return "should_fire" if int(key[1:].partition("#")[0]) < POSITIVES else "should_not_fire"


def label(store, numbers, judge=truth, **fields):
    store.add(Label(key=f"s{n}#m", label=judge(f"s{n}#m"), **fields) for n in numbers)


def fires(path, text):
    return Trigger(path).match(Message(author="operator", text=text))


def weights(folder, trigger):
    return Trigger(folder / "triggers" / f"{trigger}.yaml").meaning.learned


@pytest.fixture
def learn(encoder, cli, tmp_path):
    (tmp_path / "triggers").mkdir()
    trigger = "name: refund\nversion: 1.0.0\nterms: {asks: refund}\nexceptions: {policy: 'refund policy'}\n"
    (tmp_path / "triggers" / "refund@1.0.0.yaml").write_text(trigger)
    archive = write_archive(tmp_path, TEXTS)
    return lambda *more, start="refund@1.0.0": cli("learn", archive, "--trigger", start, "-j", 1, *more)


@pytest.fixture
def store(tmp_path):
    return Labels(tmp_path / "replay" / "labels" / "refund.jsonl")


def questions(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


def test_a_spreadsheet_teaches_a_version_that_holds_none_of_the_text(learn, store, tmp_path):
    sheet = tmp_path / "sheet.csv"
    learn("--export", sheet)
    for more in (["--export", sheet], []):
        sheet.write_text("key,label\n" + "".join(f"{row['key']},{truth(row['key'])}\n" for row in questions(sheet)))
        report = learn("--import", sheet, "--json", *more).json
    assert (report["trigger"], report["learned"]) == ("refund@1.1.0", True)
    assert report["labels"] == {"should_fire": POSITIVES, "should_not_fire": 50 - POSITIVES}  # It sought them out.
    assert report["cross_validated"]["caught"] > 2 * report["before"]["caught"]
    assert report["expected_false_fires"] <= 2
    new = tmp_path / "triggers" / "refund@1.1.0.yaml"
    assert fires(new, "I'd like my money back for this sofa.") == ["meaning"]
    assert not fires(new, "Does the sofa come in red?")
    assert not fires(new, "Give me my money back, as your refund policy says.")
    assert not any(word in new.read_text() for word in ("zanzibar", "money", "s1#m"))


def test_one_key_each_in_rounds_and_no_sample_of_misses_is_spoilt(learn, store, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("s" + "1" * 5 + "2" * 7 + "q" + "1" * 20))
    shown = learn("--by", "ada").out
    saved = Labels(store.path)
    assert len(saved) == 12
    assert "91 to go" in shown
    assert set(saved.miss_samples) == {"refund@learn"}


def test_labels_that_follow_no_pattern_are_reported_and_write_nothing(learn, store, tmp_path):
    dice = random.Random(0)
    label(store, range(len(TEXTS)), lambda key: dice.choice(["should_fire", "should_not_fire"]))
    result = learn("-n", 0)
    assert result.code == 1
    assert "not being learned" in result.out
    assert len(list((tmp_path / "triggers").iterdir())) == 1


def test_too_few_labels_are_reported(learn, store):
    label(store, [0, 1, *range(30, 50)])
    result = learn("--json")
    assert (result.code, result.json["file"]) == (1, None)
    assert "at least 5 labels of each kind" in result.json["reason"]


def test_what_is_set_aside_is_neither_asked_about_nor_fitted_even_as_a_copy(learn, store, tmp_path):
    write_archive(tmp_path, [*TEXTS, TEXTS[0]])
    label(store.set_aside, range(6))
    label(store, [5, *range(6, 60), len(TEXTS)])
    assert learn("--json").json["labels"] == {"should_fire": POSITIVES - 6, "should_not_fire": 60 - POSITIVES}
    learn("--export", "sheet.csv")
    assert {row["key"] for row in questions(tmp_path / "sheet.csv")} == {f"s{n}#m" for n in range(60, len(TEXTS))}


def test_labels_from_another_archive_count_by_their_text(learn, store):
    label(store, range(20, 40))
    store.add(Label(key=f"old#{n}", label="should_fire", text=f"Pay me back my {n} euros.") for n in range(6))
    assert learn("--json").json["labels"]["should_fire"] == 6


def test_a_learned_trigger_learns_on_and_its_own_labels_do_not_install_it(learn, store, cli, tmp_path):
    label(store, range(0, len(TEXTS), 2))
    assert "Wrote" in learn("-n", 0).out
    again = learn("--json", start="refund@1.1.0").json
    assert again["trigger"] == "refund@1.2.0"
    assert fires(tmp_path / "triggers" / "refund@1.2.0.yaml", TEXTS[7])
    assert learn("--json").json["trigger"] == "refund@1.3.0"  # No version is overwritten.

    (tmp_path / "cards").mkdir()
    card = "---\nkind: advice\noptions:\n  trigger: refund@1.0.0\n---\nLook the order up.\n"
    (tmp_path / "cards" / "refund_card.md").write_text(card)
    result = cli("install", "refund@1.2.0", "--replay", "log.jsonl")
    assert "refund@1.2.0" in result.out
    assert result.code == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--encoder", "multi-lingual"], "Did you mean 'multilingual'"),
        (["--false-fires", "nan"], "should be a percentage"),
        (["--since", "2030-01-01"], "no message that refund@1.0.0 could fire on"),
        (["--labels", "nowhere.jsonl", "-n", "0"], "nowhere.jsonl: no such file"),
        (["--export", "log.jsonl"], "would be overwritten"),
    ],
)
def test_bad_usage_is_explained(learn, arguments, cause):
    result = learn(*arguments)
    assert result.code == 2
    assert cause in result.err


def test_learning_again_from_the_same_labels_is_still_cross_validated(learn, store, tmp_path):
    """Weights that were fitted to these labels know the answers, even if the labels are noise."""
    dice = random.Random(0)
    label(store, range(len(TEXTS)), lambda key: "should_fire" if dice.random() < 0.15 else truth(key))
    first = learn("--json").json
    again = learn("--json", start=first["trigger"]).json
    assert again["cross_validated"] == first["cross_validated"]
    assert weights(tmp_path, again["trigger"]) == weights(tmp_path, first["trigger"])
    assert "its row flatters it" in learn("-n", 0, start=first["trigger"]).out


def test_weights_from_other_labels_are_built_on_however_often_it_learns_again(learn, store, tmp_path):
    label(store, range(0, len(TEXTS), 2))
    theirs = learn("--json").json["trigger"]
    store.path.unlink()
    label(store, range(1, len(TEXTS), 2))
    mine = learn("--json", start=theirs).json["trigger"]
    again = learn("--json", start=mine).json["trigger"]
    assert weights(tmp_path, again).builds_on == theirs
    assert weights(tmp_path, again) == weights(tmp_path, mine)

    (tmp_path / "triggers" / f"{theirs}.yaml").unlink()
    assert f"it needs {theirs} in triggers/" in learn("--json", start=mine).err


def test_learning_from_a_learned_trigger_encodes_nothing_twice(learn, store, encoded):
    label(store, range(0, len(TEXTS), 2))
    learn("--json")
    encoded.clear()
    assert learn("--json", start="refund@1.1.0").code == 0
    assert not encoded


def test_it_says_when_the_terms_did_as_well(learn, store):
    label(store, [*range(len(THINGS)), *range(POSITIVES, 50)])
    assert "no better than refund@1.0.0" in learn("-n", 0).out


def test_blank_messages_are_not_asked_about(learn, tmp_path):
    trigger = "name: promise\nversion: 1\nauthors: [assistant]\nterms: {word: promise}\n"
    (tmp_path / "triggers" / "promise.yaml").write_text(trigger)
    replies = [{"role": "assistant", "content": text} for text in ("I promise.", " ", "Done.")]
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, replies)))
    learn("--export", "sheet.csv", start="promise@1")
    assert [row["text"] for row in questions(tmp_path / "sheet.csv")] == ["I promise.", "Done."]


def test_labels_that_cannot_be_used_are_counted(learn, store):
    label(store, [0, 1, 900, 901, 902])
    assert "3 of the labels cannot be used" in learn("--json").err


def test_a_sheet_is_not_overwritten_before_its_labels_are_imported(learn, tmp_path):
    sheet, filled = tmp_path / "sheet.csv", "key,label\ns0#m,should_fire\ns1#m,\n"
    sheet.write_text(filled)
    assert "1 of its labels would be lost" in learn("--export", sheet).err
    assert sheet.read_text() == filled
    assert "Imported: 1 added, 0 changed, 0 unchanged, 1 blank" in learn("--import", sheet, "--export", sheet).out
